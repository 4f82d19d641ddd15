"""Longer walks over the graph: what a route does and shows, and which routes and tests reach a piece of code."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from bot.core.notes import Place
from bot.laravel.graph import SHOWN_KINDS, Edge, Graph
from bot.laravel.routes import Route, url_path
from bot.laravel.symbols import Use
from bot.source.facts import Ref, Rule
from bot.source.selection import is_test, locale_of

_MOST_FILES = 400


class RouteStory(NamedTuple):
    route: Route
    handler: Place | None
    middleware: list[tuple[str, Place | None]]
    edges: list[Edge]  # from the handler: requests, gates, models and what it shows
    rules: list[Rule]  # validation written in the handler itself


def story_of(graph: Graph, route: Route) -> RouteStory:
    handler = graph.handler(route)
    middleware = [
        (name, next(iter(graph.targets(route.path, Ref("middleware", name, 0, 0, 0))), None))
        for name in route.active_middleware
    ]
    if handler is None:
        return RouteStory(route, None, middleware, [], [])
    telling = (edge for edge in graph.edges_from(handler) if edge.kind in ("request", "gate", "model", *SHOWN_KINDS))
    rules = [rule for rule in graph.snapshot.facts(handler.path).rules if handler.start <= rule.line <= handler.end]
    return RouteStory(
        route, handler, middleware, list({(edge.kind, edge.name): edge for edge in telling}.values()), rules
    )


def shown_by(graph: Graph, starts: Iterable[Place]) -> dict[Place, int]:
    """The starting places and every view, partial and component below them, each with its distance."""
    distances = dict.fromkeys(starts, 0)
    queue = list(distances)
    for place in queue:
        refs = [
            ref
            for ref in graph.snapshot.facts(place.path).refs
            if not place.start or place.start <= ref.line <= place.end
        ]
        below = [
            target for ref in refs if ref.kind in (*SHOWN_KINDS, "import") for target in graph.targets(place.path, ref)
        ]
        below += [
            Place(path) for ref in refs if ref.kind == "view" and ref.dynamic for path in _views_under(graph, ref.name)
        ]
        below += map(Place, filter(None, [graph.views.implicit_view(place.path)]))
        for target in below:
            if target not in distances and len(queue) < _MOST_FILES:
                distances[target] = distances[place] + 1
                queue.append(target)
    return distances


def _views_under(graph: Graph, prefix: str) -> list[str]:
    return [path for name, path in graph.views.paths.items() if name.startswith(prefix)] if prefix else []


def key_users(graph: Graph, place: Place) -> list[Use]:
    """The uses of the lang or config values on these lines."""
    entries = [
        entry
        for entry in graph.snapshot.facts(place.path).entries
        if not place.start or place.start <= entry.line <= place.end
    ]
    if locale_of(place.path):
        return [
            use for entry in entries for use in graph.symbols.uses("key", graph.translations.key_of(place.path, entry))
        ]
    groups = [name for name, paths in graph.application.config_files.items() if place.path in paths]
    return [
        use for group in groups for entry in entries for use in graph.symbols.uses("config", f"{group}.{entry.key}")
    ]


def name_at(graph: Graph, place: Place) -> str:
    """What "this" means on a line: the key that it defines, the view, route or key that it names, or else its file."""
    path, facts = place.path, graph.snapshot.facts(place.path)
    groups = [name for name, paths in graph.application.config_files.items() if path in paths]
    entries = [entry for entry in facts.entries if entry.key and entry.line == place.start]
    names = [graph.translations.key_of(path, entry) for entry in entries if locale_of(path)]
    names += [f"{group}.{entry.key}" for group in groups for entry in entries]
    names += [route.name for route in graph.routes if route.name and route.place == place]
    names += [ref.name for ref in facts.refs if ref.line == place.start and ref.kind in ("view", "route", "key")]
    return names[0] if names else path


def routes_reaching(graph: Graph, places: Iterable[Place]) -> list[Route]:
    """The routes that are declared at, run or show these places, the nearest first."""
    queue = list(dict.fromkeys(places))
    routes = [
        route for place in queue for route in graph.routes if route.path == place.path and _overlap(route.place, place)
    ]
    seen, expanded = set(queue), set()
    for place in queue:
        routes += [route for route, handler in graph.routes_by_file.get(place.path, ()) if _overlap(handler, place)]
        facts = graph.snapshot.facts(place.path)
        users = key_users(graph, place) if facts.entries else []
        if not facts.entries and place.path not in expanded:
            expanded.add(place.path)
            is_request = any(graph.role_of(defined.name) == "request" for defined in facts.classes)
            users = graph.users_of(place.path, shown_only=not is_request) or built_uses(graph, place.path)
        fresh = [use.place for use in users if use.place not in seen and len(queue) < _MOST_FILES]
        seen.update(fresh)
        queue += fresh
    return list(dict.fromkeys(routes))


def built_uses(graph: Graph, path: str) -> list[Use]:
    """`@include('forms.' . $kind)` may show any view whose name starts that way."""
    starts = (
        name[:at] for name in graph.views.names.get(path, ()) for at in range(2, len(name)) if name[at - 1] in ".-_"
    )
    return [use for start in starts for use in graph.symbols.uses("view", start) if use.ref.dynamic]


def _overlap(one: Place, other: Place) -> bool:
    return not one.start or not other.start or (one.start <= other.end and other.start <= one.end)


def tests_covering(graph: Graph, places: list[Place], most: int = 5) -> list[str]:
    """The tests that name this code or its keys, or that call a route which reaches it."""
    votes: Counter[str] = Counter()
    for place in places:
        facts = graph.snapshot.facts(place.path)
        users = key_users(graph, place) if facts.entries else graph.users_of(place.path)
        votes.update(dict.fromkeys((use.path for use in users), 3))
        for defined in facts.classes:
            votes.update({path: 5 for path, _ in graph.symbols.classes(defined.name.rpartition("\\")[2] + "Test")})
    for route in routes_reaching(graph, places)[:6]:
        stem = "/" + route.uri.partition("{")[0].strip("/")
        called = [
            paths
            for url, paths in graph.symbols.names("url").items()
            if url.startswith(stem) and route.matches(url_path(url))
        ]
        votes.update(
            {path for paths in (graph.symbols.names("route").get(route.name or "", ()), *called) for path in paths}
        )
    return [path for path, _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0])) if is_test(path)][:most]
