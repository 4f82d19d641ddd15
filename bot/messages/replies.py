"""Whole replies, one function for each outcome."""

from bot.core.changes import FileChange, shown_diff
from bot.core.notes import Note, Place
from bot.core.outcomes import MOST_OPTIONS, Answer, Draft, Question, Refusal
from bot.messages.markdown import code, entities, fence, folded, mermaid
from bot.messages.prose import sanitised
from bot.messages.voice import Voice

UNFOLDED_LINES = 60
TITLE_LENGTH = 100


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _said(voice: Voice, notes: list[Note]) -> str:
    return voice.say(notes[0]) if len(notes) == 1 else voice.bullets(notes)


def answer_text(voice: Voice, answer: Answer) -> str:
    remarks = paragraphs(*map(voice.say, answer.remarks))
    if not (answer.sources or answer.facts or answer.prose):
        return paragraphs(voice("nothing_fits"), remarks)
    opening = sanitised(answer.prose, voice.quotes_code) or (
        _said(voice, answer.facts) if answer.facts else voice("best_passages")
    )
    # Gitea previews a permalink that stands alone.
    sources = [
        f"{number}. {code(source.place.path) if voice.commit_url else voice.link(source.place)}: "
        f"{voice.say(source.why)}" + (f"\n\n   {voice.url(source.place)}\n" if voice.commit_url else "")
        for number, source in enumerate(answer.sources[: answer.most_shown], 1)
    ]
    diagram = mermaid(answer.diagram) if answer.diagram and voice.commit_url else ""
    listing = paragraphs(voice("sources"), "\n".join(sources).rstrip()) if sources else ""
    return paragraphs(opening, diagram, remarks, listing, *map(voice.say, answer.closing))


def question_text(voice: Voice, question: Question) -> str:
    options = "\n".join(
        f"{number}. {voice.say(option.label)}" for number, option in enumerate(question.options[:MOST_OPTIONS], 1)
    )
    how = voice("reply_with_number" if len(question.options) > 1 else "reply_with_yes") if options else ""
    return paragraphs(*map(voice.say, question.notes), options, how)


def refusal_text(voice: Voice, refusal: Refusal) -> str:
    return paragraphs(voice("refused"), _said(voice, refusal.reasons))


def is_long(changes: list[FileChange]) -> bool:
    return sum(shown_diff(change).count("\n") for change in changes) > UNFOLDED_LINES


def diff_text(changes: list[FileChange]) -> str:
    if not is_long(changes):
        return fence("".join(map(shown_diff, changes)), "diff")
    return paragraphs(
        *(
            folded(f"<code>{entities(change.path)}</code> {_tally(change)}", fence(shown_diff(change), "diff"))
            for change in changes
        )
    )


def _tally(change: FileChange) -> str:
    marks = [line[:1] for line in shown_diff(change).partition("\n@@")[2].split("\n")[1:]]
    return f"(+{marks.count('+')} −{marks.count('-')})"


def title_of(voice: Voice, draft: Draft) -> str:
    title = voice.title(draft.understood[0]) + (
        voice("and_more", count=len(draft.understood) - 1) if len(draft.understood) > 1 else ""
    )
    return title if len(title) <= TITLE_LENGTH else title[: TITLE_LENGTH - 1] + "…"


def summary_text(voice: Voice, draft: Draft) -> str:
    """What a proposal does, for its pull request."""
    return paragraphs(_said(voice, draft.understood), _reasons(voice, draft), _checks(voice, draft))


def draft_text(voice: Voice, draft: Draft) -> str:
    remarks = paragraphs(voice("heading_remarks"), voice.bullets(draft.remarks)) if draft.remarks else ""
    return paragraphs(
        _said(voice, draft.understood), diff_text(draft.changes), _reasons(voice, draft), remarks, _checks(voice, draft)
    )


def described_text(voice: Voice, draft: Draft, wordings: list[Note]) -> str:
    """A proposal without its diff: what changes on screen, and links to the files."""
    remarks = paragraphs(voice("heading_remarks"), voice.bullets(draft.remarks)) if draft.remarks else ""
    return paragraphs(_said(voice, draft.understood), voice.bullets(wordings), _reasons(voice, draft), remarks)


def _reasons(voice: Voice, draft: Draft) -> str:
    lines = []
    for change in draft.changes:
        name = (
            voice.link(Place(change.path)) if change.before is not None and not change.moved_from else code(change.path)
        )
        lines.append(f"- {name}: {'; '.join(map(voice.say, draft.reasons[change.path]))}")
    return paragraphs(voice("heading_why"), "\n".join(lines))


def _checks(voice: Voice, draft: Draft) -> str:
    checks = f"{voice('heading_checks')} {'; '.join(map(voice.say, draft.checks))}."
    if not draft.was_tested:
        checks += " " + voice("no_test_run")
    tests = voice("tests_to_run", places=[Place(path) for path in draft.tests]) if draft.tests else ""
    return paragraphs(checks, tests, *map(voice.say, draft.report))


def outcome_text(voice: Voice, outcome: Answer | Draft | Question | Refusal) -> str:
    if isinstance(outcome, Answer):
        return answer_text(voice, outcome)
    if isinstance(outcome, Draft):
        return draft_text(voice, outcome)
    return question_text(voice, outcome) if isinstance(outcome, Question) else refusal_text(voice, outcome)
