"""Types, as declarations and docblocks write them."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

MOST_ALTERNATIVES = 6
DEEPEST = 6
_TOKEN = re.compile(r"\$?[\w\\-]+|\[\]|\S")
_SCALARS = {
    **{name: name for name in ("int", "float", "string", "bool", "null", "callable", "array", "self", "static")},
    "integer": "int",
    "double": "float",
    "boolean": "bool",
    "true": "bool",
    "false": "bool",
    "$this": "static",
    "void": "null",
    "never": "null",
    "list": "array",
    "iterable": "array",
    "numeric": "float",
    **dict.fromkeys(("mixed", "object", "resource", "scalar", "parent"), "?"),
}


class Type(Struct, array_like=True, frozen=True, gc=False):
    name: str  # a class, a scalar's name, `|` for a union, or `?` for what is not known
    arguments: tuple[Type, ...] = ()

    @property
    def alternatives(self) -> tuple[Type, ...]:
        return self.arguments if self.name == "|" else (self,)

    @property
    def is_class(self) -> bool:
        return self.name not in _NOT_CLASSES

    @property
    def item(self) -> Type:
        """What an array or collection holds."""
        return union(one.arguments[-1] if one.arguments else UNKNOWN for one in self.alternatives if one != NULL)


_NOT_CLASSES = frozenset(("|", *_SCALARS.values()))
UNKNOWN, NULL, STRING, INT, BOOL, ARRAY = map(Type, ("?", "null", "string", "int", "bool", "array"))


def union(types: Iterable[Type]) -> Type:
    """One type for a value that has any of these. `null` is left out, since nothing is called on it."""
    distinct = tuple(dict.fromkeys(one for given in types for one in given.alternatives if one != NULL))
    if len(distinct) == 1:
        return distinct[0]
    if not distinct:
        return NULL
    return Type("|", distinct) if len(distinct) <= MOST_ALTERNATIVES else UNKNOWN


def read_type(written: str, resolve: Callable[[str], str]) -> Type:
    """The type at the start of the text. `resolve` gives a class's full name, or `?`."""
    return _Parser(_TOKEN.findall(written[:300]), resolve).union(0)


class _Parser:
    def __init__(self, tokens: list[str], resolve: Callable[[str], str]) -> None:
        self._tokens, self._resolve = tokens[::-1], resolve

    def _takes(self, *wanted: str) -> bool:
        is_there = bool(self._tokens) and self._tokens[-1] in wanted
        if is_there:
            self._tokens.pop()
        return is_there

    def union(self, depth: int) -> Type:
        found = [self._single(depth)]
        while self._takes("|", "&"):
            found.append(self._single(depth))
        # `Collection|User[]` is how older docblocks write a collection of users.
        holders = [one for one in found if one.name.endswith(("Collection", "Paginator")) and not one.arguments]
        arrays = [one for one in found if one.name == "array" and one.arguments]
        if holders and arrays:
            return Type(holders[0].name, arrays[0].arguments[-1:])
        return union(found)

    def _single(self, depth: int) -> Type:
        self._takes("?")
        if not self._tokens or depth > DEEPEST:
            return UNKNOWN
        if self._takes("("):
            found = self.union(depth + 1)
            if not self._takes(")"):  # a conditional type
                self._tokens.clear()
                return UNKNOWN
        else:
            found = self._named(self._tokens.pop(), depth)
        while self._takes("[]"):
            found = Type("array", (found,))
        return found

    def _named(self, word: str, depth: int) -> Type:
        if word.lower() in _SCALARS:
            name = _SCALARS[word.lower()]
        elif "-" in word:
            name = next((scalar for scalar in ("string", "int", "array") if word.endswith(scalar)), "?")
        else:
            name = self._resolve(word) if word[0].isalpha() or word[0] == "\\" else "?"
        arguments = []
        if self._takes("<"):
            arguments.append(self.union(depth + 1))
            while self._takes(","):
                arguments.append(self.union(depth + 1))
            self._takes(">")
        elif self._takes("{", ":"):  # a shape, or `Name::CONSTANT`
            self._tokens.clear()
            return ARRAY if name == "array" else UNKNOWN
        if name in ("?", "string", "int"):
            return Type(name)
        # A relation names what it gives first; a collection names its key first.
        return Type(name, tuple(arguments[:1] if "\\Relations\\" in name else arguments[-1:]))
