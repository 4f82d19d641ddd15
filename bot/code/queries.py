"""The columns and relations that a query names in strings, and what it gives to the closures that it is handed."""

from collections.abc import Iterator

from bot.code import eloquent
from bot.code.eloquent import BUILDER, JOINED
from bot.code.following import Following
from bot.code.members import AGGREGATE, Resolution, Standing
from bot.code.migrations import is_migration
from bot.php.nodes import Node
from bot.php.types import UNKNOWN, Type

_PASSES_ITEMS = frozenset(
    "each map filter reject first every contains sortBy sortByDesc groupBy keyBy flatMap mapWithKeys transform sum "
    "through unique partition".split()
)
_PASSES_THE_QUERY = ("where", "orWhere", "whereNot", "tap", "when", "unless")
_READS_OTHER_TABLES = ("join", "from", "union")


def passed_to_closures(follower: Following, call: Node, receiver: Type) -> tuple[Type, ...]:
    if not any(argument.kind == "function" for argument in call.arguments):
        return ()
    members = follower.members
    if receiver.name.endswith(("Collection", "Paginator")):
        return (receiver.item,) if call.name in _PASSES_ITEMS else ()
    model = members.model_behind(receiver)
    if not model:
        return ()
    if call.name in _PASSES_THE_QUERY:
        return (Type(BUILDER, (JOINED, Type(model))),)
    if call.name.lower() in eloquent.TAKES_A_RELATION:
        steps = list(_relation_steps(follower, model, call.argument(0).text))
        related = _related(follower, steps[-1][1]) if len(steps) == call.argument(0).text.count(".") + 1 else ""
        return (Type(BUILDER, (JOINED, Type(related))),) if related else ()
    if call.name in ("chunk", "chunkById"):
        return (Type(eloquent.COLLECTION, (Type(model),)),)
    return (Type(model),) if call.name in ("each", "creating", "created", "saving", "saved", "deleting") else ()


def refer_to_names(follower: Following, call: Node, receiver: Type, resolution: Resolution) -> None:
    name, first = call.name.lower(), call.argument(0)
    is_own = resolution.found is not None and bool(resolution.found.owner.path)
    if is_own or not (
        name in eloquent.TAKES_A_COLUMN or name in eloquent.TAKES_A_RELATION or name in eloquent.TAKES_VALUES
    ):
        return
    model = follower.members.model_behind(receiver)
    if name in eloquent.TAKES_A_RELATION:
        takes_many = name.startswith(("load", "with")) and name != "withwherehas"
        for argument in call.arguments if takes_many else [first]:
            for node in (
                [item.parts[0] for item in argument.parts if item.parts] if argument.kind == "array" else [argument]
            ):
                for step, found in _relation_steps(follower, model, node.text):
                    follower.refer("relation", step, node, found)
        return
    table = eloquent.table_of(follower.classes, model) if model else ""
    if receiver.name == eloquent.QUERY and receiver.arguments:
        table = receiver.arguments[0].name.removeprefix("table ")
    if name in eloquent.TAKES_VALUES:
        for key, _ in first.entries if model or table else ():
            # A key may also be for a mutator, or be dropped as not fillable.
            _refer_to_column(follower, key, table, may_be_missing=False)
    if name in eloquent.TAKES_A_COLUMN and not (receiver.name.endswith("Collection") or first.entries):
        for node in (
            value for argument in (call.arguments if "select" in name else [first]) for value in argument.values
        ):
            _refer_to_column(
                follower, _default_of(node), table, may_be_missing=True, is_joined=JOINED in receiver.arguments
            )


def _default_of(node: Node) -> Node:
    """The `name` of `$request->input('sort', 'name')` and of `$sort ?? 'name'`."""
    if node.kind == "method" and node.name in ("input", "get", "query"):
        return node.argument(1)
    return node.parts[-1] if node.kind == "operator" and node.name == "??" else node


def _refer_to_column(follower: Following, node: Node, table: str, may_be_missing: bool, is_joined: bool = True) -> None:
    prefix, _, column = node.text.partition("->")[0].rpartition(".")
    if not column.isidentifier():
        return
    may_be_missing = may_be_missing and bool(table)  # else this may be no query at all
    schema, table = follower.schema(), prefix or table
    standing = Standing.FOUND if schema.column(table, column) else Standing.UNKNOWN
    # A migration reads the tables as they were then, and a prefix may be an alias.
    may_be_missing = may_be_missing and not is_migration(follower.analysis.path)
    if may_be_missing and schema.lacks(table, column) and not follower.members.is_made_up(column):
        joins = is_joined or any(
            any(word in one.name.lower() for word in _READS_OTHER_TABLES)
            for one in follower.analysis.code.walk()
            if one.kind in ("method", "static")
        )
        is_elsewhere = (joins and bool(schema.tables_with(column))) or _has_subquery(follower)
        is_aggregate = AGGREGATE.search(column)
        standing = Standing.UNKNOWN if is_elsewhere or is_aggregate else Standing.MISSING
    follower.refer("column", column, node, Resolution(standing, owner=table))


def _has_subquery(follower: Following) -> bool:
    return any(node.name.endswith(("JoinSub", "joinSub", "fromSub")) for node in follower.analysis.code.walk())


def _relation_steps(follower: Following, model: str, written: str) -> Iterator[tuple[str, Resolution]]:
    """Each relation in `author.company:id,name`, as far as its model is known."""
    members = follower.members
    for step in written.partition(":")[0].partition(" ")[0].split("."):
        if not (model and step.isidentifier()):
            return
        found = members.relation(model, step)
        if found is None:
            method = members.method(Type(model), step)
            is_missing = method.standing is Standing.MISSING and not members.is_made_up(step)
            yield step, Resolution(Standing.MISSING if is_missing else Standing.UNKNOWN, owner=model)
            return
        yield step, found
        model = _related(follower, found)


def _related(follower: Following, relation: Resolution) -> str:
    given = relation.type.item if relation.type.name == eloquent.COLLECTION else relation.type
    return follower.members.model_behind(given) if given != UNKNOWN else ""
