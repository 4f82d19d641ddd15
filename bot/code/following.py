"""What the modules that know Laravel's own calls may ask of the follower of a function."""

from collections.abc import Callable
from typing import Protocol

from bot.code.analysis import Analysis
from bot.code.classes import Classes
from bot.code.members import Members, Resolution
from bot.code.schema import Schema
from bot.php.nodes import Node
from bot.php.types import Type


class Following(Protocol):
    members: Members
    classes: Classes
    schema: Callable[[], Schema]
    analysis: Analysis
    variables: dict[str, Type]

    def refer(self, kind: str, name: str, node: Node, resolution: Resolution) -> None: ...
