"""Which validated field a request means, and in which of the places that have rules for it."""

from dataclasses import replace

from bot.core.notes import Place, note
from bot.laravel.pages import shown_by
from bot.laravel.routes import Route
from bot.retrieval.words import plain_words, stem
from bot.understanding.request import Request, UnclearError
from bot.understanding.scope import Senses, distance_in, fits
from bot.understanding.sites import MOMENTS, PLUMBING, Group, Site
from bot.understanding.tokens import VERBS, Token, has

RULE_CUES = ("max", "min", "required", "optional", "longer", "shorter", "exactly")
_SAME_THING = {"titl": "name", "name": "titl", "subject": "titl"}
_STORY_WEIGHT = 0.8  # of a word outside the sentences that ask for the rule
_TIED, _TIED_WITH_OTHER_FIELD = 0.12, 0.29  # how far behind the best fit another still counts


def meant_fields(request: Request, sites: list[Site], order: list[Token], context: list[Token]) -> list[list[Group]]:
    """For each field that is meant, the groups that fit equally well. `order` is the part of `context` that asks."""
    sites = _in_named_places(request, sites, context)
    for first, second in _joined_words(request, order):
        # "Phone and job title", "of books and shelves": each word on its own then leads somewhere else.
        readings = [
            _best_groups(request, sites, *([one for one in part if one is not other] for part in (order, context)))
            for other in (second, first)
        ]
        is_first_named, is_second_named = (
            len(groups) == 1 and _names(request, word, groups[0][0])
            for word, groups in zip((first, second), readings, strict=True)
        )
        if is_first_named and is_second_named and readings[0] != readings[1]:
            return readings
        if is_first_named and not is_second_named and not (second.cues or _lists_places(request, context)):
            raise UnclearError(note("part_not_understood", parts=[second.text]))
    groups = _best_groups(request, sites, order, context)
    named = _grouped([site for site in _in_named_files(request, sites, context) if site.rule.field in _fields(groups)])
    if len(named) > 1 and len(_fields(groups)) == 1:
        return [[group] for group in named]
    if list(map(len, groups)) == [1] and (
        _lists_places(request, context) or _lacks_a_moment(request, groups[0][0], order)
    ):
        # It names two places, and its words have found one.
        namesakes = _grouped([site for site in sites if site.rule.field == groups[0][0].rule.field])
        return [[group] for group in namesakes] if len(namesakes) <= 2 else [namesakes]
    return [groups] if groups else []


def _lacks_a_moment(request: Request, site: Site, order: list[Token]) -> bool:
    """It says "when creating and when updating", and the one place found is for only one of those."""
    wanted = [token for token in order if not request.is_excluded(token)]
    return all(has(wanted, moment) for moment in MOMENTS) and sum(map(site.is_for, MOMENTS)) == 1


def _fields(groups: list[Group]) -> set[str]:
    return {group[0].rule.field for group in groups}


def _in_named_files(request: Request, sites: list[Site], context: list[Token]) -> list[Site]:
    """Those in the files that the request names one by one."""
    meanings = (request.subjects(token, "file", "class") for token in context if not request.is_excluded(token))
    paths = {found[0].places[0].path for found in meanings if len(found) == 1 and len(found[0].places) == 1}
    return [site for site in sites if site.path in paths]


def _lists_places(request: Request, tokens: list[Token]) -> bool:
    """`voor het profiel en voor de uitnodiging`."""
    joins = (token for token in tokens if token.cues & {"and", "both"} and not request.is_excluded(token))
    return any(
        has(request.near(join, 4, 0), "at")
        and has(request.near(join, 0, 1), "at")
        and not has(request.near(join, 0, 4), "web", "form", "tests")
        for join in joins
    )


def _grouped(sites: list[Site]) -> list[Group]:
    groups: dict[tuple[frozenset[str], str], Group] = {}
    for site in sites:
        groups.setdefault((site.subject, site.rule.field), []).append(site)
    return list(groups.values())


def _joined_words(request: Request, tokens: list[Token]) -> list[tuple[Token, Token]]:
    def nearest(words: list[Token]) -> list[Token]:
        return [word for word in words if not request.is_filler(word)][:1]

    joins = [token for token in tokens if "and" in token.cues][:3]
    sides = (nearest(request.near(join, 1, 0)) + nearest(request.near(join, 0, 3)) for join in joins)
    return [(pair[0], pair[1]) for pair in sides if len(pair) == 2 and not all(has([word], *MOMENTS) for word in pair)]


def _names(request: Request, word: Token, site: Site) -> bool:
    description = f"{site.rule.field} {' '.join(site.subject)} {site.function}"
    return max(fits(request.meanings(word), description), default=0) > 0.5 or any(
        map(site.is_for, word.cues & MOMENTS.keys())
    )


def _in_named_places(request: Request, sites: list[Site], context: list[Token]) -> list[Site]:
    graph, named = request.graph, list[Place]()
    for token in (token for token in context if not request.is_excluded(token)):
        for subject in request.subjects(token, "file", "class", "route"):
            found = (
                [graph.handler(_posted_to(subject.route))]
                if subject.route
                else [Place(one.path) for one in subject.places]
            )
            named += filter(None, found)
    named = named or ([Place(request.scope.path)] if request.scope else [])
    edges = (edge for place in named if place.start for edge in graph.edges_from(place))
    inside = shown_by(graph, named + [Place(edge.target.path) for edge in edges if edge.kind == "request"])
    return [site for site in sites if distance_in(inside, Place(site.path, site.rule.line)) is not None] or sites


def _posted_to(route: Route) -> Route:
    """A form's page is validated by the action beside it."""
    controller, _, method = route.action.partition("@")
    saving = {"create": "store", "edit": "update"}.get(method)
    return replace(route, action=f"{controller}@{saving}") if saving else route


def _is_telling(request: Request, token: Token) -> bool:
    is_order = token.cues & set(VERBS) and not token.cues & MOMENTS.keys()
    return (
        token.kind in ("word", "name", "quote")
        and not (is_order or token.cues & {*RULE_CUES, "characters", "should", "form"})
        and (not request.is_excluded(token) or _is_lacking(request, token))
        and not ("api" in token.cues and has(request.clause_of(token), "also", "both"))
        and not request.subjects(token, "file", "class")
    )


def _is_lacking(request: Request, token: Token) -> bool:
    """`Saving without a name is possible; make it required`."""
    return has(request.near(token, 2, 0), "without") and has(request.tokens, "required", "optional")


def _is_literal(request: Request, token: Token) -> bool:
    """Whether a field of this very name is meant. A compound names that field, and not the fields of its parts."""
    return token.kind != "word" or has(request.near(token, 1, 1), "validation") or len(request.meanings(token)) > 1


def _best_groups(request: Request, sites: list[Site], order: list[Token], context: list[Token]) -> list[Group]:
    asking = set(order)
    telling = [token for token in order + [one for one in context if one not in asking] if _is_telling(request, token)]
    words = [
        {term: value * (1 if token in asking else _STORY_WEIGHT) for term, value in sense.items()}
        for token in telling
        for sense in request.meanings(token)
    ]
    positions = [token.at for token in telling for _ in request.meanings(token)]
    exact = {token.text for token in telling if _is_literal(request, token)}
    fields = {site.rule.field for site in sites}
    field_fits = {field: _field_fit(field, words, positions, exact) for field in fields}
    if not any(fit for fit, _ in field_fits.values()) or len({site.path for site in sites}) == 1:
        # A field may be called `q`, or `limit`, which otherwise says nothing or something else.
        odd = {token.text for token in context if not request.is_filler(token) and token not in telling}
        odd |= {token.text for token in telling if len(token.text) == 1}
        field_fits |= {field: (0.9, set()) for field in odd & fields if not field_fits[field][0]}
    scores = {}
    for at, site in enumerate(sites):
        fit, spent = field_fits[site.rule.field]
        if fit:
            scores[at] = fit + _subject_fit(site, [sense for place, sense in enumerate(words) if place not in spent])
    if not scores:
        return []
    leader = max(scores, key=scores.__getitem__)
    chosen = [
        sites[at]
        for at, score in scores.items()
        if scores[leader] - score
        < (_TIED if sites[at].rule.field == sites[leader].rule.field else _TIED_WITH_OTHER_FIELD)
    ]
    spelt_out = [site for site in chosen if any(token.text.lower() == site.rule.field for token in telling)]
    is_sole_field = len({site.rule.field for site in spelt_out}) == 1 and sites[leader] in spelt_out
    return _grouped(_narrowed(request, spelt_out if is_sole_field else chosen, context))


def _field_fit(field: str, words: Senses, positions: list[int], exact: set[str]) -> tuple[float, set[int]]:
    """How surely the request names the field, and which of its words do so."""
    terms = [stem(word) for word in plain_words(field.rstrip(".*").rpartition(".")[2]) if word != "id"]
    by_term = [
        [max(sense.get(term, 0), 0.5 * sense.get(_SAME_THING.get(term, ""), 0)) for sense in words] for term in terms
    ]
    best = [max(values, default=0) for values in by_term]
    if min(best, default=0) < 0.35:
        return 0, set()
    # The parts of `new_password` count together only where the request has them together.
    places = [[positions[at] for at, value in enumerate(values) if value >= 0.35] for values in by_term]
    is_together = all(any(abs(one - other) <= 4 for one in places[0] for other in later) for later in places[1:])
    fit = sum(best) / len(terms) + (0.6 if is_together else -0.3) * (len(terms) - 1)
    fit += (field in exact) * (1 + field.count(".")) - 0.3 * field.endswith(("_id", "*"))
    return fit, {values.index(max(values)) for values in by_term}


def _subject_fit(site: Site, words: Senses) -> float:
    """How well the words that do not name the field describe the class and its folder."""
    subject = site.subject
    named = [max((sense.get(term, 0) for sense in words), default=0) for term in subject]
    around = plain_words(f"{site.path.rpartition('/')[0]} {site.function}")
    in_folder = max(fits(words, " ".join(word for word in around if stem(word) not in subject | PLUMBING)), default=0)
    return sum(named) + 0.3 * in_folder - (0.25 * named.count(0) if any(named) else 0)


def _narrowed(request: Request, sites: list[Site], context: list[Token]) -> list[Site]:
    """By the limit that the request says there is now, by the API or the form, and by creating or updating."""
    words = [token for token in context if not request.subjects(token)]
    wanted, unwanted = ([one for one in words if request.is_excluded(one) == side] for side in (False, True))
    stated = {token.text for token in context if token.kind == "number"}
    if len(stated) > 1 and len({site.subject for site in sites}) > 1:
        sites = [site for site in sites if site.limits & stated] or sites
    spared = [
        sense
        for token in unwanted
        if has(request.near(token, 3, 0), "at", "except")
        for sense in request.meanings(token)
    ]
    sites = [site for site in sites if max(fits(spared, " ".join(site.subject)), default=0) < 0.5] or sites
    is_one_side = any(
        token.cues & {"api", "web"} and not has(request.clause_of(token), "also", "both") for token in wanted
    )
    if has(unwanted, "api") or (is_one_side and has(wanted, "api") != has(wanted, "web")):
        is_api = has(wanted, "api") and not has(unwanted, "api")
        sites = [site for site in sites if site.is_api == is_api] or sites
    for moment, other in (("creating", "updating"), ("updating", "creating")):
        is_named = any(moment in token.cues and has(request.near(token, 3, 0), "at") for token in wanted)
        is_other_excluded = any(
            other in token.cues and has(request.near(token, 3, 0), "at", "when") for token in unwanted
        )
        if (is_named or is_other_excluded) and not has(wanted, other, "both"):
            sites = [site for site in sites if site.is_for(moment)] or sites
    return sites
