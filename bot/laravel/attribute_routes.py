"""The routes that spatie/laravel-route-attributes reads from controllers: `#[Get('books', name: 'books.index')]`."""

import posixpath
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from bot.laravel.router import ANY, Registrar, Router
from bot.laravel.values import Call, Class, Scope, listed, text
from bot.source.program import Program

ROUTE_ATTRIBUTES = "Spatie\\RouteAttributes\\Attributes\\"
_RESOURCE_OPTIONS = ("except", "only", "names", "parameters", "shallow")


def declare_routes(router: Router, settings: Any, paths: list[str], read: Callable[[str], Program | None]) -> None:
    """`settings` is the package's config file, and `paths` are the files that use its attributes."""
    if not settings.get("enabled"):
        return
    for key, value in settings.get("directories", {}).items():
        folder, options = (key, value) if isinstance(value, dict) else (value, {})
        patterns = listed(options.get("patterns")) or ["*.php"]
        for path in paths:
            name = posixpath.basename(path)
            is_chosen = any(fnmatchcase(name, text(one)) for one in patterns) and not any(
                fnmatchcase(name, text(one)) for one in listed(options.get("not_patterns"))
            )
            if is_chosen and f"/{path}".startswith(f"{text(folder)}/") and (program := read(path)):
                with router.within({key: value for key, value in options.items() if key != "namespace"}):
                    _declare_class(router, dict(_attributes(router, path, program)))


def _attributes(router: Router, path: str, program: Program) -> Iterator[tuple[str, list[Call]]]:
    for owner, codes in program.attributes.items():
        scope = Scope(path, Class(owner.partition("::")[0]))
        calls = (
            router.interpreter.call(code, code.parts, scope) for code in codes if code.text.startswith(ROUTE_ATTRIBUTES)
        )
        yield owner, [call._replace(name=call.name.removeprefix(ROUTE_ATTRIBUTES)) for call in calls]


def _declare_class(router: Router, attributes: dict[str, list[Call]]) -> None:
    controller = next(iter(attributes), "").partition("::")[0]
    of_class = attributes.pop(f"{controller}::", [])
    shared = {
        call.name.lower(): call.argument(0, call.name.lower())
        for call in of_class
        if call.name in ("Prefix", "Domain", "Middleware")
    }
    groups = [
        {"middleware": shared.get("middleware")}
        | {name: call.argument(at, name) for at, name in enumerate(("prefix", "domain", "as"))}
        for call in of_class
        if call.name == "Group"
    ]
    for group in groups or [shared]:
        with router.within(group):
            for method, calls in attributes.items():
                for call in calls:
                    _declare_route(router, "\\" + method.replace("::", "@").removesuffix("@__invoke"), call)
    with router.within(shared):
        for call in (call for call in of_class if call.name.endswith("Resource")):
            is_api = call.name == "ApiResource" or call.argument(1, "apiResource")
            options = {name: call.labelled[name] for name in _RESOURCE_OPTIONS if name in call.labelled}
            arguments = [call.argument(0, "resource"), f"\\{controller}", options]
            router.receive(call._replace(name="apiResource" if is_api else "resource", arguments=arguments))


def _declare_route(router: Router, action: str, call: Call) -> None:
    if call.name == "Route":
        methods, call = call.argument(0, "methods"), call._replace(arguments=call.arguments[1:])
    elif call.name.upper() in (*ANY, "ANY"):
        methods = dict(enumerate(ANY)) if call.name == "Any" else call.name
    else:
        return
    attributes = {
        "as": call.argument(1, "name"),
        "middleware": call.argument(2, "middleware"),
        "excluded_middleware": call.argument(3, "withoutMiddleware"),
    }
    Registrar(router, attributes).receive(
        call._replace(name="match", arguments=[methods, call.argument(0, "uri"), action])
    )
