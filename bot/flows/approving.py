""" "Akkoord apply" and "annuleer" in a thread."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from bot.core.approval import Approval, Offer, judge
from bot.core.notes import RefusedError, note
from bot.core.outcomes import Draft
from bot.flows.applying import Application, Applied, StaleError, applied_text
from bot.flows.proposing import Lineage, redraft, show
from bot.flows.turn import Reply, Target, Turn
from bot.store.proposals import APPLIED, details_of, digest
from bot.store.tables import Job, Proposal


def offer_of(proposal: Proposal) -> Offer:
    return Offer(
        proposal.number,
        proposal.state,
        proposal.comment_id,
        proposal.replaced_at,
        details_of(proposal).amended_by,
        proposal.pull_number,
    )


def approve(turn: Turn, number: int | None) -> None:
    event, known = turn.event, turn.proposals()
    proposal = next(
        (one for one in known if one.approval_job_id == turn.job.id and one.state in ("applying", *APPLIED)), None
    )
    if proposal is None:
        if event.can_push and (obstacle := turn.checkout.push_obstacle()):
            raise RefusedError(obstacle)
        chosen = judge(
            Approval(event.actor.id, event.can_push, event.is_signed, event.comment_id, number),
            list(map(offer_of, known)),
        )
        proposal = next(one for one in known if one.number == chosen)
        turn.require_open_pull()
        # Anyone who may edit issues may edit the bot's comment, so what was read may not be what is stored.
        if digest(turn.remote.comment_text(proposal.comment_id) or "") != proposal.comment_digest:
            raise RefusedError(note("approval_tampered", number=proposal.number))
    try:
        if proposal.state in APPLIED:
            pull = turn.remote.pull(proposal.pull_number)
            applied = Applied(pull, pull.head.sha, pull.head.ref)
        else:
            applied = Application(turn.services, turn.job, turn.remote, turn.checkout, proposal).run(event.actor)
    except StaleError as stale:
        _redo(turn, proposal, stale.paths)
    else:
        turn.say(applied_text(turn.voice(), proposal, applied))


def _redo(turn: Turn, proposal: Proposal, paths: list[str]) -> None:
    details, head = details_of(proposal), turn.checkout.head(proposal.base_branch)
    pull = turn.remote.pull(proposal.pull_number) if proposal.pull_number else None
    outcome = redraft(turn, [proposal], head)
    if not isinstance(outcome, Draft):
        with turn.transaction() as (session, _):
            session.execute(update(Proposal).where(Proposal.id == proposal.id).values(state="lapsed"))
    intro = turn.voice()("files_changed", number=proposal.number, paths=paths[:5])
    show(
        turn,
        outcome,
        details.request,
        Target(proposal.base_branch, head, pull, pull is not None),
        Lineage(proposal, is_redone=True),
        intro,
    )


def cancel(turn: Turn, number: int | None) -> None:
    event, (_, can_push) = turn.event, turn.rights
    own_jobs = () if can_push else (Job.actor_id == event.actor.id,)
    is_stopping = number is None and turn.services.queue.cancel(
        Job.repo_id == event.repo_id, Job.thread == event.thread, *own_jobs
    )
    standing = [one for one in turn.proposals() if one.state == "open" and number in (None, one.number)]
    chosen = [one for one in standing if one.asker_id == event.actor.id] or (
        standing if can_push and len(standing) == 1 else []
    )
    if is_stopping:
        turn.say(turn.voice()("stopping"))
        return

    def decide(session: Session) -> Reply:
        session.execute(update(Proposal).where(Proposal.id.in_([one.id for one in chosen])).values(state="cancelled"))
        return Reply(
            turn.voice()("cancelled", numbers=[one.number for one in chosen])
            if chosen
            else turn.voice()("cancel_nothing")
        )

    turn.reply(decide)
