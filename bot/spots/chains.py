"""Edits to a chain of calls, in the layout that it has."""

from typing import NamedTuple

from bot.spots.shapes import Chain, Link


class Edit(NamedTuple):
    start: int
    end: int
    new: str


def without(link: Link) -> Edit:
    return Edit(link.after, link.end, "")


def instead_of(link: Link, call: str) -> Edit:
    return Edit(link.start, link.end, call)


def with_call(content: bytes, chain: Chain, call: str, before: Link | None = None) -> Edit:
    """One more call: before this link, or else at the end. It gets a line of its own if the last one has."""
    like = before or chain.links[-1]
    joint = content[like.after : like.start].decode(errors="replace")
    if joint.strip() != "->":
        joint = "->"
    at = before.after if before else chain.end
    if before and joint == "->" and content[before.after : before.start].strip() == b"::":
        return Edit(before.start, before.start, f"{call}->")
    return Edit(at, at, joint.replace("\r", "") + call)


def line_span(content: bytes, start: int, end: int) -> tuple[int, int] | None:
    """The whole lines of a piece of code and its comma; None if they hold anything else."""
    first, last = content.rfind(b"\n", 0, start) + 1, content.find(b"\n", end) + 1
    if not last or content[first:start].strip() or content[end:last].strip() not in (b"", b",", b";"):
        return None
    return first, last


def without_lines(content: bytes, start: int, end: int) -> Edit | None:
    """Take out a piece that has its lines to itself, and the blank line that set it apart."""
    span = line_span(content, start, end)
    if span is None:
        return None
    first, last = span
    above, below = content.rfind(b"\n", 0, max(first - 1, 0)) + 1, content.find(b"\n", last) + 1
    is_blank_above, following = not content[above:first].strip(), content[last:below].strip()
    if is_blank_above and (not following or following.startswith((b"]", b"</"))):
        return Edit(above, last, "")
    return Edit(first, last, "")


def item_after(content: bytes, chain: Chain, calls: list[str]) -> Edit | None:
    """A new item of a list, below this one and indented as it is."""
    span = line_span(content, chain.start, chain.end)
    if span is None:
        return None
    indentation = content[span[0] : chain.start].decode()
    item = indentation + f"\n{indentation}    ->".join(calls)
    is_spaced = not content[content.rfind(b"\n", 0, max(span[0] - 1, 0)) + 1 : span[0]].strip()
    return Edit(chain.end, chain.end, ",\n" + "\n" * is_spaced + item)
