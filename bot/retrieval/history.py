"""What the commits up to the indexed one say about each file."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
import numpy as np
from numpy.typing import NDArray

from bot.git.repository import PastCommit
from bot.retrieval.lexical import LexicalIndex, Postings, Rows, Scores, join, rarity
from bot.retrieval.terms import pack
from bot.retrieval.words import count_terms
from bot.source.snapshot import Snapshot

COMMITS = 2000
WIDEST_COMMIT = 30  # a commit that touches more files says little about any of them
_RECENT, _SETTLED = 30, 500  # in commits: how fast a change stops counting, for the short and the long view


def read_log(snapshot: Snapshot, previous: History | None = None) -> list[PastCommit]:
    repository, key = snapshot.repository, f"history:{snapshot.commit}"
    if previous and repository.is_ancestor(previous.commit, snapshot.commit):
        return _narrow(repository.history(snapshot.commit, COMMITS, since=previous.commit)) + previous.log[:COMMITS]
    with suppress(KeyError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.msgpack.decode(snapshot.cache.get([key])[key], type=list[PastCommit])
    log = _narrow(repository.history(snapshot.commit, COMMITS))
    snapshot.cache.put({key: msgspec.msgpack.encode(log)})
    return log


def _narrow(log: list[PastCommit]) -> list[PastCommit]:
    return [commit._replace(message=commit.message[:600]) for commit in log if 0 < len(commit.paths) <= WIDEST_COMMIT]


class History:
    def __init__(self, commit: str, log: list[PastCommit], lexical: LexicalIndex, previous: History | None) -> None:
        self.commit, self.log = commit, log
        earlier = previous.log[:COMMITS] if previous else []
        kept = len(earlier) if earlier and log[-len(earlier) :] == earlier else 0
        self._rows: Rows = lexical.vocabulary.rows(pack(count_terms(past.message) for past in log[: len(log) - kept]))
        if previous and kept:
            sizes = previous._rows.sizes[:kept]
            self._rows = join(
                [self._rows, Rows(previous._rows.numbers[: sizes.sum()], previous._rows.counts[: sizes.sum()], sizes)]
            )
        self._postings = Postings(self._rows, np.zeros(len(log), np.intp), len(lexical.vocabulary.numbers))

        positions = lexical.positions
        pairs = [(age, positions[path]) for age, past in enumerate(log) for path in past.paths if path in positions]
        self._ages, self._files = np.array(pairs, np.intp).reshape(-1, 2).T
        self._count = len(positions)
        self._shares = 1 / np.sqrt(np.bincount(self._ages)[self._ages])
        self.recent, self.settled = (
            np.log1p(self._per_file(np.exp(-self._ages / span))) for span in (_RECENT, _SETTLED)
        )

    def _per_file(self, values: Scores) -> Scores:
        return np.bincount(self._files, values * self._shares, self._count).astype(np.float32)

    def similar(self, numbers: Sequence[int], weights: NDArray[np.floating]) -> Scores:
        """For each file, how much the messages of its commits resemble the request."""
        which, rows, _, strengths = self._postings.hits(numbers)
        frequencies = np.bincount(which, minlength=len(numbers))
        rarities = [rarity(frequency, len(self.log)) for frequency in frequencies.tolist()]
        scores = np.bincount(rows, (weights * rarities)[which] * strengths, len(self.log))
        return self._per_file(np.asarray((scores / max(scores.max(initial=0), 1e-6)) ** 3, np.float32)[self._ages])
