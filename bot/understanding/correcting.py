"""Reading "make it 100 instead": another value for what a proposal sets."""

import re

from msgspec.structs import replace
from rapidfuzz import fuzz

from bot.core.notes import note
from bot.edits import operations as ops
from bot.edits.middleware import known_middleware
from bot.edits.operations import Operation
from bot.understanding.bounds import limit_of
from bot.understanding.parts import merged, named_parts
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
_CORRECTS = ("rather", "change", "should", "no", "instead", "arrow", "but", "min", "max")
_ASKS_SOMETHING_ELSE = ("remove", "add", "also", "not", "like", "same", "beside", "keep", "only")
_RESPELT = 75  # out of 100: a text this much like one of several is a correction of that one


def _value(operation: Operation) -> str:
    value = str(getattr(operation, _VALUES.get(type(operation), "?"), ""))
    return value.rpartition(":")[2] if isinstance(operation, ops.SetRule) else value


def corrected(request: Request, before: list[Operation]) -> list[Operation] | None:
    """None unless the follow-up gives one new value, and at most says which part it is for."""
    present, said = set(map(_value, before)), {token.text for token in request.tokens}
    fresh = [token for token in request.tokens if token.text not in present and _may_be_a_value(request, token)]
    olds = {getattr(one, "old", None) for one in before}
    fresh = [token for token in fresh if token.text not in olds] or fresh
    if len(fresh) != 1 or has(_around(request, fresh[0]), *_ASKS_SOMETHING_ELSE):
        return None
    # In `120 is too much, make it 100` the first clause may say anything.
    value = fresh[0]
    stories = {token.clause for token in request.tokens if token.kind == "number" and token.text in present}
    rest = [one for one in request.tokens if one is not value and one.clause not in stories - {value.clause}]
    named = named_parts(request, [token for token in rest if token.text not in present], before)
    if not (has(request.tokens, *_CORRECTS) or (named and value.kind == "quote")):
        return None
    changed = {one: new for one in (before if named is None else named) if (new := _with_value(request, one, value))}
    meant = list(dict.fromkeys(map(_value, changed)))
    meant = (
        [old for old in meant if old in said] or [o for o in meant if fuzz.ratio(o, value.text) >= _RESPELT] or meant
    )
    choices = [
        Choice(note("option_value", text=old), [old], [new for one, new in changed.items() if _value(one) == old])
        for old in meant
    ]
    if len(choices) > 1:
        if any(isinstance(one, ops.SetMiddleware) for one in changed):
            return None
        raise UnclearError(note("correction_ambiguous", text=value.text), choices=choices)
    kept = [
        one for one in before if not (isinstance(one, ops.SetMiddleware) and _value(one) in meant and one in changed)
    ]
    return merged(kept, choices[0].operations) if choices else None


def _around(request: Request, value: Token) -> list[Token]:
    """In `niet "A" maar "B"` the denial is of the other text."""
    near = request.near(value, 6, 2)
    return (
        [token for token in near if "not" not in token.cues]
        if has(request.before(value, 1), "but") and any(token.kind == value.kind for token in near)
        else near
    )


def _may_be_a_value(request: Request, token: Token) -> bool:
    if token.kind == "number":  # not a vote, a ticket or a percentage
        return not re.search(r"^[+#]|-|%", request.text[max(token.start - 1, 0) : token.end + 1])
    if token.kind == "word":
        return token.text in known_middleware(request.graph) and not token.cues
    is_a_file = token.text.endswith(".php") or request.subjects(token, "file", "view", "config")
    return token.kind == "quote" or (token.kind == "name" and not (token.cues or is_a_file or token.text == "-"))


def _with_value(request: Request, operation: Operation, value: Token) -> Operation | None:
    """None if the value is not of the operation's kind."""
    if isinstance(operation, ops.SetConfig):
        # Read as a request of its own, the amount gets the setting's unit.
        written = request.source_of([value, *(one for one in request.after(value, 1) if one.kind == "word")])
        found = read_request(f"set {operation.key} to {written}", request.language, request.codebase).operations
        settings = (one for one in found if isinstance(one, ops.SetConfig))
        return next((one for one in settings if type(one.value) is type(operation.value)), None)
    if isinstance(operation, ops.SetRule) and value.kind == "number" and _value(operation).isdecimal():
        own = operation.rule.partition(":")[0]
        name = next((bound for bound in ("min", "max") if has(request.clause_of(value), bound)), own)
        return replace(operation, rule=f"{name}:{limit_of(request, value)}")
    if isinstance(operation, ops.ReplaceText | ops.SetTranslation):
        is_fitting = value.kind == "quote"
    elif isinstance(operation, ops.SetMiddleware):
        is_fitting = value.text.partition(":")[0] in known_middleware(request.graph)
    else:
        is_fitting = isinstance(operation, ops.RenameRoute | ops.RenameView) and value.kind in ("name", "quote")
    return replace(operation, **{_VALUES[type(operation)]: value.text}) if is_fitting else None
