"""A comment that carries on from Smid's last word: the answer to its question, or a change to its proposal."""

from msgspec.structs import replace

from bot.core.comments import Command
from bot.core.notes import Place, note
from bot.core.outcomes import Draft, Question
from bot.flows.approving import cancel
from bot.flows.helping import workshop_of
from bot.flows.proposing import Lineage, show
from bot.flows.turn import Turn
from bot.flows.workshop import Workshop
from bot.gitea.client import Json
from bot.intent.amending import amend, as_applied
from bot.intent.mood import asks_a_question
from bot.intent.reading import Reading
from bot.intent.replies import Choice, is_no, is_thanks, is_yes, read_choice, withdraws
from bot.messages.replies import paragraphs
from bot.operations import Operation, merged, restored, stored
from bot.store import proposals
from bot.store.proposals import details_of
from bot.store.tables import Proposal

_LONGEST_ANSWER = 12  # in words; with a mention, anything longer is a new request


def open_proposal(turn: Turn, number: int | None = None) -> Proposal | None:
    standing = [one for one in turn.proposals() if one.state == "open" and number in (None, one.number)]
    own = [one for one in standing if one.asker_id == turn.event.actor.id]
    return next(reversed(own or standing), None)


def still_open(turn: Turn) -> str:
    proposal = open_proposal(turn)
    return turn.voice()("proposal_still_open", number=proposal.number) if proposal else ""


def handle_small_talk(turn: Turn) -> bool:
    """Yes, no and thanks. None of them approves anything."""
    text = turn.text
    is_yes_or_no = is_no(text) or (is_yes(text) and len(text.split()) <= 3)
    proposal = open_proposal(turn) if is_yes_or_no else None
    if proposal and withdraws(text) and proposal.asker_id == turn.event.actor.id:
        cancel(turn, proposal.number)
    elif is_thanks(text):
        turn.say(paragraphs(turn.voice()("welcome"), still_open(turn)))
    elif proposal:
        turn.say(still_open(turn))
    else:
        return False
    return True


def handle_amendment(
    turn: Turn, workshop: Workshop, text: str, scope: Place | None = None, is_asked_for: bool = False
) -> bool:
    """Of the open proposal or, with none, of what Smid's pull request holds."""
    proposal = open_proposal(turn)
    if proposal:
        return _amend(turn, workshop, text, proposal, scope, is_asked_for)
    reading = amendment_of_pull(turn, workshop, text, scope, is_asked_for)
    outcome = workshop.carry_out(reading) if reading else None
    if outcome:
        show(turn, outcome, text, turn.target)
    return outcome is not None


def amendment_of_pull(
    turn: Turn, workshop: Workshop, text: str, scope: Place | None, is_asked_for: bool = False
) -> Reading | None:
    """Only what is new to the branch."""
    pull = turn.target.pull
    if not (pull and turn.target.is_own_pull):
        return None
    with turn.transaction() as (session, _):
        applied = list(map(details_of, proposals.applied_to(session, turn.event.repo_id, pull.number)))
    before = as_applied([one for details in applied for one in restored(details.operations)], workshop.codebase)
    keys = list(dict.fromkeys(key for details in applied for key in details.keys))
    reading = amend(workshop.request(text, scope), before, keys, is_asked_for) if before else None
    if reading is None:
        return None
    question = reading.question and replace(
        reading.question, settled=[one for one in reading.question.settled if one not in stored(before)]
    )
    return Reading([one for one in reading.operations if one not in before], [], question)


def _amend(
    turn: Turn,
    workshop: Workshop,
    text: str,
    proposal: Proposal,
    scope: Place | None = None,
    is_asked_for: bool = False,
) -> bool:
    details = details_of(proposal)
    reading = amend(workshop.request(text, scope), restored(details.operations), details.keys, is_asked_for)
    outcome = workshop.carry_out(reading) if reading else None
    if outcome:
        request = f"{details.request}\n{text}" if isinstance(outcome, Draft) else text
        show(turn, outcome, request, turn.target, Lineage(proposal))
    return outcome is not None


def choice_in(text: str, awaits: Json) -> Choice:
    return read_choice(text, [option["names"] for option in awaits["points"][0]["options"]])


def handle_answer(turn: Turn, awaits: Json, is_addressed: bool) -> bool:
    """The asker's reply to Smid's question. False if, being addressed, it is a new request instead."""
    if is_addressed and (awaits["kind"] == "question" or asks_a_question(turn.text)):
        return False
    turn.is_question = awaits["kind"] == "question"
    text, request, workshop = turn.text, awaits["request"], workshop_of(turn)
    if is_no(text):
        turn.say(paragraphs(turn.voice()("dropped"), still_open(turn)))
        return True
    if awaits["kind"] == "question":
        show(turn, workshop.answer(f"{text}\n{request}"), request, turn.target)
        return True

    amends = open_proposal(turn, awaits["amends"]) if awaits["amends"] else None
    choice = choice_in(text, awaits)
    if choice.picks:
        return _go_on_with(turn, workshop, awaits, choice, amends)
    gives_a_text = bool(workshop.request(text).of_kind("quote"))
    if amends and _amend(turn, workshop, f"{request} {text}", amends, is_asked_for=gives_a_text):
        return True
    if not open_proposal(turn) and handle_amendment(turn, workshop, f"{request} {text}", is_asked_for=gives_a_text):
        return True
    exact = workshop.without_model()
    is_whole = bool(getattr(exact.read(text), "operations", None))
    if is_addressed and (is_whole or len(text.split()) > _LONGEST_ANSWER):
        return False
    together = text if is_whole else f"{request}\n{text}"
    outcome = (exact if is_whole else workshop).respond(together, Command.FIX)
    if isinstance(outcome, Question) and not is_whole:
        if is_addressed:
            return False
        outcome = replace(outcome, notes=[*outcome.notes, note("answer_not_understood", text=text[:100])])
    show(turn, outcome, together, turn.target)
    return True


def _go_on_with(turn: Turn, workshop: Workshop, awaits: Json, choice: Choice, amends: Proposal | None) -> bool:
    point, *later = awaits["points"]
    chosen: list[Operation] = restored([one for pick in choice.picks for one in point["options"][pick]["operations"]])
    if choice.rest:
        reading = amend(workshop.request(choice.rest), chosen, [])
        if not (reading and reading.operations):
            turn.say(paragraphs(point["text"], turn.voice()("answer_not_understood", text=turn.text[:100])), awaits)
            return True
        chosen = reading.operations
    settled = merged(restored(awaits["settled"]), chosen)
    if later:
        turn.say(later[0]["text"], awaits | {"points": later, "settled": stored(settled)})
    else:
        show(turn, workshop.draft(settled), awaits["request"], turn.target, Lineage(amends))
    return True
