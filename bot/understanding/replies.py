"""Reading a short reply: yes, no, thanks, or a choice among numbered options."""

import re

from bot.core.outcomes import MOST_OPTIONS
from bot.retrieval.words import count_terms
from bot.understanding.sites import MOMENTS
from bot.understanding.tokens import cues_of

_YES = re.compile(
    r"\W*(ja|jazeker|jep|yes|yep|yeah|ok[eé]?|okay|klopt|prima|graag|doe maar|sure|correct|genau|gerne"
    r"|richtig|akkoord|lgtm)\b[\w\s,]{0,20}\W*",
    re.IGNORECASE,
)
_THANKS = r"bedankt|dank\w*|thanks?|thx|top|mooi|super|great"
_NO = re.compile(
    r"(?=.*\b(nee|no|nope|nein|geen|none|neither|keine\w?|niet|not|nicht|laat|lass|never|forget)\b)"
    r"(?:\W|\b(?:nee|no|nope|nein|geen|none|neither|keine\w?|niet|not|nicht|laat|lass|never|mind|nevermind|forget|it"
    r"|maar|zitten|toch|hoor|hoeft|meer|van|of|von|them|those|die|het|es|mal|doch|beiden?|allebei|allemaal|overal|je|u"
    rf"|wel|you|{_THANKS})\b)+",
    re.IGNORECASE,
)
_WITHDRAWS = re.compile(
    r"\b(laat (het )?(toch )?maar|never ?mind|forget it|hoeft (toch )?niet|lass (es|mal))\b", re.IGNORECASE
)
_ONLY_THANKS = re.compile(rf"\W*({_THANKS})(\W+(je|u|wel|you|schön|hoor|{_THANKS}))*\W*", re.IGNORECASE)
_ALL = re.compile(r"\b(allemaal|alle\w*|overal|beide|all|both|everywhere|überall)\b", re.IGNORECASE)
_NOT = re.compile(r"\b(niet|not|nicht|behalve|except|außer|but)\b", re.IGNORECASE)
_ORDINALS = ("eerste|first|erste|bovenste", "tweede|second|zweite", "derde|third|dritte", "vierde|fourth|vierte")
_AROUND_A_CHOICE = re.compile(
    r"\b(de|het|the|die|der|das|en|and|und|optie|option|nummer|number|nr|no|nee|nein|ja|yes|doe|ze|maar|graag|please"
    r"|bitte|aub|one|alleen|only|nur|dank|je|thanks|danke|bedankt|toch|doch|ik|i|ich|bedoel\w*|meant?|mein\w*|op|in|on"
    r"|bij|pagina|page|scherm|of|them|van)\b",
    re.IGNORECASE,
)
_LONGEST_REPLY = 200


def is_yes(text: str) -> bool:
    return bool(_YES.fullmatch(text)) and not re.search(
        r"(?i)\b(maar \w|but|aber|niet|not|nicht)", text.replace("doe maar", "")
    )


def is_no(text: str) -> bool:
    return len(text) < _LONGEST_REPLY and bool(_NO.fullmatch(text))


def withdraws(text: str) -> bool:
    """A bare "no" may be about anything; "never mind" is about the request."""
    return is_no(text) and bool(_WITHDRAWS.search(text))


def is_thanks(text: str) -> bool:
    return len(text) < _LONGEST_REPLY and bool(_ONLY_THANKS.fullmatch(text))


def chosen_options(text: str, options: list[list[str]]) -> list[int]:
    """The options that a reply picks, counted from 0. An option is the paths and names that it is known by."""
    everything = list(range(len(options)))
    if len(options) == 1 and is_yes(text):
        return everything
    if len(text) > _LONGEST_REPLY or re.search(r"[\"“„]", text):
        return []
    before, *denial = _NOT.split(text, maxsplit=1)
    if not denial:
        return _picked(text, options)
    # "Not the first" and "all but 2" leave the rest. What "1, but…" adds is for someone else to read.
    spared = _picked(denial[1], options)
    is_rest = not _bare(_ALL.sub("", before)) and len(options) <= MOST_OPTIONS
    return [at for at in everything if at not in spared] if spared and is_rest else []


def _bare(text: str) -> list[str]:
    """The words that do the choosing. A path stays whole, whatever its parts are called."""
    words = re.findall(r"[\w./:{}-]*[\w}]", text.lower())
    return [word for word in words if not _AROUND_A_CHOICE.fullmatch(word)]


def _picked(text: str, options: list[list[str]]) -> list[int]:
    for number, ordinal in enumerate(_ORDINALS, 1):
        text = re.sub(rf"(?i)\b({ordinal})\b", str(number), text)
    text = re.sub(r"(?i)\b(laatste|onderste|last|letzte)\b", str(min(len(options), MOST_OPTIONS)), text)
    words = _bare(re.sub(r"(?i)(?<=\d)\s*(-|t/m|tot|to|bis)\s*(?=\d)", "-", text))
    if words and all(map(_ALL.fullmatch, words)):
        return list(range(len(options)))
    spans = [re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", word) for word in words]
    if all(spans):
        numbers = {at - 1 for span in filter(None, spans) for at in range(int(span[1]), int(span[2] or span[1]) + 1)}
        return sorted(numbers) if all(0 <= at < min(len(options), MOST_OPTIONS) for at in numbers) else []
    names = [word for word in words if re.search(r"\w[./]\w", word) or len(words) == 1]
    found = [[at for at, known in enumerate(options) if _is_known_as(name, known)] for name in names]
    return sorted({own[0] for own in found}) if all(len(own) == 1 for own in found) else []


def _is_known_as(name: str, known: list[str]) -> bool:
    """Also "bewerken" for `edit.blade.php`."""
    terms = {term for moment in cues_of(name) & MOMENTS.keys() for term in MOMENTS[moment]}
    return any(
        name in one.lower().replace("/", ".") or name in one.lower() or terms & count_terms(one).keys() for one in known
    )
