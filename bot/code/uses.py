"""Who uses a class, a member or a column."""

from collections.abc import Iterator
from typing import NamedTuple

import inflection

from bot.code import eloquent
from bot.code.analysis import Reference
from bot.code.classes import Found, MemberKind
from bot.code.members import Standing
from bot.code.model import CodeModel
from bot.source.php_syntax import short

_KINDS = {"methods": ("method", "property", "relation"), "properties": ("property",), "constants": ("constant",)}


class Uses(NamedTuple):
    sure: list[Reference]
    doubtful: list[Reference]  # of the same name, on a value whose type is not known


def references_named(model: CodeModel, name: str, within: str = "") -> Iterator[Reference]:
    """Each reference with this name. Only the functions that hold the name, or else `within`, are followed."""
    lower = name.lower()
    for path in model.classes.holding(within or name):
        for analysis in model.analyses_of(path, holding=within or name):
            yield from (one for one in analysis.references if short(one.name).lower() == lower)


def written_with(member: Found) -> str:
    """A constructor is used by its class's name."""
    return member.owner.label if member.member.name == "__construct" else ""


def spellings_of(member: Found, kind: MemberKind) -> list[str]:
    """The names by which code uses a member: `scopeOpen` as `open`, and `getFullNameAttribute` as `full_name`."""
    name = member.member.name
    if kind != "methods":
        return [name]
    if name.startswith("scope") and eloquent.is_scope(member):
        return [name, name[5].lower() + name[6:]]
    if name.startswith("get") and name.endswith("Attribute") and len(name) > len("getAttribute"):
        return [name, inflection.underscore(name[3:-9]), name[3].lower() + name[4:-9]]
    if member.member.type.name.endswith("Casts\\Attribute"):
        return list(dict.fromkeys([name, inflection.underscore(name)]))
    return [name]


def versions_of(model: CodeModel, member: Found, kind: MemberKind) -> list[Found]:
    """The member with those that it overrides or implements, and those that do so to it or to them."""
    classes, declared = model.classes, model.classes.declaring(kind, member.member.name)
    family = [member]
    for one in family:
        for other in declared:
            is_related = classes.is_a(one.owner.name, other.owner.name) or classes.is_a(
                other.owner.name, one.owner.name
            )
            if is_related and all(other.member is not known.member for known in family):
                family.append(other)
    return family


def uses_of_member(model: CodeModel, member: Found, kind: MemberKind) -> Uses:
    family = {one.member for one in versions_of(model, member, kind)}
    uses = Uses([], [])
    for name in spellings_of(member, kind):
        is_unique = is_only_meaning(model, member, kind, name)
        for reference in references_named(model, name, written_with(member)):
            if reference.found and reference.found.member in family and reference.kind != "arguments":
                uses.sure.append(reference)
            elif is_untyped(reference) and _may_mean(model, reference, member, kind):
                (uses.sure if is_unique else uses.doubtful).append(reference)
    return uses


def is_untyped(reference: Reference) -> bool:
    return reference.standing is Standing.UNKNOWN and not reference.owner


def _may_mean(model: CodeModel, reference: Reference, member: Found, kind: MemberKind) -> bool:
    if reference.kind == "property" and kind == "methods":  # an accessor or a relation
        is_relation = model.members.is_query(model.returned_by(member))
        return reference.name != member.member.name or is_relation
    return reference.kind in _KINDS[kind]


def is_only_meaning(model: CodeModel, member: Found, kind: MemberKind, name: str) -> bool:
    """Whether nothing else in the application or the framework goes by this name."""
    family = {one.member for one in versions_of(model, member, kind)}
    others = (one for spelling in {name, member.member.name} for one in model.classes.declaring(kind, spelling))
    if any(one.member not in family for one in others) or model.schema.tables_with(name):
        return False
    is_telling = len(inflection.underscore(name).split("_")) > 1 or kind == "constants"
    return is_telling and not model.classes.framework.has_method_named(name)


def uses_of_column(model: CodeModel, table: str, column: str) -> Uses:
    properties = [one for one in model.classes.declaring("properties", column) if not one.member.is_documented_only]
    is_unique = model.schema.tables_with(column) == [table] and not properties
    uses = Uses([], [])
    for reference in references_named(model, column):
        if reference.kind == "column" and reference.owner == table:
            uses.sure.append(reference)
        elif reference.kind in ("column", "property") and _may_be_a_column(model, reference):
            (uses.sure if is_unique and "_" in column else uses.doubtful).append(reference)
    return uses


def is_only_documented(reference: Reference) -> bool:
    """Whether only a docblock's `@property` says that it exists, which stays there when the column goes."""
    return reference.kind == "property" and reference.found is not None and reference.found.member.is_documented_only


def _may_be_a_column(model: CodeModel, reference: Reference) -> bool:
    if is_only_documented(reference):
        return eloquent.is_model(model.classes, reference.owner)
    return reference.standing is Standing.UNKNOWN and not reference.owner.endswith("Request")


def uses_of_class(model: CodeModel, name: str) -> list[Reference]:
    return [one for one in references_named(model, short(name)) if one.kind == "class" and one.owner == name]
