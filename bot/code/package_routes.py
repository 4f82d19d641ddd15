"""The pages that Filament, Folio and Fortify add. No route file lists them."""

import re
from collections.abc import Iterator

import inflection

from bot.code.classes import Known
from bot.code.filament import is_resource
from bot.code.model import CodeModel
from bot.core.notes import Place
from bot.laravel.routes import Route
from bot.source.php_syntax import short
from bot.source.program import Code

# The address, its name, the call that sets its view, and the application's class that acts on its form.
_FORTIFY = (
    ("login", "login", "loginView", ""),
    ("register", "register", "registerView", "CreateNewUser"),
    ("forgot-password", "password.request", "requestPasswordResetLinkView", ""),
    ("reset-password/{token}", "password.reset", "resetPasswordView", "ResetUserPassword"),
    ("email/verify", "verification.notice", "verifyEmailView", ""),
    ("user/confirm-password", "password.confirm", "confirmPasswordView", ""),
    ("two-factor-challenge", "two-factor.login", "twoFactorChallengeView", ""),
    ("user/profile-information", "user-profile-information.update", "", "UpdateUserProfileInformation"),
    ("user/password", "user-password.update", "", "UpdateUserPassword"),
)


def package_routes(model: CodeModel) -> list[Route]:
    packages = model.graph.application.packages
    finders = {"filament/filament": _filament, "laravel/folio": _folio, "laravel/fortify": _fortify}
    return [route for package, finder in finders.items() if package in packages for route in finder(model)]


def _route(method: str, uri: str, name: str, action: str, place: Place) -> Route:
    uri = "/".join(filter(None, uri.split("/"))) or "/"
    return Route([method], uri, action, place.path, Code("", "", [], 0, 0, place.start), [name], handler=place)


def _kebab(name: str) -> str:
    return inflection.dasherize(inflection.underscore(name))


def _filament(model: CodeModel) -> Iterator[Route]:
    classes, registrations = model.classes, model.registrations
    prefixes = {one.path: one.call.argument(0).text for one in registrations.calls("panel", "path")}
    paths = [
        path for path in classes.paths if "Filament/" in path and (path.endswith("Resource.php") or "/Pages/" in path)
    ]
    classes.load(paths)
    for known in (known for path in paths for known in classes.declared_in(path)):
        prefix = _panel_of(model, known, prefixes)
        cluster = classes.value_of(known.name, "cluster").class_name
        if cluster:
            prefix += "/" + (classes.value_of(cluster, "slug").text or _kebab(short(cluster).removesuffix("Cluster")))
        slug = classes.value_of(known.name, "slug").text
        if is_resource(known) and (pages := known.info.methods.get("getpages")):
            for _, page in (entry for node in classes.code_of(pages).walk() for entry in node.entries):
                if page.kind == "static":
                    uri = f"{prefix}/{slug or _slug_of_resource(known.name)}/{page.argument(0).text}"
                    yield _route("GET", uri, "", known.name, Place(known.path, page.line, page.line))
        elif "Resource" not in known.path and any("Filament\\Pages\\" in name for name in known.info.parents):
            is_home = known.label == "Dashboard"
            yield _route(
                "GET", f"{prefix}/{slug or ('' if is_home else _kebab(known.label))}", "", known.name, known.place
            )


def _panel_of(model: CodeModel, known: Known, prefixes: dict[str, str]) -> str:
    """The path of the panel that discovers a class."""
    for discovery in model.registrations.calls("panel", "discoverResources", "discoverPages", "discoverClusters"):
        if known.name.startswith(discovery.call.argument(1, "for").text or "?"):
            return prefixes.get(discovery.path, "")
    return next(iter(prefixes.values()), "admin")


def _slug_of_resource(name: str) -> str:
    *folders, own = name.rpartition("\\Resources\\")[2].split("\\")
    plural = inflection.pluralize(own.removesuffix("Resource"))
    return "/".join(map(_kebab, folders if folders[-1:] == [plural] else [*folders, plural]))


def _folio(model: CodeModel) -> Iterator[Route]:
    folder = model.classes.root + "resources/views/pages/"
    for path in (path for path in model.classes.paths if path.startswith(folder)):
        uri = re.sub(r"(^|/)index$", "", path.removeprefix(folder).removesuffix(".blade.php"))
        uri = re.sub(r"\[\.*(?:[^\]]*\W)?(\w+)\]", lambda found: f"{{{found[1].lower()}}}", uri)
        name = re.search(rb"""(?m)^\s*name\(['"]([\w.-]+)""", model.graph.snapshot.read(path) or b"")
        route = _route("GET", uri, name[1].decode() if name else "", "Folio", Place(path, 1, 1))
        route.handler = Place(path)
        yield route


def _fortify(model: CodeModel) -> Iterator[Route]:
    for uri, name, view_call, action in _FORTIFY:
        for shown in model.registrations.calls("fortify", view_call)[:1]:
            last_line = max(node.line for node in shown.call.walk())
            yield _route("GET", uri, name, "Fortify", Place(shown.path, shown.call.line, last_line))
        for known in model.classes.named(action)[:1] if action else ():
            method, address = ("POST", uri.partition("/{")[0]) if view_call else ("PUT", uri)
            yield _route(method, address, "" if view_call else name, known.name, known.place)
