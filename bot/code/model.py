"""One application's code model. Each function is followed when something first asks about it."""

import re
import threading
from collections.abc import Iterator
from functools import cached_property, lru_cache

from bot.code import eloquent
from bot.code.analysis import Analysis, Given, Reference
from bot.code.classes import Classes, Found, Known
from bot.code.inference import Follower
from bot.code.members import Members, Resolution, Standing
from bot.code.registrations import Registrations
from bot.code.schema import Schema
from bot.laravel.graph import Graph
from bot.laravel.pages import built_uses
from bot.php.declarations import ClassInfo, Member, unpacked
from bot.php.nodes import Node
from bot.php.types import NULL, UNKNOWN, Type, union
from bot.source.reading import format_of

DEEPEST = 10  # functions that wait for each other's types
MOST_GIVERS = 20
_SETS_PROPERTIES = ("__construct", "setup", "mount", "boot")
_IN_EVERY_VIEW = frozenset("errors app loop slot attributes component message __env value exception _instance".split())
_SHOWS_ITS_PROPERTIES = (
    "Livewire\\Component",
    "Livewire\\Volt\\Component",
    "Illuminate\\View\\Component",
    "Illuminate\\Mail\\Mailable",
)


class CodeModel:
    def __init__(self, graph: Graph, root: str) -> None:
        self.graph, self.classes = graph, Classes(graph, root)
        self.members = Members(self)
        self._analyses: dict[Member | str, Analysis] = {}
        self._following: set[Member | str] = set()
        self._whole: dict[str, bool] = {}  # by template: whether all its variables are known
        self.content_of = lru_cache(maxsize=64)(lambda path: graph.snapshot.read(path) or b"")
        self._lock = threading.RLock()

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.classes)

    @cached_property
    def registrations(self) -> Registrations:
        return Registrations(self.classes)

    @cached_property
    def functions(self) -> dict[str, Found]:
        """The functions in the files that Composer always loads."""
        root = self.classes.root
        listed = re.findall(rb'"files":\s*\[([^\]]*)', self.graph.snapshot.read(root + "composer.json") or b"")
        paths = [root + path.decode().removeprefix("./") for path in re.findall(rb'"([^"]+\.php)"', b"".join(listed))]
        return {
            function.name.lower(): Found(Known("", ClassInfo(""), path), function)
            for path in paths
            for function in self.classes.unit(path).functions
        }

    @cached_property
    def user(self) -> Type:
        """The type of whoever is signed in."""
        paths = self.graph.application.config_files.get("auth", [])
        nodes = (node for path in paths for node in unpacked(self.classes.unit(path).code).walk())
        names = [node.class_name for node in nodes if node.class_name] or [
            self.graph.application.namespace + "Models\\User"
        ]
        return union([Type(name) for name in names if eloquent.is_model(self.classes, name)] or [UNKNOWN])

    @cached_property
    def models(self) -> list[Known]:
        bases = [name for name in self.graph.symbols.names("class") if self._is_a_foreign_model(name)]
        found = {one.name: one for base in bases for one in self.classes.descendants(base)}
        return [one for one in found.values() if one.info.kind == "class" and "@" not in one.name]

    def _is_a_foreign_model(self, name: str) -> bool:
        return name.startswith(("Illuminate\\", "Eloquent")) and eloquent.is_model(self.classes, name)

    def analyses_of(self, path: str, holding: str = "") -> list[Analysis]:
        """One for each method and function of a file that holds this word, and one for the rest of the file."""
        unit, nameless = self.classes.unit(path), Known("", ClassInfo(""), path)
        methods = [Found(known, one) for known in self.classes.declared_in(path) for one in known.info.methods.values()]
        functions = [Found(nameless, function) for function in unit.functions]
        word = holding.lower().encode()
        wanted = (one for one in methods + functions if one.member.code and word in one.member.code.lower())
        return [self.rest_of(path), *map(self.analysis_of, wanted)]

    def analysis_at(self, path: str, line: int) -> Analysis:
        """That of the innermost method around a line."""
        methods = (Found(known, one) for known in self.classes.declared_in(path) for one in known.info.methods.values())
        around = [one for one in methods if one.member.code and one.member.line <= line <= one.member.last_line]
        return self.analysis_of(max(around, key=lambda one: one.member.line)) if around else self.rest_of(path)

    def references_in(self, path: str) -> list[Reference]:
        return [reference for analysis in self.analyses_of(path) for reference in analysis.references]

    def analysis_of(self, function: Found) -> Analysis:
        owner = function.owner if function.owner.name else None
        with self._lock:
            if function.member in self._analyses:
                return self._analyses[function.member]
            analysis = Analysis(function.owner.path, self.classes.code_of(function.member), owner, function.member)
            return self._follow(function.member, analysis)

    def rest_of(self, path: str) -> Analysis:
        """The analysis of a template, or of what stands outside a file's functions."""
        with self._lock:
            return self._analyses.get(path) or self._follow(
                path, Analysis(path, unpacked(self.classes.unit(path).code))
            )

    def _follow(self, key: Member | str, analysis: Analysis) -> Analysis:
        """Fill the analysis in. One that waits for itself, or for too many others, stays empty for now."""
        if key in self._following or len(self._following) >= DEEPEST:
            return analysis
        self._following.add(key)
        follower = Follower(self.members, self.classes, lambda: self.schema, analysis)
        try:
            if analysis.member:
                self._follow_function(follower, analysis.member)
            else:
                self._follow_rest(follower)
        except RecursionError, IndexError:  # absurd nesting, or a tree that broken code gave
            analysis.returns.append(UNKNOWN)
        finally:
            self._following.remove(key)
        self._analyses[key] = analysis
        return analysis

    def _follow_function(self, follower: Follower, member: Member) -> None:
        analysis = follower.analysis
        is_scope = analysis.owner is not None and eloquent.is_scope(Found(analysis.owner, member))
        follower.is_open = self.classes.unit(analysis.path).is_broken
        follower.function(
            analysis.code, (Type(eloquent.BUILDER, (eloquent.JOINED, follower.this)),) if is_scope else ()
        )
        for attribute in member.attributes:
            follower.follow(attribute)
        follower.report_unset()

    def _follow_rest(self, follower: Follower) -> None:
        analysis, path = follower.analysis, follower.analysis.path
        is_whole = format_of(path) == "blade" and self._receive(follower)
        follower.follow(analysis.code)
        for node in follower.unset if is_whole and not follower.is_open else ():
            is_set = node.name in follower.variables or node.name in follower.guarded or node.name in _IN_EVERY_VIEW
            if not is_set and not self._is_shared(node.name):
                follower.refer("view_variable", node.name, node, Resolution(Standing.MISSING))
        for known in self.classes.declared_in(path):
            follower.this, analysis.owner, info = Type(known.name), known, known.info
            values = [*info.properties.values(), *info.constants.values()]
            for node in (unpacked(info.code), *info.attributes, *map(self.classes.code_of, values)):
                follower.follow(node)
            self._refer_to_listed_columns(follower, known)
        analysis.owner = None

    def _refer_to_listed_columns(self, follower: Follower, known: Known) -> None:
        table = eloquent.table_of(self.classes, known.name) if eloquent.is_model(self.classes, known.name) else ""
        for name in ("fillable", "guarded", "hidden", "casts", "dates") if table else ():
            if name in known.info.properties or name in known.info.methods:
                for item in eloquent.listed(self.classes, known.name, name).parts:
                    key = item.parts[0] if item.parts else item
                    standing = Standing.FOUND if self.schema.column(table, key.text) else Standing.UNKNOWN
                    follower.refer("column", key.text, key, Resolution(standing, owner=table))

    def givers_of(self, path: str) -> Iterator[tuple[Analysis, Given | None]]:
        """Each piece of code that shows this view, with what it hands over; None where that is not known."""
        names = self.graph.views.names.get(path, [])
        for use in self.graph.users_of(path, shown_only=True)[:MOST_GIVERS]:
            analysis = self.analysis_at(use.path, use.ref.line)
            own = (given for given in analysis.views if given.view.replace("/", ".") in names)
            yield analysis, next((given for given in own if given.call.start <= use.ref.start <= given.call.end), None)

    def _receive(self, follower: Follower) -> bool:
        """Give a template its variables. True if it can have no others."""
        path = follower.analysis.path
        givers = list(self.givers_of(path))
        is_whole = (
            0 < len(givers) < MOST_GIVERS and not built_uses(self.graph, path) and not self.classes.unit(path).is_broken
        )
        offered: dict[str, list[Type]] = {}
        components = self.classes.declared_in(path)
        for analysis, given in givers:
            if analysis.owner and self.classes.is_a(analysis.owner.name, *_SHOWS_ITS_PROPERTIES):
                components.append(analysis.owner)
            is_whole &= given is not None and given.is_whole and self._hands_over_all(analysis, given)
            for name, given_type in given.types.items() if given else ():
                offered.setdefault(name, []).append(given_type)
        for component in components:
            follower.this = Type(component.name)
            for known in (one for one in self.classes.lineage(component.name).known if one.path):
                for name in known.info.properties:
                    offered.setdefault(name, []).append(self.members.property(follower.this, name).type)
        is_sure = all(given for _, given in givers)
        follower.variables = {name: union(types if is_sure else [*types, UNKNOWN]) for name, types in offered.items()}
        self._whole[path] = is_whole and not components
        return self._whole[path]

    def _hands_over_all(self, analysis: Analysis, given: Given) -> bool:
        """Whether nothing is added later: the view is returned at once, or included by a view that is known whole."""
        if given.call.name.startswith("@"):
            return given.call.name != "@extends" and self._whole.get(analysis.path, False)
        returned = (node.parts[0] for node in analysis.code.walk() if node.kind == "return" and node.parts)
        return any(given.call in one.chain() for one in returned)

    def _is_shared(self, name: str) -> bool:
        """Whether a composer, a directive of the application's own or `View::share` may give views this variable."""
        quoted = re.compile(rb"""(?i)['"]%s['"]|with%s\(|view->%s\b|\$%s ?=""" % ((re.escape(name.encode()),) * 4))
        return any(map(quoted.search, self._sharing_code))

    @cached_property
    def _sharing_code(self) -> list[bytes]:
        snapshot, shares = (
            self.graph.snapshot,
            re.compile(rb"(?i)(::|->|function )(share|composer?|creator|directive)\("),
        )
        paths = dict.fromkeys(
            path for word in ("share(", "compose", "creator(", "directive(") for path in snapshot.files_holding(word)
        )
        contents = (snapshot.read(path) or b"" for path in paths if path.endswith(".php"))
        return [content for content in contents if shares.search(content)]

    def returned_by(self, method: Found) -> Type:
        """The declared type, or what the body returns where that says more."""
        declared = method.member.type
        is_bare = declared.name.startswith("Illuminate\\") or declared.name in ("array", "?")
        # Only a relation's body tells whether it joins another table.
        is_told = declared.item.is_class and "\\Relations\\" not in declared.name
        if not (method.owner.path and method.member.code and is_bare) or is_told:
            return declared
        returns = self.analysis_of(method).returns
        this = Type(method.owner.name)
        inferred = union(Type("static") if one == this else one for one in returns)
        if inferred == NULL:
            return declared
        return inferred if declared == UNKNOWN or inferred.item.is_class or inferred.item.name == "static" else declared

    def held_by(self, receiver: str, member: Found) -> Type:
        """A property's declared type, or the type of what the class puts into it as it is set up."""
        if member.member.type != UNKNOWN or not member.owner.path:
            return member.member.type
        for known in self.classes.lineage(receiver).known:
            for name in _SETS_PROPERTIES if known.path else ():
                if name in known.info.methods:
                    assigned = self.analysis_of(Found(known, known.info.methods[name])).assigned
                    if assigned.get(member.member.name, NULL).is_class:
                        return assigned[member.member.name]
        return UNKNOWN

    def source_of(self, path: str, node: Node, from_name: bool = False) -> str:
        """A node's code, on one line. `from_name` leaves out what a call is chained to."""
        start = node.name_start if from_name else node.start
        return " ".join(self.content_of(path)[start : node.end].decode(errors="replace").split())
