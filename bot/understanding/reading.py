"""A whole request: the operations in it, or why it needs a question."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bot.core import limits
from bot.core.language import Language
from bot.core.notes import Note, Place, note
from bot.core.outcomes import MOST_OPTIONS, Option, Question
from bot.edits.operations import Operation, stored
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import mentions_in, stack_frames
from bot.understanding.bare_texts import with_quotes
from bot.understanding.configuring import read_config
from bot.understanding.leftovers import unread_orders, unread_parts
from bot.understanding.overreach import asks_for_more
from bot.understanding.pointing import read_pointing
from bot.understanding.refusing import deletions, refuse_forbidden_paths, refuse_secrets
from bot.understanding.renaming import read_renames
from bot.understanding.replacing import read_replacements
from bot.understanding.request import Request, UnclearError
from bot.understanding.routing import read_middleware
from bot.understanding.tokens import ARROWS, VERBS, cues_of, has
from bot.understanding.translating import read_translations
from bot.understanding.validating import read_rules

_WH_QUESTION = re.compile(
    r"(?:^|[.!?:,\n] *|\b(?:op|in|van|uit|met|on|from|auf|en|and|und) )(waar(?:om|door|vandaan)?|wat|wie"
    r"|hoe\w*|welke?|wanneer|wh(?:at|ere|o|y|ich)|how|wo(?:her|durch)?|welche\w*|wer|warum|wann)\b"
    r"(?! (?:about|dacht je van|vind je van|wäre es mit|wär's mit) x\b)[^.!?\n]*(?:\?|$)",  # those suggest a text
    re.IGNORECASE,
)
_ENDS_IN_A_TEXT = re.compile(r"\bx\b.*, (\w+) (\w+ ){1,4}x\b( \w+)?\W*$")  # `…ziet "A", maak daar "B" van`
# The readers that need the least doubt go first, and each leaves the next what it has not used.
_READERS: tuple[Callable[[Request], Iterator[list[Operation]]], ...] = (
    read_middleware,
    read_config,
    read_renames,
    read_translations,
    read_replacements,
    read_pointing,
    read_rules,
)


class Reading(NamedTuple):
    operations: list[Operation]
    remarks: list[Note]
    question: Question | None
    is_partial: bool = False  # some of it is beyond the exact operations


def asks_a_question(text: str) -> bool:
    """Who, what, where, or a pasted error: never a change, whatever else it holds."""
    own_words = "".join(
        m.text if m.kind == "mark" else " " + (m.text if m.kind == "word" else "x") for m in mentions_in(text)
    ).strip()
    opening = re.match(r"\W*(?:(?:hoi|hi|hey|hallo|hello)\W+)?(\w+)", own_words.lower())
    is_an_order = (opening and cues_of(opening[1]) & set(VERBS)) or any(f" {arrow} " in text for arrow in ARROWS[:-1])
    if (ending := _ENDS_IN_A_TEXT.search(own_words[-400:])) and cues_of(ending[1].lower()) & {"change", "may"}:
        return False
    return bool(
        (_WH_QUESTION.search(own_words) and not is_an_order) or (next(stack_frames(text), None) and not is_an_order)
    )


def asks_for_change(text: str, language: Language, codebase: Codebase) -> bool:
    """For a request in which no exact operation was found."""
    request = Request(text[:4000], language, codebase)
    return any(request.orders()) or (
        has(request.tokens, "should", "instead", "rename", "arrow") and not text.rstrip().endswith("?")
    )


def read_request(
    text: str, language: Language, codebase: Codebase, scope: Place | None = None, seen: Sequence[str] = ()
) -> Reading:
    """Raises RefusedError for a request that no answer could make acceptable."""
    request = Request(with_quotes(text, codebase), language, codebase, scope, seen)
    if len(request.tokens) > limits.EXACT_REQUEST_WORDS:
        refuse_secrets(request)
        return Reading([], [], None)
    refuse_forbidden_paths(request)
    refuse_secrets(request)
    operations: list[Operation] = []
    for reader in _READERS:
        if reader is read_rules and (operations or request.doubts) and not unread_orders(request):
            break
        with request.one_part():
            for found in reader(request):
                operations += found
    operations = list(dict.fromkeys(operations or ([] if request.doubts else deletions(request))))
    if asks_for_more(request, operations):
        return Reading([], [], None)
    is_begun = operations or any(doubt.choices for doubt in request.doubts)
    unread = unread_parts(request) if is_begun else []
    points = [question_of(doubt) for doubt in request.doubts]
    if unread:
        parts = list(dict.fromkeys(request.source_of(tokens)[:200] for tokens in unread))[:3]
        points.append(Question([note("part_not_understood", parts=parts)], [Option(note("option_without"), [], [])]))
    if not points:
        return Reading(operations, request.remarks, None)
    return Reading([], [], Question(points[0].notes, points[0].options, stored(operations), points[1:]), bool(unread))


def question_of(doubt: UnclearError) -> Question:
    options = [
        Option(choice.label, list(filter(None, choice.paths)), stored(choice.operations)) for choice in doubt.choices
    ]
    more = [note("more_options", count=len(options), shown=MOST_OPTIONS)] if len(options) > MOST_OPTIONS else []
    return Question(doubt.notes + more, options)
