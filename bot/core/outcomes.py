"""What a request can come to. The comment, the command line and the API each show these in their own way."""

from typing import Any

from msgspec import Struct

from bot.core.changes import FileChange
from bot.core.notes import Note, Place

MOST_OPTIONS = 12  # shown in one question
StoredOperation = dict[str, Any]  # one of bot.operations, as plain data


class Source(Struct, frozen=True):
    place: Place
    why: Note


class Answer(Struct, frozen=True):
    facts: list[Note] = []
    sources: list[Source] = []  # none: nothing fits
    diagram: list[tuple[str, str]] = []
    prose: str = ""  # a model's words, with its citations checked
    remarks: list[Note] = []
    closing: list[Note] = []  # what follows the sources
    most_shown: int | None = None  # of the sources; a program gets them all
    is_confident: bool = True


class Draft(Struct, frozen=True):
    """A change that passed the guards."""

    operations: list[StoredOperation]
    changes: list[FileChange]
    understood: list[Note]
    reasons: dict[str, list[Note]]  # by path
    remarks: list[Note]
    checks: list[Note]
    tests: list[str]
    keys: list[str] = []  # the translation keys that it sets, for a follow-up in another language
    report: list[Note] = []  # how a model came to it
    was_tested: bool = False  # the repository's own tests ran on it


class Option(Struct, frozen=True):
    label: Note
    paths: list[str]
    operations: list[StoredOperation]


class Question(Struct, frozen=True):
    notes: list[Note]
    options: list[Option] = []
    settled: list[StoredOperation] = []  # the parts of the request that were clear
    later: list[Question] = []  # its other open points, to be asked one by one
    is_beyond: bool = False  # no operation fits, so no reply could settle it


class Refusal(Struct, frozen=True):
    reasons: list[Note]


ChangeOutcome = Draft | Question | Refusal
