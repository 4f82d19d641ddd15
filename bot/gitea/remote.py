"""One repository on Gitea: what Smid reads from it and does to it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import quote

import msgspec

from bot.gitea.client import Gitea, GiteaError, Json


class User(msgspec.Struct, frozen=True):
    id: int
    login: str
    email: str = ""


class Permissions(msgspec.Struct, frozen=True):
    pull: bool = False
    push: bool = False
    admin: bool = False


class Repo(msgspec.Struct, frozen=True):
    id: int
    owner: User
    full_name: str = ""
    html_url: str = ""
    default_branch: str = ""
    private: bool = True
    internal: bool = False
    empty: bool = False
    archived: bool = False
    mirror: bool = False
    has_pull_requests: bool = True
    object_format_name: str = "sha1"
    size: int = 0  # in kilobytes
    permissions: Permissions | None = None


class Side(msgspec.Struct, frozen=True):
    ref: str
    sha: str
    repo_id: int


class Pull(msgspec.Struct, frozen=True):
    number: int
    user: User
    head: Side
    base: Side
    state: str
    merged: bool = False
    merge_base: str = ""
    html_url: str = ""
    title: str = ""

    @property
    def is_fork(self) -> bool:
        # A fork's branch has no owner in its name, so its `task/x` would pass for Smid's own.
        return self.head.repo_id != self.base.repo_id


def timestamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def since(moment: float) -> str:
    return datetime.fromtimestamp(int(moment), UTC).isoformat()


def whoami(gitea: Gitea) -> User:
    return msgspec.convert(gitea.get("/user"), User)


def visible_repos(gitea: Gitea) -> Iterator[Repo]:
    return (msgspec.convert(found, Repo) for found in gitea.pages("/repos/search"))


class Remote:
    def __init__(self, gitea: Gitea, repo: Repo) -> None:
        self.gitea, self.repo = gitea, repo
        self._path = f"/repos/{repo.full_name}"

    @classmethod
    def by_id(cls, gitea: Gitea, repo_id: int) -> "Remote":
        """By id, since a name changes with a rename or transfer and no webhook says so."""
        return cls(gitea, msgspec.convert(gitea.get(f"/repositories/{repo_id}"), Repo))

    @classmethod
    def by_name(cls, gitea: Gitea, name: str) -> "Remote":
        return cls(
            gitea,
            msgspec.convert(gitea.get("/repos/" + "/".join(quote(part, safe="") for part in name.split("/"))), Repo),
        )

    def _list(self, path: str, **parameters: Any) -> list[Json]:
        """For the lists that come whole unless a page is asked for."""
        return self.gitea.get(self._path + path, **parameters) or []

    def issue(self, number: int) -> Json:
        found: Json = self.gitea.get(f"{self._path}/issues/{number}")
        return found

    def shows_threads(self, of_pulls: bool) -> bool:
        """Someone who may read the code need not be allowed its issues or pull requests."""
        try:
            self._list("/issues", type="pulls" if of_pulls else "issues", limit=1)
        except GiteaError:
            return False
        return True

    def comments(self, number: int, after: float = 0) -> list[Json]:
        return self._list(f"/issues/{number}/comments", since=since(after))

    def timeline(self, number: int, after: float = 0) -> list[Json]:
        return self._list(f"/issues/{number}/timeline", since=since(after))

    def comment_text(self, comment_id: int) -> str | None:
        """None once it is deleted."""
        try:
            return str(self.gitea.get(f"{self._path}/issues/comments/{comment_id}")["body"])
        except GiteaError as error:
            if error.status != 404:
                raise
        return None

    def comment(self, number: int, body: str) -> Json:
        posted: Json = self.gitea.post(f"{self._path}/issues/{number}/comments", body=body)
        return posted

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.gitea.call("PATCH", f"{self._path}/issues/comments/{comment_id}", json={"body": body})

    def attach(self, comment_id: int, name: str, content: bytes) -> None:
        self.gitea.call(
            "POST", f"{self._path}/issues/comments/{comment_id}/assets", files={"attachment": (name, content)}
        )

    def download(self, asset: Json, limit: int) -> bytes:
        """An attachment that Gitea itself listed, from the configured Gitea; never an address in someone's text."""
        with self.gitea.send(
            "GET", f"{self.gitea.url}/attachments/{quote(asset['uuid'], safe='')}", stream=True
        ) as response:
            return bytes(response.raw.read(limit + 1, decode_content=True))

    def react(self, number: int, comment_id: int) -> None:
        """A courtesy: Gitea may have reactions switched off."""
        subject = f"comments/{comment_id}" if comment_id else str(number)
        with suppress(GiteaError):
            self.gitea.post(f"{self._path}/issues/{subject}/reactions", content="eyes")

    def pull(self, number: int) -> Pull:
        return msgspec.convert(self.gitea.get(f"{self._path}/pulls/{number}"), Pull)

    def open_pull(self, head: str, base: str, title: str, body: str) -> Pull:
        return msgspec.convert(
            self.gitea.post(f"{self._path}/pulls", head=head, base=base, title=title, body=body), Pull
        )

    def find_pull(self, head: str) -> Pull | None:
        """The recent pull request from this branch, open or not. Once the branch is deleted only its label is left."""
        recent = islice(self.gitea.pages(f"{self._path}/pulls", state="all", sort="recentupdate"), 200)
        matching = (
            msgspec.convert(found, Pull) for found in recent if head in (found["head"]["ref"], found["head"]["label"])
        )
        return next((pull for pull in matching if not pull.is_fork), None)

    def reviews(self, number: int) -> list[Json]:
        return [
            review
            for review in self.gitea.pages(f"{self._path}/pulls/{number}/reviews")
            if review["state"] not in ("PENDING", "REQUEST_REVIEW")
        ]

    def review_comments(self, number: int, review: Json) -> list[Json]:
        return self._list(f"/pulls/{number}/reviews/{review['id']}/comments") if review["comments_count"] else []

    def review(self, number: int, commit: str, body: str, comments: list[Json]) -> Json:
        posted: Json = self.gitea.post(
            f"{self._path}/pulls/{number}/reviews", event="COMMENT", commit_id=commit, body=body, comments=comments
        )
        return posted

    def statuses(self, commit: str) -> list[Json]:
        return self.gitea.get(f"{self._path}/commits/{commit}/status")["statuses"] or []

    def safe_link(self, url: str) -> str:
        """A link that someone else supplied, as Markdown that can only be that link."""
        url = (
            self.gitea.url.partition("://")[0] + "://" + self.repo.html_url.split("/")[2] + url
            if url.startswith("/")
            else url
        )
        return f"[→]({quote(url, safe=':/?&=#%')})" if url.startswith(("http://", "https://")) else ""

    def delete_branch(self, name: str, if_at: str) -> None:
        """Not if someone has pushed to it since."""
        with suppress(GiteaError):  # it is gone already, or protected
            if self.gitea.get(f"{self._path}/branches/{quote(name)}")["commit"]["id"] == if_at:
                self.gitea.call("DELETE", f"{self._path}/branches/{quote(name)}")
