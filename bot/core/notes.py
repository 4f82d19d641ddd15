"""Something to tell a person, kept apart from its wording and language."""

from typing import Any

from msgspec import Struct


class Place(Struct, frozen=True):
    """Lines of a file; with no lines, the whole file."""

    path: str
    start: int = 0
    end: int = 0


class Note(Struct, frozen=True):
    """`key` names a sentence in bot/messages; `values` fill it and are always shown as text."""

    key: str
    values: dict[str, Any] = {}


def note(key: str, /, **values: Any) -> Note:
    return Note(key, values)


class RefusedError(Exception):
    """The request cannot be carried out, for reasons that the asker should read."""

    def __init__(self, *reasons: Note) -> None:
        super().__init__(*reasons)
        self.reasons = list(reasons)
