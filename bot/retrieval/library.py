"""One repository's index: its codebases by commit, kept in memory and on disk."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bot.core.errors import SmidError
from bot.git.repository import Repository
from bot.retrieval.codebase import Codebase, Engines
from bot.source.cache import Cache
from bot.source.deriving import SOURCE_VERSION
from bot.source.php_syntax import short
from bot.source.selection import is_test
from bot.source.snapshot import Snapshot

log = logging.getLogger(__name__)

COMMITS_IN_MEMORY = 3
KEEP_UNUSED_SECONDS = 24 * 3600  # long enough for the open pull requests of the day


class Library:
    def __init__(self, repository: Repository, file: Path, engines: Engines) -> None:
        self.repository, self.cache, self._engines = repository, Cache(file), engines
        self._open: dict[tuple[str, tuple[str, ...]], Codebase] = {}  # the last used comes last
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return max((len(codebase.snapshot.files) for codebase in list(self._open.values())), default=0)

    def at(self, commit: str, ignore: tuple[str, ...] = ()) -> Codebase:
        with self._lock:
            codebase = self._open.pop((commit, ignore), None)
            if codebase is None:
                previous = next(
                    (held for held in reversed(self._open.values()) if held.snapshot.ignore == ignore), None
                )
                is_usable = previous and self.repository.has(previous.snapshot.commit)
                if previous and is_usable:
                    codebase = Codebase(previous.snapshot.at(commit), self._engines, previous)
                else:
                    codebase = Codebase(Snapshot(self.repository, self.cache, commit, ignore), self._engines)
            self._open[commit, ignore] = codebase
            while len(self._open) > COMMITS_IN_MEMORY:
                del self._open[next(iter(self._open))]
            return codebase

    def complete(self, codebase: Codebase, progress: Callable[[int, int], None]) -> list[str]:
        """Build all that an answer can do without, and clear old commits away. Returns what could not be built."""
        snapshot, faults = codebase.snapshot, []
        _ = codebase.history
        for step in (partial(_embed, progress), _teach_typos):
            try:
                step(codebase)
            except SmidError as error:
                log.warning("%s", error)
                faults.append(str(error))
        needed = {*snapshot.sources.values(), snapshot.commit}

        def is_needed(key: str) -> bool:
            return key.rpartition(":")[2] in needed and (SOURCE_VERSION in key or key.startswith("history:"))

        self.cache.drop_unless(is_needed, KEEP_UNUSED_SECONDS)
        return faults

    def close(self) -> None:
        self.cache.close()
        self.repository.close()


def _embed(progress: Callable[[int, int], None], codebase: Codebase) -> None:
    if codebase.semantic:
        codebase.semantic.fill(progress)


def _teach_typos(codebase: Codebase) -> None:
    if typos := codebase.engines.typos:
        graph = codebase.graph
        classes = (
            short(defined.name)
            for path, facts in codebase.snapshot.files.items()
            if not is_test(path)
            for defined in facts.classes
        )
        names = {
            *classes,
            *graph.named_routes,
            *graph.views.paths,
            *graph.symbols.names("key"),
            *graph.symbols.names("config"),
            *graph.symbols.names("env"),
        }
        typos.synchronise(
            (text for text in codebase.texts.distinct if " " in text and len(text) < 400),
            (name for name in names if " " not in name),
        )
