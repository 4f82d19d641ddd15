"""A comment or a new issue: whether it is for Smid, whether it may be, and which flow it starts."""

import re
import time

from bot.core import limits
from bot.core.comments import Command, Comment, read_comment
from bot.core.notes import RefusedError, note
from bot.flows.approving import approve, cancel
from bot.flows.attachments import attachments_of
from bot.flows.follow_ups import choice_in, handle_answer, open_proposal
from bot.flows.inline import place_of_reply
from bot.flows.intake import store_event
from bot.flows.lookups import comment_event
from bot.flows.planning import handle_plan, handle_plan_reply, steer
from bot.flows.remembering import remember
from bot.flows.requests import handle_request
from bot.flows.reviewing import review
from bot.flows.turn import DELIVERY_SECONDS, LaterError, Turn
from bot.gitea.client import Json
from bot.store.tables import Access, Entry

ANSWER_SECONDS = 7 * 24 * 3600
_PLEASE_LOOK = re.compile(
    r"(?i)(?!.*\b(waar|wat|hoe|what|where|how|why|wo|was|wie)\b)[\w ,]{0,40}"
    r"\b(review\w*|nakijken|(hier|er)(?: even| eens)* ?naar (?:\w+ )?kijken|kijk (?:hier|er)(?: even| eens)* naar"
    r"|a look|drüber ?schauen|anschauen|ansehen)\b[\w ]{0,25}\W*"
)


def admit(turn: Turn, needs_code: bool = True) -> bool:
    """Log the request and show that it was seen. False if a limit keeps Smid quiet. May raise RefusedError."""
    event = turn.event
    if not turn.job.saved.get("is_admitted"):
        language = turn.language
        with turn.transaction() as (session, thread):
            excess = thread.excess(turn.job, limits.PER_PERSON, limits.PER_THREAD)
            if excess is None:
                thread.add(
                    turn.job, "request", {"text": turn.text[:4000], "language": language, "login": event.actor.login}
                )
                turn.services.queue.change(
                    turn.job, session, is_listed=True, saved=turn.job.saved | {"is_admitted": True}
                )
            elif not excess[3]:
                thread.add(turn.job, "limited", {})
        if excess:
            whose, count, seconds, was_said = excess
            if not was_said:
                turn.say(turn.voice()(f"limited_{whose}", count=count, minutes=seconds // 60))
            return False
    if len(event.body) > limits.REQUEST_CHARACTERS:
        raise RefusedError(note("request_too_long", limit=limits.REQUEST_CHARACTERS))
    can_read, _ = turn.rights
    if needs_code and (not can_read or event.is_edited):
        raise RefusedError(note("no_code_access" if can_read is False else "access_unknown"))
    if turn.job.lane == "quick" and event.kind in ("comment", "issue", "assigned", "pull_opened"):
        turn.remote.react(event.thread, event.comment_id)
    return True


def remember_rights(turn: Turn) -> None:
    event = turn.event
    if event.is_signed and event.can_read is not None:
        values = {"can_read": event.can_read, "can_push": bool(event.can_push), "seen_at": event.written_at}
        statement = turn.services.database.insert(Access).values(
            repo_id=event.repo_id, user_id=event.actor.id, **values
        )
        with turn.transaction() as (session, _):
            session.execute(
                statement.on_conflict_do_update(
                    index_elements=["repo_id", "user_id"], set_=values, where=Access.seen_at <= event.written_at
                )
            )


def handle_text(turn: Turn) -> None:
    event, name = turn.event, turn.services.bot.login
    comment = read_comment(event.body, name)
    if event.kind != "comment":
        # The title is part of the request, unless the text has one of its own.
        whole = read_comment(f"{event.title}\n\n{event.body}", name, read_comment(event.title, name).mentions_bot)
        if not (
            comment.mentions_bot
            and (
                len(comment.text.split()) > 5
                or comment.command not in (Command.AUTO, Command.HELP, Command.FIX)
                or comment.text.lower() == "help"
            )
        ):
            comment = whole
        comment = Comment(
            comment.text, whole.mentions_bot or event.kind == "assigned", comment.command, False, False, None
        )
    turn.text = "" if comment.approves else comment.text
    if event.kind == "comment" and (comment.mentions_bot or comment.approves):
        _wait_for_earlier_comments(turn)
    awaits = _awaited(turn, comment)
    if comment.approves:
        # An approval that could push is never kept waiting by a limit that others have used up.
        if (event.can_push and any(one.state == "open" for one in turn.proposals())) or admit(turn, needs_code=False):
            approve(turn, comment.number)
    elif comment.nearly_approves and not comment.mentions_bot and not awaits:
        if any(one.state == "open" for one in turn.proposals()) and admit(turn, needs_code=False):
            turn.say(turn.voice()("approval_inexact"))
    elif (comment.mentions_bot or awaits) and admit(
        turn, needs_code=comment.command not in (Command.HELP, Command.CANCEL)
    ):
        _route(turn, comment, awaits)


def _route(turn: Turn, comment: Comment, awaits: Json | None) -> None:
    command = comment.command if comment.mentions_bot or comment.command is Command.CANCEL else Command.AUTO
    if comment.nearly_approves:
        turn.say(turn.voice()("approval_inexact"))
    elif command is Command.HELP and (comment.text or not attachments_of(turn)):
        turn.say(turn.voice()("help"))
    elif command is Command.CANCEL and awaits and comment.number is None and not _has_own_proposal(turn):
        turn.say(turn.voice()("dropped"))
    elif command is Command.CANCEL:
        cancel(turn, comment.number)
    elif _asks_for_a_review(turn, comment.text, command):
        review(turn)
    elif command is Command.REMEMBER:
        remember(turn)
    elif command is Command.PLAN:
        handle_plan(turn)
    elif awaits and awaits["kind"] == "plan" and command is Command.AUTO:
        handle_plan_reply(turn, awaits)
    elif not (awaits and awaits["kind"] != "plan" and handle_answer(turn, awaits, comment.mentions_bot)) and not steer(
        turn
    ):
        handle_request(turn, command, place_of_reply(turn))


def _has_own_proposal(turn: Turn) -> bool:
    proposal = open_proposal(turn)
    return proposal is not None and proposal.asker_id == turn.event.actor.id


def _asks_for_a_review(turn: Turn, text: str, command: Command) -> bool:
    if command is Command.REVIEW:
        return turn.event.is_pull or len(text.split()) < 4
    return command is Command.AUTO and turn.event.is_pull and bool(_PLEASE_LOOK.fullmatch(text))


def _awaited(turn: Turn, comment: Comment) -> Json | None:
    """Smid's last word in the thread, if that was a question to this person."""
    if (
        turn.event.kind != "comment"
        or (not comment.mentions_bot and re.match(r"@\w", comment.text))
        or not comment.text
    ):
        return None
    with turn.transaction() as (_, thread):
        replies = thread.recent("reply")
    own = [entry for entry in replies if entry.actor_id == turn.event.actor.id]
    replies = [entry for entry in replies if entry.data["comment_id"] < turn.event.comment_id]
    asked = own[0] if own and own[0].data["awaits"] and own[0].data["comment_id"] < turn.event.comment_id else None
    # A choice still counts after a word in between and, with a mention, from a colleague.
    listed = next((one for one in replies if (one.data["awaits"] or {}).get("kind") == "change"), None)
    if listed and (comment.mentions_bot or listed in own) and choice_in(comment.text, listed.data["awaits"]).picks:
        is_settled = any(one.comment_id > listed.data["comment_id"] for one in turn.proposals())
        asked = asked if is_settled else listed
    is_meant = asked and (comment.mentions_bot or comment.text.strip(". ").isdecimal() or _is_next_after(turn, asked))
    return asked.data["awaits"] if asked and is_meant else None


def _is_next_after(turn: Turn, question: Entry) -> bool:
    """Once a colleague has spoken, or days have passed, a comment with no mention is no longer said to Smid."""
    event = turn.event
    return event.written_at - question.created_at < ANSWER_SECONDS and not any(
        question.data["comment_id"] < found["id"] < event.comment_id
        and found["user"]["id"] not in (event.actor.id, turn.services.bot.id)
        and not read_comment(found["body"][:5000], turn.services.bot.login).mentions_bot
        for found in turn.remote.comments(event.thread, question.created_at - DELIVERY_SECONDS)
    )


def _wait_for_earlier_comments(turn: Turn) -> None:
    """A comment written just before this one may still be on its way. Give it a moment, then fetch it."""
    event, queue, bot = turn.event, turn.services.queue, turn.services.bot
    if turn.job.saved.get("is_admitted") or not event.is_signed:
        return
    for found in turn.latest_comments:
        if found["id"] < event.comment_id and found["user"]["id"] != bot.id:
            earlier, said = (
                comment_event(turn.remote.repo, event.thread, event.is_pull, event.title, found),
                read_comment(found["body"][:5000], bot.login),
            )
            if (
                (said.mentions_bot or said.approves)
                and earlier.written_at >= event.written_at - DELIVERY_SECONDS
                and not queue.has(earlier.key)
            ):
                if time.time() < turn.job.created_at + DELIVERY_SECONDS:
                    raise LaterError("quick", 0.2)
                if not said.approves and store_event(queue, earlier):
                    raise LaterError("quick")
