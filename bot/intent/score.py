"""How likely each candidate is: a log-linear model over its features, against its rivals and against doing nothing."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bot.intent.candidates import Candidate, Features
from bot.intent.gate import loose_words
from bot.intent.mood import is_imperative, is_order, is_request
from bot.intent.request import Request
from bot.intent.words import VERBS, Token, has, words_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by benchmarks/requests.py
LONG_REQUEST = 80  # in words


class Model(NamedTuple):
    weights: Mapping[str, float]
    sure: float  # from this probability on, a candidate is a diff

    def score(self, features: Features) -> float:
        return sum(self.weights.get(name, 0) * value for name, value in features.items())


@cache
def fitted_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def all_features(request: Request, candidate: Candidate) -> dict[str, float]:
    """The finder's own features, and the evidence that the request is an order at all."""
    loose = loose_words(request, candidate)
    general = {
        "loose words": min(len(loose), 4),
        **_order_features(request, candidate),
        **_story_features(request, candidate),
    }
    if candidate.is_described:
        # "Ten would be nice" is an order where ten fits the spot, though a text in its place might be a report.
        general = {f"described, {name}": value for name, value in general.items()}
    general[candidate.kind] = 1.0
    return {name: float(value) for name, value in {**general, **candidate.features}.items() if value}


def _order_features(request: Request, candidate: Candidate) -> Features:
    own = request.clause_of(candidate.value)
    clause = _without(own, candidate)
    signs = {
        "order: imperative": bool(clause) and is_imperative(_as_one_quote(own, candidate), request.language),
        "order: wish": has(clause, "wish", "please") or is_request(request, own),
        "order: arrow": any(token.has("arrow") and token.text not in "=>" for token in clause),
        "order: verb": has(clause, *VERBS),
        "order: becomes": has(clause, "becomes") or (has(clause, "anymore") and candidate.value.has("required")),
        "order: preference": has(clause, "prefer"),
        "order: calls it new": has(request.before(candidate.value, 6), "fresh") and not has(clause, "seeing", "old"),
    }
    strongest = next((name for name, is_there in signs.items() if is_there), "")
    others = [other for other in request.clauses if other is not own and other[0] not in request.spared]
    ordering = [other for other in others if is_order(request, other) and not has(other, "not", "reason")]
    is_in_sentence = any(other[0].sentence == candidate.value.sentence for other in ordering)
    if not strongest and ordering:
        strongest = "order: in the sentence" if is_in_sentence else "order: elsewhere"
    return {
        strongest or "order: none": True,
        "order: several signs": sum(signs.values()) > 1,
        "value in a reason": own[0].has("reason"),
        "value in a condition": own[0].has("when") and not has(own, "wish"),
        "value in brackets": candidate.value.is_aside,
        "value is spared": candidate.value in request.spared,
    }


def _story_features(request: Request, candidate: Candidate) -> Features:
    clause = _without(request.clause_of(candidate.value), candidate)
    sentence = _without(request.sentence_of(candidate.value), candidate)
    everything = _without(request.tokens, candidate)
    later = [token for token in everything if token.sentence > candidate.value.sentence]
    return {
        "story: seen in the clause": has(clause, "seeing"),
        "story: clicking in the sentence": has(sentence, "clicking"),
        "story: about the writer's own data": has(clause, "own") or has(everything, "no_rights"),
        "story: malfunction": has(everything, "malfunction"),
        "story: expected and actual": has(everything, "expected"),
        "story: past in the clause": has(clause, "past", "done"),
        "story: past, and no order": has(sentence, "past")
        and not any(is_order(request, one) for one in request.clauses),
        "story: hedge in the sentence": has(sentence, "hedge"),
        "story: hedge afterwards": has(later, "hedge"),
        "story: hearsay in the sentence": has(sentence, "hearsay"),
        "story: a question afterwards": any(
            token.has("wh", "inquiring") and _opens_a_question(request, token) for token in later
        ),
        "story: alternatives": has(request.around(candidate.value, 2), "or"),
        "story: long": len(words_of(everything)) > LONG_REQUEST,
        "story: a form with headings": "###" in request.text or "- [" in request.text,
    }


def _opens_a_question(request: Request, token: Token) -> bool:
    sentence = request.sentence_of(token)
    return token is sentence[0] and sentence[-1].text == "?" and not token.has("asking")


def _without(tokens: list[Token], candidate: Candidate) -> list[Token]:
    """The words of a bare text are no cues. A verb that is itself the value, as "double" is, stays."""
    return [token for token in tokens if token not in candidate.slots or candidate.kind not in ("text", "pointing")]


def _as_one_quote(clause: list[Token], candidate: Candidate) -> list[Token]:
    """The clause with each word of a bare text made plain."""
    kept = set(_without(clause, candidate))
    return [token if token in kept else Token("quote", token.text, 0, 0, False, token.at) for token in clause]


def probabilities(scores: list[float]) -> list[float]:
    """The share of each rival. What is left of 1 is the chance that none is meant."""
    top = max([*scores, 0.0])
    total = math.exp(-top) + sum(math.exp(score - top) for score in scores)
    return [math.exp(score - top) / total for score in scores]
