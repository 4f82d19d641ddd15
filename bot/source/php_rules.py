"""Finding validation rules, wherever they are written."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from bot.source.facts import Lines, Rule, RuleItem
from bot.source.grammars import capture, parts
from bot.source.php_syntax import MEMBER_CALLS, STRINGS, PhpFile, arguments, items, short

RULE_NAME = re.compile(
    r"(?:accepted|active_url|after\w*|alpha\w*|array|bail|before\w*|between|bool(?:ean)?|confirmed|current_password|date\w*"
    r"|decimal|different|digits\w*|distinct|email|ends_with|exclude\w*|exists|file|filled|gte?|image|in|int(?:eger)?|ip"
    r"|json|lowercase|lte?|max|mime\w+|min|not_in|not_regex|nullable|numeric|present|prohibited\w*|regex|required\w*"
    r"|same|size|sometimes|starts_with|string|timezone|unique|uppercase|url|uuid)(?::|$)"
)
_ABOUT_RULES = re.compile(r"rule|validat", re.IGNORECASE)
_ABOUT_WORDING = re.compile(r"message|attributes|assert|error", re.IGNORECASE)
_CONSTANT = re.compile(r"\d[\d_]*(?: ?\* ?\d[\d_]*){0,4}|['\"]\d+[kmgKMG][bB]['\"]")  # `5 * 1024`, `'2mb'`
DEFAULT_PASSWORD = "(default password)"  # the rule `Password::defaults()`
# Filament's fields by the nature of their value, and for each nature the calls that stand for Laravel's rules.
FILAMENT_FIELDS = {
    **dict.fromkeys(("TextInput", "Textarea", "RichEditor", "MarkdownEditor"), "string"),
    **dict.fromkeys(("FileUpload", "SpatieMediaLibraryFileUpload"), "file"),
    **dict.fromkeys(("Repeater", "Builder", "CheckboxList"), "array"),
    **dict.fromkeys(("Select", "Radio", "ToggleButtons", "ColorPicker", "TagsInput", "SpatieTagsInput"), "in"),
    **dict.fromkeys(("DatePicker", "DateTimePicker", "TimePicker"), "date"),
}
_PRESENCE = {"required": "required", "nullable": "nullable"}
FILAMENT_CALLS = {
    "string": _PRESENCE | {"max": "maxLength", "min": "minLength", "size": "length"},
    "numeric": _PRESENCE
    | {"max": "maxValue", "min": "minValue", "max_digits": "maxLength", "min_digits": "minLength", "digits": "length"},
    "file": _PRESENCE | {"max": "maxSize", "min": "minSize"},
    "array": _PRESENCE | {"max": "maxItems", "min": "minItems"},
    "in": _PRESENCE,
    "date": _PRESENCE,
}
# These would mean nothing else, so they need no telling context.
_UNMISTAKABLE = re.compile(r"(?:max|min|unique|exists|between):")


def read_rules(field: str, value: Node, php: PhpFile, lines: Lines) -> list[Rule]:
    """More than one for a variable that gets its rules in several places."""
    found = (_read_rule(field, source, php, lines) for source in _sources(value, php))
    return [rule for rule in found if rule]


def filament_rule(make: Node, php: PhpFile, lines: Lines) -> Rule | None:
    """The rules in `TextInput::make('name')->required()->maxLength(80)`."""
    component = short(php.field(make, "scope"))
    field = _first_string(make, php)
    if component not in FILAMENT_FIELDS or not field:
        return None
    calls = _chain_from(make)
    names = [php.field(call, "name") for call in calls]
    nature = "numeric" if {"numeric", "integer"} & set(names) else FILAMENT_FIELDS[component]
    meanings = {call: rule for rule, call in FILAMENT_CALLS[nature].items()}
    found = [RuleItem(nature, make.start_byte, make.end_byte)]
    found += [
        _call_item(meanings[name], call, php) for name, call in zip(names, calls, strict=True) if name in meanings
    ]
    label = next((php.field(call, "arguments") for call in calls if php.field(call, "name") == "label"), "")
    end = (calls or [make])[-1].end_byte
    return Rule(field, lines.at(make.start_byte), False, found, chain_end=end, label=label[:120])


def password_policy(call: Node, php: PhpFile, lines: Lines) -> Rule | None:
    """`Password::min(8)` where it sets the default for every form, in `Password::defaults(…)`."""
    outer = call.parent
    while outer and not (outer.type == "scoped_call_expression" and php.field(outer, "name") == "defaults"):
        outer = outer.parent
    if outer is None:
        return None
    return Rule("password", lines.at(call.start_byte), False, [], objects=_object_limits(call, php))


def _first_string(call: Node, php: PhpFile) -> str | None:
    return next((php.string(value) for _, value in arguments(call)), None)


def _chain_from(start: Node) -> list[Node]:
    """The calls that are chained to an expression, in order."""
    calls, node = [], start
    while node.parent and node.parent.type in MEMBER_CALLS and node.parent.named_children[0] == node:
        node = node.parent
        calls.append(node)
    return calls


def _call_item(rule: str, call: Node, php: PhpFile) -> RuleItem:
    """A rule that is written as a call. Its span holds the call, without what that is chained to."""
    start = call.named_children[0].end_byte if call.type in MEMBER_CALLS else call.start_byte
    given = [value for _, value in arguments(call)]
    if not given:
        return RuleItem(rule, start, call.end_byte, is_call=True)
    is_constant = bool(_CONSTANT.fullmatch(php.text(given[0])))
    return RuleItem(f"{rule}:{php.text(given[0])}", start, call.end_byte, dynamic=not is_constant, is_call=True)


def _object_limits(value: Node, php: PhpFile) -> list[RuleItem]:
    """What a rule object says, as in `File::image()->max(1024)` and `Password::defaults()`."""
    while value.type in MEMBER_CALLS:
        value = value.named_children[0]
    if value.type != "scoped_call_expression":
        return []
    owner = short(php.field(value, "scope"))
    is_file = owner in ("File", "ImageFile") or php.field(value, "name") in ("file", "imageFile")
    if not (is_file or "Password" in owner):
        return []
    found = [RuleItem("file", value.start_byte, value.end_byte)] if is_file else []
    for call in (value, *_chain_from(value)):
        name = php.field(call, "name")
        if name in ("min", "max"):
            found.append(_call_item(name, call, php))
        elif name in ("default", "defaults") and not is_file:
            found.append(RuleItem(DEFAULT_PASSWORD, call.start_byte, call.end_byte))
    return found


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
    objects = [item for _, element in items(value) for item in _object_limits(element, php)]
    return Rule(field, lines.at(value.start_byte), is_list, found, objects=objects)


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
