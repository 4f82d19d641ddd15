"""Smid's own Markdown as HTML for the dashboard. Raw HTML in it stays text."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

_FOLD = re.compile(r"^<details><summary>.*</summary>$|^</details>$", re.MULTILINE)
_PERMALINK = re.compile(r"^( +)(https?://\S+/src/commit/\w+/(\S+))$", re.MULTILINE)
_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def _fence(_renderer: Any, tokens: Sequence[Any], at: int, *_: Any) -> str:
    token = tokens[at]
    if token.info == "mermaid":
        return ""
    lines = token.content.removesuffix("\n").split("\n")
    classes = (
        _LINE_CLASSES.get(line[:1], "") if token.info == "diff" and not line.startswith(("+++ ", "--- ")) else ""
        for line in lines
    )
    return (
        "<pre>"
        + "".join(
            f'<span class="line {name}">{escape(line)}\n</span>' for name, line in zip(classes, lines, strict=True)
        )
        + "</pre>"
    )


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_markdown.add_render_rule("fence", _fence)


def as_html(text: str) -> Markup:
    return Markup(_markdown.render(_PERMALINK.sub(r"\1[`\3`](\2)", _FOLD.sub("", text))))


def diagram_columns(arrows: list[list[str]]) -> list[list[str]]:
    """The graph's nodes by their distance from the route."""
    depths: dict[str, int] = {}
    for source, target in arrows:
        depths.setdefault(target, depths.setdefault(source, 0) + 1)
    return [
        [name for name, own in depths.items() if own == depth] for depth in range(max(depths.values(), default=-1) + 1)
    ]
