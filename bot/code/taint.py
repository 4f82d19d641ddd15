"""Whether a value holds text that a user wrote, and the way that this text took."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.code import eloquent
from bot.code.analysis import Analysis
from bot.code.classes import Found
from bot.code.model import CodeModel
from bot.code.uses import uses_of_member
from bot.core.notes import Place
from bot.php.nodes import CALLS, Node
from bot.source.php_syntax import short
from bot.source.selection import is_test

FARTHEST = 3  # functions that a value is followed through
MOST_STEPS = 2000
MOST_CALLERS = 8
_READS_INPUT = frozenset("input get query post string str all only except header cookie json validated route".split())
_SUPERGLOBALS = ("_GET", "_POST", "_REQUEST", "_COOKIE")
# Functions and methods whose result still holds the text that they were given. Any other one is taken to make it safe.
_KEEPS_TEXT = frozenset(
    """sprintf vsprintf trim ltrim rtrim strtolower strtoupper mb_strtolower ucfirst ucwords nl2br implode join substr
    mb_substr str_replace preg_replace strval urldecode base64_decode __ trans trans_choice lower upper title limit
    words toString value storage_path public_path base_path resource_path""".lower().split()
)
_SAFE_TYPES = ("int", "float", "bool")
_TEXT_COLUMNS = ("string", "text", "mediumText", "longText", "varchar")
_IS_MARKUP_OR_MADE_BY_CODE = re.compile(r"html|svg|css|script|icon|slug|uuid|hash|token|colou?r|type|status|code|_id$")
_LIMITS_THE_VALUE = re.compile(r"\b(in:|integer|numeric|boolean|date|uuid|alpha|exists:|Rule::(in|enum)|regex:)")


class Taint(NamedTuple):
    way: tuple[Place, ...]  # from where the text comes in
    is_stored: bool = False  # it comes from the database, and not from this request


class Tracer:
    def __init__(self, model: CodeModel, follows_stored: bool) -> None:
        self._model, self._follows_stored = model, follows_stored
        self._seen: set[Node] = set()

    def taint(self, analysis: Analysis, node: Node, depth: int = 0) -> Taint | None:
        if node in self._seen or depth > FARTHEST or len(self._seen) > MOST_STEPS:
            return None
        self._seen.add(node)
        here = Place(analysis.path, node.line, node.line)
        if self._is_input(analysis, node):
            return None if self._is_limited(analysis, node) else Taint((here,))
        if self._follows_stored and self._is_stored_text(analysis, node):
            return Taint((here,), is_stored=True)
        if node.kind == "variable" and self._is_from_the_address(analysis, node):
            return Taint((here,))
        for origin, value in self._origins(analysis, node):
            if found := self.taint(origin, value, depth + (origin is not analysis)):
                return found._replace(way=tuple(dict.fromkeys((*found.way, here))))
        return None

    def _origins(self, analysis: Analysis, node: Node) -> Iterator[tuple[Analysis, Node]]:
        """The values that this one is made of."""
        parts: list[Node] = []
        if node.kind in ("text", "array", "named", "spread") or (node.kind == "operator" and node.name in (".", "??")):
            parts = node.parts
        elif node.kind in ("item", "assign") or (node.kind == "cast" and node.name == "string"):
            parts = node.parts[-1:]
        elif node.kind == "ternary":
            parts = node.parts[-2:]
        elif node.kind == "index":
            is_limited = len(node.parts) > 1 and self._is_limited_by_a_rule(analysis, node.parts[1].text)
            parts = [] if is_limited else node.parts[:1]
        elif node.kind in CALLS and node.name.lower() in _KEEPS_TEXT:
            # The first argument of `trans` only picks a text.
            parts = node.parts[1:] if node.name in ("__", "trans", "trans_choice") else node.parts
        elif node.kind == "variable":
            yield from self._values_of(analysis, node)
        elif node.kind in CALLS and node in analysis.resolutions:
            yield from self._returned_by(analysis.resolutions[node].found)
        yield from ((analysis, part) for part in parts)

    def _returned_by(self, found: Found | None) -> Iterator[tuple[Analysis, Node]]:
        if found and found.owner.path and found.member.code and found.member.type.name not in _SAFE_TYPES:
            called = self._model.analysis_of(found)
            yield from ((called, one.parts[0]) for one in called.code.walk() if one.kind == "return" and one.parts)

    def _values_of(self, analysis: Analysis, variable: Node) -> Iterator[tuple[Analysis, Node]]:
        name = variable.name
        if _is_checked(analysis, name):
            return
        assignments = [
            node
            for node in analysis.code.walk()
            if node.kind == "assign" and node.end <= variable.start and _variable_in(node.parts[0]) == name
        ]
        for assignment in reversed(assignments):
            yield analysis, assignment.parts[1]
            if assignment.name == "=" and assignment.parts[0].kind == "variable":
                return
        for node in analysis.code.walk():
            if node.kind == "foreach" and node.parts[2].name == name:
                yield analysis, node.parts[0]
        yield from self._given(analysis, name)

    def _given(self, analysis: Analysis, name: str) -> Iterator[tuple[Analysis, Node]]:
        """What callers hand to a parameter, or a controller to a view."""
        model = self._model
        if analysis.path.endswith(".blade.php"):
            for giver, given in model.givers_of(analysis.path):
                if given and name in given.values:
                    yield giver, given.values[name]
        elif analysis.owner and analysis.member and (parameter := _text_parameter(analysis, name)):
            uses = uses_of_member(model, Found(analysis.owner, analysis.member), "methods").sure
            for use in [one for one in uses if one.node.kind in CALLS and not is_test(one.path)][:MOST_CALLERS]:
                argument = use.node.argument(analysis.code.parts.index(parameter), name)
                yield model.analysis_at(use.path, use.node.line), argument

    def _is_input(self, analysis: Analysis, node: Node) -> bool:
        if node.kind == "variable":
            return node.name in _SUPERGLOBALS
        if node.kind == "call":
            return node.name in ("request", "old") and bool(node.arguments)
        if node.kind not in ("method", "static", "property") or not is_request(self._model, analysis, node.receiver):
            return False
        resolution = analysis.resolutions.get(node)
        is_a_field = node.kind == "property" and not (resolution and resolution.found)
        return is_a_field or (node.kind != "property" and node.name in _READS_INPUT)

    def _is_limited(self, analysis: Analysis, node: Node) -> bool:
        return self._is_limited_by_a_rule(analysis, node.name if node.kind == "property" else node.argument(0).text)

    def _is_limited_by_a_rule(self, analysis: Analysis, field: str) -> bool:
        """Whether the function, or its form request, lets the field be only a number or one of a list."""
        types = (node.type.name for node in analysis.code.parts if node.kind == "parameter" and node.type)
        paths = [analysis.path, *(known.path for name in types if (known := self._model.classes.find(name)))]
        rule = re.compile(rb"""['"]%s['"]\s*=>([^\n]*(?:\n(?![^\n]*=>)[^\n]*){0,6})""" % re.escape(field.encode()))
        written = (found for path in paths if path and field for found in rule.findall(self._model.content_of(path)))
        return any(_LIMITS_THE_VALUE.search(rules.decode(errors="replace")) for rules in written)

    def _is_from_the_address(self, analysis: Analysis, variable: Node) -> bool:
        """A parameter that the router or the validator fills with text."""
        parameter, member = _text_parameter(analysis, variable.name), analysis.member
        is_set_again = any(one.kind == "assign" and one.parts[0].name == variable.name for one in analysis.code.walk())
        if not (parameter and member) or is_set_again or _is_checked(analysis, variable.name):
            return False
        if member.name in ("passes", "validate") and "Rules/" in analysis.path:
            return variable.name == "value"
        return any(
            f"{{{variable.name}}}" in route.uri.replace("?", "") and route.action.endswith(f"@{member.name}")
            for route, _ in self._model.graph.routes_by_file.get(analysis.path, ())
        )

    def _is_stored_text(self, analysis: Analysis, node: Node) -> bool:
        if node.kind != "property" or _IS_MARKUP_OR_MADE_BY_CODE.search(node.name):
            return False
        model = self._model
        owner = model.members.model_behind(analysis.type_of(node.receiver))
        column = model.schema.column(eloquent.table_of(model.classes, owner), node.name) if owner else None
        if column is None or column.type not in _TEXT_COLUMNS:
            return False
        is_cast = eloquent.cast_of(model.classes, owner, node.name) is not None
        return not (is_cast or eloquent.accessor_of(model.classes, owner, node.name))


def is_request(model: CodeModel, analysis: Analysis, node: Node) -> bool:
    if node.kind == "class":
        return short(node.name) in ("Request", "Input") and "Http\\Client" not in node.name
    if node.kind == "call":
        return node.name == "request" and not node.arguments
    known = analysis.type_of(node)
    return known.is_class and model.classes.is_a(known.name, "Illuminate\\Http\\Request")


def _variable_in(target: Node) -> str:
    """The `$row` of `$row['name'] = …`."""
    while target.kind == "index" and target.parts:
        target = target.parts[0]
    return target.name if target.kind == "variable" else ""


def _text_parameter(analysis: Analysis, name: str) -> Node | None:
    for node in analysis.code.parts:
        if node.kind == "parameter" and node.name == name:
            return None if node.type and (node.type.is_class or node.type.name in _SAFE_TYPES) else node
    return None


def _is_checked(analysis: Analysis, name: str) -> bool:
    """Whether the function compares the variable with a list or a pattern."""
    checks = ("in_array", "array_key_exists", "preg_match", "is_numeric", "ctype_digit", "ctype_alnum", "startsWith")
    return any(
        node.kind in CALLS and node.name in checks and any(one.name == name for one in node.parts)
        for node in analysis.code.walk()
    )
