"""A worker's share of the jobs: running each that is delivered while its lane has room, and passing on the turn."""

import logging
import os
import socket
import threading
import time
from collections.abc import Collection

from bot.core.errors import UnavailableError
from bot.flows.services import Services
from bot.store.queue import LANES
from bot.store.tables import Job
from config.logs import current_job
from workers.jobs import run_job

log = logging.getLogger(__name__)

FINISH_SECONDS = 7  # Docker kills a container ten seconds after asking it to stop


class Runner:
    def __init__(self, services: Services, lanes: Collection[str]) -> None:
        self._services, self.lanes = services, list(lanes)
        self._running: dict[str, list[int]] = {lane: [] for lane in lanes}  # the repository of each job
        self._locks = {lane: threading.Lock() for lane in lanes}
        self.stopping = threading.Event()
        self.name = f"{socket.gethostname()}-{os.getpid()}"

    @property
    def running(self) -> int:
        return sum(map(len, self._running.values()))

    def run(self, job_id: int, lane: str) -> bool:
        """Run this job. False if it is not its turn or the lane is full: it is delivered again when a job ends."""
        try:
            job = self._claim(job_id, lane)
            if job:
                self._run_claimed(job, lane)
                for ready in self.ready(lane):
                    self._services.deliver(ready, lane)
        except UnavailableError as error:
            log.warning("%s", error)
            return False
        return job is not None

    def ready(self, lane: str) -> list[int]:
        """As many of the jobs whose turn it is as this worker has room for."""
        room = self._room_in(lane)
        return self._services.queue.ready(lane, room, self._busy_with(lane)) if room else []

    def _room_in(self, lane: str) -> int:
        return 0 if self.stopping.is_set() else LANES[lane] - len(self._running[lane])

    def _busy_with(self, lane: str) -> list[int]:
        return list(self._running[lane]) if lane == "quick" else []

    def _claim(self, job_id: int, lane: str) -> Job | None:
        with self._locks[lane]:
            job = self._services.queue.claim(job_id, lane, self._busy_with(lane)) if self._room_in(lane) else None
            if job:
                self._running[lane].append(job.repo_id)
            return job

    def _run_claimed(self, job: Job, lane: str) -> None:
        token, started = current_job.set(job.id), time.monotonic()
        try:
            with self._services.queue.holding(job):
                run_job(self._services, job)
            level = logging.INFO if job.is_listed else logging.DEBUG
            log.log(level, "%s: %s after %.2f s", job.kind, job.state, time.monotonic() - started)
        finally:
            self._running[lane].remove(job.repo_id)
            current_job.reset(token)
        if job.state == "waiting":
            self._services.deliver(job.id, job.lane, max(job.not_before - time.time(), 0))

    def stop(self) -> None:
        """Hand back slow work at once, and quick work if it does not end in time."""
        self.stopping.set()
        deadline, queue = time.monotonic() + FINISH_SECONDS, self._services.queue
        for lock in self._locks.values():
            with lock:
                pass  # a claim that is under way must end first, or its job would stay with a process that is gone
        try:
            queue.hand_back(LANES.keys() - {"quick"})
            while queue.is_working_in("quick") and time.monotonic() < deadline:
                time.sleep(0.05)
            queue.hand_back(LANES)
            self._services.database.set_value(f"worker:{self.name}", {"has_stopped": True})
        except UnavailableError as error:
            log.warning("%s", error)
