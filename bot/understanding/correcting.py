"""Reading "make it 100 instead": another value for what a proposal sets."""

from msgspec.structs import replace
from rapidfuzz import fuzz

from bot.core.notes import note
from bot.edits import operations as ops
from bot.edits.middleware import known_middleware
from bot.edits.operations import Operation
from bot.understanding.bounds import limit_of
from bot.understanding.reading import read_request
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.tokens import Token, has

_VALUES = {
    ops.ReplaceText: "new",
    ops.SetTranslation: "text",
    ops.SetConfig: "value",
    ops.SetRule: "rule",
    ops.RenameRoute: "new",
    ops.RenameView: "new",
    ops.SetMiddleware: "middleware",
}
_ASKS_SOMETHING_ELSE = ("remove", "add", "also", "not", "like", "same", "beside")
_RESPELT = 75  # out of 100: a text this much like one of several is a correction of that one


def _value(operation: Operation) -> str:
    return str(getattr(operation, _VALUES.get(type(operation), "?"), "")).rpartition(
        ":" if isinstance(operation, ops.SetRule) else "\0"
    )[2]


def corrected(request: Request, before: list[Operation]) -> list[Operation] | None:
    """None unless the follow-up gives one new value, and says nothing else."""
    present = set(map(_value, before))
    fresh = [token for token in request.tokens if token.text not in present and _may_be_a_value(request, token)]
    if len(fresh) != 1 or not _says_no_more(request, fresh[0], before, present):
        return None
    value, said = fresh[0], {token.text for token in request.tokens}
    changed = {one: new for one in before if (new := _with_value(request, one, value))}
    meant = list(dict.fromkeys(map(_value, changed)))
    meant = (
        [old for old in meant if old in said] or [o for o in meant if fuzz.ratio(o, value.text) >= _RESPELT] or meant
    )
    choices = [
        Choice(
            note("option_name", name=old),
            [old],
            [new for one in before for new in (changed.get(one, [one]) if _value(one) == old else [one])],
        )
        for old in meant
    ]
    if len(choices) > 1:
        raise UnclearError(note("correction_ambiguous", text=value.text), choices=choices)
    return choices[0].operations if choices else None


def _may_be_a_value(request: Request, token: Token) -> bool:
    if token.kind == "word":
        return token.text in known_middleware(request.graph) and not token.cues
    return token.kind in ("quote", "number") or (token.kind == "name" and not token.cues and token.text != "-")


def _says_no_more(request: Request, value: Token, before: list[Operation], present: set[str]) -> bool:
    """`120 is too much, make it 100` does. `See ticket 100` and `remove "Next"` do not."""
    stories = {token.clause for token in request.tokens if token.text in present} - {value.clause}
    named = repr(before).lower()
    rest = (token for token in request.tokens if token is not value and token.clause not in stories)
    return not has(request.near(value, 6, 2), *_ASKS_SOMETHING_ELSE) and all(
        (token.cues and not token.value_of("language")) or request.is_filler(token) or token.text.lower() in named
        for token in rest
    )


def _with_value(request: Request, operation: Operation, value: Token) -> list[Operation]:
    """What takes the operation's place; nothing if the value is not of its kind."""
    if isinstance(operation, ops.SetConfig):
        # Read as a request of its own, the amount gets the setting's unit.
        written = request.source_of([value, *(one for one in request.after(value, 1) if one.kind == "word")])
        found = read_request(f"set {operation.key} to {written}", request.language, request.codebase).operations
        return [one for one in found if isinstance(one, ops.SetConfig) and type(one.value) is type(operation.value)]
    if isinstance(operation, ops.SetRule) and value.kind == "number" and _value(operation).isdecimal():
        own = operation.rule.partition(":")[0]
        name = next((bound for bound in ("min", "max") if has(request.clause_of(value), bound)), own)
        return [*([operation] * (name != own)), replace(operation, rule=f"{name}:{limit_of(request, value)}")]
    if isinstance(operation, ops.ReplaceText | ops.SetTranslation):
        is_fitting = value.kind == "quote"
    elif isinstance(operation, ops.SetMiddleware):
        is_fitting = value.text.partition(":")[0] in known_middleware(request.graph)
    else:
        is_fitting = isinstance(operation, ops.RenameRoute | ops.RenameView) and value.kind in ("name", "quote")
    return [replace(operation, **{_VALUES[type(operation)]: value.text})] if is_fitting else []
