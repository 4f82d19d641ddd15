"""Gathering the facts from which a comment's meaning is decided."""

import re
import time

from msgspec.structs import replace

from bot.core.comments import Command, Comment, read_comment
from bot.core.notes import RefusedError
from bot.dialogue.awaited import Awaited, AwaitedChoice, restored_awaited
from bot.dialogue.decision import Facts
from bot.dialogue.responding import Asked, reads_as_correction
from bot.flows.attachments import attachments_of
from bot.flows.helping import workshop_of
from bot.flows.inline import place_of_reply
from bot.flows.intake import submit
from bot.flows.requests import basis_of
from bot.flows.sources import words_digest
from bot.flows.turn import DELIVERY_SECONDS, LaterError, Turn
from bot.gitea.events import found_comment
from bot.intent.replies import withdraws
from bot.proposals import records
from bot.proposals.states import STANDING, State
from bot.store.queue import UNFINISHED
from bot.store.tables import Entry, Job

ANSWER_SECONDS = 7 * 24 * 3600
_SHORTEST_REQUEST = 6  # words; in an issue, a shorter text leans on its title


def comment_of(turn: Turn) -> Comment:
    """What was written. An issue's title is part of its request, unless the text has a request of its own."""
    event, name = turn.event, turn.services.bot.login
    comment = read_comment(event.body, name)
    if event.kind == "comment":
        return comment
    if not event.comment_id:
        whole = read_comment(event.text, name, with_commands=read_comment(event.title, name).mentions_bot)
        has_command = comment.command not in (Command.AUTO, Command.HELP, Command.FIX) or comment.text.lower() == "help"
        stands_alone = comment.mentions_bot and (has_command or len(comment.text.split()) >= _SHORTEST_REQUEST)
        is_addressed = whole.mentions_bot or event.kind == "assigned"
        comment = replace(comment if stands_alone else whole, mentions_bot=is_addressed, nearly_approves=False)
    # Only a new comment approves.
    is_hinted = bool(event.comment_id) and (comment.approves or comment.nearly_approves)
    return replace(comment, approves=False, nearly_approves=is_hinted)


def gather_facts(turn: Turn, comment: Comment) -> Facts:
    event, proposal = turn.event, turn.standing_proposal()
    facts = Facts(
        comment=comment,
        is_pull=event.is_pull,
        proposal=proposal.number if proposal else None,
        is_own_proposal=proposal is not None and proposal.asker_id == event.actor.id,
    )
    if event.kind == "edited":
        return _facts_of_edit(turn, facts)
    if event.kind == "comment" and (comment.mentions_bot or comment.approves):
        _wait_for_earlier_comments(turn)
    facts = replace(facts, awaited=_awaited(turn, comment))
    if comment.approves or comment.nearly_approves:
        with turn.transaction() as (session, _):
            elsewhere = records.shown_elsewhere(session, event.repo_id, event.thread)
        return replace(facts, proposal_thread=elsewhere.thread if elsewhere else 0)
    if not (comment.mentions_bot or facts.awaited):
        return replace(facts, is_correction=event.kind == "comment" and _is_correction(turn, facts))
    return replace(facts, has_attachments=not comment.text and bool(attachments_of(turn)), running_job=_running(turn))


def _facts_of_edit(turn: Turn, facts: Facts) -> Facts:
    """An edit counts if it adds the mention, or changes its author's request while that is still being dealt with."""
    event, name, source = turn.event, turn.services.bot.login, str(turn.event.comment_id)
    earlier = event.earlier_text or ""
    asking = next((entry for entry in turn.requests if source in entry.data.get("sources", {})), None)
    built_on_it = [one for one in turn.proposals if source in records.details_of(one).sources]
    standing = next((one for one in built_on_it if one.state in STANDING), None)
    if asking is None:
        counts = facts.comment.mentions_bot and not read_comment(earlier, name).mentions_bot
    else:
        is_last = asking is next(entry for entry in turn.requests if entry.actor_id == asking.actor_id)
        is_over = any(one.state not in (*STANDING, State.REPLACED, State.LAPSED) for one in built_on_it)
        is_reworded = words_digest(earlier, name) != words_digest(event.text, name)
        counts = is_reworded and (standing is not None or (is_last and not is_over))
        counts = counts and (facts.comment.mentions_bot or not read_comment(earlier, name).mentions_bot)
    facts = replace(facts, comment=replace(facts.comment, mentions_bot=counts and not event.is_edited))
    if not facts.comment.mentions_bot:
        return Facts(comment=replace(facts.comment, nearly_approves=False))
    # A follow-up is worked into the proposal again. A first request starts afresh, or what was struck would stay.
    is_first = standing is not None and next(iter(records.details_of(standing).sources)) == source
    return replace(facts, proposal=None) if is_first else facts


def _is_correction(turn: Turn, facts: Facts) -> bool:
    """Whether a comment with no mention changes the writer's own proposal, or Smid's own pull request."""
    comment = facts.comment
    if not comment.text or re.match(r"@\w", comment.text):
        return False
    if facts.is_own_proposal and (comment.command is Command.CANCEL or withdraws(comment.text)):
        return True
    is_own_pull = turn.pull is not None and turn.pull.state == "open" and turn.is_own(turn.pull)
    if not (facts.is_own_proposal or is_own_pull):
        return False
    line = place_of_reply(turn)
    if not (facts.is_own_proposal or line or _asked_for_the_pull(turn)):
        return False
    try:
        workshop = workshop_of(turn).without_model()
        return reads_as_correction(workshop, Asked(comment.text, basis_of(turn, facts.proposal), line=line))
    except RefusedError:
        return False


def _asked_for_the_pull(turn: Turn) -> bool:
    with turn.transaction() as (session, _):
        applied = records.applied_to(session, turn.event.repo_id, turn.event.thread)
    return any(one.asker_id == turn.event.actor.id for one in applied)


def _running(turn: Turn) -> int:
    event, services = turn.event, turn.services
    if not services.settings.llm_base_url:
        return 0
    own = (Job.repo_id == event.repo_id, Job.thread == event.thread, Job.actor_id == event.actor.id)
    jobs = services.queue.newest(*own, Job.lane == "model", Job.state.in_(UNFINISHED), ~Job.is_cancelled)
    return next((job.id for job in jobs if job.saved.get("progress")), 0)


def _awaited(turn: Turn, comment: Comment) -> Awaited | None:
    """Smid's last word in the thread, if that was a question to this person."""
    event = turn.event
    is_for_someone_else = not comment.mentions_bot and re.match(r"@\w", comment.text)
    if event.kind != "comment" or is_for_someone_else or not comment.text or not turn.requests:
        return None
    with turn.transaction() as (_, thread):
        replies = thread.recent("reply")
    asked = next((entry for entry in replies if entry.actor_id == event.actor.id), None)
    # A choice still counts after a word in between and, with a mention, from a colleague.
    listed = next((entry for entry in replies if isinstance(_question_in(entry, turn), AwaitedChoice)), None)
    if listed and (comment.mentions_bot or listed.actor_id == event.actor.id):
        choice = _question_in(listed, turn)
        is_settled = any(one.comment_id > listed.data["comment_id"] for one in turn.proposals)
        if isinstance(choice, AwaitedChoice) and choice.choice_in(comment.text).picks and not is_settled:
            asked = listed
    if asked is None or not (awaited := _question_in(asked, turn)):
        return None
    is_meant = comment.mentions_bot or comment.text.strip(". ").isdecimal() or _is_next_after(turn, asked)
    return awaited if is_meant else None


def _question_in(reply: Entry, turn: Turn) -> Awaited | None:
    """What the reply asked, if it was there when the comment was written."""
    return restored_awaited(reply.data["awaits"]) if reply.data["comment_id"] < turn.event.comment_id else None


def _is_next_after(turn: Turn, question: Entry) -> bool:
    """Once a colleague has spoken, or days have passed, a comment with no mention is no longer said to Smid."""
    event, bot = turn.event, turn.services.bot
    return event.written_at - question.created_at < ANSWER_SECONDS and not any(
        question.data["comment_id"] < found.id < event.comment_id
        and found.author.id not in (event.actor.id, bot.id)
        and not read_comment(found.body[:5000], bot.login).mentions_bot
        for found in turn.remote.comments(event.thread, question.created_at - DELIVERY_SECONDS)
    )


def _wait_for_earlier_comments(turn: Turn) -> None:
    """Give a comment that was written before this one a moment to arrive, and then fetch it.

    Before an approval that is each comment since the oldest standing proposal: any may be a correction.
    """
    event, bot = turn.event, turn.services.bot
    if not event.is_signed:
        return
    standing = [one.created_at for one in turn.proposals if one.state in STANDING] if turn.is_approval else []
    since = min([event.written_at, *standing]) - DELIVERY_SECONDS
    listed = turn.remote.comments(event.thread, since) if standing else turn.latest_comments
    missing = {}
    for found in listed:
        if found.id < event.comment_id and found.author.id != bot.id and found.created_at.timestamp() >= since:
            said = read_comment(found.body[:5000], bot.login)
            if standing or said.mentions_bot or said.approves:
                earlier = found_comment(event, found)
                missing[earlier.key] = earlier, said
    known = turn.services.queue.known(missing) if missing else set()
    unknown = [(earlier, said) for key, (earlier, said) in missing.items() if key not in known]
    is_under_way = any(earlier.written_at >= event.written_at - DELIVERY_SECONDS for earlier, _ in unknown)
    if is_under_way and time.time() < turn.job.created_at + DELIVERY_SECONDS:
        raise LaterError("quick", 0.2)
    fetched = [submit(turn.services, earlier) for earlier, said in unknown if not said.approves]
    if any(fetched):
        raise LaterError("quick")
