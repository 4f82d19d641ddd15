"""What a call or property on a value of some type is, with Laravel's magic taken into account."""

import re
from enum import Enum
from functools import cache
from typing import NamedTuple, Protocol

import inflection

from bot.code import eloquent
from bot.code.classes import Classes, Found, MemberKind
from bot.code.eloquent import BUILDER, COLLECTION, FACTORY, JOINED, LIST, MODEL, PAGINATOR, QUERY, RELATION
from bot.code.registrations import Registrations
from bot.code.schema import Schema
from bot.php.types import UNKNOWN, Type, union

FACADE = "Illuminate\\Support\\Facades\\Facade"
# Their magic only throws, or looks for what is known here too. Any other class's may make up a member.
_TAME_MAGIC = re.compile(
    r"Illuminate\\(Routing\\Controller|.*\\Macroable|Database\\Eloquent\\Model|Mail\\Mailable)$|Livewire\\Component$"
)
_KEEPS_ITEMS = frozenset(
    """filter reject where wherein wherenotin wherenull wherenotnull sortby sortbydesc sort reverse take skip slice
    unique values keyby merge concat diff except only each load loadmissing push prepend shuffle fresh getcollection
    withquerystring appends oneachside""".split()
)
_GIVES_AN_ITEM = frozenset(("first", "last", "firstwhere", "find", "get", "pop", "shift", "sole", "firstorfail"))
_OF_ANY_QUERY = ("withtrashed", "onlytrashed", "withouttrashed", "restore", "restoreorcreate", "createorrestore")
_OF_A_MOCK = ("shouldReceive", "shouldNotReceive", "shouldHaveReceived", "shouldNotHaveReceived", "expects", "allows")
AGGREGATE = re.compile(r"_count$|_exists$|_(sum|avg|min|max)_|^pivot|^laravel_")


class Standing(Enum):
    FOUND = "found"
    MISSING = "missing"
    UNKNOWN = "unknown"  # a package, or code that runs, may supply it


class Resolution(NamedTuple):
    standing: Standing
    type: Type = UNKNOWN
    found: Found | None = None
    owner: str = ""  # the class that it was looked for in; for a column, the table
    role: str = ""  # column, relation, accessor, scope or magic; empty for a plain member


UNRESOLVED = Resolution(Standing.UNKNOWN)


class Inferring(Protocol):
    classes: Classes

    @property
    def schema(self) -> Schema: ...

    @property
    def registrations(self) -> Registrations: ...

    @property
    def functions(self) -> dict[str, Found]: ...

    @property
    def user(self) -> Type: ...

    def returned_by(self, method: Found) -> Type: ...

    def held_by(self, receiver: str, member: Found) -> Type: ...


class Members:
    def __init__(self, model: Inferring) -> None:
        self._model, self._classes = model, model.classes
        self.is_made_up = cache(self._is_made_up)

    def method(self, receiver: Type, name: str) -> Resolution:
        return _best([self._method(one, name) for one in receiver.alternatives])

    def property(self, receiver: Type, name: str) -> Resolution:
        return _best([self._property(one, name) for one in receiver.alternatives])

    def constant(self, owner: str, name: str) -> Resolution:
        if found := self._classes.member(owner, "constants", name):
            return Resolution(Standing.FOUND, _bound(found.member.type, Type(owner), found), found, owner)
        return self._absent(owner, "constants", name, ())

    def function(self, name: str) -> Type:
        """What one of the application's own helpers returns."""
        found = None if self._classes.framework.find_function(name) else self._model.functions.get(name.lower())
        return self._model.returned_by(found) if found else UNKNOWN

    def binding(self, name: str) -> str:
        return self._model.registrations.bindings.get(name, "")

    def signed_in_user(self) -> Type:
        return self._model.user

    def is_query(self, receiver: Type) -> bool:
        return receiver.is_class and self._classes.is_a(receiver.name, BUILDER, RELATION, eloquent.CONTRACT)

    def model_behind(self, receiver: Type) -> str:
        """The model that a value is, or is a query for."""
        name = receiver.item.name if self.is_query(receiver) else receiver.name
        return name if receiver.is_class and name not in "?|" and eloquent.is_model(self._classes, name) else ""

    def _method(self, receiver: Type, name: str) -> Resolution:
        classes, owner = self._classes, receiver.name
        if not receiver.is_class or classes.find(owner) is None:
            return UNRESOLVED if not receiver.is_class else Resolution(Standing.UNKNOWN, owner=owner)
        found = classes.member(owner, "methods", name)
        is_own = found is not None and bool(found.owner.path) and not found.member.is_documented_only
        if eloquent.is_model(classes, owner) and not (found and is_own and not eloquent.is_scope(found)):
            return self._on_model(receiver, name, found)
        if found and is_own:
            return Resolution(Standing.FOUND, _bound(self._model.returned_by(found), receiver, found), found, owner)
        if self.is_query(receiver):
            return self._on_query(receiver, name, found)
        if classes.is_a(owner, FACADE) and (target := self._behind_facade(owner)):
            if found and not found.member.is_documented_only:
                return _plain(found, receiver)
            return self._method(Type(target), name)
        if found and owner == QUERY and receiver.arguments and "join" in name.lower():
            return _plain(found, Type(QUERY, (receiver.arguments[0], JOINED, UNKNOWN)))
        if found:
            return _plain(found, receiver)._replace(type=self._framework_type(receiver, name.lower(), found))
        return self._absent(owner, "methods", name, ("__call", "__callstatic"))

    def _framework_type(self, receiver: Type, name: str, found: Found) -> Type:
        classes = self._classes
        if classes.is_a(receiver.name, FACTORY):
            if name in ("create", "make", "createone", "makeone", "createquietly"):
                return union((receiver.item, UNKNOWN))  # or many of them
            return receiver if found.member.type.name == "static" else UNKNOWN
        if receiver.name.endswith(("Collection", "Paginator")):
            if name in _KEEPS_ITEMS:
                return Type(COLLECTION, receiver.arguments) if name == "getcollection" else receiver
            if name in ("all", "items"):
                return Type("array", receiver.arguments)
            if name in _GIVES_AN_ITEM:
                return receiver.item
            return Type(LIST) if found.member.type.name == "static" else UNKNOWN
        return _bound(found.member.type, receiver, found)

    def _on_model(self, model: Type, name: str, found: Found | None) -> Resolution:
        lower, query = name.lower(), Type(BUILDER, (model,))
        if found and not found.member.is_documented_only and not eloquent.is_scope(found):
            if lower.startswith("newquery") or lower in ("query", "newmodelquery", "with", "on"):
                given = query
            elif lower == "factory":
                factory = eloquent.factory_of(self._classes, model.name)
                given = Type(factory.name, (model,)) if factory else UNKNOWN
            else:
                given = Type(COLLECTION, (model,)) if lower == "all" else _bound(found.member.type, model, found)
            return Resolution(Standing.FOUND, given, found, model.name)
        if found and found.member.name.startswith("scope") and lower.startswith("scope"):
            return _plain(found, model)
        forwarded = self._on_query(query, name, self._classes.member(BUILDER, "methods", name))
        if forwarded.standing is Standing.FOUND:
            return forwarded
        if found:
            return _plain(found, model)
        absent = self._absent(model.name, "methods", name, ("__call",))
        has_own_builder = self._own_builder(model.name) is not None
        return absent._replace(standing=Standing.UNKNOWN) if has_own_builder and not absent.found else absent

    def _on_query(self, query: Type, name: str, found: Found | None) -> Resolution:
        classes, lower, item = self._classes, name.lower(), query.item
        model = self.model_behind(query)
        joined = Type(query.name, (JOINED, item))
        scopes = (eloquent.scope_of(classes, one.name, name) for one in item.alternatives if one.is_class)
        if scope := next(filter(None, scopes), None):
            return Resolution(Standing.FOUND, joined, scope, model, "scope")
        if (
            model
            and (own := self._own_builder(model))
            and (method := classes.member(own, "methods", name))
            and method.owner.path
        ):
            return Resolution(Standing.FOUND, union((joined, UNKNOWN)), method, own)
        found = found or classes.member(BUILDER, "methods", name) or classes.member(QUERY, "methods", name)
        is_magic = lower.startswith(("where", "orwhere")) or lower in _OF_ANY_QUERY
        if not (found or is_magic):
            macro = self._model.registrations.macros.get(lower)
            return Resolution(Standing.FOUND if macro else Standing.UNKNOWN, owner=model, role="magic")
        if lower in eloquent.GIVES_ONE:
            given = item
        elif lower in eloquent.GIVES_MANY or lower in eloquent.GIVES_PAGES:
            given = Type(COLLECTION if lower in eloquent.GIVES_MANY else PAGINATOR, (item,))
        elif lower in ("one", "ofmany", "latestofmany", "oldestofmany"):
            given = eloquent.relation_type("hasOne", item)
        elif "join" in lower or lower in ("from", "fromsub", "fromraw", "when", "unless", "tap", "scopes", "union"):
            given = joined
        elif found is None or any(
            one.name in ("static", "self", BUILDER, QUERY) for one in found.member.type.alternatives
        ):
            given = query
        else:
            given = Type(LIST) if lower == "pluck" else UNKNOWN
        return Resolution(Standing.FOUND, given, found, model, "" if found else "magic")

    def _own_builder(self, model: str) -> str | None:
        """The class of the model's own query builder; empty if it has one that is not known."""
        found = self._classes.member(model, "methods", "newEloquentBuilder")
        if found and found.owner.path:
            return self._model.returned_by(found).name.strip("?|")
        known = self._classes.find(model)
        marks = [
            one for one in (known.info.attributes if known else ()) if one.class_name.endswith("UseEloquentBuilder")
        ]
        named = marks[0].argument(0) if marks else self._classes.value_of(model, "builder")
        return named.class_name or None

    def _behind_facade(self, facade: str) -> str:
        """The class that one of the application's own facades stands for."""
        accessor = self._classes.member(facade, "methods", "getFacadeAccessor")
        if accessor is None or not accessor.owner.path:
            return ""
        for node in self._classes.code_of(accessor.member).walk():
            if node.kind == "return" and node.parts:
                name = node.parts[0].class_name or node.parts[0].text
                target = self._model.registrations.bindings.get(name, node.parts[0].class_name)
                return "" if self._classes.is_a(target, FACADE) else target
        return ""

    def _property(self, receiver: Type, name: str) -> Resolution:
        classes, owner = self._classes, receiver.name
        if not receiver.is_class or classes.find(owner) is None:
            return UNRESOLVED if not receiver.is_class else Resolution(Standing.UNKNOWN, owner=owner)
        found = classes.member(owner, "properties", name)
        is_declared = found is not None and not found.member.is_documented_only
        if eloquent.is_model(classes, owner) and not is_declared:
            attribute = self._attribute(owner, name)
            if (
                attribute
                and found
                and "?" in (attribute.type.name, attribute.type.item.name)
                and found.member.type.is_class
            ):
                return attribute._replace(type=_bound(found.member.type, receiver, found))
            if attribute or not found:
                return attribute or self._absent_attribute(owner, name)
        if found:
            return Resolution(Standing.FOUND, _bound(self._model.held_by(owner, found), receiver, found), found, owner)
        if classes.is_a(owner, "Livewire\\Component"):  # a computed property
            computed = classes.member(owner, "methods", name) or classes.member(owner, "methods", f"get{name}Property")
            if computed:
                return Resolution(
                    Standing.FOUND,
                    _bound(self._model.returned_by(computed), receiver, computed),
                    computed,
                    owner,
                    "accessor",
                )
        absent = self._absent(owner, "properties", name, ("__get",))
        is_open = owner == "stdClass" or (absent.standing is Standing.MISSING and self.is_made_up(name))
        return absent._replace(standing=Standing.UNKNOWN) if is_open else absent

    def _attribute(self, model: str, name: str) -> Resolution | None:
        classes = self._classes
        if accessor := eloquent.accessor_of(classes, model, name):
            is_getter = accessor.member.name.startswith("get")
            given = _bound(self._model.returned_by(accessor), Type(model), accessor) if is_getter else UNKNOWN
            return Resolution(Standing.FOUND, given, accessor, model, "accessor")
        table = eloquent.table_of(classes, model)
        if self._model.schema.column(table, name):
            return Resolution(Standing.FOUND, eloquent.cast_of(classes, model, name) or UNKNOWN, None, table, "column")
        return self.relation(model, name)

    def relation(self, model: str, name: str) -> Resolution | None:
        method = self._classes.member(model, "methods", name)
        if method is None or not method.owner.path:
            return None
        returned = _bound(self._model.returned_by(method), Type(model), method)
        given = union(eloquent.loaded(one) if self.is_query(one) else UNKNOWN for one in returned.alternatives)
        return Resolution(Standing.FOUND, given, method, model, "relation")

    def _absent_attribute(self, model: str, name: str) -> Resolution:
        classes = self._classes
        for descendant in classes.descendants(model) if (known := classes.find(model)) and known.path else ():
            if attribute := self._attribute(descendant.name, name):
                return attribute._replace(type=union((attribute.type, UNKNOWN)))
        table = eloquent.table_of(classes, model)
        is_certain = self._model.schema.lacks(table, name) and not AGGREGATE.search(name)
        absent = self._absent(model, "properties", name, ("__get", "getattribute"))
        is_relation = classes.member(model, "methods", name) or classes.member(
            model, "methods", inflection.camelize(name)
        )
        is_missing = (
            is_certain and absent.standing is Standing.MISSING and not is_relation and not self.is_made_up(name)
        )
        return Resolution(Standing.MISSING if is_missing else Standing.UNKNOWN, owner=table or model, role="column")

    def _absent(self, owner: str, kind: MemberKind, name: str, magic: tuple[str, ...]) -> Resolution:
        """What to make of a member that the class itself lacks."""
        classes, lineage = self._classes, self._classes.lineage(owner)
        own = lineage.known[0] if lineage.known else None
        if kind == "methods" and name.lower() in self._model.registrations.macros:
            return Resolution(Standing.FOUND, owner=owner, role="magic")
        is_open = own is None or not own.path or not lineage.is_complete
        for mixin in (mixin for known in lineage.known if known.path for mixin in known.info.mixins):
            if found := classes.member(mixin, kind, name):
                return _plain(found, Type(mixin))
            is_open |= not (
                mixin.rpartition("\\")[2].startswith(("Eloquent", "IdeHelper")) or mixin in (BUILDER, MODEL)
            )
        if own is None or not own.path:
            return Resolution(Standing.UNKNOWN, owner=owner)
        # The value may be of a subclass, as after `instanceof`; in a trait it always is.
        relatives = classes.descendants(owner)
        for relative in relatives:
            if found := classes.member(relative.name, kind, name):
                return Resolution(
                    Standing.FOUND,
                    union((_bound(found.member.type, Type(relative.name), found), UNKNOWN)),
                    found,
                    owner,
                )
        for one in (own, *relatives):
            is_open |= not classes.lineage(one.name).is_complete
            is_open |= one is not own and own.info.kind != "class" and eloquent.is_model(classes, one.name)
            for method in filter(None, (classes.member(one.name, "methods", spell) for spell in magic)):
                is_open |= not _TAME_MAGIC.match(method.owner.name) and not (
                    method.owner.path == "" and "getattr" in method.member.name.lower()
                )
        is_open |= name in _OF_A_MOCK or (name.startswith("assert") and not own.name.endswith(("Test", "TestCase")))
        is_open |= own.info.kind == "trait" and not relatives
        is_open |= own.name.endswith(("Mixin", "Macros"))  # its closures are bound to another class
        is_open |= (
            not classes.framework.is_exact
            and any(not known.path for known in lineage.known[1:])
            and not self._is_unlike_the_frameworks(name)
        )
        is_open |= kind == "methods" and name.startswith("with") and classes.is_a(owner, "Illuminate\\Mail\\Mailable")
        return Resolution(Standing.UNKNOWN if is_open else Standing.MISSING, owner=owner)

    def _is_unlike_the_frameworks(self, name: str) -> bool:
        return not self._classes.framework.has_method_named(name)

    def _is_made_up(self, name: str) -> bool:
        """Whether any code gives a value a property of this name: by assigning it, or as an alias in a query."""
        word = re.escape(name.encode())
        making = re.compile(
            rb"""->%s\s*(?:\?\?)?=[^=>]|(?i:\bas\s+[`'"\\]*)%s\b|(?:set\w+|selectSub|resolveRelationUsing)\([^;]{0,300}['"]%s['"]"""
            rb"""|['"]%s['"]\]\s*=[^=>]|[sS]elect\(\[[^;]{0,300}['"]%s['"]\s*=>""" % (word, word, word, word, word)
        )
        snapshot = self._classes.snapshot
        return any(
            making.search(snapshot.read(path) or b"") for path in snapshot.files_holding(name) if path.endswith(".php")
        )


def _plain(found: Found, receiver: Type) -> Resolution:
    return Resolution(Standing.FOUND, _bound(found.member.type, receiver, found), found, receiver.name)


def _bound(declared: Type, receiver: Type, found: Found) -> Type:
    """The type with `static` and `self` filled in."""
    if declared.name == "static" or (declared.name == "self" and found.owner.info.kind != "interface"):
        return receiver
    if declared.name == "self":
        return Type(found.owner.name)
    if not declared.arguments:
        return declared
    filled = (_bound(one, receiver, found) for one in declared.arguments)
    return union(filled) if declared.name == "|" else Type(declared.name, tuple(filled))


def _best(resolutions: list[Resolution]) -> Resolution:
    """For a value of one of several types: found if any has the member, and missing only if all lack it."""
    if len(resolutions) == 1:
        return resolutions[0]
    found = [one for one in resolutions if one.standing is Standing.FOUND]
    if found:
        return found[0]._replace(type=union(one.type for one in resolutions if one.standing is not Standing.MISSING))
    unknown = [one for one in resolutions if one.standing is Standing.UNKNOWN]
    return (unknown or resolutions)[0]
