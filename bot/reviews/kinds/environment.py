"""`env('KEY')` outside the config, where it gives null once the config is cached."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, Severity, line_at

_MAY_READ_ENV = re.compile(r"(?i)(^|/)(config|bootstrap|database|tests?|deploy\w*)/|^[^/]+$")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    return comparison.brought(_read_directly)


def _read_directly(side: Side) -> Iterator[Remark]:
    application = side.codebase.graph.application
    config = {file for files in application.config_files.values() for file in files}
    for path, lines in side.lines.items():
        if path in config or _MAY_READ_ENV.search(path.removeprefix(application.root)):
            continue
        for ref in side.codebase.snapshot.facts(path).refs:
            if ref.kind == "env" and ref.line in lines:
                yield Remark(
                    line_at(path, ref.line), note("finding_env", name=ref.name or "…"), severity=Severity.WARNING
                )
