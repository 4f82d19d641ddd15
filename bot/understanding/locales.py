"""Which language a request gives each of its texts."""

import re
from collections.abc import Container
from itertools import pairwise

from bot.core.language import LANGUAGES
from bot.core.notes import note
from bot.edits.operations import SetTranslation
from bot.source.selection import language_of, locale_of
from bot.understanding.request import Request, UnclearError
from bot.understanding.targets import language_fit, language_of_text
from bot.understanding.tokens import VERBS, Token, has


def with_locales(request: Request, quotes: list[Token], orders: Container[int] = ()) -> list[tuple[Token, str | None]]:
    """Each text with the language named for it: before the texts or after them, as the request has it.

    `orders` are the clauses that name what must change, and so rule no language out.
    """
    named = [(token, locales[0]) for token in request.tokens if (locales := named_locales(request, token))]
    # "It has no Dutch translation" names the locale; "not the Dutch one" and "leave the Dutch" rule it out.
    named = [
        one
        for one in named
        if not request.is_excluded(one[0])
        or (one[0].clause in orders and not has(request.near(one[0], 3, 0), "not"))
        or (has(request.clause_of(one[0]), "existing", "missing") and not has(request.clause_of(one[0]), "keep"))
        or (
            has(request.near(one[0], 0, 2), "translation")
            and not has(request.clause_of(one[0]), *VERBS, "keep", "touch")
        )
    ]
    gaps = [request.between(one[0], other[0]) for one, other in pairwise(named)]
    is_list = has(gaps[-1] if gaps else [], "and") and all(
        request.is_filler(word) or word.value_of("region") for gap in gaps for word in gap
    )
    if len(quotes) == 1 and len(named) > 1 and is_list:  # "in de and de_informal"
        return [(quotes[0], locale) for locale in dict.fromkeys(locale for _, locale in named)]
    if len(quotes) == len(named) > 1 and is_list:  # `in English and German: "A" and "B"`
        return [(quote, locale) for quote, (_, locale) in zip(quotes, named, strict=True)]
    if len(quotes) == 1 and len(by_language := {language_of(locale): locale for _, locale in named}) > 1:
        # "In Dutch it is still English": the text itself tells which is meant.
        return [(quotes[0], by_language[_one_of(request, quotes[0].text, list(by_language))])]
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
        beside = [locale for token, locale in named if _are_together(request, token, quote)]
        is_alone = len(beside) == 1 == sum(_are_together(request, other, quote) for other in quotes)
        found.append((quote, beside[0] if is_alone else own[0 if follows else -1] if own else None))
    return found


def _one_of(request: Request, text: str, languages: list[str]) -> str:
    """Smid knows the words of only a few languages; a text that is not in those is in the other one."""
    likeliest = language_of_text(request, text, languages)
    foreign = [language for language in languages if language not in LANGUAGES]
    is_known = language_fit(request, text, likeliest)[0] > len(text.split()) / 2
    return foreign[0] if len(foreign) == 1 and not is_known else likeliest


def _are_together(request: Request, one: Token, other: Token) -> bool:
    first, last = sorted((one, other), key=lambda token: token.at)
    return one.clause == other.clause and not has(request.between(first, last), "and")


def named_locales(request: Request, token: Token) -> list[str]:
    files = [locale_of(place.path) for subject in request.subjects(token, "file") for place in subject.places]
    folder = re.fullmatch(r"(?:.*/)?lang/([\w-]+)/?", token.text)
    files = files or ([folder[1]] if folder and folder[1] in request.graph.translations.locales else [])
    return request.locales(token) or (files if len(files) == 1 and files[0] else [])


def known_locale(request: Request, locale: str) -> str:
    locales = request.graph.translations.locales
    if locales and locale not in locales and not has(request.tokens, "add"):
        raise UnclearError(note("locale_unknown", locale=locale, locales=list(locales)))
    return locale


def new_translation(request: Request, key: str, locale: str, text: str) -> SetTranslation:
    in_json = any(re.fullmatch(rf"(.*\blang/)?{re.escape(locale)}\.json", token.text) for token in request.tokens)
    return SetTranslation(key, locale, text, in_json)


def named_languages(request: Request) -> set[str]:
    return {code for token in request.tokens if (code := token.value_of("language"))}


def translated_into(request: Request, quote: Token) -> str | None:
    """`Vertaal "Save" als "Opslaan"` names no language, and cannot mean the one that "Save" is in."""
    translations = request.graph.translations
    if named_languages(request) or not has(request.sentence_of(quote), "translation"):
        return None
    language = language_of_text(request, quote.text, list(LANGUAGES))
    is_other = language != language_of(translations.source_locale)
    return next(iter(translations.locales_of(language)), language) if is_other else None
