"""What the benchmarks share."""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from bot.source.selection import locale_of
from config.settings import Settings
from tests.support.forge import git, new_clone


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action, times):
    return statistics.median(seconds(action) for _ in range(times))


def compare(what, ours, theirs, against):
    ratio = f"{theirs / ours:.1f}x faster than" if ours < theirs else f"{ours / theirs:.2f}x the time of"
    print(f"{what}: {ours * 1000:,.1f} ms, {ratio} {against} ({theirs * 1000:,.1f} ms)", flush=True)


def copy_of(clone, folder):
    subprocess.run(["git", "clone", "-q", "--shared", clone, folder], check=True)
    return Path(folder)


def enlarged(clone, folder, times):
    """The application with its files copied until it is that many times as large. Every copy differs."""
    new_clone(folder, like=None)
    for path in git(clone, "ls-files", "-z").strip("\0").split("\0"):
        top, _, rest = path.partition("/")
        for number in range(times if rest and Path(clone, path).is_file() else 1):
            target = Path(
                folder, path.replace(f"{top}/", f"{top}/Copy{number}/", 1) if number and not locale_of(path) else path
            )
            target = target.with_stem(f"{target.stem}{number}") if number and locale_of(path) else target
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(clone, path), target, follow_symlinks=False)
            if number and not target.is_symlink():
                target.write_bytes(
                    target.read_bytes().replace(b"\nnamespace ", b"\nnamespace Copy%d\\" % number) + b"\n" * number
                )
    git(folder, "add", "-A", "-f")
    git(folder, "commit", "-qm", "Enlarge")
    return Path(folder)


def opened(folder, data, **settings):
    repository = Repository.containing(Path(folder))
    library = Libraries(Settings(smid_data_dir=data, **settings)).of_clone(repository)
    return library, library.at(repository.resolve("HEAD"))


def ask_lines(command, texts, data):
    """Run a command that speaks the --jsonl protocol. Gives the seconds of each reply, and its peak memory in MB."""
    times, started = [], time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"SMID_DATA_DIR": str(data)},
    )
    for text in texts:
        print(json.dumps({"text": text}), file=child.stdin, flush=True)
        json.loads(child.stdout.readline())
        times.append(time.perf_counter() - started)
        started = time.perf_counter()
    peak = megabytes(child.pid, "VmHWM")
    child.communicate()
    return times, peak


def megabytes(pid, field="VmRSS"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) // 1024
