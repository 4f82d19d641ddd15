"""Fit the ranking's weights, and measure what each signal adds with one repository left out at a time.

python -m benchmarks.fit_weights --clones DIR [--write] [--table] CASES.jsonl...
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from benchmarks.cases import cases_by_commit
from bot.core.language import detect_language
from bot.retrieval import ranking
from bot.retrieval.codebase import Codebase
from bot.retrieval.signals import CLUE_KINDS, measure

SHORTLIST = 100
SHRINKAGE = 1e-3
WRONGLY_SILENT = 0.02  # the share of answerable questions that may get "nothing fits"
SIGNALS = {
    "body and best chunk": ("body", "chunk", "body_strength", "chunk_strength", "coverage", "rank", "card_and_chunk"),
    "path and definitions": ("path", "definitions", "name_share", "first_word", "identifiers"),
    "kind and size of file": ("is_", "size", "style_asked", "screen_asked", "config_asked"),
    "exact hits and what the graph links to them": CLUE_KINDS,
    "spreading over the graph": ("used", "uses_matches"),
    "history": ("past_", "changed_"),
    "embeddings": ranking.EMBEDDING_COLUMNS,
}


def shortlist(case, codebase):
    """The likeliest files by a rough score, with their signals and whether each is right."""
    c = measure(case["text"], detect_language(case["text"], "en"), codebase).columns
    rough = c["body"] + c["chunk"] + c["path"] + c["past_messages"] / 2 + 1.5 * c.get("best_card", 0)
    rough += 3 * sum(c[kind] for kind in CLUE_KINDS) - (c["is_test"] + c["is_lang"] + c["is_docs"] + c["is_data"]) / 2
    chosen = np.argsort(-rough)[:SHORTLIST]
    return (
        list(c),
        np.stack(list(c.values()), 1)[chosen],
        [codebase.lexical.paths[at] in case["paths"] for at in chosen],
    )


def fit(signals, right, start=None):
    """A softmax over each shortlist: half for any right file coming first, half for all of them coming high."""
    signals, right = signals[right.any(1)], right[right.any(1)]
    flat = signals.reshape(-1, signals.shape[2])

    def loss(weights):
        chances = softmax((flat @ weights.astype(np.float32)).reshape(right.shape).astype(float), 1)
        found, shares = (chances * right).sum(1, keepdims=True), right / right.sum(1, keepdims=True)
        value = -(np.log(found).sum() + (np.log(chances) * shares).sum()) / 2 / len(right)
        slope = (chances - (chances * right / found + shares) / 2).astype(np.float32).ravel() @ flat / len(right)
        return value + SHRINKAGE * weights @ weights, slope + 2 * SHRINKAGE * weights

    first = np.zeros(flat.shape[1]) if start is None else start
    return minimize(loss, first, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x


def left_out_scores(cases, signals, right):
    repositories, ranks = np.array([case["repo"] for case in cases]), np.zeros(len(cases))
    for repository in set(repositories):
        own = repositories == repository
        scores = signals[own] @ fit(signals[~own], right[~own])
        ranks[own] = (scores > np.where(right[own], scores, -np.inf).max(1, keepdims=True)).sum(1) + 1
    sets = np.array([case["set"] for case in cases])
    parts = {name: ranks[sets == name] for name in dict.fromkeys(sets)} | {"all": ranks}
    return " | ".join(f"{name} {np.mean(part == 1):.3f} / {np.mean(part <= 5):.3f}" for name, part in parts.items())


def fit_absent(rows, absent):
    names = list(rows[0])
    doubts, absent = np.array([list(row.values()) for row in rows]), np.array(absent)

    def loss(weights):
        margins = doubts @ weights
        value = np.mean(np.logaddexp(0, margins) - absent * margins) + SHRINKAGE * weights[1:] @ weights[1:]
        return value, (expit(margins) - absent) @ doubts / len(absent) + 2 * SHRINKAGE * np.r_[0, weights[1:]]

    weights = minimize(loss, np.zeros(len(names)), jac=True).x
    weights[0] -= np.quantile((doubts @ weights)[~absent], 1 - WRONGLY_SILENT)
    print(f"absent: {np.mean((doubts @ weights > 0)[absent]):.2f} of {absent.sum()} recognised, on the cases fitted")
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def both_ways(files, clones):
    for codebase, cases in cases_by_commit(files, clones):
        plain = Codebase(codebase.snapshot, codebase.engines._replace(embedder=None))
        yield from (
            (suffix, way, case) for suffix, way in ((" with embeddings", codebase), ("", plain)) for case in cases
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--table", action="store_true", help="also leave each signal out")
    arguments = parser.parse_args()

    collected, fitted = {}, {}
    for suffix, codebase, case in both_ways(arguments.files, arguments.clones):
        if case["paths"]:
            style = "change" if "text_from_commit" in case else "question"
            collected.setdefault(style + suffix, []).append((case, *shortlist(case, codebase)))
    for model, rows in collected.items():
        cases, names = [row[0] for row in rows], rows[0][1]
        signals, right = np.array([row[2] for row in rows], np.float32), np.array([row[3] for row in rows])
        fitted[model] = dict(zip(names, fit(signals, right).round(3).tolist(), strict=True))
        print(f"{model} ({len(cases)}): {left_out_scores(cases, signals, right)}", flush=True)
        for label, prefixes in SIGNALS.items() if arguments.table and "embeddings" in model else ():
            kept = [not name.startswith(prefixes) for name in names]
            print(f"  without {label}: {left_out_scores(cases, signals[:, :, kept], right)}", flush=True)

    ranking.weights = lambda: fitted
    questions = [file for file in arguments.files if "text_from_commit" not in file.read_text()]
    doubts = {}
    for suffix, codebase, case in both_ways(questions, arguments.clones):
        result = ranking.search(case["text"], detect_language(case["text"], "en"), codebase, 5, as_question=True)
        if result.files:
            doubts.setdefault("absent" + suffix, []).append((ranking.doubts(result, codebase), not case["paths"]))
    fitted |= {model: fit_absent(*zip(*rows, strict=True)) for model, rows in doubts.items()}
    if arguments.write:
        ranking.WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
