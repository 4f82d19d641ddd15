"""Reviewing someone's pull request. The review is always a comment, never a verdict."""

import hashlib
from collections.abc import Callable

from bot.core.notes import Place, RefusedError, note, start_of
from bot.core.outcomes import Draft
from bot.dialogue.workshop import Workshop
from bot.flows.helping import reasoned_remarks
from bot.flows.proposing import show
from bot.flows.turn import Turn
from bot.gitea.client import Json
from bot.laravel.pages import routes_reaching, tests_covering
from bot.messages.replies import paragraphs
from bot.messages.voice import Voice
from bot.operations import Operation
from bot.reviews.comparison import Comparison, Remark

MOST_REMARKS = 40
MOST_LISTED = 8


def review(turn: Turn, is_asked: bool = True) -> None:
    """Unless it was asked for, a review with nothing new to say is not posted."""
    pull, checkout = turn.pull, turn.checkout
    if pull is None:
        raise RefusedError(note("review_needs_pull"))
    head = turn.target.commit
    base = checkout.mirror.merge_base(checkout.head(pull.base.ref), head) if pull.state == "open" else pull.merge_base
    before, after = checkout.codebase(base or head), checkout.codebase(head)
    comparison = Comparison(before.graph, after.graph, checkout.mirror.renames(base or head, head))
    remarks = comparison.remarks()
    if "review" not in turn.job.saved:
        with turn.transaction() as (_, thread):
            said = {mark for entry in thread.recent("review", most=200) for mark in entry.data["fingerprints"]}
        reasoned = reasoned_remarks(turn, after, comparison)
        fresh = list(
            {
                mark: remark
                for remark in remarks + reasoned
                if (mark := _fingerprint(remark, after.snapshot.lines)) not in said
            }.items()
        )[:MOST_REMARKS]
        if not fresh and not is_asked:
            return
        standing = sum(_fingerprint(remark, after.snapshot.lines) in said for remark in remarks)
        turn.save(
            review=_review(turn.voice(head), comparison, [remark for _, remark in fresh], standing)
            | {"commit": head, "fingerprints": [mark for mark, _ in fresh]}
        )
    _post_once(turn, turn.job.saved["review"])

    workshop, mends = Workshop(after, turn.language, turn.services.settings), list[Operation]()
    mended = []
    for remark in remarks if pull.state == "open" and turn.job.saved["review"]["fingerprints"] else ():
        if remark.mend and isinstance(workshop.draft([*mends, *remark.mend]), Draft):
            mends += remark.mend
            mended.append(note("review_elsewhere", place=remark.place, what=remark.what))
    if mends and isinstance(draft := workshop.draft(mends), Draft):
        draft.understood[:] = [note("understood_mend")]
        voice = turn.voice(head)
        show(turn, draft, "review", turn.target, intro=paragraphs(voice("review_offer"), voice.bullets(mended)))


def _fingerprint(remark: Remark, lines_of: Callable[[str], list[str]]) -> str:
    """The same for the same finding, wherever a later push moves its line."""
    names = [value for name, value in sorted(remark.what.values.items()) if isinstance(value, str) and name != "said"]
    is_nameless = not names and not remark.is_on_old_side
    line = lines_of(remark.place.path)[remark.place.start - 1 : remark.place.start] if is_nameless else []
    return hashlib.sha1(
        repr((remark.what.key, remark.place.path, names, [text.strip() for text in line])).encode()
    ).hexdigest()[:16]


def _review(voice: Voice, comparison: Comparison, remarks: list[Remark], standing: int) -> Json:
    graph, count = comparison.after, len(comparison.changes)
    places = [Place(path, line, line) for path, added in comparison.added.items() for line in list(added)[:200:4]]
    routes, tests, skipped = routes_reaching(graph, places), tests_covering(graph, places), comparison.skipped
    elsewhere = [
        note("review_elsewhere", place=remark.place.path, what=remark.what) if remark.place.path else remark.what
        for remark in remarks
        if not comparison.is_in_diff(remark)
    ]
    body = paragraphs(
        voice("review_found" if remarks else "review_clean", count=count, findings=len(remarks)),
        voice("review_still_open", count=standing) if standing else "",
        voice.bullets(elsewhere),
        voice(
            "review_reaches",
            **start_of(MOST_LISTED, routes=[route.label for route in routes]),
        )
        if routes
        else "",
        voice("tests_to_run", places=list(map(Place, tests))) if tests else voice("review_no_tests"),
        voice("review_skipped", **start_of(20, paths=skipped)) if skipped else "",
    )
    renamed = {change.old_path: change.path for change in comparison.changes}
    comments = [
        {
            "path": renamed.get(remark.place.path, remark.place.path),
            "body": voice.say(remark.what),
            "old_position" if remark.is_on_old_side else "new_position": remark.place.start,
        }
        for remark in remarks
        if comparison.is_in_diff(remark)
    ]
    return {"body": body, "comments": comments}


def _post_once(turn: Turn, decided: Json) -> None:
    if turn.job.saved.get("is_reviewed"):
        return
    number, marker, bot = turn.event.thread, turn.marker("review"), turn.services.bot
    if turn.job.runs == 1 or not any(
        one.user and one.user.id == bot.id and marker in one.body for one in turn.remote.reviews(number)
    ):
        turn.save()
        turn.remote.review(number, decided["commit"], f"{decided['body']}\n\n{marker}", decided["comments"])
    with turn.transaction() as (session, thread):
        thread.add(turn.job, "review", {"text": decided["body"], "fingerprints": decided["fingerprints"]})
        turn.save(session, is_reviewed=True)
