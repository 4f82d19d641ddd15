"""Cutting a file into chunks, and saying in one line what it is."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from bot.source.facts import Chunk, Lines
from bot.source.grammars import text_of

WINDOW_LINES = 40
WINDOW_OVERLAP = 8
LONGEST_CHUNK = 80
_COMMENT_MARKS = re.compile(r"^[\s/*#|{<!-]+|[\s*/}>-]+$")


def first_sentences(comment: str) -> str:
    """The prose of a comment, up to its first tag."""
    prose = []
    for line in comment.splitlines()[:20]:
        line = _COMMENT_MARKS.sub("", line[:300])
        if line.startswith("@"):
            break
        prose.append(line)
    text = " ".join(" ".join(prose).split())
    return "" if re.search(r"copyright|license|SPDX|eslint", text, re.IGNORECASE) else text[:240]


def declaration(kind: str, symbol: str, node: Node, content: bytes, lines: Lines) -> Chunk:
    """A class or function, with the comments directly above it."""
    start, earlier = node.start_byte, node.prev_sibling
    while earlier and earlier.type == "comment" and lines.at(start) - lines.at(earlier.end_byte - 1) <= 2:
        if earlier.prev_sibling and lines.at(earlier.prev_sibling.end_byte - 1) == lines.at(earlier.start_byte):
            break  # it ends the previous line of code
        start, earlier = earlier.start_byte, earlier.prev_sibling
    doc = first_sentences(content[start : node.start_byte].decode(errors="replace")) if start < node.start_byte else ""
    return Chunk(kind, symbol, lines.at(start), lines.at(node.end_byte - 1), doc)


def named(kind: str, node: Node, content: bytes, lines: Lines) -> Chunk:
    return declaration(kind, text_of(node.child_by_field_name("name"), content), node, content, lines)


def cover(named_chunks: list[Chunk], lines: Lines) -> list[Chunk]:
    """Chunks for every line. A class keeps the lines before its first method; a function keeps its inner ones."""
    ordered = sorted(named_chunks, key=lambda chunk: (chunk.first_line, -chunk.last_line))
    result: list[Chunk] = []
    free = 1
    for chunk, following in zip(ordered, [*ordered[1:], None], strict=False):
        if chunk.last_line < free:
            continue
        first, last = max(chunk.first_line, free), chunk.last_line
        is_container = chunk.kind == "class" or last - first > LONGEST_CHUNK
        if is_container and following and following.first_line <= last:
            last = max(following.first_line - 1, first)
            if following.first_line <= first:  # a class on one line
                result.append(replace(chunk, first_line=first, last_line=first))
                continue
        if first - free > 2:
            result += windows(free, first - 1)
        if last - first > LONGEST_CHUNK:
            result += [replace(chunk, first_line=w.first_line, last_line=w.last_line) for w in windows(first, last)]
        else:
            result.append(replace(chunk, first_line=first, last_line=last))
        free = last + 1
    if lines.count - free > 1 or not result:
        result += windows(free, lines.count)
    return result


def windows(first: int, last: int) -> Iterator[Chunk]:
    for start in range(first, max(last - WINDOW_OVERLAP, first) + 1, WINDOW_LINES - WINDOW_OVERLAP):
        yield Chunk("text", "", start, min(start + WINDOW_LINES - 1, last))


def summary(chunks: list[Chunk]) -> str:
    """The first docblock of a class or section, else the symbols."""
    described = next((chunk.doc for chunk in chunks if chunk.doc and chunk.kind != "function"), "")
    symbols = dict.fromkeys(chunk.symbol for chunk in chunks if chunk.symbol and not chunk.symbol.startswith("__"))
    return re.split(r"(?<=\.) ", described)[0] or ", ".join(list(symbols)[:6])


def markdown_chunks(content: bytes, lines: Lines) -> list[Chunk]:
    found = re.finditer(rb"^```.*?(?:^```|\Z)|^(?:\xef\xbb\xbf)?#{1,4} +([^\r\n]+)", content, re.MULTILINE | re.DOTALL)
    headings = [heading for heading in found if heading[1]]
    chunks = []
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(content)], strict=False):
        prose = re.search(rb"^[A-Z][^\r\n]+", content[heading.end() : end], re.MULTILINE)
        doc = prose[0].decode(errors="replace")[:240] if prose else ""
        title = heading[1].decode(errors="replace").strip()[:120]
        chunks.append(Chunk("section", title, lines.at(heading.start()), lines.at(end - 1), doc))
    return chunks
