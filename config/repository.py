"""A repository's own options, from `.smid.toml` on its default branch. They narrow the operator's, never widen them."""

import tomllib
from typing import Any

from pathspec import GitIgnoreSpec
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from bot.core.notes import RefusedError, note
from config.settings import AccessMode

OPTIONS_FILE = ".smid.toml"
_NARROWEST_FIRST = ("safe", "approval", "full")


class RepositoryOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    ignore: tuple[str, ...] = ()
    auto_review: bool = False
    auto_triage: bool = False
    review_off: tuple[str, ...] = ()  # the kinds of finding that reviews leave out
    quote_code: bool = False  # also in threads that people without access to the code can read
    checks: tuple[str, ...] | None = None  # which of the commands that Smid finds it may run; None for all
    access_mode: AccessMode = "full"

    @model_validator(mode="before")
    @classmethod
    def _any_spelling(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name.lower().replace("-", "_"): value for name, value in values.items()}

    @field_validator("ignore", "checks", "review_off", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("ignore")
    @classmethod
    def _patterns(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        GitIgnoreSpec.from_lines(patterns, backend="simple")  # raises a ValueError that names the pattern
        return patterns

    def mode_under(self, operator_mode: str) -> str:
        return min(self.access_mode, operator_mode, key=_NARROWEST_FIRST.index)


def read_options(content: bytes) -> RepositoryOptions:
    """A file that cannot be read stops the request: it may be the one that hides a path or forbids pushing."""
    try:
        return RepositoryOptions.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except ValidationError as error:
        cause = "; ".join(
            f"{fault['loc'][0]}: {fault['msg'].replace('valid tuple', 'list')}" for fault in error.errors()
        )
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        cause = str(error)
    raise RefusedError(note("options_broken", path=OPTIONS_FILE, cause=cause))
