"""Reading the answer to a question, and a follow-up to an open proposal."""

import re

from msgspec.structs import replace

from bot.core.language import Language
from bot.core.notes import note
from bot.core.outcomes import MOST_OPTIONS, Question
from bot.edits.operations import Operation, ReplaceText, SetConfig, SetRule, SetTranslation, stored
from bot.retrieval.codebase import Codebase
from bot.understanding.locales import with_locales
from bot.understanding.numbers import value_of
from bot.understanding.reading import Reading, read_request
from bot.understanding.request import Request
from bot.understanding.tokens import has

_YES = re.compile(
    r"\W*(ja|jazeker|jep|yes|yep|yeah|ok[eé]?|okay|klopt|prima|graag|doe maar|sure|correct|genau|gerne"
    r"|richtig)\b[\w\s,]{0,20}\W*",
    re.IGNORECASE,
)
_NO = re.compile(r"\W*(nee|no|nope|nein|geen|none|keine?|laat maar|never ?mind)\b[\w\s,]{0,20}\W*", re.IGNORECASE)
_ALL = re.compile(
    r"\W*(?:(?:doe|doe ze|ja|yes)[, ]+)?(allemaal|alle\w*|overal|beide|all|both|everywhere|überall)\b[\w\s]{0,15}\W*",
    re.IGNORECASE,
)
_ORDINALS = ("eerste|first|erste", "tweede|second|zweite", "derde|third|dritte", "vierde|fourth|vierte")
_CHOOSING = re.compile(
    r"(?:[\W\d]|\b(?:de|het|the|die|der|das|en|and|und|optie|option|nummer|number|nr|no|doe|maar|graag|please|bitte|aub|one|alleen|only|nur|dank|je|thanks|danke|bedankt)\b)*",
    re.IGNORECASE,
)


def is_yes(text: str) -> bool:
    return bool(_YES.fullmatch(text)) and not re.search(
        r"(?i)\b(maar \w|but|aber|niet|not|nicht)", text.replace("doe maar", "")
    )


def is_no(text: str) -> bool:
    return bool(_NO.fullmatch(text)) and not re.search(r"\d", text)


def chosen_options(text: str, options: list[list[str]]) -> list[int]:
    """The options that a reply picks, counted from 0. An option is the paths and names that it is known by."""
    text = text.strip()
    for number, words in enumerate(_ORDINALS, 1):
        text = re.sub(rf"(?i)\b({words})\b", str(number), text)
    if (_ALL.fullmatch(text) and not re.search(r"(?i)\d|behalve|except|außer|but|alleen", text)) or (
        len(options) == 1 and is_yes(text)
    ):
        return list(range(len(options)))
    if len(text) < 200 and _CHOOSING.fullmatch(text):
        spans = re.findall(r"(\d{1,3})(?:\s*-\s*(\d{1,3}))?", text)
        numbers = sorted({number - 1 for first, last in spans for number in range(int(first), int(last or first) + 1)})
        return numbers if all(0 <= number < min(len(options), MOST_OPTIONS) for number in numbers) else []
    names = [
        word.lower()
        for word in re.findall(r"[\w./:{}-]*[\w}]", text)
        if re.search(r"\w[./]\w", word) or len(text.split()) == 1
    ]
    picked = [
        [
            at
            for at, known in enumerate(options)
            if any(name in one.lower().replace("/", ".") or name in one.lower() for one in known)
        ]
        for name in names
    ]
    is_plain = not re.search(r"(?i)\b(niet|not|nicht|behalve|except|außer)\b|[\"“„]", text)
    return (
        sorted({found[0] for found in picked})
        if picked and is_plain and all(len(found) == 1 for found in picked)
        else []
    )


def amend(
    text: str, language: Language, codebase: Codebase, request_before: str, before: list[Operation], keys: list[str]
) -> Reading | None:
    """The open proposal with a follow-up worked in. None if the text is a request of its own."""
    request = Request(text, language, codebase)
    quotes, numbers = request.unused("quote"), request.unused("number")
    locales = [found[0] for token in request.tokens if (found := request.locales(token))]
    opening = [token for token in request.tokens if token.kind != "mark"]
    adds = has(opening[:4] + opening[-2:], "also") or has(opening[:1], "and")
    own = read_request(text, language, codebase)
    if own.operations and adds:
        return own._replace(operations=before + own.operations)
    if own.operations or (own.question and own.question.options):
        return (
            own._replace(question=replace(own.question, settled=own.question.settled + stored(before)))
            if adds and own.question
            else None
        )
    if locales and keys and (adds or len(opening) <= 6):
        given = [(quote, locale) for quote, locale in with_locales(request, quotes) if locale]
        if not given or len(keys) > 1:
            return Reading(
                [],
                [],
                Question(
                    [
                        note(
                            "translation_needed" if len(keys) == 1 else "translations_needed",
                            keys=keys,
                            locale=locales[0],
                        )
                    ]
                ),
            )
        kept = [one for one in before if not (isinstance(one, SetTranslation) and one.locale in locales)]
        return Reading(kept + [SetTranslation(keys[0], locale, quote.text) for quote, locale in given], [], None)
    if len(quotes) + len(numbers) == 1 and not adds and (has(request.tokens, "rather") or len(opening) <= 6):
        corrected = _with_value(before, quotes[0].text if quotes else value_of(numbers[0]))
        return Reading(corrected, [], None) if corrected != before else None
    if adds:
        again = read_request(f"{request_before}\n{text}", language, codebase)
        merged = before + [one for one in again.operations if one not in before]
        return again._replace(operations=merged) if merged != before else None
    return None


def _with_value(operations: list[Operation], value: str | int | float) -> list[Operation]:
    """The same operations with another new text or limit, if they have just one between them."""
    fields = {ReplaceText: "new", SetTranslation: "text", SetConfig: "value", SetRule: "rule"}
    if len({getattr(one, fields.get(type(one), "?"), None) for one in operations}) != 1:
        return operations

    def corrected(one: Operation) -> Operation:
        if isinstance(one, SetRule):
            return (
                replace(one, rule=f"{one.rule.partition(':')[0]}:{value}")
                if ":" in one.rule and not isinstance(value, str)
                else one
            )
        is_fitting = type(one) in fields and isinstance(getattr(one, fields[type(one)]), str) == isinstance(value, str)
        return replace(one, **{fields[type(one)]: value}) if is_fitting else one

    return list(map(corrected, operations))
