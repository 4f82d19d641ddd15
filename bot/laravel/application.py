"""An application's start-up, played for the interpreter: its providers, its config and the routes that they mount."""

import posixpath
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from bot.laravel.attribute_routes import ROUTE_ATTRIBUTES, declare_routes
from bot.laravel.interpreter import Interpreter
from bot.laravel.layout import MANIFESTS, Layout, normalised
from bot.laravel.router import Router
from bot.laravel.routes import Route
from bot.laravel.symbols import Symbols
from bot.laravel.values import GAP, UNKNOWN, Call, Class, Closure, Host, listed, text
from bot.source.php_syntax import short
from bot.source.program import Code, Program
from bot.source.selection import is_test

_FOLDERS = {
    "base_path": "",
    "app_path": "app",
    "resource_path": "resources",
    "config_path": "config",
    "lang_path": "lang",
}
_REQUIRES_A_FOLDER = re.compile(rb"RecursiveDirectoryIterator.{0,600}\b(require|include)(_once)?[ (]", re.DOTALL)
_RUNS_ITS_CLOSURE = ("booted", "booting", "callAfterResolving", "afterResolving", "resolving")


class Application(Layout):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols.snapshot)
        self._symbols = symbols
        self.read: set[str] = set()  # the files that all of this follows from
        self._config: dict[str, Any] = {}
        self._interpreter = Interpreter(self)
        self._router = Router(self._interpreter, lambda name: symbols.find_class(name) is not None)
        self._find_views(self.config)
        self._boot()
        self.routes: list[Route] = self._router.table()
        self.unread_route_files = sorted(
            path
            for path in symbols.names("class").get("Illuminate\\Support\\Facades\\Route", [])
            + symbols.names("class").get("Route", [])
            if "routes" in path.lower() and path not in self.read and path.startswith(self.root) and not is_test(path)
        )
        self.locale = text(self.config("app.locale")).replace(GAP, "") or "en"
        self.fallback_locale = text(self.config("app.fallback_locale")).replace(GAP, "") or "en"

    def holds_for(self, before: Symbols, after: Symbols) -> bool:
        """Whether the files that changed leave all of this as it is."""
        for path in after.snapshot.changed:
            old, new = before.snapshot.files.get(path), after.snapshot.files.get(path)
            if path in self.read or path.endswith(MANIFESTS):
                return False
            if path.endswith(".php") and not path.endswith(".blade.php") and (old or new):
                if not (old and new) or [c.name for c in old.classes] != [c.name for c in new.classes]:
                    return False
                if any(
                    ref.name.endswith("ServiceProvider") or ref.name.startswith(ROUTE_ATTRIBUTES) for ref in new.refs
                ):
                    return False
        return True

    def _boot(self) -> None:
        self._interpreter.run_file(self.root + "bootstrap/app.php")
        providers = [Class(name) for name in self._providers()]
        for methods in (("register",), ("boot", "map")):
            for provider, method in product(providers, methods):
                self._interpreter.run_closure(self._interpreter.member(provider, method))
        if not any(declared.call.path.startswith(self.root + "routes/") for declared in self._router.declared):
            self._router.group({"middleware": "web"}, self.root + "routes/web.php")
            self._router.group({"middleware": "api", "prefix": "api"}, self.root + "routes/api.php")
        if "spatie/laravel-route-attributes" in self.packages:
            self._attribute_routes()

    def _attribute_routes(self) -> None:
        users = (paths for name, paths in self._symbols.names("class").items() if name.startswith(ROUTE_ATTRIBUTES))
        settings = self.config("route-attributes")
        if not isinstance(settings, dict):
            settings = {"enabled": True, "directories": {0: f"/{self.root}app/Http/Controllers"}}
        with suppress(AttributeError):  # settings that are known only at run time
            declare_routes(self._router, settings, sorted({path for paths in users for path in paths}), self.program)

    def _providers(self) -> list[str]:
        """The providers that the application lists somewhere, its own first."""
        manifests = str(self._manifests).replace("\\\\", "\\")
        found = []
        for base, paths in self._symbols.names("class").items():
            for path in paths if base.endswith("Provider") else ():
                for defined in self._snapshot.files[path].classes:
                    users = self._symbols.uses("class", defined.name)
                    listers = [use.path for use in users if use.ref.via != "extends" and not is_test(use.path)]
                    is_listed = listers or defined.name in manifests or self._is_quoted(defined.name)
                    is_own = path.startswith(self.root) and self.owns(path)
                    if base in defined.bases and is_own and not is_test(path) and is_listed:
                        self.read.update(listers)
                        found.append(defined.name)
        return sorted(set(found), key=lambda name: (not name.startswith(self.namespace), name))

    def _is_quoted(self, provider: str) -> bool:
        return provider in listed(self.config("app.providers"))

    def config(self, key: str, default: Any = None) -> Any:
        """A config value, as it is when the environment sets nothing."""
        name, *steps = key.split(".")
        if name not in self.config_files:
            return UNKNOWN
        if name not in self._config:
            self._config[name] = UNKNOWN  # a file that reads its own values gets none
            self._config[name] = self._interpreter.run_file(self.config_files[name][0])
        value = self._config[name]
        for step in steps:
            value = value.get(step, default) if isinstance(value, dict) else UNKNOWN
        return value

    def program(self, path: str) -> Program | None:
        self.read.add(path)
        return self._snapshot.program(path) if path in self._snapshot.files else None

    def member(self, owner: str, name: str) -> tuple[str, Code] | None:
        for ancestor in self._symbols.lineage(owner):
            found = self._symbols.find_class(ancestor)
            program = self.program(found[0]) if found else None
            if found and program and (code := program.members.get(f"{ancestor}::{name}")):
                return found[0], code
            if ancestor.startswith("Illuminate\\") and name == "$namespace":
                return "", Code("constant", "null", [], 0, 0, 0)
        return None

    def call_function(self, call: Call) -> Any:
        first = text(call.argument(0))
        if call.name in _FOLDERS:
            return "/" + normalised(f"{self.root}{_FOLDERS[call.name]}/{first}")
        if call.name == "module_path":
            module = next((path for path in self._manifests if f"/{path}".endswith(f"/{first}/module.json")), None)
            return f"/{posixpath.dirname(module)}/{text(call.argument(1))}" if module else UNKNOWN
        if call.name == "glob":
            return self._files_like(first)
        if call.name.startswith(("include", "require", "load")) and self._walks_a_folder(call.name):
            for path in self._files_like(f"{first}/*.php", any_depth=True).values():
                self._interpreter.run_file(path)
        if call.name == "config":
            return self.config(first, call.argument(1))
        return Class("Route") if call.name == "app" and first == "router" else UNKNOWN

    def _files_like(self, pattern: str, any_depth: bool = False) -> dict[int, str]:
        pattern = normalised(pattern)
        matching = (path for path in sorted(self._snapshot.files) if fnmatchcase(path, pattern))
        return dict(enumerate("/" + path for path in matching if any_depth or path.count("/") == pattern.count("/")))

    def _walks_a_folder(self, function: str) -> bool:
        """Whether this is a helper of the application's own, in a file that requires what a folder holds."""
        files = self._snapshot.files
        homes = (path for path, facts in files.items() if any(chunk.symbol == function for chunk in facts.chunks))
        return any(_REQUIRES_A_FOLDER.search(self._snapshot.read(path) or b"") for path in homes)

    def call_method(self, receiver: Any, call: Call) -> Any:
        if isinstance(receiver, Host):
            return receiver.receive(call)
        owner = receiver.name if isinstance(receiver, Class) else ""
        is_own = self._symbols.find_class(owner) is not None
        if (
            is_own
            and self._sets_things_up(owner)
            and isinstance(method := self._interpreter.member(receiver, call.name), Closure)
        ):
            return self._interpreter.run_closure(method, *call.arguments)
        facade = "" if is_own else short(owner)
        self._register(facade, call)
        if facade == "Route":
            return self._router.receive(call)
        if (facade, call.name) in (("Auth", "routes"), ("Volt", "route")):
            return self._router.receive(call._replace(name="auth" if facade == "Auth" else "livewire"))
        if facade == "File" and call.name in ("files", "allFiles"):
            return self._files_like(f"{text(call.argument(0))}/*.php", any_depth=call.name == "allFiles")
        if isinstance(receiver, str) and call.name in ("getPathname", "getRealPath"):
            return receiver
        if (facade, call.name) == ("Config", "get"):
            return self.config(text(call.argument(0)), call.argument(1))
        if call.name == "routes" and is_own:
            self._router.group({}, call.argument(0))
        elif call.name == "loadRoutesFrom":
            self._interpreter.run_file(call.argument(0))
        elif call.name == "withRouting":
            self._with_routing(call)
        elif call.name in _RUNS_ITS_CLOSURE and call.arguments:
            self._interpreter.run_closure(call.arguments[-1])
        return UNKNOWN

    def _sets_things_up(self, class_name: str) -> bool:
        found = self._symbols.find_class(class_name)
        refs = self._snapshot.files[found[0]].refs if found else ()
        return any(ref.kind == "class" and ref.name.endswith(("Provider", "Route", "Router")) for ref in refs)

    def _with_routing(self, call: Call) -> None:
        if using := call.argument(0, "using"):
            self._interpreter.run_closure(using)
        else:
            self._router.group(
                {"middleware": "api", "prefix": call.labelled.get("apiPrefix", "api")}, call.labelled.get("api")
            )
            self._router.group({"middleware": "web"}, call.labelled.get("web"))
        self._interpreter.run_closure(call.labelled.get("then"))
