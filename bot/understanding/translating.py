"""Reading "set this translation"."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.edits.operations import Operation, SetTranslation
from bot.laravel.translations import split_key
from bot.source.literals import fold
from bot.source.selection import language_of, locale_of
from bot.understanding.extracting import hard_coded_to_move, read_extractions
from bot.understanding.locales import known_locale, named_languages, new_translation, translated_into, with_locales
from bot.understanding.replacing import texts_in
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.targets import language_fit, language_of_text
from bot.understanding.tokens import VERBS, Token, has

_KEY = re.compile(r"(?:[\w-]+::)?[\w/-]+(?:\.[\w-]+)+")
_FILE = re.compile(r"\.(php|json|vue|[jt]sx?|html|md|nl|com|de|org)$")


def read_translations(request: Request) -> Iterator[list[Operation]]:
    keys = [(token, key) for token in request.unused("name", "quote", "word") if (key := _key(request, token))]
    keys = [(token, key) for token, key in keys if not request.is_excluded(token) or len(keys) == 1]
    quotes = [token for token in texts_in(request) if all(token is not named for named, _ in keys)]
    if not quotes and not keys:
        return
    if moved := hard_coded_to_move(request, quotes, keys):
        yield from read_extractions(request, moved, keys, quotes)
    elif keys and quotes:
        firsts = list({key: token for token, key in reversed(keys)}.items())[::-1]
        leads = firsts[0][1].at < quotes[0].at
        for key, token in firsts:
            own = [quote for quote in quotes if _owner(quote, firsts, leads) is token]
            named = [other for other, name in keys if name == key]
            with request.one_part():
                if own and (operations := _set_key(request, key, own, named)):
                    yield operations
    elif len(quotes) > 1:
        is_list = len(quotes) % 2 == 0 and has(request.tokens, "translation") and len(named_languages(request)) <= 1
        for own in (quotes[at : at + 2] for at in range(0, len(quotes), 2)) if is_list else [quotes]:
            with request.one_part():
                yield _by_source_text(request, own)
    elif keys and has(request.tokens, *VERBS, "should") and has(request.tokens, "translation", "key"):
        raise UnclearError(note("translation_text_needed", key=keys[0][1]))


def _owner(quote: Token, keys: list[tuple[str, Token]], leads: bool) -> Token:
    tokens = [token for _, token in keys]
    return next(
        (token for token in (tokens[::-1] if leads else tokens) if (token.at < quote.at) == leads),
        tokens[0 if leads else -1],
    )


def _key(request: Request, token: Token) -> str | None:
    """The translation key that the token names, whether it exists or is to be added."""
    text, translations = token.text, request.graph.translations
    is_announced = has(request.near(token, 3, 1), "key")
    if request.subjects(token, "key"):
        is_also_a_place = request.subjects(token, "view", "route") and not is_announced
        return None if is_also_a_place or " " in text or request.locales(token) else text
    if (
        _FILE.search(text)
        or not token.is_namelike
        or (request.subjects(token) and not has(request.near(token, 1, 0), "key"))
    ):
        return None
    group = next((translations.group_of[path] for path in request.files if locale_of(path)), "")
    if (
        group
        and re.fullmatch(r"[a-z][\w.-]+", text)
        and not text.startswith(group + ".")
        and not request.is_filler(token)
    ):
        is_new = has(request.near(token, 1, 0), "key") or (token.kind != "word" and "_" in text)
        if is_new or (token.kind != "word" and translations.find_anywhere(f"{group}.{text}")):
            return f"{group}.{text}"
    if not _KEY.fullmatch(text):
        is_flat = re.fullmatch(r"[a-z]+(_[a-z\d]+)+", text) and translations.files(translations.source_locale, "")
        return text if is_flat and has(request.near(token, 1, 0), "key") else None
    is_in_a_group = split_key(text)[0] in translations.group_of.values()
    return (
        text
        if is_announced
        or (
            is_in_a_group
            and (
                has(request.tokens, "key", "translation", "add", "hardcoded")
                or any(other.value_of("language") for other in request.tokens)
                or "_" in text
                or not has(request.near(token, 2, 0), "at")
            )
        )
        else None
    )


def _set_key(request: Request, key: str, quotes: list[Token], named: list[Token]) -> list[Operation]:
    translations = request.graph.translations
    held = translations.find_anywhere(key)
    current = {fold(one.entry.text or "") for one in held}
    given = with_locales(request, quotes, {token.clause for token in named})
    current |= {fold(one.entry.text or "") for _, locale in given if locale and (one := translations.find(key, locale))}
    fresh = [(quote, locale) for quote, locale in given if fold(quote.text) not in current] or given[-1:]
    # A part of the present text, and what should come in its place, is a replacement within the key.
    if (
        len(fresh) == 2
        and fresh[0][1] == fresh[1][1]
        and any(fold(quote.text) in text for quote, _ in fresh for text in current)
    ):
        return []
    request.use(*quotes, *named)
    quoted_locales = [one.locale for one in held for quote in quotes if fold(one.entry.text or "") == fold(quote.text)]
    operations: dict[str, Operation] = {}
    for quote, locale in fresh:
        if locale is None:
            known = (
                quoted_locales
                or [one.locale for one in held]
                or [translations.source_locale, *translations.locales_of(request.language)]
            )
            languages = list(dict.fromkeys(map(language_of, known)))
            language = language_of_text(request, quote.text, languages)
            alike = [
                other
                for other in languages
                if language_fit(request, quote.text, other)[:2] == language_fit(request, quote.text, language)[:2]
            ]
            if len(alike) > 1:
                locales = [translations.locales_of(other)[0] for other in alike if translations.locales_of(other)]
                choices = [
                    Choice(note("option_locale", locale=one), [one], [SetTranslation(key, one, quote.text)])
                    for one in locales
                ]
                raise UnclearError(note("locale_needed", key=key), choices=choices)
            locale = next(iter(translations.locales_of(language)), language)
        if locale in operations:
            raise UnclearError(note("translation_ambiguous", key=key, locale=locale))
        operations[locale] = new_translation(request, key, known_locale(request, locale), quote.text)
    return list(operations.values())


def _by_source_text(request: Request, quotes: list[Token]) -> list[Operation]:
    """`Vertaal "Save" naar het Nederlands als "Opslaan"`: the key is given by its text in another language."""
    translations, subject = request.graph.translations, quotes[0]
    texts = [(quote, locale or translated_into(request, quote)) for quote, locale in with_locales(request, quotes[1:])]
    given = [(quote, locale) for quote, locale in texts if locale and fold(quote.text) != fold(subject.text)]
    found = [
        one
        for one in request.codebase.texts.containing(subject.text)
        if one.key and fold(one.text.value) == fold(subject.text)
    ]
    found = [one for one in found if locale_of(one.path) in ("", translations.source_locale)]
    keys = list(dict.fromkeys(one.key for one in found)) or [subject.text] * bool(
        translations.find_anywhere(subject.text)
    )
    is_new = (
        not keys
        and (has(request.tokens, "add") or has(request.near(subject, 1, 0), "key"))
        and has(request.tokens, "translation", "key")
        and bool(translations.files(translations.source_locale, "") or (given and translations.files(given[0][1], "")))
    )
    keys = [subject.text] if is_new or subject.text in keys else keys
    present = {
        fold(one.entry.text or "") for key in keys for _, locale in given if (one := translations.find(key, locale))
    }
    # In "still English in the Dutch version" two languages are named, and only one of them is to change.
    is_one_language = len(named_languages(request)) < 2
    is_replacement = fold(subject.text) in present and len(given) == 1 and keys != [subject.text] and is_one_language
    if not given or not keys or is_replacement:
        return []
    given = [(quote, locale) for quote, locale in given if fold(quote.text) not in present] or given[-1:]
    if len({locale for _, locale in given}) < len(given):
        return []
    request.use(*quotes)
    choices = [
        Choice(
            note("option_name", name=key),
            [key],
            [SetTranslation(key, known_locale(request, locale), quote.text) for quote, locale in given],
        )
        for key in keys
    ]
    if len(choices) > 1:
        raise UnclearError(note("text_ambiguous", text=subject.text), choices=choices)
    return choices[0].operations
