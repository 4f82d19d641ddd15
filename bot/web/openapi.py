"""The OpenAPI document. A chat model gets the operations that have an id as its tools.

`/agent/apply` is left out altogether: a model that could call it could type the phrase itself.
"""

from functools import cache
from typing import NamedTuple

import msgspec
from flask import Blueprint

from bot.gitea.client import Json
from bot.web import shapes

blueprint = Blueprint("openapi", __name__)
_ERRORS = ("400", "401", "403", "404", "413", "422", "429", "501", "502", "503", "504")
_UPLOAD = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}, "required": ["file"]}


class Endpoint(NamedTuple):
    summary: str
    takes: type | None  # None: a file
    gives: type | str  # a shape, or the media types
    tool: str = ""


_ENDPOINTS = {
    "/agent/dryrun": Endpoint(
        "Show the diff for a change to a repository. Nothing is written.",
        shapes.DryRunRequest,
        shapes.DryRun,
        "dry_run",
    ),
    "/qa/ask": Endpoint(
        "Answer a question about a repository's code, with sources.", shapes.AskRequest, shapes.Answer, "ask"
    ),
    "/tools/retrieve": Endpoint(
        "Find the files that fit a query, in one repository or in all.",
        shapes.RetrieveRequest,
        shapes.Files,
        "retrieve",
    ),
    "/chat": Endpoint("Chat with a repository's passages added.", shapes.ChatRequest, shapes.Answer),
    "/v1/chat/completions": Endpoint(
        "The same, as OpenAI's API; the model's name is a repository.",
        shapes.CompletionRequest,
        "application/json text/event-stream",
    ),
    "/tools/ocr": Endpoint("Read a picture's text.", None, shapes.Recognised),
    "/tools/pdf": Endpoint("Read a PDF's text and tables.", None, shapes.Recognised),
    "/tools/stt": Endpoint("Transcribe a recording.", None, shapes.Recognised),
    "/v1/audio/transcriptions": Endpoint("The same, as OpenAI's API.", None, shapes.Recognised),
    "/tools/tts": Endpoint("Speak a text.", shapes.SpeakRequest, "audio/wav"),
    "/v1/audio/speech": Endpoint("The same, as OpenAI's API.", shapes.SpeechRequest, "audio/wav"),
}


def _json(shape: type) -> Json:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{shape.__name__}"}}}


def _responses(gives: type | str) -> Json:
    content = {kind: {} for kind in gives.split()} if isinstance(gives, str) else _json(gives)
    return {"200": {"description": "The result", "content": content}} | {
        code: {"$ref": "#/components/responses/Error"} for code in _ERRORS
    }


@blueprint.get("/openapi.json")
@cache
def document() -> Json:
    used = [shape for endpoint in _ENDPOINTS.values() for shape in endpoint[1:3] if isinstance(shape, type)]
    _, schemas = msgspec.json.schema_components([*used, shapes.Error], ref_template="#/components/schemas/{name}")
    paths: Json = {
        "/v1/models": {
            "get": {"summary": "The repositories that you can chat with.", "responses": _responses("application/json")}
        }
    }
    for path, (summary, takes, gives, tool) in _ENDPOINTS.items():
        body = {"required": True, "content": _json(takes) if takes else {"multipart/form-data": {"schema": _UPLOAD}}}
        paths[path] = {
            "post": {"summary": summary, "requestBody": body, "responses": _responses(gives)}
            | ({"operationId": tool} if tool else {})
        }
    components = {
        "schemas": schemas,
        "responses": {"Error": {"description": "What is wrong, and with which field", "content": _json(shapes.Error)}},
        "securitySchemes": {"gitea": {"type": "http", "scheme": "bearer", "description": "Your own Gitea token"}},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Smid", "version": "1"},
        "security": [{"gitea": []}],
        "paths": paths,
        "components": components,
    }
