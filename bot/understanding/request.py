"""A request as tokens, each marked with the cues that it carries and the clause that it stands in."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from bot.core.language import COMMON_WORDS, Language
from bot.core.notes import Note, Place
from bot.edits.operations import Operation
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import Mention, mentions_in
from bot.retrieval.pictures import recognise
from bot.retrieval.subjects import Subject
from bot.retrieval.words import FILLER, plain_words, stem

ARROWS = ("->", "-->", "=>", "==>", "→", "⇒", "➔", "➜", "⟶", "➡", ">")
VERBS = ("change", "add", "remove", "rename", "wipe")
_LONGEST_PHRASE = 3
_ABBREVIATION = re.compile(r"\b(i\.p\.v|e\.g|z\.B|bijv|max|min)$", re.IGNORECASE)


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


def _region_of(locale: str) -> str:
    return re.split("[_-]", locale.lower())[-1] if len(locale) > 3 else ""


def has(tokens: Iterable[Token], *cues: str) -> bool:
    return any(not token.cues.isdisjoint(cues) for token in tokens)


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
        self.tokens = [Token(*mention, at) for at, mention in enumerate(mentions_in(text))]
        self._subjects: dict[int, list[Subject]] = {}
        self._clauses: dict[int, list[Token]] = {}
        self._sentences: dict[int, list[Token]] = {}
        self._mark_cues()
        self._mark_clauses()

    def _mark_cues(self) -> None:
        for token in self.tokens:
            if token.kind == "mark" and token.text in ARROWS:
                token.cues |= {"arrow", "to"}
            elif token.text in ("__", "trans", "@lang"):
                token.cues |= {"translation", "hardcoded"}
            elif token.text in ("PUT", "DELETE") and not self.text.isupper():
                continue  # a route's method, and no order
            elif token.text == "US":
                token.cues.add("region:us")
            elif token.kind == "word" or (
                token.kind == "name" and re.fullmatch(r"[\w-]+|\w\.\w\.\w", token.text) and "_" not in token.text
            ):
                for size in range(1, _LONGEST_PHRASE + 1):
                    run = self.tokens[token.at : token.at + size]
                    cues = (
                        cues_of("_".join(part.text.lower() for part in run))
                        if all(part.kind in ("word", "name") for part in run)
                        else ()
                    )
                    for part in run:
                        part.cues.update(cues)
                if "-" in token.text and not token.text.islower():  # "Login-Seite", "API-route"
                    first, _, last = token.text.lower().rpartition("-")
                    token.cues.update(
                        cues_of(last) - set(VERBS), (cue for cue in cues_of(first) if cue.startswith("region:"))
                    )
        # "niet meer dan" sets a limit and "in plaats van" compares: neither denies or locates.
        for token in self.tokens:
            if (
                "not" in token.cues
                and has(self.after(token, 3), "longer", "shorter")
                and has(self.after(token, 5), "than")
            ):
                token.cues ^= {"not", "bounding"}
            if "instead" in token.cues:
                token.cues -= {"at", "to", "present"}

    def _mark_clauses(self) -> None:
        sentence = clause = depth = 0
        for token in self.tokens:
            opens_order = "and" in token.cues and has(self._skip_politeness(self.after(token, 8))[:1], *VERBS)
            opens_order = opens_order or (
                "and" in token.cues and self._joins_orders(token, self._clauses.get(clause, []))
            )
            # In 'noem het maar "Opslaan"', "maar" only softens the order.
            is_contrast = "but" in token.cues and all(other.kind != "quote" for other in self.after(token, 1))
            clause += bool(opens_order or is_contrast or "except" in token.cues or token.text == "(")
            depth += token.text == "("
            token.sentence, token.clause, token.is_aside = sentence, clause, depth > 0
            self._clauses.setdefault(clause, []).append(token)
            self._sentences.setdefault(sentence, []).append(token)
            if token.kind == "mark" and token.text in ",;.!?\n)":
                is_stop = token.text in "!?\n;" or (
                    token.text == "."
                    and not self.text[token.end : token.end + 1].strip()
                    and not _ABBREVIATION.search(self.text[max(token.start - 5, 0) : token.start])
                )
                clause, sentence, depth = (
                    clause + 1,
                    sentence + is_stop,
                    0 if is_stop else max(depth - (token.text == ")"), 0),
                )

    def _joins_orders(self, join: Token, earlier: list[Token]) -> bool:
        """`A moet B worden en de titel mag maximaal 80 tekens zijn`: each side has its own verb."""
        later = list(
            takewhile(
                lambda token: token.kind in ("word", "name", "url") and "and" not in token.cues, self.after(join, 8)
            )
        )
        return (
            has(earlier, *VERBS, "should")
            and any(token.kind in ("quote", "number") for token in earlier)
            and has(later[1:], "must", "may")
        )

    @property
    def clauses(self) -> Iterable[list[Token]]:
        return self._clauses.values()

    @staticmethod
    def _skip_politeness(tokens: list[Token]) -> list[Token]:
        first = next(
            (
                at
                for at, token in enumerate(tokens)
                if not token.cues & {"asking", "aside"}
                and token.text not in "-*"
                and token.kind not in ("mark", "number")
            ),
            len(tokens),
        )
        return tokens[first:]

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
            is_kept = has(clause, "keep") and not has(clause, "letting")
            return is_kept or (has(clause, "not") and has(clause, *VERBS, "touch")) or is_elliptic

        def points_back(clause: list[Token]) -> bool:  # "…, die niet."
            words = [token for token in clause if token.kind != "mark"]
            return (
                len(words) == 2
                and self.is_filler(words[0])
                and "not" in words[1].cues
                and words[0] is not self.sentence_of(words[0])[0]
            )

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
        following = self.after(token, 1)
        is_set_off = (
            token.text.isupper() or token.is_code or any(other.text in (":", "=", ")", *ARROWS) for other in following)
        )
        is_word = token.text.lower() in COMMON_WORDS[self.language] or token.text.lower() in (
            "id",
            "no",
            "it",
            "is",
            "ok",
            "pr",
        )
        if token.kind == "quote" and not token.is_code:
            return []
        return (
            translations.locales_of(token.text)
            if not is_word
            or (is_set_off and token.text not in ("ID", "PR"))
            or has(self.before(token, 1), "translation")
            else []
        )

    def orders(self) -> Iterator[list[Token]]:
        """The clauses that tell Smid to do something."""
        for clause in self._clauses.values():
            rest = self._skip_politeness(clause)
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
