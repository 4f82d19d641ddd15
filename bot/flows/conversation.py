"""A comment, an edit or a new issue: gather the facts, decide once, store that with the job, and act on it."""

import msgspec

from bot.core.notes import Place
from bot.dialogue.decision import (
    Approve,
    Cancel,
    CarryOutPlan,
    Decision,
    Facts,
    Ignore,
    Plan,
    PointTo,
    Remember,
    Respond,
    Review,
    Say,
    ShowDiff,
    WaveAway,
    decide,
)
from bot.flows.admitting import admit, require_code_access
from bot.flows.approving import approve, cancel, cancellable
from bot.flows.gathering import comment_of, gather_facts
from bot.flows.inline import place_of_reply
from bot.flows.planning import carry_out_plan, make_plan
from bot.flows.proposing import show_diff
from bot.flows.remembering import remember
from bot.flows.requests import handle_request
from bot.flows.reviewing import review, wave_away
from bot.flows.sources import words_digest
from bot.flows.turn import Turn
from bot.proposals import records


def handle_text(turn: Turn) -> None:
    event, comment = turn.event, comment_of(turn)
    turn.text = "" if comment.approves else comment.text
    turn.sources = {str(event.comment_id): words_digest(event.text, turn.services.bot.login)}
    act(turn, stored_decision(turn) or decided(turn, gather_facts(turn, comment)))


def stored_decision(turn: Turn) -> Decision | None:
    found: Decision | None = msgspec.convert(turn.job.saved.get("decision"), Decision | None)
    return found


def decided(turn: Turn, facts: Facts) -> Decision:
    decision = decide(facts)
    # It reaches the database with the job's next write, which comes before anything is done.
    turn.job.saved = turn.job.saved | {"decision": msgspec.to_builtins(decision)}
    proposal = turn.standing_proposal()
    may_change_it = isinstance(decision, Respond) and not decision.is_question
    if proposal and facts.is_own_proposal and may_change_it:
        # Before any limit or slow lane: until the correction is dealt with, no approval may push the old value.
        with turn.transaction() as (session, _):
            turn.save(session)
            records.change_details(session, proposal.id, doubted_until=records.UNTOLD)
    return decision


def act(turn: Turn, decision: Decision, line: Place | None = None) -> None:
    """Carry the decision out. `line` is where the inline comment of a review was written."""
    if isinstance(decision, Ignore) or not admit(turn, _is_limited(turn, decision)):
        return
    if isinstance(decision, Review | WaveAway | Remember | Plan | CarryOutPlan):
        require_code_access(turn)
    match decision:
        case Say(key, reminds=True):
            turn.say_and_remind(turn.voice()(key) if key else "")
        case Say(key):
            turn.say(turn.voice()(key))
        case PointTo(thread):
            turn.say(turn.voice()("approval_elsewhere", thread=thread))
        case Approve(number):
            approve(turn, number)
        case ShowDiff(number):
            show_diff(turn, number)
        case Cancel(number):
            cancel(turn, number)
        case Review():
            review(turn)
        case WaveAway():
            wave_away(turn, line or place_of_reply(turn))
        case Remember():
            remember(turn)
        case Plan(request):
            make_plan(turn, request)
        case CarryOutPlan(agreed):
            carry_out_plan(turn, agreed)
        case Respond():
            handle_request(turn, decision, line)


def _is_limited(turn: Turn, decision: Decision) -> bool:
    """A limit that others have used up never stops what settles a proposal."""
    if isinstance(decision, Cancel):
        return not cancellable(turn, decision.number)
    if isinstance(decision, Approve | ShowDiff):
        return not (turn.event.can_push and turn.standing_proposal())
    return True
