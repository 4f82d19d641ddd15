"""A question or a change asked for in a thread."""

import re

from msgspec.structs import replace

from bot.core.comments import Command, read_comment
from bot.core.notes import Place, note
from bot.core.outcomes import Answer, ChangeOutcome, Question
from bot.flows.attachments import with_attachments
from bot.flows.follow_ups import handle_amendment, handle_small_talk, still_open
from bot.flows.helping import workshop_of
from bot.flows.proposing import show
from bot.flows.turn import Turn
from bot.flows.workshop import Workshop
from bot.gitea.events import shortened
from bot.intent.amending import is_follow_up
from bot.intent.mood import asks_a_question
from bot.laravel.pages import name_at
from bot.messages.replies import paragraphs

_POINTS_AT_THE_ISSUE = re.compile(
    r"[^\"“„`/.\d]{0,50}\b(dit|deze|hier\w*|bovenstaande|issue|this|it|above|das|dies\w*|oben)\b[^\"“„`/\d]{0,30}|\W*\w+\W*",
    re.IGNORECASE,
)


def issue_text(turn: Turn) -> str:
    issue = turn.remote.issue(turn.event.thread)
    written = shortened(f"{issue['title']}\n\n{issue['body']}")
    return read_comment(written, turn.services.bot.login, with_commands=False).text


def handle_request(turn: Turn, command: Command, scope: Place | None = None) -> None:
    if command is Command.AUTO and handle_small_talk(turn):
        return
    text = with_attachments(turn)
    turn.is_question = command is Command.ASK or (command is Command.AUTO and asks_a_question(turn.text))
    workshop, is_question = workshop_of(turn), command is Command.ASK or asks_a_question(text)
    if not is_question and handle_amendment(turn, workshop, text, scope):
        return
    earlier = turn.requests[0].data["text"] if turn.requests else turn.event.title
    earlier = "" if earlier in text else earlier
    # "@smid kun je dit oppakken?" is about the issue itself.
    if earlier and not turn.event.is_pull and not turn.requests and _POINTS_AT_THE_ISSUE.fullmatch(text):
        own = workshop.read(text)
        is_empty = not (getattr(own, "operations", None) or getattr(own, "question", None))
        if is_empty and (not asks_a_question(text) or len(text.split()) <= 5):
            text, earlier = (f"{text}\n{issue_text(turn)}" if asks_a_question(text) else issue_text(turn)), ""
    if scope and asks_a_question(text):
        text, earlier = f"{text}\n`{name_at(workshop.codebase.graph, scope)}`", ""
    outcome = workshop.respond(text, command, earlier, scope)
    is_beyond = isinstance(outcome, Answer) or (
        isinstance(outcome, Question) and outcome.notes[0].key == "no_operation"
    )
    is_lost = is_beyond and not (is_question or workshop.helper) and is_follow_up(workshop.request(text))
    if is_lost and (still_open(turn) or turn.target.is_own_pull):
        turn.say(paragraphs(turn.voice()("amendment_not_understood"), still_open(turn)))
    else:
        show(turn, _with_index_remark(turn, workshop, outcome), text, turn.target)


def _with_index_remark(turn: Turn, workshop: Workshop, outcome: Answer | ChangeOutcome) -> Answer | ChangeOutcome:
    if not isinstance(outcome, Answer) or outcome.facts:
        return outcome
    semantic = workshop.codebase.semantic
    if not semantic or semantic.is_ready or turn.services.database.value(f"index:{turn.event.repo_id}").get("faults"):
        return outcome
    return replace(outcome, remarks=[*outcome.remarks, note("index_filling")])
