"""A Gitea repository's code, brought up to date for one job."""

import math
from functools import cached_property
from typing import cast

from bot.agent.sandbox import Sandbox, why_no_sandbox
from bot.core import limits
from bot.core.notes import Note, RefusedError, note
from bot.flows.libraries import options_at
from bot.flows.services import Services
from bot.git.mirror import Mirror, MissingBranchError
from bot.gitea.remote import Remote
from bot.retrieval.codebase import Codebase
from config.repository import RepositoryOptions


class Checkout:
    def __init__(self, services: Services, remote: Remote, as_of: float = math.inf) -> None:
        """The code is at least as new as `as_of`, so that the requests of a backlog can share a fetch."""
        self._services, self.repo, self._as_of = services, remote.repo, as_of
        if self.repo.size > limits.REPOSITORY_GIGABYTES * 1024**2:
            raise RefusedError(note("repository_too_heavy", gigabytes=limits.REPOSITORY_GIGABYTES))
        self.library = services.libraries.of_remote(self.repo.id, self.repo.object_format_name)
        self.mirror = cast(Mirror, self.library.repository)
        self.base_branch = services.settings.agent_default_branch or self.repo.default_branch
        self._fetched: dict[str, str] = {}

    def fetch(self, ref: str) -> str:
        if ref not in self._fetched:
            try:
                self._fetched[ref] = self.mirror.fetch(
                    self.repo.full_name, ref, self._services.gitea.token, self._as_of
                )
            except MissingBranchError as error:
                raise RefusedError(
                    note("repository_empty") if self.repo.empty else note("branch_missing", branch=str(error))
                ) from None
        return self._fetched[ref]

    def head(self, branch: str) -> str:
        if not branch:  # a repository that is made from a template, without its files, has no default branch
            raise RefusedError(note("repository_empty"))
        return self.fetch(f"refs/heads/{branch}")

    @cached_property
    def options(self) -> RepositoryOptions:
        """From the default branch, which a pull request cannot change."""
        return options_at(self.mirror, self.head(self.repo.default_branch))

    @property
    def access_mode(self) -> str:
        return self.options.mode_under(self._services.settings.agent_access_mode)

    def codebase(self, commit: str) -> Codebase:
        return self.library.at(commit, self.options.ignore)

    def complete_later(self) -> None:
        """Have the base branch fully indexed, if this job has fetched it."""
        database, name = self._services.database, f"index:{self.repo.id}"
        if commit := self._fetched.get(f"refs/heads/{self.base_branch}"):
            self._services.libraries.complete_later(
                self.library, self.codebase(commit), lambda state: database.set_value(name, state)
            )

    def sandbox(self, codebase: Codebase) -> Sandbox | None:
        settings, trusted = self._services.settings, self.codebase(self.head(self.repo.default_branch)).snapshot
        cache = settings.smid_data_dir / "dependencies" / f"{self.repo.id}.git"
        return (
            None
            if why_no_sandbox()
            else Sandbox(
                codebase.snapshot, codebase.graph.application.root, trusted, settings.agent_setup_command, cache
            )
        )

    def commit_url(self, commit: str) -> str:
        return f"{self.repo.html_url}/src/commit/{commit}"

    def push_obstacle(self, by_bot: bool = True) -> Note | None:
        repo = self.repo
        obstacles = {
            "cannot_push_safe": self.access_mode == "safe",
            "cannot_push_mirror": repo.mirror,
            "cannot_push_no_pulls": not repo.has_pull_requests,
            "cannot_push_rights": by_bot and not (repo.permissions and repo.permissions.push),
        }
        return next((note(key) for key, applies in obstacles.items() if applies), None)
