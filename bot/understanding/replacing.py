"""Reading "replace this text by that one"."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from rapidfuzz.distance import OSA

from bot.core import limits
from bot.core.notes import Place, RefusedError, note
from bot.edits.operations import Operation, ReplaceText, SetTranslation
from bot.edits.texts import matches_in
from bot.laravel.pages import tests_covering
from bot.source.literals import fold, phrase_pattern
from bot.source.selection import is_test, locale_of
from bot.understanding.bare_texts import is_label
from bot.understanding.locating import locate
from bot.understanding.pairs import CERTAIN, POSSIBLE, Pair, link, pair_up
from bot.understanding.request import VERBS, Request, Token, UnclearError, has
from bot.understanding.scope import read_scope
from bot.understanding.targets import Target

_LONGEST_UNQUOTED = 8
_MISTYPED = 80  # how nearly, out of 100, a quote is spelt like a text of the application


def is_screen_text(request: Request, token: Token) -> bool:
    return any(not is_test(path) for path in request.codebase.texts.files_with(token.text))


def texts_in(request: Request) -> list[Token]:
    """The quoted texts, without the quoted names of files, routes and keys."""

    def is_name(token: Token) -> bool:
        is_technical = bool(re.search(r"\w[./_]\w|^/", token.text)) and " " not in token.text
        return (is_technical and bool(request.subjects(token))) or bool(token.is_code and request.locales(token))

    return [token for token in request.unused("quote") if not is_name(token)]


def read_replacements(request: Request) -> Iterator[list[Operation]]:
    quotes = texts_in(request)
    if len(quotes) == 2 and quotes[0].text == quotes[1].text and link(request, *quotes).strength == CERTAIN:
        raise UnclearError(note("already_so"))
    pairs = (
        pair_up(request, quotes, partial(is_screen_text, request)) if len(quotes) > 1 else _unquoted(request, quotes)
    )
    if not has(request.tokens, *VERBS, "should", "arrow", "instead", "to"):
        pairs = [pair for pair in pairs if is_screen_text(request, pair.old) and not is_screen_text(request, pair.new)]
    pairs = [_misspelt_first(request, pair) for pair in pairs if not _is_story(request, pair)]
    # A weak link between two more quotes is story, once a sure one has been found.
    sure = [pair for pair in pairs if pair.strength > POSSIBLE] or pairs[:1]
    pairs = [pair for pair in pairs if pair in sure or _is_one_more(request, pair)]
    if len(pairs) > limits.REPLACEMENTS:
        raise RefusedError(note("too_many_replacements", limit=limits.REPLACEMENTS))
    for pair in pairs:
        request.use(pair.old, pair.new)
    paired = {fold(token.text) for pair in pairs for token in pair[:2]}
    request.use(*(token for token in quotes if fold(token.text) in paired))
    pairs = [
        pair
        for pair in pairs
        if not (has(request.clause_of(pair.old)[:3], "not") and has(request.clause_of(pair.old)[:3], *VERBS))
    ]
    for pair in pairs:
        others = {token.sentence for other in pairs for token in other[:2]} - {pair.old.sentence, pair.new.sentence}
        # Of several lists, each is about its own heading.
        headings = [
            token.sentence for token in request.tokens if token.text == ":" and request.text.startswith("\n", token.end)
        ]
        others |= set(headings) - {max((one for one in headings if one <= pair.old.sentence), default=None)}
        own = [token for token in request.tokens if token.sentence not in others]
        scope = read_scope(request, _own_part(request, pair, pairs, own))
        if not (scope.places or scope.words) and others:
            scope = read_scope(request, [token for token in request.tokens if token.at <= pair.new.at or token in own])
        new = pair.new.text
        with request.one_part():
            operations = locate(request, pair.old.text.strip(), new, scope, partial(replace_in, new))
            yield operations + (
                _in_tests(request, pair.old.text.strip(), new, operations, scope.tests)
                if scope.tests or request.wants("tests")
                else []
            )


def _is_one_more(request: Request, pair: Pair) -> bool:
    """`…, en van "A" ook "B"`: in one clause, a text that the application has and one that it lacks."""
    is_close = pair.old.clause == pair.new.clause and not request.is_excluded(pair.old)
    return is_close and is_label(request.codebase, pair.old.text) and not is_screen_text(request, pair.new)


def _misspelt_first(request: Request, pair: Pair) -> Pair:
    """'"nciht" instead of "nicht"' can name the fault as well as its cure. The rarer spelling is the fault."""
    is_described = pair.new.at < pair.old.at and not has(request.sentence_of(pair.new), *VERBS, "should")
    if is_described and OSA.distance(pair.old.text, pair.new.text) <= 2:
        old, new = (len(request.codebase.texts.containing(token.text)) for token in pair[:2])
        if new and (new < old or not old):
            return Pair(pair.new, pair.old, pair.strength)
    return pair


def _is_story(request: Request, pair: Pair) -> bool:
    """A bug report quotes labels too: 'I press "Save" and it stays on "Draft"'."""
    first, second = sorted(pair[:2], key=lambda token: token.at)
    between, sentences = request.between(first, second), request.sentence_of(first) + request.sentence_of(second)
    is_ordered = has(sentences, "change", "rename", "instead") or has(request.tokens, "saying")
    if is_ordered or any("arrow" in token.cues and token.text != ">" for token in between):
        return False
    if not has(sentences, *VERBS, "should") and not is_screen_text(request, pair.old):
        return not request.codebase.texts.similar(pair.old.text, cutoff=_MISTYPED)
    is_wished = has(sentences, "should") and (pair.strength == CERTAIN or len(between) < 3)
    if is_label(request.codebase, pair.new.text) and is_label(request.codebase, pair.old.text):
        return not is_wished and not has(request.sentence_of(pair.new)[:1], "should")
    if _is_rewording(pair.old.text, pair.new.text) and not is_screen_text(request, pair.new):
        return has(between + request.sentence_of(first)[:1], "showing")
    is_with = any(token.text.lower() in ("mit", "with") for token in between[-1:])
    return is_with or (pair.strength == POSSIBLE and has(sentences, "gaining", "showing") and not is_wished)


def _is_rewording(old: str, new: str) -> bool:
    """Both are sentences, or most words of one are in the other."""
    shared, shortest = set(old.lower().split()) & set(new.lower().split()), min(len(old.split()), len(new.split()))
    return all(text.endswith((".", "!", "?")) for text in (old, new)) or len(shared) > max(shortest / 2, 1)


def _own_part(request: Request, pair: Pair, pairs: list[Pair], tokens: list[Token]) -> list[Token]:
    """Where one sentence has a place for each replacement, each gets only its own."""
    siblings = [other for other in pairs if other.old.sentence == pair.old.sentence]
    named = [
        token
        for token in request.sentence_of(pair.old)
        if not token.is_used and (request.subjects(token) or "place" in token.cues)
    ]
    if len(siblings) < 2 or len(named) != len(siblings):
        return tokens
    leads, at = named[0].at < siblings[0].old.at, siblings.index(pair)
    edges = [max(other.old.at, other.new.at) if leads else min(other.old.at, other.new.at) for other in siblings]
    first, last = ([-1, *edges][at], edges[at]) if leads else (edges[at], [*edges, len(request.tokens)][at + 1])
    return [token for token in tokens if token.sentence != pair.old.sentence or first < token.at < last]


def replace_in(new: str, target: Target, old: str) -> list[Operation]:
    if key := target.translated_sentence:
        text = phrase_pattern(old, any_case=True).sub(lambda _: new, key)
        return [SetTranslation(key, target.codebase.graph.translations.source_locale, text)]
    return [
        ReplaceText(
            old, new, target.path, target.key, () if target.key else tuple(match.number for match in target.matches)
        )
    ]


def _in_tests(request: Request, old: str, new: str, operations: list[Operation], tests: list[Place]) -> list[Operation]:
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


def _unquoted(request: Request, quotes: list[Token]) -> list[Pair]:
    """Without quote marks, the old text is the longest run of words that is a whole label in the application."""
    runs = _runs(request)
    old = next((run for run in runs if is_label(request.codebase, request.source_of(run))), None)
    if quotes and old is None and not quotes[0].is_code and is_label(request.codebase, quotes[0].text):
        old = quotes
    if old is None:
        return []
    first = old[0] if old is quotes else _joined(request, old)
    if quotes and old is not quotes:
        return (
            pair_up(request, sorted([first, quotes[0]], key=lambda token: token.at), lambda token: token is first)
            if not is_screen_text(request, quotes[0])
            else []
        )
    rest = [token for token in request.sentence_of(first) if token.at > old[-1].at]
    start = next(
        (at for at, token in enumerate(rest) if at and has([rest[at - 1]], "to") and "to" not in token.cues), None
    )
    if start is None or start > 3 or not (rest[start].text[0].isupper() or has(rest[:start], "arrow")):
        return []
    if (
        request.subjects(rest[start])
        or request.locales(rest[start])
        or (has(rest[:start], "at") and not has(request.near(first, 3, 0), "change"))
    ):
        return []
    new: list[Token] = []
    for token in rest[start:]:
        following = request.after(token, 4)
        names_a_place = "at" in token.cues and (
            has(following, "place") or any(request.subjects(other) for other in following)
        )
        if (
            token.kind in ("mark", "quote")
            or names_a_place
            or ("courtesy" in token.cues and not token.text.istitle())
            or token.text.lower() in ("worden", "heten", "zijn", "heißen", "werden", "lauten", "instead")
        ):
            break
        new.append(token)
    request.use(*old, *new)
    return [Pair(first, _joined(request, new), POSSIBLE)] if 0 < len(new) <= _LONGEST_UNQUOTED else []


def _runs(request: Request) -> list[list[Token]]:
    starts = (
        token
        for token in request.unused("word", "name")
        if (token.text[0].isupper() and token is not request.sentence_of(token)[0])
        or has(request.after(token, 4), "arrow")
    )
    runs = ([token, *request.after(token, size)] for token in list(starts)[:30] for size in range(_LONGEST_UNQUOTED))
    is_introduced = (
        run
        for run in runs
        if has(request.before(run[0], 1), *VERBS, "button", "heading", "label")
        or has(request.after(run[-1], 1), "arrow", "button")
    )
    return sorted(
        (run for run in is_introduced if all(token.kind in ("word", "name", "number") for token in run)),
        key=len,
        reverse=True,
    )


def _joined(request: Request, run: list[Token]) -> Token:
    first = run[0]
    return Token(
        "quote",
        request.source_of(run),
        first.start,
        run[-1].end,
        False,
        first.at,
        sentence=first.sentence,
        clause=first.clause,
    )
