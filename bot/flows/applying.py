"""Writing an approved proposal: one commit, one push and one pull request, however often the job runs."""

import time
from datetime import UTC, datetime
from typing import NamedTuple, cast

from sqlalchemy import exists, select, update
from sqlalchemy.exc import IntegrityError

from bot.core import limits
from bot.core.changes import FileChange
from bot.core.errors import UnavailableError
from bot.core.language import Language
from bot.core.notes import RefusedError, note
from bot.flows.checkout import Checkout
from bot.flows.services import Services
from bot.git.mirror import PushRejectedError
from bot.gitea.remote import Pull, Remote, User
from bot.messages.markdown import slug
from bot.messages.replies import paragraphs
from bot.messages.voice import Voice
from bot.store.proposals import changes_of, details_of
from bot.store.tables import Job, Proposal


class Applied(NamedTuple):
    pull: Pull
    commit: str
    branch: str


class StaleError(Exception):
    """The files that the proposal touches are no longer as they were shown."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Application:
    """`remote` carries the token that pushes: the bot's in a thread, the caller's own in the API."""

    def __init__(self, services: Services, job: Job, remote: Remote, checkout: Checkout, proposal: Proposal) -> None:
        self._services, self._job, self._remote, self._checkout, self._proposal = (
            services,
            job,
            remote,
            checkout,
            proposal,
        )
        with services.database.transaction() as session:
            self._changes: list[FileChange] = changes_of(session, proposal)

    def run(self, approver: User) -> Applied:
        proposal = self._proposal
        was_begun = bool(proposal.parent_commit)
        if was_begun and (done := self._done_before()):
            return self._record(done)
        if proposal.pull_number and self._remote.pull(proposal.pull_number).state != "open":
            self._store(state="lapsed")
            raise RefusedError(note("approval_lapsed", number=proposal.number))
        head = self._checkout.head(proposal.base_branch)
        # A new branch that was begun is finished as it was: it may be on the server already.
        is_fixed = was_begun and not proposal.pull_number and self._checkout.mirror.has(proposal.parent_commit)
        if not is_fixed and (paths := self._changed_since(head)):
            self.release()
            raise StaleError(paths)
        self._claim(approver, proposal.parent_commit if is_fixed else head, is_fixed)
        commit, branch = self._commit(), proposal.new_branch or proposal.base_branch
        self._push(commit, branch)
        self._services.queue.change(self._job)
        pull = (
            self._remote.pull(proposal.pull_number)
            if proposal.pull_number
            else self._remote.open_pull(branch, proposal.base_branch, proposal.title, self._description())
        )
        return self._record(Applied(pull, commit, branch))

    def _done_before(self) -> Applied | None:
        proposal, mirror = self._proposal, self._checkout.mirror
        if proposal.new_branch:
            pull = self._remote.find_pull(proposal.new_branch)
            return Applied(pull, pull.head.sha, proposal.new_branch) if pull else None
        pull = self._remote.pull(proposal.pull_number)
        head = (
            self._checkout.head(proposal.base_branch)
            if pull.state == "open"
            else self._checkout.fetch(f"refs/pull/{pull.number}/head")
        )
        is_pushed = mirror.has(proposal.parent_commit) and mirror.is_ancestor(self._commit(), head)
        return Applied(pull, self._commit(), proposal.base_branch) if is_pushed else None

    def _changed_since(self, head: str) -> list[str]:
        if head == self._proposal.base_commit:
            return []
        mirror, tree = self._checkout.mirror, self._checkout.mirror.tree(head)

        def is_as_shown(change: FileChange) -> bool:
            entry = tree.get(change.old_path)
            is_taken = (change.before is None or change.moved_from) and any(
                f"{path}/".startswith(f"{change.path}/") or change.path.startswith(f"{path}/") for path in tree
            )
            return not is_taken and (
                change.before is None
                or bool(
                    entry and entry.mode == change.mode and mirror.read(entry.blob, limits.FILE_BYTES) == change.before
                )
            )

        return [change.old_path for change in self._changes if not is_as_shown(change)]

    def _claim(self, approver: User, parent: str, is_fixed: bool) -> None:
        """Fix everything that the commit follows from, before anything is pushed."""
        proposal, moment = self._proposal, time.time()
        values = {} if is_fixed else {"approver": approver.login, "approved_at": moment, "parent_commit": parent}
        while True:
            branch = f"task/{slug(proposal.title)}-{datetime.fromtimestamp(moment, UTC):%Y%m%d-%H%M%S}"
            try:
                return self._store(
                    state="applying",
                    approval_job_id=self._job.id,
                    **values,
                    **({} if is_fixed or proposal.pull_number else {"new_branch": branch}),
                )
            except IntegrityError:
                moment += 1  # the same title was approved in the same second, in another thread

    def _store(self, **values: object) -> None:
        is_ours = Proposal.state.in_(("open", "replaced")) | (
            (Proposal.state == "applying")
            & ~exists(
                select(Job.id).where(
                    Job.id == Proposal.approval_job_id, Job.id != self._job.id, Job.state.in_(("waiting", "running"))
                )
            )
        )
        with self._services.database.transaction() as session:
            self._services.queue.change(self._job, session)
            if (
                session.scalar(
                    update(Proposal)
                    .where(Proposal.id == self._proposal.id, is_ours)
                    .values(values)
                    .returning(Proposal.id)
                )
                is None
            ):
                raise RefusedError(note("approval_applying", number=self._proposal.number))
        for name, value in values.items():
            setattr(self._proposal, name, value)

    def release(self) -> None:
        """Nothing was written, so the proposal is open again."""
        if self._proposal.state == "applying":
            self._store(state="open", parent_commit="", new_branch=None)

    def _commit(self) -> str:
        proposal, bot = self._proposal, self._services.bot
        message = f"{proposal.title}\n\nRequested-by: {proposal.asker}\nApproved-by: {proposal.approver}\n"
        when = datetime.fromtimestamp(proposal.approved_at, UTC)
        return self._checkout.mirror.commit(
            proposal.parent_commit, self._changes, message, (bot.login, bot.email or f"{bot.login}@invalid"), when
        )

    def _push(self, commit: str, branch: str) -> None:
        repo = self._remote.repo
        if not branch.startswith("task/") or branch in (repo.default_branch, self._checkout.base_branch):
            self.release()
            raise RefusedError(note("push_rejected", branch=branch, cause="not a branch of Smid's own"))
        try:
            self._checkout.mirror.push(repo.full_name, commit, branch, self._remote.gitea.token)
        except PushRejectedError as error:
            if "fetch first" in str(error) or "non-fast-forward" in str(error):
                if self._proposal.new_branch:
                    return  # only an earlier run of this job can have made it, and someone has added to it since
                raise UnavailableError("Someone pushed to the branch at the same moment.") from None
            self.release()
            cause = str(error).partition("error:")[2].partition(" remote:")[0].partition(" To http")[0] or str(error)
            raise RefusedError(note("push_rejected", branch=branch, cause=cause.strip()[:200])) from None

    def _description(self) -> str:
        proposal, details = self._proposal, details_of(self._proposal)
        voice = Voice(cast(Language, proposal.language))
        origin = voice("pull_origin", number=proposal.number, thread=proposal.thread) if proposal.thread > 0 else ""
        people = voice("pull_people", asker=proposal.asker, approver=proposal.approver)
        supersedes = voice("pull_supersedes", pull=details.supersedes) if details.supersedes else ""
        # Gitea knows its closing words only in English.
        return paragraphs(
            details.summary,
            f"{origin} {people}".strip(),
            supersedes,
            f"Closes #{details.closes}" if details.closes else "",
        )

    def _record(self, applied: Applied) -> Applied:
        self._store(state="applied", pull_number=applied.pull.number)
        return applied


def applied_text(voice: Voice, proposal: Proposal, applied: Applied) -> str:
    key = "applied" if proposal.new_branch else "applied_commit"
    number = proposal.number if proposal.thread > 0 else proposal.id  # the API knows a proposal by its id
    return voice(key, number=number, url=applied.pull.html_url, branch=applied.branch, commit=applied.commit[:10])
