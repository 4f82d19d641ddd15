"""A finding of a review."""

from enum import IntEnum
from typing import NamedTuple

from bot.core.notes import Note, Place, note
from bot.operations import Operation


class Severity(IntEnum):
    SERIOUS = 0  # it breaks or exposes something in production
    WARNING = 1
    MINOR = 2


class Remark(NamedTuple):
    place: Place
    what: Note
    is_on_old_side: bool = False  # the line is one that the change removes
    mend: tuple[Operation, ...] = ()
    severity: Severity = Severity.SERIOUS
    kind: str = "model"  # the module in bot.reviews.kinds that found it


def line_at(path: str, line: int) -> Place:
    return Place(path, line, line)


def told(remark: Remark) -> Note:
    """The finding's sentence, led by its severity."""
    return note(f"severity_{remark.severity.name.lower()}", what=remark.what)
