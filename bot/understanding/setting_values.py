"""The value that a request gives a setting."""

import re
from itertools import takewhile
from typing import NamedTuple
from zoneinfo import available_timezones

from bot.core.notes import RefusedError, note
from bot.edits.secrets import SECRET_NAME
from bot.source.facts import Entry
from bot.understanding.numbers import new_numbers
from bot.understanding.request import Request
from bot.understanding.tokens import ORDERS, Token, has
from bot.understanding.units import in_unit_of

Value = str | int | float | bool | None


class Setting(NamedTuple):
    key: str
    path: str
    entry: Entry


def comment_on(request: Request, setting: Setting) -> str:
    """The prose above the setting, back to the start of its section."""
    snapshot, line = request.codebase.snapshot, setting.entry.line
    chunk = snapshot.facts(setting.path).chunk_at(line)
    lines = snapshot.lines(setting.path)[max((chunk.first_line if chunk else 1) - 1, line - 30) : line]
    prose = [found[1] for text in lines if (found := re.search(r"(?:^\s*(?:[|*#]|/\*)|(?<!:)//| #)(.*)", text))]
    own = list(takewhile(lambda text: text.lstrip().startswith("//"), lines[-2::-1]))[::-1]
    return " ".join(own or prose)


def present_value(request: Request, setting: Setting) -> str:
    return (request.codebase.snapshot.read(setting.path) or b"")[setting.entry.start : setting.entry.end].decode(
        errors="replace"
    )


def wanted_value(request: Request, setting: Setting, tokens: list[Token], anchor: Token) -> tuple[Token, Value] | None:
    present = present_value(request, setting)
    found = _assigned(anchor) or _stated(request, setting, present, [token for token in tokens if not token.is_used])
    if found and isinstance(found[1], str) and setting.key.endswith("timezone"):
        return (found[0], zone) if (zone := _time_zone(found[1])) else None
    if found and isinstance(found[1], str) and found[1] and SECRET_NAME.search(setting.entry.env or setting.key):
        raise RefusedError(note("secret_in_config", key=setting.key))
    return found


def _time_zone(written: str) -> str | None:
    """A city stands for its zone."""
    zones = sorted(available_timezones(), key=lambda zone: (zone.lower() != written.lower(), "/" not in zone, zone))
    fitting = (zone for zone in zones if f"/{zone}".lower().endswith("/" + written.lower().replace(" ", "_")))
    return next(fitting, written if "/" in written else None)


def _assigned(anchor: Token) -> tuple[Token, Value] | None:
    return (anchor, _literal(anchor.text.partition("=")[2])) if "=" in anchor.text else None


def _literal(text: str) -> Value:
    constants: dict[str, Value] = {"true": True, "false": False, "null": None}
    return int(text) if re.fullmatch(r"-?(0|[1-9]\d{0,17})", text) else constants.get(text.lower(), text)


def _stated(request: Request, setting: Setting, present: str, tokens: list[Token]) -> tuple[Token, Value] | None:
    bare, is_text = present.strip("'\""), setting.entry.text is not None
    words = [
        token
        for token in tokens
        if token.kind != "mark"
        and token.text != bare
        and not request.subjects(token, "file")
        and not has(request.near(token, 1, 0), "instead")
    ]
    for token in words:
        is_constant = token.text.lower() in ("true", "false", "null") and not (
            is_text and token.kind == "quote" and not token.is_code
        )
        if is_constant and not has(request.near(token, 2, 0), "present"):
            return token, _literal(token.text)
    if present.lower() in ("true", "false"):
        opposite = [token for token in words if str(present.lower() != "true").lower() in token.cues]
        return (opposite[-1], present.lower() != "true") if opposite else None
    quotes = [token for token in words if token.kind == "quote"]
    if len({token.text for token in quotes}) == 1:
        return quotes[0], quotes[0].text if is_text else _literal(quotes[0].text)
    numbers = new_numbers(request, tokens, {bare})
    for part_of in (request.sentence_of, request.clause_of):
        numbers = [one for one in numbers if any(other.is_used for other in part_of(one))] or numbers
    if numbers and (not is_text or bare.isdecimal()):
        name, is_list = f"{setting.key} {setting.entry.env}", re.search(r"\d{4},\d|,\d{4}", numbers[0].text)
        value = in_unit_of(request, numbers, name, comment_on(request, setting), bare) if len(numbers) <= 2 else None
        return None if value is None or is_list else (numbers[0], str(value) if is_text else value)
    if quotes or bare.isdecimal():
        return None
    if setting.key.endswith("locale") and (
        languages := [token for token in words if token.value_of("language") and request.locales(token)[0] != bare]
    ):
        return languages[-1], request.locales(languages[-1])[0]
    if setting.key.endswith("locale") and (codes := [token for token in words if _is_locale_code(request, token)]):
        return codes[-1], codes[-1].text
    introduced = [token for token in words if _is_introduced(request, token) and token.kind != "number"]
    introduced = [token for token in introduced if token.kind != "word"] or introduced
    return (introduced[0], introduced[0].text) if len({token.text for token in introduced}) == 1 else None


def _is_introduced(request: Request, token: Token) -> bool:
    """A bare value stands after "to" or an arrow, at the end of its clause."""
    earlier = request.before(token, 1)
    is_after_to = any(
        other.text.lower() in ("op", "naar", "to", "auf", "zu", "=", "be", "wordt") or "arrow" in other.cues
        for other in earlier
    )
    is_before_verb = has(request.after(token, 1), "instead") or any(
        other.text.lower() in ("worden", "zijn", "sein", "werden") for other in request.after(token, 1)
    )
    following = request.near(token, 0, 4 if token.kind == "word" and token.text.islower() else 1)
    is_last = all(other.cues or other.kind == "mark" or request.is_filler(other) for other in following)
    is_ordinary = token.kind == "word" and (
        token.cues or (request.is_filler(token) and not request.graph.translations.locales_of(token.text))
    )
    return (
        ((is_after_to and is_last) or is_before_verb) and not is_ordinary and has(request.sentence_of(token), *ORDERS)
    )


def _is_locale_code(request: Request, token: Token) -> bool:
    """`en` and `de` are words too, but not at the end of an order."""
    is_last = all(other.kind == "mark" for other in request.after(token, 1))
    return is_last and has(request.before(token, 1), "to") and token.text in request.graph.translations.locales
