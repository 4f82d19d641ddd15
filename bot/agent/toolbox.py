"""From a Python function to a tool that a model can call."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import msgspec

from bot.llm.model import Json


class Tool:
    def __init__(self, function: Callable[..., str]) -> None:
        self.function, self.name = function, function.__name__.rstrip("_")
        self.description = " ".join((inspect.getdoc(function) or "").split())
        hints, (_, *parameters) = get_type_hints(function), inspect.signature(function).parameters.values()
        fields = [
            (one.name, hints[one.name], *([] if one.default is one.empty else [one.default])) for one in parameters
        ]
        self._arguments = msgspec.defstruct("Arguments", fields)  # type: ignore[arg-type]
        self.signature = (
            f"{self.name}({', '.join(one.name + '?' * (one.default is not one.empty) for one in parameters)}): "
            f"{self.description}"
        )

    @property
    def schema(self) -> Json:
        whole = msgspec.json.schema(self._arguments)["$defs"]["Arguments"]
        properties = {
            name: {key: value for key, value in one.items() if key != "default"}
            for name, one in whole["properties"].items()
        }
        parameters = {"type": "object", "properties": properties, "required": whole["required"]}
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }

    def checked(self, arguments: Any) -> dict[str, Any]:
        """Raises msgspec.ValidationError. Small models write "12" for 12 and null for what they leave out."""
        given = (
            {name: value for name, value in arguments.items() if value is not None}
            if isinstance(arguments, dict)
            else arguments
        )
        return msgspec.structs.asdict(msgspec.convert(given, self._arguments, strict=False))


tool_of = cache(Tool)
