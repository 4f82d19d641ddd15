"""A follow-up that keeps an operation's value and gives it another target."""

from msgspec.structs import replace

from bot import operations as ops
from bot.core.notes import note
from bot.core.outcomes import Option, Question
from bot.intent.demands import Demand, demands_in
from bot.intent.finders import rules, settings
from bot.intent.meant_fields import fields_meant, namesakes_described
from bot.intent.placing import Placement, placements
from bot.intent.reading import ranked_by_chance
from bot.intent.replies import chosen_options
from bot.intent.request import Request
from bot.intent.routes import routes_named
from bot.intent.scope import read_scope
from bot.intent.score import fitted_model
from bot.intent.setting_values import new_values
from bot.operations import Operation, stored


def elsewhere(request: Request, operation: Operation, before: list[Operation]) -> list[Operation] | Question:
    """The operation on the target that the follow-up names. Empty if it names none."""
    match operation:
        case ops.ReplaceText():
            return _text(request, operation, before)
        case ops.SetMiddleware():
            routes = [route for token in request.tokens for route in routes_named(request, token)]
            return [replace(operation, route=route.label, whole_resource=False) for route in routes]
        case ops.SetRule():
            return _rule(request, operation)
        case ops.SetConfig():
            return _setting(request, operation)
    return []


def text_operations(request: Request, old: str, new: str) -> list[Operation] | Question:
    """Replace a text at the place that the request describes, or ask which is meant."""
    return _settled(placements(request, old, new, read_scope(request, None)), old, new)


def _replacements(placement: Placement, new: str) -> list[Operation]:
    return [target.replacement(placement.text, new) for target in placement.targets]


def _settled(found: list[Placement], old: str, new: str) -> list[Operation] | Question:
    model = fitted_model()
    ranked = ranked_by_chance(found, [model.score(placement.features) for placement in found])
    best, chance = ranked[0]
    if chance >= model.sure and not best.doubt:
        return _replacements(best, new)
    single = [placement for placement, _ in ranked if len(placement.targets) == 1]
    options = [Option(one.targets[0].label, [one.targets[0].path], stored(_replacements(one, new))) for one in single]
    return Question([best.doubt or note("text_ambiguous", text=old)], options)


def _text(request: Request, operation: ops.ReplaceText, before: list[Operation]) -> list[Operation] | Question:
    scope = read_scope(request, None)
    found = placements(request, operation.old, operation.new, scope)
    single = [placement for placement in found if len(placement.targets) == 1 and not placement.doubt]
    if picks := chosen_options(request.text, [[placement.targets[0].path] for placement in single]):
        return [one for pick in picks for one in _replacements(single[pick], operation.new)]
    others = [one for one in single if not set(_replacements(one, operation.new)) <= set(before)]
    if request.wants("other") and others:
        return _settled(others, operation.old, operation.new)
    if not (scope.places or scope.is_everywhere or scope.cues & {"place", "every", "at"}):
        return []
    return _settled(found, operation.old, operation.new)


def _rule(request: Request, operation: ops.SetRule) -> list[Operation]:
    """`en de omschrijving 500`, `also for shops`."""
    said = demands_in(request)
    demand = said[0] if said else Demand(operation.rule, request.tokens[0], is_spelt=True)
    if demand.name == "limit":
        demand = demand._replace(name=operation.name)
    scope = read_scope(request, None)
    meant = [one for one in fields_meant(request, scope, demand.value) if one.features["rule: field is named"] > 0.5]
    own = [one for one in meant if any(site.path == operation.path for site in one.field.sites)]
    fields = [one.field for one in own or meant]
    if not fields:
        fields = namesakes_described(request, scope, operation.field)
    return rules.operations_for(request, demand, fields[0].sites, is_length=True) if len(fields) == 1 else []


def _setting(request: Request, operation: ops.SetConfig) -> list[Operation]:
    """`en de bewaartermijn op 2 jaar`: another setting of the same file."""
    scope, group = read_scope(request, None), operation.key.partition(".")[0]
    meant = [
        known.setting
        for known in settings.all_settings(request.codebase)
        if known.setting.key.startswith(f"{group}.")
        and known.leaf
        and all(any(word.sense.get(term, 0) > 0.5 for word in scope.words) for term in known.leaf)
    ]
    values = list(new_values(request, meant[0], None)) if len(meant) == 1 else []
    return [ops.SetConfig(meant[0].key, values[0].value)] if len(values) == 1 else []
