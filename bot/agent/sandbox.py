"""Running a repository's commands in bubblewrap: no network, no secrets, no other files, and bounded."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from bot.core.changes import FileChange
from bot.source.selection import is_secret
from bot.source.snapshot import Snapshot

SECONDS = 300
SETUP_SECONDS = 1800
MEMORY_BYTES = 3 * 1024**3
FILE_BYTES = 256 * 1024**2
OUTPUT_BYTES = 6000
_MOUNT = "/repository"  # where a command sees the code
_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/php",
    "/etc/ld.so.cache",
    "/etc/ssl/certs",
)
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf")
_DEPENDENCIES = ("vendor", "node_modules")
_LOCK_FILES = ("composer.lock", "composer.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml")


class Ran(NamedTuple):
    status: int
    output: str


def _confined(command: str, mounts: list[str], folder: str, seconds: int, with_network: bool = False) -> Ran:
    tools = [
        Path(found).resolve().parent for name in ("php", "composer", "node", "npm") if (found := shutil.which(name))
    ]
    # A PHP or Node from outside /usr needs its own folders, but not whatever else stands beside them.
    own = [
        str(tool.parent / part)
        for tool in tools
        if tool.name == "bin" and not tool.is_relative_to("/usr")
        for part in ("bin", "lib")
    ]
    arguments = [
        shutil.which("bwrap") or "bwrap",
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
        "--clearenv",
    ]
    arguments += ["--share-net"] * with_network + [
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--size",
        str(FILE_BYTES),
        "--tmpfs",
        "/tmp",
    ]
    for path in dict.fromkeys([*_SYSTEM, *own, *(_NETWORK if with_network else ())]):
        arguments += ["--ro-bind-try", path, path]
    search_path = ":".join(dict.fromkeys([*map(str, tools), "/usr/local/bin", "/usr/bin", "/bin"]))
    for name, value in {
        "PATH": search_path,
        "HOME": "/tmp",
        "CI": "true",
        "APP_ENV": "testing",
        "APP_KEY": "base64:" + "A" * 43 + "=",
    }.items():
        arguments += ["--setenv", name, value]
    limits = f'ulimit -d {MEMORY_BYTES // 1024}; ulimit -f {FILE_BYTES // 512}; exec sh -c "$0"'
    with tempfile.TemporaryFile() as output:
        try:
            # With no environment of its own either: /proc/1/environ would show bubblewrap's.
            status = subprocess.run(
                [*arguments, *mounts, "--chdir", folder, "sh", "-c", limits, command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=seconds,
                env={},
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            status = 124
            output.write(b"\nStopped after %d seconds." % seconds)
        output.seek(max(output.seek(0, os.SEEK_END) - OUTPUT_BYTES, 0))
        return Ran(status, output.read().decode(errors="replace").replace("\0", "").strip())


@cache
def why_no_sandbox() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    ran = _confined("true", [], "/", 20)
    return ran.output[:200] or "bubblewrap fails" if ran.status else None


def _check_out(snapshot: Snapshot, folder: Path) -> None:
    env = {"GIT_INDEX_FILE": f"{folder}.index", "GIT_WORK_TREE": str(folder)}
    folder.mkdir()
    snapshot.repository.run("read-tree", snapshot.commit, env=env)
    allowed = (
        path for path in snapshot.tree if not is_secret(path) and not snapshot.is_ignored(path) and "\ufffd" not in path
    )
    snapshot.repository.run("checkout-index", "-z", "--stdin", stdin="\0".join(allowed).encode(), env=env)


class Sandbox:
    def __init__(
        self, snapshot: Snapshot, root: str, trusted: Snapshot, setup_command: str, cache_folder: Path
    ) -> None:
        """`trusted` is the default branch: only its set-up runs, and only that has the network."""
        self._snapshot, self._root, self._trusted = snapshot, root, trusted
        self._setup_command, self._cache_folder = setup_command, cache_folder

    def dependencies(self) -> Path | Ran | None:
        """The folder with `vendor` and `node_modules`, or the set-up's failure."""
        if not self._setup_command:
            return None
        locks = [self._trusted.tree.get(self._root + name) for name in _LOCK_FILES]
        folder = self._cache_folder / hashlib.sha1(repr((self._setup_command, locks)).encode()).hexdigest()
        self._cache_folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._cache_folder / "lock"):
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=self._cache_folder, ignore_cleanup_errors=True) as scratch:
                    work = Path(scratch, "work")
                    _check_out(self._trusted, work)
                    ran = _confined(
                        self._setup_command,
                        ["--bind", str(work), _MOUNT],
                        f"{_MOUNT}/{self._root}",
                        SETUP_SECONDS,
                        with_network=True,
                    )
                    if ran.status:
                        return ran
                    for old in sorted(self._cache_folder.glob("?" * 40), key=os.path.getmtime)[:-1]:
                        shutil.rmtree(old, ignore_errors=True)
                    work.rename(folder)
        return folder / self._root

    def has(self, path: str) -> bool:
        installed = self.dependencies()
        return self._root + path in self._snapshot.tree or (isinstance(installed, Path) and (installed / path).exists())

    def run(self, command: str, changes: list[FileChange]) -> Ran:
        """On a fresh copy: what the command writes is thrown away."""
        installed = self.dependencies()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            work = Path(scratch, "work")
            _check_out(self._snapshot, work)
            for change in changes:
                (work / change.old_path).unlink(missing_ok=True)
                if change.after is not None:
                    (work / change.path).parent.mkdir(parents=True, exist_ok=True)
                    (work / change.path).write_bytes(change.after)
                    (work / change.path).chmod(int(change.mode[-3:], 8))
            mounts = ["--bind", str(work), _MOUNT]
            for name in _DEPENDENCIES:
                # A set-up could leave a link there, to have some folder of this machine mounted.
                if (
                    isinstance(installed, Path)
                    and (installed / name).is_dir()
                    and (installed / name).resolve().is_relative_to(self._cache_folder.resolve())
                ):
                    mounts += ["--ro-bind", str(installed / name), f"{_MOUNT}/{self._root}{name}"]
            return _confined(command, mounts, f"{_MOUNT}/{self._root}", SECONDS)
