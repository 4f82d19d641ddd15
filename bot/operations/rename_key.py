"""Renaming a translation key or a config key, with every use."""

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import Literal

from bot.core.notes import CannotError, note
from bot.edits.loose_names import Splices
from bot.edits.names import check_names, finish_rename, in_quotes
from bot.edits.workspace import Splice, Workspace
from bot.laravel.graph import Graph
from bot.operations.base import Operation
from bot.source.facts import Entry


class RenameKey(Operation, frozen=True):
    """Give a key another last part, in every file that has it."""

    kind: Literal["key", "config"]
    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return self.kind, "name", self.old

    def apply(self, workspace: Workspace) -> None:
        graph = workspace.codebase.graph
        entries = self._entries(graph, self.old)
        (group, _, old_leaf), (new_group, _, new_leaf) = self.old.rpartition("."), self.new.rpartition(".")
        if not entries:
            raise CannotError(note("key_not_found", name=self.old))
        check_names(self.new, self.kind, None, bool(self._entries(graph, self.new)))
        if group != new_group:
            raise CannotError(note("key_leaves_its_group", name=self.old))
        splices: Splices = defaultdict(list)
        for path, entry in entries:
            spellings = b"|".join(re.escape(name.encode()) for name in (self.old, old_leaf))
            declared = re.compile(rb"""['"](%s)['"]\s*(=>|:)""" % spellings)
            for found in list(declared.finditer(workspace.read(path), max(entry.start - 400, 0), entry.start))[-1:]:
                splices[path].append(Splice(found.end(1) - len(old_leaf.encode()), found.end(1), new_leaf.encode()))
        doubtful = []
        for name in graph.symbols.names(self.kind):
            for use in graph.symbols.uses(self.kind, name) if name.startswith(group) else ():
                if f"{name}.".startswith(f"{self.old}."):
                    splices[use.path].append(
                        Splice(use.ref.start, use.ref.start + len(self.old.encode()), self.new.encode())
                    )
                elif use.ref.dynamic and self.old.startswith(name):
                    doubtful.append(use.place)
        finish_rename(workspace, self.old, self.new, splices, doubtful, in_quotes(self.old))

    def _entries(self, graph: Graph, key: str) -> list[tuple[str, Entry]]:
        if self.kind == "config":
            return graph.config_entries(key)
        found = (graph.translations.find(key, locale) for locale in graph.translations.locales)
        return [(one.path, one.entry) for one in found if one]
