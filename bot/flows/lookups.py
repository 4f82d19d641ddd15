"""Events that Smid finds by looking: what a vague webhook was about, and what came while nobody was listening."""

import logging
import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from bot.core.comments import read_comment
from bot.flows.intake import lane_of, store_event
from bot.flows.services import Services
from bot.gitea.client import GiteaError, Json
from bot.gitea.events import Event, shortened
from bot.gitea.remote import Remote, Repo, User, since, timestamp

log = logging.getLogger(__name__)

GRACE_SECONDS = 10  # what is younger than this is left to its webhook
_SAME_ACTION_SECONDS = 2


def _event(kind: str, repo: Repo, thread: int, is_pull: bool, title: str, found: Json, subject: object) -> Event:
    user = found["user"] or {"id": -1, "login": "ghost"}
    written_at = timestamp(found.get("submitted_at") or found["created_at"])
    return Event(
        kind,
        repo.id,
        repo.owner.id,
        User(user["id"], user["login"]),
        written_at,
        thread,
        is_pull,
        str(subject),
        title,
        is_signed=False,
    )


def comment_event(repo: Repo, thread: int, is_pull: bool, title: str, found: Json) -> Event:
    event = _event("comment", repo, thread, is_pull, title, found, found["id"])
    return replace(
        event,
        body=shortened(found["body"]),
        comment_id=found["id"],
        is_edited=found["updated_at"] != found["created_at"] and not found.get("assets"),
    )


def activity_in(remote: Remote, bot: User, issue: Json, after: float, with_texts: bool) -> Iterator[Event]:
    """A thread's assignments, review requests and reviews. `with_texts` adds what webhooks would bring whole."""
    repo, number, is_pull, title = remote.repo, issue["number"], bool(issue.get("pull_request")), issue["title"]
    opened = replace(
        _event("pull_opened" if is_pull else "issue", repo, number, is_pull, title, issue, ""),
        body=shortened(issue["body"]),
    )
    if with_texts:
        yield opened
    timeline = remote.timeline(number, after)
    for found in timeline:
        is_for_bot = (found.get("assignee") or {}).get("id") == bot.id and not found.get("removed_assignee")
        if found["type"] == "comment" and with_texts:
            yield comment_event(repo, number, is_pull, title, found)
        elif found["type"] == "review_request" and is_for_bot:
            yield _event("review_requested", repo, number, is_pull, title, found, found["id"])
        elif found["type"] == "assignees" and is_for_bot and not is_pull:
            assigned = replace(_event("assigned", repo, number, is_pull, title, found, found["id"]), body=opened.body)
            # An issue that is opened with both a mention and the assignment is one request.
            if (
                assigned.written_at - opened.written_at > _SAME_ACTION_SECONDS
                or not read_comment(f"{title}\n\n{opened.body}", bot.login).mentions_bot
            ):
                yield assigned
    # A review's `submitted_at` is when its first pending comment was written.
    submitted = {found["review_id"]: found["created_at"] for found in timeline if found["type"] == "review"}
    for review in remote.reviews(number) if is_pull else ():
        review["submitted_at"] = submitted.get(review["id"], review["submitted_at"])
        event = _event("review", repo, number, is_pull, title, review, review["id"])
        yield replace(event, can_read=True, can_push=True) if review["official"] else event
        # A reply is filed under the review that it answers, which stays as old as it was.
        for found in remote.review_comments(number, review) if with_texts else ():
            if timestamp(found["created_at"]) > event.written_at + _SAME_ACTION_SECONDS:
                yield comment_event(repo, number, is_pull, title, found)


def watching_since(services: Services) -> float:
    """A first start answers no old history."""
    services.database.set_value("watching", {"since": int(time.time())}, only_if_new=True)
    return float(services.database.value("watching")["since"])


def look_up_activity(services: Services, remote: Remote, cause: Event) -> None:
    after = max(watching_since(services), cause.written_at - 3600)
    for event in activity_in(remote, services.bot, remote.issue(cause.thread), after, with_texts=False):
        if event.written_at >= after:
            is_sender = event.actor.id == cause.actor.id and cause.can_read is not None
            _store(services, replace(event, can_read=cause.can_read, can_push=cause.can_push) if is_sender else event)


def catch_up(services: Services) -> None:
    """Gitea never sends a webhook twice, so whatever moved since the cursor is looked at again."""
    started, first = time.time(), watching_since(services)
    cursor = services.database.value("cursor").get("at", first)
    until = started - GRACE_SECONDS
    remotes: dict[int, Remote] = {}
    # Oldest changes cannot be asked for first, so nothing is skipped by paging only if all of it is read.
    for issue in list(services.gitea.pages("/repos/issues/search", since=since(cursor), state="all")):
        repo_id = issue["repository"]["id"]
        try:
            remote = remotes[repo_id] = remotes.get(repo_id) or Remote.by_id(services.gitea, repo_id)
            for event in activity_in(remote, services.bot, issue, cursor, with_texts=True):
                if cursor <= event.written_at <= until:
                    _store(services, event)
            if issue.get("pull_request") and issue["state"] == "closed":
                _store(
                    services, _event("pull_closed", remote.repo, issue["number"], True, "", issue, issue["closed_at"])
                )
        except (GiteaError, msgspec.ValidationError) as error:
            log.warning("Catching up skips issue %s of repository %s: %s", issue["number"], repo_id, error)
    services.database.set_value("cursor", {"at": max(int(until), cursor)})


def _store(services: Services, event: Event) -> None:
    if (event.actor.id == services.bot.id and event.kind != "pull_closed") or services.queue.has(event.key):
        return
    # An approval that was only found is never applied, so it must not use up the key of its own signed webhook.
    is_approval = event.kind == "comment" and read_comment(event.body, services.bot.login).approves
    if store_event(services.queue, event, event.key + ":found" if is_approval else ""):
        services.wake(lane_of(event))
