"""Which validated fields a request's words may name."""

from dataclasses import replace
from typing import NamedTuple

from bot.core.notes import Place
from bot.intent.candidates import Features, behind_the_best
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH, Scope, Word, distance_in, fit, words_in
from bot.intent.sites import MOMENTS, Field, all_fields
from bot.intent.words import Token, has
from bot.laravel.pages import shown_by
from bot.laravel.rules import nature_of

MOST_FIELDS = 30
WEAKEST_MATCH = 0.35
_SAME_THING = {"titl": "name", "name": "titl", "subject": "titl", "file": "upload", "imag": "photo", "avatar": "imag"}


class Meant(NamedTuple):
    """A field that the request's words may name."""

    field: Field
    naming: list[Token]  # the words that name the field itself
    features: Features
    terms: frozenset[str]


def fields_meant(request: Request, scope: Scope, value: Token) -> list[Meant]:
    """The fields that fit the request's words best."""
    fields = _in_named_places(request, scope, all_fields(request.codebase))
    tokens = [
        token for token in request.tokens if token not in request.spared or has(request.before(token, 3), "without")
    ]
    spelt = {token.text: token for token in tokens if token.kind in ("word", "name", "quote") and token is not value}
    words = scope.words + [
        word for token in tokens if token.has("field", "place") for word in words_in(request, token, 0.6)
    ]
    words += [Word(token, {"file": 1.0, "text": 1.0}, 0.6) for token in tokens if token.has("file")]
    best: dict[str, tuple[float, Word]] = {}
    for word in words:
        for term, confidence in word.sense.items():
            if confidence > best.get(term, (0,))[0] or (
                confidence == best[term][0] and word.token.clause == value.clause
            ):
                best[term] = confidence, word
    names = {field.name for field in fields}
    found = [one for field in fields if (one := _match(request, scope, field, spelt, best, value, names))]
    found = sorted(found, key=lambda one: -sum(one.features.values()))[:MOST_FIELDS]
    relative = behind_the_best(
        {name: value for name, value in one.features.items() if name.startswith("rule: fit")} for one in found
    )
    return [one._replace(features={**one.features, **behind}) for one, behind in zip(found, relative, strict=True)]


def namesakes_described(request: Request, scope: Scope, name: str) -> list[Field]:
    """The fields of this name whose subject the request names."""
    fields = _in_named_places(request, scope, [field for field in all_fields(request.codebase) if field.name == name])
    return [field for field in fields if scope.places or fit(scope.words, field.subject) > MATCH / 2]


def _in_named_places(request: Request, scope: Scope, fields: list[Field]) -> list[Field]:
    graph, named = request.graph, [place for place, distance in scope.places.items() if not distance]
    if not named:
        return fields
    for token in scope.named:  # a form's page is validated by the action beside it
        for route in (subject.route for subject in request.subjects(token, "route") if subject.route):
            siblings = [other for other in graph.routes if other.uri == route.uri and other is not route]
            controller, _, method = route.action.partition("@")
            saving = {"create": "store", "edit": "update"}.get(method)
            siblings += [replace(route, action=f"{controller}@{saving}")] if saving else []
            named += filter(None, map(graph.handler, siblings))
    own = _within(fields, dict.fromkeys(named, 0))
    edges = (edge for place in named if place.start or not own for edge in graph.edges_from(place))
    inside = shown_by(graph, named + [Place(edge.target.path) for edge in edges if edge.kind == "request"])
    return _within(fields, inside) or fields


def _within(fields: list[Field], places: dict[Place, int]) -> list[Field]:
    paths = {place.path for place in places}
    kept = (
        Field(
            name,
            [
                site
                for site in sites
                if site.path in paths and distance_in(places, Place(site.path, site.rule.line)) is not None
            ],
        )
        for name, sites in fields
    )
    return [field for field in kept if field.sites]


def _match(
    request: Request,
    scope: Scope,
    field: Field,
    spelt: dict[str, Token],
    best: dict[str, tuple[float, Word]],
    value: Token,
    names: set[str],
) -> Meant | None:
    exact = spelt.get(field.name) or spelt.get(field.name.capitalize())
    if exact and exact.is_filler and len(field.name) > 1:
        exact = None
    matches = [best.get(term) or _stand_in(best, term) for term in field.own_terms]
    label = [best.get(term) for term in terms_in(field.sites[0].rule.label) if term != "label"]
    if label and all(label) and not all(matches):
        matches = label
    found = [match for match in matches if match and match[0] >= WEAKEST_MATCH]
    is_upload = (
        value.kind != "word"
        and nature_of(field.sites[0].rule) == "file"
        and any(amount.unit and amount.unit.kind == "size" for amount in request.amounts)
    )
    if not (exact or found or is_upload):
        return None
    naming = [exact] if exact else [word.token for _, word in found]
    rest = [
        word
        for word in scope.words
        if word.token not in naming or (len(request.senses(word.token)) > len(found) and not exact)
    ]
    rest = [word for word in rest if not any(word is own for _, own in found)]
    surroundings = field.surroundings(request.codebase)
    subject_fit = fit(rest, field.subject)
    is_together = len(naming) < 2 or max(token.at for token in naming) - min(token.at for token in naming) <= 4
    coverage = 1.0 if exact else sum(confidence for confidence, _ in found) / len(matches)
    if is_upload and subject_fit:  # a size can only be about the subject's file, whatever that is called
        coverage = max(coverage, 0.8)
    unnamed = [term for term in field.subject if not any(word.sense.get(term, 0) >= MATCH for word in rest)]
    features = {
        "rule: field is named": coverage,
        "rule: field is spelt out": bool(exact),
        "rule: field is spelt as a path": bool(exact) and "." in field.name,
        "rule: field is spelt as code": bool(
            exact and (exact.kind != "word" or has(request.around(exact, 1), "field"))
        ),
        "rule: field is named in part": not exact and len(found) < len(matches) and not is_upload,
        "rule: field is named in the order": any(token.clause == value.clause for token in naming),
        "rule: field is named in the sentence": any(token.sentence == value.sentence for token in naming),
        "rule: field's words are apart": -float(not is_together),
        "rule: field's word is the owner": -float(
            any(has(request.before(token, 2), "at") and has(request.before(token, 1), "a") for token in naming)
        ),
        "rule: field is a reference": -float(field.name.endswith(("_id", "*")) and not exact),
        "rule: field is a reference to its own subject": -float(
            not exact and field.name.endswith("_id") and set(field.own_terms) <= field.subject
        ),
        "rule: field's word spells another": -float(not exact and any(token.text in names for token in naming)),
        "rule: fit of the field's words": min(len(found), 3) if is_together and len(found) == len(matches) else 0,
        "rule: fit of the subject": subject_fit,
        "rule: fit of the surroundings": fit(rest, surroundings - field.subject),
        "rule: fit of the whole subject": bool(subject_fit) and not unnamed,
        "rule: fit apart from spared words": -fit(
            [word for word in scope.spared_words if all(word.sense != other.sense for other in scope.words)],
            field.subject,
        ),
        "rule: fit of any subject": subject_fit > 0,
        "rule: fit of the moment": any(
            request.wants(moment) and site.is_for(moment) for moment in MOMENTS for site in field.sites
        ),
        "rule: fit of the subject, as a share": 1 - len(unnamed) / max(len(field.subject), 1) if subject_fit else 0,
        "rule: fit of a nested field": -float("." in field.name and not exact),
        "rule: subject is named": subject_fit > 0 or bool(scope.places),
        "rule: only the field is described": not rest and not scope.places,
    }
    return Meant(
        field,
        naming,
        features,
        surroundings | field.subject | terms_in(field.sites[0].rule.label) | set(field.own_terms),
    )


def _stand_in(best: dict[str, tuple[float, Word]], term: str) -> tuple[float, Word] | None:
    """People call a name a title, and a file an upload."""
    other = best.get(_SAME_THING.get(term, ""))
    return (other[0] / 2, other[1]) if other else None
