"""Reading a request that points at the old text, with an inline comment or a screenshot, and gives only the new."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.edits.operations import Operation, SetTranslation
from bot.edits.texts import is_on_screen, matches_in
from bot.laravel.pages import name_at
from bot.source.selection import locale_of
from bot.understanding.bare_texts import is_label
from bot.understanding.locating import choice_of, in_scope
from bot.understanding.replacing import replace_in, texts_in
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.scope import ELEMENTS, read_scope
from bot.understanding.targets import (
    Target,
    by_element,
    closest_matches,
    in_one_language,
    language_of_text,
    narrowed,
    targets_of,
)
from bot.understanding.tokens import VERBS, Token, has

_ANY_WORD = re.compile(r"\w")
_UNQUOTED = re.compile(
    r"\b(?:moet|soll|should (?:say|read|be called|be)|(?i:verander|wijzig|change|ändere)(?: \w+){0,2} (?:naar|to|in))"
    r" ([A-ZÀ-Þ][\w'-]*(?: [\w'-]+){0,3}?)(?: "
    r"(?:heten|worden|zijn|heißen|lauten)\b|[.!]?\s*$)"
)


def read_pointing(request: Request) -> Iterator[list[Operation]]:
    if not (request.scope or request.picture) or any(token.is_used for token in request.tokens):
        return
    quotes, bare = texts_in(request), _UNQUOTED.search(request.text)
    is_order = has(request.tokens, *VERBS, "should", "to") or len(request.tokens) <= 2
    if (
        len(quotes) > 1
        or not (quotes or bare)
        or not is_order
        or has(request.tokens, "add", "remove")
        or (quotes and (_is_an_example(request, quotes[0]) or not _is_the_object(request, quotes[0])))
        or (quotes and quotes[0].is_code and not quotes[0].text[:1].isupper())
    ):
        return
    new = quotes[0].text if quotes else bare[1] if bare else ""
    request.use(*(quotes or [token for token in request.tokens if token.text in new.split()]))
    choices = _at_line(request, request.scope, new) if request.scope else _in_picture(request, new)
    if len(choices) != 1:
        place = request.scope or Place(request.picture.view if request.picture else "")
        raise UnclearError(note("line_ambiguous" if choices else "line_has_no_text", place=place), choices=choices)
    yield choices[0].operations


def _is_the_object(request: Request, quote: Token) -> bool:
    """Not in `dit moet ik nog met "Piet" overleggen`, nor in `dit moet niet "Klaar" zijn`."""
    ends_the_order = all(request.is_filler(word) or word.cues for word in request.near(quote, 0, 2))
    return ends_the_order and not has(request.near(quote, 4, 1), "not")


def _is_an_example(request: Request, quote: Token) -> bool:
    """`the same style as the button "Save"`, `next to "Save"`: a text that is there already, named to compare with."""
    lead_in = request.near(quote, 4, 0)
    return (
        is_label(request.codebase, quote.text)
        and has(lead_in, "like", "than", "beside", *ELEMENTS)
        and not has(lead_in[-1:], "to", "should")
    )


def _choice(target: Target, new: str) -> Choice:
    return choice_of(
        target, target.matches[0].found.text.value.strip(), lambda chosen, old: replace_in(new, chosen, old)
    )


def _at_line(request: Request, place: Place, new: str) -> list[Choice]:
    codebase, translations = request.codebase, request.graph.translations
    locales = [
        found[0] for token in request.tokens if (found := request.locales(token)) and not request.is_excluded(token)
    ]
    if locales and translations.find_anywhere(key := name_at(request.graph, place)):
        return [Choice(note("option_locale", locale=one), [one], [SetTranslation(key, one, new)]) for one in locales]
    here = [
        one
        for one in codebase.texts.occurrences(place.path, _ANY_WORD)
        if one.text.line == place.start and is_on_screen(one)
    ]
    targets = (
        Target(codebase, [match for match in matches_in(codebase, place.path, one.text.value) if match.found == one])
        for one in here
    )
    choices = [_choice(target, new) for target in targets if target.matches]
    for ref in codebase.snapshot.facts(place.path).refs if not locale_of(place.path) else ():
        held = (
            {one.locale[:2]: one.locale for one in reversed(translations.find_anywhere(ref.name))}
            if ref.kind == "key" and ref.line == place.start
            else {}
        )
        if held and all(one.key != ref.name for one in here):
            locale = held[language_of_text(request, new, list(held))]
            choices.append(
                Choice(note("option_name", name=ref.name), [ref.name], [SetTranslation(ref.name, locale, new)])
            )
    return choices


def _in_picture(request: Request, new: str) -> list[Choice]:
    scope, targets = read_scope(request, request.tokens), list[Target]()
    for label in dict.fromkeys(request.picture.labels if request.picture else ()):
        found = closest_matches(in_scope(targets_of(request.codebase, label, scope), scope), label, is_everywhere=False)
        targets += narrowed(in_one_language(request, found, new, scope), lambda match: match.is_whole)
    return [_choice(target, new) for target in by_element(targets, scope.elements) or targets]
