"""Reading "set this translation" and "move this text to a key"."""

import re
from collections.abc import Container, Iterator
from functools import partial
from itertools import pairwise

from bot.core.notes import note
from bot.edits.operations import ExtractText, Helper, Operation, SetTranslation
from bot.laravel.translations import split_key
from bot.source.literals import fold
from bot.source.selection import language_of, locale_of
from bot.understanding.bare_texts import is_label
from bot.understanding.locating import locate
from bot.understanding.replacing import texts_in
from bot.understanding.request import VERBS, Choice, Request, Token, UnclearError, has
from bot.understanding.scope import Scope, read_scope
from bot.understanding.targets import Target, language_fit, language_of_text, targets_of

_KEY = re.compile(r"(?:[\w-]+::)?[\w/-]+(?:\.[\w-]+)+")
_HELPERS: tuple[Helper, ...] = ("__", "trans", "@lang")
_FILE = re.compile(r"\.(php|json|vue|[jt]sx?|html|md|nl|com|de|org)$")


def read_translations(request: Request) -> Iterator[list[Operation]]:
    keys = [(token, key) for token in request.unused("name", "quote", "word") if (key := _key(request, token))]
    keys = [(token, key) for token, key in keys if not request.is_excluded(token) or len(keys) == 1]
    quotes = [token for token in texts_in(request) if all(token is not named for named, _ in keys)]
    if not quotes and not keys:
        return
    fixed = list({fold(quote.text): quote for quote in quotes[::-1] if _is_hard_coded(request, quote)}.values())[::-1]
    is_extraction = (
        fixed
        and (keys or len(quotes) == 1 or has(request.tokens, "translation"))
        and _wants_extraction(request, fixed[0], keys)
    )
    distinct = list({key: (token, key) for token, key in keys}.values())
    if is_extraction and len(distinct) > 1:
        if len(fixed) != len(distinct):
            raise UnclearError(note("key_needed", text=fixed[0].text))
        for text, its_key, following in zip(fixed, distinct, [*fixed[1:], None], strict=True):
            own = [
                quote for quote in quotes if text.at <= quote.at < (following.at if following else len(request.tokens))
            ]
            with request.one_part():
                yield _extraction(request, text, [its_key], own)
    elif is_extraction:
        yield _extraction(request, fixed[0], keys, quotes)
    elif keys and quotes:
        firsts = list({key: token for token, key in reversed(keys)}.items())[::-1]
        leads = firsts[0][1].at < quotes[0].at
        for key, token in firsts:
            own = [quote for quote in quotes if _owner(quote, firsts, leads) is token]
            named = [other for other, name in keys if name == key]
            with request.one_part():
                if own and (operations := _set_key(request, key, own, named)):
                    yield operations
    elif len(quotes) > 1 and (operations := _by_source_text(request, quotes)):
        yield operations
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
        return None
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


def _is_hard_coded(request: Request, token: Token) -> bool:
    return any(
        not match.found.key for target in targets_of(request.codebase, token.text, Scope()) for match in target.matches
    )


def _wants_extraction(request: Request, fixed: Token, keys: list[tuple[Token, str]]) -> bool:
    if has(request.tokens, "hardcoded") and (keys or has(request.tokens, "translation", "key")):
        return True
    if (
        keys
        and fixed.at < keys[0][0].at
        and not has(request.tokens[: fixed.at], "add")
        and is_label(request.codebase, fixed.text)
    ):
        return True
    names_a_template = any(
        ".blade." in place.path or place.path.endswith(".vue")
        for token in request.tokens
        for subject in request.subjects(token)
        for place in subject.places
    )
    return bool(keys) and (names_a_template or any(f"{name}(" in request.text for name in _HELPERS))


def with_locales(request: Request, quotes: list[Token], orders: Container[int] = ()) -> list[tuple[Token, str | None]]:
    """Each text with the language named for it: before the texts or after them, as the request has it.

    `orders` are the clauses that name what must change, and so rule no language out.
    """
    named = [(token, locales[0]) for token in request.tokens if (locales := _locales(request, token))]
    # "It has no Dutch translation" names the locale; "not the Dutch one" and "leave the Dutch" rule it out.
    named = [
        one
        for one in named
        if not request.is_excluded(one[0])
        or (one[0].clause in orders and not has(request.near(one[0], 3, 0), "not"))
        or (
            has(request.near(one[0], 0, 2), "translation")
            and not has(request.clause_of(one[0]), *VERBS, "keep", "touch")
        )
    ]
    is_list = all(
        has(request.between(one[0], other[0])[-2:], "and") and other[0].at - one[0].at <= 4
        for one, other in pairwise(named)
    )
    if len(quotes) == 1 and len(named) > 1 and is_list:  # "in de and de_informal"
        return [(quotes[0], locale) for locale in dict.fromkeys(locale for _, locale in named)]
    if len(quotes) == 1 and len(by_language := {language_of(locale): locale for _, locale in named}) > 1:
        # "In Dutch it is still English": the text itself tells which is meant.
        return [(quotes[0], by_language[language_of_text(request, quotes[0].text, list(by_language))])]
    if len({locale for _, locale in named}) == 1:
        return [(quote, named[0][1]) for quote in quotes]
    follows = (
        bool(named and quotes)
        and named[-1][0].at > quotes[-1].at
        and not any(token.at < quotes[0].at and token.sentence == quotes[0].sentence for token, _ in named)
    )
    edges = [-1, *(quote.at for quote in quotes), len(request.tokens)]
    found: list[tuple[Token, str | None]] = []
    for at, quote in enumerate(quotes):
        own = [locale for token, locale in named if edges[at + follows] < token.at < edges[at + follows + 1]]
        beside = [locale for token, locale in named if token.clause == quote.clause]
        is_alone = len(beside) == 1 == sum(other.clause == quote.clause for other in quotes)
        found.append((quote, beside[0] if is_alone else own[0 if follows else -1] if own else None))
    return found


def _locales(request: Request, token: Token) -> list[str]:
    files = [locale_of(place.path) for subject in request.subjects(token, "file") for place in subject.places]
    return request.locales(token) or (files if len(files) == 1 and files[0] else [])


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
        operations[locale] = SetTranslation(key, _known(request, locale), quote.text)
    return list(operations.values())


def _known(request: Request, locale: str) -> str:
    locales = request.graph.translations.locales
    if locales and locale not in locales and not has(request.tokens, "add"):
        raise UnclearError(note("locale_unknown", locale=locale, locales=list(locales)))
    return locale


def _by_source_text(request: Request, quotes: list[Token]) -> list[Operation]:
    """`Vertaal "Save" naar het Nederlands als "Opslaan"`: the key is given by its text in another language."""
    translations, subject = request.graph.translations, quotes[0]
    given = [
        (quote, locale)
        for quote, locale in with_locales(request, quotes[1:])
        if locale and fold(quote.text) != fold(subject.text)
    ]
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
    is_one_language = len({code for token in request.tokens if (code := token.value_of("language"))}) < 2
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
            [SetTranslation(key, _known(request, locale), quote.text) for quote, locale in given],
        )
        for key in keys
    ]
    if len(choices) > 1:
        raise UnclearError(note("text_ambiguous", text=subject.text), choices=choices)
    return choices[0].operations


def _extraction(request: Request, fixed: Token, keys: list[tuple[Token, str]], quotes: list[Token]) -> list[Operation]:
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
    operations: list[Operation] = [SetTranslation(key, _known(request, locale), quote.text) for quote, locale in given]
    if (
        held
        and not any(fold(one.entry.text or "").strip(".:") == fold(text).strip(".:") for one in held)
        and not has(request.tokens, "change")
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
            if (locales := _locales(request, token))
            and language_of(locales[0]) not in taken
            and has(request.clause_of(token), "only")
        ]
        language = language_of_text(request, text, list(dict.fromkeys(languages))) if languages else ""
        own = named[:1] or translations.locales_of(language)[:1] or [language] * bool(language)
        operations += [SetTranslation(key, locale, text) for locale in own]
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
