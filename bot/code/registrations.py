"""What an application hands to the framework as it starts: bindings, macros, gates, listeners and the schedule."""

import re
from functools import cached_property
from typing import NamedTuple

from bot.code.classes import Classes
from bot.core.notes import Place
from bot.php.declarations import unpacked
from bot.php.nodes import Node
from bot.source.php_syntax import short
from bot.source.selection import is_test

_STARTS_THINGS = re.compile(r"(Provider|Kernel|bootstrap/app|routes/console)\.php$")
_BINDS = ("bind", "singleton", "scoped", "instance", "bindIf", "singletonIf", "alias")
_SCHEDULES = ("command", "job", "call", "exec")


class Registered(NamedTuple):
    path: str
    chain: list[Node]  # from the call that registers something on

    @property
    def call(self) -> Node:
        return self.chain[0]

    @property
    def place(self) -> Place:
        return Place(self.path, self.call.line, self.call.line)


class Registrations:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes

    @cached_property
    def _chains(self) -> list[tuple[str, list[Node]]]:
        classes = self._classes
        paths = [path for path in classes.paths if _STARTS_THINGS.search(path) and not is_test(path)]
        classes.load(paths)
        found = []
        for path in paths:
            methods = (method for known in classes.declared_in(path) for method in known.info.methods.values())
            for code in (unpacked(classes.unit(path).code), *map(classes.code_of, methods)):
                found += [(path, chain) for chain in code.chains()]
        return found

    def calls(self, receiver: str, *methods: str) -> list[Registered]:
        """The calls of these methods on a class, variable or helper with this word in its name."""
        found = []
        for path, chain in self._chains:
            for at, link in enumerate(chain):
                is_wanted = link.name in methods and link.kind in ("method", "static")
                if is_wanted and any(receiver in one.name.lower() for one in (*chain[:at], link.receiver)):
                    found.append(Registered(path, chain[at:]))
        return found

    @cached_property
    def bindings(self) -> dict[str, str]:
        """The class that the container makes for a name or interface."""
        found = {}
        for registered in self.calls("app", *_BINDS):
            key, value = registered.call.argument(0), registered.call.argument(1)
            if registered.call.name == "alias":
                key, value = value, key
            made = [node.class_name for node in value.walk() if node.class_name]
            if made and (name := key.text or key.class_name):
                returned = (node.parts[0].class_name for node in value.walk() if node.kind == "return" and node.parts)
                found[name] = next(filter(None, returned), made[0])
        return found

    @cached_property
    def macros(self) -> dict[str, Registered]:
        return {registered.call.argument(0).text.lower(): registered for registered in self.calls("", "macro")}

    @cached_property
    def gates(self) -> dict[str, Registered]:
        return {registered.call.argument(0).text: registered for registered in self.calls("gate", "define")}

    @cached_property
    def schedule(self) -> list[Registered]:
        return self.calls("schedul", *_SCHEDULES) + [
            registered
            for registered in self.calls("artisan", "command")
            if len(registered.chain) > 1 and any(map(is_timing, registered.chain))
        ]

    def observers_of(self, model: str) -> list[str]:
        known = self._classes.find(model)
        marked = [one for one in (known.info.attributes if known else ()) if short(one.class_name) == "ObservedBy"]
        called = [one.call for one in self.calls("", "observe") if one.call.receiver.name == model]
        return [value.class_name for call in marked + called for value in call.argument(0).values if value.class_name]


def is_timing(call: Node) -> bool:
    """Whether a call in a scheduled task's chain says when it runs."""
    return call.name.startswith(
        ("every", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly", "twice", "cron")
    )
