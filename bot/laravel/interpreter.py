"""Follows the code that sets an application up, without running any of it.

It knows literals, variables, closures, loops over known arrays and a class's own members. Everything else is UNKNOWN,
and both sides of a condition that depends on it are followed.
"""

import logging
import posixpath
from typing import Any, Protocol

from bot.laravel.values import (
    GAP,
    PURE_FUNCTIONS,
    UNKNOWN,
    Call,
    Class,
    Closure,
    Host,
    Scope,
    Written,
    merge,
    text,
    truth,
)
from bot.source.program import Code, Program

log = logging.getLogger(__name__)

MOST_STEPS = 1_000_000
DEEPEST_CALL = 24
LONGEST_VALUE = 10_000


class World(Protocol):
    """The application and framework around the code."""

    def program(self, path: str) -> Program | None: ...
    def member(self, owner: str, name: str) -> tuple[str, Code] | None: ...
    def call_function(self, call: Call) -> Any: ...
    def call_method(self, receiver: Any, call: Call) -> Any: ...


class _ReturnedError(Exception):
    def __init__(self, value: Any) -> None:
        self.value = value


class Interpreter:
    def __init__(self, world: World) -> None:
        self._world = world
        self._steps = 0
        self._running: list[Any] = []
        self._unsure = 0  # how many conditions around this point are unknown

    def run_file(self, path: Any, variables: dict[str, Any] | None = None, this: Class | None = None) -> Any:
        path = posixpath.normpath(text(path)).lstrip("/")
        program = self._world.program(path)
        if program is None or path in self._running:
            return UNKNOWN
        return self._enter(path, program.body, Scope(path, this, dict(variables or {})))

    def run_closure(self, closure: Any, *arguments: Any) -> Any:
        if not isinstance(closure, Closure):
            return UNKNOWN
        *parameters, body = closure.code.parts
        scope = Scope(closure.scope.path, closure.scope.this, dict(closure.scope.variables))
        for position, parameter in enumerate(parameters):
            default = Class("Route") if parameter.kind == "router" else self.value(parameter.parts[0], scope)
            scope.variables[parameter.text] = arguments[position] if position < len(arguments) else default
        return self._enter(closure.code, [body], scope)

    def member(self, owner: Class, name: str) -> Any:
        """A constant's or property's value, or a method as a closure."""
        found = self._world.member(owner.name, name)
        if found is None:
            return UNKNOWN
        path, code = found
        return self._enter(code, [Code("return", "", [code], 0, 0, 0)], Scope(path, owner))

    def _enter(self, subject: Any, statements: list[Code], scope: Scope) -> Any:
        if len(self._running) > DEEPEST_CALL:
            return UNKNOWN
        self._running.append(subject)
        unsure, self._unsure = self._unsure, 0
        try:
            for statement in statements:
                self.value(statement, scope)
        except _ReturnedError as returned:
            return UNKNOWN if scope.variables.get("returned early") else returned.value
        finally:
            self._running.pop()
            self._unsure = unsure
        return UNKNOWN

    def value(self, code: Code, scope: Scope) -> Any:
        self._steps += 1
        if self._steps == MOST_STEPS:
            log.warning("%s: the application's set-up is too long to follow to its end", scope.path)
        if self._steps >= MOST_STEPS or code.kind == "unknown":
            return UNKNOWN
        try:
            result = getattr(self, f"_{code.kind}")(code, scope)
        except TypeError, ValueError, AttributeError, IndexError, KeyError, RecursionError:
            return UNKNOWN  # PHP that is wrong, or that uses a value in a way that is not modelled
        return UNKNOWN if isinstance(result, str | dict) and len(result) > LONGEST_VALUE else result

    def _string(self, code: Code, scope: Scope) -> Any:
        return Written.at(code.text, scope.path, code)

    def _constant(self, code: Code, scope: Scope) -> Any:
        folder = "/" + posixpath.dirname(scope.path)
        known = {
            "true": True,
            "false": False,
            "null": None,
            "__dir__": folder,
            "__file__": "/" + scope.path,
            "directory_separator": "/",
        }
        return int(code.text) if code.text.isdecimal() else known.get(code.text, UNKNOWN)

    def _variable(self, code: Code, scope: Scope) -> Any:
        return (scope.this or UNKNOWN) if code.text == "$this" else scope.variables.get(code.text, UNKNOWN)

    def _class(self, code: Code, scope: Scope) -> Any:
        return (scope.this or UNKNOWN) if code.text in ("self", "static") else Class(code.text)

    def _closure(self, code: Code, scope: Scope) -> Any:
        return Closure(code, scope)

    def _block(self, code: Code, scope: Scope) -> Any:
        for statement in code.parts:
            self.value(statement, scope)

    def _return(self, code: Code, scope: Scope) -> Any:
        result = self.value(code.parts[0], scope) if code.parts else None
        if not self._unsure:
            raise _ReturnedError(result)
        scope.variables["returned early"] = True

    def _array(self, code: Code, scope: Scope) -> Any:
        array: dict[Any, Any] = {}
        for item in code.parts:
            if item.parts[0].kind == "spread":
                spread = self.value(item.parts[0].parts[0], scope)
                array = merge(array, spread if isinstance(spread, dict) else {0: UNKNOWN})
            else:
                key = self.value(item.parts[0], scope) if len(item.parts) == 2 else len(array)
                array[key] = self.value(item.parts[-1], scope)
        return array

    def _index(self, code: Code, scope: Scope) -> Any:
        array, key = (self.value(part, scope) for part in code.parts)
        return array.get(key) if isinstance(array, dict) and key is not UNKNOWN else UNKNOWN

    def _assign(self, code: Code, scope: Scope) -> Any:
        target, result = code.parts[0], self.value(code.parts[1], scope)
        if target.kind == "variable":
            # Of two ways to set up a route group, the later is the `else`: the one for a server with no settings.
            is_either = self._unsure and target.text in scope.variables and not isinstance(result, Host)
            scope.variables[target.text] = UNKNOWN if is_either else result
        elif target.kind == "index" and isinstance(array := self.value(target.parts[0], scope), dict):
            key = self.value(target.parts[1], scope) if len(target.parts) == 2 else len(array)
            scope.variables[target.parts[0].text] = {**array, key: UNKNOWN if self._unsure else result}
        return result

    def _operator(self, code: Code, scope: Scope) -> Any:
        values = [self.value(part, scope) for part in code.parts]
        if code.text == ".":
            return "".join(map(text, values))
        if code.text == "??":
            return values[1] if values[0] is None else values[0]
        truths = list(map(truth, values))
        if None in truths:
            return UNKNOWN
        results = {
            "!": not truths[0],
            "&&": all(truths),
            "||": any(truths),
            "===": values[0] == values[-1],
            "!==": values[0] != values[-1],
        }
        return merge(values[1], values[0]) if code.text == "+" else results.get(code.text, UNKNOWN)

    def _ternary(self, code: Code, scope: Scope) -> Any:
        holds = truth(self.value(code.parts[0], scope))
        return UNKNOWN if holds is None else self.value(code.parts[-2 if holds else -1], scope)

    def _if(self, code: Code, scope: Scope) -> Any:
        condition, body, *others = code.parts
        # Settings differ per server, so a route that one of them switches on is still a route of the application.
        holds = None if _reads_settings(condition) else truth(self.value(condition, scope))
        self._unsure += holds is None
        try:
            if holds is not False:
                self.value(body, scope)
            if not holds and others:
                self.value(
                    Code("if", "", [*others[0].parts, *others[1:]], 0, 0, 0) if others[0].kind == "if" else others[0],
                    scope,
                )
        finally:
            self._unsure -= holds is None

    def _foreach(self, code: Code, scope: Scope) -> Any:
        subject, target, body = code.parts
        array = self.value(subject, scope)
        for key, value in list(array.items()) if isinstance(array, dict) else [(UNKNOWN, UNKNOWN)]:
            names = [part.text for part in target.parts] if target.kind == "item" else ["", target.text]
            scope.variables.update(zip(names, (key, value), strict=True))
            self.value(body, scope)

    def _require(self, code: Code, scope: Scope) -> Any:
        path = text(self.value(code.parts[0], scope))
        return self.run_file(posixpath.join("/" + posixpath.dirname(scope.path), path), scope.variables, scope.this)

    def _member(self, code: Code, scope: Scope) -> Any:
        owner = self.value(code.parts[0], scope)
        if not isinstance(owner, Class):
            return UNKNOWN
        if code.text == "class":
            return Written.at(owner.name, scope.path, code)
        return Class("App") if code.text == "$app" else self.member(owner, code.text)

    def call(self, code: Code, given: list[Code], scope: Scope) -> Call:
        arguments = [self.value(part, scope) for part in given if part.kind != "label"]
        labelled = {part.text: self.value(part.parts[0], scope) for part in given if part.kind == "label"}
        return Call(code.text, arguments, labelled, code, scope.path)

    def _function(self, code: Code, scope: Scope) -> Any:
        call = self.call(code, code.parts, scope)
        if call.name.startswith("$"):
            return self.run_closure(scope.variables.get(call.name), *call.arguments)
        return _pure(call.name, call) if call.name in PURE_FUNCTIONS else self._world.call_function(call)

    def _method(self, code: Code, scope: Scope) -> Any:
        receiver = self.value(code.parts[0], scope)
        call = self.call(code, code.parts[1:], scope)
        name = f"{receiver.name.rpartition(chr(92))[2]}::{call.name}" if isinstance(receiver, Class) else ""
        return _pure(name, call) if name in PURE_FUNCTIONS else self._world.call_method(receiver, call)


def _pure(name: str, call: Call) -> Any:
    if any(value is UNKNOWN or (isinstance(value, str) and GAP in value) for value in call.arguments):
        return UNKNOWN
    return PURE_FUNCTIONS[name](*call.arguments)


def _reads_settings(code: Code) -> bool:
    return (code.kind == "function" and code.text in ("config", "env")) or any(map(_reads_settings, code.parts))
