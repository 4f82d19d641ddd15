"""Webhook payloads, reduced to what Smid acts on."""

import hashlib
import hmac
import time
from datetime import datetime

import msgspec
from msgspec.structs import replace

from bot.core import limits
from bot.gitea.payloads import GHOST, Issue, Repo, User, Written

# `issue_comment` alone would miss comments on pull requests; the first two expand to all their sub-events.
SUBSCRIPTIONS = ("issues", "pull_request", "push", "status")
_KINDS = {
    ("issues", "opened"): "issue",
    ("issue_assign", "assigned"): "activity",
    ("issue_comment", "created"): "comment",
    ("pull_request_comment", "created"): "comment",
    ("issues", "edited"): "edited",
    ("issue_comment", "edited"): "edited",
    ("pull_request_comment", "edited"): "edited",
    ("pull_request", "edited"): "edited",
    ("pull_request", "opened"): "pull_opened",
    ("pull_request", "closed"): "pull_closed",
    ("pull_request", "reopened"): "pull_closed",
    ("pull_request_sync", "synchronized"): "pull_pushed",
    ("pull_request_review_request", "review_requested"): "activity",
    ("pull_request_review_comment", "reviewed"): "activity",
    ("pull_request_review_approved", "reviewed"): "activity",
    ("pull_request_review_rejected", "reviewed"): "activity",
    ("push", ""): "push",
    ("status", ""): "status",
}

# The subjects of these are ids, which Gitea hands out again after it is restored from a backup.
DATED_KINDS = ("comment", "issue", "pull_opened", "edited", "assigned", "review", "review_requested")


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored with its job: a field may be added with a default, but not renamed or removed.

    An `activity` is an assignment, a review or a request for one. Its payload does not say which, so the job looks
    that up and makes an event of kind `assigned`, `review` or `review_requested` for each.
    """

    kind: str
    repo_id: int
    owner_id: int
    actor: User
    written_at: float
    thread: int = 0
    is_pull: bool = False
    subject: str = ""  # what makes it this event and no other: a comment's id, a commit
    title: str = ""
    body: str = ""
    comment_id: int = 0
    ref: str = ""
    can_read: bool | None = None  # None: the event does not tell
    can_push: bool | None = None
    is_signed: bool = True
    is_edited: bool = False  # its text may be someone else's than its actor's
    earlier_text: str | None = None  # of an edit, if it is known: the title and text before it

    @property
    def key(self) -> str:
        """The same for every way in which Smid can learn of this event."""
        moment = f"@{int(self.written_at)}" if self.kind in DATED_KINDS else ""
        return f"{self.repo_id}#{self.thread}:{self.kind}:{self.subject}{moment}"

    @property
    def text(self) -> str:
        """The comment, or the issue's title and text."""
        return self.body if self.comment_id else f"{self.title}\n\n{self.body}"


class _Written(msgspec.Struct):
    id: int = 0
    number: int = 0
    title: str = ""
    body: str | None = ""
    user: User | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    pull_request: object = None


class _Earlier(msgspec.Struct):
    text: str = msgspec.field(name="from", default="")


class _Changes(msgspec.Struct):
    title: _Earlier | None = None
    body: _Earlier | None = None


class _Payload(msgspec.Struct):
    repository: Repo
    sender: User
    action: str = ""
    issue: _Written | None = None
    pull_request: _Written | None = None
    comment: _Written | None = None
    changes: _Changes | None = None
    ref: str = ""
    before: str = ""
    after: str = ""
    sha: str = ""
    state: str = ""


_decoder = msgspec.json.Decoder(_Payload)


class _Origin(msgspec.Struct):
    repository: Repo


def origin_of(body: bytes) -> Repo | None:
    """What the payload claims, to choose the secrets to try."""
    try:
        return msgspec.json.decode(body, type=_Origin).repository
    except ValueError, RecursionError:
        return None


def is_signed_by(secret: str, body: bytes, signature: str) -> bool:
    expected = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def shortened(text: str | None) -> str:
    """One character past the limit, which is enough to know that it was passed."""
    return (text or "")[: limits.REQUEST_CHARACTERS + 1]


def read_event(event_type: str, body: bytes, delivery: str) -> Event | None:
    """None for an event that Smid has no use for. Raises ValueError for a malformed one."""
    try:
        if all(known != event_type for known, _ in _KINDS):
            msgspec.json.decode(body, type=dict)
            return None
        payload = _decoder.decode(body)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    kind, thread = _KINDS.get((event_type, payload.action)), payload.issue or payload.pull_request
    if kind is None or (kind == "status" and payload.state not in ("failure", "error")):
        return None
    if kind not in ("push", "status") and (thread is None or (kind == "comment" and payload.comment is None)):
        raise ValueError(f"the {event_type} event lacks its issue or comment")
    written, repo = payload.comment or thread or _Written(), payload.repository
    if not all(0 <= number < 2**62 for number in (repo.id, repo.owner.id, written.id, thread.number if thread else 0)):
        raise ValueError("an id is out of range")
    event = Event(
        kind=kind,
        repo_id=repo.id,
        owner_id=repo.owner.id,
        actor=User(payload.sender.id, payload.sender.login),
        written_at=time.time(),
        thread=thread.number if thread else 0,
        is_pull=bool(payload.pull_request or (thread and thread.pull_request)),
        subject=_subject(kind, payload) or delivery[:64] or hashlib.sha1(body).hexdigest(),
        title=thread.title if thread else "",
        ref=payload.ref,
    )
    is_text = kind in ("comment", "issue", "pull_opened", "edited")
    is_by_author = written.user is None or written.user.id == payload.sender.id
    # Only there do the permissions describe the sender; elsewhere they are all false, or someone else's.
    if repo.permissions and ((is_text and is_by_author) or event_type == "issue_assign"):
        event = replace(event, can_read=repo.permissions.pull, can_push=repo.permissions.push)
    if not is_text:
        return event
    moment = written.updated_at if kind == "edited" else written.created_at
    event = replace(
        event,
        written_at=moment.timestamp() if moment else event.written_at,
        subject=str(written.id) if kind == "comment" else "",
        body=shortened(written.body),
        comment_id=written.id if payload.comment else 0,
    )
    return _as_edit(event, payload.changes or _Changes(), is_by_author) if kind == "edited" else event


def _subject(kind: str, payload: _Payload) -> str:
    if kind == "push" and payload.before != payload.after:  # else a test delivery, which `doctor` must see each time
        return f"{payload.ref} {payload.after}"[-200:]
    return payload.sha[:64] if kind == "status" else ""


def _as_edit(event: Event, changes: _Changes, is_by_author: bool) -> Event | None:
    """The edit with what it replaced; None if the text is the same, as after adding an attachment."""
    earlier = replace(
        event,
        title=changes.title.text if changes.title else event.title,
        body=shortened(changes.body.text) if changes.body else event.body,
    )
    if earlier.text == event.text:
        return None
    subject = f"{event.comment_id}/{hashlib.sha1(event.text.encode()).hexdigest()[:12]}"
    return replace(event, subject=subject, earlier_text=earlier.text, is_edited=not is_by_author)


def found_event(kind: str, thread: Event, actor: User | None, moment: datetime, subject: object = "") -> Event:
    """An event in the same thread that Smid has found by looking, with no signature to vouch for it."""
    actor = actor or GHOST
    return Event(
        kind=kind,
        repo_id=thread.repo_id,
        owner_id=thread.owner_id,
        actor=User(actor.id, actor.login),
        written_at=moment.timestamp(),
        thread=thread.thread,
        is_pull=thread.is_pull,
        subject=str(subject),
        title=thread.title,
        is_signed=False,
    )


def found_opening(repo: Repo, issue: Issue) -> Event:
    is_pull = bool(issue.pull_request)
    thread = Event("", repo.id, repo.owner.id, issue.author, 0, issue.number, is_pull, title=issue.title)
    opening = found_event("pull_opened" if is_pull else "issue", thread, issue.author, issue.created_at)
    return replace(opening, body=shortened(issue.body))


def found_comment(thread: Event, comment: Written) -> Event:
    return replace(
        found_event("comment", thread, comment.author, comment.created_at, comment.id),
        body=shortened(comment.body),
        comment_id=comment.id,
        is_edited=comment.updated_at != comment.created_at and not comment.assets,
    )
