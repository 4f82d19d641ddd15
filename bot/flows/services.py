"""What the flows work with. bot.wiring builds it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bot.flows.libraries import Libraries
from bot.gitea.client import Gitea
from bot.gitea.remote import User, whoami
from bot.store.database import Database
from bot.store.queue import LEASE_SECONDS, Queue
from config.settings import Settings


@dataclass
class Services:
    settings: Settings
    database: Database
    queue: Queue
    gitea: Gitea
    wake: Callable[[str], None]  # tells the workers that a lane has a job
    run_here: Callable[[str, int], bool] = lambda lane, job_id: False  # set where this process has a worker

    @cached_property
    def bot(self) -> User:
        return whoami(self.gitea)

    @cached_property
    def libraries(self) -> Libraries:
        return Libraries(self.settings)

    def live_workers(self) -> dict[str, int]:
        """Each worker that was heard from lately, with how many jobs it is running."""
        beats = self.database.values("worker:", within=LEASE_SECONDS)
        return {name: beat["running"] for name, beat in beats.items() if "running" in beat}
