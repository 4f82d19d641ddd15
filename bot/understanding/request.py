"""A request on one commit: its tokens, what they name there, and how much of it has been read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from bot.core.language import COMMON_WORDS, Language
from bot.core.notes import Note, Place
from bot.edits.operations import Operation
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import Mention
from bot.retrieval.pictures import recognise
from bot.retrieval.subjects import Subject
from bot.retrieval.words import FILLER, plain_words, stem
from bot.understanding.tokens import ARROWS, VERBS, Token, has, tokenise, without_politeness

_ALSO_WORDS = ("id", "no", "it", "is", "ok", "pr")  # locales, but more often not


def _region_of(locale: str) -> str:
    return re.split("[_-]", locale.lower())[-1] if len(locale) > 3 else ""


@dataclass
class Choice:
    label: Note
    paths: list[str]
    operations: list[Operation]


class UnclearError(Exception):
    """The request needs a question before it can be a diff."""

    def __init__(self, *notes: Note, choices: list[Choice] | None = None) -> None:
        super().__init__(*notes)
        self.notes, self.choices = list(notes), choices or []


class Request:
    def __init__(
        self, text: str, language: Language, codebase: Codebase, scope: Place | None = None, seen: Sequence[str] = ()
    ) -> None:
        """`scope` is where an inline comment was written. `seen` is the text of the request's screenshots."""
        self.picture = recognise(seen, codebase)
        self.text, self.language, self.codebase, self.scope = text, language, codebase, scope
        self.graph = codebase.graph
        self.remarks: list[Note] = []
        self.doubts: list[UnclearError] = []
        self.present: set[str] = set()  # the values that the settings which it changes have now
        self.tokens = tokenise(text)
        self._subjects: dict[int, list[Subject]] = {}
        self._clauses = {number: list(run) for number, run in groupby(self.tokens, lambda token: token.clause)}
        self._sentences = {number: list(run) for number, run in groupby(self.tokens, lambda token: token.sentence)}

    @property
    def clauses(self) -> Iterable[list[Token]]:
        return self._clauses.values()

    @contextmanager
    def one_part(self) -> Iterator[None]:
        """A doubt about one part of a request must not hide the other parts."""
        try:
            yield
        except UnclearError as doubt:
            self.doubts.append(doubt)

    def before(self, token: Token, count: int) -> list[Token]:
        return self.tokens[max(token.at - count, 0) : token.at]

    def after(self, token: Token, count: int) -> list[Token]:
        return self.tokens[token.at + 1 : token.at + 1 + count]

    def between(self, first: Token, second: Token) -> list[Token]:
        return self.tokens[first.at + 1 : second.at]

    def clause_of(self, token: Token) -> list[Token]:
        return self._clauses[token.clause]

    def sentence_of(self, token: Token) -> list[Token]:
        return self._sentences[token.sentence]

    def near(self, token: Token, before: int, after: int) -> list[Token]:
        return [
            other for other in self.before(token, before) + self.after(token, after) if other.clause == token.clause
        ]

    def unused(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds and not token.is_used]

    def use(self, *tokens: Token) -> None:
        for token in tokens:
            token.is_used = True

    def source_of(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end].strip(" ,;\n")

    def is_excluded(self, token: Token) -> bool:
        """Whether the token is named only to say that it must be left alone."""
        clause = self.clause_of(token)
        leading = [other for other in self.near(token, 4, 0) if other.kind != "quote"]
        if "except" in clause[0].cues or any(
            "not" in other.cues and all(self.is_filler(word) or word.cues for word in self.between(other, token))
            for other in leading
        ):
            return True
        return token.clause in self._denials and not any(other.is_used and other is not token for other in clause)

    @cached_property
    def _denials(self) -> set[int]:
        """The clauses that say to leave something as it is."""

        def denies(clause: list[Token]) -> bool:
            # In Dutch and German a closing "niet" stands for the whole order: "op het dashboard niet".
            last = [token for token in clause if token.kind != "mark"][-1:]
            is_elliptic = has(clause[:1], "at") and has(last, "not")
            is_wrong = any("right" in token.cues and has(self.near(token, 1, 1), "not") for token in clause)
            is_kept = has(clause, "keep") and not has(clause, "letting") and not is_wrong
            return is_kept or (has(clause, "not") and has(clause, *VERBS, "touch")) or is_elliptic

        def points_back(clause: list[Token]) -> bool:  # "…, die niet." and "…, don't touch that one."
            words = [token for token in clause if token.kind != "mark"]
            is_short = len(words) == 2 and self.is_filler(words[0]) and "not" in words[1].cues
            has_no_object = all(
                self.is_filler(word) or word.cues & {"not", "keep", "touch", "one", *VERBS} for word in words
            )
            is_pronoun = denies(clause) and has_no_object and has(clause, "that")
            return (is_short or is_pronoun) and words[0] is not self.sentence_of(words[0])[0]

        clauses = self._clauses.items()
        return {number for number, one in clauses if denies(one)} | {
            number - 1 for number, one in clauses if points_back(one)
        }

    @cached_property
    def files(self) -> list[str]:
        """The files that the request names."""
        subjects = (subject for token in self.tokens for subject in self.subjects(token, "file"))
        return list(dict.fromkeys(place.path for subject in subjects for place in subject.places))

    def wants(self, cue: str) -> bool:
        return any(cue in token.cues and not self.is_excluded(token) for token in self.tokens)

    def subjects(self, token: Token, *kinds: str) -> list[Subject]:
        """What the token names in the repository. A plain word counts next to a word such as "route"."""
        if token.at not in self._subjects:
            found = self.codebase.subjects.named(Mention(token.kind, token.text, token.start, token.end), self.text)
            if not found and token.kind == "word" and token.text.lower() not in COMMON_WORDS[self.language]:
                # "the routes terms and privacy", "die Route mit dem Namen image"
                reach = 4 if has(self.near(token, 1, 0), "and", "naming") else 2
                announced = {kind for kind in ("route", "view") if has(self.near(token, reach, 1), kind)}
                found = (
                    [subject for subject in self.codebase.subjects.meanings(token.text) if subject.kind in announced]
                    if announced
                    else []
                )
            if not found and (compound := re.fullmatch(r"(?i)(.+)-(route|view)", token.text)):
                found = [
                    subject
                    for subject in self.codebase.subjects.meanings(compound[1])
                    if subject.kind == compound[2].lower()
                ]
            self._subjects[token.at] = found
        return [subject for subject in self._subjects[token.at] if not kinds or subject.kind in kinds]

    def is_filler(self, token: Token) -> bool:
        word = token.text.lower()
        return token.kind == "mark" or (
            token.kind == "word" and (word in COMMON_WORDS[self.language] or word in FILLER)
        )

    def meanings(self, token: Token) -> list[dict[str, float]]:
        """For each word in the token, the English terms that it can stand for, the word itself at full confidence."""
        glossary, senses = self.codebase.glossary(self.language), []
        joined = token.text.lower().replace("-", "")  # an "E-Mail-Adresse" is no address
        words = [joined] if "-" in token.text and glossary.knows(joined) else plain_words(token.text)
        for word in words if not self.is_filler(token) else ():
            known = glossary.meanings(word)
            scale = 0.6 if self.language == "en" else 0.95
            senses += [{term: scale * value for term, value in meaning.items()} for meaning in known] or [{}]
            own = senses[-len(known) or -1]
            if self.language != "en":  # "radiostation" is `RadioStation`, though no glossary has it
                parts = (part for cut in range(4, min(len(word) - 3, 20)) for part in (word[:cut], word[cut:]))
                own |= {stem(part): 0.7 for part in parts if stem(part) not in own}
            own[stem(word)] = 1.0
        return senses

    def locales(self, token: Token) -> list[str]:
        """The locales that the token names, in words or by code; a language that the application lacks is its code."""
        translations = self.graph.translations
        if code := token.value_of("language"):
            known = translations.locales_of(code)
            regions = {word.value_of("region") for word in [token, *self.before(token, 2), *self.after(token, 2)]}
            return [locale for locale in known if _region_of(locale) in regions] or known or [code]
        if token.value_of("region") and not any(other.value_of("language") for other in self.tokens):
            known = translations.locales_of(self.language)
            return [locale for locale in known if _region_of(locale) == token.value_of("region")]
        if not token.is_namelike or len(token.text) > 12:
            return []
        if token.kind == "quote" and not token.is_code:
            return []
        is_word = token.text.lower() in COMMON_WORDS[self.language] or token.text.lower() in _ALSO_WORDS
        return translations.locales_of(token.text) if not is_word or self._is_set_off(token) else []

    def _is_set_off(self, token: Token) -> bool:
        """`DE`, `(de)` and `de: "Ja"`, but not the last word of `Please add it: "Yes"`."""
        if token.text.isupper() or token.is_code:
            return token.text not in ("ID", "PR")
        before, after = self.before(token, 1), self.after(token, 1)
        opens = all(one.kind in ("mark", "quote") or one.text in "-*" or has([one], "and", "at") for one in before)
        is_label = any(other.text in (":", "=", ")", *ARROWS) for other in after)
        return (opens and is_label) or (has(before, "translation") and all(one.kind == "mark" for one in after))

    def orders(self) -> Iterator[list[Token]]:
        """The clauses that tell Smid to do something."""
        for clause in self._clauses.values():
            rest = without_politeness(clause)
            is_asked = (
                has(clause[:2], "asking")
                and len(rest) > 1
                and rest[0].text.lower() in ("je", "jij", "u", "you", "du", "ihr")
            )
            is_wished = has(clause, "should") and has(clause, "also")
            is_inquiry = (
                self.sentence_of(clause[0])[-1].text == "?"
                and not is_asked
                and clause[0] is self.sentence_of(clause[0])[0]
            )
            is_added = has(clause[:1], "and") and has(clause, "should", "aside") and not has(clause, "keep")
            if (has(rest if is_asked else rest[:1], *VERBS) or is_wished or is_added) and not is_inquiry:
                yield clause
