"""Laravel's router, played for the interpreter: it takes the same calls and keeps the routes that they declare."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bot.core.notes import Place
from bot.laravel.interpreter import Interpreter
from bot.laravel.resources import auth_routes, resource_routes
from bot.laravel.routes import Route
from bot.laravel.values import GAP, UNKNOWN, Call, Class, Closure, Host, listed, text

ANY = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
RESOURCES = ("resource", "apiResource", "singleton", "apiSingleton")
_ATTRIBUTES = {"name": "as", "withoutMiddleware": "excluded_middleware"}
_GROUP_CALLS = ("as", "name", "prefix", "middleware", "withoutMiddleware", "namespace", "controller", "domain", "where")
_REDIRECT = ("\\Illuminate\\Routing\\RedirectController", "")
_SHORTHANDS = {
    "view": ("\\Illuminate\\Routing\\ViewController", "view"),
    "inertia": ("\\Inertia\\Controller", "inertia"),
    "livewire": (None, "livewire"),
    "redirect": _REDIRECT,
    "permanentRedirect": _REDIRECT,
}
Attributes = dict[str, Any]


class Router(Host):
    def __init__(self, interpreter: Interpreter, is_class: Callable[[str], bool]) -> None:
        self.interpreter, self.is_class = interpreter, is_class
        self.groups: list[Attributes] = []
        self.declared: list[Declared] = []
        self.macros: dict[str, Any] = {}
        self.patterns: dict[str, str] = {}
        self.verbs = {"create": "create", "edit": "edit"}

    def receive(self, call: Call) -> Any:
        if call.name == "macro":
            self.macros[text(call.argument(0))] = call.argument(1)
        elif call.name in self.macros:
            return self.interpreter.run_closure(self.macros[call.name], *call.arguments)
        elif call.name == "pattern":
            self.patterns[text(call.argument(0))] = text(call.argument(1))
        elif call.name == "resourceVerbs":
            self.verbs |= call.argument(0)
        elif call.name == "auth":
            self._auth(call)
        else:
            return Registrar(self, {}).receive(call)
        return UNKNOWN

    def _auth(self, call: Call) -> None:
        namespace = (
            "Auth\\" if any(group.get("namespace") for group in self.groups) else "App\\Http\\Controllers\\Auth\\"
        )
        has_confirmation = self.is_class("App\\Http\\Controllers\\Auth\\ConfirmPasswordController")
        for verb, uri, action, name in auth_routes(call.argument(0, default={}), has_confirmation):
            self.receive(call._replace(name=verb, arguments=[uri, {"uses": namespace + action, "as": name}]))

    @contextmanager
    def within(self, group: Attributes) -> Iterator[None]:
        self.groups.append(group)
        try:
            yield
        finally:
            self.groups.pop()

    def group(self, attributes: Attributes, routes: Any) -> None:
        with self.within(attributes):
            for body in listed(routes):
                if isinstance(body, Closure):
                    self.interpreter.run_closure(body, Class("Route"))
                else:
                    self.interpreter.run_file(body, {"$router": Class("Route")})

    def table(self) -> list[Route]:
        """As in Laravel, a route takes the place of an earlier one with the same methods and address."""
        routes = (route for declared in self.declared for route in declared.routes())
        return list(
            {
                (*route.methods, route.domain, route.uri if GAP not in route.uri else id(route)): route
                for route in routes
            }.values()
        )


class Registrar(Host):
    """`Route::prefix(...)->middleware(...)`, waiting for its group or route."""

    def __init__(self, router: Router, attributes: Attributes) -> None:
        self.router, self.attributes = router, attributes

    def receive(self, call: Call) -> Any:
        name, first = call.name, call.argument(0)
        if name in _GROUP_CALLS:
            value = listed(*call.arguments) if "iddleware" in name else first
            self.attributes[_ATTRIBUTES.get(name, name)] = dict(enumerate(value)) if isinstance(value, list) else value
        elif name == "group":
            given = first if len(call.arguments) > 1 else {}
            self.router.group(
                self.attributes | (given if isinstance(given, dict) else {"prefix": UNKNOWN}), call.arguments[-1]
            )
        elif name.removesuffix("s") in RESOURCES and name not in RESOURCES:
            for resource, controller in first.items():
                self.receive(call._replace(name=name[:-1], arguments=[resource, controller, *call.arguments[1:]]))
        elif name in (*RESOURCES, *_SHORTHANDS, "match", "any", "fallback", "addRoute") or name.upper() in ANY:
            declared = Declared(self.router, call, self.attributes)
            self.router.declared.append(declared)
            return declared
        elif not name.startswith(("where", "scope", "without", "can", "missing")):
            return UNKNOWN
        return self


class Declared(Host):
    """A route or resource, which the calls chained to it still change."""

    def __init__(self, router: Router, call: Call, attributes: Attributes) -> None:
        self.router, self.call, self.attributes = router, call, attributes
        self.groups, self.verbs = list(router.groups), dict(router.verbs)
        self.chain: list[Call] = []

    def receive(self, call: Call) -> Any:
        self.chain.append(call)
        return self

    def routes(self) -> Iterator[Route]:
        try:
            yield from self._resource() if self.call.name in RESOURCES else [self._single()]
        except TypeError, AttributeError, IndexError:
            yield self._route([GAP], GAP, GAP, {})

    def _single(self) -> Route:
        name, given = self.call.name, [*self.call.arguments, *self.call.labelled.values(), None]
        methods = ANY if name == "any" or "edirect" in name else [name.upper()] if name.upper() in ANY else ["GET"]
        if name in ("match", "addRoute"):
            methods = [method for method in (text(verb).upper() for verb in listed(given.pop(0))) if method != "HEAD"]
        uri, action = ("{fallbackPlaceholder}", given[0]) if name == "fallback" else (text(given[0]), given[1])
        attributes, renders = dict(self.attributes), None
        if name in _SHORTHANDS:
            controller, kind = _SHORTHANDS[name]
            action, renders = controller, (kind, text(action)) if kind else None
        elif isinstance(action, dict) and not (len(action) == 2 and isinstance(action.get(1), str) and 0 in action):
            attributes |= action
            action = action.get("uses", action.get(0))
        action = next((call.argument(0) for call in self.chain if call.name == "uses"), action)
        route = self._route(methods, uri, self._action(action, attributes), attributes)
        route.renders = renders
        if isinstance(action, Closure):
            last = max(code.line for code in _descendants(action.code))
            route.handler = Place(action.scope.path, action.code.line, last)
        for call in self.chain:
            if call.name == "name":
                route.names.append(text(call.argument(0)))
            elif call.name == "prefix":
                route.uri = _join(text(call.argument(0)), route.uri)
            self._modify(route, call)
        return route

    def _resource(self) -> Iterator[Route]:
        name, controller = text(self.call.argument(0, "name")), text(self.call.argument(1, "controller"))
        options = self.attributes | self.call.argument(2, "options", {})
        shared = {key: value for key, value in options.items() if key in ("middleware", "excluded_middleware")}
        for method, verbs, uri, names in resource_routes(self.call.name, name, options, self.chain, self.verbs):
            route = self._route(verbs, uri, self._action(f"{controller}@{method}", {}), shared)
            route.names += names
            route.resource_method = method
            for call in self.chain:
                if not call.name.endswith("For"):
                    self._modify(route, call)
                elif method in listed(call.argument(0)):
                    self._modify(route, call._replace(name=call.name.removesuffix("For"), arguments=call.arguments[1:]))
            yield route

    def _action(self, action: Any, attributes: Attributes) -> str:
        if action is None or isinstance(action, Closure):
            return "Closure"
        if isinstance(action, dict):
            return "@".join(map(text, action.values())).lstrip("\\")
        action, namespace = text(action), ""
        controller = next(
            (group["controller"] for group in reversed([*self.groups, attributes]) if "controller" in group), None
        )
        if controller and "@" not in action and "\\" not in action and not self.router.is_class(action):
            action = f"{text(controller)}@{action}"
        for part in (text(group.get("namespace")) for group in self.groups):
            namespace = (
                part.strip("\\") if part.startswith("\\") or not namespace else f"{namespace}\\{part}".strip("\\")
            )
        is_absolute = action.startswith(("\\", namespace)) or self.router.is_class(action.partition("@")[0])
        return action.lstrip("\\") if is_absolute else f"{namespace}\\{action}"

    def _route(self, methods: list[str], uri: str, action: str, attributes: Attributes) -> Route:
        levels = [*self.groups, attributes]
        # Laravel puts a prefix given to the route itself in front of its groups' prefixes.
        uri = _join(*(text(level.get("prefix")) for level in [attributes, *self.groups]), uri)
        wheres = self.router.patterns | {"fallbackPlaceholder": ".*"}
        for level in levels:
            wheres |= level["where"] if isinstance(level.get("where"), dict) else {}
        return Route(
            methods=methods,
            uri=re.sub(r"\{(\w+):\w+(\??)\}", r"{\1\2}", uri),
            action=action,
            path=self.call.path,
            declaration=(
                self.chain[-1] if self.chain and self.chain[-1].code.start == self.call.code.start else self.call
            ).code,
            names=[text(level["as"]) for level in levels if level.get("as")],
            group_name="".join(text(group.get("as")) for group in self.groups),
            middleware=[text(name) for level in levels for name in listed(level.get("middleware"))],
            excluded=[text(name) for level in levels for name in listed(level.get("excluded_middleware"))],
            domain=next((text(level["domain"]) for level in reversed(levels) if level.get("domain")), ""),
            wheres={name: text(pattern) for name, pattern in wheres.items()},
        )

    @staticmethod
    def _modify(route: Route, call: Call) -> None:
        given = [text(value) for value in listed(*call.arguments)]
        if call.name == "middleware":
            route.middleware += given
        elif call.name == "withoutMiddleware":
            route.excluded += given
        elif call.name == "can":
            route.middleware.append("can:" + ",".join(given))
        elif call.name == "domain":
            route.domain = "".join(given)
        elif call.name == "whereNumber":
            route.wheres |= dict.fromkeys(given, "[0-9]+")
        elif call.name == "where":
            pairs = call.argument(0).items() if isinstance(call.argument(0), dict) else [given[:2]]
            route.wheres |= {pair[0]: text(pair[-1]) for pair in pairs}


def _join(*segments: str) -> str:
    return "/".join(filter(None, (segment.strip("/") for segment in segments))) or "/"


def _descendants(code: Any) -> Iterator[Any]:
    yield code
    for part in code.parts:
        yield from _descendants(part)
