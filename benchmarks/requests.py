"""Score the reader of requests on files of cases, or fit its weights on them.

    python -m benchmarks.requests score --clones DIR [--misses] CASES...
    python -m benchmarks.requests fit --clones DIR [--write] CASES...

A case with no `expect`, such as a public issue, wants no diff. `fit` reports each application under weights that were
fitted on the others, and takes the threshold for a diff from that.
"""

import argparse
import json
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from benchmarks.cases import cases_by_commit
from benchmarks.judging import fault_of
from bot.core.changes import shown_diff
from bot.core.comments import Command
from bot.core.language import detect_language
from bot.core.notes import CannotError, RefusedError
from bot.core.outcomes import Draft, Question
from bot.dialogue.workshop import Workshop, checked_text
from bot.intent.reading import candidates_for, decide
from bot.intent.request import Request
from bot.intent.score import WEIGHTS_FILE, Model, all_features
from bot.operations import restored
from bot.operations.drafting import perform
from config.settings import Settings

PRIORS_FILE = Path(__file__).parent / "cases" / "priors.toml"
PULL_TO_PRIORS = 2.0
MOST_TRIED = 14  # candidates of a case, by their score under the priors
FOLDS = 5
THRESHOLDS = (0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
COST_OF_A_WRONG_DIFF = 6  # in requests that get a question where a diff was possible
OPTIONS_READ = 3


def group_of(case):
    if case.get("kind") == "trap" or "expect" not in case:
        return f"{case['set']}: traps"
    return f"{case['set']}: requests"


def score(files, clones, shows_misses, by_kind):
    tallies = defaultdict(Counter)
    for codebase, cases in cases_by_commit(files, clones, with_embeddings=False):
        for case in cases:
            workshop = Workshop(codebase, detect_language(case["text"], "en"), Settings())
            try:
                outcome = workshop.respond(checked_text(case["text"]), Command.FIX)
            except RefusedError as refusal:
                outcome = refusal
            verdict, fault = verdict_on(case, outcome, workshop)
            for row in (group_of(case), "all", *([case.get("kind", "")] if by_kind else [])):
                tallies[row].update([verdict, "cases"])
            if shows_misses and verdict != "right":
                print(f"{verdict.upper()} {case['id']}: {case['text'][:400]!r}\n    {fault}")
    for row, tally in sorted(tallies.items(), key=lambda item: item[0] == "all"):
        print(
            f"{row:<28} {tally['cases']:>4} cases, {tally['right']:>4} right ({tally['right'] / tally['cases']:.1%}), "
            f"{tally['after an answer']:>3} more after one answer, {tally['wrong']:>3} wrong diffs"
        )


def verdict_on(case, outcome, workshop):
    if isinstance(outcome, Draft):
        fault = fault_of(case, outcome.changes)
        lines = [line for change in outcome.changes for line in shown_diff(change).split("\n") if line[:1] in "+-"]
        return ("wrong", f"{fault}\n    {[line[:110] for line in lines[:8]]}") if fault else ("right", "")
    expected = case.get("expect", "no diff")
    status = "question" if isinstance(outcome, Question) else "refusal"
    if expected in ("no diff", status):
        return "right", ""
    said = outcome.notes[0] if isinstance(outcome, Question) else outcome.reasons[0]
    for option in outcome.options[:OPTIONS_READ] if isinstance(outcome, Question) and not outcome.later else ():
        chosen = workshop.draft(restored(outcome.settled + option.operations))
        if isinstance(chosen, Draft) and not fault_of(case, chosen.changes):
            return "after an answer", str(said)[:200]
    return "missed", str(said)[:200]


@dataclass
class Example:
    """A case with its candidates. `judged` says of a set of operations whether it is right, wrong or no diff."""

    case: dict
    request: Request
    candidates: list
    features: list
    judged: dict = field(default_factory=dict)

    def verdict(self, operations):
        key = tuple(operations)
        if key not in self.judged:
            try:
                changes = perform(self.request.codebase, operations).changes
            except CannotError, RefusedError:
                changes = []
            self.judged[key] = "none" if not changes else "wrong" if fault_of(self.case, changes) else "right"
        return self.judged[key]


def examples_from(files, clones, priors):
    for codebase, cases in cases_by_commit(files, clones, with_embeddings=False):
        for case in cases:
            request = Request(checked_text(case["text"]), detect_language(case["text"], "en"), codebase)
            try:
                candidates = candidates_for(request)
            except RefusedError:
                candidates = []
            scored = [(candidate, all_features(request, candidate)) for candidate in candidates]
            scored = sorted(scored, key=lambda pair: -priors.score(pair[1]))[:MOST_TRIED]
            yield Example(case, request, [pair[0] for pair in scored], [pair[1] for pair in scored])


def lesson_of(example, priors):
    """The feature rows of a case, each with whether it is right. None for a case that has several parts."""
    verdicts = ["none" if one.doubt else example.verdict(one.operations) for one in example.candidates]
    wants_a_diff = example.case.get("expect") == "diff"
    if wants_a_diff and "right" not in verdicts:
        whole = decide(example.request, example.candidates, priors._replace(sure=0)).operations
        if example.verdict(whole) == "right":
            return None
    rows, seen = [], set()
    for candidate, features, verdict in zip(example.candidates, example.features, verdicts, strict=True):
        # A candidate that comes to no diff does no harm where none is wanted, so it teaches nothing there.
        if (verdict != "none" or "right" in verdicts) and tuple(candidate.operations) not in seen:
            rows.append((features, verdict == "right"))
        seen.add(tuple(candidate.operations))
    return rows or None


def fitted(lessons, priors):
    """The weights under which the right candidate of each case, or none, is likeliest."""
    names = sorted({name for rows in lessons for features, _ in rows for name in features} | set(priors.weights))
    start = np.array([priors.weights.get(name, 0.0) for name in names])
    columns = {name: at for at, name in enumerate(names)}
    rows, is_right = [], []
    for lesson in lessons:  # each ends in the row of doing nothing
        rows += [*(features for features, _ in lesson), {}]
        is_right += [*(right for _, right in lesson), not any(right for _, right in lesson)]
    cells = [(at, columns[name], value) for at, features in enumerate(rows) for name, value in features.items()]
    down, across, values = zip(*cells, strict=True)
    matrix = csr_array((values, (down, across)), shape=(len(rows), len(names)))
    sizes = np.array([len(lesson) + 1 for lesson in lessons])
    starts, is_right = np.cumsum(sizes) - sizes, np.array(is_right)
    is_nothing = np.isin(np.arange(len(rows)), starts + sizes - 1)
    wants_nothing = np.repeat(is_right[is_nothing], sizes)

    def each(reduce, values):
        return np.repeat(reduce.reduceat(values, starts), sizes)

    def loss_and_slope(weights):
        scores = matrix @ weights
        odds = np.exp(scores - each(np.maximum, scores))
        # With no right candidate a question will do, so only the likeliest one must lose.
        is_likeliest = scores == each(np.maximum, np.where(is_nothing, -np.inf, scores))
        wanted_odds = odds * np.where(wants_nothing, is_nothing | ~is_likeliest, is_right) + 1e-300
        total, wanted = each(np.add, odds), each(np.add, wanted_odds)
        loss = np.log(total / wanted)[starts].sum() + PULL_TO_PRIORS * np.sum((weights - start) ** 2) / 2
        return loss, (odds / total - wanted_odds / wanted) @ matrix + PULL_TO_PRIORS * (weights - start)

    weights = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def fit(files, clones, writes):
    priors = Model(tomllib.loads(PRIORS_FILE.read_text()), 0.8)
    examples = list(examples_from(files, clones, priors))
    lessons = [(example.case["repo"], rows) for example in examples if (rows := lesson_of(example, priors))]
    applications = sorted({example.case["repo"] for example in examples})
    tallies = {threshold: Counter() for threshold in THRESHOLDS}
    for fold in range(FOLDS):
        left_out = applications[fold::FOLDS]
        weights = fitted([rows for application, rows in lessons if application not in left_out], priors)
        for example in (example for example in examples if example.case["repo"] in left_out):
            for threshold, tally in tallies.items():
                reading = decide(example.request, example.candidates, Model(weights, threshold))
                tally[example.verdict(reading.operations)] += 1
    print(f"{len(examples)} cases of {len(applications)} applications, each under weights fitted without it:")
    for threshold, tally in tallies.items():
        print(f"  from {threshold:.2f}: {tally['right']} right diffs, {tally['wrong']} wrong")
    sure = max(THRESHOLDS, key=lambda one: (tallies[one]["right"] - COST_OF_A_WRONG_DIFF * tallies[one]["wrong"], one))
    print(f"The threshold is {sure}.")
    if writes:
        model = Model(fitted([rows for _, rows in lessons], priors), sure)
        WEIGHTS_FILE.write_text(json.dumps(model._asdict(), indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=("score", "fit"))
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="print each case that falls short")
    parser.add_argument("--by-kind", action="store_true")
    parser.add_argument("--write", action="store_true", help="store the fitted weights in the source")
    arguments = parser.parse_args()
    if arguments.command == "score":
        score(arguments.cases, arguments.clones, arguments.misses, arguments.by_kind)
    else:
        fit(arguments.cases, arguments.clones, arguments.write)


if __name__ == "__main__":
    main()
