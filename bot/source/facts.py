"""What a parser finds in one blob. `start` and `end` are byte offsets, except in a Chunk; lines count from 1."""

from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct


class Chunk(Struct, array_like=True, frozen=True, gc=False):
    kind: str  # class, function, section or text
    symbol: str
    first_line: int
    last_line: int
    doc: str = ""


class Ref(Struct, array_like=True, frozen=True, gc=False):
    """A use of something by name: a view, route, key, class and so on."""

    kind: str
    name: str
    start: int
    end: int
    line: int
    via: str = ""  # the function, directive or position that makes it a use
    dynamic: bool = False  # `name` is only the literal start of a name that is built at run time
    optional: bool = False  # the code also works if nothing has that name


class Text(Struct, array_like=True, frozen=True, gc=False):
    """Literal text that may reach a screen. The span leaves out any quotes."""

    value: str
    start: int
    end: int
    line: int
    syntax: str  # a key of bot.source.literals.SYNTAXES
    role: str = ""  # the attribute, array key or function that receives it
    host: str = ""  # for code inside a template: "template", or the quote mark of the attribute that holds it


class Entry(Struct, array_like=True, frozen=True, gc=False):
    """One value of a lang or config file. The span holds the whole value, or only the default of an `env()`."""

    key: str
    text: str | None  # None unless the value is a plain string
    start: int
    end: int
    line: int
    is_array: bool = False
    env: str = ""


class ClassDef(Struct, array_like=True, frozen=True):
    name: str
    line: int
    bases: list[str]  # the parent first, then traits
    table: str = ""


class RuleItem(Struct, array_like=True, frozen=True, gc=False):
    text: str  # "max:255"; empty for a rule object
    start: int
    end: int
    dynamic: bool = False  # an expression continues it
    is_call: bool = False  # written as `->max(255)`


class Rule(Struct, array_like=True, frozen=True):
    """A field's validation rules, as a list, as a string with pipes or as a chain of calls."""

    field: str
    line: int
    is_list: bool
    items: list[RuleItem]
    chain_end: int = 0  # where a Filament field's chain of calls ends
    objects: list[RuleItem] = []  # what the rule objects among the items say
    label: str = ""  # the code that gives a Filament field its label

    def item(self, name: str) -> RuleItem | None:
        """The rule with this name, such as `max`."""
        return next((item for item in (*self.objects, *self.items) if item.text.partition(":")[0] == name), None)

    def has(self, *names: str) -> bool:
        return any(map(self.item, names))


class Facts(Struct, array_like=True):
    summary: str = ""
    chunks: list[Chunk] = []
    refs: list[Ref] = []
    texts: list[Text] = []
    entries: list[Entry] = []
    classes: list[ClassDef] = []
    rules: list[Rule] = []
    skipped: bool = False  # binary, minified, generated or too large

    def chunk_at(self, line: int) -> Chunk | None:
        return next((chunk for chunk in self.chunks if chunk.first_line <= line <= chunk.last_line), None)


class Lines:
    """Byte offset to line number."""

    def __init__(self, content: bytes) -> None:
        self._starts = [0, *accumulate(len(line) + 1 for line in content.removesuffix(b"\n").split(b"\n"))][:-1]
        self.count = len(self._starts)

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)
