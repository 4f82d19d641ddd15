"""Reading "put this middleware on that route"."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from bot.core.notes import note
from bot.edits.middleware import known_middleware
from bot.edits.operations import Operation, SetMiddleware
from bot.laravel.routes import Route
from bot.understanding.numbers import new_numbers
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.tokens import VERBS, Token, has

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_EVERYDAY_WORDS = ("can", "api", "web")  # middleware, but only when the request says so


class Named(NamedTuple):
    token: Token
    middleware: str


class Addressed(NamedTuple):
    token: Token
    routes: list[Route]


def read_middleware(request: Request) -> Iterator[list[Operation]]:
    if not has(request.tokens, *VERBS, "should", "middleware", "arrow", "off", "protecting") and not any(
        has(request.sentence_of(token)[:1], "asking") for token in request.tokens if ":" in token.text[1:]
    ):
        return
    tokens = [
        one for one in request.unused("name", "quote", "word", "url") if not has(request.clause_of(one), "rename")
    ]
    named = _named(request, tokens)
    others = (token for token in tokens if all(token is not one.token for one in named))
    addressed = [Addressed(token, routes) for token in others if (routes := _routes(request, token))]
    named = named or (_described(request) if addressed else [])
    if not named and addressed and request.wants("middleware") and not has(request.tokens, "rename", "naming"):
        raise UnclearError(note("middleware_needed"))
    addressed = addressed or _holders(request, named)
    if (
        named
        and not addressed
        and has(request.tokens, "rename")
        and not has(request.clause_of(named[0].token), "route")
    ):
        return  # "rename it and add auth to it": the rename is read, and this is asked about
    if not named or not (addressed or has(request.tokens, "middleware", "route")):
        return
    request.use(*(token for token, _ in (*named, *addressed)))
    if not addressed or any(has(request.near(one.token, 4, 1), "group") for one in addressed):
        raise UnclearError(note("route_needed", name=named[0].middleware))
    wanted = [one for one in addressed if not _is_aside(request, one.token)]
    if not wanted and has(request.tokens, "except"):
        raise UnclearError(note("route_needed", name=named[0].middleware))
    wanted = wanted or addressed
    spared = {route for one in addressed if one not in wanted for route in one.routes}
    if len(wanted) == 2 and has(request.near(wanted[0].token, 2, 0), "from") and has(request.tokens, "moving"):
        yield _moved(wanted, named[0].middleware)
        return
    for middleware, targets in _paired(request, named, wanted):
        for target in targets:
            with request.one_part():
                yield _on_routes(request, target, middleware, spared)


def _paired(
    request: Request, named: list[Named], addressed: list[Addressed]
) -> list[tuple[list[Named], list[Addressed]]]:
    """Which middleware goes with which routes: "A on x and B on y" names them in turns."""
    ordering = {one.token.sentence for one in named if has(request.sentence_of(one.token), *VERBS, "should")}
    ordering &= {one.token.sentence for one in addressed}
    pairs = []
    for sentence in sorted(ordering):
        own = [one for one in named if one.token.sentence == sentence]
        routes = [one for one in addressed if one.token.sentence == sentence]
        in_order: list[Named | Addressed] = sorted([*own, *routes], key=lambda one: one[0].at)
        runs = [list(run) for _, run in groupby(in_order, type)]
        turns = [first + second for first, second in zip(runs[::2], runs[1::2], strict=False)]
        for turn in turns if len(runs) % 2 == 0 else [in_order]:
            pairs.append(([one for one in own if one in turn], [one for one in routes if one in turn]))
    return pairs or [(named, addressed)]


def _on_routes(request: Request, target: Addressed, named: list[Named], spared: set[Route]) -> list[Operation]:
    routes = [route for route in target.routes if route not in spared] or target.routes
    # If all is as asked already, the operation itself says so.
    unchanged = SetMiddleware(routes[0].label, named[0].middleware, _is_removal(request, named[0].token))
    if routes[0].resource_method and len(routes) > 1 and routes == request.graph.declared_with(routes[0]):
        return [replace(one, whole_resource=True) for one in _changes(request, routes[0], named) or [unchanged]]
    choices = [
        Choice(note("option_route", name=route.label), [route.label, *route.methods], [*changes])
        for route in routes
        if (changes := _changes(request, route, named))
    ]
    is_each_named = len(_methods(request, target.token)) >= len(routes) or target.token.text.endswith("*")
    if len(choices) > 1 and not (is_each_named or has(request.tokens, "everywhere")):
        raise UnclearError(note("name_ambiguous", name=target.token.text), choices=choices)
    return [operation for choice in choices for operation in choice.operations] or [unchanged]


def _moved(addressed: list[Addressed], name: str) -> list[Operation]:
    if any(len(one.routes) > 1 for one in addressed):
        raise UnclearError(note("route_needed", name=name))
    source, target = (one.routes[0] for one in addressed)
    whole = next((given for given in source.active_middleware if given.partition(":")[0] == name), name)
    return [SetMiddleware(source.label, name, remove=True), SetMiddleware(target.label, str(whole))]


def _named(request: Request, tokens: list[Token]) -> list[Named]:
    named: list[Named] = []
    for token in tokens:
        gap = request.between(named[-1].token, token) if named else [token]
        is_listed = len(gap) <= 2 and all("and" in other.cues or other.text == "," for other in gap)
        if name := _middleware(request, token, is_listed):
            named.append(Named(token, _rate(request) or name if name == "throttle" else name))
    return named


def _middleware(request: Request, token: Token, is_listed: bool) -> str | None:
    """`is_listed` says that it follows another middleware in a list."""
    graph, name = request.graph, re.sub(r"::class$|^(->)?middleware\(['\"]|['\"]\)$", "", token.text)
    classes = [defined.name for path, defined in graph.symbols.classes(name.lstrip("\\")) if "Middleware" in path]
    if classes:
        aliases = [alias for alias, target in graph.middleware_aliases.items() if target == classes[0]]
        is_used_by_class = any(classes[0] in route.middleware for route in graph.routes)
        return aliases[0] if aliases and not is_used_by_class else classes[0]
    name = re.sub(r"-?middleware$", "", name, flags=re.IGNORECASE)
    known = request.codebase.part("middleware", lambda _: known_middleware(graph))
    if name[:1].isupper() and (of_package := [one for one in known if one.endswith("\\" + name.lstrip("\\"))]):
        return min(of_package)
    if name.partition(":")[0] not in known or " " in name or (":" in name and name in graph.named_routes):
        return None
    is_plain = token.kind == "word" or request.subjects(token, "route")
    if not is_plain or has([token, *request.near(token, 1, 1)], "middleware"):
        return name
    is_listed = is_listed or (has(request.tokens, "middleware") and has(request.before(token, 1), "and", "to"))
    is_object = has(request.near(token, 2, 0), "add", "remove", "change") and not has(
        request.near(token, 1, 1), "route"
    )
    is_means = has(request.clause_of(token), "protecting") and has(request.near(token, 2, 0), "by", "to")
    is_object = is_object or is_means or has(request.near(token, 0, 1), "off")
    return name if (is_listed or is_object) and name not in _EVERYDAY_WORDS else None


def _rate(request: Request) -> str | None:
    """The throttle for "10 a minute" or "100 per 5 minutes"."""
    unit = next((token for token in request.tokens if token.value_of("time")), None)
    if unit is None:
        return None
    period = [token for token in request.before(unit, 1) if token.kind == "number"]
    counts = new_numbers(request, [token for token in request.tokens if token not in period], set())
    if len(counts) != 1 or unit.value_of("time") == "1" or not all(token.text.isdecimal() for token in counts + period):
        raise UnclearError(note("rate_needed"))
    request.use(*counts, *period)
    minutes = int(unit.value_of("time") or 0) // 60 * (int(period[0].text) if period else 1)
    return f"throttle:{counts[0].text},{minutes}"


def _described(request: Request) -> list[Named]:
    rates = [token for token in request.tokens if "rate" in token.cues]
    if rates and has(request.tokens, "remove"):
        return [Named(rates[0], "throttle")]
    if rates and request.unused("number") and (throttle := _rate(request)):
        return [Named(rates[0], throttle)]
    signed_in = (token for token in request.tokens if "signed_in" in token.cues)
    return [Named(token, "auth") for token in signed_in if has(request.clause_of(token), "only", *VERBS, "should")][:1]


def _holders(request: Request, named: list[Named]) -> list[Addressed]:
    """`throttle:10,5` → `throttle:30,5` needs no route, if only one has the first."""
    if len(named) != 2 or not all(":" in one.middleware for one in named):
        return []
    routes = [route for route in request.graph.routes if named[0].middleware in route.middleware]
    return [Addressed(named[0].token, routes)] if len(routes) == 1 else []


def _methods(request: Request, token: Token) -> set[str]:
    """The HTTP methods that are said of this route: just before it, else in its sentence, else anywhere."""
    leading = request.near(token, 4, 0)[::-1]
    leading = leading[: next((at for at, other in enumerate(leading) if request.subjects(other, "route")), 4)]
    for tokens in (leading, request.sentence_of(token), request.tokens):
        words = (word for word in tokens if word.text.startswith(_METHODS) and not request.is_excluded(word))
        if said := {part for word in words for part in re.split("[-/]", word.text) if part in _METHODS}:
            return said
    return set()


def _routes(request: Request, token: Token) -> list[Route]:
    if family := _family(request, token):
        return family
    routes = [subject.route for subject in request.subjects(token, "route") if subject.route]
    if not routes:
        return []
    everything, said = request.graph.routes, _methods(request, token)
    if token.text.startswith("/") and not token.is_aside:
        # One method next to the address has narrowed it already, and there may be more.
        routes = [
            route for route in everything if said & set(route.methods) and route.uri in {one.uri for one in routes}
        ] or routes
    fitting = [route for route in routes if said & set(route.methods)]
    if said and not fitting and token.kind == "word":  # "the DELETE tags route"
        return [route for route in everything if said & set(route.methods) and token.text in route.uri.split("/")]
    return fitting or routes


def _family(request: Request, token: Token) -> list[Route]:
    """`all /profile routes`, `alle users-routes`, `admin/*`."""
    if has([token, *request.near(token, 1, 1)], "resource") and (resource := _resource(request, token)):
        return resource
    is_all = has(request.near(token, 2, 0), "everywhere") and has([token, *request.near(token, 0, 1)], "route")
    start = re.sub(r"-routes$|-Routen$|[./]?\*$", "", token.text).strip("/")
    if not (start and (is_all or token.text.endswith("*"))):
        return []
    routes = request.graph.routes
    by_name = [route for route in routes if f"{route.name}.".startswith(f"{start}.") and "/" not in token.text]
    return by_name or [route for route in routes if f"{route.uri}/".startswith(f"{start}/")]


def _resource(request: Request, token: Token) -> list[Route]:
    """`the users resource`, or of several with that name `the admin users resource`."""
    name = re.sub(r"(?i)-res?source$", "", token.text)
    routes = [one for one in request.graph.routes if f".{one.name}".endswith(f".{name}.{one.resource_method}")]
    said = [word.text for word in request.near(token, 1, 0) if not request.is_filler(word)]
    return [one for one in routes if said and said[0] in f"{one.name}".split(".")] or routes


def _is_aside(request: Request, token: Token) -> bool:
    """Named to be left alone, or as an example."""
    return request.is_excluded(token) or has(request.near(token, 4, 0), "like")


def _is_removal(request: Request, token: Token) -> bool:
    if has(request.near(token, 0, 2), "off"):  # "take auth off the route"
        return True
    clause = request.clause_of(token)
    if has(clause, "not") and has(clause, "should", "touch") and not has(clause, *VERBS, "without"):
        return True  # "it should not have auth any more"
    for tokens in (clause, request.sentence_of(token), request.tokens):
        if has(tokens, "remove", "add", "change"):
            verbs = [other for other in tokens if other.cues & {"remove", "add"}]
            return bool(verbs) and "remove" in min(verbs, key=lambda other: abs(other.at - token.at)).cues
    return False


def _changes(request: Request, route: Route, named: list[Named]) -> list[SetMiddleware]:
    """What would change on this route; nothing if it is already as asked."""
    held = {spelling for name in route.active_middleware for spelling in (name, name.partition(":")[0])}
    fresh = [name for _, name in named if name not in held]
    changes: list[SetMiddleware] = []
    for token, name in named:
        is_removal = _is_removal(request, token)
        if name in fresh:
            is_spelt_out = any(other.startswith(name + ":") for _, other in named)
            changes += [] if is_removal or is_spelt_out else [SetMiddleware(route.label, name)]
            continue
        is_replaced = has(request.near(token, 3, 0), "instead") or has(request.clause_of(token), "replacing")
        is_new_limit = (
            all(one.startswith("throttle") for one in (name, *fresh[:1])) and fresh
        )  # it takes the old one's place
        if (is_removal or (is_replaced and fresh)) and not is_new_limit and not request.is_excluded(token):
            changes.append(SetMiddleware(route.label, name, remove=True))
    return list(dict.fromkeys(changes))
