"""Where a request says that something is: files, pages, locales, or a description in words."""

import re
from collections.abc import Collection, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.core.notes import Place
from bot.intent.lexicon import language_in
from bot.intent.mood import is_order
from bot.intent.request import Request, Sense
from bot.intent.words import ELEMENTS, Token, has, words_of
from bot.laravel.pages import shown_by
from bot.retrieval.words import stem
from bot.source.selection import is_test, locale_of

MATCH = 0.5  # from this confidence on, a word counts as found
MOST_WORDS = 60
_QUANTIFIERS = {"everywhere", "every", "both", "places", "one", "first", "second", "third", "last"}
_GENERIC = frozenset(
    map(
        stem,
        """page screen view text label button word app resources blade php js vue tsx src http components partials show
        display controller field input""".split(),
    )
)


class Word(NamedTuple):
    token: Token
    sense: Sense
    weight: float

    def found_in(self, terms: Collection[str]) -> float:
        return max((value for term, value in self.sense.items() if term in terms), default=0)


def fit(words: list[Word], terms: Collection[str]) -> float:
    """How well the words describe something with these terms. A term counts once, however many words find it."""
    best: dict[str, float] = {}
    for word in words:
        found = [(value, term) for term, value in word.sense.items() if term in terms]
        if found:
            value, term = max(found)
            best[term] = max(best.get(term, 0), value * word.weight)
    return sum(best.values())


def distance_in(places: dict[Place, int], place: Place) -> int | None:
    near = (
        distance
        for held, distance in places.items()
        if held.path == place.path and (not held.start or held.start <= place.start <= held.end)
    )
    return min(near, default=None)


@dataclass
class Scope:
    named: list[Token] = field(default_factory=list)  # the tokens that name a place, key or locale
    places: dict[Place, int] = field(default_factory=dict)  # what those hold or show, by distance
    spared: dict[Place, int] = field(default_factory=dict)
    unknown: list[Token] = field(default_factory=list)  # names that the repository does not have
    tests: list[Place] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    locales: list[str] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    spared_words: list[Word] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)  # of the words around the order
    spared_cues: set[str] = field(default_factory=set)

    @property
    def elements(self) -> set[str]:
        return self.cues.intersection(ELEMENTS)

    @property
    def is_everywhere(self) -> bool:
        return "everywhere" in self.cues

    @property
    def names_a_page(self) -> bool:
        return any(not locale_of(place.path) for place in self.places)


def read_scope(request: Request, value: Token | None, slots: Set[Token] = frozenset()) -> Scope:
    """The scope of the order that has its new value at `value`. `slots` are no part of any description."""
    scope = Scope()
    if request.line:
        scope.places[request.line] = 0
    elif request.picture:
        scope.places = shown_by(request.graph, [Place(request.picture.view)])
    tokens = [token for token in request.tokens if token.kind != "mark" and token not in slots]
    if value:
        others = _clauses_of_other_orders(request, value, slots)
        tokens = [token for token in tokens if token.clause not in others or _is_in_a_heading(request, token, value)]
        tokens = sorted(tokens, key=lambda token: abs(token.at - value.at))[: 4 * MOST_WORDS]
    for token in sorted(tokens, key=lambda token: token.at):
        if token in request.spared:
            _add_spared(request, scope, token)
        else:
            _add_wanted(
                request,
                scope,
                token,
                _weight(request, token, value, slots),
                _is_of_the_order(request, token, value, slots),
            )
    return scope


def _clauses_of_other_orders(request: Request, value: Token, slots: Set[Token]) -> set[int]:
    """In a list of changes, each has its own places, and those of the heading above it."""
    own = {token.clause for token in slots} | {value.clause}
    others = set()
    for clause in request.clauses:
        values = sum(token.kind in ("quote", "number") for token in clause)
        is_pair = values >= 2 and has(clause, "to", "wish", "becomes") and is_order(request, clause)
        if clause[0].clause not in own and (is_pair or has(clause, "same")):
            others.add(clause[0].clause)
    ends = (token for token in request.tokens if token.text == ":" and request.text.startswith("\n", token.end))
    headings = [token.clause for token in ends]
    above = max((heading for heading in headings if heading <= value.clause), default=None)
    return (others | set(headings)) - own - {above} if others else others


def _is_in_a_heading(request: Request, token: Token, value: Token) -> bool:
    """The `Dutch` of `Dutch texts: "a" → "b", "c" → "d"` holds for the whole list."""
    return token.sentence == value.sentence and any(
        other.text == ":" and other.at < value.at for other in request.after(token, 6)
    )


def _is_of_the_order(request: Request, token: Token, value: Token | None, slots: Set[Token]) -> bool:
    """Whether an "everywhere" or "both" here is about the change, and not part of the story."""
    if value is None or any(
        token.sentence == slot.sentence and (slot is value or slot.kind != "word") for slot in (value, *slots)
    ):
        return True
    clause = request.clause_of(token)
    return token.at > value.at and (is_order(request, clause) or not any(word.is_content for word in clause))


def _weight(request: Request, token: Token, value: Token | None, slots: Set[Token]) -> float:
    """How much a word says about the target: most in a phrase about a place, and least in the story around."""
    leading = request.before(token, 4)
    is_about_a_place = has(leading, "at") or has([token, *request.after(token, 2)], "place", "mail", *ELEMENTS)
    is_near = value is None or any(token.sentence == slot.sentence for slot in (value, *slots))
    if request.clause_of(token)[0].has("reason"):
        return 0.3
    return (1.0 if is_about_a_place else 0.6) * (1.0 if is_near else 0.75)


def _add_wanted(request: Request, scope: Scope, token: Token, weight: float, is_of_the_order: bool) -> None:
    is_example = has(request.before(token, 3), "like")
    starts = places_named(request, token) if not is_example else []
    locales = request.locales(token)
    if starts and all(is_test(place.path) for place in starts):
        scope.tests += starts  # they follow the text; they are not where it is
    elif starts and token.text not in request.graph.translations.locales:
        for place, distance in shown_by(request.graph, starts).items():
            scope.places[place] = min(distance, scope.places.get(place, distance))
        scope.locales += locales
    elif keys := request.subjects(token, "key"):
        scope.keys.append(keys[0].name)
    elif locales:
        if _is_the_wanted_language(request, token):
            scope.locales += locales
    elif token.has("tongue") and has(request.before(token, 2), "every"):
        scope.locales += request.graph.translations.locales
    else:
        _add_description(request, scope, token, weight / 2 if is_example else weight, is_of_the_order)
        return
    scope.named.append(token)


def _is_the_wanted_language(request: Request, token: Token) -> bool:
    """False where a language is only part of the story: "it is half English", "our German users"."""
    clause = request.clause_of(token)
    if not language_in(token.cues) or len(words_of(clause)) <= 3:
        return True
    if has(request.after(token, 1), "translation") and not clause[0].has("reason"):
        return True
    if clause[0].has("reason") or any(word.is_content and word.kind == "word" for word in request.after(token, 1)):
        return has(request.before(token, 2), "at") and not clause[0].has("reason")
    is_complaint = has(request.before(token, 6), "seeing") or (
        has(request.before(token, 2), "old") and not has(request.before(token, 2), "at")
    )
    is_said_of_the_text = has(request.before(token, 2), "at", "to", "for", "only") or has(
        request.after(token, 1), "translation", "text", "tongue", "place", "message", *ELEMENTS
    )
    return is_order(request, clause) or (is_said_of_the_text and not is_complaint)


def _add_description(request: Request, scope: Scope, token: Token, weight: float, is_of_the_order: bool) -> None:
    if _is_unknown_name(request, token):
        scope.unknown.append(token)
    if not request.clause_of(token)[0].has("reason") and not has(request.after(token, 1), "tests", "tongue"):
        cues = token.cues if is_of_the_order else token.cues - _QUANTIFIERS
        is_landmark = has(request.before(token, 3), "beside") and scope.elements  # "the link under the login button"
        scope.cues |= cues.difference(ELEMENTS) if is_landmark else cues
    if request.describes(token):
        scope.words += words_in(request, token, weight)


def _add_spared(request: Request, scope: Scope, token: Token) -> None:
    if starts := places_named(request, token):
        scope.spared.update(shown_by(request.graph, starts))
        scope.named.append(token)
    scope.spared_cues |= token.cues
    if request.describes(token) and not token.has("keep", "touch"):
        scope.spared_words += words_in(request, token, 1.0)


def words_in(request: Request, token: Token, weight: float) -> list[Word]:
    senses = ({term: value for term, value in sense.items() if term not in _GENERIC} for sense in request.senses(token))
    return [Word(token, sense, weight) for sense in senses if sense]


def places_named(request: Request, token: Token) -> list[Place]:
    """The code behind a URL, view, file, class or folder."""
    graph = request.graph
    subjects = request.subjects(token, "route", "view", "file", "class")
    routes = [subject.route for subject in subjects if subject.route and not subject.route.is_catch_all]
    starts = [handler for route in routes if (handler := graph.handler(route))]
    for subject in subjects:
        names_a_method = subject.kind == "class" and bool(re.search(r"::|@|->", token.text))
        if not subject.route:
            starts += [place if names_a_method else Place(place.path) for place in subject.places]
    name = token.text.strip("/*")
    is_folder = token.is_namelike and ("/" in name or token.text.endswith("/") or _is_an_application(request, name))
    if not starts and is_folder and name and not token.text.startswith("/"):
        return [Place(path) for path in graph.snapshot.files if f"/{name}/" in f"/{path}"]
    return starts


def _is_an_application(request: Request, name: str) -> bool:
    application = request.graph.application
    roots = [application.root, *application.other_roots] if application.other_roots else []
    return any(f"/{root}".endswith(f"/{name}/") for root in roots)


def _is_unknown_name(request: Request, token: Token) -> bool:
    if token.kind != "name" or token.cues or request.subjects(token):
        return False
    if re.search(r"\.(php|vue|[jt]sx?|json)$|[a-z]{3}[./][a-z]{3}.*[./_-]", token.text):
        return True
    is_dotted = token.text.islower() and bool(re.search(r"\w{3}[._-]\w{3}", token.text))
    return is_dotted and has(request.before(token, 1), "at", "view")
