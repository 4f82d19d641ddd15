"""Stored proposals."""

import hashlib

import msgspec
from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from bot.core.changes import FileChange
from bot.core.outcomes import StoredOperation
from bot.store.tables import Proposal

APPLIED = ("applied", "merged")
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


def details_of(proposal: Proposal) -> Details:
    return msgspec.convert(proposal.details, Details)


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
        Proposal.repo_id == repo_id, Proposal.state == "applied", Proposal.new_branch.is_not(None), ~Proposal.is_closed
    )
    return list(session.scalars(chosen.order_by(Proposal.id)))


def next_number(session: Session, repo_id: int, thread: int) -> int:
    return (
        session.scalar(select(func.max(Proposal.number)).where(Proposal.repo_id == repo_id, Proposal.thread == thread))
        or 0
    ) + 1


def mark_shown(session: Session, proposal_id: int, comment_id: int, comment: str) -> None:
    """Only now can it be approved, and only now does it take the place of the one that it replaces."""
    proposal = session.get_one(Proposal, proposal_id)
    if proposal.state == "unshown":
        proposal.state, proposal.comment_id, proposal.comment_digest = "open", comment_id, digest(comment)
        earlier = update(Proposal).where(Proposal.id == details_of(proposal).replaces, Proposal.state == "open")
        session.execute(earlier.values(state="replaced", replaced_at=comment_id))
