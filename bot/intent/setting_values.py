"""The config values of an application, and the new value that a request gives one."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple
from zoneinfo import available_timezones

from bot.intent.amounts import Amount, role_features
from bot.intent.candidates import Features
from bot.intent.lexicon import Unit, cues_of, unit_in
from bot.intent.request import Request
from bot.intent.words import Token, has, words_of
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words
from bot.source.facts import Entry

Value = str | int | float | bool | None
MINUTE, DAY = Unit("time", 60), Unit("time", 24 * 3600)
IN_PROPORTION = 20  # a new value is seldom this many times the present one; a wrong unit usually is
LONGEST_COMMENT = 30  # in lines


class Setting(NamedTuple):
    key: str
    path: str
    entry: Entry

    def present(self, codebase: Codebase) -> str:
        """The value as it is written, without quote marks."""
        written = (codebase.snapshot.read(self.path) or b"")[self.entry.start : self.entry.end]
        return self.entry.text if self.entry.text is not None else written.decode(errors="replace")

    def comment(self, codebase: Codebase) -> str:
        """The prose above the setting, back to the start of its section."""
        line = self.entry.line
        chunk = codebase.snapshot.facts(self.path).chunk_at(line)
        lines = codebase.snapshot.lines(self.path)[
            max((chunk.first_line if chunk else 1) - 1, line - LONGEST_COMMENT) : line
        ]
        prose = [
            found[1] for text in lines if (found := re.search(r"(?:^\s*(?:[|*#]|/\*)|(?<!:)//| #)(.*)", text[:400]))
        ]
        own = list(takewhile(lambda text: text.lstrip().startswith("//"), lines[-2::-1]))[::-1]
        return " ".join(own or prose)


class NewValue(NamedTuple):
    token: Token
    value: Value
    features: Features
    used: tuple[Token, ...] = ()


def new_values(request: Request, setting: Setting, anchor: Token | None) -> Iterator[NewValue]:
    """Each value that the request may give the setting. `anchor` is the token that names it."""
    present = setting.present(request.codebase)
    if anchor and "=" in anchor.text:
        yield NewValue(anchor, _literal(anchor.text.partition("=")[2]), {"value is assigned": True})
        return
    is_text = setting.entry.text is not None and (_number(present) is None or bool(request.of_kind("quote")))
    takes_text = is_text or present in ("", "null")
    is_number = _number(present) is not None or present in ("", "null") or "*" in present
    if is_number:
        yield from _amounts(request, setting, present)
    if present.lower() in ("true", "false"):
        yield from switches_in(request, present.lower() == "true")
    for token in request.tokens:
        is_constant = token.text.lower() in ("true", "false", "null") and (token.kind != "quote" or token.is_code)
        if (
            token is anchor
            or token.kind in ("mark", "number")
            or token in request.spared
            or request.subjects(token, "file", "config")
        ):
            continue
        if (is_constant and present.lower() not in ("true", "false")) or token.text.lower() == "null":
            if request.language != "de" or has(request.before(token, 1), "to"):
                yield NewValue(token, _literal(token.text), word_features(request, token, present))
        elif takes_text and (text := _text(request, setting, token)) is not None:
            yield NewValue(token, text, word_features(request, token, present), _repeats(request, present))


def _literal(text: str) -> Value:
    constants: dict[str, Value] = {"true": True, "false": False, "null": None}
    return int(text) if re.fullmatch(r"-?(0|[1-9]\d{0,17})", text) else constants.get(text.lower(), text)


def _number(written: str) -> float | None:
    return float(written.replace("_", "")) if re.fullmatch(r"-?\d[\d_]{0,17}(\.\d+)?", written) else None


def _repeats(request: Request, present: str) -> tuple[Token, ...]:
    return tuple(token for token in request.tokens if token.text.lower() == present.lower())


def _amounts(request: Request, setting: Setting, present: str) -> Iterator[NewValue]:
    now, amounts = _number(present), request.amounts
    for amount in amounts:
        unit = _unit_of(request, setting, amount, now)
        is_list = re.search(r"\d{4},\d|,\d{4}", amount.token.text)
        if (amount.unit and unit is None and amount.unit.kind in ("time", "size", "percent")) or is_list:
            continue
        if amount.period and amount.period != (named_unit(request, setting, "time") or MINUTE).size:
            continue
        value = amount.applied_to(now, unit)
        if value is None or (not value.is_integer() and (amount.unit or (amount.step and "." not in present))):
            continue
        others = [other for other in amounts if other is not amount and not other.step]
        stated = [other for other in others if now is not None and now in (other.value, other.in_unit(unit))]
        repeats = [other for other in others if other.in_unit(unit) == value]
        is_contradicted = any(
            role_features(request, other, amounts)["amount is the old one"] for other in others if other not in stated
        )
        features = {
            **role_features(request, amount, amounts),
            "amount is the present value": value == now and bool(others),
            "present value is stated": bool(stated),
            "present value is another": is_contradicted and now is not None,
            "setting: unit agrees": amount.unit is not None
            and named_unit(request, setting, amount.unit.kind) is not None,
            "setting: unit is guessed": unit is not None
            and not stated
            and named_unit(request, setting, unit.kind) is None,
            "setting: unit of a field": amount.unit is not None and amount.unit.kind in ("characters", "digits"),
        }
        used = tuple(token for other in (amount, *stated, *repeats) for token in (other.token, *other.tokens))
        written: Value = int(value) if value.is_integer() else value
        yield NewValue(amount.token, str(written) if setting.entry.text is not None else written, features, used)


def _unit_of(request: Request, setting: Setting, amount: Amount, now: float | None) -> Unit | None:
    """The unit that the setting counts in, of the amount's kind. None if that cannot be known."""
    given = amount.unit or next((other.unit for other in request.amounts if other.unit and other.value == now), None)
    if given is None or given.kind not in ("time", "size"):
        return None
    if named := named_unit(request, setting, given.kind):
        return named
    for other in request.amounts:  # "from 30 days to 90", or "43200 (30 days)"
        if other.unit and other.unit.kind == given.kind and now:
            size = other.value * other.unit.size / now
            if other is not amount and size in (0.001, 1, 60, 3600, DAY.size, 1024, 1024 * 1024):
                return Unit(given.kind, size)
    if given.kind != "time" or not now:
        return given if given in (DAY, Unit("time", 1)) else None
    is_seconds = re.search(r"timeout|ttl|cache|delay|retry", f"{setting.key} {setting.entry.env}", re.IGNORECASE)
    assumed = Unit("time", 1) if is_seconds else given
    value = amount.in_unit(assumed) or 0
    is_usual = bool(is_seconds) or given in (DAY, Unit("time", 1))
    return assumed if is_usual and (amount.step or 1 / IN_PROPORTION <= value / now <= IN_PROPORTION) else None


def named_unit(request: Request, setting: Setting, kind: str) -> Unit | None:
    """The unit that the setting's name tells, or else its comment: first the sentence that is about this setting."""
    sentences = re.split(r"\.\s", setting.comment(request.codebase))
    leaf = set(plain_words(setting.key)[-1:])
    own = [sentence for sentence in sentences if leaf & set(plain_words(sentence))]
    for text in (f"{setting.key} {setting.entry.env}", *own, *sentences):
        for word in plain_words(text):
            unit = unit_in(cues_of(word, "en")) if word not in ("min", "second", "tag") else None
            if unit and unit.kind == kind:
                return unit
    return None


def switches_in(request: Request, is_on: bool) -> Iterator[NewValue]:
    for token in request.tokens:
        is_literal = token.text.lower() in ("true", "false")
        is_switch = token.text.lower() in ("true", "false") or (token.has("true", "false") and token.kind == "word")
        following = words_of(request.after(token, 2))
        is_preposition = (
            len(token.text) <= 3
            and bool(following)
            and not following[0].has("please", "change", "saying", "config", "by", "at", "for")
        )
        is_after_its_verb = has(request.before(token, 1), "change")
        if is_switch and token not in request.spared and (not is_preposition or is_after_its_verb):
            value = token.text.lower() == "true" if is_literal else token.has("true")
            features = word_features(request, token, "") | {
                "value is a switch": True,
                "amount is the present value": value == is_on,
            }
            yield NewValue(token, value, features | {"value is a switching verb": len(token.text) > 5})


def _text(request: Request, setting: Setting, token: Token) -> str | None:
    """The token as the value of a setting that holds text."""
    if setting.key.endswith("timezone"):
        return _time_zone(token.text) if token.text[:1].isupper() else None
    if setting.key.endswith("locale"):
        is_code = token.text in request.graph.translations.locales and has(request.before(token, 1), "to")
        is_code = is_code or (
            token.kind == "quote"
            or (bool(re.fullmatch(r"[a-z]{2}([_-][A-Z]{2})?", token.text)) and not token.is_filler)
        )
        return token.text if is_code else next(iter(request.locales(token)), None)
    is_introduced = has(request.before(token, 1), "to", "becomes", "saying", "new") or has(
        request.after(token, 1), "saying", "instead"
    )
    is_plain = token.kind == "word" and (token.is_filler or token.has("config", "please", "place", "change"))
    return token.text if token.kind == "quote" or (is_introduced and not is_plain) else None


def _time_zone(written: str) -> str | None:
    """A city stands for its zone."""
    ending = "/" + written.lower().replace(" ", "_")
    zones = [zone for zone in available_timezones() if f"/{zone}".lower().endswith(ending)]
    return min(zones, key=lambda zone: (zone.lower() != written.lower(), "/" not in zone, zone), default=None)


def word_features(request: Request, token: Token, present: str) -> dict[str, float]:
    leading, following = request.before(token, 2), words_of(request.after(token, 3))
    return {
        "value is introduced": has(leading[-1:], "to", "becomes", "saying", "new")
        or has(following[:1], "saying", "instead")
        or any(one.text == ":" for one in leading[-1:]),
        "value is a quote": token.kind == "quote",
        "value is a plain word": token.kind == "word" and token.text.lower() not in ("true", "false", "null"),
        "value is followed by more words": token.kind == "word" and any(one.is_content for one in following[:1]),
        "amount is the old one": has(leading, "instead") or has(leading[-1:], "old"),
        "amount is the present value": token.text.lower() == present.lower(),
        "present value is stated": bool(present)
        and any(
            other is not token
            and other.text == present
            and present not in ("true", "false")
            and (other.kind != "word" or has(request.before(other, 2), "old", "instead"))
            for other in request.tokens
        ),
    }
