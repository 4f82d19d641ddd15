"""Put a throttle or a login on the route that is described in words."""

from collections.abc import Iterator

from bot.core.notes import note
from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate
from bot.intent.finders.middleware import named_middleware
from bot.intent.request import Request
from bot.intent.routes import routes_named
from bot.intent.words import Token
from bot.operations import SetMiddleware


def candidates(request: Request) -> Iterator[Candidate]:
    if request.wants("remove", "raise") or any(routes_named(request, token) for token in request.tokens):
        return  # the finder of middleware has the routes that are named
    for middleware, tokens in _asked(request)[-1:]:
        name = middleware.partition(":")[0]
        is_sent = request.wants("sending", "attempts")
        rows = [
            (route, Target(route.path, route.place.start, route.uri, route.action, route.name or "", False), start)
            for route in request.graph.routes
            for start in [float(is_sent and "GET" not in route.methods)]
        ]
        for hit in Aim(request, set(tokens)).best(rows):
            route = hit.item
            address = route.label
            yield Candidate(
                kind="described route",
                operations=[SetMiddleware(address, middleware)],
                value=tokens[0],
                slots=frozenset(tokens),
                features={
                    **hit.features,
                    "described route: only shows the form": is_sent and "GET" in route.methods,
                    "described route: has one already": any(one.startswith(name) for one in route.middleware),
                    "described route: a route is spoken of": request.wants("route", "sending", "rate"),
                },
                label=note("option_member", name=address, place=route.place),
                question=note("spot_ambiguous"),
                names=[route.uri, route.name or ""],
                cues=("add",),
                terms=hit.terms,
                is_described=True,
            )


def _asked(request: Request) -> list[tuple[str, list[Token]]]:
    """Each middleware that the request names, or gives as a rate, with the tokens that say so."""
    named = [
        (one.middleware, [one.token, *one.used])
        for one in named_middleware(request)
        if one.middleware == "auth" or one.middleware.startswith("throttle:")
    ]
    rates = [
        (f"throttle:{amount.value:.0f},{amount.period // 60:.0f}", [amount.token, *amount.tokens])
        for amount in request.amounts
        if amount.period and not amount.period % 60 and request.wants("rate")
    ]
    return named + rates
