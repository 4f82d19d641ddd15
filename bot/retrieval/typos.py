"""Meilisearch, in the role where it helps: finding what a misspelt phrase or name was meant to be."""

import hashlib
import logging
import time
from collections.abc import Iterable
from typing import Any

import meilisearch
from meilisearch.errors import MeilisearchError
from rapidfuzz import fuzz

from bot.core.errors import UnavailableError
from bot.retrieval.words import plain_words
from bot.source.literals import fold

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 3
PAUSE_SECONDS = 60  # after a failure, so that a server that is down does not slow every request
MOST_DOCUMENTS = 1_000_000
CLOSE_ENOUGH = 80


def _id(kind: str, text: str) -> str:
    return hashlib.sha1(f"{kind} {text}".encode()).hexdigest()[:20]


class TypoSearch:
    """One repository's index. Callers check every suggestion against their own commit."""

    def __init__(self, url: str, key: str, repository: str) -> None:
        self._client = meilisearch.Client(url, key or None, timeout=TIMEOUT_SECONDS)
        self._index = self._client.index(f"smid-{_id('repository', repository)}")
        self._paused_until = 0.0

    def check(self) -> None:
        try:
            self._client.get_version()  # unlike /health, it needs the key
        except (MeilisearchError, OSError) as error:
            raise UnavailableError(f"Meilisearch cannot be used: {str(error)[:200]}") from None

    def synchronise(self, phrases: Iterable[str], names: Iterable[str]) -> None:
        texts = [("phrase", phrase) for phrase in phrases] + [("name", name) for name in names]
        # Meilisearch does not split camelCase, so it gets the words apart.
        wanted = {
            _id(kind, text): {"kind": kind, "text": text, "words": " ".join(plain_words(text))} for kind, text in texts
        }
        try:
            self._finish(
                self._index.update_settings({"searchableAttributes": ["words"], "filterableAttributes": ["kind"]})
            )
            held = {
                document.id
                for document in self._index.get_documents({"fields": ["id"], "limit": MOST_DOCUMENTS}).results
            }
            if fresh := [{"id": key, **document} for key, document in wanted.items() if key not in held]:
                self._finish(self._index.add_documents(fresh, primary_key="id"))
            if stale := held - wanted.keys():
                self._finish(self._index.delete_documents(list(stale)))
        except (MeilisearchError, OSError) as error:
            raise UnavailableError(f"Meilisearch cannot be used: {str(error)[:200]}") from None

    def _finish(self, task: Any) -> None:
        done = self._client.wait_for_task(task.task_uid, timeout_in_ms=300_000, interval_in_ms=20)
        if done.status != "succeeded":
            raise UnavailableError(f"Meilisearch refused an update: {done.error}")

    def phrases(self, typed: str) -> list[str]:
        """The screen texts that hold something very like the phrase, the closest alone."""
        scored = {
            text: fuzz.partial_ratio(fold(typed), text) + fuzz.ratio(fold(typed), text) / 100
            for text in self._search("phrase", typed)
            if len(text) >= 0.8 * len(typed)
        }
        return [text for text, score in scored.items() if score == max(scored.values()) and score >= CLOSE_ENOUGH]

    def names(self, typed: str) -> list[str]:
        scored = {name: fuzz.ratio(typed.lower(), name.lower()) for name in self._search("name", typed)}
        return [name for name, score in scored.items() if score == max(scored.values()) and score >= CLOSE_ENOUGH + 8]

    def _search(self, kind: str, typed: str) -> list[str]:
        words = plain_words(typed)[:10]
        # Words are dropped from the end, and an unknown first word finds nothing, so it is also tried from the other
        # side.
        try:
            for query in (words, words[::-1]) if time.monotonic() >= self._paused_until and words else ():
                if hits := self._index.search(" ".join(query), {"filter": f"kind = {kind}", "limit": 20})["hits"]:
                    return [hit["text"] for hit in hits]
        except (MeilisearchError, OSError) as error:
            if getattr(error, "code", "") != "index_not_found":
                self._paused_until = time.monotonic() + PAUSE_SECONDS
                log.warning("Searching without Meilisearch: %s", str(error)[:200])
        return []
