"""The messages that the model sees, derived from the job's log. The view shrinks to fit; the log never does."""

import json
from collections.abc import Callable, Iterator
from typing import Protocol

from bot.agent.hostile import as_data
from bot.core.tokens import count_tokens, shorten
from bot.llm.model import Json, size_of

RECENT_STEPS = 2


class Journal(Protocol):
    """A job's log. An entry has a `kind`: step, result, notice, summary, or one that the view leaves out."""

    def entries(self) -> list[Json]: ...
    def add(self, entry: Json) -> None: ...
    def is_cancelled(self) -> bool: ...


class MemoryJournal:
    def __init__(self) -> None:
        self._entries: list[Json] = []

    def entries(self) -> list[Json]:
        return list(self._entries)

    def add(self, entry: Json) -> None:
        self._entries.append(entry)

    def is_cancelled(self) -> bool:
        return False


class View:
    def __init__(
        self,
        journal: Journal,
        opening: Callable[[int], list[Json]],
        is_native: bool,
        room: int,
        summarise: Callable[[str], str],
    ) -> None:
        """`opening` gives the first messages, with at most that many tokens of code in them."""
        self._journal, self._opening, self._is_native, self._room, self._summarise = (
            journal,
            opening,
            is_native,
            room,
            summarise,
        )

    def messages(self) -> list[Json] | None:
        """None if even the request alone does not fit."""
        return next((messages for messages in self._ever_smaller() if size_of(messages) <= self._room), None)

    def _ever_smaller(self) -> Iterator[list[Json]]:
        room = self._room
        yield self._render(room // 2, room // 2, room // 2)  # large results are set aside
        yield self._render(room // 2, room // 2, 40)  # old ones are trimmed
        yield self._render(room // 4, room // 2, 40)
        yield self._render(0, room // 2, 40)
        yield self._render(0, room // 4, 40)
        for share in (0.5, 1):  # a segment is summarised, then all but the last step
            if self._add_summary(share):
                yield self._render(0, room // 4, 40)
        yield self._render(0, room // 8, 0, is_cut=True)
        yield self._opening(0)

    def _unsummarised(self) -> tuple[list[Json], int, list[int]]:
        entries = self._journal.entries()
        first = max((entry["until"] for entry in entries if entry["kind"] == "summary"), default=0)
        return entries, first, [at for at, entry in enumerate(entries) if entry["kind"] == "step" and at >= first]

    def _add_summary(self, share: float) -> bool:
        entries, first, steps = self._unsummarised()
        if len(steps) < 2:
            return False
        until = steps[max(int(share * (len(steps) - 1)), 1)]
        earlier = [entry for entry in entries if entry["kind"] == "summary"][-1:] + [
            entry for entry in entries[first:until] if entry["kind"] in ("step", "result")
        ]
        text = "\n".join(shorten(entry.get("text") or json.dumps(entry.get("calls")), 250) for entry in earlier)
        self._journal.add(
            {
                "kind": "summary",
                "until": until,
                "text": shorten(self._summarise(shorten(text, self._room * 3 // 4)), 300),
            }
        )
        return True

    def _render(self, code_tokens: int, recent_tokens: int, old_tokens: int, is_cut: bool = False) -> list[Json]:
        entries, first, steps = self._unsummarised()
        first = steps[-1] if is_cut and steps else first
        messages = self._opening(code_tokens)
        # What the requester added, and the to-do list, outlive every summary.
        kept = [entry for entry in entries if entry["kind"] == "summary"][-1:] + [
            entry for entry in entries[:first] if entry.get("tool") == "todo"
        ][-1:]
        kept += [entry for entry in entries[:first] if entry["kind"] == "steer"]
        for entry in kept:
            _add_text(messages, _notice(entry))
        for at in steps if not is_cut else steps[-1:]:
            following = entries[at + 1 : next((later for later in steps if later > at), len(entries))]
            results = [entry for entry in following if entry["kind"] == "result"]
            tokens = recent_tokens if at in steps[-RECENT_STEPS:] else old_tokens
            self._add_step(messages, at, entries[at], results, tokens, is_brief=is_cut or tokens <= 40)
            for entry in (entry for entry in following if entry["kind"] in ("notice", "steer")):
                _add_text(messages, _notice(entry))
        for entry in (entry for entry in entries[first : steps[0] if steps else None] if entry["kind"] == "steer"):
            messages[1]["content"] += "\n\n" + _notice(entry)
        return messages

    def _add_step(
        self, messages: list[Json], at: int, step: Json, results: list[Json], tokens: int, is_brief: bool
    ) -> None:
        calls = [
            {"tool": call["tool"], "arguments": _brief(call["arguments"]) if is_brief else call["arguments"]}
            for call in step["calls"]
        ]
        share = _fair_share([count_tokens(result["text"]) for result in results], tokens)
        texts = [as_data(result["tool"], _fitted(result["text"], max(share, 20))) for result in results]
        if self._is_native and calls:
            native = [
                {
                    "id": f"call{at:03}{number:02}",
                    "type": "function",
                    "function": {"name": call["tool"], "arguments": json.dumps(call["arguments"])},
                }
                for number, call in enumerate(calls)
            ]
            # Some servers want their model's reasoning back, with the message or with each call.
            echo, *echoes = step.get("echoes") or [{}]
            for call, own in zip(native, echoes, strict=False):
                call.update(own)
            messages.append({"role": "assistant", "content": "", "tool_calls": native} | echo)
            messages += [
                {"role": "tool", "tool_call_id": call["id"], "content": text}
                for call, text in zip(native, texts, strict=False)
            ]
        else:
            messages.append(
                {
                    "role": "assistant",
                    "content": json.dumps({"calls": calls}, ensure_ascii=False) if calls else step["text"][:200] or "…",
                }
            )
            for text in texts:
                _add_text(messages, text)


def _notice(entry: Json) -> str:
    if entry["kind"] == "steer":
        return "The requester adds:\n" + as_data("request", entry["text"], is_comment=True)
    return as_data("your earlier steps", entry["text"]) if entry["kind"] == "summary" else str(entry["text"])


def _add_text(messages: list[Json], text: str) -> None:
    """Some chat templates refuse two user messages in a row, and Mistral one directly after a tool's."""
    if messages[-1]["role"] in ("user", "tool"):
        messages[-1]["content"] += "\n\n" + text
    else:
        messages.append({"role": "user", "content": text})


def _fair_share(sizes: list[int], total: int) -> int:
    """The most that each result may take: small ones stay whole, and the large ones split what is left."""
    for at, size in enumerate(sorted(sizes)):
        if size > total // (len(sizes) - at):
            return total // (len(sizes) - at)
        total -= size
    return max(sizes, default=0)


def _fitted(text: str, tokens: int) -> str:
    if count_tokens(text) <= tokens:
        return text
    return f"{shorten(text, tokens)}\n[the rest is set aside; ask again, for less, if you need it]"


def _brief(arguments: Json) -> Json:
    return {
        name: value[:80] + "…" if isinstance(value, str) and len(value) > 80 else value
        for name, value in arguments.items()
    }
