"""Calling the model, and knowing when its reply cannot be used."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import openai

from bot.core.errors import SmidError
from bot.core.secrets import masked
from bot.core.tokens import count_tokens

Json = dict[str, Any]
TIMEOUT_SECONDS = 600  # a local model on a small server is slow
RETRIES = 2  # the client waits as long as Retry-After says, and backs off otherwise
_REASONING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A.*?</think>", re.DOTALL | re.IGNORECASE)
_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|too many tokens|prompt is too long", re.IGNORECASE)


class ModelError(SmidError):
    """The model cannot be used now."""


class PromptTooLongError(Exception):
    """The server refused the prompt, or silently read only part of it. `Model.window` has been lowered."""


class ToolsRefusedError(Exception):
    """The server has no native tool calls for this model."""


class ToolCall(NamedTuple):
    name: str
    arguments: Any


class Completion(NamedTuple):
    text: str
    calls: list[ToolCall]
    is_cut_off: bool


def size_of(messages: list[Json], tools: list[Json] | None = None) -> int:
    return count_tokens(json.dumps(tools or "", separators=(",", ":"))) + sum(
        count_tokens(f"{m.get('content')}{m.get('tool_calls', '')}") + 4 for m in messages
    )


def json_in(text: str) -> Iterator[Any]:
    """The JSON values in a reply, whatever prose or fences are around them. Nothing after a broken one counts."""
    at = 0
    while opening := re.compile(r"\{\s*\"|\[\s*\{").search(text, at):
        try:
            value, at = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except ValueError, RecursionError:
            yield None
            return
        yield value


class Model:
    """One job's use of a model: it counts what that job spends."""

    def __init__(self, client: openai.OpenAI, name: str, window: int) -> None:
        self.client, self.name, self.window = client, name, window
        self.calls = self.tokens = 0
        self._usual_share = 0.0  # its tokens for each estimated one, in a prompt too short to have been cut
        self._limit_name, self._takes_schema = "max_tokens", True  # Ollama ignores `max_completion_tokens`

    @staticmethod
    def client_for(url: str, key: str) -> openai.OpenAI:
        return openai.OpenAI(
            base_url=url, api_key=key or "none", max_retries=RETRIES, timeout=openai.Timeout(TIMEOUT_SECONDS, connect=5)
        )

    @property
    def reply_tokens(self) -> int:
        return min(self.window // 4, 4000)

    @property
    def prompt_tokens(self) -> int:
        return self.window - self.reply_tokens

    def complete(self, messages: list[Json], tools: list[Json] | None = None, schema: Json | None = None) -> Completion:
        estimate = size_of(messages, tools)
        body = self._send(messages, tools, schema, estimate)
        try:
            choice = body["choices"][0]
            text, native = choice["message"].get("content") or "", choice["message"].get("tool_calls") or []
            calls = [
                ToolCall(str(call["function"]["name"]), _arguments(call["function"].get("arguments")))
                for call in native
            ]
            usage = {
                name: int((body.get("usage") or {}).get(name) or 0) for name in ("prompt_tokens", "completion_tokens")
            }
            text = _REASONING.sub("", text).replace("\0", "").encode(errors="replace").decode().strip()
        except KeyError, IndexError, TypeError, AttributeError, ValueError:
            return Completion("", [], is_cut_off=False)
        self.tokens += (usage["prompt_tokens"] or estimate) + (
            usage["completion_tokens"] or count_tokens(f"{text}{calls}")
        )
        if self._was_cut(usage["prompt_tokens"], size_of(messages)):
            self.window = usage["prompt_tokens"]
            raise PromptTooLongError
        return Completion(text, calls, choice.get("finish_reason") == "length")

    def _was_cut(self, counted: int, estimate: int) -> bool:
        """Whether the server read far less than was sent, or stopped just at a usual size of window."""
        share, usual = counted / estimate, self._usual_share
        self._usual_share = min(share, 1) if 200 < counted < 1000 else usual
        is_at_edge = 0 <= 2 ** round(math.log2(max(counted, 1))) - counted <= 8
        return counted >= 1000 and (share < max(0.5, 0.7 * usual) or (is_at_edge and share < 0.95))

    def _send(self, messages: list[Json], tools: list[Json] | None, schema: Json | None, estimate: int) -> Any:
        request: Json = {
            "model": self.name,
            "messages": list(map(_without_secrets, messages)),
            self._limit_name: self.reply_tokens,
        }
        request |= {"temperature": 0} if self._limit_name == "max_tokens" else {}
        request |= {"tools": tools} if tools else {}
        request |= (
            {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}
            if schema and self._takes_schema
            else {}
        )
        self.calls += 1
        try:
            return json.loads(self.client.chat.completions.with_raw_response.create(**request).text)
        except ValueError:
            return None
        except openai.APIStatusError as error:
            said = error.message
            if error.status_code not in (400, 413, 422, 500, 501):
                raise ModelError(f"The model's server answered {error.status_code}.") from None
            if _TOO_LONG.search(said):
                self.window = min(self.window, estimate) * 3 // 4
                raise PromptTooLongError from None
            if "max_completion_tokens" in said and self._limit_name == "max_tokens":
                self._limit_name = "max_completion_tokens"
            elif tools and re.search(r"(?i)tool|function|jinja|parse", said):
                raise ToolsRefusedError from None
            elif "response_format" in request and error.status_code != 500:
                self._takes_schema = False
            else:
                raise ModelError(f"The model's server answered {error.status_code}.") from None
            return self._send(messages, tools, schema, estimate)
        except openai.OpenAIError as error:
            raise ModelError(f"The model's server cannot be reached ({type(error).__name__}).") from None


def _without_secrets(message: Json) -> Json:
    content = message.get("content")
    return message | {"content": masked(content)} if isinstance(content, str) else message


def _arguments(given: Any) -> Any:
    return next(json_in(given), {} if given.strip() in ("", "{}") else None) if isinstance(given, str) else given or {}
