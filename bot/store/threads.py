"""A thread's log."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from bot.store.tables import Entry, Job, Json

_IN_THREAD = (Entry.repo_id == bindparam("repo")) & (Entry.thread == bindparam("thread"))
_RECENT = (
    select(Entry)
    .where(_IN_THREAD, Entry.kind.in_(bindparam("kinds", expanding=True)))
    .order_by(Entry.id.desc())
    .limit(bindparam("most"))
)
_COUNTED = (
    select(Entry.kind, func.count())
    .where(Entry.created_at > bindparam("since"), Entry.job_id != bindparam("job"))
    .group_by(Entry.kind)
)
_COUNTED_OF_PERSON, _COUNTED_IN_THREAD = (
    _COUNTED.where(Entry.actor_id == bindparam("actor")),
    _COUNTED.where(_IN_THREAD),
)


class Excess(NamedTuple):
    """A rate that one more request would pass."""

    whose: str  # person or thread
    most: int
    seconds: int
    was_said: bool


class ThreadLog:
    def __init__(self, session: Session, repo_id: int, thread: int) -> None:
        self._session, self._repo_id, self._thread = session, repo_id, thread
        self._own = {"repo": repo_id, "thread": thread}

    def add(self, job: Job, kind: str, data: Json) -> None:
        self._session.add(
            Entry(
                repo_id=self._repo_id, thread=self._thread, job_id=job.id, actor_id=job.actor_id, kind=kind, data=data
            )
        )

    def recent(self, *kinds: str, most: int = 20) -> list[Entry]:
        """The newest first."""
        return list(self._session.scalars(_RECENT, self._own | {"kinds": kinds, "most": most}))

    def excess(
        self, job: Job, per_person: Iterable[tuple[int, int]], per_thread: Iterable[tuple[int, int]]
    ) -> Excess | None:
        given = self._own | {"actor": job.actor_id, "job": job.id}
        for whose, counted, rates in (
            ("person", _COUNTED_OF_PERSON, per_person),
            ("thread", _COUNTED_IN_THREAD, per_thread),
        ):
            for most, seconds in rates:
                counts = dict(self._session.execute(counted, given | {"since": time.time() - seconds}).all())
                if counts.get("request", 0) >= most:
                    return Excess(whose, most, seconds, was_said="limited" in counts)
        return None


def entries_of_job(session: Session, job_id: int) -> list[Entry]:
    return list(session.scalars(select(Entry).where(Entry.job_id == job_id).order_by(Entry.id)))
