"""A new field on a model."""

import re
from collections.abc import Hashable
from typing import Literal, NamedTuple

import inflection

from bot.code import eloquent, filament
from bot.code.classes import Known
from bot.code.model import CodeModel
from bot.code.schema import Column, Table
from bot.core.notes import CannotError, Place, note
from bot.edits.forms import forms_of
from bot.edits.migrating import write_migration
from bot.edits.names import check_identifier
from bot.edits.siblings import input_like, lines_like
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import append_item, newline_of, with_line_ends_of
from bot.operations.base import Operation
from bot.source.facts import Rule
from bot.source.selection import is_test
from bot.spots.chains import item_after
from bot.spots.imports import named_in
from bot.spots.index import all_chains
from bot.spots.shapes import Chain

FieldType = Literal["string", "text", "integer", "boolean", "date"]
Reach = Literal["migration", "model", "rules", "form"]


class _Kind(NamedTuple):
    rule: str
    component: str
    cast: str = ""


_KINDS: dict[FieldType, _Kind] = {
    "string": _Kind("string", "TextInput"),
    "text": _Kind("string", "Textarea"),
    "integer": _Kind("integer", "TextInput", "integer"),
    "boolean": _Kind("boolean", "Toggle", "boolean"),
    "date": _Kind("date", "DatePicker", "date"),
}
_NO_SIBLING = re.compile(r"password|token|slug|uuid|^id$|_id$|_at$|_type$|_path$|status|color|country")
_WRITES = ("store", "update", "create", "edit", "save", "execute", "rules", "handle")


class AddField(Operation, frozen=True):
    """Add an optional field: its migration and, as far as `reach` goes, the model, rules and forms."""

    path: str  # of the model
    field: str
    type: FieldType
    day: str
    reach: Reach = "form"
    length: int = 255

    @property
    def subject(self) -> Hashable:
        return "field", self.path, self.field

    @property
    def _model_name(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".php")

    def apply(self, workspace: Workspace) -> None:
        model = workspace.codebase.code_for(self.path)
        known = next(iter(model.classes.declared_in(self.path)), None)
        table = model.schema.tables.get(eloquent.table_of(model.classes, known.name)) if known else None
        if known is None or table is None:
            raise CannotError(note("table_unknown", place=Place(self.path)))
        check_identifier(self.field, self.field in table.columns)
        size = f", {self.length}" if self.type == "string" and self.length != 255 else ""
        up = f"{self.type}('{self.field}'{size})->{'default(false)' if self.type == 'boolean' else 'nullable()'}"
        name = f"add_{self.field}_to_{table.name}_table"
        write_migration(workspace, model, self.day, name, table.name, up, f"dropColumn('{self.field}')")
        workspace.tell(workspace.understood, note("understood_field", field=self.field, table=table.name))
        if self.reach != "migration":
            self._add_to_model(workspace, model, known)
        if self.reach == "form" and not (
            self._add_to_panels(workspace, model, table) | self._add_to_forms(workspace, table)
        ):
            workspace.tell(workspace.remarks, note("remark_no_form", field=self.field))
        elif self.reach == "rules":
            self._add_to_forms(workspace, table)

    def _splice(self, workspace: Workspace, path: str, splices: list[Splice]) -> bool:
        if splices:
            workspace.splice(path, splices, note("reason_field", field=self.field))
        return bool(splices)

    def _add_to_model(self, workspace: Workspace, model: CodeModel, known: Known) -> None:
        content, splices, cast = workspace.read(self.path), [], _KINDS[self.type].cast
        for name, item in (("fillable", f"'{self.field}'"), ("casts", f"'{self.field}' => '{cast}'" if cast else "")):
            listed = eloquent.listed(model.classes, known.name, name)
            is_own = (
                name in known.info.properties or name in known.info.methods or name.title().encode() + b"(" in content
            )
            if item and is_own and listed.kind == "array" and listed.parts:
                splices += append_item(content, listed.start, listed.end, item.encode())
        self._splice(workspace, self.path, splices)

    def _add_to_panels(self, workspace: Workspace, model: CodeModel, table: Table) -> bool:
        """Below the last plain input of the Filament form that has the most of the table's columns."""
        inputs: dict[str, list[Chain]] = {}
        for path, chain in all_chains(workspace.base, "component"):
            if chain.head in ("TextInput", "Textarea") and chain.name in table.columns and chain.is_listed:
                own = eloquent.table_of(model.classes, filament.model_of(model.classes, path))
                if own == table.name or (not own and self._model_name in path.rpartition("/")[2]):
                    inputs.setdefault(path, []).append(chain)
        for path in sorted(inputs, key=lambda path: -len(inputs[path]))[:1]:
            content = workspace.read(path)
            name, imports = named_in(content, f"Filament\\Forms\\Components\\{_KINDS[self.type].component}")
            options = {"string": [f"maxLength({self.length})"], "integer": ["integer()"]}.get(self.type, [])
            own_form = [chain for chain in inputs[path] if chain.function == inputs[path][0].function]
            if edit := item_after(content, own_form[-1], [f"{name}::make('{self.field}')", *options]):
                edits = [Splice(one.start, one.end, with_line_ends_of(content, one.new)) for one in (edit, *imports)]
                return self._splice(workspace, path, edits)
        return False

    def _add_to_forms(self, workspace: Workspace, table: Table) -> bool:
        """Beside a sibling: its rules, the code that hands it on, and its input in each form."""
        rules = _rules_about(workspace, self._model_name)
        siblings = [column for column in table.columns.values() if column.name in rules and _is_plain(column)]
        if not siblings:
            return False
        sibling = max(
            reversed(siblings), key=lambda one: (one.type == self.type, len(rules[one.name]), one.is_nullable)
        )
        sites = rules[sibling.name]
        for path in dict.fromkeys(path for path, _ in sites):
            content = workspace.read(path)
            splices = [self._rule_like(content, rule) for its_path, rule in sites if its_path == path]
            for line in lines_like(content, sibling.name, self.field):
                chunk = workspace.base.snapshot.facts(path).chunk_at(content.count(b"\n", 0, line.start))
                if chunk and chunk.symbol.lower().startswith(_WRITES):
                    splices.append(line)
            self._splice(workspace, path, [splice for splice in splices if splice])
        is_shown = False
        places = [Place(path, rule.line, rule.line) for path, rule in sites]
        for path in forms_of(workspace.base, places) if self.reach == "form" else ():
            content = workspace.read(path)
            copy = input_like(content, sibling.name, self.field, inflection.humanize(self.field))
            if copy and self.type in ("string", "text", "integer"):
                is_shown = self._splice(workspace, path, [copy, *lines_like(content, sibling.name, self.field)])
        return is_shown

    def _rule_like(self, content: bytes, sibling: Rule) -> Splice | None:
        """The field's rules, on a line above the sibling's and in its style."""
        is_limited = self.type == "string" or (self.type == "text" and self.length != 255)
        texts = ["nullable", _KINDS[self.type].rule, *([f"max:{self.length}"] if is_limited else [])]
        written = "[{}]".format(", ".join(f"'{text}'" for text in texts)) if sibling.is_list else f"'{'|'.join(texts)}'"
        key = re.compile(rb"""(?m)^[ \t]+(?=['"]%s['"]\s*=>)""" % re.escape(sibling.field.encode()))
        first = sibling.items[0].start
        for found in list(key.finditer(content, max(first - 300, 0), first))[-1:]:
            line = found[0] + f"'{self.field}' => {written},".encode() + newline_of(content)
            return Splice(found.start(), found.start(), line)
        return None


def _is_plain(column: Column) -> bool:
    return column.type in ("string", "varchar", "text") and not _NO_SIBLING.search(column.name)


def _rules_about(workspace: Workspace, subject: str) -> dict[str, list[tuple[str, Rule]]]:
    """By field, the rules in the files that are named after this model and after nothing else."""
    plumbing = "(?:Store|Create|Update|Edit|Save|Upsert|Form|Request|Controller|Api)*"
    is_about = re.compile(rf"/{plumbing}(?:{subject}|{inflection.pluralize(subject)}){plumbing}\.php$").search
    found: dict[str, list[tuple[str, Rule]]] = {}
    for path, facts in workspace.base.snapshot.files.items():
        for rule in facts.rules if facts.rules and is_about(path) and not is_test(path) else ():
            if rule.items and not rule.chain_end:
                found.setdefault(rule.field, []).append((path, rule))
    return found
