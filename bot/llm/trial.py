"""Trying a server as a job would: a tool call, the turn after it, and a prompt that fills the window."""

import time
from contextlib import suppress
from typing import NamedTuple

from bot.core.tokens import shorten
from bot.llm.model import Json, Model, PromptTooLongError, ToolsRefusedError

_PARAMETERS = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
_TOOLS = [{"type": "function", "function": {"name": "read", "description": "Show a file.", "parameters": _PARAMETERS}}]


class Trial(NamedTuple):
    calls_tools: bool
    seconds: float  # for the full window


def try_out(model: Model) -> Trial:
    """Raises ModelError. If the server's window is smaller than was thought, `model.window` is lowered."""
    calls_tools = False
    with suppress(ToolsRefusedError):
        calls_tools = _takes_two_turns(model)
    filling = " ".join(f"line {number} is here." for number in range(model.prompt_tokens // 4))
    started = time.monotonic()
    with suppress(PromptTooLongError):
        model.complete([{"role": "user", "content": shorten(filling, model.prompt_tokens - 50) + "\nSay OK."}])
    return Trial(calls_tools, time.monotonic() - started)


def _takes_two_turns(model: Model) -> bool:
    messages: list[Json] = [{"role": "user", "content": "Read the file README.md with the tool."}]
    reply = model.complete(messages, _TOOLS)
    for call in reply.calls[:1]:
        function = {"name": "read", "arguments": '{"path": "README.md"}'}
        made = {"id": "call00000", "type": "function", "function": function} | call.echo
        messages.append({"role": "assistant", "content": "", "tool_calls": [made]} | reply.echo)
        model.complete([*messages, {"role": "tool", "tool_call_id": "call00000", "content": "Hello."}], _TOOLS)
    return bool(reply.calls)
