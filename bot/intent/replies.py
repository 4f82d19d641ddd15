"""Reading a short reply: yes, no, thanks, or a choice among numbered options."""

import re
from typing import NamedTuple

from bot.core.language import LANGUAGES, Language, detect_language
from bot.core.outcomes import MOST_OPTIONS
from bot.intent.descriptions import terms_in
from bot.intent.lexicon import cues_of, number_in
from bot.intent.sites import MOMENTS
from bot.intent.words import Token, Words, has, words_of
from bot.retrieval.glossary import general_vocabulary, root

LONGEST_REPLY = 200  # characters
ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1}
_AROUND_A_CHOICE = (
    *("choice", "the", "and", "no", "yes", "do", "please", "only", "thanks", "courtesy", "rather", "pronoun", "at"),
    *("place", "prefer", "one", "change", "to"),
)


class Choice(NamedTuple):
    picks: list[int]  # counted from 0
    rest: str = ""  # what the reply adds, as in `2, but call it "X"`


def _short_reply(text: str) -> list[Token]:
    """The words of a reply that is short enough to be one. Too few to tell their language, they get every cue."""
    if len(text) > LONGEST_REPLY:
        return []
    readings = [Words(text, language).tokens for language in LANGUAGES]
    for same in zip(*readings, strict=True):
        same[0].cues = set().union(*(token.cues for token in same))
        same[0].is_filler = any(token.is_filler for token in same)
    return words_of(readings[0])


def is_yes(text: str) -> bool:
    """A plain yes. `ok wait` and `yes, but…` are none."""
    words = _short_reply(text)
    agreeing = ("yes", "please", "thanks", "courtesy", "do", "good")
    is_plain = all(word.has(*agreeing) or (word.is_filler and not word.has("but", "when", "if")) for word in words)
    return has(words[:1], "yes") and is_plain and not has(words, "not", "no", "waiting")


def is_no(text: str) -> bool:
    words = _short_reply(text)
    declining = ("no", "not", "withdraw", "thanks", "every", "everywhere", "both", "keep")
    is_plain = all(word.has(*declining) or (word.is_filler and not word.has(*ORDINALS, "other")) for word in words)
    return is_plain and has(words, "no", "not", "withdraw")


def withdraws(text: str) -> bool:
    """A bare "no" may be about anything; "never mind" is about the request."""
    return is_no(text) and has(_short_reply(text), "withdraw")


def is_thanks(text: str) -> bool:
    words = _short_reply(text)
    return has(words[:1], "thanks") and all(word.has("thanks") or word.is_filler for word in words)


def read_choice(text: str, options: list[list[str]]) -> Choice:
    """The options that a reply picks. An option is the paths and names that it is known by."""
    if picks := chosen_options(text, options):
        return Choice(picks)
    split = re.search(r"[,;.:] |\s(?=but |maar |aber )", text[:LONGEST_REPLY])
    picks = chosen_options(text[: split.start()], options) if split else []
    return Choice(picks, text[split.end() :].strip()) if split and picks else Choice([])


def chosen_options(text: str, options: list[list[str]]) -> list[int]:
    everything = list(range(len(options)))
    if len(options) == 1 and is_yes(text):
        return everything
    words = _short_reply(re.sub(r"(?i)(?<=\d)\s*(-|t/m|tot|to|bis)\s*(?=\d)", "_", text))
    denial = next((at for at, word in enumerate(words) if _excepts(word, words[:at])), None)
    if denial is None:
        return _picked(words, options, detect_language(text))
    # "Not the first" and "all but 2" leave the rest.
    spared = _picked(words[denial + 1 :], options, detect_language(text))
    is_rest = all(word.has("every", "everywhere", *_AROUND_A_CHOICE) for word in words[:denial])
    return [at for at in everything if at not in spared] if spared and is_rest and len(options) <= MOST_OPTIONS else []


def _excepts(word: Token, earlier: list[Token]) -> bool:
    return word.has("except") or (word.has("not") and not word.has("no")) or (word.has("but") and has(earlier, "every"))


def _picked(words: list[Token], options: list[list[str]], language: Language) -> list[int]:
    shown = min(len(options), MOST_OPTIONS)
    choosing = [word for word in words if word.has(*ORDINALS, "every", "everywhere") or not _is_around_a_choice(word)]
    if choosing and all(word.has("every", "everywhere") for word in choosing):
        return list(range(len(options)))
    numbers = [_numbers(word, shown) for word in choosing]
    if all(numbers):
        picks = sorted({number for listed in numbers for number in listed})
        return picks if all(0 <= pick < shown for pick in picks) else []
    found = [{at for at, names in enumerate(options) if _is_known_as(word, names, language)} for word in choosing]
    if has(words, "and") and all(len(own) == 1 for own in found):
        return sorted(set().union(*found))
    common = set.intersection(*found)
    return list(common) if len(common) == 1 else []


def _is_around_a_choice(word: Token) -> bool:
    is_compound = word.has("place") and len(word.text) > 9
    return (word.is_filler or word.has(*_AROUND_A_CHOICE)) and not is_compound and not word.has(*MOMENTS)


def _numbers(word: Token, shown: int) -> list[int]:
    if span := re.fullmatch(r"(\d{1,3})(?:_(\d{1,3}))?", word.text):
        return list(range(int(span[1]) - 1, int(span[2] or span[1])))
    if (spelt := number_in(word.cues)) and spelt > 1:
        return [int(spelt) - 1]
    return [position % shown if position < 0 else position for cue, position in ORDINALS.items() if word.has(cue)][:1]


def _is_known_as(word: Token, names: list[str], language: Language) -> bool:
    """By a part of a path, or in other words: "bewerken" for `edit.blade.php`."""
    written = word.text.lower()
    if any(written in name.lower() or written in name.lower().replace("/", ".") for name in names):
        return True
    heads = [written[:length] for length in range(len(written), 3, -1)]
    terms = {term for cue in MOMENTS.keys() & (word.cues | cues_of(written, language)) for term in MOMENTS[cue]}
    for own in LANGUAGES:
        known = (general_vocabulary(own).get(root(head, own)) for head in heads)
        terms |= {term for term, confidence in (next(filter(None, known), None) or {}).items() if confidence == 1}
    return not terms.isdisjoint(terms_in(*names))
