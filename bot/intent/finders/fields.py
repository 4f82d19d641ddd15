"""Give this model a new field."""

import re
from collections.abc import Iterator

from bot.code import eloquent
from bot.code.classes import Known
from bot.core.notes import note
from bot.edits.migrating import today
from bot.intent.aiming import Aim, Hit, Target, own_terms
from bot.intent.candidates import Candidate
from bot.intent.code_names import classes_named
from bot.intent.request import Request
from bot.intent.spotting import wish_of
from bot.intent.words import Token, has
from bot.operations import AddField
from bot.operations.add_field import FieldType, Reach

_IS_WRITTEN_TO = re.compile(r"/(Models|Filament)/|(Request|Controller)\.php$")
_TYPES: dict[str, FieldType] = {"long_text": "text", "whole_number": "integer", "boolean": "boolean", "date": "date"}


def candidates(request: Request) -> Iterator[Candidate]:
    is_new = request.wants("add", "creating", "optional", "migration", "storing")
    cues = [token for token in request.tokens if token.has("field", "column", "migration")]
    cues = cues or [token for token in request.tokens if token.has("required", "optional") and request.wants("becomes")]
    if not (is_new and cues and request.wants("optional", "migration", "storing", "fresh", "a")):
        return
    names = [token for token in request.tokens if _is_a_name(request, token)][:4]
    if not names or request.wants("other_type", "config"):  # a default, or a type that takes more than a column
        return
    model, said = request.codebase.code_for(), {token.text for token in request.tokens}
    tables = {known.name: eloquent.table_of(model.classes, known.name) for known in model.models}
    rows = [
        (known, Target(known.path, known.info.line, known.label), float(tables[known.name] in said))
        for known in model.models
        if tables[known.name] in model.schema.tables
    ]
    for token in names:
        repeats = [other for other in request.tokens if other.text.lower() == token.text.lower()]
        wish = wish_of(request, "field", [*repeats, *cues])
        for hit in Aim(request, set(repeats)).best(rows, most=3):
            if not model.schema.column(tables[hit.item.name], token.text.lower()):
                yield _candidate(request, wish.value, wish.tokens, token, hit)


def _candidate(request: Request, value: Token, tokens: frozenset[Token], name: Token, hit: Hit[Known]) -> Candidate:
    field = name.text.lower()
    field_type = next((kind for cue, kind in _TYPES.items() if request.wants(cue)), None)
    limits = [amount for amount in request.amounts if amount.unit and amount.unit.kind == "characters"]
    operation = AddField(
        hit.item.path,
        field,
        field_type or ("text" if field in ("description", "notes") and not request.wants("short_text") else "string"),
        today(),
        _reach(request),
        int(limits[0].value) if limits else 255,
    )
    kept = ("aim: behind the best", "aim: share of the name")
    features = {
        **{f"field, {feature}": hit.features[feature] for feature in kept},
        "field: spelt as code": name.kind == "quote" or "_" in field,
        "field: beside its noun": has(request.around(name, 1), "field", "column"),
        "field: how it is stored is said": request.wants("migration", "storing", "nullable"),
        "field: optional": request.wants("optional") or (request.wants("required") and request.wants("not")),
        "field: required": request.wants("required") and not request.wants("not"),
        "field: no noun for it": not has(request.sentence_of(name), "field", "column", "migration", "storing"),
        "field: called new": request.wants("fresh", "add"),
        "field: named as a model": bool(own_terms(field) & own_terms(hit.target.name)),
    }
    # What is said of the field is part of the order, wherever it stands.
    told = [one for one in request.tokens if one.has("optional", "required", "max", "migration", "nullable", "form")]
    told += [one for one in request.tokens if one.has("not") and has(request.clause_of(one), "required", "place")]
    # "Optional" is a detail of this order, and no rule for a field that is there.
    details = [one for one in told if one.has("optional", "required")] + [amount.token for amount in limits]
    beyond = [token.text for token, known in classes_named(request) if not _IS_WRITTEN_TO.search(known.path)]
    return Candidate(
        kind="field",
        operations=[operation],
        value=value,
        slots=tokens.union(details),
        features=features,
        label=note("option_field", field=field, places=[hit.item.place]),
        question=note("spot_ambiguous"),
        names=[hit.item.path, hit.item.label],
        used=frozenset((*told, *(one for amount in limits for one in (amount.token, *amount.tokens)))),
        doubt=note("part_not_understood", parts=beyond) if beyond else None,
        cues=("add", "programming"),
        terms=hit.terms,
        is_described=True,
        is_whole=True,
    )


def _is_a_name(request: Request, token: Token) -> bool:
    """A name in code, or a plain word beside "field" or "column"."""
    if not re.fullmatch(r"[A-Za-z][a-z0-9_]{2,40}", token.text) or token in request.spared:
        return False
    if token.kind == "quote" or "_" in token.text:
        return token.text not in request.codebase.code_for().schema.tables
    leading = request.before(token, 1)
    is_given = has(leading, "a") and has(request.after(token, 1), "becomes")  # "tags krijgen een description"
    is_announced = (
        is_given or has(leading, "field", "column", "optional") or has(request.after(token, 1), "field", "column")
    )
    return token.is_content and token.text.islower() and is_announced


def _reach(request: Request) -> Reach:
    """How far the change must go: people say "only the migration", or that the screens come later."""
    for clause in request.clauses:
        is_left_out = has(clause, "hedge", "keep", "ticket", "following") and has(clause, "place", "places")
        if is_left_out or (has(clause, "only") and has(clause, "migration", "server")):
            if request.wants("validation", "allow"):
                return "rules"
            return "model" if request.wants("storage", "fillable", "server") else "migration"
    return "form"
