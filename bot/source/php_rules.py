"""Finding validation rules, wherever they are written."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from bot.source.facts import Lines, Rule, RuleItem
from bot.source.grammars import capture, parts
from bot.source.php_syntax import MEMBER_CALLS, STRINGS, PhpFile, arguments, items

RULE_NAME = re.compile(
    r"(?:accepted|active_url|after\w*|alpha\w*|array|bail|before\w*|between|bool(?:ean)?|confirmed|current_password|date\w*"
    r"|decimal|different|digits\w*|distinct|email|ends_with|exclude\w*|exists|file|filled|gte?|image|in|int(?:eger)?|ip"
    r"|json|lowercase|lte?|max|mime\w+|min|not_in|not_regex|nullable|numeric|present|prohibited\w*|regex|required\w*"
    r"|same|size|sometimes|starts_with|string|timezone|unique|uppercase|url|uuid)(?::|$)"
)
_ABOUT_RULES = re.compile(r"rule|validat", re.IGNORECASE)
_ABOUT_WORDING = re.compile(r"message|attributes|assert|error", re.IGNORECASE)
_FILAMENT_LIMITS = {"maxLength": "max", "minLength": "min", "maxValue": "max", "minValue": "min"}
# These would mean nothing else, so they need no telling context.
_UNMISTAKABLE = re.compile(r"(?:max|min|unique|exists|between):")


def read_rules(field: str, value: Node, php: PhpFile, lines: Lines) -> list[Rule]:
    """More than one for a variable that gets its rules in several places."""
    found = (_read_rule(field, source, php, lines) for source in _sources(value, php))
    return [rule for rule in found if rule]


def filament_rule(make: Node, php: PhpFile, lines: Lines) -> Rule | None:
    """The limits in `TextInput::make('name')->maxLength(80)`. Each item spans only its number."""
    found, call = [], make
    while call.parent and call.parent.type in MEMBER_CALLS and call.parent.named_children[0] == call:
        call = call.parent
        name = _FILAMENT_LIMITS.get(php.field(call, "name"))
        for _, value in arguments(call)[:1] if name else ():
            found.append(RuleItem(f"{name}:{php.text(value)}", *value.byte_range, dynamic=value.type != "integer"))
    field = next((php.string(value) for _, value in arguments(make)), None) if found else None
    return Rule(field, lines.at(make.start_byte), False, found, is_chain=True) if field else None


def _sources(value: Node, php: PhpFile) -> list[Node]:
    if value.type != "variable_name" or not _ABOUT_RULES.search(php.text(value)):
        return [value]
    function: Node | None = value
    while function and function.type != "method_declaration":
        function = function.parent
    assignments = (
        capture("php", "(assignment_expression) @found", function).get("found", [])
        if function and php.content.startswith(b"<?php")
        else []
    )
    return [parts(node)[-1] for node in assignments if php.field(node, "left") == php.text(value)]


def _read_rule(field: str, value: Node, php: PhpFile, lines: Lines) -> Rule | None:
    is_list = value.type == "array_creation_expression"
    found = _listed(value, php) if is_list else _piped(value, php)
    if not any(RULE_NAME.match(item.text) for item in found):
        return None
    if not (any(_UNMISTAKABLE.match(item.text) for item in found) or _in_validation(value, php)):
        return None
    return Rule(field, lines.at(value.start_byte), is_list, found)


def _listed(array: Node, php: PhpFile) -> list[RuleItem]:
    found = []
    for key, value in items(array):
        if key:
            return []
        opening = next(php.literals(value), None) if value.type != "array_creation_expression" else None
        text = php.string(value)
        known = opening.value if opening and opening.dynamic else ""
        found.append(RuleItem(text or known, value.start_byte, value.end_byte, dynamic=text is None))
    return found


def _piped(value: Node, php: PhpFile, continues: bool = False) -> list[RuleItem]:
    if php.field(value, "operator") == ".":
        left, right = parts(value)
        return _piped(left, php, continues=True) + _piped(right, php, continues)
    if php.field(value, "function") == "sprintf" and (given := arguments(value)):
        return [replace(item, dynamic=item.dynamic or "%" in item.text) for item in _piped(given[0][1], php)]
    if value.type not in STRINGS:
        return []
    start, end = value.start_byte + 1, value.end_byte - 1
    return [
        RuleItem(
            piece[0].decode(errors="replace"),
            piece.start(),
            piece.end(),
            dynamic=(continues and piece.end() == end) or (value.type != "string" and b"$" in piece[0]),
        )
        for piece in re.compile(rb"[^|]+").finditer(php.content, start, end)
    ]


def _in_validation(value: Node, php: PhpFile) -> bool:
    node = value.parent
    while node:
        name = ""
        if node.type in (*MEMBER_CALLS, "method_declaration", "function_definition", "property_element"):
            name = php.field(node, "name")
        elif node.type == "scoped_call_expression":
            name = php.field(node, "scope") + php.field(node, "name")
        elif node.type in ("assignment_expression", "function_call_expression", "const_element", "attribute"):
            name = php.text(node.named_children[0])
        if _ABOUT_WORDING.search(name):
            return False
        if _ABOUT_RULES.search(name):
            return True
        node = node.parent
    return False
