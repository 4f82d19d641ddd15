"""What Gitea sends, as far as Smid reads it."""

from datetime import datetime

from msgspec import Struct


class User(Struct, frozen=True):
    id: int
    login: str
    email: str = ""


GHOST = User(-1, "ghost")  # a deleted account


class Permissions(Struct, frozen=True):
    pull: bool = False
    push: bool = False
    admin: bool = False


class Repo(Struct, frozen=True):
    id: int
    owner: User
    full_name: str = ""
    html_url: str = ""
    default_branch: str = ""
    private: bool = True
    internal: bool = False  # public, in a private organisation
    empty: bool = False
    archived: bool = False
    mirror: bool = False
    has_pull_requests: bool = True
    object_format_name: str = "sha1"
    size: int = 0  # in kilobytes
    permissions: Permissions | None = None


class Side(Struct, frozen=True):
    ref: str
    sha: str
    repo_id: int
    label: str = ""


class Pull(Struct, frozen=True):
    number: int
    user: User
    head: Side
    base: Side
    state: str
    merged: bool = False
    merge_base: str = ""
    html_url: str = ""
    title: str = ""
    body: str = ""

    @property
    def is_fork(self) -> bool:
        # A fork's branch has no owner in its name, so its `task/x` would pass for Smid's own.
        return self.head.repo_id != self.base.repo_id


class Asset(Struct, frozen=True):
    name: str
    uuid: str
    size: int


class Written(Struct, frozen=True, kw_only=True):
    """Something that a person wrote: a comment, or the text of an issue."""

    id: int
    created_at: datetime
    updated_at: datetime
    body: str = ""
    user: User | None = None
    assets: list[Asset] | None = None

    @property
    def author(self) -> User:
        return self.user or GHOST


class Reference(Struct, frozen=True):
    id: int


class Issue(Written, frozen=True, kw_only=True):
    number: int
    title: str = ""
    state: str = "open"
    closed_at: str | None = None
    pull_request: object = None
    repository: Reference | None = None


class InlineComment(Written, frozen=True, kw_only=True):
    path: str
    position: int = 0


class TimelineEntry(Written, frozen=True, kw_only=True):
    type: str
    assignee: User | None = None
    removed_assignee: bool = False
    review_id: int = 0


class Review(Struct, frozen=True):
    id: int
    state: str
    submitted_at: datetime  # when its first pending comment was written
    user: User | None = None
    body: str = ""
    commit_id: str = ""
    official: bool = False
    comments_count: int = 0


class Status(Struct, frozen=True):
    status: str
    context: str = ""
    description: str = ""
    target_url: str = ""

    @property
    def has_failed(self) -> bool:
        return self.status in ("failure", "error")


class Team(Struct, frozen=True):
    permission: str = "none"
    units_map: dict[str, str] | None = None

    def may_read(self, unit: str) -> bool:
        return self.permission in ("admin", "owner") or (self.units_map or {}).get(unit, "none") != "none"
