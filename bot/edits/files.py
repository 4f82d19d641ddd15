"""The operations that need no graph: a config value aside, they are what a model falls back on."""

import re

from rapidfuzz import fuzz

from bot.core.changes import split_lines
from bot.core.notes import Place, note
from bot.edits.operations import CannotError, EditFile, SetConfig, WriteFile
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import newline_of, quoted


def set_config(workspace: Workspace, operation: SetConfig) -> None:
    found = workspace.codebase.graph.config_entries(operation.key)
    if not found or found[0][1].is_array:
        raise CannotError(note("config_is_group" if found else "config_unknown", key=operation.key))
    path, entry = found[0]
    content, value = workspace.read(path), operation.value
    if b"env(" in content[entry.start : entry.end] or _is_out_of_bounds(content, entry.start, value):
        raise CannotError(note("config_built", key=operation.key, place=Place(path, entry.line, entry.line)))
    literal = (
        quoted(value, content[entry.start :])
        if isinstance(value, str)
        else str(value).lower().replace("none", "null").encode()
    )
    # An `env()` with no default has an empty span, just before its closing bracket.
    workspace.splice(
        path,
        [Splice(entry.start, entry.end, b", " * (entry.start == entry.end) + literal)],
        note("reason_config", key=operation.key),
    )
    workspace.tell(workspace.understood, note("understood_config", key=operation.key, value=literal.decode()))
    if entry.env:
        workspace.tell(workspace.remarks, note("remark_env_wins", env=entry.env))


def _is_out_of_bounds(content: bytes, start: int, value: object) -> bool:
    """In `max(10, env('SIZE', 20))` a default below 10 would change nothing."""
    bound = re.search(rb"\b(max|min)\((\d+),", content[content.rfind(b"\n", 0, start) + 1 : start])
    if not (bound and isinstance(value, int | float)):
        return False
    return value < int(bound[2]) if bound[1] == b"max" else value > int(bound[2])


def _with_line_ends_of(content: bytes, text: str) -> bytes:
    return text.replace("\r\n", "\n").encode().replace(b"\n", newline_of(content))


def edit_file(workspace: Workspace, operation: EditFile) -> None:
    """`old` must stand in the file once. Indentation may differ, since small models seldom keep it."""
    path = operation.path
    content = workspace.read(path)
    old, new = (_with_line_ends_of(content, text) for text in (operation.old, operation.new))
    if not old.strip():
        raise CannotError(note("anchor_empty", path=path))
    spans = [found.span() for found in re.finditer(re.escape(old), content)]
    if not spans:
        loose = rb"[ \t]*\r?\n\s*".join(re.escape(line.strip()) for line in old.splitlines() if line.strip())
        spans, new = [found.span() for found in re.finditer(loose, content)], new.strip()
    if len(spans) > 1:
        raise CannotError(
            note("anchor_repeated", path=path, lines=[content.count(b"\n", 0, start) + 1 for start, _ in spans[:8]])
        )
    if not spans:
        raise CannotError(note("anchor_missing", path=path, closest=_closest_lines(content, old)))
    workspace.splice(path, [Splice(*spans[0], new)], note("reason_edited"))
    workspace.tell(workspace.understood, note("understood_write", path=path))


def _closest_lines(content: bytes, wanted: bytes) -> str:
    lines, height = split_lines(content) or [b""], min(wanted.strip().count(b"\n") + 1, 12)
    squeezed = b" ".join(wanted.split())[:600]
    first = max(
        range(len(lines)),
        key=lambda at: fuzz.ratio(squeezed, b" ".join(b"".join(lines[at : at + height]).split())[:600]),
    )
    return b"".join(lines[max(first - 1, 0) : first + height + 1]).decode(errors="replace")


def write_file(workspace: Workspace, operation: WriteFile) -> None:
    path = operation.path
    before = workspace.read(path) if workspace.exists(path) or operation.content is None else None
    if operation.content is None:
        workspace.write(path, None, note("reason_deleted"))
        workspace.tell(workspace.understood, note("understood_delete", path=path))
        return
    content = _with_line_ends_of(before or b"", operation.content.removeprefix("\ufeff").removesuffix("\n") + "\n")
    kept = b"\xef\xbb\xbf" if before and before.startswith(b"\xef\xbb\xbf") else b""
    if before and operation.appends:
        kept = before if before.endswith(b"\n") else before + _with_line_ends_of(before, "\n")
    workspace.write(path, kept + content, note("reason_new" if before is None else "reason_edited"))
    workspace.tell(workspace.understood, note("understood_write", path=path))
