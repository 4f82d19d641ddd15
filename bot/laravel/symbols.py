"""Who defines each class and who uses each name, kept up to date from commit to commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.notes import Place
from bot.source.facts import Chunk, ClassDef, Facts, Ref
from bot.source.php_syntax import short
from bot.source.snapshot import Snapshot

_LIVEWIRE_MARK = re.compile("⚡[\ufe0e\ufe0f]?")  # in the name of a component's file, and no part of the component's


class Use(NamedTuple):
    path: str
    ref: Ref

    @property
    def place(self) -> Place:
        return Place(self.path, self.ref.line, self.ref.line)


def canonical(kind: str, name: str) -> str:
    """The one spelling under which a name is filed."""
    if kind == "view":
        return _LIVEWIRE_MARK.sub("", name).replace("/", ".").removesuffix(".blade.php").lstrip(".")
    if kind == "import":
        return name.removesuffix("/index").rpartition("/")[2].partition(".")[0]
    return name


def _filed_under(facts: Facts) -> set[tuple[str, str]]:
    names = {(ref.kind, canonical(ref.kind, ref.name)) for ref in facts.refs}
    return names | {
        ("defines", spelling) for defined in facts.classes for spelling in (defined.name, short(defined.name))
    }


class Symbols:
    def __init__(self, snapshot: Snapshot, previous: Symbols | None = None) -> None:
        self.snapshot = snapshot
        self._paths: dict[str, dict[str, list[str]]] = {}
        if previous is None:
            for path, facts in snapshot.files.items():
                for kind, name in _filed_under(facts):
                    self._paths.setdefault(kind, {}).setdefault(name, []).append(path)
            return
        self._paths = {kind: dict(names) for kind, names in previous._paths.items()}
        for path in snapshot.changed:
            before, after = (_filed_under(side.files.get(path) or Facts()) for side in (previous.snapshot, snapshot))
            for kind, name in before ^ after:
                names = self._paths.setdefault(kind, {})
                names[name] = sorted({*names.get(name, ())} ^ {path})
                if not names[name]:
                    del names[name]

    def names(self, kind: str) -> dict[str, list[str]]:
        """Each name of a kind, with the files that use it."""
        return self._paths.get(kind, {})

    def uses(self, kind: str, name: str) -> list[Use]:
        name = canonical(kind, name)
        return [
            Use(path, ref)
            for path in self.names(kind).get(name, ())
            for ref in self.snapshot.files[path].refs
            if ref.kind == kind and canonical(kind, ref.name) == name
        ]

    def classes(self, name: str) -> list[tuple[str, ClassDef]]:
        """The classes with this full or short name."""
        return [
            (path, defined)
            for path in self.names("defines").get(name, ())
            for defined in self.snapshot.files[path].classes
            if name in (defined.name, short(defined.name))
        ]

    def find_class(self, name: str) -> tuple[str, ClassDef] | None:
        return next((found for found in self.classes(name) if found[1].name == name), None)

    def lineage(self, name: str) -> Iterator[str]:
        """The class, then the parents and traits that it gets members from."""
        seen = [name]
        for current in seen:
            yield current
            found = self.find_class(current)
            seen += [base for base in (found[1].bases if found else ()) if base not in seen]

    def method(self, class_name: str, name: str) -> tuple[str, Chunk] | None:
        for owner in self.lineage(class_name):
            found = self.find_class(owner)
            own = self.snapshot.files[found[0]].chunks if found else []
            chunks = [chunk for chunk in own if chunk.kind == "function" and chunk.symbol.lower() == name.lower()]
            if found and chunks:
                return found[0], Chunk(
                    "function", chunks[0].symbol, chunks[0].first_line, chunks[-1].last_line, chunks[0].doc
                )
        return None
