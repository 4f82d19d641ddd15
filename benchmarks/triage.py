"""Fit the weights of the triage on issues with known fixes, and score each repository under weights fitted without it.

python -m benchmarks.triage --clones DIR [--write] CASES...
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.cases import cases_by_commit
from bot.core.language import detect_language
from bot.dialogue.workshop import checked_text
from bot.retrieval.reports import read_report
from bot.retrieval.suspects import WEIGHTS_FILE, evidence_for
from bot.retrieval.triage import CONFIDENT, MOST_SHOWN

# There are few cases, so the fit starts from weights that trust the two rankings, and is pulled back to them.
PRIORS = {"title as a change": 0.4, "story as a change": 0.3, "title as a question": 0.05, "story as a question": 0.05}
PRIORS |= {"trace": 2.5, "named": 1.5, "linked": 1, "quoted": 1, "behind a clue": 0.5}
PRIORS |= {"is_test": -2, "is_lang": -1.5, "is_docs": -1.5, "is_data": -1}
PULL_TO_PRIORS = 1.0


def examples_from(files, clones):
    """Each case with the names of its signals, their values for every file, and which files are right."""
    for codebase, cases in cases_by_commit(files, clones):
        for case in cases:
            report = read_report(checked_text(case["text"]), codebase)
            columns = evidence_for(report, detect_language(case["text"], "en"), codebase).columns
            is_right = np.isin(codebase.lexical.paths, case["paths"])
            yield case, list(columns), np.stack(list(columns.values()), 1).astype(float), is_right


def fitted(examples):
    names = examples[0][1]
    start = np.array([PRIORS.get(name, 0.0) for name in names])
    # A ranking's score spans about ten times what another signal does.
    pull = PULL_TO_PRIORS * np.array([20 if " as a " in name else 1 for name in names])

    def loss_and_slope(weights):
        loss, slope = np.sum(pull * (weights - start) ** 2) / 2, pull * (weights - start)
        for _, _, signals, is_right in (example for example in examples if example[3].any()):
            chances = softmax(signals @ weights)
            found = chances[is_right].sum()
            loss, slope = loss - np.log(found), slope + (chances - chances * is_right / found) @ signals
        return loss, slope

    return minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x


def report(examples):
    results = defaultdict(list)
    for repository in {case["repo"] for case, *_ in examples}:
        weights = fitted([example for example in examples if example[0]["repo"] != repository])
        for case, _, signals, is_right in (example for example in examples if example[0]["repo"] == repository):
            scores = signals @ weights
            rank = (scores > scores[is_right].max(initial=-np.inf)).sum() + 1
            is_confident = np.sort(softmax(scores))[-MOST_SHOWN:].sum() >= CONFIDENT
            results[case["set"].partition("-")[0]].append((rank, is_confident))
    for name, rows in results.items():
        ranks, confident = np.array(rows).T
        print(
            f"{name}: {len(ranks)} cases, hit@1 {np.mean(ranks == 1):.2f}, hit@5 {np.mean(ranks <= 5):.2f}; "
            f"{confident.sum()} confident, of which {np.sum((ranks <= MOST_SHOWN) & confident)} show a right place"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="store the fitted weights in the source")
    arguments = parser.parse_args()
    examples = list(examples_from(arguments.cases, arguments.clones))
    report(examples)
    if arguments.write:
        weights = dict(zip(examples[0][1], fitted(examples).round(2).tolist(), strict=True))
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
