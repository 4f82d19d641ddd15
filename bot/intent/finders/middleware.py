"""Put this middleware on that route, or take it off."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bot.core.notes import Note, note
from bot.intent.candidates import Candidate
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.routes import routes_named, stands_for_all
from bot.intent.words import VERBS, Token, has
from bot.laravel.routes import Route
from bot.operations import Operation, SetMiddleware
from bot.operations.set_middleware import known_middleware

_EVERYDAY_WORDS = ("can", "api", "web")  # middleware, but only when the request says so


class Named(NamedTuple):
    token: Token
    middleware: str
    used: tuple[Token, ...] = ()


class Addressed(NamedTuple):
    token: Token
    routes: list[Route]


def candidates(request: Request) -> Iterator[Candidate]:
    named = named_middleware(request)
    taken = {one.token for one in named}
    addressed = [
        Addressed(token, routes)
        for token in request.tokens
        if token not in taken and (routes := routes_named(request, token))
    ]
    named = named or (_described(request) if addressed else [])
    addressed = addressed or _holders(request, named)
    wanted = [
        one for one in addressed if one.token not in request.spared and not has(request.before(one.token, 4), "like")
    ]
    named = [one for one in named if one.token not in request.spared or _is_removal(request, one.token)]
    if named and (not wanted or any(has(request.around(one.token, 4), "group") for one in wanted)):
        if request.wants("middleware", "route") or wanted:
            yield _candidate(request, named, wanted, [], note("route_needed", name=named[0].middleware))
        return
    spared = {route for one in addressed if one not in wanted for route in one.routes}
    for own_named, own_addressed in _paired(request, named, wanted) if named else ():
        yield from _for_routes(
            request, own_named, own_addressed, spared, [one.token for one in addressed if one not in wanted]
        )


def named_middleware(request: Request) -> list[Named]:
    named: list[Named] = []
    for token in request.tokens:
        gap = request.between(named[-1].token, token) if named and token.at - named[-1].token.at <= 3 else [token]
        is_listed = all(other.has("and", "instead") or other.text == "," for other in gap)
        if token.kind in ("word", "name", "quote") and (name := _middleware(request, token, is_listed)):
            rate = _rate(request, token) if name == "throttle" else None
            named.append(rate or Named(token, name))
    return named


def _middleware(request: Request, token: Token, is_listed: bool) -> str | None:
    """The middleware that the token names. `is_listed` says that it follows another in a list."""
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
    name = name.lower() if name.istitle() and name not in known else name
    if name.partition(":")[0] not in known or " " in name or (":" in name and name in graph.named_routes):
        return None
    around = request.around(token, 2)
    is_called_a_route = has(request.around(token, 1), "route") and bool(request.subjects(token, "route"))
    if has([token, *around], "middleware") and not is_called_a_route:
        return name
    if token.kind != "word" and not request.subjects(token, "route"):
        return name
    is_object = has(request.before(token, 2), "add", "remove", "change", "by", "protect", "missing", "wish", "instead")
    is_object = is_object or has(request.after(token, 1), "off", "remove", "add", "instead") or token.has("rate")
    is_object = is_object or (has(request.clause_of(token), "protect") and has(request.before(token, 2), "to"))
    is_described = any(word.is_content and not request.subjects(word) for word in request.after(token, 1))
    is_meant = is_listed or (is_object and not is_described and not is_called_a_route)
    return name if is_meant and name not in _EVERYDAY_WORDS else None


def _rate(request: Request, token: Token) -> Named | None:
    """The throttle for "10 a minute" or "100 per 5 minutes"."""
    rates = [amount for amount in request.amounts if amount.period and amount.token not in request.spared]
    fresh = [amount for amount in rates if not has(request.before(amount.token, 2), "old", "instead")] or rates
    if not fresh:
        return None
    rate = fresh[-1]
    if rate.period % 60 or not rate.value.is_integer():
        return Named(token, "throttle:?", (rate.token, *rate.tokens))
    used = tuple(word for amount in rates for word in (amount.token, *amount.tokens))
    return Named(token, f"throttle:{rate.value:.0f},{rate.period // 60:.0f}", used)


def _described(request: Request) -> list[Named]:
    """`rate limit it to 5 a minute`, `only for signed-in users`."""
    for token in request.tokens:
        if token.has("rate") and request.wants("remove"):
            return [Named(token, "throttle")]
        is_rate = token.has("rate") or any(amount.period and amount.token is token for amount in request.amounts)
        if is_rate and (rate := _rate(request, token)):
            return [rate]
        if token.has("signed_in") and has(request.clause_of(token), "only", "wish", *VERBS):
            return [Named(token, "auth", tuple(request.around(token, 3)))]
    return []


def _holders(request: Request, named: list[Named]) -> list[Addressed]:
    """`throttle:10,5` → `throttle:30,5` needs no route, if only one has the first."""
    if len(named) != 2 or not all(":" in one.middleware for one in named):
        return []
    routes = [route for route in request.graph.routes if named[0].middleware in route.middleware]
    return [Addressed(named[0].token, routes)] if len(routes) == 1 else []


def _paired(
    request: Request, named: list[Named], addressed: list[Addressed]
) -> list[tuple[list[Named], list[Addressed]]]:
    """Which middleware goes with which routes: "A on x and B on y" names them in turns."""
    ordering = {one.token.sentence for one in named if has(request.sentence_of(one.token), *VERBS, "wish", "please")}
    pairs = []
    for sentence in sorted(ordering):
        own = [one for one in named if one.token.sentence == sentence]
        routes = [one for one in addressed if one.token.sentence == sentence]
        in_order: list[Named | Addressed] = sorted([*own, *routes], key=lambda one: one[0].at)
        runs = [list(run) for _, run in groupby(in_order, type)]
        turns = [first + second for first, second in zip(runs[::2], runs[1::2], strict=False)]
        for turn in turns if len(runs) % 2 == 0 else [in_order]:
            pairs.append(([one for one in own if one in turn], [one for one in routes if one in turn] or addressed))
    return pairs or [(named, addressed)]


def _for_routes(
    request: Request, named: list[Named], addressed: list[Addressed], spared: set[Route], aside: list[Token]
) -> Iterator[Candidate]:
    """One candidate for all that is addressed, or one for each route where an address has several."""
    if any(one.middleware == "throttle:?" for one in named):
        yield _candidate(request, named, addressed, [], note("rate_needed"))
        return
    if (
        len(addressed) == 2
        and has(request.clause_of(named[0].token), "move")
        and has(request.before(addressed[0].token, 3), "old")
    ):
        yield _candidate(
            request, named, addressed, _moved(addressed[0].routes[0], addressed[1].routes[0], named[0].middleware)
        )
        return
    sure: list[Operation] = []
    alternatives: list[list[SetMiddleware]] = []
    for one in addressed:
        routes = [route for route in one.routes if route not in spared] or one.routes
        if routes[0].resource_method and len(routes) > 1 and routes == request.graph.declared_with(routes[0]):
            sure += [
                SetMiddleware(change.route, change.middleware, change.remove, whole_resource=True)
                for change in changes(request, routes[0], named)
            ]
            continue
        needed = [found for route in routes if (found := changes(request, route, named))]
        if len(needed) > 1 and not stands_for_all(request, one.token, routes):
            alternatives += needed
        else:
            sure += [change for found in needed for change in found]
    if not (sure or alternatives):  # all is as asked already, and the operation itself says so
        sure = [SetMiddleware(addressed[0].routes[0].label, named[0].middleware, _is_removal(request, named[0].token))]
    for alternative in alternatives or [[]]:
        yield _candidate(request, named, addressed, list(dict.fromkeys([*alternative, *sure])), aside=aside)


def _moved(source: Route, target: Route, name: str) -> list[Operation]:
    whole = next((given for given in source.active_middleware if given.partition(":")[0] == name), name)
    return [SetMiddleware(source.label, name, remove=True), SetMiddleware(target.label, str(whole))]


def changes(request: Request, route: Route, named: list[Named]) -> list[SetMiddleware]:
    """What would change on this route; nothing if it is already as asked."""
    held = {spelling for name in route.active_middleware for spelling in (name, name.partition(":")[0])}
    fresh = [one.middleware for one in named if one.middleware not in held]
    found = []
    for token, name, _ in named:
        is_removal = _is_removal(request, token)
        is_spelt_out_elsewhere = any(other.middleware.startswith(name + ":") for other in named)
        is_replaced = has(request.before(token, 3), "instead") or (
            has(request.before(token, 3), "change") and has(request.after(token, 6), "to")
        )
        gives_way_to_new_limit = name.startswith("throttle") and any(one.startswith("throttle") for one in fresh)
        if name in fresh and not (is_removal or is_spelt_out_elsewhere):
            found.append(SetMiddleware(route.label, name))
        elif name not in fresh and (is_removal or (is_replaced and fresh)) and not gives_way_to_new_limit:
            found.append(SetMiddleware(route.label, name, remove=True))
    return list(dict.fromkeys(found))


def _denial(request: Request, token: Token) -> list[Token]:
    """The "not" of `it should not have auth any more`, which orders a removal."""
    clause = request.clause_of(token)
    is_state = has(clause, "wish", "anymore") and not has(clause, "remove", "add", "change", "without", "protect")
    return [word for word in clause if word.has("not")] if is_state else []


def _is_removal(request: Request, token: Token) -> bool:
    if has(request.after(token, 4 if request.language == "en" else 8), "off") or _denial(request, token):
        return True
    for tokens in (request.clause_of(token), request.sentence_of(token), request.tokens):
        verbs = [other for other in tokens if other.has("remove", "add", "protect") and other not in request.spared]
        verbs = [
            verb for verb in verbs if verb.sentence == token.sentence or not has(request.sentence_of(token), "wish")
        ]
        if verbs or has(tokens, "change"):
            return bool(verbs) and min(verbs, key=lambda other: abs(other.at - token.at)).has("remove")
    return False


def _candidate(
    request: Request,
    named: list[Named],
    addressed: list[Addressed],
    operations: list[Operation],
    doubt: Note | None = None,
    aside: list[Token] | None = None,
) -> Candidate:
    value = named[-1].token
    tokens = [one.token for one in named] + [one.token for one in addressed]
    routes = [route for one in addressed for route in one.routes]
    first = next((operation.route for operation in operations if isinstance(operation, SetMiddleware)), "")
    methods = [token for token in request.tokens if token.text.isupper() and token.text[:3] in "GET POS PUT PAT DEL"]
    used = [*(token for one in named for token in (*one.used, *_denial(request, one.token))), *methods, *(aside or ())]
    return Candidate(
        kind="middleware",
        operations=operations,
        value=value,
        slots=frozenset(token for token in tokens if token.sentence == value.sentence),
        features={
            "middleware: is said": request.wants("middleware"),
            "middleware: is a plain word": all(one.token.kind == "word" for one in named),
            "middleware: route is in the sentence": any(one.token.sentence == value.sentence for one in addressed),
            "middleware: is missing": has(request.clause_of(value), "missing"),
            "middleware: no route": not addressed,
        },
        label=note("option_route", name=first),
        question=note("name_ambiguous", name=addressed[0].token.text if addressed else value.text),
        names=[first, *first.partition(" ")[0].split("|")],
        used=frozenset((*used, *(one.token for one in addressed))),
        cues=("add", "remove"),
        terms=terms_in(*(f"{route.uri} {route.name} {route.action}" for route in routes), "request attempt tries"),
        doubt=doubt,
    )
