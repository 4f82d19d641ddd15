"""Among the places that hold a text, the sets that a request may mean, each with its evidence."""

import re
from typing import NamedTuple

from bot.core.notes import Note, note, start_of
from bot.intent.candidates import Features, behind_the_best
from bot.intent.descriptions import name_terms, nearby_terms, route_terms, terms_in
from bot.intent.replies import ORDINALS
from bot.intent.request import Request
from bot.intent.scope import MATCH, Scope, distance_in, fit
from bot.intent.targets import Target, in_one_language, narrowed, targets_of
from bot.intent.words import ELEMENTS, Token, has, words_of
from bot.laravel.pages import routes_reaching
from bot.source.literals import fold
from bot.source.selection import is_test, language_of, locale_of

MOST_DESCRIBED = 80  # targets; with more, only their paths are compared with the request
MOST_OTHER_USERS = 12  # files outside the named page that may change along with it, unasked
MOST_USERS_DESCRIBED = 8
MOST_NEAR_TEXTS = 4
NEARBY_LINES = 3
_BEHIND_THE_SCENES = re.compile(r"(^|/)(database|docs?|public|stubs|\.\w+)/|\.stories\.|__mocks__|factory", re.I)
_MAIL = re.compile(r"/(e?mails?|notifications)/", re.IGNORECASE)


class Placement(NamedTuple):
    targets: list[Target]
    text: str  # as it stands there
    features: Features
    terms: frozenset[str]
    doubt: Note | None = None
    remarks: list[Note] = []  # noqa: RUF012


class Description(NamedTuple):
    name: frozenset[str]  # the key, the files that show it and their functions
    folders: frozenset[str]
    routes: frozenset[str]
    nearby: frozenset[str]

    @property
    def terms(self) -> frozenset[str]:
        return self.name | self.folders | self.routes


def placements(request: Request, old: str, new: str, scope: Scope, is_hard_coded: bool = False) -> list[Placement]:
    """Where `old` may have to change. With `is_hard_coded`, only where it comes from no key."""
    found = targets_of(request.codebase, old, scope)
    if is_hard_coded:
        found = narrowed(found, lambda match: not match.found.key)
    if not found:
        return _near_misses(request, old, new, scope)
    targets = in_one_language(request, _closest(in_scope(found, scope), old, scope), old, new, scope)
    if _is_about_a_mail(request, scope):
        targets = [one for one in targets if any(_MAIL.search(place.path) for place in one.places)] or targets
    doubt = _unknown_name(scope, targets)
    if not targets:
        targets = in_one_language(request, _closest(found, old, scope), old, new, scope) or found[:MOST_NEAR_TEXTS]
        if not (len(targets) == 1 and _could_be_anywhere(request, targets[0], scope)):
            doubt = note("text_not_in_scope", text=old, names=[token.text for token in scope.named] or ["…"])
    descriptions = {target: describe(target, is_thorough=len(targets) <= MOST_DESCRIBED) for target in targets}
    found_placements = _singles(request, old, scope, descriptions) + _groups(request, old, scope, descriptions)
    return [
        placement._replace(
            doubt=doubt or placement.doubt or _shared_beyond(request, placement.targets, scope),
            remarks=_the_rest(old, placement.targets, found, scope.is_everywhere) if len(targets) < 40 else [],
        )
        for placement in found_placements
    ]


def in_scope(targets: list[Target], scope: Scope) -> list[Target]:
    """What the request names is a filter, and no mere hint."""
    if scope.keys:
        targets = [target for target in targets if target.key in scope.keys]
    if scope.places:
        targets = [target for target in targets if target.distance(scope.places) is not None]
        targets = narrowed(
            targets,
            lambda match: locale_of(match.found.path) or distance_in(scope.places, match.found.place) is not None,
        )
    if scope.places and len(targets) == 1:
        return targets
    return [target for target in targets if target.distance(scope.spared) is None]


def _closest(targets: list[Target], phrase: str, scope: Scope) -> list[Target]:
    """A whole label goes before a part of a sentence, and the same letter case before another."""
    front = [target for target in targets if not _BEHIND_THE_SCENES.search(target.path)] or targets
    if scope.is_everywhere and phrase.islower():  # a word, and no label
        return front
    with_parts = (scope.is_everywhere and " " in phrase) or _with_quoting_texts(scope)
    return (
        narrowed(front, lambda match: match.is_same_case and (match.is_whole or with_parts))
        or narrowed(front, lambda match: match.is_whole and not phrase.islower())
        or narrowed(front, lambda match: match.is_same_case)
        or front
    )


def _with_quoting_texts(scope: Scope) -> bool:
    """`including where the help quotes it`, `ook in de uitleg`."""
    return ("including" in scope.cues and "tests" not in scope.cues) or {"also", "form"} <= scope.cues


def describe(target: Target, is_thorough: bool) -> Description:
    codebase, places = target.codebase, target.places[:MOST_USERS_DESCRIBED]
    name = set(terms_in(target.key)) if " " not in target.key else set()
    routes: set[str] = set()
    nearby: set[str] = set()
    for place in places:
        chunk = codebase.snapshot.facts(place.path).chunk_at(place.start)
        name |= name_terms(place.path) | terms_in(chunk.symbol if chunk and chunk.kind == "function" else "")
        if is_thorough:
            routes |= route_terms(codebase, place.path)
            nearby |= nearby_terms(codebase, place, NEARBY_LINES)
    folders = terms_in(target.path, *(place.path for place in places))
    return Description(frozenset(name), folders, frozenset(routes), frozenset(nearby))


def _singles(request: Request, old: str, scope: Scope, descriptions: dict[Target, Description]) -> list[Placement]:
    """Each target alone, and each of its matches alone where the request tells them apart."""
    options = list(descriptions.items())
    is_picking = bool(scope.elements or scope.cues & {"one", "one_of", *ORDINALS} or scope.spared_cues & set(ELEMENTS))
    for target in descriptions:
        if len(target.matches) > 1 and not target.translated_sentence and (is_picking or scope.words):
            parts = [(part, describe(part, is_thorough=True)) for part in target.apart()]
            is_told_apart = len({tuple(_fits(scope, *part).values()) for part in parts}) > 1
            if is_told_apart or scope.cues & {"one", "one_of", *ORDINALS}:
                options += parts
    fits = behind_the_best(_fits(scope, target, description) for target, description in options)
    wants_several = _wants_several(request, scope)
    found = []
    for (target, description), own_fits in zip(options, fits, strict=True):
        is_part = target not in descriptions
        count = len(target.matches)
        features = own_fits | {
            "only target": len(descriptions) == 1,
            "target is in a named file": target.distance(scope.places) == 0,
            "target is no screen": bool(_BEHIND_THE_SCENES.search(target.path)) and not scope.places,
            "target is part of a text": not target.matches[0].is_whole,
            "target has another case": not target.matches[0].is_same_case,
            "one match of a file": is_part,
            "one match, though several are asked": is_part and wants_several,
            "several matches, though one is asked": count > 1 and bool(scope.cues & {"one", "one_of", *ORDINALS}),
            "one target, though several are asked": wants_several and len(descriptions) > 1,
            "the ordinal's match": is_part and _is_the_ordinals(scope, target, descriptions),
        }
        is_indefinite = "one_of" in scope.cues and (len(descriptions) > 1 or len(options) > 1)
        doubt = note("text_ambiguous", text=old) if is_indefinite else None
        found.append(Placement([target], old, features, description.terms | description.nearby, doubt))
    return found


def _fits(scope: Scope, target: Target, description: Description) -> Features:
    named_share = sum(any(word.sense.get(term, 0) >= MATCH for word in scope.words) for term in description.name)
    in_element = [bool(elements & scope.elements) for elements in target.elements] if scope.elements else [False]
    in_spared = [bool(elements & scope.spared_cues) for elements in target.elements] if scope.spared_cues else [False]
    return {
        "fit of all": fit(scope.words, description.terms),
        "fit of the name": fit(scope.words, description.name),
        "fit of a word for a place": sum(
            any(word.found_in(description.terms) >= MATCH for word in scope.words if word.token is token)
            for token in {word.token for word in scope.words if word.weight >= 0.75}
        ),
        "share of the name": named_share / max(len(description.name), 1),
        "fit of nearby code": fit(scope.words, description.nearby - description.terms),
        "misfit of spared words": -fit(
            [word for word in scope.spared_words if not _is_wanted(scope, word.sense)], description.terms
        ),
        "in the named element": any(in_element) if target.key else all(in_element),
        "outside the spared element": not any(in_spared),
        "nearness to the named page": -min(target.distance(scope.places) or 0, 3),
        "is used": bool(target.shown_at),
    }


def _is_about_a_mail(request: Request, scope: Scope) -> bool:
    """`in the welcome mail`, but not `under the email field`."""
    mails = (word.token for word in scope.words if word.token.has("mail") and has(request.before(word.token, 5), "at"))
    is_last_noun = any(not any(map(request.describes, request.after(token, 1))) for token in mails)
    return is_last_noun and not scope.cues & {"place", "also", "both", "everywhere"}


def _is_wanted(scope: Scope, sense: dict[str, float]) -> bool:
    return any(word.sense == sense for word in scope.words)


def _is_the_ordinals(scope: Scope, part: Target, descriptions: dict[Target, Description]) -> bool:
    whole = next(target for target in descriptions if part.matches[0] in target.matches)
    positions = [position for cue, position in ORDINALS.items() if cue in scope.cues and position < len(whole.matches)]
    return len(positions) == 1 and whole.matches[positions[0]] == part.matches[0]


def _wants_several(request: Request, scope: Scope) -> bool:
    """`everywhere`, `both screens`, `on create and on edit`, or several named files."""
    if _with_quoting_texts(scope):
        return True
    if scope.cues & {"everywhere", "every", "both", "places"} and not scope.cues & {"one", "one_of"}:
        return True
    if sum(1 for token in scope.named if token not in request.spared and not request.locales(token)) > 1:
        return True
    kinds = ("place", "mail", "creating", "updating", *ELEMENTS)
    joins = (token for token in request.tokens if token.has("and") and token not in request.spared)
    return any(has(request.before(join, 3), *kinds) and has(request.after(join, 5), *kinds) for join in joins)


def _groups(request: Request, old: str, scope: Scope, descriptions: dict[Target, Description]) -> list[Placement]:
    """The targets together, where the request asks for more than one."""
    has_several = sum(len(target.matches) for target in descriptions) > 1
    is_each_locale = len(set(scope.locales)) > 1 and bool(scope.cues & {"and", "both", "every", "also"})
    if not (has_several and (_wants_several(request, scope) or is_each_locale)):
        return []
    kept = [part for target in descriptions for part in _unspared(scope, target, descriptions)]
    has_exception = "except" in scope.spared_cues and not scope.spared
    if not kept or (has_exception and _count(kept) == _count(list(descriptions))):
        return []
    terms = frozenset().union(*(description.terms | description.nearby for description in descriptions.values()))
    described = [target for target in kept if target in descriptions and _is_described(scope, target, descriptions)]
    is_free = (
        _with_quoting_texts(scope)
        or not described
        or len(described) == len(kept)
        or (scope.is_everywhere and "also" in scope.cues)
    )
    features = {
        "group: everywhere": scope.is_everywhere,
        "group: within named places": bool(scope.places) or is_each_locale,
        "group: of two": len(kept) <= 2,
        "group: large, and not everywhere": len(kept) > 4 and not scope.is_everywhere,
        "group: beyond the description": not is_free,
    }
    groups = [Placement(kept, old, features, terms)]
    if not is_free and (
        len(described) > 1 or _count(described) > 1 or len(described[0].places) > 1 or scope.is_everywhere
    ):
        features = {"group: as described": True, "group: everywhere": scope.is_everywhere}
        groups.append(Placement(described, old, features, terms))
    return groups


def _count(targets: list[Target]) -> int:
    return sum(len(target.matches) for target in targets)


def _unspared(scope: Scope, target: Target, descriptions: dict[Target, Description]) -> list[Target]:
    telling = [
        word for word in scope.spared_words if not all(word.found_in(one.terms) for one in descriptions.values())
    ]
    if any(
        word.found_in(descriptions[target].terms) >= MATCH and not _is_wanted(scope, word.sense) for word in telling
    ):
        return []
    spared_elements = scope.spared_cues.intersection(ELEMENTS)
    if not spared_elements or target.key:
        return [target]
    inside = [part.matches[0] for part in target.apart() if part.elements[0] & spared_elements]
    return target.narrowed(lambda match: match not in inside)


def _is_described(scope: Scope, target: Target, descriptions: dict[Target, Description]) -> bool:
    """Whether a word about a place, or a named element, fits this target and not all of them."""
    for word in scope.words:
        is_telling = word.weight >= 0.75 and not all(word.found_in(one.terms) >= MATCH for one in descriptions.values())
        if is_telling and word.found_in(descriptions[target].terms) >= MATCH:
            return True
    return len(scope.elements) > 1 and any(elements & scope.elements for elements in target.elements)


def _unknown_name(scope: Scope, targets: list[Target]) -> Note | None:
    """A name that the repository lacks may still be a loose way to write where the text is."""
    paths = [place.path.lower() for target in targets for place in target.places]
    for token in scope.unknown:
        parts = [part for part in re.split(r"[./_-]", token.text.lower()) if part not in ("", "blade", "php")]
        if not any(all(part in path for part in parts) for path in paths):
            return note("name_not_found", name=token.text)
    return None


def _could_be_anywhere(request: Request, target: Target, scope: Scope) -> bool:
    """The graph cannot see every way in which a text reaches a page, such as a redirect's message."""
    if scope.spared or scope.keys or request.line or (scope.locales and locale_of(target.path)):
        return False
    if scope.named and all(token.text.isalpha() for token in scope.named):
        return True  # a word such as "GitHub" that happens to be a class too
    graph = request.graph
    names_a_page = any(request.subjects(token, "route") for token in scope.named)
    in_views = [place for place in target.places if place.path in graph.views.names or not place.path.endswith(".php")]
    return names_a_page and not routes_reaching(graph, in_views)


def _shared_beyond(request: Request, targets: list[Target], scope: Scope) -> Note | None:
    """A key changes wherever it is used, also outside the place that the request names."""
    key = targets[0].key or targets[0].translated_sentence
    is_only_there = "other" in scope.spared_cues or any(_limits_the_place(request, token) for token in request.tokens)
    is_placed = scope.names_a_page or ("place" in scope.cues and not scope.places)
    if not key or scope.keys or not (is_placed or (is_only_there and not scope.places)) or scope.is_everywhere:
        return None
    users = (use.place for use in request.graph.symbols.uses("key", key) if not is_test(use.path))
    outside = {place.path for place in users if distance_in(scope.places, place) is None}
    allowed = MOST_OTHER_USERS
    if is_only_there:
        allowed = 0 if scope.places else 1
    return note("key_is_shared", key=key) if len(outside) > allowed else None


def _limits_the_place(request: Request, token: Token) -> bool:
    """`only on the edit page` or `on the edit page only`, but not `only in English`."""
    if not token.has("only"):
        return False
    following = words_of(request.after(token, 4))
    is_about_a_language = any(map(request.locales, following or request.before(token, 3)))
    return (not following or following[0].has("at")) and not is_about_a_language


def _near_misses(request: Request, old: str, new: str, scope: Scope) -> list[Placement]:
    """The texts that are spelt nearly like one that the application does not have."""
    texts, typos = request.codebase.texts, request.codebase.engines.typos
    near = [one.text.value for one in texts.filled_in(old) + texts.similar(old) if not is_test(one.path)]
    near += typos.phrases(old) if typos else []
    doubt, found = note("text_not_found", text=old), []
    for text in list({fold(text): text for text in reversed(near)}.values())[::-1][:MOST_NEAR_TEXTS]:
        targets = _closest(targets_of(request.codebase, text, Scope()), text, Scope())
        for target in in_one_language(request, targets, text, new, scope)[:2]:
            found.append(Placement([target], text, {"text not found": True}, frozenset(), doubt))
    return found or [Placement([], old, {"text not found": True}, frozenset(), doubt)]


def _the_rest(old: str, chosen: list[Target], found: list[Target], with_parts: bool) -> list[Note]:
    """A remark on the places that have the same text and stay as they are."""
    taken = {match.found for target in chosen for match in target.matches}
    languages = {language_of(locale_of(target.path)) for target in chosen} | {""}
    following = {target.translated_sentence for target in chosen} - {""}  # its other uses change with it
    left = [
        match.found.place
        for target in found
        if language_of(locale_of(target.path)) in languages
        for match in target.matches
        if match.found not in taken and match.found.key not in following and (match.is_whole or with_parts)
    ]
    return [note("remark_also_in", text=old, **start_of(5, places=list(dict.fromkeys(left))))] if left else []
