"""From an edit of a spot to a candidate."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from bot.core.notes import Note, note
from bot.intent.aiming import Hit
from bot.intent.candidates import Candidate, Features
from bot.intent.mood import is_order, wants_something
from bot.intent.request import Request
from bot.intent.words import Token, has, words_of
from bot.operations import Operation
from bot.operations.rewrite import before_and_after, rewrites
from bot.spots.chains import Edit


class Wish(NamedTuple):
    """What a request wants done to a spot, before it is known to which."""

    kind: str
    value: Token  # its clause is the order
    tokens: frozenset[Token]  # all that say the wish
    features: Features


def wish_of(request: Request, kind: str, tokens: Iterable[Token], features: Features | None = None) -> Wish:
    """A complaint may say what is wanted, and leave only "can you fix that?" to the order."""
    said = sorted(tokens, key=lambda token: token.at)
    ordering = [token for token in said if is_order(request, request.clause_of(token))]
    orders = [
        words_of(clause)[0]
        for clause in request.clauses
        if words_of(clause)
        and is_order(request, clause)
        and not has(clause, "keep")
        and clause[0] not in request.spared
    ]
    later = [token for token in orders if token.at > said[0].at]
    value = (ordering or later or said)[-1]
    return Wish(kind, value, frozenset((*said, value)), features or {})


def content_of(request: Request, path: str) -> bytes:
    return request.codebase.code_for().content_of(path)


def candidate_for(
    request: Request,
    wish: Wish,
    hit: Hit[Any],
    edits: list[Edit],
    features: Features | None = None,
    *,
    more: Iterable[Operation] = (),
    unit: tuple[str, float] | None = None,
    remarks: Iterable[Note] = (),
) -> Candidate:
    """`edits` are in the file of the hit; the first is the one that is shown. `more` is for other files."""
    target = hit.target
    content = content_of(request, target.path)
    return Candidate(
        kind=wish.kind,
        operations=[*rewrites(target.path, content, edits, target.label, unit), *more],
        value=wish.value,
        slots=wish.tokens,
        features={**hit.features, **wish.features, **(features or {})},
        label=before_and_after(target.path, content, edits[0]),
        question=note("spot_ambiguous"),
        names=[target.path, target.name],
        cues=("add", "remove", "programming"),
        terms=hit.terms,
        doubt=None if wants_something(request) else note("is_this_meant"),
        remarks=list(remarks),
        is_described=True,
    )


def is_owner_of_the_object(request: Request, token: Token) -> bool:
    """`the icon of the link`: the order is about a part of this thing, and not about the thing."""
    leading = request.before(token, 7)
    for part, preposition in pairwise(leading):
        is_a_part = not (part.is_filler or part.has("place", "list", "remove", "column", "link", "button"))
        if is_a_part and preposition.has("at") and has(request.before(part, 2), "the"):
            return True
    return False
