"""A renamed route in what scripts know of routes: Wayfinder's imports and a committed `ziggy.js`."""

import re
from collections.abc import Iterator

import inflection

from bot.core.notes import Place, note, start_of
from bot.edits.loose_names import MOST_LISTED, Splices
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import newline_of
from bot.source.selection import is_ziggy_list

_IMPORT = re.compile(
    rb"""^import (?:(?P<default>\w+),? )?(?:\{(?P<names>[^{}]*)\} )?from (?P<quote>["'])"""
    rb"""(?P<folder>[@~./\w]*/routes)(?P<group>[\w/-]*)(?P=quote)(?P<end>;?)""",
    re.MULTILINE,
)
# Wayfinder puts "Method" after a name that JavaScript keeps for itself.
_RESERVED = ("delete", "export", "import", "new", "switch", "default", "return", "continue", "public", "package")


def follow_in_scripts(workspace: Workspace, old: str, new: str, splices: Splices) -> None:
    """Add the edits to `splices`, and name the uses that cannot be followed."""
    codebase = workspace.codebase
    for path in filter(is_ziggy_list, codebase.snapshot.sources):
        key = re.compile(rb'"(%s)":\s*\{\s*"uri"' % re.escape(old.encode()))
        for found in key.finditer(codebase.snapshot.read(path) or b""):
            splices[path].append(Splice(*found.span(1), new.encode()))
    if "laravel/wayfinder" not in codebase.graph.application.packages:
        return
    left = []
    for path in _importers(workspace):
        content = workspace.read(path)
        for statement in _IMPORT.finditer(content):
            if edits := list(_follow_import(content, statement, old, new)):
                splices[path] += edits
            elif _reaches_through_a_group(content, statement, old):
                left.append(Place(path))
    if left:
        workspace.leave_unchecked(note("remark_same_string", name=old, **start_of(MOST_LISTED, places=left)))


def _importers(workspace: Workspace) -> list[str]:
    return [
        path
        for path, facts in workspace.codebase.snapshot.files.items()
        if any(ref.kind == "import" and "/routes" in ref.name for ref in facts.refs)
    ]


def _module_and_export(route_name: str) -> tuple[bytes, bytes]:
    """`profile.two-factor` is `twoFactor` in `@/routes/profile`."""
    *groups, last = route_name.split(".")
    export = inflection.camelize(last.replace("-", "_"), uppercase_first_letter=False)
    if export in _RESERVED:
        export += "Method"
    return "".join(f"/{group}" for group in groups).encode(), export.encode()


def _follow_import(content: bytes, statement: re.Match[bytes], old: str, new: str) -> Iterator[Splice]:
    """Import the route from its new place under its old local name, so that the code which uses it can stay."""
    old_group, old_export = _module_and_export(old)
    new_group, new_export = _module_and_export(new)
    if statement["group"].removesuffix(b"/index") != old_group:
        return
    if statement["default"] and new_group == old_group:
        member = re.compile(rb"(?<![\w.'\"/])%s\.(%s)\b" % (statement["default"], old_export))
        yield from (Splice(*found.span(1), new_export) for found in member.finditer(content))
    names = [name.strip() for name in (statement["names"] or b"").split(b",") if name.strip()]
    own = next((name for name in names if name.split()[0] == old_export), None)
    if own is None:
        return
    local_name = own.split()[-1]
    imported = new_export if local_name == new_export else new_export + b" as " + local_name
    if new_group == old_group:
        start = statement.start("names")
        word = re.search(rb"(?<![\w])(?<!as )%s\b" % re.escape(own), statement["names"])
        assert word
        yield Splice(start + word.start(), start + word.end(), imported)
        return
    source = statement["quote"] + statement["folder"] + new_group + statement["quote"] + statement["end"]
    line = b"import { " + imported + b" } from " + source
    others = [name for name in names if name != own]
    if others or statement["default"]:
        yield Splice(*statement.span("names"), b" " + b", ".join(others) + b" ")
        yield Splice(statement.end(), statement.end(), newline_of(content) + line)
    else:
        yield Splice(*statement.span(), line)


def _reaches_through_a_group(content: bytes, statement: re.Match[bytes], old: str) -> bool:
    """Whether the script uses the route as in `profile.edit()`, having imported a whole group."""
    group, export = _module_and_export(old)
    if not statement["default"] or not (group + b"/").startswith(statement["group"] + b"/"):
        return False
    steps = group.removeprefix(statement["group"]).replace(b"/", b".")
    return bool(re.search(rb"\b%s\.%s\b" % (re.escape(statement["default"] + steps), export), content))
