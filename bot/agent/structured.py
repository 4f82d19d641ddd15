"""Asking the model for one object of a strict shape."""

from typing import TypeVar

import msgspec

from bot.llm.model import Model, PromptTooLongError, json_in

T = TypeVar("T")


def ask_for[T](model: Model, shape: type[T], question: str) -> T | None:
    """None if the model also fails its one chance to repair the reply."""
    (_,), definitions = msgspec.json.schema_components([shape], ref_template="#/$defs/{name}")
    schema = definitions.pop(shape.__name__) | {"$defs": definitions}
    messages = [{"role": "user", "content": question}]
    for _ in range(2):
        try:
            reply = model.complete(messages, schema=schema)
            return msgspec.convert(None if reply.is_cut_off else next(json_in(reply.text), None), shape, strict=False)
        except PromptTooLongError:
            return None
        except msgspec.ValidationError as error:
            messages += [
                {"role": "assistant", "content": reply.text[:600] or "…"},
                {
                    "role": "user",
                    "content": f"That is not the JSON object asked for ({error}). Reply with only that object.",
                },
            ]
    return None
