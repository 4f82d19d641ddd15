"""Putting a streamed reply together."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

Json = dict[str, Any]
_SENT_WHOLE = ("id", "type", "role", "name")  # some servers repeat these in every piece


class Streamed(NamedTuple):
    message: Json
    finish_reason: str
    usage: Json
    error: str  # a provider's failure, which may come with status 200


def read_stream(lines: Iterable[str]) -> Streamed:
    """A server that does not stream sends one JSON value, which is read as the only piece."""
    pieces, plain = [], []
    for line in lines:
        if line.startswith("data:"):
            pieces.append(line.removeprefix("data:"))
        elif not line.startswith((":", "event:")):
            plain.append(line)
    message: Json = {}
    usage: Json = {}
    finish_reason = error = ""
    for piece in map(json.loads, (one for one in pieces or ["".join(plain)] if one.strip() != "[DONE]")):
        usage = piece.get("usage") or usage
        error = str(piece.get("error") or error)
        for choice in (piece.get("choices") or [])[:1]:
            finish_reason = choice.get("finish_reason") or finish_reason
            _merge(message, choice.get("delta") or choice.get("message") or {})
    return Streamed(message, finish_reason, usage, error)


def _merge(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        if name == "content" and isinstance(value, list):
            value = "".join(part.get("text") or "" for part in value if part.get("type") == "text")
        if name == "tool_calls":
            _merge_calls(whole.setdefault(name, []), value or [])
        elif isinstance(value, str) and name not in _SENT_WHOLE:
            whole[name] = whole.get(name, "") + value
        elif isinstance(value, list):
            whole[name] = whole.get(name, []) + value
        elif isinstance(value, dict):
            _merge(whole.setdefault(name, {}), value)
        elif value is not None and value != "":
            whole[name] = value


def _merge_calls(calls: list[Json], pieces: list[Json]) -> None:
    """A piece with a name starts a call. Not every server numbers them."""
    for piece in pieces:
        same = [call for call in calls if call.get("index") == piece.get("index")]
        if not same or (piece.get("function") or {}).get("name"):
            calls.append({})
            same = calls
        _merge(same[-1], piece)
