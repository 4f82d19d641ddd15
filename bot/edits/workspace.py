"""Changes on top of a commit, held in memory."""

import copy
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from bot.core.changes import PLAIN_FILE, FileChange
from bot.core.notes import CannotError, Note, Place, note
from bot.edits.paths import check_path
from bot.retrieval.codebase import Codebase

T = TypeVar("T")


class Splice(NamedTuple):
    start: int
    end: int
    new: bytes


class Workspace:
    def __init__(self, base: Codebase) -> None:
        self.base = base
        self.understood: list[Note] = []
        self.reasons: dict[str, list[Note]] = {}
        self.remarks: list[Note] = []
        self.keys: list[str] = []
        self.are_references_known = True  # False once a use may have been missed
        self._changes: dict[str, FileChange] = {}
        self._codebase = base
        self._unindexed: list[FileChange] = []

    def copy(self) -> Workspace:
        twin = copy.copy(self)
        vars(twin).update(
            {name: copy.copy(value) for name, value in vars(self).items() if isinstance(value, list | dict)}
        )
        twin.reasons = {path: list(notes) for path, notes in self.reasons.items()}
        return twin

    @property
    def changes(self) -> list[FileChange]:
        return [
            change for _, change in sorted(self._changes.items()) if change.before != change.after or change.moved_from
        ]

    @property
    def codebase(self) -> Codebase:
        """The code with the changes so far."""
        if self._unindexed:
            self._codebase, self._unindexed = self._codebase.with_changes(self._unindexed), []
        return self._codebase

    def exists(self, path: str) -> bool:
        if path in self._changes:
            return self._changes[path].after is not None
        return path in self.base.snapshot.tree and all(change.moved_from != path for change in self._changes.values())

    def read(self, path: str) -> bytes:
        check_path(path, self.base.snapshot)
        content = self._changes[path].after if path in self._changes else self.base.snapshot.read(path)
        if content is None or not self.exists(path):
            raise CannotError(note("file_unreadable" if self.exists(path) else "file_missing", path=path))
        return content

    def write(self, path: str, content: bytes | None, why: Note) -> None:
        check_path(path, self.base.snapshot)
        earlier = self._change_of(path)
        if _mixes_encodings(earlier.after or b"", content or b""):
            raise CannotError(note("file_not_utf8", place=Place(path)))
        self._record(FileChange(path, earlier.before, content, earlier.mode, earlier.moved_from), why)

    def move(self, old: str, new: str, why: Note) -> None:
        check_path(new, self.base.snapshot)
        if new in self.base.snapshot.tree and self._change_of(old).moved_from != new:
            raise CannotError(note("file_exists", path=new))
        content, earlier = self.read(old), self._change_of(old)
        self._changes.pop(old, None)
        self._unindexed.append(FileChange(old, content, None))
        origin = None if earlier.before is None or earlier.old_path == new else earlier.old_path
        self.reasons[new] = self.reasons.pop(old, [])
        self._record(FileChange(new, earlier.before, content, earlier.mode, origin), why)

    def splice(self, path: str, splices: Iterable[Splice], why: Note) -> None:
        content, pieces, at = self.read(path), [], 0
        for start, end, new in sorted(set(splices)):
            pieces += [content[at:start], new]
            at = end
        self.write(path, b"".join([*pieces, content[at:]]), why)

    def tell(self, listed: list[T], something: T) -> None:
        if something not in listed:
            listed.append(something)

    def leave_unchecked(self, remark: Note) -> None:
        """Say where a name may still be in use, and give up the claim that no reference dangles."""
        self.tell(self.remarks, remark)
        self.are_references_known = False

    def _change_of(self, path: str) -> FileChange:
        if path in self._changes:
            return self._changes[path]
        if not self.exists(path):
            if path in self.base.snapshot.tree:  # it was moved away, and one patch cannot both move and make it
                raise CannotError(note("file_exists", path=path))
            return FileChange(path, None, None, PLAIN_FILE)
        content = self.read(path)
        return FileChange(path, content, content, self.base.snapshot.tree[path].mode)

    def _record(self, change: FileChange, why: Note) -> None:
        self._changes[change.path] = change
        self._unindexed.append(FileChange(change.path, change.before, change.after, change.mode))
        self.tell(self.reasons.setdefault(change.path, []), why)


def _mixes_encodings(before: bytes, after: bytes) -> bool:
    """Whether a change puts UTF-8 into a file that is saved in another encoding."""

    def wide_characters(content: bytes) -> Counter[str]:
        return Counter(re.findall(r"[^\x00-\x7f]", content.decode(errors="ignore")))

    is_utf8 = before.decode(errors="ignore").encode() == before
    return not is_utf8 and bool(wide_characters(after) - wide_characters(before))
