"""The amounts in a request: each with its unit, and whether it is a step from the present value."""

import re
from dataclasses import dataclass

from bot.intent.lexicon import Unit, cues_of, number_in, unit_in
from bot.intent.words import Token, Words, has

_JOINED = re.compile(r"(\d{1,9}(?:[.,]\d{1,2})?)-?([^\W\d_]{1,12})")  # "2MB", "48h", "5-stellig"
_FACTORS = {"double": 2.0, "triple": 3.0, "half": 0.5}


@dataclass(frozen=True, eq=False)
class Amount:
    token: Token
    value: float
    unit: Unit | None = None
    step: str = ""  # plus, minus or times; empty for the new value itself
    period: float = 0  # in seconds, for a rate such as "10 a minute"
    tokens: tuple[Token, ...] = ()  # the other words that say all this
    is_spelt_out: bool = False

    def in_unit(self, unit: Unit | None) -> float | None:
        """The value counted in `unit`. None if that is of another kind."""
        if self.unit is None or unit is None or self.step == "times":
            return self.value
        return self.value * self.unit.size / unit.size if self.unit.kind == unit.kind else None

    def applied_to(self, present: float | None, unit: Unit | None) -> float | None:
        """The new value, in the unit of the present one. None if it cannot be worked out."""
        value = self.in_unit(unit)
        if value is None or not self.step:
            return value
        if present is None:
            return None
        result = {"plus": present + value, "minus": present - value, "times": present * value}[self.step]
        return result if result > 0 else None


def amounts_in(words: Words) -> list[Amount]:
    found: list[Amount] = []
    for token in words.tokens:
        is_taken = bool(found) and token in found[-1].tokens
        if not is_taken and (amount := _factor(words, token) or _amount(words, token)):
            found.append(amount)
    return found


def number_of(written: str) -> float:
    """Three digits after a dot or comma are thousands, except after a zero."""
    digits = written.replace(",", ".").replace("−", "-")
    *thousands, last = digits.split(".")
    if not thousands or (len(last) == 3 and not digits.startswith("0")):
        return float("".join(thousands) + last)
    return float("".join(thousands) + "." + last)


def _factor(words: Words, token: Token) -> Amount | None:
    """`double`, `verdreifachen`, `three times as many`."""
    following = words.after(token, 2)
    is_a_share = token.has("half") and has(following[:1], "at") and not has(words.before(token, 3), "to", "by")
    is_a_share = is_a_share or has(words.before(token, 1), "inquiring")  # "half of them", "it is half English"
    if (
        token.has(*_FACTORS)
        and not is_a_share
        and number_in(token.cues) is None
        and not any(unit_in(one.cues) for one in following)
    ):
        return Amount(token, _FACTORS[min(token.cues & _FACTORS.keys())], step="times", is_spelt_out=True)
    value = number_of(token.text) if token.kind == "number" else number_in(token.cues)
    is_comparing = len(following) == 2 and following[1].text.lower() in ("as", "zo", "so", "zoveel")
    if value and is_comparing and following[0].has("times"):
        return Amount(token, value, step="times", tokens=tuple(following), is_spelt_out=token.kind != "number")
    return None


def _amount(words: Words, token: Token) -> Amount | None:
    own: list[Token] = []
    unit, following = None, words.after(token, 6)
    is_bare_quote = token.kind == "quote" and token.text.isdecimal() and len(token.text) < 16
    if token.kind == "number" or is_bare_quote:
        if _is_a_label(words, token):
            return None
        value = number_of(token.text)
    elif token.kind != "quote" and (joined := _JOINED.fullmatch(token.text)):
        value, unit = number_of(joined[1]), unit_in(cues_of(joined[2].lower(), words.language))
        if unit is None:
            return None
    elif (spelt := _spelt_value(words, token)) is not None:
        value = spelt
    else:
        return None
    while following and number_in(following[0].cues) == value and following[0].kind == "word":
        own.append(following.pop(0))  # the rest of "half an"
    if words.text[token.end : token.end + 2].lstrip().startswith("%"):
        unit = Unit("percent", 1)
    elif unit is None and following and (unit := unit_in(following[0].cues)):
        own.append(following.pop(0))
    is_spelt_out = token.kind == "word" and not token.text[0].isdigit()
    if is_spelt_out and value <= 1 and (unit is None or has(words.before(token, 1), "per")):
        return None  # "a", "een" and "one" are seldom amounts
    period, period_tokens = _period(following)
    step, step_tokens = _step(words, token, following)
    if unit and unit.kind == "percent" and step:
        value, unit, step = 1 + (value if step == "plus" else -value) / 100, None, "times"
    return Amount(token, value, unit, step, period, (*own, *period_tokens, *step_tokens), is_spelt_out)


def _spelt_value(words: Words, token: Token) -> float | None:
    values = [float(cue.partition(":")[2]) for cue in token.cues if cue.startswith("number:")]
    if token.kind != "word" or not values:
        return None
    is_rate = token.has("per") and any(one.kind == "number" for one in words.before(token, 3))
    return None if is_rate else min(values)


def _is_a_label(words: Words, number: Token) -> bool:
    """The number of an issue or of a list item, a time of day, or a version."""
    before, after = words.text[max(number.start - 1, 0) : number.start], words.text[number.end : number.end + 2]
    opens_a_line = number.at == 0 or words.tokens[number.at - 1].text == "\n"
    is_part_of_a_time = bool(re.match(r":\d", after)) or (before == ":" and words.text[number.start - 2].isdigit())
    is_list_item = opens_a_line and after[:1] in (".", ")") and len(words.tokens) > number.at + 2
    return before == "#" or is_part_of_a_time or is_list_item or has(words.before(number, 1), "ticket")


def _period(following: list[Token]) -> tuple[float, list[Token]]:
    """The "per 5 minutes" of a rate."""
    for at, token in enumerate(following[:3]):
        if token.has("per"):
            count, rest = 1.0, following[at + 1 :]
            if rest and rest[0].kind == "number":
                count, rest = number_of(rest[0].text), rest[1:]
            unit = unit_in(rest[0].cues) if rest else None
            if unit and unit.kind == "time":
                return count * unit.size, following[: following.index(rest[0]) + 1]
    return 0, []


def _step(words: Words, token: Token, following: list[Token]) -> tuple[str, list[Token]]:
    """Whether the amount is a difference, as in `raise by 30` and `10 hoger`, with the words that say so."""
    leading, clause = words.before(token, 2), words.clause_of(token)
    if has(leading[-1:], "to") and not has(leading[-1:], "by"):
        return "", []
    for word in following[:2]:
        later = following[following.index(word) + 1 :]
        is_before_to = has(later[:1], "to") and not has(later[:1], "than")
        is_bound = word.has("than") or has(leading, "max", "min", "old") or is_before_to or has(clause, "not")
        is_bound = is_bound or has(following[:1], "or")
        if word.has("more", "less") and not is_bound:
            return "plus" if word.has("more") else "minus", [word, *(one for one in later[:1] if one.has("than"))]
    is_by = has(leading[-1:], "by") or (has(leading[:1], "by") and leading[-1].is_filler)
    if is_by and has(clause, "raise", "more", "lower", "less"):
        return "minus" if has(clause, "lower", "less") else "plus", leading[-1:]
    if words.text[max(token.start - 1, 0) : token.start] == "+" or (
        has(leading[-1:], "add") and token.kind == "number"
    ):
        return "plus", leading[-1:]
    return "", []


def role_features(words: Words, amount: Amount, all_amounts: list[Amount]) -> dict[str, float]:
    """The evidence that this amount is the new value, and not the present one or a number in the story."""
    token = amount.token
    leading = [one for one in words.before(token, 3) if one.kind != "number"]
    following = [one for one in words.after(token, 4) if one not in amount.tokens]
    is_from = has(leading[-1:], "old") and any(other.token in following for other in all_amounts)
    is_marked_old = has(leading[-2:], "old") and not has(leading[-1:], "to", "max", "min", "at")
    is_marked_old = is_marked_old or (has(following[:1], "old") and not has(following[:1], "at"))
    return {
        "amount after to": has(leading[-2:], "to") and not has(leading[-1:], "instead"),
        "amount before instead": has(following[:2], "instead"),
        "amount is the old one": is_from or has(leading[-2:], "instead") or has(leading[-1:], "not"),
        "amount marked as present": is_marked_old,
        "amount too much or little": has(following[:3], "excess") and not has(following, "allow", "change"),
        "amount in brackets": token.is_aside,
        "amount spelt out": amount.is_spelt_out and not amount.step,
        "amount is a step": bool(amount.step),
        "amount is the last": amount is all_amounts[-1],
    }
