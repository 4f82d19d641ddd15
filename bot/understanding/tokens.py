"""A text as tokens, each marked with the cues that it carries and the clause that it stands in."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

from bot.retrieval.mentions import mentions_in

ARROWS = ("->", "-->", "=>", "==>", "→", "⇒", "➔", "➜", "⟶", "➡", ">")
VERBS = ("change", "add", "remove", "rename", "wipe")
ORDERS = (*VERBS, "should", "arrow")
_LONGEST_PHRASE = 3
_SIGNS = {  # cues that only one spelling has
    **dict.fromkeys(ARROWS, ("arrow", "to")),
    **dict.fromkeys(("__", "trans", "@lang"), ("translation", "hardcoded")),
    "US": ("region:us",),
}
_ABBREVIATION = re.compile(r"\b(i\.p\.v|e\.g|z\.B|bijv|max|min)\.$", re.IGNORECASE)  # its dot ends nothing


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))


@cache
def _cue_index() -> tuple[dict[str, set[str]], list[tuple[str, str]]]:
    known = vocabulary()
    lists = known["cues"] | {f"language:{code}": words for code, words in known["languages"].items()}
    lists |= {f"region:{code}": words for code, words in known["regions"].items()}
    lists |= {f"{kind}:{factor}": words for kind, units in known["units"].items() for words, factor in units.items()}
    exact: dict[str, set[str]] = {}
    for cue, words in lists.items():
        for word in words.split():
            exact.setdefault(word, set()).add(cue)
    return exact, [(word, cue) for word, cues in exact.items() if word[0] == word[-1] == "*" for cue in cues]


@lru_cache(maxsize=1 << 14)
def cues_of(phrase: str) -> frozenset[str]:
    exact, infixes = _cue_index()
    cuts = range(len(phrase)) if len(phrase) < 50 else ()
    spellings = [
        phrase,
        *(phrase[: at + 1] + "*" for at in cuts if "_" not in phrase[at:]),
        *("*" + phrase[at:] for at in cuts if "_" not in phrase),
    ]
    found = {cue for spelling in spellings for cue in exact.get(spelling, ())}
    return frozenset(found | {cue for word, cue in infixes if word.strip("*") in phrase and "_" not in phrase})


@dataclass(eq=False)
class Token:
    kind: str
    text: str
    start: int
    end: int
    is_code: bool
    at: int
    cues: set[str] = field(default_factory=set)
    sentence: int = 0
    clause: int = 0
    is_aside: bool = False  # in brackets
    is_used: bool = False  # part of an operation that has been read

    @property
    def is_namelike(self) -> bool:
        return self.kind in ("name", "word", "url") or (self.kind == "quote" and " " not in self.text.strip())

    def value_of(self, kind: str) -> str | None:
        """The language code or the unit's factor that the word stands for."""
        return next((cue.partition(":")[2] for cue in self.cues if cue.startswith(kind + ":")), None)


def has(tokens: Iterable[Token], *cues: str) -> bool:
    return any(not token.cues.isdisjoint(cues) for token in tokens)


def without_politeness(tokens: list[Token]) -> list[Token]:
    def is_opening(token: Token) -> bool:
        return has([token], "asking", "aside") or token.text in "-*" or token.kind in ("mark", "number")

    return list(dropwhile(is_opening, tokens))


def tokenise(text: str) -> list[Token]:
    mentions = (one for one in mentions_in(text) if not _ABBREVIATION.search(text, max(one.start - 6, 0), one.end))
    tokens = [Token(*mention, at) for at, mention in enumerate(mentions)]
    for token in tokens:
        is_http_method = token.text in ("PUT", "DELETE") and not text.isupper()
        if token.text in _SIGNS and token.kind != "quote":
            token.cues.update(_SIGNS[token.text])
        elif not is_http_method:
            _mark_words(tokens[token.at : token.at + _LONGEST_PHRASE])
    # "niet meer dan" sets a limit and "in plaats van" compares: neither denies or locates.
    for token in tokens:
        following = tokens[token.at + 1 : token.at + 6]
        if "not" in token.cues and has(following[:3], "longer", "shorter") and has(following, "than"):
            token.cues ^= {"not", "bounding"}
        if "instead" in token.cues:
            token.cues -= {"at", "to", "present"}
    _mark_clauses(text, tokens)
    return tokens


def _mark_words(run: list[Token]) -> None:
    """The cues of the first token, and of each phrase that starts with it."""
    word = run[0].text
    if not (run[0].kind == "word" or (run[0].kind == "name" and re.fullmatch(r"(?:[^\W_]|-)+|\w\.\w\.\w", word))):
        return
    words = list(takewhile(lambda token: token.kind in ("word", "name"), run))
    for size in range(1, len(words) + 1):
        cues = cues_of("_".join(part.text.lower() for part in words[:size]))
        for part in words[:size]:
            part.cues.update(cues)
    if "-" in word and not word.islower():  # "Login-Seite", "Braziliaans-Portugese"
        first, _, last = word.lower().rpartition("-")
        run[0].cues.update(cues_of(last) - set(VERBS), (cue for cue in cues_of(first) if cue.startswith("region:")))


def _mark_clauses(text: str, tokens: list[Token]) -> None:
    sentence = clause = depth = first = 0
    for token in tokens:
        if _opens_clause(token, tokens[max(first, token.at - 40) : token.at], tokens[token.at + 1 : token.at + 9]):
            clause, first = clause + 1, token.at
        depth += token.text == "("
        token.sentence, token.clause, token.is_aside = sentence, clause, depth > 0
        if token.kind == "mark" and token.text in ",;.!?\n)":
            is_stop = _ends_sentence(text, token)
            clause, first, sentence = clause + 1, token.at + 1, sentence + is_stop
            depth = 0 if is_stop else max(depth - (token.text == ")"), 0)
        elif _closes_sentence(token, tokens[token.at + 1 : token.at + 2]):
            clause, first, sentence, depth = clause + 1, token.at + 1, sentence + 1, 0


def _opens_clause(token: Token, earlier: list[Token], later: list[Token]) -> bool:
    if "and" in token.cues:
        # `A moet B worden en de titel mag maximaal 80 tekens zijn`: each side has its own verb.
        words = list(takewhile(lambda other: other.kind in ("word", "name", "url") and "and" not in other.cues, later))
        is_complete = has(earlier, *VERBS, "should") and any(other.kind in ("quote", "number") for other in earlier)
        return has(without_politeness(later)[:1], *VERBS) or (is_complete and has(words[1:], "must", "may"))
    # In 'noem het maar "Opslaan"', "maar" only softens the order.
    is_contrast = "but" in token.cues and all(other.kind != "quote" for other in later[:1])
    return is_contrast or "except" in token.cues or token.text == "("


def _ends_sentence(text: str, mark: Token) -> bool:
    if mark.text != ".":
        return mark.text in "!?\n;"
    return not text[mark.end : mark.end + 1].strip()


def _closes_sentence(quote: Token, following: list[Token]) -> bool:
    """In `…says "Saved." The others may stay`, the full stop within the marks serves for both."""
    is_stop = quote.kind == "quote" and quote.text.endswith((".", "!", "?"))
    return is_stop and any(word.kind == "word" and word.text.istitle() for word in following)
