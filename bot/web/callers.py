"""Who is calling, what Gitea lets them see, and having a worker do what they ask."""

import hashlib
import re
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import msgspec
from flask import current_app, request
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from sqlalchemy import delete

from bot.core import limits
from bot.flows.calls import MEDIA_VERBS, Call, thread_of
from bot.flows.connections import connected
from bot.flows.services import Services
from bot.gitea.client import GiteaError, Json
from bot.gitea.payloads import Repo, User
from bot.gitea.remote import Remote, visible_repos, whoami
from bot.store.tables import Job

T = TypeVar("T")
WAIT_SECONDS = 35 * 60
KNOWN_SECONDS = 60
_REPO = re.compile(r"(?!\.+/)[\w.-]{1,100}/(?!\.+$)[\w.-]{1,100}", re.ASCII)
_limiter = MovingWindowRateLimiter(MemoryStorage())
_slow_calls = threading.BoundedSemaphore(limits.CALLS_AT_ONCE)
_known: dict[str, tuple[User, float]] = {}  # by a token's hash


class ApiError(Exception):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        self.status, self.message, self.field = status, message, field


def services() -> Services:
    found: Services = current_app.extensions["smid"]
    return found


def is_within(rate: str, *who: object) -> bool:
    return _limiter.hit(parse(rate), *map(str, who))


def limit(rate: str, *who: object) -> None:
    if not is_within(rate, *who):
        raise ApiError(429, f"The limit is {rate.replace('/', ' a ')}.")


@contextmanager
def slow_call() -> Iterator[None]:
    """Half of the server's threads stay free for webhooks, whatever callers are waiting for."""
    if not _slow_calls.acquire(blocking=False):
        raise ApiError(429, f"{limits.CALLS_AT_ONCE} calls are already under way.")
    try:
        yield
    finally:
        _slow_calls.release()


def body_as[T](shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except msgspec.ValidationError as error:
        field = re.search(r"field `(\w+)`(?! - at)|`\$\.([\w.\[\]]+)`", str(error))
        raise ApiError(422, str(error), (field[1] or field[2]) if field else "body") from None
    except (ValueError, RecursionError) as error:
        raise ApiError(400, f"The body is not JSON: {error}", "body") from None


class Caller:
    """The token is used for this one request. It is never stored, and never reaches a worker."""

    def __init__(self, token: str) -> None:
        if not re.fullmatch(r"[!-~]{1,4000}", token):
            raise ApiError(401, "Send your Gitea token as `Authorization: Bearer <token>`.", "Authorization")
        self.gitea = services().gitea.as_user(token)
        name = hashlib.sha256(token.encode()).hexdigest()
        # A revoked token fails all the same, at the question to Gitea about the repository.
        if _known.get(name, (None, 0))[1] < time.monotonic():
            if len(_known) > 10_000:
                _known.clear()
            with self._asking_gitea():
                _known[name] = whoami(self.gitea), time.monotonic() + KNOWN_SECONDS
        self.user = _known[name][0]
        self._readable_threads: dict[tuple[int, bool], bool] = {}
        limit(limits.CALLS_PER_PERSON, "calls", self.user.id)

    @classmethod
    def of_request(cls) -> Caller:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return cls(token.strip() if scheme.lower() in ("bearer", "token") else "")

    @contextmanager
    def _asking_gitea(self, field: str = "repo") -> Iterator[None]:
        try:
            yield
        except GiteaError as error:
            if error.status == 401:
                raise ApiError(401, "Gitea does not accept this token.", "Authorization") from None
            if "scope" in str(error):
                raise ApiError(
                    403, "The token needs the scopes read:user and read:repository.", "Authorization"
                ) from None
            raise ApiError(404, "There is no such repository.", field) from None

    def remote(self, name: str | int, field: str = "repo") -> Remote:
        """A repository that the caller may not read is the same as one that does not exist."""
        with self._asking_gitea(field):
            if isinstance(name, str) and not _REPO.fullmatch(name):
                raise GiteaError(404, "")
            remote = Remote.by_id(self.gitea, name) if isinstance(name, int) else Remote.by_name(self.gitea, name)
            if not (remote.repo.permissions and remote.repo.permissions.pull):
                raise GiteaError(404, "")
        return remote

    @cached_property
    def repos(self) -> list[Repo]:
        """The connected repositories that the caller may read."""
        with self._asking_gitea():
            own = [repo for repo in visible_repos(self.gitea) if repo.permissions and repo.permissions.pull]
        served = {repo.id for repo in connected(services(), visible_repos(services().gitea))} if own else set()
        return [repo for repo in own if repo.id in served]

    def may_see(self, job: Job | None, repo: Repo) -> bool:
        """A call is its caller's own; a thread's job is for those who may read such threads."""
        if job is None or job.kind == "call":
            return job is not None and job.actor_id == self.user.id
        kind = repo.id, bool(job.payload.get("is_pull"))
        if kind not in self._readable_threads:
            self._readable_threads[kind] = Remote(self.gitea, repo).shows_threads(of_pulls=kind[1])
        return self._readable_threads[kind]

    def searchable(self, name: str | None, field: str = "repo") -> list[Repo]:
        repos = [self.remote(name, field).repo] if name is not None else self.repos
        if len(repos) > limits.REPOSITORIES_PER_SEARCH:
            raise ApiError(
                422, f"You can read more than {limits.REPOSITORIES_PER_SEARCH} repositories; name one.", field
            )
        return repos

    def may_use_models(self, repos: list[Repo]) -> None:
        if not repos:
            raise ApiError(403, "This is only for people who can read a connected repository.", "Authorization")
        limit(limits.MODEL_CALLS_PER_PERSON, "models", self.user.id)

    def submit(self, verb: str, repos: list[Repo], text: str = "", **fields: object) -> int:
        job_id = self._add_job(verb, repos, text, **fields)
        services().deliver(job_id, _lane_of(verb))
        return job_id

    def _add_job(self, verb: str, repos: list[Repo], text: str, **fields: object) -> int:
        smid, is_listed = services(), verb in ("ask", "dryrun")
        if is_listed and smid.settings.llm_base_url:
            self.may_use_models(repos)
        can_push = all(repo.permissions and repo.permissions.push for repo in repos)
        call = Call(verb, self.user, text.replace("\0", ""), [repo.id for repo in repos], can_push, **fields)  # type: ignore[arg-type]
        # One person's dry runs take turns, since they are numbered.
        columns = {
            "repo_id": repos[0].id if len(repos) == 1 else 0,
            "thread": thread_of(self.user) if verb == "dryrun" else None,
        }
        job_id = smid.queue.add(
            uuid.uuid4().hex,
            "call",
            msgspec.to_builtins(call),
            _lane_of(verb),
            actor_id=self.user.id,
            is_listed=is_listed,
            **columns,
        )
        return job_id or 0

    def call(self, verb: str, repos: list[Repo], text: str = "", **fields: object) -> Json:
        with slow_call():
            job = _finished(self._add_job(verb, repos, text, **fields), _lane_of(verb))
        if not job.is_listed:
            with services().database.transaction() as session:
                session.execute(delete(Job).where(Job.id == job.id))
        if job.state == "failed":
            raise ApiError(503, f"Job {job.id} failed; `smid jobs` has the cause.")
        result: Json = job.saved["result"]
        if fault := result.get("fault"):
            raise ApiError(fault["status"], fault["message"], fault["field"])
        return {name: value for name, value in result.items() if name not in ("awaits", "standing")} | (
            {"job_id": job.id} if job.is_listed else {}
        )


def _lane_of(verb: str) -> str:
    return "media" if verb in MEDIA_VERBS else "quick"


def _finished(job_id: int, lane: str) -> Job:
    smid, started = services(), time.monotonic()
    if not smid.run_here(job_id, lane):  # where it can, since this thread would only be waiting
        smid.deliver(job_id, lane)
    while (waited := time.monotonic() - started) < WAIT_SECONDS:
        if (job := smid.queue.get(job_id)) and job.state in ("done", "failed"):
            return job
        time.sleep(min(0.004 + waited / 20, 0.5))
        if waited > 10 and not smid.live_workers():
            raise ApiError(503, "No worker is running.")
    raise ApiError(504, f"Job {job_id} is still running.")
