"""Showing an outcome in a thread: a numbered proposal, a question, a refusal or an answer."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy.orm import Session

from bot.agent.commands import run_checks
from bot.agent.sandbox import why_no_sandbox
from bot.core.changes import patch
from bot.core.notes import note
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Question, Refusal
from bot.flows.turn import LaterError, Reply, Target, Turn
from bot.flows.workshop import Workshop
from bot.gitea.client import Json
from bot.gitea.remote import User
from bot.messages.replies import draft_text, is_long, outcome_text, paragraphs, question_text, summary_text, title_of
from bot.messages.voice import Voice
from bot.operations import WriteFile, restored
from bot.operations.drafting import perform
from bot.store import proposals
from bot.store.proposals import Details, details_of
from bot.store.tables import Job, Proposal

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
        number=proposals.next_number(session, job.repo_id, thread),
        job_id=job.id,
        state="unshown",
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
    awaits: Json | None = None
    if isinstance(outcome, Question) and outcome.notes[0].key != "no_operation":
        points = [_point(voice, point) for point in (outcome, *outcome.later)]
        awaits = {
            "kind": "change",
            "request": request,
            "points": points,
            "settled": outcome.settled,
            "amends": lineage.amends and lineage.amends.number,
        }
    elif isinstance(outcome, Answer) and not (outcome.sources or outcome.facts or outcome.prose):
        awaits = {"kind": "question", "request": request}
    turn.say(paragraphs(intro, outcome_text(voice, outcome)), awaits)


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
    notes, diagnosis = run_checks(perform(codebase, restored(draft.operations)), sandbox, checkout.options.checks)
    failure = [note("command_fails", text=diagnosis)] if diagnosis else []
    return replace(draft, checks=draft.checks + notes, remarks=draft.remarks + failure)


def _point(voice: Voice, question: Question) -> Json:
    return {
        "text": question_text(voice, question),
        "options": [{"names": one.paths, "operations": one.operations} for one in question.options],
    }


def _propose(turn: Turn, draft: Draft, request: str, target: Target, lineage: Lineage, intro: str) -> None:
    voice, event, actor = turn.voice(target.commit), turn.event, turn.event.actor
    is_fork = target.pull is not None and target.pull.is_fork
    if obstacle := note("cannot_push_fork") if is_fork else turn.checkout.push_obstacle():
        text = paragraphs(intro, draft_text(voice, draft), f"{voice.say(obstacle)} {voice('patch_only')}")
        turn.reply(lambda _: Reply(text, patch=patch(draft.changes)))
        return

    def decide(session: Session) -> Reply:
        standing = [one for one in proposals.of_thread(session, event.repo_id, event.thread) if one.state == "open"]
        # Only the asker, or Smid redoing it, takes a proposal's place. Another person's stands beside it.
        candidates = [one for one in standing if one.id == lineage.amends.id] if lineage.amends else standing
        replaced = next((one for one in reversed(candidates) if lineage.is_redone or one.asker_id == actor.id), None)
        earlier = lineage.amends or replaced
        amended_by = (details_of(earlier).amended_by if earlier else []) + [actor.id] * bool(
            earlier and not lineage.is_redone
        )
        closes = details_of(earlier).closes if earlier and lineage.is_redone else 0 if event.is_pull else event.thread
        details = Details(
            request,
            draft.operations,
            summary_text(voice, draft),
            draft.keys,
            amended_by,
            replaced.id if replaced else 0,
            closes,
            lineage.supersedes or (details_of(earlier).supersedes if earlier and lineage.is_redone else 0),
        )
        asker = User(earlier.asker_id, earlier.asker) if earlier and lineage.is_redone else actor
        proposal = new_proposal(session, turn.job, event.thread, asker, voice, draft, target, details)

        needs_number = amended_by or any(one is not replaced for one in standing)
        phrase = f"{PHRASE} {proposal.number}" if needs_number else PHRASE
        how = voice(
            "proposal_how_commit" if proposal.pull_number else "proposal_how",
            phrase=phrase,
            branch=target.branch,
            pull=proposal.pull_number,
        )
        wording = "proposal_replaces" if lineage.amends else "proposal_drops"
        replaces = voice(wording, number=replaced.number) if replaced and not lineage.is_redone else ""
        text = paragraphs(
            voice("proposal_heading", number=proposal.number), intro, replaces, draft_text(voice, draft), how
        )
        return Reply(text, proposal.id, patch(draft.changes) if is_long(draft.changes) else "")

    turn.reply(decide)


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
