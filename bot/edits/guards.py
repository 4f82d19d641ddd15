"""What no proposal may do, whoever made it."""

import io
import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process
from unidiff.patch import Hunk, PatchSet

from bot.core import limits
from bot.core.changes import FileChange, shown_diff, split_lines
from bot.core.notes import Note, RefusedError, note
from bot.core.secrets import MASK, holds_secret
from bot.edits.paths import check_path
from bot.source.selection import is_test, locale_of
from bot.source.snapshot import Snapshot

SMALL_FILE_LINES = 6
SIMILAR = 60  # out of 100: from here on a line counts as edited, not deleted
_INVISIBLE = re.compile("[\0\u202a-\u202e\u2066-\u2069\u200e\u200f\u061c\U000e0000-\U000e007f]")
_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<=>)[^<>]+(?=<)""")


def hunks_of(change: FileChange) -> list[Hunk]:
    # Under a plain name, and split at line feeds alone: unidiff trips over quoted names and other line breaks.
    diff = shown_diff(FileChange("file", change.before or b"", change.after or b""))
    return (
        [hunk for file in PatchSet(io.StringIO(diff, newline="\n")) for hunk in file]
        if change.before != change.after
        else []
    )


def guard(changes: list[FileChange], snapshot: Snapshot, destructive_ratio: float, exempt: set[str]) -> None:
    """`exempt` holds the files that may lose any share: those in which only a text is swapped, or that must go."""
    if len(changes) > limits.DIFF_FILES:
        raise RefusedError(note("diff_too_large", files=limits.DIFF_FILES, kilobytes=limits.DIFF_BYTES // 1024))
    reasons, size = list[Note](), 0
    for change in changes:
        for path in (change.old_path, change.path):
            check_path(path, snapshot)
        hunks = hunks_of(change)
        size += sum(len(line.value) for hunk in hunks for line in hunk)
        if size > limits.DIFF_BYTES or len(change.after or b"") > limits.FILE_BYTES:
            raise RefusedError(note("diff_too_large", files=limits.DIFF_FILES, kilobytes=limits.DIFF_BYTES // 1024))
        removed = [line.value.strip() for hunk in hunks for line in hunk if line.is_removed]
        added = [(line.target_line_no or 0, line.value) for hunk in hunks for line in hunk if line.is_added]
        reasons += _additions(change.path, added, removed)
        lines = sum(bool(line.strip()) for line in split_lines(change.before or b""))
        if lines >= SMALL_FILE_LINES and change.path not in exempt:
            deleted = _deleted(list(filter(None, removed)), [value.strip() for _, value in added])
            if deleted > destructive_ratio * lines:
                reasons.append(
                    note(
                        "too_destructive",
                        path=change.path,
                        share=round(100 * deleted / lines),
                        limit=round(100 * destructive_ratio),
                    )
                )
    if reasons:
        raise RefusedError(*reasons)


def _additions(path: str, added: list[tuple[int, str]], removed: list[str]) -> Iterator[Note]:
    is_fixture = is_test(path) or bool(locale_of(path))
    if sum(len(_INVISIBLE.findall(value)) for _, value in added) > sum(
        len(_INVISIBLE.findall(value)) for value in removed
    ):
        yield note("adds_invisible", path=path)
    if sum(value.count("\ufffd") for _, value in added) > sum(value.count("\ufffd") for value in removed):
        yield note("adds_undecoded", path=path)
    if sum(value.count(MASK) for _, value in added) > sum(value.count(MASK) for value in removed):
        yield note("adds_mask", path=path)
    kept = {literal for value in removed for literal in _LITERAL.findall(value) if holds_secret(value, is_fixture)}
    for number, value in added:
        if holds_secret(
            _LITERAL.sub(lambda found: "''" if found[0] in kept and len(found[0]) > 18 else found[0], value), is_fixture
        ):
            yield note("adds_secret", path=path, line=number)


def _deleted(removed: list[str], added: list[str]) -> int:
    """How many removed lines have no added line that is recognisably the same. Each added line stands in once."""
    left: dict[int, str] = {at: line[:300] for at, line in enumerate(added)}
    deleted = 0
    for line in removed:
        nearest = dict(
            zip(range(40), left.items(), strict=False)
        )  # edits keep their order, and this keeps the cost linear
        match = process.extractOne(line[:300], dict(nearest.values()), scorer=_likeness, score_cutoff=SIMILAR)
        if match:
            del left[match[2]]
        else:
            deleted += 1
    return deleted


def _likeness(one: str, other: str, **_: object) -> float:
    """As they stand, or but for their texts."""
    shapes = [_LITERAL.sub("''", line) for line in (one, other)]
    return 100 if shapes[0] == shapes[1] and one[:12] == other[:12] else fuzz.ratio(one, other)
