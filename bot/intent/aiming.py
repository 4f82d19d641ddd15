"""Which spot in the code a request describes. Every finder of spots weighs its targets here, with the same features."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from bot.core.notes import Place
from bot.intent.candidates import Features
from bot.intent.descriptions import route_terms, terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH, distance_in, read_scope
from bot.intent.words import VERBS, Token
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words, stem
from bot.spots.shapes import Spot

MOST_WEIGHED, MOST_KEPT = 40, 6
MOST_WORDS = 120
NEAR = 4  # lines in which a screen text describes a spot
_PLUMBING = frozenset(
    map(
        stem,
        """app src php vue js ts tsx jsx blade http controller controllers resources views components helper this self
        get make function return new public protected static use web models domains fn query schemas handle invoke
        construct execute data true false null string int array filament livewire providers service page""".split(),
    )
)
# What people call the files that have these words in their paths.
_ALSO_CALLED = {
    "filament": "admin panel backend",
    "widget": "dashboard widget",
    "index": "list overview",
    "tabl": "list overview",
    "resourc": "list overview",
}
# How much a word counts for by the part of a target that has it. It counts for the first such part only.
_PARTS = {"name": 1.0, "file": 1.0, "function": 0.9, "folder": 0.6, "code": 0.6, "texts": 0.4}


class Target(NamedTuple):
    path: str
    line: int
    name: str
    function: str = ""
    code: str = ""
    is_told_by_its_file: bool = True  # False where a file holds many unrelated things

    @classmethod
    def of(cls, path: str, spot: Spot) -> Target:
        return cls(path, spot.line, spot.name, spot.function, spot.code)

    @property
    def label(self) -> str:
        file = self.path.rpartition("/")[2].partition(".")[0]
        return f"{file}: {(self.name or self.function)[:60]}".removesuffix(": ")


class Hit[T](NamedTuple):
    item: T
    target: Target
    features: Features
    terms: frozenset[str]


class _Word(NamedTuple):
    token: Token
    sense: dict[str, float]


@lru_cache(maxsize=1 << 16)
def own_terms(text: str) -> frozenset[str]:
    """The stems of a name's parts."""
    return frozenset(map(stem, plain_words(text))) - _PLUMBING


@lru_cache(maxsize=1 << 16)
def _path_terms(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms of a file's name, and of its folders."""
    *folders, folder, name = f"//{path}".split("/")
    name = name.partition(".")[0]
    if name.lower() in ("index", "show", "form", "create", "edit", "login"):
        name = f"{folder} {name}"
    called = [words for term, words in _ALSO_CALLED.items() if term in terms_in(path.replace("resources/", ""))]
    return own_terms(name) - {"resourc", "tabl", "view", "index"}, own_terms(
        " ".join([*folders, folder, name, *called])
    )


def _rarity(codebase: Codebase) -> dict[str, float]:
    """For the terms of paths: 1 for one that a single file has, and less the more files have it."""

    def build(_: object) -> dict[str, float]:
        paths = codebase.snapshot.files
        counts = Counter(term for path in paths for term in _path_terms(path)[1])
        return {term: 1 - 0.6 * math.log(count) / math.log(len(paths) + 1) for term, count in counts.items()}

    return codebase.part("rarity", build)


class Aim:
    """The words of a request that may describe a target. `taken` are the tokens that say what must happen to it."""

    def __init__(self, request: Request, taken: Set[Token] = frozenset()) -> None:
        self._request, self._codebase = request, request.codebase
        self._words: list[_Word] = []
        self._spared: list[_Word] = []
        rarity, seen = _rarity(request.codebase), set[tuple[str, bool]]()
        for token in request.tokens:
            is_spared = token in request.spared and token.sentence > 0  # an opening "it stays valid for…" tells
            key = token.text.lower(), is_spared
            if token in taken or key in seen or not _may_describe(token) or len(seen) > MOST_WORDS:
                continue
            seen.add(key)
            weight = 0.5 if request.clause_of(token)[0].has("reason") or token.has(*VERBS, "courtesy") else 1.0
            for sense in request.senses(token):
                weighed = {term: weight * value * rarity.get(term, 1) for term, value in sense.items()}
                (self._spared if is_spared else self._words).append(_Word(token, weighed))
        self.said: dict[str, float] = {}  # how sure it is that the request has each term
        for word in self._words:
            for sense in request.senses(word.token):
                for term, value in sense.items():
                    self.said[term] = max(self.said.get(term, 0), value)
        self._spelt = {word.token.text.strip("$()") for word in self._words if word.token.kind != "word"}
        self._spelt |= {word.token.text for word in self._words if not word.token.text[1:].islower()}

    @cached_property
    def _places(self) -> dict[Place, int]:
        return read_scope(self._request, None).places

    @staticmethod
    def names(request: Request, token: Token, name: str) -> bool:
        """Whether the token says a part of this name."""
        terms = own_terms(name)
        return any(sense.get(term, 0) >= MATCH for sense in request.senses(token) for term in terms)

    def share_of(self, terms: Set[str]) -> float:
        """How much of a name the request says."""
        return sum(self.said.get(term, 0) for term in terms) / max(len(terms), 1)

    def best[T](self, items: Iterable[tuple[T, Target, float]], most: int = MOST_KEPT) -> Iterator[Hit[T]]:
        """The items that the request describes best. Each comes with its target, and a head start from other clues."""
        said, named = self.said.keys(), {place.path for place in self._places}

        def roughly(row: tuple[T, Target, float]) -> float:
            _, target, start = row
            file, folder = _path_terms(target.path)
            near = said & (own_terms(target.name) | file | own_terms(target.function))
            far = said & (folder | own_terms(target.code))
            fit = sum(self.said[term] for term in near) + sum(self.said[term] for term in far - near) / 2
            return start + fit + (target.path in named)

        rows = [row for row in heapq.nlargest(MOST_WEIGHED, items, key=roughly) if roughly(row) > 0]
        weighed = [(self._weigh(target), item, target, start) for item, target, start in rows]
        weighed.sort(key=lambda row: -row[0][0] - row[3])
        totals = [row[0][0] + row[3] for row in weighed] + [0]
        for at, ((_, features, terms), item, target, _) in enumerate(weighed[:most]):
            features["aim: behind the best"] = min(totals[0] - totals[at], 3)
            features["aim: is the best"] = totals[at] > totals[1]
            features["aim: lead over the next"] = min(max(totals[at] - totals[1], 0), 1.5)
            yield Hit(item, target, features, terms)

    def _weigh(self, target: Target) -> tuple[float, dict[str, float], frozenset[str]]:
        parts = self._parts_of(target)
        fits, spared = _fits(self._words, parts), _fits(self._spared, parts)
        distance = distance_in(self._places, Place(target.path, target.line, target.line))
        is_spelt = bool(self._spelt & {target.name, target.function, target.label.partition(":")[0]})
        unsaid = sum(self.said.get(term, 0) < MATCH for term in parts["file"])
        features = {
            **{f"aim: {part}": min(fit, 2.5) for part, fit in fits.items()},
            "aim: share of the name": self.share_of(parts["name"]),
            "aim: share of the file's name": self.share_of(parts["file"]),
            "aim: unsaid in the file's name": min(unsaid, 3),
            "aim: nothing of the file": not (fits["file"] or fits["folder"]) and not self.share_of(parts["file"]),
            "aim: neither name nor file": not (fits["name"] or fits["file"] or fits["function"]),
            "aim: share of the telling words": self._share_explained(parts),
            "aim: spared words": spared["name"] + spared["file"] + spared["function"],
            "aim: spelt out": is_spelt,
            "aim: the whole file's name": bool(parts["file"]) and not unsaid,
            "aim: in a named place": distance == 0,
            "aim: near a named place": bool(distance),
            "aim: another place is named": bool(self._places) and distance is None,
            "aim: part of another page": "RelationManager" in target.path,
            "aim: the API, unasked": "api" in parts["folder"] and "api" not in self.said,
            "aim: not the API, as asked": "api" in self.said and not any("api" in terms for terms in parts.values()),
        }
        total = sum(fits[part] * weight for part, weight in _PARTS.items()) + is_spelt + (distance == 0)
        total += features["aim: share of the telling words"] - features["aim: the API, unasked"] / 2
        total += features["aim: share of the name"] / 2 + features["aim: share of the file's name"] / 2 - unsaid / 5
        return total - features["aim: spared words"] / 2, features, frozenset().union(*parts.values())

    def _share_explained(self, parts: dict[str, frozenset[str]]) -> float:
        """Of the words that are in the name of some file, the share that this target has."""
        rarity, terms = _rarity(self._codebase), frozenset[str]().union(*parts.values())
        telling = explained = 0.0
        for word in self._words:
            weight = max((value for term, value in word.sense.items() if term in rarity), default=0)
            telling += weight
            explained += weight * (not terms.isdisjoint(word.sense))
        return explained / telling if telling else 0

    def _parts_of(self, target: Target) -> dict[str, frozenset[str]]:
        codebase = self._codebase
        file, folder = _path_terms(target.path)
        routes = [
            f"{route.uri} {route.name}"
            for route, handler in codebase.graph.routes_by_file.get(target.path, ())
            if handler.start <= target.line <= handler.end
        ]
        addresses = own_terms(" ".join(routes)) if routes else route_terms(codebase, target.path) - _PLUMBING
        facts = codebase.snapshot.facts(target.path)
        shown = [text.value[:120] for text in facts.texts if abs(text.line - target.line) <= NEAR and " " in text.value]
        shown += [ref.name for ref in facts.refs if ref.kind == "key" and abs(ref.line - target.line) <= NEAR]
        also = _ALSO_CALLED["index"] if target.function == "index" else ""
        if not target.is_told_by_its_file:
            file, shown = own_terms(target.name), []
        return {
            "name": own_terms(target.name),
            "file": file,
            "function": own_terms(target.function) - {"index", "tabl", "form"},
            "folder": folder | addresses | own_terms(also),
            "code": own_terms(target.code),
            "texts": own_terms(" ".join(shown)),
        }


def _may_describe(token: Token) -> bool:
    is_grammar = token.has("wish", "please", "the", "a", "pronoun", "not", "and", "at", "to", "every", "also", "only")
    return token.kind not in ("mark", "number") and not token.is_filler and not (is_grammar and len(token.text) < 9)


def _fits(words: list[_Word], parts: dict[str, frozenset[str]]) -> dict[str, float]:
    """How well the words describe each part. Each word counts once, and so does each term."""
    best: dict[tuple[str, str], float] = {}
    for word in words:
        found = [
            (value * _PARTS[part], value, part, term)
            for term, value in word.sense.items()
            for part in [next((part for part, terms in parts.items() if term in terms), "")]
            if part
        ]
        if found:
            _, value, part, term = max(found)
            best[part, term] = max(best.get((part, term), 0), value)
    return {part: sum(value for (its, _), value in best.items() if its == part) for part in _PARTS}
