"""Whether an approval counts, and for which proposal. Facts go in and a verdict comes out; nothing is done here."""

from typing import NamedTuple

from bot.core.notes import Note, RefusedError, note
from bot.proposals.records import details_of
from bot.proposals.states import STANDING, State
from bot.store.tables import Proposal


class Offer(NamedTuple):
    """What a proposal is, as far as an approval goes."""

    number: int
    state: State
    shown_at: int  # the id of its comment; ids only grow, so they order what was said
    amended_by: list[int]
    pull_number: int


class Approval(NamedTuple):
    approver_id: int
    can_push: bool | None  # None: it cannot be established
    is_signed: bool
    written_at: int  # the id of its comment
    number: int | None


def offer_of(proposal: Proposal) -> Offer:
    amended_by = details_of(proposal).amended_by
    return Offer(proposal.number, State(proposal.state), proposal.comment_id, amended_by, proposal.pull_number)


def judge(approval: Approval, offers: list[Offer]) -> int:
    """The number of the proposal to apply. Raises RefusedError, which leaves every proposal as it is."""
    if not approval.is_signed:
        raise RefusedError(note("approval_unsigned"))
    if not approval.can_push:
        raise RefusedError(note("approval_rights_unknown" if approval.can_push is None else "approval_not_allowed"))
    seen = [offer for offer in offers if 0 < offer.shown_at < approval.written_at]
    standing = [offer.number for offer in offers if offer.state in STANDING]
    # Without a number it means the last one shown: a second "Akkoord apply" must not apply some older proposal.
    named = [offer for offer in seen if approval.number in (None, offer.number)]
    if not named:
        raise RefusedError(_why_none(approval.number, standing))
    offer = max(named, key=lambda offer: offer.shown_at)
    if offer.state is not State.OPEN:
        others = [number for number in standing if number != offer.number]
        raise RefusedError(why_not_open(offer), *([note("approval_others_open", numbers=others)] if others else []))
    rivals = [other.number for other in seen if other.state is State.OPEN]
    if approval.number is None and len(rivals) > 1:
        raise RefusedError(note("approval_which", numbers=rivals, number=offer.number))
    if approval.number is None and set(offer.amended_by) - {approval.approver_id}:
        raise RefusedError(note("approval_amended", number=offer.number))
    return offer.number


def why_not_open(offer: Offer) -> Note:
    state = State.APPLIED if offer.state is State.MERGED else offer.state
    return note(f"approval_{state}", number=offer.number, pull=offer.pull_number)


def _why_none(number: int | None, standing: list[int]) -> Note:
    if not standing:
        return note("approval_nothing")
    if number is None:
        return note("approval_too_early", numbers=standing)
    return note("approval_no_such", number=number, numbers=standing)
