"""The texts that a proposal was asked for in, and whether they still say the same."""

from bot.core.comments import read_comment
from bot.flows.turn import Turn
from bot.gitea.events import shortened
from bot.gitea.payloads import Issue
from bot.proposals.records import details_of, digest
from bot.store.tables import Proposal

ISSUE = "0"  # stands where a comment has its id


def words_digest(text: str, bot_name: str) -> str:
    """The same for texts that differ only in layout, quoted replies or attachments."""
    return digest(" ".join(read_comment(text, bot_name, with_commands=False).text.split()))[:16]


def text_of(issue: Issue) -> str:
    return f"{issue.title}\n\n{shortened(issue.body)}"


def present_sources(turn: Turn, proposal: Proposal) -> dict[str, str]:
    """The proposal's sources as they read now. One that is deleted, or is an inline comment, stays as it was."""
    sources, name = details_of(proposal).sources, turn.services.bot.login
    texts = {}
    if sources.keys() - {ISSUE}:
        texts = {str(comment.id): shortened(comment.body) for comment in turn.remote.comments(proposal.thread)}
    if ISSUE in sources:
        texts[ISSUE] = text_of(turn.remote.issue(proposal.thread))
    return {key: words_digest(texts[key], name) if key in texts else old for key, old in sources.items()}
