"""Creating, rewriting or deleting a file."""

from bot.core.notes import note
from bot.edits.workspace import Workspace
from bot.edits.writing import with_line_ends_of
from bot.operations.base import Operation


class WriteFile(Operation, frozen=True):
    """Write a whole file, add to its end, or delete it."""

    path: str
    content: str | None  # None deletes it
    appends: bool = False

    def apply(self, workspace: Workspace) -> None:
        path = self.path
        before = workspace.read(path) if workspace.exists(path) or self.content is None else None
        if self.content is None:
            workspace.write(path, None, note("reason_deleted"))
            workspace.tell(workspace.understood, note("understood_delete", path=path))
            return
        content = with_line_ends_of(before or b"", self.content.removeprefix("\ufeff").removesuffix("\n") + "\n")
        kept = b"\xef\xbb\xbf" if before and before.startswith(b"\xef\xbb\xbf") else b""
        if before and self.appends:
            kept = before if before.endswith(b"\n") else before + with_line_ends_of(before, "\n")
        workspace.write(path, kept + content, note("reason_new" if before is None else "reason_edited"))
        workspace.tell(workspace.understood, note("understood_write", path=path))
