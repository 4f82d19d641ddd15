"""Renaming a local variable."""

import re
from collections.abc import Hashable

from bot.core.notes import CannotError, Place, note
from bot.edits.names import check_identifier, finish_rename, is_used_as_a_label
from bot.edits.workspace import Splice, Workspace
from bot.operations.base import Operation


class RenameVariable(Operation, frozen=True):
    """Give a variable another name, in one method."""

    path: str
    function: str
    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return "variable", self.path, self.function, self.old

    def apply(self, workspace: Workspace) -> None:
        model, content = workspace.codebase.code_for(self.path), workspace.read(self.path)
        declared = (known.info.methods.get(self.function.lower()) for known in model.classes.declared_in(self.path))
        method = next(filter(None, declared), None)
        if method is None:
            raise CannotError(note("member_unknown", name=self.function, place=Place(self.path)))
        code = model.classes.code_of(method)
        nodes = list(code.walk())
        check_identifier(self.new, any(one.name == self.new and one.kind in ("variable", "parameter") for one in nodes))
        is_compacted = any(
            one.name == "compact" and self.old in map(str, (part.text for part in one.walk())) for one in nodes
        )
        is_parameter = any(one.kind == "parameter" and one.name == self.old for one in code.parts)
        # Laravel fills the parameters of a controller's method by name, and a constructor's may be properties.
        is_filled_by_name = self.function == "__construct" or self.path in model.graph.routes_by_file
        if is_compacted or (is_parameter and (is_filled_by_name or is_used_as_a_label(model, self.old))):
            raise CannotError(note("member_by_convention", name=f"${self.old}"))
        docblock = re.compile(rb"/\*\*(?:(?!\*/).)*+\*/\s*\Z", re.DOTALL).search(
            content, max(code.start - 3000, 0), code.start
        )
        written = re.compile(rb"(?<!::)(?<!\\)\$(%s)\b" % self.old.encode())
        found = written.finditer(content, docblock.start() if docblock else code.start, code.end)
        splices = [Splice(*one.span(1), self.new.encode()) for one in found]
        finish_rename(workspace, self.old, self.new, {self.path: splices}, [])
