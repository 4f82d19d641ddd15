"""The typed operations. They name their targets by meaning, not by position, so they can be redone on a newer commit.

Open proposals store them: a field may be added with a default, but not renamed or removed.
"""

from typing import Literal

import msgspec

from bot.core.notes import Note
from bot.core.outcomes import StoredOperation

Helper = Literal["", "__", "trans", "@lang"]


class _Operation(msgspec.Struct, frozen=True, tag=True, tag_field="operation", omit_defaults=True):
    pass


class ReplaceText(_Operation, frozen=True):
    old: str
    new: str
    path: str
    key: str = ""  # in a lang file, the one entry
    picks: tuple[int, ...] = ()  # which of the file's matches, counted from 0; none means all


class SetTranslation(_Operation, frozen=True):
    key: str
    locale: str
    text: str
    in_json: bool = False  # a new key goes into the locale's JSON file, whatever it looks like


class ExtractText(_Operation, frozen=True):
    text: str
    path: str
    key: str
    picks: tuple[int, ...] = ()
    helper: Helper = ""  # by default, the one that the file uses most


class RenameRoute(_Operation, frozen=True):
    old: str
    new: str


class RenameView(_Operation, frozen=True):
    old: str
    new: str


class SetRule(_Operation, frozen=True):
    field: str
    rule: str  # "max:100", "required"
    path: str
    function: str = ""  # only the rules in this method
    remove: bool = False
    with_form: bool = False  # also the field's `maxlength`
    with_hint: bool = True  # and with that, the text that tells the limit


class SetMiddleware(_Operation, frozen=True):
    route: str  # "GET /books/{slug}"
    middleware: str
    remove: bool = False
    whole_resource: bool = False  # on all routes of the resource that the route is part of


class SetConfig(_Operation, frozen=True):
    key: str
    value: str | int | float | bool | None


class EditFile(_Operation, frozen=True):
    path: str
    old: str
    new: str


class WriteFile(_Operation, frozen=True):
    path: str
    content: str | None  # None deletes it
    appends: bool = False


Operation = (
    ReplaceText
    | SetTranslation
    | ExtractText
    | RenameRoute
    | RenameView
    | SetRule
    | SetMiddleware
    | SetConfig
    | EditFile
    | WriteFile
)


class CannotError(Exception):
    """An operation does not fit the code as it is. Unlike a refusal, another wording or target may work."""

    def __init__(self, why: Note) -> None:
        super().__init__(why)
        self.why = why


def stored(operations: list[Operation]) -> list[StoredOperation]:
    return [msgspec.to_builtins(operation, enc_hook=str) for operation in operations]


def restored(operations: list[StoredOperation]) -> list[Operation]:
    return msgspec.convert(operations, list[Operation])
