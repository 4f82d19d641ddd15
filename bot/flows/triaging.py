"""The triage that a new issue gets unasked."""

from bot.dialogue.workshop import checked_text
from bot.flows.admitting import admit
from bot.flows.helping import workshop_of
from bot.flows.turn import Turn
from bot.messages.replies import answer_text
from bot.retrieval.reports import is_a_report


def triage_if_opted_in(turn: Turn) -> None:
    """Nobody asked, so Smid speaks only when it is confident, and only to someone who may read the code."""
    event = turn.event
    if not (event.can_read and is_a_report(turn.text) and turn.checkout.options.auto_triage):
        return
    answer = workshop_of(turn).triage(checked_text(turn.text))
    if answer.sources and answer.is_confident and admit(turn):
        turn.say(answer_text(turn.voice(turn.target.commit), answer))
