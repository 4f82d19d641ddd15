import re
from pathlib import Path
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.messages.markdown import code, fence, inert, slug
from bot.messages.prose import sanitised
from bot.messages.voice import sentences

NASTY = st.lists(
    st.sampled_from(
        [
            "@anna",
            "#1",
            "!2",
            "Closes ",
            "`",
            "```",
            "\n",
            "\n\n",
            "\r",
            "<img src=x>",
            "![a](http://x/y)",
            "[@](x)",
            "http://x",
            "*",
            "&#64;anna",
            "\\",
            "- ",
            "> ",
            "    ",
            "a",
        ]
    ),
    max_size=8,
).map("".join)
ROOT = Path(__file__).parents[1]
SOURCE = "\n".join(file.read_text() for folder in ("bot", "workers") for file in (ROOT / folder).rglob("*.py"))


def live_text(markdown):
    """What is outside code, as Gitea would search it for mentions and references."""
    tokens = [child for token in MarkdownIt().parse(markdown) for child in token.children or [token]]
    assert not [token for token in tokens if token.type in ("image", "link_open", "html_inline", "html_block")]
    return " ".join(token.content for token in tokens if token.type == "text")


@given(NASTY)
def test_quoted_text_stays_text(text):
    assert live_text(f"a {code(text)} b\n\n{fence(text)}\n\nc").split() == ["a", "b", "c"]


@given(NASTY)
def test_a_models_prose_cannot_ping_close_or_load(text):
    assert not re.search(r"@\w|[#!]\d|://", live_text(sanitised(text)))


def test_a_models_prose_keeps_its_shape():
    assert (
        sanitised("Zie `a.php:1`, voor @anna.\n\n1. een\n2. twee") == "Zie `a.php:1`, voor `@anna`.\n\n1. een\n2. twee"
    )


@given(NASTY | st.text())
def test_titles_and_branch_names(text):
    assert not re.search(r"@\w|[#!]\d|\n|\[skip", inert(text + "[skip ci]"))
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", slug(text))


@pytest.mark.parametrize("key", sentences())
def test_each_sentence_has_the_same_values_in_three_languages_and_is_used(key):
    assert len({frozenset(name for _, name, _, _ in Formatter().parse(text) if name) for text in sentences()[key]}) == 1
    assert len(sentences()[key]) == 3
    stems = (key[: at + 1] for at, character in enumerate(key) if character == "_")
    assert (
        f'"{key}"' in SOURCE
        or f"'{key}'" in SOURCE
        or any(f'f"{stem}{{' in SOURCE for stem in stems)
        or f'}}_{key.partition("_")[2]}"' in SOURCE
    )


def test_each_sentence_that_the_code_names_exists():
    assert set(re.findall(r'(?:note|voice|voice\(\))\(\s*"(\w+)"', SOURCE)) <= sentences().keys()
