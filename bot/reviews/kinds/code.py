"""A class, member, column or variable that does not exist: `Log::info()` with no import, `$post->titel`."""

from collections.abc import Iterator

from bot.code.analysis import Reference
from bot.code.faults import Fault
from bot.core.notes import Place, note, start_of
from bot.edits.checks import code_faults
from bot.operations import Operation
from bot.operations.rewrite import rewrites
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, line_at
from bot.source.php_syntax import short
from bot.spots.imports import named_in

MOST_OF_ONE = 5  # uses of one name that each get a finding


def remarks(comparison: Comparison) -> Iterator[Remark]:
    grouped: dict[tuple[str, str, Place | str], list[Fault]] = {}
    for fault in code_faults(comparison.changes, comparison.base.codebase, comparison.head.codebase):
        reference = fault.reference
        grouped.setdefault((reference.kind, reference.name, fault.cause or reference.path), []).append(fault)
    for faults in grouped.values():
        faults.sort(key=lambda fault: not comparison.head.has(fault.reference.place))
        first = faults[0]
        mend = _import_for(comparison, first.reference)
        for fault in faults[:MOST_OF_ONE]:
            yield Remark(fault.reference.place, fault.what, mend=mend if fault is first else ())
        cause = first.cause
        removed = [line for line in comparison.removed.get(cause.path, ()) if line >= cause.start] if cause else []
        if cause and removed and len(faults) > MOST_OF_ONE:
            places = [fault.reference.place for fault in faults]
            what = note("finding_removed", name=first.reference.name, **start_of(MOST_OF_ONE, places=places))
            yield Remark(line_at(cause.path, min(removed)), what, is_on_old_side=True)


def _import_for(comparison: Comparison, reference: Reference) -> tuple[Operation, ...]:
    """The import, where the application uses just one class of that name."""
    if reference.kind != "class":
        return ()
    name, symbols = short(reference.name), comparison.before.symbols
    model = comparison.head.codebase.code_for(reference.path)
    used = {*symbols.names("class"), *symbols.names("defines"), f"Illuminate\\Support\\Facades\\{name}"}
    meant = [one for one in used if one.endswith(f"\\{name}") and one != reference.name and model.classes.find(one)]
    content = model.content_of(reference.path)
    written, edits = named_in(content, meant[0]) if len(meant) == 1 else ("", [])
    return tuple(rewrites(reference.path, content, edits, name)) if edits and written == name else ()
