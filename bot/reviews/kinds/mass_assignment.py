"""A whole request given to a model that does not guard against it: `$user->forceFill($request->all())`."""

import re
from collections.abc import Iterator

from bot.code import eloquent
from bot.code.analysis import Analysis
from bot.code.model import CodeModel
from bot.code.taint import is_request
from bot.core.notes import note
from bot.php.nodes import CALLS, Node
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, line_at
from bot.source.php_syntax import short

_FILLS = ("create", "update", "fill", "make", "__construct", "firstOrCreate", "updateOrCreate")
_GIVES_RIGHTS = re.compile(r"admin|^role|^is_(owner|verified|approved)|^owner$|^(user|team|account)_id$|^balance$")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    return comparison.brought(_unguarded)


def _unguarded(side: Side) -> Iterator[Remark]:
    for model, analysis in side.functions:
        for call in analysis.code.walk():
            is_forced = call.name in ("forceFill", "forceCreate", "insert")
            if call.kind not in CALLS or not (is_forced or call.name in _FILLS) or call.kind == "call":
                continue
            whole = next(filter(None, (_whole_request(model, analysis, one) for one in call.arguments)), None)
            places = [line_at(analysis.path, node.line) for node in (call, whole) if node]
            if not (whole and any(map(side.has, places))):
                continue
            receiver = call.receiver
            name = receiver.name if receiver.kind == "class" else model.members.model_behind(analysis.type_of(receiver))
            columns = _open_columns(model, name, is_forced) if eloquent.is_model(model.classes, name) else []
            if columns or call.name.startswith("force"):
                what = note("finding_mass_assignment", model=short(name) or "…", columns=columns[:4] or ["*"])
                yield Remark(next(filter(side.has, places)), what)


def _whole_request(model: CodeModel, analysis: Analysis, value: Node) -> Node | None:
    if value.kind == "variable":
        given = [node for node in analysis.code.walk() if node.kind == "assign" and node.parts[0].name == value.name]
        value = given[0].parts[1] if len(given) == 1 else value
    is_whole = value.name == "except" or (value.name in ("all", "input", "post") and not value.arguments)
    return (
        value
        if value.kind in ("method", "static") and is_whole and is_request(model, analysis, value.receiver)
        else None
    )


def _open_columns(model: CodeModel, name: str, is_forced: bool) -> list[str]:
    """The columns that a sender could set and should not, those that give rights first."""
    classes = model.classes
    table = model.schema.tables.get(eloquent.table_of(classes, name))
    fillable, guarded = (eloquent.listed(classes, name, listing) for listing in ("fillable", "guarded"))
    is_unguarded = is_forced or bool(model.registrations.calls("", "unguard"))
    if fillable.texts and not is_unguarded:
        return list(filter(_GIVES_RIGHTS.search, fillable.texts))
    if not is_unguarded and (guarded.kind != "array" or "*" in guarded.texts):
        return []
    columns = [column for column in (table.columns if table else ["id"]) if is_unguarded or column not in guarded.texts]
    return list(filter(_GIVES_RIGHTS.search, columns)) or [column for column in columns if column.endswith("id")]
