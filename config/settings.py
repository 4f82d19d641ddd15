"""The operator's settings. This is the only module that reads the environment."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.core.errors import SmidError

SETTINGS_FILE = "smid.env"
AccessMode = Annotated[Literal["safe", "approval", "full"], BeforeValidator(lambda mode: str(mode).lower())]


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "smid"


def listed(setting: str) -> list[str]:
    return setting.replace(",", " ").split()


def model_folder() -> Path:
    """Beside the models' downloads, so that one conversion serves every data folder of the machine."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "smid/models"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, extra="ignore", env_ignore_empty=True, env_file_encoding="utf-8-sig")

    gitea_url: str = ""
    gitea_token: SecretStr = SecretStr("")
    gitea_webhook_secret: SecretStr = SecretStr("")
    ssl_cert_file: Path | None = None
    git_signing_key: Path | None = None
    smid_data_dir: Path = Field(default_factory=_default_data_dir)
    smid_serve: str = "webhook,api,dashboard"
    redis_url: SecretStr = SecretStr("")
    database_url: SecretStr = SecretStr("")
    meili_url: str = ""
    meili_master_key: SecretStr = SecretStr("")

    llm_base_url: str = ""
    llm_api_key: SecretStr = SecretStr("")
    llm_model: str = ""  # the first is the default; a repository's named agents may choose among the others
    llm_context_tokens: int = Field(8000, ge=2000)
    agent_steps: int = Field(20, ge=3)
    agent_tokens: int = Field(150_000, ge=1000)
    llm_priors_enable: bool = True

    agent_access_mode: AccessMode = "approval"
    agent_default_branch: str = ""
    agent_destructive_ratio: float = Field(0.25, ge=0, le=1)
    agent_setup_command: str = ""
    agent_skill_repositories: str = ""
    agent_qa_ctx_budget_tokens: int = Field(6000, ge=200)
    rag_graph_enable: bool = True
    rag_emb_weight: float = Field(1.0, ge=0, le=10)
    rag_emb_model: str = "ibm-granite/granite-embedding-107m-multilingual"
    stt_model: str = "openai/whisper-small"
    tts_voice: str = "nl_NL-mls-medium"
    rag_n_results: int = Field(10, ge=1, le=100)

    @model_validator(mode="before")
    @classmethod
    def _without_stray_spaces(cls, values: dict[str, Any]) -> dict[str, Any]:
        # Docker's env files keep quotes and carriage returns as part of a value.
        trimmed = {
            name: value.strip().strip("\"'") if isinstance(value, str) else value for name, value in values.items()
        }
        return {name: value for name, value in trimmed.items() if value != ""}

    @field_validator("gitea_url", "meili_url", "llm_base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if url and (parts.scheme not in ("http", "https") or not parts.hostname):
            raise ValueError("must be an address that starts with http:// or https://")
        if parts.username or parts.query:
            raise ValueError("must not hold a user name, password or query")
        return url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("gitea_url")
    @classmethod
    def _without_api_path(cls, url: str) -> str:
        return url.removesuffix("/api/v1")

    @field_validator("smid_serve")
    @classmethod
    def _known_parts(cls, parts: str) -> str:
        if not set(listed(parts.lower())) <= {"webhook", "api", "dashboard"}:
            raise ValueError("must list some of webhook, api and dashboard")
        return parts.lower()

    @field_validator("gitea_token", "llm_api_key")
    @classmethod
    def _one_word(cls, token: SecretStr) -> SecretStr:
        if not all("!" <= character <= "~" for character in token.get_secret_value()):
            raise ValueError("must be the token alone, with no spaces or accents")
        return token

    @field_validator("smid_data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("ssl_cert_file", "git_signing_key")
    @classmethod
    def _existing_file(cls, file: Path | None) -> Path | None:
        if file and not file.expanduser().is_file():
            raise ValueError(f"{file} is not a file")
        return file and file.expanduser().absolute()

    def with_gitea(self) -> Self:
        missing = [name.upper() for name in ("gitea_url", "gitea_token") if not getattr(self, name)]
        if missing:
            where = self.smid_data_dir / SETTINGS_FILE
            raise SmidError(f"Set {' and '.join(missing)} in the environment, in --env-file or in {where}.")
        return self

    @property
    def secrets(self) -> list[str]:
        values = [value.get_secret_value() for value in vars(self).values() if isinstance(value, SecretStr)]
        return [
            secret
            for value in values
            if len(secret := (urlsplit(value).password or "") if "://" in value else value) >= 6
        ]

    @property
    def database(self) -> str:
        return self.database_url.get_secret_value() or f"sqlite:///{self.smid_data_dir / 'smid.sqlite'}"


def load_settings(env_file: Path | None = None) -> Settings:
    """The environment wins over `env_file`, which wins over the file in the data folder."""
    if env_file and not env_file.is_file():
        raise SmidError(f"The settings file {env_file} does not exist.")
    files = [env_file] if env_file else []
    try:
        settings = Settings(_env_file=files)
        stored = settings.smid_data_dir / SETTINGS_FILE
        files = [stored, *files]
        return Settings(_env_file=files) if stored.is_file() else settings
    except ValidationError as error:
        faults = (
            f"{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}" for fault in error.errors()
        )
        raise SmidError("; ".join(faults)) from None
    except UnicodeDecodeError:
        raise SmidError(f"Save {' and '.join(map(str, files))} as UTF-8.") from None
