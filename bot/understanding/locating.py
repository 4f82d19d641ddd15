"""From a quoted text and a scope to its targets, or to a question about which one is meant."""

from collections.abc import Callable

from bot.core.notes import Note, note, start_of
from bot.edits.operations import Operation
from bot.laravel.pages import routes_reaching
from bot.source.literals import fold
from bot.source.selection import is_test, locale_of
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.scope import ELEMENTS, Scope, distance_in
from bot.understanding.targets import (
    Target,
    by_description,
    by_element,
    closest_matches,
    in_one_language,
    narrowed,
    targets_of,
)

MOST_OTHER_USERS = 12  # files outside the named page that may change along with it, unasked
Build = Callable[[Target, str], list[Operation]]  # the operations for a target, given the text as it stands there


def locate(
    request: Request, old: str, new: str, scope: Scope, build: Build, hard_coded_only: bool = False
) -> list[Operation]:
    found = targets_of(request.codebase, old, scope)
    found = [target for target in found if not (hard_coded_only and target.matches[0].found.key)]
    if not found:
        raise UnclearError(note("text_not_found", text=old), choices=_near_matches(request, old, new, scope, build))

    def closest(among: list[Target]) -> list[Target]:
        return in_one_language(request, closest_matches(among, old, scope.is_everywhere), new, scope)

    targets = closest(in_scope(found, scope))
    doubt = _unknown_name(scope, targets)
    if not targets:
        targets = closest(found)
        # The graph cannot see every way in which a text reaches a page, such as a redirect's message.
        is_unplaced = (
            len(targets) == 1 and not (scope.excluded or request.scope) and _could_be_anywhere(targets[0], scope)
        )
        names = scope.names or scope.keys or scope.locales or ["…"]
        doubt = None if is_unplaced else note("text_not_in_scope", text=old, names=names)
    targets, is_sure = (
        _among_many(targets, scope) if scope.is_everywhere or scope.is_several else _the_one(targets, scope)
    )
    doubt = doubt or (None if is_sure else note("text_ambiguous", text=old)) or _shared_beyond(targets, scope)
    if doubt or not targets:
        choices = [choice_of(target, old, build) for target in targets]
        raise UnclearError(doubt or note("text_not_found", text=old), choices=choices)
    if scope.with_parts:
        paths = {target.path for target in targets}
        targets = narrowed(found, lambda match: match.found.path in paths and match.is_same_case)
    _mention_the_rest(request, old, targets, found, scope.is_everywhere)
    return [operation for target in targets for operation in build(target, old)]


def _count(targets: list[Target]) -> int:
    return sum(len(target.matches) for target in targets)


def _apart(targets: list[Target]) -> list[Target]:
    return [Target(target.codebase, [match]) for target in targets for match in target.matches]


def _the_one(targets: list[Target], scope: Scope) -> tuple[list[Target], bool]:
    """The target that the request singles out, or the candidates; and whether that is sure."""
    if scope.is_one and not scope.places and (scope.is_indefinite or not scope.words) and len(targets) > 1:
        return _apart(targets), False  # the asker knows of several, and has not said which
    targets = _nearest(by_description(targets, scope), scope)
    targets = [target for target in targets if target.shown_at] or targets
    others = set(ELEMENTS) - scope.elements if scope.elements else set()
    targets = by_element(targets, scope.elements) or (_outside(targets, others) if len(targets) == 1 else targets)
    targets = _outside(targets, scope.excluded_elements)
    # It asks for one of a file's places, and nothing has told which.
    if (scope.is_one and not scope.places) or scope.is_ordinal:
        targets = _apart(targets)
    is_each_named = len(scope.names) >= len(targets) and all(target.distance(scope.places) == 0 for target in targets)
    return targets, len(targets) <= 1 or (is_each_named and len({target.path for target in targets}) == len(targets))


def _among_many(targets: list[Target], scope: Scope) -> tuple[list[Target], bool]:
    is_described = scope.excluded_words or (scope.words and not scope.places)
    kept = _outside(by_description(targets, scope) if is_described else targets, scope.excluded_elements)
    if scope.has_exception and not scope.excluded and _count(kept) == _count(targets) > 1:
        return _apart(targets), False  # the exception has removed nothing
    if not (scope.is_everywhere or scope.places) and len(kept) == len(targets) > 2:
        return targets, False  # it lists a few places, and its words have ruled out none
    # "Both screens" cannot be one place, so the words have missed another.
    is_one_place = sum(len(one.places or one.matches) for one in kept) == 1
    is_unexplained = is_one_place and not (scope.excluded_words or scope.excluded_elements)
    is_too_few = len(targets) > 1 == len(kept) and (is_unexplained or (scope.is_everywhere and scope.is_several))
    return (targets, False) if is_too_few else (kept, True)


def _outside(targets: list[Target], elements: set[str]) -> list[Target]:
    spared = {match.found for target in by_element(targets, elements) for match in target.matches}
    return narrowed(targets, lambda match: match.found not in spared) or targets


def in_scope(targets: list[Target], scope: Scope) -> list[Target]:
    if scope.keys:
        targets = [target for target in targets if target.key in scope.keys]
    if scope.places:
        targets = [target for target in targets if target.distance(scope.places) is not None]
        targets = narrowed(
            targets,
            lambda match: locale_of(match.found.path) or distance_in(scope.places, match.found.place) is not None,
        )
    return [
        target for target in targets if target.distance(scope.excluded) is None or (scope.places and len(targets) == 1)
    ]


def _unknown_name(scope: Scope, targets: list[Target]) -> Note | None:
    """A name that the repository lacks may still be a loose way to write where the text is."""
    for name in scope.unknown:
        parts = [
            part
            for part in name.lower().replace(".", "/").replace("-", "/").replace("_", "/").split("/")
            if part not in ("", "blade", "php")
        ]
        if not any(all(part in place.path.lower() for part in parts) for target in targets for place in target.places):
            return note("name_not_found", name=name)
    return None


def _could_be_anywhere(target: Target, scope: Scope) -> bool:
    graph = target.codebase.graph
    if all(name.isalpha() and name in target.path for name in scope.names) and scope.names:
        return True  # a word such as "GitHub" that happens to be a class too
    names_a_page = any(place.start for place in scope.places)
    in_views = [place for place in target.places if place.path in graph.views.names or not place.path.endswith(".php")]
    return names_a_page and not scope.keys and not routes_reaching(graph, in_views)


def _nearest(targets: list[Target], scope: Scope) -> list[Target]:
    """A page's own text before that of the layout which it shares with other pages."""
    distances = [target.distance(scope.places) or 0 for target in targets]
    return [target for target, distance in zip(targets, distances, strict=True) if distance == min(distances)]


def _shared_beyond(targets: list[Target], scope: Scope) -> Note | None:
    """A key changes wherever it is used, also outside the place that the request names."""
    key = next((target.key or target.translated_sentence for target in targets), "")
    names_only_lang_files = bool(scope.places) and not scope.is_placed
    if (
        not key
        or scope.keys
        or names_only_lang_files
        or not (scope.is_only_there or (scope.is_placed and not scope.is_everywhere))
    ):
        return None
    users = (use.place for use in targets[0].codebase.graph.symbols.uses("key", key) if not is_test(use.path))
    outside = {place.path for place in users if distance_in(scope.places, place) is None}
    allowed = (0 if scope.places else 1) if scope.is_only_there else MOST_OTHER_USERS
    return note("key_is_shared", key=key) if len(outside) > allowed else None


def choice_of(target: Target, old: str, build: Build) -> Choice:
    first = target.matches[0].found
    shown = list(dict.fromkeys(place.path for place in target.places)) if target.key else []
    label = note(
        "option_key" if shown else "option_unused_key" if target.key else "option_text",
        text=first.text.value[:80],
        place=first.place,
        key=target.key,
        **start_of(2, paths=shown),
    )
    return Choice(label, [target.path, target.key, *shown], build(target, old))


def _near_matches(request: Request, old: str, new: str, scope: Scope, build: Build) -> list[Choice]:
    texts, typos = request.codebase.texts, request.codebase.engines.typos
    near = [one.text.value for one in texts.filled_in(old) + texts.similar(old) if not is_test(one.path)] + (
        typos.phrases(old) if typos else []
    )
    choices = []
    for text in list({fold(text): text for text in near[::-1]}.values())[::-1][:4]:
        targets = closest_matches(targets_of(request.codebase, text, Scope()), text, is_everywhere=False)
        choices += [choice_of(target, text, build) for target in in_one_language(request, targets, new, scope)[:2]]
    return choices[:5]


def _mention_the_rest(request: Request, old: str, chosen: list[Target], found: list[Target], in_parts: bool) -> None:
    taken = {match.found for target in chosen for match in target.matches}
    languages = {locale_of(target.path).partition("_")[0] for target in chosen} | {""}
    following = {target.translated_sentence for target in chosen} - {""}  # its other uses change with it
    others = (
        match
        for target in found
        if target.translated_sentence not in following
        for match in target.matches
        if match.found not in taken
    )
    same = (match for match in others if match.is_whole or in_parts)
    left = list(
        dict.fromkeys(match.found.place for match in same if locale_of(match.found.path).partition("_")[0] in languages)
    )
    if left:
        request.remarks.append(note("remark_also_in", text=old, **start_of(5, places=left)))
