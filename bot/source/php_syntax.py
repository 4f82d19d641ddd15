"""Reading PHP's syntax tree: names, literals and arguments."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.source.grammars import parts, text_of
from bot.source.literals import decode

STRINGS = ("string", "encapsed_string")
NAMES = ("name", "qualified_name", "relative_scope")
MEMBER_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
CLOSURES = ("anonymous_function", "arrow_function")
PLAIN_PARTS = ("string_content", "escape_sequence")


class Literal(NamedTuple):
    value: str
    start: int
    end: int
    dynamic: bool = False


class PhpFile:
    """One file's bytes, and the namespace and imports that its class names depend on."""

    def __init__(self, root: Node, content: bytes) -> None:
        self.content = content
        self.namespace = ""
        self._imports: dict[str, str] = {}
        self.imported: list[tuple[str, Node]] = []  # each imported class, and where its name is written
        self._read_imports(root)

    def _read_imports(self, block: Node) -> None:
        for node in block.named_children:
            if node.type == "namespace_definition":
                self.namespace = self.text(node.child_by_field_name("name"))
                if body := node.child_by_field_name("body"):
                    self._read_imports(body)
            elif node.type == "namespace_use_declaration":
                group = node.child_by_field_name("body")
                prefix = self.text(node.named_children[0]) + "\\" if group else ""
                for clause in parts(group or node):
                    if clause.type == "namespace_use_clause" and not clause.child_by_field_name("type"):
                        name = (prefix + self.text(clause.named_children[0])).lstrip("\\")
                        alias = self.text(clause.child_by_field_name("alias")) or short(name)
                        self._imports[alias.lower()] = name
                        self.imported.append((name, clause.named_children[0]))

    def add_import(self, name: str, alias: str) -> None:
        self._imports[(alias or short(name)).lower()] = name

    def text(self, node: Node | None) -> str:
        return text_of(node, self.content)

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def declared_name(self, node: Node) -> str:
        return f"{self.namespace}\\{self.field(node, 'name')}".lstrip("\\")

    def class_name(self, node: Node) -> str:
        return self.full_name(self.text(node))

    def full_name(self, name: str) -> str:
        if name.startswith("\\") or name in ("self", "static", "parent"):
            return name.lstrip("\\")
        first, separator, rest = name.partition("\\")
        if imported := self._imports.get(first.lower()):
            return imported + separator + rest
        return f"{self.namespace}\\{name}".lstrip("\\")

    def class_constant(self, node: Node) -> str | None:
        """The class in `Name::class`."""
        if node.type != "class_constant_access_expression" or self.text(node.named_children[-1]) != "class":
            return None
        return self.class_name(node.named_children[0])

    def string_syntax(self, node: Node) -> str:
        return "php'" if node.type == "string" else 'php"'

    def string(self, node: Node) -> str | None:
        """The value of a string without variables."""
        kind = node.type
        if kind == "string":
            return decode(self.content[node.start_byte + 1 : node.end_byte - 1], "php'")
        if kind == "encapsed_string" and all(part.type in PLAIN_PARTS for part in node.named_children):
            return decode(self.content[node.start_byte + 1 : node.end_byte - 1], 'php"')
        return None

    def literals(self, node: Node) -> Iterator[Literal]:
        """Each string that an expression can be. Of one that is built at run time, the part that is known."""
        value, inner = self.string(node), parts(node)
        operator = self.field(node, "operator")
        if value is not None:
            yield Literal(value, node.start_byte + 1, node.end_byte - 1)
        elif node.type == "conditional_expression":
            for branch in inner[-2:]:
                yield from self.literals(branch)
        elif node.type == "parenthesized_expression" or operator == "??":
            for branch in inner:
                yield from self.literals(branch)
        elif node.type == "array_creation_expression":
            for key, item in items(node):
                yield from self.literals(key or item)
        else:
            first = node
            while self.field(first, "operator") == ".":
                first = first.named_children[0]
            opening = parts(first)[0] if first.type in STRINGS and parts(first) else first
            known = self.text(opening) if opening.type == "string_content" else ""
            yield Literal(known, opening.start_byte, opening.start_byte + len(known.encode()), dynamic=True)


def short(class_name: str) -> str:
    return class_name.rpartition("\\")[2]


def items(array: Node) -> Iterator[tuple[Node | None, Node]]:
    """The keys and values of an array."""
    for element in array.named_children:
        if element.type == "array_element_initializer" and (sides := parts(element)):
            yield (sides[0] if len(sides) == 2 else None), sides[-1]


def arguments(call: Node) -> list[tuple[Node | None, Node]]:
    """The labels and values of a call's arguments."""
    listed = next((child for child in reversed(call.named_children) if child.type == "arguments"), None)
    return [(item.child_by_field_name("name"), sides[-1]) for item in parts(listed) if (sides := parts(item))]
