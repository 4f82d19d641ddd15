"""What a number in the code measures, and in which unit."""

import math
import re
from typing import NamedTuple

from bot.retrieval.words import plain_words
from bot.spots.php import TIME_STEP
from bot.spots.shapes import Value

SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "minute": 60, "hour": 3600}
SECONDS |= {"day": 86400, "week": 604800, "month": 2592000, "year": 31536000}
BYTES = {"byte": 1, "kb": 1024, "kilobyte": 1024, "mb": 1024**2, "megabyte": 1024**2, "gb": 1024**3}
_CONVERSIONS = (1024, 1000, 3600, 60, 24)  # in a product, the other factor is the amount

_BY_CALL = {
    **dict.fromkeys(("paginate", "simplePaginate", "cursorPaginate", "fastPaginate"), "page"),
    **dict.fromkeys(("defaultPaginationPageOption", "perPage", "per"), "page"),
    **dict.fromkeys(("paginated", "paginationPageOptions"), "choice"),
    **dict.fromkeys(("limit", "take", "slice", "maxFiles", "maxItems", "array_slice"), "count"),
    **dict.fromkeys(("tooManyAttempts", "retry"), "attempts"),
    **dict.fromkeys(("truncate", "words", "str_limit", "excerpt"), "characters"),
    "rows": "lines",
}
_PER = {"perSecond": 1, "perMinute": 60, "perHour": 3600, "perDay": 86400}
_ADVERBS = {"hourly": 3600, "daily": 86400}
_WAITS_SECONDS = ("timeout", "connectTimeout", "sleep", "remember", "put", "delay", "release", "hit", "lock", "block")
_WAITS_MILLISECONDS = ("setTimeout", "setInterval", "debounce", "throttle", "useIntervalFn", "duration")
_ABOUT_TIME = frozenset(
    "timeout ttl time lifetime expire expires expiry expiration interval frequency delay duration backoff decay".split()
)


class Measure(NamedTuple):
    kind: str  # page, choice, count, attempts, rate, time, size, characters, lines, share or other
    size: float = 0  # of its unit in seconds or bytes, or a rate's period; 0 if the code does not tell


def number_of(value: Value) -> float | None:
    """None for a value that is no number. The `addYear()` that has no argument is 1."""
    if not re.fullmatch(r"[\d_ .*]*", value.text) or value.unit == "text":
        return None
    try:
        return math.prod(float(factor.replace("_", "")) for factor in (value.text or "1").split("*"))
    except ValueError:
        return None


def written_like(old: str, number: float) -> str:
    """The number in the form of the old one: `60 * 5` becomes `60 * 10`."""
    factors = [factor.strip() for factor in old.split("*")]
    if len(factors) > 1 and all(map(str.isdecimal, factors)):
        amount = min(range(len(factors)), key=lambda at: int(factors[at]) in _CONVERSIONS)
        rest = math.prod(int(factor) for at, factor in enumerate(factors) if at != amount)
        if rest and number % rest == 0:
            factors[amount] = f"{number // rest:.0f}"
            return " * ".join(factors)
    return f"{number:.0f}" if number == round(number) else f"{number:g}"


def measure_of(path: str, value: Value) -> Measure:
    if value.unit.startswith("per "):
        return Measure("rate", 60 * int(value.unit[4:] or 1))
    if value.call in _PER:
        return Measure("rate", _PER[value.call])
    if step := TIME_STEP.fullmatch(value.call):
        return Measure("time", SECONDS[step[2].lower()])
    if value.call == "limit" and (value.position or re.search(r"(Column|Entry)::|[sS]tr\(|Str::", value.code)):
        return Measure("characters")
    if "hrottle" in value.call and path.endswith(".php"):  # `Throttle::with(10, 1)`, `throttleApi(60)`
        return Measure("rate", 60)
    if "aginated" in value.call.removeprefix("paginated"):  # an application's own `getAllPaginated(20)`
        return Measure("page")
    if value.call in _BY_CALL:
        return Measure(_BY_CALL[value.call])
    named = [word.removesuffix("s") if len(word) > 2 else word for word in plain_words(f"{value.name} {value.call}")]
    return _by_name(path, value, [value.unit.removesuffix("s") if len(value.unit) > 2 else value.unit, *named[::-1]])


def _by_name(path: str, value: Value, words: list[str]) -> Measure:
    is_script = not path.endswith(".php")
    if "rate" in words and "limit" in words and not SECONDS.keys() & words:
        return Measure("rate", 60)
    if period := next((_ADVERBS[word] for word in words if word in _ADVERBS and "limit" in words), 0):
        return Measure("rate", period)
    if {"character", "char", "length"} & set(words):
        return Measure("characters")
    if "page" in words or any(word.startswith("paginat") for word in words):
        return Measure("page")
    for word in words:
        if word in SECONDS and ("per" in words or ("limit" in words and "rate" in words)):
            return Measure("rate", SECONDS[word])
        if word in SECONDS:
            return Measure("time", SECONDS[word])
        if word in BYTES:
            return Measure("size", BYTES[word])
    if value.call in _WAITS_MILLISECONDS:
        return Measure("time", 0.001)
    if value.call in _WAITS_SECONDS or (not is_script and {"timeout", "ttl", "backoff"} & set(words)):
        return Measure("time", 1)
    if _ABOUT_TIME.intersection(words):
        return Measure("time", 0.001 if is_script else 0)
    if "size" in words or "1024" in value.text:
        return Measure("size", 1024 if value.call == "maxSize" else 0)
    if {"attempt", "trie", "retrie"} & set(words):
        return Measure("attempts")
    return Measure("share" if value.text.startswith("0.") else "other")
