"""Give this number in the code that amount."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from bot.core.notes import Note, Place, note, start_of
from bot.intent.aiming import Aim, Hit, Target, own_terms
from bot.intent.amounts import Amount, role_features
from bot.intent.candidates import Candidate
from bot.intent.lexicon import Unit
from bot.intent.mood import is_order
from bot.intent.request import Request
from bot.intent.setting_values import Setting, named_unit
from bot.intent.spotting import Wish, candidate_for, content_of
from bot.intent.words import has
from bot.operations import SetConfig
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words
from bot.source.selection import is_test
from bot.spots.chains import Edit
from bot.spots.index import all_values, spots_in
from bot.spots.measures import BYTES, SECONDS, Measure, measure_of, number_of, written_like
from bot.spots.php import TIME_STEP
from bot.spots.shapes import Value

MOST_AMOUNTS = 6
NEAR = 8  # lines in which a sentence is about the value
IN_PROPORTION = 30
_AMOUNT_IN_A_COMMENT = re.compile(rb"(?i)[),; ]*// ?(\w+ ?(?:(?:second|minute|hour|day|week|month|year)s?|[kmg]b))\b")
# The measures that an amount of each kind can be given to, with how well they go together.
_GOES_WITH: dict[str, dict[str, float]] = {
    "time": {"time": 1, "other": 0},
    "size": {"size": 1, "other": 0},
    "rate": {"rate": 1, "attempts": 0.5, "other": 0},
    "percent": {"share": 1, "other": 0},
    "characters": {"characters": 1, "other": 0},
    "lines": {"lines": 1, "page": 0.5, "count": 0.5, "other": 0},
    "page": {"page": 1, "count": 0.3, "other": 0},
    "attempts": {"attempts": 1, "rate": 0.7, "other": 0},
    "": {
        "count": 0.7,
        "lines": -1,
        "page": 0.5,
        "attempts": 0,
        "rate": 0,
        "other": 0,
        "time": -1,
        "size": -1,
        "characters": -1,
    },
}


class Number(NamedTuple):
    target: Target
    value: Value
    present: float
    measure: Measure
    setting: Setting | None  # for one in a config file


def all_numbers(codebase: Codebase) -> list[Number]:
    def build(_: object) -> list[Number]:
        settings = {(path, entry.end): Setting(key, path, entry) for key, path, entry in codebase.graph.config_keys()}
        numbers = []
        for path, value in all_values(codebase):
            present = number_of(value)
            if present is None or not (value.name or value.call):
                continue
            target = Target.of(path, value)
            if setting := settings.get((path, value.end)):
                value = replace(value, name=f"{setting.key} {setting.entry.env}")
                code = f"{setting.entry.env} {setting.comment(codebase)}"
                group, _, leaf = setting.key.rpartition(".")
                target = Target(path, value.line, leaf, group, code)
            numbers.append(Number(target, value, present, measure_of(path, value), setting))
        configured = [(one.present, own_terms(one.target.name)) for one in numbers if one.setting]
        return [number for number in numbers if not _is_a_fallback(number, configured)]

    return codebase.part("numbers", build)


def _is_a_fallback(number: Number, configured: list[tuple[float, frozenset[str]]]) -> bool:
    """A `DEFAULT_…` that repeats a config value is not the one in use."""
    terms = own_terms(number.target.name)
    if number.setting or "default" not in terms:
        return False
    return any(present == number.present and len(terms & others) > 1 for present, others in configured)


def candidates(request: Request) -> Iterator[Candidate]:
    amounts = request.amounts[:MOST_AMOUNTS]
    if not amounts or any(request.subjects(token, "config") for token in request.tokens):
        return  # the finder of settings has the keys that are spelt out
    aim = Aim(request, {token for amount in amounts for token in (amount.token, *amount.tokens)})
    numbers = _beside_the_said_key(request, all_numbers(request.codebase))
    for amount in (amount for amount in amounts if amount.token not in request.spared):
        kind, others = _kind_of(request, amount), [one for one in request.amounts if one is not amount and not one.step]
        fitting = _GOES_WITH.get(kind, {})
        rows = (
            (number, number.target, fitting[number.measure.kind] + 1.5 * bool(_stating(number, others)))
            for number in numbers
            if number.measure.kind in fitting
        )
        for hit in aim.best(rows):
            if candidate := _candidate(request, amount, others, kind, hit):
                yield candidate


def _beside_the_said_key(request: Request, numbers: list[Number]) -> list[Number]:
    """Once a whole key is said in words, as "the shop timeout", no other number of the config files is meant."""
    text = f" {' '.join(plain_words(request.text))} "
    said = [one for one in numbers if one.setting and f" {' '.join(plain_words(one.setting.key))} " in text]
    return [one for one in numbers if not said or not one.setting or one in said]


def _kind_of(request: Request, amount: Amount) -> str:
    """What the amount measures. One with no unit takes that of the amount before it: "20 seconds… give it 45"."""
    unit = _unit_of(request, amount)
    if unit and not (amount.period and unit.kind != "time"):
        return unit.kind
    if amount.period or request.wants("rate", "too_many_requests"):
        return "rate"
    if has(request.after(amount.token, 2), "lines") and request.wants("tall"):
        return "lines"
    if has(request.tokens, "paging"):
        return "page"
    return "attempts" if request.wants("attempts") else ""


def _unit_of(request: Request, amount: Amount) -> Unit | None:
    counts_something = any(token.is_content or token.has("per") for token in request.after(amount.token, 1))
    if amount.unit or amount.period or counts_something:
        return amount.unit
    stated = [one for one in request.amounts if one.unit and one.token.at < amount.token.at and one.value > 1]
    return stated[-1].unit if stated else None


def _stating(number: Number, amounts: list[Amount]) -> list[tuple[Amount, float]]:
    """The amounts that are the number's present value, each with the size of the unit that makes it so."""
    found = []
    kind, size = number.measure
    for amount in amounts if number.present else ():
        if amount.unit is None or amount.unit.kind not in ("time", "size", "percent"):
            sizes = [size] if amount.value == number.present else []
        elif amount.unit.kind == "percent":
            sizes = [0] if amount.value in (number.present, round(number.present * 100, 3)) else []
        else:
            usual = (0.001, 1, 60, 3600, 86400) if amount.unit.kind == "time" else (1, 1024, 1024**2)
            whole = amount.value * amount.unit.size
            sizes = [one for one in ([size] if size else usual) if abs(whole - one * number.present) < whole / 1e6]
            sizes = sizes if kind in (amount.unit.kind, "other") else []
        found += [(amount, one) for one in sizes]
    return found


def _candidate(request: Request, amount: Amount, others: list[Amount], kind: str, hit: Hit[Number]) -> Candidate | None:
    number = hit.item
    stated = _stating(number, others)
    size = next((size for _, size in stated if size), number.measure.size)
    if kind in ("time", "size") and not size and number.setting:
        size = (named_unit(request, number.setting, kind) or Unit(kind, 0)).size
    new = _new_value(request, amount, number, kind, size)
    if new is None or new == number.present:
        return None
    repeats = [one for one in others if (one.value, one.unit) == (amount.value, amount.unit)]
    repeats += [one for one in others if kind in ("time", "size") and size and one.in_unit(Unit(kind, size)) == new]
    unexplained = [one for one in others if one not in repeats and one not in dict(stated)]
    features = {
        **role_features(request, amount, request.amounts),
        "present value is stated": bool(stated),
        "present value is another": any(
            role_features(request, one, request.amounts)["amount is the old one"] for one in unexplained
        ),
        "value: another amount is unexplained": any(_kind_of(request, one) == kind for one in unexplained),
        "value: measure agrees": _GOES_WITH[kind][number.measure.kind],
        "value: measure is unknown": number.measure.kind == "other",
        "value: unit is guessed": kind in ("time", "size") and not size,
        "value: out of proportion": bool(number.present)
        and not 1 / IN_PROPORTION < new / number.present < IN_PROPORTION,
        "value: is 0 or 1": number.present in (0, 1) and bool(number.value.text),
        "value: against the direction": request.wants("raise" if new < number.present else "lower") and not amount.step,
        "value: in config": number.setting is not None,
        "value: a default is asked, and this is none": request.wants("config") and number.setting is None,
        "value: is a validation rule": number.value.call in ("min", "max") and "::" in number.value.code,
        "value: a minimum is asked": request.wants("min") and kind in ("characters", ""),
        "value: a new throttle is asked": has(request.tokens, "rate") and request.wants("add", "a") and not stated,
        "value: present is only said in passing": bool(stated) and not hit.features["aim: is the best"],
        "value: in a script": not hit.target.path.endswith(".php"),
        "value: validation is said": request.wants("validation", "field", "reject") and kind != "lines",
    }
    told = [one for one in unexplained if not is_order(request, request.clause_of(one.token))]
    tokens = [token for one in (amount, *dict(stated), *repeats, *told) for token in (one.token, *one.tokens)]
    features["value: a later amount is unexplained"] = any(one.token.at > amount.token.at for one in unexplained)
    wish = Wish("value", amount.token, frozenset(tokens), features)
    edit = _edit(number, amount, new)
    if edit is None:
        return None
    if number.setting:
        return _for_a_setting(request, wish, hit, edit, number.setting, new)
    unit = (number.measure.kind, size) if edit.start == number.value.start and number.value.text else None
    edits = [edit, *_twins(request, number, new), *_comment(request, number, amount)]
    return candidate_for(request, wish, hit, edits, unit=unit, remarks=_told_elsewhere(request, number, new))


def _for_a_setting(
    request: Request, wish: Wish, hit: Hit[Number], edit: Edit, setting: Setting, new: float
) -> Candidate:
    """The same operation as the finder of settings gives, so that the two do not compete."""
    candidate = candidate_for(request, wish, hit, [edit])
    candidate.operations[:] = [SetConfig(setting.key, int(new) if new.is_integer() else new)]
    return candidate


def _new_value(request: Request, amount: Amount, number: Number, kind: str, size: float) -> float | None:
    if kind == "percent":
        return amount.value / 100 if number.measure.kind == "share" else amount.value
    if amount.period and number.measure.kind == "rate" and amount.period != size:
        return None
    unit = _unit_of(request, amount)
    given = Amount(amount.token, amount.value, unit, amount.step)
    if unit and kind in ("time", "size") and not size:
        sizes = (unit.size, 60, 1) if kind == "time" else (unit.size, 1024, 1)
        in_proportion = (
            one for one in sizes if number.present / 12 <= amount.value * unit.size / one <= number.present * 12
        )
        size = next(in_proportion, unit.size)
    return given.applied_to(number.present, Unit(kind, size) if kind in ("time", "size") else None)


def _edit(number: Number, amount: Amount, new: float) -> Edit | None:
    value = number.value
    step = TIME_STEP.fullmatch(value.call)
    is_calendar = amount.unit is not None and amount.unit.size >= SECONDS["month"] and not amount.step
    if step and f"({value.text})" in value.code and (is_calendar or not new.is_integer() or not step[0].endswith("s")):
        # Carbon counts months by the calendar, and its methods take whole numbers.
        seconds = new * number.measure.size
        largest = amount.unit.size if amount.unit else number.measure.size
        units = [name for name in ("year", "month", "week", "day", "hour", "minute") if SECONDS[name] <= largest]
        name = next((name for name in units if seconds % SECONDS[name] == 0), "second")
        return Edit(value.call_start, value.end + 1, f"{step[1]}{name.title()}s({seconds / SECONDS[name]:.0f})")
    if not new.is_integer() and "." not in value.text:
        return None
    return Edit(value.start, value.end, written_like(value.text, new))


def _twins(request: Request, number: Number, new: float) -> Iterator[Edit]:
    """What must agree with the number in its own file: a sentence beside it, or the sizes that a table offers."""
    path, value = number.target.path, number.value
    old, written = (written_like("", one).encode() for one in (number.present, new))
    content = content_of(request, path)
    for text in request.codebase.snapshot.facts(path).texts if number.present > 1 and new.is_integer() else ():
        if abs(text.line - value.line) <= NEAR and " " in text.value and not text.start <= value.start < text.end:
            for found in re.compile(rb"(?<= )%s(?= [a-z])" % old).finditer(content, text.start, text.end):
                yield Edit(*found.span(), written.decode())
    if value.call == "defaultPaginationPageOption":
        offered = [one for one in spots_in(request.codebase, path).values if measure_of(path, one).kind == "choice"]
        if offered and all(number_of(one) != new for one in offered):
            yield Edit(offered[-1].end, offered[-1].end, f", {written.decode()}")


def _comment(request: Request, number: Number, amount: Amount) -> Iterator[Edit]:
    """`336; // Two weeks` must not keep its comment."""
    comment = _AMOUNT_IN_A_COMMENT.match(content_of(request, number.target.path), number.value.end)
    names = {size: name for name, size in (SECONDS if number.measure.kind == "time" else BYTES).items()}
    if comment and amount.unit and amount.unit.size in names and not amount.step:
        yield Edit(*comment.span(1), f"{amount.value:g} {names[amount.unit.size]}{'s' * (amount.value != 1)}")


def _told_elsewhere(request: Request, number: Number, new: float) -> list[Note]:
    """A remark on the sentences that have the number and a word of its name, and that are not changed with it."""
    old = written_like("", number.present)
    terms = own_terms(f"{number.target.name} {number.target.function}")
    if number.present <= 1 or number.measure.kind == "page" or not terms:
        return []
    places: list[Place] = [
        one.place
        for one in request.codebase.texts.containing(f" {old} ")
        if (one.path != number.target.path or not new.is_integer())
        and not is_test(one.path)
        and terms & own_terms(one.text.value[:300])
    ]
    return [note("remark_same_value", value=old, **start_of(4, places=places))] if places else []
