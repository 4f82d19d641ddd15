"""Celery: a task for each job, and a queue for each lane. With no Redis the queues are in this process's memory."""

import logging
import queue
import ssl
import threading
from functools import cached_property
from typing import Any

from config.settings import Settings

log = logging.getLogger(__name__)


def queue_of(lane: str) -> str:
    return f"smid.{lane}"


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.url = settings.redis_url.get_secret_value()
        self._ca_file = settings.ssl_cert_file
        self._outbox: queue.SimpleQueue[tuple[int, str, float]] = queue.SimpleQueue()
        self._sender: threading.Thread | None = None

    @cached_property
    def app(self) -> Any:
        from celery import Celery

        app = Celery("smid", broker=self.url or "memory://localhost/", include=["workers.tasks"])
        app.conf.update(
            task_default_queue=queue_of("quick"),
            task_publish_retry=False,
            worker_prefetch_multiplier=0,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            # For `celery inspect` and `celery events`, which cannot reach a broker in memory.
            worker_enable_remote_control=bool(self.url),
            worker_send_task_events=bool(self.url),
        )
        if self.url:
            app.conf.broker_transport_options = {"socket_connect_timeout": 1, "socket_timeout": 5}
        else:
            app.conf.broker_transport_options = {"polling_interval": 0.004}
        if self.url.startswith("rediss://") and "ssl_" not in self.url:  # Kombu checks no certificate unless told to
            checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
            app.conf.broker_use_ssl = checks | {"ssl_ca_certs": self._ca_file and str(self._ca_file)}
        app.set_default()  # without it, a worker in a thread accepts tasks and never runs them
        return app

    def deliver(self, job_id: int, lane: str, delay: float = 0) -> None:
        """Send a job's task. It returns at once, so that a broker that is down cannot slow the receiver."""
        self._outbox.put((job_id, lane, delay))
        if self._sender is None:
            self._sender = threading.Thread(target=self._send_forever, name="delivering", daemon=True)
            self._sender.start()

    def _send_forever(self) -> None:
        while True:
            job_id, lane, delay = self._outbox.get()
            try:
                self.app.send_task("run_job", [job_id, lane], queue=queue_of(lane), countdown=delay, ignore_result=True)
            except Exception as error:  # whichever way the broker fails, the workers' own round finds the jobs
                log.warning("The broker cannot be reached (%s); jobs start a few seconds later", type(error).__name__)
                while not self._outbox.empty():
                    self._outbox.get()
