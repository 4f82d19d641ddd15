"""Reading "replace this text by that one"."""

import re
from collections.abc import Iterator
from functools import partial

from rapidfuzz.distance import OSA

from bot.core import limits
from bot.core.notes import RefusedError, note
from bot.edits.operations import Operation, ReplaceText, SetTranslation
from bot.source.literals import fold, phrase_pattern
from bot.understanding.bare_texts import is_label, is_screen_text
from bot.understanding.companions import in_docs, in_tests
from bot.understanding.locating import locate
from bot.understanding.pairs import CERTAIN, POSSIBLE, Pair, link, pair_up
from bot.understanding.request import Request, UnclearError
from bot.understanding.scope import read_scope
from bot.understanding.targets import Target
from bot.understanding.tokens import ORDERS, VERBS, Token, has
from bot.understanding.unquoted import unquoted_pairs

_MISTYPED = 80  # how nearly, out of 100, a quote is spelt like a text of the application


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
        pair_up(request, quotes, partial(is_screen_text, request))
        if len(quotes) > 1
        else unquoted_pairs(request, quotes)
    )
    if not has(request.tokens, *ORDERS, "instead", "to"):
        pairs = [pair for pair in pairs if _is_new_wording(request, pair)]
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
    sentences = {token.sentence for pair in pairs for token in pair[:2]}
    headings = {one.sentence for one in request.tokens if one.text == ":" and request.text.startswith("\n", one.end)}
    for pair in pairs:
        others = sentences - {pair.old.sentence, pair.new.sentence}
        # Of several lists, each is about its own heading.
        others |= headings - {max((one for one in headings if one <= pair.old.sentence), default=None)}
        own = [token for token in request.tokens if token.sentence not in others]
        scope = read_scope(request, _own_part(request, pair, pairs, own))
        if not (scope.places or scope.words) and others:
            scope = read_scope(request, [token for token in request.tokens if token.at <= pair.new.at or token in own])
        old, new = pair.old.text.strip(), pair.new.text
        with request.one_part():
            operations = locate(request, old, new, scope, partial(replace_in, new))
            operations += (
                in_tests(request, old, new, operations, scope.tests) if scope.tests or request.wants("tests") else []
            )
            yield operations + (in_docs(request, old, new, operations) if request.wants("docs") else [])


def _is_new_wording(request: Request, pair: Pair) -> bool:
    return is_screen_text(request, pair.old) and not is_label(request.codebase, pair.new.text)


def _is_one_more(request: Request, pair: Pair) -> bool:
    """`…, en van "A" ook "B"`: in one clause, a text that the application has and one that it lacks."""
    is_close = pair.old.clause == pair.new.clause and not request.is_excluded(pair.old)
    return is_close and is_label(request.codebase, pair.old.text) and not is_screen_text(request, pair.new)


def _misspelt_first(request: Request, pair: Pair) -> Pair:
    """'"nciht" instead of "nicht"' can name the fault as well as its cure. The rarer spelling is the fault."""
    is_described = pair.new.at < pair.old.at and (
        has(request.tokens, "typo") or not has(request.sentence_of(pair.new), *VERBS, "should")
    )
    if is_described and OSA.distance(pair.old.text, pair.new.text) <= 2:
        old, new = (len(request.codebase.texts.containing(token.text)) for token in pair[:2])
        if new and (new < old or not old):
            return Pair(pair.new, pair.old, pair.strength)
    return pair


def _is_story(request: Request, pair: Pair) -> bool:
    """A bug report quotes labels too: 'I press "Save" and it stays on "Draft"'."""
    first, second = sorted(pair[:2], key=lambda token: token.at)
    between, sentences = request.between(first, second), request.sentence_of(first) + request.sentence_of(second)
    is_ordered = has(sentences, "change", "rename", "instead") or has(request.tokens, "saying", "typo")
    is_ordered = is_ordered or has(request.near(pair.new, 0, 2), "rather", "courtesy") or _orders_it(request, second)
    if is_ordered or any("arrow" in token.cues and token.text != ">" for token in between):
        return False
    if not has(sentences, *VERBS, "should") and not is_screen_text(request, pair.old):
        return not request.codebase.texts.similar(pair.old.text, cutoff=_MISTYPED)
    is_wished = has(sentences, "should") and (
        pair.strength == CERTAIN or len(between) < 3 or has(between[-3:], "should")
    )
    if is_label(request.codebase, pair.new.text) and is_label(request.codebase, pair.old.text):
        return not is_wished and not has(request.sentence_of(pair.new)[:1], "should")
    if _is_rewording(pair.old.text, pair.new.text) and not is_screen_text(request, pair.new):
        return has(between + request.sentence_of(first)[:1], "showing")
    is_with = any(token.text.lower() in ("mit", "with") for token in between[-1:])
    return is_with or (pair.strength == POSSIBLE and has(sentences, "gaining", "showing") and not is_wished)


def _orders_it(request: Request, last: Token) -> bool:
    """`… Bitte anpassen!`: an order that has no object of its own."""
    later = (clause for clause in request.clauses if clause[0].at > last.at and has(clause, "change"))
    return any(all(token.cues or request.is_filler(token) for token in clause) for clause in later)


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
