"""`smid connect`."""

import secrets
import sys
from urllib.parse import quote, urlsplit

import typer
from sqlalchemy import delete

from bot.core.errors import SmidError
from bot.flows.services import Services
from bot.gitea.client import Gitea, GiteaError
from bot.gitea.events import SUBSCRIPTIONS
from bot.gitea.remote import Remote, whoami
from bot.store.tables import Hook
from bot.wiring import build_services
from config.settings import Settings
from workers.catching_up import watching_since


def connect(settings: Settings, target: str, url: str, with_dashboard: bool, admin_token: str) -> None:
    base = url.strip().rstrip("/").removesuffix("/webhook")
    if urlsplit(base).scheme not in ("http", "https") or not urlsplit(base).hostname:
        raise SmidError("--url must be the address of `smid serve`, starting with http:// or https://.")
    services = build_services(settings)
    target = target.strip().removeprefix(settings.gitea_url).strip("/").removesuffix(".git")
    watching_since(services)
    try:
        _connect(
            services,
            services.gitea.as_user(admin_token.strip()) if admin_token else services.gitea,
            target,
            base,
            with_dashboard,
        )
    except GiteaError as error:
        if error.status not in (403, 404) or admin_token:
            raise
        if not sys.stdin.isatty():
            raise SmidError(
                f"Only an admin of {target} can install its webhook. Give their token once, "
                f"in GITEA_ADMIN_TOKEN. ({error})"
            ) from None
        connect(
            settings,
            target,
            url,
            with_dashboard,
            typer.prompt(f"A token of an admin of {target} (used once, not stored)", hide_input=True),
        )


def _connect(services: Services, admin: Gitea, target: str, base: str, with_dashboard: bool) -> None:
    path, repo_id, owner_id = _hooks_of(services, admin, target)
    secret, address = secrets.token_hex(32), f"{base}/webhook"
    earlier = [hook for hook in admin.pages(path) if hook["config"]["url"] == address]
    config = {"url": address, "content_type": "json", "secret": secret}
    made = admin.post(path, type="gitea", active=True, events=SUBSCRIPTIONS, branch_filter="*", config=config)
    with services.database.transaction() as session:
        session.execute(delete(Hook).where(Hook.name.in_([str(hook["id"]) for hook in [*earlier, made]])))
        session.add(Hook(name=str(made["id"]), secret=secret, repo_id=repo_id, owner_id=owner_id))
    for hook in earlier:
        admin.call("DELETE", f"{path}/{hook['id']}")
    print(f"Gitea now sends the events of {target} to {address}.")
    if with_dashboard:
        application = admin.post(
            "/user/applications/oauth2",
            name=f"Smid {secrets.token_hex(2)}",
            redirect_uris=[f"{base}/signed-in"],
            confidential_client=True,
        )
        # Browsers may know Gitea under another address than Smid does.
        public = admin.get("/user")["html_url"].rpartition("/")[0]
        services.database.set_value(
            "sign-in",
            {name: application[name] for name in ("client_id", "client_secret")} | {"url": base, "gitea": public},
        )
        print(f"People can sign in at {base}/.")
    print("Check it with `smid doctor`, while `smid serve` runs.")


def _hooks_of(services: Services, admin: Gitea, target: str) -> tuple[str, int, int]:
    """The path of the target's hooks, its repository's id (0 for an owner) and its owner's."""
    if "/" in target:
        try:
            repo = Remote.by_name(services.gitea, target).repo
        except GiteaError as error:
            raise SmidError(
                f"The bot cannot see {target}. Check the name, and give {services.bot.login} write access to "
                f"it. ({error})"
            ) from None
        return f"/repos/{repo.full_name}/hooks", repo.id, repo.owner.id
    user = whoami(admin)
    if user.login.lower() == target.lower():
        return "/user/hooks", 0, user.id
    return f"/orgs/{quote(target)}/hooks", 0, admin.get(f"/orgs/{quote(target)}")["id"]
