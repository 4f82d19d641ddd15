"""The terms by which people may describe a file: its path, the addresses that show it, and the texts on it."""

import re
from collections import defaultdict

from bot.core.notes import Place
from bot.laravel.graph import SHOWN_KINDS
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import count_terms, stem
from bot.source.reading import format_of

HOME_TERMS = ("home", "homepag", "start", "land")
MOST_USERS = 3  # a partial with more users belongs to no page in particular


def terms_in(*texts: str) -> frozenset[str]:
    return frozenset(count_terms(" ".join(texts)))


def name_terms(path: str) -> frozenset[str]:
    """The file's own name. `index`, `show` and their like tell little without their folder."""
    *_, folder, name = f"//{path}".split("/")
    name = name.partition(".")[0]
    return (
        terms_in(name, folder)
        if name.lower() in ("index", "show", "form", "main", "create", "edit")
        else terms_in(name)
    )


def is_template(path: str) -> bool:
    return format_of(path) in ("blade", "vue", "twig", "tsx") or path.endswith(".jsx")


def route_terms(codebase: Codebase, path: str, is_direct: bool = False) -> frozenset[str]:
    """The words of the routes that run or show the file: directly, or else as a page's own partial."""
    by_path = codebase.part("route terms", lambda _: _route_terms(codebase))
    users = _users(codebase, path) if is_template(path) and path not in by_path and not is_direct else []
    found = set(by_path.get(path, ()))
    for user in users if len(users) <= MOST_USERS else ():
        found |= by_path.get(user, set()) | name_terms(user)
    return frozenset(found)


def _users(codebase: Codebase, path: str) -> list[str]:
    return list(dict.fromkeys(use.path for use in codebase.graph.users_of(path, shown_only=True)))


def _route_terms(codebase: Codebase) -> dict[str, set[str]]:
    graph = codebase.graph
    found: defaultdict[str, set[str]] = defaultdict(set)
    for path, routes in graph.routes_by_file.items():
        for route, handler in routes:
            terms = terms_in(re.sub(r"\{[^{}]*\}", " ", route.uri), route.name or "")
            if route.uri.strip("/") == "":
                terms |= set(map(stem, HOME_TERMS))
            for shown in (path, *_shown_directly(codebase, handler)):
                found[shown] |= terms
    return found


def _shown_directly(codebase: Codebase, handler: Place) -> list[str]:
    graph = codebase.graph
    refs = [ref for ref in codebase.snapshot.facts(handler.path).refs if ref.kind in SHOWN_KINDS]
    if is_template(handler.path):
        return []
    own = (ref for ref in refs if not handler.start or handler.start <= ref.line <= handler.end)
    shown = [target.path for ref in own for target in graph.targets(handler.path, ref)]
    return [*shown, *filter(None, [graph.views.implicit_view(handler.path)])]


def nearby_terms(codebase: Codebase, place: Place, reach: int) -> frozenset[str]:
    """The words of the code within `reach` lines of a place."""
    content = codebase.snapshot.read(place.path) or b""
    lines = content.split(b"\n")[max(place.start - 1 - reach, 0) : place.start + reach]
    code = re.sub(rb"""\bclass(?:Name)?=["'][^"']*["']""", b"", b"\n".join(line[:400] for line in lines))
    return terms_in(code.decode(errors="replace"))
