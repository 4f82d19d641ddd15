"""Builds the services and the worker from the settings."""

import gc
import logging
import threading
from collections.abc import Callable, Collection

from bot.core.errors import SmidError
from bot.flows.services import Services
from bot.gitea.client import Gitea
from bot.store.database import Database
from bot.store.queue import LANES, Queue
from config.settings import Settings
from workers.broker import Broker, queue_of

log = logging.getLogger(__name__)


def open_database(settings: Settings) -> Database:
    try:
        settings.smid_data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SmidError(f"SMID_DATA_DIR: {settings.smid_data_dir} cannot be made ({error.strerror}).") from None
    database = Database(settings.database)
    database.migrate()
    return database


def build_services(settings: Settings, broker: Broker | None = None) -> Services:
    database = open_database(settings.with_gitea())
    gitea = Gitea(settings.gitea_url, settings.gitea_token.get_secret_value(), settings.ssl_cert_file)
    return Services(settings, database, Queue(database), gitea, (broker or Broker(settings)).deliver)


def start_worker(services: Services, broker: Broker, lanes: Collection[str] = LANES) -> Callable[[], None]:
    """Start Celery's worker on threads, which share one index and one model. Returns what stops it."""
    from workers.chores import do_chores
    from workers.runner import Runner

    gc.set_threshold(50_000, 20, 20)  # an index is a great many small objects, and no garbage
    app, runner = broker.app, Runner(services, lanes)
    app.runner, services.run_here = runner, runner.run
    worker = app.WorkController(
        hostname=f"smid@{runner.name}",
        queues=list(map(queue_of, lanes)),
        pool_cls="threads",
        concurrency=sum(LANES[lane] for lane in lanes) + 2,  # two to turn away the tasks of a full lane
        use_eventloop=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=not broker.url,
    )
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=do_chores, args=[services, runner], name="chores", daemon=True).start()
    log.info("The worker %s has started, for the lanes %s", runner.name, ", ".join(lanes))
    return runner.stop
