"""The route table, and finding the route behind a URL."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from bot.core.notes import Place
from bot.laravel.values import GAP
from bot.source.program import Code

_PARAMETER = re.compile(r"(/?)\{(\w+)(\??)\}")


@dataclass(eq=False)
class Route:
    methods: list[str]
    uri: str
    action: str
    path: str
    declaration: Code  # the whole chain of calls that declares it
    names: list[str] = field(default_factory=list)  # the parts of its name, from the outermost group inward
    middleware: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    group_name: str = ""  # the start of its name that its groups give it
    domain: str = ""
    wheres: dict[str, str] = field(default_factory=dict)
    renders: tuple[str, str] | None = None  # the kind and name of what Route::view and its like show
    resource_method: str = ""
    handler: Place | None = None  # the lines of its closure

    @property
    def name(self) -> str | None:
        return "".join(self.names) or None

    @property
    def place(self) -> Place:
        return Place(self.path, self.declaration.line, self.declaration.line)

    @property
    def label(self) -> str:
        return f"{'|'.join(self.methods)} /{self.uri.lstrip('/')}".replace(GAP, "…")

    @property
    def is_resolved(self) -> bool:
        return GAP not in f"{self.uri}{self.action}{self.name}{self.methods}"

    @property
    def active_middleware(self) -> list[str]:
        return [name for name in dict.fromkeys(self.middleware) if name not in self.excluded]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern, at, uri = "", 0, "/" + self.uri.strip("/")
        for parameter in _PARAMETER.finditer(uri):
            slash, name, optional = parameter.groups()
            segment = slash + _segment(self.wheres.get(name, ""))
            pattern += re.escape(uri[at : parameter.start()]) + (f"(?:{segment})?" if optional else segment)
            at = parameter.end()
        return re.compile((pattern + re.escape(uri[at:])).replace(GAP, "[^/]+").rstrip("/") + "/?")

    def matches(self, url_path: str) -> bool:
        if self.uri == GAP:  # it could be any address, but most likely it is the route's name
            return url_path.strip("/") == self.name
        return bool(self._pattern.fullmatch(url_path))

    @property
    def is_catch_all(self) -> bool:
        return self.uri not in ("/", GAP) and not _PARAMETER.sub("", self.uri).strip("/" + GAP)


def _segment(where: str) -> str:
    """What a parameter matches. A repository's own pattern is never run: it could take for ever."""
    if re.fullmatch(r"\^?(\[0-9\]|\\d)[+*]\$?", where):
        return r"(?:\d+|\{\w+\})"
    if re.fullmatch(r"\(?\w+(\|\w+)+\)?", where):
        return rf"(?:{where.strip('()')}|\{{\w+\}})"
    return ".*" if re.search(r"\.[*+]", where) else "[^/]+"


def url_path(url: str) -> str:
    path = re.sub(r"^(?:\w+:)?//[^/]*|[?#].*", "", re.sub(r"\{(\w+)[:?][^}]*\}", r"{\1}", url))
    return "/" + unquote(path).removeprefix("/index.php").strip("/")


def match_url(routes: list[Route], url: str, method: str = "") -> list[Route]:
    """The route that Laravel would pick, for each method that the address has; GET comes first."""
    segments = url_path(url)[:500].split("/")[1:]
    candidates = [route for route in routes if not method or method in route.methods]
    fallback: list[Route] = []
    # An application may be served from a folder, or under a language.
    for skipped in range(min(3, len(segments))):
        path = "/" + "/".join(segments[skipped:])
        literal = [route for route in candidates if "/" + route.uri.strip("/") == path]
        chosen: dict[str, Route] = {}
        for route in literal if "{" in path and literal else candidates:
            if route.matches(path):
                held = chosen.setdefault(route.methods[0], route)
                chosen[route.methods[0]] = route if held.is_catch_all and not route.is_catch_all else held
        found = sorted(chosen.values(), key=lambda route: route.methods[0] != "GET")
        if specific := [route for route in found if not route.is_catch_all]:
            return specific
        fallback = fallback or [route for route in found if "fallback" not in route.uri]
        if fallback:
            break
    return fallback
