"""The tests and documents that quote a text which is being replaced. They follow only on request."""

import posixpath

from bot.core.notes import Place
from bot.edits.texts import matches_in
from bot.intent.request import Request
from bot.laravel.pages import tests_covering
from bot.operations import Operation, ReplaceText
from bot.source.selection import is_test, locale_of

_TEST_TITLES = ("it()", "test()", "describe()")


def with_companions(request: Request, operations: list[Operation], named_tests: list[Place]) -> list[Operation]:
    """The operations, and those for the tests and documents that the request asks for."""
    replacements = [operation for operation in operations if isinstance(operation, ReplaceText)]
    found = list(operations)
    for old, new in dict.fromkeys((replacement.old, replacement.new) for replacement in replacements):
        done = {replacement.path for replacement in replacements if replacement.old == old}
        if named_tests or request.wants("tests"):
            tests = list(dict.fromkeys(place.path for place in named_tests)) or _own_tests(request, old, done)
            found += _in_tests(request, old, new, [path for path in tests if path not in done])
        if request.wants("docs") and request.wants("also", "including", "and"):
            found += _in_docs(request, old, new, done)
    return found


def _in_tests(request: Request, old: str, new: str, tests: list[str]) -> list[Operation]:
    found: list[Operation] = []
    for path in tests:
        picks = tuple(
            match.number
            for match in matches_in(request.codebase, path, old)
            if match.is_same_case and match.found.text.role not in _TEST_TITLES and (match.is_whole or " " in old)
        )
        if picks:
            found.append(ReplaceText(old, new, path, picks=picks))
    return found


def _own_tests(request: Request, old: str, changed: set[str]) -> list[str]:
    """The tests with the old text. Where that also stays somewhere, only those of the files that change."""
    holders = request.codebase.texts.files_with(old)
    tests = list(filter(is_test, holders))
    if all(is_test(path) or path in changed or locale_of(path) for path in holders):
        return tests
    names = tuple(posixpath.basename(path).partition(".")[0] for path in changed)
    covering = tests_covering(request.graph, list(map(Place, changed)), most=len(tests) + 20)
    named = [path for path in tests if posixpath.basename(path).startswith(names)]
    return named or [path for path in tests if path in covering] or tests


def _in_docs(request: Request, old: str, new: str, done: set[str]) -> list[Operation]:
    snapshot = request.codebase.snapshot
    found: list[Operation] = []
    for path in snapshot.repository.files_with(snapshot.commit, old):
        is_current_page = path.endswith((".md", ".rst")) and path in snapshot.files and "change" not in path.lower()
        if is_current_page and path not in done:
            picks = tuple(match.number for match in matches_in(request.codebase, path, old) if match.is_same_case)
            if picks:
                found.append(ReplaceText(old, new, path, picks=picks))
    return found
