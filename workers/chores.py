"""What a worker does by the clock: its heartbeat, catching up, tidying, and the safety net under the broker."""

import logging
import threading
import time
from collections.abc import Callable

from bot.core.errors import UnavailableError
from bot.flows.services import Services
from workers.catching_up import GRACE_SECONDS, watching_since
from workers.runner import Runner

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
SAFETY_NET_SECONDS = 5
CATCH_UP_SECONDS = 60
TIDY_SECONDS = 3600
ONCE = 10**9


def do_chores(services: Services, runner: Runner) -> None:
    """Do each chore when it is due, until the runner stops."""
    started = time.time()
    chores: list[tuple[int, Callable[[], object]]] = [
        (HEARTBEAT_SECONDS, lambda: _beat(services, runner)),
        (HEARTBEAT_SECONDS, services.queue.sweep),
        (CATCH_UP_SECONDS, lambda: watching_since(services)),
        # Every worker offers the same key, so one of them is the scheduler for this minute.
        (CATCH_UP_SECONDS, lambda: _catch_up(services, str(int(time.time() // CATCH_UP_SECONDS)))),
        (ONCE, lambda: _catch_up(services, f"{runner.name} {started}")),
        (ONCE, lambda: _catch_up(services, f"{runner.name} {started} again", delay=GRACE_SECONDS + 1)),
        (TIDY_SECONDS, services.queue.prune),
        (TIDY_SECONDS, services.libraries.remove_unused),
        (SAFETY_NET_SECONDS, lambda: _run_what_was_not_delivered(runner)),
    ]
    due = [0.0] * len(chores)
    while not runner.stopping.is_set():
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
        runner.stopping.wait(0.5)


def _beat(services: Services, runner: Runner) -> None:
    services.database.set_value(f"worker:{runner.name}", {"running": runner.running, "lanes": runner.lanes})
    (services.settings.smid_data_dir / "heartbeat").touch()


def _catch_up(services: Services, name: str, delay: float = 0) -> None:
    moment = time.time() + delay
    if job_id := services.queue.add(f"catch-up {name}", "catch_up", {}, thread=0, not_before=moment, written_at=moment):
        services.deliver(job_id, "quick", delay)


def _run_what_was_not_delivered(runner: Runner) -> None:
    """Start the jobs that are ready, here and without the broker, which may be down or may have lost them."""
    for lane in runner.lanes:
        for job_id in runner.ready(lane):
            threading.Thread(target=runner.run, args=[job_id, lane], name=lane, daemon=True).start()
