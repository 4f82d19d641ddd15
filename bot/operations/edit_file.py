"""Replacing a piece of a file, for what no other operation does."""

import re

from rapidfuzz import fuzz

from bot.core.changes import split_lines
from bot.core.notes import CannotError, note
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import indentation_at, with_line_ends_of
from bot.operations.base import Operation


class EditFile(Operation, frozen=True):
    """Replace one piece of code with another."""

    path: str
    old: str
    new: str
    everywhere: bool = False

    def apply(self, workspace: Workspace) -> None:
        """`old` must stand in the file once. Indentation may differ, since small models seldom keep it."""
        path = self.path
        content = workspace.read(path)
        old, new = (with_line_ends_of(content, text) for text in (self.old, self.new))
        if not old.strip():
            raise CannotError(note("anchor_empty", path=path))
        spans = [found.span() for found in re.finditer(re.escape(old), content)]
        if not spans:
            loose = rb"[ \t]*\r?\n\s*".join(re.escape(line.strip()) for line in old.splitlines() if line.strip())
            spans = [found.span() for found in re.finditer(loose, content)]
            new = _indented_like(content, spans[0][0], new) if spans else new
        if len(spans) > 1 and not self.everywhere:
            raise CannotError(
                note("anchor_repeated", path=path, lines=[content.count(b"\n", 0, start) + 1 for start, _ in spans[:8]])
            )
        if not spans:
            raise CannotError(note("anchor_missing", path=path, closest=_closest_lines(content, old)))
        workspace.splice(path, [Splice(*span, new) for span in spans], note("reason_edited"))
        workspace.tell(workspace.understood, note("understood_write", path=path))


def _indented_like(content: bytes, start: int, new: bytes) -> bytes:
    """Shift the lines by as much as the first one is off."""
    first, *rest = new.strip(b"\r\n").splitlines(keepends=True) or [b""]
    given, wanted = first[: len(first) - len(first.lstrip())], indentation_at(content, start)
    shifted = (wanted + line.removeprefix(given) if line.strip() else line for line in rest)
    return (first.lstrip() + b"".join(shifted)).rstrip()


def _closest_lines(content: bytes, wanted: bytes) -> str:
    lines, height = split_lines(content) or [b""], min(wanted.strip().count(b"\n") + 1, 12)
    squeezed = b" ".join(wanted.split())[:600]
    first = max(
        range(len(lines)),
        key=lambda at: fuzz.ratio(squeezed, b" ".join(b"".join(lines[at : at + height]).split())[:600]),
    )
    return b"".join(lines[max(first - 1, 0) : first + height + 1]).decode(errors="replace")
