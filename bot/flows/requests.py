"""A question or a change asked for in a thread, and the replies that carry it on."""

import re

from msgspec.structs import replace

from bot.core.comments import Command, read_comment
from bot.core.notes import Place, note
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Question
from bot.edits.operations import restored
from bot.flows.attachments import with_attachments
from bot.flows.helping import helper_for
from bot.flows.proposing import Lineage, show
from bot.flows.turn import Turn
from bot.flows.workshop import Workshop
from bot.gitea.client import Json
from bot.gitea.events import shortened
from bot.store.proposals import details_of
from bot.store.tables import Proposal
from bot.understanding.reading import asks_a_question
from bot.understanding.replies import amend, chosen_options, is_no

_POINTS_AT_THE_ISSUE = re.compile(
    r"[^\"“„`/.\d]{0,50}\b(dit|deze|hier\w*|bovenstaande|issue|this|it|above|das|dies\w*|oben)\b[^\"“„`/\d]{0,30}|\W*\w+\W*",
    re.IGNORECASE,
)


def workshop_of(turn: Turn) -> Workshop:
    codebase = turn.checkout.codebase(turn.target.commit)
    return Workshop(
        codebase,
        turn.language,
        turn.services.settings,
        helper_for(turn, codebase),
        turn.job.saved.get("read", {}).get("seen", ()),
    )


def issue_text(turn: Turn) -> str:
    issue = turn.remote.issue(turn.event.thread)
    written = shortened(f"{issue['title']}\n\n{issue['body']}")
    return read_comment(written, turn.services.bot.login, with_commands=False).text


def handle_request(turn: Turn, command: Command, scope: Place | None = None) -> None:
    text = with_attachments(turn)
    if command is Command.ASK or (command is Command.AUTO and asks_a_question(turn.text)):
        turn.is_question = True
    workshop = workshop_of(turn)
    if (
        command is not Command.ASK
        and not scope
        and not asks_a_question(text)
        and _amend(turn, workshop, text, _open_proposal(turn))
    ):
        return
    earlier = turn.requests[0].data["text"] if turn.requests else turn.event.title
    earlier = "" if earlier in text else earlier
    # "@smid kun je dit oppakken?" is about the issue itself.
    if earlier and not turn.event.is_pull and not turn.requests and _POINTS_AT_THE_ISSUE.fullmatch(text):
        own = workshop.read(text)
        is_empty = not (getattr(own, "operations", None) or getattr(own, "question", None))
        if is_empty and (not asks_a_question(text) or len(text.split()) <= 5):
            text, earlier = (f"{text}\n{issue_text(turn)}" if asks_a_question(text) else issue_text(turn)), ""
    if scope and asks_a_question(text):
        text += f"\n{scope.path}:{scope.start}"
    _show(turn, workshop, workshop.respond(text, command, earlier, scope), text)


def _show(
    turn: Turn, workshop: Workshop, outcome: Answer | ChangeOutcome, request: str, amends: Proposal | None = None
) -> None:
    semantic = workshop.codebase.semantic if isinstance(outcome, Answer) and not outcome.facts else None
    if (
        isinstance(outcome, Answer)
        and semantic
        and not semantic.is_ready
        and not turn.services.database.value(f"index:{turn.event.repo_id}").get("faults")
    ):
        outcome = replace(outcome, remarks=[*outcome.remarks, note("index_filling")])
    show(turn, outcome, request, turn.target, Lineage(amends))


def _open_proposal(turn: Turn, number: int | None = None) -> Proposal | None:
    standing = [one for one in turn.proposals() if one.state == "open" and number in (None, one.number)]
    own = [one for one in standing if one.asker_id == turn.event.actor.id]
    return next(reversed(own or standing), None)


def _amend(turn: Turn, workshop: Workshop, text: str, proposal: Proposal | None) -> bool:
    if proposal is None:
        return False
    details = details_of(proposal)
    reading = amend(text, turn.language, workshop.codebase, details.request, restored(details.operations), details.keys)
    outcome = workshop.carry_out(reading) if reading else None
    if outcome:
        _show(turn, workshop, outcome, f"{details.request}\n{text}" if isinstance(outcome, Draft) else text, proposal)
    return outcome is not None


def handle_answer(turn: Turn, awaits: Json, is_addressed: bool) -> bool:
    """The asker's reply to Smid's question. False if, being addressed, it is a new request instead."""
    if is_addressed and (awaits["kind"] == "question" or asks_a_question(turn.text)):
        return False
    turn.is_question = awaits["kind"] == "question"
    text, request, workshop = turn.text, awaits["request"], workshop_of(turn)
    if is_no(text):
        turn.say(turn.voice()("dropped"))
        return True
    if awaits["kind"] == "question":
        _show(turn, workshop, workshop.answer(f"{text}\n{request}"), request)
        return True

    amends = _open_proposal(turn, awaits["amends"]) if awaits["amends"] else None
    point, *later = awaits["points"]
    if picks := chosen_options(text, [option["names"] for option in point["options"]]):
        settled = awaits["settled"] + [
            operation for pick in picks for operation in point["options"][pick]["operations"]
        ]
        if later:
            turn.say(later[0]["text"], awaits | {"points": later, "settled": settled})
        else:
            _show(turn, workshop, workshop.draft(list(dict.fromkeys(restored(settled)))), request, amends)
        return True
    if amends and _amend(turn, workshop, f"{request} {text}", amends):
        return True
    exact = workshop.without_model()
    alone = exact.read(text)
    if is_addressed and (getattr(alone, "operations", None) or len(text.split()) > 12):
        return False
    if getattr(alone, "operations", None):
        _show(turn, workshop, exact.respond(text, Command.FIX), text)
        return True
    together = f"{request}\n{text}"
    outcome = workshop.respond(together, Command.FIX)
    if is_addressed and isinstance(outcome, Question):
        return False
    _show(turn, workshop, outcome, together)
    return True
