"""One repository on Gitea: what Smid reads from it and does to it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from bot.core.secrets import masked
from bot.gitea.client import Gitea, GiteaError, Json
from bot.gitea.payloads import (
    Asset,
    InlineComment,
    Issue,
    Pull,
    Repo,
    Review,
    Status,
    Team,
    TimelineEntry,
    User,
    Written,
)

T = TypeVar("T")


def since(moment: float) -> str:
    return datetime.fromtimestamp(int(moment), UTC).isoformat()


def typed[T](found: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(found, shape)
    except msgspec.ValidationError as error:
        raise GiteaError(502, f"Gitea's reply is not what its API documents: {error}") from None


def whoami(gitea: Gitea) -> User:
    return typed(gitea.get("/user"), User)


def visible_repos(gitea: Gitea) -> Iterator[Repo]:
    """Every repository that the token may see, the public ones of strangers too."""
    return (typed(found, Repo) for found in gitea.pages("/repos/search"))


def issues_changed(gitea: Gitea, after: float) -> list[Issue]:
    # Oldest changes cannot be asked for first, so nothing is skipped by paging only if all of it is read.
    return [typed(found, Issue) for found in gitea.pages("/repos/issues/search", since=since(after), state="all")]


class Remote:
    def __init__(self, gitea: Gitea, repo: Repo) -> None:
        self.gitea, self.repo = gitea, repo
        self._path = f"/repos/{repo.full_name}"

    @classmethod
    def by_id(cls, gitea: Gitea, repo_id: int) -> Remote:
        """By id, since a name changes with a rename or transfer and no webhook says so."""
        return cls(gitea, typed(gitea.get(f"/repositories/{repo_id}"), Repo))

    @classmethod
    def by_name(cls, gitea: Gitea, name: str) -> Remote:
        path = "/".join(quote(part, safe="") for part in name.split("/"))
        return cls(gitea, typed(gitea.get(f"/repos/{path}"), Repo))

    def _list(self, path: str, shape: type[T], **parameters: Any) -> list[T]:
        """One of the lists that come whole unless a page is asked for."""
        return [typed(found, shape) for found in self.gitea.get(self._path + path, **parameters) or []]

    def issue(self, number: int) -> Issue:
        return typed(self.gitea.get(f"{self._path}/issues/{number}"), Issue)

    def latest_issues(self, most: int) -> list[Issue]:
        found = self.gitea.pages(f"{self._path}/issues", state="all", type="issues")
        return [typed(issue, Issue) for issue in islice(found, most)]

    def shows_threads(self, of_pulls: bool) -> bool:
        """Whether the token may read such threads. Someone who may read the code need not be allowed that."""
        try:
            self._list("/issues", Issue, type="pulls" if of_pulls else "issues", limit=1)
        except GiteaError:
            return False
        return True

    def has_readers_without_code(self, of_pulls: bool) -> bool:
        """Whether a team may read such threads and not the code. Only a team can be given the one without the other."""
        if not (self.repo.private or self.repo.internal):
            return False
        try:
            teams = self._list("/teams", Team)
        except GiteaError as error:
            if error.status not in (403, 404, 405):  # 405: a person owns it
                raise
            return False
        unit = "repo.pulls" if of_pulls else "repo.issues"
        return any(team.may_read(unit) and not team.may_read("repo.code") for team in teams)

    def may_review(self, user_id: int) -> bool:
        """Whether Gitea lists this person now among those who may read pull requests, and so their code."""
        try:
            return any(user.id == user_id for user in self._list("/reviewers", User))
        except GiteaError:
            return False

    def comments(self, number: int, after: float = 0) -> list[Written]:
        """The comments that were written or edited since then. Inline ones are not among them."""
        return self._list(f"/issues/{number}/comments", Written, since=since(after))

    def timeline(self, number: int, after: float = 0) -> list[TimelineEntry]:
        return self._list(f"/issues/{number}/timeline", TimelineEntry, since=since(after))

    def comment_text(self, comment_id: int) -> str | None:
        """The comment as it reads now; None once it is deleted."""
        try:
            found = self.gitea.get(f"{self._path}/issues/comments/{comment_id}")
        except GiteaError as error:
            if error.status != 404:
                raise
            return None
        return typed(found, Written).body if found else None

    def comment(self, number: int, body: str) -> Written:
        return typed(self.gitea.post(f"{self._path}/issues/{number}/comments", body=masked(body)), Written)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.gitea.call("PATCH", f"{self._path}/issues/comments/{comment_id}", json={"body": masked(body)})

    def attach(self, comment_id: int, name: str, content: bytes) -> None:
        path = f"{self._path}/issues/comments/{comment_id}/assets"
        self.gitea.call("POST", path, files={"attachment": (name, content)})

    def download(self, asset: Asset, limit: int) -> bytes:
        """An attachment that Gitea itself listed; never an address in someone's text."""
        with self.gitea.download(f"/attachments/{quote(asset.uuid, safe='')}") as response:
            return bytes(response.raw.read(limit + 1, decode_content=True))

    def react(self, number: int, comment_id: int) -> None:
        """Show that a comment was seen. It is a courtesy: Gitea may have reactions switched off."""
        subject = f"comments/{comment_id}" if comment_id else str(number)
        with suppress(GiteaError):
            self.gitea.post(f"{self._path}/issues/{subject}/reactions", content="eyes")

    def pull(self, number: int) -> Pull:
        return typed(self.gitea.get(f"{self._path}/pulls/{number}"), Pull)

    def open_pull(self, head: str, base: str, title: str, body: str) -> Pull:
        made = self.gitea.post(f"{self._path}/pulls", head=head, base=base, title=masked(title), body=masked(body))
        return typed(made, Pull)

    def edit_pull(self, number: int, title: str, body: str) -> None:
        self.gitea.call("PATCH", f"{self._path}/pulls/{number}", json={"title": masked(title), "body": masked(body)})

    def find_pull(self, head: str) -> Pull | None:
        """The recent pull request from this branch, open or not. Once the branch is deleted only its label is left."""
        for found in islice(self.gitea.pages(f"{self._path}/pulls", state="all", sort="recentupdate"), 200):
            pull = typed(found, Pull)
            if head in (pull.head.ref, pull.head.label) and not pull.is_fork:
                return pull
        return None

    def reviews(self, number: int) -> list[Review]:
        listed = self.gitea.pages(f"{self._path}/pulls/{number}/reviews")
        return [typed(found, Review) for found in listed if found["state"] not in ("PENDING", "REQUEST_REVIEW")]

    def review_comments(self, number: int, review: Review) -> list[InlineComment]:
        if not review.comments_count:
            return []
        return self._list(f"/pulls/{number}/reviews/{review.id}/comments", InlineComment)

    def review(self, number: int, commit: str, body: str, comments: list[Json]) -> None:
        inline = [comment | {"body": masked(comment["body"])} for comment in comments]
        path = f"{self._path}/pulls/{number}/reviews"
        self.gitea.post(path, event="COMMENT", commit_id=commit, body=masked(body), comments=inline)

    def statuses(self, commit: str) -> list[Status]:
        combined = self.gitea.get(f"{self._path}/commits/{commit}/status")
        return [typed(found, Status) for found in combined.get("statuses") or []]

    def safe_link(self, url: str) -> str:
        """A link that someone else supplied, as Markdown that can only be that link."""
        if url.startswith("/"):
            url = self.gitea.url.partition("://")[0] + "://" + self.repo.html_url.split("/")[2] + url
        return f"[→]({quote(url, safe=':/?&=#%')})" if url.startswith(("http://", "https://")) else ""

    def delete_branch(self, name: str, if_at: str) -> None:
        """Delete the branch, unless someone has pushed to it since."""
        with suppress(GiteaError):  # it is gone already, or protected
            if self.gitea.get(f"{self._path}/branches/{quote(name)}")["commit"]["id"] == if_at:
                self.gitea.call("DELETE", f"{self._path}/branches/{quote(name)}")
