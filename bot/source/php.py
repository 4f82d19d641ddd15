"""The facts of PHP code: a PHP file, or the code inside a Blade template."""

import re

import inflection
from msgspec.structs import replace
from tree_sitter import Node

from bot.source import php_calls
from bot.source.catalogs import php_entries, returned_array
from bot.source.chunks import declaration, named
from bot.source.facts import Chunk, ClassDef, Entry, Facts, Lines, Ref, Text
from bot.source.grammars import capture, parse, parts
from bot.source.literals import decode
from bot.source.php_calls import Takes
from bot.source.php_rules import filament_rule, password_policy, read_rules
from bot.source.php_syntax import MEMBER_CALLS, NAMES, PLAIN_PARTS, STRINGS, PhpFile, arguments, items, short

_QUERY = """
[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration)] @class
[(method_declaration) (function_definition)] @function
(function_call_expression) @call
(scoped_call_expression) @static
[(member_call_expression) (nullsafe_member_call_expression)] @method
[(object_creation_expression) (attribute)] @new
(class_constant_access_expression) @constant
(named_type) @type
[(base_clause) (class_interface_clause) (use_declaration)] @bases
(property_element) @property
[(string) (encapsed_string) (heredoc_body) (nowdoc_body)] @string
"""
_COMPARISONS = ("==", "===", "!=", "!==", "<>")
_PASSES_ON = ("binary_expression", "conditional_expression", "parenthesized_expression", "heredoc", "nowdoc")
_NAME_LIKE = re.compile(r"[\w:/-]+(\.|::)[\w./-]+")
_LETTER = re.compile(r"[^\W\d_]")
KEY_ROLE = "(key)"
COMPARED_ROLE = "(compared)"


def php_facts(content: bytes, lines: Lines, is_catalog: bool) -> Facts:
    root = parse("php", content)
    facts, php = Facts(), PhpFile(root, content)
    array = returned_array(root)
    if array:
        facts.entries = list(php_entries(array, php, lines))
    if is_catalog:
        facts.texts = _built_texts(root, php, lines, facts.entries)
        return facts
    PhpReader(php, lines, facts).read("php", root)
    if array:
        for key, value in items(array):
            if key and value.parent:
                facts.chunks.append(declaration("section", php.string(key) or "", value.parent, content, lines))
    elif not facts.classes:
        facts.chunks += filter(None, (_closure_chunk(statement, php, lines) for statement in root.named_children))
    return facts


def _built_texts(root: Node, php: PhpFile, lines: Lines, entries: list[Entry]) -> list[Text]:
    """The pieces of the values that are joined strings or heredocs, each with its key as its role."""
    found = Facts()
    for entry in (entry for entry in entries if entry.text is None and not entry.is_array):
        first = len(found.texts)
        PhpReader(php, lines, found).read("php", root.descendant_for_byte_range(entry.start, entry.end) or root)
        found.texts[first:] = [replace(text, role=entry.key) for text in found.texts[first:]]
    return found.texts


def _closure_chunk(statement: Node, php: PhpFile, lines: Lines) -> Chunk | None:
    """A route group, a Pest test or a console command, named by its first string."""
    source = php.text(statement)
    if statement.type != "expression_statement" or not re.search(r"\b(function|fn) *\(", source):
        return None
    title = re.search(r"(['\"])(.*?)\1", source.partition("\n")[0])
    return declaration("function", title[2] if title else "", statement, php.content, lines)


class PhpReader:
    def __init__(self, php: PhpFile, lines: Lines, facts: Facts) -> None:
        self.php, self.lines, self.facts = php, lines, facts
        self._names: set[int] = set()  # where the strings start that are names, and so not screen text

    def read(self, grammar: str, root: Node) -> None:
        found = capture(grammar, _QUERY, root)
        # Strings come last: by then it is known which of them are names.
        for kind in (
            "class",
            "function",
            "call",
            "static",
            "method",
            "new",
            "constant",
            "type",
            "bases",
            "property",
            "string",
        ):
            handle = getattr(self, f"_on_{kind}")
            for node in found.get(kind, ()):
                handle(node)

    def _ref(self, kind: str, name: str, node: Node, via: str) -> None:
        self.facts.refs.append(Ref(kind, name, node.start_byte, node.end_byte, self.lines.at(node.start_byte), via))

    def _class_ref(self, node: Node, via: str) -> str:
        name = self.php.class_name(node) if node.type in NAMES else ""
        if name not in ("", "self", "static", "parent"):
            self._ref("class", name, node, via)
        return name

    def _on_class(self, node: Node) -> None:
        php = self.php
        self.facts.chunks.append(named("class", node, php.content, self.lines))
        members = [*node.named_children, *parts(node.child_by_field_name("body"))]
        clauses = [member for member in members if member.type in ("base_clause", "use_declaration")]
        bases = [php.class_name(name) for clause in clauses for name in parts(clause) if name.type in NAMES]
        table = re.search(rb"\$table\s*=\s*['\"](\w+)", php.content[node.start_byte : node.end_byte])
        line = self.lines.at((node.child_by_field_name("name") or node).start_byte)
        self.facts.classes.append(ClassDef(php.declared_name(node), line, bases, table[1].decode() if table else ""))

    def _on_function(self, node: Node) -> None:
        self.facts.chunks.append(named("function", node, self.php.content, self.lines))
        # `passwordRules()` returns the rules of one field, for whoever validates it.
        if field := re.fullmatch(r"(?:get)?(\w+?)(?:Validation)?Rules?", self.php.field(node, "name")):
            for statement in parts(node.child_by_field_name("body")):
                for value in parts(statement) if statement.type == "return_statement" else ():
                    self._rule(inflection.underscore(field[1]), value)

    def _on_call(self, node: Node) -> None:
        name = self.php.field(node, "function").lstrip("\\")
        if (
            self.php.content[node.start_byte - 1] == ord("@")
            and node.parent
            and node.parent.type == "expression_statement"
        ):
            name = "@" + name
        table = php_calls.DIRECTIVES if name.startswith("@") else php_calls.FUNCTIONS
        self._take(node, table.get(name.lstrip("@"), ()), name)
        if name.lstrip("@") in php_calls.DEBUG_CALLS:
            self._ref("debug", name, node, name)

    def _on_static(self, node: Node) -> None:
        method = self.php.field(node, "name")
        via = f"{short(self._class_ref(node.named_children[0], method))}::{method}"
        self._take(node, php_calls.STATIC_METHODS.get(via, ()), via)
        if method == "make" and (rule := filament_rule(node, self.php, self.lines)):
            self.facts.rules.append(rule)
        if method == "min" and "Password" in via and (rule := password_policy(node, self.php, self.lines)):
            self.facts.rules.append(rule)
        if via in ("Event::listen", "Gate::policy") and len(given := arguments(node)) == 2:
            self._pair(given[0][1], given[1][1])

    def _on_method(self, node: Node) -> None:
        name = self.php.field(node, "name")
        if takes := php_calls.METHODS.get(name):
            receiver = self.php.field(node, "object")[-40:]
            self._take(node, tuple(t for t in takes if not t.receiver or t.receiver.search(receiver)), f"->{name}")

    def _on_new(self, node: Node) -> None:
        name = short(self._class_ref(node.named_children[0], "new")) if node.named_child_count else ""
        for position, (label, value) in enumerate(arguments(node) if name in php_calls.CONSTRUCTORS else ()):
            if self.php.text(label) in php_calls.CONSTRUCTORS[name] or (not label and position == 0):
                self._names_in(value, Takes("view", optional=True), name)
        if name in ("Validate", "Rule") and node.type == "attribute" and (given := arguments(node)):
            field = re.compile(rb"\]\s*(?:#\[.*\]\s*)*public[^$;]*\$(\w+)").match(self.php.content, node.end_byte)
            if field:
                self._rule(field[1].decode(), given[0][1])

    def _on_constant(self, node: Node) -> None:
        key = self._key_of(node)
        self._class_ref(node.named_children[0], f"=>{key}" if key else "::" + self.php.text(node.named_children[-1]))
        if key == KEY_ROLE and node.parent:
            self._pair(node, parts(node.parent)[-1])

    def _pair(self, subject: Node, handlers: Node) -> None:
        """An event and its listeners, or a model and its policy."""
        name = self.php.class_constant(subject)
        for node in [value for _, value in items(handlers)] or [handlers]:
            if name and (handler := self.php.class_constant(node)):
                self._ref("handled", name, node, handler)

    def _on_type(self, node: Node) -> None:
        self._class_ref(node.named_children[0], "type")

    def _on_bases(self, node: Node) -> None:
        for name in node.named_children:
            self._class_ref(name, "extends")

    def _on_property(self, node: Node) -> None:
        name, value = self.php.field(node, "name"), node.child_by_field_name("default_value")
        if value and name in php_calls.VIEW_PROPERTIES:
            self._names_in(value, Takes("view", optional=True), name)

    def _take(self, call: Node, all_takes: tuple[Takes, ...], via: str) -> None:
        for takes in all_takes:
            values = [value for _, value in arguments(call)]
            for value in values if takes.position < 0 else values[takes.position : takes.position + 1]:
                self._names_in(value, takes, via)

    def _names_in(self, value: Node, takes: Takes, via: str) -> None:
        if value.type == "array_creation_expression" and takes.kind == "view":
            candidates = [literal for _, item in items(value) for literal in self.php.literals(item)]
        else:
            candidates = list(self.php.literals(value))
        for name, start, end, dynamic in candidates:
            if takes.optional and dynamic and not name:
                continue
            if takes.kind == "url" and not name.startswith("/") and via not in ("url", "redirect"):
                continue
            # `->text('Hello')` and `->links()` are far more often something else.
            if takes.kind == "view" and takes.optional and via.startswith("->") and not _NAME_LIKE.fullmatch(name):
                continue
            self._names.add(start)
            self.facts.refs.append(
                Ref(takes.kind, name, start, end, self.lines.at(start), via, dynamic, takes.optional)
            )

    def _key_of(self, node: Node) -> str:
        """KEY_ROLE for an array's key; for its value, that key."""
        parent = node.parent
        if parent is None or parent.type != "array_element_initializer" or len(sides := parts(parent)) != 2:
            return ""
        return KEY_ROLE if sides[0] == node else self.php.string(sides[0]) or ""

    def _rule(self, field: str, value: Node) -> None:
        for rule in read_rules(field, value, self.php, self.lines):
            self.facts.rules.append(rule)
            self._names.update(item.start + rule.is_list for item in rule.items)

    def _on_string(self, node: Node) -> None:
        parent = node.parent
        if parent is None or node.start_byte + 1 in self._names:
            return
        role = self._role(node, parent)
        if role == KEY_ROLE:
            holder = parent.parent if parent.type == "subscript_expression" else parent
            if holder and holder.type in ("array_element_initializer", "assignment_expression"):
                value = parts(holder)[-1]
                if value != parent and (field := self.php.string(node)):
                    self._rule(field, value)
            return
        if role in php_calls.VIEW_PROPERTIES and _NAME_LIKE.fullmatch(self.php.string(node) or ""):
            self._names_in(node, Takes("view", optional=True), role)
            return
        is_quoted = node.type in STRINGS
        syntax = self.php.string_syntax(node) if is_quoted else node.type.removesuffix("_body")
        edges = [node.start_byte + is_quoted]
        for part in node.named_children if syntax in ('php"', "heredoc") else ():
            if part.type not in PLAIN_PARTS:
                braced = self.php.content[part.start_byte - 1] == ord("{")
                edges += [part.start_byte - braced, part.end_byte + braced]
        edges.append(node.end_byte - is_quoted)
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            text = decode(self.php.content[start:end], syntax)
            if _LETTER.search(text):
                self.facts.texts.append(Text(text, start, end, self.lines.at(start), syntax, role))

    def _role(self, node: Node, parent: Node) -> str:
        """What receives the string."""
        php = self.php
        while parent.type in _PASSES_ON and parent.parent:
            if php.field(parent, "operator") in _COMPARISONS:
                return COMPARED_ROLE + php.text(parent)[:80]
            node, parent = parent, parent.parent
        kind = parent.type
        if kind == "subscript_expression":
            return KEY_ROLE
        if kind in ("match_condition_list", "case_statement"):
            return COMPARED_ROLE
        if kind == "array_element_initializer":
            key, array = self._key_of(node), parent.parent
            return key or (self._role(array, array.parent) if array and array.parent else "")
        if kind == "argument" and php.field(parent, "name") in ("view", "route"):
            return php.field(parent, "name")
        if kind == "argument" and parent.parent and (call := parent.parent.parent):
            if call.type in MEMBER_CALLS:
                return php.field(call, "name") + "()"
            callee = php.text(call.named_children[0])
            return (f"{callee}::{php.field(call, 'name')}" if call.type == "scoped_call_expression" else callee)[
                -40:
            ] + "()"
        if kind in ("assignment_expression", "property_element", "const_element", "enum_case"):
            return php.text(parent.named_children[0])[-40:]
        return ""
