"""A reviewer's suggestion block: the commented line becomes exactly what the block holds."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.intent.candidates import Candidate
from bot.intent.request import Request
from bot.operations import EditFile

_BLOCK = re.compile(r"```suggestion[ \t]*\n(.*?)\n?[ \t]*```", re.DOTALL)


def candidates(request: Request) -> Iterator[Candidate]:
    blocks = [token for token in request.of_kind("quote") if request.text.startswith("```suggestion", token.start)]
    block = _BLOCK.match(request.text, blocks[0].start) if len(blocks) == 1 else None
    if not (block and request.line and request.line.start):
        return
    path, number = request.line.path, request.line.start
    lines = request.codebase.snapshot.lines(path)
    if number > len(lines):
        return
    above, below = _telling_context(lines, number - 1)
    suggested = block[1].split("\n") if block[1] else []
    old, new = ([*above, *middle, *below] for middle in ([lines[number - 1]], suggested))
    yield Candidate(
        kind="suggestion",
        operations=[EditFile(path, "\n".join(old), "\n".join(new))],
        value=blocks[0],
        slots=frozenset(blocks),
        features={},
        label=note("option_text", text=block[1][:80], place=request.line),
        question=note("is_this_meant"),
        used=frozenset(request.tokens),  # the prose beside a block only says why
    )


def _telling_context(lines: list[str], at: int) -> tuple[list[str], list[str]]:
    """The fewest lines around one, at least one, with which it stands in the file once."""
    whole, reach = "\n".join(lines), 1
    while whole.count("\n".join(lines[max(at - reach, 0) : at + reach + 1])) > 1:
        reach *= 2
    return lines[max(at - reach, 0) : at], lines[at + 1 : at + reach + 1]
