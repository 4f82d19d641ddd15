"""Outcomes as the JSON that the command line and the API both give."""

from typing import Any

from bot.core.changes import patch
from bot.core.outcomes import Answer, ChangeOutcome, Draft, Refusal
from bot.core.secrets import masked
from bot.dialogue.workshop import Found
from bot.laravel.routes import Route
from bot.laravel.values import GAP
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.retrieval.codebase import Codebase

Json = dict[str, Any]


def files_json(voice: Voice, files: list[Found]) -> list[Json]:
    return [
        {"path": file.path, "score": round(file.score, 3), "why": masked("; ".join(map(voice.say, file.why)))}
        for file in files
    ]


def answer_json(voice: Voice, answer: Answer) -> Json:
    sources = [
        {"path": one.place.path, "start": one.place.start, "end": one.place.end, "why": masked(voice.say(one.why))}
        for one in answer.sources
    ]
    return {"answer": masked(outcome_text(voice, answer)), "sources": sources}


def dryrun_json(voice: Voice, outcome: Answer | ChangeOutcome) -> Json:
    status = "diff" if isinstance(outcome, Draft) else "refusal" if isinstance(outcome, Refusal) else "question"
    return {
        "status": status,
        "diff": patch(outcome.changes) if isinstance(outcome, Draft) else "",
        "message": masked(outcome_text(voice, outcome)),
    }


def route_json(route: Route, codebase: Codebase) -> Json:
    from bot.code.access import middleware_of

    middleware = [guard.name.replace(GAP, "…") for guard in middleware_of(codebase.code_for(route.path), route)]
    known = {"methods": route.methods, "uri": route.uri, "name": route.name, "action": route.action}
    return known | {
        "middleware": middleware,
        "domain": route.domain.replace(GAP, "…") or None,
        "path": route.path,
        "line": route.place.start,
    }
