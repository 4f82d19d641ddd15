"""Putting quote marks around texts that a request gives without them, where the application confirms the old one."""

import re

from rapidfuzz.distance import OSA

from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import mentions_in
from bot.source.selection import is_test
from bot.understanding.request import Request
from bot.understanding.tokens import ARROWS, VERBS, Token, cues_of

_QUOTE_MARK = re.compile(r"""["“”„`«»]|(?<!\w)['‘]""")
_SED = re.compile(r"(?<!\S)s/([^/\n]+)/([^/\n]+)/g?")
_ARROW_LINE = re.compile(
    r"(\s*(?:[-*•]|\d+[.)])?\s*(?:[^:]*: "
    rf")?)(\S.*?)\s*(?:{'|'.join(map(re.escape, sorted(ARROWS[:-1], key=len, reverse=True)))})\s*(\S.*?)\s*"
)
_LABELLED_LINE = re.compile(r"(\s*(?:[-*•]\s*)?(\w+)(?: \w+)?\s*[:=]\s*)(\S.*?)\s*")
_KEYED_LINE = re.compile(r"(.*?(?<!\S)(\w+\.[\w.-]*\w)[^:=.]{0,30}[:=] +)([A-ZÀ-Þ].*?)\s*")
_LONGEST_LINE = 400


def is_label(codebase: Codebase, text: str) -> bool:
    found = codebase.texts.containing(text, only=lambda path: not is_test(path))
    return any(" ".join(one.text.value.split()).strip(" .:") == text.strip(" .:") for one in found)


def is_screen_text(request: Request, token: Token) -> bool:
    return any(not is_test(path) for path in request.codebase.texts.files_with(token.text))


def with_quotes(text: str, codebase: Codebase) -> str:
    lines = _SED.sub(r"“\1” → “\2”", _with_typo_quoted(text)).split("\n")
    lines = [piece for line in lines for piece in _arrow_pairs(line)]
    listed = len(lines) > 1
    for at, line in enumerate(lines[:100]):
        if _QUOTE_MARK.search(line) or len(line) > _LONGEST_LINE:
            continue
        arrow, labelled = _ARROW_LINE.fullmatch(line), _LABELLED_LINE.fullmatch(line)
        # On a line of its own the new text ends where the line does; within a sentence it may not.
        if (
            arrow
            and listed
            and (arrow[2][0].isupper() or " " in arrow[2])
            and (is_label(codebase, arrow[2]) or arrow[3][0].isupper())
        ):
            lines[at] = f"{arrow[1]}“{arrow[2]}” → “{arrow[3]}”"
        elif labelled and listed and _is_heading(labelled[2].lower(), codebase):
            lines[at] = f"{labelled[1]}“{labelled[3]}”"
        elif (keyed := _KEYED_LINE.fullmatch(line)) and codebase.graph.translations.find_anywhere(keyed[2]):
            is_order = any(cues_of(word) & {*VERBS, "should"} for word in keyed[3].lower().split())
            lines[at] = line if is_order or not _names_a_locale(keyed[1], codebase) else f"{keyed[1]}“{keyed[3]}”"
    return "\n".join(lines)


def _arrow_pairs(line: str) -> list[str]:
    """`Home → Start, Close → Sluiten` is a list on one line."""
    pieces = re.split(r"[,;] +", line) if len(line) <= _LONGEST_LINE and not _QUOTE_MARK.search(line) else [line]
    return pieces if all(map(_ARROW_LINE.fullmatch, pieces)) else [line]


def _is_heading(word: str, codebase: Codebase) -> bool:
    """Such as Old, Nieuw, Duits or nl."""
    return bool(cues_of(word) & {"present", "fresh"}) or _names_a_locale(word, codebase)


def _names_a_locale(text: str, codebase: Codebase) -> bool:
    return any(
        codebase.graph.translations.locales_of(word) or any(cue.startswith("language:") for cue in cues_of(word))
        for word in re.findall(r"\w+", text.lower())
    )


def _with_typo_quoted(text: str) -> str:
    """`adres moet address zijn in "Your adres"`: the quoted text gives the place, and two bare words the change."""
    mentions = list(mentions_in(text)) if len(text) <= _LONGEST_LINE else []
    quotes = [mention for mention in mentions if mention.kind == "quote"]
    if len(quotes) != 1:
        return text
    quote, words = quotes[0], re.findall(r"\w+", quotes[0].text)
    for at, old in enumerate(mentions):
        for gap, new in enumerate(mentions[at + 2 : at + 4], 2):
            links = {cue for mention in mentions[at + 1 : at + gap] for cue in cues_of(mention.text.lower())}
            is_linked = "should" in links or mentions[at + 1].text in ARROWS
            is_respelled = len(old.text) > 3 and new.kind == "word" and 0 < OSA.distance(old.text, new.text) < 3
            if old.kind == "word" and old.text in words and is_linked and is_respelled and "not" not in links:
                mended = re.sub(rf"\b{re.escape(old.text)}\b", new.text, quote.text)
                return f"{text[: quote.start]}“{quote.text}” → “{mended}”{text[quote.end :]}"
    return text
