"""Renaming a class, with its file and every use."""

import re
from collections import defaultdict
from collections.abc import Hashable

from bot.code import eloquent
from bot.code.uses import uses_of_class
from bot.core.notes import CannotError, Place, note
from bot.edits.loose_names import Splices
from bot.edits.names import check_identifier, finish_rename
from bot.edits.workspace import Splice, Workspace
from bot.operations.base import Operation

# Laravel finds these by their names, or has their names in the database.
_FOUND_BY_NAME = re.compile(r"/(Livewire|View/Components|Policies|factories|migrations)/")


class RenameClass(Operation, frozen=True):
    """Give a class another name. Its namespace stays."""

    path: str
    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return "class", self.path

    def apply(self, workspace: Workspace) -> None:
        model = workspace.codebase.code_for(self.path)
        known = next((one for one in model.classes.declared_in(self.path) if one.label == self.old), None)
        if known is None:
            raise CannotError(note("member_unknown", name=self.old, place=Place(self.path)))
        if _FOUND_BY_NAME.search(self.path) or eloquent.is_model(model.classes, known.name):
            raise CannotError(note("member_by_convention", name=self.old))
        users = {self.path, *(use.path for use in uses_of_class(model, known.name))}
        users |= {use.path for use in model.graph.symbols.uses("class", known.name)}
        is_taken = any(
            re.search(rb"\b%s(;|::)" % re.escape(self.new.encode()), model.content_of(path)) for path in users
        )
        check_identifier(self.new, is_taken)
        namespace = known.name.rpartition("\\")[0].rpartition("\\")[2].encode()
        word = re.compile(rb"(?:(?<![\w$>\\'\"])(?<!::)|(?<=%s\\))%s\b(?!\\)" % (namespace, self.old.encode()))
        splices: Splices = defaultdict(list)
        for path in sorted(users):
            texts = [text for text in model.graph.snapshot.facts(path).texts if " " in text.value]
            found = (one for one in word.finditer(model.content_of(path)))
            splices[path] = [
                Splice(*one.span(), self.new.encode())
                for one in found
                if not any(text.start <= one.start() < text.end for text in texts)
            ]
        finish_rename(workspace, self.old, self.new, splices, [], re.compile(rb"\b%s\b" % self.old.encode()))
        if self.path.endswith(f"/{self.old}.php"):
            workspace.move(
                self.path, self.path.removesuffix(f"{self.old}.php") + f"{self.new}.php", note("reason_edited")
            )
