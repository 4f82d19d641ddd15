"""Who may do this: the middleware, the checks in the code, and the condition of the policy or gate behind them."""

from collections.abc import Iterator

from bot.answers.sources import sources
from bot.code import access
from bot.code.classes import Found
from bot.code.model import CodeModel
from bot.core.notes import Note, note
from bot.core.outcomes import Answer
from bot.intent.code_names import members_named
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH, fit, read_scope
from bot.laravel.routes import Route
from bot.retrieval.words import stem
from bot.source.php_syntax import short

MOST_ROUTES = 2
# What people call each of a resource's actions.
_ACTIONS = {
    "destroy": "delete remove",
    "store": "create add",
    "update": "edit change",
    "show": "view see",
    "index": "list",
}


def answer(request: Request) -> Answer | None:
    if not request.wants("rights"):
        return None
    routes = _routes_named(request) or _routes_described(request)
    facts = [fact for route in routes[:MOST_ROUTES] for fact in _facts(request.codebase.code_for(route.path), route)]
    if not facts:
        return None
    deciding = [fact.values["place"] for fact in facts if fact.key == "fact_rule"]
    checking = [fact.values["place"] for fact in facts if fact.key == "fact_check"]
    handlers = [
        place for route in routes[:MOST_ROUTES] for place in (request.graph.handler(route), route.place) if place
    ]
    return Answer(
        list({repr(fact): fact for fact in facts}.values()),
        sources((deciding + checking + handlers, note("why_guards", route=routes[0].label))),
    )


def _routes_named(request: Request) -> list[Route]:
    routes = [subject.route for token in request.tokens for subject in request.subjects(token) if subject.route]
    actions = {f"{one.found.owner.name}@{one.found.member.name}" for one in members_named(request)}
    return routes or [route for route in request.graph.routes if route.action in actions]


def _routes_described(request: Request) -> list[Route]:
    """The routes whose controller and method the request's words describe, if they are clearly the best."""
    words = read_scope(request, None).words
    verbs = {
        stem(word)
        for cue, said in (
            ("remove", "delete"),
            ("creating", "create"),
            ("add", "create"),
            ("updating", "edit"),
            ("change", "edit"),
        )
        if request.wants(cue)
        for word in said.split()
    }
    scored = []
    for route in request.graph.routes:
        controller, _, method = short(route.action).partition("@")
        subject, doing = (
            terms_in(controller.removesuffix("Controller")) - {"api"},
            terms_in(method, _ACTIONS.get(method, "")),
        )
        does = fit(words, doing - subject) + bool(verbs & doing)
        if does and (is_about := fit(words, subject)):
            unsaid = sum(
                all(word.sense.get(term, 0) < MATCH for word in words)
                for term in subject | terms_in(method) - terms_in(*_ACTIONS)
            )
            scored.append((is_about + does - 0.4 * unsaid - 0.1 * ("api" in route.uri), route))
    best = max((score for score, _ in scored), default=0)
    return [route for score, route in sorted(scored, key=lambda pair: -pair[0]) if score >= max(best - 0.15, 0.8)]


def _facts(model: CodeModel, route: Route) -> Iterator[Note]:
    guards = access.middleware_of(model, route)
    links = [(short(guard.name), guard.place) for guard in guards]
    yield note("fact_guards" if guards else "fact_no_guards", route=route.label, links=links)
    for guard in guards:
        yield from _rule(model, access.policy_of_middleware(model, route, guard.name), guard.name.removeprefix("can:"))
        known = model.classes.find(model.graph.middleware_aliases.get(guard.name.partition(":")[0], guard.name))
        if (
            known
            and known.path
            and (handle := known.info.methods.get("handle"))
            and guard.name not in ("auth", "guest")
        ):
            yield from _rule(model, Found(known, handle), "")
    action = access.action_of(model, route)
    checks = access.checks_in(model, model.analysis_of(action)) if action else []
    for check in checks:
        yield note("fact_check", code=model.source_of(check.path, check.call), place=check.place)
        yield from _rule(model, check.rule, check.call.argument(0).text)
    if action and not checks:
        yield note("fact_no_check", name=action.label)


def _rule(model: CodeModel, rule: Found | None, ability: str) -> Iterator[Note]:
    if rule:
        yield note("fact_rule", name=rule.label, code=access.condition_of(model, rule), place=rule.place)
    elif gate := model.registrations.gates.get(ability) if ability else None:
        yield note("fact_rule", name=ability, code=model.source_of(gate.path, gate.call.argument(1)), place=gate.place)
