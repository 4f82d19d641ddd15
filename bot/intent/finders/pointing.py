"""A new text for an element that is pointed at: in words, with an inline comment or with a screenshot."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from bot.core.notes import Place, note
from bot.edits.texts import is_in_shown_role, is_on_screen, matches_in
from bot.intent.candidates import Candidate, Features, behind_the_best
from bot.intent.descriptions import is_template, name_terms, nearby_terms, route_terms, terms_in
from bot.intent.elements import elements_at, elements_named
from bot.intent.phrases import Phrase, bare_new_texts, bare_old_texts, is_a_new_element, is_label, quoted_texts
from bot.intent.request import Request
from bot.intent.scope import MATCH, Scope, Word, fit, read_scope
from bot.intent.targets import Target, language_of_text
from bot.intent.words import ELEMENTS, has
from bot.laravel.pages import shown_by
from bot.operations import Operation, SetTranslation
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import SENTENCE_KEY
from bot.source.literals import fold
from bot.source.selection import is_test, language_of, locale_of

MOST_PAGES = 14
MOST_SHARERS = 3  # a partial that more files show is no page's own
MOST_RIVALS = 12
_ANY_WORD = re.compile(r"[^\W\d_]{2}")


class Shown(NamedTuple):
    """A text on a page."""

    text: str
    place: Place
    offset: int
    key: str


def candidates(request: Request) -> Iterator[Candidate]:
    quotes = quoted_texts(request)
    if len(quotes) > 3 or not (request.line or request.picture or request.wants("place", "mail", *ELEMENTS)):
        return
    for new in quotes or bare_new_texts(request):
        scope = read_scope(request, new.first, frozenset(new.tokens))
        if scope.keys or not new.text.strip():
            continue
        reading = _reading_features(request, new, quotes)
        for shown, features, terms in _pointed_at(request, scope, new.text):
            operation = _operation(request, scope, shown, new.text)
            if operation and shown.text != new.text:
                yield Candidate(
                    kind="pointing",
                    operations=[operation],
                    value=new.first,
                    slots=frozenset(new.tokens),
                    features={**reading, **features},
                    label=note("option_text", text=shown.text[:80], place=shown.place),
                    question=note("element_ambiguous", text=new.text),
                    names=[shown.place.path, shown.key, shown.text],
                    used=frozenset(scope.named),
                    terms=terms,
                )


def _reading_features(request: Request, new: Phrase, quotes: list[Phrase]) -> Features:
    leading, following = request.before(new.first, 4), request.after(new.last, 4)
    is_named = has(leading, "saying", "rename") or has(following, "saying", "rename")
    is_introduced = (
        has(following[:1], "at")
        or any(map(request.locales, leading[-1:]))
        or has(leading[-2:], "to", "new", "prefer", "becomes", "change", "wish", "text", *ELEMENTS)
        or any(token.text == ":" for token in leading[-1:])
    )
    others = [quote for quote in quotes if quote is not new]
    return {
        "pointing: says or is called": is_named,
        "pointing: introduced": is_introduced and not is_named,
        "pointing: not introduced": not (is_named or is_introduced) and len(request.tokens) > 2,
        "pointing: new is a label already": is_label(request.codebase, new.text),
        "pointing: an old text is quoted": any(request.codebase.texts.files_with(quote.text) for quote in others),
        "pointing: another quote": bool(others),
        "pointing: an old text is written": any(
            len(old.tokens) > 2 and not old.overlaps(new) for old in bare_old_texts(request)
        ),
        "pointing: new is bare": not new.is_quoted,
        "pointing: inline": request.line is not None or request.picture is not None,
        "new is a landmark": has(leading[-3:], "beside", "like", "clicking") and not has(leading[-1:], "to"),
        "new is a new element": is_a_new_element(request, new),
        "new is code": new.first.is_code and not new.text[:1].isupper(),
    }


def _pointed_at(request: Request, scope: Scope, new: str) -> list[tuple[Shown, Features, frozenset[str]]]:
    """The texts that the request may point at, with the evidence for each and the terms that describe it."""
    found, rows, page_words = [], [], _page_words(request, scope)
    for path, page_terms, distance in _pages(request, scope):
        content = request.codebase.snapshot.read(path) or b""
        for shown in _texts_on(request, scope, path, new):
            elements = elements_at(content, shown.offset)
            if " " not in shown.key:
                elements |= elements_named(shown.key.rpartition(".")[2])
            if not (elements & scope.elements or request.line or (request.picture and not scope.elements)):
                continue
            own, nearby = terms_in(shown.text, shown.key), nearby_terms(request.codebase, shown.place, 1)
            found.append((shown, page_terms | own | nearby))
            rows.append(
                {
                    "pointing: fit of the page": fit(page_words, page_terms),
                    "pointing: share of the page's name": _share(page_words, name_terms(path)),
                    "pointing: fit of the text": min(fit(scope.words, own - page_terms), 2),
                    "pointing: fit of nearby code": min(fit(scope.words, nearby - own - page_terms), 2),
                    "pointing: elements": len(elements & scope.elements) > 1,
                    "pointing: likeness to the new text": fuzz.token_set_ratio(fold(shown.text), fold(new)) / 100,
                    "pointing: submits": "button" in scope.elements and "submit" in elements,
                    "pointing: the page has a route": bool(route_terms(request.codebase, path, is_direct=True)),
                    "pointing: nearness to the page": -distance,
                }
            )
    relative = behind_the_best({name: value for name, value in row.items() if "page" in name} for row in rows)
    rows = [row | behind for row, behind in zip(rows, relative, strict=True)]
    ranked = sorted(zip(found, rows, strict=True), key=lambda pair: -sum(pair[1].values()))
    unmatched = [word for word in scope.words if word.weight >= 1 and word.token.is_content]
    return [
        (
            shown,
            {
                **features,
                "pointing: unmatched words": min(
                    len(
                        {word.token for word in unmatched}
                        - {word.token for word in unmatched if word.found_in(terms) >= MATCH}
                    ),
                    3,
                ),
            },
            terms,
        )
        for (shown, terms), features in ranked[:MOST_RIVALS]
    ]


def _page_words(request: Request, scope: Scope) -> list[Word]:
    """The words that may describe the page: not the "email" of "the email field"."""
    return [word for word in scope.words if not has([word.token, *request.after(word.token, 1)], "field")]


def _share(words: list[Word], terms: frozenset[str]) -> float:
    return sum(any(word.sense.get(term, 0) >= MATCH for word in words) for term in terms) / max(len(terms), 1)


def _pages(request: Request, scope: Scope) -> list[tuple[str, frozenset[str], int]]:
    """The files that may hold the element, each with its page's terms and its distance from that page."""
    codebase = request.codebase
    if request.line:
        return [(request.line.path, frozenset(), 0)]
    if scope.places:
        below = [(place.path, distance) for place, distance in scope.places.items() if distance <= 3]
        return [
            (path, _page_terms(codebase, path), distance)
            for path, distance in below[:40]
            if _is_own(codebase, path, distance)
        ]
    if not scope.elements:
        return []
    pages = codebase.part("pages", lambda _: _all_pages(codebase))
    words = _page_words(request, scope)
    fitting = {path: fit(words, terms) for path, terms in pages.items()}
    scores = {path: score + _share(words, name_terms(path)) for path, score in fitting.items() if score}
    best = sorted((path for path in scores if scores[path] >= MATCH), key=lambda path: -scores[path])[:MOST_PAGES]
    found = {path: (path, pages[path], 0) for path in best}
    for path in best[:2]:
        for place, distance in shown_by(request.graph, [Place(path)]).items():
            if distance == 1 and _is_own(codebase, place.path, distance):
                found.setdefault(place.path, (place.path, pages[path] | name_terms(place.path), distance))
    return list(found.values())


def _is_own(codebase: Codebase, path: str, distance: int) -> bool:
    return not distance or len({use.path for use in codebase.graph.users_of(path, shown_only=True)}) <= MOST_SHARERS


def _page_terms(codebase: Codebase, path: str) -> frozenset[str]:
    return terms_in(path) | route_terms(codebase, path, is_direct=True)


def _all_pages(codebase: Codebase) -> dict[str, frozenset[str]]:
    files = codebase.snapshot.files
    paths = (
        path
        for path in files
        if (is_template(path) or "/Filament/" in path or "/Mail/" in path or "/Notifications/" in path)
        and not is_test(path)
    )
    return {path: _page_terms(codebase, path) for path in paths}


def _texts_on(request: Request, scope: Scope, path: str, new: str) -> Iterator[Shown]:
    codebase, line = request.codebase, request.line.start if request.line else 0
    labels = {fold(label) for label in request.picture.labels} if request.picture else None
    found = []
    for one in codebase.texts.occurrences(path, _ANY_WORD):
        is_markup = one.text.syntax.startswith(("html", "prop")) or is_in_shown_role(one) or bool(line)
        if is_on_screen(one) and (is_markup or one.text.role.endswith("()")):
            found.append(Shown(one.text.value.strip(), one.place, one.text.start, one.key))
    for ref in codebase.snapshot.facts(path).refs:
        if ref.kind == "key" and not ref.dynamic and all(shown.offset != ref.start for shown in found):
            locale = _locale_for(request, scope, ref.name, new)
            held = request.graph.translations.find(ref.name, locale) if locale else None
            text = held.entry.text if held else None
            found.append(Shown(text or ref.name, Place(path, ref.line, ref.line), ref.start, ref.name))
    for shown in found:
        is_seen = labels is None or fold(shown.text) in labels or bool(shown.key)
        if line in (0, shown.place.start) and is_seen:
            yield shown


def _locale_for(request: Request, scope: Scope, key: str, new: str) -> str:
    """The locale in which the key gets the new text. Empty if no lang file has the key."""
    held = {language_of(one.locale): one.locale for one in reversed(request.graph.translations.find_anywhere(key))}
    if scope.locales and held:
        return scope.locales[0]
    return held[language_of_text(request, new, list(held))] if held else ""


def _operation(request: Request, scope: Scope, shown: Shown, new: str) -> Operation | None:
    path, translations = shown.place.path, request.graph.translations
    if locale_of(path):
        return SetTranslation(shown.key, next(iter(scope.locales), locale_of(path)), new)
    locale = _locale_for(request, scope, shown.key, new) if shown.key else ""
    is_own_sentence = shown.key == shown.text and not translations.find(shown.key, translations.source_locale)
    if locale and not (is_own_sentence and not scope.locales):
        return SetTranslation(shown.key, locale, new)
    matches = [
        match for match in matches_in(request.codebase, path, shown.text) if match.found.text.start == shown.offset
    ]
    if not matches or (shown.key and matches[0].found.text.role != SENTENCE_KEY):
        return None
    return Target(request.codebase, matches).replacement(shown.text, new)
