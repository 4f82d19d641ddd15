"""The facts of JavaScript, TypeScript, Python and Go."""

import re

from tree_sitter import Node

from bot.source.chunks import declaration, first_sentences, named
from bot.source.facts import Chunk, Facts, Lines, Ref, Text
from bot.source.grammars import capture, parse, parts, text_of
from bot.source.literals import decode
from bot.source.php import COMPARED_ROLE, KEY_ROLE

_QUERY = """
(class_declaration) @class
[(function_declaration) (method_definition)] @function
(variable_declarator value: [(arrow_function) (function_expression)]) @variable
[(string) (template_string)] @string
"""
_JSX_QUERY = _QUERY + "[(jsx_text) (html_character_reference)] @jsx"
_OTHER_QUERIES = {
    "py": "(class_definition) @class (function_definition) @function (string) @string",
    "go": (
        "(type_spec) @class [(function_declaration) (method_declaration)] @function "
        "(interpreted_string_literal) @string"
    ),
}
_TAKES = {
    **dict.fromkeys(
        ("__", "t", "$t", "tc", "$tc", "trans", "wTrans", "trans_choice", "transChoice", "$tChoice"), "key"
    ),
    **dict.fromkeys(("route", "$route", "current"), "route"),
    **dict.fromkeys(("import", "require"), "import"),
}
_PASSES_ON = ("ternary_expression", "parenthesized_expression", "binary_expression", "array", "jsx_expression")
_LETTER = re.compile(r"[^\W\d_]")
MASK = b"\x01"  # fills the place of a template's own code, inside the markup and scripts around it


def read_script(grammar: str, code: bytes, content: bytes, lines: Lines, facts: Facts) -> None:
    """`code` is `content`, or a copy of it with everything but the scripts blanked out."""
    root = parse(grammar, code.replace(MASK, b"_"))
    found = capture(grammar, _QUERY if grammar == "ts" else _JSX_QUERY, root)
    for kind in ("class", "function", "variable"):
        for node in found.get(kind, ()):
            outer = node.parent if kind == "variable" and node.parent else node
            outer = outer.parent if outer.parent and outer.parent.type == "export_statement" else outer
            symbol = text_of(node.child_by_field_name("name"), content)
            facts.chunks.append(declaration("class" if kind == "class" else "function", symbol, outer, content, lines))
    for node in found.get("string", ()):
        _read_string(node, code, lines, facts)
    edges: list[int] = []
    for node in found.get("jsx", ()):
        if node.parent and node.parent.type != "string":
            joins = bool(edges) and not content[edges[-1] : node.start_byte].strip()
            edges[len(edges) - joins :] = [node.end_byte] if joins else [node.start_byte, node.end_byte]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        add_texts(facts, code, start, end, lines, "html")


def add_texts(facts: Facts, code: bytes, start: int, end: int, lines: Lines, syntax: str, role: str = "") -> None:
    """Each stretch of words between `start` and `end` that no template code interrupts."""
    for piece in code[start:end].split(MASK) if code.find(MASK, start, end) >= 0 else (code[start:end],):
        body = piece.strip() if syntax == "html" else piece
        if body and _LETTER.search(value := decode(body, syntax)):
            at = start + piece.find(body)
            facts.texts.append(Text(value, at, at + len(body), lines.at(at), syntax, role))
        start += len(piece) + 1


def _read_string(node: Node, code: bytes, lines: Lines, facts: Facts) -> None:
    start, end = node.start_byte + 1, node.end_byte - 1
    syntax = "js" + chr(code[node.start_byte])
    if syntax not in ("js'", 'js"', "js`"):
        return
    if node.parent and node.parent.type == "jsx_attribute":
        syntax = syntax.replace("js", "html")
    holes = [edge for part in node.named_children if part.type == "template_substitution" for edge in part.byte_range]
    role, is_first_argument, is_joined = _role(node, code)
    if role == "import" or (is_first_argument and role.removesuffix("()") in _TAKES):
        name = decode(code[start : holes[0] if holes else end], syntax)
        dynamic = bool(holes) or is_joined or MASK.decode() in name
        kind = _TAKES[role.removesuffix("()")]
        # A script's keys and routes may come from a library's own files, so a missing one proves nothing.
        facts.refs.append(Ref(kind, name, start, end, lines.at(start), role, dynamic, optional=True))
    elif role != KEY_ROLE:
        edges = [start, *holes, end]
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            add_texts(facts, code, first, last, lines, syntax, role)


def _role(node: Node, code: bytes) -> tuple[str, bool, bool]:
    """What receives the string, whether as a first argument, and whether something is added to it."""
    parent, is_joined = node.parent, False
    while parent and parent.type in _PASSES_ON:
        operator = text_of(parent.child_by_field_name("operator"), code)
        if "=" in operator:
            return COMPARED_ROLE + text_of(parent, code)[:80], False, False
        is_joined |= operator == "+"
        node, parent = parent, parent.parent
    role = ""
    if parent is None:
        pass
    elif parent.type in ("import_statement", "export_statement"):
        role = "import"
    elif parent.type in ("subscript_expression", "literal_type") or parent.child_by_field_name("key") == node:
        role = KEY_ROLE
    elif parent.type == "switch_case":
        role = COMPARED_ROLE
    elif parent.type == "arguments" and parent.parent:
        callee = parent.parent.named_children[0]
        name = text_of(callee.child_by_field_name("property") or callee, code)[-40:]
        return name + "()", parts(parent)[0] == node, is_joined
    elif parent.type in ("pair", "jsx_attribute", "variable_declarator", "assignment_expression"):
        role = text_of(parent.named_children[0], code)[-40:].strip("'\"")
    return role, False, False


def read_other(grammar: str, content: bytes, lines: Lines, facts: Facts) -> None:
    found = capture(grammar, _OTHER_QUERIES[grammar], parse(grammar, content))
    for node in found.pop("string", ()):
        start, end = node.byte_range
        # A sentence in plain quotes is escaped in these languages as it is in JavaScript.
        if re.fullmatch(rb"[\"'][^\"'].* .*", content[start:end]):
            add_texts(facts, content, start + 1, end - 1, lines, "js" + chr(content[start]))
    for kind, nodes in found.items():
        for node in nodes:
            chunk = named(kind, node, content, lines)
            if node.type == "type_spec" and node.parent:
                chunk = declaration(kind, chunk.symbol, node.parent, content, lines)
            opening = text_of(node.child_by_field_name("body"), content)[:600] if grammar == "py" else ""
            if docstring := re.match(r'"""(.*?)(?:"""|$)', opening, re.DOTALL):
                chunk = Chunk(kind, chunk.symbol, chunk.first_line, chunk.last_line, first_sentences(docstring[1]))
            facts.chunks.append(chunk)
