"""A question or a change asked for in a thread."""

import re

from msgspec.structs import replace
from sqlalchemy.orm import Session

from bot.core.comments import read_comment
from bot.core.notes import Place, RefusedError, note
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Question
from bot.dialogue.awaited import AwaitedChoice
from bot.dialogue.decision import Respond
from bot.dialogue.responding import Asked, AskedAgain, Basis, Declined, Shown, basis_of_proposal, basis_of_pull, respond
from bot.dialogue.workshop import Workshop
from bot.flows.admitting import require_code_access
from bot.flows.attachments import with_attachments
from bot.flows.helping import workshop_of
from bot.flows.inline import place_of_reply
from bot.flows.proposing import Lineage, show
from bot.flows.sources import ISSUE, text_of, words_digest
from bot.flows.turn import Reply, Turn
from bot.intent.mood import asks_a_question
from bot.intent.reading import Reading
from bot.laravel.pages import name_at
from bot.messages.replies import paragraphs
from bot.operations import ReplaceText, SetTranslation, restored
from bot.proposals import records
from bot.store.tables import Job
from bot.store.threads import ThreadLog

_POINTS_AT_THE_ISSUE = re.compile(
    r"[^\"“„`/.\d]{0,50}\b(dit|deze|hier\w*|bovenstaande|issue|this|it|above|das|dies\w*|oben)\b[^\"“„`/\d]{0,30}"
    r"|\W*+\w++\W*",
    re.IGNORECASE,
)


def handle_request(turn: Turn, decision: Respond, line: Place | None = None) -> None:
    # Someone who may not read the code may still ask for a change of wording.
    is_wording_only = turn.can_read is False and not decision.is_question
    if not is_wording_only:
        require_code_access(turn)
    turn.is_question = decision.is_question
    text = with_attachments(turn)
    workshop = workshop_of(turn).without_model() if is_wording_only else workshop_of(turn)
    if decision.steers and not workshop.is_exact(text):
        _steer(turn, decision.steers)
        return
    if isinstance(decision.awaited, AwaitedChoice):
        turn.sources = decision.awaited.sources | turn.sources
    asked = Asked(text, basis_of(turn, decision.proposal), line=line or place_of_reply(turn))
    match respond(workshop, decision, _in_context(turn, workshop, asked)):
        case Declined(why):
            turn.say_and_remind(turn.voice().say(why))
        case AskedAgain(awaited, remark):
            turn.say(paragraphs(awaited.points[0].text, turn.voice().say(remark) if remark else ""), awaited)
        case Shown(outcome, request, amends):
            if is_wording_only and not _is_about_wording(outcome):
                raise RefusedError(note("no_code_access"))
            lineage = Lineage(turn.standing_proposal(amends) if amends else None)
            show(turn, _with_index_remark(turn, workshop, outcome), request, turn.target, lineage)


def basis_of(turn: Turn, number: int | None) -> Basis | None:
    """The proposal with this number or, with none, what Smid's own pull request holds."""
    if number is not None and (proposal := turn.standing_proposal(number)):
        return basis_of_proposal(records.details_of(proposal), proposal.number)
    target = turn.target
    if not (target.pull and target.is_own_pull):
        return None
    with turn.transaction() as (session, _):
        applied = records.applied_to(session, turn.event.repo_id, target.pull.number)
    return basis_of_pull(list(map(records.details_of, applied)), turn.checkout.codebase(target.commit))


def issue_text(turn: Turn) -> str:
    """The issue's own words, which from here on are a source of the request."""
    written, name = text_of(turn.remote.issue(turn.event.thread)), turn.services.bot.login
    turn.sources = {ISSUE: words_digest(written, name)} | turn.sources
    return read_comment(written, name, with_commands=False).text


def _in_context(turn: Turn, workshop: Workshop, asked: Asked) -> Asked:
    """The request with what "this" in it stands for: the issue, the line, or the thread's last request."""
    text = asked.text
    earlier = turn.requests[0].data["text"] if turn.requests else turn.event.title
    if earlier in text or turn.event.kind == "edited":
        earlier = ""
    if asked.line and asks_a_question(text):
        return asked._replace(text=f"{text}\n`{name_at(workshop.codebase.graph, asked.line)}`")
    if earlier and not turn.event.is_pull and not turn.requests and _POINTS_AT_THE_ISSUE.fullmatch(text):
        own = workshop.read(text)
        is_empty = not (isinstance(own, Reading) and (own.operations or own.question))
        if is_empty and not asks_a_question(text):
            return asked._replace(text=issue_text(turn))
        if is_empty and len(text.split()) <= 5:
            return asked._replace(text=f"{text}\n{issue_text(turn)}")
    return asked._replace(earlier=earlier)


def _is_about_wording(outcome: Answer | ChangeOutcome) -> bool:
    if isinstance(outcome, Draft):
        stored = outcome.operations
    elif isinstance(outcome, Question):
        offered = [one for point in (outcome, *outcome.later) for option in point.options for one in option.operations]
        stored = outcome.settled + offered
    else:
        return False
    return bool(stored) and all(isinstance(one, ReplaceText | SetTranslation) for one in restored(stored))


def _steer(turn: Turn, job_id: int) -> None:
    def decide(session: Session) -> Reply:
        thread = ThreadLog(session, turn.event.repo_id, turn.event.thread)
        thread.add(session.get_one(Job, job_id), "model", {"kind": "steer", "text": turn.text})
        return Reply(turn.voice()("steered"))

    turn.reply(decide)


def _with_index_remark(turn: Turn, workshop: Workshop, outcome: Answer | ChangeOutcome) -> Answer | ChangeOutcome:
    if not isinstance(outcome, Answer) or outcome.facts:
        return outcome
    semantic = workshop.codebase.semantic
    if not semantic or semantic.is_ready or turn.services.database.value(f"index:{turn.event.repo_id}").get("faults"):
        return outcome
    return replace(outcome, remarks=[*outcome.remarks, note("index_filling")])
