"""The tables. Times are seconds since the epoch; repositories and people are Gitea's ids, since names get reused."""

import time
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, Index, Integer, LargeBinary, Text, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Json = dict[str, Any]
_ID = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only a plain INTEGER key by itself
_RUNNING = text("state = 'running'")


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {int: _ID, float: Double, str: Text, bytes: LargeBinary, Json: JSON}


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        Index("jobs_to_run", "state", "lane", "due"),
        Index("jobs_of_thread", "repo_id", "state", "thread"),
        Index("jobs_newest", "repo_id", "is_listed", "id"),
        Index("jobs_tokens", "repo_id", "tokens"),
        Index(
            "jobs_one_per_thread",
            "repo_id",
            "thread",
            "lane",
            unique=True,
            sqlite_where=_RUNNING,
            postgresql_where=_RUNNING,
        ),
        {"sqlite_autoincrement": True},  # the log refers to jobs, so an id is never used twice
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    repo_id: Mapped[int]
    thread: Mapped[int | None]  # None: it waits for no other job
    actor_id: Mapped[int]
    payload: Mapped[Json]
    lane: Mapped[str]
    written_at: Mapped[float]
    comment_id: Mapped[int] = mapped_column(default=0)
    due: Mapped[float]  # its turn: later for each job that its repository already has waiting
    state: Mapped[str] = mapped_column(default="waiting")  # waiting, running, done or failed
    not_before: Mapped[float] = mapped_column(default=0)
    lease: Mapped[str] = mapped_column(default="")
    lease_until: Mapped[float] = mapped_column(default=0)
    runs: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    saved: Mapped[Json] = mapped_column(default=dict)  # what it has decided and done, for a run after a crash
    stage: Mapped[str] = mapped_column(default="")
    error: Mapped[str] = mapped_column(default="")
    tokens: Mapped[int] = mapped_column(default=0)
    is_listed: Mapped[bool] = mapped_column(default=False)  # someone asked for it, or it failed
    is_cancelled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[float] = mapped_column(default=time.time)


class Entry(Base):
    """One line of a thread's log, which is only ever added to."""

    __tablename__ = "log"
    __table_args__ = (
        Index("log_of_thread", "repo_id", "thread", "id"),
        Index("log_of_job", "job_id"),
        Index("log_of_actor", "actor_id", "created_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    repo_id: Mapped[int]
    thread: Mapped[int]
    job_id: Mapped[int]
    actor_id: Mapped[int]
    kind: Mapped[str]
    data: Mapped[Json]
    created_at: Mapped[float] = mapped_column(default=time.time)


class Proposal(Base):
    __tablename__ = "proposals"
    __table_args__ = (
        UniqueConstraint("repo_id", "thread", "number"),
        UniqueConstraint("repo_id", "new_branch"),
        Index("proposals_by_state", "repo_id", "state"),
        Index("proposals_of_pull", "repo_id", "pull_number"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    repo_id: Mapped[int]
    thread: Mapped[int]  # an issue or pull request; below zero, the API calls of the user with that id
    number: Mapped[int]
    job_id: Mapped[int]
    state: Mapped[str]  # a bot.proposals.states.State
    asker_id: Mapped[int]
    asker: Mapped[str]
    language: Mapped[str]
    title: Mapped[str]
    details: Mapped[Json]  # a bot.proposals.records.Details
    changes: Mapped[bytes] = mapped_column(deferred=True)  # MessagePack: a list of bot.core.changes.FileChange
    base_branch: Mapped[str]
    base_commit: Mapped[str]
    pull_number: Mapped[int] = mapped_column(default=0)  # the pull request that it went to, or is meant for
    comment_id: Mapped[int] = mapped_column(default=0)
    comment_digest: Mapped[str] = mapped_column(default="")
    replaced_at: Mapped[int] = mapped_column(default=0)  # the id of the comment that showed its successor
    approval_job_id: Mapped[int] = mapped_column(default=0)
    approver: Mapped[str] = mapped_column(default="")
    approved_at: Mapped[float] = mapped_column(default=0)
    new_branch: Mapped[str | None]
    parent_commit: Mapped[str] = mapped_column(default="")
    is_closed: Mapped[bool] = mapped_column(default=False)  # its pull request is
    created_at: Mapped[float] = mapped_column(default=time.time)


class Hook(Base):
    """A webhook's own secret, valid for one repository or for one owner's."""

    __tablename__ = "hooks"

    name: Mapped[str] = mapped_column(primary_key=True)
    secret: Mapped[str]
    repo_id: Mapped[int]  # 0 for an owner's hook
    owner_id: Mapped[int]


class Value(Base):
    """Small state by name: the catch-up cursor, heartbeats, index progress, people's preferences."""

    __tablename__ = "state"

    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[Json]
    updated_at: Mapped[float]
