"""The tree-sitter grammars, loaded when first needed."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

_GRAMMARS = {
    "php": ("tree_sitter_php", "language_php"),
    "php_only": ("tree_sitter_php", "language_php_only"),
    "js": ("tree_sitter_javascript", "language"),
    "ts": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "py": ("tree_sitter_python", "language"),
    "go": ("tree_sitter_go", "language"),
}


@cache
def _language(grammar: str) -> Language:
    module, function = _GRAMMARS[grammar]
    return Language(getattr(import_module(module), function)())


@cache
def _query(grammar: str, source: str) -> Query:
    return Query(_language(grammar), source)


def parse(grammar: str, content: bytes) -> Node:
    return Parser(_language(grammar)).parse(content).root_node


def capture(grammar: str, query: str, root: Node) -> dict[str, list[Node]]:
    """The nodes of each capture name, in source order."""
    found = QueryCursor(_query(grammar, query)).captures(root)
    return {name: sorted(nodes, key=lambda node: node.start_byte) for name, nodes in found.items()}


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def text_of(node: Node | None, content: bytes) -> str:
    return content[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


def first_fault(root: Node) -> Node | None:
    """The innermost first node that the grammar could not read."""
    if not root.has_error:
        return None
    node = root
    while inner := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = inner
    return node
