"""Letting a request in: the limits, the writer's rights, and the sign that it was seen."""

from bot.core import limits
from bot.core.notes import RefusedError, note
from bot.flows.turn import Turn

_REACTED_TO = ("comment", "issue", "assigned", "pull_opened", "edited")


def admit(turn: Turn, is_limited: bool = True) -> bool:
    """Log the request and show that it was seen. False if a limit keeps Smid quiet. May raise RefusedError."""
    event = turn.event
    is_first_run = not turn.job.saved.get("is_admitted")
    if is_first_run and not _log_request(turn, is_limited):
        return False
    if len(event.body) > limits.REQUEST_CHARACTERS:
        raise RefusedError(note("request_too_long", limit=limits.REQUEST_CHARACTERS))
    if is_first_run and event.kind in _REACTED_TO:
        turn.remote.react(event.thread, event.comment_id)
    return True


def require_code_access(turn: Turn) -> None:
    if turn.can_read is False:
        raise RefusedError(note("no_code_access"))
    if turn.can_read is None or turn.event.is_edited:
        raise RefusedError(note("access_unknown"))


def _log_request(turn: Turn, is_limited: bool) -> bool:
    job, event = turn.job, turn.event
    request = {"text": turn.text[:4000], "language": turn.language, "login": event.actor.login, "sources": turn.sources}
    with turn.transaction() as (session, thread):
        excess = thread.excess(job, limits.PER_PERSON, limits.PER_THREAD) if is_limited else None
        if excess is None:
            turn.services.queue.change(job, session, is_listed=True, saved=job.saved | {"is_admitted": True})
            thread.add(job, "request", request)
        elif not excess.was_said:
            thread.add(job, "limited", {})
    if excess and not excess.was_said:
        turn.say(turn.voice()(f"limited_{excess.whose}", count=excess.most, minutes=excess.seconds // 60))
    return excess is None
