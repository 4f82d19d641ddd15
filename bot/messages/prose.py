"""A model's Markdown, written out again with only what is harmless: no pings, references, links, pictures or HTML."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.messages.markdown import code, fence

LONGEST = 8000
_NAME = re.compile(r"[\w./:@\\-]{1,120}(\(\))?")
# What Gitea would turn into a mention, a reference, a link or maths.
_LIVE = re.compile(r"(?<!\S)((?=\S*?(?:@\w|[#!]\d|://|www\.|\$\w))(?>\S*[^\s.,;:)]))")


def sanitised(markdown: str, quotes_code: bool = True) -> str:
    tokens = MarkdownIt("commonmark", {"html": False}).parse(markdown[:LONGEST])
    if not quotes_code:
        tokens = [token for token in tokens if token.type not in ("fence", "code_block")]
        for span in (child for token in tokens for child in token.children or () if child.type == "code_inline"):
            span.content = span.content if _NAME.fullmatch(span.content) else "…"
    return _blocks(SyntaxTreeNode(tokens))


def _blocks(node: SyntaxTreeNode, separator: str = "\n\n") -> str:
    return separator.join(filter(None, map(_block, node.children)))


def _block(node: SyntaxTreeNode) -> str:
    if node.type in ("fence", "code_block"):
        return fence(
            node.content, node.info if re.fullmatch(r"php|js|ts|json|html|blade|sh|sql|diff", node.info) else ""
        )
    if node.type.endswith("_list"):
        marks = ("-  " if node.type == "bullet_list" else f"{number}." for number in range(1, len(node.children) + 1))
        items = zip(marks, node.children, strict=True)
        return "\n".join(
            f"{mark} " + _blocks(item, "\n").replace("\n", "\n" + " " * (len(mark) + 1)) for mark, item in items
        )
    return _inline(node).strip() if node.type in ("paragraph", "heading") else _blocks(node)


def _inline(node: SyntaxTreeNode) -> str:
    """Text is joined before it is checked: `@**a**nna` or `[@](x)anna` must not come together afterwards."""
    pieces: list[tuple[bool, str]] = []
    for leaf in (leaf for leaf in node.walk() if leaf.type in ("text", "code_inline", "softbreak", "hardbreak")):
        is_code, text = leaf.type == "code_inline", leaf.content or " " * leaf.type.endswith("break")
        if pieces and pieces[-1][0] == is_code:
            text = pieces.pop()[1] + text
        pieces.append((is_code, text))
    return "".join(code(text) if is_code else _text(text) for is_code, text in pieces)


def _text(text: str) -> str:
    parts = _LIVE.split(text)
    # Two code spans that touch would read as one run of backticks.
    padded = [part or " " * (len(parts) > 1) for part in parts]
    return "".join(
        code(part) if at % 2 else re.sub(r"([\\`*_\[\]<>&|~#$!@])", r"\\\1", part) for at, part in enumerate(padded)
    )
