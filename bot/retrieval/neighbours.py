"""Which files use which, as arrays, so that a score can spread from a file to the ones around it."""

import numpy as np

from bot.laravel.graph import Graph
from bot.retrieval.lexical import Scores

_FOLLOWED = ("class", "view", "component", "livewire", "inertia", "import", "config", "handled")


class Neighbours:
    def __init__(self, graph: Graph, positions: dict[str, int], previous: Neighbours | None) -> None:
        self._graph, self._count = graph, len(positions)
        files = graph.snapshot.files
        # What a name points to changes only when files or classes come or go.
        is_stable = (
            previous and previous._graph.application is graph.application and previous._used.keys() == files.keys()
        )
        self._used: dict[str, list[int]] = {}
        for path, facts in files.items():
            if previous and is_stable and previous._graph.snapshot.files[path] is facts:
                self._used[path] = previous._used[path]
            else:
                refs = {(ref.kind, ref.name): ref for ref in facts.refs if ref.kind in _FOLLOWED}.values()
                targets = {target.path for ref in refs for target in graph.targets(path, ref)}
                self._used[path] = [positions[target] for target in targets if target != path and target in positions]
        self._sources = np.repeat(
            [positions[path] for path in self._used], [len(used) for used in self._used.values()]
        ).astype(np.intp)
        self._targets = np.array([target for used in self._used.values() for target in used], np.intp)
        self.users = np.bincount(self._targets, minlength=self._count)
        self._weights = 1 / np.sqrt(
            np.bincount(self._sources, minlength=self._count)[self._sources] * self.users[self._targets]
        )

    def downward(self, scores: Scores) -> Scores:
        """For each file, the scores of the files that use it."""
        return np.bincount(self._targets, scores[self._sources] * self._weights, self._count).astype(np.float32)

    def upward(self, scores: Scores) -> Scores:
        """For each file, the scores of the files that it uses."""
        return np.bincount(self._sources, scores[self._targets] * self._weights, self._count).astype(np.float32)
