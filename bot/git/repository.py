"""Reading a git repository by commit, and making commits in it, with no work tree."""

import io
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from git import Git, GitCommandError

from bot.core.changes import FileChange
from bot.core.errors import SmidError, UnavailableError

_BLOBS_PER_READ = 500


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """False for a symlink or a submodule."""
        return self.mode.startswith("100")


class PastCommit(NamedTuple):
    id: str
    message: str
    paths: list[str]


class Change(NamedTuple):
    commit: str
    date: str
    author: str
    subject: str


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._git = Git(folder)
        self._reading = threading.Lock()
        self._blobs: dict[tuple[str, str], str | None] = {}
        self.files_with = lru_cache(maxsize=256)(self._files_with)
        self._objects: Any = None  # a `cat-file` process, which ends when it is let go

    @classmethod
    def containing(cls, folder: Path) -> Repository:
        if not folder.is_dir():
            raise SmidError(f"{folder} is not a folder.")
        try:
            return cls(Path(Git(folder).rev_parse("--absolute-git-dir")))
        except GitCommandError as error:
            raise SmidError(f"Cannot read {folder} as a git repository: {git_says(error)}") from None

    def run(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            output: bytes = self._git.execute(
                ["git", f"--git-dir={self.folder}", *arguments],
                istream=source,
                env=env,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        return output

    def resolve(self, ref: str) -> str | None:
        try:
            return (
                self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
            )
        except GitCommandError:
            return None

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        rows = self.run("ls-tree", "-r", "-z", commit).decode(errors="replace").split("\0")[:-1]
        halves = (row.split("\t", 1) for row in rows)
        return {path: TreeEntry(head[:6], head.rpartition(" ")[2]) for head, path in halves}

    def differences(self, old: str, new: str) -> dict[str, TreeEntry | None]:
        """What each path that differs holds at `new`."""
        fields = self.run("diff-tree", "-r", "-z", "--no-renames", old, new).decode(errors="replace").split("\0")
        rows = ((head.split(), path) for head, path in zip(fields[::2], fields[1::2], strict=False))
        return {path: None if head[4] == "D" else TreeEntry(head[1], head[3]) for head, path in rows}

    def read(self, blob: str, limit: int) -> bytes | None:
        """A blob's bytes; None if it is larger than `limit` or a partial copy lacks it."""
        with self._reading:
            size = self._size_after("info", blob)
            if size is not None and size > limit:
                return None
            if size is not None and self._size_after("contents", blob) == size:
                content = self._objects.stdout.read(size + 1)
                if len(content) == size + 1:
                    return bytes(content[:-1])
            if size is not None:
                self._objects = None
        self._on_unreadable(blob, is_absent=size is None)
        return None

    def _on_unreadable(self, blob: str, is_absent: bool) -> None:
        """A clone may be partial, so a blob that it lacks is no fault."""
        if not is_absent:
            raise self._broken_off()

    def has(self, object_id: str) -> bool:
        with self._reading:
            return self._size_after("info", object_id) is not None

    def _size_after(self, command: str, name: str) -> int | None:
        # GitPython's own reader takes only SHA-1.
        if "\n" in name:
            return None
        if self._objects is None or self._objects.poll() is not None:
            self._objects = self._git.execute(
                ["git", f"--git-dir={self.folder}", "cat-file", "--batch-command"],
                istream=subprocess.PIPE,
                as_process=True,
            )
        self._objects.stdin.write(f"{command} {name}\n".encode())
        self._objects.stdin.flush()
        size = self._objects.stdout.readline().rstrip().rpartition(b" ")[2]
        if not size:
            raise self._broken_off()
        return int(size) if size.isdigit() else None

    def _broken_off(self) -> UnavailableError:
        """Taken for an absent or empty file, that would be stored as a fact about it."""
        self._objects = None
        return UnavailableError(f"git stopped while reading {self.folder}; `git fsck` tells whether it is damaged.")

    def read_many(self, blobs: Sequence[str], limit: int) -> Iterator[tuple[str, bytes | None]]:
        """As `read`, but with few round trips."""
        if len(blobs) < 50:
            yield from ((blob, self.read(blob, limit)) for blob in blobs)
            return
        for at in range(0, len(blobs), _BLOBS_PER_READ):
            batch = blobs[at : at + _BLOBS_PER_READ]
            headers = self.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(batch).encode()).splitlines()
            for blob in (row.split()[0].decode() for row in headers if row.endswith(b" missing")):
                self._on_unreadable(blob, is_absent=True)
            fitting = [row[0] for row in map(bytes.split, headers) if len(row) == 3 and int(row[2]) <= limit]
            stream = io.BytesIO(self.run("cat-file", "--batch", "--buffer", stdin=b"\n".join(fitting)))
            found = {blob.decode(): stream.read(int(stream.readline().split()[2]) + 1)[:-1] for blob in fitting}
            yield from ((blob, found.get(blob)) for blob in batch)

    def history(self, commit: str, count: int, since: str | None = None) -> list[PastCommit]:
        """The newest commits that lead to `commit` and not to `since`, merges left out."""
        span = f"{since}..{commit}" if since else commit
        log = self.run(
            "log",
            "-z",
            "--no-merges",
            "--no-renames",
            "--name-only",
            "--format=%x00%x00%H%n%B",
            f"-{count}",
            span,
            "--",
        )
        records = (record.lstrip("\0").split("\0") for record in log.decode(errors="replace").split("\0\0\0"))
        return [
            PastCommit(head.partition("\n")[0], head.partition("\n")[2], [path.lstrip("\n") for path in paths if path])
            for head, *paths in records
            if head
        ]

    def latest_changes(self, commit: str, path: str, lines: tuple[int, int] | None, most: int) -> list[Change]:
        """The newest commits that changed a file, or these lines of it."""
        where = [f"-L{lines[0]},{lines[1]}:{path}", commit] if lines else [commit, "--", f":(literal){path}"]
        try:
            log = self.run("log", "--no-patch", "--no-merges", f"-{most}", "--format=%H%x00%as%x00%an%x00%s", *where)
        except GitCommandError:  # a partial clone may lack the old versions that following lines needs
            return self.latest_changes(commit, path, None, most) if lines else []
        return [Change(*row.split("\0", 3)) for row in log.decode(errors="replace").split("\n") if row.count("\0") >= 3]

    def renames(self, old: str, new: str) -> dict[str, str]:
        """For each file that was moved, its old path."""
        fields = (
            self.run("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new)
            .decode(errors="replace")
            .split("\0")
        )
        return dict(zip(fields[2::3], fields[1::3], strict=False))

    def _files_with(self, commit: str, text: str) -> list[str]:
        """The files of a commit that have this text, in any letter case."""
        try:
            found = self.run("grep", "-z", "-l", "-I", "-i", "-F", "-e", text.replace("\0", ""), commit, "--")
        except GitCommandError:
            return []
        return [name.partition(":")[2] for name in found.decode(errors="replace").split("\0") if name]

    def blob_at(self, commit: str, path: str) -> str | None:
        """The id of a file's blob; None only if the commit has no such file."""
        if (commit, path) not in self._blobs:
            row = self.run("--literal-pathspecs", "ls-tree", "-z", commit, "--", path).split()
            self._blobs[commit, path] = row[2].decode() if row[1:2] == [b"blob"] else None
        return self._blobs[commit, path]

    def merge_base(self, one: str, other: str) -> str | None:
        try:
            return self.run("merge-base", one, other).decode().strip()
        except GitCommandError:
            return None

    def conflicts(self, one: str, other: str) -> bool:
        try:
            self.run("merge-tree", "--write-tree", one, other)
        except GitCommandError as error:
            return error.status == 1
        return False

    def is_ancestor(self, older: str, newer: str) -> bool:
        try:
            self.run("merge-base", "--is-ancestor", older, newer)
        except GitCommandError:
            return False
        return True

    def commit(
        self,
        parent: str,
        changes: Iterable[FileChange],
        message: str,
        author: tuple[str, str],
        when: datetime,
        signing_key: Path | None = None,
    ) -> str:
        """Make a commit. The same arguments give the same one, so a job that runs twice pushes one."""
        removals, additions = [], []
        for change in changes:
            if change.after is None or change.moved_from:
                removals.append(f"0 {'0' * len(parent)}\t{change.old_path}\0")
            if change.after is not None:
                blob = self.run("hash-object", "-w", "--stdin", "--no-filters", stdin=change.after).decode().strip()
                additions.append(f"{change.mode} {blob}\t{change.path}\0")
        signature = {"NAME": author[0], "EMAIL": author[1], "DATE": f"{int(when.timestamp())} +0000"}
        with tempfile.TemporaryDirectory() as scratch:
            env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in signature.items()}
            env["GIT_INDEX_FILE"] = f"{scratch}/index"
            self.run("read-tree", parent, env=env)
            self.run("update-index", "-z", "--index-info", stdin="".join(removals + additions).encode(), env=env)
            tree = self.run("write-tree", env=env).decode().strip()
            signing = f"--gpg-sign={signing_key}" if signing_key else "--no-gpg-sign"
            command = ("-c", "gpg.format=ssh", "commit-tree", signing, "-p", parent, tree)
            return self.run(*command, stdin=message.encode(), env=env).decode().strip()

    def close(self) -> None:
        with self._reading:
            self._objects = None


def git_says(error: GitCommandError) -> str:
    """Git's own explanation, on one line."""
    return " ".join(str(error.stderr).strip().removeprefix("stderr: '").removesuffix("'").split())
