"""Approving and cancelling a proposal in a thread."""

from sqlalchemy.orm import Session

from bot.core.comments import Command, read_comment
from bot.core.notes import RefusedError, note
from bot.core.outcomes import Draft
from bot.flows.applying import Applied, Applier, StaleError, applied_text
from bot.flows.proposing import Lineage, redraft, show
from bot.flows.sources import present_sources
from bot.flows.turn import Reply, Target, Turn
from bot.intent.replies import withdraws
from bot.messages.replies import paragraphs
from bot.proposals import records
from bot.proposals.approval import Approval, judge, offer_of
from bot.proposals.records import details_of
from bot.proposals.states import APPLIED, STANDING, State, Step, take_step
from bot.store.tables import Job, Proposal


def approve(turn: Turn, number: int | None) -> None:
    begun = [one for one in turn.proposals if one.approval_job_id == turn.job.id]
    proposal = next((one for one in begun if one.state in (State.APPLYING, *APPLIED)), None)
    if proposal is None:
        proposal = _approved(turn, number)
        sources = present_sources(turn, proposal)
        details = details_of(proposal)
        if sources != details.sources or turn.event.comment_id < details.doubted_until:
            _ask_again(turn, proposal, sources)
            return
    try:
        if proposal.state in APPLIED:
            pull = turn.remote.pull(proposal.pull_number)
            applied = Applied(pull, pull.head.sha, pull.head.ref)
        else:
            applied = Applier(turn.services, turn.job, turn.remote, turn.checkout, proposal).run(turn.event.actor)
    except StaleError as stale:
        _redo(turn, proposal, stale.paths)
    else:
        turn.say(applied_text(turn.voice(), proposal, applied))


def _approved(turn: Turn, number: int | None) -> Proposal:
    """The proposal that the approval counts for. Raises RefusedError if there is none."""
    event = turn.event
    if event.can_push and (obstacle := turn.checkout.push_obstacle()):
        raise RefusedError(obstacle)
    approval = Approval(event.actor.id, event.can_push, event.is_signed, event.comment_id, number)
    chosen = judge(approval, list(map(offer_of, turn.proposals)))
    proposal = next(one for one in turn.proposals if one.number == chosen)
    turn.require_open_pull()
    # Anyone who may edit issues may edit the bot's comment, so what was read may not be what is stored.
    if records.digest(turn.remote.comment_text(proposal.comment_id) or "") != proposal.comment_digest:
        raise RefusedError(note("approval_tampered", number=proposal.number))
    if _is_taken_back(turn, proposal):
        with turn.transaction() as (session, _):
            take_step(session, Step.CANCEL, Proposal.id == proposal.id)
        raise RefusedError(note("approval_withdrawn", number=proposal.number))
    return proposal


def _is_taken_back(turn: Turn, proposal: Proposal) -> bool:
    """Whether its asker or approver has cancelled it in a comment that still waits behind the approval."""
    event = turn.event
    for later in turn.latest_comments:
        if later.id > event.comment_id and later.author.id in (event.actor.id, proposal.asker_id):
            said = read_comment(later.body[:5000], turn.services.bot.login)
            if (said.command is Command.CANCEL and said.number in (None, proposal.number)) or withdraws(said.text):
                return True
    return False


def _ask_again(turn: Turn, proposal: Proposal, sources: dict[str, str]) -> None:
    """Tell the approver that the asker's last word is not in the proposal. The next approval is an informed one."""

    def decide(session: Session) -> Reply:
        records.change_details(session, proposal.id, sources=sources, doubted_until=records.UNTOLD)
        said = (turn.voice()(key, number=proposal.number) for key in ("approval_doubted", "proposal_still_open"))
        return Reply(paragraphs(*said), settles_doubt=proposal.id)

    turn.reply(decide)


def _redo(turn: Turn, proposal: Proposal, paths: list[str]) -> None:
    head = turn.checkout.head(proposal.base_branch)
    pull = turn.remote.pull(proposal.pull_number) if proposal.pull_number else None
    outcome = redraft(turn, [proposal], head)
    if not isinstance(outcome, Draft):
        with turn.transaction() as (session, _):
            take_step(session, Step.LAPSE, Proposal.id == proposal.id)
    intro = turn.voice()("files_changed", number=proposal.number, paths=paths[:5])
    target = Target(proposal.base_branch, head, pull, is_own_pull=pull is not None)
    show(turn, outcome, details_of(proposal).request, target, Lineage(proposal, is_redone=True), intro)


def cancellable(turn: Turn, number: int | None) -> list[Proposal]:
    """The writer's own proposals. Someone who may push can also cancel another's, if it is clear which."""
    standing = [one for one in turn.proposals if one.state in STANDING and number in (None, one.number)]
    own = [one for one in standing if one.asker_id == turn.event.actor.id]
    return standing if not own and turn.event.can_push and len(standing) == 1 else own


def cancel(turn: Turn, number: int | None) -> None:
    event, voice = turn.event, turn.voice()
    jobs = [Job.repo_id == event.repo_id, Job.thread == event.thread]
    if not event.can_push:
        jobs.append(Job.actor_id == event.actor.id)
    is_stopping = number is None and turn.services.queue.cancel(*jobs)
    chosen = cancellable(turn, number)

    def decide(session: Session) -> Reply:
        take_step(session, Step.CANCEL, Proposal.id.in_([one.id for one in chosen]))
        cancelled = voice("cancelled", numbers=[one.number for one in chosen]) if chosen else ""
        return Reply(paragraphs(voice("stopping") if is_stopping else "", cancelled) or _why_nothing(turn))

    turn.reply(decide)


def _why_nothing(turn: Turn) -> str:
    if turn.proposals and turn.proposals[-1].state == State.CANCELLED:
        return turn.voice()("cancelled", numbers=[turn.proposals[-1].number])
    return turn.voice()("cancel_nothing")
