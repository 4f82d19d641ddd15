"""All the findings on a change, the worst first."""

import pkgutil
from collections.abc import Collection, Iterable
from importlib import import_module
from typing import Protocol, cast

from bot.reviews import kinds
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark


class Kind(Protocol):
    def remarks(self, comparison: Comparison) -> Iterable[Remark]:
        """The faults of this kind that the change brings."""


KINDS = {
    module.name: cast(Kind, import_module(f"{kinds.__name__}.{module.name}"))
    for module in pkgutil.iter_modules(kinds.__path__)
}


def remarks_on(comparison: Comparison, switched_off: Collection[str] = ()) -> list[Remark]:
    found = [
        remark._replace(kind=name)
        for name, kind in KINDS.items()
        if name not in switched_off
        for remark in kind.remarks(comparison)
    ]
    distinct = {(remark.place, remark.is_on_old_side, repr(remark.what)): remark for remark in found}
    return sorted(distinct.values(), key=lambda remark: (remark.severity, remark.place.path, remark.place.start))
