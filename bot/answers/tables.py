"""What a table or model holds."""

from collections.abc import Iterator

from bot.answers.sources import sources
from bot.code import eloquent
from bot.code.classes import Found, Known
from bot.code.model import CodeModel
from bot.code.schema import Column
from bot.core.notes import Note, Place, note
from bot.core.outcomes import Answer
from bot.intent.code_names import tables_named
from bot.intent.request import Request
from bot.intent.words import has


def answer(request: Request) -> Answer | None:
    asks_which = has(request.tokens[:3], "holding") and not request.wants("place", "validation", "required")
    if not request.wants("holding") or not (request.wants("storage") or asks_which):
        return None
    model, named = request.codebase.code_for(), tables_named(request)
    if not named:
        return None
    table = model.schema.tables[named[0]]
    columns = [note("fact_column", link=(one.name, one.place), type=_described(one)) for one in table.columns.values()]
    facts = [note("fact_table", name=table.name, place=table.place, columns=columns)]
    if not table.is_certain:
        facts.append(note("fact_table_unsure"))
    owners = [known for known in model.models if eloquent.table_of(model.classes, known.name) == table.name][:1]
    facts += (fact for known in owners for fact in _model_facts(model, known))
    places = [table.place, *(known.place for known in owners), *(one.place for one in table.columns.values())]
    return Answer(facts, sources((places, note("why_declares", name=table.name))))


def _described(column: Column) -> str:
    length = f"({column.length})" if column.length else ""
    return column.type + length + (", nullable" if column.is_nullable else "")


def _model_facts(model: CodeModel, known: Known) -> Iterator[Note]:
    classes = model.classes
    own = [one for one in classes.lineage(known.name).known if one.path]
    methods = [Found(one, method) for one in own for method in one.info.methods.values() if method.code]
    returning = {one: model.returned_by(one) for one in methods if not eloquent.is_scope(one)}
    factory = eloquent.factory_of(classes, known.name)
    lists = {
        "relations": [
            (one.member.name, one.place) for one, given in returning.items() if "\\Relations\\" in given.name
        ],
        "accessors": [
            (one.member.name, one.place)
            for one, given in returning.items()
            if "Attribute" in one.member.name + given.name
        ],
        "scopes": [(one.member.name, one.place) for one in methods if eloquent.is_scope(one)],
        "factory": [(factory.label, factory.place)] if factory else [],
    }
    for name in ("fillable", "casts"):
        holder = classes.member(known.name, "properties", name)
        path = holder.owner.path if holder and holder.owner.path else known.path
        keys = (item.parts[0] for item in eloquent.listed(classes, known.name, name).parts if item.parts)
        lists[name] = [(key.text, Place(path, key.line, key.line)) for key in keys if key.text]
    for name, links in lists.items():
        if links:
            yield note(f"fact_model_{name}", name=known.label, links=links)
