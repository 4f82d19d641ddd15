"""From tree-sitter's tree of statements and expressions to nodes."""

import re
from collections.abc import Callable

from tree_sitter import Node as Syntax

from bot.php.nodes import Node
from bot.php.types import UNKNOWN, Type, read_type
from bot.source.facts import Lines
from bot.source.grammars import parts
from bot.source.php_syntax import PhpFile

DEEPEST = 150
_CLASS_NAMES = ("name", "qualified_name", "relative_scope", "relative_name")
_TRANSPARENT = ("expression_statement", "parenthesized_expression", "error_suppression_expression", "clone_expression")
_KINDS = {
    **dict.fromkeys(("compound_statement", "colon_block", "else_clause", "finally_clause"), "block"),
    **dict.fromkeys(("if_statement", "else_if_clause", "case_statement", "default_statement"), "if"),
    **dict.fromkeys(("while_statement", "for_statement", "do_statement"), "loop"),
    **dict.fromkeys(("echo_statement", "print_intrinsic"), "echo"),
    **dict.fromkeys(("heredoc", "heredoc_body", "shell_command_expression"), "text"),
    "return_statement": "return",
    "conditional_expression": "ternary",
    "variadic_unpacking": "spread",
    "array_creation_expression": "array",
    "array_element_initializer": "item",
}
_SKIPPED = frozenset(
    """php_tag php_end_tag text text_interpolation heredoc_start heredoc_end named_label_statement goto_statement
    declare_statement empty_statement attribute_list escape_sequence""".split()
)
_HINT = re.compile(r"@(?:phpstan-|psalm-)?var[ \t]+(?:\$(\w+)[ \t]+([^\n*]+)|([^\n$]+)\$(\w+))")


class CodeReader:
    def __init__(self, php: PhpFile, declare: Callable[[Syntax], str]) -> None:
        """`declare` takes a class or function that stands among the code, and gives its name."""
        self.php, self.lines, self._declare = php, Lines(php.content), declare
        self.templates: set[str] = set()  # the names that stand for any type
        self.is_too_deep = False
        self._depth = 0
        self._readers: dict[str, Callable[[Syntax], Node]] = {
            "variable_name": lambda syntax: self._node(syntax, "variable", php.text(syntax)[1:]),
            "string": self._string,
            "encapsed_string": self._string,
            "string_content": lambda syntax: self._node(syntax, "string", php.text(syntax)),
            "subscript_expression": self._index,
            "function_call_expression": self._call,
            "object_creation_expression": self._new,
            "scoped_call_expression": self._member,
            "scoped_property_access_expression": self._member,
            "class_constant_access_expression": self._member,
            "foreach_statement": self._foreach,
            "list_literal": self._list,
            "catch_clause": self._catch,
            "cast_expression": self._cast,
            "comment": self._hint,
            "named_type": lambda syntax: self.class_or_code(syntax.named_children[0]),
            **dict.fromkeys(("integer", "float"), lambda syntax: self._node(syntax, "number", php.text(syntax))),
            **dict.fromkeys(("boolean", "null", *_CLASS_NAMES), self._constant),
            **dict.fromkeys(("member_call_expression", "nullsafe_member_call_expression"), self._member),
            **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), self._member),
            **dict.fromkeys(("binary_expression", "unary_op_expression"), self._operator),
            **dict.fromkeys(("anonymous_function", "arrow_function"), self.function),
            **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), self._assignment),
            **dict.fromkeys(("reference_assignment_expression", "static_variable_declaration"), self._assignment),
            **dict.fromkeys(("class_declaration", "trait_declaration", "interface_declaration"), self._declaration),
            **dict.fromkeys(("enum_declaration", "function_definition"), self._declaration),
        }

    def code(self, syntax: Syntax) -> Node:
        kind = syntax.type
        while kind in _TRANSPARENT and (inner := parts(syntax)):
            syntax = inner[0]
            kind = syntax.type
        if self._depth > DEEPEST:
            self.is_too_deep = True
            return self._node(syntax, "other")
        self._depth += 1
        reader = self._readers.get(kind)
        node = reader(syntax) if reader else self._node(syntax, _KINDS.get(kind, "other"), kind, self.children(syntax))
        self._depth -= 1
        return node

    def children(self, syntax: Syntax) -> list[Node]:
        keeps_hints = syntax.type in ("compound_statement", "program", "colon_block")
        return [
            self.code(child)
            for child in syntax.named_children
            if child.type not in _SKIPPED and (child.type != "comment" or (keeps_hints and b"@" in (child.text or b"")))
        ]

    def type_of(self, written: str) -> Type:
        return read_type(written, self._resolve) if written else UNKNOWN

    def _resolve(self, name: str) -> str:
        return "?" if name in self.templates else self.php.full_name(name)

    def _node(self, syntax: Syntax, kind: str, name: str = "", inner: list[Node] | None = None) -> Node:
        start = syntax.start_byte
        return Node(kind, name, inner or [], start, syntax.end_byte, self.lines.at(start), start)

    def class_or_code(self, syntax: Syntax) -> Node:
        if syntax.type not in _CLASS_NAMES:
            return self.code(syntax)
        return self._node(syntax, "class", self.php.class_name(syntax))

    def classes_in(self, declared_type: Syntax | None) -> list[Node]:
        if declared_type is None or declared_type.type == "primitive_type":
            return []
        return [node for node in self.code(declared_type).walk() if node.kind == "class"]

    def arguments(self, call: Syntax) -> list[Node]:
        listed = next((child for child in reversed(call.named_children) if child.type == "arguments"), None)
        found = []
        for argument in parts(listed):
            sides = parts(argument)
            if not sides:  # `strlen(...)`
                found.append(self._node(argument, "spread"))
            elif len(sides) == 2 and sides[0].type == "name":
                found.append(self._node(argument, "named", self.php.text(sides[0]), [self.code(sides[1])]))
            else:
                found.append(self.code(sides[-1]))
        return found

    def function(self, syntax: Syntax, documented: dict[str, Type] | None = None) -> Node:
        """A closure, method or function. `documented` has the types that its docblock gives its parameters."""
        inner = [self._parameter(one, documented or {}) for one in parts(syntax.child_by_field_name("parameters"))]
        for clause in (child for child in syntax.named_children if child.type == "anonymous_function_use_clause"):
            for captured in parts(clause):
                kind = "shared" if captured.type == "by_ref" else "captured"
                inner.append(self._node(captured, kind, self.php.text(captured).lstrip("&$ ")))
        inner += self.classes_in(syntax.child_by_field_name("return_type"))
        body = syntax.child_by_field_name("body")
        is_arrow = syntax.type == "arrow_function"
        if body and is_arrow:
            inner.append(self._node(body, "return", "", [self.code(body)]))
        else:
            inner.append(self.code(body) if body else self._node(syntax, "block"))
        return self._node(syntax, "function", "fn" if is_arrow else "function", inner)

    def _parameter(self, syntax: Syntax, documented: dict[str, Type]) -> Node:
        name, declared = self.php.field(syntax, "name").lstrip("&$ "), syntax.child_by_field_name("type")
        default = syntax.child_by_field_name("default_value")
        node = self._node(
            syntax, "parameter", name, self.classes_in(declared) + ([self.code(default)] if default else [])
        )
        node.type = better_of(self.type_of(self.php.text(declared)), documented.get(name, UNKNOWN))
        if syntax.type == "variadic_parameter":
            node.type = Type("array", (node.type,))
        return node

    def _string(self, syntax: Syntax) -> Node:
        value = self.php.string(syntax)
        return (
            self._node(syntax, "text", "", self.children(syntax))
            if value is None
            else self._node(syntax, "string", value)
        )

    def _constant(self, syntax: Syntax) -> Node:
        return self._node(syntax, "constant", self.php.text(syntax))

    def _index(self, syntax: Syntax) -> Node:
        return self._node(syntax, "index", "", self.children(syntax))

    def _cast(self, syntax: Syntax) -> Node:
        return self._node(syntax, "cast", self.php.field(syntax, "type").lower(), self.children(syntax)[1:])

    def _call(self, syntax: Syntax) -> Node:
        callee = syntax.named_children[0]
        if callee.type not in _CLASS_NAMES:
            return self._node(syntax, "call", "", [self.code(callee), *self.arguments(syntax)])
        name = self.php.text(callee).lstrip("\\")
        # In a template the tree is that of a copy, in which a directive's name is blanked.
        is_directive = not (callee.text or b"").strip(b"_") and self.php.content[callee.start_byte - 1] == ord("@")
        return self._node(syntax, "call", "@" + name if is_directive else name, self.arguments(syntax))

    def _new(self, syntax: Syntax) -> Node:
        subject = parts(syntax)[0]
        if subject.type == "anonymous_class":
            named = self._node(subject, "class", self._declare(subject))
            return self._node(syntax, "new", "__construct", [named, *self.arguments(subject)])
        return self._node(syntax, "new", "__construct", [self.class_or_code(subject), *self.arguments(syntax)])

    def _member(self, syntax: Syntax) -> Node:
        kind, inner = syntax.type, parts(syntax)
        is_scoped, is_call = kind.startswith(("scoped", "class")), kind.endswith("call_expression")
        name = inner[1]
        found = [self.class_or_code(inner[0]) if is_scoped else self.code(inner[0])]
        if is_call:
            own_kind = "static" if is_scoped else "method"
            found += self.arguments(syntax)
        elif is_scoped:
            own_kind = "class_constant" if kind.startswith("class") else "static_property"
        else:
            own_kind = "property"
        if name.type != "name" and not (own_kind == "static_property" and name.type == "variable_name"):
            return self._node(syntax, "other", "dynamic member", [*found, self.code(name)])
        start = name.start_byte + (own_kind == "static_property")
        written = self.php.content[start : name.end_byte].decode(errors="replace")
        return Node(own_kind, written, found, syntax.start_byte, syntax.end_byte, self.lines.at(start), start)

    def _operator(self, syntax: Syntax) -> Node:
        operator = self.php.text(syntax.child_by_field_name("operator") or syntax.children[0]).lower()
        if operator != "instanceof":
            return self._node(syntax, "operator", operator, self.children(syntax))
        left, right = parts(syntax)
        return self._node(syntax, "operator", operator, [self.code(left), self.class_or_code(right)])

    def _assignment(self, syntax: Syntax) -> Node:
        sides = self.children(syntax)
        if len(sides) == 1:
            sides.append(self._node(syntax, "other"))
        return self._node(syntax, "assign", self.php.field(syntax, "operator") or "=", sides)

    def _list(self, syntax: Syntax) -> Node:
        return self._node(syntax, "list", "", self.children(syntax))

    def _foreach(self, syntax: Syntax) -> Node:
        subject, target, *rest = parts(syntax)
        key, value = parts(target) if target.type == "pair" else (None, target)
        nothing = self._node(syntax, "other")
        body = self.code(rest[0]) if rest else nothing
        return self._node(
            syntax, "foreach", "", [self.code(subject), self.code(key) if key else nothing, self.code(value), body]
        )

    def _catch(self, syntax: Syntax) -> Node:
        inner = self.classes_in(syntax.child_by_field_name("type"))
        body = syntax.child_by_field_name("body")
        node = self._node(
            syntax, "catch", self.php.field(syntax, "name")[1:], inner + ([self.code(body)] if body else [])
        )
        node.type = self.type_of(self.php.field(syntax, "type"))
        return node

    def _hint(self, syntax: Syntax) -> Node:
        hints = []
        for found in _HINT.finditer(self.php.text(syntax)[:5000]):
            hints.append(self._node(syntax, "hint", found[1] or found[4]))
            hints[-1].type = self.type_of(found[2] or found[3])
        return self._node(syntax, "other", "comment", hints)

    def _declaration(self, syntax: Syntax) -> Node:
        return self._node(syntax, "other", self._declare(syntax))


def better_of(declared: Type, documented: Type) -> Type:
    """The docblock's type where it says more. A declaration is enforced, so it wins where the two name classes."""
    if declared == UNKNOWN:
        return documented
    if declared.name != "|" and documented.name in (declared.name, "array"):
        return Type(declared.name, documented.arguments)
    return declared
