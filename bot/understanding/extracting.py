"""Reading "move this text to a key"."""

from collections.abc import Iterator
from functools import partial

from bot.core.notes import note
from bot.edits.operations import ExtractText, Helper, Operation
from bot.source.literals import fold
from bot.source.selection import language_of, locale_of
from bot.understanding.bare_texts import is_label
from bot.understanding.locales import known_locale, named_locales, new_translation, with_locales
from bot.understanding.locating import locate
from bot.understanding.request import Request, UnclearError
from bot.understanding.scope import Scope, read_scope
from bot.understanding.targets import Target, language_of_text, targets_of
from bot.understanding.tokens import Token, has

_HELPERS: tuple[Helper, ...] = ("__", "trans", "@lang")
Keys = list[tuple[Token, str]]


def hard_coded_to_move(request: Request, quotes: list[Token], keys: Keys) -> list[Token]:
    fixed = list({fold(quote.text): quote for quote in quotes[::-1] if _is_hard_coded(request, quote)}.values())[::-1]
    if quotes and keys and not fixed and _is_said_to_be_hard_coded(request, quotes[0], keys[0][1]):
        return quotes[:1]  # so that the answer is "not found", and not a key that nothing uses
    is_possible = fixed and (keys or len(quotes) == 1 or has(request.tokens, "translation"))
    return fixed if is_possible and _wants_extraction(request, fixed[0], keys) else []


def read_extractions(
    request: Request, fixed: list[Token], keys: Keys, quotes: list[Token]
) -> Iterator[list[Operation]]:
    distinct = list({key: (token, key) for token, key in keys}.values())
    if len(distinct) <= 1:
        yield _extraction(request, fixed[0], keys, quotes)
        return
    if len(fixed) != len(distinct):
        raise UnclearError(note("key_needed", text=fixed[0].text))
    ends = [*(text.at for text in fixed[1:]), len(request.tokens)]
    for text, key, end in zip(fixed, distinct, ends, strict=True):
        with request.one_part():
            yield _extraction(request, text, [key], [quote for quote in quotes if text.at <= quote.at < end])


def _is_hard_coded(request: Request, token: Token) -> bool:
    return any(
        not match.found.key for target in targets_of(request.codebase, token.text, Scope()) for match in target.matches
    )


def _is_said_to_be_hard_coded(request: Request, quote: Token, key: str) -> bool:
    words = [token for token in request.sentence_of(quote) if token.text not in _HELPERS]
    return has(words, "hardcoded") and not request.graph.translations.find_anywhere(key)


def _wants_extraction(request: Request, fixed: Token, keys: Keys) -> bool:
    if has(request.tokens, "hardcoded") and (keys or has(request.tokens, "translation", "key")):
        return True
    if (
        keys
        and fixed.at < keys[0][0].at
        and not has(request.tokens[: fixed.at], "add")
        and (is_label(request.codebase, fixed.text) or _is_unheard_of(request, keys[0][1]))
    ):
        return True
    names_a_template = any(
        ".blade." in place.path or place.path.endswith(".vue")
        for token in request.tokens
        for subject in request.subjects(token)
        for place in subject.places
    )
    return bool(keys) and (names_a_template or any(f"{name}(" in request.text for name in _HELPERS))


def _is_unheard_of(request: Request, key: str) -> bool:
    return not (request.graph.translations.find_anywhere(key) or request.graph.symbols.uses("key", key))


def _extraction(request: Request, fixed: Token, keys: Keys, quotes: list[Token]) -> list[Operation]:
    translations, text = request.graph.translations, fixed.text.strip()
    others = [quote for quote in quotes if fold(quote.text) != fold(text)]
    given = [(quote, locale) for quote, locale in with_locales(request, quotes) if locale and quote in others]
    request.use(
        *(token for token, _ in keys),
        *(quote for quote in quotes if quote not in others),
        *(quote for quote, _ in given),
    )
    key = keys[0][1] if keys else _key_for(request, text)
    held = translations.find_anywhere(key)
    operations: list[Operation] = [
        new_translation(request, key, known_locale(request, locale), quote.text) for quote, locale in given
    ]
    if (
        held
        and not any(fold(one.entry.text or "").strip(".:") == fold(text).strip(".:") for one in held)
        and not has(request.tokens, "change", "existing")
    ):
        raise UnclearError(note("key_has_other_text", key=key, text=held[0].entry.text or "[…]"))
    if not held and key != text:
        taken = {language_of(locale) for _, locale in given}
        languages = [
            language_of(locale)
            for locale in (translations.source_locale, request.graph.application.locale)
            if language_of(locale) not in taken
        ]
        named = [
            locales[0]
            for token in request.tokens
            if (locales := named_locales(request, token))
            and language_of(locales[0]) not in taken
            and (has(request.clause_of(token), "only") or "/" in token.text)
        ]
        language = language_of_text(request, text, list(dict.fromkeys(languages))) if languages else ""
        own = named[:1] or translations.locales_of(language)[:1] or [language] * bool(language)
        operations += [new_translation(request, key, locale, text) for locale in own]
    scope = read_scope(request, request.tokens)
    scope.locales, scope.keys = [], []
    scope.unknown = [name for name in scope.unknown if not locale_of(name) and name != key]  # those are to be made
    scope.places = {place: distance for place, distance in scope.places.items() if not locale_of(place.path)}
    return locate(request, text, text, scope, partial(_extract_from, request, key, operations), hard_coded_only=True)


def _extract_from(request: Request, key: str, settings: list[Operation], target: Target, text: str) -> list[Operation]:
    helper: Helper = next((name for name in _HELPERS if f"{name}(" in request.text), "")
    return [*settings, ExtractText(text, target.path, key, tuple(match.number for match in target.matches), helper)]


def _key_for(request: Request, text: str) -> str:
    """With no key given: the one that already has this text, or the text itself where sentences are the keys."""
    existing = {one.key for one in request.codebase.texts.containing(text) if one.key and one.text.value == text}
    if len(existing) == 1:
        return existing.pop()
    used = request.graph.symbols.names("key")
    if sum(" " in key for key in used) > len(used) / 3:
        return text
    raise UnclearError(note("key_needed", text=text))
