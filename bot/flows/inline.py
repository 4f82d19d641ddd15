"""Where an inline comment stands now."""

from difflib import SequenceMatcher

from bot.core import limits
from bot.core.notes import Place
from bot.flows.turn import Turn
from bot.gitea.client import Json


def place_of(turn: Turn, review: Json, comment: Json) -> Place:
    """Its line number is of the commit that was reviewed. If that line is gone, only the file is known."""
    path, line, mirror = comment["path"], comment["position"], turn.checkout.mirror
    reviewed, head = review["commit_id"], turn.target.commit
    if reviewed and reviewed != head:
        then, now = (
            (mirror.file_at(commit, path, limits.FILE_BYTES) or b"").split(b"\n") if mirror.has(commit) else []
            for commit in (reviewed, head)
        )
        blocks = SequenceMatcher(None, then, now).get_matching_blocks()
        line = next((line - old + new for old, new, size in blocks if old < line <= old + size), 0)
    return Place(path, line, line)


def place_of_reply(turn: Turn) -> Place | None:
    """A reply under an inline comment looks like any other comment; only the reviews know its line."""
    event = turn.event
    if not (event.is_pull and event.comment_id) or any(one["id"] == event.comment_id for one in turn.latest_comments):
        return None
    for review in turn.remote.reviews(event.thread):
        for comment in turn.remote.review_comments(event.thread, review):
            if comment["id"] == event.comment_id:
                return place_of(turn, review, comment)
    return None
