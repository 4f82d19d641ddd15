"""Putting a model to work for a job: in the slow lane, with its log in the database and its progress in the thread."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import select

from bot.agent.sandbox import why_no_sandbox
from bot.core.errors import SmidError
from bot.core.language import Language
from bot.core.notes import Place, note
from bot.dialogue.workshop import Helper, Workshop, helper_of, new_assistant
from bot.flows.checkout import Checkout
from bot.flows.services import Services
from bot.flows.turn import LaterError, Turn
from bot.gitea.client import Json
from bot.messages.markdown import code
from bot.retrieval.codebase import Codebase
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity
from bot.store.tables import Job
from bot.store.threads import ThreadLog, entries_of_job

if TYPE_CHECKING:
    from bot.agent.assistant import Assistant

T = TypeVar("T")
PROGRESS_SECONDS = 3

LATEST_ISSUES = 200  # among which a duplicate is looked for


class JobJournal:
    def __init__(self, services: Services, job: Job, thread: int, on_step: Callable[[list[Json]], None]) -> None:
        self._services, self._job, self._thread, self._on_step = services, job, thread, on_step

    def entries(self) -> list[Json]:
        with self._services.database.transaction() as session:
            return [entry.data for entry in entries_of_job(session, self._job.id) if entry.kind == "model"]

    def add(self, entry: Json) -> None:
        with self._services.database.transaction() as session:
            stage = entry.get("tool") or {"step": "acting", "files": "planning", "routing": "discovering"}.get(
                entry["kind"], self._job.stage
            )
            self._services.queue.change(
                self._job, session, stage=stage[:40], tokens=self._job.tokens + entry.get("tokens", 0)
            )
            ThreadLog(session, self._job.repo_id, self._thread).add(self._job, "model", entry)
        if entry["kind"] in ("files", "step"):
            self._on_step(self.entries())

    def is_cancelled(self) -> bool:
        with self._services.database.transaction() as session:
            return bool(session.scalar(select(Job.is_cancelled).where(Job.id == self._job.id)))


def with_assistant[T](
    services: Services,
    job: Job,
    thread: int,
    checkout: Checkout,
    codebase: Codebase,
    language: Language,
    may_run_code: bool,
    work: Callable[[Assistant], T],
    on_step: Callable[[list[Json]], None] = lambda _: None,
) -> T:
    if job.lane != "model":
        raise LaterError("model")
    settings, trusted = services.settings, checkout.codebase(checkout.head(checkout.repo.default_branch)).snapshot
    assistant = new_assistant(settings, codebase, language, trusted)
    assistant.journal = JobJournal(services, job, thread, on_step)
    assistant.teaching.preferences = services.database.value(f"preferences:{job.actor_id}").get("items", [])
    if may_run_code and checkout.access_mode == "full":
        assistant.sandbox, assistant.allowed_checks = checkout.sandbox(codebase), checkout.options.checks
        assistant.remarks += [] if assistant.sandbox else [note("no_sandbox", cause=why_no_sandbox())]
    spent = job.tokens
    result = work(assistant)
    services.queue.change(job, stage="", tokens=spent + assistant.model.tokens)
    return result


def in_thread[T](turn: Turn, codebase: Codebase, work: Callable[[Assistant], T]) -> T:
    shown_at = 0.0

    def show_progress(entries: list[Json]) -> None:
        nonlocal shown_at
        steps = [entry for entry in entries if entry["kind"] == "step"]
        doing = ", ".join(dict.fromkeys(code(call["tool"][:30]) for step in steps[-1:] for call in step["calls"]))
        text = turn.voice()("progress", step=len(steps) + 1, doing=f" ({doing})" if doing else "")
        if "progress" not in turn.job.saved:
            turn.save(progress=turn.post_once("progress", text).id)
        elif time.monotonic() - shown_at > PROGRESS_SECONDS:
            _edit_progress(turn, text)
        shown_at = time.monotonic()

    def prepared(assistant: Assistant) -> T:
        turn.save(commit=codebase.snapshot.commit)
        earlier = [entry.data["text"] for entry in reversed(turn.requests[:3])]
        assistant.thread = "\n".join(filter(None, [turn.event.title, *earlier]))
        return work(assistant)

    result = with_assistant(
        turn.services,
        turn.job,
        turn.event.thread,
        turn.checkout,
        codebase,
        turn.language,
        turn.may_run_code,
        prepared,
        show_progress,
    )
    _edit_progress(turn, turn.voice()("progress_done"))
    return result


def _edit_progress(turn: Turn, text: str) -> None:
    if comment_id := turn.job.saved.get("progress"):
        with suppress(SmidError):  # someone may have deleted it, and the result matters more
            turn.remote.edit_comment(comment_id, f"{text}\n\n{turn.marker('progress')}")


def helper_for(turn: Turn, codebase: Codebase) -> Helper | None:
    return helper_of(lambda work: in_thread(turn, codebase, work)) if turn.services.settings.llm_base_url else None


def reasoned_remarks(turn: Turn, codebase: Codebase, comparison: Comparison) -> list[Remark]:
    if not turn.services.settings.llm_base_url:
        return []
    from bot.agent import explaining
    from bot.llm.model import ModelError

    def work(assistant: Assistant) -> list[Remark]:
        try:
            return explaining.reasoned_remarks(
                assistant.model, turn.language, comparison, assistant.teaching.instructions(comparison.paths)
            )
        except ModelError as error:
            return [Remark(Place(""), note("model_down_review", cause=str(error)), severity=Severity.MINOR)]

    return in_thread(turn, codebase, work)


def workshop_of(turn: Turn) -> Workshop:
    codebase = turn.checkout.codebase(turn.target.commit)
    return Workshop(
        codebase,
        turn.language,
        turn.services.settings,
        helper_for(turn, codebase),
        turn.job.saved.get("read", {}).get("seen", ()),
        lambda: _other_issues(turn),
    )


def _other_issues(turn: Turn) -> list[tuple[int, str]]:
    """Whoever reads one issue may read them all. The readers of a pull request need not be allowed that."""
    issues = [] if turn.event.is_pull else turn.remote.latest_issues(LATEST_ISSUES)
    return [(issue.number, issue.title) for issue in issues if issue.number != turn.event.thread]
