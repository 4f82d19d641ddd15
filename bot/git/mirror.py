"""A bare copy of a Gitea repository. The token travels only in git's environment."""

import math
import os
import re
import shutil
import time
from base64 import b64encode
from pathlib import Path

from filelock import FileLock
from git import GitCommandError

from bot.core.errors import SmidError, UnavailableError
from bot.git.repository import Repository, git_says

_REJECTED = re.compile(r"rejected|hook declined|protected|not allowed|error: 403|read-only|archived", re.IGNORECASE)
_DAMAGED = re.compile(
    r"not a git repository|corrupt|bad (tree )?object|is empty|unresolved deltas|\.lock'|does not match index"
    r"|not a tree object|unable to (read|unpack)|could not read [0-9a-f]{7}|invalid object"
)


class MissingBranchError(SmidError):
    """The remote has no such branch."""


class PushRejectedError(SmidError):
    """The remote refuses this push, and will refuse it again."""


class Mirror(Repository):
    def __init__(self, folder: Path, gitea_url: str, object_format: str = "sha1", ca_file: Path | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder)
        self._gitea_url, self._ca_file = gitea_url, ca_file
        self._object_format = object_format
        self._latest: dict[str, tuple[float, str]] = {}  # by ref: when its last fetch began, and what it brought

    def run(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        try:
            return super().run(*arguments, stdin=stdin, env=env)
        except GitCommandError as error:
            if _DAMAGED.search(git_says(error)) and arguments[0] != "push":
                raise self._discard(git_says(error)) from None
            raise

    def _on_unreadable(self, blob: str, is_absent: bool) -> None:
        raise self._discard(f"{blob} cannot be read")

    def _discard(self, cause: str) -> UnavailableError:
        """Remove the damaged mirror. It is a cache: the job's next try fetches it afresh."""
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        return UnavailableError(f"The mirror was damaged and is fetched again: {cause}")

    def fetch(self, name: str, ref: str, token: str, as_of: float = math.inf) -> str:
        """The commit of `ref` in the repository `name`, fetched now unless a fetch began after `as_of`."""
        with FileLock(f"{self.folder}.lock"):
            began, commit = self._latest.get(ref, (0, ""))
            if began > as_of and self._exists and self.has(commit):
                return commit
            began = time.time()
            try:
                self._fetch(name, ref, token)
            except GitCommandError as error:
                said = git_says(error)
                if "couldn't find remote ref" in said:
                    raise MissingBranchError(ref.removeprefix("refs/heads/")) from None
                raise UnavailableError(f"git fetch failed: {said}") from None
            commit = self.run("rev-parse", "--verify", self._local(ref)).decode().strip()
            self._latest[ref] = began, commit
            return commit

    def push(self, name: str, commit: str, branch: str, token: str) -> None:
        """Create or fast-forward `branch`. Pushing the same commit again changes nothing."""
        try:
            self.run("push", "--quiet", self._url(name), f"{commit}:refs/heads/{branch}", env=self._environment(token))
        except GitCommandError as error:
            said = git_says(error)
            raise (PushRejectedError if _REJECTED.search(said) else UnavailableError)(said) from None

    @property
    def _exists(self) -> bool:
        return (self.folder / "HEAD").exists()

    def _fetch(self, name: str, ref: str, token: str) -> None:
        if not self._exists:
            self.close()
            self.folder.mkdir(parents=True, exist_ok=True)
            no_hooks = {"GIT_TEMPLATE_DIR": ""}
            self.run("init", "--quiet", "--bare", f"--object-format={self._object_format}", env=no_hooks)
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        self.run("fetch", *options, self._url(name), f"+{ref}:{self._local(ref)}", env=self._environment(token))

    @staticmethod
    def _local(ref: str) -> str:
        # One flat name per ref: a deleted branch `a` must not block a later branch `a/b`.
        return "refs/smid/" + ref.replace("%", "%25").replace("/", "%2F")

    def _url(self, name: str) -> str:
        return f"{self._gitea_url}/{name}.git"

    def _environment(self, token: str) -> dict[str, str]:
        settings = {
            # Only with Basic does Gitea check a token's scopes. As `Authorization: token`, a read-only one can push.
            f"http.{self._gitea_url}/.extraHeader": (
                f"Authorization: Basic {b64encode(f'smid:{token}'.encode()).decode()}"
            ),
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "60",
            "credential.helper": "",
            "core.hooksPath": os.devnull,
        }
        env = {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        if self._ca_file:
            env["GIT_SSL_CAINFO"] = str(self._ca_file)
        for number, (key, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env
