"""Short descriptions of code in plain words. They embed far faster than code, and match questions better."""

import re
from collections import Counter

from bot.retrieval.framework import purposes_of
from bot.retrieval.words import FILLER, plain_words
from bot.source.facts import Chunk, Facts
from bot.source.selection import is_test, locale_of

MOST_CARDS = 60
_SYNTAX = frozenset(
    """abstract app array blade bool boolean catch class const div endforeach endif endsection err export extends
    false final fn foreach func function http illuminate import int let namespace nil null param php private
    protected public readonly resources return self span src static string throws true try use var void""".split()
)
_SHORTEST_FUNCTION = 3


def _distinct(words: list[str], most: int, known: frozenset[str] = frozenset()) -> list[str]:
    counts = Counter(
        word for word in words if len(word) > 2 and word not in _SYNTAX and word not in FILLER and word not in known
    )
    chosen = {word for word, _ in counts.most_common(most)}
    return [word for word in counts if word in chosen]


def _sentence(doc: str) -> str:
    return " ".join(re.split(r"(?<=\.) ", doc)[0].split()[:18])


def cards_of(path: str, facts: Facts, lines: list[str]) -> list[tuple[int, str]]:
    """Each card, with the position of its chunk. The first card is for the whole file."""
    folder, _, name = path.rpartition("/")
    title = " ".join(plain_words(name.partition(".")[0]))
    known = frozenset(title.split())
    where = _distinct(plain_words(folder), 9, known)[-2:]
    is_minor = is_test(path) or bool(locale_of(path))
    parts = [
        (at, chunk) for at, chunk in enumerate(facts.chunks) if chunk.kind in ("function", "section") and chunk.symbol
    ]
    doc = next((_sentence(chunk.doc) for chunk in facts.chunks if chunk.doc and chunk.kind == "class"), "")
    if len(parts) > 2 and not path.endswith(".blade.php"):
        content = " ".join(chunk.symbol for _, chunk in parts)
    elif path.endswith((".blade.php", ".vue", ".html")):
        content = " ".join(
            [text.value for text in facts.texts if text.syntax == "html"]
            + [ref.name.rpartition(".")[2] for ref in facts.refs if ref.kind == "key"]
        )
    else:
        content = " ".join(line for line in lines[:200] if not line.startswith(("use ", "import ", "namespace ")))
    cards = [
        (
            0,
            f"{' '.join(where)} {title}. {doc} "
            f"{' '.join(_distinct(plain_words(content), 5 if is_minor else 28, known))}",
        )
    ]
    if is_minor or path.endswith((".blade.php", ".md")):
        return cards
    return cards + [(at, _card(path, title, chunk, lines)) for at, chunk in parts if _deserves_card(chunk)][:MOST_CARDS]


def _deserves_card(chunk: Chunk) -> bool:
    return chunk.last_line - chunk.first_line >= _SHORTEST_FUNCTION and chunk.symbol not in (
        "__construct",
        "constructor",
        "down",
    )


def _card(path: str, title: str, chunk: Chunk, lines: list[str]) -> str:
    body = " ".join(line for line in lines[chunk.first_line - 1 : chunk.last_line] if "@" not in line)
    opening = f"{title}: {' '.join(plain_words(chunk.symbol))}. {_sentence(chunk.doc)} {purposes_of(path, body)}"
    return (
        f"{opening} {' '.join(_distinct(plain_words(body), 14 if chunk.doc else 22, frozenset(plain_words(opening))))}"
    )
