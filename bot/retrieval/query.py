"""A request as weighted search terms."""

import re
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bot.core.language import COMMON_WORDS, Language
from bot.retrieval.glossary import Glossary, Meanings
from bot.retrieval.lexical import LexicalIndex
from bot.retrieval.words import FILLER, WORD, split, stem, terms_of

MOST_CONCEPTS = 60
_QUESTION = re.compile(
    r"\?(?!\w)|^\W*(waar\w*|wat|wie|hoe\w*|welke?|wanneer|wh(at|ere|o|y|ich)|how|wo|woher|welche\w*|wer|warum|wann)\b",
    re.IGNORECASE,
)
_NOISE = re.compile(
    r"https?://[^/\s]+|^#\d+ \S*/vendor/.*|^(?:Signed-off|Co-authored)-by:.*|#\d+", re.MULTILINE | re.IGNORECASE
)
_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
# How a question about code is put, whatever it is about.
_ASKING = frozenset(
    """code defined decide decided decides determined determines handled handles implemented located logic
    responsible afgehandeld bepaald bepaalt geregeld regelt gebeurt gebeurd gedaan gedefinieerd krijg krijgt krijgen
    weten vastgelegd steeds zelf elke alles allemaal iedereen niemand nooit altijd ergens nergens soms net pas heel
    erg veel twee drie toen precies heb hebt word geeft geven laat laten zonder naast tussen onder boven tijdens
    sinds terwijl daarna daarbij daarvoor waarmee waarvoor vaak paar weer eens alsnog ineens blijkt bleek kreeg
    stond zag ziet zegt doet doen ging gaan komen kwam lijkt zelfde andere ander mensen dingen goedemorgen
    goedemiddag collega gisteren vanochtend vorige volgende keer één eerst later anders goed habe hatte ohne
    zwischen unter während seit wieder einfach eigentlich andere anderen gestern guten kollege kollegin lässt geht
    festgelegt geregelt passiert definiert bestimmt entschieden stelle immer nie jede jeder sehr viele zwei drei
    genau man""".split()
)


class Concept(NamedTuple):
    """One word of the request, with each term that can stand for it in this repository."""

    word: str
    terms: Meanings
    is_focal: bool  # in the title or the question itself, not in the story around it
    is_understood: bool  # English, a name, or in the glossary: if the repository lacks it, that means something
    is_name: bool  # a whole identifier, or two words that are one in code
    is_proper: bool  # has a capital that grammar does not call for: Jira, LDAP


def is_question(text: str) -> bool:
    """A few keywords also ask where something is."""
    return bool(_QUESTION.search(text)) or len(text.split()) <= 3


def focus_of(text: str) -> str:
    """The question within a longer story, or the first line."""
    sentences = [sentence for sentence in re.split(r"(?<=[.?!])\s+|\n+", text.strip()) if sentence]
    asked = [sentence for sentence in sentences if sentence.endswith("?")]
    return " ".join(asked) if asked else text.strip().partition("\n")[0]


def concepts_of(text: str, language: Language, lexical: LexicalIndex, glossary: Glossary) -> list[Concept]:
    focal = {word.lower() for word in WORD.findall(focus_of(text))}
    skipped = FILLER | COMMON_WORDS[language] | _ASKING
    words = WORD.findall(_NOISE.sub(" ", text))
    concepts: dict[str, Concept] = {}
    proper = {word for word in _MID_SENTENCE_CAPITAL.findall(text) if language != "de" or not word.istitle()}

    def add(word: str, terms: Meanings, is_focal: bool, is_name: bool = False) -> None:
        known = {term: confidence for term, confidence in terms.items() if lexical.frequency(term)}
        concepts.setdefault(
            max(known, key=known.__getitem__, default=word),
            Concept(word, known, is_focal, bool(terms), is_name, word in proper),
        )

    ordered = sorted(zip(words, [*words[1:], ""], strict=False), key=lambda pair: pair[0].lower() not in focal)
    for word, following in ordered:
        if len(concepts) >= MOST_CONCEPTS:
            break
        lower, parts, is_focal = word.lower(), split(word), word.lower() in focal
        # "time zone" and "log in" are one word in code.
        if following and lower not in skipped and lexical.frequency(joined := stem(lower + following.lower())):
            add(f"{word} {following}", {joined: 0.7}, is_focal, is_name=True)
        if len(parts) > 1 or (word.isupper() and lower not in skipped):
            for term in terms_of(word):
                add(word, {term: 1.0}, is_focal, is_name=term == terms_of(word)[-1])
        elif parts and lower not in skipped:
            for terms in _senses(parts[0], language, lexical, glossary):
                add(word, terms, is_focal)
    return list(concepts.values())


def _senses(word: str, language: Language, lexical: LexicalIndex, glossary: Glossary) -> list[Meanings]:
    meanings = glossary.meanings(word)
    own = {stem(word): 1.0}
    if language == "en":
        synonyms = {term: 0.55 * confidence for meaning in meanings for term, confidence in meaning.items()}
        return [synonyms | own | ({} if meanings else _respelt(word, lexical))]
    # The code itself may be Dutch or German, in another number than the request.
    own |= {
        stem(form): 0.8 for form in (word + "en", re.sub(r"(?<=\w{4})(en|e|n)$", "", word)) if stem(form) not in own
    }
    own = {term: confidence * (0.7 if meanings else 1) for term, confidence in own.items() if lexical.is_in_code(term)}
    own |= {} if meanings or own else _respelt(word, lexical)
    return [own | meanings[0], *meanings[1:]] if meanings else [own]


def _respelt(word: str, lexical: LexicalIndex) -> Meanings:
    if len(word) < 6 or lexical.frequency(stem(word)):
        return {}
    near = process.extractOne(stem(word), lexical.terms_from(word[0]), scorer=OSA.distance, score_cutoff=1)
    return {near[0]: 0.7} if near else {}
