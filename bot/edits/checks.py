"""The faults that a change brings. Proposals must have none; in other people's pull requests they are the findings."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bot.core.changes import FileChange
from bot.core.notes import Note, Place, note
from bot.edits.syntax import Fault, lint_fault, syntax_fault, syntax_name
from bot.laravel.graph import CHECKED_KINDS, SHOWN_KINDS, Graph, Standing
from bot.laravel.symbols import Use
from bot.laravel.translations import placeholders
from bot.retrieval.codebase import Codebase
from bot.source.selection import locale_of

if TYPE_CHECKING:
    from bot.code.faults import Fault as CodeFault


class Finding(NamedTuple):
    place: Place
    what: Note


def _at(path: str, line: int, what: Note) -> Finding:
    return Finding(Place(path, line, line), what)


def syntax_findings(change: FileChange, graph: Graph, with_lint: bool = True) -> Iterator[Finding]:
    if change.after is None or change.after == change.before:
        return
    conditions = graph.application.conditions
    checks: list[Callable[[bytes], Fault | None]] = [partial(syntax_fault, change.path, conditions=conditions)]
    for check in checks + [lint_fault] * (with_lint and syntax_name(change.path) == "PHP"):
        fault = check(change.after)
        if fault and (change.before is None or not check(change.before)):
            yield _at(
                change.path, fault.line, note("fault_syntax", syntax=syntax_name(change.path), said=fault.said or "…")
            )
            return


def placeholder_findings(
    change: FileChange, before: Graph, after: Graph, reviewed: Set[str] = frozenset()
) -> Iterator[Finding]:
    """`reviewed` are a pull request's files. There an original may change, if the code that fills it in does too."""
    if not locale_of(change.path) or change.path not in after.translations.group_of:
        return
    earlier = before.translations.entries(change.old_path) if change.old_path in before.translations.group_of else {}
    for name, entry in after.translations.entries(change.path).items():
        old = earlier.get(name)
        if entry.text is None or (old and old.text == entry.text):
            continue
        key = after.translations.key_of(change.path, entry)
        source = after.translations.find(key, after.translations.source_locale)
        original = (
            (source.entry.text if source.path != change.path else None) if source else key if " " in key else None
        )
        models = [old.text if old else None, original]
        if reviewed and models[1] is None:
            users = {use.path for use in after.symbols.uses("key", key)}
            if not users or users & reviewed or placeholders(entry.text) <= placeholders(models[0] or ""):
                continue
        # Either the text it replaces or the original that it translates says which values the code fills in.
        expected = [placeholders(text) for text in models if text is not None]
        found = placeholders(entry.text)
        if old and old.text and _loses_plural_forms(old.text, entry.text):
            yield _at(change.path, entry.line, note("fault_plural_lost", key=key, text=old.text))
        elif expected and found not in expected:
            names = [f":{name}" for name in sorted(expected[-1] - found or found - expected[-1])]
            yield _at(
                change.path,
                entry.line,
                note(
                    "fault_placeholder_lost" if expected[-1] - found else "fault_placeholder_new", key=key, names=names
                ),
            )


def _loses_plural_forms(old: str, new: str) -> bool:
    """Whether `one apple|:count apples` became a text with one form. In `Home | Shop` the bar is only a line."""
    has_forms = re.search(r"\S\||\|\S|^\s*[{\[]\d", old) and "|" in old
    return bool(has_forms) and "|" not in new


def new_dangling(change: FileChange, before: Graph, after: Graph) -> Iterator[Finding]:
    """References in a changed file, to something that does not exist, which were not there before."""
    known = Counter((ref.kind, ref.name) for ref in before.snapshot.facts(change.old_path).refs)
    for ref in after.snapshot.facts(change.path).refs:
        if (
            ref.kind in CHECKED_KINDS
            and (ref.kind, ref.name) not in known
            and after.standing(change.path, ref) is Standing.MISSING
        ):
            yield _at(change.path, ref.line, note(f"fault_no_{ref.kind}", name=ref.name))


class Removal(NamedTuple):
    kind: str
    name: str
    was_at: Place
    uses: list[Use]


def removals_in_use(changes: list[FileChange], before: Graph, after: Graph) -> Iterator[Removal]:
    """Routes, views and keys that the change takes away while something still uses them."""
    gone: list[tuple[str, str, Place]] = []
    config = {path for paths in before.application.config_files.values() for path in paths}
    # A setting that switches a route off is the application's own switch, and its pages reckon with that.
    if after.application is not before.application and not all(change.path in config for change in changes):
        gone += [
            ("route", name, route.place)
            for name, route in before.named_routes.items()
            if name not in after.named_routes
        ]
    for change in changes:
        path = change.old_path
        if change.after is None or change.moved_from:
            gone += [
                (use.ref.kind, use.ref.name, Place(path))
                for use in before.users_of(path, shown_only=True)
                if use.ref.kind in SHOWN_KINDS
            ]
        if path in before.translations.group_of:
            left = after.translations.entries(path) if path in after.translations.group_of else {}
            entries = (entry for name, entry in before.translations.entries(path).items() if name not in left)
            gone += [
                ("key", before.translations.key_of(path, entry), Place(path, entry.line, entry.line))
                for entry in entries
            ]
    for kind, name, place in dict.fromkeys(gone):
        # Other locales may still have the key, but each one that lacks it falls back on the source locale.
        source = before.translations.source_locale
        lost_source = kind == "key" and locale_of(place.path) == source and not after.translations.find(name, source)
        uses = [
            use
            for use in after.symbols.uses(kind, name)
            if _is_broken(use, after) or (lost_source and after.would_show_bare(use.ref))
        ]
        if uses:
            yield Removal(kind, name, place, uses)


def _is_broken(use: Use, graph: Graph) -> bool:
    standing = graph.standing(use.path, use.ref)
    # It was defined here a moment ago, so no package is likely to define it.
    return standing is Standing.MISSING or (
        standing is Standing.EXTERNAL and not use.ref.optional and use.ref.kind != "key" and "::" not in use.ref.name
    )


def lost_handlers(before: Graph, after: Graph) -> Iterator[tuple[Finding, Place | None]]:
    """Routes whose controller method does not exist, with where it was."""
    earlier = {route.action: route for route in before.routes}
    for route in after.routes:
        class_name = route.action.partition("@")[0]
        old = earlier.get(route.action)
        if (
            "@" not in route.action
            or not route.is_resolved
            or after.handler(route)
            or (old and not before.handler(old))
        ):
            continue
        # A parent or trait from a package may have the method, and an unused resource route hurts nobody.
        foreign = [name for name in after.symbols.lineage(class_name) if not after.symbols.find_class(name)]
        is_own = class_name.startswith(after.application.namespace) or after.symbols.find_class(class_name)
        may_inherit = any(
            name != class_name and not re.search(r"Routing\\Controller$|Requests$|Jobs$", name) for name in foreign
        )
        if is_own and not may_inherit and (old or not route.resource_method):
            yield (
                Finding(
                    route.place, note("fault_no_handler", route=route.label, action=route.action.rpartition("\\")[2])
                ),
                before.handler(old) if old else None,
            )


def all_findings(changes: list[FileChange], before: Graph, after: Graph) -> list[Finding]:
    found = [finding for change in changes for finding in syntax_findings(change, after)]
    for change in changes:
        found += [*placeholder_findings(change, before, after), *new_dangling(change, before, after)]
    found += [
        Finding(gone.uses[0].place, note("fault_still_used", name=gone.name))
        for gone in removals_in_use(changes, before, after)
    ]
    if any(
        before.snapshot.facts(change.old_path).classes or after.application is not before.application
        for change in changes
    ):
        found += [finding for finding, _ in lost_handlers(before, after)]
    return found


def code_faults(changes: list[FileChange], before: Codebase, after: Codebase) -> list[CodeFault]:
    """The classes, members, columns and variables that the changes leave without a meaning."""
    from bot.code.faults import new_faults

    by_application: dict[str, dict[str, str]] = {}
    for change in changes:
        if change.path.endswith(".php") and not locale_of(change.path):
            by_application.setdefault(after.code_for(change.path).classes.root, {})[change.path] = change.old_path
    return [
        fault
        for paths in by_application.values()
        for fault in new_faults(before.code_for(min(paths)), after.code_for(min(paths)), paths)
    ]


def code_findings(changes: list[FileChange], before: Codebase, after: Codebase) -> list[Finding]:
    return [Finding(fault.reference.place, fault.what) for fault in code_faults(changes, before, after)]
