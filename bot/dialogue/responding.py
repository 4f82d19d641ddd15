"""What a request comes to, given what went before: an answer, a reply to Smid's question, an amendment or a change."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.core.comments import Command
from bot.core.notes import Note, Place, note
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Question, Refusal
from bot.dialogue.awaited import AwaitedChoice, AwaitedDetail
from bot.dialogue.decision import Respond
from bot.dialogue.workshop import Workshop
from bot.intent.amending import amend, as_applied, is_follow_up
from bot.intent.mood import asks_a_question
from bot.intent.reading import Reading
from bot.intent.replies import Choice, is_no
from bot.operations import Operation, merged, restored, stored
from bot.proposals.records import Details
from bot.retrieval.codebase import Codebase

LONGEST_ANSWER = 12  # in words; with a mention, anything longer is a new request


class Basis(NamedTuple):
    """The work that a follow-up may change: a standing proposal, or what Smid's pull request holds."""

    operations: list[Operation]
    keys: list[str]
    request: str = ""
    proposal: int | None = None


class Asked(NamedTuple):
    text: str
    basis: Basis | None = None
    earlier: str = ""  # what the conversation was about
    line: Place | None = None  # where an inline comment was written


class Shown(NamedTuple):
    outcome: Answer | ChangeOutcome
    request: str
    amends: int | None = None


class AskedAgain(NamedTuple):
    """The first point of `awaited` is put to the asker."""

    awaited: AwaitedChoice
    remark: Note | None = None


class Declined(NamedTuple):
    """A follow-up that leaves the proposal as it is."""

    why: Note


Response = Shown | AskedAgain | Declined


def basis_of_proposal(details: Details, number: int) -> Basis:
    return Basis(restored(details.operations), details.keys, details.request, number)


def basis_of_pull(applied: list[Details], codebase: Codebase) -> Basis:
    operations = [operation for details in applied for operation in restored(details.operations)]
    keys = dict.fromkeys(key for details in applied for key in details.keys)
    return Basis(as_applied(operations, codebase), list(keys))


def respond(workshop: Workshop, decision: Respond, asked: Asked) -> Response:
    awaited, text = decision.awaited, asked.text
    if isinstance(awaited, AwaitedDetail):
        return Shown(workshop.answer(f"{text}\n{awaited.request}"), awaited.request)
    if awaited and (response := _reply_to(workshop, awaited, asked, decision.is_addressed)):
        return response
    is_question = decision.command is Command.ASK or asks_a_question(text)
    if not is_question and (response := _amendment(workshop, asked)):
        return response
    outcome = workshop.respond(text, decision.command, asked.earlier, asked.line)
    is_beyond = isinstance(outcome, Answer) or (isinstance(outcome, Question) and outcome.is_beyond)
    if is_beyond and asked.basis and not (is_question or workshop.helper) and is_follow_up(workshop.request(text)):
        return Declined(note("amendment_not_understood"))
    return Shown(outcome, text)


def reads_as_correction(workshop: Workshop, asked: Asked) -> bool:
    """Whether a comment with no mention is about changing Smid's work, and no talk among colleagues."""
    if asks_a_question(asked.text) or is_no(asked.text):
        return False
    reading = workshop.read(asked.text, asked.line)
    if isinstance(reading, Refusal):
        return False
    if reading.operations or (reading.question and reading.question.options) or amended(workshop, asked):
        return True
    request = workshop.request(asked.text)
    if asked.line:
        return workshop.is_an_order(asked.text)
    return request.wants("rather") and bool(request.of_kind("quote", "number"))


def amended(workshop: Workshop, asked: Asked, is_asked_for: bool = False) -> Reading | None:
    """The basis with the follow-up worked in. Of a pull request, only what is new to its branch."""
    basis = asked.basis
    if basis is None or not basis.operations:
        return None
    reading = amend(workshop.request(asked.text, asked.line), basis.operations, basis.keys, is_asked_for)
    if reading is None or basis.proposal is not None:
        return reading
    question, held = reading.question, stored(basis.operations)
    if question:
        question = replace(question, settled=[one for one in question.settled if one not in held])
    return Reading([one for one in reading.operations if one not in basis.operations], [], question)


def _amendment(workshop: Workshop, asked: Asked, is_asked_for: bool = False) -> Response | None:
    reading, basis = amended(workshop, asked, is_asked_for), asked.basis
    outcome = workshop.carry_out(reading) if reading else None
    if outcome is None or basis is None:
        return None
    if not isinstance(outcome, Draft) or basis.proposal is None:
        return Shown(outcome, asked.text, basis.proposal)
    before = workshop.draft(basis.operations)
    if isinstance(before, Draft) and before.changes == outcome.changes:
        return Declined(note("amendment_changes_nothing"))
    return Shown(outcome, f"{basis.request}\n{asked.text}", basis.proposal)


def _reply_to(workshop: Workshop, awaited: AwaitedChoice, asked: Asked, is_addressed: bool) -> Response | None:
    """Go on with the reply to Smid's question. None if, being addressed, it is a new request instead."""
    text, basis = asked.text, asked.basis
    amends = awaited.amends if basis and basis.proposal == awaited.amends else None
    choice = awaited.choice_in(text)
    if choice.picks:
        return _go_on_with(workshop, awaited, choice, text, amends)
    if basis and basis.proposal == amends:
        together = asked._replace(text=f"{awaited.request} {text}")
        if response := _amendment(workshop, together, is_asked_for=bool(workshop.request(text).of_kind("quote"))):
            return response
    exact = workshop.without_model()
    if exact.is_exact(text):
        return None if is_addressed else Shown(exact.respond(text, Command.FIX), text)
    if is_addressed and len(text.split()) > LONGEST_ANSWER:
        return None
    request = f"{awaited.request}\n{text}"
    outcome = workshop.respond(request, Command.FIX)
    if not isinstance(outcome, Question):
        return Shown(outcome, request)
    if is_addressed:
        return None
    return Shown(replace(outcome, notes=[*outcome.notes, note("answer_not_understood", text=text[:100])]), request)


def _go_on_with(workshop: Workshop, awaited: AwaitedChoice, choice: Choice, text: str, amends: int | None) -> Response:
    point, *later = awaited.points
    chosen = restored([one for pick in choice.picks for one in point.options[pick].operations])
    if choice.rest:
        reading = amend(workshop.request(choice.rest), chosen, [])
        if not (reading and reading.operations):
            return AskedAgain(awaited, note("answer_not_understood", text=text[:100]))
        chosen = reading.operations
    settled = merged(restored(awaited.settled), chosen)
    if later:
        return AskedAgain(replace(awaited, points=later, settled=stored(settled)))
    return Shown(workshop.draft(settled), awaited.request, amends)
