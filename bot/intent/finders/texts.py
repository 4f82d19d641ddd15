"""Replace this text by that one."""

from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from bot.core import limits
from bot.core.notes import RefusedError, note
from bot.intent.candidates import Candidate, Features
from bot.intent.companions import with_companions
from bot.intent.keys import key_tokens
from bot.intent.phrases import (
    Phrase,
    bare_new_texts,
    bare_old_texts,
    is_a_new_element,
    is_in_a_text,
    is_label,
    quoted_texts,
)
from bot.intent.placing import Placement, placements
from bot.intent.request import Request
from bot.intent.scope import Scope, read_scope
from bot.intent.targets import Target, targets_of
from bot.intent.words import ELEMENTS, VERBS, Token, has, words_of
from bot.operations import Operation, SetTranslation
from bot.source.literals import fold, phrase_pattern
from bot.source.selection import language_of, locale_of

FARTHEST_PARTNER = 3  # in quotes: of a long list, only neighbours can be a pair
ALIKE = 75  # out of 100


def candidates(request: Request) -> Iterator[Candidate]:
    is_narrowed = any(token.has("only") and has(request.after(token, 3), "place") for token in request.tokens)
    for old, new in _pairs(request):
        slots = frozenset((*old.tokens, *new.tokens))
        scope = read_scope(request, new.first, slots)
        pair_features = _pair_features(request, old, new)
        translations = _translations(request, old, new, scope)
        for placement, operations in translations or _replacements(request, old, new, scope):
            target = next(iter(placement.targets), None)
            if len(placement.targets) > 1:
                label = note("option_all_places", count=len(placement.targets))
            else:
                label = target.label if target else note("option_value", text=new.text)
            yield Candidate(
                kind="text",
                operations=operations,
                value=new.first,
                slots=slots,
                features={
                    **pair_features,
                    **placement.features,
                    "several places, though one is meant": len(placement.targets) > 1 and is_narrowed,
                },
                label=label,
                question=note("text_ambiguous", text=old.text),
                names=[target.path, target.key, *target.users] if target and len(placement.targets) == 1 else [],
                used=frozenset((*scope.named, *_contrast(request, old), *_repeats(request, old, new))),
                cues=("add",) if translations else (),
                terms=placement.terms,
                doubt=placement.doubt,
                remarks=placement.remarks,
            )


def _pairs(request: Request) -> Iterator[tuple[Phrase, Phrase]]:
    quotes = quoted_texts(request)
    if len(quotes) > 2 * limits.REPLACEMENTS:
        raise RefusedError(note("too_many_replacements", limit=limits.REPLACEMENTS))
    exists = {quote: bool(quote.text.strip()) and is_in_a_text(request.codebase, quote.text) for quote in quotes}
    for at, old in enumerate(quotes):
        for new in quotes[max(at - FARTHEST_PARTNER, 0) : at + FARTHEST_PARTNER + 1]:
            is_linked = has(request.between(old.last, new.first), "to", "wish") or request.wants("translation")
            is_plain_order = old.last.at < new.first.at and is_linked
            is_in_a_list = len(quotes) > 6 and old.first.sentence != new.first.sentence
            if new is not old and old.text.strip() and not is_in_a_list and (exists[old] or is_plain_order):
                yield old, new
    if sum(exists.values()) > 2:
        return
    bare_olds, bare_news = bare_old_texts(request), bare_new_texts(request)
    olds = [quote for quote in quotes if exists[quote]]
    for old in olds + bare_olds:
        for new in bare_news if old.is_quoted else quotes + bare_news:
            if not old.overlaps(new) and fold(old.text) != fold(new.text) and _is_worth_trying(request, old, new):
                yield old, new


def _is_worth_trying(request: Request, old: Phrase, new: Phrase) -> bool:
    """A single bare word of the application is everywhere in people's prose, so it needs a link to the new text."""
    sentence = [token for token in request.sentence_of(new.first) if token not in (*old.tokens, *new.tokens)]
    rewording = ("change", "rename", "saying", "arrow", "becomes", "instead", "fresh", "prefer", "typo")
    is_wished = len(old.tokens) > 1 and has(sentence, "wish", "please")
    if not (new.is_quoted or is_wished or has(sentence, *rewording)):
        return False
    if old.is_quoted or len(old.tokens) > 1:
        return True
    is_close = len(request.between(old.last, new.first)) <= 4 or has(request.before(old.first, 3), "old", "instead")
    return is_close and not has(request.after(old.last, 1), "place")


def _gap(request: Request, old: Phrase, new: Phrase) -> list[Token]:
    if old.last.at < new.first.at:
        return request.between(old.last, new.first)
    return request.between(new.last, old.first)


def _lead_in(request: Request, phrase: Phrase, count: int) -> list[Token]:
    """The words before a text, past any "the text" or "the button"."""
    words = request.before(phrase.first, count + 3)
    colons = [at for at, token in enumerate(words[:-1]) if token.text == ":"]
    words = words_of(words[colons[-1] :] if colons else words)
    if (
        len(words) > 1
        and request.tokens[phrase.first.at - 1].text == ":"
        and not has(words[-3:], "old", "new", "text", "instead", "saying")
    ):
        return []  # a heading, which says nothing of this text
    while words and words[-1].has("the", "text", *ELEMENTS) and not words[-1].has("instead", "to", "new"):
        words.pop()
    return words[-count:]


def _pair_features(request: Request, old: Phrase, new: Phrase) -> Features:
    gap, is_forward = _gap(request, old, new), old.last.at < new.first.at
    before_old, before_new = _lead_in(request, old, 2), _lead_in(request, new, 3)
    is_one_sentence = old.last.sentence == new.first.sentence
    is_alike = fuzz.ratio(fold(old.text), fold(new.text)) >= ALIKE
    is_typo = has(request.tokens, "typo")
    is_contrast = has(before_old[-1:], "instead", "not") or (has(before_old[-1:], "than") and not is_forward)
    is_described_typo = is_typo and is_alike and has(gap, "instead")
    is_landmark = has(before_old, "beside", "like", "clicking") and not has(before_old, "instead")
    is_landmark = is_landmark or _names_the_page(request, old)
    is_listed = _are_partners(request, old, new)
    keys = [token for token in key_tokens(request) if not request.subjects(token, "key")]
    links = {
        "link: instead": (is_contrast and not has(before_new[-1:], "instead")) or is_described_typo,
        "link: arrow": is_forward and len(gap) <= 3 and has(gap, "arrow"),
        "link: to": is_forward and old.last.clause == new.first.clause and has(before_new[-2:], "to"),
        "link: should": is_forward and is_one_sentence and has(gap, "wish", "becomes"),
        "link: adjacent": is_forward
        and all(token.is_filler and token.kind != "mark" and not token.has("and", "or") for token in gap),
        "link: later in the sentence": is_forward and is_one_sentence,
        "link: a later sentence": is_forward,
        "link: back to a marked text": has(_lead_in(request, old, 3), "old"),
        "link: backwards": True,
    }
    own_clause = [token for token in request.clause_of(new.first) if token not in (*old.tokens, *new.tokens)]
    return {
        next(name for name, is_there in links.items() if is_there): True,
        "texts are listed together": len(gap) == 1 and gap[0].has("and", "or"),
        "another quote between": any(token.kind == "quote" for token in gap) and not is_listed,
        "far apart": len(gap) > 25,
        "old is marked old": has(_lead_in(request, old, 3), "old"),
        "old is in a list, and new not its partner": not is_listed
        and _is_in_a_list(request, old)
        and _is_in_a_list(request, new),
        "old is in brackets": old.first.is_aside and not new.first.is_aside and old.last.clause == new.first.clause,
        "old is marked new": has(before_old[-1:], "to", "saying", "prefer") and not has(before_old[-1:], "at", "old"),
        "old is a landmark": is_landmark and old.last.clause == new.first.clause,
        "old is a landmark in the story": is_landmark and old.last.clause != new.first.clause,
        "old is spared": old.first in request.spared and not is_contrast,
        "new is introduced": has(before_new, "to", "saying", "new", "prefer", "becomes", "rename")
        or has(request.after(new.last, 3), "saying", "prefer", "instead"),
        "new is the one to go": (
            has(before_new[-1:], "instead", "not") or (has(before_new[-1:], "than") and has(before_old, "prefer"))
        )
        and not (is_typo and is_alike),
        "new is marked old": has(before_new[-1:], "old") and not has(before_new, "wish", "to", "new"),
        "new is a landmark": has(before_new[-2:], "beside", "like", "clicking") and not has(before_new, "to"),
        "new is a new element": is_a_new_element(request, new),
        "new is a label already": is_label(request.codebase, new.text),
        "new is code": new.first.is_code and not new.text[:1].isupper(),
        "new is a sibling of old": not is_alike and _are_siblings(request, old, new),
        "new mends a part of old": old.text[0].isupper()
        and new.text[:1].islower()
        and len(new.text) < 0.8 * len(old.text)
        and fuzz.partial_ratio(old.text, new.text) >= ALIKE,
        "a piece of old is meant": " " in old.text
        and any(
            token.has("piece") and has(request.before(token, 1), "first", "second", "third", "last")
            for token in own_clause
        ),
        "partners in two lists": is_listed,
        "texts are alike": is_alike,
        "the only two quotes, and new is not in the application": old.is_quoted
        and new.is_quoted
        and len(request.of_kind("quote")) == 2
        and not is_in_a_text(request.codebase, new.text, in_any_locale=False),
        "new is in the last sentence of a story": not is_one_sentence
        and new.last.sentence == request.tokens[-1].sentence,
        "wording is spoken of": request.wants("wording"),
        "a typo": is_typo and is_alike,
        "a typo, but old is the usual spelling": is_described_typo and _count(request, old) > _count(request, new) > 0,
        "old is bare": not old.is_quoted,
        "old is one bare word": not old.is_quoted and len(old.tokens) == 1,
        "old is one bare word, announced": not old.is_quoted
        and len(old.tokens) == 1
        and has(request.before(old.first, 1), "text", "change", "rename", *ELEMENTS),
        "new is bare": not new.is_quoted,
        "new is bare beside quotes": not new.is_quoted and old.is_quoted and not (len(gap) == 1 and gap[0].has("to")),
        "new is bare and lower case": not new.is_quoted and new.text[0].islower() and not old.text[0].islower(),
        "new is bare and may go on": not new.is_quoted and _may_go_on(request, new),
        "a quote of the order is unused": any(token.kind == "quote" and not token.is_aside for token in own_clause)
        and not is_listed,
        "a new key is named with old": any(token in keys for token in request.sentence_of(old.first))
        and not has(own_clause, "instead", "arrow"),
        "renames a text": has(own_clause, *VERBS, "saying"),
    }


def _is_in_a_list(request: Request, phrase: Phrase) -> bool:
    """Whether it is one of `"A" and "B"`, with nothing that links either to a text of its own."""
    for side in (request.before(phrase.first, 3)[::-1], request.after(phrase.last, 3)):
        if len(side) > 1 and side[0].has("and") and side[1].kind == "quote":
            return True
    return False


def _names_the_page(request: Request, text: Phrase) -> bool:
    """`On the "Are you sure?" page` says where something is."""
    leading = request.before(text.first, 2)
    return has(leading[:1], "at") and has(leading[1:], "the") and has(request.after(text.last, 1), "place")


def _are_partners(request: Request, old: Phrase, new: Phrase) -> bool:
    """In `make "A" and "B" into "C" and "D"`, A goes with C and B with D."""
    quotes = request.of_kind("quote")
    if len(quotes) != 4 or not (old.is_quoted and new.is_quoted):
        return False
    are_lists = all(_is_in_a_list(request, Phrase(quote.text, (quote,))) for quote in quotes)
    return are_lists and quotes.index(new.first) == quotes.index(old.first) + 2


def _are_siblings(request: Request, old: Phrase, new: Phrase) -> bool:
    """Two labels of one file, such as two statuses: then the request is more likely about a record or a fault."""
    texts = request.codebase.texts
    return is_label(request.codebase, new.text) and not set(texts.files_with(old.text)).isdisjoint(
        one.path for one in texts.containing(new.text) if fold(one.text.value) == fold(new.text)
    )


def _count(request: Request, phrase: Phrase) -> int:
    return len(request.codebase.texts.containing(phrase.text))


def _may_go_on(request: Request, new: Phrase) -> bool:
    """`Hello, world`: what follows a comma may be part of a text that has no quotes."""
    following = request.tokens[new.last.at + 1 : new.last.at + 3]
    if len(following) < 2 or following[0].text != ",":
        return False
    return all(token.is_content for token in words_of(request.clause_of(following[1])))


def _contrast(request: Request, old: Phrase) -> list[Token]:
    """The "not" of `not "A" but "B"`."""
    leading = _lead_in(request, old, 1)
    is_followed_by_but = has(request.tokens[old.last.at + 1 : old.last.at + 5], "but")
    return leading if has(leading, "not") and is_followed_by_but else []


def _repeats(request: Request, old: Phrase, new: Phrase) -> list[Token]:
    """The quotes that say the old or new text again, or the sentence that the old one is a part of."""
    quotes = request.of_kind("quote")
    if len(quotes) > 6:
        return []
    is_part = phrase_pattern(old.text, any_case=True).search
    return [
        token
        for token in quotes
        if fold(token.text) in (fold(old.text), fold(new.text)) or (token.is_aside and is_part(token.text))
    ]


def _replacements(
    request: Request, old: Phrase, new: Phrase, scope: Scope
) -> Iterator[tuple[Placement, list[Operation]]]:
    for placement in placements(request, old.text.strip(), new.text, scope):
        operations = [target.replacement(placement.text, new.text) for target in placement.targets]
        yield placement, with_companions(request, list(dict.fromkeys(operations)), scope.tests)


def _translations(request: Request, old: Phrase, new: Phrase, scope: Scope) -> list[tuple[Placement, list[Operation]]]:
    """`Vertaal "Save" als "Opslaan"`: the old text names a key, and the new one is for another language."""
    translations = request.graph.translations
    is_translating = has(request.sentence_of(new.first), "translate")
    locales = scope.locales[:1] or ([request.language] if is_translating else [])
    if not locales and request.wants("translation"):
        locales = [locale for token in request.tokens for locale in request.locales(token)[:1]]
    of_a_translation = [token for token in request.tokens if has(request.after(token, 1), "translation")]
    asked = [locale for token in of_a_translation for locale in request.locales(token)[:1]]
    if len(asked) == 1:  # "It is still in English. Add the Dutch translation"
        scope = replace(scope, locales=asked)
        locales = asked
    if not locales or len({language_of(locale) for locale in scope.locales}) > 1:
        return []
    locale = next(iter(translations.locales_of(locales[0])), locales[0]) if not scope.locales else locales[0]
    targets = [target for target in targets_of(request.codebase, old.text, scope) if target.matches[0].is_whole]
    keyed = {
        _key_of(target): target
        for target in targets
        if _key_of(target) and (not scope.keys or target.key in scope.keys)
    }
    is_there = any(language_of(locale_of(target.path)) == language_of(locale) for target in targets)
    is_used_as_key = not keyed and old.text in request.graph.symbols.names("key")
    is_new_key = not targets and request.wants("translation") and request.wants("add")
    if is_new_key or (is_used_as_key and language_of(locale) != language_of(translations.source_locale)):
        # A sentence that is its own key.
        return [
            (Placement([], old.text, {"only target": True}, frozenset()), [SetTranslation(old.text, locale, new.text)])
        ]
    is_there = is_there and not any(_key_of(target) == old.text for target in targets)
    if is_there or language_of(locale) == language_of(translations.source_locale):
        return []
    return [
        (
            Placement([target], old.text, {"only target": len(keyed) == 1}, frozenset()),
            [SetTranslation(key, locale, new.text)],
        )
        for key, target in keyed.items()
    ]


def _key_of(target: Target) -> str:
    return target.matches[0].found.key
