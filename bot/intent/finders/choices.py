"""Give this switch, colour, icon or other short value in the code another one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate, Features
from bot.intent.request import Request
from bot.intent.setting_values import switches_in, word_features
from bot.intent.spotting import Wish, candidate_for, wish_of
from bot.intent.words import Token, has
from bot.spots.chains import Edit
from bot.spots.index import all_values
from bot.spots.shapes import Value

COLOURS = """Slate Gray Zinc Neutral Stone Red Orange Amber Yellow Lime Green Emerald Teal Cyan Sky Blue Indigo Violet
    Purple Fuchsia Pink Rose""".split()
_SHAPES = {"icon": re.compile(r"heroicon-[osm]-[a-z0-9-]+|tabler-[a-z0-9-]+"), "code": re.compile(r"#[0-9a-fA-F]{6}")}
_SHAPES["zone"] = re.compile(r"[A-Z][a-z]+/[A-Z][A-Za-z_]+")
MOST_VALUES = 5


class Choice(NamedTuple):
    token: Token
    text: str
    shape: str  # colour, icon, code, zone or word


def candidates(request: Request) -> Iterator[Candidate]:
    yield from _words(request)
    if request.wants("config", "beforehand"):
        yield from _switches(request)


def _in_code(request: Request) -> Iterator[tuple[str, Value]]:
    """The finder of settings has those in config files."""
    return ((path, value) for path, value in all_values(request.codebase) if "config/" not in path)


def _shape_of(text: str) -> str:
    return next((name for name, shape in _SHAPES.items() if shape.fullmatch(text)), "word")


def _choices(request: Request) -> list[Choice]:
    found = []
    for token in request.tokens:
        said = (term for sense in request.senses(token) for term, confidence in sense.items() if confidence > 0.9)
        terms = {token.text.lower(), *said} if token.kind != "mark" and request.wants("colour") else set()
        colour = next((name for name in COLOURS if {name.lower(), name.lower().removesuffix("e")} & terms), "")
        is_marked = token.kind == "quote" or (token.text[:1].isupper() and bool(request.before(token, 1)))
        if colour:
            found.append(Choice(token, colour, "colour"))
        elif _shape_of(token.text) != "word" or (is_marked and not token.cues and re.fullmatch(r"[\w-]+", token.text)):
            found.append(Choice(token, token.text, _shape_of(token.text)))
    return [choice for choice in found if choice.token not in request.spared]


def _words(request: Request) -> Iterator[Candidate]:
    choices = _choices(request)
    said = {choice.text.lower(): choice.token for choice in choices}
    for choice in choices[-MOST_VALUES:]:
        is_alone = choice.shape == "word"
        if is_alone and (len(choices) < 2 or not request.wants("config", "instead", "beforehand")):
            continue
        rows = [
            (value, Target.of(path, value), float(value.text.lower() in said))
            for path, value in _in_code(request)
            if value.unit in ("text", "Color")
            and ("colour" if value.unit == "Color" else _shape_of(value.text)) == choice.shape
            and value.text.lower() != choice.text.lower()
            and (not is_alone or value.text.lower() in said)
            and value.name not in ("value", "key", "id", "label")  # an item of a list of choices
        ]
        for hit in Aim(request, {choice.token}).best(rows) if rows else ():
            old = hit.item
            stated = said.get(old.text.lower())
            features: Features = {
                **word_features(request, choice.token, ""),
                f"choice: {choice.shape}": True,
                "present value is stated": stated is not None,
                "choice: comes before the present one": stated is not None
                and choice.token.at < stated.at
                and not has(request.before(stated, 2), "instead"),
                "choice: the main colour": choice.shape == "colour" and "primary" in old.name,
                "choice: a later one is said": any(
                    other.shape == choice.shape != "word"
                    and other.token.at > choice.token.at
                    and other.token is not stated
                    for other in choices
                ),
                "choice: in the menu": choice.shape == "icon" and "navigation" in f"{old.name} {old.function}".lower(),
            }
            tokens = [other.token for other in choices if other.shape == choice.shape != "word"]
            wish = Wish("choice", choice.token, frozenset((choice.token, *tokens, stated or choice.token)), features)
            new = choice.text.lower() if is_alone and old.text.islower() else choice.text
            yield candidate_for(request, wish, hit, [Edit(old.start, old.end, new)])


def _switches(request: Request) -> Iterator[Candidate]:
    said = {new.token: bool(new.value) for new in switches_in(request, is_on=False)}
    said = said or {token: True for token in request.tokens if token.has("beforehand") and request.wants("checkbox")}
    for token, is_on in list(said.items())[-2:]:
        wish, old = wish_of(request, "switch", [token]), "false" if is_on else "true"
        rows = [
            (value, Target.of(path, value), 0.0)
            for path, value in _in_code(request)
            if value.text == old and value.name and value.call in ("", "default")
        ]
        for hit in Aim(request, {token}).best(rows, most=3):
            edit = Edit(hit.item.start, hit.item.end, str(is_on).lower())
            yield candidate_for(request, wish._replace(tokens=wish.tokens.union(said)), hit, [edit])
