"""What a migration's `up` or `down` does, as steps."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import inflection

from bot.code.classes import Classes, Known
from bot.php.nodes import Node
from bot.source.php_syntax import short

MOST_STEPS = 5000
COLUMN_TYPES = frozenset(
    """bigIncrements bigInteger binary boolean char date dateTime dateTimeTz decimal double enum float foreignId
    foreignUlid foreignUuid geography geometry geometryCollection increments integer integerIncrements ipAddress json
    jsonb lineString longText macAddress mediumIncrements mediumInteger mediumText multiLineString multiPoint
    multiPolygon point polygon set smallIncrements smallInteger string text time timeTz timestamp timestampTz
    tinyIncrements tinyInteger tinyText ulid unsignedBigInteger unsignedDecimal unsignedDouble unsignedFloat
    unsignedInteger unsignedMediumInteger unsignedSmallInteger unsignedTinyInteger uuid vector year id softDeletes
    softDeletesTz softDeletesDatetime computed""".lower().split()
)
_USUAL_NAMES = {"id": "id", "uuid": "uuid", "ulid": "ulid", "ipaddress": "ip_address", "macaddress": "mac_address"}
_TIMESTAMPS = ("created_at", "updated_at")
_FIXED_COLUMNS = {
    **dict.fromkeys(("timestamps", "timestampstz", "nullabletimestamps", "datetimes"), _TIMESTAMPS),
    "remembertoken": ("remember_token",),
}
_INDEXES = ("index", "unique", "primary", "foreign", "fulltext", "spatialindex", "rawindex")
_NO_CHANGE = ("engine", "charset", "collation", "comment", "temporary", "renameindex", "innodb")
_RAW_CHANGE = re.compile(r"(?i)\b(?:alter|create|rename)\s+table\s+(?:if not exists\s+)?[`\"]?(\w*)")


class Step(NamedTuple):
    """One change to the schema. A name that is worked out at run time is empty."""

    action: str  # create, alter, drop, rename; add, change, drop_column, rename_column; index, drop_index; or unknown
    table: str
    node: Node
    column: str = ""
    other: str = ""  # the new name, a column's type, or an index's kind
    calls: tuple[Node, ...] = ()  # the chain that declares a column or index
    is_conditional: bool = False

    def call(self, name: str) -> Node | None:
        return next((call for call in self.calls if call.name.lower() == name.lower()), None)


def is_migration(path: str) -> bool:
    return bool(re.search(r"(?i)(^|/)migrations/(.+/)?\d[\d_]{5,}[^/]*\.php$", path))


def steps_of(classes: Classes, path: str, direction: str) -> list[Step]:
    """The steps of the method `up` or `down`."""
    for known in classes.declared_in(path):
        if direction in known.info.methods:
            player = _Player(classes, known)
            player.play(classes.code_of(known.info.methods[direction]), None)
            return player.steps
    return []


class _Blueprint(NamedTuple):
    variable: str
    table: str


class _Player:
    def __init__(self, classes: Classes, migration: Known) -> None:
        self._classes, self._migration = classes, migration
        self._values: dict[str, Node] = {}
        self._running: set[str] = set()
        self._conditions = self._rounds = 0
        self.steps: list[Step] = []

    def play(self, node: Node, blueprint: _Blueprint | None) -> None:
        if node.kind == "assign" and node.parts[0].kind == "variable":
            self._values[node.parts[0].name] = self._value(node.parts[1])
        if node.kind == "foreach":
            self._play_loop(node, blueprint)
        elif not (node.kind in ("method", "static") and self._play_call(node.chain(), blueprint)):
            self._conditions += node.kind == "if"
            for part in node.parts:
                self.play(part, blueprint)
            self._conditions -= node.kind == "if"

    def _play_loop(self, loop: Node, blueprint: _Blueprint | None) -> None:
        subject, key, value, body = loop.parts
        listed = self._value(subject)
        for item in listed.parts if listed.kind == "array" else [Node("item", "", [loop], 0, 0, 0)]:
            self._rounds += 1
            if self._rounds < MOST_STEPS:
                self._values |= {key.name: item.parts[0], value.name: self._value(item.parts[-1])}
                self.play(body, blueprint)

    def _value(self, node: Node) -> Node:
        """What a variable, property or constant holds, as far as that is written in the migration."""
        if node.kind == "variable":
            return self._values.get(node.name, node)
        if node.kind in ("property", "static_property", "class_constant") and node.receiver.name in (
            "this",
            "self",
            "static",
        ):
            listed = (
                self._migration.info.constants if node.kind == "class_constant" else self._migration.info.properties
            )
            return self._classes.code_of(listed[node.name]) if node.name in listed else node
        return node

    def _text(self, node: Node) -> str:
        return self._value(node).text

    def _texts(self, call: Node) -> list[str]:
        return [self._text(value) for argument in call.arguments for value in self._value(argument).values]

    def _add(
        self, action: str, table: str, node: Node, column: str = "", other: str = "", calls: list[Node] | None = None
    ) -> None:
        self.steps.append(Step(action, table, node, column, other, tuple(calls or ()), self._conditions > 0))

    def _play_call(self, chain: list[Node], blueprint: _Blueprint | None) -> bool:
        first, last = chain[0], chain[-1]
        if blueprint and first.kind == "variable" and first.name == blueprint.variable and chain[1].kind == "method":
            self._play_blueprint(blueprint.table, chain[1:])
            return True
        is_schema = any("schema" in link.name.lower() for link in (*first.parts[:1], *chain[:-1]))
        if is_schema and self._play_schema(last):
            return True
        if last.name in ("statement", "unprepared"):
            sql = " ".join(part.text for part in last.argument(0).walk())
            if (table := _RAW_CHANGE.search(sql)) and re.search(r"(?i)\b(add|change|rename|create|drop)\b", sql):
                self._add("unknown", table[1], last)
        own = self._migration.info.methods.get(last.name.lower()) if last.receiver.name in ("this", "self") else None
        if own and own.name not in self._running and self._rounds < MOST_STEPS:
            function = self._classes.code_of(own)
            for parameter, argument in zip(function.parts, last.arguments, strict=False):
                self._values[parameter.name] = self._value(argument)
                if blueprint and argument.name == blueprint.variable:
                    blueprint = blueprint._replace(variable=parameter.name)
            self._rounds += 1
            self._running.add(own.name)
            self.play(function, blueprint)
            self._running.remove(own.name)
        elif blueprint and any(one.kind == "variable" and one.name == blueprint.variable for one in last.arguments):
            self._add("unknown", blueprint.table, last)
        return False

    def _play_schema(self, call: Node) -> bool:
        table, name = self._text(call.argument(0)), call.name.lower()
        if name in ("create", "table"):
            self._add("create" if name == "create" else "alter", table, call)
            closure = self._value(call.argument(1))
            if closure.kind == "function" and closure.parts[0].kind == "parameter":
                self.play(closure, _Blueprint(closure.parts[0].name, table))
            else:
                self._add("unknown", table, call)
        elif name in ("drop", "dropifexists"):
            self._add("drop", table, call)
        elif name == "rename":
            self._add("rename", table, call, other=self._text(call.argument(1)))
        elif name == "dropcolumns":
            for column in self._texts(call)[1:]:
                self._add("drop_column", table, call, column)
        else:
            return False
        return True

    def _play_blueprint(self, table: str, calls: list[Node]) -> None:
        call, name = calls[0], calls[0].name.lower()
        if name == "after":
            closure = call.argument(1)
            self.play(closure, _Blueprint(closure.parts[0].name if closure.parts else "", table))
        elif name == "renamecolumn":
            self._add("rename_column", table, call, self._text(call.argument(0)), self._text(call.argument(1)))
        elif name in ("drop", "dropifexists"):
            self._add("drop", table, call)
        elif name == "rename":
            self._add("rename", table, call, other=self._text(call.argument(0)))
        elif name.removeprefix("drop") in _INDEXES or name == "dropforeignidfor":
            action = "drop_index" if name.startswith("drop") else "index"
            self._add(action, table, call, other=name.removeprefix("drop"), calls=calls)
        elif name in ("dropcolumn", "removecolumn", "dropconstrainedforeignid"):
            for column in self._texts(call):
                self._add("drop_column", table, call, column)
        elif name.startswith("drop") and (columns := list(self._columns(name.removeprefix("drop"), call))):
            for column, _ in columns:
                self._add("drop_column", table, call, column)
        elif columns := list(self._columns(name, call)):
            action = "change" if any(one.name == "change" for one in calls) else "add"
            for column, column_type in columns:
                self._add(action, table, call, column, column_type, calls)
        elif name not in _NO_CHANGE:
            self._add("unknown", table, call)

    def _columns(self, name: str, call: Node) -> Iterator[tuple[str, str]]:
        """The names and types of the columns that a method of the blueprint makes."""
        given = self._text(call.argument(0, "column"))
        if name in _FIXED_COLUMNS:
            yield from ((column, "timestamp" if column in _TIMESTAMPS else "string") for column in _FIXED_COLUMNS[name])
        elif name.endswith("morphs"):
            yield from ((given and f"{given}_type", "string"), (given and f"{given}_id", "unsignedBigInteger"))
        elif name in ("foreignidfor", "foreignuuidfor", "constrainedforeignidfor"):
            model = short(call.argument(0).class_name)
            yield (
                self._text(call.argument(1, "column")) or (model and inflection.underscore(model) + "_id"),
                "foreignId",
            )
        elif name == "addcolumn":
            yield self._text(call.argument(1)), given
        elif name.startswith("softdeletes"):
            yield given or "deleted_at", "timestamp"
        elif name in COLUMN_TYPES:
            yield (given if call.arguments else _USUAL_NAMES.get(name, "")), call.name
