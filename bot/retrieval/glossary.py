"""English search terms for a Dutch or German word: from the application's own lang files and a general vocabulary."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bot.core.language import Language
from bot.laravel.translations import Translations
from bot.retrieval.words import FILLER, plain_words, stem, terms_of

Meanings = dict[str, float]  # English term to confidence
_LONGEST_LABEL = 12
_SHORTEST_PART = 3
_SHORTEST_COMPOUND = 8
_PARTICIPLE = re.compile(
    r"^(|aan|af|op|in|uit|toe|door|over|om|bij|vast|terug|weg|an|ab|auf|aus|ein|zu|um|fest|hoch|durch)ge(?=\w{3,}(?:[dt]e?|en)$)"
)


@lru_cache(maxsize=1 << 16)
def root(word: str, language: Language) -> str:
    """One form for all inflections: a stem, less what the stemmer leaves of participles and spelling."""
    if language == "en":
        return stem(word)
    word = re.sub(r"(?<=\w{4})(t?jes?)$", "", _PARTICIPLE.sub(r"\1", word))
    if language == "nl":  # the stemmer does not know every plural in -s
        word = re.sub(r"(?<=\w{3}e)s$|(?<=[aiouy])'s$", "", word)
    bare = re.sub(r"(?<=\w{4})[dt]+$", "", stem(word, language))
    return re.sub(r"([a-z])\1(?=.?$)" if len(bare) > 4 else "(?!)()", r"\1", bare).replace("v", "f").replace("z", "s")


@cache
def general_vocabulary(language: Language) -> dict[str, Meanings]:
    known: dict[str, Meanings] = {}
    column = ("en", "nl", "de").index(language)
    for line in Path(__file__).with_name("vocabulary.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            columns = [cell.split() for cell in line.split("|")]
            for word in columns[column]:
                meanings = known.setdefault(root(word.lower(), language), {})
                for place, english in enumerate(columns[0]):
                    for term in terms_of(english):
                        meanings[term] = max(meanings.get(term, 0), 0.7 if place else 1.0)
    return known


class Glossary:
    def __init__(self, translations: Translations, language: Language) -> None:
        self._language, self._general = language, general_vocabulary(language)
        self._labels: dict[
            str, list[frozenset[str]]
        ] = {}  # for each foreign root, the English of the labels that hold it
        self._frequencies: Counter[str] = Counter()
        self.meanings = lru_cache(maxsize=1 << 14)(self._meanings)
        english = {
            text.key: text.entry.text
            for locale in translations.locales_of("en")[:1]
            for text in translations.texts(locale)
        }
        for locale in translations.locales_of(language)[:1] if language != "en" else ():
            for text in translations.texts(locale):
                # Without an English file, the key is the best English that there is.
                original = english.get(text.key) or (text.entry.key if " " in text.key else text.key.rpartition(".")[2])
                words = plain_words(re.sub(r":\w+", "", text.entry.text or ""))
                if original != text.entry.text and len(words) <= _LONGEST_LABEL:
                    terms = frozenset(
                        stem(word) for word in plain_words(re.sub(r":\w+", "", original)) if word not in FILLER
                    )
                    self._frequencies.update(terms)
                    for foreign in {root(word, language) for word in words}:
                        self._labels.setdefault(foreign, []).append(terms)
        self._roots = [*self._general, *self._labels]

    def knows(self, word: str) -> bool:
        return root(word, self._language) in self._general

    def _meanings(self, word: str) -> list[Meanings]:
        """One entry for each part of the word that is known: `wachtwoordbeleid` has two."""
        foreign = root(word, self._language)
        whole = self._look_up(foreign)
        if whole and (foreign in self._general or len(word) < _SHORTEST_COMPOUND):
            return [whole]
        if self._language == "en":
            return [whole] if whole else []
        splits = sorted(self._splits(word), key=lambda parts: (-sum(map(len, parts)), len(parts)))
        is_split_whole = bool(splits) and sum(map(len, splits[0])) >= len(word) - 2
        if whole and not is_split_whole:
            return [whole]
        if not is_split_whole and len(foreign) > 6:
            near = process.extractOne(foreign, self._roots, scorer=OSA.distance, score_cutoff=1)
            if near:
                return [self._look_up(near[0])]
        parts = [self._look_up(root(part, self._language)) or {stem(part): 1.0} for part in splits[0]] if splits else []
        if whole:  # a compound that one label holds is known from that label, and by its parts
            known = {term for part in parts for term in part}
            parts[0] = {term: value for term, value in whole.items() if term not in known} | parts[0]
        return parts

    def _is_known(self, part: str) -> bool:
        foreign = root(part, self._language)
        is_borrowed = stem(part) in general_vocabulary("en")  # "tagnaam"
        return foreign in self._general or is_borrowed or (len(part) > _SHORTEST_PART and foreign in self._labels)

    def _splits(self, word: str, depth: int = 0) -> Iterator[list[str]]:
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            head, tail = word[:cut], word[cut:]
            known = [part for part in (head, tail) if self._is_known(part)]
            if len(known) == 2 or (known and len(known[0]) > 4):
                yield known
            if depth == 0 and known == [head]:
                yield from ([head, *rest] for rest in self._splits(tail, 1))

    def _look_up(self, foreign: str) -> Meanings:
        labels = self._labels.get(foreign, [])
        together = Counter(term for terms in labels for term in terms)
        # Dice's coefficient: how nearly the two words occur in just the same labels.
        agreement = {
            term: 2 * count / (len(labels) + self._frequencies[term] + 0.5) for term, count in together.items()
        }
        best = sorted(agreement, key=lambda term: (-agreement[term], term))[:2]
        learned = {
            term: min(1.0, 1.6 * agreement[term])
            for term in best
            if agreement[term] >= max(0.3, 0.7 * agreement[best[0]])
        }
        general = self._general.get(foreign, {})
        return general | {term: max(confidence, general.get(term, 0)) for term, confidence in learned.items()}
