"""Typed edges between the files of an application, in both directions."""

import re
from collections.abc import Collection, Iterator
from enum import Enum
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

import inflection
from rapidfuzz.distance import OSA

from bot.core.notes import Place
from bot.laravel.application import Application
from bot.laravel.packages import AUTH_FORMS, may_provide
from bot.laravel.routes import Route
from bot.laravel.symbols import Symbols, Use, canonical
from bot.laravel.translations import Translations, split_key
from bot.laravel.values import GAP
from bot.laravel.views import Views
from bot.source.facts import Entry, Ref
from bot.source.php_syntax import short
from bot.source.selection import locale_of
from bot.source.snapshot import Snapshot

SHOWN_KINDS = ("view", "component", "livewire", "inertia")
CHECKED_KINDS = (*SHOWN_KINDS, "route", "key")
_BASE_ROLES = {"FormRequest": "request", "Model": "model", "Pivot": "model", "User": "model"}


class Standing(Enum):
    FOUND = "found"
    MISSING = "missing"
    EXTERNAL = "external"  # a package or the framework may define it, or the code does not need it to exist
    DYNAMIC = "dynamic"


class Edge(NamedTuple):
    kind: str
    name: str
    source: Place
    target: Place


def _line(path: str, line: int) -> Place:
    return Place(path, line, line)


class Graph:
    def __init__(self, snapshot: Snapshot, previous: Graph | None = None) -> None:
        """`previous` is the graph of the snapshot that this one was made from."""
        self.snapshot: Snapshot = snapshot
        self.symbols: Symbols = Symbols(snapshot, previous.symbols if previous else None)
        if previous and previous.application.holds_for(previous.symbols, self.symbols):
            self.application: Application = previous.application
        else:
            self.application = Application(self.symbols)
        self.routes: list[Route] = self.application.routes
        self.views = Views(self.symbols, self.application)
        self.translations: Translations = Translations(
            snapshot, self.application, previous.translations if previous else None
        )

    @cached_property
    def named_routes(self) -> dict[str, Route]:
        return {route.name: route for route in self.routes if route.name}

    def names_of(self, kind: str) -> Collection[str]:
        return self.named_routes.keys() if kind == "route" else self.views.paths.keys() if kind == "view" else ()

    def declared_with(self, route: Route) -> list[Route]:
        """The routes that one piece of code declares: a resource, a loop, `Auth::routes()`."""
        return [other for other in self.routes if other.declaration is route.declaration]

    def handler(self, route: Route) -> Place | None:
        """The code that answers a route."""
        class_name, _, name = route.action.partition("@")
        if method := self.symbols.method(class_name, name or "__invoke"):
            return Place(method[0], method[1].first_line, method[1].last_line)
        # The methods of a sign-in controller are in the framework's traits.
        is_whole = not name or not AUTH_FORMS.keys().isdisjoint(self.symbols.lineage(class_name))
        whole = self.symbols.find_class(class_name) if is_whole else None
        shown = self.views.resolve(*route.renders) if route.renders else whole and whole[0]
        return Place(shown) if shown else route.handler

    @cached_property
    def routes_by_file(self) -> dict[str, list[tuple[Route, Place]]]:
        found: dict[str, list[tuple[Route, Place]]] = {}
        for route in self.routes:
            if place := self.handler(route):
                found.setdefault(place.path, []).append((route, place))
        return found

    def config_entries(self, key: str) -> list[tuple[str, Entry]]:
        files = self.application.config_files
        return [
            (path, entry)
            for name in files
            if f"{key}.".startswith(f"{name}.")
            for path in files[name]
            for entry in self.snapshot.facts(path).entries
            if entry.key == key[len(name) + 1 :]
        ]

    def config_keys(self) -> Iterator[tuple[str, str, Entry]]:
        for name, paths in self.application.config_files.items():
            for path in paths:
                yield from (
                    (f"{name}.{entry.key}", path, entry) for entry in self.snapshot.facts(path).entries if entry.key
                )

    @cached_property
    def middleware_aliases(self) -> dict[str, str]:
        registries = (path for path in self.snapshot.files if path.endswith(("Kernel.php", "bootstrap/app.php")))
        refs = (ref for path in registries for ref in self.snapshot.files[path].refs if ref.via.startswith("=>"))
        given = {name: target for (kind, name), target in self.application.aliases.items() if kind == "middleware"}
        return {ref.via[2:]: ref.name for ref in refs} | given

    def role_of(self, class_name: str) -> str:
        """request, model or class."""
        framework = (short(name) for name in self.symbols.lineage(class_name) if name.startswith("Illuminate\\"))
        return next((_BASE_ROLES[name] for name in framework if name in _BASE_ROLES), "class")

    def table_of(self, model: str) -> str:
        own = (found[1].table for name in self.symbols.lineage(model) if (found := self.symbols.find_class(name)))
        return next(filter(None, own), inflection.tableize(short(model)))

    def handlers_of(self, class_name: str) -> list[str]:
        """An event's listeners, or a model's policy: registered, or found by Laravel's conventions."""
        registered = [use.ref.via for use in self.symbols.uses("handled", class_name)]
        policies = [defined.name for _, defined in self.symbols.classes(short(class_name) + "Policy")]
        typed = (
            use for use in self.symbols.uses("class", class_name) if use.ref.via == "type" and "Listeners/" in use.path
        )
        listeners = [defined.name for use in typed for defined in self.snapshot.files[use.path].classes]
        return list(dict.fromkeys(registered + policies + listeners))

    def targets(self, path: str, ref: Ref) -> list[Place]:
        """Where the thing that `ref` names is defined."""
        kind, name = ref.kind, ref.name
        if ref.dynamic:
            return []
        if kind in SHOWN_KINDS or kind == "import":
            found = self.views.imported(path, name) if kind == "import" else self.views.resolve(kind, name)
            return [Place(found)] if found else []
        if kind == "route":
            names = [known for known in self.named_routes if fnmatchcase(known, name)] if "*" in name else [name]
            return [self.named_routes[known].place for known in names if known in self.named_routes]
        if kind == "key":
            return [translation.place for translation in self.translations.find_anywhere(name)]
        if kind == "config":
            return [_line(file, entry.line) for file, entry in self.config_entries(name)]
        if kind == "gate":
            return [use.place for use in self.symbols.uses("gate_definition", name)] or self._policy_methods(path, ref)
        if kind == "table":
            return [
                use.place
                for use in self.symbols.uses("table", name)
                if use.ref.via == "Schema::create" and use.path != path
            ]
        if kind == "middleware":
            name = self.middleware_aliases.get(name.partition(":")[0], name)
        defined = (
            self.symbols.find_class(ref.via if kind == "handled" else name)
            if kind in ("class", "middleware", "handled")
            else None
        )
        return [_line(defined[0], defined[1].line)] if defined else []

    def _policy_methods(self, path: str, ref: Ref) -> list[Place]:
        facts = self.snapshot.facts(path)
        chunk = facts.chunk_at(ref.line)
        nearby = {
            other.name
            for other in facts.refs
            if other.kind == "class" and chunk and chunk.first_line <= other.line <= chunk.last_line
        }
        policies = (policy for model in sorted(nearby) for policy in self.handlers_of(model))
        methods = (
            self.symbols.method(policy, inflection.camelize(ref.name.replace("-", "_") or "_", False))
            for policy in policies
        )
        return [Place(method[0], method[1].first_line, method[1].last_line) for method in methods if method]

    def standing(self, path: str, ref: Ref) -> Standing:
        if ref.dynamic:
            return Standing.DYNAMIC
        if self.targets(path, ref):
            return Standing.FOUND
        application, name = self.application, ref.name
        namespace = name.rpartition("::")[0]
        known = {*application.view_folders, *application.lang_folders.values(), *application.component_folders}
        is_external = (
            self._may_be_absent(path, ref)
            or ref.kind not in CHECKED_KINDS
            or not (path.startswith(application.root) and application.owns(path))
            or (namespace and namespace not in known)
            or (may_provide(application.packages, ref.kind, name) and not self._is_like_own_component(ref))
            or (ref.kind == "key" and not self._is_key(name))
            or (ref.kind == "route" and self._may_be_unlisted(name))
        )
        return Standing.EXTERNAL if is_external else Standing.MISSING

    def _may_be_absent(self, path: str, ref: Ref) -> bool:
        """Whether the code works without it, or may mean another thing by that name."""
        if ref.kind != "route":
            return ref.optional
        if ref.optional:  # Ziggy's `route()` knows Laravel's routes and no others
            return not (ref.via in ("route()", "$route()") and "tightenco/ziggy" in self.application.packages)
        return any(one.name == ref.name and one.via.endswith("has") for one in self.snapshot.facts(path).refs)

    def _is_like_own_component(self, ref: Ref) -> bool:
        """A slip in the name of one of the application's components, which no package would happen to have."""
        is_telling = ref.kind == "component" and (len(ref.name) >= 8 or "." in ref.name)
        own = (name.removeprefix("components.") for name in self.views.paths if name.startswith("components."))
        return is_telling and any(OSA.distance(ref.name, name) <= 2 for name in own)

    def would_show_bare(self, ref: Ref) -> bool:
        """Whether the page would show the key itself if no lang file of the application had it."""
        is_certain = not ref.optional and not ref.dynamic
        return is_certain and self._is_key(ref.name) and not may_provide(self.application.packages, "key", ref.name)

    def _may_be_unlisted(self, name: str) -> bool:
        """Whether a route that is named or mounted at run time could have this name."""
        texts = (text for path in self.application.unread_route_files for text in self.snapshot.facts(path).texts)
        partly_known = (other.replace(GAP, "*") for other in self.named_routes if GAP in other)
        return (
            not self.routes
            or any(name.endswith(text.value) for text in texts if text.role == "name()")
            or any(fnmatchcase(name, known) for known in partly_known)
        )

    def _is_key(self, name: str) -> bool:
        """False for a sentence such as `__('Save')`, which shows as it is when nothing translates it."""
        group, inner = split_key(name)
        return (
            bool(group and inner)
            and " " not in name
            and (group in self.translations.group_of.values() or name.islower())
        )

    def edges_from(self, place: Place) -> Iterator[Edge]:
        path, facts = place.path, self.snapshot.facts(place.path)
        for ref in facts.refs:
            if not place.start or place.start <= ref.line <= place.end:
                kind = self.role_of(ref.name) if ref.kind == "class" else ref.kind
                yield from (
                    Edge(kind, ref.name, _line(path, ref.line), target)
                    for target in self.targets(path, ref)
                    if target.path != path
                )
        if implicit := self.views.implicit_view(path):
            yield Edge("view", self.views.names[implicit][0], Place(path), Place(implicit))
        for defined in facts.classes if not place.start else ():
            here = _line(path, defined.line)
            for handler in filter(None, map(self.symbols.find_class, self.handlers_of(defined.name))):
                yield Edge(
                    "policy" if handler[1].name.endswith("Policy") else "listener",
                    handler[1].name,
                    here,
                    _line(handler[0], handler[1].line),
                )
            if self.role_of(defined.name) == "model":
                table = self.table_of(defined.name)
                yield from (
                    Edge("table", table, here, use.place)
                    for use in self.symbols.uses("table", table)
                    if use.ref.via != "DB::table"
                )

    def users_of(self, path: str, shown_only: bool = False) -> list[Use]:
        """Every use of what the file defines: its view, component, page, classes, keys or config values."""
        names = [("view", name) for name in self.views.names.get(path, ())]
        if path.endswith((".php", ".twig")):
            names += self._shown_as.get(path, ())
        else:
            names += [
                ("inertia", name)
                for name in self.symbols.names("inertia")
                if self.views.resolve("inertia", name) == path
            ]
            names.append(("import", canonical("import", re.sub(r"\.\w+$", "", path))))
        if not shown_only:
            facts = self.snapshot.facts(path)
            names += [("class", defined.name) for defined in facts.classes]
            names += [("key", self.translations.key_of(path, entry)) for entry in facts.entries if locale_of(path)]
            groups = [name for name, paths in self.application.config_files.items() if path in paths]
            names += [("config", f"{group}.{entry.key}") for group in groups for entry in facts.entries]
        uses = (
            use
            for kind, name in names
            for use in self.symbols.uses(kind, name)
            if use.path != path and not use.ref.dynamic
        )
        return [use for use in uses if use.ref.kind != "import" or self.views.imported(use.path, use.ref.name) == path]

    @cached_property
    def _shown_as(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for kind in ("component", "livewire"):
            for name in self.symbols.names(kind):
                found.setdefault(self.views.resolve(kind, name) or "", []).append((kind, name))
        return found
