"""A route, view, translation or config key that does not exist: `route('post.show')` for `posts.show`."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from bot.core.changes import FileChange, split_lines
from bot.core.notes import Place, note, start_of
from bot.edits.checks import (
    lost_handlers,
    new_dangling,
    removals_in_use,
)
from bot.laravel.symbols import Use
from bot.operations import EditFile, Operation
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, line_at
from bot.source.selection import is_test

SHORTEST_SLIP = 10  # a shorter key is one letter away from others by chance


def remarks(comparison: Comparison) -> Iterator[Remark]:
    for change in comparison.changes:
        yield from _dangling(comparison, change)
    yield from comparison.brought(_unknown_settings)
    yield from _removals(comparison)
    yield from _handlers(comparison)


def _dangling(comparison: Comparison, change: FileChange) -> Iterator[Remark]:
    for finding in new_dangling(change, comparison.before, comparison.after):
        kind, name = finding.what.key.removeprefix("fault_no_"), finding.what.values["name"]
        if finding.place.start in comparison.added[change.path]:
            known = comparison.before.symbols.names("key") if kind == "key" else comparison.after.names_of(kind)
            near = process.extract(
                name, [other for other in known if other != name], scorer=fuzz.ratio, score_cutoff=90, limit=2
            )
            uses = [use for use in comparison.after.symbols.uses(kind, name) if use.place == finding.place]
            yield Remark(*finding, mend=_repointed(comparison, uses, near[0][0]) if len(near) == 1 else ())


def _unknown_settings(side: Side) -> Iterator[Remark]:
    """A package may merge in keys of its own, so only a slip of a key that exists counts: a typo, or a lost prefix."""
    graph = side.codebase.graph
    for path, lines in side.lines.items():
        for ref in side.codebase.snapshot.facts(path).refs if not is_test(path) else ():
            if ref.kind != "config" or ref.dynamic or ref.line not in lines or graph.targets(path, ref):
                continue
            known = [key for key, _, _ in graph.config_keys()]
            meant = [key for key in known if key.endswith(f".{ref.name}") and "." in ref.name]
            meant += [key for key in known if len(key) > SHORTEST_SLIP and OSA.distance(key, ref.name) == 1]
            if meant:
                yield Remark(line_at(path, ref.line), note("finding_config", name=ref.name, meant=meant[0]))


def _repointed(comparison: Comparison, uses: list[Use], new: str) -> tuple[Operation, ...]:
    edits = []
    for path in dict.fromkeys(use.path for use in uses):
        content = comparison.after.snapshot.read(path) or b""
        for line in {split_lines(content)[use.ref.line - 1] for use in uses if use.path == path}:
            old = line.decode(errors="replace").strip()
            edits.append(EditFile(path, old, re.sub(rf"(?<=['\"]){re.escape(uses[0].ref.name)}(?=['\"])", new, old)))
    return tuple(edit for edit in edits if edit.old != edit.new)


def _removals(comparison: Comparison) -> Iterator[Remark]:
    new_routes = [
        route for name, route in comparison.after.named_routes.items() if name not in comparison.before.named_routes
    ]
    moved = {change.moved_from: change.path for change in comparison.changes if change.moved_from}
    for kind, name, was_at, uses in removals_in_use(comparison.changes, comparison.before, comparison.after):
        successors = [
            route.name
            for route in new_routes
            if kind == "route" and route.label == comparison.before.named_routes[name].label
        ]
        successors += comparison.after.views.names.get(moved.get(was_at.path, ""), [])[:1] if kind == "view" else []
        places = [use.place for use in uses]
        line = min(comparison.removed.get(was_at.path) or [0], key=lambda number: abs(number - was_at.start))
        what = note("finding_removed", name=name, **start_of(5, places=places))
        yield Remark(
            Place(was_at.path, line, line),
            what,
            True,
            _repointed(comparison, uses, successors[0] or "") if len(successors) == 1 else (),
        )


def _handlers(comparison: Comparison) -> Iterator[Remark]:
    for finding, was_at in lost_handlers(comparison.before, comparison.after):
        gone = (
            sorted(
                line
                for line in comparison.removed.get(was_at.path, ())
                if not was_at.start or was_at.start <= line <= was_at.end
            )
            if was_at
            else []
        )
        old_lines = comparison.before.snapshot.lines(was_at.path) if was_at and gone else []
        line = next((number for number in gone if "function " in old_lines[number - 1]), next(iter(gone), 0))
        yield Remark(Place(was_at.path, line, line), finding.what, True) if was_at and line else Remark(*finding)
