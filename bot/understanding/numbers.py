"""Which number in a request is the new value."""

from collections.abc import Set
from itertools import pairwise

from bot.understanding.request import Request
from bot.understanding.tokens import ORDERS, VERBS, Token, has, without_politeness


def value_of(token: Token) -> int | float:
    """Three digits after a dot or comma are thousands, except after a zero."""
    digits = token.text.replace(",", ".").replace("−", "-")
    *thousands, last = digits.split(".")
    is_whole = not thousands or (len(last) == 3 and not digits.startswith("0"))
    number = float("".join(thousands) + ("" if is_whole else ".") + last)
    return int(number) if number.is_integer() else number


def unit_of(request: Request, token: Token, kind: str) -> int | None:
    return next((int(factor) for word in request.after(token, 1) if (factor := word.value_of(kind))), None)


def new_numbers(request: Request, tokens: list[Token], present: Set[str]) -> list[Token]:
    """The numbers that can be the new value, one for each value. Each test applies only if some number passes it."""
    numbers = [
        token for token in tokens if token.kind == "number" and not token.is_used and not _is_list_mark(request, token)
    ]
    numbers = [
        token
        for token in numbers
        if not has(request.near(token, 1, 0), "instead") and not has(request.near(token, 1, 0), "not")
    ]
    ranges = [
        [low, high]
        for low, high in pairwise(numbers)
        if high.at == low.at + 2 and has(request.before(low, 1), "between")
    ]
    if ranges:
        return ranges[-1]
    for is_likelier in (
        lambda token: not has(request.near(token, 2, 1), "keep"),
        lambda token: has(without_politeness(request.sentence_of(token))[:1], *VERBS),
        lambda token: token.text not in present,
        lambda token: not token.is_aside,
        lambda token: not has(request.near(token, 2, 0), "present", "instead"),
        lambda token: has(request.sentence_of(token), *ORDERS),
        lambda token: has(request.clause_of(token), *ORDERS),
        lambda token: (
            has(request.near(token, 3, 0), "to", "max", "min")
            or any(other.text == "=" for other in request.before(token, 1))
        ),
    ):
        numbers = list(filter(is_likelier, numbers)) or numbers
    return list({value_of(token): token for token in numbers}.values())


def _is_list_mark(request: Request, token: Token) -> bool:
    line_start = request.text.rfind("\n", 0, token.start) + 1
    return request.text[token.start - 1 : token.start] == "#" or (
        not request.text[line_start : token.start].strip() and request.text[token.end : token.end + 1] in (".", ")")
    )


def counts_things(request: Request, number: Token) -> bool:
    """`maximaal 5 contacten`: no length and no size. Nobody limits a text to a bare "at most 5", either."""
    cues = {"characters", "max", "min", "to", "should", "instead", "asking", "and", *VERBS}
    following = request.near(number, 0, 1)
    has_noun = any(word.kind == "word" and not request.is_filler(word) and not word.cues & cues for word in following)
    is_few = value_of(number) < 10 and has(request.near(number, 2, 0), "max")
    return (has_noun or is_few) and not unit_of(request, number, "size")


def is_relative(request: Request, number: Token) -> bool:
    """`verhoog met 30` and `50 characters longer` give a difference, not the new value."""
    is_step = has(request.near(number, 1, 0), "by") and has(request.clause_of(number), "raising")
    return is_step or (
        has(request.near(number, 0, 2), "longer", "shorter") and not has(request.near(number, 0, 4), "than")
    )
