"""What changed here lately, by whom and why."""

from bot.answers.sources import sources
from bot.core.notes import Note, Place, note
from bot.core.outcomes import Answer
from bot.intent.code_names import members_named
from bot.intent.request import Request
from bot.retrieval.codebase import Codebase

MOST_COMMITS = 8


def answer(request: Request) -> Answer | None:
    if not (request.wants("changed") and request.wants("lately", "wh")):
        return None
    places = [one.found.place for one in members_named(request)]
    for subject in (subject for token in request.tokens for subject in request.subjects(token)):
        handler = request.graph.handler(subject.route) if subject.route else None
        places += (
            [handler]
            if handler
            else [Place(one.path) if subject.kind == "class" else one for one in subject.places[:1]]
        )
    commits = commit_notes(request.codebase, places[0], MOST_COMMITS) if places else []
    if not commits:
        return None
    return Answer([note("fact_commits", place=places[0], commits=commits)], sources((places[:1], note("why_changed"))))


def commit_notes(codebase: Codebase, place: Place, most: int) -> list[Note]:
    snapshot, lines = codebase.snapshot, (place.start, place.end) if place.start else None
    changes = snapshot.repository.latest_changes(snapshot.commit, place.path, lines, most)
    return [note("fact_commit", **change._asdict()) for change in changes]
