"""The routes that a token of a request names: by address, by name, as a resource or as a family."""

import re

from bot.intent.request import Request
from bot.intent.words import Token, has
from bot.laravel.routes import Route

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def routes_named(request: Request, token: Token) -> list[Route]:
    if token.kind in ("mark", "number") or token.is_filler:
        return []
    if family := _resource(request, token) or _family(request, token):
        return family
    routes = [subject.route for subject in request.subjects(token, "route") if subject.route]
    if not routes:
        return _handled_by(request, token)
    everything, said = request.graph.routes, _methods(request, token)
    if token.text.startswith("/") and not token.is_aside:
        # One method next to the address has narrowed it already, and there may be more.
        addresses = {route.uri for route in routes}
        routes = [route for route in everything if said & set(route.methods) and route.uri in addresses] or routes
    fitting = [route for route in routes if said & set(route.methods)]
    if said and not fitting and token.kind == "word":  # "the DELETE tags route"
        return [route for route in everything if said & set(route.methods) and token.text in route.uri.split("/")]
    return fitting or routes


def stands_for_all(request: Request, token: Token, routes: list[Route]) -> bool:
    """Whether the request means each of the token's routes, and not one of them."""
    is_each_named = len(_methods(request, token)) >= len(routes)
    return is_each_named or token.text.endswith("*") or request.wants("every", "everywhere")


def _methods(request: Request, token: Token) -> set[str]:
    """The HTTP methods that are said of this route: just before it, else in its sentence, else anywhere."""
    leading = request.before(token, 4)[::-1]
    leading = leading[: next((at for at, other in enumerate(leading) if request.subjects(other, "route")), 4)]
    for tokens in (leading, request.sentence_of(token), request.tokens):
        words = (word for word in tokens if word.text.startswith(_METHODS) and word not in request.spared)
        if said := {part for word in words for part in re.split("[-/ ]", word.text) if part in _METHODS}:
            return said
    return set()


def _handled_by(request: Request, token: Token) -> list[Route]:
    """`PostController@store`."""
    action = re.sub(r"::|->", "@", token.text)
    return (
        [route for route in request.graph.routes if f"\\{route.action}".endswith(f"\\{action}")]
        if "@" in action
        else []
    )


def _family(request: Request, token: Token) -> list[Route]:
    """`all /profile routes`, `alle users-routes`, `admin/*`."""
    is_all = has(request.before(token, 2), "every") and has([token, *request.after(token, 1)], "route")
    start = re.sub(r"-routes$|-Routen$|[./]?\*$", "", token.text).strip("/")
    if not (start and (is_all or token.text.endswith("*"))):
        return []
    routes = request.graph.routes
    by_name = [route for route in routes if f"{route.name}.".startswith(f"{start}.") and "/" not in token.text]
    return by_name or [route for route in routes if f"{route.uri}/".startswith(f"{start}/")]


def _resource(request: Request, token: Token) -> list[Route]:
    """`the users resource`, or of several with that name `the admin users resource`."""
    if not has([token, *request.around(token, 1)], "resource"):
        return []
    name = re.sub(r"(?i)-res?source$", "", token.text)
    routes = [one for one in request.graph.routes if f".{one.name}".endswith(f".{name}.{one.resource_method}")]
    actions = {
        word.text
        for word in request.sentence_of(token)
        if (word not in request.spared and word.is_content) or word.is_code
    }
    actions |= {word.text for word in request.sentence_of(token) if has(request.before(word, 3), "only")}
    routes = [route for route in routes if route.resource_method in actions] or routes
    said = [word.text for word in request.before(token, 1) if not word.is_filler]
    return [one for one in routes if said and said[0] in f"{one.name}".split(".")] or routes
