"""From code and prose to search terms."""

import re
import threading
from collections import Counter
from functools import lru_cache

import Stemmer

from bot.core.language import COMMON_WORDS, Language

WORD = re.compile(r"[^\W\d]\w{1,59}|\d{3,6}")
_PART = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d{3,}")
_ALGORITHMS = {"en": "english", "nl": "dutch_porter", "de": "german"}
_stemmers = threading.local()  # a stemmer keeps state between calls

FILLER = COMMON_WORDS["en"] | frozenset(
    """able actually again already always another anyone anything anywhere cannot come comes did does doesn don done
    each else even ever every exactly few give go goes going got happen happens isn its itself know let like look
    lot made makes many maybe much need needs never nothing one ones other own part place really same see seems
    since somebody something somewhere such sure take tell thing think though too two under until up us very via
    want way while whole whose within without won yet""".split()
)


def stem(word: str, language: Language = "en") -> str:
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(_ALGORITHMS[language]))
    return str(getattr(_stemmers, language).stemWord(word))


@lru_cache(maxsize=1 << 17)
def split(identifier: str) -> tuple[str, ...]:
    """`getUserProfile` and `get_user_profile` both give get, user, profile."""
    return tuple(part.lower() for part in _PART.findall(identifier) if len(part) > 1)


@lru_cache(maxsize=1 << 17)
def terms_of(identifier: str) -> tuple[str, ...]:
    """The stem of each part, and of the whole: a request that names it exactly should find it first."""
    parts = split(identifier)
    return tuple(map(stem, (*parts, "".join(parts)) if len(parts) > 1 else parts))


def count_terms(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, count in Counter(WORD.findall(text)).items():
        for term in terms_of(word):
            counts[term] = counts.get(term, 0) + count
    return counts


def plain_words(text: str) -> list[str]:
    return [part for word in WORD.findall(text) for part in split(word)]
