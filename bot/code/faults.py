"""The names that a change leaves without a meaning: in the files that it changes, and in those that use them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bot.code.analysis import Reference
from bot.code.classes import Found, Known, MemberKind
from bot.code.members import Standing
from bot.code.migrations import is_migration
from bot.code.model import CodeModel
from bot.code.uses import (
    is_only_documented,
    is_untyped,
    references_named,
    uses_of_class,
    uses_of_column,
    uses_of_member,
    written_with,
)
from bot.core.notes import Note, Place, note
from bot.source.php_syntax import short
from bot.source.selection import locale_of

MOST_VIEWS = 30
MOST_REMOVALS = 60
_MEMBER_KINDS: tuple[MemberKind, ...] = ("methods", "properties", "constants")


class Fault(NamedTuple):
    reference: Reference
    cause: Place | None = None  # where the thing was declared that the change removes or alters

    @property
    def what(self) -> Note:
        reference = self.reference
        if reference.kind == "arguments" and reference.found:
            member = reference.found.member
            takes = str(member.fewest) + (f"–{member.most}" if member.fewest < member.most < 20 else "")
            return note("fault_arguments", name=reference.found.label, count=len(reference.node.arguments), takes=takes)
        if reference.kind in ("class", "variable", "view_variable"):
            return note(
                f"fault_no_{reference.kind}", name=reference.name if reference.kind == "class" else f"${reference.name}"
            )
        if not reference.owner:
            return note("fault_still_used", name=reference.name)
        return note(f"fault_no_{reference.kind}", name=reference.name, owner=short(reference.owner).partition("@")[0])


def new_faults(before: CodeModel, after: CodeModel, changed: dict[str, str]) -> list[Fault]:
    """`changed` gives the old path of each file that the change touches."""
    paths = {new: old for new, old in changed.items() if new.endswith(".php") and not locale_of(new)}
    before.classes.load(list(paths.values()))
    after.classes.load(list(paths))
    refs = (ref for path in paths for ref in after.graph.snapshot.facts(path).refs if ref.kind == "view")
    views = list(dict.fromkeys(filter(None, (after.graph.views.resolve("view", ref.name) for ref in refs))))
    faults = [
        fault
        for path, old_path in ({view: view for view in views[:MOST_VIEWS]} | paths).items()
        if path in after.graph.snapshot.files and path.endswith(".php")
        for fault in _newly_missing(before, after, path, old_path)
    ]
    faults += _left_behind(before, after, paths)
    return list({(fault.reference.path, fault.reference.node.name_start): fault for fault in faults}.values())


def _newly_missing(before: CodeModel, after: CodeModel, path: str, old_path: str) -> Iterator[Fault]:
    imported = {short(node.name) for node in before.classes.unit(old_path).imports if "\\" in node.name}

    def is_missing(reference: Reference) -> bool:
        has_lost_its_import = reference.kind == "class" and reference.name in imported
        is_alias = reference.name.lower() in after.classes.framework.package_aliases
        return reference.standing is Standing.MISSING or (has_lost_its_import and not (reference.owner or is_alias))

    missing = list(filter(is_missing, after.references_in(path)))
    if not missing:
        return
    earlier = before.references_in(old_path) if old_path in before.graph.snapshot.files else []
    known = Counter((one.kind, one.name) for one in earlier if one.standing is Standing.MISSING)
    now = Counter((one.kind, one.name) for one in missing)
    yield from (Fault(one) for one in missing if now[one.kind, one.name] > known[one.kind, one.name])


def _left_behind(before: CodeModel, after: CodeModel, paths: dict[str, str]) -> Iterator[Fault]:
    """The uses of what the change removes, renames or gives other parameters."""
    classes = [known for old in paths.values() for known in before.classes.declared_in(old) if "@" not in known.name]
    for known in classes[:MOST_REMOVALS]:
        if after.classes.find(known.name) is None:
            yield from _still_there(after, uses_of_class(before, known.name), known.place, paths)
            continue
        for kind, member in list(_altered_members(before, after, known))[:MOST_REMOVALS]:
            yield from _still_there(
                after, uses_of_member(before, member, kind).sure, member.place, paths, (kind, member)
            )
    if any(map(is_migration, paths)):
        for name, table in before.schema.tables.items():
            for column in table.columns.values():
                if after.schema.lacks(name, column.name) or (table.is_certain and name not in after.schema.tables):
                    uses = [one for one in uses_of_column(before, name, column.name).sure if not is_migration(one.path)]
                    yield from _still_there(after, uses, column.place, paths)


def _altered_members(before: CodeModel, after: CodeModel, known: Known) -> Iterator[tuple[MemberKind, Found]]:
    old, new = before.classes.lineage(known.name), after.classes.lineage(known.name)
    if not new.is_complete and not new.names <= old.names:
        return  # a package's class that is new among its ancestors may have anything
    for ancestor in (one for one in old.known if one.path and (one.name == known.name or one.name not in new.names)):
        for kind in _MEMBER_KINDS:
            for member in getattr(ancestor.info, kind).values():
                now = after.classes.member(known.name, kind, member.name)
                is_gone = now is None and not member.name.startswith("__")
                takes_others = now is not None and (now.member.fewest > member.fewest or now.member.most < member.most)
                if (is_gone or takes_others) and not member.is_documented_only:
                    yield kind, Found(ancestor, member)


def _still_there(
    after: CodeModel,
    uses: list[Reference],
    cause: Place,
    paths: dict[str, str],
    member: tuple[MemberKind, Found] | None = None,
) -> Iterator[Fault]:
    """Of the uses before the change, those that are still there and now mean nothing."""
    moved = {old: new for new, old in paths.items()}
    positions = {(moved.get(use.path, use.path), use.node.name_start) for use in uses}
    owners = {(moved.get(use.path, use.path), use.owner) for use in uses}
    is_defined_elsewhere = bool(member and after.classes.declaring(member[0], member[1].member.name))
    for name in {short(use.name) for use in uses}:
        for reference in references_named(after, name, written_with(member[1]) if member else ""):
            # In a changed file positions have moved, so there a use is known by what it is used on.
            if reference.path in paths:
                is_the_use = reference.standing is Standing.MISSING or (reference.path, reference.owner) in owners
            else:
                is_the_use = (reference.path, reference.node.name_start) in positions
            is_found = reference.standing is Standing.FOUND and not is_only_documented(reference)
            is_excused = is_found or (is_untyped(reference) and is_defined_elsewhere)
            if is_the_use and not is_excused and reference.kind not in ("variable", "view_variable"):
                yield Fault(reference, cause)
