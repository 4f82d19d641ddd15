"""What the model is shown before its first step, so that it seldom has to look for anything."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec

from bot.agent.prompting import prompt
from bot.agent.structured import ask_for
from bot.core.language import Language
from bot.core.notes import Place
from bot.core.tokens import shorten
from bot.laravel.graph import SHOWN_KINDS
from bot.laravel.pages import shown_by
from bot.llm.model import Model
from bot.retrieval.codebase import Codebase
from bot.retrieval.passages import pack_context, passages_of
from bot.retrieval.ranking import reasons, search
from bot.source.selection import EVERYDAY_LANGUAGES, is_test, locale_of

WHOLE_FILE_LINES = 45
WHOLE_LEADING_FILE_LINES = 110
LEADING_FILES = 2
RELATED_FILES = 14


class Routing(msgspec.Struct):
    intent: Literal["question", "change"]
    targets: list[str]
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)]
    clarification: str = ""
    search_terms: list[str] = []
    paths: list[str] = []


def route(model: Model, request: str, language: Language, codebase: Codebase) -> Routing | None:
    found = search(request, language, codebase, 20)
    paths = [file.path for file in found.files] if found else []
    routing = ask_for(
        model, Routing, prompt("route", language, request=shorten(request, model.prompt_tokens // 3), paths=paths)
    )
    if routing:
        named = (codebase.subjects.files(path) for path in routing.paths[:8])
        routing.paths = [paths[0] for paths in named if len(paths) == 1 and paths[0] in codebase.snapshot.files]
    return routing


class Discovery:
    def __init__(self, request: str, language: Language, codebase: Codebase, priors: Routing | None) -> None:
        self.request, self._language, self._codebase = request, language, codebase
        terms = " ".join([*priors.targets[:5], *priors.search_terms[:10]])[:300] if priors else ""
        found = search(f"{request}\n{terms}", language, codebase, 12, including=priors.paths if priors else [])
        passages = passages_of(found, codebase) if found else {}
        self.reasons = {file.path: reasons(file, found.signals)[0] for file in found.files} if found else {}
        self.paths = [path for path in passages if not is_test(path) or "test" in request.lower()]
        self._places = (
            [clue.place for clue in found.signals.evidence.clues[:3] if clue.place.end > clue.place.start]
            if found
            else []
        )
        for depth in range(2):
            for rank, path in enumerate(self.paths[:7]):
                is_leading = rank < LEADING_FILES
                last = codebase.snapshot.files[path].chunks[-1].last_line
                # A passage that nothing in the request matches is the file's imports.
                fitting = [passage.place for passage in passages[path] if passage.score > 0 or is_leading]
                is_short = last <= (WHOLE_LEADING_FILE_LINES if is_leading else WHOLE_FILE_LINES)
                self._places += [Place(path)] if is_short else fitting[depth : depth + 1 + is_leading]

    def _related(self) -> list[str]:
        graph = self._codebase.graph
        edges = (
            edge
            for path in self.paths[:4]
            for edge in graph.edges_from(Place(path))
            if edge.kind in ("request", "table", "model", *SHOWN_KINDS)
        )
        return list(
            dict.fromkeys(
                [
                    *self.paths,
                    *(edge.target.path for edge in edges),
                    *(place.path for place in shown_by(graph, self._places[:1])),
                ]
            )
        )

    def task(self, thread: str, code_tokens: int, request_tokens: int) -> str:
        codebase, translations = self._codebase, self._codebase.graph.translations
        context = pack_context(self._places, codebase.snapshot, code_tokens, longest_share=0.45)
        shown = {place.path for place in context.places}
        migrations = [path for path in codebase.snapshot.files if re.search(r"[Mm]igrations/\d{4}_", path)]
        # Where a team keeps a few locales by hand it wants them all; a long list is a translation service's.
        locales = (
            list(translations.locales)
            if len(translations.locales) <= len(EVERYDAY_LANGUAGES)
            else [translations.source_locale]
        )
        return prompt(
            "task",
            self._language,
            request=shorten(self.request, request_tokens),
            thread=shorten(thread, request_tokens // 2),
            context=context.text,
            related=[path for path in self._related() if path not in shown and locale_of(path) in ("", *locales)][
                :RELATED_FILES
            ],
            migration=max(migrations, key=lambda path: path.rpartition("/")[2], default=""),
            now=f"{datetime.now(UTC):%Y_%m_%d}_000000",
            locales=locales,
        )
