"""The states of a proposal and every step between them. No other module writes a proposal's state."""

from enum import Enum, StrEnum
from typing import Any

from sqlalchemy import ColumnElement, update
from sqlalchemy.orm import Session

from bot.store.tables import Proposal


class State(StrEnum):
    UNSHOWN = "unshown"  # stored, and its comment is still to be posted
    WITHHELD = "withheld"  # described without its diff, for readers who may not see code
    OPEN = "open"
    REPLACED = "replaced"
    CANCELLED = "cancelled"
    LAPSED = "lapsed"
    APPLYING = "applying"
    APPLIED = "applied"
    MERGED = "merged"


STANDING = (State.OPEN, State.WITHHELD)
APPLIED = (State.APPLIED, State.MERGED)


class Step(Enum):
    """The states from which a step can be taken, and the one that it leads to."""

    WITHHOLD = (State.UNSHOWN,), State.WITHHELD
    SHOW = (State.UNSHOWN, State.WITHHELD), State.OPEN
    REPLACE = STANDING, State.REPLACED
    CANCEL = STANDING, State.CANCELLED
    LAPSE = STANDING, State.LAPSED
    BEGIN = (State.OPEN, State.APPLYING), State.APPLYING
    RELEASE = (State.APPLYING,), State.OPEN
    # From open too: an approval that was given up may have got as far as its pull request.
    FINISH = (State.OPEN, State.APPLYING), State.APPLIED
    MERGE = (State.APPLIED,), State.MERGED

    def __init__(self, sources: tuple[State, ...], target: State) -> None:
        self.sources, self.target = sources, target


def take_step(session: Session, step: Step, *which: ColumnElement[bool], **columns: Any) -> list[int]:
    """Move the chosen proposals that are in a state for it, and give their ids."""
    moved = update(Proposal).where(Proposal.state.in_(step.sources), *which).values(state=step.target, **columns)
    return list(session.scalars(moved.returning(Proposal.id)))
