"""Following the code of one function or template: the type of each value, and what each name refers to."""

from collections.abc import Callable

from bot.code import filament, helpers, queries
from bot.code.analysis import Analysis, Reference
from bot.code.classes import Classes
from bot.code.members import UNRESOLVED, Members, Resolution, Standing
from bot.code.migrations import is_migration
from bot.code.schema import Schema
from bot.code.view_data import given_by
from bot.php.nodes import Node
from bot.php.types import ARRAY, BOOL, INT, NULL, STRING, UNKNOWN, Type, union

Variables = dict[str, Type]
_ALWAYS_THERE = frozenset(
    "this GLOBALS _SERVER _GET _POST _FILES _COOKIE _SESSION _REQUEST _ENV argc argv http_response_header".split()
)
_MAKES_VARIABLES = ("extract", "eval", "parse_str", "dynamic_variable_name", "include_", "require_")
_REBINDS = ("macro", "extend", "bind", "command")  # in their closures `$this` is another object
_GUARDS = ("isset", "empty", "@isset", "@empty")


class Follower:
    """Goes through the code once, in the order written, and keeps the type of each variable as it goes."""

    def __init__(self, members: Members, classes: Classes, schema: Callable[[], Schema], analysis: Analysis) -> None:
        self.members, self.classes, self.schema, self.analysis = members, classes, schema, analysis
        self.variables: Variables = {}
        self.unset: list[Node] = []  # variables that are read where nothing has set them
        self.guarded: set[str] = set()  # those of which the code asks whether they are set
        self.is_open = False  # the code makes variables by name
        self.this = Type(analysis.owner.name) if analysis.owner else UNKNOWN
        self._returns = analysis.returns
        self._followers: dict[str, Callable[[Node], Type]] = {
            "variable": self._variable,
            "class": self._class,
            "call": self._call,
            "new": self._new,
            "method": self._method,
            "static": self._method,
            "property": self._property,
            "static_property": self._property,
            "class_constant": self._constant,
            "assign": self._assign,
            "operator": self._operator,
            "ternary": self._ternary,
            "array": self._array,
            "index": self._index,
            "function": self.closure,
            "foreach": self._foreach,
            "if": self._branches,
            "catch": self._catch,
            "block": self._block,
            "return": self._return,
            "string": lambda _: STRING,
            "number": lambda _: INT,
            "constant": lambda node: NULL if node.name.lower() == "null" else UNKNOWN,
        }

    def follow(self, node: Node) -> Type:
        follower = self._followers.get(node.kind)
        if follower:
            return follower(node)
        self.is_open |= node.kind == "other" and node.name.startswith(_MAKES_VARIABLES)
        if node.name == "global_declaration":
            self.variables |= {part.name: UNKNOWN for part in node.parts}
        for part in node.parts:
            self.follow(part)
        return STRING if node.kind == "text" else UNKNOWN

    def refer(self, kind: str, name: str, node: Node, resolution: Resolution) -> None:
        analysis = self.analysis
        analysis.references.append(
            Reference(kind, name, resolution.standing, analysis.path, node, resolution.owner, resolution.found)
        )

    def function(self, node: Node, passed: tuple[Type, ...] = ()) -> None:
        """Follow a function's body. `passed` are the types that its caller is known to give it."""
        parameters = [part for part in node.parts if part.kind == "parameter"]
        for at, parameter in enumerate(parameters):
            for part in parameter.parts:
                self.follow(part)
            declared, given = parameter.type or UNKNOWN, passed[at] if at < len(passed) else UNKNOWN
            is_narrower = self.members.is_query(declared) and self.members.is_query(given)
            self.variables[parameter.name] = given if declared == UNKNOWN or is_narrower else declared
        for part in node.parts[len(parameters) :]:
            if part.kind not in ("captured", "shared"):
                self.follow(part)

    def report_unset(self) -> None:
        """A variable that is set nowhere in the function is missing. One that is set later may come round in a loop."""
        for node in self.unset:
            if node.name not in self.variables and not self.is_open:
                self.refer("variable", node.name, node, Resolution(Standing.MISSING))
        self.unset = []

    def closure(self, node: Node, passed: tuple[Type, ...] = ()) -> Type:
        outer = self.variables, self.unset, self._returns
        inner = dict(self.variables) if node.name == "fn" else {}
        for part in node.parts:
            if part.kind == "shared":
                self.variables.setdefault(part.name, UNKNOWN)
                self.variables[part.name] = inner[part.name] = union((self.variables[part.name], UNKNOWN))
            elif part.kind == "captured":
                inner[part.name] = self._variable(part)
        self.variables, self.unset, self._returns = inner, [], []
        self.function(node, passed)
        if node.name == "fn":
            outer[1].extend(one for one in self.unset if one.name not in self.variables)
        else:
            self.report_unset()
        self.analysis.types[node] = union(self._returns or [UNKNOWN])
        self.variables, self.unset, self._returns = outer
        return Type("callable")

    def _variable(self, node: Node) -> Type:
        found = self.this if node.name == "this" else self.variables.get(node.name)
        if found is None and node.name not in _ALWAYS_THERE:
            self.unset.append(node)
        self.analysis.types[node] = found or UNKNOWN
        return found or UNKNOWN

    def _class(self, node: Node) -> Type:
        owner, path = self.analysis.owner, self.analysis.path
        if node.name in ("self", "static"):
            return self.this
        if node.name == "parent":
            bases = (self.classes.find(name) for name in (owner.info.parents if owner else ()))
            parent = next((one for one in bases if one is None or one.info.kind in ("class", "abstract")), None)
            return Type(parent.name) if parent else UNKNOWN
        name = path + node.name if node.name.startswith("@") else node.name
        known = self.classes.find(name)
        standing = Standing.FOUND if known else Standing.UNKNOWN
        if not known and self.classes.is_missing(name, self.classes.unit(path).namespace):
            standing = Standing.MISSING
        self.refer("class", name, node, Resolution(standing, owner=known.name if known else ""))
        return Type(known.name if known else name)

    def arguments(self, call: Node, resolution: Resolution, passed: tuple[Type, ...] = ()) -> list[Type]:
        """Follow a call's arguments. `passed` is what it gives to a closure among them."""
        found, types = resolution.found, []
        member = (
            found.member if found else self.classes.framework.find_function(call.name) if call.kind == "call" else None
        )
        for at, argument in enumerate(call.arguments):
            value = argument.parts[0] if argument.kind == "named" else argument
            is_unset = value.kind == "variable" and value.name not in self.variables and value.name != "this"
            # Where the function is not known, it may take the variable by reference and set it.
            may_be_set = (
                member is None and call.kind == "call" and not call.name.startswith("@") and call.name not in _GUARDS
            )
            if is_unset and (
                may_be_set or (member and member.by_reference and (at in member.by_reference or value is not argument))
            ):
                self.variables[value.name] = UNKNOWN
            types.append(self.closure(value, passed) if value.kind == "function" else self.follow(value))
        if found and found.owner.path and not found.member.is_documented_only:
            count = len(types) + (resolution.role == "scope" and found.member.most > 0)
            is_spread = any(argument.kind == "spread" for argument in call.arguments)
            if (
                not is_spread
                and not found.member.fewest <= count <= found.member.most
                and self._is_the_only_version(resolution, count)
            ):
                self.refer("arguments", found.member.name, call, resolution._replace(standing=Standing.MISSING))
        return types

    def _is_the_only_version(self, resolution: Resolution, count: int) -> bool:
        """Whether no subclass's version of the method takes this many arguments."""
        name = resolution.found.member.name.lower() if resolution.found else ""
        others = (one.info.methods.get(name) for one in self.classes.descendants(resolution.owner))
        return name == "__construct" or not any(one and one.fewest <= count <= one.most for one in others)

    def _call(self, node: Node) -> Type:
        self.is_open |= node.name in _MAKES_VARIABLES
        if node.name in _GUARDS:
            self.guarded.update(
                one.name for argument in node.parts for one in argument.walk() if one.kind == "variable"
            )
        if node.name == "compact":
            for name in (value for argument in node.arguments for value in argument.values if value.text):
                self._variable(Node("variable", name.text, [], name.start, name.end, name.line, name.start + 1))
        given = self.analysis.types[node] = helpers.type_of_function(self, node, self.arguments(node, UNRESOLVED))
        self.analysis.views += given_by(self.analysis, node, self.variables)
        return given

    def _new(self, node: Node) -> Type:
        made = (
            self.follow(node.receiver)
            if node.receiver.kind == "class"
            else union((self.follow(node.receiver), UNKNOWN))
        )
        found = self.classes.member(made.name, "methods", "__construct") if made.is_class and node.name else None
        is_exact = node.receiver.name != "static"
        resolution = self.analysis.resolutions[node] = Resolution(
            Standing.FOUND, made, found if is_exact else None, made.name
        )
        if resolution.found and resolution.found.owner.path:
            self.refer("method", node.name, node, resolution)
        self.arguments(node, resolution)
        self.analysis.types[node] = made
        return made

    def _method(self, node: Node) -> Type:
        receiver = self.follow(node.receiver)
        resolution = self.members.method(receiver, node.name)
        if node.receiver.name == "parent" and resolution.found and resolution.found.owner == self.analysis.owner:
            resolution = UNRESOLVED
        self.analysis.resolutions[node] = resolution
        self.refer("method", node.name, node, resolution)
        this = self.this
        if node.name in _REBINDS:
            self.this = UNKNOWN
        types = self.arguments(node, resolution, queries.passed_to_closures(self, node, receiver))
        self.this = this
        filament.refer_to_column(self, node)
        queries.refer_to_names(self, node, receiver, resolution)
        given = self.analysis.types[node] = helpers.type_of_method(self, node, receiver, types) or resolution.type
        self.analysis.views += given_by(self.analysis, node, self.variables)
        return given

    def _property(self, node: Node, is_assigned: bool = False) -> Type:
        resolution = self.members.property(self.follow(node.receiver), node.name)
        if resolution.standing is Standing.MISSING and (is_assigned or is_migration(self.analysis.path)):
            resolution = resolution._replace(standing=Standing.UNKNOWN)
        self.analysis.resolutions[node] = resolution
        self.refer(
            resolution.role if resolution.role in ("column", "relation") else "property", node.name, node, resolution
        )
        self.analysis.types[node] = resolution.type
        return resolution.type

    def _constant(self, node: Node) -> Type:
        owner = self.follow(node.receiver)
        if node.name == "class":
            return STRING
        resolution = self.members.constant(owner.name, node.name) if owner.is_class else UNRESOLVED
        self.analysis.resolutions[node] = resolution
        self.refer("constant", node.name, node, resolution)
        return resolution.type

    def _assign(self, node: Node) -> Type:
        target, value = node.parts[0], self.follow(node.parts[-1])
        if node.name == "??=":
            self.guarded.add(target.name)
            value = union((self.variables.get(target.name, UNKNOWN), value))
        elif node.name != "=":
            value = self.follow(target)
            if target.kind != "variable":
                return value
        self._set(target, value)
        return value

    def _set(self, target: Node, value: Type) -> None:
        if target.kind == "variable":
            self.variables[target.name] = self.analysis.types[target] = value
        elif target.kind == "property":
            self._property(target, is_assigned=True)
            if target.receiver.is_this:
                self.analysis.assigned[target.name] = union((self.analysis.assigned.get(target.name, NULL), value))
        elif target.kind == "index":
            holder = target.receiver
            for key in target.parts[1:]:
                self.follow(key)
            held = self.variables.get(holder.name, ARRAY) if holder.kind == "variable" else UNKNOWN
            self._set(holder, held if held.is_class else ARRAY)
        elif target.kind in ("list", "array", "item") or target.name == "by_ref":
            for part in target.parts:
                self._set(part, value if target.name == "by_ref" else UNKNOWN)
        else:
            self.follow(target)

    def _operator(self, node: Node) -> Type:
        if node.name == "??":
            self.guarded.update(one.name for one in node.parts[0].walk() if one.kind == "variable")
        types = [self.follow(part) for part in node.parts]
        subject = node.parts[0]
        if node.name == "instanceof" and subject.kind == "variable" and subject.name in self.variables:
            self.variables[subject.name] = union((types[1], types[0]))
        return union(types) if node.name == "??" else STRING if node.name == "." else BOOL

    def _ternary(self, node: Node) -> Type:
        return union([self.follow(part) for part in node.parts][-2:])

    def _array(self, node: Node) -> Type:
        types = [[self.follow(part) for part in item.parts] for item in node.parts]
        helpers.refer_to_callable(self, node)
        item = union(sides[-1] for sides in types if sides)
        return Type("array", (item,)) if item.is_class else ARRAY

    def _index(self, node: Node) -> Type:
        holder, *_ = [self.follow(part) for part in node.parts]
        return holder.item if holder.name == "array" or holder.name.endswith("Collection") else UNKNOWN

    def _foreach(self, node: Node) -> Type:
        subject, key, value, body = node.parts
        item = self.follow(subject).item
        self._set(key, UNKNOWN)
        self._set(value, item if item != NULL else UNKNOWN)
        self._maybe(body)
        return UNKNOWN

    def _branches(self, node: Node) -> Type:
        for at, part in enumerate(node.parts):
            self._maybe(part) if at else self.follow(part)
        return UNKNOWN

    def _maybe(self, node: Node) -> None:
        """Follow code that may not run: afterwards a variable has its old type or its new one."""
        before = dict(self.variables)
        self.follow(node)
        for name, old in before.items():
            if self.variables[name] is not old:
                self.variables[name] = union((old, self.variables[name]))

    def _catch(self, node: Node) -> Type:
        self.variables[node.name] = node.type or UNKNOWN
        for part in node.parts:
            self._maybe(part)
        return UNKNOWN

    def _block(self, node: Node) -> Type:
        hints: Variables = {}
        for statement in node.parts:
            if statement.name == "comment":
                hints |= {hint.name: hint.type or UNKNOWN for hint in statement.parts}
                continue
            # A hint is about a variable that is there, or about one that the next statement sets.
            self.variables |= {
                name: hinted for name, hinted in hints.items() if name in self.variables or not self.analysis.member
            }
            if statement.kind == "foreach" and (hinted := hints.pop(statement.parts[2].name, None)):
                self.follow(statement.parts[0])
                self._set(statement.parts[1], UNKNOWN)
                self._set(statement.parts[2], hinted)
                self._maybe(statement.parts[3])
            else:
                self.follow(statement)
            self.variables |= {name: hinted for name, hinted in hints.items() if name in self.variables}
            hints = {}
        return UNKNOWN

    def _return(self, node: Node) -> Type:
        self._returns += [self.follow(part) for part in node.parts]
        return UNKNOWN
