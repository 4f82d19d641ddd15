"""Smid's own pull requests: reviews of them, failing checks, conflicts, and their end."""

from msgspec.structs import replace
from sqlalchemy import update

from bot.core.comments import Comment, read_comment
from bot.core.notes import Note, Place, note
from bot.core.outcomes import ChangeOutcome, Draft, Question, Refusal
from bot.dialogue.decision import Facts
from bot.dialogue.responding import Asked, amended, reads_as_correction
from bot.flows.admitting import admit, require_code_access
from bot.flows.conversation import act, decided, stored_decision
from bot.flows.helping import workshop_of
from bot.flows.inline import place_of
from bot.flows.intake import submit
from bot.flows.proposing import Lineage, redraft, show
from bot.flows.requests import basis_of
from bot.flows.turn import Target, Turn
from bot.gitea.events import Event, shortened
from bot.gitea.payloads import Review
from bot.messages.replies import paragraphs
from bot.operations import Operation
from bot.proposals import records
from bot.proposals.records import details_of
from bot.proposals.states import APPLIED, Step, take_step
from bot.store.tables import Proposal

MOST_REVIEW_COMMENTS = 40


def handle_review(turn: Turn) -> None:
    event = turn.event
    found = next((one for one in turn.remote.reviews(event.thread) if str(one.id) == event.subject), None)
    parts = _parts_for_smid(turn, found) if found else []
    turn.text = "\n".join(comment.text for comment, _ in parts if not comment.approves)
    if len(parts) == 1 or (parts and not turn.text):
        comment, place = parts[0]
        # A review approves nothing.
        is_hinted = comment.approves or comment.nearly_approves
        comment = replace(
            comment, approves=False, nearly_approves=is_hinted, mentions_bot=is_hinted or comment.mentions_bot
        )
        proposal = turn.standing_proposal()
        facts = Facts(
            comment=comment,
            is_pull=True,
            is_correction=True,
            proposal=proposal.number if proposal else None,
            is_own_proposal=proposal is not None and proposal.asker_id == event.actor.id,
        )
        act(turn, stored_decision(turn) or decided(turn, facts), place)
    elif parts and admit(turn):
        require_code_access(turn)
        _revise(turn, [(comment.text, place) for comment, place in parts if comment.text])


def _parts_for_smid(turn: Turn, review: Review) -> list[tuple[Comment, Place | None]]:
    """The review's text and inline comments, as far as they are meant for Smid."""
    event, name = turn.event, turn.services.bot.login
    is_own = turn.pull is not None and turn.is_own(turn.pull)
    written: list[tuple[str, Place | None]] = [(review.body, None)] if review.body.strip() else []
    for inline in turn.remote.review_comments(event.thread, review)[:MOST_REVIEW_COMMENTS]:
        if inline.author.id == event.actor.id and (is_own or read_comment(shortened(inline.body), name).mentions_bot):
            written.append((inline.body, place_of(turn, review, inline)))

    def is_meant(comment: Comment, place: Place | None) -> bool:
        if comment.mentions_bot or not is_own:
            return comment.mentions_bot
        if review.state == "REQUEST_CHANGES" or comment.approves:
            return True
        return reads_as_correction(workshop_of(turn), Asked(comment.text, basis_of(turn, None), line=place))

    parts = [(read_comment(shortened(text), name), place) for text, place in written]
    return [(comment, place) for comment, place in parts if is_meant(comment, place)]


def _revise(turn: Turn, parts: list[tuple[str, Place | None]]) -> None:
    """One proposal for all the comments of a review."""
    workshop, voice = workshop_of(turn), turn.voice(turn.target.commit)
    operations: list[Operation] = []
    verdicts: list[Note] = []
    left = []
    for text, place in parts:
        reading = workshop.read(text, place)
        if not isinstance(reading, Refusal) and not reading.operations:
            reading = amended(workshop, Asked(text, basis_of(turn, None), line=place)) or reading
        outcome: ChangeOutcome | None = reading if isinstance(reading, Refusal) else reading.question
        if not isinstance(reading, Refusal) and reading.operations:
            outcome = workshop.draft(operations + reading.operations)
            operations += reading.operations if isinstance(outcome, Draft) else []
        why = (
            outcome.reasons[0]
            if isinstance(outcome, Refusal)
            else outcome.notes[0]
            if isinstance(outcome, Question)
            else note("comment_beyond")
        )
        if outcome is None and not place and len(text.split()) <= 6:
            continue  # a greeting above the real comments
        verdicts.append(
            note(
                "comment_addressed" if isinstance(outcome, Draft) else "comment_not_addressed", text=text[:100], why=why
            )
        )
        left += [f"{place.path}:{place.start}: {text}" if place else text] if outcome is None else []
    request = "\n".join(f"{place.path}:{place.start}: {text}" if place else text for text, place in parts)
    if left and workshop.helper:
        show(turn, workshop.helper.attempt(request, True), request, turn.target)
    elif operations:
        show(turn, workshop.draft(operations), request, turn.target, intro=voice.bullets(verdicts))
    else:
        turn.say(paragraphs(voice("review_not_addressed"), voice.bullets(verdicts)))


def handle_closed(turn: Turn) -> None:
    """Or reopened: the events can overtake each other, so the pull request itself says which."""
    event, pull = turn.event, turn.pull
    if pull is None:
        return
    own = (Proposal.repo_id == event.repo_id, Proposal.pull_number == pull.number)
    if pull.state == "open":
        with turn.transaction() as (session, _):
            session.execute(update(Proposal).where(*own).values(is_closed=False))
        return
    with turn.transaction() as (session, _):
        branches = [one.new_branch for one in records.applied_to(session, event.repo_id, pull.number) if one.new_branch]
    if pull.merged and branches and turn.is_own(pull):
        turn.remote.delete_branch(branches[0], if_at=pull.head.sha)
    with turn.transaction() as (session, _):
        for_pull = (Proposal.thread == pull.number) | (Proposal.pull_number == pull.number)
        take_step(session, Step.LAPSE, Proposal.repo_id == event.repo_id, for_pull)
        session.execute(update(Proposal).where(*own, Proposal.state.in_(APPLIED)).values(is_closed=True))
        if pull.merged:
            take_step(session, Step.MERGE, *own)


def _own_open_pulls(turn: Turn) -> list[Proposal]:
    with turn.transaction() as (session, _):
        return records.with_open_pull(session, turn.event.repo_id)


def _follow_up(turn: Turn, kind: str, pull_number: int, commit: str) -> None:
    """A job in the pull request's own thread. Its key holds the commit, so each commit gets it once."""
    cause = turn.event
    submit(
        turn.services,
        Event(kind, cause.repo_id, cause.owner_id, cause.actor, cause.written_at, pull_number, True, commit),
    )


def handle_push(turn: Turn) -> None:
    checkout, branch = turn.checkout, turn.event.ref.removeprefix("refs/heads/")
    if branch == checkout.base_branch:
        checkout.codebase(checkout.head(branch))
    for proposal in (one for one in _own_open_pulls(turn) if one.base_branch == branch):
        head = checkout.fetch(f"refs/pull/{proposal.pull_number}/head")
        if checkout.mirror.conflicts(checkout.head(branch), head):
            _follow_up(turn, "conflict", proposal.pull_number, head)


def handle_status(turn: Turn) -> None:
    for proposal in _own_open_pulls(turn):
        if turn.remote.pull(proposal.pull_number).head.sha == turn.event.subject:
            _follow_up(turn, "failure", proposal.pull_number, turn.event.subject)


def _applied(turn: Turn) -> list[Proposal]:
    """The proposals in this open pull request. Smid speaks of them in the language that they were asked in."""
    with turn.transaction() as (session, _):
        applied = (
            records.applied_to(session, turn.event.repo_id, turn.event.thread)
            if turn.pull and turn.pull.state == "open"
            else []
        )
    if applied:
        turn.language = applied[-1].language  # type: ignore[assignment]
    return applied


def handle_conflict(turn: Turn) -> None:
    applied, pull = _applied(turn), turn.pull
    if applied and pull:
        target = Target(pull.base.ref, turn.checkout.head(pull.base.ref))
        outcome = redraft(turn, applied, target.commit)
        intro = turn.voice()(
            "conflict_redone" if isinstance(outcome, Draft) else "conflict_stuck", branch=pull.base.ref
        )
        show(
            turn,
            outcome,
            details_of(applied[0]).request,
            target,
            Lineage(applied[0], is_redone=True, supersedes=pull.number),
            intro,
        )


def handle_failure(turn: Turn) -> None:
    applied, commit = _applied(turn), turn.event.subject
    failed = [one for one in turn.remote.statuses(commit) if one.has_failed][:10] if applied else []
    if not failed:
        return
    voice, workshop = turn.voice(turn.target.commit), workshop_of(turn)
    lines = [
        note(
            "status_line",
            context=one.context or "–",
            description=one.description or "–",
            url=turn.remote.safe_link(one.target_url),
        )
        for one in failed
    ]
    intro = voice("status_failed", commit=commit[:10], statuses=lines)
    if workshop.helper is None:
        turn.say(paragraphs(intro, voice("status_next")))
        return
    said = "\n".join(f"{one.context}: {one.description}" for one in failed)
    request = f"A check failed after this change: {details_of(applied[-1]).request}\n{said}\nRepair the cause."
    show(
        turn, workshop.helper.attempt(request, True), request, turn.target, Lineage(applied[-1], is_redone=True), intro
    )
