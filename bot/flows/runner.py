"""A worker's share of the jobs: taking them while it has room, and the chores that keep the queue moving."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from functools import partial

from bot.core.errors import UnavailableError
from bot.flows.jobs import run_job
from bot.flows.lookups import GRACE_SECONDS, watching_since
from bot.flows.services import Services
from bot.store.queue import LANES
from config.logs import current_job

log = logging.getLogger(__name__)

TICK_SECONDS = 1
HEARTBEAT_SECONDS = 5
CATCH_UP_SECONDS = 60
TIDY_SECONDS = 3600
FINISH_SECONDS = 7  # Docker kills a container ten seconds after asking it to stop


class Runner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._running: dict[str, list[int]] = {lane: [] for lane in LANES}  # the repository of each job
        self._locks = {lane: threading.Lock() for lane in LANES}
        self._stopping = threading.Event()
        self.name = f"{socket.gethostname()}-{os.getpid()}"

    def drain(self, lane: str) -> None:
        """Run this lane's jobs until none is ready. If the lane is full, those that fill it will look again."""
        try:
            while self.run_one(lane):
                pass
        except UnavailableError as error:
            log.warning("%s", error)

    def run_one(self, lane: str, job_id: int | None = None) -> bool:
        """The job whose turn it is, or only this one. False if none is ready or the lane is full."""
        queue, running = self._services.queue, self._running[lane]
        with self._locks[lane]:
            has_room = len(running) < LANES[lane] and not self._stopping.is_set()
            job = queue.claim(lane, running if lane == "quick" else (), job_id) if has_room else None
            if job is None:
                return False
            running.append(job.repo_id)
        token, started = current_job.set(job.id), time.monotonic()
        try:
            with queue.holding(job):
                run_job(self._services, job)
            level = logging.INFO if job.is_listed else logging.DEBUG
            log.log(level, "%s: %s after %.2f s", job.kind, job.state, time.monotonic() - started)
        finally:
            running.remove(job.repo_id)
            current_job.reset(token)
        return True

    def keep_house(self) -> None:
        """Runs until `stop`. It also looks for jobs, so they get done whatever the broker has forgotten."""
        services, started = self._services, time.time()
        chores: list[tuple[int, Callable[[], object]]] = [
            (
                HEARTBEAT_SECONDS,
                lambda: services.database.set_value(
                    f"worker:{self.name}", {"running": sum(map(len, self._running.values()))}
                ),
            ),
            (HEARTBEAT_SECONDS, services.queue.sweep),
            (HEARTBEAT_SECONDS, (services.settings.smid_data_dir / "heartbeat").touch),
            (CATCH_UP_SECONDS, lambda: watching_since(services)),
            # Every worker offers the same key, so one of them is the scheduler for this minute.
            (CATCH_UP_SECONDS, lambda: self._catch_up(str(int(time.time() // CATCH_UP_SECONDS)))),
            (10**9, lambda: self._catch_up(f"{self.name} {started}")),
            (10**9, lambda: self._catch_up(f"{self.name} {started} again", not_before=started + GRACE_SECONDS + 1)),
            (TIDY_SECONDS, services.queue.prune),
            (TIDY_SECONDS, services.libraries.remove_unused),
            *((TICK_SECONDS, partial(self._drain_beside, lane)) for lane in LANES),
        ]
        due = [0.0] * len(chores)
        while not self._stopping.is_set():
            for at, (every, chore) in enumerate(chores):
                try:
                    if time.time() >= due[at]:
                        chore()
                        due[at] = time.time() + every
                except (UnavailableError, OSError) as error:
                    log.warning("%s", error)
                    break
                except Exception:
                    log.exception("A chore failed")
            self._stopping.wait(TICK_SECONDS / 4)

    def _catch_up(self, name: str, not_before: float = 0) -> None:
        self._services.queue.add(
            f"catch-up {name}", "catch_up", {}, thread=0, not_before=not_before, written_at=max(not_before, time.time())
        )

    def _drain_beside(self, lane: str) -> None:
        if not self._locks[lane].locked():
            threading.Thread(target=self.drain, args=[lane], name=lane, daemon=True).start()

    def stop(self) -> None:
        """Hand back slow work at once, and quick work if it does not end in time."""
        self._stopping.set()
        deadline = time.monotonic() + FINISH_SECONDS
        for lock in self._locks.values():
            with lock:
                pass  # a claim that is under way must end first, or its job would stay with a process that is gone
        try:
            self._services.queue.hand_back(LANES.keys() - {"quick"})
            while self._services.queue.is_working_in("quick") and time.monotonic() < deadline:
                time.sleep(0.05)
            self._services.queue.hand_back(LANES)
            self._services.database.set_value(f"worker:{self.name}", {"has_stopped": True})
        except UnavailableError as error:
            log.warning("%s", error)
