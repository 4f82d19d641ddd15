"""The embedded cards of a commit's files. They fill in behind the first answers."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from bot.retrieval.cards import cards_of
from bot.retrieval.embedder import Embedder
from bot.source.deriving import SOURCE_VERSION, code_version
from bot.source.snapshot import Snapshot

Progress = Callable[[int, int], None]
USABLE_SHARE = 0.9
FILES_PER_STEP = 200
_VERSION = SOURCE_VERSION + code_version(*map(Path(__file__).with_name, ("cards.py", "framework.py", "framework.txt")))
_SCALE = 127


class FileVectors(msgspec.Struct, array_like=True):
    chunks: list[int]
    values: bytes  # int8, a row for each card


class Matrix(NamedTuple):
    vectors: NDArray[np.int8]
    lengths: NDArray[np.float32]
    files: NDArray[np.intp]  # the positions of the files that have vectors
    first_rows: NDArray[np.intp]


class Similarity(NamedTuple):
    whole: NDArray[np.float32]  # for each file, of its own card
    best: NDArray[np.float32]  # and of the best of all its cards
    cards: NDArray[np.float32]


class SemanticIndex:
    def __init__(
        self, snapshot: Snapshot, paths: list[str], embedder: Embedder, previous: SemanticIndex | None
    ) -> None:
        self._snapshot, self._paths, self._embedder = snapshot, paths, embedder
        self._files: dict[str, FileVectors] = {}
        held = previous._files if previous else {}
        if previous:
            self._files = {
                path: held[path]
                for path in paths
                if path in held and previous._snapshot.sources[path] == snapshot.sources[path]
            }
        self._matrix: Matrix | None = None

    def _key(self, path: str) -> str:
        origin = zlib.crc32(f"{self._embedder.name} {path}".encode())
        return f"vectors:{_VERSION}:{origin:08x}:{self._snapshot.sources[path]}"

    def missing(self) -> list[str]:
        """The files with no vectors yet, after taking what any process has stored."""
        if len(self._files) == len(self._paths):
            return []
        keys = {self._key(path): path for path in self._paths if path not in self._files}
        for key, stored in self._snapshot.cache.get(keys).items():
            with suppress(msgspec.DecodeError):
                self._files[keys[key]] = msgspec.msgpack.decode(stored, type=FileVectors)
                self._matrix = None
        return [path for path in keys.values() if path not in self._files]

    def fill(self, progress: Progress) -> None:
        missing = self.missing()
        if missing:
            self._embedder.prepare()
        for at in range(0, len(missing), FILES_PER_STEP):
            progress(at, len(missing))
            step = missing[at : at + FILES_PER_STEP]
            cards = {path: cards_of(path, self._snapshot.files[path], self._snapshot.lines(path)) for path in step}
            vectors = self._embedder.embed([text for listed in cards.values() for _, text in listed])
            packed = np.round(vectors / np.abs(vectors).max(axis=1, keepdims=True) * _SCALE).astype(np.int8)
            blocks = np.split(packed, np.cumsum([len(listed) for listed in cards.values()]))
            fresh = {
                path: FileVectors([chunk for chunk, _ in cards[path]], block.tobytes())
                for path, block in zip(step, blocks, strict=False)
            }
            self._snapshot.cache.put(
                {self._key(path): msgspec.msgpack.encode(stored) for path, stored in fresh.items()}
            )
            self._files.update(fresh)
            self._matrix = None
        progress(len(missing), len(missing))

    @property
    def is_ready(self) -> bool:
        return (
            bool(self._paths)
            and len(self.missing()) <= (1 - USABLE_SHARE) * len(self._paths)
            and self._embedder.is_prepared
        )

    def _ready_matrix(self) -> Matrix | None:
        if not self.is_ready:
            return None
        if (matrix := self._matrix) is None:
            present = {at: self._files[path] for at, path in enumerate(self._paths) if path in self._files}
            heights = np.array([len(stored.chunks) for stored in present.values()])
            joined = b"".join(stored.values for stored in present.values())
            vectors = np.frombuffer(joined, np.int8).reshape(heights.sum(), -1)
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32))
            matrix = self._matrix = Matrix(vectors, lengths, np.array(list(present)), np.cumsum(heights) - heights)
        return matrix

    def similarity(self, text: str) -> Similarity | None:
        """None until nearly every file has its vectors."""
        matrix = self._ready_matrix()
        if matrix is None:
            return None
        # einsum stays on one core; a threaded product would fight with the model's threads.
        cards = np.einsum("ij,j->i", matrix.vectors, self._embedder.embed([text])[0]) / matrix.lengths
        whole, best = np.full((2, len(self._paths)), cards.mean(), np.float32)
        whole[matrix.files], best[matrix.files] = (
            cards[matrix.first_rows],
            np.maximum.reduceat(cards, matrix.first_rows),
        )
        return Similarity(whole, best, cards)

    def chunk_similarities(self, position: int, similarity: Similarity) -> dict[int, float]:
        """For one file, the similarity of each chunk that has a card."""
        matrix, stored = self._matrix, self._files.get(self._paths[position])
        if not matrix or not stored or len(matrix.vectors) != len(similarity.cards):
            return {}
        first = matrix.first_rows[np.searchsorted(matrix.files, position)]
        return dict(
            zip(stored.chunks[1:], similarity.cards[first + 1 : first + len(stored.chunks)].tolist(), strict=True)
        )
