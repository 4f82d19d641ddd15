"""Finding a class, its ancestors, its descendants and their members."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from bot.code.framework import Framework
from bot.core.notes import Place
from bot.laravel.graph import Graph
from bot.php.declarations import ClassInfo, Member, Unit, unpacked
from bot.php.nodes import NOTHING, Node
from bot.php.reading import UNIT
from bot.source.php_syntax import short

MemberKind = Literal["methods", "properties", "constants"]
MOST_RELATIVES = 300
_FACADES = "Illuminate\\Support\\Facades\\"
_OTHER_ALIASES = {
    "Eloquent": "Illuminate\\Database\\Eloquent\\Model",
    **{name: f"Illuminate\\Support\\{name}" for name in ("Arr", "Str", "Js", "Number", "Uri", "Benchmark")},
}
_INTERFACE = re.compile(r"Interface$|\\Contracts?\\")


class Known(NamedTuple):
    name: str  # an anonymous class's is its file and position
    info: ClassInfo
    path: str  # empty for a class of the framework

    @property
    def place(self) -> Place:
        return Place(self.path, self.info.line, self.info.line)

    @property
    def label(self) -> str:
        return self.path.rpartition("/")[2].partition(".")[0] if "@" in self.name else short(self.name)


class Found(NamedTuple):
    owner: Known
    member: Member

    @property
    def place(self) -> Place:
        return Place(self.owner.path, self.member.line, max(self.member.last_line, self.member.line))

    @property
    def label(self) -> str:
        return f"{self.owner.label}::{self.member.name}"


class Lineage(NamedTuple):
    known: list[Known]  # the class first
    names: frozenset[str]  # also those of a package, whose code is not here
    is_complete: bool


class Classes:
    """The classes of the application in the folder `root`."""

    def __init__(self, graph: Graph, root: str) -> None:
        self.graph, self.snapshot, self.root = graph, graph.snapshot, root
        self._manifest = self.snapshot.read_manifest(root + "composer.json")
        self.framework = Framework(self._manifest, self.snapshot.read_manifest(root + "composer.lock"))
        self._found: dict[str, Known | None] = {}
        self._lineages: dict[str, Lineage] = {}
        self._descendants: dict[str, list[Known]] = {}
        self._members: dict[tuple[str, str, str], Found | None] = {}
        self._units: dict[str, Unit] = {}
        self._code: dict[Member, Node] = {}

    def owns(self, path: str) -> bool:
        return root_of(self.graph, path) == self.root

    @cached_property
    def paths(self) -> list[str]:
        """The application's PHP files and templates, without its translations."""
        return [
            path for path in self.snapshot.files if path.endswith(".php") and self.owns(path) and "lang/" not in path
        ]

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            self.load([path])
        return self._units[path]

    def load(self, paths: list[str]) -> None:
        """Read many files at once, which is quicker than one by one."""
        self._units.update(self.snapshot.derive(UNIT, [path for path in paths if path in self.snapshot.sources]))
        self._units.update((path, Unit(is_broken=True)) for path in paths if path not in self._units)

    def code_of(self, member: Member) -> Node:
        if member not in self._code:
            self._code[member] = unpacked(member.code)
        return self._code[member]

    def declared_in(self, path: str) -> list[Known]:
        return [
            Known(path + info.name if "@" in info.name else info.name, info, path) for info in self.unit(path).classes
        ]

    def find(self, name: str) -> Known | None:
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    def _look_up(self, name: str) -> Known | None:
        paths = [name.rpartition("@")[0]] if "@" in name else self._own_names.get(name.lower(), [])
        for path in paths:
            for known in self.declared_in(path):
                if known.name.lower() == name.lower():
                    return known
        if "\\" not in name and (target := self._aliases.get(name)) and "\\" in target:
            return self.find(target)
        for spelling in (name, *(() if "\\" in name else (_FACADES + name,))):
            if info := self.framework.find_class(spelling):
                return Known(info.name, info, "")
        return None

    @cached_property
    def _own_names(self) -> dict[str, list[str]]:
        defining = self.graph.symbols.names("defines")
        return {name.lower(): own for name, paths in defining.items() if (own := list(filter(self.owns, paths)))}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """The short names of classes that config/app.php gives."""
        aliases = dict(_OTHER_ALIASES)
        for path in self.graph.application.config_files.get("app", []):
            for key, value in (entry for node in unpacked(self.unit(path).code).walk() for entry in node.entries):
                if key.text[:1].isupper():
                    aliases[key.text] = value.class_name or value.text
        return aliases

    def is_missing(self, name: str, namespace: str) -> bool:
        """Whether a class that is not found cannot come from a package either. `namespace` is that of its user."""
        if f"{short(name)}.php" in self._unread_files:
            return False
        if "\\" not in name:  # a config file or template that lacks an import
            is_alias = name in self._aliases or name.lower() in self.framework.package_aliases
            is_known_elsewhere = name in self._imported_names and self.framework.has_lock
            return not is_alias and (is_known_elsewhere or name.lower() in self._own_names)
        folder = name.rpartition("\\")[0]
        # A package may share the first part of the application's namespace, but hardly a folder of it.
        is_in_own_folder = folder in self._own_folders or name.startswith(("App\\", "Tests\\"))
        return (is_in_own_folder and name.startswith(self._own_prefixes)) or folder == namespace

    @cached_property
    def _own_folders(self) -> set[str]:
        return {name.rpartition("\\")[0] for name in self.graph.symbols.names("defines")}

    @cached_property
    def _own_prefixes(self) -> tuple[str, ...]:
        mapped = b" ".join(re.findall(rb'"psr-4":\s*\{([^{}]*)\}', self._manifest))
        return tuple(prefix.decode().replace("\\\\", "\\") for prefix in re.findall(rb'"([\w\\]+\\)":', mapped))

    @cached_property
    def _imported_names(self) -> set[str]:
        """The short names of the namespaced classes that the code uses often enough to be no slip."""
        used = self.graph.symbols.names("class")
        return {short(name) for name in used if "\\" in name and "Facade" not in name}

    @cached_property
    def _unread_files(self) -> set[str]:
        return {path.rpartition("/")[2] for path in self.snapshot.tree.keys() - self.snapshot.files.keys()}

    def lineage(self, name: str) -> Lineage:
        if name not in self._lineages:
            known, seen, is_complete, stack = list[Known](), set[str](), True, [name]
            while stack and len(seen) < MOST_RELATIVES:
                current = stack.pop()
                found = self.find(current)
                if (found.name if found else current) in seen:
                    continue
                seen.add(found.name if found else current)
                if found:
                    known.append(found)
                    stack += reversed(found.info.parents)
                    is_complete &= not (found.path and self.unit(found.path).is_broken)
                elif not (known and known[0].info.kind == "class" and _INTERFACE.search(current)):
                    is_complete = False
            self._lineages[name] = Lineage(known, frozenset(seen), is_complete and not stack)
        return self._lineages[name]

    def is_a(self, name: str, *ancestors: str) -> bool:
        return not self.lineage(name).names.isdisjoint(ancestors)

    def member(self, name: str, kind: MemberKind, member_name: str) -> Found | None:
        """A member of the class or of its ancestors. One that is declared goes before one that is only documented."""
        key = name, kind, member_name.lower() if kind == "methods" else member_name
        if key not in self._members:
            found = [
                Found(one, getattr(one.info, kind)[key[2]])
                for one in self.lineage(name).known
                if key[2] in getattr(one.info, kind)
            ]
            self._members[key] = min(found, key=lambda one: one.member.is_documented_only, default=None)
        return self._members[key]

    def value_of(self, name: str, property_name: str) -> Node:
        """The default value of one of the class's properties."""
        found = self.member(name, "properties", property_name)
        return self.code_of(found.member) if found else NOTHING

    def descendants(self, name: str) -> list[Known]:
        """The application's classes that extend, implement or use this one."""
        if name not in self._descendants:
            found, queue = dict[str, Known](), [name]
            for parent in queue:
                for child in self._children(parent):
                    if child.name not in found and len(found) < MOST_RELATIVES:
                        found[child.name] = child
                        queue.append(child.name)
            self._descendants[name] = list(found.values())
        return self._descendants[name]

    def _children(self, name: str) -> Iterator[Known]:
        paths = dict.fromkeys(use.path for use in self.graph.symbols.uses("class", name) if use.ref.via == "extends")
        own = list(filter(self.owns, paths))
        self.load(own)
        return (known for path in own for known in self.declared_in(path) if name in known.info.parents)

    def named(self, written: str) -> list[Known]:
        """The application's classes with this full or short name."""
        paths = self._own_names.get(written.lower().lstrip("\\"), [])
        ending = "\\" + written.lower().lstrip("\\")
        return [one for path in paths for one in self.declared_in(path) if f"\\{one.name.lower()}".endswith(ending)]

    def declaring(self, kind: MemberKind, member_name: str) -> list[Found]:
        """Each declaration in the application of a member with this name."""
        key = member_name.lower() if kind == "methods" else member_name
        paths = self.holding(member_name)
        classes = (known for path in paths for known in self.declared_in(path))
        return [Found(known, getattr(known.info, kind)[key]) for known in classes if key in getattr(known.info, kind)]

    def holding(self, word: str) -> list[str]:
        """The application's PHP files and templates that have this word."""
        paths = [path for path in self.snapshot.files_holding(word) if path.endswith(".php") and self.owns(path)]
        self.load(paths)
        return paths


def root_of(graph: Graph, path: str) -> str:
    """The folder of the application that a file belongs to."""
    application = graph.application
    if not application.other_roots:
        return application.root
    roots = [root for root in (application.root, *application.other_roots) if path.startswith(root)]
    return max(roots, key=len, default=application.root)
