"""`smid doctor`: each check says what is so, and a failing one how to mend it."""

import ipaddress
import re
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import quote, urlsplit

from sqlalchemy import select

from bot.agent.sandbox import why_no_sandbox
from bot.core.errors import SmidError
from bot.core.notes import RefusedError
from bot.dialogue.workshop import model_of
from bot.flows.checkout import Checkout
from bot.flows.connections import connected, hooks_for
from bot.flows.services import Services
from bot.gitea.client import Gitea, GiteaError, Json
from bot.gitea.payloads import Repo
from bot.gitea.remote import Remote, visible_repos
from bot.messages.voice import Voice
from bot.store.queue import LANES
from bot.store.tables import Hook, Job
from bot.wiring import build_services
from config.settings import Settings
from workers.broker import Broker

OK, NOTE, FAULT = "ok  ", "note", "FAIL"
Report = Iterator[tuple[str, str]]
MOST_REPOSITORIES = 50
DELIVERY_SECONDS = 8
_NEEDED_EVENTS = (
    "issues",
    "issue_assign",
    "issue_comment",
    "pull_request",
    "pull_request_comment",
    "pull_request_sync",
    "push",
)


def examine(settings: Settings, admin_token: str) -> bool:
    services = build_services(settings)
    admin = services.gitea.as_user(admin_token.strip()) if admin_token else services.gitea
    levels = _print(lambda: _token(services))
    if FAULT not in levels:
        levels += _print(lambda: _repositories(services, admin))
        levels += _print(lambda: _sign_in(services))
    for check in (_workers, _broker, _embeddings, _typo_search, _model, _sandbox):
        levels += _print(lambda check=check: check(services))  # type: ignore[misc]
    return FAULT not in levels


def _print(check: Callable[[], Report]) -> list[str]:
    levels = []
    try:
        for level, said in check():
            print(f"{level}  {said}", flush=True)
            levels.append(level)
    except SmidError as error:
        print(f"{FAULT}  {error}")
        levels.append(FAULT)
    return levels


def _token(services: Services) -> Report:
    try:
        yield (
            OK,
            f"Gitea {services.gitea.get('/version')['version']} knows the token as {services.bot.login}, "
            f"so people write @{services.bot.login}.",
        )
    except GiteaError as error:
        advice = {
            401: "Gitea does not accept GITEA_TOKEN; make a new one as the bot's user.",
            403: "GITEA_TOKEN lacks the scope read:user, or its user must first change their password.",
        }
        otherwise = "GITEA_URL is not the address of a Gitea; it must include any sub-path."
        yield FAULT, f"{advice.get(error.status, otherwise)} ({error})"


def _repositories(services: Services, admin: Gitea) -> Report:
    with services.database.transaction() as session:
        hooks = list(session.scalars(select(Hook)))
    try:
        visible = list(islice(visible_repos(services.gitea), 5000))
    except GiteaError:
        yield (
            FAULT,
            "GITEA_TOKEN lacks the scope write:repository. It needs write:repository, write:issue and read:user.",
        )
        return
    meant = connected(services, visible)
    if not meant:
        yield (
            FAULT,
            f"{services.bot.login} has access to no repository. Add it as a collaborator, or to a team, "
            "with write access.",
        )
        return
    yield from _scopes(services, meant[0])
    for repo in meant[:MOST_REPOSITORIES]:
        yield from _repository(services, repo)
        if not repo.archived:
            yield from _signing(services, admin, repo)
            yield _webhook(services, admin, repo, hooks_for(repo, hooks))


def _scopes(services: Services, repo: Repo) -> Report:
    """A token cannot read its own scopes, but Gitea checks them before it finds these calls pointless."""
    for scope, path in (("write:issue", "issues/0/comments"), ("write:repository", "pulls/0/reviews")):
        try:
            services.gitea.post(f"/repos/{repo.full_name}/{path}")
        except GiteaError as error:
            yield (
                (FAULT, f"GITEA_TOKEN lacks the scope {scope}; make a new token with it.")
                if "scope" in str(error)
                else (OK, f"The token has {scope}.")
            )


def _repository(services: Services, repo: Repo) -> Report:
    name = repo.full_name
    if repo.archived or repo.empty:
        yield NOTE, f"{name} is {'archived' if repo.archived else 'empty'}."
        return
    checkout = Checkout(services, Remote(services.gitea, repo))
    try:
        checkout.head(checkout.base_branch)
        obstacle = checkout.push_obstacle()
    except RefusedError as refusal:
        yield FAULT, f"{name}: {Voice('en').say(refusal.reasons[0])}"
        return
    if obstacle:
        yield FAULT if obstacle.key == "cannot_push_rights" else NOTE, f"{name}: {Voice('en').say(obstacle)}"
    else:
        yield OK, f"{name}: the bot can fetch {checkout.base_branch} and push."
    try:
        services.gitea.get(f"/repos/{name}/issues", limit=1, type="issues")
    except GiteaError as error:
        if "scope" not in str(error):
            yield (
                FAULT,
                f"{name}: the bot cannot read issues. Switch them on, and give its team write access to issues.",
            )
    for fault in services.database.value(f"index:{repo.id}").get("faults", []):
        yield NOTE, f"{name}: its index was left incomplete. {fault}"


def _signing(services: Services, admin: Gitea, repo: Repo) -> Report:
    if services.settings.git_signing_key or repo.empty:
        return
    mend = "Set GIT_SIGNING_KEY to an SSH key that is verified on the bot's account."
    try:
        rules = admin.get(f"/repos/{repo.full_name}/branch_protections") or []
    except GiteaError:  # only an admin may read the rules
        with suppress(GiteaError):
            branch = services.gitea.get(f"/repos/{repo.full_name}/branches/{quote(repo.default_branch)}")
            if branch["protected"] and branch["commit"]["verification"]["verified"]:
                yield (
                    NOTE,
                    f"{repo.full_name} may require signed commits; GITEA_ADMIN_TOKEN lets me check. If so: {mend}",
                )
        return
    if any(rule["require_signed_commits"] for rule in rules):
        yield FAULT, f"{repo.full_name} requires signed commits. {mend}"


def _sign_in(services: Services) -> Report:
    """Forgejo and Gitea before 1.23 ignore the scopes that the dashboard asks for."""
    version = services.gitea.get("/version")["version"]
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if services.database.value("sign-in") and ("+gitea" in version or numbers < (1, 23)):
        yield (
            NOTE,
            "On this server a visitor's sign-in gives the dashboard a token that could write, though it only reads. "
            "Upgrade Gitea to 1.23, or set ENABLE_ADDITIONAL_GRANT_SCOPES under [oauth2] in Forgejo.",
        )


def _last_delivery(services: Services, repo: Repo) -> float:
    recent = services.queue.newest(Job.repo_id == repo.id, Job.kind != "call", most=20)
    return max((job.created_at for job in recent if job.payload.get("is_signed", True)), default=0)


def _webhook(services: Services, admin: Gitea, repo: Repo, own: list[Hook]) -> tuple[str, str]:
    name, path = repo.full_name, f"/repos/{repo.full_name}/hooks"
    mend = f"Run `smid connect {name} --url URL`."
    try:
        listed = [hook for hook in admin.pages(path) if urlsplit(hook["config"]["url"]).path.endswith("/webhook")]
    except GiteaError:
        listed = None
    if listed:
        return _try_hook(
            services,
            admin,
            repo,
            next((hook for hook in listed if str(hook["id"]) in {one.name for one in own}), listed[0]),
            mend,
        )
    if listed is not None:
        own = [hook for hook in own if not hook.repo_id]
    if last := _last_delivery(services, repo) if own or listed is None else 0:
        return OK, f"{name}: Gitea last reached the bot {(time.time() - last) / 60:.0f} minutes ago."
    if own:
        how = "Comment on an issue" + (", or set GITEA_ADMIN_TOKEN," if own[0].repo_id else "")
        return (
            NOTE,
            f"{name}: the webhook is installed but nothing has come yet. {how} and check again. "
            "If nothing comes, see ALLOWED_HOST_LIST in Gitea's app.ini.",
        )
    return (
        FAULT if not services.settings.gitea_webhook_secret or listed is not None else NOTE,
        f"{name} has no webhook that Smid knows of. {mend}",
    )


def _try_hook(services: Services, admin: Gitea, repo: Repo, hook: Json, mend: str) -> tuple[str, str]:
    name, url = repo.full_name, hook["config"]["url"]
    if missing := [event for event in _NEEDED_EVENTS if event not in hook["events"]]:
        return FAULT, f"{name}: the webhook does not send {', '.join(missing)}. {mend}"
    if not hook["active"] or hook["config"]["content_type"] != "json":
        return FAULT, f"{name}: the webhook is {'not of type JSON' if hook['active'] else 'not active'}. {mend}"
    if repo.empty:
        return NOTE, f"{name}: the webhook can be tried once there is a commit."
    started = time.time()
    admin.post(f"/repos/{name}/hooks/{hook['id']}/tests")
    while time.time() < started + DELIVERY_SECONDS:
        time.sleep(0.1)
        if _last_delivery(services, repo) >= started:
            return OK, f"{name}: Gitea reaches the bot at {url}."
        if services.database.value("refused webhook").get("at", 0) >= started:
            return FAULT, f"{name}: Gitea reaches the bot, but with a secret that it does not know. {mend}"
    return FAULT, f"{name}: a test event did not arrive at {url}. {_why_unreached(url)}"


def _why_unreached(url: str) -> str:
    parts = urlsplit(url)
    try:
        with socket.create_connection(
            (parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)), timeout=3
        ) as connection:
            address = ipaddress.ip_address(connection.getpeername()[0])
    except OSError:
        return (
            "Nothing answers there from this machine either: start `smid serve` (with --host 0.0.0.0 for other "
            "machines), or connect with the right --url."
        )
    value = "loopback" if address.is_loopback else "private" if address.is_private else parts.hostname
    return (
        f"The bot answers there, so Gitea probably blocks it: set ALLOWED_HOST_LIST = {value} under [webhook] in "
        "its app.ini and restart it. Also check that `smid serve` uses this same database."
    )


def _workers(services: Services) -> Report:
    workers, failed = (
        services.live_workers(),
        sum(count for (_, state), count in services.queue.counts().items() if state == "failed"),
    )
    start = "smid worker" if services.settings.redis_url else "smid serve"
    yield (
        (OK, f"Workers running: {len(workers)}.")
        if workers
        else (FAULT, f"No worker is running. Start `{start}` with these same settings.")
    )
    if workers and (unserved := LANES.keys() - {lane for worker in workers.values() for lane in worker.lanes}):
        yield FAULT, f"No worker serves {', '.join(sorted(unserved))}. Start `smid worker --lanes` with those."
    if failed:
        yield NOTE, f"Jobs that failed: {failed}. `smid jobs` lists them."
    if (free := shutil.disk_usage(services.settings.smid_data_dir).free) < 1024**3:
        yield FAULT, f"Only {free // 1024**2} MB is free in {services.settings.smid_data_dir}."


def _broker(services: Services) -> Report:
    if services.settings.redis_url:
        from kombu.exceptions import OperationalError

        try:
            with Broker(services.settings).app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except (OperationalError, ValueError) as error:
            yield FAULT, f"Redis does not answer at REDIS_URL: {error}"
        else:
            yield OK, "Redis answers."


def _embeddings(services: Services) -> Report:
    if services.settings.rag_emb_weight:
        embedder = services.libraries.embedder()
        try:
            embedder.prepare()
            embedder.embed(["test"])
        except SmidError as error:
            yield (
                NOTE,
                f"{error} Smid answers without it, a little less well. "
                "Check RAG_EMB_MODEL and access to huggingface.co.",
            )
        else:
            yield OK, f"The embedding model {embedder.name} works."


def _typo_search(services: Services) -> Report:
    if typos := services.libraries.typos("doctor"):
        typos.check()
        yield OK, "Meilisearch answers."


def _model(services: Services) -> Report:
    if not services.settings.llm_base_url:
        yield NOTE, "No language model is set (LLM_BASE_URL), so Smid makes exact changes only."
        return
    from bot.llm.trial import try_out

    model = model_of(services.settings)
    try:
        trial = try_out(model)
    except SmidError as error:
        yield FAULT, f"{error} Check LLM_BASE_URL (it usually ends in /v1), LLM_MODEL and LLM_API_KEY."
        return
    yield OK, f"The model {model.name} answers, and read a full window in {trial.seconds:.1f} s."
    if not trial.calls_tools:
        yield NOTE, "The model makes no native tool call, so Smid asks it for JSON."
    if model.window < services.settings.llm_context_tokens:
        yield (
            FAULT,
            f"The server gives the model a window of about {model.window} tokens, and LLM_CONTEXT_TOKENS says "
            f"{services.settings.llm_context_tokens}. Raise the server's (OLLAMA_CONTEXT_LENGTH) or lower that.",
        )


def _sandbox(services: Services) -> Report:
    if services.settings.agent_access_mode == "full":
        cause = why_no_sandbox()
        yield (
            (FAULT, f"AGENT_ACCESS_MODE is full, but no sandbox can be made, so no command will run: {cause}")
            if cause
            else (OK, "The sandbox works.")
        )
