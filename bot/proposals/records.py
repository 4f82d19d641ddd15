"""Stored proposals."""

import hashlib
from typing import Any

import msgspec
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from bot.core.changes import FileChange
from bot.core.outcomes import StoredOperation
from bot.proposals.states import APPLIED, STANDING, State, Step, take_step
from bot.store.tables import Proposal

UNTOLD = 2**62  # later than any comment
_OF_THREAD = (
    select(Proposal)
    .where(Proposal.repo_id == bindparam("repo"), Proposal.thread == bindparam("thread"))
    .order_by(Proposal.number)
)


class Details(msgspec.Struct, frozen=True):
    """A field may be added with a default, but not renamed or removed."""

    request: str
    operations: list[StoredOperation]
    summary: str  # Markdown for the pull request
    keys: list[str] = []
    amended_by: list[int] = []
    replaces: int = 0  # a proposal's id
    closes: int = 0  # the issue that merging it resolves
    supersedes: int = 0  # the pull request that it redoes
    origin: int = 0  # the id of the proposal that it is an amendment of, through any number of others
    sources: dict[str, str] = {}  # a digest of each comment that asked for it, by id; the issue's own text has id 0
    # Its asker has said something else since. An approval counts if it comes after this comment, which tells of that.
    doubted_until: int = 0


def details_of(proposal: Proposal) -> Details:
    return msgspec.convert(proposal.details, Details)


def change_details(session: Session, proposal_id: int, **changes: Any) -> None:
    proposal = session.get_one(Proposal, proposal_id)
    proposal.details = proposal.details | changes


def origin_of(proposal: Proposal) -> int:
    return details_of(proposal).origin or proposal.id


def changes_of(session: Session, proposal: Proposal) -> list[FileChange]:
    packed = session.scalars(select(Proposal.changes).where(Proposal.id == proposal.id)).one()
    return msgspec.msgpack.decode(packed, type=list[FileChange])


def digest(comment: str) -> str:
    return hashlib.sha256(comment.encode()).hexdigest()


def of_thread(session: Session, repo_id: int, thread: int) -> list[Proposal]:
    return list(session.scalars(_OF_THREAD, {"repo": repo_id, "thread": thread}))


def applied_to(session: Session, repo_id: int, pull_number: int) -> list[Proposal]:
    chosen = select(Proposal).where(
        Proposal.repo_id == repo_id, Proposal.pull_number == pull_number, Proposal.state.in_(APPLIED)
    )
    return list(session.scalars(chosen.order_by(Proposal.approved_at, Proposal.id)))


def with_open_pull(session: Session, repo_id: int) -> list[Proposal]:
    """The proposals that opened a pull request which is not known to be closed."""
    chosen = select(Proposal).where(
        Proposal.repo_id == repo_id,
        Proposal.state == State.APPLIED,
        Proposal.new_branch.is_not(None),
        ~Proposal.is_closed,
    )
    return list(session.scalars(chosen.order_by(Proposal.id)))


def next_number(session: Session, repo_id: int, thread: int) -> int:
    return (
        session.scalar(select(func.max(Proposal.number)).where(Proposal.repo_id == repo_id, Proposal.thread == thread))
        or 0
    ) + 1


def shown_elsewhere(session: Session, repo_id: int, thread: int) -> Proposal | None:
    """A proposal that waits in this issue's pull request, or in this pull request's issue."""
    pulls = [thread, *(one.pull_number for one in of_thread(session, repo_id, thread) if one.pull_number)]
    waiting = select(Proposal).where(
        Proposal.repo_id == repo_id,
        Proposal.pull_number.in_(pulls),
        Proposal.thread != thread,
        Proposal.state.in_(STANDING),
    )
    return session.scalar(waiting.order_by(Proposal.id.desc()).limit(1))


def mark_posted(session: Session, proposal_id: int, step: Step, comment_id: int, comment: str = "") -> None:
    """Record the comment that shows a proposal. Only now does it take the place of the one that it replaces."""
    if take_step(session, step, Proposal.id == proposal_id, comment_id=comment_id, comment_digest=digest(comment)):
        replaces = details_of(session.get_one(Proposal, proposal_id)).replaces
        take_step(session, Step.REPLACE, Proposal.id == replaces, replaced_at=comment_id)


def close_rivals(session: Session, applied: Proposal) -> None:
    """Close the other versions of a proposal that is applied, which would each open a second pull request."""
    family = [
        one.id for one in of_thread(session, applied.repo_id, applied.thread) if origin_of(one) == origin_of(applied)
    ]
    take_step(session, Step.REPLACE, Proposal.id.in_(family))


def settle_doubt(session: Session, proposal_id: int, comment_id: int) -> None:
    """Let approvals count again that are written after this comment."""
    if details_of(session.get_one(Proposal, proposal_id)).doubted_until == UNTOLD:
        change_details(session, proposal_id, doubted_until=comment_id)
