"""The words of each language that Smid reads, from one data file a language."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bot.core.language import COMMON_WORDS, LANGUAGES, Language
from bot.retrieval.words import FILLER

LONGEST_WORD = 50
LONGEST_ENDING = 6  # "Duits" + "talige"
TOPIC = "topic:"
_UNIT, _LANGUAGE, _REGION, _NUMBER = "unit:", "language:", "region:", "number:"


class Unit(NamedTuple):
    kind: str  # time, size, characters, digits or percent
    size: float  # in seconds or bytes


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.language = language
        data = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
        self.cue_names = frozenset(data["cues"]) | frozenset(data["topics"])
        self.filler = COMMON_WORDS[language] | frozenset(data["filler"].split())
        if language == "en":
            self.filler |= FILLER
        self._cues: dict[str, set[str]] = {}
        for cue, words in _word_lists(data).items():
            for word in words.split():
                self._cues.setdefault(word, set()).add(cue)
        self._infixes = [word for word in self._cues if word[0] == word[-1] == "*"]
        self._language_names = _language_names(language)

    def cues(self, phrase: str) -> set[str]:
        """The cues of a word in lower case, or of a phrase with underscores between its words."""
        found = set(self._cues.get(phrase, ()))
        if len(phrase) > LONGEST_WORD:
            return found
        last_word = phrase.rfind("_") + 1
        for end in range(last_word + 1, len(phrase) + 1):
            found.update(self._cues.get(phrase[:end] + "*", ()))
        if last_word:
            return found
        for start in range(len(phrase)):
            found.update(self._cues.get("*" + phrase[start:], ()))
        for infix in self._infixes:
            if infix.strip("*") in phrase:
                found.update(self._cues[infix])
        if code := self._language_code(phrase):
            found.add(_LANGUAGE + code)
        return found

    def _language_code(self, word: str) -> str:
        for length in range(len(word), max(len(word) - LONGEST_ENDING, 4) - 1, -1):
            ending = word[length:]
            is_inflection = ending in ("", "e", "en", "er", "es", "em") or ending.startswith("talig")
            if is_inflection and word[:length] in self._language_names:
                return self._language_names[word[:length]]
        return ""


def _word_lists(data: dict[str, Any]) -> dict[str, str]:
    lists: dict[str, str] = dict(data["cues"])
    lists |= {TOPIC + topic: words for topic, words in data["topics"].items()}
    lists |= {_REGION + code: words for code, words in data["regions"].items()}
    for words, (kind, size) in data["units"].items():
        lists[f"{_UNIT}{kind}:{size}"] = words
    numbers = data["numbers"]
    values = {word: value for value, word in enumerate(numbers["words"].split())}
    values |= {word: 10 * tens for tens, word in enumerate(numbers["tens"].split(), 3)}
    for word, value in (values | numbers["others"]).items():
        lists[f"{_NUMBER}{value}"] = f"{lists.get(f'{_NUMBER}{value}', '')} {word}"
    return lists


def _language_names(language: Language) -> dict[str, str]:
    from babel import Locale

    names = Locale(language).languages.items()
    return {name.lower(): code for code, name in names if len(code) == 2 and code not in ("tw", "ee", "li", "lu")}


@cache
def lexicon(language: Language) -> Lexicon:
    return Lexicon(language)


@lru_cache(maxsize=1 << 15)
def cues_of(phrase: str, language: Language, mixed_with: tuple[Language, ...] = ()) -> frozenset[str]:
    """The cues in the request's language. People mix languages, so a word that it lacks is looked up in the others.

    A short word could mean anything, and counts only in English or in a language that the text is `mixed_with`.
    """
    own = lexicon(language)
    found = own.cues(phrase)
    if all(cue.startswith(TOPIC) for cue in found) and phrase not in own.filler:
        for other in LANGUAGES:
            is_distinctive = len(phrase) > 4 or (other == "en" and phrase not in lexicon(other).filler)
            if other != language and (is_distinctive or other in mixed_with):
                found |= lexicon(other).cues(phrase)
    return frozenset(found)


def _value_after(prefix: str, cues: set[str] | frozenset[str]) -> str:
    return min((cue.removeprefix(prefix) for cue in cues if cue.startswith(prefix)), default="")


def unit_in(cues: set[str] | frozenset[str]) -> Unit | None:
    kind, _, size = _value_after(_UNIT, cues).partition(":")
    return Unit(kind, float(size)) if kind else None


def number_in(cues: set[str]) -> float | None:
    written = _value_after(_NUMBER, cues)
    return float(written) if written else None


def language_in(cues: set[str]) -> str:
    return _value_after(_LANGUAGE, cues)


def region_in(cues: set[str]) -> str:
    return _value_after(_REGION, cues)
