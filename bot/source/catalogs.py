"""The keys and values of lang and config files."""

from collections.abc import Iterator

from tree_sitter import Node

from bot.source.facts import Entry, Lines
from bot.source.grammars import parse, parts, text_of
from bot.source.literals import decode
from bot.source.php_syntax import PhpFile, arguments, items

_WRAPPERS = ("cast_expression", "parenthesized_expression")
_CONVERSIONS = ("intval", "boolval", "floatval", "strval", "max", "min", "trim", "rtrim", "strtolower", "filter_var")


def returned_array(root: Node) -> Node | None:
    statement = next((node for node in root.named_children if node.type == "return_statement"), None)
    return next((node for node in parts(statement) if node.type == "array_creation_expression"), None)


def php_entries(array: Node, php: PhpFile, lines: Lines, key: str = "") -> Iterator[Entry]:
    """The array itself under `key`, then everything in it."""
    yield Entry(key, None, array.start_byte, array.end_byte, lines.at(array.start_byte), is_array=True)
    prefix = f"{key}." if key else ""
    for position, (name, value) in enumerate(items(array)):
        inner = prefix + (str(position) if name is None else php.string(name) or php.text(name))
        if value.type == "array_creation_expression":
            yield from php_entries(value, php, lines, inner)
        else:
            yield _php_entry(inner, value, php, lines.at((name or value).start_byte))


def _php_entry(key: str, value: Node, php: PhpFile, line: int) -> Entry:
    text = php.string(value)
    node, env = value, ""
    while text is None:
        function = php.field(node, "function")
        if node.type in _WRAPPERS:
            node = parts(node)[-1]
        elif sides := _with_fallback(node, php):
            # The default is the first one that an empty environment gives.
            given = arguments(sides[0])
            env = env or php.string(given[0][1]) or "?"
            node = value = sides[0] if len(given) > 1 and php.text(given[1][1]) != "null" else sides[1]
            text = php.string(value)
        elif function in _CONVERSIONS and (inner := [one for _, one in arguments(node) if "env(" in php.text(one)]):
            node = inner[0]
        elif function.startswith("env") and (given := arguments(node)):
            env = env or php.string(given[0][1]) or "?"
            if len(given) == 1:
                return Entry(key, None, given[0][1].end_byte, given[0][1].end_byte, line, env=env)
            node = value = given[1][1]
            text = php.string(value)
        else:
            break
    return Entry(key, text, value.start_byte, value.end_byte, line, env=env)


def _with_fallback(node: Node, php: PhpFile) -> list[Node]:
    """Both sides of `env(…) ?? …` or `env(…) ?: …`."""
    sides = parts(node)
    is_fallback = php.field(node, "operator") == "??" or (node.type == "conditional_expression" and len(sides) == 2)
    return sides if is_fallback and php.field(sides[0], "function") == "env" and arguments(sides[0]) else []


def json_entries(content: bytes, lines: Lines) -> list[Entry]:
    # JavaScript's grammar reads JSON, given something in front that makes it an expression.
    shifted = b"(" + content.replace(b"\xef\xbb\xbf", b"   ", 1) + b")"
    root = parse("js", shifted)
    node: Node | None = root
    while node and node.type != "object":
        node = next(iter(parts(node)), None)
    return list(_json_entries(node, shifted, lines, "")) if node else []


def _json_entries(node: Node, shifted: bytes, lines: Lines, key: str) -> Iterator[Entry]:
    start, end, kind = node.start_byte - 1, node.end_byte - 1, node.type
    text = decode(shifted[start + 2 : end], "json") if kind == "string" else None
    yield Entry(key, text, start, end, lines.at(start), is_array=kind in ("object", "array"))
    prefix = f"{key}." if key else ""
    for position, child in enumerate(parts(node) if kind in ("object", "array") else ()):
        name, value = child.child_by_field_name("key"), child.child_by_field_name("value")
        inner = decode(text_of(name, shifted)[1:-1].encode(), "json") if name else str(position)
        yield from _json_entries(value or child, shifted, lines, prefix + inner)
