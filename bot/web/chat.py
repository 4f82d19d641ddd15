"""Chat: the model with a repository's passages added, or Smid's own answer if there is no model. It never writes."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue

from bot.core import limits
from bot.dialogue.workshop import model_of
from bot.gitea.client import Json
from bot.web import shapes
from bot.web.callers import ApiError, Caller, body_as, services, slow_call

blueprint = Blueprint("chat", __name__)
# Only what shapes the reply is passed on: a server's own options may load other models or files.
_PASSED_ON = (
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "temperature",
    "top_p",
    "max_tokens",
    "max_completion_tokens",
    "stop",
    "seed",
    "response_format",
    "stream_options",
)


@blueprint.get("/v1/models")
def models() -> Json:
    listed = [
        {"id": repo.full_name, "object": "model", "created": 0, "owned_by": repo.owner.login}
        for repo in Caller.of_request().repos
    ]
    return {"object": "list", "data": listed}


@blueprint.post("/chat")
def chat() -> Json:
    caller, asked = Caller.of_request(), body_as(shapes.ChatRequest)
    found = _context(caller, asked.repo, "repo", asked.messages)
    if services().settings.llm_base_url:
        with slow_call():
            reply = _forward(found, asked.messages, {}).to_dict()
        found["answer"] = "".join(choice["message"].get("content") or "" for choice in reply.get("choices", [])[:1])
    return {name: found[name] for name in ("answer", "sources", "repo")}


@blueprint.post("/v1/chat/completions")
def completions() -> ResponseReturnValue:
    caller, asked, whole = Caller.of_request(), body_as(shapes.CompletionRequest), body_as(dict[str, Any])
    found = _context(caller, asked.model, "model", asked.messages)
    if not services().settings.llm_base_url:
        return _without_model(asked, found["answer"])
    options = {name: whole[name] for name in _PASSED_ON if whole.get(name) is not None}
    with ExitStack() as held:
        held.enter_context(slow_call())
        reply = _forward(found, asked.messages, options, stream=bool(asked.stream))
        if not asked.stream:
            return reply.to_dict() | {"model": asked.model}  # type: ignore[no-any-return]
        held.callback(reply.close)
        response = _events(_relayed(reply, asked.model))
        response.call_on_close(held.pop_all().close)
        return response


def _text_of(message: Json) -> str:
    content = message.get("content")
    parts = [part.get("text") for part in content if isinstance(part, dict)] if isinstance(content, list) else [content]
    return "\n".join(part for part in parts if isinstance(part, str))


def _context(caller: Caller, name: str | None, field: str, messages: list[Json]) -> Json:
    from bot.retrieval.answers import with_thread

    repos = caller.searchable(name, field)
    caller.may_use_models(repos)
    said = [text for message in messages if message.get("role") == "user" and (text := _text_of(message).strip())]
    if not said:
        raise ApiError(422, "There is no message from the user.", "messages")
    return caller.call("context", repos, with_thread(said[-1], "".join(said[-2:-1]))[: limits.REQUEST_CHARACTERS])


def _forward(found: Json, messages: list[Json], options: Json, stream: bool = False) -> Any:
    import openai

    from bot.agent.prompting import prompt

    # One system message, first: several chat templates accept nothing else.
    own = [_text_of(message) for message in messages if message.get("role") == "system"]
    system = "\n\n".join([*own, prompt("chat", "en", repository=found["repo"], context=found["context"])])
    sent = [
        {"role": "system", "content": system},
        *(message for message in messages if message.get("role") != "system"),
    ]
    model = model_of(services().settings)
    try:
        return model.client.chat.completions.create(model=model.name, messages=sent, stream=stream, extra_body=options)  # type: ignore[arg-type]
    except openai.BadRequestError as error:
        raise ApiError(422, f"The model refuses this: {error.message[:300]}", "messages") from None
    except openai.OpenAIError as error:
        raise ApiError(502, f"The model cannot be used ({type(error).__name__}).") from None


def _relayed(stream: Any, name: str) -> Iterator[Json]:
    try:
        yield from (chunk.to_dict() | {"model": name} for chunk in stream)
    except Exception as error:  # the status line has been sent, so the fault can only travel as an event
        yield {"error": {"message": f"The model stopped ({type(error).__name__}).", "field": None}}


def _events(chunks: Iterator[Json]) -> Response:
    def lines() -> Iterator[str]:
        yield from (f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        yield "data: [DONE]\n\n"

    return Response(lines(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def _without_model(asked: shapes.CompletionRequest, answer: str) -> ResponseReturnValue:
    base = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": asked.model}
    message = {"role": "assistant", "content": answer}
    if not asked.stream:
        return base | {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        }
    deltas: list[tuple[Json, str | None]] = [(message, None), ({}, "stop")]
    return _events(
        base | {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        for delta, reason in deltas
    )
