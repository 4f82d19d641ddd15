"""A thread's log."""

import time
from collections.abc import Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from bot.store.tables import Entry, Job, Json


class ThreadLog:
    def __init__(self, session: Session, repo_id: int, thread: int) -> None:
        self._session, self._repo_id, self._thread = session, repo_id, thread
        self._own = (Entry.repo_id == repo_id, Entry.thread == thread)

    def add(self, job: Job, kind: str, data: Json) -> None:
        self._session.add(
            Entry(
                repo_id=self._repo_id, thread=self._thread, job_id=job.id, actor_id=job.actor_id, kind=kind, data=data
            )
        )

    def recent(self, *kinds: str, most: int = 20) -> list[Entry]:
        """The newest first."""
        return list(
            self._session.scalars(
                select(Entry).where(*self._own, Entry.kind.in_(kinds)).order_by(Entry.id.desc()).limit(most)
            )
        )

    def excess(
        self, job: Job, per_person: Iterable[tuple[int, int]], per_thread: Iterable[tuple[int, int]]
    ) -> tuple[str, int, int, bool] | None:
        """The rate that one more request would pass: whose, how many, in how many seconds, and if that was said."""
        for whose, scope, rates in (
            ("person", (Entry.actor_id == job.actor_id,), per_person),
            ("thread", self._own, per_thread),
        ):
            for most, seconds in rates:
                counted = select(Entry.kind, func.count()).where(
                    *scope, Entry.created_at > time.time() - seconds, Entry.job_id != job.id
                )
                counts = dict(self._session.execute(counted.group_by(Entry.kind)).all())
                if counts.get("request", 0) >= most:
                    return whose, most, seconds, "limited" in counts
        return None


def entries_of_job(session: Session, job_id: int) -> list[Entry]:
    return list(session.scalars(select(Entry).where(Entry.job_id == job_id).order_by(Entry.id)))
