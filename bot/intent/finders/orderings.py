"""Put this list in that order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.code.schema import Table
from bot.intent.aiming import Aim, Hit, Target
from bot.intent.candidates import Candidate
from bot.intent.columns import columns_said, is_a_date, table_behind
from bot.intent.mood import is_order
from bot.intent.request import Request
from bot.intent.spotting import Wish, candidate_for, content_of, wish_of
from bot.intent.words import Token, has
from bot.spots.chains import Edit, instead_of, with_call, without
from bot.spots.index import all_chains, spots_in
from bot.spots.php import FETCHES, ORDERS
from bot.spots.shapes import Chain, Link

_WAYS = ("newest", "oldest", "alphabetical", "ascending", "descending", "reversed")
_NAMES = ("name", "title", "label", "subject", "last_name", "username")


class Order(NamedTuple):
    column: str  # empty where it is worked out at run time
    is_descending: bool

    @property
    def way(self) -> str:
        if self.column == "id" or re.search(r"_at$|date", self.column):
            return "newest" if self.is_descending else "oldest"
        return "descending" if self.is_descending else "alphabetical"


def candidates(request: Request) -> Iterator[Candidate]:
    said = [(token, way) for token in request.tokens for way in _WAYS if token.has(way) and token not in request.spared]
    if request.wants("then_by"):
        return  # an order on two columns
    if request.wants("searching") and not request.wants("sorting", "config", "on_top"):
        return  # "it searches by name"
    if not said or not (request.wants("sorting", "on_top") or any(way not in ("newest", "oldest") for _, way in said)):
        return
    cues = {token for token, _ in said} | {token for token in request.tokens if token.has("sorting", "on_top")}
    aim = Aim(request, cues)
    rows = [
        (chain, Target(path, chain.line, chain.name, chain.function, _own_code(chain)), _head_start(chain))
        for path, chain in all_chains(request.codebase, "query", "table")
        if not chain.link("first", "firstOrFail", "count", "value", "exists", "delete")
    ]
    token, way = _wanted(request, said)
    if way == "alphabetical" and has(request.sentence_of(token), "descending"):  # "by name, descending"
        way = "descending"
    wish = wish_of(request, "ordering", [token])
    wish = wish._replace(tokens=wish.tokens | cues)
    for hit in aim.best(rows, most=8):
        yield from _candidates(request, wish, hit, way, {other for _, other in said} - {way})


def _own_code(chain: Chain) -> str:
    """The calls that order it are in every candidate, and say nothing about which is meant."""
    return "" if chain.kind == "table" else re.sub(r"(?i)order_?by\w*|sort\w*", "", chain.code)


def _head_start(chain: Chain) -> float:
    is_a_list = chain.kind == "table" or any("aginate" in link.name for link in chain.links)
    return 0.5 * is_a_list


def _wanted(request: Request, said: list[tuple[Token, str]]) -> tuple[Token, str]:
    """Of the orders that a request names, the one that it asks for. The others tell how it is now."""

    def is_wanted(pair: tuple[Token, str]) -> tuple[bool, ...]:
        token, way = pair
        clause, leading = request.clause_of(token), request.before(token, 4)
        is_told = has(leading, "instead", "not") or has(clause, "at_present")
        is_asked = is_order(request, clause) or has(clause, "prefer", "config")
        is_told = is_told or has(request.clauses[min(token.clause + 1, len(request.clauses) - 1)][:1], "relative")
        return not is_told, way != "reversed", is_asked, way in ("newest", "oldest", "alphabetical")

    best = max(reversed(said), key=is_wanted)
    is_asked = is_wanted(best)[2] or best is said[-1]
    return best if is_asked else next((pair for pair in said if pair[1] == "reversed"), best)


def _order_of(link: Link | None) -> Order | None:
    if link is None or link.name == "inRandomOrder":
        return None
    given = [re.sub(r"^\w+: ", "", argument) for argument in link.arguments]
    column = re.fullmatch(r"""['"]([\w.]+)['"]""", given[0]) if given else None
    is_descending = link.name in ("latest", "orderByDesc", "sortByDesc") or "desc" in "".join(given[1:]).lower()
    is_fixed = all(argument[:1] in "'\"" for argument in given)
    return Order((column[1] if column and is_fixed else "") if given else "created_at", is_descending)


def _candidates(request: Request, wish: Wish, hit: Hit[Chain], way: str, told: set[str]) -> Iterator[Candidate]:
    chain, path = hit.item, hit.target.path
    links = _ordering_links(request, path, chain)
    present = _order_of(links[0] if links else None)
    if (present and not present.column) or (way == "reversed" and links and links[0].name not in ORDERS):
        return
    table = table_behind(request.codebase.code_for(path), path, chain)
    column = _column_for(request, wish, way, present, table)
    is_descending = not present.is_descending if way == "reversed" and present else way in ("newest", "descending")
    wanted = Order(column, is_descending)
    edits = _edits(content_of(request, path), chain, links, wanted) if column and wanted != present else []
    features = {
        "present value is stated": present is not None and present.way in told,
        "ordering: of a table": chain.kind == "table",
        "ordering: of pages": any("aginate" in link.name for link in chain.links),
        "ordering: of a query with no order": chain.kind == "query" and not links,
        "ordering: of a list of choices": bool(chain.link("pluck", "mapWithKeys")),
        "ordering: in the method of a list": chain.function in ("index", "render", "__invoke", "table", "configure"),
    }
    if edits:
        yield candidate_for(request, wish, hit, edits, features)


def _ordering_links(request: Request, path: str, chain: Chain) -> list[Link]:
    """The calls that order the chain. A scope such as `orderByName()` counts."""
    links = [link for link in chain.links if link.name in ORDERS or re.match(r"orderBy[A-Z]", link.name)]
    inner = (one for one in spots_in(request.codebase, path).chains if chain.start < one.start < chain.end)
    is_ordered_by_its_query = chain.kind == "table" and any(
        link.start < one.start < link.end and one.link(*ORDERS)
        for one in inner
        for link in chain.links
        if link.name in ("query", "modifyQueryUsing")
    )
    # That order would win over the table's own.
    return [Link("orderBy", ["$query"], 0, 0, 0)] if is_ordered_by_its_query else links


def _column_for(request: Request, wish: Wish, way: str, present: Order | None, table: Table | None) -> str:
    if way == "reversed":
        return present.column if present else ""
    asking = {wish.value.sentence, *(token.sentence for token in wish.tokens if token.has(way))}
    elsewhere = {token for token in request.tokens if token.sentence not in asking}
    said = [column for _, column in columns_said(Aim(request, elsewhere | wish.tokens), table)] if table else []
    said = [column for column in said if not column.name.endswith("_id")]
    if way in ("newest", "oldest"):
        dates = [column.name for column in said if is_a_date(column)]
        if dates or (present and present.way in ("newest", "oldest")):
            return dates[0] if dates else present.column if present else ""
        return "created_at" if table is None or "created_at" in table.columns else "id"
    if way == "alphabetical":
        texts = [column.name for column in said if column.type in ("string", "varchar")]
        usual = [name for name in _NAMES if table and name in table.columns]
        return next(iter([name for name in texts if name in _NAMES] or texts or usual), "")
    if not said and has(wish.tokens, "alphabetical"):
        return _column_for(request, wish, "alphabetical", present, table)
    return said[0].name if said else present.column if present else ""


def _edits(content: bytes, chain: Chain, links: list[Link], wanted: Order) -> list[Edit]:
    direction = ", 'desc'" if wanted.is_descending else ""
    if chain.kind == "table":
        call = f"defaultSort('{wanted.column}'{direction})"
    elif links and links[0].name.startswith("sortBy"):
        call = f"sortBy{'Desc' if wanted.is_descending else ''}('{wanted.column}')"
    elif links and links[0].name in ("latest", "oldest") and wanted.way in ("newest", "oldest"):
        column = "" if wanted.column == "created_at" else f"'{wanted.column}'"
        call = f"{'latest' if wanted.is_descending else 'oldest'}({column})"
    else:
        call = f"orderBy('{wanted.column}'{direction})"
    if links:
        repeats = [link for link in links[1:] if (order := _order_of(link)) and order.column == wanted.column]
        return [instead_of(links[0], call), *map(without, repeats)]
    before = chain.link("columns") if chain.kind == "table" else chain.link(*FETCHES)
    return [with_call(content, chain, call, before)] if before else []
