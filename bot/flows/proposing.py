"""Showing an outcome in a thread: a numbered proposal, a question, a refusal or an answer."""

from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy.orm import Session

from bot.agent.commands import run_checks
from bot.agent.sandbox import why_no_sandbox
from bot.core.changes import FileChange, patch
from bot.core.notes import Note, RefusedError, note
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Refusal
from bot.dialogue.awaited import awaited_after
from bot.dialogue.workshop import Workshop
from bot.flows.turn import LaterError, Reply, Target, Turn
from bot.gitea.payloads import User
from bot.messages.replies import (
    described_text,
    diff_text,
    draft_text,
    is_long,
    outcome_text,
    paragraphs,
    summary_text,
    title_of,
)
from bot.messages.voice import Voice
from bot.operations import WriteFile, restored
from bot.operations.drafting import perform
from bot.proposals import records
from bot.proposals.records import Details, details_of
from bot.proposals.states import STANDING, State
from bot.source.reading import TEMPLATE_FORMATS, format_of, read_facts
from bot.source.selection import locale_of
from bot.store.tables import Job, Proposal

MOST_WORDINGS = 10
PHRASE = "Akkoord apply"


class Lineage(NamedTuple):
    """Where a proposal comes from, when it is not simply a new request."""

    amends: Proposal | None = None
    is_redone: bool = False  # by Smid itself, on newer code
    supersedes: int = 0


NEW = Lineage()


def new_proposal(
    session: Session, job: Job, thread: int, asker: User, voice: Voice, draft: Draft, target: Target, details: Details
) -> Proposal:
    proposal = Proposal(
        repo_id=job.repo_id,
        thread=thread,
        number=records.next_number(session, job.repo_id, thread),
        job_id=job.id,
        state=State.UNSHOWN,
        asker_id=asker.id,
        asker=asker.login,
        language=voice.language,
        title=title_of(voice, draft),
        details=msgspec.to_builtins(details),
        changes=msgspec.msgpack.encode(draft.changes),
        base_branch=target.branch,
        base_commit=target.commit,
        pull_number=target.pull.number if target.pull and target.is_own_pull else 0,
    )
    session.add(proposal)
    session.flush()
    return proposal


def show(
    turn: Turn,
    outcome: Answer | ChangeOutcome,
    request: str,
    target: Target,
    lineage: Lineage = NEW,
    intro: str = "",
) -> None:
    voice = turn.voice(target.commit)
    intro = paragraphs(turn.job.saved.get("read", {}).get("said", ""), intro)
    if isinstance(outcome, Draft):
        turn.require_open_pull()
        _propose(turn, _with_commands(turn, outcome, target), request, target, lineage, intro)
        return
    awaited = awaited_after(voice, outcome, request, lineage.amends.number if lineage.amends else None, turn.sources)
    # A request that turns out to be a question leaves no doubt about the proposal.
    standing = turn.standing_proposal() if isinstance(outcome, Answer) else None
    text = paragraphs(intro, outcome_text(voice, outcome))
    turn.reply(lambda _: Reply(text, awaits=awaited, settles_doubt=standing.id if standing else 0))


def show_diff(turn: Turn, number: int | None) -> None:
    """Show the diff of a proposal that was only described, which opens it for approval."""
    proposal = turn.standing_proposal(number)
    if proposal is None:
        raise RefusedError(note("approval_nothing"))
    if not turn.event.can_push:
        raise RefusedError(note("diff_not_allowed"))
    if proposal.state == State.OPEN:
        return turn.say_and_remind("")
    voice = turn.voice()

    def decide(session: Session) -> Reply:
        changes, heading = records.changes_of(session, proposal), voice("proposal_heading", number=proposal.number)
        text = paragraphs(heading, diff_text(changes), details_of(proposal).summary, _how_to_approve(turn, proposal))
        return Reply(text, proposal.id, patch(changes) if is_long(changes) else "")

    return turn.reply(decide)


def _with_commands(turn: Turn, draft: Draft, target: Target) -> Draft:
    """In `full` mode an exact change also gets the repository's own checks. A model's loop has run them already."""
    checkout = turn.checkout
    if draft.report or not turn.may_run_code or checkout.access_mode != "full":
        return draft
    codebase = checkout.codebase(target.commit)
    sandbox = checkout.sandbox(codebase)
    if sandbox is None:
        return replace(draft, remarks=[*draft.remarks, note("no_sandbox", cause=why_no_sandbox())])
    if turn.job.lane == "quick":
        raise LaterError("checks")
    checked = run_checks(perform(codebase, restored(draft.operations)), sandbox, checkout.options.checks)
    failure = [note("command_fails", text=checked.diagnosis)] if checked.diagnosis else []
    return replace(
        draft, checks=draft.checks + checked.notes, remarks=draft.remarks + failure, was_tested=checked.has_run_tests
    )


def _propose(turn: Turn, draft: Draft, request: str, target: Target, lineage: Lineage, intro: str) -> None:
    voice, event = turn.voice(target.commit), turn.event
    shown = draft_text(voice, draft) if voice.quotes_code else described_text(voice, draft, _wordings(draft.changes))
    is_fork = target.pull is not None and target.pull.is_fork
    if obstacle := note("cannot_push_fork") if is_fork else turn.checkout.push_obstacle():
        if voice.quotes_code:
            reply = Reply(
                paragraphs(intro, shown, f"{voice.say(obstacle)} {voice('patch_only')}"), 0, patch(draft.changes)
            )
        else:
            reply = Reply(paragraphs(intro, shown, voice.say(obstacle)))
        turn.reply(lambda _: reply)
        return

    def decide(session: Session) -> Reply:
        replaced = _replaced(session, turn, lineage)
        details = Details(
            request=request,
            operations=draft.operations,
            summary=summary_text(voice, draft),
            keys=draft.keys,
            replaces=replaced.id if replaced else 0,
            closes=0 if event.is_pull else event.thread,
            supersedes=lineage.supersedes,
            sources=turn.sources,
        )
        details = _inherited(details, lineage, replaced, event.actor)
        earlier = lineage.amends if lineage.is_redone else None
        asker = User(earlier.asker_id, earlier.asker) if earlier else event.actor
        proposal = new_proposal(session, turn.job, event.thread, asker, voice, draft, target, details)
        parts = [voice("proposal_heading", number=proposal.number), intro]
        if replaced and not lineage.is_redone:
            parts.append(voice("proposal_replaces" if lineage.amends else "proposal_drops", number=replaced.number))
        if not voice.quotes_code:
            return Reply(paragraphs(*parts, shown, voice("proposal_withheld")), proposal.id, is_withheld=True)
        text = paragraphs(*parts, shown, _how_to_approve(turn, proposal))
        return Reply(text, proposal.id, patch(draft.changes) if is_long(draft.changes) else "")

    turn.reply(decide)


def _replaced(session: Session, turn: Turn, lineage: Lineage) -> Proposal | None:
    """Only the asker, or Smid redoing it, takes a proposal's place. Another person's stands beside it."""
    for proposal in reversed(records.of_thread(session, turn.event.repo_id, turn.event.thread)):
        is_meant = lineage.amends is None or lineage.amends.id == proposal.id
        if proposal.state in STANDING and is_meant and (lineage.is_redone or proposal.asker_id == turn.event.actor.id):
            return proposal
    return None


def _inherited(details: Details, lineage: Lineage, replaced: Proposal | None, actor: User) -> Details:
    """The details with what they take over from the proposal before."""
    earlier = lineage.amends or replaced
    if earlier is None:
        return details
    before = details_of(earlier)
    if lineage.is_redone:
        return replace(
            details,
            amended_by=before.amended_by,
            closes=before.closes,
            supersedes=details.supersedes or before.supersedes,
            origin=records.origin_of(earlier),
            sources=before.sources if earlier.state in STANDING else {},
        )
    details = replace(details, amended_by=[*before.amended_by, actor.id])
    if lineage.amends:
        return replace(details, origin=records.origin_of(earlier), sources=before.sources | details.sources)
    return details


def _how_to_approve(turn: Turn, proposal: Proposal) -> str:
    details = details_of(proposal)
    has_rivals = any(one.state in STANDING and one.id not in (proposal.id, details.replaces) for one in turn.proposals)
    return turn.voice()(
        "proposal_how_commit" if proposal.pull_number else "proposal_how",
        phrase=f"{PHRASE} {proposal.number}" if details.amended_by or has_rivals else PHRASE,
        branch=proposal.base_branch,
        pull=proposal.pull_number,
    )


def _wordings(changes: list[FileChange]) -> list[Note]:
    """The screen texts that the changes reword."""
    pairs: list[tuple[str, str]] = []
    for change in changes:
        if locale_of(change.path) or format_of(change.path) in TEMPLATE_FORMATS:
            before, after = (_screen_texts(change.path, side) for side in (change.before, change.after))
            pairs += zip(before - after, after - before, strict=False)
    return [note("wording_changes", before=old, after=new) for old, new in dict.fromkeys(pairs)][:MOST_WORDINGS]


def _screen_texts(path: str, content: bytes | None) -> Counter[str]:
    facts = read_facts(path, content)
    return Counter(
        [*(text.value.strip() for text in facts.texts), *(entry.text for entry in facts.entries if entry.text)]
    )


def redraft(turn: Turn, earlier: list[Proposal], commit: str) -> ChangeOutcome:
    """The proposals' operations on a newer commit. A file written whole would undo what others did to it since."""
    mirror, base = turn.checkout.mirror, earlier[0].base_commit
    operations = [operation for one in earlier for operation in restored(details_of(one).operations)]
    changed = mirror.differences(base, commit) if mirror.has(base) else None
    for operation in operations:
        if (
            isinstance(operation, WriteFile)
            and not operation.appends
            and (changed is None or operation.path in changed)
        ):
            return Refusal([note("rewritten_file_changed", path=operation.path)])
    return Workshop(turn.checkout.codebase(commit), turn.language, turn.services.settings).draft(operations)
