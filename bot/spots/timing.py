"""When a scheduled task runs: read from its chain of calls, and written as one."""

import re
from typing import NamedTuple

from bot.spots.shapes import Chain, Link

MINUTE, HOUR, DAY, WEEK, MONTH = 60, 3600, 86400, 604800, 2592000
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_COUNTS = {2: "Two", 3: "Three", 4: "Four", 5: "Five", 6: "Six", 10: "Ten", 15: "Fifteen", 30: "Thirty"}
_EVERY = {
    MINUTE: "everyMinute",
    **{count * MINUTE: f"every{word}Minutes" for count, word in _COUNTS.items() if count != 6},
    HOUR: "hourly",
    **{count * HOUR: f"every{_COUNTS[count]}Hours" for count in (2, 3, 4, 6)},
    12 * HOUR: "twiceDaily",
    DAY: "daily",
    WEEK: "weekly",
    MONTH: "monthly",
}
_PERIODS = {name: period for period, name in _EVERY.items()}
_PERIODS |= {"hourlyAt": HOUR, "dailyAt": DAY, "weeklyOn": WEEK, "monthlyOn": MONTH}


class Timing(NamedTuple):
    period: int = 0  # in seconds; 0 where it is not known
    clocks: tuple[int, ...] = ()  # in minutes after midnight
    day: int | None = None  # of the week, from Sunday, or of the month


def timing_links(task: Chain) -> list[Link]:
    days = [f"{day}s" for day in WEEKDAYS]
    return [link for link in task.links if link.name in (*_PERIODS, *days, "at", "cron") or link.name[:5] == "every"]


def timing_of(task: Chain) -> Timing:
    period, clocks, day = 0, tuple[int, ...](), None
    for link in timing_links(task):
        given = ",".join(link.arguments)
        if link.name.removesuffix("s") in WEEKDAYS:
            period, day = WEEK, WEEKDAYS.index(link.name.removesuffix("s"))
        elif day is None:
            period = _PERIODS.get(link.name, period)
        if link.name in ("weeklyOn", "monthlyOn") and link.arguments:
            first = link.arguments[0].lower().rpartition("::")[2]
            day = WEEKDAYS.index(first) if first in WEEKDAYS else int(first) if first.isdecimal() else None
        if link.name == "twiceDaily":
            clocks = tuple(60 * int(hour) for hour in re.findall(r"\d+", given or "1, 13"))
        elif clock := re.search(r"""['"](\d\d?)(?::(\d\d?))?['"]""", given):
            clocks = (60 * int(clock[1]) + int(clock[2] or 0),)
    return Timing(period, clocks or ((0,) if period >= DAY else ()), day)


def call_for(timing: Timing) -> str:
    """The call that gives a task this timing; empty if Laravel's scheduler cannot keep it."""
    period, clocks, day = timing
    if len(clocks) == 2:
        is_on_the_hour = not any(clock % 60 for clock in clocks)
        return "twiceDaily({}, {})".format(*sorted(clock // 60 for clock in clocks)) if is_on_the_hour else ""
    clock = "'{:02}:{:02}'".format(*divmod(clocks[0], 60)) if clocks and clocks[0] else ""
    if period == DAY and clock:
        return f"dailyAt({clock})"
    if period in (WEEK, MONTH) and (clock or day is not None):
        usual_day = 0 if period == WEEK else 1
        return f"{_EVERY[period]}On({', '.join(filter(None, (str(usual_day if day is None else day), clock)))})"
    if period in _EVERY:
        return f"{_EVERY[period]}()"
    if period % MINUTE == 0 and period and HOUR % period == 0:
        return f"cron('*/{period // MINUTE} * * * *')"
    return f"cron('0 */{period // HOUR} * * *')" if period % HOUR == 0 and period and DAY % period == 0 else ""


def is_plainly_timed(task: Chain) -> bool:
    """False where a window or a cron expression says more than a `Timing` holds."""
    links, cron = timing_links(task), task.link("cron")
    is_on_some_days = cron is not None and not "".join(cron.arguments).rstrip("'\"").endswith("* * *")
    return bool(links) and not is_on_some_days and not task.link("between", "unlessBetween")
