"""Signing in with Gitea. The person's token lives only in their own cookie, encrypted."""

import hashlib
import hmac
import secrets
import time
from typing import Any
from urllib.parse import urlsplit

from authlib.integrations.base_client import OAuthError
from authlib.integrations.flask_client import OAuth
from cryptography.fernet import Fernet, InvalidToken
from flask import Blueprint, Flask, abort, current_app, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from requests import RequestException

from bot.core import limits
from bot.web.callers import ApiError, Caller, limit, services

blueprint = Blueprint("sign_in", __name__)
# A token for `openid profile` alone could write as the user.
SCOPES = "read:user read:repository read:issue"
SESSION_SECONDS = 3600  # as long as Gitea's token lasts
_SIGNED_OUT = "signed out:"


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or services().database.value("sign-in").get("url", "").startswith("https:")


def prepare(app: Flask) -> None:
    database = app.extensions["smid"].database
    database.set_value("cookie key", {"key": Fernet.generate_key().decode()}, only_if_new=True)
    app.secret_key = database.value("cookie key")["key"]
    app.config.update(SESSION_COOKIE_NAME="smid", SESSION_COOKIE_SAMESITE="Lax")
    app.session_interface = _Cookies()
    app.jinja_env.globals["csrf_token"] = lambda: session.setdefault("csrf", secrets.token_urlsafe(24))
    app.register_blueprint(blueprint)


def _cipher() -> Fernet:
    return Fernet(str(current_app.secret_key))


def _gitea() -> tuple[Any, str]:
    """The OAuth client, and the address that Gitea sends people back to."""
    limit(limits.SIGN_INS_PER_ADDRESS, "sign-in", request.remote_addr)
    smid = services()
    known = smid.database.value("sign-in")
    if not known:
        raise ApiError(501, "Signing in is not set up yet. Run `smid connect OWNER --url URL --dashboard`.")
    client = OAuth(current_app).register(
        "gitea",
        client_id=known["client_id"],
        client_secret=known["client_secret"],
        authorize_url=f"{known['gitea']}/login/oauth/authorize",
        access_token_url=f"{smid.settings.gitea_url}/login/oauth/access_token",
        client_kwargs={"scope": SCOPES, "code_challenge_method": "S256", "default_timeout": 10},
    )
    return client, f"{known['url']}/signed-in"


def _check_form() -> None:
    sent, expected = request.form.get("csrf", ""), session.get("csrf", "?")
    if request.method == "POST" and not hmac.compare_digest(sent.encode(), expected.encode()):
        raise ApiError(403, "This form has expired. Go back, reload the page and try again.")


def _ending_of_session() -> str:
    """The name under which a sign-out is remembered, since a copy of the cookie would else go on working."""
    return _SIGNED_OUT + hashlib.sha256(session.get("token", "").encode()).hexdigest()


def signed_in() -> Caller:
    """The caller, or else the page to sign in on. A form must also carry its session's CSRF token."""
    _check_form()
    if services().database.value(_ending_of_session()):
        session.clear()
    try:
        return Caller(_cipher().decrypt_at_time(session.get("token", ""), SESSION_SECONDS, int(time.time())).decode())
    except (InvalidToken, ApiError) as error:
        if getattr(error, "status", 401) != 401:
            raise
    abort(current_app.make_response((render_template("welcome.html"), 200 if request.path == "/" else 401)))
    return None


@blueprint.get("/sign-in")
def start() -> ResponseReturnValue:
    client, back = _gitea()
    if urlsplit(back).netloc != request.host and not request.args:
        return redirect(
            back.replace("/signed-in", "/sign-in?here")
        )  # the cookie must be set where Gitea will return to
    return client.authorize_redirect(back)  # type: ignore[no-any-return]


@blueprint.get("/signed-in")
def finish() -> ResponseReturnValue:
    try:
        token = _gitea()[0].authorize_access_token()["access_token"]
    except OAuthError, RequestException, KeyError:
        raise ApiError(400, "Signing in with Gitea did not succeed. Try again.") from None
    session.clear()
    session["token"] = _cipher().encrypt(token.encode()).decode()
    return redirect(url_for("dashboard.overview"))


@blueprint.post("/sign-out")
def leave() -> ResponseReturnValue:
    """This does not ask Gitea, so that it also works while Gitea is away."""
    _check_form()
    if "token" in session:
        services().database.forget_values(_SIGNED_OUT, older_than=SESSION_SECONDS)
        services().database.set_value(_ending_of_session(), {"is_ended": True})
    session.clear()
    return redirect(url_for("dashboard.overview"))
