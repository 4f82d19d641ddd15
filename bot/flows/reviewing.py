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
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity, told
from bot.reviews.review import KINDS, remarks_on

MOST_REMARKS = 40
MOST_LISTED = 8
_OF_THE_WHOLE = ("checked_references", "checked_code")  # what would be untrue above a finding that stays


def review(turn: Turn, is_asked: bool = True) -> None:
    """Unless it was asked for, a review with nothing new to say is not posted."""
    comparison = _comparison(turn)
    head, after = turn.target.commit, comparison.head.codebase
    switched_off = [kind for kind in turn.checkout.options.review_off if kind in KINDS]
    waved = _noted(turn, "waved")
    remarks = [
        one for one in remarks_on(comparison, switched_off) if _fingerprint(one, after.snapshot.lines) not in waved
    ]
    if "review" not in turn.job.saved:
        said = _noted(turn, "fingerprints")
        reasoned = reasoned_remarks(turn, after, comparison)
        fresh = list(
            {
                mark: remark
                for remark in remarks + reasoned
                if (mark := _fingerprint(remark, after.snapshot.lines)) not in said
            }.items()
        )
        if not fresh and not is_asked:
            return
        standing = sum(_fingerprint(remark, after.snapshot.lines) in said for remark in remarks)
        turn.save(
            review=_review(turn.voice(head), comparison, [remark for _, remark in fresh], standing, switched_off)
            | {"commit": head, "fingerprints": [mark for mark, _ in fresh[:MOST_REMARKS]]}
        )
    _post_once(turn, turn.job.saved["review"])

    workshop, mends = Workshop(after, turn.language, turn.services.settings), list[Operation]()
    mended = []
    is_open = turn.pull is not None and turn.pull.state == "open"
    for remark in remarks[:MOST_REMARKS] if is_open and turn.job.saved["review"]["fingerprints"] else ():
        if remark.mend and isinstance(workshop.draft([*mends, *remark.mend]), Draft):
            mends += remark.mend
            mended.append(note("review_elsewhere", place=remark.place, what=remark.what))
    if mends and isinstance(draft := workshop.draft(mends), Draft):
        is_all = len(mended) == len(remarks)
        some = note("understood_mend_some", count=len(mended), total=len(remarks))
        draft.understood[:] = [note("understood_mend") if is_all else some]
        draft.checks[:] = [check for check in draft.checks if is_all or check.key not in _OF_THE_WHOLE]
        voice = turn.voice(head)
        show(turn, draft, "review", turn.target, intro=paragraphs(voice("review_offer"), voice.bullets(mended)))


def wave_away(turn: Turn, line: Place | None) -> None:
    """The findings on this line no longer count as open, and get no mend."""
    comparison = _comparison(turn)
    here = [
        _fingerprint(remark, comparison.after.snapshot.lines)
        for remark in (remarks_on(comparison) if line else ())
        if line and (remark.place.path, remark.place.start) == (line.path, line.start)
    ]
    with turn.transaction() as (_, thread):
        thread.add(turn.job, "review", {"text": "", "fingerprints": [], "waved": here})
    turn.say(turn.voice()("review_waved" if here else "review_wave_where"))


def _comparison(turn: Turn) -> Comparison:
    pull, checkout = turn.pull, turn.checkout
    if pull is None:
        raise RefusedError(note("review_needs_pull"))
    head = turn.target.commit
    base = checkout.mirror.merge_base(checkout.head(pull.base.ref), head) if pull.state == "open" else pull.merge_base
    if not base:
        raise RefusedError(note("review_unrelated"))
    return Comparison(checkout.codebase(base), checkout.codebase(head), checkout.mirror.renames(base, head))


def _noted(turn: Turn, listing: str) -> set[str]:
    """The fingerprints of the findings that this thread has had, or has waved away."""
    with turn.transaction() as (_, thread):
        return {mark for entry in thread.recent("review", most=200) for mark in entry.data.get(listing, ())}


def _fingerprint(remark: Remark, lines_of: Callable[[str], list[str]]) -> str:
    """The same for the same finding, wherever a later push moves its line."""
    names = [value for name, value in sorted(remark.what.values.items()) if isinstance(value, str) and name != "said"]
    is_nameless = not names and not remark.is_on_old_side
    line = lines_of(remark.place.path)[remark.place.start - 1 : remark.place.start] if is_nameless else []
    return hashlib.sha1(
        repr((remark.what.key, remark.place.path, names, [text.strip() for text in line])).encode()
    ).hexdigest()[:16]


def _changed_places(comparison: Comparison) -> list[Place]:
    """One line of each function or section that the change touches."""
    places: dict[object, Place] = {}
    for change in comparison.changes:
        facts = comparison.after.snapshot.facts(change.path)
        gaps = (comparison.at_head(Place(change.old_path, line)).start for line in comparison.removed[change.old_path])
        for line in (*comparison.added[change.path], *gaps):
            places.setdefault((change.path, facts.chunk_at(line) or line), Place(change.path, line, line))
    return list(places.values())


def _review(voice: Voice, comparison: Comparison, found: list[Remark], standing: int, switched_off: list[str]) -> Json:
    graph, count, places = comparison.after, len(comparison.changes), _changed_places(comparison)
    remarks, serious = found[:MOST_REMARKS], sum(remark.severity is Severity.SERIOUS for remark in found)
    routes, tests, skipped = routes_reaching(graph, places), tests_covering(graph, places), comparison.skipped
    elsewhere = [
        note("review_elsewhere", place=comparison.place_of(remark), what=told(remark))
        if remark.place.path
        else remark.what
        for remark in remarks
        if not comparison.is_in_diff(remark)
    ]
    body = paragraphs(
        voice("review_found" if remarks else "review_clean", count=count, findings=len(found))
        + (" " + voice("review_serious", count=serious) if serious else ""),
        voice("review_more", count=len(found) - len(remarks)) if len(found) > len(remarks) else "",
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
        voice("review_switched_off", kinds=switched_off) if switched_off else "",
        voice("review_limits"),
    )
    renamed = {change.old_path: change.path for change in comparison.changes}
    comments = [
        {
            "path": renamed.get(remark.place.path, remark.place.path),
            "body": voice.say(told(remark)),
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
