"""The sources under an exact answer."""

from bot.core.notes import Note, Place
from bot.core.outcomes import Source

MOST_SOURCES = 5
MOST_LISTED = 60


def sources(*reasons: tuple[list[Place], Note]) -> list[Source]:
    """The first place in each of the first few files."""
    found: dict[str, Source] = {}
    for places, why in reasons:
        for place in places:
            found.setdefault(place.path, Source(place if place.start else Place(place.path, 1, 1), why))
    return list(found.values())[:MOST_SOURCES]
