"""Running one job to its end: done, waiting for another try, or failed with a reply and a reason."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from bot.core.errors import SmidError, UnavailableError
from bot.core.notes import RefusedError, note
from bot.dialogue.decision import Ignore
from bot.flows import pulls
from bot.flows.admitting import admit
from bot.flows.calls import run_call
from bot.flows.connections import note_delivery
from bot.flows.conversation import handle_text, stored_decision
from bot.flows.reviewing import review
from bot.flows.services import Services
from bot.flows.triaging import triage_if_opted_in
from bot.flows.turn import LaterError, Turn
from bot.gitea.client import GiteaError
from bot.gitea.events import Event
from bot.gitea.remote import Remote
from bot.messages.replies import paragraphs
from bot.proposals.states import Step, take_step
from bot.store.queue import LeaseLostError
from bot.store.tables import Job, Proposal
from workers.catching_up import catch_up, look_up_activity

log = logging.getLogger(__name__)

MOST_FAILURES = 8  # with the back-off, about a quarter of an hour
MOST_BUGS = 2
LONGEST_PAUSE_SECONDS = 300
KEEP_TRYING_SECONDS = 7 * 24 * 3600  # to post a reply while Gitea is away


def _handle_opened(turn: Turn) -> None:
    handle_text(turn)
    if not turn.job.saved.get("is_admitted") and turn.job.state == "running":
        _review_if_opted_in(turn)


def _handle_issue(turn: Turn) -> None:
    handle_text(turn)
    if isinstance(stored_decision(turn), Ignore):
        triage_if_opted_in(turn)


def _review_if_opted_in(turn: Turn) -> None:
    if turn.pull and turn.pull.state == "open" and not turn.is_own(turn.pull) and turn.checkout.options.auto_review:
        review(turn, is_asked=turn.event.kind == "pull_opened")


def _handle_review_request(turn: Turn) -> None:
    # A review shows the pull request's own code, to those who can already see it.
    if admit(turn):
        review(turn)


_HANDLERS: dict[str, Callable[[Turn], None]] = {
    "comment": handle_text,
    "issue": _handle_issue,
    "edited": handle_text,
    "assigned": handle_text,
    "activity": lambda turn: look_up_activity(turn.services, turn.remote, turn.event),
    "review": pulls.handle_review,
    "review_requested": _handle_review_request,
    "pull_opened": _handle_opened,
    "pull_pushed": _review_if_opted_in,
    "pull_closed": pulls.handle_closed,
    "push": pulls.handle_push,
    "status": pulls.handle_status,
    "conflict": pulls.handle_conflict,
    "failure": pulls.handle_failure,
}
_SPOKEN = ("comment", "issue", "edited", "assigned", "pull_opened", "pull_pushed", "activity")


def run_job(services: Services, job: Job) -> None:
    try:
        try:
            _run(services, job)
            if job.state == "running":
                # People's comments that were not for Smid are not Smid's to keep.
                kept = job.payload if job.is_listed else {"is_signed": job.payload.get("is_signed", True)}
                services.queue.change(job, state="done", saved={}, payload=kept)
        except LaterError as later:
            services.queue.change(job, state="waiting", lane=later.lane, not_before=time.time() + later.seconds)
        except LeaseLostError:
            raise
        except Exception as error:
            _record_failure(services, job, error)
    except LeaseLostError:
        log.warning("Another worker has taken this job over")


def _run(services: Services, job: Job) -> None:
    if job.kind == "catch_up":
        return catch_up(services)
    if job.kind == "call":
        return run_call(services, job)
    event = msgspec.convert(job.payload, Event)
    if event.actor.id == services.bot.id and event.kind in _SPOKEN:
        return None
    remote = Remote.by_id(services.gitea, event.repo_id)
    # A hook's secret vouches only for its own owner, whatever the payload says of other repositories.
    if remote.repo.owner.id != event.owner_id or remote.repo.archived:
        log.warning(
            "Nothing is done for %s: it is archived, or belongs to another owner than its event says",
            remote.repo.full_name,
        )
        if remote.repo.owner.id != event.owner_id:
            # The true event with this key must still get in, if need be by catching up.
            services.queue.change(job, key=f"refused {job.id}")
        return None
    if event.is_signed:
        note_delivery(services, remote.repo)
    turn = Turn(services, job, event, remote)
    if "reply" in job.saved:
        return turn.deliver()
    if job.failures >= MOST_FAILURES:
        return _give_up(turn)
    try:
        _HANDLERS[event.kind](turn)
    except RefusedError as refusal:
        if not (job.saved.get("is_admitted") or turn.is_approval):
            log.info("Nothing is done: %s", refusal.reasons[0].key)
            return None
        turn.say(paragraphs(*map(turn.voice().say, refusal.reasons)))
    if "checkout" in vars(turn):
        with suppress(RefusedError):
            turn.checkout.complete_later()
    return None


def _give_up(turn: Turn) -> None:
    job = turn.job
    with turn.transaction() as (session, _):
        # What was begun stays recorded, so that the next approval finishes it and makes no second branch.
        take_step(session, Step.RELEASE, Proposal.approval_job_id == job.id)
    if not (turn.event.thread and (job.is_listed or turn.is_addressed)):
        turn.services.queue.change(job, state="failed", is_listed=True)
        return
    turn.save(has_failed=True)
    cause = job.saved.get("cause", "internal")
    turn.say(turn.voice()("job_failed", cause=note(f"cause_{cause}", said=job.error[:200]), job=job.id))


def _record_failure(services: Services, job: Job, error: Exception) -> None:
    is_passing = isinstance(error, UnavailableError | OSError)
    cause = "unavailable" if is_passing else "refused" if isinstance(error, GiteaError) else "internal"
    log.warning("The job failed: %s", error, exc_info=not isinstance(error, SmidError | OSError))
    failures = job.failures + (
        1 if is_passing else MOST_FAILURES if isinstance(error, SmidError) else MOST_FAILURES // MOST_BUGS
    )
    # Past the last try only the reply is left, and that waits for as long as Gitea is merely away.
    is_hopeless = job.failures >= MOST_FAILURES and not (
        is_passing and time.time() < job.created_at + KEEP_TRYING_SECONDS
    )
    is_over = is_hopeless or job.kind in ("catch_up", "call")
    pause = min(2.0 ** (failures - 1) * 2, LONGEST_PAUSE_SECONDS) if is_passing else 0
    services.queue.change(
        job,
        state=("done" if job.kind == "catch_up" else "failed") if is_over else "waiting",
        failures=failures,
        not_before=time.time() + pause,
        error=f"{type(error).__name__}: {error}".replace("\0", "")[:1000] if cause == "internal" else str(error)[:1000],
        saved=job.saved | {"cause": cause},
        is_listed=job.is_listed or (is_over and job.kind != "catch_up"),
    )
