"""Which repositories are connected: someone gave the bot rights or a hook. Being public is not enough."""

from collections.abc import Iterable

from sqlalchemy import select

from bot.flows.services import Services
from bot.gitea.payloads import Repo
from bot.store.tables import Hook

HOOK_SILENCE_SECONDS = 90 * 24 * 3600  # a hook that was made by hand is known only by its deliveries


def note_delivery(services: Services, repo: Repo) -> None:
    """Remember that a signed event came from a repository that nothing else marks as connected."""
    if not _has_rights(repo):
        services.database.set_value(f"hooked:{repo.id}", {"owner": repo.owner.id})


def connected(services: Services, repos: Iterable[Repo]) -> list[Repo]:
    """The connected ones among these repositories, as the bot's own token sees them."""
    listed = list(repos)
    if all(map(_has_rights, listed)):
        return listed
    with services.database.transaction() as session:
        hooks = list(session.scalars(select(Hook)))
    delivering = services.database.values("hooked:", within=HOOK_SILENCE_SECONDS)
    return [
        repo
        for repo in listed
        if _has_rights(repo) or hooks_for(repo, hooks) or delivering.get(str(repo.id)) == {"owner": repo.owner.id}
    ]


def hooks_for(repo: Repo, hooks: list[Hook]) -> list[Hook]:
    return [hook for hook in hooks if hook.repo_id == repo.id or (not hook.repo_id and hook.owner_id == repo.owner.id)]


def _has_rights(repo: Repo) -> bool:
    return repo.private or repo.internal or bool(repo.permissions and repo.permissions.push)
