"""A key or password in the code, or a committed `.env`."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.core.secrets import holds_secret
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, line_at
from bot.source.selection import is_secret, is_test, locale_of

_SAMPLE_ENV = re.compile(r"example|sample|dist|template|test|\.ci\b|\.docker", re.IGNORECASE)
_FIXTURE = re.compile(r"(?i)factor|seed|docs?/|\.md$|^\.git|docker|phpunit")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    for change in comparison.changes:
        path = change.path
        is_fixture = is_test(path) or bool(locale_of(path) or _FIXTURE.search(path))
        for number, line in comparison.added[path].items():
            if holds_secret(line, is_fixture) and line.strip().encode() not in (change.before or b""):
                yield Remark(line_at(path, number), note("finding_secret"))
    for path in comparison.skipped:
        if is_secret(path) and path not in comparison.before.snapshot.tree and not _SAMPLE_ENV.search(path):
            yield Remark(Place(path), note("finding_secret"))
