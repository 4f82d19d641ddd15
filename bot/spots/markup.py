"""The values in scripts and templates."""

import re

from bot.source.facts import Lines
from bot.spots.shapes import Value

LONGEST_CODE = 240
_NUMBER = rb"\d[\d_]{0,12}(?:\.\d+)?(?: \* \d{1,9}){0,3}"
_VALUE = re.compile(
    rb"""(?x)(?<![\w$-])(?P<name>[A-Za-z_$][\w$]{1,60}+)(?::\ |\ =\ )(?:(?:ref|useState)(?:<\w+>)?\()?
            (?P<named>%(number)s|true|false)(?=[,;)\r\n]|\ \})
      | (?<![\w-])(?P<attribute>rows|per-page|perPage|limit|timeout|duration|delay|interval)=["'{](?P<set>\d{1,9})["'}]
      | \b(?P<call>slice\(0,\ |take\(|limit\(|(?:poll|debounce)\.)(?P<given>\d{1,9})(?P<unit>m?s|)
      | (?:\}|\)|\w),\ (?P<waited>%(number)s)\);?(?=\r?\n)"""
    % {b"number": _NUMBER.replace(b" ", b"\\ ")}
)
_TIMER = re.compile(rb"\b(setTimeout|setInterval|debounce|throttle|useIntervalFn|truncate|limit)\(")
_NAMED = re.compile(rb"(?:const|function) (\w+)")
_FIELD = re.compile(rb"""(?:\bname|\bid|model[\w.]*)=["']([\w.-]+)""")
_STYLE = re.compile(rb"(?s)<(style|svg)\b.*?(?:</\1>|\Z)")


def markup_values(content: bytes) -> list[Value]:
    lines, values = Lines(content), []
    code = _STYLE.sub(lambda style: b" " * len(style[0]), content)
    for found in _VALUE.finditer(code):
        group = next(group for group in ("named", "set", "given", "waited") if found[group])
        start, end = found.span(group)
        before = code[max(start - 3 * LONGEST_CODE, 0) : start]
        name, call = found["name"] or b"", re.split(rb"\W", found["call"] or found["attribute"] or b"")[0]
        function = (_NAMED.findall(before) or [b""])[-1]
        shown = code[code.rfind(b"\n", 0, start) + 1 : end][-LONGEST_CODE:]
        if group == "waited":
            call = (_TIMER.findall(before) or [b""])[-1]
        elif group == "set":
            opening = start - len(before) + max(before.rfind(b"<"), 0)
            shown = code[opening : end + LONGEST_CODE].partition(b">")[0]
            name = (_FIELD.findall(shown) or [b""])[0]
        if name or call:
            name_, function_, shown_, text, call_, unit = (
                part.decode(errors="replace")
                for part in (name, function, shown, found[group], call, found["unit"] or b"")
            )
            values.append(Value(start, end, lines.at(start), name_, function_, shown_, text, call_, 0, unit))
    return values
