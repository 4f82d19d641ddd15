"""Translation keys, and their text in each locale."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.notes import Place
from bot.laravel.application import Application
from bot.source.facts import Entry
from bot.source.selection import language_of, locale_of
from bot.source.snapshot import Snapshot

_KEY = re.compile(r"((?:[\w-]+::)?[\w/-]+)(?:\.(.+))?", re.DOTALL)
_NORWEGIAN = ("nb", "no")
_PLACEHOLDER = re.compile(r"(?<![\w:/]):([A-Za-z]\w*)|\{\{? ?([A-Za-z]\w*) ?\}|%(?:\d\$)?([sd])")


class Translation(NamedTuple):
    key: str
    locale: str
    path: str
    entry: Entry

    @property
    def place(self) -> Place:
        return Place(self.path, self.entry.line, self.entry.line)


def placeholders(text: str) -> set[str]:
    """Laravel also fills `:Name` and `:NAME`, so letter case does not count."""
    return {"".join(found).lower() for found in _PLACEHOLDER.findall(text)}


def split_key(key: str) -> tuple[str, str]:
    """The file's group and the key within it. A sentence, which is a key of the JSON files, has no group."""
    found = _KEY.fullmatch(key)
    return (found[1], found[2] or "") if found and not (found[2] or "").startswith((" ", ".")) else ("", key)


class Translations:
    def __init__(self, snapshot: Snapshot, application: Application, previous: Translations | None = None) -> None:
        self._snapshot, self._application = snapshot, application
        self._entries: dict[str, dict[str, Entry]] = {}
        self.group_of: dict[str, str] = {}  # by path; "" for a JSON file
        self.locales: dict[str, list[str]] = {}
        self._files: dict[tuple[str, str], list[str]] = {}
        if (
            previous
            and previous._application is application
            and all(
                (path in snapshot.sources) == (path in previous.group_of)
                for path in snapshot.changed
                if locale_of(path)
            )
        ):
            self.group_of, self._files, self.locales = previous.group_of, previous._files, previous.locales
            self._entries = {
                path: entries for path, entries in list(previous._entries.items()) if path not in snapshot.changed
            }
            return
        self.locales = snapshot.locales
        for locale, paths in self.locales.items():
            # Published copies win, and the application's own folder goes before a stub's or a plugin's.
            for path in sorted(paths, key=lambda path: ("/vendor/" not in path, path.count("/"))):
                self.group_of[path] = self._group(path, locale)
                self._files.setdefault((locale, self.group_of[path]), []).append(path)

    def _group(self, path: str, locale: str) -> str:
        if path.endswith(".json"):
            return ""
        folder, _, group = f"/{path[:-4]}".rpartition(f"/{locale}/")
        published = re.search(r"/vendor/([^/]+)$", folder)
        namespace = published[1] if published else self._application.lang_folders.get(folder[1:])
        return f"{namespace}::{group}" if namespace else group

    @property
    def source_locale(self) -> str:
        """The locale that keys are first written in."""
        wanted = (self._application.fallback_locale, self._application.locale, "en")
        return next(
            (locale for name in wanted for locale in self.locales_of(name)), next(iter(self.locales), wanted[0])
        )

    def locales_of(self, name: str) -> list[str]:
        """The locales that a language or locale code covers, the closest first."""
        exact = [
            locale for locale in self.locales if locale.lower().replace("-", "_") == name.lower().replace("-", "_")
        ]
        codes = _NORWEGIAN if name.lower() in _NORWEGIAN else (name.lower(),)
        related = [locale for locale in self.locales if language_of(locale) in codes and locale not in exact]
        preferred = (
            self._application.locale,
            self._application.fallback_locale,
            f"{name}_{name.upper()}",
            f"{name}-{name.upper()}",
        )
        related.sort(key=lambda locale: (locale not in preferred, -len(self.locales[locale]), locale))
        # A script's own `locales/en.json` comes after Laravel's `lang/en_US`.
        return sorted(exact + related, key=lambda locale: not any("lang/" in path for path in self.locales[locale]))

    def files(self, locale: str, group: str) -> list[str]:
        return self._files.get((locale, group), [])

    def entries(self, path: str) -> dict[str, Entry]:
        if path not in self._entries:
            self._entries[path] = {entry.key: entry for entry in self._snapshot.facts(path).entries}
        return self._entries[path]

    def key_of(self, path: str, entry: Entry) -> str:
        return ".".join(filter(None, (self.group_of[path], entry.key)))

    def find(self, key: str, locale: str) -> Translation | None:
        for group, inner in (("", key), split_key(key)):
            for path in self.files(locale, group):
                if key and (entry := self.entries(path).get(inner)):
                    return Translation(key, locale, path, entry)
        return None

    def find_anywhere(self, key: str) -> list[Translation]:
        """The key in each locale that is indexed; the others are read only if none of those has it."""
        indexed = [locale for locale, paths in self.locales.items() if paths[0] in self._snapshot.files]
        found = [translation for locale in indexed if (translation := self.find(key, locale))]
        rest = (
            ()
            if found
            else (locale for locale in (self._application.locale, self.source_locale) if locale not in indexed)
        )
        return found or [translation for locale in dict.fromkeys(rest) if (translation := self.find(key, locale))]

    def texts(self, locale: str) -> Iterator[Translation]:
        for path, facts in self._snapshot.facts_of(self.locales.get(locale, ())).items():
            yield from (
                Translation(self.key_of(path, entry), locale, path, entry)
                for entry in facts.entries
                if entry.text is not None
            )

    def missing_from(self, locale: str) -> list[Translation]:
        """The source locale's texts that `locale` lacks."""
        return [text for text in self.texts(self.source_locale) if not self.find(text.key, locale)]
