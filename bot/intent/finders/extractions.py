"""Move this hard-coded text to that key."""

from collections.abc import Iterator

from bot.core.notes import Note, note
from bot.intent.candidates import Candidate
from bot.intent.keys import key_tokens, named_locales, new_translation, with_locales
from bot.intent.phrases import Phrase, bare_old_texts, quoted_texts
from bot.intent.placing import placements
from bot.intent.request import Request
from bot.intent.scope import Scope, read_scope
from bot.intent.targets import language_of_text, targets_of
from bot.intent.words import Token, has
from bot.laravel.translations import split_key
from bot.operations import ExtractText, Operation
from bot.operations.extract_text import Helper
from bot.source.literals import fold
from bot.source.selection import language_of, locale_of

_HELPERS: tuple[Helper, ...] = ("__", "trans", "@lang")


def candidates(request: Request) -> Iterator[Candidate]:
    keys = list({token.text: token for token in key_tokens(request)}.values())
    if not (keys or request.wants("hardcoded", "translation")):
        return
    quotes = [quote for quote in quoted_texts(request) if quote.first not in keys and quote.text.strip()]
    fixed = [quote for quote in quotes if _is_hard_coded(request, quote.text)]
    fixed = fixed or [text for text in bare_old_texts(request) if _is_hard_coded(request, text.text)]
    if not fixed and keys and request.wants("hardcoded") and not request.subjects(keys[0], "key"):
        fixed = quotes[:1]  # so that the answer is "not found", and not a key that nothing uses
    fixed = list({fold(text.text): text for text in reversed(fixed)}.values())[::-1]
    if len(keys) == len(fixed) > 1:
        for text, key in zip(fixed, keys, strict=True):
            yield from _extractions(request, text, key, [])
        return
    for text in fixed:
        others = [quote for quote in quotes if fold(quote.text) != fold(text.text)]
        for key in keys:
            yield from _extractions(request, text, key, others)
        if not keys:
            yield from _extractions(request, text, None, others)


def _is_hard_coded(request: Request, text: str) -> bool:
    targets = targets_of(request.codebase, text, Scope())
    return any(not match.found.key for target in targets for match in target.matches)


def _extractions(request: Request, text: Phrase, key: Token | None, others: list[Phrase]) -> Iterator[Candidate]:
    slots = frozenset((*text.tokens, *([key] if key else [])))
    name = key.text if key else _usual_key(request, text.text)
    named = named_locales(request, [key] if key else [])
    given = with_locales(request, sorted([text, *others], key=lambda one: one.first.at), named) if others else []
    given = [(other, locale) for other, locale in given if other is not text]
    settings = _settings(request, name, text.text.strip(), given, named) if name else []
    scope = read_scope(request, key or text.first, slots)
    scope.locales, scope.keys = [], []
    scope.unknown = [token for token in scope.unknown if "lang" not in token.text and not request.locales(token)]
    scope.places = {place: distance for place, distance in scope.places.items() if not locale_of(place.path)}
    helper: Helper = next((helper for helper in _HELPERS if f"{helper}(" in request.text), "")
    reading = {
        "extraction: said to be hard-coded": request.wants("hardcoded") or bool(helper),
        "extraction: about keys or translating": request.wants("key", "translation"),
        "extraction: is moved": request.wants("move", "remove")
        or (key is not None and has(request.between(text.last, key), "to")),
        "extraction: no key": key is None,
        "extraction: no key, and another quote": key is None and bool(others) and not given,
        "extraction: key goes first": key is not None and key.at < text.first.at,
        "extraction: a template is named": scope.names_a_page,
        "old is bare": not text.is_quoted,
        "old is one bare word": not text.is_quoted and len(text.tokens) == 1,
    }
    for placement in placements(request, text.text.strip(), text.text, scope, is_hard_coded=True):
        moves: list[Operation] = [
            ExtractText(placement.text, target.path, name, tuple(match.number for match in target.matches), helper)
            for target in placement.targets
        ]
        doubt = placement.doubt or _key_doubt(request, name, text.text)
        yield Candidate(
            kind="extraction",
            operations=settings + moves if moves and not _key_doubt(request, name, text.text) else [],
            value=key or text.first,
            slots=slots,
            features={**reading, **placement.features},
            label=placement.targets[0].label if placement.targets else note("option_value", text=text.text),
            question=note("text_ambiguous", text=text.text),
            names=[target.path for target in placement.targets[:1]],
            used=frozenset((*scope.named, *(token for token, _ in named), *(one.first for one, _ in given))),
            cues=("add", "remove"),
            terms=placement.terms,
            doubt=doubt,
            remarks=placement.remarks,
        )


def _usual_key(request: Request, text: str) -> str:
    """With no key given: the one that already has this text, or the text itself where sentences are the keys."""
    existing = {one.key for one in request.codebase.texts.containing(text) if one.key and one.text.value == text}
    if len(existing) == 1:
        return existing.pop()
    used = request.graph.symbols.names("key")
    return text if sum(" " in key for key in used) > len(used) / 3 else ""


def _key_doubt(request: Request, key: str, text: str) -> Note | None:
    if not key:
        return note("key_needed", text=text)
    held = request.graph.translations.find_anywhere(key)
    is_same = any(fold(one.entry.text or "").strip(".:") == fold(text).strip(".:") for one in held)
    is_known_to_exist = request.wants("existing")
    if held and not is_same and not is_known_to_exist:
        return note("key_has_other_text", key=key, text=held[0].entry.text or "[…]")
    return None


def _settings(
    request: Request, key: str, text: str, given: list[tuple[Phrase, str]], named: list[tuple[Token, str]]
) -> list[Operation]:
    """The translations to add: those that the request gives and, for a new key, the text itself."""
    translations = request.graph.translations
    operations: list[Operation] = [new_translation(request, key, locale, other.text) for other, locale in given]
    if key == text or translations.find_anywhere(key):
        return operations
    taken = {language_of(locale) for _, locale in given}
    wished = [
        locale
        for token, locale in named
        if language_of(locale) not in taken
        and (has(request.clause_of(token), "only", "text", "tongue") or "/" in token.text)
    ]
    usual = [language_of(locale) for locale in (translations.source_locale, request.graph.application.locale)]
    languages = [language for language in dict.fromkeys(usual) if language not in taken]
    group = split_key(key)[0]
    with_group = [
        one for one in languages if any(translations.files(locale, group) for locale in translations.locales_of(one))
    ]
    languages = with_group or languages
    if wished:
        operations.append(new_translation(request, key, wished[0], text))
    elif languages:
        language = language_of_text(request, text, languages)
        operations.append(new_translation(request, key, next(iter(translations.locales_of(language)), language), text))
    return operations
