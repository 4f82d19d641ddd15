"""From signals to a ranking, with weights that benchmarks/fit_weights.py fitted."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bot.core.language import Language
from bot.core.notes import Note, note
from bot.retrieval.codebase import Codebase
from bot.retrieval.lexical import FIELDS, Scores
from bot.retrieval.query import is_question
from bot.retrieval.signals import CLUE_KINDS, Signals, measure

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
EMBEDDING_COLUMNS = ("card", "best_card", "card_rank", "card_and_chunk")


class Ranked(NamedTuple):
    path: str
    position: int
    score: float


class Search(NamedTuple):
    files: list[Ranked]
    signals: Signals


@cache
def weights() -> dict[str, dict[str, float]]:
    loaded: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text())
    return loaded


def search(
    text: str,
    language: Language,
    codebase: Codebase,
    most: int,
    as_question: bool = False,
    including: Sequence[str] = (),
) -> Search | None:
    """None for a repository with nothing to search. The files of `including` come first."""
    if not codebase.snapshot.files:
        return None
    signals = measure(text, language, codebase)
    # Questions lean on meaning and on the graph; change requests on wording and history.
    scores = scores_for(signals, "question" if as_question or is_question(text) else "change", codebase)
    has_reason = sum(signals.columns[name] for name in ("coverage", "past_messages", *CLUE_KINDS)) > 0
    candidates = np.arange(len(scores)) if signals.similarity and signals.concepts else np.flatnonzero(has_reason)
    best = candidates[np.argsort(-scores[candidates], kind="stable")[:most]]
    positions = dict.fromkeys([*(codebase.lexical.positions[path] for path in including), *best.tolist()])
    return Search([Ranked(codebase.lexical.paths[at], at, float(scores[at])) for at in positions], signals)


def scores_for(signals: Signals, style: str, codebase: Codebase) -> Scores:
    share = codebase.engines.embedding_weight if signals.similarity else 0
    plain, full = weights()[style], weights()[f"{style} with embeddings"]
    blended = np.array([(1 - share) * plain.get(name, 0) + share * full[name] for name in signals.columns], np.float32)
    scores: Scores = np.einsum("c,cn->n", blended, np.stack(list(signals.columns.values())))
    return scores


def reasons(file: Ranked, signals: Signals) -> list[Note]:
    """Why a file was chosen, the surest reason first."""
    found = [clue.why for clue in signals.evidence.clues if clue.place.path == file.path][:1]
    by_field: list[list[float]] = signals.matches[:, :, file.position].T.tolist()
    told: set[str] = set()
    for field in ("name", "definitions", "body"):
        strongest = sorted(zip(by_field[FIELDS.index(field)], signals.concepts, strict=True), key=lambda pair: -pair[0])
        if words := list(
            dict.fromkeys(concept.word for value, concept in strongest if value and concept.word not in told)
        )[:3]:
            found.append(note(f"why_in_{field}", words=words))
            told.update(words)
    for column, threshold in (("best_card", 0.75), ("past_messages", 0.7), ("used_by_matches", 0.6)):
        if column in signals.columns and signals.columns[column][file.position] >= threshold:
            found.append(note(f"why_{column}"))
    return found or [note("why_best_card" if signals.similarity else "why_past_messages")]


def doubts(result: Search, codebase: Codebase) -> dict[str, float]:
    """The numbers that tell a question about something the repository lacks."""
    signals, leaders = result.signals, [file.position for file in result.files[:5]]
    focal = [concept for concept in signals.concepts if concept.is_focal]
    lacking = sum(
        concept.is_understood and not any(map(codebase.lexical.is_in_code, concept.terms)) for concept in focal
    )

    def best(column: Scores) -> float:
        return float(column[leaders].max())

    found = {
        "constant": 1.0,
        "lacking": min(lacking, 3) / 2,
        "lacking_share": lacking / max(len(focal), 1),
        "unknown_share": sum(not concept.terms for concept in focal) / max(len(focal), 1),
        "coverage": best(signals.columns["coverage"]),
        "chunk_strength": min(best(signals.columns["chunk_strength"]), 2),
        "name_share": best(signals.columns["name_share"]),
        "clue": max((clue.strength for clue in signals.evidence.clues), default=0.0),
        "story": float(len(signals.concepts) > len(focal) + 5),
        "unknown_name": float(any(concept.is_proper and not concept.terms for concept in signals.concepts)),
        "best_score": result.files[0].score / 5,
        "lead": (result.files[0].score - result.files[:5][-1].score) / 3,
    }
    if signals.similarity:
        cards = signals.similarity.cards
        found["stands_out"] = float((cards.max() - cards.mean()) / max(float(cards.std()), 1e-6)) / 2
        found["agreement"] = best(signals.columns["card_and_chunk"])
    return found


def nothing_fits(result: Search, codebase: Codebase) -> bool:
    signals = result.signals
    if signals.evidence.clues:
        return False
    if not result.files or not any(concept.terms for concept in signals.concepts):
        return True
    model = weights()["absent with embeddings" if signals.similarity else "absent"]
    return sum(model[name] * value for name, value in doubts(result, codebase).items()) > 0
