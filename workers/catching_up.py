"""Events that Smid finds by looking: what a vague webhook was about, and what came while nobody was listening."""

import logging
import time
from collections.abc import Iterator

from msgspec.structs import replace
from sqlalchemy import select

from bot.core.comments import read_comment
from bot.flows.connections import connected
from bot.flows.intake import submit
from bot.flows.services import Services
from bot.gitea.client import GiteaError
from bot.gitea.events import Event, found_comment, found_event, found_opening
from bot.gitea.payloads import Issue, User
from bot.gitea.remote import Remote, issues_changed
from bot.proposals.states import State
from bot.store.tables import Proposal

log = logging.getLogger(__name__)

GRACE_SECONDS = 10  # what is younger than this is left to its webhook
CHECKS_SECONDS = 2 * 3600  # how long after a commit of Smid's its checks are watched
_SAME_ACTION_SECONDS = 2


def activity_in(remote: Remote, bot: User, issue: Issue, after: float, with_texts: bool) -> Iterator[Event]:
    """A thread's assignments, review requests and reviews. `with_texts` adds what webhooks would bring whole."""
    opened = found_opening(remote.repo, issue)
    if with_texts:
        yield opened
    timeline = remote.timeline(issue.number, after)
    for entry in timeline:
        is_for_bot = entry.assignee is not None and entry.assignee.id == bot.id and not entry.removed_assignee
        if entry.type == "comment" and with_texts:
            yield found_comment(opened, entry)
        elif entry.type == "review_request" and is_for_bot:
            yield found_event("review_requested", opened, entry.user, entry.created_at, entry.id)
        elif entry.type == "assignees" and is_for_bot and not opened.is_pull:
            assigned = replace(
                found_event("assigned", opened, entry.user, entry.created_at, entry.id), body=opened.body
            )
            # An issue that is opened with both a mention and the assignment is one request.
            is_later = assigned.written_at - opened.written_at > _SAME_ACTION_SECONDS
            if is_later or not read_comment(opened.text, bot.login).mentions_bot:
                yield assigned
    submitted = {entry.review_id: entry.created_at for entry in timeline if entry.type == "review"}
    for review in remote.reviews(issue.number) if opened.is_pull else ():
        event = found_event("review", opened, review.user, submitted.get(review.id, review.submitted_at), review.id)
        yield replace(event, can_read=True, can_push=True) if review.official else event
        # A reply is filed under the review that it answers, which stays as old as it was.
        for inline in remote.review_comments(issue.number, review) if with_texts else ():
            if inline.created_at.timestamp() > event.written_at + _SAME_ACTION_SECONDS:
                yield found_comment(opened, inline)


def watching_since(services: Services) -> float:
    """When Smid first started. It answers no older history."""
    services.database.set_value("watching", {"since": int(time.time())}, only_if_new=True)
    return float(services.database.value("watching")["since"])


def look_up_activity(services: Services, remote: Remote, cause: Event) -> None:
    after = max(watching_since(services), cause.written_at - 3600)
    for event in activity_in(remote, services.bot, remote.issue(cause.thread), after, with_texts=False):
        if event.written_at >= after:
            is_sender = event.actor.id == cause.actor.id and cause.can_read is not None
            _submit(services, replace(event, can_read=cause.can_read, can_push=cause.can_push) if is_sender else event)


def catch_up(services: Services) -> None:
    """Look again at whatever moved since the cursor, since Gitea never sends a webhook twice."""
    until = time.time() - GRACE_SECONDS
    cursor = services.database.value("cursor").get("at", watching_since(services))
    remotes: dict[int, Remote | None] = {}
    for issue in issues_changed(services.gitea, cursor):
        repo_id = issue.repository.id if issue.repository else 0
        try:
            if repo_id not in remotes:
                found = Remote.by_id(services.gitea, repo_id)
                remotes[repo_id] = found if connected(services, [found.repo]) else None
            if remote := remotes[repo_id]:
                _catch_up_on(services, remote, issue, cursor, until)
        except GiteaError as error:
            log.warning("Catching up skips issue %s of repository %s: %s", issue.number, repo_id, error)
    services.database.set_value("cursor", {"at": max(int(until), cursor)})
    _look_for_failed_checks(services)


def _catch_up_on(services: Services, remote: Remote, issue: Issue, cursor: float, until: float) -> None:
    for event in activity_in(remote, services.bot, issue, cursor, with_texts=True):
        if cursor <= event.written_at <= until:
            _submit(services, event)
    if issue.pull_request and issue.state == "closed":
        opened = found_opening(remote.repo, issue)
        submit(services, found_event("pull_closed", opened, issue.user, issue.created_at, issue.closed_at))


def _look_for_failed_checks(services: Services) -> None:
    """Forgejo and older Gitea send no event for a commit status."""
    recent = select(Proposal.repo_id, Proposal.pull_number).where(
        Proposal.state == State.APPLIED, ~Proposal.is_closed, Proposal.approved_at > time.time() - CHECKS_SECONDS
    )
    with services.database.transaction() as session:
        pulls = session.execute(recent.distinct()).all()
    for repo_id, number in pulls:
        try:
            remote = Remote.by_id(services.gitea, repo_id)
            head = remote.pull(number).head.sha
            if any(status.has_failed for status in remote.statuses(head)):
                event = Event("failure", repo_id, remote.repo.owner.id, services.bot, time.time(), number, True, head)
                submit(services, replace(event, is_signed=False))
        except GiteaError as error:
            log.warning("The checks of pull request %s of repository %s are skipped: %s", number, repo_id, error)


def _submit(services: Services, event: Event) -> None:
    if event.actor.id == services.bot.id or services.queue.has(event.key):
        return
    # An approval that was only found is never applied, so it must not use up the key of its own signed webhook.
    is_approval = event.kind == "comment" and read_comment(event.body, services.bot.login).approves
    submit(services, event, event.key + ":found" if is_approval else "")
