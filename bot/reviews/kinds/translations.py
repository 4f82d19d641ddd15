"""A translation that loses a placeholder, and a new key that a complete locale lacks."""

import re
from collections.abc import Iterator

from bot.core.changes import FileChange
from bot.core.notes import Place, note
from bot.edits.checks import (
    placeholder_findings,
)
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity
from bot.source.selection import locale_of

KEPT_UP = 0.99  # the share of the source's keys that a locale must have for a gap in it to be news


def remarks(comparison: Comparison) -> Iterator[Remark]:
    for change in comparison.changes:
        for finding in placeholder_findings(change, comparison.before, comparison.after, set(comparison.added)):
            yield Remark(*finding, severity=Severity.WARNING)
        yield from (remark._replace(severity=Severity.MINOR) for remark in _untranslated(comparison, change))


def _untranslated(comparison: Comparison, change: FileChange) -> Iterator[Remark]:
    before, after = comparison.before.translations, comparison.after.translations
    if locale_of(change.path) != after.source_locale or change.path not in after.group_of:
        return
    keys = [
        (after.key_of(change.path, entry), entry.line)
        for entry in after.entries(change.path).values()
        if entry.text is not None
    ]
    new = [
        (key, line)
        for key, line in keys
        if line in comparison.added[change.path] and not before.find(key, before.source_locale)
    ]
    kept_up = kept_up_locales(comparison) if new else []
    lacking = [
        (key, line, locales)
        for key, line in new
        if (locales := [locale for locale in kept_up if not after.find(key, locale)])
    ]
    for key, line, locales in lacking[:5]:
        yield Remark(Place(change.path, line, line), note("finding_untranslated", key=key, locales=locales))


def kept_up_locales(comparison: Comparison) -> list[str]:
    """The locales that the team itself completes. Where a translation service does, they follow later."""
    translations, tree = comparison.before.translations, comparison.before.snapshot.tree
    if (
        any(
            re.search(r"(?i)(^|/)\.?(crowdin|weblate|transifex|lokalise|phrase|tx/)", path)
            for path in tree
            if path.count("/") < 2
        )
        or len(translations.locales) > 8
    ):
        return []
    total = sum(1 for _ in translations.texts(translations.source_locale))
    return [
        locale
        for locale in translations.locales
        if locale != translations.source_locale and len(translations.missing_from(locale)) <= (1 - KEPT_UP) * total
    ]
