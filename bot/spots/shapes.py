"""What is stored of a spot. `start` and `end` are byte offsets."""

from msgspec import Struct


class Spot(Struct, array_like=True, eq=False, gc=False):
    start: int
    end: int
    line: int
    name: str  # of the variable, key, constant or component that it belongs to
    function: str
    code: str  # of its statement


class Value(Spot, array_like=True, eq=False, gc=False):
    """A number, a product of numbers, `true` or `false`, or a short string or constant."""

    text: str  # as written, without quote marks
    call: str = ""  # the function that takes it
    position: int = 0  # among that function's arguments
    unit: str = ""  # where the text around it tells: the `s` of '30s', the `hours` of '--hours=48'
    call_start: int = 0  # where the function's name starts


class Link(Struct, array_like=True, eq=False, gc=False):
    """One call of a chain."""

    name: str
    arguments: list[str]  # as written
    after: int  # where the call before it ends
    start: int  # of its name
    end: int


class Chain(Spot, array_like=True, eq=False, gc=False):
    kind: str  # component, table, query or task
    head: str  # the class or variable that it starts with
    links: list[Link]
    is_listed: bool = False  # it is an item of an array

    def link(self, *names: str) -> Link | None:
        return next((link for link in self.links if link.name in names), None)


class Spots(Struct, array_like=True):
    values: list[Value] = []
    chains: list[Chain] = []
