"""The loop: ask the model, carry out its calls, verify when it says that it is done, and let it repair.

Everything that it knows is in the journal, so a job that was killed goes on where it was.
"""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from bot.agent.context import Journal, View
from bot.agent.plugins import Pipeline
from bot.agent.prompting import prompt
from bot.agent.toolbox import Tool
from bot.agent.tools import Bench
from bot.core.notes import CannotError, RefusedError
from bot.llm.model import Completion, Json, Model, ModelError, PromptTooLongError, ToolsRefusedError, json_in, size_of
from bot.operations import stored

log = logging.getLogger(__name__)

MOST_CALLS_PER_STEP = 20
_CALL = {
    "type": "object",
    "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}},
    "required": ["tool", "arguments"],
}
_CALLS = {"type": "object", "properties": {"calls": {"type": "array", "items": _CALL}}, "required": ["calls"]}


class Budget(NamedTuple):
    steps: int = 20
    tokens: int = 150_000  # what is sent again with each step counts once
    seconds: int = 30 * 60
    repairs: int = 3
    wasted_steps: int = 3  # in a row


class Ending(NamedTuple):
    reason: str  # finished, asked, handed_off, cancelled, server, or what ran out: steps, tokens, time, repairs…
    arguments: Json = {}  # noqa: RUF012


@dataclass
class Loop:
    model: Model
    bench: Bench
    journal: Journal
    tools: dict[str, Tool]
    pipeline: Pipeline
    opening: Callable[[list[str], int], list[Json]]  # given the tools to spell out, and tokens for code
    verify: Callable[[], str]  # what is wrong with the work so far; empty if nothing
    budget: Budget

    def run(self) -> Ending:
        started = time.monotonic()
        while True:
            if ending := self._carry_out_pending_calls() or self._spent(started):
                return ending
            self._warn_before_the_end()
            try:
                if not self._take_step():
                    return Ending("context")
            except ModelError as error:
                if not (self.bench.workspace.changes or self.journal.is_cancelled()):
                    raise
                return Ending("cancelled" if self.journal.is_cancelled() else "server", {"cause": str(error)})

    def _warn_before_the_end(self) -> None:
        warning = {"kind": "notice", "text": "You have two replies left. Finish now, and say what remains to be done."}
        if len(self._of_kind("step")) == self.budget.steps - 2 and warning not in self._of_kind("notice"):
            self.journal.add(warning)

    def _of_kind(self, kind: str) -> list[Json]:
        return [entry for entry in self.journal.entries() if entry["kind"] == kind]

    def _spent(self, started: float) -> Ending | None:
        steps, results, budget = self._of_kind("step"), self._of_kind("result"), self.budget
        useful = max((result["step"] for result in results if result["is_useful"]), default=0)
        sizes = [0, *(step["tokens"] for step in steps)]
        limits = {
            "cancelled": self.journal.is_cancelled(),
            "repairs": sum(bool(result.get("is_diagnosis")) for result in results) > budget.repairs,
            "sense": len(steps) - useful >= budget.wasted_steps,
            "steps": len(steps) >= budget.steps,
            "tokens": sum(max(later - earlier, 0) for earlier, later in pairwise(sizes)) >= budget.tokens,
            "time": time.monotonic() - started >= budget.seconds,
        }
        return next((Ending(reason) for reason, is_reached in limits.items() if is_reached), None)

    def _take_step(self) -> bool:
        """False if the prompt cannot be made to fit."""
        before, steers = self.model.tokens, len(self._of_kind("steer"))
        for _ in range(3):
            is_native = not self._of_kind("json_only")
            schemas = [tool.schema for tool in self.tools.values()] if is_native else None
            signatures = [] if is_native else [tool.signature for tool in self.tools.values()]
            room = self.model.prompt_tokens - size_of([], schemas)
            messages = View(
                self.journal, partial(self.opening, signatures), is_native, room, self._summarise
            ).messages()
            try:
                if messages is None:
                    raise ToolsRefusedError  # spelt out in the prompt, the tools take far less room
                reply = self.model.complete(messages, schemas, None if is_native else _CALLS)
            except ToolsRefusedError:
                self.journal.add({"kind": "json_only"})
            except PromptTooLongError:
                continue
            else:
                self._record(reply, self.model.tokens - before, steers)
                return True
        return False

    def _record(self, reply: Completion, tokens: int, steers: int) -> None:
        asked = [] if reply.is_cut_off else _calls_in(reply)
        calls = asked[:MOST_CALLS_PER_STEP]
        is_prose = bool(reply.text) and not (reply.calls or reply.is_cut_off or "{" in reply.text)
        if is_prose and self.bench.workspace.changes:
            calls = [{"tool": "finish", "arguments": {"summary": reply.text[:2000]}}]
        self.journal.add(
            {
                "kind": "step",
                "text": reply.text[:2000] if not calls else "",
                "calls": calls,
                "tokens": tokens,
                "steers_seen": steers,
                "echoes": [reply.echo, *(call.echo for call in reply.calls)],
            }
        )
        if len(asked) > len(calls):
            text = f"Only your first {MOST_CALLS_PER_STEP} calls were carried out. Send the others again."
            self.journal.add({"kind": "notice", "text": text})
        if reply.is_cut_off:
            self.journal.add(
                {"kind": "notice", "text": "Your reply was cut off, so none of it counts. Do less in one reply."}
            )
        elif not calls:
            self.journal.add(
                {"kind": "notice", "text": "That was no valid tool call. Call a tool; call finish when you are done."}
            )
        if (
            not reply.calls
            and not reply.is_cut_off
            and not self._of_kind("json_only")
            and len(self._of_kind("step")) == 1
        ):
            self.journal.add({"kind": "json_only"})

    def _summarise(self, steps: str) -> str:
        try:
            reply = self.model.complete([{"role": "user", "content": prompt("summarise", "en", steps=steps)}])
        except PromptTooLongError:
            return steps
        return reply.text or steps

    def _carry_out_pending_calls(self) -> Ending | None:
        steps = self._of_kind("step")
        done = [result for result in self._of_kind("result") if result["step"] == len(steps)]
        for call in steps[-1]["calls"][len(done) :] if steps else ():
            result, ending = self._call(call, all(result["is_ok"] for result in done))
            if ending and ending.reason != "handed_off":
                return ending  # not recorded: a run after a crash verifies again, and ends the same way
            done.append({"kind": "result", "step": len(steps), "tool": call["tool"], "call": call} | result)
            self.journal.add(done[-1])
            if ending:
                return ending
        return None

    def _call(self, call: Json, is_step_ok: bool) -> tuple[Json, Ending | None]:
        name, tool = call["tool"], self.tools.get(call["tool"])
        failed = {"is_ok": False, "is_useful": False, "operations": []}
        if tool is None:
            return failed | {"text": f"There is no tool {name[:60]}. There are: {', '.join(self.tools)}."}, None
        try:
            arguments = tool.checked(call["arguments"])
        except msgspec.ValidationError as error:
            return failed | {"text": f"{error}. Use: {tool.signature}"}, None
        if refusal := self.pipeline.refusal(name, arguments):
            return failed | {"text": f"Refused: {refusal}"}, None
        if name == "finish":
            return self._finish(arguments, is_step_ok, failed)
        known = len(self.bench.operations)
        try:
            text = self.pipeline.reviewed(name, arguments, tool.function(self.bench, **arguments))
        except (CannotError, RefusedError) as error:
            return failed | {
                "text": self.pipeline.reviewed(name, arguments, " ".join(map(self.bench.say, error.args)))
            }, None
        except Exception:
            if tool.function.__module__.startswith("bot."):
                raise
            log.exception("The plugin's tool %s failed", name)
            return failed | {"text": f"The tool {name} is broken; do without it."}, None
        is_new = all((result["call"], result["text"]) != (call, text) for result in self._of_kind("result"))
        ending = (
            Ending({"ask": "asked", "hand_off": "handed_off"}[name], arguments) if name in ("ask", "hand_off") else None
        )
        return {
            "is_ok": True,
            "is_useful": is_new,
            "operations": stored(self.bench.operations[known:]),
            "text": text,
        }, ending

    def _finish(self, arguments: Json, is_step_ok: bool, failed: Json) -> tuple[Json, Ending | None]:
        if not is_step_ok:
            return failed | {"text": "Not finished: a call above failed. The others were done; mend that one."}, None
        if diagnosis := self.verify():
            text = self.pipeline.reviewed(
                "finish", arguments, f"Not finished. Repair this, then call finish again:\n{diagnosis}"
            )
            return failed | {"text": text, "is_diagnosis": True}, None
        if self.journal.is_cancelled():
            return failed, Ending("cancelled")
        if len(self._of_kind("steer")) > self._of_kind("step")[-1]["steers_seen"]:
            return failed | {"text": "Not finished: the requester has added something.", "is_useful": True}, None
        return failed, Ending("finished", arguments)


def _calls_in(reply: Completion) -> list[Json]:
    """Native calls, or JSON in the text in any of the shapes that models write. One broken call spoils the reply."""
    written: list[Any] = [{"tool": call.name, "arguments": call.arguments} for call in reply.calls]
    for value in json_in(reply.text) if not written else ():
        listed = value.get("calls", value.get("tool_calls", value)) if isinstance(value, dict) else value
        written += listed if isinstance(listed, list) else [listed]
    calls = []
    for one in written:
        name = one.get("tool", one.get("name")) if isinstance(one, dict) else None
        arguments = (
            next(
                (one[key] for key in ("arguments", "args", "parameters") if key in one),
                {key: value for key, value in one.items() if key != "tool"},
            )
            if name
            else None
        )
        if not isinstance(name, str) or not isinstance(arguments, dict):
            return []
        calls.append(
            {
                "tool": name,
                "arguments": msgspec.json.decode(json.dumps(arguments, ensure_ascii=False).encode(errors="replace")),
            }
        )
    return calls
