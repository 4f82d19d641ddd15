"""The pipeline around every tool call. Operators extend it through the entry point group `smid`."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from bot.agent.hostile import cleaned
from bot.edits.paths import forbidden

log = logging.getLogger(__name__)
hookspec, hookimpl = pluggy.HookspecMarker("smid"), pluggy.HookimplMarker("smid")


class Hooks:
    @hookspec
    def smid_tools(self) -> list[Callable[..., str]] | None:
        """More tools. Each is a function with a docstring; it takes the `Bench` and annotated arguments."""

    @hookspec
    def smid_before_tool(self, name: str, arguments: dict[str, Any]) -> str | None:
        """Return a reason to refuse the call."""

    @hookspec
    def smid_after_tool(self, name: str, arguments: dict[str, Any], result: str) -> str | None:
        """Return another result in its place."""


class Guards:
    @hookimpl(tryfirst=True)
    def smid_before_tool(self, arguments: dict[str, Any]) -> str | None:
        paths = (arguments[name] for name in ("path", "folder") if isinstance(arguments.get(name), str))
        return next(
            (f"{path} is off limits." for path in paths if path not in ("", "/", ".") and forbidden(path)), None
        )

    @hookimpl(trylast=True)
    def smid_after_tool(self, result: str) -> str:
        return cleaned(result)


class Pipeline:
    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("smid")
        self.manager.add_hookspecs(Hooks)
        self._guards = Guards()
        self.manager.register(self._guards)

    def _results(self, hook: str, values: dict[str, Any]) -> Iterator[Any]:
        """Plugin by plugin, where pluggy would let one's exception stop the rest."""
        for plugin in reversed(getattr(self.manager.hook, hook).get_hookimpls()):
            try:
                yield plugin.function(*(values[name] for name in plugin.argnames))
            except Exception:
                if plugin.plugin is self._guards:
                    raise
                log.exception("The plugin %s failed in %s", plugin.plugin_name, hook)

    def tools(self) -> list[Callable[..., str]]:
        return [tool for tools in self._results("smid_tools", {}) if isinstance(tools, list | tuple) for tool in tools]

    def refusal(self, name: str, arguments: dict[str, Any]) -> str | None:
        return next(
            (
                str(reason)
                for reason in self._results("smid_before_tool", {"name": name, "arguments": dict(arguments)})
                if reason
            ),
            None,
        )

    def reviewed(self, name: str, arguments: dict[str, Any], result: str) -> str:
        values: dict[str, Any] = {"name": name, "arguments": dict(arguments), "result": result}
        for rewritten in self._results("smid_after_tool", values):
            values["result"] = rewritten if isinstance(rewritten, str) else values["result"]
        return str(values["result"])


@cache
def installed_pipeline() -> Pipeline:
    pipeline = Pipeline()
    for entry in entry_points(group="smid"):
        try:
            pipeline.manager.register(entry.load(), entry.name)
        except Exception:
            log.exception("The plugin %s cannot be loaded", entry.name)
    return pipeline
