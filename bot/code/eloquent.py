"""What Eloquent makes of a model: its table, casts, accessors, scopes and the types that queries give."""

import inflection

from bot.code.classes import Classes, Found, Known
from bot.php.nodes import NOTHING, Node
from bot.php.types import UNKNOWN, Type
from bot.source.php_syntax import short

_ELOQUENT = "Illuminate\\Database\\Eloquent\\"
MODEL, BUILDER, COLLECTION = (_ELOQUENT + name for name in ("Model", "Builder", "Collection"))
RELATION, FACTORY = _ELOQUENT + "Relations\\Relation", _ELOQUENT + "Factories\\Factory"
QUERY = "Illuminate\\Database\\Query\\Builder"
LIST, PAGINATOR = "Illuminate\\Support\\Collection", "Illuminate\\Pagination\\LengthAwarePaginator"
CONTRACT = "Illuminate\\Contracts\\Database\\Eloquent\\Builder"
JOINED = Type("joined")  # marks a query that may read other tables too

TO_ONE = frozenset(("belongsTo", "hasOne", "morphOne", "hasOneThrough", "morphTo"))
TO_MANY = frozenset(("hasMany", "belongsToMany", "morphMany", "morphToMany", "morphedByMany", "hasManyThrough"))
GIVES_ONE = frozenset(
    """first firstOrFail firstOrNew firstOrCreate firstWhere findOrNew createOrFirst updateOrCreate create forceCreate
    createQuietly make sole getModel newModelInstance find findOrFail getRelated""".lower().split()
)
GIVES_MANY = frozenset(("get", "all", "findmany", "hydrate", "cursor", "lazy", "lazybyid", "createmany"))
GIVES_PAGES = frozenset(("paginate", "simplepaginate", "cursorpaginate"))
# The methods of a query whose first argument is a column, or a list of them.
TAKES_A_COLUMN = frozenset(
    f"{prefix}{name}".lower()
    for name in """where whereIn whereNotIn whereNull whereNotNull whereBetween whereNotBetween whereDate whereYear
        whereMonth whereDay whereTime whereNot whereLike whereColumn whereJsonContains orderBy orderByDesc latest oldest
        groupBy pluck value sum avg min max increment decrement firstWhere select addSelect""".split()
    for prefix in ("", "or")
)
TAKES_VALUES = frozenset(("create", "update", "fill", "forcefill", "firstorcreate", "updateorcreate", "where", "make"))
TAKES_A_RELATION = frozenset(
    """with load loadMissing loadCount has orHas doesntHave whereHas orWhereHas whereDoesntHave orWhereDoesntHave
    withCount withExists withWhereHas whereRelation without""".lower().split()
)


def is_model(classes: Classes, name: str) -> bool:
    return classes.is_a(name, MODEL)


def table_of(classes: Classes, model: str) -> str:
    """The model's table; empty where that is worked out at run time, or the class is only a base."""
    known, custom = classes.find(model), classes.member(model, "methods", "getTable")
    if known is None or not known.path or known.info.kind != "class" or (custom and custom.owner.path):
        return ""
    if classes.value_of(model, "connection").text:
        return ""
    declared = classes.value_of(model, "table")
    attributes = (one for ancestor in classes.lineage(model).known for one in ancestor.info.attributes)
    attribute = next((one.argument(0, "name") for one in attributes if short(one.class_name) == "Table"), None)
    if declared.kind != "other" or attribute:
        return (attribute or declared).text
    name = inflection.underscore(short(model))
    return name if classes.is_a(model, _ELOQUENT + "Relations\\Pivot") else inflection.pluralize(name)


def listed(classes: Classes, model: str, name: str) -> Node:
    """`fillable`, `guarded`, `casts`, `with` and the like: as a property, a method or an attribute."""
    method = classes.member(model, "methods", name) if name == "casts" else None
    if method and method.owner.path:
        return next((node for node in classes.code_of(method.member).walk() if node.kind == "array"), NOTHING)
    for ancestor in classes.lineage(model).known:
        for attribute in ancestor.info.attributes:
            if short(attribute.class_name).lower() == name:
                return attribute.argument(0)
    return classes.value_of(model, name)


def cast_of(classes: Classes, model: str, attribute: str) -> Type | None:
    """The type that a cast gives the attribute; None if it has none."""
    for key, value in listed(classes, model, "casts").entries:
        if key.text == attribute:
            cast = classes.find(value.class_name) if value.class_name else None
            return Type(cast.name) if cast and cast.info.kind == "enum" else UNKNOWN
    return None


def accessor_of(classes: Classes, model: str, attribute: str) -> Found | None:
    studly = attribute.replace("_", "").replace("-", "")
    for name in (f"get{studly}Attribute", f"set{studly}Attribute"):
        if (found := classes.member(model, "methods", name)) and found.owner.path:
            return found
    found = classes.member(model, "methods", studly)
    return found if found and found.member.type.name.endswith("Casts\\Attribute") else None


def scope_of(classes: Classes, model: str, name: str) -> Found | None:
    if found := classes.member(model, "methods", f"scope{name}"):
        return found
    found = classes.member(model, "methods", name)
    return found if found and is_scope(found) else None


def is_scope(method: Found) -> bool:
    name = method.member.name
    is_marked = any(short(one.class_name) == "Scope" for one in method.member.attributes)
    return is_marked or (name.startswith("scope") and name[5:6].isupper())


def relation_type(kind: str, related: Type) -> Type:
    name = "MorphToMany" if kind == "morphedByMany" else kind[0].upper() + kind[1:]
    is_joined = kind.endswith(("ToMany", "ByMany", "Through"))
    return Type(f"{_ELOQUENT}Relations\\{name}", (JOINED, related) if is_joined else (related,))


def loaded(relation: Type) -> Type:
    """What a relation gives when it is read as a property."""
    kind = short(relation.name)
    if kind[0].lower() + kind[1:] in TO_MANY:
        return Type(COLLECTION, (relation.item,))
    return relation.item if kind[0].lower() + kind[1:] in TO_ONE else UNKNOWN


def factory_of(classes: Classes, model: str) -> Known | None:
    return next((one for one in classes.named(short(model) + "Factory") if classes.is_a(one.name, FACTORY)), None)
