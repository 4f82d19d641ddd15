"""The Flask application, with the parts that the operator has switched on."""

import logging

from flask import Flask, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from bot.core import limits
from bot.core.errors import UnavailableError
from bot.flows.services import Services
from bot.web import operations, webhook
from bot.web.callers import ApiError
from config.settings import listed

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(services: Services) -> Flask:
    app, parts = Flask(__name__), listed(services.settings.smid_serve)
    app.config["MAX_CONTENT_LENGTH"] = limits.WEBHOOK_BYTES
    app.extensions["smid"] = services
    app.register_blueprint(operations.blueprint)
    if "webhook" in parts:
        app.register_blueprint(webhook.blueprint)
    if "api" in parts:
        from bot.web import api, chat, media, openapi

        for module in (api, chat, media, openapi):
            app.register_blueprint(module.blueprint)
    if "dashboard" in parts:
        from bot.web import dashboard, sign_in

        sign_in.prepare(app)
        app.register_blueprint(dashboard.blueprint)
    app.register_error_handler(Exception, _explain)
    app.after_request(_secure)
    return app


def _secure(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException) and error.response:
        return error
    headers = (
        {name: value for name, value in error.get_headers() if name != "Content-Type"}
        if isinstance(error, HTTPException)
        else {}
    )
    if isinstance(error, HTTPException):
        error = ApiError(
            error.code or 500,
            f"The body is larger than {(request.max_content_length or 0) // 1024**2} MB."
            if error.code == 413
            else str(error.description),
        )
    elif isinstance(error, UnavailableError):
        log.warning("%s", error)
        error = ApiError(503, "A service that Smid needs is out of reach; try again shortly.")
    elif not isinstance(error, ApiError):
        log.exception("A request failed", exc_info=error)
        error = ApiError(500, "Something went wrong; the log has the cause.")
    assert isinstance(error, ApiError)
    if request.blueprint in ("dashboard", "sign_in"):
        return render_template("error.html", status=error.status, message=error.message), error.status
    headers |= {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(error.status, {})
    return jsonify(error={"message": error.message, "field": error.field}), error.status, headers
