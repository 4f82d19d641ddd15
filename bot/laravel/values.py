"""PHP's values, as the interpreter holds them."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import inflection

from bot.source.program import Code

GAP = "\0"  # stands in a string for a part that is known only at run time


class Unknown:
    """A value that only a running application has."""

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN = Unknown()


class Written(str):
    """A string that stands in a file as one literal, so that an edit can find it."""

    path: str
    code: Code

    @classmethod
    def at(cls, text: str, path: str, code: Code) -> Written:
        written = cls(text)
        written.path, written.code = path, code
        return written


class Class(NamedTuple):
    """A class, or an object of it: the interpreter keeps no state for objects."""

    name: str


@dataclass
class Scope:
    path: str
    this: Class | None = None
    variables: dict[str, Any] = field(default_factory=dict)


class Closure(NamedTuple):
    code: Code
    scope: Scope


class Call(NamedTuple):
    name: str
    arguments: list[Any]
    labelled: dict[str, Any]
    code: Code
    path: str

    def argument(self, position: int, label: str = "", default: Any = None) -> Any:
        return self.arguments[position] if position < len(self.arguments) else self.labelled.get(label, default)


class Host:
    """An object of the framework, played by Smid."""

    def receive(self, call: Call) -> Any:
        raise NotImplementedError


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None or value is False else str(int(value)) if isinstance(value, int) else GAP


def listed(*values: Any) -> list[Any]:
    """Arguments that may be given one by one or as an array."""
    flat = (inner for value in values for inner in (listed(*value.values()) if isinstance(value, dict) else [value]))
    return [value for value in flat if value is not None]


def truth(value: Any) -> bool | None:
    if value is UNKNOWN or (isinstance(value, str) and GAP in value):
        return None
    return bool(value) and value != "0"


def merge(*arrays: dict[Any, Any]) -> dict[Any, Any]:
    merged: dict[Any, Any] = {}
    for array in arrays:
        for key, value in array.items():
            merged[len(merged) if isinstance(key, int) else key] = value
    return merged


def _dirname(path: str, levels: int = 1) -> str:
    return posixpath.normpath(path + "/.." * min(levels, 50))


# Functions with no effects, which give the same result here as in PHP.
PURE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "dirname": _dirname,
    "realpath": posixpath.normpath,
    "strtolower": str.lower,
    "ucfirst": lambda words: words[:1].upper() + words[1:],
    "trim": str.strip,
    "rtrim": str.rstrip,
    "ltrim": str.lstrip,
    "sprintf": lambda pattern, *values: pattern.replace("%d", "%s") % tuple(map(text, values)),
    "str_replace": lambda old, new, subject: subject.replace(old, new),
    "implode": lambda glue, values: glue.join(map(text, values.values())),
    "array_merge": merge,
    "is_null": lambda value: value is None,
    "isset": lambda value: value is not None,
    "empty": lambda value: not value,
    "env": lambda _name, default=None: default,
    "RoutePath::for": lambda _name, default: default,
    "Str::plural": inflection.pluralize,
    "Str::singular": inflection.singularize,
    "Str::studly": lambda words: inflection.camelize(words.replace("-", "_")),
}
