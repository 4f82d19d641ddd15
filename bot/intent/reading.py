"""A whole request: the operations in it, or why it needs a question."""

from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from bot.core import limits
from bot.core.notes import Note, RefusedError, note
from bot.core.outcomes import MOST_OPTIONS, Option, Question
from bot.intent.candidates import Candidate
from bot.intent.finders import FINDERS
from bot.intent.gate import unread_parts, veto
from bot.intent.mood import is_order
from bot.intent.refusing import refuse_what_is_forbidden
from bot.intent.request import Request
from bot.intent.scope import places_named
from bot.intent.score import Model, all_features, fitted_model, probabilities
from bot.operations import Operation, merged, stored

T = TypeVar("T")

CERTAIN = 20  # a score beside which doing nothing has no chance
MEANT = 0.5  # the chance that one of a set of rivals is meant, from which Smid asks which
WORTH_OFFERING = 0.04  # of the likeliest rival's chance
MOST_UNREAD_PARTS = 3
MOST_GUESSES = 3  # options for a target that is found by meaning


class Reading(NamedTuple):
    operations: list[Operation]
    remarks: list[Note]
    question: Question | None
    is_partial: bool = False  # some of it is beyond the exact operations


NOTHING = Reading([], [], None)


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float


def read_request(request: Request, model: Model | None = None) -> Reading:
    """Raises RefusedError for a request that no answer could make acceptable."""
    refuse_what_is_forbidden(request)
    return decide(request, candidates_for(request), model or fitted_model())


def candidates_for(request: Request) -> list[Candidate]:
    """What each finder offers, as far as it passes the gate."""
    if request.is_too_long:
        return []
    found = (candidate for finder in FINDERS for candidate in finder.candidates(request))
    return [candidate for candidate in found if veto(request, candidate) is None]


def decide(request: Request, candidates: list[Candidate], model: Model) -> Reading:
    """Take the likeliest candidate for each part of the request, or ask where that is not sure."""
    parts = _parts(request, candidates, model)
    if len(parts) > limits.REPLACEMENTS:
        raise RefusedError(note("too_many_replacements", limit=limits.REPLACEMENTS))
    if not parts:
        return NOTHING
    operations: list[Operation] = []
    remarks: list[Note] = []
    points = []
    for ranked in sorted(parts, key=lambda ranked: ranked[0].candidate.value.at):
        best, chance = ranked[0]
        doubt = best.doubt or _in_another_application(request, best)
        if doubt or chance < model.sure:
            points.append(question_about(ranked, doubt))
        else:
            operations = merged(operations, best.operations)
            remarks += best.remarks
    if operations:  # a part that may not be meant at all must not hold up those that are sure
        points = [_with_way_out(point) for point in points]
    unread = unread_parts(request, [ranked[0].candidate for ranked in parts])
    if unread and (operations or any(point.options for point in points)):
        texts = list(dict.fromkeys(request.source_of(part)[:200] for part in unread))[:MOST_UNREAD_PARTS]
        points.append(Question([note("part_not_understood", parts=texts)], [Option(note("option_without"), [], [])]))
    if not points:
        return Reading(operations, remarks, None)
    return Reading([], [], Question(points[0].notes, points[0].options, stored(operations), points[1:]), bool(unread))


def _with_way_out(point: Question) -> Question:
    if len(point.options) != 1:
        return point
    return replace(point, options=[*point.options, Option(note("option_without"), [], [])])


def _parts(request: Request, candidates: list[Candidate], model: Model) -> list[list[Ranked]]:
    """For each thing that the request asks for, the rivals for it, the likeliest first."""
    scores = {candidate: model.score(all_features(request, candidate)) for candidate in candidates}
    remaining = sorted(candidates, key=lambda candidate: -scores[candidate])
    parts = []
    while remaining and scores[remaining[0]] > -3:
        best = remaining[0]
        rivals = [candidate for candidate in remaining if candidate.slots & best.slots]
        ranked = _ranked(rivals, [scores[candidate] for candidate in rivals])
        if sum(chance for _, chance in ranked) < MEANT:
            break
        parts.append(ranked)
        done = set(best.operations)
        remaining = [
            candidate
            for candidate in remaining
            if candidate not in rivals
            and candidate.value not in best.tokens
            and not _is_a_stray_reading(request, candidate, best, scores)
            and not (done and done.issuperset(candidate.operations))
        ]
    return parts


def _is_a_stray_reading(request: Request, other: Candidate, best: Candidate, scores: dict[Candidate, float]) -> bool:
    """A much weaker reading of the same order, or of the story around it, is no second part."""
    is_own_order = other.value.clause != best.value.clause and is_order(request, request.clause_of(other.value))
    return (best.is_described or other.is_described) and not is_own_order and scores[other] < scores[best] - 1


def _ranked(rivals: list[Candidate], scores: list[float]) -> list[Ranked]:
    """Rivals that come to the same operations count as one, with the score of the best."""
    distinct: dict[object, tuple[Candidate, float]] = {}
    for candidate, score in zip(rivals, scores, strict=True):
        distinct.setdefault(frozenset(candidate.operations), (candidate, score))
    chances = probabilities([score for _, score in distinct.values()])
    return [Ranked(candidate, chance) for (candidate, _), chance in zip(distinct.values(), chances, strict=True)]


def ranked_by_chance[T](rivals: list[T], scores: list[float]) -> list[tuple[T, float]]:
    """Rivals of which one is known to be meant, the likeliest first."""
    chances = probabilities([score - max(scores) + CERTAIN for score in scores])
    return sorted(zip(rivals, chances, strict=True), key=lambda pair: -pair[1])


def question_about(ranked: list[Ranked], doubt: Note | None) -> Question:
    best, best_chance = ranked[0]
    offered = [one for one, chance in ranked if one.operations and chance >= WORTH_OFFERING * best_chance]
    if best.is_described:
        offered = offered[:MOST_GUESSES]
    if doubt and doubt.key == "other_application":
        offered = []
    options = [Option(one.label, list(filter(None, one.names)), stored(one.operations)) for one in offered]
    notes = [doubt or (best.question if len(options) > 1 else note("is_this_meant"))]
    if len(options) > MOST_OPTIONS:
        notes.append(note("more_options", count=len(options), shown=MOST_OPTIONS))
    return Question(notes, options)


def _in_another_application(request: Request, candidate: Candidate) -> Note | None:
    """Routes, views, keys and config are known of one application. The request may name a second one."""
    application = request.graph.application
    if not application.other_roots or all(hasattr(operation, "path") for operation in candidate.operations):
        return None
    for token in request.tokens:
        places = places_named(request, token) if token not in request.spared else []
        if places and not any(application.owns(place.path) for place in places):
            return note("other_application", name=token.text, root=application.root or "/")
    return None


def asks_for_change(request: Request) -> bool:
    """Whether the text orders anything, for a request in which no exact operation was found."""
    return any(
        is_order(request, clause) and not request.sentence_of(clause[0])[0].has("wh") for clause in request.clauses
    )
