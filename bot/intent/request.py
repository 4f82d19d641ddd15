"""A request on one commit: its words, and what they name there."""

import re
from collections.abc import Sequence
from functools import cached_property

from bot.core.language import Language
from bot.core.notes import Place
from bot.intent.amounts import Amount, amounts_in
from bot.intent.lexicon import language_in, region_in
from bot.intent.mood import spared_tokens
from bot.intent.words import ELEMENTS, Stretch, Token, Words, has
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import Mention
from bot.retrieval.pictures import recognise
from bot.retrieval.subjects import Subject
from bot.retrieval.words import plain_words, stem
from bot.source.selection import locale_of

LONGEST_ROOT = 6
Sense = dict[str, float]  # the English terms that a word can stand for, each with its confidence
_LOCALES_THAT_ARE_WORDS = ("id", "no", "it", "is", "ok", "pr", "my", "to", "as", "be", "so", "am", "an", "or", "da")
_DESCRIBING_CUES = (
    *("place", "mail", "creating", "updating", "api", "web", "field", "name", "file", "noun", "length", "malfunction"),
    *("text", "tongue", "group", "docs", "config", "ticket", "programming", "server", "folder", "key", "wipe"),
    *("empty", "rate", "limit", "max", "min", "signed_in", "resource", *ELEMENTS),
)


class Request(Words):
    def __init__(
        self, text: str, language: Language, codebase: Codebase, line: Place | None = None, seen: Sequence[str] = ()
    ) -> None:
        """`line` is where an inline comment was written. `seen` is the text of the request's screenshots."""
        super().__init__(text, language)
        self.codebase, self.graph, self.line = codebase, codebase.graph, line
        self.picture = recognise(seen, codebase)
        self.spared = spared_tokens(self)
        self._wanted = Stretch([token for token in self.tokens if token not in self.spared])
        self._subjects: dict[Token, list[Subject]] = {}
        self._senses: dict[Token, list[Sense]] = {}

    @cached_property
    def amounts(self) -> list[Amount]:
        return amounts_in(self)

    def wants(self, *cues: str) -> bool:
        """Whether the request has one of these cues, outside what it spares."""
        return has(self._wanted, *cues)

    def subjects(self, token: Token, *kinds: str) -> list[Subject]:
        """What the token names in the repository."""
        if token not in self._subjects:
            self._subjects[token] = self._look_up(token)
        return [subject for subject in self._subjects[token] if not kinds or subject.kind in kinds]

    def _look_up(self, token: Token) -> list[Subject]:
        subjects, name = self.codebase.subjects, token.text.partition("=")[0] or token.text
        if found := subjects.named(Mention(token.kind, name, token.start, token.end), self.text):
            return found
        if compound := re.fullmatch(r"(?i)(.+)-(route|view)", token.text):
            meanings = [*subjects.meanings(compound[1]), *subjects.meanings(compound[1].lower())]
            return [subject for subject in meanings if subject.kind == compound[2].lower()][:1]
        if token.kind != "word" or token.is_filler:
            return []
        # A plain word is a name next to "route" or "view": "the routes terms and privacy".
        reach = 4 if has(self.before(token, 1), "and", "name") else 2
        announcing = self.before(token, reach) + self.after(token, 1)
        kinds = [kind for kind in ("route", "view") if has(announcing, kind)]
        return [subject for subject in subjects.meanings(token.text) if subject.kind in kinds] if kinds else []

    def describes(self, token: Token) -> bool:
        """Whether the token may describe a thing in the code, as opposed to what must happen to it."""
        if token.kind in ("mark", "number") or token.is_filler:
            return False
        is_unit_or_language = all(":" in cue for cue in token.cues) and not language_in(token.cues)
        is_inside_a_phrase = has(self.before(token, 2), "at", "the") and not token.has("wish", "please", "everywhere")
        return not token.cues or token.has(*_DESCRIBING_CUES) or is_unit_or_language or is_inside_a_phrase

    def senses(self, token: Token) -> list[Sense]:
        """For each word in the token, the terms that it can stand for. The word itself has full confidence."""
        if token not in self._senses:
            text = re.sub(r"^\w+://[^/]*", "", token.text[:200])
            joined = text.lower().replace("-", "")  # an "E-Mail-Adresse" is no address
            is_one_word = "-" in text and self.codebase.glossary(self.language).knows(joined)
            words = [joined] if is_one_word else plain_words(re.sub(r"(?i)\be-mail", "email", text))
            self._senses[token] = [sense for word in words for sense in self._senses_of(word)]
        return self._senses[token]

    def _senses_of(self, word: str) -> list[Sense]:
        scale = 0.6 if self.language == "en" else 0.95
        known = self.codebase.glossary(self.language).meanings(word)
        senses = [{term: scale * value for term, value in meaning.items()} for meaning in known] or [{}]
        if self.language != "en":  # "radiostation" is `RadioStation`, though no glossary has it
            for cut in range(4, min(len(word) - 3, 20)):
                senses[0].setdefault(stem(word[:cut]), 0.7)
                senses[-1].setdefault(stem(word[cut:]), 0.7)
        if len(stem(word)) > LONGEST_ROOT:  # the stemmer leaves "registration" and "register" apart
            senses[0].setdefault(stem(word)[:-1], 0.8)
        senses[0][stem(word)] = 1.0
        return senses

    def locales(self, token: Token) -> list[str]:
        """The locales that the token names: in words, by code or by a lang file. The closest comes first."""
        translations = self.graph.translations
        if code := language_in(token.cues):
            known = translations.locales_of(code)
            regions = {region_in(word.cues) for word in (token, *self.around(token, 2))}
            return [locale for locale in known if _region_of(locale) in regions] or known or [code]
        if token.kind == "mark" or not translations.locales:
            return []
        if folder := re.fullmatch(r"(?:.*/)?lang/([\w-]+)(?:\.json|/.*)?", token.text):
            return [folder[1]] if folder[1] in translations.locales else []
        if "/" in token.text or token.text.endswith(".json"):
            files = [place.path for subject in self.subjects(token, "file") for place in subject.places]
            return [locale_of(files[0])] if len(files) == 1 and locale_of(files[0]) else []
        if not re.fullmatch(r"[a-zA-Z]{2}([_-]\w{2,12})?", token.text) or (token.kind == "quote" and not token.is_code):
            return []
        is_a_word = token.is_filler or token.text.lower() in _LOCALES_THAT_ARE_WORDS or bool(token.cues)
        return translations.locales_of(token.text) if not is_a_word or self._is_set_off(token) else []

    def _is_set_off(self, token: Token) -> bool:
        """`DE`, `(de)` and `de: "Ja"`, but not the last word of `Please add it: "Yes"`."""
        if token.text.isupper() or token.is_code:
            return token.text not in ("ID", "PR") and not self.text.isupper()
        before = self.tokens[max(token.at - 1, 0) : token.at]
        after = self.tokens[token.at + 1 : token.at + 2]
        opens = all(one.kind in ("mark", "quote") or one.text in "-*" or one.has("and", "at", "for") for one in before)
        is_label = any(one.text in (":", ")") or one.has("arrow") for one in after)
        is_named = has(before, "translation", "tongue") and all(one.kind == "mark" or one.has("to") for one in after)
        return (opens and is_label) or is_named


def _region_of(locale: str) -> str:
    return re.split("[_-]", locale.lower())[-1] if len(locale) > 3 else "none"
