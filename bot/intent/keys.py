"""The translation keys that a request names, and the language that it gives each of its texts."""

import re
from itertools import pairwise

from bot.core.language import LANGUAGES
from bot.intent.phrases import Phrase
from bot.intent.request import Request
from bot.intent.targets import known_share, language_of_text
from bot.intent.words import VERBS, Token, has
from bot.operations import SetTranslation
from bot.source.selection import language_of

_KEY = re.compile(r"(?:[\w-]+::)?[\w/-]+(?:\.[\w-]+)*")
_FILE = re.compile(r"\.(php|json|vue|[jt]sx?|md|twig)$")


def key_tokens(request: Request) -> list[Token]:
    """The tokens that are a key: one that a lang file has, or a new one that the request calls a key."""
    found = []
    for token in request.tokens:
        if (
            not (token.is_namelike and _KEY.fullmatch(token.text))
            or _FILE.search(token.text)
            or token in request.spared
        ):
            continue
        is_announced = has(request.before(token, 3), "key") and (token.kind != "word" or token.is_content)
        has_shape = bool(re.search(r"\w[._]\w", token.text)) and token.kind != "url"
        is_something_else = bool(request.subjects(token)) or has(request.before(token, 1), "view", "route")
        is_in_a_group = token.text.partition(".")[0] in request.graph.translations.group_of.values()
        is_translated = request.wants("translation", "hardcoded", "key", "translate")
        is_new = has_shape and (is_announced or (not is_something_else and (is_in_a_group or is_translated)))
        # In `messages.Sign Up` the key goes on after the space.
        goes_on = any(word.text.istitle() and word.kind == "word" for word in request.after(token, 1))
        if request.subjects(token, "key") or (is_new and not (goes_on and token.kind == "name")):
            found.append(token)
    return found


def named_locales(request: Request, keys: list[Token]) -> list[tuple[Token, str]]:
    """The locales that the request wants. "It has no Dutch text" names one; "leave the Dutch" rules it out."""
    found = []
    for token in request.tokens:
        locales = request.locales(token) if token not in keys else []
        clause = request.clause_of(token)
        is_lacking = has(clause, "missing", "translation") and not has(clause, "keep", "touch", "except", *VERBS)
        if locales and (token not in request.spared or is_lacking):
            found.append((token, locales[0]))
    # "They still see English" tells what is wrong, and not which locale to change.
    wanted = [(token, locale) for token, locale in found if not has(request.before(token, 3), "seeing", "old")]
    return wanted or found


def with_locales(request: Request, texts: list[Phrase], named: list[tuple[Token, str]]) -> list[tuple[Phrase, str]]:
    """Each text with the locale that is named for it. A text with none is left out."""
    locales = list(dict.fromkeys(locale for _, locale in named))
    if len(locales) <= 1:
        return [(text, locale) for text in texts for locale in locales]
    if _is_a_list(request, named) and len(texts) in (1, len(named)):  # `in English and German: "A" and "B"`
        return list(zip(texts * len(named), (locale for _, locale in named), strict=False))
    if len(texts) == 1:
        return [(texts[0], _the_texts_own(request, texts[0], named))]
    follows = named[-1][0].at > texts[-1].last.at and named[0][0].at > texts[0].first.at
    edges = [-1, *(text.first.at for text in texts), len(request.tokens)]
    found = []
    for at, text in enumerate(texts):
        if follows:
            own = [locale for token, locale in named if edges[at + 1] < token.at < edges[at + 2]][:1]
        else:
            own = [locale for token, locale in named if edges[at] < token.at < edges[at + 1]][-1:]
        beside = [locale for token, locale in named if _are_together(request, token, text.first)]
        is_alone = len(beside) == 1 == sum(_are_together(request, other.first, text.first) for other in texts)
        found += [(text, locale) for locale in (beside if is_alone else own)]
    return found


def _is_a_list(request: Request, named: list[tuple[Token, str]]) -> bool:
    gaps = [request.between(one[0], other[0]) for one, other in pairwise(named)]
    is_bare = all(word.is_filler or any(":" in cue for cue in word.cues) for gap in gaps for word in gap)
    return is_bare and has(gaps[-1], "and")


def _the_texts_own(request: Request, text: Phrase, named: list[tuple[Token, str]]) -> str:
    """`In Dutch it is still English`: the locale that is named with the text, else the one that the text is in."""
    beside = [locale for token, locale in named if token.clause == text.first.clause]
    if len(beside) == 1:
        return beside[0]
    by_language = {language_of(locale): locale for _, locale in reversed(named)}
    likeliest = language_of_text(request, text.text, list(by_language))
    source = language_of(request.graph.translations.source_locale)
    others = [
        language
        for language in by_language
        if language != source and (language not in LANGUAGES or likeliest == source)
    ]
    # Smid knows the words of only a few languages; a text that is not in those is in the other one.
    is_known = known_share(request, text.text, likeliest) > 0.5
    return by_language[others[0] if len(others) == 1 and not is_known else likeliest]


def _are_together(request: Request, one: Token, other: Token) -> bool:
    return one.clause == other.clause and not has(request.between(one, other), "and")


def new_translation(request: Request, key: str, locale: str, text: str) -> SetTranslation:
    in_json = any(re.fullmatch(rf"(.*\blang/)?{re.escape(locale)}\.json", token.text) for token in request.tokens)
    return SetTranslation(key, locale, text, in_json)
