"""The receiver: verify, store, answer."""

import logging
import time

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from prometheus_client import Histogram
from sqlalchemy import select

from bot.flows.intake import submit
from bot.flows.services import Services
from bot.gitea.events import is_signed_by, origin_of, read_event
from bot.store.tables import Hook
from bot.web.callers import ApiError, is_within, services

log = logging.getLogger(__name__)
blueprint = Blueprint("webhook", __name__)
_SECONDS = Histogram("smid_webhook_seconds", "The time to accept or refuse a webhook")


@blueprint.post("/webhook")
@_SECONDS.time()
def receive() -> ResponseReturnValue:
    smid, body, headers = services(), request.get_data(), request.headers
    if not _is_genuine(smid, body, headers.get("X-Gitea-Signature", "").lower()):
        if is_within("1/second", "refused webhooks"):  # anyone can cause this, so it must not fill the log or the disk
            log.warning("A webhook with a wrong signature was refused")
            smid.database.set_value("refused webhook", {"at": time.time()})
        raise ApiError(401, "The signature is wrong.", "X-Gitea-Signature")
    try:
        event = read_event(
            headers.get("X-Gitea-Event-Type") or headers.get("X-Gitea-Event", ""),
            body,
            headers.get("X-Gitea-Delivery", ""),
        )
    except ValueError as error:
        raise ApiError(400, f"The payload is malformed: {error}") from None
    job = submit(smid, event) if event else None
    return {"job": job}, 202


def _is_genuine(smid: Services, body: bytes, signature: str) -> bool:
    if is_signed_by(smid.settings.gitea_webhook_secret.get_secret_value(), body, signature):
        return True
    repo = origin_of(body) if signature else None
    if repo is None or not (0 < repo.id < 2**62 and 0 < repo.owner.id < 2**62):
        return False
    covering = select(Hook.secret).where(
        (Hook.repo_id == repo.id) | ((Hook.repo_id == 0) & (Hook.owner_id == repo.owner.id))
    )
    with smid.database.transaction() as session:
        return any(is_signed_by(secret, body, signature) for secret in session.connection().scalars(covering))
