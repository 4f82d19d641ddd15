"""Run this task at that time, or that often."""

import re
from collections.abc import Iterator

from bot.intent.aiming import Aim, Hit, Target
from bot.intent.candidates import Candidate
from bot.intent.request import Request
from bot.intent.spotting import Wish, candidate_for, content_of
from bot.intent.times import Time, times_in
from bot.intent.words import has
from bot.retrieval.codebase import Codebase
from bot.spots.chains import Edit, instead_of, line_span, without
from bot.spots.index import all_chains
from bot.spots.shapes import Chain
from bot.spots.timing import DAY, WEEK, Timing, call_for, is_plainly_timed, timing_links, timing_of

_SIGNATURE = re.compile(rb"""(?:\$signature\s*=|#\[Signature\()\s*['"]([\w:-]+)""")
_DESCRIPTION = re.compile(rb"""\$description\s*=\s*['"]([^\n]{0,200})""")


def candidates(request: Request) -> Iterator[Candidate]:
    times = times_in(request)
    tasks = all_chains(request.codebase, "task") if times else []
    ordered = {token.sentence for time in times[-1:] for token in time.tokens}
    if not tasks or any(token.has("except", "workdays") and token.sentence in ordered for token in request.tokens):
        return
    aim, commands = Aim(request, {token for time in times for token in time.tokens}), _commands(request.codebase)
    rows = []
    for path, task in tasks:
        told = " ".join(text for name, text in commands.items() if task.name.split(" ")[0] in (name, text.split()[0]))
        stated = any(time.is_in(timing_of(task)) for time in times)
        rows.append(
            (task, Target(path, task.line, task.name, told, task.code, is_told_by_its_file=False), float(stated))
        )
    for hit in aim.best(rows):
        if is_plainly_timed(hit.item) and (found := _retimed(request, times, timing_of(hit.item))):
            first, *others = timing_links(hit.item)
            yield candidate_for(request, found[0], hit, [instead_of(first, found[1]), *map(without, others)])
    scheduled = {task.name.split(" ")[0] for _, task in tasks}
    for token in request.tokens:
        if token.text in commands and not scheduled & {token.text, commands[token.text].split()[0]}:
            yield from _scheduled(request, times, token.text, tasks)


def _commands(codebase: Codebase) -> dict[str, str]:
    """By the name of each Artisan command: its class and its description."""

    def build(_: object) -> dict[str, str]:
        found = {}
        for path in (path for path in codebase.snapshot.files if "/Commands/" in path):
            content = codebase.snapshot.read(path) or b""
            if name := _SIGNATURE.search(content):
                told = b" ".join(_DESCRIPTION.findall(content)).decode(errors="replace")
                found[name[1].decode()] = f"{path.rpartition('/')[2].removesuffix('.php')} {told}"
        return found

    return codebase.part("commands", build)


def _retimed(request: Request, times: list[Time], present: Timing) -> tuple[Wish, str] | None:
    """The wish and the call for the times that the request names, as far as they are not the present ones."""
    new = [
        time
        for time in times
        if not time.is_in(present)
        and time.tokens[0] not in request.spared
        and not has(request.before(time.tokens[0], 3), "instead", "not")
    ]
    if not new:
        return None
    # A time earlier in the story is that of something else.
    wanted = {time.kind: time for time in new if time.tokens[0].sentence == new[-1].tokens[0].sentence}
    period, clocks, day = present
    if "clock" in wanted:
        kept = [time.value for time in times if time.kind == "clock" and has(request.clause_of(time.tokens[0]), "keep")]
        if len(clocks) == 2 and not kept and "period" not in wanted:
            return None
        clock = wanted["clock"]
        leading = request.before(clock.tokens[0], 3)
        if has(leading, "also", "and"):  # one more run
            kept = [time.value for time in times if time.kind == "clock" and time is not clock][-1:] or list(clocks)
        elif len(clocks) != 2:
            kept = []
        clocks = (*kept[:1], clock.value)
        period = max(period, DAY)
    if "day" in wanted:
        period, day = WEEK, wanted["day"].value
    if "period" in wanted:
        period = wanted["period"].value
        day = day if period == WEEK and (present.period == WEEK or "day" in wanted) else None
    call = call_for(Timing(period, clocks if period >= DAY or "clock" in wanted else (), day))
    if list(wanted) == ["day"] and not (present.day is not None or request.wants("running", "scheduling")):
        return None  # a day in the story
    features = {
        "present value is stated": any(time.is_in(present) for time in times),
        "schedule: another time is unexplained": len(new) > len(wanted),
        "schedule: only a day": list(wanted) == ["day"],
        "schedule: running is said": request.wants("running", "scheduling"),
        "schedule: choices are spoken of": bool(request.of_kind("quote")) and request.wants("add", "programming"),
        "schedule: a count for each period": any(amount.period for amount in request.amounts),
    }
    tokens = frozenset(token for time in times for token in time.tokens)
    return (Wish("schedule", new[-1].tokens[0], tokens, features), call) if call else None


def _scheduled(request: Request, times: list[Time], name: str, tasks: list[tuple[str, Chain]]) -> Iterator[Candidate]:
    """A command that is not on the schedule goes below the last one that is."""
    found = _retimed(request, times, Timing())
    for path, task in reversed(tasks) if found else ():
        content = content_of(request, path)
        span = line_span(content, task.start, task.end)
        if found and span and task.links[0].name == "command" and task.head != "Artisan":
            opening = content[span[0] : task.links[0].start].decode()
            edit = Edit(span[1], span[1], f"{opening}command('{name}')->{found[1]};\n")
            features = {"aim: spelt out": 1, "aim: name": 2.5, "aim: share of the name": 1}
            yield candidate_for(
                request, found[0], Hit(task, Target(path, task.line, name), features, frozenset()), [edit]
            )
            return
