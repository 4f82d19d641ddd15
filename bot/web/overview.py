"""The dashboard's lists and totals. Each reads an index, so none slows down as old jobs pile up."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from bot.proposals.states import APPLIED, STANDING, State
from bot.store.queue import UNFINISHED
from bot.store.tables import Job, Proposal

MOST_ROWS = 30


def latest_jobs(session: Session, repo_ids: list[int], user_id: int, state: str | None) -> list[Job]:
    """Calls through the API or the dashboard are their caller's own."""
    visible = (Job.is_listed.is_(True), (Job.kind != "call") | (Job.actor_id == user_id))
    if state not in (None, "done"):
        ids = list(session.scalars(select(Job.id).where(Job.repo_id.in_(repo_ids), Job.state == state, *visible)))
    else:
        newest = (
            select(Job.id)
            .where(*visible, *([Job.state.not_in((*UNFINISHED, "failed"))] if state else []))
            .order_by(Job.id.desc())
            .limit(MOST_ROWS)
        )
        ids = [job_id for repo_id in repo_ids for job_id in session.scalars(newest.where(Job.repo_id == repo_id))]
    return list(session.scalars(select(Job).where(Job.id.in_(sorted(ids)[-MOST_ROWS:])).order_by(Job.id.desc())))


def open_proposals(session: Session, repo_ids: list[int], user_id: int) -> list[Proposal]:
    shown = (
        Proposal.repo_id.in_(repo_ids),
        Proposal.state.in_(STANDING),
        (Proposal.thread > 0) | (Proposal.asker_id == user_id),
    )
    return list(session.scalars(select(Proposal).where(*shown).order_by(Proposal.id.desc()).limit(MOST_ROWS)))


def totals(session: Session, repo_ids: list[int]) -> dict[str, int]:
    proposals = dict(
        session.execute(
            select(Proposal.state, func.count()).where(Proposal.repo_id.in_(repo_ids)).group_by(Proposal.state)
        ).all()
    )
    busy = (
        select(Job.state, func.count())
        .where(Job.repo_id.in_(repo_ids), Job.state.in_((*UNFINISHED, "failed")))
        .group_by(Job.state)
    )
    jobs = dict(session.execute(busy).all())
    tokens = session.scalar(select(func.sum(Job.tokens)).where(Job.repo_id.in_(repo_ids), Job.tokens > 0))
    return {state: jobs.get(state, 0) for state in ("running", "waiting", "failed")} | {
        "awaiting approval": sum(proposals.get(state, 0) for state in STANDING),
        "approved": sum(proposals.get(state, 0) for state in APPLIED),
        "merged": proposals.get(State.MERGED, 0),
        "tokens used": int(tokens or 0),
    }
