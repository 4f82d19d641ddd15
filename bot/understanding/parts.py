"""The parts of a proposal: which ones a follow-up names, and which one takes the place of another."""

from collections.abc import Callable, Hashable

from bot.edits import operations as ops
from bot.edits.operations import Operation
from bot.retrieval.words import count_terms
from bot.source.selection import locale_of
from bot.understanding.request import Request
from bot.understanding.scope import fits
from bot.understanding.sites import MOMENTS
from bot.understanding.tokens import Token, has


def subject_of(operation: Operation) -> Hashable:
    """Equal for two operations of which the later one makes the earlier pointless."""
    match operation:
        case ops.ReplaceText(old=old, path=path, key=key, picks=picks):
            return old, path, key, picks
        case ops.SetTranslation(key=key, locale=locale):
            return key, locale
        case ops.SetRule(field=field, rule=rule, path=path, function=function):
            return field, rule.partition(":")[0].replace("nullable", "required"), path, function
        case ops.SetConfig(key=name) | ops.RenameRoute(old=name) | ops.RenameView(old=name):
            return type(operation), name
        case ops.SetMiddleware(route=route, middleware=middleware):
            return route, "throttle" if middleware.startswith("throttle") else middleware
    return operation


def merged(before: list[Operation], added: list[Operation]) -> list[Operation]:
    return list({subject_of(one): one for one in (*before, *added)}.values())


def _said(operation: Operation, *fields: str) -> list[str]:
    return [str(getattr(operation, name)) for name in fields if hasattr(operation, name)]


def _test_for(request: Request, token: Token) -> Callable[[Operation], bool] | None:
    """Whether an operation is one that the token names. None for a word that names nothing."""
    if locales := request.locales(token):
        return lambda one: any(
            value in locales or locale_of(value) in locales for value in _said(one, "locale", "path")
        )
    if token.kind == "quote":
        return lambda one: token.text in _said(one, "old", "new", "text", "field", "key", "value")
    paths = {place.path for subject in request.subjects(token, "file", "view", "class") for place in subject.places}
    if paths:
        return lambda one: not paths.isdisjoint(_said(one, "path"))
    if terms := {
        term for moment in token.cues & MOMENTS.keys() for term in MOMENTS[moment] if not has([token], "change")
    }:
        return lambda one: not terms.isdisjoint(count_terms(" ".join(_said(one, "path", "function"))))
    if token.kind in ("word", "name") and not request.is_filler(token) and (not token.cues or has([token], "place")):
        senses = request.meanings(token)
        return lambda one: max(fits(senses, " ".join(_said(one, "path", "key", "field", "route"))), default=0) > 0.5
    return None


def named_parts(request: Request, tokens: list[Token], operations: list[Operation]) -> list[Operation] | None:
    """Those that fit all that the tokens name, which may be none. None if the tokens name nothing."""
    tests = [test for token in tokens if (test := _test_for(request, token))]
    if request.scope:
        path = request.scope.path
        tests.append(lambda one: _said(one, "path") in ([], [path]))
    return [one for one in operations if all(test(one) for test in tests)] if tests else None
