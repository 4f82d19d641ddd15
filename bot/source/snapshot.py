"""The files of one commit, and what is derived from them. Each blob is worked on once, however many commits hold it."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from pathspec import GitIgnoreSpec

from bot.core import limits
from bot.core.changes import FileChange, blob_id, split_lines
from bot.core.notes import RefusedError, note
from bot.git.repository import Repository, TreeEntry
from bot.source.cache import Cache
from bot.source.deriving import Arguments, Derivation
from bot.source.facts import Facts
from bot.source.program import Program, read_program
from bot.source.reading import format_of, read_facts
from bot.source.selection import EVERYDAY_LANGUAGES, is_source, language_of, locale_of

T = TypeVar("T")
FACTS = Derivation("facts", Facts, read_facts)
PROGRAM = Derivation("program", Program, read_program)


class Snapshot:
    def __init__(self, repository: Repository, cache: Cache, commit: str, ignore: tuple[str, ...] = ()) -> None:
        self.repository, self.cache, self.commit, self.ignore = repository, cache, commit, ignore
        # Python's own engine takes for ever on a pattern with many stars.
        self._ignored = GitIgnoreSpec.from_lines(ignore, backend="re2" if ignore else "simple")
        self._unsaved: dict[str, bytes] = {}  # the blobs of changes that exist only in memory
        self._derived: dict[str, dict[str, Any]] = {}
        self.tree: dict[str, TreeEntry] = {}
        self.sources: dict[str, str] = {}  # path to blob, of every file that Smid may read
        self.files: dict[str, Facts] = {}  # the searchable ones: not binary, generated or in a rarely used locale
        self.changed: set[str] = set()  # the paths that differ from the snapshot that this one was made from
        self._update(repository.tree(commit))

    def at(self, commit: str) -> Snapshot:
        following = self._following(self.repository.differences(self.commit, commit), {})
        following.commit = commit
        return following

    def with_changes(self, changes: Iterable[FileChange]) -> Snapshot:
        entries: dict[str, TreeEntry | None] = {}
        blobs = {}
        for change in changes:
            entries.setdefault(change.old_path, None)
            if change.after is not None:
                blob = blob_id(change.after, "sha1" if len(self.commit) == 40 else "sha256")
                entries[change.path], blobs[blob] = TreeEntry(change.mode, blob), change.after
        return self._following(entries, blobs)

    def _following(self, entries: Mapping[str, TreeEntry | None], blobs: dict[str, bytes]) -> Snapshot:
        following = copy.copy(self)
        following.__dict__.pop("locales", None)
        following.tree, following.sources, following.files = dict(self.tree), dict(self.sources), dict(self.files)
        following._derived = {prefix: dict(values) for prefix, values in list(self._derived.items())}
        following._unsaved = self._unsaved | blobs
        following._update(entries)
        return following

    def _update(self, entries: Mapping[str, TreeEntry | None]) -> None:
        self.changed = set(entries)
        by_path: list[dict[str, Any]] = [self.tree, self.sources, self.files, *self._derived.values()]
        for path, entry in entries.items():
            for known in by_path:
                known.pop(path, None)
            if entry:
                self.tree[path] = entry
                if entry.is_file and is_source(path) and not self.is_ignored(path):
                    self.sources[path] = entry.blob
        if len(self.sources) > limits.REPOSITORY_FILES:
            raise RefusedError(note("repository_too_large", count=len(self.sources), limit=limits.REPOSITORY_FILES))
        everyday = [
            path
            for path in entries
            if path in self.sources and language_of(locale_of(path)) in ("", *EVERYDAY_LANGUAGES)
        ]
        self.files.update((path, facts) for path, facts in self.facts_of(everyday).items() if not facts.skipped)

    def is_ignored(self, path: str) -> bool:
        return bool(self.ignore) and self._ignored.match_file(path)

    def read(self, path: str) -> bytes | None:
        """None for a file that is absent, too large, or not for Smid to read."""
        blob = self.sources.get(path)
        if blob is None or blob in self._unsaved:
            return self._unsaved.get(blob or "")
        return self.repository.read(blob, limits.FILE_BYTES)

    def lines(self, path: str) -> list[str]:
        return [
            line.decode("utf-8-sig", errors="replace").rstrip("\r\n") for line in split_lines(self.read(path) or b"")
        ]

    def files_holding(self, word: str) -> list[str]:
        """The searchable files that have this text in any letter case."""
        unsaved = [path for path, blob in self.sources.items() if blob in self._unsaved] if self._unsaved else []
        holding = {path for path in unsaved if word.lower().encode() in (self.read(path) or b"").lower()}
        holding.update(set(self.repository.files_with(self.commit, word)).difference(unsaved))
        return sorted(holding & self.files.keys())

    def read_manifest(self, path: str) -> bytes:
        """A file such as composer.lock, which is not searched or changed."""
        entry = self.tree.get(path)
        if path in self.sources or entry is None or not entry.is_file:
            return self.read(path) or b""
        return self.repository.read(entry.blob, limits.SEARCHED_FILE_BYTES) or b""

    def facts(self, path: str) -> Facts:
        return self.files.get(path) or (self.facts_of([path])[path] if path in self.sources else Facts(skipped=True))

    def facts_of(self, paths: Collection[str]) -> dict[str, Facts]:
        return self.derive(FACTS, paths)

    def program(self, path: str) -> Program:
        return self.derive(PROGRAM, [path])[path]

    def derive(
        self,
        kind: Derivation[T],
        paths: Collection[str],
        more: Callable[[str], Arguments] = lambda _: (),
        keep: bool = True,
    ) -> dict[str, T]:
        """From memory, else from disk, else computed, with `more` arguments. With `keep`, it stays in memory."""
        known: dict[str, T] = self._derived.setdefault(kind.prefix, {}) if keep else {}
        keys = {path: f"{kind.prefix}{format_of(path)}:{self.sources[path]}" for path in paths if path not in known}
        values = {}
        for key, stored in self.cache.get(set(keys.values())).items():
            try:
                values[key] = kind.decoder.decode(stored)
            except msgspec.DecodeError, UnicodeDecodeError:
                continue  # damaged, so derived again below
        missing = {key: path for path, key in keys.items() if key not in values}
        for key, path in list(missing.items()):
            if self.sources[path] in self._unsaved:
                values[key] = kind.compute(missing.pop(key), self.read(path), *more(path))
        blobs = self.repository.read_many([self.sources[path] for path in missing.values()], limits.FILE_BYTES)
        unread = set()

        def files() -> Iterator[tuple[Any, ...]]:
            for (key, path), (_, content) in zip(missing.items(), blobs, strict=True):
                if content is None:
                    unread.add(key)
                yield path, content, *more(path)

        fresh = dict(zip(missing, kind.encoded(files(), len(missing)), strict=True))
        # A partial clone may have the blob tomorrow.
        self.cache.put({key: stored for key, stored in fresh.items() if key not in unread})
        values.update((key, kind.decoder.decode(stored)) for key, stored in fresh.items())
        known.update((path, values[key]) for path, key in keys.items())
        return {path: known[path] for path in paths}

    @cached_property
    def locales(self) -> dict[str, list[str]]:
        """The lang files of each locale."""
        found: dict[str, list[str]] = {}
        for path in sorted(filter(locale_of, self.sources)):
            found.setdefault(locale_of(path), []).append(path)
        return found
