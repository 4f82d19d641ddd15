"""One job's part in a thread. It decides on a reply once, stores it, and posts it once, however often the job runs."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from sqlalchemy.orm import Session

from bot.core.comments import read_comment
from bot.core.language import Language, detect_language
from bot.core.notes import RefusedError, note
from bot.core.secrets import masked
from bot.dialogue.awaited import Awaited
from bot.flows.checkout import Checkout
from bot.flows.services import Services
from bot.gitea.client import GiteaError
from bot.gitea.events import Event
from bot.gitea.payloads import Pull, Written
from bot.gitea.remote import Remote
from bot.messages.replies import paragraphs
from bot.messages.voice import Voice
from bot.proposals import records
from bot.proposals.states import STANDING, Step
from bot.store.tables import Entry, Job, Proposal
from bot.store.threads import ThreadLog

CLOCKS_DIFFER_SECONDS = 2  # between the machine that took a job in and the one that runs it
DELIVERY_SECONDS = 5  # Gitea's webhooks lag and overtake each other by up to three


class LaterError(Exception):
    """The job should go on later, or in another lane. It is no failure."""

    def __init__(self, lane: str, seconds: float = 0) -> None:
        self.lane, self.seconds = lane, seconds


class Reply(msgspec.Struct, frozen=True):
    """Stored with its job: a field may be added with a default, but not renamed or removed."""

    text: str
    proposal_id: int = 0  # the proposal that it shows
    patch: str = ""  # to attach
    awaits: Awaited | None = None  # what the asker's next comment would answer
    is_withheld: bool = False  # it shows the proposal without its diff
    settles_doubt: int = 0  # the id of the proposal that it says is still as it was


class Target(NamedTuple):
    """The code that a request in this thread is about."""

    branch: str
    commit: str
    pull: Pull | None = None
    is_own_pull: bool = False


class Turn:
    def __init__(self, services: Services, job: Job, event: Event, remote: Remote) -> None:
        self.services, self.job, self.event, self.remote = services, job, event, remote
        self.text = event.body  # the request, once the mention and quotes are out of it
        self.sources: dict[str, str] = {}  # the texts that the request comes from, as in a proposal's details
        self.is_question = False  # in an issue, a question is about the base; a change goes to its open pull request

    @contextmanager
    def transaction(self) -> Iterator[tuple[Session, ThreadLog]]:
        with self.services.database.transaction() as session:
            yield session, ThreadLog(session, self.event.repo_id, self.event.thread)

    def save(self, session: Session | None = None, **values: Any) -> None:
        self.services.queue.change(self.job, session, saved=self.job.saved | values)

    @cached_property
    def is_approval(self) -> bool:
        return self.event.kind == "comment" and read_comment(self.event.body, self.services.bot.login).approves

    @property
    def is_addressed(self) -> bool:
        return (
            self.is_approval
            or self.event.kind == "assigned"
            or read_comment(self.event.body, self.services.bot.login).mentions_bot
        )

    @cached_property
    def checkout(self) -> Checkout:
        # What is pushed, or follows a push to a pull request, needs the code as it is now.
        if self.is_approval or self.event.is_pull or self.job.runs > 1 or self.proposals:
            return Checkout(self.services, self.remote)
        return Checkout(self.services, self.remote, self.job.created_at + CLOCKS_DIFFER_SECONDS)

    @cached_property
    def requests(self) -> list[Entry]:
        """The thread's earlier requests, the newest first."""
        with self.transaction() as (_, thread):
            return [entry for entry in thread.recent("request") if entry.job_id != self.job.id]

    @cached_property
    def language(self) -> Language:
        usual = self.requests[0].data["language"] if self.requests else detect_language(self.event.title)
        return detect_language(self.text, usual)

    def voice(self, commit: str = "") -> Voice:
        """The voice for this thread. With a commit it links to that code, and quotes it if every reader may see it."""
        if not commit:
            return Voice(self.language, bot=self.services.bot.login)
        return Voice(self.language, self.checkout.commit_url(commit), self.services.bot.login, self.quotes_code)

    @cached_property
    def quotes_code(self) -> bool:
        if self.checkout.options.quote_code:
            return True
        return self.event.can_read is not False and not self.remote.has_readers_without_code(self.event.is_pull)

    @cached_property
    def proposals(self) -> list[Proposal]:
        """The thread's proposals, as they were when this run began."""
        with self.transaction() as (session, _):
            return records.of_thread(session, self.event.repo_id, self.event.thread)

    def standing_proposal(self, number: int | None = None) -> Proposal | None:
        """The one with this number. With none, the writer's newest, or else anybody's."""
        standing = [one for one in self.proposals if one.state in STANDING and number in (None, one.number)]
        own = [one for one in standing if one.asker_id == self.event.actor.id]
        return next(reversed(own or standing), None)

    @cached_property
    def can_read(self) -> bool | None:
        """Whether the writer may read the code; None if Gitea does not tell. Rights are never remembered."""
        if self.event.can_read is not None:
            return self.event.can_read
        is_public = not (self.remote.repo.private or self.remote.repo.internal)
        return True if is_public or self.remote.may_review(self.event.actor.id) else None

    @cached_property
    def latest_comments(self) -> list[Written]:
        """The comments from just before this event on. An inline reply is not among them."""
        return self.remote.comments(self.event.thread, self.event.written_at - DELIVERY_SECONDS)

    @property
    def may_run_code(self) -> bool:
        """Only for someone who may push, by this very event or their review."""
        return bool(self.event.can_push) or self.event.kind == "failure"

    @cached_property
    def pull(self) -> Pull | None:
        return self.remote.pull(self.event.thread) if self.event.is_pull else None

    def is_own(self, pull: Pull) -> bool:
        with self.transaction() as (session, _):
            opened = records.applied_to(session, self.event.repo_id, pull.number)
        return bool(opened) and not pull.is_fork and pull.user.id == self.services.bot.id

    @cached_property
    def target(self) -> Target:
        """A model's job that is resumed goes on at the commit where it began."""
        target, begun = self._newest_target(), self.job.saved.get("commit")
        return target._replace(commit=begun) if begun and self.checkout.mirror.has(begun) else target

    def _newest_target(self) -> Target:
        checkout, pull = self.checkout, self.pull or (None if self.is_question else self._pull_of_issue())
        if pull is None:
            return Target(checkout.base_branch, checkout.head(checkout.base_branch))
        is_reachable = pull.state == "open" and not pull.is_fork and not pull.head.ref.startswith("refs/")
        commit = checkout.head(pull.head.ref) if is_reachable else checkout.fetch(f"refs/pull/{pull.number}/head")
        return Target(pull.head.ref, commit, pull, self.is_own(pull))

    def _pull_of_issue(self) -> Pull | None:
        with self.transaction() as (session, _):
            opened = records.with_open_pull(session, self.event.repo_id)
        numbers = [one.pull_number for one in opened if records.details_of(one).closes == self.event.thread]
        pull = self.remote.pull(numbers[-1]) if numbers else None
        return pull if pull and pull.state == "open" else None

    def require_open_pull(self) -> None:
        if self.pull and self.pull.state != "open":
            raise RefusedError(note("pull_is_closed"))

    def say(self, text: str, awaits: Awaited | None = None) -> None:
        self.reply(lambda _: Reply(text, awaits=awaits))

    def say_and_remind(self, text: str) -> None:
        """Say this, and that a proposal is still open as it was."""
        proposal = self.standing_proposal()
        if proposal is None:
            return self.say(text)
        reminder = self.voice()("proposal_still_open", number=proposal.number)
        return self.reply(lambda _: Reply(paragraphs(text, reminder), settles_doubt=proposal.id))

    def reply(self, decide: Callable[[Session], Reply]) -> None:
        """Store a reply and post it. What `decide` writes to the database is stored with it, or not at all."""
        with self.transaction() as (session, _):
            self.save(session)  # first, so that SQLite takes its write lock before anything is read
            reply = decide(session)
            self.save(session, reply=msgspec.to_builtins(reply) | {"text": masked(reply.text)})
        if self.job.lane != "quick":
            raise LaterError("quick")  # there it keeps its place before any approval that follows
        self.deliver()

    def marker(self, what: str) -> str:
        # The notice of a failure is a comment apart, so that a retried job can still post its real reply.
        what = "failure" if self.job.saved.get("has_failed") else what
        return f"<!-- smid {what} {hashlib.sha1(self.job.key.encode()).hexdigest()[:16]} -->"

    def post_once(self, what: str, text: str) -> Written:
        """Post a comment, or find by its marker the one that an earlier run posted just before it died."""
        marker = self.marker(what)
        if self.job.runs > 1:
            for comment in self.remote.comments(self.event.thread):
                if comment.author.id == self.services.bot.id and comment.body.rstrip().endswith(marker):
                    return comment
            self.save()  # that took time, in which another worker may have taken over
        return self.remote.comment(self.event.thread, f"{text}\n\n{marker}")

    def deliver(self) -> None:
        reply = msgspec.convert(self.job.saved["reply"], Reply)
        comment = self.post_once("reply", reply.text)
        if reply.patch and not comment.assets:
            with suppress(GiteaError):  # attachments may be switched off; the comment holds the whole diff anyway
                self.remote.attach(comment.id, "smid.patch", reply.patch.encode())
        with self.transaction() as (session, thread):
            posted = masked(f"{reply.text}\n\n{self.marker('reply')}")
            state = "failed" if self.job.saved.get("has_failed") else "done"
            self.services.queue.change(self.job, session, state=state, saved={}, is_listed=True)
            if reply.proposal_id:
                step = Step.WITHHOLD if reply.is_withheld else Step.SHOW
                records.mark_posted(session, reply.proposal_id, step, comment.id, posted)
            if reply.settles_doubt:
                records.settle_doubt(session, reply.settles_doubt, comment.id)
            awaits = msgspec.to_builtins(reply.awaits)
            thread.add(self.job, "reply", {"text": reply.text, "comment_id": comment.id, "awaits": awaits})
