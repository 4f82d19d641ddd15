"""What Smid has asked, and waits to hear. It is stored with the reply: a field may be added, but not renamed."""

from typing import Any

import msgspec
from msgspec import Struct

from bot.core.outcomes import Answer, ChangeOutcome, Question, StoredOperation
from bot.intent.replies import Choice, read_choice
from bot.messages.replies import question_text
from bot.messages.voice import Voice


class Alternative(Struct, frozen=True):
    names: list[str]
    operations: list[StoredOperation]


class Point(Struct, frozen=True):
    text: str  # the question, as Markdown
    options: list[Alternative]


class AwaitedChoice(Struct, frozen=True, tag="change", tag_field="kind"):
    """The open points of a change."""

    request: str
    points: list[Point]
    settled: list[StoredOperation]
    amends: int | None = None  # the number of the proposal that the request was about
    sources: dict[str, str] = {}  # as in a proposal's details

    def choice_in(self, text: str) -> Choice:
        return read_choice(text, [option.names for option in self.points[0].options])


class AwaitedDetail(Struct, frozen=True, tag="question", tag_field="kind"):
    """More about a question for which nothing was found."""

    request: str


class AwaitedConfirmation(Struct, frozen=True, tag="plan", tag_field="kind"):
    request: str
    plan: str


Awaited = AwaitedChoice | AwaitedDetail | AwaitedConfirmation


def restored_awaited(stored: Any) -> Awaited | None:
    found: Awaited | None = msgspec.convert(stored, Awaited | None)
    return found


def awaited_after(
    voice: Voice, outcome: Answer | ChangeOutcome, request: str, amends: int | None, sources: dict[str, str]
) -> Awaited | None:
    """What the asker's next words would be a reply to, once this outcome is shown."""
    if isinstance(outcome, Question) and not outcome.is_beyond:
        points = [
            Point(question_text(voice, point), [Alternative(one.paths, one.operations) for one in point.options])
            for point in (outcome, *outcome.later)
        ]
        return AwaitedChoice(request, points, outcome.settled, amends, sources)
    if isinstance(outcome, Answer) and not (outcome.sources or outcome.facts or outcome.prose):
        return AwaitedDetail(request)
    return None
