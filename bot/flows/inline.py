"""Where an inline comment stands now."""

from difflib import SequenceMatcher

from bot.core import limits
from bot.core.notes import Place
from bot.flows.turn import Turn
from bot.gitea.payloads import InlineComment, Review


def place_of(turn: Turn, review: Review, comment: InlineComment) -> Place:
    """The comment's line in the present head. If that line is gone, only the file is known."""
    line, reviewed, head = comment.position, review.commit_id, turn.target.commit
    if reviewed and reviewed != head:
        then, now = (_lines(turn, commit, comment.path) for commit in (reviewed, head))
        blocks = SequenceMatcher(None, then, now).get_matching_blocks()
        line = next((line - old + new for old, new, size in blocks if old < line <= old + size), 0)
    return Place(comment.path, line, line)


def _lines(turn: Turn, commit: str, path: str) -> list[bytes]:
    mirror = turn.checkout.mirror
    blob = mirror.blob_at(commit, path) if mirror.has(commit) else None
    return (mirror.read(blob, limits.FILE_BYTES) or b"").split(b"\n") if blob else []


def place_of_reply(turn: Turn) -> Place | None:
    """The line of a reply under an inline comment. It looks like any other comment; only the reviews know."""
    event = turn.event
    if not (event.is_pull and event.comment_id) or any(one.id == event.comment_id for one in turn.latest_comments):
        return None
    for review in turn.remote.reviews(event.thread):
        for comment in turn.remote.review_comments(event.thread, review):
            if comment.id == event.comment_id:
                return place_of(turn, review, comment)
    return None
