"""The elements of a template, as spans of its bytes."""

import re
from typing import NamedTuple

_TAG = re.compile(
    rb"""<(/?)([a-zA-Z][\w.:-]*+)(?:[^<>"'{]|"[^"]*+"|'[^']*+'|\{(?:[^{}]|\{[^{}]*+\})*+\}|(?<=[-=])>)*+>"""
)
_VOID = (b"input", b"img", b"br", b"hr", b"meta", b"link", b"source", b"col")
DEEPEST = 100


class Element(NamedTuple):
    start: int
    end: int
    name: str
    inner_start: int
    inner_end: int


def elements_around(content: bytes, offset: int) -> list[Element]:
    """The elements that hold this offset, the innermost first."""
    found: list[Element] = []
    opened: list[re.Match[bytes]] = []
    for tag in _TAG.finditer(content):
        if tag[1]:
            at = next((at for at in range(len(opened) - 1, -1, -1) if opened[at][2] == tag[2]), None)
            if at is None:
                continue
            element = Element(opened[at].start(), tag.end(), tag[2].decode(), opened[at].end(), tag.start())
            del opened[at:]
        elif tag[0].endswith(b"/>") or tag[2] in _VOID:
            element = Element(*tag.span(), tag[2].decode(), tag.end(), tag.end())
        else:
            opened = [*opened[-DEEPEST:], tag]
            continue
        if element.start <= offset < element.end:
            found.append(element)
    return found


def is_only_child(content: bytes, child: Element, parent: Element) -> bool:
    return not (content[parent.inner_start : child.start] + content[child.end : parent.inner_end]).strip()
