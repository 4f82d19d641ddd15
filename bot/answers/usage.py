"""Who uses this method, class, column or route, and what breaks if it goes."""

from bot.answers.sources import MOST_LISTED, sources
from bot.code.analysis import Reference
from bot.code.uses import Uses, uses_of_class, uses_of_column, uses_of_member
from bot.core.notes import CannotError, Note, Place, RefusedError, note, start_of
from bot.core.outcomes import Answer
from bot.edits.workspace import Workspace
from bot.intent.code_names import classes_named, columns_named, members_named
from bot.intent.request import Request
from bot.operations import RenameRoute
from bot.operations.drafting import touched_lines
from bot.source.selection import is_test

MOST_SUBJECTS = 3


def answer(request: Request) -> Answer | None:
    if not request.wants("calling", "breaking"):
        return None
    if routes := [subject for token in request.tokens for subject in request.subjects(token, "route")]:
        route = routes[0].route
        return _route_uses(request, route.name, route.place) if route and route.name == routes[0].name else None
    if any(request.subjects(token, "view", "key", "config", "env") for token in request.tokens):
        return None
    model = request.codebase.code_for()
    found = [
        (one.found.label, one.found.place, uses_of_member(model, one.found, one.kind))
        for one in members_named(request)[:MOST_SUBJECTS]
    ]
    for named in [] if found else columns_named(request)[:MOST_SUBJECTS]:
        place = model.schema.tables[named.table].columns[named.name].place
        found.append((f"{named.table}.{named.name}", place, uses_of_column(model, named.table, named.name)))
    for token, known in [] if found else classes_named(request)[:MOST_SUBJECTS]:
        if token.at:  # the first word of a sentence has a capital anyway
            found.append((known.label, known.place, Uses(uses_of_class(model, known.name), [])))
    if not found:
        return None
    facts, reasons = [], []
    for name, place, uses in found:
        links, doubtful = _links(request, uses.sure), _links(request, uses.doubtful)
        facts += _facts(request, name, place, links, doubtful)
        reasons += [
            ([one for _, one in links], note("why_uses", name=name)),
            ([place], note("why_declares", name=name)),
        ]
    return Answer(facts, sources(*reasons))


def _links(request: Request, references: list[Reference]) -> list[tuple[str, Place]]:
    """Each line once, under the name of the function that it stands in; the tests come last."""
    model = request.codebase.code_for()
    places = sorted({one.place for one in references}, key=lambda place: (is_test(place.path), place.path, place.start))
    return [(f"{model.analysis_at(place.path, place.start).label}:{place.start}", place) for place in places]


def _facts(
    request: Request, name: str, place: Place, links: list[tuple[str, Place]], doubtful: list[tuple[str, Place]]
) -> list[Note]:
    handled = request.graph.routes_by_file.get(place.path, ())
    routes = [route.label for route, handler in handled if handler.start <= place.start <= handler.end]
    facts = [note("fact_answers_routes", routes=routes)] if routes else []
    if links:
        key = "fact_breaks" if request.wants("breaking") else "fact_uses"
        facts.insert(0, note(key, name=name, place=place, count=len(links), **start_of(MOST_LISTED, links=links)))
    elif not routes:
        facts.append(note("fact_no_uses", name=name, place=place))
    if doubtful:
        facts.append(note("fact_doubtful_uses", **start_of(MOST_LISTED // 4, links=doubtful)))
    return facts


def _route_uses(request: Request, name: str, declared: Place) -> Answer | None:
    """The lines that renaming the route would change, and those that it would name."""
    workspace = Workspace(request.codebase)
    try:
        RenameRoute(name, f"{name}_").apply(workspace)
    except CannotError, RefusedError:
        return None
    route = request.graph.named_routes[name]
    declaration = range(
        declared.start,
        declared.start
        + (request.graph.snapshot.read(route.path) or b"")[route.declaration.start : route.declaration.end].count(b"\n")
        + 1,
    )
    touched = (place for change in workspace.changes for place in touched_lines(change, most=None))
    places = [place for place in touched if not (place.path == declared.path and place.start in declaration)]
    left = [place for remark in workspace.remarks for place in remark.values.get("places", [])]
    links, doubtful = ([(f"{place.path}:{place.start}", place) for place in listed] for listed in (places, left))
    reasons = [(places, note("why_uses", name=name)), ([declared], note("why_declares", name=name))]
    return Answer(_facts(request, name, declared, links, doubtful), sources(*reasons))
