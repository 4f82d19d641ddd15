"""Finding Blade's own constructs in a template, as Laravel's compiler does."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Construct(NamedTuple):
    kind: str  # comment, echo, php, directive, or unclosed
    start: int
    end: int
    name: str = ""
    code_start: int = 0
    code_end: int = 0  # a directive's code is its arguments, with their brackets


_OPENING = re.compile(rb"\{\{--|@?\{\{\{?|@?\{!!|<\?(?:php\b|=)|@(?<![\w]@)@?\w+(?:::\w+)?")
_CLOSERS = {
    b"{{--": b"--}}",
    b"{{": b"}}",
    b"{{{": b"}}}",
    b"{!!": b"!!}",
    b"<?php": b"?>",
    b"<?=": b"?>",
    b"@php": b"@endphp",
}
_KINDS = {b"{{--": "comment", b"{{": "echo", b"{{{": "echo", b"{!!": "echo"}
_IN_PHP = re.compile(rb"""\?>|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|(?://|#)(?:(?!\?>).)*""")
_BRACKET = re.compile(rb"[ \t]*\(")
_INSIDE_BRACKETS = re.compile(rb"""[()]|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|/\*.*?\*/|//[^\n)]*""", re.DOTALL)
# `@click="…"` and `@submit.prevent` belong to Alpine or Vue; `@media` to CSS.
_ATTRIBUTE = re.compile(rb"[\w.:-]*=[\"']|[.:-]\w")
_CSS_RULES = (b"media", b"import", b"font", b"keyframes", b"supports", b"page", b"apply", b"layer", b"container")


def constructs(content: bytes) -> Iterator[Construct]:
    at = 0
    exhausted: set[bytes] = set()  # closers that no longer occur, so that many openers cost one search
    while found := _OPENING.search(content, at):
        opener, start, at = found[0], found.start(), found.end()
        bracket = _BRACKET.match(content, at) if opener[:1] == b"@" else None
        if opener == b"@verbatim":
            at = content.find(b"@endverbatim", at) + len(b"@endverbatim") if b"@endverbatim" in content[at:] else at
        elif opener in _CLOSERS and not bracket:
            closer = _CLOSERS[opener]
            close = -1 if closer in exhausted else content.find(closer, at)
            if close >= 0 and closer == b"?>":
                close = next((token.start() for token in _IN_PHP.finditer(content, at) if token[0] == closer), close)
            if close < 0 and closer == b"?>":
                close, closer = len(content), b""
            if close < 0:
                exhausted.add(closer)
                yield Construct("unclosed", start, at, opener.decode())
            else:
                yield Construct(_KINDS.get(opener, "php"), start, close + len(closer), opener.decode(), at, close)
                at = close + len(closer)
        elif opener[1:2] not in b"@{" and opener[1:] not in _CSS_RULES and not _ATTRIBUTE.match(content, at):
            end = _bracket_end(content, bracket.end()) if bracket and b")" not in exhausted else at
            if end is None:
                exhausted.add(b")")
                yield Construct("unclosed", start, at, opener.decode() + "(")
            else:
                yield Construct("directive", start, end, opener[1:].decode(), at, end)
                at = end


def _bracket_end(content: bytes, at: int) -> int | None:
    depth = 1
    for token in _INSIDE_BRACKETS.finditer(content, at):
        depth += {b"(": 1, b")": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def is_verbatim(content: bytes, offset: int) -> bool:
    return content.rfind(b"@verbatim", 0, offset) > content.rfind(b"@endverbatim", 0, offset)
