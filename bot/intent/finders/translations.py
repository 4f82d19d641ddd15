"""Give this key that text."""

from collections.abc import Iterator

from bot.core.notes import Note, note
from bot.intent.candidates import Candidate
from bot.intent.descriptions import terms_in
from bot.intent.keys import key_tokens, named_locales, new_translation, with_locales
from bot.intent.phrases import Phrase, bare_new_texts, quoted_texts
from bot.intent.request import Request
from bot.intent.targets import language_of_text
from bot.intent.words import Token, has
from bot.operations import Operation
from bot.source.literals import fold
from bot.source.selection import language_of


def candidates(request: Request) -> Iterator[Candidate]:
    keys = key_tokens(request)
    distinct = list({token.text: token for token in reversed(keys)}.values())[::-1]
    named = named_locales(request, keys)
    quotes = [quote for quote in quoted_texts(request) if quote.first not in keys]
    for at, key in enumerate(distinct):
        start = key.at if at else -1
        end = distinct[at + 1].at if at + 1 < len(distinct) else len(request.tokens)
        own = [quote for quote in quotes if start < quote.first.at < end]
        own_locales = [(token, locale) for token, locale in named if start < token.at < end] or named
        present = _present_texts(request, key.text, own_locales)
        olds = [quote for quote in own if fold(quote.text) in present or has(request.before(quote.first, 2), "instead")]
        news = [quote for quote in own if quote not in olds] or olds[-1:]
        bare = (
            []
            if news and news != olds[-1:]
            else [text for text in bare_new_texts(request) if start < text.first.at < end]
        )
        bare = [text for text in bare if not request.locales(text.first) and not text.first.has("translation", "key")]
        for texts in _readings(request, news, bare, own_locales):
            yield from _for_texts(
                request,
                key,
                texts,
                own_locales,
                [*olds, *(Phrase(one.text, (one,)) for one in keys if one.text == key.text)],
            )
        if not (news or bare) and request.wants("translation", "translate") and request.subjects(key, "key"):
            yield _candidate(
                key, key, [], [], {"translation: no text": True}, note("translation_text_needed", key=key.text)
            )


def _present_texts(request: Request, key: str, named: list[tuple[Token, str]]) -> set[str]:
    translations = request.graph.translations
    held = [*translations.find_anywhere(key), *(translations.find(key, locale) for _, locale in named)]
    return {fold(one.entry.text) for one in held if one and one.entry.text}


def _readings(
    request: Request, quoted: list[Phrase], bare: list[Phrase], named: list[tuple[Token, str]]
) -> list[list[Phrase]]:
    """The sets of texts that may be meant: one for each named language, or else each text alone."""
    languages = {language_of(locale) for _, locale in named}
    if len(quoted) > 1 and len(languages) > 1:
        return [quoted]
    return [[text] for text in quoted + bare]


def _for_texts(
    request: Request, key: Token, texts: list[Phrase], named: list[tuple[Token, str]], others: list[Phrase]
) -> Iterator[Candidate]:
    translations = request.graph.translations
    held = {language_of(one.locale): one.locale for one in reversed(translations.find_anywhere(key.text))}
    given = with_locales(request, texts, named)
    if not given:
        options = held or {language_of(translations.source_locale): translations.source_locale}
        given = [(texts[0], options[language_of_text(request, texts[0].text, list(options))])]
    unknown = [locale for _, locale in given if translations.locales and locale not in translations.locales]
    doubt = None
    if unknown and not request.wants("add"):
        doubt = note("locale_unknown", locale=unknown[0], locales=list(translations.locales))
    text = given[-1][0]
    leading = request.before(text.first, 3)
    is_introduced = has(
        leading, "to", "saying", "new", "becomes", "change", "translation", "wish", "please", "prefer", "text"
    )
    is_introduced = is_introduced or any(token.text == ":" or request.locales(token) for token in leading)
    features = {
        "translation: key exists": bool(held),
        "translation: new key, not said to be": not held and not request.wants("add", "key", "missing"),
        "translation: locale is named": bool(named),
        "translation: is mentioned": request.wants("translation", "translate"),
        "translation: text is introduced": is_introduced or has(request.after(text.last, 2), "saying", "add", "change"),
        "translation: text is marked old": has(leading[-2:], "old", "seeing")
        and not has(request.clause_of(text.first), "wish", "to"),
        "translation: text is bare": not text.is_quoted,
        "translation: text is hard-coded": not held and any(_is_hard_coded(request, one) for one in (*texts, *others)),
    }
    operations: list[Operation] = [new_translation(request, key.text, locale, one.text) for one, locale in given]
    used = [*(token for other in others for token in other.tokens), *(token for token, _ in named)]
    slots = [token for one, _ in given for token in one.tokens]
    yield _candidate(key, text.first, [] if doubt else operations, slots, features, doubt, used)


def _is_hard_coded(request: Request, text: Phrase) -> bool:
    """Whether a template has this text: as a whole label, or as one of its sentences."""
    found = [one.text.value for one in request.codebase.texts.containing(text.text) if not one.key]
    return any(fold(value) == fold(text.text) or text.text.endswith(".") for value in found)


def _candidate(
    key: Token,
    value: Token,
    operations: list[Operation],
    slots: list[Token],
    features: dict[str, bool],
    doubt: Note | None,
    used: list[Token] | None = None,
) -> Candidate:
    return Candidate(
        kind="translation",
        operations=operations,
        value=value,
        slots=frozenset((key, *slots)),
        features=features,
        label=note("option_value", text=" ".join(token.text for token in slots)),
        question=note("translation_ambiguous", key=key.text),
        used=frozenset(used or ()),
        cues=("add",),
        terms=terms_in(key.text),
        doubt=doubt,
    )
