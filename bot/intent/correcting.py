"""A follow-up that gives a slot of an operation another value: its text, its name, its limit."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from bot import operations as ops
from bot.intent.code_names import looks_like_code
from bot.intent.demands import demands_in, rules_for
from bot.intent.finders.middleware import named_middleware
from bot.intent.finders.renames import view_name
from bot.intent.lexicon import Unit
from bot.intent.phrases import bare_new_texts, quoted_texts
from bot.intent.request import Request
from bot.intent.setting_values import Setting, new_values
from bot.intent.words import VERBS, Token, has, words_of
from bot.operations import Operation
from bot.spots.measures import written_like

_CORRECTING = (*VERBS, "rather", "no", "wish", "prefer", "please", "instead", "arrow", "becomes", "saying", "but")


class Correction(NamedTuple):
    value: Token
    tokens: tuple[Token, ...]  # all that say the value
    operations: list[Operation]  # what takes the operation's place


def corrections(request: Request, operation: Operation) -> list[Correction]:
    """The values that the follow-up orders for the operation. A value that it only mentions is none."""
    found = [one for one in _values(request, operation) if one.operations != [operation]]
    return [correction for correction in found if _is_ordered(request, correction)]


def _values(request: Request, operation: Operation) -> Iterator[Correction]:
    match operation:
        case ops.ReplaceText():
            for text, tokens in _texts(request):
                yield Correction(tokens[0], tokens, [replace(operation, new=text)])
        case ops.SetTranslation():
            for text, tokens in _texts(request):
                yield Correction(tokens[0], tokens, [replace(operation, text=text)])
        case ops.RenameRoute():
            yield from (Correction(token, (token,), [replace(operation, new=token.text)]) for token in _names(request))
        case ops.RenameView():
            for token in _names(request):
                name = view_name(operation.old, operation.old, token.text)
                yield Correction(token, (token,), [replace(operation, new=name)])
        case ops.SetRule():
            yield from _rules(request, operation)
        case ops.SetConfig():
            yield from _settings(request, operation)
        case ops.Rewrite(unit=(kind, size)):
            yield from _amounts(request, operation, Unit(kind, size))
        case ops.RenameMember() | ops.RenameVariable() | ops.RenameClass() | ops.RenameColumn():
            names = [token for token in request.tokens if looks_like_code(request, token) or token.text[:1] == "$"]
            for token in names or _names(request):
                yield Correction(token, (token,), [replace(operation, new=token.text.strip("$()"))])
        case ops.SetMiddleware(remove=False):
            yield from _middleware(request, operation)


def _texts(request: Request) -> list[tuple[str, tuple[Token, ...]]]:
    phrases = quoted_texts(request) or [one for one in bare_new_texts(request) if not request.locales(one.first)]
    return [(phrase.text, phrase.tokens) for phrase in phrases if phrase.is_quoted or phrase.text[0].isupper()]


def _names(request: Request) -> list[Token]:
    def is_new_name(token: Token) -> bool:
        is_dotted = token.kind in ("name", "quote") and token.is_namelike and not token.cues
        is_last_word = token.is_content and token is words_of(request.tokens)[-1] and request.wants("rename", "prefer")
        return (is_dotted or is_last_word) and not request.subjects(token) and not token.text.endswith(".php")

    return list(filter(is_new_name, request.tokens))


def _rules(request: Request, operation: ops.SetRule) -> Iterator[Correction]:
    facts = request.codebase.snapshot.facts(operation.path)
    rule = next((rule for rule in facts.rules if rule.field == operation.field), None)
    for demand in demands_in(request) if rule else ():
        amount = demand.amount
        if demand.name == "limit":
            demand = demand._replace(name=operation.name.partition("_")[0])
        if amount and (
            amount.step or (amount.unit and amount.unit.kind == "percent") or demand.name not in ("max", "min", "size")
        ):
            continue
        assert rule
        texts = rules_for(request, demand, rule, is_length=True)
        if "digits" in operation.name and amount:
            texts = [f"{operation.name}:{amount.value:.0f}"] if "between" not in operation.name else []
        tokens = (demand.value, *demand.used, *(amount.tokens if amount else ()))
        if texts:
            yield Correction(
                demand.value, tokens, ops.merged([operation], [replace(operation, rule=text) for text in texts])
            )


def _settings(request: Request, operation: ops.SetConfig) -> Iterator[Correction]:
    for path, entry in request.graph.config_entries(operation.key)[:1]:
        for new in new_values(request, Setting(operation.key, path, entry), None):
            is_text = isinstance(new.value, str) and not new.features.get("value is a quote")
            if not new.features.get("amount is a step") and (
                not is_text or new.features.get("value is introduced", True)
            ):
                yield Correction(new.token, (new.token, *new.used), [replace(operation, value=new.value)])


def _amounts(request: Request, operation: ops.Rewrite, unit: Unit) -> Iterator[Correction]:
    for amount in request.amounts:
        value = amount.in_unit(unit) if unit.size else None if amount.unit else amount.value
        if value is not None and value.is_integer() and not amount.step:
            written = written_like(operation.new, value) if "*" in operation.new else f"{value:.0f}"
            yield Correction(amount.token, (amount.token, *amount.tokens), [replace(operation, new=written)])


def _middleware(request: Request, operation: ops.SetMiddleware) -> Iterator[Correction]:
    named = named_middleware(request)
    for one in named:
        tokens = (one.token, *one.used, *(other.token for other in named if other.middleware == operation.middleware))
        yield Correction(one.token, tokens, [replace(operation, middleware=one.middleware)])
    if operation.middleware.startswith("throttle:") and not named:
        for amount in request.amounts:
            minutes = f"{amount.period // 60:.0f}" if amount.period else operation.middleware.partition(",")[2] or "1"
            if amount.value.is_integer() and not (amount.unit or amount.step or amount.period % 60):
                limit = replace(operation, middleware=f"throttle:{amount.value:.0f},{minutes}")
                yield Correction(amount.token, (amount.token, *amount.tokens), [limit])


def _is_ordered(request: Request, correction: Correction) -> bool:
    value = correction.value
    clause = [token for token in request.clause_of(value) if token not in correction.tokens]
    leading = [token for token in request.before(value, 3) if token not in correction.tokens]
    is_rejected = has(clause, "not", "remove", "keep", "hold", "if", "when") and not has(clause, "suggesting")
    is_only_named = has(leading, "like", "beside", "instead", "without", "only", "ticket") or has(
        leading[-1:], "old", "for"
    )
    is_too_much = has(request.after(value, 3), "excess") and value.kind == "number"
    if is_rejected or is_only_named or is_too_much or (has(clause, "good") and not has(clause, "rather")):
        return False
    others = [token for token in words_of(request.tokens) if token not in correction.tokens]
    is_self_evident = value.kind == "quote" or len(correction.tokens) > 1 or not value.text.lstrip("-").isdecimal()
    is_placed = has(clause, "at") and value.kind == "quote"
    return has(others, *_CORRECTING) or is_placed or (is_self_evident and all(token.is_filler for token in others))
