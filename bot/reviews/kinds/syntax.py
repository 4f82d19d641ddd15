"""A file that no longer parses."""

from collections.abc import Iterator

from bot.core.changes import FileChange
from bot.core.notes import Place
from bot.edits.checks import (
    Finding,
    syntax_findings,
)
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark


def remarks(comparison: Comparison) -> Iterator[Remark]:
    for change in comparison.changes:
        for finding in syntax_findings(change, comparison.after, with_lint=False):
            if not (change.path.endswith((".ts", ".tsx", ".vue")) and _has_whole_brackets(change)):
                yield _on_changed_line(comparison, finding)


def _has_whole_brackets(change: FileChange) -> bool:
    """The parser does not know all of TypeScript, so there it is believed only if a bracket came loose."""
    before, after = change.before or b"", change.after or b""
    pairs = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"))
    return all(
        before.count(left) - before.count(right) == after.count(left) - after.count(right) for left, right in pairs
    )


def _on_changed_line(comparison: Comparison, finding: Finding) -> Remark:
    """A parser may stumble well after the line that tripped it."""
    path, line = finding.place.path, finding.place.start
    sides = [(number, False) for number in comparison.added[path]] + [
        (number, True) for number in comparison.removed.get(path, ())
    ]
    number, is_old = min(sides, key=lambda side: (abs(side[0] - line), side[1]), default=(line, False))
    return Remark(Place(path, number, number), finding.what, is_old)
