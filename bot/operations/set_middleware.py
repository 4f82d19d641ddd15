"""Adding middleware to one route, or taking it off."""

import re
from collections.abc import Hashable, Iterator

from bot.core.notes import CannotError, note
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import indentation_at, insert_after, newline_of, quoted, remove_item
from bot.laravel.graph import Graph
from bot.laravel.router import RESOURCES
from bot.laravel.routes import Route
from bot.laravel.values import Written
from bot.operations.base import Operation
from bot.source.php_syntax import short
from bot.source.program import Code

FRAMEWORK_MIDDLEWARE = (
    *("auth", "auth.basic", "auth.session", "cache.headers", "can", "guest", "password.confirm", "precognitive"),
    *("signed", "throttle", "verified", "web", "api"),
)
_HAS_MIDDLEWARE_FOR = 12  # it came late in Laravel 11


def known_middleware(graph: Graph) -> set[str]:
    used = (name.partition(":")[0] for route in graph.routes for name in route.middleware)
    return {*FRAMEWORK_MIDDLEWARE, *graph.middleware_aliases, *used}


class SetMiddleware(Operation, frozen=True):
    """Add middleware to a route, or take it off."""

    route: str  # "GET /books/{slug}"
    middleware: str
    remove: bool = False
    whole_resource: bool = False  # on all routes of the resource that the route is part of

    @property
    def subject(self) -> Hashable:
        return self.route, self.middleware.partition(":")[0] if self.middleware.startswith(
            "throttle"
        ) else self.middleware

    def apply(self, workspace: Workspace) -> None:
        graph, name = workspace.codebase.graph, self.middleware
        route = next((route for route in graph.routes if route.label == self.route), None)
        if route is None:
            raise CannotError(note("route_unknown", name=self.route))
        if name.partition(":")[0] not in known_middleware(graph) and not graph.symbols.find_class(name):
            raise CannotError(note("middleware_unknown", name=name))
        content, siblings = workspace.read(route.path), graph.declared_with(route)
        splices = _remove(content, route, name) if self.remove else _add(content, route, name)
        if len(siblings) > 1 and not (self.whole_resource and _is_one_resource(route)):
            splices = _for_one_action(content, route, self, graph)
        label = ", ".join(one.label for one in siblings) if self.whole_resource else route.label
        workspace.splice(route.path, splices, note("reason_declares_route", name=route.label))
        workspace.tell(
            workspace.understood,
            note("understood_middleware_off" if self.remove else "understood_middleware", name=name, route=label),
        )


def _is_one_resource(route: Route) -> bool:
    """`Route::resources()` and an attribute leave nothing to chain a call to."""
    return any(any(_calls(route, name)) for name in RESOURCES)


def _for_one_action(content: bytes, route: Route, operation: SetMiddleware, graph: Graph) -> list[Splice]:
    """Only a resource can single out one of the routes of its declaration, and a second such call undoes the first."""
    call = "withoutMiddlewareFor" if operation.remove else "middlewareFor"
    is_first = not any(_calls(route, "middlewareFor")) and not any(_calls(route, "withoutMiddlewareFor"))
    if not (_is_one_resource(route) and is_first and graph.application.version >= _HAS_MIDDLEWARE_FOR):
        raise CannotError(note("route_is_shared", route=route.label, place=route.place))
    name = operation.middleware
    whole = next((given for given in route.middleware if operation.remove and given.partition(":")[0] == name), name)
    arguments = quoted(route.resource_method) + b", " + _literal(content, whole)
    return _chained(content, route, f"->{call}(".encode() + arguments + b")")


def _calls(route: Route, name: str) -> Iterator[Code]:
    """The calls of this name in the route's own declaration, last first; of an attribute, that argument."""
    code = route.declaration
    if code.kind == "attribute":
        yield from (part for part in code.parts if (part.kind, part.text) == ("label", name))
    while code.kind == "method":
        if code.text == name and len(code.parts) > 1:
            yield code
        code = code.parts[0]


def _is_own(route: Route, given: str) -> bool:
    declaration = route.declaration
    return (
        isinstance(given, Written)
        and given.path == route.path
        and declaration.start <= given.code.start < declaration.end
    )


def _literal(content: bytes, name: str) -> bytes:
    if "\\" not in name:
        return quoted(name)
    return (short(name) if f"use {name};".encode() in content else "\\" + name).encode() + b"::class"


def _chained(content: bytes, route: Route, call: bytes) -> list[Splice]:
    end = route.declaration.end
    last_line = content[content.rfind(b"\n", 0, end) + 1 : end]
    return [
        Splice(
            end,
            end,
            (newline_of(content) + indentation_at(content, end) if last_line.lstrip().startswith(b"->") else b"")
            + call,
        )
    ]


def _add(content: bytes, route: Route, name: str) -> list[Splice]:
    if name in route.active_middleware:
        raise CannotError(note("middleware_present", name=name, route=route.label))
    for given in route.excluded:
        if given == name and _is_own(route, given):
            return _take_out(content, route, given, "withoutMiddleware")
    for given in route.middleware:  # a second limit would not lift the first
        if (
            isinstance(given, Written)
            and _is_own(route, given)
            and given.startswith("throttle")
            and name.startswith("throttle")
        ):
            return [Splice(given.code.start, given.code.end, quoted(name))]
    call, new = next(_calls(route, "middleware"), None), _literal(content, name)
    last = call.parts[-1] if call else None
    if last and last.kind == "array" and last.parts:
        return insert_after(content, (last.parts[-1].parts[0].start, last.parts[-1].parts[-1].end), new)
    if call and last and len(call.parts) <= 2 and last.kind in ("string", "member"):
        return [Splice(last.start, last.end, b"[" + content[last.start : last.end] + b", " + new + b"]")]
    # On a resource, a second call would take the place of the first.
    if route.declaration.kind != "attribute" and not (call and route.resource_method):
        return _chained(content, route, b"->middleware(" + new + b")")
    given_in_order = [part for part in route.declaration.parts if part.kind != "label"]
    if call or route.resource_method or len(given_in_order) > 2:
        raise CannotError(note("middleware_built", name=name, place=route.place))
    argument = route.declaration.parts[-1]
    return insert_after(content, (argument.start, argument.end), b"middleware: " + new)


def _remove(content: bytes, route: Route, name: str) -> list[Splice]:
    present = [
        given for given in route.middleware if name in (given, given.partition(":")[0]) and given not in route.excluded
    ]
    if not present:
        raise CannotError(
            note(
                "middleware_absent",
                name=name,
                route=route.label,
                names=[short(one) for one in route.active_middleware] or ["–"],
            )
        )
    own = [
        splice
        for given in present
        if _is_own(route, given)
        for splice in _take_out(content, route, given, "middleware")
    ]
    inherited = {given for given in present if not _is_own(route, given)} if not own else set()
    if inherited and route.declaration.kind == "attribute":
        raise CannotError(note("middleware_built", name=name, place=route.place))
    return own + [
        splice
        for given in inherited
        for splice in _chained(content, route, b"->withoutMiddleware(" + _literal(content, given) + b")")
    ]


def _take_out(content: bytes, route: Route, given: str, call_name: str) -> list[Splice]:
    at = given.code.start if isinstance(given, Written) else -1
    for call in _calls(route, call_name):
        receiver, *arguments = [route.declaration, *call.parts] if call.kind == "label" else call.parts
        items = [item.parts[-1] for item in arguments[0].parts] if arguments[0].kind == "array" else arguments
        starts = [item.start for item in items]
        if at in starts and len(items) > 1:
            return [remove_item(content, [(item.start, item.end) for item in items], starts.index(at))]
        if at in starts and receiver.kind == "attribute":
            return [remove_item(content, [(one.start, one.end) for one in receiver.parts], receiver.parts.index(call))]
        if at in starts and receiver.kind == "method":
            return [Splice(receiver.end, call.end, b"")]
        if at in starts and (
            arrow := re.compile(rb"\s*->").match(content, call.end)
        ):  # `Route::middleware(...)->get(...)`
            return [Splice(receiver.end, arrow.end(), b"::")]
    raise CannotError(note("middleware_built", name=given, place=route.place))
