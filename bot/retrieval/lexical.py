"""BM25 over every file's body, definitions, path and chunks, in one sparse matrix."""

import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bot.retrieval.terms import TERMS, Terms, outline, pack
from bot.retrieval.words import count_terms
from bot.source.selection import locale_of
from bot.source.snapshot import Snapshot

Scores = NDArray[np.float32]
FIELDS = ("folder", "name", "body", "definitions")
SATURATION = 1.2
LENGTH_WEIGHT = 0.75


class Rows(NamedTuple):
    numbers: NDArray[np.int32]
    counts: NDArray[np.int32]
    sizes: NDArray[np.int32]  # how many of `numbers` each row has


class Vocabulary:
    """One number for each term, for as long as a repository is open."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self._lock = threading.Lock()

    def rows(self, *parts: Terms) -> Rows:
        with self._lock:
            numbers = [np.fromiter(map(self.numbers.__getitem__, terms.words), np.int32) for terms in parts]
        return Rows(
            np.concatenate(
                [own[np.frombuffer(terms.numbers, np.int32)] for own, terms in zip(numbers, parts, strict=True)]
            ),
            np.frombuffer(b"".join(terms.counts for terms in parts), np.int32),
            np.frombuffer(b"".join(terms.sizes for terms in parts), np.int32),
        )


def join(parts: Sequence[Rows]) -> Rows:
    return Rows(*(np.concatenate([np.zeros(0, np.int32), *(part[column] for part in parts)]) for column in range(3)))


def rarity(frequency: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))


class Hits(NamedTuple):
    """Every row that holds one of the terms looked for."""

    which: NDArray[np.intp]  # the term's place in the query
    rows: NDArray[np.int32]
    counts: Scores
    strengths: Scores  # BM25's saturated count, below 1


class Postings:
    """The rows that hold each term, and how strongly. Rows of one field are compared with each other for length."""

    def __init__(self, rows: Rows, fields: NDArray[np.intp], term_count: int) -> None:
        starts = np.concatenate([[0], np.cumsum(rows.sizes)]).astype(np.int32)
        by_row = csr_array((rows.counts, rows.numbers, starts), shape=(len(rows.sizes), term_count))
        by_term = by_row.tocsc()
        self._starts, self._rows, self._counts = by_term.indptr, by_term.indices, by_term.data
        self.lengths = by_row @ np.ones(term_count, np.int32)
        self.row_count = len(rows.sizes)
        means = np.bincount(fields, self.lengths) / np.maximum(np.bincount(fields, self.lengths > 0), 1)
        relative = self.lengths / np.maximum(means[fields], 1)
        self._damping = (SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative)).astype(np.float32)

    def rows_of(self, number: int) -> NDArray[np.int32]:
        found: NDArray[np.int32] = (
            self._rows[slice(*self._starts[number : number + 2])] if number + 1 < len(self._starts) else self._rows[:0]
        )
        return found

    def hits(self, numbers: Sequence[int]) -> Hits:
        wanted = np.array(numbers, np.intp)
        first, last = (self._starts[np.minimum(edge, len(self._starts) - 1)] for edge in (wanted, wanted + 1))
        which = np.repeat(np.arange(len(wanted)), last - first)
        at = np.arange(len(which)) + (last - np.cumsum(last - first))[which]
        rows, counts = self._rows[at], self._counts[at].astype(np.float32)
        return Hits(which, rows, counts, counts / (counts + self._damping[rows]))


class LexicalIndex:
    def __init__(self, snapshot: Snapshot, previous: LexicalIndex | None) -> None:
        self.vocabulary: Vocabulary = previous.vocabulary if previous else Vocabulary()
        self.paths = sorted(snapshot.files)
        self.positions = {path: position for position, path in enumerate(self.paths)}
        held = previous._files if previous else {}
        self._files: dict[str, tuple[str, Rows]] = {
            path: held[path] for path in self.paths if path in held and held[path][0] == snapshot.sources[path]
        }
        fresh = [path for path in self.paths if path not in self._files]
        counted = snapshot.derive(TERMS, fresh, lambda path: outline(snapshot.files[path]), keep=False)
        for path, terms in counted.items():
            folder, _, name = path.rpartition("/")
            where = pack([count_terms(folder), count_terms(name.partition(".")[0] or name)])
            self._files[path] = snapshot.sources[path], self.vocabulary.rows(where, terms)

        parts = [self._files[path][1] for path in self.paths]
        heights = np.array([len(part.sizes) for part in parts], np.intp)
        self.first_rows = np.cumsum(heights) - heights
        self.file_of_row = np.repeat(np.arange(len(parts)), heights)
        # Every row after the named fields is a chunk.
        self.field_of_row = np.minimum(np.arange(heights.sum()) - self.first_rows[self.file_of_row], len(FIELDS))
        self.postings = Postings(join(parts), self.field_of_row, len(self.vocabulary.numbers))
        self._frequencies: dict[str, int] = {}
        self._by_letter: dict[str, list[str]] = {}

    def frequency(self, term: str) -> int:
        """How many files hold the term."""
        if term not in self._frequencies:
            number = self.vocabulary.numbers.get(term)
            if number is None:
                return 0
            fields = np.bincount(self.field_of_row[self.postings.rows_of(number)], minlength=len(FIELDS))
            self._frequencies[term] = int(fields[: len(FIELDS)].max())
        return self._frequencies[term]

    def is_in_code(self, term: str) -> bool:
        """False for a word that only lang files hold."""
        rows = self.postings.rows_of(self.vocabulary.numbers.get(term, len(self.vocabulary.numbers)))
        return any(not locale_of(self.paths[position]) for position in self.file_of_row[rows])

    def terms_from(self, letter: str) -> list[str]:
        if letter not in self._by_letter:
            self._by_letter[letter] = [term for term in list(self.vocabulary.numbers) if term[0] == letter]
        return self._by_letter[letter]

    def rarity(self, term: str) -> float:
        frequency = self.frequency(term)
        return rarity(frequency, len(self.paths))
