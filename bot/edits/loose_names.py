"""A renamed route or view in strings that no known call takes: followed where the code shows what they are."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase

from bot.core.notes import Place, note, start_of
from bot.edits.workspace import Splice, Workspace
from bot.laravel.symbols import canonical
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import Occurrence
from bot.retrieval.words import plain_words
from bot.source.php import COMPARED_ROLE
from bot.source.selection import is_test

Splices = defaultdict[str, list[Splice]]

_TAKES = {
    "route": re.compile(r"route|breadcrumb|navigat|active\w*\(\)", re.IGNORECASE),
    "view": re.compile(r"view|template|layout|markdown|partial|include|pdf::", re.IGNORECASE),
}
_TAKES_A_PARAMETER = re.compile(
    r"(Notification::)?route\(\)|Route::\w+\(\)"
)  # `$request->route('id')`, `Route::get('id')`
_TAKES_OTHER_NAMES = re.compile(
    r"\b(can(not|any)?|permi\w+|\w*abilit\w+|roles?|events?|dispatch|emit|log|cache|session|settings?|config"
    r"|where|select|order|join|pluck|item)\b"
)
_TAKES_A_RELATION_OR_SESSION_KEY = ("with()", "load()", "put()", "pull()", "remove()", "forget()")
_DECLARES_A_ROUTE = ("name()", "as")  # there the string is part of another route's name
_AFTER_THE_CURRENT_ROUTE = re.compile(rb"(?i)(currentRouteName\(\)|route\(\)->getName\(\)),\s*\[[^\]]*$")
_OTHER_KINDS = ("route", "view", "key", "config", "gate", "middleware", "inertia", "livewire")
MOST_LISTED = 6


def follow_strings(workspace: Workspace, kind: str, old: str, new: str, splices: Splices) -> None:
    """Add those that mean it to `splices`, and point out the ones that may."""
    codebase, spellings = workspace.codebase, {old: new}
    spellings |= {old.replace(".", "/"): new.replace(".", "/")} if kind == "view" else {}
    found = [
        one
        for spelling in spellings
        for one in _strings(codebase, spelling)
        if not any(splice.start <= one.text.start < splice.end for splice in splices.get(one.path, ()))
    ]
    is_distinct = bool(re.search(r"\w[.:-]\w", old))
    has_one_meaning = bool(re.search(r"\w[.:]\w", old)) and not _means_more(codebase, kind, old, found)
    left = []
    for one in (one for one in found if not _TAKES_A_PARAMETER.fullmatch(one.text.role)):
        said = _kinds_said(codebase, one)
        if (said and kind not in said) or (one.text.role in _DECLARES_A_ROUTE and one.path.endswith(".php")):
            continue
        is_plain = has_one_meaning and one.text.value == old and _may_take(codebase, kind, one)
        if _can_know(codebase, kind, one) and (said or is_plain or _is_taken_as(codebase, kind, old, one.text.role)):
            splices[one.path].append(Splice(one.text.start, one.text.end, spellings[one.text.value].encode()))
        elif is_distinct:
            left.append(one.place)
    for key, places in (("remark_same_string", left), ("remark_built_name", _built_names(codebase, kind, old, new))):
        if places:
            workspace.leave_unchecked(note(key, name=old, **start_of(MOST_LISTED, places=places)))


def _strings(codebase: Codebase, value: str) -> list[Occurrence]:
    own = codebase.texts.containing(value, only=codebase.graph.application.owns)
    return [one for one in own if one.text.value == value and one.text.syntax != "html" and not one.key]


def _means_more(codebase: Codebase, kind: str, name: str, found: list[Occurrence]) -> bool:
    """`users.create` may also be a view, a permission or a column."""
    graph = codebase.graph
    others = [other for other in _OTHER_KINDS if other != kind]
    is_defined = any(name in graph.names_of(other) for other in others) or graph.translations.find_anywhere(name)
    is_used = any(name in graph.symbols.names(other) for other in others)
    is_prefix = any(other.startswith(f"{name}.") for other in graph.names_of(kind))
    return bool(is_defined or is_used or is_prefix) or any(
        _takes_other_names(f"{one.text.role} {one.path.rpartition('/')[2]}") for one in found
    )


def _takes_other_names(receiver: str) -> bool:
    return bool(_TAKES_OTHER_NAMES.search(" ".join(plain_words(receiver))))


def _can_know(codebase: Codebase, kind: str, found: Occurrence) -> bool:
    """Scripts know Laravel's routes only through Ziggy's `route()`. A router of their own has names of its own."""
    if found.path.endswith((".php", ".twig")):
        return True
    if "public" in found.path.split("/")[:2]:  # built from the sources
        return False
    users = codebase.graph.symbols.names("route").values()
    return kind == "route" and any(not path.endswith((".php", ".twig")) for paths in users for path in paths)


def _kinds_said(codebase: Codebase, found: Occurrence) -> list[str]:
    """What the name of the function, key or variable that receives the string says that it is."""
    role, start = found.text.role, found.text.start
    if _AFTER_THE_CURRENT_ROUTE.search(codebase.snapshot.read(found.path) or b"", max(start - 300, 0), start):
        return ["route"]
    receiver = role.partition("'")[0] if role.startswith(COMPARED_ROLE) else role
    return [kind for kind, words in _TAKES.items() if words.search(receiver) and not role.startswith("=data-")]


def _may_take(codebase: Codebase, kind: str, found: Occurrence) -> bool:
    """False for a function whose other dotted arguments are mostly something else."""
    dotted = [value for value in _given_to(codebase, found.text.role) if re.fullmatch(r"[\w:-]+(\.[\w-]+)+", value)]
    names = codebase.graph.names_of(kind)
    is_usual = is_test(found.path) or 2 * sum(value in names for value in dotted) >= len(dotted)
    return is_usual and found.text.role not in _TAKES_A_RELATION_OR_SESSION_KEY


def _given_to(codebase: Codebase, role: str) -> set[str]:
    return codebase.part("arguments", lambda _: _arguments(codebase)).get(role, set()) if role.endswith("()") else set()


def _is_taken_as(codebase: Codebase, kind: str, name: str, role: str) -> bool:
    """Whether the application hands the same function such names elsewhere too."""
    # A function of the application's own that hands its argument on, as in `route($name)`.
    passing = (use for use in codebase.graph.symbols.uses(kind, "") if not codebase.snapshot.facts(use.path).classes)
    chunks = (codebase.snapshot.facts(use.path).chunk_at(use.ref.line) for use in passing)
    if any(chunk and f"{chunk.symbol}()" == role for chunk in chunks):
        return True

    if not role.endswith("()") or _takes_other_names(role):
        return False
    graph, given = codebase.graph, _given_to(codebase, role)
    known = {value for value in given if canonical(kind, value) in graph.names_of(kind)}
    # A name may well be its route's address too, or a plain word, or the name of both a route and its view.
    telling = known - {route.uri for route in graph.routes}
    rivals = [graph.names_of(other) for other in _TAKES if other != kind and name in graph.names_of(other)]
    is_told = any(not value.isalpha() for value in telling.difference(*rivals))
    return len(known) > 0.6 * len(given) and len(telling) > 1 and is_told


def _arguments(codebase: Codebase) -> dict[str, set[str]]:
    """The strings that each function gets."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for facts in codebase.snapshot.files.values():
        for text in facts.texts:
            if text.role.endswith("()"):
                found[text.role].add(text.value)
    return found


def _built_names(codebase: Codebase, kind: str, old: str, new: str) -> list[Place]:
    """Patterns, and names put together at run time, that fit the old name and perhaps not the new."""
    symbols, places = codebase.graph.symbols, list[Place]()
    for name in filter(None, symbols.names(kind)):
        if (fnmatchcase(old, name) and not fnmatchcase(new, name)) if "*" in name else old.startswith(name):
            places += [use.place for use in symbols.uses(kind, name) if use.ref.dynamic or "*" in name]
    start, dot, end = old.rpartition(".")
    for piece in (f"{start}.", f"{start}/", f".{end}") if dot else ():
        places += [
            one.place
            for one in _strings(codebase, piece)
            if _TAKES[kind].search(one.text.role) and not one.text.role.startswith("Route::")
        ]
    return places
