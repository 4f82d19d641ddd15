"""Pictures, PDFs and speech."""

import base64

from flask import Blueprint, Response, request

from bot.core import limits
from bot.gitea.client import Json
from bot.web import shapes
from bot.web.callers import ApiError, Caller, body_as

blueprint = Blueprint("media", __name__)


def _caller() -> Caller:
    caller = Caller.of_request()
    caller.may_use_models(caller.repos)
    return caller


@blueprint.post("/tools/<any(ocr, pdf, stt):verb>")
@blueprint.post("/v1/audio/transcriptions")
def recognise(verb: str = "stt") -> Json:
    caller = _caller()
    request.max_content_length = limits.ATTACHMENT_BYTES
    if "file" not in request.files:
        raise ApiError(422, "Send the file as the multipart field `file`.", "file")
    return caller.call(verb, [], content=request.files["file"].read())


@blueprint.post("/tools/tts")
@blueprint.post("/v1/audio/speech")
def speak() -> Response:
    caller = _caller()
    text = body_as(shapes.SpeechRequest).input if request.path.startswith("/v1/") else body_as(shapes.SpeakRequest).text
    return Response(base64.b64decode(caller.call("tts", [], text)["audio"]), mimetype="audio/wav")
