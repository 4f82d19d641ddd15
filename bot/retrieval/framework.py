"""Plain words for what a piece of code does with Laravel."""

from functools import cache
from pathlib import Path


@cache
def _purposes() -> list[tuple[str, str]]:
    lines = Path(__file__).with_name("framework.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(" | ") for line in lines if line and not line.startswith("#"))
    return [(call, words) for calls, words in rows for call in calls.split("  ")]


def purposes_of(path: str, code: str) -> str:
    is_php = path.endswith(".php")
    return " ".join(dict.fromkeys(words for call, words in _purposes() if call in code)) if is_php else ""
