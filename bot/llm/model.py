"""Calling the model, and knowing when its reply cannot be used."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import httpx2
import json_repair
import openai

from bot.core.errors import SmidError
from bot.core.secrets import masked
from bot.core.tokens import count_tokens
from bot.llm.stream import Streamed, read_stream

Json = dict[str, Any]
SILENCE_SECONDS = 600  # a local model on a small server takes long to read a prompt
PAUSES = (2, 10, 25, 40)  # in seconds. Rate limits are by the minute, and Retry-After may be absent
LONGEST_PAUSE = 120
REASONING_TOKENS = 16_000
_BUSY = (408, 429, 502, 503, 529)
_ECHOED = ("reasoning_content", "reasoning_details")  # what servers want back with the assistant's message
_REASONING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A.*?</think>", re.DOTALL | re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too many tokens|prompt is too long|input token count", re.IGNORECASE
)


class ModelError(SmidError):
    """The model cannot be used now."""


class PromptTooLongError(Exception):
    """The server refused the prompt, or silently read only part of it. `Model.window` has been lowered."""


class ToolsRefusedError(Exception):
    """The server has no native tool calls for this model."""


class ToolCall(NamedTuple):
    name: str
    arguments: Any
    echo: Json = {}  # noqa: RUF012


class Completion(NamedTuple):
    text: str
    calls: list[ToolCall]
    is_cut_off: bool
    echo: Json = {}  # noqa: RUF012


@dataclass
class Habits:
    """What a server was found to accept of one model. It holds for every job of this process."""

    limit_name: str = "max_tokens"  # Ollama ignores `max_completion_tokens`
    takes_schema: bool = True
    takes_stream_options: bool = True
    reasoning_tokens: int = 0


@cache
def habits_of(url: str, name: str) -> Habits:
    return Habits()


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
        self.is_cancelled: Callable[[], bool] = lambda: False
        self._usual_share = 0.0  # its tokens for each estimated one, in a prompt too short to have been cut
        self._previous = (0, 0)  # the counted and the estimated tokens of the last prompt with tools

    @staticmethod
    def client_for(url: str, key: str) -> openai.OpenAI:
        timeout = openai.Timeout(SILENCE_SECONDS, connect=5)
        return openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0, timeout=timeout)

    @property
    def _habits(self) -> Habits:
        return habits_of(str(self.client.base_url), self.name)

    @property
    def reply_tokens(self) -> int:
        return min(self.window // 4, 4000)

    @property
    def prompt_tokens(self) -> int:
        return self.window - self.reply_tokens

    def complete(self, messages: list[Json], tools: list[Json] | None = None, schema: Json | None = None) -> Completion:
        estimate = size_of(messages, tools)
        try:
            reply = self._send(messages, tools, schema, estimate)
            completion = _completion_of(reply)
            counted, written = (int(reply.usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        except KeyError, IndexError, TypeError, AttributeError, ValueError:
            return Completion("", [], is_cut_off=False)
        self.tokens += (counted or estimate) + (written or count_tokens(f"{completion.text}{completion.calls}"))
        if self._was_cut(counted, size_of(messages)) or (tools and self._has_stopped_growing(counted, estimate)):
            self.window, self._previous = max(counted, self._previous[0]), (0, 0)
            raise PromptTooLongError
        if completion.is_cut_off and not (completion.text or completion.calls or self._habits.reasoning_tokens):
            self._habits.reasoning_tokens = REASONING_TOKENS  # its reasoning used up the reply
            return self.complete(messages, tools, schema)
        return completion

    def _was_cut(self, counted: int, estimate: int) -> bool:
        """Whether the server read far less than was sent, or stopped just at a usual size of window."""
        share, usual = counted / estimate, self._usual_share
        self._usual_share = min(share, 1) if 200 < counted < 1000 else usual
        is_at_edge = 0 <= 2 ** round(math.log2(max(counted, 1))) - counted <= 8
        return counted >= 1000 and (share < max(0.5, 0.7 * usual) or (is_at_edge and share < 0.95))

    def _has_stopped_growing(self, counted: int, estimate: int) -> bool:
        """Ollama drops whole messages from the front, so a much longer prompt then counts hardly more."""
        earlier_count, earlier_estimate = self._previous
        growth = estimate - earlier_estimate
        if earlier_count >= 1000 and counted and growth > 400 and counted - earlier_count < growth / 3:
            return True
        self._previous = counted, estimate
        return False

    def _request(self, messages: list[Json], tools: list[Json] | None, schema: Json | None) -> Json:
        """The least that works. A temperature, for one, is refused by some models and makes others repeat."""
        habits = self._habits
        request: Json = {"model": self.name, "messages": list(map(_without_secrets, messages)), "stream": True}
        request[habits.limit_name] = self.reply_tokens + habits.reasoning_tokens
        if habits.takes_stream_options:
            request["stream_options"] = {"include_usage": True}
        if tools:
            request["tools"] = tools
        if schema and habits.takes_schema:
            request["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        return request

    def _send(self, messages: list[Json], tools: list[Json] | None, schema: Json | None, estimate: int) -> Streamed:
        pauses = iter(PAUSES)
        while True:
            request = self._request(messages, tools, schema)
            self.calls += 1
            try:
                with self.client.chat.completions.with_streaming_response.create(**request) as response:
                    reply = read_stream(self._until_cancelled(response.iter_lines()))
            except openai.APIStatusError as error:
                pause = next(pauses, 0) if error.status_code in _BUSY else 0
                if pause:
                    self._wait(error.response.headers.get("retry-after", ""), pause)
                else:
                    self._learn_from(error, request, estimate)
                continue
            except (openai.APITimeoutError, httpx2.TimeoutException) as error:
                is_unreached = isinstance(error.__cause__, httpx2.ConnectTimeout)
                said = "cannot be reached" if is_unreached else f"was silent for {SILENCE_SECONDS // 60} minutes"
                raise ModelError(f"The model's server {said}.") from None
            except (openai.OpenAIError, httpx2.HTTPError) as error:
                raise ModelError(f"The model's server cannot be reached ({type(error).__name__}).") from None
            if reply.error:
                raise ModelError(f"The model's server failed: {_quoted(reply.error)}")
            return reply

    def _until_cancelled(self, lines: Iterator[str]) -> Iterator[str]:
        """Closing the stream is what stops the server."""
        asked_at = time.monotonic()
        for line in lines:
            if time.monotonic() - asked_at > 1:
                asked_at = time.monotonic()
                if self.is_cancelled():
                    raise ModelError("The job was cancelled.")
            yield line

    def _wait(self, retry_after: str, usual: int) -> None:
        for _ in range(min(int(retry_after), LONGEST_PAUSE) if retry_after.isdecimal() else usual):
            if self.is_cancelled():
                raise ModelError("The job was cancelled.")
            time.sleep(1)

    def _learn_from(self, error: openai.APIStatusError, request: Json, estimate: int) -> None:
        """Change a habit, so that the request can be sent again. Raises if none would help."""
        said, status, habits = error.message, error.status_code, self._habits
        is_about_the_request = status in (400, 404, 413, 422, 500, 501)
        if is_about_the_request and _TOO_LONG.search(said):
            self.window = min(self.window, estimate) * 3 // 4
            raise PromptTooLongError from None
        if is_about_the_request and "max_completion_tokens" in said and habits.limit_name == "max_tokens":
            habits.limit_name = "max_completion_tokens"
        elif is_about_the_request and "stream_options" in said and habits.takes_stream_options:
            habits.takes_stream_options = False
        elif is_about_the_request and "tools" in request and re.search(r"(?i)tool|function|jinja|parse", said):
            raise ToolsRefusedError from None
        elif status in (400, 422, 501) and "response_format" in request:
            habits.takes_schema = False
        else:
            raise ModelError(f"The model's server answered {status}: {_quoted(said)}") from None


def _quoted(said: str) -> str:
    return " ".join(masked(said).split())[:300]


def _completion_of(reply: Streamed) -> Completion:
    message = reply.message
    calls = [
        ToolCall(
            str(call["function"]["name"]),
            _arguments(call["function"].get("arguments")),
            {name: call[name] for name in ("extra_content",) if name in call},
        )
        for call in message.get("tool_calls", [])
    ]
    text = _REASONING.sub("", message.get("content", "")).replace("\0", "").encode(errors="replace").decode().strip()
    echo = {name: message[name] for name in _ECHOED if name in message}
    return Completion(text, calls, reply.finish_reason == "length", echo)


def _without_secrets(message: Json) -> Json:
    content = message.get("content")
    return message | {"content": masked(content)} if isinstance(content, str) else message


def _arguments(given: Any) -> Any:
    """Sloppy JSON is repaired. JSON that stops short is not: its last string would be half a file."""
    if not isinstance(given, str) or given.strip() in ("", "{}"):
        return given if isinstance(given, dict) else {}
    return next(json_in(given), None) or (json_repair.loads(given) if given.rstrip().endswith("}") else None)
