"""Builds the services and the worker from the settings."""

import gc
import logging
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from bot.core.errors import SmidError
from bot.flows.services import Services
from bot.gitea.client import Gitea
from bot.store.database import Database
from bot.store.queue import LANES, Queue
from config.settings import Settings

log = logging.getLogger(__name__)


def open_database(settings: Settings) -> Database:
    try:
        settings.smid_data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SmidError(f"SMID_DATA_DIR: {settings.smid_data_dir} cannot be made ({error.strerror}).") from None
    database = Database(settings.database)
    database.migrate()
    return database


class Broker:
    """Redis if there is one, else a queue in this process's memory."""

    def __init__(self, settings: Settings) -> None:
        self._url = settings.redis_url.get_secret_value()
        self._lanes: set[str] = set()
        self._has_news = threading.Event()
        self._sender: threading.Thread | None = None

    @cached_property
    def app(self) -> Any:
        from celery import Celery

        app = Celery("smid", broker=self._url or "memory://", include=["workers.tasks"])
        app.conf.update(
            task_default_queue="smid",
            task_publish_retry=False,
            task_create_missing_queues=True,
            worker_prefetch_multiplier=0,
            worker_enable_remote_control=False,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5}
            if self._url
            else {"polling_interval": 0.004},
        )
        app.set_default()  # without it, a worker in a thread accepts tasks and never runs them
        return app

    def wake(self, lane: str) -> None:
        """Returns at once, so that a broker that is down cannot slow the receiver."""
        self._lanes.add(lane)
        self._has_news.set()
        if self._sender is None:
            self._sender = threading.Thread(target=self._send_forever, name="waking", daemon=True)
            self._sender.start()

    def _send_forever(self) -> None:
        while self._has_news.wait():
            self._has_news.clear()
            while self._lanes:
                try:
                    self.app.send_task("run_jobs", [self._lanes.pop()], ignore_result=True)
                except Exception as error:  # whichever way the broker fails, the workers' own round finds the job
                    log.warning(
                        "The broker cannot be reached (%s); jobs start up to a second later", type(error).__name__
                    )


def build_services(settings: Settings, broker: Broker | None = None) -> Services:
    database, gitea = (
        open_database(settings.with_gitea()),
        Gitea(settings.gitea_url, settings.gitea_token.get_secret_value()),
    )
    return Services(settings, database, Queue(database), gitea, (broker or Broker(settings)).wake)


def start_worker(services: Services, broker: Broker) -> Callable[[], None]:
    """Start Celery's worker on threads, which share one index and one model. Returns what stops it."""
    from bot.flows.runner import Runner

    gc.set_threshold(50_000, 20, 20)  # an index is a great many small objects, and no garbage
    app, runner = broker.app, Runner(services)
    app.runner, services.run_here = runner, runner.run_one
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=sum(LANES.values()) + 2,
        use_eventloop=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    for target in (worker.start, runner.keep_house):
        threading.Thread(target=target, name=target.__name__, daemon=True).start()
    log.info("The worker %s has started", runner.name)
    return runner.stop
