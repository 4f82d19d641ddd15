"""A migration that cannot be undone or run: `down()` drops another column than `up()` adds."""

from collections.abc import Iterator

from bot.code.migrations import Step, is_migration, steps_of
from bot.code.schema import Schema, column_of
from bot.core.changes import FileChange
from bot.core.notes import Note, Place, note
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity, line_at
from bot.source.selection import is_test

_HAS_A_VALUE_OF_ITS_OWN = ("id", "increments", "bigIncrements", "timestamp")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    for change in comparison.changes:
        if is_migration(change.path) and change.path.endswith(".php") and change.after and not is_test(change.path):
            classes = comparison.head.codebase.code_for(change.path).classes
            up, down = (steps_of(classes, change.path, direction) for direction in ("up", "down"))
            schema = Schema(classes, before=change.path)
            found = [*_not_undone(up, down, schema), *_required(up, schema)]
            earlier = _earlier(comparison, change) if change.before else []
            for step, what in found:
                if what not in earlier:
                    yield Remark(line_at(change.path, step.node.line), what, severity=Severity.WARNING)
            yield from _edited(comparison, change, up)


def _earlier(comparison: Comparison, change: FileChange) -> list[Note]:
    classes = comparison.base.codebase.code_for(change.old_path).classes
    up, down = (steps_of(classes, change.old_path, direction) for direction in ("up", "down"))
    schema = Schema(classes, before=change.old_path)
    return [what for _, what in (*_not_undone(up, down, schema), *_required(up, schema))]


def _shape(schema: Schema, steps: list[Step]) -> set[str]:
    """The tables and columns that there are after these steps."""
    played = schema.copy()
    for step in steps:
        played.apply(step, "")
    return {*played.tables, *(f"{name}.{column}" for name, table in played.tables.items() for column in table.columns)}


def _not_undone(up: list[Step], down: list[Step], schema: Schema) -> Iterator[tuple[Step, Note]]:
    """An empty `down()` is a team's choice. One that does something must do it all."""
    steps = up + down
    is_followed = all(step.table and step.action != "unknown" and not step.is_conditional for step in steps)
    if not (up and down and is_followed):
        return
    before, between, after = _shape(schema, []), _shape(schema, up), _shape(schema, steps)
    left, lost = (after & between) - before, (before - between) - after
    names = sorted(name for name in left | lost if name.partition(".")[0] not in (left | lost) - {name})
    blamed = next((step for step in down if step.action not in ("alter", "drop_index", "index")), down[0])
    if names:
        stray = (
            step for step in down if step.column and (f"{step.table}.{step.column}" in before) == (step.action != "add")
        )
        yield next(stray, blamed), note("finding_not_undone", names=names[:6])
    for step in down:
        name = step.node.argument(0).text
        if step.action == "drop_index" and f"{step.table}.{name}" in between and not _is_named(up, name):
            yield step, note("finding_index_by_column", name=name)


def _is_named(up: list[Step], name: str) -> bool:
    return any(step.action == "index" and step.node.argument(1).text == name for step in up)


def _required(up: list[Step], schema: Schema) -> Iterator[tuple[Step, Note]]:
    made = {step.table for step in up if step.action == "create"}
    for step in up:
        if step.action == "add" and step.column and step.table in schema.tables and step.table not in made:
            column = column_of(step, Place(""))
            if not (column.is_nullable or column.has_default or step.other in _HAS_A_VALUE_OF_ITS_OWN):
                yield step, note("finding_required_column", name=f"{step.table}.{step.column}")


def _edited(comparison: Comparison, change: FileChange, up: list[Step]) -> Iterator[Remark]:
    """A database that has run the migration never gets the edit."""
    if not change.before:
        return

    def told(steps: list[Step]) -> list[tuple[object, ...]]:
        return [
            (step.action, step.table, step.column, step.other, [call.name for call in step.calls]) for step in steps
        ]

    old = told(steps_of(comparison.base.codebase.code_for(change.old_path).classes, change.old_path, "up"))
    if told(up) != old:
        line = next((step.node.line for step, one in zip(up, told(up), strict=True) if one not in old), 0)
        line = line or min(comparison.added[change.path], default=1)
        yield Remark(line_at(change.path, line), note("finding_migration_edited"), severity=Severity.WARNING)
