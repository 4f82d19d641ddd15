"""Logging: one JSON object a line for the servers, plain lines for a person, and no secret in either."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

current_job: ContextVar[int | None] = ContextVar("current_job", default=None)


class _Formatter(logging.Formatter):
    def __init__(self, secrets: list[str], as_json: bool) -> None:
        super().__init__()
        self._secrets, self._as_json = secrets, as_json

    def format(self, record: logging.LogRecord) -> str:
        message = super().format(record)
        for secret in self._secrets:
            message = message.replace(secret, "[secret]")
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = {
            "time": moment,
            "level": record.levelname.lower(),
            "logger": record.name,
            "job": current_job.get(),
            "message": message,
        }
        return json.dumps(fields, ensure_ascii=False) if self._as_json else message


def start_logging(secrets: list[str], as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(secrets, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
