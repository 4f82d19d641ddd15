"""Builds the services from the settings. Nothing heavy is imported or opened until it is asked for."""

import hashlib
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from bot.git.repository import Repository
from bot.retrieval.codebase import Engines
from bot.retrieval.library import Library
from config.settings import Settings, model_folder

if TYPE_CHECKING:
    from bot.retrieval.embedder import Embedder
    from bot.retrieval.typos import TypoSearch


class Indexes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def embedder(self) -> "Embedder":
        from bot.retrieval.embedder import Embedder

        return Embedder(self._settings.rag_emb_model, model_folder())

    def of_folder(self, repository: Repository) -> Library:
        name = "local-" + hashlib.sha1(bytes(repository.folder)).hexdigest()[:16]
        return Library(
            repository, self._settings.smid_data_dir / "indexes" / f"{name}.sqlite", Engines(lambda: self.embedder)
        )
