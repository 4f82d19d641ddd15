"""What a comment means. Facts go in and one decision comes out; nothing is read or done here.

The decision is stored with its job, so a job that goes on later or in another lane does not decide again.
"""

import re

from msgspec import Struct

from bot.core.comments import Command, Comment
from bot.dialogue.awaited import Awaited, AwaitedChoice, AwaitedConfirmation, AwaitedDetail
from bot.intent.mood import asks_a_question
from bot.intent.replies import is_no, is_thanks, is_yes, withdraws

_WAVES_AWAY = re.compile(
    r"(?i)(negeer|ignore|ignorier(e|en)?|vals alarm|false alarm|fehlalarm)( (dit|this|das))?(\W|$)(?!\w)"
)
_PLEASE_LOOK = re.compile(
    r"(?i)(?!.*\b(waar|wat|hoe|what|where|how|why|wo|was|wie)\b)[\w ,]{0,40}"
    r"\b(review\w*|nakijken|(hier|er)(?: even| eens)* ?naar (?:\w+ )?kijken|kijk (?:hier|er)(?: even| eens)* naar"
    r"|a look|drüber ?schauen|anschauen|ansehen)\b[\w ]{0,25}\W*"
)
_LONGEST_REVIEW_REQUEST = 150  # characters


class Facts(Struct, frozen=True, kw_only=True):
    """What is known of a conversation when a comment comes in."""

    comment: Comment
    is_pull: bool = False
    awaited: Awaited | None = None  # Smid's question, if this comment may be the reply to it
    proposal: int | None = None  # the standing one that a follow-up would be about
    is_own_proposal: bool = False  # the writer asked for it
    proposal_thread: int = 0  # the related issue or pull request in which a proposal waits
    is_correction: bool = False  # it has no mention, but reads as a change to Smid's work
    has_attachments: bool = False
    running_job: int = 0  # the writer's job on which a model is at work


class _Decision(Struct, frozen=True, tag=True):
    """Stored with its job: a field may be added with a default, but not renamed or removed."""


class Ignore(_Decision, frozen=True):
    pass


class Say(_Decision, frozen=True):
    key: str
    reminds: bool = False  # of the proposal that is still open


class PointTo(_Decision, frozen=True):
    thread: int


class Approve(_Decision, frozen=True):
    number: int | None


class ShowDiff(_Decision, frozen=True):
    number: int | None


class Cancel(_Decision, frozen=True):
    number: int | None


class WaveAway(_Decision, frozen=True):
    """Stop raising the finding that this comment stands under."""


class Review(_Decision, frozen=True):
    pass


class Remember(_Decision, frozen=True):
    pass


class Plan(_Decision, frozen=True):
    request: str


class CarryOutPlan(_Decision, frozen=True):
    agreed: AwaitedConfirmation


class Respond(_Decision, frozen=True):
    """Answer a question or work out a change, building on what went before."""

    command: Command
    is_question: bool = False
    is_addressed: bool = True
    awaited: AwaitedChoice | AwaitedDetail | None = None
    proposal: int | None = None
    steers: int = 0  # the job that gets the text, unless that is an exact change of its own


Decision = (
    Ignore | Say | PointTo | Approve | ShowDiff | Cancel | Review | WaveAway | Remember | Plan | CarryOutPlan | Respond
)


def decide(facts: Facts) -> Decision:
    comment = facts.comment
    is_reply_yes = facts.awaited is not None and is_yes(comment.text)
    if comment.approves or (comment.nearly_approves and not is_reply_yes):
        return _on_approval(facts)
    if not (comment.mentions_bot or facts.awaited or facts.is_correction):
        return Ignore()
    # Without a mention, "review" or "plan" is only the first word of a sentence.
    command = comment.command if comment.mentions_bot or comment.command is Command.CANCEL else Command.AUTO
    if command is Command.HELP and (comment.text or not facts.has_attachments):
        return Say("help")
    if command is Command.CANCEL:
        is_about_the_question = facts.awaited and comment.number is None and not facts.is_own_proposal
        return Say("dropped") if is_about_the_question else Cancel(comment.number)
    if command is Command.DIFF:
        return ShowDiff(comment.number)
    if _asks_for_a_review(facts, command):
        return Review()
    if facts.is_pull and not facts.is_own_proposal and _WAVES_AWAY.match(comment.text):
        return WaveAway()
    if command is Command.REMEMBER:
        return Remember()
    if command is Command.PLAN:
        return Plan(comment.text)
    if command is Command.AUTO and (short := _on_short_reply(facts)):
        return short
    return _on_request(facts, command)


def _on_approval(facts: Facts) -> Decision:
    comment = facts.comment
    if facts.proposal is None and facts.proposal_thread:
        return PointTo(facts.proposal_thread)
    if comment.approves:
        return Approve(comment.number)
    if comment.mentions_bot or facts.awaited or facts.proposal is not None:
        return Say("approval_inexact")
    return Ignore()


def _asks_for_a_review(facts: Facts, command: Command) -> bool:
    text = facts.comment.text
    if command is Command.REVIEW:
        return facts.is_pull or len(text.split()) < 4
    is_short = len(text) <= _LONGEST_REVIEW_REQUEST
    return command is Command.AUTO and facts.is_pull and is_short and bool(_PLEASE_LOOK.fullmatch(text))


def _on_short_reply(facts: Facts) -> Decision | None:
    """Yes, no and thanks, and any reply to a plan. None of them approves anything."""
    text, awaited = facts.comment.text, facts.awaited
    if awaited and is_no(text):
        return Say("dropped", reminds=True)
    if isinstance(awaited, AwaitedConfirmation):
        return CarryOutPlan(awaited) if is_yes(text) else Plan(f"{awaited.request}\n{text}")
    if withdraws(text) and facts.is_own_proposal:
        return Cancel(facts.proposal)
    if is_thanks(text):
        return Say("welcome", reminds=True)
    is_yes_or_no = is_no(text) or (is_yes(text) and len(text.split()) <= 3)
    if is_yes_or_no and facts.proposal is not None and not (awaited or facts.running_job):
        return Say("", reminds=True)
    return None


def _on_request(facts: Facts, command: Command) -> Respond:
    comment, awaited = facts.comment, facts.awaited
    is_question = command is Command.ASK or (command is Command.AUTO and asks_a_question(comment.text))
    is_new = comment.mentions_bot and (is_question or isinstance(awaited, AwaitedDetail))
    if is_new or isinstance(awaited, AwaitedConfirmation):
        awaited = None
    return Respond(
        command=command,
        is_question=isinstance(awaited, AwaitedDetail) or (is_question and awaited is None),
        is_addressed=comment.mentions_bot,
        awaited=awaited,
        proposal=facts.proposal,
        steers=0 if is_question or awaited else facts.running_job,
    )
