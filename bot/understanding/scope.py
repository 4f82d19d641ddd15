"""Where a request says that something is: files, pages, locales, or a description in words."""

import re
from dataclasses import dataclass, field

from bot.core.notes import Place
from bot.laravel.pages import shown_by
from bot.retrieval.words import count_terms, plain_words, stem
from bot.source.selection import is_test, locale_of
from bot.understanding.request import Request
from bot.understanding.tokens import VERBS, Token, has

ELEMENTS = ("button", "heading", "placeholder", "label", "tooltip", "column")
_GENERIC = frozenset(
    map(
        stem,
        """page screen view text label button word app resources blade php js vue src http components partials show
        display""".split(),
    )
)
_PHRASE_LENGTH = 7
Senses = list[dict[str, float]]


@dataclass
class Scope:
    names: list[str] = field(default_factory=list)  # as the request wrote them
    places: dict[Place, int] = field(default_factory=dict)  # what they hold or show, by distance
    excluded: dict[Place, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)  # names that the repository does not have
    tests: list[Place] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    locales: list[str] = field(default_factory=list)
    words: Senses = field(default_factory=list)
    excluded_words: Senses = field(default_factory=list)
    neighbours: list[str] = field(default_factory=list)  # other quoted texts, on the same screen
    elements: set[str] = field(default_factory=set)
    is_everywhere: bool = False
    is_several: bool = False  # it lists places in words
    excluded_elements: set[str] = field(default_factory=set)
    has_exception: bool = False  # it names, in words, a place to leave out
    is_placed: bool = False  # it names a page or view, and not only a lang file
    is_mail: bool = False  # the only place that it names in words
    is_one: bool = False
    is_indefinite: bool = False  # "one of the lists": its words fit more than the one that is meant
    is_ordinal: bool = False
    with_parts: bool = False  # also where a longer text on the page quotes it
    is_only_there: bool = False


def distance_in(places: dict[Place, int], place: Place) -> int | None:
    near = (
        distance
        for held, distance in places.items()
        if held.path == place.path and (not held.start or held.start <= place.start <= held.end)
    )
    return min(near, default=None)


def read_scope(request: Request, tokens: list[Token]) -> Scope:
    scope = Scope()
    if request.scope:
        scope.places[request.scope] = 0
        scope.names.append(request.scope.path)
    elif request.picture:
        scope.places = shown_by(request.graph, [Place(request.picture.view)])
        scope.names.append(request.picture.view)
    described = _describing_a_place(request, tokens)
    likewise = {token.clause for token in tokens if "same" in token.cues} - {
        token.clause for token in tokens if token.is_used
    }  # that is about another change
    for token in (
        token for token in tokens if not token.is_used and token.kind != "mark" and token.clause not in likewise
    ):
        is_excluded = request.is_excluded(token)
        starts = _places_named(request, token) if token.text not in request.graph.translations.locales else []
        if starts and all(is_test(place.path) for place in starts) and not is_excluded:
            scope.tests += starts  # they follow the text; they are not where it is
        elif starts:
            (scope.excluded if is_excluded else scope.places).update(shown_by(request.graph, starts))
            scope.names += [] if is_excluded else [token.text]
            scope.excluded_words += _senses(request, token) if is_excluded and token.kind == "word" else []
            scope.locales += [locale_of(place.path) for place in starts if locale_of(place.path) and not is_excluded]
        elif keys := request.subjects(token, "key"):
            scope.keys += [] if is_excluded else [keys[0].name]
        elif locales := request.locales(token):
            is_about_the_change = has(request.sentence_of(token), *VERBS, "should", "only") or any(
                other.is_used for other in request.sentence_of(token)
            )
            scope.locales += locales if is_about_the_change and not is_excluded else []
        elif "tongue" in token.cues and has(request.near(token, 2, 0), "everywhere") and not is_excluded:
            scope.locales += request.graph.translations.locales
        elif is_excluded:
            scope.excluded_words += _senses(request, token)
            scope.excluded_elements |= token.cues & set(ELEMENTS)
            scope.has_exception |= bool(token.cues & {"place", *ELEMENTS}) and not has(request.clause_of(token), "keep")
            scope.is_only_there |= token.text.lower().startswith(
                ("ander", "other", "rest", "elders", "elsewhere", "sonst", "overig")
            )
        elif _is_unknown_name(request, token):
            scope.unknown.append(token.text)
            scope.words += _senses(request, token)
        else:
            scope.neighbours += [token.text] if token.kind == "quote" else []
            scope.words += _senses(request, token) if token in described or token.kind in ("url", "quote") else []
            scope.elements |= token.cues & set(ELEMENTS)
            scope.is_everywhere |= "everywhere" in token.cues and not has(request.after(token, 1), "tests")
            scope.is_one |= has([token], "one", "one_of")
            scope.is_indefinite |= "one_of" in token.cues
            scope.is_ordinal |= "ordinal" in token.cues and any(one.is_used for one in request.near(token, 0, 2))
            scope.is_placed |= "place" in token.cues
            scope.with_parts |= "including" in token.cues and not has(request.clause_of(token), "tests")
            scope.with_parts |= "explanation" in token.cues and has(request.clause_of(token), "also")
            scope.is_only_there |= "only" in token.cues and _limits_the_place(request, token)
    scope.is_placed |= any(not locale_of(place.path) for place in scope.places)
    named = [token for token in described if "place" in token.cues and not request.is_excluded(token)]
    scope.is_mail = bool(named) and all(_is_a_mail(request, token) for token in named)
    scope.is_several = any(_joins_places(request, token) for token in tokens if token.cues & {"and", "both", "either"})
    scope.is_several |= any("places" in token.cues and not request.is_excluded(token) for token in described)
    scope.is_several &= not scope.is_one
    return scope


def _is_a_mail(request: Request, token: Token) -> bool:
    """`in the welcome mail`, but not `under the email field`."""
    is_last = all(
        one.kind != "word" or request.is_filler(one) or one.cues & {"to", "should"} for one in request.after(token, 1)
    )
    return (
        "mail" in token.cues and is_last and any(one.text.lower() in ("in", "im") for one in request.near(token, 5, 0))
    )


def _joins_places(request: Request, join: Token) -> bool:
    """`on create and on edit`, `in the menu as well as the heading`."""
    kinds = ("place", "creating", "updating", *ELEMENTS)
    if "either" in join.cues:
        return has(request.near(join, 0, 10), "and", "than") and not request.is_excluded(join)
    before, after = (
        [word for word in side if not word.is_used] for side in (request.near(join, 3, 0), request.near(join, 0, 4))
    )
    return has(before, *kinds) and has(after, *kinds) and not request.is_excluded(join)


def _limits_the_place(request: Request, only: Token) -> bool:
    """`only on the edit page` or `on the edit page only`, but not `only in English`."""
    following = [token for token in request.near(only, 0, 4) if token.kind != "mark"]
    words = following or request.near(only, 3, 0)
    return (not following or has(following[:1], "at", "here")) and not any(map(request.locales, words))


def _places_named(request: Request, token: Token) -> list[Place]:
    graph = request.graph
    subjects = request.subjects(token, "route", "view", "file", "class")
    routes = [subject.route for subject in subjects if subject.route and not subject.route.is_catch_all]
    # A page's messages also come from the code that its form posts to.
    starts = [handler for route in routes if (handler := graph.handler(route))]
    starts += [Place(place.path) for subject in subjects if not subject.route for place in subject.places]
    if not starts and token.kind in ("name", "quote") and "/" in token.text.rstrip("/*") and " " not in token.text:
        folder = "/" + token.text.strip("/*") + "/"
        starts = [
            Place(path) for path in graph.snapshot.files if folder in "/" + path and not token.text.startswith("/")
        ]
    return starts


def _is_unknown_name(request: Request, token: Token) -> bool:
    if token.kind != "name" or token.cues:
        return False
    if re.search(r"\.(php|vue|[jt]sx?|json)$|[a-z]{3}[./][a-z]{3}.*[./_-]", token.text):
        return True
    return (
        token.text.islower()
        and bool(re.search(r"\w{3}[._-]\w{3}", token.text))
        and has(request.before(token, 1), "at", "view")
    )


def _describing_a_place(request: Request, tokens: list[Token]) -> set[Token]:
    """The words after "on the", and those before "page": elsewhere a word such as "users" is only part of the story."""
    found: set[Token] = set()
    for token in tokens:
        if has(request.near(token, 3, 0), "also") and has(request.sentence_of(token), "anywhere"):
            continue  # "everywhere, also on the dashboard" rules nothing out
        if "at" in token.cues:
            for word in request.near(token, 0, _PHRASE_LENGTH):
                if (
                    word.is_used
                    or "should" in word.cues
                    or word.text.lower() in ("is", "staat", "steht", "says", "zie", "heet", "heißt")
                ):
                    break
                found.add(word)
        if token.cues & {"place", *ELEMENTS}:
            found.update([token, *request.near(token, 2, 1)])
    return found


def _senses(request: Request, token: Token) -> Senses:
    is_instruction = token.cues & {
        *VERBS,
        "should",
        "keep",
        "tests",
        "everywhere",
        "not",
        "touch",
    } and not token.cues & {"creating", "updating"}
    if is_instruction or (token.cues & set(ELEMENTS) and len(token.text) < 9):
        return []
    if token.kind == "url":
        return [{stem(word): 1.0} for word in plain_words(re.sub(r"^\w+://[^/]*", "", token.text))]
    senses = (
        {term: value for term, value in sense.items() if term not in _GENERIC} for sense in request.meanings(token)
    )
    return [sense for sense in senses if sense]


def fits(words: Senses, description: str) -> list[float]:
    """For each word, how surely the description holds it."""
    terms = count_terms(description)
    return [max((value for term, value in sense.items() if term in terms), default=0) for sense in words]
