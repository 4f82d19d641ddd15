"""The jobs. The database is the truth about them; the broker only delivers their ids."""

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, delete, exists, func, select, tuple_, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from bot.core.errors import UnavailableError
from bot.store.database import Database
from bot.store.tables import Job, Json, Value

log = logging.getLogger(__name__)

LEASE_SECONDS = 20
TURN_SECONDS = 0.2
KEEP_DONE_SECONDS = 30 * 24 * 3600
# How many jobs of each lane one worker runs at once. Slow work has lanes of its own, so it never holds up an approval.
LANES = {"quick": 4, "model": 2, "index": 1, "media": 1, "checks": 1}
_PER_REPOSITORY = 2  # of one worker's quick threads
UNFINISHED = ("waiting", "running")
# Building a statement takes longer than running it. This one sets the columns that it is given.
_CHANGE = update(Job).where(Job.id == bindparam("job"), Job.lease == bindparam("held"), Job.state == "running")


class LeaseLostError(Exception):
    """Another worker has taken the job over, so this one must do nothing more."""


def _is_its_turn() -> ColumnElement[bool]:
    other = aliased(Job)
    in_thread = (other.repo_id == Job.repo_id, other.thread == Job.thread, other.lane == Job.lane)
    is_ahead = tuple_(other.written_at, other.comment_id, other.id) < tuple_(Job.written_at, Job.comment_id, Job.id)
    return and_(
        Job.state == "waiting",
        Job.lane == bindparam("in_lane"),
        Job.not_before <= bindparam("now"),
        Job.repo_id.not_in(bindparam("full", expanding=True)),
        ~exists().where(*in_thread, other.state == "running"),
        ~exists().where(*in_thread, other.state == "waiting", is_ahead),
    )


def _full(busy_with: Collection[int]) -> list[int]:
    return [repo for repo, count in Counter(busy_with).items() if count >= _PER_REPOSITORY]


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._ready = select(Job.id).where(_is_its_turn()).order_by(Job.due).limit(bindparam("most"))
        self._claim = (
            update(Job)
            .where(Job.id == bindparam("job"), _is_its_turn())
            .values(state="running", lease=bindparam("new"), lease_until=bindparam("until"), runs=Job.runs + 1)
            .returning(Job)
            .execution_options(synchronize_session=False)
        )
        self._held: dict[str, str] = {}  # the lane of each lease that this process holds
        self._renewer: threading.Thread | None = None
        waiting = select(func.count()).where(Job.repo_id == bindparam("repo"), Job.state == "waiting").scalar_subquery()
        self._insert = (
            database.insert(Job)
            .values(due=bindparam("now") + waiting * TURN_SECONDS)
            .on_conflict_do_nothing(index_elements=["key"])
            .returning(Job.id)
        )

    def add(self, key: str, kind: str, payload: Json, lane: str = "quick", **columns: Any) -> int | None:
        """The new job's id; None if one with this key exists."""
        row = {"repo_id": 0, "thread": None, "actor_id": 0, "written_at": time.time(), **columns}
        row |= {"key": key, "kind": kind, "payload": payload, "lane": lane, "now": time.time(), "repo": row["repo_id"]}
        with self._database.transaction() as session:
            return session.connection().scalar(self._insert, row)

    def has(self, key: str) -> bool:
        with self._database.transaction() as session:
            return bool(session.scalar(select(exists().where(Job.key == key))))

    def known(self, keys: Collection[str]) -> set[str]:
        with self._database.transaction() as session:
            return set(session.scalars(select(Job.key).where(Job.key.in_(keys))))

    def get(self, job_id: int) -> Job | None:
        with self._database.transaction() as session:
            return session.get(Job, job_id)

    def ready(self, lane: str, most: int, busy_with: Collection[int] = ()) -> list[int]:
        """The jobs whose turn it is. `busy_with` has the repository of each job that this worker is running."""
        given = {"in_lane": lane, "now": time.time(), "full": _full(busy_with), "most": most}
        with self._database.transaction() as session:
            return list(session.connection().scalars(self._ready, given))

    def claim(self, job_id: int, lane: str, busy_with: Collection[int] = ()) -> Job | None:
        """Take this job, if it is its turn."""
        now, lease = time.time(), uuid.uuid4().hex
        given = {"job": job_id, "in_lane": lane, "now": now, "full": _full(busy_with)}
        try:
            with self._database.transaction() as session:
                job: Job | None = session.scalar(self._claim, given | {"new": lease, "until": now + LEASE_SECONDS})
        except IntegrityError:
            return None  # another worker has just started a job in that thread
        if job:
            self._held[job.lease] = lane
        return job

    def change(self, job: Job, session: Session | None = None, **columns: Any) -> None:
        """Write to a job that this worker holds, and so prove that it still does."""
        if session is None:
            with self._database.transaction() as own:
                return self.change(job, own, **columns)
        row = {"job": job.id, "held": job.lease, "lease_until": time.time() + LEASE_SECONDS, **columns}
        if not session.connection().execute(_CHANGE, row).rowcount:
            raise LeaseLostError
        for name, value in columns.items():
            setattr(job, name, value)
        return None

    def start(self, kind: str, payload: Json, **columns: Any) -> Job:
        """A job that this process runs itself, at once."""
        lease = uuid.uuid4().hex
        job_id = self.add(
            lease,
            kind,
            payload,
            state="running",
            lease=lease,
            lease_until=time.time() + LEASE_SECONDS,
            runs=1,
            **columns,
        )
        with self._database.transaction() as session:
            return session.get_one(Job, job_id)

    @contextmanager
    def holding(self, job: Job) -> Iterator[None]:
        """Keep the job's lease alive for as long as this process works on it."""
        self._held[job.lease] = job.lane
        if self._renewer is None:
            self._renewer = threading.Thread(target=self._renew_forever, name="leases", daemon=True)
            self._renewer.start()
        try:
            yield
        finally:
            self._held.pop(job.lease, None)

    def _renew_forever(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 5)
            try:
                self._update_held(lease_until=time.time() + LEASE_SECONDS)
            except UnavailableError as error:
                log.warning("Leases cannot be renewed: %s", error)
            except Exception:  # without this thread, every long job would be taken for lost
                log.exception("Leases cannot be renewed")

    def is_working_in(self, lane: str) -> bool:
        return lane in list(self._held.values())

    def hand_back(self, lanes: Collection[str]) -> None:
        """Let another worker go on with this one's jobs, without waiting for their leases to run out."""
        self._update_held(Job.lane.in_(lanes), state="waiting")

    def _update_held(self, *conditions: Any, **values: Any) -> None:
        if leases := list(self._held):
            with self._database.transaction() as session:
                held = update(Job).where(Job.state == "running", Job.lease.in_(leases), *conditions)
                session.execute(held.values(values))

    def sweep(self) -> None:
        """Return the jobs of workers that died. It counts as a failure, or a job that kills workers never ends."""
        lost = update(Job).where(Job.state == "running", Job.lease_until < time.time())
        with self._database.transaction() as session:
            session.execute(lost.values(state="waiting", failures=Job.failures + 1, error="Its worker stopped."))

    def retry(self, job_id: int) -> bool:
        failed = update(Job).where(Job.id == job_id, Job.state == "failed").returning(Job.id)
        with self._database.transaction() as session:
            return (
                session.scalar(failed.values(state="waiting", failures=0, not_before=0, is_cancelled=False)) is not None
            )

    def cancel(self, *conditions: Any) -> list[int]:
        """Ask the unfinished jobs that wait for a model to stop."""
        asked = update(Job).where(Job.lane == "model", Job.state.in_(UNFINISHED), *conditions).values(is_cancelled=True)
        with self._database.transaction() as session:
            return list(session.scalars(asked.returning(Job.id)))

    def newest(self, *conditions: Any, most: int = 50) -> list[Job]:
        with self._database.transaction() as session:
            return list(session.scalars(select(Job).where(*conditions).order_by(Job.id.desc()).limit(most)))

    def counts(self) -> dict[tuple[str, str], int]:
        """How many jobs of each lane are waiting, running or failed."""
        grouped = (
            select(Job.lane, Job.state, func.count())
            .where(Job.state.in_((*UNFINISHED, "failed")))
            .group_by(Job.lane, Job.state)
        )
        with self._database.transaction() as session:
            return {(lane, state): count for lane, state, count in session.execute(grouped)}

    def prune(self) -> None:
        """Jobs that nobody asked for are kept only to know a replay; chores not even for that."""
        now = time.time()
        with self._database.transaction() as session:
            session.execute(
                delete(Job).where(Job.state == "done", ~Job.is_listed, Job.created_at < now - KEEP_DONE_SECONDS)
            )
            session.execute(delete(Job).where(Job.state == "done", Job.repo_id == 0, Job.created_at < now - 3600))
            session.execute(delete(Value).where(Value.name.startswith("worker:"), Value.updated_at < now - 3600))
