"""Add a column or filter to this Filament table, like those that it has."""

from collections.abc import Iterator

from bot.code.schema import Column
from bot.intent.aiming import Aim, Hit, Target
from bot.intent.candidates import Candidate
from bot.intent.columns import columns_said, is_a_date, table_behind
from bot.intent.request import Request
from bot.intent.spotting import Wish, candidate_for, content_of, wish_of
from bot.spots.chains import Edit, item_after
from bot.spots.imports import named_in
from bot.spots.index import all_chains, spots_in
from bot.spots.shapes import Chain

_BOOKKEEPING = ("created_at", "updated_at", "deleted_at")
_NEVER_SHOWN = ("password", "token", "secret")


def candidates(request: Request) -> Iterator[Candidate]:
    cues = [token for token in request.tokens if token.has("add", "visible", "column", "missing", "filtering")]
    tables = all_chains(request.codebase, "table") if cues and request.wants("column", "list", "filtering") else []
    if not tables or request.wants("nullable"):
        return
    cues += [token for token in request.tokens if token.has("searching", "sorting")]
    wish, aim = wish_of(request, "neighbour", cues), Aim(request, set(cues))
    for hit in aim.best(((chain, Target(path, chain.line, ""), 0.0) for path, chain in tables), most=3):
        table = table_behind(request.codebase.code_for(hit.target.path), hit.target.path, hit.item)
        if table:
            yield from _candidates(request, wish, hit, columns_said(aim, table))


def _candidates(request: Request, wish: Wish, hit: Hit[Chain], said: list[tuple[float, Column]]) -> Iterator[Candidate]:
    path, is_filter = hit.target.path, request.wants("filtering")
    parts = [one for one in spots_in(request.codebase, path).chains if one.kind == "component" and one.is_listed]
    present = [one for one in parts if one.head.endswith("Filter" if is_filter else "Column")]
    shown = {one.name.partition(".")[0] for one in present}
    lacking = [
        (share, column)
        for share, column in said
        if not {column.name, column.name.removesuffix("_id")} & shown
        and not any(word in column.name for word in _NEVER_SHOWN)
    ]
    for share, column in (pair for pair in lacking[:3] if pair[0] > lacking[0][0] - 0.3):
        content = content_of(request, path)
        edits = _filter(content, hit.item, present, column) if is_filter else _column(request, content, present, column)
        naming = [token for token in request.tokens if Aim.names(request, token, column.name)]
        features = {
            "neighbour: share of the column": share,
            "neighbour: named in the sentence": any(token.sentence == wish.value.sentence for token in naming),
            "neighbour: spelt out": any(token.text == column.name for token in naming),
            "neighbour: adding is said": request.wants("add", "missing"),
            "neighbour: a column is said": request.wants("column", "filtering"),
            "neighbour: one that is shown is said as well": any(
                other >= share and one.name in shown for other, one in said
            ),
            "neighbour: removing is said": request.wants("remove", "hiding"),
        }
        if edits:
            target = hit.target._replace(name=column.name)
            yield candidate_for(request, wish, hit._replace(target=target), edits, features)


def _column(request: Request, content: bytes, present: list[Chain], column: Column) -> list[Edit]:
    if not present or column.name.endswith("_id"):
        return []
    is_switch = column.type == "boolean"
    name, imports = named_in(content, f"Filament\\Tables\\Columns\\{'Icon' if is_switch else 'Text'}Column")
    calls = [f"{name}::make('{column.name}')"]
    if is_switch:
        calls.append("boolean()")
    elif is_a_date(column):
        calls.append("date()" if column.type == "date" else "dateTime()")
    calls += [
        f"{option}()" for cue, option in (("searching", "searchable"), ("sorting", "sortable")) if request.wants(cue)
    ]
    last = next((one for one in reversed(present) if one.name not in _BOOKKEEPING), present[-1])
    edit = item_after(content, last, calls)
    return [edit, *imports] if edit else []


def _filter(content: bytes, table: Chain, present: list[Chain], column: Column) -> list[Edit]:
    relation = column.name.removesuffix("_id")
    if column.type != "boolean" and relation == column.name:
        return []
    kind = "Ternary" if column.type == "boolean" else "Select"
    name, imports = named_in(content, f"Filament\\Tables\\Filters\\{kind}Filter")
    calls = [f"{name}::make('{relation}')"] + ([f"relationship('{relation}', 'name')"] if kind == "Select" else [])
    if present:
        edit = item_after(content, present[-1], calls)
        return [edit, *imports] if edit else []
    columns, filters = table.link("columns"), table.link("filters")
    if columns is None or (filters and "(" in filters.arguments[0]):
        return []
    joint = content[columns.after : columns.start].decode().replace("\r", "")
    indentation = joint.removesuffix("->")
    call = f"{joint}filters([{indentation}    {'->'.join(calls)},{indentation}])"
    return [Edit(filters.after, filters.end, call) if filters else Edit(columns.end, columns.end, call), *imports]
