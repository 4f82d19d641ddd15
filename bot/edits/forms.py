"""Keeping a form in step with the validation of its field: attributes, checks in scripts, and hints."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.notes import Place, note
from bot.edits.workspace import Splice, Workspace
from bot.laravel.pages import routes_reaching, shown_by
from bot.retrieval.codebase import Codebase
from bot.source.facts import Lines
from bot.source.selection import is_test

HINT_REACH = 600  # bytes after an input in which its hint stands
FARTHEST_PARTIAL = 3
_TAG = re.compile(rb"""<[\w.:-]+(?:[^<>"'{]|"[^"]*+"|'[^']*+'|\{(?:[^{}]|\{[^{}]*+\})*+\}|(?<=[-=])>)*+>""")
_NEXT_FIELD = re.compile(rb"<(?:input|textarea|select|label)\b|\bname=|model[\w.]*=", re.IGNORECASE)
_REQUIRED = re.compile(rb"""(?<!\s)\s++:?required(?:=(?:["'](?:true|required|)["']|\{true\}))?(?=[\s/>])""")
_NOT_REQUIRED = re.compile(rb"""required=["'{](false)["'}]""")
_ACCEPT = re.compile(rb"""(?<=\s)accept=["'][^"'*{]++(?=["'])""")
_FRONT_END = (".blade.php", ".vue", ".jsx", ".tsx", ".js", ".ts", ".twig")


class StatedLimit(NamedTuple):
    start: int
    end: int
    value: int
    is_attribute: bool


def follow_limit(
    workspace: Workspace, rules: list[Place], field: str, bound: str, earlier: set[int], limit: int, is_asked: bool
) -> None:
    """Change each limit in the field's forms that agreed with the old rule, and name an attribute that did not."""
    for path in forms_of(workspace.base, rules):
        content, splices = workspace.read(path), []
        for stated in _stated_limits(content, field, bound):
            if stated.value == limit:
                continue
            if stated.value in earlier or (stated.is_attribute and is_asked):
                splices.append(Splice(stated.start, stated.end, b"%d" % limit))
            elif stated.is_attribute:
                line = Lines(content).at(stated.start)
                workspace.tell(workspace.remarks, note("remark_form_limit", field=field, place=Place(path, line, line)))
        if splices:
            workspace.splice(path, splices, note("reason_form", field=field))


def follow_presence(workspace: Workspace, rules: list[Place], field: str, is_required: bool) -> None:
    """Put `required` on the field's inputs, or take it off: a browser would else still refuse an empty one."""
    for path in forms_of(workspace.base, rules):
        content, splices = workspace.read(path), []
        for tag in inputs_of(content, field):
            present, denied = _REQUIRED.search(content, *tag.span()), _NOT_REQUIRED.search(content, *tag.span())
            if present and not is_required:
                splices.append(Splice(*present.span(), b""))
            elif is_required and denied:
                splices.append(Splice(*denied.span(1), b"true"))
            elif is_required and b"required" not in tag[0]:
                end = tag.start() + len(tag[0].rstrip(b"/> \t\r\n"))
                splices.append(Splice(end, end, b" required"))
        if splices:
            workspace.splice(path, splices, note("reason_form", field=field))


def follow_type(workspace: Workspace, rules: list[Place], field: str, extension: str) -> None:
    """Add a type of file to the `accept` of the field's inputs: a browser would else not offer such files."""
    for path in forms_of(workspace.base, rules):
        content = workspace.read(path)
        lists = (_ACCEPT.search(content, *tag.span()) for tag in inputs_of(content, field))
        splices = [
            Splice(one.end(), one.end(), f",.{extension}".encode())
            for one in lists
            if one and extension.encode() not in one[0]
        ]
        if splices:
            workspace.splice(path, splices, note("reason_form", field=field))


def forms_of(codebase: Codebase, rules: list[Place]) -> list[str]:
    """The templates and scripts that send to these rules, or that the same class shows."""
    graph = codebase.graph
    routes = routes_reaching(graph, rules)
    senders = [use.path for route in routes for use in graph.symbols.uses("route", route.name or "?")]
    starts = [Place(path) for path in senders if path.endswith(_FRONT_END)]
    starts += [Place(place.path) for place in rules]
    for route in routes:
        handler = graph.handler(route)
        if handler is None:
            continue
        # The form of `store` is shown by `create`; that of `update` by `edit`.
        class_name, _, method = route.action.partition("@")
        showing = graph.symbols.method(class_name, {"store": "create", "update": "edit"}.get(method, "?"))
        if showing:
            starts.append(Place(showing[0], showing[1].first_line, showing[1].last_line))
        elif route.methods != ["GET"] and "api" not in route.middleware:
            starts.append(Place(handler.path))
    return [
        place.path
        for place, distance in shown_by(graph, starts).items()
        if distance <= FARTHEST_PARTIAL and place.path.endswith(_FRONT_END) and not is_test(place.path)
    ]


def inputs_of(content: bytes, field: str) -> list[re.Match[bytes]]:
    name = re.escape(field.rpartition(".")[2].encode())
    names_it = re.compile(rb"""(?:\bname|\bid|model[\w.]*|\bvalue)=["'{](?:\w+\.)*%s["'}]""" % name)
    if not names_it.search(content):
        return []
    tags = (tag for tag in _TAG.finditer(content) if names_it.search(tag[0]))
    return [tag for tag in tags if not re.match(rb"<[\w.:-]*(label|error|form\b)", tag[0], re.IGNORECASE)]


def _stated_limits(content: bytes, field: str, bound: str) -> Iterator[StatedLimit]:
    def stated(number: re.Match[bytes], is_attribute: bool) -> StatedLimit:
        return StatedLimit(*number.span(1), int(number[1]), is_attribute)

    attribute = re.compile(rb"""(?<![\w-])%s(?:-?length)?=["'{]?(\d+)""" % bound.encode(), re.IGNORECASE)
    hint = re.compile(rb"""(?<![\w"'=.:-])(\d+)(?= [A-Za-z]|<|\s*\n)""")
    for tag in inputs_of(content, field):
        yield from (stated(number, is_attribute=True) for number in attribute.finditer(content, *tag.span()))
        following = _NEXT_FIELD.search(content, tag.end(), tag.end() + HINT_REACH)
        end = following.start() if following else tag.end() + HINT_REACH
        yield from (stated(number, is_attribute=False) for number in hint.finditer(content, tag.end(), end))
    name = re.escape(field.rpartition(".")[2].encode())
    # `form.title.length > 80`, and a schema's `title: z.string().max(80)` or `title: { max: maxLength(80) }`.
    comparison = rb"\b%s(?:\.value|\.trim\(\))?\??\.length\s*(?:[<>]=?|\}\}? ?/)\s*(\d+)" % name
    schema = rb"\b%s\s*:[^\n]{0,120}?\b%s(?:Length)?\((\d+)" % (name, bound.encode())
    for check in (comparison, schema):
        yield from (stated(number, is_attribute=False) for number in re.finditer(check, content))
