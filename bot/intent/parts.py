"""Which parts of a proposal a follow-up names."""

from collections.abc import Callable

from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH, words_in
from bot.intent.sites import MOMENTS
from bot.intent.words import Token, has
from bot.operations import Operation
from bot.source.selection import locale_of

Test = Callable[[Operation], bool]


def named_parts(request: Request, tokens: list[Token], operations: list[Operation]) -> list[Operation] | None:
    """The operations that fit all that the tokens name, which may be none. None if the tokens name nothing."""
    tests = [test for token in tokens if (test := _test_for(request, token))]
    if line := request.line:
        tests.append(lambda operation: _said(operation, "path") in ([], [line.path]))
    if not tests:
        return None
    return [operation for operation in operations if all(test(operation) for test in tests)]


def _said(operation: Operation, *fields: str) -> list[str]:
    return [str(getattr(operation, name)) for name in fields if hasattr(operation, name)]


def _test_for(request: Request, token: Token) -> Test | None:
    """Whether an operation is one that the token names. None for a word that names nothing."""
    if locales := request.locales(token):
        return lambda one: any(
            value in locales or locale_of(value) in locales for value in _said(one, "locale", "path")
        )
    if token.kind == "quote":
        return lambda one: token.text in _said(one, "old", "new", "text", "field", "key", "value")
    if paths := {
        place.path for subject in request.subjects(token, "file", "view", "class") for place in subject.places
    }:
        return lambda one: not paths.isdisjoint(_said(one, "path"))
    moments = {term for moment in token.cues & MOMENTS.keys() for term in MOMENTS[moment]}
    if moments and (has(request.before(token, 2), "at") or not token.has("change", "new")):
        return lambda one: not moments.isdisjoint(terms_in(*_said(one, "path", "function")))
    words = words_in(request, token, 1) if token.is_content or token.has("place", "heading", "tests", "api") else []
    if words and token.kind != "number":
        fields = ("path", "key", "field", "route")
        return lambda one: any(word.found_in(terms_in(*_said(one, *fields))) > MATCH for word in words)
    return None
