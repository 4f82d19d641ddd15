"""Writing an approved proposal: one commit, one push and one pull request, however often the job runs."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import exists, select
from sqlalchemy.exc import IntegrityError

from bot.core import limits
from bot.core.changes import FileChange
from bot.core.errors import UnavailableError
from bot.core.notes import RefusedError, note
from bot.edits.checks import all_findings, code_findings
from bot.edits.paths import check_path
from bot.flows.checkout import Checkout
from bot.flows.describing import description_of, update_description
from bot.flows.services import Services
from bot.git.mirror import PushRejectedError
from bot.gitea.payloads import Pull, User
from bot.gitea.remote import Remote
from bot.messages.markdown import slug
from bot.messages.voice import Voice
from bot.proposals import records
from bot.proposals.states import State, Step, take_step
from bot.store.queue import UNFINISHED
from bot.store.tables import Job, Proposal
from config.repository import OPTIONS_FILE


class Applied(NamedTuple):
    pull: Pull
    commit: str
    branch: str


class StaleError(Exception):
    """The proposal no longer fits the code: these files have changed, or would now be broken by it."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Applier:
    """Applies one proposal. `remote` has the token that pushes: the bot's in a thread, the caller's own in the API."""

    def __init__(self, services: Services, job: Job, remote: Remote, checkout: Checkout, proposal: Proposal) -> None:
        self._services, self._job, self._proposal = services, job, proposal
        self._remote, self._checkout = remote, checkout
        with services.database.transaction() as session:
            self._changes = records.changes_of(session, proposal)

    def run(self, approver: User) -> Applied:
        proposal = self._proposal
        was_begun = bool(proposal.parent_commit)
        if was_begun and (done := self._done_before()):
            return self._record(done)
        if proposal.pull_number and self._remote.pull(proposal.pull_number).state != "open":
            self._release()
            self._take(Step.LAPSE)
            raise RefusedError(note("approval_lapsed", number=proposal.number))
        head = self._checkout.head(proposal.base_branch)
        # A new branch that was begun is finished as it was: it may be on the server already.
        if was_begun and not proposal.pull_number and self._checkout.mirror.has(proposal.parent_commit):
            self._take(Step.BEGIN, approval_job_id=self._job.id)
        elif paths := self._changed_since(head) or self._broken_on(head):
            self._release()
            raise StaleError(paths)
        else:
            self._begin(approver, head)
        commit, branch = self._commit(), proposal.new_branch or proposal.base_branch
        self._push(commit, branch)
        self._services.queue.change(self._job)
        if proposal.pull_number:
            pull = self._remote.pull(proposal.pull_number)
        else:
            pull = self._remote.open_pull(branch, proposal.base_branch, proposal.title, description_of(proposal))
        return self._record(Applied(pull, commit, branch))

    def _done_before(self) -> Applied | None:
        proposal, mirror = self._proposal, self._checkout.mirror
        if proposal.new_branch:
            pull = self._remote.find_pull(proposal.new_branch)
            return Applied(pull, pull.head.sha, proposal.new_branch) if pull else None
        pull = self._remote.pull(proposal.pull_number)
        if pull.state == "open":
            head = self._checkout.head(proposal.base_branch)
        else:
            head = self._checkout.fetch(f"refs/pull/{pull.number}/head")
        is_pushed = mirror.has(proposal.parent_commit) and mirror.is_ancestor(self._commit(), head)
        return Applied(pull, self._commit(), proposal.base_branch) if is_pushed else None

    def _changed_since(self, head: str) -> list[str]:
        if head == self._proposal.base_commit:
            return []
        mirror, tree = self._checkout.mirror, self._checkout.mirror.tree(head)

        def is_as_shown(change: FileChange) -> bool:
            is_new_path = change.before is None or change.moved_from
            if is_new_path and any(_are_in_each_others_way(path, change.path) for path in tree):
                return False
            if change.before is None:
                return True
            entry = tree.get(change.old_path)
            if entry is None or entry.mode != change.mode:
                return False
            return mirror.read(entry.blob, limits.FILE_BYTES) == change.before

        return [change.old_path for change in self._changes if not is_as_shown(change)]

    def _broken_on(self, head: str) -> list[str]:
        """The files for which the guards or checks fail now. The options may have changed even if the base has not."""
        before = self._checkout.codebase(head)
        for path in (path for change in self._changes for path in (change.old_path, change.path)):
            try:
                check_path(path, before.snapshot)
            except RefusedError:
                return [OPTIONS_FILE if before.snapshot.is_ignored(path) else path]
        if head == self._proposal.base_commit:
            return []
        after = before.with_changes(self._changes)
        findings = all_findings(self._changes, before.graph, after.graph) + code_findings(self._changes, before, after)
        return list(dict.fromkeys(finding.place.path for finding in findings))

    def _begin(self, approver: User, parent: str) -> None:
        """Fix everything that the commit follows from, before anything is pushed."""
        proposal, moment = self._proposal, time.time()
        fixed = {"approval_job_id": self._job.id, "approver": approver.login, "approved_at": moment}
        while True:
            branch = f"task/{slug(proposal.title)}-{datetime.fromtimestamp(moment, UTC):%Y%m%d-%H%M%S}"
            try:
                new_branch = None if proposal.pull_number else branch
                return self._take(Step.BEGIN, **fixed, parent_commit=parent, new_branch=new_branch)
            except IntegrityError:
                moment += 1  # the same title was approved in the same second, in another thread

    def _take(self, step: Step, **columns: object) -> None:
        """Take a step, unless another job is applying the proposal."""
        proposal = self._proposal
        rival = select(Job.id).where(
            Job.id == Proposal.approval_job_id, Job.id != self._job.id, Job.state.in_(UNFINISHED)
        )
        is_free = (Proposal.state != State.APPLYING) | ~exists(rival)
        with self._services.database.transaction() as session:
            self._services.queue.change(self._job, session)
            if not take_step(session, step, Proposal.id == proposal.id, is_free, **columns):
                raise RefusedError(note("approval_applying", number=proposal.number))
            if step is Step.FINISH:
                records.close_rivals(session, proposal)
        for name, value in (columns | {"state": step.target}).items():
            setattr(proposal, name, value)

    def _release(self) -> None:
        """Open the proposal again, since nothing was written."""
        if self._proposal.state == State.APPLYING:
            self._take(Step.RELEASE, parent_commit="", new_branch=None)

    def _commit(self) -> str:
        proposal, bot = self._proposal, self._services.bot
        return self._checkout.mirror.commit(
            parent=proposal.parent_commit,
            changes=self._changes,
            message=f"{proposal.title}\n\nRequested-by: {proposal.asker}\nApproved-by: {proposal.approver}\n",
            author=(bot.login, bot.email or f"{bot.login}@invalid"),
            when=datetime.fromtimestamp(proposal.approved_at, UTC),
            signing_key=self._services.settings.git_signing_key,
        )

    def _push(self, commit: str, branch: str) -> None:
        repo = self._remote.repo
        if not branch.startswith("task/") or branch in (repo.default_branch, self._checkout.base_branch):
            self._release()
            raise RefusedError(note("push_rejected", branch=branch, cause="not a branch of Smid's own"))
        try:
            self._checkout.mirror.push(repo.full_name, commit, branch, self._remote.gitea.token)
        except PushRejectedError as error:
            said = str(error)
            if "fetch first" in said or "non-fast-forward" in said:
                if self._proposal.new_branch:
                    return  # only an earlier run of this job can have made it, and someone has added to it since
                raise UnavailableError("Someone pushed to the branch at the same moment.") from None
            self._release()
            if "unverified commit" in said:
                raise RefusedError(note("push_needs_signature", branch=branch)) from None
            cause = said.partition("error:")[2].partition(" remote:")[0].partition(" To http")[0] or said
            raise RefusedError(note("push_rejected", branch=branch, cause=cause.strip()[:200])) from None

    def _record(self, applied: Applied) -> Applied:
        proposal = self._proposal
        if not proposal.new_branch:
            with self._services.database.transaction() as session:
                earlier = records.applied_to(session, proposal.repo_id, applied.pull.number)
            update_description(self._remote, applied.pull, earlier, proposal)
        self._take(Step.FINISH, pull_number=applied.pull.number)
        return applied


def _are_in_each_others_way(one: str, other: str) -> bool:
    """Whether the paths are the same, or one is a folder of the other."""
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")


def applied_text(voice: Voice, proposal: Proposal, applied: Applied) -> str:
    key = "applied" if proposal.new_branch else "applied_commit"
    number = proposal.number if proposal.thread > 0 else proposal.id  # the API knows a proposal by its id
    return voice(key, number=number, url=applied.pull.html_url, branch=applied.branch, commit=applied.commit[:10])
