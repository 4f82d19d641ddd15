"""Choosing, among the places that hold a text, the ones that a request means."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from bot.core.language import LANGUAGES, detect_language
from bot.core.notes import Place
from bot.edits.texts import Match, is_in_shown_role, matches_in
from bot.laravel.pages import routes_reaching
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import SENTENCE_KEY, Occurrence
from bot.retrieval.words import plain_words
from bot.source.literals import fold
from bot.source.php import COMPARED_ROLE
from bot.source.selection import is_test, language_of, locale_of
from bot.understanding.request import Request
from bot.understanding.scope import Scope, distance_in, fits

MOST_FILES = 300
_BEHIND_THE_SCENES = re.compile(
    r"(^|/)(database|docs?|public|stubs|\.\w+)/|\.stories\.|__mocks__|factory", re.IGNORECASE
)
_MAIL = re.compile(r"/(e?mails?|notifications)/", re.IGNORECASE)
_ELEMENT_SIGNS = {
    "button": r"button|btn|submit|knop",
    "heading": r"<h\d|title|head(er|ing)|legend",
    "placeholder": r"placeholder",
    "label": r"label",
    "tooltip": r"\btitle=|tooltip",
    "column": r"<th\b|column|header",
}


@dataclass(eq=False)
class Target:
    """One key in one lang file, or the places in one other file."""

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
        is_translated = found.text.role == SENTENCE_KEY and any(
            translations.find(found.key, one) for one in translations.locales
        )
        return found.key if is_translated else ""

    @cached_property
    def shown_at(self) -> list[tuple[Place, int]]:
        """Each line that puts the text on screen, with its byte offset."""
        if self.key:
            return [
                (use.place, use.ref.start)
                for use in self.codebase.texts.users(self.matches[0].found)
                if not is_test(use.path)
            ]
        return [(match.found.place, match.found.text.start) for match in self.matches]

    @property
    def places(self) -> list[Place]:
        return [place for place, _ in self.shown_at]

    def distance(self, places: dict[Place, int]) -> int | None:
        own = [match.found.place for match in self.matches]
        return min(
            (found for place in own + self.places if (found := distance_in(places, place)) is not None), default=None
        )


def narrowed(targets: list[Target], accepts: Callable[[Match], object]) -> list[Target]:
    kept = (Target(target.codebase, list(filter(accepts, target.matches))) for target in targets)
    return [target for target in kept if target.matches]


def targets_of(codebase: Codebase, phrase: str, scope: Scope) -> list[Target]:
    """Every place outside the tests where the phrase is screen text."""
    named = [place.path for place, distance in scope.places.items() if not distance]
    paths = codebase.texts.files_with(phrase)
    if any(language_of(locale) not in LANGUAGES for locale in scope.locales) or all(map(is_test, paths)):
        paths += codebase.texts.files_with(phrase, other_locales=True)
    targets = []
    for path in list(dict.fromkeys([*named[:20], *paths]))[:MOST_FILES]:
        matches = matches_in(codebase, path, phrase) if not is_test(path) else []
        targets += [Target(codebase, [match]) for match in matches] if locale_of(path) else [Target(codebase, matches)]
    if comparisons := _script_comparisons(codebase, phrase, paths):
        targets = narrowed(targets, lambda match: not _is_code_name(match.found, comparisons))
    # `__('Save')` shows what the lang file says, if that has the key.
    translations = codebase.graph.translations

    def key_of(found: Occurrence) -> str:
        return found.key if found.text.role == SENTENCE_KEY else codebase.texts.wrapped_key(found)

    return narrowed(targets, lambda match: not translations.find(key_of(match.found), translations.source_locale))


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


def closest_matches(targets: list[Target], phrase: str, is_everywhere: bool) -> list[Target]:
    """A whole label before a part of a sentence, and the same letter case before another."""
    tiers: list[Callable[[Match], bool]] = [
        lambda match: match.is_same_case and (match.is_whole or (is_everywhere and " " in phrase)),
        lambda match: match.is_whole,
        lambda match: match.is_same_case,
        lambda match: True,
    ]
    if is_everywhere and phrase.islower():  # a word, and no label
        tiers = tiers[-1:]
    front = [target for target in targets if not _BEHIND_THE_SCENES.search(target.path)]
    return next((kept for among in (front, targets) for accepts in tiers if (kept := narrowed(among, accepts))), [])


def language_of_text(request: Request, text: str, languages: list[str]) -> str:
    return (
        max(languages, key=lambda language: language_fit(request, text, language))
        if len(languages) > 1
        else languages[0]
    )


def language_fit(request: Request, text: str, language: str) -> tuple[int, bool, bool, bool]:
    """How much a new text looks like a language: first by the words that its locale already has, last by who asks."""
    translations, words = request.graph.translations, plain_words(re.sub(r":\w+", "", text))
    source = language_of(translations.source_locale)

    locales = translations.locales_of(language)[:1] if language in (*LANGUAGES, source) else []
    known = request.codebase.part(
        f"words {language}",
        lambda _: {
            word
            for locale in locales
            for one in translations.texts(locale)
            for word in plain_words(one.entry.text or "")
        },
    )
    is_evident = detect_language(" ".join(words), "nl") == detect_language(" ".join(words), "de") == language
    return sum(word in known for word in words), is_evident, language == request.language, language == source


def in_one_language(request: Request, targets: list[Target], new: str, scope: Scope) -> list[Target]:
    """Other locales may hold the same text, untranslated or by chance; they stay as they are."""
    present = list(dict.fromkeys(filter(None, (locale_of(target.path) for target in targets))))
    wanted = scope.locales
    if present and not wanted:
        language = language_of_text(request, new, list(dict.fromkeys(map(language_of, present))))
        wanted = request.graph.translations.locales_of(language)
    held = [locale for locale in wanted if locale in present]
    if not scope.is_everywhere:  # one variant of each language: `de`, and not also `de_informal`
        held = list({language_of(locale): locale for locale in reversed(held)}.values())
    translated = [target for target in targets if locale_of(target.path) in held]
    return translated + [
        target for target in targets if not locale_of(target.path) and not (scope.locales and translated)
    ]


def by_description(targets: list[Target], scope: Scope) -> list[Target]:
    """The targets that the words of the request single out."""
    if scope.is_mail:
        targets = [one for one in targets if any(_MAIL.search(place.path) for place in one.places)] or targets
    if scope.excluded_words and len(targets) > 1:
        marks = [sum(fit > 0.5 for fit in fits(scope.excluded_words, _description(target))) for target in targets]
        wanted = [sum(fits(scope.words, _description(target))) for target in targets]
        targets = [
            t for t, mark, want in zip(targets, marks, wanted, strict=True) if mark == min(marks) or want > min(wanted)
        ]
    for describe in (_description, _routes):
        if len(targets) > 1 and (scope.words or scope.neighbours):
            # A word counts double where the target has that very word, and once for a synonym.
            marks_of = [
                {
                    (at, bar)
                    for at, fit in enumerate(fits(scope.words, describe(t)) + _neighbours(t, scope))
                    for bar in (0.5, 0.9)
                    if fit > bar
                }
                for t in targets
            ]
            targets = [
                target
                for target, own in zip(targets, marks_of, strict=True)
                if not any(own < other for other in marks_of)
            ]
    return targets


def _description(target: Target) -> str:
    facts = target.codebase.snapshot.facts
    symbols = (
        chunk.symbol
        for place in target.places
        if (chunk := facts(place.path).chunk_at(place.start)) and chunk.kind == "function"
    )
    return " ".join([target.key if " " not in target.key else "", *(place.path for place in target.places), *symbols])


def _routes(target: Target) -> str:
    routes = routes_reaching(target.codebase.graph, target.places[:10])
    return " ".join(
        [_description(target), *(f"{route.uri} {route.name or ''}" for route in routes if len(routes) <= 6)]
    )


def _neighbours(target: Target, scope: Scope) -> list[float]:
    texts, paths = target.codebase.texts, {place.path for place in target.places}
    shown = (
        [
            place
            for one in texts.containing(phrase)
            if fold(one.text.value) == fold(phrase)
            for place in (one.place, *(use.place for use in texts.users(one)))
        ]
        for phrase in scope.neighbours
    )
    return [float(any(place.path in paths for place in places)) for places in shown]


def by_element(targets: list[Target], elements: set[str]) -> list[Target]:
    """With "the button", the matches that stand in a button, if any do."""
    if not (elements and targets):
        return []
    signs = re.compile("|".join(_ELEMENT_SIGNS[element] for element in elements).encode(), re.IGNORECASE)

    def stands_in_element(path: str, offset: int) -> bool:
        before = (targets[0].codebase.snapshot.read(path) or b"")[max(offset - 500, 0) : offset]
        # From the last tag that is still open, past any icon or span inside it.
        before = re.sub(
            rb"<(svg|i|span|x-icon[\w-]*)\b[^<]*(<path[^<]*)*</\1>|<(?:x-[\w.-]*icon|\w*Icon)[^<]*/>|<span[^<>]*>",
            b"",
            before,
        )
        return bool(
            signs.search(
                re.split(rb"</[\w.:-]+>|\n\s*\n|;\s*\n|,\s*\n", before)[-1]
                if b"<" in before or b"\n" in before
                else before
            )
        )

    kept = [
        target
        for target in targets
        if target.key
        and (
            signs.search(target.key.encode())
            or any(stands_in_element(place.path, offset) for place, offset in target.shown_at)
        )
    ]
    hard_coded = [target for target in targets if not target.key]
    kept += narrowed(hard_coded, lambda match: stands_in_element(match.found.path, match.found.text.start))
    return kept
