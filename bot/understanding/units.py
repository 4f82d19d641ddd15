"""A request's amount in the unit of a setting."""

import re

from bot.retrieval.words import plain_words
from bot.understanding.numbers import is_relative, unit_of, value_of
from bot.understanding.request import Request
from bot.understanding.tokens import Token, cues_of, has, vocabulary

_DAY = 24 * 3600
_IN_PROPORTION = 20  # a new value is seldom this many times the present one; a wrong unit usually is


def in_unit_of(request: Request, numbers: list[Token], name: str, comment: str, present: str) -> int | float | None:
    """The setting's name or comment tells its unit. None if that cannot be known, or the amount does not fit it."""
    if any(is_relative(request, number) for number in numbers):
        return None
    for kind in vocabulary()["units"]:
        rates = (
            word.value_of(kind)
            for one in numbers
            if has(request.near(one, 0, 2), "per")
            for word in request.near(one, 0, 3)
        )
        own = _unit_in(name, kind) or _unit_in(_most_specific(comment, name, kind), kind)
        if (rate := next(filter(None, rates), None)) and int(rate) != (own or 60):  # Laravel limits by the minute
            return None
        given = [(value_of(number), unit_of(request, number, kind)) for number in numbers]
        if unit := next((unit for _, unit in given if unit), None):
            is_confirmed = any(token.text == present for token in request.tokens)
            assumed = own or (unit if is_confirmed else _usual_unit(name, unit, kind))
            amounts = {value * (unit or assumed) / assumed for value, unit in given} if assumed else set()
            amount = amounts.pop() if len(amounts) == 1 else None
            is_sure = amount is not None and (own or is_confirmed or _is_in_proportion(amount, present))
            return int(amount) if amount is not None and is_sure and amount.is_integer() else None
    return value_of(numbers[0]) if len(numbers) == 1 else None


def _unit_in(text: str, kind: str) -> int | None:
    units = (cue for word in plain_words(text) for cue in cues_of(word) if cue.startswith(kind + ":"))
    return next((int(cue.partition(":")[2]) for cue in units), None)


def _most_specific(comment: str, name: str, kind: str) -> str:
    """One comment may be about several settings: the sentence that names this one goes first."""
    leaf = plain_words(name.partition(" ")[0])[-1:]
    sentences = [sentence for sentence in re.split(r"\.\s", comment) if _unit_in(sentence, kind)]
    return next((sentence for sentence in sentences if set(leaf) & set(plain_words(sentence))), " ".join(sentences))


def _usual_unit(name: str, given: int, kind: str) -> int | None:
    if kind == "time" and "timeout" in name.lower():
        return 1
    return given if kind == "time" and given in (1, _DAY) else None


def _is_in_proportion(amount: float, present: str) -> bool:
    return present in ("", "null", "0") or (
        present.isdecimal() and 1 / _IN_PROPORTION <= amount / int(present) <= _IN_PROPORTION
    )
