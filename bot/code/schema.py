"""The database's tables, from replaying the schema dump and the migrations."""

import copy
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.code.classes import Classes
from bot.code.migrations import Step, is_migration, steps_of
from bot.core.notes import Place
from bot.source.facts import Lines
from bot.source.selection import is_test

USUAL_LENGTH = 255
_DUMP = re.compile(r"database/schema/[\w-]+\.(sql|dump)$")
_CREATE = re.compile(rb"(?im)^CREATE TABLE (?:IF NOT EXISTS )?(?:\w+\.)?[`\"]?(\w+)[`\"]? ?\(((?:[^;']|'[^']*+')*+)")
_DUMPED_COLUMN = re.compile(
    rb"(?:^|,)\s*+[`\"]?(?!(?i:primary key|foreign key|unique|key|constraint|fulltext)\b(?![`\"]))(\w+)[`\"]? "
    rb"([a-z]+(?: varying)?)(?:\((\d+)\))?([^,\n]*)"
)
_ALWAYS_NULLABLE = ("timestamps", "softdeletes", "remembertoken", "nullable", "datetimes")


class Column(NamedTuple):
    name: str
    type: str
    place: Place
    is_nullable: bool = False
    has_default: bool = False
    length: int = 0  # of a string
    step: Step | None = None  # None for one from a dump


@dataclass
class Table:
    name: str
    place: Place
    columns: dict[str, Column] = field(default_factory=dict)
    is_certain: bool = True  # False if it may have columns that are not listed


class Schema:
    def __init__(self, classes: Classes, before: str = "") -> None:
        """With `before`, the schema as the migration in that file finds it."""
        self.tables: dict[str, Table] = {}
        self.loose_columns: set[str] = set()  # of tables whose names are worked out at run time
        snapshot = classes.snapshot
        dumps = sorted(path for path in snapshot.sources if _DUMP.search(path) and classes.owns(path))
        dump = (snapshot.read(dumps[0]) or b"") if dumps else b""
        if dump:
            self._read_dump(dumps[0], dump)
        self.migrations = sorted(
            (path for path in classes.paths if is_migration(path) and not is_test(path)), key=_name
        )
        played = [path for path in self.migrations if not before or _name(path) < _name(before)]
        classes.load(played)
        for path in played:
            if _name(path).encode() not in dump:
                for step in steps_of(classes, path, "up"):
                    self.apply(step, path)

    def copy(self) -> Schema:
        twin = copy.copy(self)
        twin.tables = {name: replace(table, columns=dict(table.columns)) for name, table in self.tables.items()}
        twin.loose_columns = set(self.loose_columns)
        return twin

    def lacks(self, table: str, column: str) -> bool:
        """Whether the table is known, and has no such column."""
        found = self.tables.get(table)
        if found is None or not found.is_certain or column in self.loose_columns:
            return False
        return column not in found.columns and column.lower() not in map(str.lower, found.columns)

    def column(self, table: str, name: str) -> Column | None:
        return self.tables[table].columns.get(name) if table in self.tables else None

    def tables_with(self, column: str) -> list[str]:
        return [name for name, table in self.tables.items() if column in table.columns]

    def apply(self, step: Step, path: str) -> None:
        place = Place(path, step.node.line, step.node.line)
        if not step.table:
            self.loose_columns.update((step.column, step.other))
            return
        is_made = step.action == "create"
        table = self.tables.setdefault(step.table, Table(step.table, place, is_certain=is_made))
        if step.action == "drop":
            del self.tables[step.table]
        elif step.action == "rename":
            table.name = step.other
            self.tables[step.other] = self.tables.pop(step.table)
        elif step.action == "drop_column":
            table.columns.pop(step.column, None)
        elif step.action == "rename_column" and step.column in table.columns and step.other:
            table.columns[step.other] = table.columns.pop(step.column)._replace(name=step.other, place=place)
        elif step.action in ("add", "change") and step.column:
            table.columns[step.column] = column_of(step, place)
        elif step.action in ("add", "rename_column", "unknown"):
            table.is_certain = False

    def _read_dump(self, path: str, dump: bytes) -> None:
        lines = Lines(dump)
        for made in _CREATE.finditer(dump):
            line = lines.at(made.start())
            table = self.tables[made[1].decode()] = Table(made[1].decode(), Place(path, line, line))
            for found in _DUMPED_COLUMN.finditer(made[2]):
                name, line, rest = found[1].decode(), lines.at(made.start(2) + found.start(1)), found[4].upper()
                length = int(found[3] or 0) if b"char" in found[2] else 0
                place = Place(path, line, line)
                table.columns[name] = Column(
                    name, found[2].decode(), place, b"NOT NULL" not in rest, b"DEFAULT" in rest, length
                )


def column_of(step: Step, place: Place) -> Column:
    nullable, size = step.call("nullable"), step.node.argument(1, "length")
    is_nullable = step.node.name.lower().startswith(_ALWAYS_NULLABLE) or bool(
        nullable and nullable.argument(0).name != "false"
    )
    has_default = any(map(step.call, ("default", "useCurrent", "storedAs", "virtualAs", "autoIncrement")))
    length = 0
    if step.other in ("string", "char"):
        length = int(size.name) if size.name.isdecimal() else USUAL_LENGTH
    return Column(step.column, step.other, place, is_nullable, has_default, length, step)


def _name(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".php")
