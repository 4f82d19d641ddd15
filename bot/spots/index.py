"""All the spots of a commit. Each file is read once, however many commits hold it."""

import re
from pathlib import Path

from bot.php.reading import UNIT
from bot.retrieval.codebase import Codebase
from bot.source.deriving import Derivation, code_version
from bot.source.reading import format_of
from bot.source.selection import is_test, locale_of
from bot.spots.markup import markup_values
from bot.spots.php import php_spots
from bot.spots.shapes import Chain, Spots, Value

_CODE = (".php", ".vue", ".js", ".jsx", ".ts", ".tsx", ".svelte")
_STEERS_NOTHING = re.compile(r"(^|/)(database|public|docs?|stubs|dev|cypress|e2e)/|^[^/]*$|\.(spec|stories|d)\.")


def read_spots(path: str, content: bytes | None) -> Spots:
    if content is None:
        return Spots()
    if format_of(path) == "php":
        return php_spots(path, content)
    has_a_class = format_of(path) == "blade" and content.startswith(b"<?php")  # Volt
    own = php_spots("component.php", content) if has_a_class else Spots()
    return Spots([*own.values, *markup_values(content)], own.chains)


SPOTS = Derivation("spots", Spots, read_spots, UNIT.prefix + code_version(*Path(__file__).parent.glob("*.py")))


def _spots(codebase: Codebase) -> dict[str, Spots]:
    def build(_: object) -> dict[str, Spots]:
        paths = [
            path
            for path in sorted(codebase.snapshot.files)
            if path.endswith(_CODE) and not (is_test(path) or locale_of(path) or _STEERS_NOTHING.search(path))
        ]
        return codebase.snapshot.derive(SPOTS, paths)

    return codebase.part("spots", build)


def all_values(codebase: Codebase) -> list[tuple[str, Value]]:
    """Each value with its file."""
    return codebase.part(
        "values", lambda _: [(path, value) for path, spots in _spots(codebase).items() for value in spots.values]
    )


def all_chains(codebase: Codebase, *kinds: str) -> list[tuple[str, Chain]]:
    chains = codebase.part(
        "chains", lambda _: [(path, chain) for path, spots in _spots(codebase).items() for chain in spots.chains]
    )
    return [(path, chain) for path, chain in chains if chain.kind in kinds]


def spots_in(codebase: Codebase, path: str) -> Spots:
    return codebase.snapshot.derive(SPOTS, [path])[path]
