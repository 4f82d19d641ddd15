"""Everything that is known about one commit. Each part is built when first needed, from the previous commit's."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from bot.core.changes import FileChange
from bot.core.errors import SmidError
from bot.core.language import Language
from bot.laravel.graph import Graph
from bot.laravel.routes import Route
from bot.retrieval.glossary import Glossary
from bot.retrieval.screen_text import ScreenTexts
from bot.retrieval.subjects import Subjects
from bot.source.selection import locale_of
from bot.source.snapshot import Snapshot

if TYPE_CHECKING:
    from bot.code.model import CodeModel
    from bot.retrieval.embedder import Embedder
    from bot.retrieval.history import History
    from bot.retrieval.lexical import LexicalIndex
    from bot.retrieval.semantic import SemanticIndex, Similarity
    from bot.retrieval.typos import TypoSearch

log = logging.getLogger(__name__)
T = TypeVar("T")


class Engines(NamedTuple):
    """What a codebase searches with, besides its own files."""

    embedder: Callable[[], Embedder] | None = None
    embedding_weight: float = 1.0
    uses_graph: bool = True
    typos: TypoSearch | None = None


class Codebase:
    def __init__(self, snapshot: Snapshot, engines: Engines, previous: Codebase | None = None) -> None:
        """`previous` is the codebase of the snapshot that this one was made from."""
        self.snapshot: Snapshot = snapshot
        self.engines = engines
        self.graph: Graph = Graph(snapshot, previous.graph if previous else None)
        self._lock = threading.RLock()
        self._parts: dict[str, Any] = {}
        self._earlier: dict[str, Any] = (previous._earlier | previous._parts) if previous else {}
        self._earlier = {name: part for name, part in self._earlier.items() if not name.startswith("code ")}
        if any(map(locale_of, snapshot.changed)):
            self._earlier = {name: part for name, part in self._earlier.items() if not isinstance(part, Glossary)}

    def with_changes(self, changes: Iterable[FileChange]) -> Codebase:
        return Codebase(self.snapshot.with_changes(changes), self.engines, self)

    def part(self, name: str, build: Callable[[Any], T]) -> T:
        """Built once. `build` gets the same part of an earlier commit, or None."""
        if name not in self._parts:
            with self._lock:
                if name not in self._parts:
                    self._parts[name] = build(self._earlier.get(name))
                    self._earlier.pop(name, None)
        return cast(T, self._parts[name])

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.graph, lambda: self.package_routes)

    @cached_property
    def package_routes(self) -> list[Route]:
        from bot.code.package_routes import package_routes

        return package_routes(self.code_for())

    @property
    def texts(self) -> ScreenTexts:
        return self.part("texts", lambda earlier: ScreenTexts(self.graph, earlier))

    def code_for(self, path: str = "") -> CodeModel:
        """The code model of the application that a file belongs to; with none, of the main one."""
        from bot.code.classes import root_of
        from bot.code.model import CodeModel

        root = root_of(self.graph, path) if path else self.graph.application.root
        return self.part(f"code {root}", lambda _: CodeModel(self.graph, root))

    def glossary(self, language: Language) -> Glossary:
        return self.part(f"glossary {language}", lambda earlier: earlier or Glossary(self.graph.translations, language))

    # The parts below import numpy and scipy, which an exact edit should not wait for.

    @property
    def lexical(self) -> LexicalIndex:
        from bot.retrieval.lexical import LexicalIndex

        return self.part("lexical", lambda earlier: LexicalIndex(self.snapshot, earlier))

    @property
    def history(self) -> History:
        from bot.retrieval.history import History, read_log

        def build(earlier: History | None) -> History:
            with ThreadPoolExecutor(1) as beside:  # git reads the log while Python counts words
                log = beside.submit(read_log, self.snapshot, earlier)
                lexical = self.lexical
                return History(self.snapshot.commit, log.result(), lexical, earlier)

        return self.part("history", build)

    @property
    def semantic(self) -> SemanticIndex | None:
        from bot.retrieval.semantic import SemanticIndex

        embedder = self.engines.embedder
        if embedder is None:
            return None
        return self.part(
            "semantic", lambda earlier: SemanticIndex(self.snapshot, sorted(self.snapshot.files), embedder(), earlier)
        )

    def similarity(self, text: str) -> Similarity | None:
        """None while the embeddings are not there; the search then does without them."""
        try:
            return self.semantic.similarity(text) if self.semantic else None
        except SmidError as error:
            log.warning("Searching without embeddings. %s", error)
            return None
