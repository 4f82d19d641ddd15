"""Reviews of real faults beside Semgrep: what each catches, and how long it takes.

python -m benchmarks.review_peer --clones DIR --semgrep PROGRAM --rules FOLDER CASES

Semgrep gets the changed PHP files of each case. Both are timed on the first cases of BookStack.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.cases import clone_of
from benchmarks.measuring import compare, seconds
from bot.flows.libraries import Libraries
from bot.reviews.comparison import Comparison
from bot.reviews.review import remarks_on
from config.settings import load_settings

TIMED = 5


def is_caught(case, found):
    return any(
        path == fault["path"] and fault["start"] - 2 <= line <= fault["end"] + 2
        for path, line in found
        for fault in case["faults"]
    )


def semgrep(arguments, folder):
    command = [arguments.semgrep, "scan", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--json"]
    done = subprocess.run([*command, "--config", arguments.rules, "."], cwd=folder, capture_output=True)
    return [(result["path"], result["start"]["line"]) for result in json.loads(done.stdout)["results"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    for option in ("--clones", "--semgrep", "--rules"):
        parser.add_argument(option, type=Path, required=True)
    arguments = parser.parse_args()
    cases = [case for case in map(json.loads, arguments.cases.read_text().splitlines()) if case["faults"]]
    libraries, ours, timings = Libraries(load_settings()), Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            library, found = libraries.of_clone(clone_of(arguments.clones, case["repo"])), []

            def review(case=case, library=library, found=found):
                comparison = Comparison(library.at(case["base"]), library.at(case["commit"]), {})
                found += map(comparison.place_of, remarks_on(comparison))
                for change in (one for one in comparison.changes if one.after and one.path.endswith(".php")):
                    Path(scratch, case["id"], change.path).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, case["id"], change.path).write_bytes(change.after)

            library.at(case["base"])
            took = seconds(review)
            ours[case["kind"]] += is_caught(case, [(place.path, place.start) for place in found])
            if "BookStack" in case["repo"] and len(timings) < TIMED:
                timings.append((took, seconds(lambda case=case: semgrep(arguments, Path(scratch, case["id"])))))
        everything = semgrep(arguments, scratch)
    theirs = Counter(
        case["kind"]
        for case in cases
        if is_caught(case, [(path.removeprefix(case["id"] + "/"), line) for path, line in everything])
    )
    for kind, count in sorted(Counter(case["kind"] for case in cases).items()):
        print(f"{kind:<20} {count:>3} cases, Smid {ours[kind]:>3}, Semgrep {theirs[kind]:>3}")
    compare("A review", *map(statistics.median, zip(*timings, strict=True)), "Semgrep")


if __name__ == "__main__":
    main()
