"""The times of day, weekdays and frequencies in a request."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.intent.lexicon import number_in, unit_in
from bot.intent.request import Request
from bot.intent.words import Token, has
from bot.spots.timing import DAY, HOUR, MINUTE, MONTH, WEEK, WEEKDAYS, Timing

_CLOCK = re.compile(r"(?i)(?<![\w:.])(\d\d?)(?:[:.u]([0-5]\d)(?: ?([ap])m)?| ?([ap])m)\b")
_ADVERBS = {"minutely": MINUTE, "hourly": HOUR, "daily": DAY, "weekly": WEEK, "monthly": MONTH}


class Time(NamedTuple):
    kind: str  # period, clock or day
    value: int
    tokens: tuple[Token, ...]

    def is_in(self, timing: Timing) -> bool:
        return self.value in {"period": (timing.period,), "clock": timing.clocks, "day": (timing.day,)}[self.kind]


def times_in(request: Request) -> list[Time]:
    found = list(_clocks(request))
    taken = {token for time in found for token in time.tokens}
    for token in request.tokens:
        if token not in taken and (time := _spoken_clock(request, token) or _frequency(request, token)):
            found.append(time)
            taken.update(time.tokens)
        found += [Time("day", at, (token,)) for at, day in enumerate(WEEKDAYS) if token.has(day)]
    return sorted(found, key=lambda time: time.tokens[0].at)


def _clocks(request: Request) -> Iterator[Time]:
    for found in list(_CLOCK.finditer(request.text))[:10]:
        hour, half = int(found[1]), (found[3] or found[4] or "").lower()
        hour = hour % 12 + 12 * (half == "p") if half else hour
        tokens = [token for token in request.tokens if token.start < found.end() and token.end > found.start()]
        if tokens and hour < 24:
            tokens += [one for one in request.after(tokens[-1], 1) if one.has("oclock")]
            yield Time("clock", 60 * hour + int(found[2] or 0), tuple(tokens))


def _count(token: Token) -> float | None:
    return float(token.text) if token.text.isdecimal() and len(token.text) < 5 else number_in(token.cues)


def _spoken_clock(request: Request, token: Token) -> Time | None:
    """`om 3 uur`, `halb fünf`, `midnight`."""
    if token.has("midnight", "noon"):
        return Time("clock", 720 if token.has("noon") else 0, (token,))
    following, hour = request.after(token, 4), _count(token)
    shift = 720 if has(following, "afternoon") else 0
    if token.has("half_to") and following and 1 <= (coming := _count(following[0]) or 0) <= 12:
        return Time("clock", (int(coming) * 60 - 30) % 720 + shift, (token, following[0]))
    is_introduced = has(request.before(token, 1), "to", "at", "clock_at") or request.language == "de"
    if hour is not None and hour.is_integer() and hour < 24 and is_introduced and has(following[:1], "oclock"):
        return Time("clock", int(hour) * 60 + (shift if hour < 12 else 0), (token, following[0]))
    return None


def _frequency(request: Request, token: Token) -> Time | None:
    """`hourly`, `elke 5 minuten`, `twice a day`."""
    for cue, period in _ADVERBS.items():
        if token.has(cue):
            return Time("period", period, (token,))
    times = _count(token) if has(request.after(token, 1), "times") else 2 if token.has("twice") else None
    if not (token.has("each", "once") or times):
        return None
    count, said = 1.0, [token]
    for word in request.after(token, 5):
        said.append(word)
        unit = unit_in(word.cues)
        if word.has("night") or (unit and unit.kind == "time"):
            return Time("period", int(count * (unit.size if unit else DAY) / (times or 1)), tuple(said))
        if (number := _count(word)) is not None:
            count = number if number != 1 else count
        elif not word.has("times", "per", "each", "a", "the", "at"):
            break
    earlier = [one for one in request.amounts if one.unit and one.unit.kind == "time" and one.token.at < token.at]
    if count > 1 and earlier and earlier[-1].unit:  # "not every three hours; every six will do"
        return Time("period", int(count * earlier[-1].unit.size), tuple(said[:2]))
    return None
