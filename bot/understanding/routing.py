"""Reading "put this middleware on that route"."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.edits.middleware import known_middleware
from bot.edits.operations import Operation, SetMiddleware
from bot.laravel.routes import Route
from bot.understanding.numbers import new_numbers
from bot.understanding.request import VERBS, Choice, Request, Token, UnclearError, has

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def read_middleware(request: Request) -> Iterator[list[Operation]]:
    if not has(request.tokens, *VERBS, "should", "middleware", "arrow"):
        return
    named = [
        (token, name) for token in request.unused("name", "quote", "word") if (name := _middleware(request, token))
    ]
    addressed = [
        (token, routes)
        for token in request.unused("name", "quote", "word", "url")
        if all(token is not other for other, _ in named) and (routes := _routes(request, token))
    ]
    named = named or (_described(request) if addressed else [])
    if not named or not (addressed or has(request.tokens, "middleware", "route")):
        if addressed and has(request.tokens, "middleware") and not has(request.tokens, "rename"):
            raise UnclearError(note("middleware_needed"))
        return
    request.use(*(token for token, _ in named[:1]))
    addressed = [
        one for one in addressed if not request.is_excluded(one[0]) and not _is_example(request, one[0])
    ] or addressed
    ordered = [
        one
        for one in addressed
        if any(token.sentence == one[0].sentence for token, _ in named)
        and has(request.sentence_of(one[0]), *VERBS, "should")
    ]
    request.use(*(token for token, _ in named + addressed))
    if not addressed:
        raise UnclearError(note("route_needed", name=named[0][1]))
    for token, routes in ordered or addressed:
        own = [one for one in named if one[0].sentence == token.sentence] if ordered else named
        choices = [
            Choice(note("option_route", name=route.label), [route.label, *route.methods], changes)
            for route in routes
            if (changes := _changes(request, route, own))
        ]
        if len(choices) > 1 and not has(request.tokens, "everywhere"):
            request.doubts.append(UnclearError(note("name_ambiguous", name=token.text), choices=choices))
            continue
        yield [operation for choice in choices for operation in choice.operations] or [
            SetMiddleware(routes[0].label, own[0][1], _is_removal(request, own[0][0]))
        ]


def _middleware(request: Request, token: Token) -> str | None:
    name = re.sub(r"::class$|^(->)?middleware\(['\"]|['\"]\)$", "", token.text)
    classes = [
        defined.name for path, defined in request.graph.symbols.classes(name.lstrip("\\")) if "Middleware" in path
    ]
    if classes:
        aliases = [alias for alias, target in request.graph.middleware_aliases.items() if target == classes[0]]
        is_used_by_class = any(classes[0] in route.middleware for route in request.graph.routes)
        return aliases[0] if aliases and not is_used_by_class else classes[0]
    name = re.sub(r"-?middleware$", "", name, flags=re.IGNORECASE)
    is_announced = has([token, *request.near(token, 1, 1)], "middleware")
    if (
        name.partition(":")[0] not in request.codebase.part("middleware", lambda _: known_middleware(request.graph))
        or " " in name
    ):
        return None
    is_plain = token.kind == "word" or request.subjects(token, "route")
    is_listed = has(request.tokens, "middleware") and has(request.before(token, 1), "and", "to")
    is_object = (
        has(request.near(token, 2, 0), "add", "remove", "change")
        and name not in ("can", "api", "web")
        and not has(request.near(token, 1, 1), "route")
    )
    return (
        name if not is_plain or is_announced or (is_listed and name not in ("can", "api", "web")) or is_object else None
    )


def _described(request: Request) -> list[tuple[Token, str]]:
    rates = [token for token in request.tokens if "rate" in token.cues]
    numbers = new_numbers(request, request.tokens, set())
    if rates and has(request.tokens, "remove"):
        return [(rates[0], "throttle")]
    if rates and len(numbers) == 1 and any(token.value_of("time") == "60" for token in request.after(numbers[0], 4)):
        return [(numbers[0], f"throttle:{numbers[0].text},1")]
    return [
        (token, "auth")
        for token in request.tokens
        if "signed_in" in token.cues and has(request.clause_of(token), "only", *VERBS, "should")
    ][:1]


def _routes(request: Request, token: Token) -> list[Route]:
    routes = [subject.route for subject in request.subjects(token, "route") if subject.route]
    if not routes:
        return []
    said = {
        method
        for word in request.tokens
        if (method := word.text.partition("-")[0]) in _METHODS and not request.is_excluded(word)
    }
    fitting = [route for route in routes if said & set(route.methods)]
    if said and not fitting and token.kind == "word":  # "the DELETE tags route"
        with_method = (route for route in request.graph.routes if said & set(route.methods))
        return [route for route in with_method if token.text in route.uri.split("/")]
    return fitting or routes


def _is_example(request: Request, token: Token) -> bool:
    return any(word.text.lower() in ("zoals", "like", "as", "wie", "net") for word in request.near(token, 4, 0))


def _is_removal(request: Request, token: Token) -> bool:
    for tokens in (request.clause_of(token), request.sentence_of(token), request.tokens):
        if has(tokens, "remove") or has(tokens, "add", "change"):
            verbs = [other for other in tokens if other.cues & {"remove", "add"}]
            return bool(verbs) and "remove" in min(verbs, key=lambda other: abs(other.at - token.at)).cues
    return False


def _changes(request: Request, route: Route, named: list[tuple[Token, str]]) -> list[Operation]:
    """What would change on this route; nothing if it is already as asked."""
    active = route.active_middleware
    fresh = [
        (token, name)
        for token, name in named
        if name not in active and (":" in name or not any(one.startswith(name + ":") for one in active))
    ]
    changes: list[Operation] = []
    for token, name in named:
        if (token, name) in fresh:
            is_spelt_out = any(other.startswith(name + ":") for _, other in named)
            changes += [] if _is_removal(request, token) or is_spelt_out else [SetMiddleware(route.label, name)]
        elif not (fresh and all(one.startswith("throttle") for one in (name, fresh[0][1]))) and not request.is_excluded(
            token
        ):
            is_replaced = fresh and (
                has(request.near(token, 3, 0), "instead")
                or any(
                    word.text.lower().startswith(("vervang", "replace", "ersetz", "swap"))
                    for word in request.clause_of(token)
                )
            )
            changes += (
                [SetMiddleware(route.label, name, remove=True)] if _is_removal(request, token) or is_replaced else []
            )
    return list(dict.fromkeys(changes))
