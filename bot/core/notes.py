"""Something to tell a person, kept apart from its wording and language."""

from collections.abc import Sequence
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


def start_of(most: int, /, **listed: Sequence[Any]) -> dict[str, Any]:
    """The values for a sentence that gives the start of one list, and then how many `more` there are."""
    ((name, items),) = listed.items()
    return {name: list(items[:most]), "more": max(len(items) - most, 0)}


class RefusedError(Exception):
    """The request cannot be carried out, for reasons that the asker should read."""

    def __init__(self, *reasons: Note) -> None:
        super().__init__(*reasons)
        self.reasons = list(reasons)


class CannotError(Exception):
    """An operation does not fit the code as it is. Unlike a refusal, another wording or target may work."""

    def __init__(self, why: Note) -> None:
        super().__init__(why)
        self.why = why
