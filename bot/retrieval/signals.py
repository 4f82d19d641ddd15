"""The numbers that say how well each file fits a request."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.core.language import Language
from bot.retrieval.clues import Evidence, gather
from bot.retrieval.codebase import Codebase
from bot.retrieval.lexical import FIELDS, Hits, LexicalIndex, Scores
from bot.retrieval.neighbours import Neighbours
from bot.retrieval.query import Concept, concepts_of, focus_of
from bot.retrieval.semantic import Similarity
from bot.retrieval.words import stem
from bot.source.selection import is_test, locale_of

_KINDS = {
    "docs": r"\.(md|txt|rst)$|(^|/)docs?/|LICENSE",
    "data": r"\.(json|ya?ml|xml|toml|neon|sql|dist|stub)$|(^|/)\.|(^|/)[^./]+$|^public/",
    "database": r"(?i)(^|/)(migrations|seeders|seeds|factories)/",
    "config": r"(?i)(^|/)config/",
    "routes": r"(?i)(^|/)routes/",
    "style": r"\.(s?css|less|sass)$",
    "template": r"\.(blade\.php|html|twig)$",
    "script": r"\.([jt]sx?|vue|mjs)$",
    "controller": r"Controllers?/",
    "contract": r"Interface\.php$|/Contracts/|/(Events|Exceptions|Resources|Transformers)/\w+\.php$",
    "command": r"/Commands?/",
    "action": r"/(Jobs|Listeners|Actions|Services)/",
    "guard": r"/(Middleware|Rules|Policies)/",
    "model": r"/Models?/",
    "request": r"/Requests/",
    "mail": r"/(Mail|Notifications)/",
    "provider": r"Provider\.php$",
}
KINDS = ("test", "lang", *_KINDS, "code")
_TINY = 1e-6
_LEADERS = 150
CLUE_KINDS = ("trace", "named", "linked", "quoted")
_LOOKS = re.compile(
    r"(?i)\b(css|styl\w*|spacing|margin|padding|colou?r\w*|font|layout|align\w*|mobile|overflow|width|dark|design|hover|scroll\w*)\b"
)
_SCREEN = re.compile(
    r"(?i)\b(ui|button|knop|form|formulier|page|pagina|view|modal|label|icon|menu|display\w*|show\w*|click\w*|js|javascript)\b"
)
_SETTING = re.compile(
    r"(?i)[ck]onfig|\benv\b|instel|\bstel\b|einstell|\bstelle\b|\boption|default|standaard|\bset\b|invul|\bvul\b|eintrag|\btrage\b"
)


@lru_cache(maxsize=1 << 17)
def kind_of(path: str) -> int:
    if is_test(path) or locale_of(path):
        return KINDS.index("test" if is_test(path) else "lang")
    return KINDS.index(next((kind for kind, pattern in _KINDS.items() if re.search(pattern, path)), "code"))


_FOLDER, _NAME, _BODY, _DEFINITIONS = range(len(FIELDS))


class Signals(NamedTuple):
    columns: dict[str, Scores]  # each has a number of about 0 to 1 for every file
    concepts: list[Concept]
    matches: Scores  # by concept, field and file
    hits: Hits  # `which` is the concept
    similarity: Similarity | None
    evidence: Evidence


class _Shape:
    """What is true of the files whatever is asked."""

    def __init__(self, lexical: LexicalIndex) -> None:
        folders: dict[str, int] = {}
        self.kinds = np.array([kind_of(path) for path in lexical.paths], np.intp)
        self.folders = np.array(
            [folders.setdefault(path.rpartition("/")[0], len(folders)) for path in lexical.paths], np.intp
        )
        self.columns = {f"is_{kind}": (self.kinds == number).astype(np.float32) for number, kind in enumerate(KINDS)}
        self.columns["size"] = np.log1p(lexical.postings.lengths[lexical.first_rows + _BODY], dtype=np.float32) / 8
        self.name_lengths = np.maximum(lexical.postings.lengths[lexical.first_rows + _NAME], 1)
        self.is_code = (self.kinds > KINDS.index("data")).astype(np.float32)

    def share_of_kind(self, scores: Scores) -> Scores:
        return np.asarray(np.bincount(self.kinds, scores) / max(float(scores.sum()), _TINY), np.float32)[self.kinds]


def _relative(scores: NDArray[np.floating]) -> Scores:
    return np.asarray(scores / max(float(scores.max()), _TINY), np.float32)


def _rank(scores: NDArray[np.floating]) -> Scores:
    """1 for the best file, falling to 0 for those far behind."""
    leaders = np.sort(scores)[-_LEADERS:]
    return (1 - np.log1p(len(leaders) - np.searchsorted(leaders, scores, "right")) / 5).astype(np.float32)


def measure(text: str, language: Language, codebase: Codebase, with_clues: bool = True) -> Signals:
    history, lexical = codebase.history, codebase.lexical
    shape = codebase.part("shape", lambda _: _Shape(lexical))
    concepts = concepts_of(text, language, lexical, codebase.glossary(language))
    terms = _Terms(concepts, lexical)
    columns, matches = _wording(terms, concepts, lexical, shape)
    lexical_fit = columns["body"] + columns["chunk"] + columns["path"]

    # A word such as "flicker" may be in no file, and yet in the message of the commit that last mended it.
    only_past = [
        number
        for one in concepts
        if not one.terms and (number := lexical.vocabulary.numbers.get(stem(one.word.lower())))
    ]
    past = _relative(
        history.similar(
            terms.numbers + only_past, np.r_[terms.confidences * terms.emphasis[terms.owners], [1] * len(only_past)]
        )
    )
    columns |= shape.columns | {
        "past_messages": np.sqrt(past),
        "past_folder": _relative(np.bincount(shape.folders, past) / np.sqrt(np.bincount(shape.folders)))[shape.folders],
        "past_kind": shape.share_of_kind(past),
        "changed_lately": _relative(history.recent),
        "changed_often": _relative(history.settled),
        "changed_kind": shape.share_of_kind(history.settled),
        "style_asked": shape.columns["is_style"] * bool(_LOOKS.search(text)),
        "screen_asked": (shape.columns["is_template"] + shape.columns["is_script"]) * bool(_SCREEN.search(text)),
        "config_asked": shape.columns["is_config"] * bool(_SETTING.search(focus_of(text))),
    }

    evidence = gather(text if with_clues else "", language, codebase)
    columns |= {kind: np.zeros(len(lexical.paths), np.float32) for kind in CLUE_KINDS}
    for clue in reversed(evidence.clues):
        if clue.place.path in lexical.positions:
            columns[clue.kind][lexical.positions[clue.place.path]] = clue.strength

    similarity = codebase.similarity(text)
    fit = lexical_fit / 2
    if similarity:
        for name, scores in (("card", similarity.whole), ("best_card", similarity.best)):
            columns[name] = 1 + (scores - scores.max()) / max(4 * float(scores.std()), _TINY)
        columns["card_and_chunk"] = (columns["best_card"].clip(0) * columns["chunk"]).astype(np.float32)
        columns["card_rank"] = _rank(similarity.best)
        fit += columns["best_card"]
    if codebase.engines.uses_graph:
        neighbours = codebase.part("neighbours", lambda earlier: Neighbours(codebase.graph, lexical.positions, earlier))
        seeds = np.exp(4 * (fit - fit.max()))
        columns["used_by_matches"] = _relative(neighbours.downward(seeds * shape.is_code))
        columns["uses_matches"] = _relative(neighbours.upward(seeds))
        columns["used"] = (np.log1p(neighbours.users) / 4).astype(np.float32)
    hits = terms.hits._replace(which=terms.owners[terms.hits.which])
    return Signals(columns, concepts, matches, hits, similarity, evidence)


class _Terms:
    """The terms of all concepts in one list."""

    def __init__(self, concepts: list[Concept], lexical: LexicalIndex) -> None:
        listed = [term for concept in concepts for term in concept.terms]
        self.numbers = [lexical.vocabulary.numbers[term] for term in listed]
        self.hits = lexical.postings.hits(self.numbers)
        self.owners = np.array([at for at, concept in enumerate(concepts) for _ in concept.terms], np.intp)
        self.confidences = np.array([value for concept in concepts for value in concept.terms.values()], np.float32)
        self.emphasis = np.array([1.0 if concept.is_focal else 0.5 for concept in concepts], np.float32)
        rarities = np.array([lexical.rarity(term) for term in listed], np.float32)
        shares = self.confidences**2
        self.usual = np.bincount(self.owners, rarities * shares, len(concepts)) / np.maximum(
            np.bincount(self.owners, shares, len(concepts)), _TINY
        )
        # A rare synonym must not outweigh the usual word.
        self.weights = (self.confidences * np.minimum(rarities, self.usual[self.owners] + 1)).astype(np.float32)


def _wording(
    terms: _Terms, concepts: list[Concept], lexical: LexicalIndex, shape: _Shape
) -> tuple[dict[str, Scores], Scores]:
    count, depth = len(lexical.paths), len(FIELDS)
    which, rows, _, strengths = terms.hits
    fields, values, owners = lexical.field_of_row[rows], terms.weights[which] * strengths, terms.owners[which]
    in_chunk = fields == depth
    by_chunk = np.bincount(rows, values * terms.emphasis[owners] * in_chunk, lexical.postings.row_count)
    best_chunk = np.maximum.reduceat(by_chunk, lexical.first_rows).astype(np.float32)
    # A concept counts once, by the best of its terms.
    flat = np.zeros(len(concepts) * depth * count, np.float32)
    np.maximum.at(flat, ((owners * depth + fields) * count + lexical.file_of_row[rows])[~in_chunk], values[~in_chunk])
    matches = flat.reshape(len(concepts), depth, count)

    def weighted(weights: NDArray[np.floating], scores: NDArray[Any]) -> Scores:
        total: Scores = np.einsum("c,cn->n", weights.astype(np.float32), scores)
        return total

    in_body, in_path = matches[:, _BODY], np.maximum(matches[:, _FOLDER], matches[:, _NAME])
    body, importance = weighted(terms.emphasis, in_body), terms.usual * terms.emphasis
    names = np.array([concept.is_name for concept in concepts], np.float32)
    columns = {
        "body": _relative(body),
        "chunk": _relative(best_chunk),
        "path": _relative(weighted(terms.emphasis, in_path)),
        "definitions": _relative(weighted(terms.emphasis, matches[:, _DEFINITIONS])),
        "body_strength": body / 10,
        "chunk_strength": best_chunk / 10,
        "coverage": weighted(importance / max(importance.sum(), _TINY), in_body + in_path > 0),
        "name_share": np.minimum((matches[:, _NAME] > 0).sum(axis=0) / shape.name_lengths, 1).astype(np.float32),
        "identifiers": np.minimum(weighted(names, in_body + matches[:, _DEFINITIONS]) / 8, 1.5),
        "first_word": (in_path[:1] > 0).sum(axis=0).astype(np.float32),
    }
    fit = (columns["body"] + columns["chunk"] + columns["path"]) * (1 + shape.is_code)
    columns["rank"] = _rank(fit)
    return columns, matches
