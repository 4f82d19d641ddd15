"""Changing a field's validation rule, and the form that mirrors it."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.edits.operations import CannotError, SetRule
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import insert_after, quoted, remove_item
from bot.laravel.pages import routes_reaching, shown_by
from bot.retrieval.codebase import Codebase
from bot.source.facts import Lines, Rule, RuleItem
from bot.source.literals import encode

_TAKES_PLACE_OF = {"required": "nullable", "nullable": "required"}
_RULE = re.compile(r"[a-z_]+(:.+)?")
_HINT_REACH = 600  # bytes after an input in which its hint stands


def rules_of(codebase: Codebase, path: str, field: str, function: str = "") -> list[Rule]:
    facts = codebase.snapshot.facts(path)
    return [
        rule
        for rule in facts.rules
        if rule.field == field and function in ("", getattr(facts.chunk_at(rule.line), "symbol", ""))
    ]


def item_named(rule: Rule, name: str) -> RuleItem | None:
    return next((item for item in rule.items if item.text.partition(":")[0] == name), None)


def set_rule(workspace: Workspace, operation: SetRule) -> None:
    codebase, path = workspace.codebase, operation.path
    rules = rules_of(codebase, path, operation.field, operation.function)
    if not rules or not _RULE.fullmatch(operation.rule):
        raise CannotError(
            note("rule_invalid", rule=operation.rule) if rules else note("field_unknown", field=operation.field)
        )
    others = [rule for rule in codebase.snapshot.facts(path).rules if rule.field != operation.field]
    if shared := next((rule for rule in rules if any(other.items == rule.items for other in others)), None):
        raise CannotError(note("rule_built", field=operation.field, place=Place(path, shared.line, shared.line)))
    content = workspace.read(path)
    splices = [splice for rule in rules for splice in _edit(content, rule, operation)]
    workspace.splice(path, splices, note("reason_rule", field=operation.field))
    workspace.tell(
        workspace.understood,
        note(
            "understood_rule_off" if operation.remove else "understood_rule", field=operation.field, rule=operation.rule
        ),
    )
    name, _, limit = operation.rule.partition(":")
    earlier = {item.text.partition(":")[2] for rule in rules if (item := item_named(rule, name))} - {limit}
    if name in ("max", "min") and limit:
        _follow_in_forms(workspace, operation, [Place(path, rule.line, rule.line) for rule in rules], earlier)


def _edit(content: bytes, rule: Rule, operation: SetRule) -> list[Splice]:
    name, _, argument = operation.rule.partition(":")
    place = Place(operation.path, rule.line, rule.line)
    same, text = item_named(rule, name), operation.rule
    if same is None and name in ("max", "min") and (same := item_named(rule, "between")):
        low, _, high = same.text.partition(":")[2].partition(",")
        text = f"between:{low},{argument}" if name == "max" else f"between:{argument},{high}"
    if (same and same.dynamic) or (rule.is_chain and (operation.remove or not same or not argument.isdecimal())):
        raise CannotError(note("rule_built", field=rule.field, place=place))
    if operation.remove:
        if same and len(rule.items) == 1:
            return [_written(content, rule, same, "nullable")]
        return (
            [remove_item(content, [(item.start, item.end) for item in rule.items], rule.items.index(same))]
            if same
            else []
        )
    _check_limits(rule, name, argument, place)
    rival = item_named(rule, _TAKES_PLACE_OF.get(name, "?"))
    if same and rival:
        return [remove_item(content, [(item.start, item.end) for item in rule.items], rule.items.index(rival))]
    if target := same or rival:
        return [_written(content, rule, target, text)]
    plain = [item for item in rule.items if item.text and not item.dynamic]
    if name in _TAKES_PLACE_OF or not plain:
        first = rule.items[0]
        if not rule.is_list:
            return [Splice(first.start, first.start, _bare(text) + b"|")]
        separator = content[first.end : rule.items[1].start] if len(rule.items) > 1 else b", "
        return [
            Splice(
                first.start,
                first.start,
                quoted(text, content[first.start :]) + (separator if separator.strip() == b"," else b", "),
            )
        ]
    last = plain[-1]
    if rule.is_list:
        return insert_after(content, (last.start, last.end), quoted(text, content[last.start :]))
    return [Splice(last.end, last.end, b"|" + _bare(text))]


def _bare(text: str) -> bytes:
    """A rule for a string with pipes, which has no way to hold a pipe or, being either kind of string, a quote."""
    if re.search(r"[|'\"$\\]", text):
        raise CannotError(note("rule_invalid", rule=text))
    return encode(text, "php'")


def _written(content: bytes, rule: Rule, item: RuleItem, text: str) -> Splice:
    if rule.is_chain:
        return Splice(item.start, item.end, text.partition(":")[2].encode())
    return Splice(item.start, item.end, quoted(text, content[item.start :]) if rule.is_list else _bare(text))


def _check_limits(rule: Rule, name: str, argument: str, place: Place) -> None:
    other = item_named(rule, {"max": "min", "min": "max"}.get(name, "?"))
    bound = other.text.partition(":")[2] if other else ""
    if (
        other
        and bound.isdecimal()
        and argument.isdecimal()
        and (int(argument) < int(bound) if name == "max" else int(argument) > int(bound))
    ):
        raise CannotError(note("rule_contradicts", rule=f"{name}:{argument}", other=other.text, place=place))


def _follow_in_forms(workspace: Workspace, operation: SetRule, places: list[Place], earlier: set[str]) -> None:
    name, _, limit = operation.rule.partition(":")
    codebase = workspace.base
    for path in _forms(codebase, places):
        content = workspace.read(path)
        found = list(_limits_in_form(content, operation.field, name, earlier, limit))
        wanted = [splice for splice, is_hint in found if operation.with_form and (operation.with_hint or not is_hint)]
        if wanted:
            workspace.splice(path, wanted, note("reason_form", field=operation.field))
        if left := [(splice, is_hint) for splice, is_hint in found if splice not in wanted]:
            line, wording = (
                Lines(content).at(left[0][0].start),
                "remark_form_hint" if left[0][1] else "remark_form_limit",
            )
            workspace.tell(workspace.remarks, note(wording, field=operation.field, place=Place(path, line, line)))


def _forms(codebase: Codebase, places: list[Place]) -> list[str]:
    """The templates that post to these rules, or that the same controller shows."""
    graph = codebase.graph
    routes = routes_reaching(graph, places)
    starts = [
        Place(use.path)
        for route in routes
        for use in graph.symbols.uses("route", route.name or "?")
        if not use.path.endswith(".php") or ".blade." in use.path
    ]
    starts += [Place(handler.path) for route in routes if (handler := graph.handler(route))] + [
        Place(place.path) for place in places
    ]
    return [
        place.path
        for place, distance in shown_by(graph, starts).items()
        if distance <= 3 and place.path.endswith((".blade.php", ".vue", "sx"))
    ]


def _limits_in_form(
    content: bytes, field: str, name: str, earlier: set[str], limit: str
) -> Iterator[tuple[Splice, bool]]:
    """Each limit to change, and whether it stands in a hint."""
    names_field = rb"""(?:name|id|model[\w.]*)=["'](?:\w+\.)?""" + re.escape(field.encode()) + rb"""["']"""
    for tag in (
        re.finditer(rb"""<[\w.:-]+(?:[^<>"']|"[^"]*+"|'[^']*+'|(?<=[-=])>)*+>""", content)
        if field.encode() in content
        else ()
    ):
        attribute = re.search(name.encode() + rb"""(?:-?length)?=["'{]?(\d+)""", tag[0], re.IGNORECASE)
        if not re.search(names_field, tag[0]):
            continue
        if attribute and attribute[1].decode() != limit:
            yield Splice(tag.start() + attribute.start(1), tag.start() + attribute.end(1), limit.encode()), False
        following = re.split(
            rb"<(?:input|textarea|select|label)\b|\bname=", content[tag.end() : tag.end() + _HINT_REACH]
        )[0]
        for hint in re.finditer(rb"(?<![\w\"'=.-])\d+(?= [A-Za-z]|<)", following):
            if hint[0].decode() in earlier:
                yield Splice(tag.end() + hint.start(), tag.end() + hint.end(), limit.encode()), True
