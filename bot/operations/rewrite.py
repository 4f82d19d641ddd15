"""Changing a spot in the code: a value, a call in a chain, an item of a list."""

from collections.abc import Hashable, Iterable
from difflib import ndiff

from bot.core.notes import CannotError, Note, Place, note
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import with_line_ends_of
from bot.operations.base import Operation
from bot.spots.chains import Edit

LONGEST_SHOWN = 160


class Rewrite(Operation, frozen=True):
    """Replace the code `old` that follows the code `lead`. Together they stand in the file once."""

    path: str
    lead: str
    old: str
    new: str
    name: str = ""  # what people call the spot
    unit: tuple[str, float] | None = None  # for an amount: what it measures, and the size of its unit

    @property
    def subject(self) -> Hashable:
        return self.path, self.lead, self.old, "" if self.old else self.new.partition("(")[0]

    def apply(self, workspace: Workspace) -> None:
        content = workspace.read(self.path)
        lead, old = (text.encode("latin-1") for text in (self.lead, self.old))
        if not _stands_once(content, lead + old):
            raise CannotError(note("spot_moved", place=Place(self.path)))
        start = content.index(lead + old) + len(lead)
        splice = Splice(start, start + len(old), with_line_ends_of(content, self.new))
        workspace.splice(self.path, [splice], note("reason_edited"))
        if self.name:
            workspace.tell(workspace.understood, self._understood(old.decode(errors="replace")))

    def _understood(self, old: str) -> Note:
        old, new = (" ".join(text.split()).strip(", ").removeprefix("->")[:LONGEST_SHOWN] for text in (old, self.new))
        if old and new:
            return note("understood_spot", name=self.name, old=old, new=new)
        if new:
            return note("understood_spot_gets", name=self.name, new=new)
        return note("understood_spot_loses", name=self.name, old=old)


def _stands_once(content: bytes, piece: bytes) -> bool:
    """Counting would miss two that overlap."""
    return content.find(piece) == content.rfind(piece) != -1


def rewrites(
    path: str, content: bytes, edits: Iterable[Edit], name: str, unit: tuple[str, float] | None = None
) -> list[Operation]:
    """An operation for each edit, from the bottom up, so that none disturbs the lead of the next.

    The first edit is the one that is told. Code is kept byte for byte, whatever its encoding.
    """
    listed = list(edits)
    found: list[Operation] = []
    for edit in sorted(set(listed), reverse=True):
        start, reach = edit.start, 1
        while start and (start == edit.start or not _stands_once(content, content[start : edit.end])):
            for _ in range(reach):
                start = content.rfind(b"\n", 0, max(start - 1, 0)) + 1
            reach *= 2
        lead, old = content[start : edit.start].decode("latin-1"), content[edit.start : edit.end].decode("latin-1")
        is_twin = (content[edit.start : edit.end], edit.new) == (
            content[listed[0].start : listed[0].end],
            listed[0].new,
        )
        found.append(Rewrite(path, lead, old, edit.new, name if edit is listed[0] else "", unit if is_twin else None))
    return found


def before_and_after(path: str, content: bytes, edit: Edit) -> Note:
    """An edit as a numbered option: its lines as they are, and as they become."""
    start = content.rfind(b"\n", 0, edit.start) + 1
    end = content.find(b"\n", max(edit.end - 1, edit.start)) % (len(content) + 1)
    before = content[start:end].decode(errors="replace")
    after = (content[start : edit.start] + edit.new.encode() + content[edit.end : end]).decode(errors="replace")
    old, new = ([line.strip()[:LONGEST_SHOWN] for line in text.splitlines()[:8]] for text in (before, after))
    line = content.count(b"\n", 0, edit.start) + 1
    shown = "\n".join(row for row in ndiff(old, new) if row[0] != "?")
    return note("option_spot", place=Place(path, line, line), lines=shown)
