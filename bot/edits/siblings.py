"""Writing a new field into a form, a list of rules or an array, as a sibling field is written there."""

import re
from collections.abc import Iterator

from bot.edits.forms import inputs_of
from bot.edits.markup import elements_around
from bot.edits.workspace import Splice
from bot.edits.writing import newline_of
from bot.spots.chains import line_span

LONGEST_BLOCK = 30  # lines
_FIELD = re.compile(rb"""(?:\bname|model[\w.]*)=["'{]([\w.\[\]-]+)""")
_TRANSLATED = re.compile(rb"""(?:@lang|__|trans|\$?\bt)\(\s*['"][^'"]+['"]\s*\)""")


def _whole_word(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![\w-])(?<!type=.)(?<!autocomplete=.)%s(?![\w-])" % re.escape(name.encode()))


def lines_like(content: bytes, sibling: str, name: str, start: int = 0, end: int | None = None) -> Iterator[Splice]:
    """A copy of each line that only hands the sibling on: `'phone' => $contact->phone,` or `phone: null,`."""
    own = re.escape(sibling.encode())
    handing_on = re.compile(
        rb"""(?m)^[ \t]+(?:['"]?%s['"]?(?: *=>|:) *(?:null|''|[^\n|]*[.>'"]%s\b[^\n|]*),"""
        rb"""|\$\w+->%s = [^\n]*%s[^\n]*;)\r?\n""" % (own, own, own, own)
    )
    for line in handing_on.finditer(content, start, len(content) if end is None else end):
        yield Splice(line.end(), line.end(), _whole_word(sibling).sub(name.encode(), line[0]))


def input_like(content: bytes, sibling: str, name: str, label: str) -> Splice | None:
    """A copy of the sibling's input with its label and error: the largest element that holds no other field."""
    tags = inputs_of(content, sibling)
    block = None
    for element in elements_around(content, tags[0].start()) if tags else ():
        fields = {found.rpartition(b".")[2] for found in _FIELD.findall(content, element.start, element.end)}
        is_long = content.count(b"\n", element.start, element.end) > LONGEST_BLOCK
        if (
            fields - {sibling.encode()}
            or is_long
            or element.name.endswith("form")
            or b"submit" in content[element.start : element.end]
        ):
            break
        block = line_span(content, element.start, element.end) or block
    if block is None:
        return None
    copy = content[slice(*block)]
    copy = _TRANSLATED.sub(lambda call: call[0].partition(b"(")[0] + b"('%s')" % label.encode(), copy)
    copy = re.sub(
        rb"""\s+:?(?:placeholder|m[ai][xn](?:length)?|autocomplete|pattern|inputmode)="[^"]*"|\s+(?:required|autofocus)(?=[\s/>])""",
        b"",
        copy,
    )
    copy = re.sub(
        rb"""((?<![:\w-])label=")[^"{]*|(<label\b[^<>]*>\s*)\w[^<{@]*?(?=\s*<)""", rb"\1\2" + label.encode(), copy
    )
    copy = re.sub(rb"""type="(?:email|tel|url)\"""", b'type="text"', copy)
    is_spaced = not content[block[1] : content.find(b"\n", block[1]) + 1].strip()
    return Splice(block[1], block[1], newline_of(content) * is_spaced + _whole_word(sibling).sub(name.encode(), copy))
