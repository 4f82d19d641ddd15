"""Questions that the code model answers in full: one module a kind."""

from bot.answers import access, changes, events, schedule, tables, usage
from bot.core.outcomes import Answer
from bot.intent.request import Request

LONGEST_QUESTION = 40  # in tokens; a longer text is a report, which the search takes


def exact_answer(request: Request) -> Answer | None:
    if len(request.tokens) > LONGEST_QUESTION:
        return None
    kinds = (changes, access, schedule, usage, events, tables)
    return next(filter(None, (kind.answer(request) for kind in kinds)), None)
