"""What a file declares. A function's code is kept packed until someone needs it."""

import msgspec
from msgspec import Struct

from bot.php.nodes import NOTHING, Node
from bot.php.types import UNKNOWN, Type

ANY_NUMBER = 99  # of arguments
_decoder = msgspec.msgpack.Decoder(Node)


def unpacked(code: bytes) -> Node:
    return _decoder.decode(code) if code else NOTHING


class Member(Struct, array_like=True, gc=False, eq=False, omit_defaults=True):
    """A method, function, property, constant or enum case."""

    name: str
    type: Type = UNKNOWN  # of its value, or of what it returns
    fewest: int = 0  # arguments
    most: int = ANY_NUMBER
    by_reference: list[int] = []  # the positions of such parameters
    line: int = 0
    last_line: int = 0
    name_start: int = 0
    is_documented_only: bool = False  # it stands in a docblock, or is a property that is only assigned
    is_static: bool = False
    attributes: list[Node] = []  # each as a `new`
    code: bytes = b""  # a function, or a value


class ClassInfo(Struct, array_like=True, eq=False, omit_defaults=True):
    name: str  # an anonymous one is `@` and its position
    kind: str = "class"  # or abstract, interface, trait or enum
    parents: list[str] = []  # its traits first, then its parent, then its interfaces
    mixins: list[str] = []
    methods: dict[str, Member] = {}  # by their names in lower case
    properties: dict[str, Member] = {}
    constants: dict[str, Member] = {}
    line: int = 0
    last_line: int = 0
    name_start: int = 0
    attributes: list[Node] = []
    code: bytes = b""  # the classes that its declaration and its properties' types name


class Unit(Struct, array_like=True, eq=False):
    namespace: str = ""
    imports: list[Node] = []
    classes: list[ClassInfo] = []
    functions: list[Member] = []
    code: bytes = b""  # what stands outside classes and functions
    is_broken: bool = False  # some of it could not be read, so what it lacks proves nothing
