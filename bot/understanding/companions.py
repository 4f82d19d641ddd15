"""The tests and documents that quote a text which is being replaced."""

import posixpath

from bot.core.notes import Place
from bot.edits.operations import Operation, ReplaceText
from bot.edits.texts import matches_in
from bot.laravel.pages import tests_covering
from bot.source.selection import is_test, locale_of
from bot.understanding.request import Request


def in_tests(request: Request, old: str, new: str, operations: list[Operation], tests: list[Place]) -> list[Operation]:
    done = {operation.path for operation in operations if isinstance(operation, ReplaceText)}
    found: list[Operation] = []
    for path in dict.fromkeys(place.path for place in tests) or _own_tests(request, old, done):
        matches = (
            match
            for match in matches_in(request.codebase, path, old)
            if match.is_same_case and match.found.text.role not in ("it()", "test()", "describe()")
        )
        if path not in done and (picks := tuple(match.number for match in matches if match.is_whole or " " in old)):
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


def in_docs(request: Request, old: str, new: str, operations: list[Operation]) -> list[Operation]:
    snapshot, done = request.codebase.snapshot, {one.path for one in operations if isinstance(one, ReplaceText)}
    pages = (path for path in snapshot.repository.files_with(snapshot.commit, old) if path.endswith((".md", ".rst")))
    current = (path for path in pages if path in snapshot.files and path not in done and "change" not in path.lower())
    found = {
        path: tuple(match.number for match in matches_in(request.codebase, path, old) if match.is_same_case)
        for path in current
    }
    return [ReplaceText(old, new, path, picks=picks) for path, picks in found.items() if picks]
