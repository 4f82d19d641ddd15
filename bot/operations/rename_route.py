"""Renaming a route, with every reference."""

import re
from collections import defaultdict
from collections.abc import Hashable

from bot.core.notes import CannotError, note
from bot.edits.loose_names import Splices, follow_strings
from bot.edits.names import check_names, in_quotes, name_what_is_left
from bot.edits.script_routes import follow_in_scripts
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import quoted
from bot.laravel.routes import Route
from bot.laravel.values import Written
from bot.operations.base import Operation

# Named by the framework's own middleware and notifications, or by Fortify.
_FRAMEWORK_ROUTE = re.compile(
    r"login|dashboard|home|password\.(reset|confirm)|verification\.(notice|verify)|two-factor\.login"
)


class RenameRoute(Operation, frozen=True):
    """Give a route another name. Its address stays."""

    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return "route", self.old

    def apply(self, workspace: Workspace) -> None:
        codebase, old, new = workspace.codebase, self.old, self.new
        graph = codebase.graph
        check_names(new, "route", old if old not in graph.named_routes else None, new in graph.named_routes)
        splices: Splices = defaultdict(list)
        for route in (route for route in graph.routes if route.name == old):
            path, splice = _declare_as(route, new, graph.routes)
            splices[path].append(splice)
        declared = set(splices)
        for use in graph.symbols.uses("route", old):
            if not use.ref.dynamic and graph.application.owns(use.path):
                splices[use.path].append(Splice(use.ref.start, use.ref.end, new.encode()))
        follow_strings(workspace, "route", old, new, splices)
        follow_in_scripts(workspace, old, new, splices)
        if _FRAMEWORK_ROUTE.fullmatch(old):
            workspace.leave_unchecked(note("remark_framework_route", name=old))
        for path, listed in splices.items():
            workspace.splice(
                path, listed, note("reason_declares_route" if path in declared else "reason_refers", name=old)
            )
        name_what_is_left(workspace, old, in_quotes(old))
        workspace.tell(workspace.understood, note("understood_rename_route", old=old, new=new))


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
