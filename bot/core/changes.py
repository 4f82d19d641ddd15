"""A change to files, and the patch that shows it."""

import base64
import difflib
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate

from msgspec import Struct

from bot.core.secrets import masked

CONTEXT_LINES = 3
PLAIN_FILE = "100644"
_LONGEST_COPY, _LONGEST_INSERT = 0xFFFF, 127  # bytes in one step of a delta


class FileChange(Struct, frozen=True):
    path: str
    before: bytes | None  # None: the file is new
    after: bytes | None  # None: the file is deleted
    mode: str = PLAIN_FILE
    moved_from: str | None = None

    @property
    def old_path(self) -> str:
        return self.moved_from or self.path


def blob_id(content: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()


def split_lines(content: bytes) -> list[bytes]:
    """Lines as git counts them: only a line feed ends one."""
    *whole, last = content.split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])


def shown_diff(change: FileChange) -> str:
    """The diff for people to read."""
    return (_header(change) + _hunks(change)).decode(errors="replace")


def patch(changes: Iterable[FileChange]) -> str:
    """The diff as `git apply` takes it. One that is not UTF-8, or would show a secret, is in git's binary form."""
    parts = []
    for change in changes:
        hunks = _hunks(change)
        exact = masked(hunks.decode(errors="replace")).encode() == hunks
        parts.append(_header(change) + (hunks if exact else _binary(change)))
    return b"".join(parts).decode()


def _quote(path: str) -> str:
    escaped = "".join(f"\\{ord(c):03o}" if c in '"\\\x7f' or c < " " else c for c in path)
    return path if escaped == path else f'"{escaped}"'


def _header(change: FileChange) -> bytes:
    lines = [f"diff --git {_quote('a/' + change.old_path)} {_quote('b/' + change.path)}"]
    if change.before is None:
        lines.append(f"new file mode {change.mode}")
    elif change.after is None:
        lines.append(f"deleted file mode {change.mode}")
    elif change.moved_from:
        lines += ["similarity index 100%"] if change.before == change.after else []
        lines += [f"rename from {_quote(change.old_path)}", f"rename to {_quote(change.path)}"]
    return "".join(line + "\n" for line in lines).encode()


def _hunks(change: FileChange) -> bytes:
    body = b"".join(_hunk_lines(split_lines(change.before or b""), split_lines(change.after or b"")))
    if not body:
        return b""
    old = "/dev/null" if change.before is None else _quote("a/" + change.old_path)
    new = "/dev/null" if change.after is None else _quote("b/" + change.path)
    # git ends a name that holds a space with a tab.
    old, new = (name + "\t" * (" " in name) for name in (old, new))
    return f"--- {old}\n+++ {new}\n".encode() + body


def _same_lines(old: list[bytes], new: list[bytes]) -> int:
    return next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )


def _hunk_lines(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    # difflib is quadratic at worst, so it sees only the part that differs.
    same_start = _same_lines(old, new)
    same_end = _same_lines(old[same_start:][::-1], new[same_start:][::-1])
    first, spare = max(same_start - CONTEXT_LINES, 0), max(same_end - CONTEXT_LINES, 0)
    lead, trail = same_start - first, same_end - spare
    old, new = old[first : len(old) - spare], new[first : len(new) - spare]
    for group in _Matcher(old, new, lead, trail).get_grouped_opcodes(CONTEXT_LINES):
        old_count, new_count = group[-1][2] - group[0][1], group[-1][4] - group[0][3]
        old_at, new_at = first + group[0][1] + bool(old_count), first + group[0][3] + bool(new_count)
        yield b"@@ -%d,%d +%d,%d @@\n" % (old_at, old_count, new_at, new_count)
        for kind, old_start, old_end, new_start, new_end in group:
            marked = [(b" " if kind == "equal" else b"-") + line for line in old[old_start:old_end]]
            marked += [b"+" + line for line in new[new_start:new_end] if kind != "equal"]
            for line in marked:
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


class _Matcher(difflib.SequenceMatcher):  # type: ignore[type-arg]
    """Keeps the first and last lines as context: git takes a hunk without any for the file's edge."""

    def __init__(self, old: list[bytes], new: list[bytes], lead: int, trail: int) -> None:
        def pinned(lines: list[bytes]) -> list[object]:
            return [*range(lead), *lines[lead : len(lines) - trail], *range(-trail, 0)]

        super().__init__(None, pinned(old), pinned(new))


def _binary(change: FileChange) -> bytes:
    old, new = ("0" * 40 if side is None else blob_id(side) for side in (change.before, change.after))
    if change.before and change.after:
        form, content = "delta", _delta(change.before, change.after)
    else:
        form, content = "literal", change.after or b""
    packed = zlib.compress(content)
    lines = [f"index {old}..{new}", "GIT binary patch", f"{form} {len(content)}"]
    for at in range(0, len(packed), 52):
        piece = packed[at : at + 52]
        length = chr(ord("A") + len(piece) - 1 if len(piece) <= 26 else ord("a") + len(piece) - 27)
        lines.append(length + base64.b85encode(piece, pad=True).decode())
    return "\n".join([*lines, "", ""]).encode()


def _delta(before: bytes, after: bytes) -> bytes:
    """Git's delta format. It holds only what is new, and copies the rest from the old file by position."""
    delta = _variable_length(len(before)) + _variable_length(len(after))
    old, new = (re.findall(rb"[^\n'\"]*+[\n'\"]|[^\n'\"]++", side) for side in (before, after))
    offsets = [0, *accumulate(map(len, old))]
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            for start in range(offsets[old_start], offsets[old_end], _LONGEST_COPY):
                size = min(offsets[old_end] - start, _LONGEST_COPY)
                delta += b"\xff" + start.to_bytes(4, "little") + size.to_bytes(3, "little")
        else:
            added = b"".join(new[new_start:new_end])
            for start in range(0, len(added), _LONGEST_INSERT):
                piece = added[start : start + _LONGEST_INSERT]
                delta += bytes([len(piece)]) + piece
    return delta


def _variable_length(number: int) -> bytes:
    if number < 128:
        return bytes([number])
    return bytes([number % 128 + 128]) + _variable_length(number // 128)
