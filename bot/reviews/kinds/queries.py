"""A relation that is loaded once for each turn of a loop: `foreach (Post::all() as $post) $post->author`."""

import re
from collections.abc import Iterator

from bot.code import eloquent
from bot.code.analysis import Analysis
from bot.code.model import CodeModel
from bot.core.notes import Place, note
from bot.operations import Operation
from bot.operations.rewrite import rewrites
from bot.php.nodes import Node
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, Severity, line_at
from bot.spots.chains import Edit

_FETCHES = ("get", "all", "paginate", "simplePaginate", "cursorPaginate")
_RUNS_ONCE = re.compile(r"(?i)/(migrations|seeders|seeds|Commands)/")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    return comparison.brought(_in_loops)


def _in_loops(side: Side) -> Iterator[Remark]:
    analyses = {analysis: model for model, analysis in side.functions if not _RUNS_ONCE.search(analysis.path)}
    for analysis, model in list(analyses.items()):
        views = filter(None, (model.graph.views.resolve("view", given.view) for given in analysis.views))
        analyses |= {model.rest_of(view): model for view in views if view.endswith(".php")}
    for analysis, model in analyses.items():
        for subject, item, body in _loops(analysis):
            for read in _relations_read(model, analysis, item, body):
                yield from _unless_loaded(side, model, analysis, subject, read)


def _loops(analysis: Analysis) -> Iterator[tuple[Node, str, Node]]:
    """Each loop's subject, the name of its item, and its body."""
    for node in analysis.code.walk():
        if node.kind == "foreach":
            # In a template the body is not part of the loop's node.
            yield node.parts[0], node.parts[2].name, analysis.code if analysis.member is None else node.parts[3]
        elif node.kind == "method" and node.name in ("map", "each", "filter", "transform", "through", "sum"):
            closure = node.argument(0)
            if closure.kind == "function" and closure.parts[0].kind == "parameter":
                yield node.receiver, closure.parts[0].name, closure


def _relations_read(model: CodeModel, analysis: Analysis, item: str, body: Node) -> list[Node]:
    reads = (node for node in body.walk() if node.kind == "property" and node.receiver.name == item)
    found: dict[str, Node] = {}
    for node in reads:
        owner = model.members.model_behind(analysis.type_of(node.receiver))
        method = model.classes.member(owner, "methods", node.name) if owner else None
        is_relation = method is not None and "\\Relations\\" in model.returned_by(method).name
        if is_relation and not any(node.name in text for text in eloquent.listed(model.classes, owner, "with").texts):
            found.setdefault(node.name, node)
    return list(found.values())


def _unless_loaded(side: Side, model: CodeModel, analysis: Analysis, subject: Node, read: Node) -> Iterator[Remark]:
    for origin, query in _queries_behind(model, analysis, subject):
        code = model.content_of(origin.path)[origin.code.start : origin.code.end]
        may_be_loaded = re.search(
            rb"""['".]%s['".:]|(?:with|load)\w*\(\s*(?:\$|self|static)""" % read.name.encode(), code
        )
        # A scope or method of the application's own may load it.
        resolutions = (origin.resolutions.get(link) for link in query.chain())
        own = (one.found for one in resolutions if one and one.found and one.found.owner.path)
        if may_be_loaded or any(b"with" in found.member.code for found in own) or _loads_by_itself(model):
            continue
        first = query.chain()[0]
        places = [line_at(analysis.path, read.line), Place(origin.path, first.line, query.line)]
        if own_place := next(filter(side.has, places), None):
            what = note(
                "finding_query_in_loop", name=read.name, function=origin.label, place=places[0], query=places[1]
            )
            place = line_at(own_place.path, own_place.start)
            yield Remark(place, what, mend=_with(model, origin, query, read.name), severity=Severity.WARNING)
            return


def _loads_by_itself(model: CodeModel) -> bool:
    return bool(model.registrations.calls("", "automaticallyEagerLoadRelationships"))


def _queries_behind(
    model: CodeModel, analysis: Analysis, value: Node, depth: int = 0
) -> Iterator[tuple[Analysis, Node]]:
    """The whole queries that give this list: in the same function, or in the one that shows this view."""
    if value.kind in ("method", "static") and value.name in _FETCHES:
        first = value.chain()[0]
        is_whole = first.kind == "static" or not model.members.is_query(analysis.type_of(first))
        if is_whole:
            yield analysis, value
    elif value.kind == "variable" and depth < 2:
        given = [node for node in analysis.code.walk() if node.kind == "assign" and node.parts[0].name == value.name]
        if len(given) == 1:
            yield from _queries_behind(model, analysis, given[0].parts[1], depth + 1)
        for giver, handed in model.givers_of(analysis.path) if not given and analysis.member is None else ():
            if handed and value.name in handed.values:
                yield from _queries_behind(model, giver, handed.values[value.name], depth)


def _with(model: CodeModel, origin: Analysis, query: Node, relation: str) -> tuple[Operation, ...]:
    fetch = "get" if query.name == "all" else query.name
    edit = Edit(query.name_start, query.name_start + len(query.name), f"with('{relation}')->{fetch}")
    return tuple(rewrites(origin.path, model.content_of(origin.path), [edit], origin.label))
