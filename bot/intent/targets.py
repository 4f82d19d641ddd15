"""The places that hold a text, and the language that a text is in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from bot.core.language import LANGUAGES, detect_language
from bot.core.notes import Note, Place, note, start_of
from bot.edits.texts import Match, is_in_shown_role, matches_in
from bot.intent.elements import elements_at, elements_named
from bot.intent.request import Request
from bot.intent.scope import Scope, distance_in
from bot.operations import Operation, ReplaceText, SetTranslation
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import SENTENCE_KEY, Occurrence
from bot.retrieval.words import plain_words
from bot.source.literals import phrase_pattern
from bot.source.php import COMPARED_ROLE
from bot.source.selection import is_test, language_of, locale_of

MOST_FILES = 300
MOST_USES_READ = 12


@dataclass(eq=False)
class Target:
    """One key in one lang file, or some places in one other file."""

    codebase: Codebase = field(repr=False)
    matches: list[Match]

    @property
    def path(self) -> str:
        return self.matches[0].found.path

    @property
    def key(self) -> str:
        return self.matches[0].found.key if locale_of(self.path) else ""

    @property
    def translated_sentence(self) -> str:
        """The sentence in `__('Save')` if other locales translate it, so that it must stay their key."""
        translations, found = self.codebase.graph.translations, self.matches[0].found
        if found.text.role != SENTENCE_KEY:
            return ""
        return found.key if any(translations.find(found.key, locale) for locale in translations.locales) else ""

    @cached_property
    def shown_at(self) -> list[tuple[Place, int]]:
        """Each line that puts the text on screen, with its byte offset."""
        if not self.key:
            return [(match.found.place, match.found.text.start) for match in self.matches]
        uses = self.codebase.texts.users(self.matches[0].found)
        return [(use.place, use.ref.start) for use in uses if not is_test(use.path)]

    @property
    def places(self) -> list[Place]:
        return [place for place, _ in self.shown_at]

    @cached_property
    def elements(self) -> list[set[str]]:
        """For each place that shows the text, the kinds of element that it stands in."""
        read = self.codebase.snapshot.read
        by_key = elements_named(self.key.rpartition(".")[2]) if " " not in self.key else set()
        shown = self.shown_at[:MOST_USES_READ]
        return [by_key | elements_at(read(place.path) or b"", offset) for place, offset in shown] or [by_key]

    def distance(self, places: dict[Place, int]) -> int | None:
        """How far below the named places the text is; None if it is not among them."""
        distances = (
            distance_in(places, place) for place in [match.found.place for match in self.matches] + self.places
        )
        return min((distance for distance in distances if distance is not None), default=None)

    def narrowed(self, accepts: Callable[[Match], object]) -> list[Target]:
        """The target with only the accepted matches, if any is."""
        kept = list(filter(accepts, self.matches))
        if len(kept) == len(self.matches):
            return [self]
        return [Target(self.codebase, kept)] if kept else []

    def apart(self) -> list[Target]:
        return [Target(self.codebase, [match]) for match in self.matches]

    def replacement(self, old: str, new: str) -> Operation:
        if key := self.translated_sentence:
            text = phrase_pattern(old, any_case=True).sub(lambda _: new, key)
            return SetTranslation(key, self.codebase.graph.translations.source_locale, text)
        picks = () if self.key else tuple(match.number for match in self.matches)
        return ReplaceText(old, new, self.path, self.key, picks)

    @property
    def users(self) -> list[str]:
        return list(dict.fromkeys(place.path for place in self.places)) if self.key else []

    @property
    def label(self) -> Note:
        first = self.matches[0].found
        text = first.text.value[:80]
        if self.users:
            return note("option_key", text=text, place=first.place, key=self.key, **start_of(2, paths=self.users))
        if self.key:
            return note("option_unused_key", text=text, place=first.place, key=self.key)
        return note("option_text", text=text, place=first.place)


def narrowed(targets: list[Target], accepts: Callable[[Match], object]) -> list[Target]:
    return [kept for target in targets for kept in target.narrowed(accepts)]


def targets_of(codebase: Codebase, phrase: str, scope: Scope) -> list[Target]:
    """Every place outside the tests where the phrase is screen text."""
    named = [place.path for place, distance in scope.places.items() if not distance]
    paths = codebase.texts.files_with(phrase)
    if any(language_of(locale) not in LANGUAGES for locale in scope.locales) or all(map(is_test, paths)):
        paths += codebase.texts.files_with(phrase, other_locales=True)
    targets = []
    for path in list(dict.fromkeys([*named[:20], *paths]))[:MOST_FILES]:
        matches = [] if is_test(path) else matches_in(codebase, path, phrase)
        if locale_of(path):
            targets += [Target(codebase, [match]) for match in matches]
        elif matches:
            targets.append(Target(codebase, matches))
    if comparisons := _script_comparisons(codebase, phrase, paths):
        targets = narrowed(targets, lambda match: not _is_code_name(match.found, comparisons))
    return narrowed(targets, lambda match: not _is_overridden(codebase, match.found))


def _is_overridden(codebase: Codebase, found: Occurrence) -> bool:
    """`__('Save')` shows what the lang file says, if that has the key."""
    translations = codebase.graph.translations
    key = found.key if found.text.role == SENTENCE_KEY else codebase.texts.wrapped_key(found)
    return translations.find(key, translations.source_locale) is not None


def _script_comparisons(codebase: Codebase, phrase: str, paths: list[str]) -> str:
    texts = (
        text for path in paths[:MOST_FILES] for text in codebase.snapshot.facts(path).texts if text.value == phrase
    )
    return " ".join(text.role for text in texts if text.syntax.startswith("js") and text.role.startswith(COMPARED_ROLE))


def _is_code_name(found: Occurrence, comparisons: str) -> bool:
    """After `screen === 'Favorites'`, that string is a name in `open('Favorites')` and `screen: 'Favorites'` too."""
    role = found.text.role
    is_handed_on = role.endswith("()") or bool(role and re.search(rf"\b{re.escape(role)}\s*[!=]=", comparisons))
    return found.text.syntax.startswith("js") and is_handed_on and not is_in_shown_role(found)


def known_share(request: Request, text: str, language: str) -> float:
    """The share of the text's words that the application's lang files of that language have."""
    translations, words = request.graph.translations, plain_words(re.sub(r":\w+", "", text))
    is_indexed = language in (*LANGUAGES, language_of(translations.source_locale))

    def vocabulary(_: object) -> set[str]:
        texts = (one for locale in translations.locales_of(language)[:1] for one in translations.texts(locale))
        return {word for one in texts for word in plain_words(one.entry.text or "")}

    known = request.codebase.part(f"words {language}", vocabulary) if is_indexed else set()
    return sum(word in known for word in words) / max(len(words), 1)


def language_of_text(request: Request, text: str, languages: list[str]) -> str:
    """The language that a text looks most like: first by the words that its locale has, last by who asks."""
    if len(languages) == 1:
        return languages[0]
    source = language_of(request.graph.translations.source_locale)

    def likeness(language: str) -> tuple[float, bool, bool, bool]:
        is_evident = detect_language(text, "nl") == detect_language(text, "de") == language
        return known_share(request, text, language), is_evident, language == request.language, language == source

    return max(languages, key=likeness)


def in_one_language(request: Request, targets: list[Target], old: str, new: str, scope: Scope) -> list[Target]:
    """Other locales may hold the same text, untranslated or by chance; they stay as they are."""
    present = list(dict.fromkeys(filter(None, (locale_of(target.path) for target in targets))))
    wanted = scope.locales
    if present and not wanted:
        languages = list(dict.fromkeys(map(language_of, present)))
        source = language_of(request.graph.translations.source_locale)
        language = language_of_text(request, new, languages)
        # An untranslated copy of an English sentence has English words, and so looks like its own locale's language.
        if source in languages and known_share(request, new, source) >= known_share(request, new, language):
            is_foreign_to_source = (
                detect_language(new, request.language) != source and known_share(request, new, source) < 0.5
            )
            language = language if is_foreign_to_source and " " not in old.strip() else source
        wanted = request.graph.translations.locales_of(language)
    held = [locale for locale in wanted if locale in present]
    if not scope.is_everywhere:  # one variant of each language: `de`, and not also `de_informal`
        held = list({language_of(locale): locale for locale in reversed(held)}.values())
    translated = [target for target in targets if locale_of(target.path) in held]
    hard_coded = [target for target in targets if not locale_of(target.path)]
    return translated if scope.locales and translated else translated + hard_coded
