"""What following one function or template yields."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bot.code.classes import Found, Known
from bot.code.members import Resolution, Standing
from bot.core.notes import Place
from bot.php.declarations import Member
from bot.php.nodes import Node
from bot.php.types import UNKNOWN, Type


class Reference(NamedTuple):
    kind: str  # class, method, property, constant, column, relation, variable, view_variable or arguments
    name: str
    standing: Standing
    path: str
    node: Node
    owner: str = ""  # the class or table that it was looked for in; empty if the value's type is not known
    found: Found | None = None

    @property
    def place(self) -> Place:
        return Place(self.path, self.node.line, self.node.line)


class Given(NamedTuple):
    """The variables that one piece of code hands to a view."""

    view: str
    types: dict[str, Type]
    values: dict[str, Node]  # the expressions, for those that it writes out
    call: Node
    is_whole: bool = True  # there are no others


@dataclass(eq=False)
class Analysis:
    path: str
    code: Node
    owner: Known | None = None
    member: Member | None = None
    references: list[Reference] = field(default_factory=list)
    types: dict[Node, Type] = field(default_factory=dict)  # of its variables, calls and properties
    resolutions: dict[Node, Resolution] = field(default_factory=dict)
    returns: list[Type] = field(default_factory=list)
    assigned: dict[str, Type] = field(default_factory=dict)  # to the properties of `$this`
    views: list[Given] = field(default_factory=list)

    def type_of(self, node: Node) -> Type:
        return self.types.get(node, UNKNOWN)

    @property
    def label(self) -> str:
        name = self.member.name if self.member else self.path.rpartition("/")[2]
        return f"{self.owner.label}::{name}" if self.owner and self.member else name
