"""The best passages of the shortlisted files, and packing them for a model to read."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rank_bm25 import BM25Plus

from bot.core.notes import Place
from bot.core.tokens import count_tokens, shorten
from bot.retrieval.codebase import Codebase
from bot.retrieval.lexical import FIELDS
from bot.retrieval.ranking import Search
from bot.source.facts import Chunk
from bot.source.snapshot import Snapshot

PREVIEW_LINES = 10  # what Gitea shows of a permalink
SHORTEST_PASSAGE_TOKENS = 60


class Passage(NamedTuple):
    path: str
    chunk: Chunk
    score: float

    @property
    def place(self) -> Place:
        return Place(self.path, self.chunk.first_line, self.chunk.last_line)


def passages_of(result: Search, codebase: Codebase) -> dict[str, list[Passage]]:
    """For each shortlisted file, its chunks, best first."""
    lexical, (which, rows, counts, _) = codebase.lexical, result.signals.hits
    shortlisted = np.zeros(len(lexical.paths), bool)
    shortlisted[[file.position for file in result.files]] = True
    wanted = shortlisted[lexical.file_of_row[rows]] & (lexical.field_of_row[rows] == len(FIELDS))
    # Each chunk is the list of the request's concepts that it holds, so a translation counts as the word itself.
    documents: dict[int, list[int]] = {}
    for concept, row, count in zip(which[wanted].tolist(), rows[wanted].tolist(), counts[wanted].tolist(), strict=True):
        documents.setdefault(row, []).extend([concept] * min(int(count), 3))
    scores: dict[int, float] = {}
    if documents:
        ranked = BM25Plus(list(documents.values()), b=0.2, delta=0).get_scores(np.unique(which[wanted]).tolist())
        scores = dict(zip(documents, (ranked / max(ranked.max(), 1e-6)).tolist(), strict=True))

    similarity, found = result.signals.similarity, {}
    for file in result.files:
        first = int(lexical.first_rows[file.position]) + len(FIELDS)
        meant = (
            codebase.semantic.chunk_similarities(file.position, similarity) if similarity and codebase.semantic else {}
        )
        closest = max(meant.values(), default=0)
        listed = [
            Passage(file.path, chunk, scores.get(first + at, 0) + max(0, 0.6 - 10 * (closest - meant.get(at, -1))))
            for at, chunk in enumerate(codebase.snapshot.files[file.path].chunks)
        ]
        if len(listed) > 1 and listed[0].chunk.kind == "text" and listed[1].chunk.kind == "class":
            listed[0] = listed[0]._replace(score=listed[0].score / 4)  # imports name everything, and show nothing
        found[file.path] = sorted(listed, key=lambda passage: -passage.score)
    return found


def preview_place(passage: Passage, terms: Iterable[str], snapshot: Snapshot) -> Place:
    """A function from its start; in any other long chunk, the lines that the request is most about."""
    place = passage.place
    if passage.chunk.kind == "function" or place.end - place.start < PREVIEW_LINES:
        return place
    lines = (snapshot.read(place.path) or b"").lower().split(b"\n", place.end)[place.start - 1 : place.end]
    stems = [term.removesuffix("i").encode() for term in terms if len(term) > 2]
    fits = [sum(stem in line for stem in stems) for line in lines]
    first = max(place.start, place.start + fits.index(max(fits)) - 3) if fits else place.start
    return Place(place.path, first, min(first + PREVIEW_LINES - 1, place.end))


def folder_summary(folder: str, snapshot: Snapshot) -> str:
    inside = [path for path in snapshot.files if posixpath.dirname(path) == folder]
    readme = next((path for path in inside if re.search(r"(?i)(^|/)readme\.md$", path)), None)
    return (
        snapshot.files[readme].summary
        if readme
        else ", ".join(posixpath.basename(path).partition(".")[0] for path in inside[:8])
    )


def numbered(lines: list[str], first: int) -> str:
    return "\n".join(f"{number}| {line[:400]}" for number, line in enumerate(lines, first))


class Context(NamedTuple):
    text: str
    places: list[Place]  # exactly the lines that `text` holds


def pack_context(places: Iterable[Place], snapshot: Snapshot, budget: int, longest_share: float = 0.2) -> Context:
    """As many of the places as fit, in order, with no line twice, each after a line on its folder."""
    blocks, packed, folders, seen = [], list[Place](), set(), set()
    ceiling = max(int(budget * longest_share), SHORTEST_PASSAGE_TOKENS)
    for place in places:
        lines = snapshot.lines(place.path)
        first, last = max(place.start, 1), min(place.end or len(lines), len(lines))
        while count_tokens(numbered(lines[first - 1 : last], first)) < SHORTEST_PASSAGE_TOKENS and (
            first > 1 or last < len(lines)
        ):
            first, last = max(first - 2, 1), min(last + 2, len(lines))
        for earlier in sorted((other for other in packed if other.path == place.path), key=lambda other: other.start):
            if earlier.start <= first <= earlier.end:
                first = earlier.end + 1
            elif first < earlier.start <= last:
                last = earlier.start - 1
        folder = posixpath.dirname(place.path)
        heading = "" if folder in folders else f"Folder {folder or '.'}/: {folder_summary(folder, snapshot)}\n"
        heading += f"File {place.path}\n"
        room = min(ceiling, budget - count_tokens(heading) - 1)
        body = shorten(numbered(lines[first - 1 : last], first), room) if room >= SHORTEST_PASSAGE_TOKENS else ""
        content = "\n".join(lines[first - 1 : first + body.count("\n")])
        if body and content not in seen:
            blocks.append(heading + body)
            packed.append(Place(place.path, first, first + body.count("\n")))
            folders.add(folder)
            seen.add(content)
            budget -= count_tokens(blocks[-1]) + 1
    return Context("\n\n".join(blocks), packed)
