"""This machine's mirrors and indexes."""

import hashlib
import logging
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from bot.core import limits
from bot.core.errors import SmidError
from bot.core.notes import RefusedError, note
from bot.git.mirror import Mirror
from bot.git.repository import Repository
from bot.retrieval.codebase import Codebase, Engines
from bot.retrieval.library import Library
from config.repository import OPTIONS_FILE, RepositoryOptions, read_options
from config.settings import Settings

if TYPE_CHECKING:
    from bot.retrieval.embedder import Embedder
    from bot.retrieval.typos import TypoSearch

log = logging.getLogger(__name__)

FILES_IN_MEMORY = 40_000  # over all open repositories; past it the least recently used are closed
KEEP_UNUSED_SECONDS = 30 * 24 * 3600
RETRY_SECONDS = 600  # before trying again to complete an index that could not be
Report = Callable[[dict[str, object]], None]


def options_at(repository: Repository, commit: str) -> RepositoryOptions:
    """The repository's options. A file that cannot be read is never taken for an absent one."""
    blob = repository.blob_at(commit, OPTIONS_FILE)
    content = repository.read(blob, limits.FILE_BYTES) if blob else b""
    if content is None:
        raise RefusedError(note("options_broken", path=OPTIONS_FILE, cause="too large, or not in this clone"))
    return read_options(content)


class Libraries:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open: dict[str, Library] = {}  # the last used comes last
        self._lock = threading.Lock()
        self._background = ThreadPoolExecutor(1, thread_name_prefix="indexing")
        self._completing: dict[int, tuple[str, float]] = {}  # by library: the commit, and when it may be tried again
        self.embedder = cache(self._embedder)

    def _embedder(self) -> Embedder:
        from bot.retrieval.embedder import Embedder

        return Embedder(self._settings.rag_emb_model)

    def typos(self, name: str) -> TypoSearch | None:
        settings = self._settings
        if not settings.meili_url:
            return None
        from bot.retrieval.typos import TypoSearch

        return TypoSearch(
            settings.meili_url, settings.meili_master_key.get_secret_value(), f"{settings.gitea_url} {name}"
        )

    def of_clone(self, repository: Repository) -> Library:
        return self._library("local-" + hashlib.sha1(bytes(repository.folder)).hexdigest()[:16], lambda _: repository)

    def of_remote(self, repo_id: int, object_format: str) -> Library:
        mirrors = self._settings.smid_data_dir / "mirrors"
        return self._library(
            str(repo_id),
            lambda name: Mirror(
                mirrors / f"{name}.git", self._settings.gitea_url, object_format, self._settings.ssl_cert_file
            ),
        )

    def _library(self, name: str, repository: Callable[[str], Repository]) -> Library:
        settings = self._settings
        with self._lock:
            library = self._open.pop(name, None)
            if library is None:
                embedder = self.embedder if settings.rag_emb_weight else None
                engines = Engines(embedder, settings.rag_emb_weight, settings.rag_graph_enable, self.typos(name))
                library = Library(repository(name), settings.smid_data_dir / "indexes" / f"{name}.sqlite", engines)
            # Each open repository also holds two git processes and a few files, so a small one counts as 500.
            while self._open and sum(max(held.size, 500) for held in self._open.values()) > FILES_IN_MEMORY:
                self._open.pop(next(iter(self._open))).close()
            self._open[name] = library
        used = library.cache.file.with_suffix(".used")
        used.parent.mkdir(parents=True, exist_ok=True)
        used.touch()
        return library

    def complete_later(self, library: Library, codebase: Codebase, report: Report) -> None:
        """Fill in the embeddings and the rest behind the answers, one repository at a time."""
        commit = codebase.snapshot.commit
        with self._lock:
            known, again = self._completing.get(id(library), ("", 0))
            if known == commit and time.time() < again:
                return
            self._completing[id(library)] = commit, float("inf")
        self._background.submit(self._complete, library, codebase, report)

    def _complete(self, library: Library, codebase: Codebase, report: Report) -> None:
        commit, files = codebase.snapshot.commit, len(codebase.snapshot.files)
        if self._completing[id(library)][0] != commit:
            return  # a newer commit is waiting

        def progress(done: int, total: int) -> None:
            if not threading.main_thread().is_alive():
                raise SystemExit  # the process is stopping; what is stored so far stays
            if done < total:
                log.info("Embedding %s: %d of %d files", library.cache.file.stem, done, total)
                report({"commit": commit, "files": files, "percent": 100 * done // total, "faults": []})

        try:
            faults = library.complete(codebase, progress)
            report({"commit": commit, "files": files, "percent": 100, "faults": faults})
        except SmidError as error:
            log.warning("The index could not be completed: %s", error)
            faults = [str(error)]
        except Exception as error:  # nothing waits for this thread, so it must say itself what went wrong
            log.exception("The index could not be completed")
            faults = [str(error)]
        if faults:
            self._completing[id(library)] = commit, time.time() + RETRY_SECONDS

    def remove_unused(self) -> None:
        data = self._settings.smid_data_dir
        for used in data.glob("indexes/*.used"):
            if used.stat().st_mtime < time.time() - KEEP_UNUSED_SECONDS:
                with self._lock:
                    if library := self._open.pop(used.stem, None):
                        library.close()
                    for folder in ("mirrors", "dependencies"):
                        shutil.rmtree(data / folder / f"{used.stem}.git", ignore_errors=True)
                    for file in data.glob(f"indexes/{used.stem}.*"):
                        file.unlink(missing_ok=True)
