"""Changing the default of a config value."""

import re
from collections.abc import Hashable

from bot.core.notes import CannotError, Place, note
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import quoted
from bot.operations.base import Operation


class SetConfig(Operation, frozen=True):
    """Set a config value, or the default of its `env()`."""

    key: str
    value: str | int | float | bool | None

    @property
    def subject(self) -> Hashable:
        return "config", self.key

    def apply(self, workspace: Workspace) -> None:
        found = workspace.codebase.graph.config_entries(self.key)
        if not found or found[0][1].is_array:
            raise CannotError(note("config_is_group" if found else "config_unknown", key=self.key))
        path, entry = found[0]
        content, value = workspace.read(path), self.value
        if b"env(" in content[entry.start : entry.end] or _is_out_of_bounds(content, entry.start, value):
            raise CannotError(note("config_built", key=self.key, place=Place(path, entry.line, entry.line)))
        literal = (
            quoted(value, content[entry.start :])
            if isinstance(value, str)
            else str(value).lower().replace("none", "null").encode()
        )
        # An `env()` with no default has an empty span, just before its closing bracket.
        workspace.splice(
            path,
            [Splice(entry.start, entry.end, b", " * (entry.start == entry.end) + literal)],
            note("reason_config", key=self.key),
        )
        workspace.tell(workspace.understood, note("understood_config", key=self.key, value=literal.decode()))
        if entry.env:
            workspace.tell(workspace.remarks, note("remark_env_wins", env=entry.env))


def _is_out_of_bounds(content: bytes, start: int, value: object) -> bool:
    """In `max(10, env('SIZE', 20))` a default below 10 would change nothing."""
    bound = re.search(rb"\b(max|min)\((\d+),", content[content.rfind(b"\n", 0, start) + 1 : start])
    if not (bound and isinstance(value, int | float)):
        return False
    return value < int(bound[2]) if bound[1] == b"max" else value > int(bound[2])
