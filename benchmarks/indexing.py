"""Indexing and searching, beside other programs in the same run.

    python -m benchmarks.indexing CLONE QUESTIONS.jsonl [--baseline COMMAND] [--repo-map COMMAND] [--ten-times]

The baseline speaks the --jsonl protocol. The repo map's command runs in a copy of the clone.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measuring import ask_lines, compare, copy_of, enlarged, opened, seconds
from bot.dialogue.workshop import Workshop
from config.settings import Settings
from tests.support.forge import commit_files, git
from tests.support.servers import SMID


def index(command, clone, data):
    return seconds(
        lambda: subprocess.run(
            [*command, "index", "--repo", clone],
            env=os.environ | {"SMID_DATA_DIR": str(data)},
            check=True,
            capture_output=True,
        )
    )


def in_process(clone, data, question):
    """Seconds to build the graph, to update it after a one-file commit, and to answer after such a commit."""
    held = []
    built = seconds(lambda: held.extend(opened(clone, data)))
    library, codebase = held
    library.complete(codebase, lambda done, total: None)
    Workshop(codebase, "nl", Settings()).answer(question)
    path = max(git(clone, "ls-files", "*Controller.php").split("\n"), key=lambda name: (clone / name).stat().st_size)
    graphs, answers = [], []
    for number in range(7):
        commit = commit_files(clone, {path: (clone / path).read_text() + f"// change {number}\n"})
        graphs.append(seconds(lambda commit=commit: library.at(commit)))
        answers.append(
            graphs[-1] + seconds(lambda commit=commit: Workshop(library.at(commit), "nl", Settings()).answer(question))
        )
    return built, statistics.median(graphs), statistics.median(answers)


def measure(clone, texts, work):
    cold = ask_lines([SMID, "ask", "--repo", clone, "--jsonl"], texts[:1], work / "cold")[0][0]
    whole = index([SMID], clone, work / "whole")
    warm = {
        verb: ask_lines([SMID, verb, "--repo", clone, "--jsonl"], texts, work / "whole") for verb in ("retrieve", "ask")
    }
    built, updated, answered = in_process(clone, work / "own", texts[0])
    figures = {"cold": cold, "whole": whole, "graph": built} | {
        verb: statistics.median(times[1:]) for verb, (times, _) in warm.items()
    }
    print(
        ", ".join(f"{name} {value * 1000:,.1f} ms" for name, value in figures.items()),
        f"; peak memory {warm['ask'][1]} MB",
    )
    compare("The graph after a one-file commit", updated, built, "building it")
    compare("An answer after a one-file commit", answered, cold, "a cold one")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--baseline", type=shlex.split)
    parser.add_argument("--repo-map", type=shlex.split)
    parser.add_argument("--ten-times", action="store_true")
    arguments = parser.parse_args()
    texts = [json.loads(line)["text"] for line in arguments.questions.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        clone = copy_of(arguments.clone, work / "clone")
        ours = measure(clone, texts, work)
        if arguments.baseline:
            whole = index(arguments.baseline, clone, work / "baseline")
            times, _ = ask_lines(
                [*arguments.baseline, "retrieve", "--repo", clone, "--jsonl"], texts, work / "baseline"
            )
            compare("Cold, to the first answer", ours["cold"], whole + times[0], "the baseline")
            compare("The whole index", ours["whole"], whole, "the baseline")
            for verb in ("retrieve", "ask"):
                compare(f"A warm `{verb}`", ours[verb], statistics.median(times[1:]), "the baseline")
        if arguments.repo_map:
            compare(
                "The graph",
                ours["graph"],
                seconds(lambda: subprocess.run(arguments.repo_map, cwd=clone, check=True, capture_output=True)),
                "the repo map",
            )
        if arguments.ten_times:
            print("At ten times the size:")
            measure(enlarged(clone, work / "large", 10), texts, work / "ten")


if __name__ == "__main__":
    main()
