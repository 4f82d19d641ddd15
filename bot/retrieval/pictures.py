"""From the labels in a screenshot, through the lang files, to the view that shows them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, locale_of

MOST_LINES = 80
READ_WELL = 88  # out of 100: text recognition gets a letter wrong now and then


class Picture(NamedTuple):
    view: str
    labels: list[str]  # as the application spells them


def recognise(lines: Sequence[str], codebase: Codebase) -> Picture | None:
    votes: defaultdict[str, float] = defaultdict(float)
    labels = []
    for line in (line for line in lines[:MOST_LINES] if len(line) > 2):
        found = codebase.texts.similar(line.strip(" *:"), most=1, cutoff=READ_WELL)
        shown = {use.path for one in found for use in codebase.texts.users(one)} | {
            one.path for one in found if not locale_of(one.path)
        }
        views = [
            path
            for path in shown
            if not is_test(path) and (path in codebase.graph.views.names or not path.endswith(".php"))
        ]
        labels += [one.text.value for one in found[:1] if views]
        # A layout's labels are on every page, so they count for little.
        for path in views:
            votes[path] += 1 / len(views) / max(len(codebase.graph.users_of(path, shown_only=True)), 1) ** 0.5
    return Picture(max(sorted(votes), key=votes.__getitem__), labels) if len(labels) > 1 else None
