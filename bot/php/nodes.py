"""PHP code as a small tree that can be stored.

| kind | name | parts |
|---|---|---|
| variable, string, number, constant | the name or value | |
| class, import | the full name | |
| text | | the pieces of a string with variables |
| array | | items; an item has a value, or a key and a value |
| call | the function | the arguments; a labelled one is `named` |
| method, static, new | the method | the receiver or class, then the arguments |
| property, static_property, class_constant | the member | the receiver or class |
| assign, operator, cast | the operator or type | the operands |
| function | `fn` or `function` | parameters, captured variables, then the body |
| foreach | | the subject, the key, the value and the body |
| if, loop, catch, block, return, echo, ternary, index, spread, hint, other | | what they hold |
"""

from collections.abc import Iterator

from msgspec import Struct

from bot.php.types import Type

CALLS = ("call", "method", "static", "new")


class Node(Struct, array_like=True, gc=False, eq=False):
    kind: str
    name: str
    parts: list[Node]
    start: int
    end: int
    line: int
    name_start: int = 0
    type: Type | None = None  # as declared, on a parameter or a hint

    @property
    def receiver(self) -> Node:
        return self.parts[0]

    @property
    def arguments(self) -> list[Node]:
        return self.parts if self.kind == "call" else self.parts[1:]

    def argument(self, position: int, label: str = "") -> Node:
        """The argument in this position or with this label; NOTHING if there is none."""
        for at, argument in enumerate(self.arguments):
            if argument.kind == "named" and argument.name == label:
                return argument.parts[0]
            if argument.kind != "named" and at == position:
                return argument
        return NOTHING

    @property
    def text(self) -> str:
        """The value of a plain string; empty for anything else."""
        return self.name if self.kind == "string" else ""

    @property
    def class_name(self) -> str:
        """The class in `Name::class` or `new Name`; empty for anything else."""
        is_named = self.kind == "new" or (self.kind == "class_constant" and self.name == "class")
        return self.receiver.name if is_named and self.receiver.kind == "class" else ""

    @property
    def values(self) -> list[Node]:
        """An array's values; any other node is its own only value."""
        return [item.parts[-1] for item in self.parts] if self.kind == "array" else [self]

    @property
    def texts(self) -> list[str]:
        return [value.name for value in self.values if value.kind == "string"]

    @property
    def entries(self) -> list[tuple[Node, Node]]:
        """The keys and values of an array's items that have a key."""
        items = self.parts if self.kind == "array" else []
        return [(item.parts[0], item.parts[1]) for item in items if len(item.parts) == 2]

    @property
    def is_this(self) -> bool:
        return self.kind == "variable" and self.name == "this"

    def chain(self) -> list[Node]:
        """`a()->b()->c()` as its three calls, the first first."""
        links = [self]
        while links[-1].kind in ("method", "property"):
            links.append(links[-1].receiver)
        return links[::-1]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the source."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.parts)

    def chains(self) -> Iterator[list[Node]]:
        """Each whole chain of calls below this node."""
        inner: set[Node] = set()
        for node in self.walk():
            if node.kind in CALLS and node not in inner:
                links = node.chain()
                inner.update(links)
                yield links


NOTHING = Node("other", "", [], 0, 0, 0)
