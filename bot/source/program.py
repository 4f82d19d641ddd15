"""PHP as a small tree that can be stored, for the files that set an application up: providers, routes and config."""

from msgspec import Struct
from tree_sitter import Node

from bot.source.facts import Lines
from bot.source.grammars import parse, parts
from bot.source.literals import decode
from bot.source.php_syntax import CLOSURES, MEMBER_CALLS, NAMES, PLAIN_PARTS, PhpFile, arguments, items


class Code(Struct, array_like=True, frozen=True):
    kind: str
    text: str
    parts: list[Code]
    start: int
    end: int
    line: int


class Program(Struct, array_like=True):
    body: list[Code] = []
    members: dict[str, Code] = {}  # "Class::method", "Class::$property" and "Class::CONSTANT"
    attributes: dict[str, list[Code]] = {}  # of "Class::" and "Class::method", each as a call of its class


_SAME_SHAPE = {
    "conditional_expression": "ternary",
    "subscript_expression": "index",
    "assignment_expression": "assign",
    "return_statement": "return",
    "variadic_unpacking": "spread",
    "pair": "item",
    **dict.fromkeys(
        ("require_expression", "require_once_expression", "include_expression", "include_once_expression"), "require"
    ),
    **dict.fromkeys(("compound_statement", "colon_block", "else_clause"), "block"),
}
_TRANSPARENT = (
    "expression_statement",
    "parenthesized_expression",
    "cast_expression",
    "by_ref",
    "error_suppression_expression",
)
_CLASSES = ("class_declaration", "trait_declaration", "enum_declaration", "interface_declaration")


def read_program(_format: str, content: bytes | None) -> Program:
    root = parse("php", content or b"")
    reader = _Reader(PhpFile(root, content or b""))
    try:
        return Program([reader.code(node) for node in parts(root)], reader.members, reader.attributes)
    except RecursionError, IndexError, ValueError:
        return Program()


class _Reader:
    def __init__(self, php: PhpFile) -> None:
        self.php, self.lines = php, Lines(php.content)
        self.members: dict[str, Code] = {}
        self.attributes: dict[str, list[Code]] = {}

    def code(self, node: Node | None) -> Code:
        if node is None:
            return Code("unknown", "", [], 0, 0, 0)
        if node.type in _TRANSPARENT:
            return self.code(parts(node)[-1])
        return self._at(node, *self._shape(node))

    def _at(self, node: Node, kind: str, text: str, inner: list[Code]) -> Code:
        return Code(kind, text, inner, node.start_byte, node.end_byte, self.lines.at(node.start_byte))

    def _arguments(self, call: Node) -> list[Code]:
        return [
            self._at(label.parent or value, "label", self.php.text(label), [self.code(value)])
            if label
            else self.code(value)
            for label, value in arguments(call)
        ]

    def _class(self, node: Node) -> Code:
        return self._at(node, "class", self.php.class_name(node), []) if node.type in NAMES else self.code(node)

    def _shape(self, node: Node) -> tuple[str, str, list[Code]]:
        php, kind, inner, field = self.php, node.type, parts(node), node.child_by_field_name
        if (text := php.string(node)) is not None:
            return "string", text, []
        if kind in PLAIN_PARTS:
            return "string", decode(php.content[node.start_byte : node.end_byte], 'php"'), []
        if kind in _SAME_SHAPE:
            return _SAME_SHAPE[kind], "", [self.code(child) for child in inner]
        if kind in ("integer", "boolean", "null", "name"):
            return "constant", php.text(node).lower(), []
        if kind == "variable_name":
            return "variable", php.text(node), []
        if kind in ("binary_expression", "encapsed_string", "unary_op_expression"):
            operator = php.text(field("operator") or node.children[0]) if kind != "encapsed_string" else "."
            return "operator", operator, [self.code(child) for child in inner]
        if kind == "array_creation_expression":
            pairs = ([self.code(side) for side in pair if side] for pair in items(node))
            return "array", "", [self._at(node, "item", "", sides) for sides in pairs]
        if kind == "function_call_expression":
            return "function", php.field(node, "function").lstrip("\\"), self._arguments(node)
        if kind in MEMBER_CALLS:
            return "method", php.field(node, "name"), [self.code(inner[0]), *self._arguments(node)]
        if kind == "scoped_call_expression":
            return "method", php.field(node, "name"), [self._class(inner[0]), *self._arguments(node)]
        if kind in ("class_constant_access_expression", "scoped_property_access_expression"):
            return "member", php.text(inner[-1]), [self._class(inner[0])]
        if kind == "member_access_expression":
            return "member", "$" + php.field(node, "name"), [self.code(inner[0])]
        if kind in (*CLOSURES, "method_declaration"):
            return "closure", "", [*map(self._parameter, parts(field("parameters"))), self._body(node)]
        if kind in ("if_statement", "else_if_clause"):
            return "if", "", [self.code(child) for child in inner]
        if kind == "foreach_statement":
            return "foreach", "", [self.code(child) for child in inner]
        if kind in ("try_statement", "namespace_definition") and field("body"):
            return "block", "", [self.code(field("body"))]
        if kind in _CLASSES:
            self._read_members(node)
        return "unknown", "", []

    def _parameter(self, node: Node) -> Code:
        kind = self.php.field(node, "type")
        default = self.code(node.child_by_field_name("default_value"))
        return self._at(
            node,
            "router" if kind.endswith(("Router", "Registrar")) else "parameter",
            self.php.field(node, "name"),
            [default],
        )

    def _body(self, node: Node) -> Code:
        body = self.code(node.child_by_field_name("body"))
        return self._at(node, "return", "", [body]) if node.type == "arrow_function" else body

    def _read_members(self, node: Node) -> None:
        owner = self.php.declared_name(node)
        self._read_attributes(f"{owner}::", node)
        for member in parts(node.child_by_field_name("body")):
            if member.type == "method_declaration":
                method = f"{owner}::{self.php.field(member, 'name')}"
                self.members[method] = self.code(member)
                self._read_attributes(method, member)
            for element in parts(member):
                if element.type in ("property_element", "const_element"):
                    name, *value = parts(element)
                    default = self.code(value[0]) if value else self._at(element, "constant", "null", [])
                    self.members[f"{owner}::{self.php.text(name)}"] = default

    def _read_attributes(self, owner: str, node: Node) -> None:
        for group in parts(node.child_by_field_name("attributes")):
            self.attributes.setdefault(owner, []).extend(
                self._at(one, "attribute", self.php.class_name(parts(one)[0]), self._arguments(one))
                for one in parts(group)
            )
