"""Which number in a request is the new value."""

import re
from collections.abc import Set

from bot.understanding.request import VERBS, Request, Token, has


def value_of(token: Token) -> int | float:
    digits = (
        re.sub(r"(?<=[1-9\d])[.,](?=\d{3}(?!\d))", "", token.text) if not token.text.startswith("0") else token.text
    )
    number = (
        float(digits.replace(",", ".").replace("−", "-"))
        if len(re.findall("[.,]", digits)) < 2 and len(digits) < 20
        else 0.0
    )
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
    for is_likelier in (
        lambda token: token.text not in present,
        lambda token: not token.is_aside,
        lambda token: not has(request.near(token, 2, 0), "present", "instead"),
        lambda token: has(request.sentence_of(token), *VERBS, "should", "arrow"),
        lambda token: has(request.clause_of(token), *VERBS, "should", "arrow"),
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
    """`maximaal 5 contacten`: no length and no size."""
    return not unit_of(request, number, "size") and any(
        word.kind == "word"
        and not request.is_filler(word)
        and not word.cues & {"characters", "max", "min", "to", "should", "instead", "asking", "and", *VERBS}
        for word in request.near(number, 0, 1)
    )
