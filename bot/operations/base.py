"""What every operation has."""

from collections.abc import Hashable

import msgspec

from bot.edits.workspace import Workspace


class Operation(msgspec.Struct, frozen=True, tag=True, tag_field="operation", omit_defaults=True):
    """A change that names its target by meaning, not by position, so that it can be redone on a newer commit.

    Open proposals store operations under their class name: a field may be added with a default, but neither a field
    nor a class may be renamed.
    """

    @property
    def subject(self) -> Hashable:
        """What the operation is about. Of two with the same subject, the later makes the earlier pointless."""
        return self

    def apply(self, workspace: Workspace) -> None:
        """Make the edit. Raises CannotError if it does not fit the code, and RefusedError if it is forbidden."""
        raise NotImplementedError
