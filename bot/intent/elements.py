"""What kind of element a text stands in: a button, a heading, a placeholder and so on."""

import re
from bisect import bisect_right
from functools import lru_cache

NEAREST_TAGS = 3
CHECKBOX_REACH = 300  # bytes between a checkbox and its text
_TAG = re.compile(rb"""<(/?)([a-zA-Z][\w.:-]*+)((?:[^<>"']|"[^"]*+"|'[^']*+'|(?<=[-=])>)*+)>""")
_RECEIVER = re.compile(
    rb"""([\w:.-]+)['"]?\s*(?:=>|=|:|\()\s*["'{(\s]*(?:(?:@lang|__|trans|\$?t)\(\s*)?["']?$""",
)
_VOID_TAGS = (b"input", b"img", b"br", b"hr", b"meta", b"link")
_DECORATIONS = (b"span", b"strong", b"b", b"i", b"em", b"template", b"small")
# What a tag, attribute, call or key is called where it makes each kind of element.
_SIGNS = {
    "button": r"button|btn|submit|knop|action",
    "submit": r"submit",
    "heading": r"^<h\d|(?<!sub)(?<!sub-)(title|head(er|ing))|legend",
    "placeholder": r"placeholder",
    "label": r"label|checkbox",
    "checkbox": r"checkbox|toggle|switch",
    "tooltip": r"^title$|tooltip|tippy",
    "column": r"^<th\b|column",
    "link": r"^<a\b|link",
    "menu": r"nav|menu|sidebar",
    "subject": r"subject",
    "message": r"message|alert|error|success|status|flash|toast|notif|warning|^with$",
}
_PATTERNS = {element: re.compile(signs, re.IGNORECASE) for element, signs in _SIGNS.items()}


def elements_named(name: str) -> set[str]:
    """The elements that the name of a tag, attribute, call or key tells of."""
    return {element for element, pattern in _PATTERNS.items() if pattern.search(name)}


def elements_at(content: bytes, offset: int) -> set[str]:
    """The elements that the text at this offset is the text of."""
    starts, states = _tag_states(content)
    inside, open_tags = states[bisect_right(starts, offset) - 1]
    receiver = _RECEIVER.search(content[max(offset - 80, 0) : offset])
    name = receiver[1].decode() if receiver else ""
    found = elements_named(name) if name not in ("__", "trans", "lang", "t") else set()
    if inside:
        if name.lstrip(":") == "title" and re.match(rb"<[a-z]+[\s>]", inside):
            found.discard("heading")
        if name.lstrip(":") in ("value", "label", "text", "aria-label"):
            found |= elements_named(_telling_part(inside))
        return found
    telling = [tag for tag in open_tags if tag[1:].split()[0].rstrip(b">").lower() not in _DECORATIONS]
    for tag in telling[-1:]:
        found |= elements_named(_telling_part(tag))
    earlier = content[max(offset - CHECKBOX_REACH, 0) : offset]
    if b"checkbox" in re.split(rb"</label>|\n\s*\n", earlier)[-1].lower():
        found.add("checkbox")
    if any(re.search(rb"^<[\w.:-]*(nav|menu|sidebar)", tag, re.IGNORECASE) for tag in open_tags):
        found.add("menu")
    return found


def _telling_part(tag: bytes) -> str:
    """A tag's name, with its type, its slot and the classes that name a component."""
    classes = re.findall(rb"""(?<=["' ])(?:btn|button|alert|submit|checkbox|card-(?:title|header)|nav-\w+)\b""", tag)
    slot = re.findall(rb"""^<x-slot[^>]*name=["'](\w+)""", tag)
    return b" ".join([tag.split()[0].rstrip(b">"), *classes, *slot]).decode(errors="replace")


@lru_cache(maxsize=256)
def _tag_states(content: bytes) -> tuple[list[int], list[tuple[bytes, tuple[bytes, ...]]]]:
    """From each of these offsets on: the tag that the text is inside of, if any, and the tags that are open."""
    starts, states = [0], [(b"", tuple[bytes, ...]())]
    stack: list[tuple[bytes, bytes]] = []
    for tag in _TAG.finditer(content):
        name = tag[2].lower()
        if tag[1]:
            recent = [at for at in range(max(len(stack) - 20, 0), len(stack)) if stack[at][0] == name]
            del stack[recent[-1] if recent else len(stack) :]
        elif name not in _VOID_TAGS and not tag[3].endswith(b"/"):
            stack.append((name, tag[0]))
        open_tags = tuple(written for _, written in stack[-NEAREST_TAGS:])
        starts += [tag.start(), tag.end()]
        states += [(tag[0], open_tags), (b"", open_tags)]
    return starts, states
