"""Whether an approval counts, and for which proposal. Facts go in and a verdict comes out; nothing is done here."""

from typing import NamedTuple

from bot.core.notes import RefusedError, note


class Offer(NamedTuple):
    """What a proposal is, as far as an approval goes."""

    number: int
    state: str
    shown_at: int  # the id of its comment; ids only grow, so they order what was said
    replaced_at: int
    amended_by: list[int]
    pull_number: int


class Approval(NamedTuple):
    approver_id: int
    can_push: bool | None  # None: it cannot be established
    is_signed: bool
    written_at: int  # the id of its comment
    number: int | None


def judge(approval: Approval, offers: list[Offer]) -> int:
    """The number of the proposal to apply. Raises RefusedError, which leaves every proposal as it is."""
    if not approval.is_signed:
        raise RefusedError(note("approval_unsigned"))
    if not approval.can_push:
        raise RefusedError(note("approval_rights_unknown" if approval.can_push is None else "approval_not_allowed"))
    seen = [offer for offer in offers if 0 < offer.shown_at < approval.written_at]
    # One that was replaced only after the approval was written is still the one that the approver meant.
    standing = [
        offer
        for offer in seen
        if offer.state == "open" or (offer.state == "replaced" and offer.replaced_at > approval.written_at)
    ]
    named = [offer for offer in seen if offer.number == approval.number] if approval.number is not None else seen[-1:]
    if not named:
        numbers = [offer.number for offer in offers if offer.state == "open"]
        raise RefusedError(
            note("approval_too_early", numbers=numbers)
            if numbers and approval.number is None
            else note("approval_no_such", number=approval.number, numbers=numbers)
            if numbers
            else note("approval_nothing")
        )
    offer = named[0]
    if offer not in standing:
        # Without a number it means the last one shown: a second "Akkoord apply" must not apply some older proposal.
        others = [note("approval_others_open", numbers=[other.number for other in standing])] if standing else []
        state = "applied" if offer.state == "merged" else offer.state
        raise RefusedError(note(f"approval_{state}", number=offer.number, pull=offer.pull_number), *others)
    if approval.number is None and len(standing) > 1:
        raise RefusedError(note("approval_which", numbers=[other.number for other in standing], number=offer.number))
    if approval.number is None and set(offer.amended_by) - {approval.approver_id}:
        raise RefusedError(note("approval_amended", number=offer.number))
    return offer.number
