"""The title and description of Smid's own pull request."""

from typing import cast

from bot.core.language import Language
from bot.core.secrets import masked
from bot.gitea.payloads import Pull
from bot.gitea.remote import Remote
from bot.messages.replies import paragraphs
from bot.messages.voice import Voice
from bot.proposals.records import details_of
from bot.store.tables import Proposal

LONGEST_TITLE = 200  # bytes; Gitea cuts a title at 255 without a word
_RULE = "\n\n---\n\n"


def update_description(remote: Remote, pull: Pull, earlier: list[Proposal], added: Proposal) -> None:
    """Tell of a further commit in the pull request. What people have written there stays."""
    if masked(description_of(added, is_first=False)) in pull.body:
        return
    title = _title_of([*earlier, added]) if pull.title == _title_of(earlier) else pull.title
    remote.edit_pull(pull.number, title, pull.body + _RULE + description_of(added, is_first=False))


def _title_of(proposals: list[Proposal]) -> str:
    title = "; ".join(proposal.title for proposal in proposals).encode()
    return title.decode() if len(title) <= LONGEST_TITLE else title[:LONGEST_TITLE].decode(errors="ignore") + "…"


def description_of(proposal: Proposal, is_first: bool = True) -> str:
    details, voice = details_of(proposal), Voice(cast(Language, proposal.language))
    origin = voice("pull_origin", number=proposal.number, thread=proposal.thread) if proposal.thread > 0 else ""
    people = voice("pull_people", asker=proposal.asker, approver=proposal.approver)
    supersedes = voice("pull_supersedes", pull=details.supersedes) if details.supersedes else ""
    closes = f"Closes #{details.closes}" if details.closes and is_first else ""  # Gitea knows this only in English
    return paragraphs(details.summary, f"{origin} {people}".strip(), supersedes, closes)
