"""From an event to a job. This is all that the receiver does."""

import msgspec

from bot.flows.services import Services
from bot.gitea.events import Event

_WITHOUT_THREAD = ("push", "status")


def submit(services: Services, event: Event, key: str = "") -> int | None:
    """Store the event as a job, and deliver that. None if the event is known already."""
    lane = "index" if event.kind in _WITHOUT_THREAD else "quick"
    job_id = services.queue.add(
        key or event.key,
        event.kind,
        msgspec.to_builtins(event),
        lane,
        repo_id=event.repo_id,
        thread=event.thread,
        actor_id=event.actor.id,
        # A lookup goes first, so that what it finds takes its own place among the thread's comments.
        written_at=0 if event.kind == "activity" else event.written_at,
        comment_id=event.comment_id,
    )
    if job_id:
        services.deliver(job_id, lane)
    return job_id
