"""The processes: the web server under gunicorn, and a worker on its own."""

import logging
import os
import signal
import socket
import threading
from contextlib import suppress
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from bot.core.errors import SmidError
from bot.store.queue import LANES
from bot.web.app import create_app
from bot.wiring import build_services, start_worker
from config.settings import Settings
from workers.broker import Broker
from workers.catching_up import watching_since

log = logging.getLogger(__name__)

THREADS = 32


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, address: str) -> None:
        self._settings, self._address = settings, address
        self._stopping = threading.Thread()
        super().__init__()

    def load_config(self) -> None:
        # One process: without Redis, the worker's queues live in its memory.
        options = {"bind": self._address, "workers": 1, "worker_class": "gthread", "threads": THREADS, "timeout": 120}
        options |= {"graceful_timeout": 10, "keepalive": 1, "loglevel": "warning", "control_socket_disable": True}
        for name, value in (options | {"post_worker_init": self._on_start, "worker_exit": self._on_exit}).items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Flask:
        broker = Broker(self._settings)
        services = build_services(self._settings, broker)
        if not self._settings.redis_url:
            stop_worker = start_worker(services, broker)
            self._stopping = threading.Thread(target=stop_worker)
        log.info("Listening on http://%s", self._address)
        return create_app(services)

    def _on_start(self, worker: Any) -> None:
        # Jobs are handed back at the signal: an open request may keep gunicorn waiting until it kills the process.
        def on_signal(*details: object) -> None:
            self._begin_stopping()
            worker.handle_exit(*details)

        signal.signal(signal.SIGTERM, on_signal)

    def _begin_stopping(self) -> None:
        with suppress(RuntimeError):  # it has begun already
            self._stopping.start()

    def _on_exit(self, _server: Any, worker: Any) -> None:
        if worker.pid == os.getpid() and worker.booted:
            self._begin_stopping()
            self._stopping.join()
            os._exit(0)  # a thread may be in a long call to the model; its job has been handed back


def serve(settings: Settings, host: str, port: int) -> None:
    # Whatever can stop start-up does so here, in one line, and not in a loop of gunicorn's.
    services = build_services(settings)
    watching_since(services)
    services.database.engine.dispose()
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise SmidError(f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}") from None
    _Server(settings, f"[{host}]:{port}" if ":" in host else f"{host}:{port}").run()


def work(settings: Settings, lanes: list[str]) -> None:
    if unknown := set(lanes) - LANES.keys():
        raise SmidError(f"There is no lane {min(unknown)}. The lanes are {', '.join(LANES)}.")
    if not settings.redis_url:
        raise SmidError("Set REDIS_URL for a separate worker. Without it, `smid serve` runs its own.")
    broker, stopping = Broker(settings), threading.Event()
    stop = start_worker(build_services(settings, broker), broker, list(dict.fromkeys(lanes)) or LANES)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    stopping.wait()
    stop()
    os._exit(0)
