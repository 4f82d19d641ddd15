"""`@smid plan`, and steering a model's job while it runs."""

from sqlalchemy.orm import Session

from bot.core.notes import RefusedError, note
from bot.core.outcomes import Answer
from bot.flows.helping import in_thread, workshop_of
from bot.flows.proposing import show
from bot.flows.requests import issue_text
from bot.flows.turn import Reply, Turn
from bot.gitea.client import Json
from bot.intent.mood import asks_a_question
from bot.intent.replies import is_no, is_yes
from bot.messages.replies import answer_text, paragraphs
from bot.store.queue import UNFINISHED
from bot.store.tables import Job
from bot.store.threads import ThreadLog


def handle_plan(turn: Turn, request: str = "") -> None:
    if not turn.services.settings.llm_base_url:
        raise RefusedError(note("model_needed"))
    request = request or (turn.text if len(turn.text.split()) > 2 else issue_text(turn))
    plan: Answer = in_thread(turn, workshop_of(turn).codebase, lambda assistant: assistant.plan(request))
    voice = turn.voice(turn.target.commit)
    if plan.prose:
        turn.say(
            paragraphs(voice("plan_heading"), answer_text(voice, plan), voice("plan_how")),
            {"kind": "plan", "request": request, "plan": plan.prose},
        )
    else:
        turn.say(answer_text(voice, plan))


def handle_plan_reply(turn: Turn, awaits: Json) -> None:
    if is_no(turn.text):
        turn.say(turn.voice()("dropped"))
    elif is_yes(turn.text):
        request = f"{awaits['request']}\n\nThe agreed plan:\n{awaits['plan']}"
        show(
            turn,
            in_thread(turn, workshop_of(turn).codebase, lambda assistant: assistant.attempt(request, True)),
            awaits["request"],
            turn.target,
        )
    else:
        handle_plan(turn, f"{awaits['request']}\n{turn.text}")


def steer(turn: Turn) -> bool:
    """True if the comment went to the asker's running job. A question or an exact edit is a request of its own."""
    event, services = turn.event, turn.services
    if not services.settings.llm_base_url or turn.job.lane == "model" or asks_a_question(turn.text):
        return False
    own = (Job.repo_id == event.repo_id, Job.thread == event.thread, Job.actor_id == event.actor.id)
    running = [
        job
        for job in services.queue.newest(*own, Job.lane == "model", Job.state.in_(UNFINISHED), ~Job.is_cancelled)
        if job.saved.get("progress")
    ]
    if not running or getattr(workshop_of(turn).read(turn.text), "operations", None):
        return False

    def decide(session: Session) -> Reply:
        ThreadLog(session, event.repo_id, event.thread).add(running[0], "model", {"kind": "steer", "text": turn.text})
        return Reply(turn.voice()("steered"))

    turn.reply(decide)
    return True
