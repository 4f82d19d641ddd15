"""What a request demands of a field, and the validation rule that does just that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.intent.amounts import Amount
from bot.intent.lexicon import Unit
from bot.intent.request import Request
from bot.intent.words import Token, has
from bot.laravel.rules import limit_of, nature_of
from bot.source.facts import Rule

KILOBYTE = Unit("size", 1024)
MAX_DIGITS_SINCE = 10  # the version of Laravel
SHORTEST_LIMIT = 10  # nobody limits a text to a bare "at most 5"
_SPELT_RULES = ("max", "min", "size", "digits", "between", "digits_between", "max_digits", "min_digits")


UNSAID = "unsaid"  # the name of a demand for another limit that does not say which


class Demand(NamedTuple):
    name: str  # required, nullable, max, min, size or limit (the one that the field has), or a rule as it is spelt
    value: Token
    amount: Amount | None = None
    used: tuple[Token, ...] = ()
    shift: int = 0  # "longer than 11" is at least 12
    upper: Amount | None = None  # of a range
    is_spelt: bool = False


def demands_in(request: Request) -> list[Demand]:
    found = [demand for token in request.tokens if (demand := _presence(request, token) or _spelt(request, token))]
    amounts = [amount for amount in request.amounts if not amount.period]
    uppers = set()
    for at, amount in enumerate(amounts):
        following = amounts[at + 1] if at + 1 < len(amounts) else None
        if amount in uppers:
            continue
        if following and following.token.at <= amount.token.at + 3 and has(request.before(amount.token, 1), "between"):
            uppers.add(following)
            used = (*request.between(amount.token, following.token), following.token, *following.tokens)
            found.append(Demand("min", amount.token, amount, used, upper=following))
        else:
            found.append(_bound(request, amount))
    if not (found or amounts):
        vague = (
            token for token in request.tokens if token.has("more", "less") and has(request.before(token, 5), "wish")
        )
        found += [Demand(UNSAID, token) for token in vague]
    return found


def _presence(request: Request, token: Token) -> Demand | None:
    """`required`, `no longer required`, `may be left empty`, `must not be empty`."""
    clause = request.clause_of(token)
    is_about_being_empty = token.has("empty") and has(clause, "wish", "allow") and not token.has("optional")
    if not (token.has("required", "optional") or is_about_being_empty) or has(
        request.before(token, 1), "required", "optional"
    ):
        return None
    if has(request.before(token, 2), "instead") or (
        has(request.before(token, 2), "old") and has(request.after(token, 2), "to")
    ):
        return None
    denials = [
        word for word in (*request.before(token, 5), token, *request.after(token, 1)) if word.has("not", "anymore")
    ]
    # "Don't make it required" forbids; "it is not required any more" orders.
    is_denied = has(denials, "not") or (has(denials, "anymore") and request.language == "en")
    if is_denied and has(clause, "change", "demand") and not has(clause, "anymore"):
        is_adjacent = has(request.before(token, 1), "not") and has(request.before(token, 8), "change")
        if not is_adjacent:
            denials, is_denied = [], False
    is_required = token.has("required") != is_denied
    phrase = [word for word in request.after(token, 2) if word.has("required", "optional")]
    return Demand("required" if is_required else "nullable", token, used=(*denials, *phrase))


def _spelt(request: Request, token: Token) -> Demand | None:
    """`max:120`."""
    name, _, argument = token.text.partition(":")
    if token.kind in ("name", "quote") and name in _SPELT_RULES and argument.replace(",", "").isdecimal():
        return Demand(token.text, token, is_spelt=True)
    return None


def _bound(request: Request, amount: Amount) -> Demand:
    token = amount.token
    clause, leading = request.clause_of(token), request.before(token, 4)
    comparison = [word for word in leading[-3:] if word.has("than")]
    direction = [word for word in request.before(token, 6) if word.has("more", "less")][-1:]
    if comparison and direction and not amount.step:
        denials = [word for word in clause if word.has("not", "reject")]
        if not denials and has(clause, "may", "allow"):  # "may be longer than 60" lifts a limit, and names no new one
            return Demand(UNSAID, token)
        is_upper = direction[0].has("more") == bool(denials)
        shift = 0 if denials else -1 if is_upper else 1
        return Demand("max" if is_upper else "min", token, amount, (*denials, *comparison, *direction), shift)
    closing = request.after(token, 3)
    if has(closing[:2], "or") and has(closing, "more", "less"):  # "3 characters or more"
        return Demand("min" if has(closing, "more") else "max", token, replace(amount, step=""), tuple(closing))
    if has(leading[-2:], "exactly"):
        return Demand("size", token, amount)
    for tokens in (leading[-2:], clause, request.sentence_of(token), request.tokens):
        bounds = [word for word in tokens if word.has("max", "min", "limit", "demand") and word not in request.spared]
        bounds = [word for word in bounds if not word.has("to")] or [word for word in bounds if word in leading[-1:]]
        if bounds:
            nearest = min(
                bounds, key=lambda word: (not word.has("min", "demand") or tokens is leading, abs(word.at - token.at))
            )
            if has(bounds, "min") and has([word for word in bounds if not word.has("limit")], "max"):
                nearest = min(bounds, key=lambda word: abs(word.at - token.at + 0.5))
            return Demand("min" if nearest.has("min", "demand") else "max", token, amount, (nearest,))
    return Demand("limit", token, amount)


def rules_for(request: Request, demand: Demand, rule: Rule, is_length: bool = False) -> list[str]:
    """The rules that make this field meet the demand; none if no rule would do what was asked.

    With `is_length`, a bare number on a text is known to be its length.
    """
    if demand.amount is None:
        return [demand.name]
    name = demand.name
    if name == "limit":
        name = _the_limit_meant(request, demand.amount, rule)
    if demand.upper:
        bounds = [("max", demand.upper), ("min", demand.amount)]
    else:
        bounds = [(name, demand.amount)]
    unit = (demand.upper or demand.amount).unit or _unit_said_elsewhere(request, demand.amount)
    if unit is None and is_length and nature_of(rule) in ("string", ""):
        unit = Unit("characters", 1)
    found = [list(_limit(request, bound, amount, unit, demand.shift, rule)) for bound, amount in bounds]
    return [text for texts in found for text in texts] if all(found) else []


def _the_limit_meant(request: Request, amount: Amount, rule: Rule) -> str:
    """With no word such as "at most": the limit that the request says is there now, else the upper one."""
    stated = {other.value for other in request.amounts if other is not amount}
    if limit_of(rule, "min") in stated and limit_of(rule, "max") not in stated:
        return "min"
    if amount.value < (limit_of(rule, "min") or 0) and not amount.step:  # "two characters is enough"
        return "min"
    is_only_a_minimum = limit_of(rule, "max") is None and limit_of(rule, "min") is not None
    return "min" if is_only_a_minimum and not request.wants("allow") else "max"


def _unit_said_elsewhere(request: Request, amount: Amount) -> Unit | None:
    """In `500 characters is too few, make it 2000` the unit is given once."""
    units = {other.unit for other in request.amounts if other.unit and other.unit.kind != "time"}
    return units.pop() if len(units) == 1 and amount.step != "times" else None


def _limit(request: Request, bound: str, amount: Amount, unit: Unit | None, shift: int, rule: Rule) -> Iterator[str]:
    nature, measure = nature_of(rule), unit.kind if unit else ""
    amount = Amount(amount.token, amount.value, unit, amount.step)
    if measure == "size":
        is_file = nature == "file" or (not nature and not rule.field.endswith("_id"))
        value = amount.applied_to(limit_of(rule, bound), KILOBYTE) if is_file else None
    else:
        value = amount.applied_to(limit_of(rule, bound), None)
    if (
        value is None
        or value < 0
        or not value.is_integer()
        or nature in ("date", "in")
        or (measure == "percent" and nature != "numeric")
    ):
        return
    number = int(value) + shift
    if measure in ("characters", "digits"):
        yield from _length(request, bound, number, measure, rule)
    elif (
        measure == "size" or nature in ("numeric", "array") or _is_a_plain_length(request, amount, number, rule, bound)
    ):
        is_counted = counted_noun(request, amount) is not None
        is_fit = nature == "array" or (nature == "numeric" and not request.wants("length")) or not is_counted
        if is_fit and not (measure == "time" and nature != "numeric"):
            yield f"{bound}:{number}"


def _length(request: Request, bound: str, number: int, measure: str, rule: Rule) -> Iterator[str]:
    """`max` measures a number's value, so its length takes the rules for digits."""
    nature = nature_of(rule)
    if nature in ("file", "array"):
        return
    is_numeric = nature == "numeric" or rule.has("digits", "digits_between")
    if bound == "size" and (is_numeric or measure == "digits"):
        yield f"digits:{number}"
    elif not is_numeric:
        yield f"{bound}:{number}"
    elif rule.chain_end or rule.has("digits_between") or not 0 < request.graph.application.version < MAX_DIGITS_SINCE:
        yield f"{bound}_digits:{number}"
    elif bound == "max":
        yield f"digits_between:1,{number}"


def _is_a_plain_length(request: Request, amount: Amount, number: int, rule: Rule, bound: str) -> bool:
    """Whether a bare number is the length of a text. `min:18` on a text would not check an age."""
    if amount.unit and amount.step != "times":
        return False
    if request.wants("length") or amount.step or limit_of(rule, bound) is not None:
        return True
    return (nature_of(rule) == "string" and bound == "max" and number >= SHORTEST_LIMIT) or "password" in rule.field


def counted_noun(request: Request, amount: Amount) -> Token | None:
    """The "contacts" of `at most 5 contacts`."""
    following = request.after(amount.token, 1)
    return (
        following[0]
        if following and following[0].is_content and following[0].kind == "word" and not amount.unit
        else None
    )
