"""Webhook payloads, reduced to what Smid acts on."""

import hashlib
import hmac
import time
from datetime import datetime

import msgspec

from bot.core import limits
from bot.gitea.remote import Repo, User

# `issue_comment` alone would miss comments on pull requests; the first two expand to all their sub-events.
SUBSCRIPTIONS = ("issues", "pull_request", "push", "status")
_KINDS = {
    ("issues", "opened"): "issue",
    ("issue_assign", "assigned"): "activity",
    ("issue_comment", "created"): "comment",
    ("pull_request_comment", "created"): "comment",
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
    is_edited: bool = False

    @property
    def key(self) -> str:
        # With the owner in it, one owner's hook cannot use up the keys of another's events.
        return f"{self.owner_id}/{self.repo_id}#{self.thread}:{self.kind}:{self.subject}"


class _Written(msgspec.Struct):
    id: int = 0
    number: int = 0
    title: str = ""
    body: str | None = ""
    user: User | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    pull_request: object = None


class _Payload(msgspec.Struct):
    repository: Repo
    sender: User
    action: str = ""
    issue: _Written | None = None
    pull_request: _Written | None = None
    comment: _Written | None = None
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
    except (ValueError, RecursionError):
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
    is_text = kind in ("comment", "issue", "pull_opened")
    # Only there do the permissions describe the sender; elsewhere they are all false, or someone else's.
    tells = (
        (is_text or event_type == "issue_assign")
        and repo.permissions
        and (not is_text or not written.user or written.user.id == payload.sender.id)
    )
    subjects = {
        "comment": str(written.id),
        "issue": "",
        "pull_opened": "",
        "push": f"{payload.ref} {payload.after}"[-200:],
        "status": payload.sha[:64],
    }
    if payload.before == payload.after:
        del subjects["push"]  # a test delivery, which `smid doctor` must see each time
    return Event(
        kind=kind,
        repo_id=repo.id,
        owner_id=repo.owner.id,
        actor=User(payload.sender.id, payload.sender.login),
        written_at=written.created_at.timestamp() if is_text and written.created_at else time.time(),
        thread=thread.number if thread else 0,
        is_pull=bool(payload.pull_request or (thread and thread.pull_request)),
        subject=subjects.get(kind, delivery[:64] or hashlib.sha1(body).hexdigest()),
        title=thread.title if thread else "",
        body=shortened(written.body) if is_text else "",
        comment_id=written.id if payload.comment else 0,
        ref=payload.ref,
        can_read=repo.permissions.pull if tells and repo.permissions else None,
        can_push=repo.permissions.push if tells and repo.permissions else None,
    )
