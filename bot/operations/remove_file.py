"""Deleting or moving a file that a request asks to be rid of."""

from bot.core.notes import note
from bot.edits.workspace import Workspace
from bot.operations.base import Operation


class RemoveFile(Operation, frozen=True):
    """The guard on deletions lets this through. The checks still refuse it while anything refers to the file."""

    path: str
    moves_to: str = ""

    def apply(self, workspace: Workspace) -> None:
        if self.moves_to:
            workspace.move(self.path, self.moves_to, note("reason_edited"))
        else:
            workspace.read(self.path)
            workspace.write(self.path, None, note("reason_deleted"))
