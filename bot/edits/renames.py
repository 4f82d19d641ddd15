"""Renaming a route or a view, with every reference."""

import re
from collections import defaultdict

from bot.core.notes import Note, note
from bot.edits.loose_names import Splices, follow_strings
from bot.edits.operations import CannotError, RenameRoute, RenameView
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import quoted
from bot.laravel.routes import Route
from bot.laravel.symbols import canonical
from bot.laravel.values import Written
from bot.retrieval.codebase import Codebase

_NAME = re.compile(r"[\w-]+(?:(?:\.|::?)[\w-]+)*", re.ASCII)
# Named by the framework's own middleware and notifications, or by Fortify.
_FRAMEWORK_ROUTE = re.compile(r"login|password\.(reset|confirm)|verification\.(notice|verify)|two-factor\.login")


def rename_route(workspace: Workspace, operation: RenameRoute) -> None:
    codebase, old, new = workspace.codebase, operation.old, operation.new
    graph = codebase.graph
    _check_names(new, "route", old if old not in graph.named_routes else None, new in graph.named_routes)
    splices: Splices = defaultdict(list)
    for route in (route for route in graph.routes if route.name == old):
        path, splice = _declare_as(route, new, graph.routes)
        splices[path].append(splice)
    declared = set(splices)
    for use in graph.symbols.uses("route", old):
        if not use.ref.dynamic:
            splices[use.path].append(Splice(use.ref.start, use.ref.end, new.encode()))
    follow_strings(workspace, "route", old, new, splices)
    workspace.remarks += [note("remark_framework_route", name=old)] if _FRAMEWORK_ROUTE.fullmatch(old) else []
    for path, listed in splices.items():
        workspace.splice(path, listed, note("reason_declares_route" if path in declared else "reason_refers", name=old))
    workspace.tell(workspace.understood, note("understood_rename_route", old=old, new=new))


def _check_names(new: str, kind: str, unknown: str | None, is_taken: bool) -> None:
    if unknown is not None:
        raise CannotError(note(f"{kind}_unknown", name=unknown))
    if not _NAME.fullmatch(new) or is_taken:
        raise CannotError(note("name_taken" if is_taken else "name_invalid", name=new))


def _declare_as(route: Route, new: str, routes: list[Route]) -> tuple[str, Splice]:
    """The edit that gives the route its new name, and no other route."""
    for at, part in reversed(list(enumerate(route.names))):
        before, after = "".join(route.names[:at]), "".join(route.names[at + 1 :])
        if (
            isinstance(part, Written)
            and new.startswith(before)
            and new.endswith(after)
            and len(new) > len(before + after)
        ):
            sharing = {
                other.name
                for other in routes
                for name in other.names
                if isinstance(name, Written) and name.code is part.code
            }
            if len(sharing) == 1:
                return part.path, Splice(
                    part.code.start + 1, part.code.end - 1, new[len(before) : len(new) - len(after)].encode()
                )
    prefix = route.group_name
    if not new.startswith(prefix):
        raise CannotError(note("route_prefix_shared", name=route.name, prefix=prefix))
    if (
        not route.resource_method
        or route.declaration.kind == "attribute"
        or route.declaration.text.endswith("esources")
    ):
        raise CannotError(note("route_name_built", name=route.name, place=route.place))
    call = b"->name(" + quoted(route.resource_method) + b", " + quoted(new[len(prefix) :]) + b")"
    return route.path, Splice(route.declaration.end, route.declaration.end, call)


def rename_view(workspace: Workspace, operation: RenameView) -> None:
    graph, old, new = workspace.codebase.graph, operation.old, operation.new
    path = graph.views.resolve("view", old)
    _check_names(new, "view", None if path else old, graph.views.resolve("view", new) is not None)
    namespace, _, bare = old.rpartition("::")
    ending = re.search("[./]".join(map(re.escape, bare.split("."))) + r"((?:\.blade)?\.php|\.twig)$", path or "")
    if not path or not ending or new.rpartition("::")[0] != namespace:
        raise CannotError(note("name_invalid", name=new))
    users = graph.users_of(path, shown_only=True)
    if not users and (reason := _found_by_convention(workspace.codebase, path, old)):
        raise CannotError(reason)

    splices: Splices = defaultdict(list)
    for use in users:
        content, ref = workspace.read(use.path), use.ref
        written = _respelt(ref.name, bare, new.rpartition("::")[2])
        if written is None:
            raise CannotError(note("view_is_component", name=old))
        closing = re.finditer(rb"</(?:x[-:]|livewire:)(" + re.escape(ref.name.encode()) + rb")\s*>", content)
        spans = [(ref.start, ref.end), *(found.span(1) for found in closing if ref.kind != "view")]
        splices[use.path] += [Splice(*span, written.encode()) for span in spans]
    follow_strings(workspace, "view", old, new, splices)
    for user, listed in splices.items():
        workspace.splice(user, listed, note("reason_refers", name=old))
    workspace.move(
        path,
        path[: ending.start()] + new.rpartition("::")[2].replace(".", "/") + ending[1],
        note("reason_moved", path=path),
    )
    workspace.tell(workspace.understood, note("understood_rename_view", old=old, new=new))


def _respelt(written: str, old: str, new: str) -> str | None:
    """The new name as one use would write it. A tag or a namespace stands for a folder, which the view must stay in."""
    namespace, separator, name = written.rpartition("::")
    dotted = canonical("view", name)
    if f".{dotted}".endswith(f".{old}"):
        respelt = dotted.removesuffix(old) + new
    elif (folder := re.fullmatch(rf"(|.*?\.){re.escape(dotted)}(\.[\w-]+)?", old)) and new.startswith(folder[1]):
        respelt = new.removeprefix(folder[1])
    else:
        return None
    return namespace + separator + (respelt.replace(".", "/") if "/" in name and "." not in name else respelt)


def _found_by_convention(codebase: Codebase, path: str, name: str) -> Note | None:
    """Nothing names such a view, so nothing would follow it to its new name."""
    graph = codebase.graph
    is_implicit = re.fullmatch(r"errors\.\d\w\w|vendor\..*", name) or any(
        graph.views.implicit_view(other) == path for other in graph.snapshot.files
    )
    built = (
        use
        for known in graph.symbols.names("view")
        if known and name.startswith(known)
        for use in graph.symbols.uses("view", known)
    )
    return note("view_by_convention", name=name) if is_implicit or any(use.ref.dynamic for use in built) else None
