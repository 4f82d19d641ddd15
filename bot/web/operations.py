"""Health and metrics. Neither names a repository or a person."""

import time
from collections.abc import Iterator

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from bot.flows.services import Services
from bot.store.queue import LANES, UNFINISHED
from bot.store.tables import Job, Proposal
from bot.web.callers import services

blueprint = Blueprint("operations", __name__)
STARTING_SECONDS = 30
_started = time.monotonic()


@blueprint.get("/healthz")
def health() -> ResponseReturnValue:
    smid = services()
    workers = smid.live_workers()
    is_starting = not workers and not smid.database.values("worker:") and time.monotonic() - _started < STARTING_SECONDS
    state = (
        "starting"
        if is_starting
        else "dead"
        if not workers
        else "busy"
        if any(one.running for one in workers.values())
        else "idle"
    )
    waiting = sum(count for (_, job_state), count in smid.queue.counts().items() if job_state == "waiting")
    return {
        "status": "no worker" if state == "dead" else "ok",
        "worker": state,
        "workers": len(workers),
        "waiting": waiting,
    }, 503 if state == "dead" else 200


class _Database(Collector):
    def __init__(self, smid: Services) -> None:
        self._smid = smid

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs, counts = (
            GaugeMetricFamily("smid_jobs", "Jobs that are not done", labels=["lane", "state"]),
            self._smid.queue.counts(),
        )
        for labels in ((lane, state) for lane in LANES for state in (*UNFINISHED, "failed")):
            jobs.add_metric(labels, counts.get(labels, 0))
        proposals = GaugeMetricFamily("smid_proposals", "Proposals", labels=["state"])
        with self._smid.database.transaction() as session:
            for state, count in session.execute(select(Proposal.state, func.count()).group_by(Proposal.state)):
                proposals.add_metric([state], count)
            oldest = session.scalar(select(func.min(Job.created_at)).where(Job.state == "waiting"))
        yield from (
            jobs,
            proposals,
            GaugeMetricFamily("smid_workers", "Workers with a recent heartbeat", len(self._smid.live_workers())),
        )
        yield GaugeMetricFamily(
            "smid_oldest_waiting_seconds", "The age of the oldest waiting job", time.time() - oldest if oldest else 0
        )


@blueprint.get("/metrics")
def metrics() -> Response:
    registry = CollectorRegistry()
    registry.register(_Database(services()))
    return Response(generate_latest(registry) + generate_latest(REGISTRY), content_type=CONTENT_TYPE_LATEST)
