"""From an event to a job. This is all that the receiver does."""

import msgspec

from bot.gitea.events import Event
from bot.store.queue import Queue

_WITHOUT_THREAD = ("push", "status")


def lane_of(event: Event) -> str:
    return "index" if event.kind in _WITHOUT_THREAD else "quick"


def store_event(queue: Queue, event: Event, key: str = "") -> int | None:
    """None if the event is known already."""
    return queue.add(
        key or event.key,
        event.kind,
        msgspec.to_builtins(event),
        lane_of(event),
        repo_id=event.repo_id,
        thread=event.thread,
        actor_id=event.actor.id,
        # A lookup goes first, so that what it finds takes its own place among the thread's comments.
        written_at=0 if event.kind == "activity" else event.written_at,
        comment_id=event.comment_id,
    )
