"""What a field's validation rules mean to Laravel's validator."""

import math
import re

from bot.source.facts import Rule

_KILOBYTES = {"kb": 1, "mb": 1000, "gb": 1000_000}  # as `File::max('2mb')` counts them
_NATURES = {
    "numeric": ("numeric", "integer", "int", "decimal"),
    "array": ("array", "list"),
    "file": ("file", "image", "mimes", "mimetypes", "extensions", "dimensions"),
    "date": ("date", "date_format"),
    "in": ("in", "exists", "boolean", "bool", "accepted"),
    "string": ("string", "email", "url", "alpha", "alpha_num", "alpha_dash", "regex", "confirmed"),
}


def nature_of(rule: Rule) -> str:
    """What kind of value the field holds, which decides what `min` and `max` measure. Empty if no rule tells."""
    if rule.has("string") and not rule.has(*_NATURES["numeric"]):
        return "string"
    return next((nature for nature, names in _NATURES.items() if rule.has(*names)), "")


def limit_of(rule: Rule, name: str) -> int | None:
    """The field's `max` or `min`, where that is a whole number."""
    item = rule.item(name)
    written = item.text.partition(":")[2] if item else ""
    if item is None and name in ("max", "min") and (between := rule.item("between")):
        low, _, high = between.text.partition(":")[2].partition(",")
        written = high if name == "max" else low
    if size := re.fullmatch(r"['\"](\d+)([kmg]b)['\"]", written.lower()):
        return int(size[1]) * _KILOBYTES[size[2]]
    factors = [factor.strip().replace("_", "") for factor in written.split("*")]
    return math.prod(map(int, factors)) if all(factor.isdecimal() for factor in factors) else None
