"""What the flows work with. bot.wiring builds it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from bot.flows.libraries import Libraries
from bot.gitea.client import Gitea
from bot.gitea.payloads import User
from bot.gitea.remote import whoami
from bot.store.database import Database
from bot.store.queue import LANES, LEASE_SECONDS, Queue
from config.settings import Settings


class Deliver(Protocol):
    def __call__(self, job_id: int, lane: str, delay: float = 0) -> None:
        """Send a job to its lane's workers."""


class Worker(NamedTuple):
    running: int
    lanes: list[str]


@dataclass
class Services:
    settings: Settings
    database: Database
    queue: Queue
    gitea: Gitea
    deliver: Deliver
    run_here: Callable[[int, str], bool] = lambda job_id, lane: False  # set where this process has a worker

    @cached_property
    def bot(self) -> User:
        return whoami(self.gitea)

    @cached_property
    def libraries(self) -> Libraries:
        return Libraries(self.settings)

    def live_workers(self) -> dict[str, Worker]:
        """Each worker that was heard from lately."""
        beats = self.database.values("worker:", within=LEASE_SECONDS)
        return {
            name: Worker(beat["running"], beat.get("lanes", list(LANES)))
            for name, beat in beats.items()
            if "running" in beat
        }
