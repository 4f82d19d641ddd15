"""The spots in a PHP file."""

import re
from typing import NamedTuple

from bot.code.registrations import is_timing
from bot.php.declarations import unpacked
from bot.php.nodes import CALLS, Node
from bot.php.reading import read_unit
from bot.source.php_syntax import short
from bot.spots.shapes import Chain, Link, Spots, Value

LONGEST_CODE = 400
ORDERS = ("orderBy", "orderByDesc", "latest", "oldest", "sortBy", "sortByDesc", "defaultSort", "inRandomOrder")
FETCHES = ("get", "paginate", "simplePaginate", "cursorPaginate", "limit", "take")
TIME_STEP = re.compile(r"(add|sub)(Second|Minute|Hour|Day|Week|Month|Year)s?")
# Status codes, positions in strings, and limits that are validation rules.
_TAKES_NO_SETTING = frozenset(
    """abort abort_if abort_unless response json setstatuscode redirect nocontent substr mb_substr str_repeat explode
    chmod mkdir exit random maxlength minlength maxvalue minvalue columns columnspan view make array_fill""".split()
)
_NUMBER_IN_A_STRING = re.compile(
    r"throttle:(?P<rate>\d+)|--(?P<option>[\w-]+)=(?P<given>\d+)|^(?P<own>\d+)(?P<unit>m?s|,\d+|)$"
)
_WORD = re.compile(r"[\w#/.+-]{2,60}")
_NO_SETTING = re.compile(r"(?i)(\b|_)(port|id|status|code|version|sort|order|position|priority)$")
_PASSES_ON = ("env", "intval", "max", "min", "input", "get", "integer", "query", "setting")


class _Around(NamedTuple):
    """What is known of a node from those above it."""

    function: str
    statement: Node
    name: str = ""
    call: Node | None = None
    position: int = 0
    is_listed: bool = False


def php_spots(path: str, content: bytes) -> Spots:
    unit, finder = read_unit(path, content), _Finder(content)
    functions = [*unit.functions, *(method for info in unit.classes for method in info.methods.values())]
    for function, code in (("", unit.code), *((one.name, one.code) for one in functions)):
        node = unpacked(code)
        finder.visit(node, _Around(function, node))
    for info in unit.classes:
        for member in (*info.constants.values(), *info.properties.values()):
            node = unpacked(member.code)
            finder.visit(node, _Around("", node, member.name))
    return finder.spots


class _Finder:
    def __init__(self, content: bytes) -> None:
        self._content, self.spots = content, Spots([], [])

    def _source(self, start: int, end: int) -> str:
        return self._content[start : min(end, start + LONGEST_CODE)].decode(errors="replace")

    def _code(self, around: _Around, near: int) -> str:
        statement = around.statement
        return self._source(max(statement.start, near - LONGEST_CODE * 3 // 4), statement.end)

    def visit(self, node: Node, around: _Around) -> None:
        if _is_a_number(node) or (node.kind == "constant" and node.name.lower() in ("true", "false")):
            self._add(node.start, node.end, node.line, around)
        elif node.kind == "string":
            self._string(node, around)
        elif node.kind == "class_constant" and node.name != "class":
            if node.receiver.name.endswith("\\Color"):
                self._add(node.name_start, node.end, node.line, around, unit="Color")
        elif node.kind in CALLS:
            self._chain(node.chain(), around)
        elif node.kind != "index":
            for part in node.parts:
                if not (node.kind == "item" and part is not node.parts[-1]):
                    self.visit(part, _within(node, part, around))

    def _add(self, start: int, end: int, line: int, around: _Around, unit: str = "") -> None:
        call, text = around.call, self._source(start, end)
        if (text == "0" and not around.name) or (call and call.name.lower() in _TAKES_NO_SETTING):
            return
        if text[:1].isdigit() and _NO_SETTING.search(around.name):
            return
        name = (short(call.class_name) or call.name) if call else ""
        where = (start, end, line, around.name, around.function, self._code(around, start))
        self.spots.values.append(Value(*where, text, name, around.position, unit, call.name_start if call else 0))

    def _string(self, node: Node, around: _Around) -> None:
        if self._content[node.start + 1 : node.end - 1] != node.name.encode() or not node.name.isascii():
            return
        start = node.start + 1
        if found := _NUMBER_IN_A_STRING.search(node.name):
            group = next(group for group in ("rate", "given", "own") if found[group])
            unit = found["option"] or found["unit"] or ""
            if group == "rate" or unit.startswith(","):
                unit = "per " + "".join(re.findall(r"^,(\d+)", node.name[found.end(group) :]))
            self._add(start + found.start(group), start + found.end(group), node.line, around, unit)
        elif _WORD.fullmatch(node.name) and _may_be_a_choice(around):
            self._add(start, node.end - 1, node.line, around, unit="text")

    def _chain(self, nodes: list[Node], around: _Around) -> None:
        calls = [node for node in nodes if node.kind in CALLS]
        kind = _kind_of(nodes[0], calls)
        if kind in ("component", "task"):
            subject = calls[0].argument(0) if kind == "component" else _task_of(calls)
            named = subject.text or short(subject.class_name) or self._source(subject.start, subject.end)
            around = around._replace(name=named, statement=nodes[-1])
        if kind:
            self._add_chain(kind, nodes, calls, around)
        # What `config('key', 30)` falls back on is not in use.
        for call in (call for call in calls if call.name != "config"):
            if TIME_STEP.fullmatch(call.name) and not call.arguments:
                self._add(call.end - 1, call.end - 1, call.line, around._replace(call=call, position=0))
            passes_on = call.name in _PASSES_ON and around.call is not None and len(calls) <= 2
            for position, argument in enumerate(call.arguments):
                inner = around._replace(call=call, position=position, is_listed=False)
                if passes_on:
                    inner = around
                elif call.name in _PASSES_ON and position:
                    inner = inner._replace(name=f"{around.name} {call.argument(0).text}".strip())
                self.visit(argument, inner)
        if nodes[0].kind not in CALLS:
            self.visit(nodes[0], around)

    def _add_chain(self, kind: str, nodes: list[Node], calls: list[Node], around: _Around) -> None:
        first, last = nodes[0], nodes[-1]
        head = short(first.receiver.name) if first.kind in ("static", "new") else first.name
        links = [
            Link(
                call.name,
                [self._source(argument.start, argument.end) for argument in call.arguments],
                call.start if call.kind == "call" else call.receiver.end,
                call.name_start,
                call.end,
            )
            for call in calls
        ]
        where = (last.start, last.end, first.line, around.name, around.function, self._code(around, last.start))
        self.spots.chains.append(Chain(*where, kind, head, links, around.is_listed))


def _is_a_number(node: Node) -> bool:
    return node.kind == "number" or (
        node.kind == "operator" and node.name == "*" and all(map(_is_a_number, node.parts))
    )


def _may_be_a_choice(around: _Around) -> bool:
    """A string with a name of its own, or a default. Most other strings are keys and columns."""
    call = around.call
    if call is None:
        return bool(around.name) and not around.is_listed
    is_a_fallback = call.name in _PASSES_ON and around.position > 0
    return is_a_fallback or call.name.lower().endswith(("default", "icon", "color", "colors"))


def _within(parent: Node, part: Node, around: _Around) -> _Around:
    if parent.kind == "block":
        return _Around(around.function, part, around.name if around.call else "")
    if parent.kind == "array":
        return around._replace(is_listed=len(part.parts) == 1)
    if parent.kind == "item" and len(parent.parts) == 2 and (key := parent.parts[0].text):
        is_nested = around.statement.kind == "item"
        call = around.call if around.call and around.call.name == "colors" else None
        return _Around(around.function, parent, f"{around.name} {key}" if is_nested else key, call)
    if parent.kind == "assign":
        return around._replace(name=parent.parts[0].name, call=None)
    if parent.kind == "parameter":
        return _Around(around.function, parent, parent.name)
    if parent.kind == "named":
        return around._replace(name=f"{around.name} {parent.name}".strip())
    if parent.kind == "return" and not around.call and part.kind not in CALLS:
        return around._replace(name=around.name or around.function)
    if parent.kind == "operator" and parent.name in ("<", ">", "<=", ">="):
        other = parent.parts[0] if part is parent.parts[-1] else parent.parts[-1]
        compared = " ".join(node.name for node in other.walk() if node.name.isidentifier() and not node.is_this)
        return around._replace(name=compared, call=parent, statement=parent)
    if parent.kind == "operator" and parent.name not in ("??", "?:"):
        return around._replace(name="", call=None)
    return around


def _kind_of(first: Node, calls: list[Node]) -> str:
    names = [call.name for call in calls]
    if first.kind == "static" and first.name == "make" and "Filament\\" in first.receiver.name:
        return "component"
    if first.kind == "variable" and first.name == "table" and "columns" in names:
        return "table"
    is_timed = any(is_timing(call) or call.name == "at" for call in calls[1:])
    if is_timed and any(name in ("command", "job", "call", "exec") for name in names):
        return "task"
    is_fetched = any(call.name in FETCHES and call.argument(0).kind != "string" for call in calls)
    return "query" if any(name in ORDERS for name in names) or (is_fetched and first is not calls[-1]) else ""


def _task_of(calls: list[Node]) -> Node:
    return next(call for call in calls if call.name in ("command", "job", "call", "exec")).argument(0)
