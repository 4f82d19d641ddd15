"""The table behind a list or form, and which of its columns a request names."""

import re

import inflection

from bot.code import eloquent, filament
from bot.code.model import CodeModel
from bot.code.schema import Column, Table
from bot.intent.aiming import Aim, own_terms
from bot.intent.scope import MATCH
from bot.retrieval.words import plain_words
from bot.spots.shapes import Chain

_SAYS_NOTHING = frozenset(("at", "is", "id", "on", "has"))


def table_behind(model: CodeModel, path: str, chain: Chain) -> Table | None:
    """By the Filament resource, or else by the first name in the chain or its file that is a model's."""
    tables = model.schema.tables
    if own := eloquent.table_of(model.classes, filament.model_of(model.classes, path)):
        return tables.get(own)
    relations = [link.name for link in chain.links[:3]] if chain.kind == "query" else []
    stem = re.sub(r"(Resource|Table|List|Controller|RelationManager|Form)$", "", path.rpartition("/")[2][:-4])
    for name in (*relations, chain.head, stem, *plain_words(stem)[::-1]):
        for known in model.classes.named(inflection.camelize(inflection.singularize(name))) if name else ():
            if eloquent.is_model(model.classes, known.name):
                return tables.get(eloquent.table_of(model.classes, known.name))
    return None


def is_a_date(column: Column) -> bool:
    return column.type.lower().startswith(("date", "timestamp")) or column.name.endswith("_at")


def columns_said(aim: Aim, table: Table) -> list[tuple[float, Column]]:
    """The columns whose names the request says, each with how much of it, the best first."""
    found = []
    for column in table.columns.values():
        terms = own_terms(column.name) - _SAYS_NOTHING
        telling = terms - own_terms(table.name) - {"date"} or terms - own_terms(table.name)
        share = aim.share_of(telling)
        if share >= MATCH:
            found.append((share + (len(terms) - 1) * aim.share_of(terms) / 10, column))
    return sorted(found, key=lambda pair: -pair[0])
