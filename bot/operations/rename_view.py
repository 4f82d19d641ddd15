"""Renaming a view, with every reference."""

import re
from collections import defaultdict
from collections.abc import Hashable

from bot.core.notes import CannotError, Note, note
from bot.edits.loose_names import Splices, follow_strings
from bot.edits.names import check_names, in_quotes, name_what_is_left
from bot.edits.workspace import Splice, Workspace
from bot.laravel.symbols import canonical
from bot.operations.base import Operation
from bot.retrieval.codebase import Codebase


class RenameView(Operation, frozen=True):
    """Move a view to another name."""

    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return "view", self.old

    def apply(self, workspace: Workspace) -> None:
        graph, old, new = workspace.codebase.graph, self.old, self.new
        path = graph.views.resolve("view", old)
        check_names(new, "view", None if path else old, graph.views.resolve("view", new) is not None)
        namespace, _, bare = old.rpartition("::")
        ending = re.search("[./]".join(map(re.escape, bare.split("."))) + r"((?:\.blade)?\.php|\.twig)$", path or "")
        if not path or not ending or new.rpartition("::")[0] != namespace:
            raise CannotError(note("name_invalid", name=new))
        users = [use for use in graph.users_of(path, shown_only=True) if graph.application.owns(use.path)]
        if "laravel/folio" in graph.application.packages and (old.startswith("pages.") or new.startswith("pages.")):
            workspace.leave_unchecked(note("remark_folio_address", old=_folio_address(old), new=_folio_address(new)))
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
        for spelling in dict.fromkeys((old, old.replace(".", "/"))):
            name_what_is_left(workspace, spelling, in_quotes(spelling))
        workspace.tell(workspace.understood, note("understood_rename_view", old=old, new=new))


def _folio_address(view: str) -> str:
    """The address at which Folio serves a view. Outside its folder a view has none."""
    if not view.startswith("pages."):
        return "–"
    return "/" + view.removeprefix("pages.").removesuffix("index").replace(".", "/").rstrip("/")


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
