"""Someone's change: the code before and after it, and the lines that differ."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from bot.code.analysis import Analysis
from bot.code.model import CodeModel
from bot.core import limits
from bot.core.changes import FileChange
from bot.core.notes import Place
from bot.edits.guards import hunks_of
from bot.retrieval.codebase import Codebase
from bot.reviews.remarks import Remark
from bot.source.selection import is_test, locale_of


class Side:
    """The code on one side of a change, with the lines that only this side has."""

    def __init__(self, codebase: Codebase, lines: Mapping[str, Mapping[int, str]]) -> None:
        self.codebase, self.lines = codebase, lines

    def has(self, place: Place) -> bool:
        own = self.lines.get(place.path, ())
        return any(line in own for line in range(place.start, place.end + 1))

    @cached_property
    def functions(self) -> list[tuple[CodeModel, Analysis]]:
        """The functions and templates that hold one of those lines, without tests."""
        found: dict[Analysis, CodeModel] = {}
        for path, lines in self.lines.items():
            if (
                path.endswith(".php")
                and path in self.codebase.snapshot.files
                and not (is_test(path) or locale_of(path))
            ):
                model = self.codebase.code_for(path)
                found |= {model.analysis_at(path, line): model for line in lines}
        return [(model, analysis) for analysis, model in found.items()]


class Comparison:
    def __init__(self, base: Codebase, head: Codebase, moved: dict[str, str]) -> None:
        """`moved` gives the old path of each file that was renamed."""
        self.before, self.after = base.graph, head.graph
        old, new = base.snapshot, head.snapshot
        differing = [
            path for path in sorted(old.tree.keys() | new.tree.keys()) if old.tree.get(path) != new.tree.get(path)
        ]
        self.paths = [path for path in differing if path in new.tree or path not in moved.values()]
        self.changes: list[FileChange] = []
        self.skipped: list[str] = []
        self.added: dict[str, dict[int, str]] = {}
        self.removed: dict[str, dict[int, str]] = {}
        self.base, self.head = Side(base, self.removed), Side(head, self.added)
        # For each removed line, the line of the new file that stands where it stood.
        self._positions: dict[tuple[str, int], Place] = {}
        # Translations come by the hundred, and matter least.
        for path in sorted(self.paths, key=lambda path: bool(locale_of(path))):
            origin = moved.get(path, path)
            if len(self.changes) < limits.REVIEW_FILES and not (new if path in new.tree else old).facts(path).skipped:
                self._add(FileChange(path, old.read(origin), new.read(path), moved_from=moved.get(path)))
            else:
                self.skipped.append(path)

    def _add(self, change: FileChange) -> None:
        self.changes.append(change)
        added, removed = self.added.setdefault(change.path, {}), self.removed.setdefault(change.old_path, {})
        for hunk in hunks_of(change):
            position = max(hunk.target_start, 1)
            for line in hunk:
                if line.is_removed:
                    removed[line.source_line_no or 0] = line.value
                    self._positions[change.old_path, line.source_line_no or 0] = Place(change.path, position, position)
                elif line.target_line_no:
                    position = line.target_line_no + 1
                if line.is_added:
                    added[line.target_line_no or 0] = line.value

    def is_in_diff(self, remark: Remark) -> bool:
        """Gitea takes a comment on any line, but shows only those on lines of the diff."""
        return remark.place.start in (self.removed if remark.is_on_old_side else self.added).get(remark.place.path, ())

    def at_head(self, removed: Place) -> Place:
        """The line of the new file that stands where a removed one stood."""
        return self._positions.get((removed.path, removed.start), removed)

    def place_of(self, remark: Remark) -> Place:
        return self.at_head(remark.place) if remark.is_on_old_side else remark.place

    def brought(self, check: Callable[[Side], Iterable[Remark]]) -> Iterator[Remark]:
        """What a check finds in the new lines, less what it finds in the old ones: code that only moved is no news."""

        def identity(remark: Remark) -> tuple[str, ...]:
            return remark.what.key, *(value for value in remark.what.values.values() if isinstance(value, str))

        found = list(check(self.head))
        known = Counter(map(identity, check(self.base) if found else ()))
        for remark in found:
            known[identity(remark)] -= 1
            if known[identity(remark)] < 0:
                yield remark
