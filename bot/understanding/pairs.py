"""Which text in a request is the old one, and which the new."""

from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import NamedTuple

from bot.understanding.request import Request
from bot.understanding.tokens import Token, has

CERTAIN, LIKELY, POSSIBLE = 3, 2, 1


class Pair(NamedTuple):
    old: Token
    new: Token
    strength: int


def link(request: Request, first: Token, second: Token) -> Pair:
    """How two tokens that follow each other relate; strength 0 for not at all."""
    between = request.between(first, second)
    words = [token for token in between if token.kind != "mark" or "arrow" in token.cues]
    is_adjacent = len(words) <= 3 and first.sentence == second.sentence
    if has(words, "arrow") and len(words) <= 4:
        return Pair(first, second, CERTAIN)
    if has(request.near(first, 4, 0), "instead") and not has(
        request.near(second, 4, 0)[-len(between) or 4 :], "instead"
    ):
        lead_in = takewhile(lambda token: "and" not in token.cues, request.near(first, 6, 0)[::-1])
        earlier = [token for token in lead_in if token.kind == first.kind]
        return Pair(first, second, POSSIBLE if earlier else CERTAIN)
    is_preferred = has(request.near(first, 3, 0), "rather") and len(words) == 1 and has(words, "than")
    if has(words[-5:], "instead") or is_preferred:
        return Pair(second, first, CERTAIN)
    if has(words[-1:], "not") and is_adjacent and not has(words, "but"):
        return Pair(second, first, LIKELY)
    if has(words, "but") and has(request.before(first, 2), "not"):
        return Pair(first, second, CERTAIN)
    if (
        has(words[-4:], "present")
        and not has(words[-2:], "to")
        and not has(request.near(first, 3, 0), "present")
        and has(request.clause_of(first), "should", "change")
    ):
        return Pair(second, first, POSSIBLE)
    if not words:
        is_bare = not any(token.text in ",;\n" for token in between)
        return Pair(first, second, LIKELY if is_bare else 0)
    if has(words, "and") and len(words) <= 4 and not has(words[-1:], "to", "fresh") and not has(words, "should"):
        return Pair(first, second, 0)
    if is_adjacent and len(words) == 1 and words[0].text.lower() in ("een", "ein", "eine", "a"):
        return Pair(first, second, LIKELY)
    if has(words[-2:], "to") and is_adjacent:
        return Pair(first, second, CERTAIN if len(words) == 1 and not has(words, "at") else LIKELY)
    return Pair(
        first, second, LIKELY if has(words[-4:], "to", "should") and first.sentence == second.sentence else POSSIBLE
    )


def pair_up(request: Request, tokens: list[Token], exists: Callable[[Token], bool]) -> list[Pair]:
    """The surest links first; among equals, those whose old text the repository has."""
    if respective := _respectively(request, tokens, exists):
        return respective
    links = [
        pair
        for first, second in pairwise(tokens)
        if (pair := link(request, first, second)).strength and first.text != second.text
    ]
    pairs: list[Pair] = []
    for pair in sorted(links, key=lambda pair: (-pair.strength, not exists(pair.old), exists(pair.new))):
        if not any({pair.old, pair.new} & {other.old, other.new} for other in pairs):
            is_open = pair.strength == POSSIBLE or has(request.near(pair.new, 3, 0), "present")
            if is_open and not exists(pair.old) and exists(pair.new):
                pair = Pair(pair.new, pair.old, pair.strength)
            pairs.append(pair)
    # "A" and "B" both become "C".
    for first, second in reversed(list(pairwise(tokens))):
        partner = next((pair for pair in pairs if pair.old is second), None)
        is_free = not any(first in pair[:2] for pair in pairs)
        if (
            partner
            and is_free
            and not link(request, first, second).strength
            and first.sentence == second.sentence
            and exists(first)
        ):
            pairs.append(Pair(first, partner.new, partner.strength))
    return sorted(pairs, key=lambda pair: pair.old.at)


def _respectively(request: Request, tokens: list[Token], exists: Callable[[Token], bool]) -> list[Pair]:
    """`A and B to C and D`."""
    half = len(tokens) // 2
    if half < 2 or len(tokens) % 2 or not all(map(exists, tokens[:half])):
        return []
    gaps = [request.between(first, second) for first, second in pairwise(tokens)]
    is_list = all(
        gap and all("and" in one.cues or one.text == "," for one in gap) for gap in gaps[: half - 1] + gaps[half:]
    )
    middle = link(request, tokens[half - 1], tokens[half])
    is_forward = middle.strength > POSSIBLE and middle.old is tokens[half - 1]
    return (
        [Pair(*both, middle.strength) for both in zip(tokens[:half], tokens[half:], strict=True)]
        if is_list and is_forward
        else []
    )
