"""`@smid plan`: the model's plan, and carrying it out once it is confirmed."""

from bot.core.notes import RefusedError, note
from bot.core.outcomes import Answer
from bot.dialogue.awaited import AwaitedConfirmation
from bot.flows.helping import in_thread, workshop_of
from bot.flows.proposing import show
from bot.flows.requests import issue_text
from bot.flows.turn import Turn
from bot.messages.replies import answer_text, paragraphs


def make_plan(turn: Turn, request: str) -> None:
    if not turn.services.settings.llm_base_url:
        raise RefusedError(note("model_needed"))
    if len(request.split()) <= 2:
        request = issue_text(turn)
    plan: Answer = in_thread(turn, workshop_of(turn).codebase, lambda assistant: assistant.plan(request))
    voice = turn.voice(turn.target.commit)
    if plan.prose:
        text = paragraphs(voice("plan_heading"), answer_text(voice, plan), voice("plan_how"))
        turn.say(text, AwaitedConfirmation(request, plan.prose))
    else:
        turn.say(answer_text(voice, plan))


def carry_out_plan(turn: Turn, agreed: AwaitedConfirmation) -> None:
    request = f"{agreed.request}\n\nThe agreed plan:\n{agreed.plan}"
    outcome = in_thread(turn, workshop_of(turn).codebase, lambda assistant: assistant.attempt(request, True))
    show(turn, outcome, agreed.request, turn.target)
