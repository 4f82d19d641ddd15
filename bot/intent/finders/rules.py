"""This field must be there, may be empty, or has that limit."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from bot.core.notes import Place, note
from bot.intent.amounts import role_features
from bot.intent.candidates import Candidate, Features
from bot.intent.demands import KILOBYTE, UNSAID, Demand, counted_noun, demands_in, rules_for
from bot.intent.descriptions import terms_in
from bot.intent.meant_fields import Meant, fields_meant
from bot.intent.request import Request
from bot.intent.scope import MATCH, Scope, read_scope, words_in
from bot.intent.sites import MOMENTS, Site, all_fields
from bot.intent.words import Token, has
from bot.laravel.rules import limit_of, nature_of
from bot.operations import Operation, SetRule
from bot.source.php_rules import DEFAULT_PASSWORD

MOST_DEMANDS = 8


def candidates(request: Request) -> Iterator[Candidate]:
    for demand in demands_in(request)[:MOST_DEMANDS]:
        own = frozenset((demand.value, *demand.used, *(demand.amount.tokens if demand.amount else ())))
        scope = read_scope(request, demand.value, own)
        meant = fields_meant(request, scope, demand.value)
        singles = [found for one in meant for found in _candidates_for(request, scope, demand, one)]
        yield from singles
        yield from _joined(request, scope, singles)


def _wanted_sites(request: Request, scope: Scope, sites: list[Site]) -> list[Site]:
    """The field's places, less those that the request leaves out: the API or the form, creating or updating."""
    words = [token for token in request.tokens if not request.subjects(token)]
    wanted = [token for token in words if token not in request.spared]
    spared = [token for token in words if token in request.spared]
    one_side = [
        token
        for token in wanted
        if token.has("api", "web") and not has(request.clause_of(token), "also", "both", "and")
    ]
    if has(spared, "api") or (one_side and has(wanted, "api") != has(wanted, "web")):
        is_api = has(wanted, "api") and not has(spared, "api")
        sites = [site for site in sites if site.is_api == is_api] or sites
    for moment, other in (("creating", "updating"), ("updating", "creating")):
        is_named = any(token.has(moment) and has(request.before(token, 3), "at", "when", "for") for token in wanted)
        is_added = any(token.has(moment) and has(request.before(token, 3), "also") for token in wanted)
        if (is_named or has(spared, other)) and not (has(wanted, other, "both") or is_added):
            sites = (
                [site for site in sites if site.is_for(moment)]
                or [site for site in sites if not site.is_for(other)]
                or sites
            )
    return sites


def _where_it_counts(request: Request, demand: Demand, sites: list[Site]) -> list[Site]:
    """A form that uses `Password::defaults()` gets its minimum from the provider that sets those."""
    policies = [site for field in all_fields(request.codebase) for site in field.sites if site.is_password_policy]
    is_minimum = demand.name in ("min", "limit")
    if policies and is_minimum and all(site.rule.has(DEFAULT_PASSWORD) and not site.rule.has("min") for site in sites):
        return policies
    return sites


def operations_for(request: Request, demand: Demand, sites: list[Site], is_length: bool = False) -> list[Operation]:
    with_form = any(token.has("form") and token not in request.spared for token in request.tokens) and request.wants(
        "also", "and", "both", "including"
    )
    keeps_form = has(list(request.spared), "form") or (request.wants("server") and request.wants("only"))
    operations: list[Operation] = []
    for site in sites:
        operations += [
            SetRule(site.rule.field, rule, site.path, site.function, with_form=with_form, keeps_form=keeps_form)
            for rule in rules_for(request, demand, site.rule, is_length)
        ]
    return list(dict.fromkeys(operations))


def _candidates_for(request: Request, scope: Scope, demand: Demand, meant: Meant) -> Iterator[Candidate]:
    """One for all the field's places. Where an admin panel has rules of its own, also one for each side."""
    sites = _where_it_counts(request, demand, _wanted_sites(request, scope, meant.field.sites))
    if demand.amount and has(request.clause_of(demand.value), "raise"):  # where there is no limit, none can go up
        sites = [site for site in sites if site.rule.has("min" if demand.name == "min" else "max")] or sites
    sides = [[site for site in sites if site.is_in_a_panel == is_panel] for is_panel in (True, False)]
    limits = [{limit_of(site.rule, "min" if demand.name == "min" else "max") for site in side} for side in sides]
    is_divided = all(sides) and demand.amount is not None and limits[0] != limits[1]
    for own in (sites, *sides) if is_divided else (sites,):
        if candidate := _candidate(request, scope, demand, meant, own):
            yield candidate


def _candidate(request: Request, scope: Scope, demand: Demand, meant: Meant, sites: list[Site]) -> Candidate | None:
    is_unsaid = demand.name == UNSAID
    operations = [] if is_unsaid else operations_for(request, demand, sites)
    if not (operations or is_unsaid):
        return None
    stated = _stated_limits(request, demand, sites)
    operations = _with_the_stated_limit(request, demand, sites, operations)
    features = {**meant.features, **_demand_features(request, demand, sites, stated)}
    near = [token for token in request.around(demand.value, 8) if token not in meant.naming]
    features["rule: a rate is said"] = request.wants("too_many_requests", "rate", "paging") or has(near, "attempts")
    is_limit_stated = features.get("present value is stated", False)
    features["rule: field and present limit are both spelt out"] = (
        features["rule: field is spelt out"] and is_limit_stated
    )
    features["rule: people's input is spoken of"] = request.wants("typing", "reject", "allow")
    places = [Place(site.path, site.rule.line, site.rule.line) for site in sites]
    own = (*demand.used, *(demand.amount.tokens if demand.amount else ()), *scope.named, *stated)
    return Candidate(
        kind="rule",
        operations=operations,
        value=demand.value,
        slots=frozenset([demand.value]),
        features=features,
        label=note("option_field", field=meant.field.name, places=places[:4]),
        question=note("field_ambiguous"),
        names=[meant.field.name, *(site.path for site in sites)],
        used=frozenset((*own, *meant.naming)),
        cues=("add", "remove") if demand.is_spelt or demand.amount else (),
        doubt=note("limit_needed", field=meant.field.name) if is_unsaid else None,
        terms=meant.terms | {term for terms in MOMENTS.values() for term in terms},
    )


def _with_the_stated_limit(
    request: Request, demand: Demand, sites: list[Site], operations: list[Operation]
) -> list[Operation]:
    """Where one method has two limits for a field, "it is 10 now" says which is meant."""
    limits = {limit_of(site.rule, "min" if demand.name == "min" else "max") for site in sites}
    said = limits & {amount.value for amount in request.amounts if amount is not demand.amount}
    if len(operations) == 1 and isinstance(operations[0], SetRule) and len(limits) > 1 and len(said) == 1:
        return [structs.replace(operations[0], present=said.pop())]
    return operations


def _stated_limits(request: Request, demand: Demand, sites: list[Site]) -> list[Token]:
    """The tokens that give a limit which the field has now, or the new one once more."""
    limits = {limit_of(site.rule, bound) for site in sites for bound in ("max", "min")}
    written = {item.text for site in sites for item in site.rule.items if ":" in item.text}
    tokens = [token for token in request.tokens if token.text in written and token is not demand.value]
    for amount in request.amounts:
        values = {amount.value, amount.in_unit(KILOBYTE)} - {None}
        is_repeat = demand.amount is not None and demand.amount.in_unit(amount.unit) == amount.value
        if amount is not demand.amount and (values & limits or is_repeat):
            tokens += [amount.token, *amount.tokens]
    return tokens


def _demand_features(request: Request, demand: Demand, sites: list[Site], stated: list[Token]) -> Features:
    amount = demand.amount
    features = {
        "rule: validation is said": request.wants("validation", "field"),
        "rule: a password to sign in with": "password" in sites[0].rule.field
        and all(site.is_for_signing_in for site in sites),
        "rule: the password policy": sites[0].is_password_policy,
        "rule: about a new field": _is_about_a_new_field(request),
        "rule: for another moment": _is_for_another_moment(request, sites),
        "rule: in a console command": all("/Console/" in site.path for site in sites),
        "rule: a setting is named": any(request.subjects(token, "config", "env") for token in request.tokens),
    }
    if demand.is_spelt:
        is_present = any(item.text == demand.name for site in sites for item in site.rule.items)
        return features | {
            "rule: spelt": True,
            "amount is the present value": is_present,
            "present value is stated": bool(stated),
        }
    if amount is None:
        return features | {"rule: presence": demand.name != UNSAID}
    others = [other for other in request.amounts if other is not amount and other is not demand.upper]
    limits = {limit_of(site.rule, demand.name if demand.name != "limit" else "max") for site in sites}
    is_contradicted = any(
        other.token not in stated and role_features(request, other, request.amounts)["amount is the old one"]
        for other in others
    )
    counted = counted_noun(request, amount)
    return {
        **features,
        **role_features(request, amount, request.amounts),
        "rule: a bound is said": demand.name != "limit",
        "rule: unit of a field": any(
            one.unit and one.unit.kind in ("characters", "digits", "size") for one in request.amounts
        )
        or request.wants("length"),
        "rule: has such a limit": limits != {None},
        "rule: counts other things": counted is not None
        and nature_of(sites[0].rule) != "array"
        and not any(term in sense for sense in request.senses(counted) for term in terms_in(sites[0].rule.field)),
        "amount is the present value": bool(others)
        and limits <= {amount.value, amount.in_unit(KILOBYTE)} - {None}
        and not amount.step,
        "present value is stated": any(other.token in stated and other.value != amount.value for other in others),
        "present value is another": is_contradicted,
    }


def _is_for_another_moment(request: Request, sites: list[Site]) -> bool:
    """Whether the request is about creating and these rules are only for updating, or the other way round."""
    named = {moment for moment in MOMENTS if request.wants(moment)}
    return len(named) == 1 and all(
        site.is_for(other) and not site.is_for(*named) for other in MOMENTS.keys() - named for site in sites
    )


def _is_about_a_new_field(request: Request) -> bool:
    """`add a field`, `een optioneel veld toelichting`; but not `make it a required field`."""
    for token in request.tokens:
        if token.has("field", "column") and has(request.before(token, 3), "a"):
            is_named = any(
                not (word.is_filler or word.kind == "mark" or word.has("please", "saying"))
                for word in request.after(token, 1)
            )
            if is_named or has(request.clause_of(token), "add", "fresh", "missing"):
                return True
    return False


def _joined(request: Request, scope: Scope, singles: list[Candidate]) -> Iterator[Candidate]:
    """`phone and city`, `of shops and farms`, two named classes, or `everywhere`: several fields together."""
    if len(singles) < 2:
        return
    first = singles[0]
    namesakes = [
        one
        for one in singles
        if one.names[0] == first.names[0] and one.features["rule: fit apart from spared words"] == 0
    ]
    files = {place.path for place, distance in scope.places.items() if not distance}
    namesakes = list({one.names[1]: one for one in reversed(namesakes)}.values())[::-1]
    if len(namesakes) > 1 and (scope.is_everywhere or len(files) > 1):
        yield _together(namesakes, "rule: together, everywhere")
    for join in (token for token in request.tokens if token.has("and", "both") and token not in request.spared):
        before = [token for token in request.before(join, 3) if request.describes(token)][-1:]
        after = [token for token in request.after(join, 5) if request.describes(token)]
        goes_on_with_the_story = any(token.is_filler and token.has("closer") for token in request.after(join, 1))
        if not (before and after) or goes_on_with_the_story:
            continue
        sides = [_best_for(request, singles, own, other) for own, other in ((before, after[:2]), (after[:2], before))]
        are_moments = has(before, *MOMENTS) and has(after, *MOMENTS)
        if sides[0] and sides[1] and sides[0] is not sides[1] and not are_moments:
            yield _together([sides[0], sides[1]], "rule: together, joined by and")
        elif len(namesakes) == 2 and (
            has(before + after, *MOMENTS, "place") or has(request.after(join, 1), "at", "for")
        ):
            is_as_fitting = namesakes[1].features["rule: fit of the subject"] == 0 or not has(before + after, *MOMENTS)
            is_one_moment = len(first.operations) == 1 and is_as_fitting
            if is_one_moment:
                yield _together(namesakes, "rule: together, two places")


def _best_for(request: Request, singles: list[Candidate], own: list[Token], other: list[Token]) -> Candidate | None:
    """The first candidate that the one side of an "and" names and the other does not."""

    def names(tokens: list[Token], candidate: Candidate) -> bool:
        terms = terms_in(candidate.names[0], *(path.rpartition("/")[2] for path in candidate.names[1:]))
        return any(word.found_in(terms) >= MATCH for token in tokens[:1] for word in words_in(request, token, 1))

    return next((one for one in singles if names(own, one) and not names(other, one)), None)


def _together(parts: list[Candidate], feature: str) -> Candidate:
    first = parts[0]
    return replace(
        first,
        operations=[operation for part in parts for operation in part.operations],
        features={**first.features, feature: True},
        label=note("option_all_places", count=len(parts)),
        names=[],
        used=frozenset().union(*(part.used for part in parts)),
        terms=frozenset().union(*(part.terms for part in parts)),
    )
