"""The finders. Each module here lists the candidates for one kind of operation, and is found by being here."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from bot.intent.candidates import Candidate
from bot.intent.request import Request


class Finder(Protocol):
    def candidates(self, request: Request) -> Iterable[Candidate]:
        """Every way in which the request may ask for this kind of operation. It changes nothing and decides nothing."""


FINDERS = [cast(Finder, import_module(f"{__name__}.{module.name}")) for module in pkgutil.iter_modules(__path__)]
