"""Which rules a request wants for a field: its bounds, and whether it is required."""

from typing import NamedTuple

from bot.core.notes import note
from bot.edits.rules import item_named
from bot.understanding.numbers import is_relative, new_numbers, unit_of, value_of
from bot.understanding.request import Request, UnclearError
from bot.understanding.sites import Group
from bot.understanding.tokens import VERBS, Token, has


class Wanted(NamedTuple):
    rule: str
    remove: bool = False


def wanted_rules(
    request: Request, tokens: list[Token], written: list[Token], group: Group, present: set[str]
) -> list[Wanted]:
    """`written` are the rules that the request spells out. `present` are the limits that the field may have now."""
    held = {item.text for site in group for item in site.rule.items}
    fresh = [token for token in written if token.text not in held]
    wanted = [
        Wanted(token.text, has(request.clause_of(token), "remove") and not fresh)
        for token in fresh or written
        if not request.is_excluded(token)
    ]
    wanted = wanted or _bounds(request, tokens, group, present)
    return wanted + _presence(request, [token for token in tokens if token not in written], is_all=not wanted)


def _bounds(request: Request, tokens: list[Token], group: Group, present: set[str]) -> list[Wanted]:
    numbers = new_numbers(request, tokens, present)
    is_range = len(numbers) == 2 and has(request.before(numbers[0], 1), "between")
    bounds = [("min", 0), ("max", 0)] if is_range else [_bound(request, one, tokens, group) for one in numbers]
    if len({name for name, _ in bounds}) < len(bounds) or any(is_relative(request, number) for number in numbers):
        raise UnclearError(note("limit_needed", field=group[0].rule.field))
    wanted = []
    for number, (name, step) in zip(numbers, bounds, strict=True):
        wanted += [Wanted(f"{name}:{limit_of(request, number, step)}")] if name else []
    return wanted


def limit_of(request: Request, number: Token, step: int = 0) -> int | float:
    size = unit_of(request, number, "size")
    return round(value_of(number) * size / 1024) if size else value_of(number) + step  # Laravel counts kilobytes


def _bound(request: Request, number: Token, tokens: list[Token], group: Group) -> tuple[str, int]:
    """The rule's name, if the request tells it, and what to add to the number to get its limit."""
    if has(request.near(number, 2, 0), "exactly"):
        return "size", 0
    if compared := _comparison(request, number):
        return compared
    for around in (
        request.near(number, 3, 0),
        request.near(number, 0, 2),
        request.clause_of(number),
        request.sentence_of(number),
    ):
        if words := [token for token in around if token.cues & {"min", "max"}]:
            nearest = min(words, key=lambda token: abs(token.at - number.at))
            return "min" if "min" in nearest.cues else "max", 0
    # "From 50 to 80 characters": the rule that says 50 now.
    said = {token.text for token in tokens if token.kind == "number"}
    items = (item_named(site.rule, name) for site in group for name in ("max", "min"))
    names = {item.text[:3] for item in items if item and item.text[4:] in said}
    if len(names) == 1:
        return names.pop(), 0
    if has(tokens, "min") != has(tokens, "max"):
        return "min" if has(tokens, "min") else "max", 0
    return "max" if has(tokens, "characters") else "", 0


def _comparison(request: Request, number: Token) -> tuple[str, int] | None:
    """`niet korter dan 8` is at least 8, and `must be shorter than 8` at most 7."""
    leading = request.near(number, 4, 0)
    words = [token for token in leading if token.cues & {"longer", "shorter"}]
    if not (words and has(leading[-2:], "than")):
        return None
    is_longer = "longer" in words[-1].cues
    before = [token for token in request.clause_of(number) if token.at < words[-1].at]
    is_denied = has(request.clause_of(number), "not", "bounding", "rejecting")
    if has(before, "must") and not is_denied:
        return ("min", 1) if is_longer else ("max", -1)
    if has(before, "may") and not is_denied:
        return "", 0  # "may be longer than 255" lifts a limit and gives no other
    return ("max" if is_longer else "min"), 0  # it is denied, or describes what goes wrong now


def _presence(request: Request, tokens: list[Token], is_all: bool) -> list[Wanted]:
    """Required or optional. Where that `is_all` there is to the request, it needs no verb."""
    marks = [token for token in tokens if token.cues & {"required", "optional"}]
    marks = [token for token in marks if not has(request.near(token, 1, 0), "instead")]
    asked = [
        token
        for token in marks
        if "keep" in token.cues
        or (has(request.clause_of(token), *VERBS, "should") and not has(request.near(token, 2, 1), "keep"))
    ]
    asked = [token for token in asked if not has(request.clause_of(token), "present")] or asked
    for token in reversed(asked or (marks if is_all else [])):
        is_required = "required" in token.cues
        is_denied = has(request.near(token, 4, 0), "not") or (is_required and has(request.clause_of(token), "remove"))
        return [Wanted("required" if is_required != is_denied else "nullable")]
    return []
