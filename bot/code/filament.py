"""Filament's resources: which model a form or table is for, and the columns that its components name."""

import posixpath

from bot.code import eloquent
from bot.code.classes import Classes, Known
from bot.code.following import Following
from bot.code.members import Resolution, Standing
from bot.php.nodes import Node
from bot.source.php_syntax import short


def is_resource(known: Known) -> bool:
    return known.name.endswith("Resource") and "model" in known.info.properties


def is_component(call: Node) -> bool:
    """Whether this is the `TextInput::make(…)` that opens a component's chain."""
    return call.kind == "static" and call.name == "make" and "Filament\\" in call.receiver.name


def resource_of(classes: Classes, path: str) -> Known | None:
    """The resource that a file is part of. Its pages, forms and tables stand in folders beside or below it."""
    if "RelationManager" in path or "Resource" not in path:
        return None
    parent = posixpath.dirname(posixpath.dirname(path))
    beside = (one for one in classes.paths if posixpath.dirname(one) == parent and one.endswith("Resource.php"))
    for candidate in (path, f"{parent}.php", *([] if parent.endswith(("Resources", "Resource")) else beside)):
        if found := next(filter(is_resource, classes.declared_in(candidate)), None):
            return found
    return None


def model_of(classes: Classes, path: str) -> str:
    resource = resource_of(classes, path)
    return classes.value_of(resource.name, "model").class_name if resource else ""


def refer_to_column(follower: Following, call: Node) -> None:
    """A component may also be for a relation or a computed value, so its column is never missing."""
    name = call.argument(0)
    if is_component(call) and name.text.isidentifier() and "Action" not in short(call.receiver.name):
        table = eloquent.table_of(follower.classes, model_of(follower.classes, follower.analysis.path))
        standing = Standing.FOUND if follower.schema().column(table, name.text) else Standing.UNKNOWN
        follower.refer("column", name.text, name, Resolution(standing, owner=table))
