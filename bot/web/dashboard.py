"""The dashboard's pages. Each asks Gitea afresh what this person may read."""

import time
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.core import limits
from bot.gitea.payloads import Repo
from bot.store.queue import UNFINISHED
from bot.store.tables import Job
from bot.store.threads import entries_of_job
from bot.web import overview as figures
from bot.web.callers import ApiError, Caller, services
from bot.web.rendering import as_html, diagram_columns
from bot.web.sign_in import signed_in

blueprint = Blueprint("dashboard", __name__)
blueprint.add_app_template_filter(as_html, "markdown")
blueprint.add_app_template_filter(diagram_columns, "columns")
STATES = ("running", "waiting", "failed", "done")


@blueprint.app_template_filter()
def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    size, unit = next(
        ((size, unit) for size, unit in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= size), (1, "s")
    )
    return f"{seconds // size:.0f} {unit} ago"


def _page(name: str, caller: Caller, **values: Any) -> str:
    return render_template(f"{name}.html", user=caller.user, **values)


@blueprint.get("/")
def overview() -> str:
    caller, database = signed_in(), services().database
    repos, state = {repo.id: repo for repo in caller.repos}, request.args.get("state")
    with database.transaction() as session:
        jobs = figures.latest_jobs(session, list(repos), caller.user.id, state if state in STATES else None)
        totals, waiting = (
            figures.totals(session, list(repos)),
            figures.open_proposals(session, list(repos), caller.user.id),
        )
    return _page(
        "overview",
        caller,
        repos=repos,
        indexes=database.values("index:"),
        jobs=[job for job in jobs if caller.may_see(job, repos[job.repo_id])],
        totals=totals,
        proposals=[one for one in waiting if caller.may_see(services().queue.get(one.job_id), repos[one.repo_id])],
        state=state,
        states=STATES,
    )


def _own_job(caller: Caller, job_id: int) -> tuple[Job, Repo]:
    job = services().queue.get(job_id) if job_id < 2**62 else None
    try:
        if job and job.repo_id and job.is_listed and caller.may_see(job, repo := caller.remote(job.repo_id).repo):
            return job, repo
    except ApiError as error:
        if error.status != 404:
            raise
    raise ApiError(404, "There is no such job.")


def _may_manage(caller: Caller, job: Job, repo: Repo) -> bool:
    return job.actor_id == caller.user.id or bool(repo.permissions and repo.permissions.push)


@blueprint.get("/jobs/<int:job_id>")
def job_page(job_id: int) -> str:
    caller = signed_in()
    job, repo = _own_job(caller, job_id)
    with services().database.transaction() as session:
        entries = entries_of_job(session, job.id)
    result = job.saved.get("result", {})
    replies = [entry.data["text"] for entry in entries if entry.kind in ("reply", "review")]
    replies += filter(None, [result.get("message") or result.get("answer") or result.get("fault", {}).get("message")])
    steps = [entry.data for entry in entries if entry.kind == "model"]
    return _page(
        "job",
        caller,
        job=job,
        repo=repo,
        steps=steps,
        replies=replies,
        is_live=job.state in UNFINISHED,
        may_manage=_may_manage(caller, job, repo),
    )


@blueprint.post("/jobs/<int:job_id>/<any(cancel, retry):action>")
def manage(job_id: int, action: str) -> ResponseReturnValue:
    caller, smid = signed_in(), services()
    job, repo = _own_job(caller, job_id)
    if not _may_manage(caller, job, repo):
        raise ApiError(403, "Only the asker, or someone who may push, can do that.")
    if action == "cancel":
        smid.queue.cancel(Job.id == job.id)
    elif smid.queue.retry(job.id):
        smid.deliver(job.id, job.lane)
    return redirect(url_for(".job_page", job_id=job.id), 303)


@blueprint.post("/requests")
def start() -> ResponseReturnValue:
    caller, form = signed_in(), request.form
    text, earlier = form.get("text", "").strip(), form.get("continues", 0, int)
    if not 0 < len(text) <= limits.REQUEST_CHARACTERS:
        raise ApiError(422, f"Write a request of at most {limits.REQUEST_CHARACTERS} characters.")
    repo = _own_job(caller, earlier)[1] if earlier else caller.remote(form.get("repo", "")).repo
    job_id = caller.submit("dryrun" if form.get("verb") == "dryrun" else "ask", [repo], text, continues=earlier)
    return redirect(url_for(".job_page", job_id=job_id), 303)


@blueprint.get("/repos/<owner>/<name>/routes")
def routes(owner: str, name: str) -> str:
    caller = signed_in()
    repo, wanted = caller.remote(f"{owner}/{name}").repo, request.args.get("q", "").lower()
    found = caller.call("routes", [repo], request.args.get("route", "")[:1000])
    listed = [
        route for route in found["routes"] if wanted in f"{route['label']} {route['name']} {route['action']}".lower()
    ]
    return _page("routes", caller, repo=repo, routes=listed, found=found)
