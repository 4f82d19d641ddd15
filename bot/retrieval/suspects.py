"""The files in which an issue's cause most likely lies. benchmarks/triage.py fits the weights."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bot.core.language import Language
from bot.core.notes import Place, note
from bot.retrieval.clues import Clue, gather, text_clues
from bot.retrieval.codebase import Codebase
from bot.retrieval.lexical import Scores
from bot.retrieval.neighbours import Neighbours
from bot.retrieval.ranking import Ranked, Search, scores_for
from bot.retrieval.reports import Report
from bot.retrieval.signals import CLUE_KINDS, Signals, measure

WEIGHTS_FILE = Path(__file__).with_name("triage_weights.json")
MOST_LINES_LOOKED_UP = 8
_KINDS = ("test", "lang", "docs", "data", "database", "config", "routes", "style", "template", "script", "controller")
_COMMAND = re.compile(r"\bartisan ([a-z][\w-]*:[\w:-]+)")


class Evidence(NamedTuple):
    columns: dict[str, Scores]
    signals: Signals  # of the title and the story together
    clues: list[Clue]


class Suspects(NamedTuple):
    search: Search
    clues: list[Clue]
    chances: list[float]  # for each file of the search: that it is the one


@cache
def weights() -> dict[str, float]:
    loaded: dict[str, float] = json.loads(WEIGHTS_FILE.read_text())
    return loaded


def evidence_for(report: Report, language: Language, codebase: Codebase) -> Evidence:
    """The title and the story are each ranked as any request is. Clues are only more evidence."""
    story = f"{report.title}\n{report.prose.replace('?', '.')}"
    title, whole = (measure(text, language, codebase, with_clues=False) for text in (report.title, story))
    columns = {
        f"{part} as a {style}": np.maximum(scores - scores.max(), -12)
        for part, signals in (("title", title), ("story", whole))
        for style in ("change", "question")
        for scores in [scores_for(signals, style, codebase)]
    }
    columns |= {f"is_{kind}": whole.columns[f"is_{kind}"] for kind in _KINDS}
    columns |= {name: whole.columns[name] for name in ("size", "changed_lately", "changed_often", "past_messages")}
    columns |= {f"title's {name}": title.columns[name] for name in ("path", "name_share", "chunk", "coverage")}
    columns |= {f"story's {name}": whole.columns[name] for name in ("path", "chunk", "identifiers", "coverage")}
    clues = _clues(report, story, language, codebase)
    positions = codebase.lexical.positions
    columns |= {kind: np.zeros(len(positions), np.float32) for kind in CLUE_KINDS}
    for clue in reversed(clues):
        if clue.place.path in positions:
            columns[clue.kind][positions[clue.place.path]] = clue.strength
    # The page or the error text is where a fault shows. Its cause is often in what that code uses.
    neighbours = codebase.part("neighbours", lambda earlier: Neighbours(codebase.graph, positions, earlier))
    behind = neighbours.downward(np.sum([columns[kind] for kind in CLUE_KINDS], axis=0))
    columns["behind a clue"] = np.asarray(behind / max(float(behind.max()), 1e-6), np.float32)
    return Evidence(columns, whole, clues)


def _clues(report: Report, story: str, language: Language, codebase: Codebase) -> list[Clue]:
    clues = gather(story, language, codebase, may_ask_usage=False).clues
    clues += gather(report.logs, language, codebase, may_ask_usage=False).clues if report.logs else []
    # An error text is often pasted on a line of its own, or after a colon, with no quotes.
    lines = (line.rpartition(": ")[2].strip("> *") for line in f"{report.logs}\n{report.prose}".split("\n"))
    for phrase in [line for line in lines if 3 <= len(line.split()) <= 16][:MOST_LINES_LOOKED_UP]:
        clues += text_clues(phrase, codebase.texts.containing(phrase.rstrip(".!")), codebase)
    for name in dict.fromkeys(_COMMAND.findall(f"{story}\n{report.logs}")):
        found = (one for one in codebase.texts.containing(name) if "/Commands/" in one.path)
        why = note("why_is_command", name=name)
        clues += [Clue("named", Place(one.path), 1.0, why) for one in found if one.text.value.startswith(name)][:1]
    return sorted(clues, key=lambda clue: -clue.strength)


def suspects_of(report: Report, language: Language, codebase: Codebase, most: int, mended: set[str]) -> Suspects:
    """`mended` are the files that were changed for a like issue before."""
    evidence, paths = evidence_for(report, language, codebase), codebase.lexical.paths
    scores = np.sum([weights()[name] * column for name, column in evidence.columns.items()], axis=0)
    # They count as much as a name in the report: no cases with a tracker are at hand to fit a weight of their own.
    scores[[codebase.lexical.positions[path] for path in mended & set(paths)]] += weights()["named"]
    odds = np.exp(scores - scores.max())
    best = np.argsort(-scores, kind="stable")[:most].tolist()
    files = [Ranked(paths[at], at, float(scores[at])) for at in best]
    return Suspects(Search(files, evidence.signals), evidence.clues, (odds[best] / odds.sum()).tolist())
