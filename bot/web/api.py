"""Dry runs, applying them, questions and retrieval."""

from typing import cast

import msgspec
from flask import Blueprint

from bot.core.comments import read_comment
from bot.core.language import Language
from bot.core.notes import RefusedError
from bot.flows.applying import Applier, StaleError, applied_text
from bot.flows.calls import Call, thread_of
from bot.flows.checkout import Checkout
from bot.flows.connections import connected
from bot.gitea.client import GiteaError, Json
from bot.gitea.remote import Remote
from bot.messages.voice import Voice
from bot.proposals import records
from bot.proposals.approval import offer_of, why_not_open
from bot.proposals.states import State
from bot.store.tables import Proposal
from bot.web import shapes
from bot.web.callers import ApiError, Caller, body_as, services, slow_call

blueprint = Blueprint("api", __name__)


@blueprint.post("/agent/dryrun")
def dry_run() -> Json:
    caller, asked = Caller.of_request(), body_as(shapes.DryRunRequest)
    return caller.call("dryrun", caller.searchable(asked.repo), asked.user_goal)


@blueprint.post("/qa/ask")
def ask() -> Json:
    caller, asked = Caller.of_request(), body_as(shapes.AskRequest)
    return caller.call("ask", caller.searchable(asked.repo), asked.question)


@blueprint.post("/tools/retrieve")
def retrieve() -> Json:
    caller, asked = Caller.of_request(), body_as(shapes.RetrieveRequest)
    return caller.call("retrieve", caller.searchable(asked.repo), asked.query, most=asked.k)


@blueprint.post("/agent/apply")
def apply() -> Json:
    """Runs here and not in a worker: the caller's token pushes, and must never be stored."""
    caller, asked, smid = Caller.of_request(), body_as(shapes.ApplyRequest), services()
    remote = caller.remote(asked.repo)
    try:
        served = connected(smid, [Remote.by_id(smid.gitea, remote.repo.id).repo])
    except GiteaError:
        served = []
    if not served:
        raise ApiError(404, "There is no such repository.", "repo")
    checkout = Checkout(smid, Remote(smid.gitea, served[0]))
    if not (remote.repo.permissions and remote.repo.permissions.push):
        raise ApiError(403, "You may not push to this repository.", "repo")
    confirmation = read_comment(asked.confirm, smid.bot.login)
    if not confirmation.approves:
        raise ApiError(422, 'Confirm with exactly "Akkoord apply".', "confirm")
    try:
        with slow_call():
            if obstacle := checkout.push_obstacle(by_bot=False):
                raise ApiError(403, Voice("en").say(obstacle), "repo")
            return _apply(caller, remote, checkout, _chosen(caller, remote, asked.proposal_id or confirmation.number))
    except RefusedError as refusal:
        is_forbidden = refusal.reasons[0].key in ("push_rejected", "push_needs_signature")
        raise ApiError(
            403 if is_forbidden else 409,
            Voice("en").say(refusal.reasons[0]),
            "Authorization" if is_forbidden else "proposal_id",
        ) from None
    except StaleError as stale:
        raise ApiError(
            409, f"{', '.join(stale.paths[:5])} changed since the dry run. Make a new dry run.", "proposal_id"
        ) from None


def _chosen(caller: Caller, remote: Remote, proposal_id: int | None) -> Proposal:
    with services().database.transaction() as session:
        own = [
            one
            for one in records.of_thread(session, remote.repo.id, thread_of(caller.user))
            if proposal_id in (None, one.id)
        ]
    if not own:
        raise ApiError(404 if proposal_id else 409, "You have no such dry run in this repository.", "proposal_id")
    if own[-1].state not in (State.OPEN, State.APPLYING):  # one that a stopped process left half done is finished now
        raise RefusedError(why_not_open(offer_of(own[-1])._replace(number=own[-1].id)))
    return own[-1]


def _apply(caller: Caller, remote: Remote, checkout: Checkout, proposal: Proposal) -> Json:
    queue = services().queue
    job = queue.start(
        "call",
        msgspec.to_builtins(Call("apply", caller.user, proposal.title)),
        repo_id=remote.repo.id,
        actor_id=caller.user.id,
    )
    try:
        with queue.holding(job):
            applied = Applier(services(), job, remote, checkout, proposal).run(caller.user)
    except GiteaError as error:
        raise ApiError(403, str(error), "Authorization") from None
    finally:
        queue.change(job, state="done")
    message = applied_text(Voice(cast(Language, proposal.language)), proposal, applied)
    return {
        "proposal_id": proposal.id,
        "branch": applied.branch,
        "commit": applied.commit,
        "number": applied.pull.number,
        "url": applied.pull.html_url,
        "message": message,
    }
