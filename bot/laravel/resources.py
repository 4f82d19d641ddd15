"""The routes that `Route::resource` and `Auth::routes` stand for."""

import re
from collections.abc import Iterator
from typing import Any

import inflection

from bot.laravel.values import Call, listed, text

_VERBS = {
    "index": ["GET"],
    "create": ["GET"],
    "store": ["POST"],
    "show": ["GET"],
    "edit": ["GET"],
    "update": ["PUT", "PATCH"],
    "destroy": ["DELETE"],
}
# Where Laravel's inflector and the inflection package disagree.
_SINGULARS = {
    r"(data|sms)$": r"\1",
    r"(bonus|virus|campus)es$": r"\1",
    r"(cache|cookie|drive|wave|curve)s$": r"\1",
    r"criteria$": "criterion",
    r"leaves$": "leaf",
}


def _singular(word: str) -> str:
    special = (re.sub(ending, singular, word) for ending, singular in _SINGULARS.items() if re.search(ending, word))
    return next(special, inflection.singularize(word))


def resource_routes(
    kind: str, name: str, options: dict[str, Any], chain: list[Call], words: dict[str, str]
) -> Iterator[tuple[str, list[str], str, list[str]]]:
    """Each route's controller method, verbs, URI and the parts of its name."""
    options = _with_chain(options, chain)
    is_singleton = "ingleton" in kind
    methods = ["show", "edit", "update"] if is_singleton else list(_VERBS)
    methods += (
        ["create", "store", "destroy"]
        if options.get("creatable")
        else ["destroy"]
        if options.get("destroyable")
        else []
    )
    only = listed(options.get("only")) or [
        m for m in methods if not (kind.startswith("api") and m in ("create", "edit"))
    ]
    prefix, _, resource = name.rpartition("/")

    def parameter(segment: str) -> str:
        given = options["parameters"].get(segment) or _singular(segment)
        return "{" + text(given).replace("-", "_") + "}"

    for method in (m for m in _VERBS if m in methods and m in only and m not in listed(options.get("except"))):
        is_member = method not in ("index", "create", "store")
        segments = resource.split(".")[-1:] if options.get("shallow") and is_member else resource.split(".")
        uri = [prefix, *(f"{parent}/{parameter(parent)}" for parent in segments[:-1]), segments[-1]]
        uri += [parameter(segments[-1])] if is_member and not is_singleton else []
        uri += [words[method]] if method in words else []
        names = options.get("names")
        if isinstance(names, dict) and method in names:
            parts = [text(names[method])]
        else:
            base = names if isinstance(names, str) else ".".join(segments)
            parts = [*([text(options["as"]) + "."] if options.get("as") else []), base, "." * bool(base) + method]
        yield method, _VERBS[method], "/".join(filter(None, uri)), parts


def _with_chain(options: dict[str, Any], chain: list[Call]) -> dict[str, Any]:
    options = dict(options)
    for call in chain:
        if call.name in ("only", "except"):
            options[call.name] = dict(enumerate(listed(*call.arguments)))
        elif call.name in ("names", "parameters", "shallow", "creatable", "destroyable"):
            options[call.name] = call.argument(0, default=True)
        elif call.name in ("name", "parameter"):
            held = options.get(call.name + "s")
            options[call.name + "s"] = (held if isinstance(held, dict) else {}) | {call.argument(0): call.argument(1)}
    if not isinstance(options.get("parameters"), dict):
        options["parameters"] = {}
    return options


_AUTH_ROUTES = {
    "login": [("get", "login", "Login@showLoginForm", "login"), ("post", "login", "Login@login", "")],
    "logout": [("post", "logout", "Login@logout", "logout")],
    "register": [
        ("get", "register", "Register@showRegistrationForm", "register"),
        ("post", "register", "Register@register", ""),
    ],
    "reset": [
        ("get", "password/reset", "ForgotPassword@showLinkRequestForm", "password.request"),
        ("post", "password/email", "ForgotPassword@sendResetLinkEmail", "password.email"),
        ("get", "password/reset/{token}", "ResetPassword@showResetForm", "password.reset"),
        ("post", "password/reset", "ResetPassword@reset", "password.update"),
    ],
    "confirm": [
        ("get", "password/confirm", "ConfirmPassword@showConfirmForm", "password.confirm"),
        ("post", "password/confirm", "ConfirmPassword@confirm", ""),
    ],
    "verify": [
        ("get", "email/verify", "Verification@show", "verification.notice"),
        ("get", "email/verify/{id}/{hash}", "Verification@verify", "verification.verify"),
        ("post", "email/resend", "Verification@resend", "verification.resend"),
    ],
}


def auth_routes(options: dict[str, Any], has_confirmation: bool) -> Iterator[tuple[str, str, str, str]]:
    """Each route's verb, URI, action and name."""
    defaults = {"verify": False, "confirm": has_confirmation}
    for feature, routes in _AUTH_ROUTES.items():
        if options.get(feature, defaults.get(feature, True)):
            yield from ((verb, uri, action.replace("@", "Controller@"), name) for verb, uri, action, name in routes)
