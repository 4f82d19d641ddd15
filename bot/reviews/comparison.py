"""What the graph finds wrong with someone's change, by comparing it at the head with the base."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.core import limits
from bot.core.changes import FileChange, split_lines
from bot.core.notes import Note, Place, note, start_of
from bot.core.secrets import holds_secret
from bot.edits.checks import (
    Finding,
    lost_handlers,
    new_dangling,
    placeholder_findings,
    removals_in_use,
    syntax_findings,
)
from bot.edits.guards import hunks_of
from bot.laravel.graph import Graph
from bot.laravel.symbols import Use
from bot.operations import EditFile, Operation
from bot.source.selection import is_secret, is_test, locale_of

KEPT_UP = 0.99  # the share of the source's keys that a locale must have for a gap in it to be news
_SAMPLE_ENV = re.compile(r"example|sample|dist|template|test|\.ci\b|\.docker", re.IGNORECASE)
_MAY_READ_ENV = re.compile(r"(?i)(^|/)(config|bootstrap|database|tests?|deploy\w*)/|^[^/]+$")


class Remark(NamedTuple):
    place: Place
    what: Note
    is_on_old_side: bool = False  # the line is one that the change removes
    mend: tuple[Operation, ...] = ()


class Comparison:
    def __init__(self, before: Graph, after: Graph, moved: dict[str, str]) -> None:
        """`moved` gives the old path of each file that was renamed."""
        self.before, self.after = before, after
        old, new = before.snapshot, after.snapshot
        differing = [
            path for path in sorted(old.tree.keys() | new.tree.keys()) if old.tree.get(path) != new.tree.get(path)
        ]
        self.paths = [path for path in differing if path in new.tree or path not in moved.values()]
        self.changes: list[FileChange] = []
        self.skipped: list[str] = []
        self.added: dict[str, dict[int, str]] = {}
        self.removed: dict[str, set[int]] = {}
        # Translations come by the hundred, and matter least.
        for path in sorted(self.paths, key=lambda path: bool(locale_of(path))):
            origin = moved.get(path, path)
            is_readable = (
                len(self.changes) < limits.REVIEW_FILES and not (new if path in new.tree else old).facts(path).skipped
            )
            if not is_readable:
                self.skipped.append(path)
                continue
            change = FileChange(path, old.read(origin), new.read(path), moved_from=moved.get(path))
            lines = [line for hunk in hunks_of(change) for line in hunk]
            self.changes.append(change)
            self.added[path] = {line.target_line_no or 0: line.value for line in lines if line.is_added}
            self.removed[origin] = {line.source_line_no or 0 for line in lines if line.is_removed}

    def is_in_diff(self, remark: Remark) -> bool:
        """Gitea takes a comment on any line, but shows only those on lines of the diff."""
        return remark.place.start in (self.removed if remark.is_on_old_side else self.added).get(remark.place.path, ())

    def remarks(self) -> list[Remark]:
        found: list[Remark] = []
        for change in self.changes:
            found += [
                self._on_changed_line(finding) for finding in syntax_findings(change, self.after, with_lint=False)
            ]
            found += [
                Remark(*finding) for finding in placeholder_findings(change, self.before, self.after, set(self.added))
            ]
            found += [*self._dangling(change), *self._leftovers(change), *self._untranslated(change)]
        found += [*self._removals(), *self._handlers()]
        found += [
            Remark(Place(path), note("finding_secret"))
            for path in self.skipped
            if is_secret(path) and path not in self.before.snapshot.tree and not _SAMPLE_ENV.search(path)
        ]
        return found

    def _on_changed_line(self, finding: Finding) -> Remark:
        """A parser may stumble well after the line that tripped it."""
        path, line = finding.place.path, finding.place.start
        sides = [(number, False) for number in self.added[path]] + [
            (number, True) for number in self.removed.get(path, ())
        ]
        number, is_old = min(sides, key=lambda side: (abs(side[0] - line), side[1]), default=(line, False))
        return Remark(Place(path, number, number), finding.what, is_old)

    def _dangling(self, change: FileChange) -> Iterator[Remark]:
        for finding in new_dangling(change, self.before, self.after):
            kind, name = finding.what.key.removeprefix("fault_no_"), finding.what.values["name"]
            if finding.place.start in self.added[change.path]:
                known = self.before.symbols.names("key") if kind == "key" else self.after.names_of(kind)
                near = process.extract(
                    name, [other for other in known if other != name], scorer=fuzz.ratio, score_cutoff=90, limit=2
                )
                uses = [use for use in self.after.symbols.uses(kind, name) if use.place == finding.place]
                yield Remark(*finding, mend=self._repointed(uses, near[0][0]) if len(near) == 1 else ())

    def _repointed(self, uses: list[Use], new: str) -> tuple[Operation, ...]:
        edits = []
        for path in dict.fromkeys(use.path for use in uses):
            content = self.after.snapshot.read(path) or b""
            for line in {split_lines(content)[use.ref.line - 1] for use in uses if use.path == path}:
                old = line.decode(errors="replace").strip()
                edits.append(
                    EditFile(path, old, re.sub(rf"(?<=['\"]){re.escape(uses[0].ref.name)}(?=['\"])", new, old))
                )
        return tuple(edit for edit in edits if edit.old != edit.new)

    def _leftovers(self, change: FileChange) -> Iterator[Remark]:
        path, added = change.path, self.added[change.path]
        config = {file for files in self.after.application.config_files.values() for file in files}
        for ref in self.after.snapshot.facts(path).refs:
            place = Place(path, ref.line, ref.line)
            if (
                ref.kind not in ("debug", "env")
                or ref.line not in added
                or self._count(self.before, change.old_path, ref.kind, ref.name)
                >= self._count(self.after, path, ref.kind, ref.name)
            ):
                continue
            if ref.kind == "debug":
                line = added[ref.line]
                is_alone = re.fullmatch(rf"\s*{re.escape(ref.name)}\(.*\);?\s*", line)
                yield Remark(
                    place,
                    note("finding_debug", name=ref.name + "()"),
                    mend=(EditFile(path, line, ""),) if is_alone else (),
                )
            elif (
                ref.kind == "env"
                and path not in config
                and not _MAY_READ_ENV.search(path.removeprefix(self.after.application.root))
            ):
                yield Remark(place, note("finding_env", name=ref.name or "…"))
        is_fixture = (
            is_test(path)
            or bool(locale_of(path))
            or bool(re.search(r"(?i)factor|seed|docs?/|\.md$|^\.git|docker|phpunit", path))
        )
        yield from (
            Remark(Place(path, number, number), note("finding_secret"))
            for number, line in added.items()
            if holds_secret(line, is_fixture) and line.strip().encode() not in (change.before or b"")
        )

    @staticmethod
    def _count(graph: Graph, path: str, kind: str, name: str) -> int:
        return sum((ref.kind, ref.name) == (kind, name) for ref in graph.snapshot.facts(path).refs)

    def _untranslated(self, change: FileChange) -> Iterator[Remark]:
        before, after = self.before.translations, self.after.translations
        if locale_of(change.path) != after.source_locale or change.path not in after.group_of:
            return
        keys = [
            (after.key_of(change.path, entry), entry.line)
            for entry in after.entries(change.path).values()
            if entry.text is not None
        ]
        new = [
            (key, line)
            for key, line in keys
            if line in self.added[change.path] and not before.find(key, before.source_locale)
        ]
        kept_up = self.kept_up_locales() if new else []
        lacking = [
            (key, line, locales)
            for key, line in new
            if (locales := [locale for locale in kept_up if not after.find(key, locale)])
        ]
        for key, line, locales in lacking[:5]:
            yield Remark(Place(change.path, line, line), note("finding_untranslated", key=key, locales=locales))

    def kept_up_locales(self) -> list[str]:
        """The locales that the team itself completes. Where a translation service does, they follow later."""
        translations, tree = self.before.translations, self.before.snapshot.tree
        if (
            any(
                re.search(r"(?i)(^|/)\.?(crowdin|weblate|transifex|lokalise|phrase|tx/)", path)
                for path in tree
                if path.count("/") < 2
            )
            or len(translations.locales) > 8
        ):
            return []
        total = sum(1 for _ in translations.texts(translations.source_locale))
        return [
            locale
            for locale in translations.locales
            if locale != translations.source_locale and len(translations.missing_from(locale)) <= (1 - KEPT_UP) * total
        ]

    def _removals(self) -> Iterator[Remark]:
        new_routes = [route for name, route in self.after.named_routes.items() if name not in self.before.named_routes]
        moved = {change.moved_from: change.path for change in self.changes if change.moved_from}
        for kind, name, was_at, uses in removals_in_use(self.changes, self.before, self.after):
            successors = [
                route.name
                for route in new_routes
                if kind == "route" and route.label == self.before.named_routes[name].label
            ]
            successors += self.after.views.names.get(moved.get(was_at.path, ""), [])[:1] if kind == "view" else []
            places = [use.place for use in uses]
            line = min(self.removed.get(was_at.path) or [0], key=lambda number: abs(number - was_at.start))
            what = note("finding_removed", name=name, **start_of(5, places=places))
            yield Remark(
                Place(was_at.path, line, line),
                what,
                True,
                self._repointed(uses, successors[0] or "") if len(successors) == 1 else (),
            )

    def _handlers(self) -> Iterator[Remark]:
        for finding, was_at in lost_handlers(self.before, self.after):
            gone = (
                sorted(
                    line
                    for line in self.removed.get(was_at.path, ())
                    if not was_at.start or was_at.start <= line <= was_at.end
                )
                if was_at
                else []
            )
            old_lines = self.before.snapshot.lines(was_at.path) if was_at and gone else []
            line = next((number for number in gone if "function " in old_lines[number - 1]), next(iter(gone), 0))
            yield Remark(Place(was_at.path, line, line), finding.what, True) if was_at and line else Remark(*finding)
