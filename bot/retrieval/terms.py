"""How often each search term stands in a file's body, in its definitions and in each of its chunks."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from bot.core.changes import split_lines
from bot.retrieval.framework import purposes_of
from bot.retrieval.words import count_terms
from bot.source.deriving import Derivation, code_version
from bot.source.facts import Facts


class Terms(Struct, array_like=True):
    """Rows of term counts, with terms numbered by their place in `words`."""

    words: list[str]
    numbers: bytes
    counts: bytes
    sizes: bytes


def pack(rows: Iterable[Mapping[str, int]]) -> Terms:
    words: dict[str, int] = {}
    numbers, counts, sizes = array("i"), array("i"), array("i")
    for row in rows:
        numbers.extend([words.setdefault(term, len(words)) for term in row])
        counts.extend(row.values())
        sizes.append(len(row))
    return Terms(list(words), numbers.tobytes(), counts.tobytes(), sizes.tobytes())


def outline(facts: Facts) -> tuple[list[tuple[int, int]], str]:
    """What the counting needs of a file's facts: its chunks' lines, and the names that it defines."""
    defined = [chunk.symbol for chunk in facts.chunks] + [entry.key.rpartition(".")[2] for entry in facts.entries]
    return [(chunk.first_line, chunk.last_line) for chunk in facts.chunks], " ".join(defined)


def _terms(path: str, content: bytes | None, spans: list[tuple[int, int]], defined: str) -> Terms:
    lines = split_lines(content or b"")
    texts = [b"".join(lines[first - 1 : last]).decode(errors="replace") for first, last in spans]
    purposes = purposes_of(path, "".join(texts))
    chunks = [count_terms(f"{text} {purposes_of(path, text)}" if purposes else text) for text in texts]
    body: Counter[str] = Counter()
    for chunk in chunks:
        body.update(chunk)
    return pack([body, count_terms(f"{defined} {purposes}"), *chunks])


_FOLLOWS_FROM = ("terms.py", "words.py", "framework.py", "framework.txt")
TERMS = Derivation("terms", Terms, _terms, code_version(*map(Path(__file__).with_name, _FOLLOWS_FROM)))
