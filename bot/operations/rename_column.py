"""Renaming a column, with a migration and every use."""

import re
from collections import defaultdict
from collections.abc import Hashable

import inflection

from bot.code.migrations import is_migration
from bot.code.uses import uses_of_column
from bot.core.notes import CannotError, note
from bot.edits.migrating import write_migration
from bot.edits.names import check_identifier, finish_rename
from bot.edits.workspace import Splice, Workspace
from bot.operations.base import Operation


class RenameColumn(Operation, frozen=True):
    """Give a column another name."""

    table: str
    old: str
    new: str
    day: str

    @property
    def subject(self) -> Hashable:
        return "column", self.table, self.old

    def apply(self, workspace: Workspace) -> None:
        model, old, new = workspace.codebase.code_for(), self.old, self.new
        if not model.schema.column(self.table, old):
            raise CannotError(note("key_not_found", name=f"{self.table}.{old}"))
        check_identifier(new, model.schema.column(self.table, new) is not None)
        if old.endswith("_id"):  # relations find their key by its name
            raise CannotError(note("member_by_convention", name=old))
        studly = re.compile(
            rb"(?<=[gs]et)%s(?=Attribute\()|(?<=[wW]here)%s(?=\()" % ((inflection.camelize(old).encode(),) * 2)
        )
        word, splices = re.compile(rb"(?<![\w$-])%s(?![\w-])" % old.encode()), defaultdict[str, list[Splice]](list)
        if model.schema.tables_with(old) == [self.table] and "_" in old:
            # Nothing else has this name, so forms and scripts mean the column too.
            for path in model.graph.snapshot.files_holding(old):
                if not is_migration(path) and "/schema/" not in path and not path.endswith(".md"):
                    splices[path] = [Splice(*one.span(), new.encode()) for one in word.finditer(model.content_of(path))]
            for path in model.classes.holding(inflection.camelize(old)):
                found = studly.finditer(model.content_of(path))
                splices[path] += [Splice(*one.span(), inflection.camelize(new).encode()) for one in found]
                if re.search(rb"function %s\(" % inflection.camelize(old, False).encode(), model.content_of(path)):
                    raise CannotError(note("member_by_convention", name=old))
        else:
            # A form field or an array key that fills it cannot be told from one that fills another table's.
            raise CannotError(
                note("column_name_shared", name=old, uses=len(uses_of_column(model, self.table, old).sure))
            )
        finish_rename(workspace, old, new, splices, [])
        up, down = f"renameColumn('{old}', '{new}')", f"renameColumn('{new}', '{old}')"
        write_migration(workspace, model, self.day, f"rename_{old}_in_{self.table}_table", self.table, up, down)
