"""The things that a request names and the repository confirms."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from bot.core.notes import Place
from bot.laravel.graph import Graph
from bot.laravel.routes import Route, match_url
from bot.laravel.symbols import Use
from bot.retrieval.mentions import Mention
from bot.source.facts import Ref
from bot.source.selection import is_generated, locale_of

_METHOD = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)\b[^\n]{0,12}$")
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?=/)|localhost(?::\d+)?(?=/)")
_CLASS_AND_METHOD = re.compile(r"\\?([A-Za-z_][\w\\]*?)(?:(?:::|@|->|\.)(\w+))?(?:\(\))?")


class Subject(NamedTuple):
    kind: str  # route, file, view, key, config, env, class, table or middleware
    name: str
    places: list[Place]  # where it is defined
    route: Route | None = None


def _plain(path: str) -> str:
    return normalize("NFC", path).lower()


class Subjects:
    def __init__(self, graph: Graph, package_routes: Callable[[], list[Route]]) -> None:
        self._graph, self._package_routes = graph, package_routes
        self._key_uses: dict[str, list[Use]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._graph.snapshot.sources:
            found.setdefault(_plain(path).rpartition("/")[2].partition(".")[0], []).append(path)
        return found

    def files(self, written: str) -> list[str]:
        """The files that a path can mean: whole or its end, with or without extension, or as a server has it."""
        written = "/" + written.replace("\\", "/").removeprefix("./").lstrip("/").lower()
        candidates = self._by_name.get(written.rpartition("/")[2].partition(".")[0], [])
        from_strict_to_loose: tuple[Callable[[str], bool], ...] = (
            lambda path: path == written,
            lambda path: path.endswith(written) or re.sub(r"(\.blade)?\.\w+$", "", path).endswith(written),
            lambda path: path.endswith((written.replace(".php", ".blade.php"), written + ".php")),
            lambda path: written.endswith(path) and not is_generated(written.removesuffix(path) + "/"),
        )
        for matches in from_strict_to_loose:
            if found := [path for path in candidates if matches("/" + _plain(path))]:
                return found
        return []

    def named(self, mention: Mention, request: str) -> list[Subject]:
        if mention.kind not in ("url", "name", "word", "quote") or not 1 < len(mention.text) < 500:
            return []
        name = mention.text.strip()
        method = _METHOD.search(request, max(mention.start - 20, 0), mention.start)
        if verb := re.match(r"(GET|POST|PUT|PATCH|DELETE) +(?=\S+$)", name):
            method, name = verb, name[verb.end() :]
        if " " in name:
            return []
        # An ordinary word is a name only when it is written as one.
        if mention.kind == "word" and not re.search(r"[a-z][A-Z]", name):
            return []
        return list(self.meanings(name, method[1] if method else ""))

    def meanings(self, name: str, method: str = "") -> Iterator[Subject]:
        graph, symbols = self._graph, self._graph.symbols
        host = _HOST.match(name)
        is_address = "://" in name or bool(host)
        files = self.files(name) if not is_address and re.search(r"\w[./_-]\w|[a-z][A-Z]", name) else []
        is_known = files or name in graph.named_routes or graph.translations.find_anywhere(name)
        if is_address or name.startswith("/") or ("/" in name and not is_known):
            url = name[host.end() :] if host else name
            routes = match_url(graph.routes, url, method)
            if all(route.is_catch_all for route in routes):
                routes = match_url(self._package_routes(), url, method) or routes
            routes = [
                route for route in routes if is_address or not route.is_catch_all or "{" in name or name[0] == "/"
            ]
            yield from (Subject("route", route.label, [route.place], route) for route in routes)
            if is_address or routes:
                return
        if route := graph.named_routes.get(name):
            yield Subject("route", name, [route.place], route)
        tag = re.sub(r"^<?(x-|livewire:)?|/?>$", "", name)
        shown = graph.views.resolve("view", name) or graph.views.resolve("inertia", name)
        shown = shown or (
            graph.views.resolve("component", tag) or graph.views.resolve("livewire", tag) if tag.islower() else None
        )
        if shown:
            yield Subject("view", name, [Place(shown)])
        if "." in name or "_" in name:
            if translations := graph.translations.find_anywhere(name):
                yield Subject("key", name, [translation.place for translation in translations])
            if entries := graph.config_entries(name):
                yield Subject("config", name, [Place(path, entry.line, entry.line) for path, entry in entries])
        if name in symbols.names("env"):
            yield Subject("env", name, [use.place for use in symbols.uses("env", name)])
        called = _CLASS_AND_METHOD.fullmatch(name.replace("\\\\", "\\"))
        classes = symbols.classes(called[1]) if called else []
        for path, defined in classes[:5]:
            found = symbols.method(defined.name, called[2]) if called and called[2] else None
            place = (
                Place(found[0], found[1].first_line, found[1].last_line)
                if found
                else Place(path, defined.line, defined.line)
            )
            yield Subject("class", defined.name, [place])
        if files and not classes and files != [shown]:
            yield Subject("file", name, [Place(path) for path in files])

    def users(self, subject: Subject) -> list[Use]:
        graph = self._graph
        if subject.kind in ("view", "file"):
            return [use for place in subject.places[:3] for use in graph.users_of(place.path)]
        if subject.route:
            by_address = (
                url
                for url in graph.symbols.names("url")
                if subject.route.matches("/" + url.strip("/")) and subject.route.uri != "/"
            )
            named = graph.symbols.uses("route", subject.route.name) if subject.route.name else []
            return named + [use for url in by_address for use in graph.symbols.uses("url", url) if not use.ref.dynamic]
        if subject.kind == "env":
            keys = [key for key, _, entry in graph.config_keys() if entry.env == subject.name]
            return [use for key in keys for use in graph.symbols.uses("config", key)]
        own = {place.path for place in subject.places}
        uses = self.key_uses(subject.name) if subject.kind == "key" else graph.symbols.uses(subject.kind, subject.name)
        return [use for use in uses if use.path not in own]

    def key_uses(self, key: str) -> list[Use]:
        """Failing a call that Smid knows, the lines that quote the key: in a list of labels, or another framework."""
        if key not in self._key_uses:
            self._key_uses[key] = self._graph.symbols.uses("key", key) or list(self._quoting(key))
        return self._key_uses[key]

    def _quoting(self, key: str) -> Iterator[Use]:
        snapshot, quoted = self._graph.snapshot, re.compile(rf"""["'`]{re.escape(key)}["'`]""")
        paths = (
            snapshot.repository.files_with(snapshot.commit, key) if " " not in key and re.search("[._]", key) else []
        )
        for path in (path for path in paths if path in snapshot.files and not locale_of(path)):
            lines = (number for number, line in enumerate(snapshot.lines(path), 1) if quoted.search(line))
            yield from (Use(path, Ref("key", key, 0, 0, number)) for number in lines)
