"""Finding where a piece of text that people see is written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.core.notes import Place
from bot.laravel.graph import Graph
from bot.laravel.symbols import Use
from bot.laravel.translations import split_key
from bot.source.facts import Facts, Ref, Text
from bot.source.literals import fold, phrase_pattern
from bot.source.selection import locale_of

SENTENCE_KEY = "(sentence key)"  # the role of `__('Save changes')`, whose key is also its text
_PLACEHOLDER = re.compile(r":[a-z_]\w*|\{[\w ]*\}+|%[sd]")


class Occurrence(NamedTuple):
    path: str
    text: Text
    key: str = ""  # set in a lang file, and for a sentence that is its own key

    @property
    def place(self) -> Place:
        return Place(self.path, self.text.line, self.text.line)


class ScreenTexts:
    def __init__(self, graph: Graph, previous: ScreenTexts | None) -> None:
        self._graph, self._snapshot = graph, graph.snapshot
        self._folded: dict[str, str] = dict(previous._folded) if previous else {}  # by blob

    def _haystack(self, paths: Iterable[str]) -> tuple[str, list[str], list[int]]:
        listed, blobs = list(paths), self._snapshot.sources
        fresh = self._snapshot.facts_of([path for path in listed if blobs[path] not in self._folded])
        for path, facts in fresh.items():
            self._folded[blobs[path]] = _folded_lines(_values(facts, path))
        parts = [self._folded[blobs[path]] for path in listed]
        return "".join(parts), listed, list(accumulate(map(len, parts)))

    @cached_property
    def _everyday(self) -> tuple[str, list[str], list[int]]:
        found = self._haystack(self._snapshot.files)
        self._folded = {blob: self._folded[blob] for blob in self._snapshot.sources.values() if blob in self._folded}
        return found

    @cached_property
    def _other_locales(self) -> tuple[str, list[str], list[int]]:
        return self._haystack(path for path in self._graph.translations.group_of if path not in self._snapshot.files)

    def files_with(self, phrase: str, other_locales: bool = False) -> list[str]:
        haystack, paths, ends = self._other_locales if other_locales else self._everyday
        needle, at, found = fold(phrase), 0, []
        while needle and (at := haystack.find(needle, at)) >= 0:
            position = bisect_right(ends, at)
            found.append(paths[position])
            at = ends[position]
        return found

    def occurrences(self, path: str, pattern: re.Pattern[str]) -> Iterator[Occurrence]:
        """The file's texts in which the pattern is found."""
        facts = self._snapshot.facts(path)
        if locale_of(path):
            translations = self._graph.translations
            held = translations.entries(path)  # of a key that stands twice, PHP keeps the last
            entries = [entry for entry in held.values() if entry.text and pattern.search(entry.text)]
            content = self._snapshot.read(path) or b"" if entries else b""
            for entry in entries:
                syntax = "json" if path.endswith(".json") else "php" + chr(content[entry.start])
                text = Text(entry.text or "", entry.start + 1, entry.end - 1, entry.line, syntax)
                yield Occurrence(path, text, translations.key_of(path, entry))
            pieces = (text for text in facts.texts if pattern.search(text.value))
            yield from (Occurrence(path, text, translations.key_of(path, held[text.role])) for text in pieces)
            return
        yield from (Occurrence(path, text) for text in facts.texts if pattern.search(text.value))
        for ref in facts.refs:
            if ref.kind == "key" and pattern.search(ref.name) and _is_sentence(ref.name):
                yield Occurrence(path, Text(ref.name, ref.start, ref.end, ref.line, "", SENTENCE_KEY), ref.name)

    def containing(self, phrase: str, only: Callable[[str], bool] = bool) -> list[Occurrence]:
        """The texts that hold the phrase as whole words, in the files that `only` accepts."""
        pattern = phrase_pattern(phrase, any_case=True)
        return [found for path in filter(only, self.files_with(phrase)) for found in self.occurrences(path, pattern)]

    def filled_in(self, phrase: str) -> list[Occurrence]:
        """The texts that could give a phrase on the screen, once values were filled in or joined to them."""
        needle = fold(phrase).strip(" .!")
        words = needle.split()[:30]
        size = 3 if len(words) > 4 else 2
        pieces = (self.files_with(" ".join(words[at : at + size])) for at in range(len(words) - size + 1))
        telling = re.compile("|".join(map(re.escape, sorted(words, key=len)[-3:])), re.IGNORECASE)
        scored = []
        for path in list(dict.fromkeys(path for paths in sorted(pieces, key=len) for path in paths))[:12]:
            for found in self.occurrences(path, telling):
                if " " in found.text.value:
                    literal = [part.strip(" .!\"'") for part in _PLACEHOLDER.split(fold(found.text.value))]
                    shared = sum(len(part) for part in literal if part in needle)
                    if shared >= max(0.4 * len(needle), 0.6 * sum(map(len, literal)), 10):
                        scored.append((shared, found))
        return [found for shared, found in scored if shared == max(score for score, _ in scored)]

    def similar(self, phrase: str, most: int = 5, cutoff: int = 60) -> list[Occurrence]:
        """The texts that are spelt most nearly like the phrase."""
        near = process.extract(fold(phrase), self.distinct, scorer=fuzz.ratio, score_cutoff=cutoff, limit=most)
        return [found for value, _, _ in near for found in self.containing(value) if fold(found.text.value) == value]

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self._everyday[0].split("\n")))

    def users(self, found: Occurrence) -> list[Use]:
        if not locale_of(found.path):
            return []
        wrapped = (
            Use(one.path, Ref("key", found.key, one.text.start, one.text.end, one.text.line))
            for start in set(self._wrappers.values())
            if found.key.startswith(start)
            for one in self.containing(found.key.removeprefix(start))
            if self.wrapped_key(one) == found.key
        )
        return [*self._graph.symbols.uses("key", found.key), *wrapped]

    @cached_property
    def _wrappers(self) -> dict[str, str]:
        """The application's own functions that translate, each with what it puts in front: `trans('blog.' . $text)`."""
        symbols, facts = self._graph.symbols, self._snapshot.facts
        uses = (use for name in symbols.names("key") if name[-1:] in "." for use in symbols.uses("key", name))
        return {
            f"{chunk.symbol}()": use.ref.name
            for use in uses
            if use.ref.dynamic and use.path.endswith(".php") and not facts(use.path).classes
            if (chunk := facts(use.path).chunk_at(use.ref.line)) and chunk.kind == "function"
        }

    def wrapped_key(self, found: Occurrence) -> str:
        """The key that a string stands for because one of those functions gets it."""
        start = self._wrappers.get(found.text.role)
        return start + found.text.value if start is not None else ""


def _folded_lines(values: list[str]) -> str:
    """One call for a whole file is several times as fast as one for each text."""
    return fold("\0".join(values)).replace(" \0", "\0").replace("\0 ", "\0").replace("\0", "\n") + "\n"


def _is_sentence(key: str) -> bool:
    return bool(key) and (" " in key or not split_key(key)[1])


def _values(facts: Facts, path: str) -> list[str]:
    if locale_of(path):
        return [entry.text for entry in facts.entries if entry.text] + [text.value for text in facts.texts]
    return [text.value for text in facts.texts] + [
        ref.name for ref in facts.refs if ref.kind == "key" and _is_sentence(ref.name)
    ]
