"""What every rename needs: a check of the new name, and a search for what is left of the old one."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING

from bot.core import limits
from bot.core.notes import CannotError, Place, note, start_of
from bot.edits.workspace import Splice, Workspace
from bot.source.selection import is_secret, locale_of

if TYPE_CHECKING:
    from bot.code.model import CodeModel

MOST_LISTED = 6
MOST_FILES_SEARCHED = 200
_NAME = re.compile(r"[\w-]+(?:(?:\.|::?)[\w-]+)*", re.ASCII)


def check_names(new: str, kind: str, unknown: str | None, is_taken: bool) -> None:
    if unknown is not None:
        raise CannotError(note(f"{kind}_unknown", name=unknown))
    if is_taken:
        raise CannotError(note("name_taken", name=new))
    if not _NAME.fullmatch(new):
        raise CannotError(note("name_invalid", name=new))


def name_what_is_left(workspace: Workspace, old: str, pattern: re.Pattern[bytes]) -> None:
    """Name the tracked files that still match `pattern` and that Smid does not read: large, generated or ignored."""
    snapshot = workspace.base.snapshot
    holders = snapshot.repository.files_with(snapshot.commit, old)
    unread = [path for path in holders if path not in snapshot.files and path in snapshot.tree and not is_secret(path)]
    changed = {change.old_path for change in workspace.changes}
    left = []
    for path in unread[:MOST_FILES_SEARCHED]:
        content = snapshot.repository.read(snapshot.tree[path].blob, limits.SEARCHED_FILE_BYTES)
        if path not in changed and (content is None or pattern.search(content)):
            left.append(Place(path))
    if left:
        workspace.leave_unchecked(note("remark_left_unread", name=old, **start_of(MOST_LISTED, places=left)))


def in_quotes(*spellings: str) -> re.Pattern[bytes]:
    """A pattern for any of the spellings as a whole string."""
    return re.compile(rb"""["'`](?:%s)\\?["'`]""" % b"|".join(re.escape(name.encode()) for name in spellings))


def check_identifier(new: str, is_taken: bool) -> None:
    if is_taken:
        raise CannotError(note("name_taken", name=new))
    if not (new.isidentifier() and new.isascii()):
        raise CannotError(note("name_invalid", name=new))


def finish_rename(
    workspace: Workspace,
    old: str,
    new: str,
    splices: Mapping[str, list[Splice]],
    doubtful: list[Place],
    left: re.Pattern[bytes] | None = None,
) -> None:
    """Make the edits, and name what may still mean the old name: the doubtful uses, and what matches `left`."""
    for path, listed in splices.items():
        if listed:
            workspace.splice(path, listed, note("reason_refers", name=old))
    if left:
        snapshot = workspace.codebase.snapshot
        for path in snapshot.files_holding(old)[:MOST_FILES_SEARCHED]:
            content = snapshot.read(path) or b""
            lines = [
                content.count(b"\n", 0, found.start()) + 1 for found in islice(left.finditer(content), MOST_LISTED)
            ]
            doubtful += [Place(path, line, line) for line in lines if not locale_of(path)]
        name_what_is_left(workspace, old, left)
    if doubtful:
        places = list(dict.fromkeys(doubtful))
        workspace.leave_unchecked(note("remark_may_be_meant", name=old, **start_of(MOST_LISTED, places=places)))
    workspace.tell(workspace.understood, note("understood_rename", old=old, new=new))


def is_used_as_a_label(model: CodeModel, name: str) -> bool:
    """Whether some call has a named argument of this name."""
    for path in model.classes.holding(f"{name}:"):
        nodes = (node for analysis in model.analyses_of(path, holding=name) for node in analysis.code.walk())
        if any(node.kind == "named" and node.name == name for node in nodes):
            return True
    return False
