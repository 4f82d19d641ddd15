"""The prompts, which are strict templates: a missing variable raises."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.agent.hostile import as_data
from bot.core.language import Language

_NAMES = {"nl": "Dutch", "en": "English", "de": "German"}


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.agent", "prompts"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals["data"] = as_data
    return environment


def prompt(name: str, language: Language, **values: Any) -> str:
    return _templates().get_template(f"{name}.jinja").render(language=_NAMES[language], **values).strip()
