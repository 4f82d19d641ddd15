"""The paths that no proposal may touch."""

import posixpath
import re
import unicodedata

from bot.core.notes import Note, RefusedError, note
from bot.source.selection import is_generated, is_secret
from bot.source.snapshot import Snapshot
from config.repository import OPTIONS_FILE

_OUTSIDE = re.compile(r"^(/|~|[A-Za-z]:)|(^|/)\.\.(/|$)|\\")
# Windows and macOS take several other spellings for `.git`.
_GIT = re.compile(r"(^|/)(\.git[. ]*(:.*)?|git~\d|\.gitmodules|\.gitattributes)(/|$)", re.IGNORECASE)
_AUTOMATION = re.compile(
    r"(^|/)(\.(github|gitea|forgejo)/(workflows|actions)(/|$)|\.(woodpecker|circleci|buildkite|husky|githooks|ci)(/|$)"
    r"|\.(gitlab-ci|drone|woodpecker|travis)\.\w+$|(azure|bitbucket)-pipelines\.ya?ml$|Jenkinsfile$|CODEOWNERS$)",
    re.IGNORECASE,
)


def forbidden(path: str) -> Note | None:
    """Why a path is out of bounds, by its name alone."""
    if _OUTSIDE.search(path):
        return note("path_outside", path=path)
    if _GIT.search(path):
        return note("path_git", path=path)
    if is_secret(path):
        return note("path_secret", path=path)
    if _AUTOMATION.search(path) or path.lower() == OPTIONS_FILE:
        return note("path_automation", path=path)
    return None


def check_path(path: str, snapshot: Snapshot) -> None:
    if reason := forbidden(path):
        raise RefusedError(reason)
    is_odd = any(unicodedata.category(character).startswith("C") or character == "\ufffd" for character in path)
    if is_odd or path != posixpath.normpath(path) or path == "." or len(path.encode()) > 250:
        raise RefusedError(note("path_odd", path=path))
    if is_generated(path) or snapshot.is_ignored(path):
        raise RefusedError(note("path_generated" if is_generated(path) else "path_ignored", path=path))
    steps = path.split("/")
    for depth in range(1, len(steps) + 1):
        entry = snapshot.tree.get("/".join(steps[:depth]))
        if entry and (not entry.is_file or depth < len(steps)):
            raise RefusedError(note("path_link", path=path))
    if path not in snapshot.tree and any(other.startswith(path + "/") for other in snapshot.tree):
        raise RefusedError(note("path_odd", path=path))
