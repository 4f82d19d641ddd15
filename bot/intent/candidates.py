"""A candidate: one way to carry out a part of a request, with the evidence for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bot.core.notes import Note
from bot.intent.words import Token
from bot.operations import Operation

Features = Mapping[str, float]  # a bool counts as 0 or 1


@dataclass(frozen=True, eq=False)
class Candidate:
    kind: str  # the finder's name; features that differ by finder start with it
    operations: list[Operation]
    value: Token  # the token that gives the new value. Its clause is the order
    slots: frozenset[Token]  # the tokens that fill the operations' fields. Candidates that share one are rivals
    features: Features
    label: Note  # how it is shown as a numbered option
    question: Note  # what to ask when a rival is as likely
    names: list[str] = field(default_factory=list)  # the paths and names by which a reply can pick it
    used: frozenset[Token] = frozenset()  # the other tokens that it accounts for
    cues: tuple[str, ...] = ()  # the cues that belong to this kind of order
    terms: frozenset[str] = frozenset()  # the words that describe its target
    doubt: Note | None = None  # why it needs a question, however likely it is
    remarks: list[Note] = field(default_factory=list)
    is_described: bool = False  # its target is found by meaning, so the order may hold more words than the code has
    is_whole: bool = False  # the rest of the request only tells its details

    @property
    def tokens(self) -> frozenset[Token]:
        return self.slots | self.used


def behind_the_best(rows: Iterable[Features]) -> list[dict[str, float]]:
    """Each row's values less those of the row with the highest sum.

    Such features then say which target fits best, and nothing about whether any change is wanted.
    """
    listed = list(rows)
    best = max(listed, key=lambda row: sum(row.values()), default={})
    return [{name: value - best[name] for name, value in row.items()} for row in listed]
