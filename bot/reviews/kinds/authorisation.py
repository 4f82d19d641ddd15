"""An action that lost a check or lacks that of its siblings, and a record fetched without regard to its owner."""

import re
from collections.abc import Iterator

from bot.code import eloquent
from bot.code.access import action_of, checks_in, middleware_of
from bot.code.analysis import Analysis
from bot.code.classes import Found
from bot.code.model import CodeModel
from bot.core.notes import Place, note
from bot.laravel.routes import Route
from bot.php.nodes import Node
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity, line_at
from bot.source.php_syntax import short

_GUARDS = re.compile(r"(?i)^auth|^can:|verified|signed|admin|permission|role|password\.confirm|abilit|scopes?:")
_GIVES_RIGHTS = re.compile(r"(?i)^can:|admin|permission|role|abilit")
_RESTRICTS = re.compile(r"(?i)visible|accessible|owned|permitted|authori[sz]ed|forUser")
_OWNERS = ("user_id", "owner_id", "team_id", "account_id", "company_id", "organization_id")
_MINDS_THE_OWNER = re.compile(rb"(?i)auth|user\(\)|->user\b|owner|team|account|company|organi[sz]ation|user_id")
MOST_SIBLINGS_WITHOUT = 0.25


def remarks(comparison: Comparison) -> Iterator[Remark]:
    routes = [route for route in comparison.after.routes if route.is_resolved]
    earlier = {route.label: route for route in comparison.before.routes}
    changed = {path for path in comparison.added if path.endswith(".php")}
    are_routes_changed = comparison.after.application is not comparison.before.application
    told: set[tuple[Place, str]] = set()
    for route in routes if changed else ():
        handler = comparison.after.handler(route)
        is_touched = handler is not None and handler.path in changed
        old = earlier.get(route.label)
        if old and (is_touched or (are_routes_changed and old.active_middleware != route.active_middleware)):
            found = _lost(comparison, old, route)
        else:
            found = (
                _lacking(comparison, route, routes) if not old and (is_touched or route.path in changed) else iter(())
            )
        for remark in found:
            # One middleware taken off a group is one finding.
            if (remark.place, remark.what.key) not in told:
                told.add((remark.place, remark.what.key))
                yield remark


def _checks(model: CodeModel, action: Found | None) -> list[Node]:
    """The checks in an action, and in the methods of the application that it calls."""
    if action is None or not action.member.code:
        return []
    analysis = model.analysis_of(action)
    own = [check.call for check in checks_in(model, analysis)]
    for node, resolution in analysis.resolutions.items():
        found = resolution.found
        if found and found.owner.path and found.member.code and node.kind in ("method", "static"):
            own += [node] if checks_in(model, model.analysis_of(found)) else []
    return own


def _restricting_calls(model: CodeModel, action: Found | None) -> set[str]:
    """The calls by which an action fetches only what the user may see, as `visible()`. They stand in for a check."""
    if action is None or not action.member.code:
        return set()
    calls = (node for node in model.analysis_of(action).code.walk() if node.kind in ("method", "static"))
    return {call.name for call in calls if _RESTRICTS.search(call.name)}


def _lost(comparison: Comparison, old: Route, route: Route) -> Iterator[Remark]:
    before, after = comparison.base.codebase.code_for(old.path), comparison.head.codebase.code_for(route.path)
    was, now = (
        {guard.name: guard for guard in middleware_of(model, one) if _GUARDS.search(short(guard.name))}
        for model, one in ((before, old), (after, route))
    )
    old_action, action = action_of(before, old), action_of(after, route)
    old_checks, checks = _checks(before, old_action), _checks(after, action)
    is_replaced = bool(now.keys() - was.keys()) or len(checks) > len(old_checks)
    if is_replaced:
        return
    for name in sorted(was.keys() - now.keys()):
        place = was[name].place
        removed = [line for line, text in comparison.removed.get(place.path, {}).items() if short(name)[:4] in text]
        what = note("finding_guard_removed", name=name, route=route.label)
        if removed:
            yield Remark(line_at(place.path, min(removed, key=lambda line: abs(line - place.start))), what, True)
        else:
            yield Remark(route.place, what)
    is_in_the_query = bool(_restricting_calls(after, action) - _restricting_calls(before, old_action))
    if old_action and old_checks and not checks and not is_in_the_query:
        place = line_at(old_action.owner.path, old_checks[0].line)
        if comparison.base.has(place):
            code = before.source_of(place.path, old_checks[0])[:120]
            yield Remark(place, note("finding_guard_removed", name=code, route=route.label), True)


def _is_guarded(model: CodeModel, route: Route) -> bool:
    has_middleware = any(_GIVES_RIGHTS.search(guard.name) for guard in middleware_of(model, route))
    return has_middleware or bool(_checks(model, action_of(model, route)))


def _lacking(comparison: Comparison, route: Route, routes: list[Route]) -> Iterator[Remark]:
    """For a route that the change adds."""
    model = comparison.head.codebase.code_for(route.path)
    action = action_of(model, route)
    if action is None or not action.member.code or _is_guarded(model, route):
        return
    controller = route.action.partition("@")[0]
    siblings = [
        other
        for other in {one.action: one for one in routes if one.action.startswith(f"{controller}@")}.values()
        if other.action != route.action and ("GET" in route.methods or "GET" not in other.methods)
    ]
    guarded = [other for other in siblings if _is_guarded(model, other)]
    place = line_at(action.owner.path, action.member.line)
    if len(guarded) > 1 and len(siblings) - len(guarded) <= MOST_SIBLINGS_WITHOUT * len(siblings):
        names = [other.action.partition("@")[2] for other in guarded[:4]]
        yield Remark(place, note("finding_unauthorised", name=action.label, siblings=names))
    elif any(guard.name.startswith("auth") for guard in middleware_of(model, route)):
        yield from _without_its_owner(model, model.analysis_of(action))


def _without_its_owner(model: CodeModel, analysis: Analysis) -> Iterator[Remark]:
    code = model.content_of(analysis.path)[analysis.code.start : analysis.code.end]
    for node in analysis.code.walk() if not _MINDS_THE_OWNER.search(code) else ():
        is_by_id = node.kind == "static" and node.name in ("find", "findOrFail", "destroy")
        known = model.classes.find(node.receiver.name) if is_by_id else None
        if (
            known
            and known.path
            and not re.search(rb"GlobalScope|ScopedBy|use \w*Belongs", model.content_of(known.path))
        ):
            table = eloquent.table_of(model.classes, known.name)
            if owner := next((name for name in _OWNERS if model.schema.column(table, name)), None):
                what = note("finding_without_owner", model=known.label, column=owner)
                yield Remark(line_at(analysis.path, node.line), what, severity=Severity.WARNING)
