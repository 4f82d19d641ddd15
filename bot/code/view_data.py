"""The variables that a call or directive hands to a view."""

import inflection

from bot.code.analysis import Analysis, Given
from bot.php.nodes import NOTHING, Node
from bot.php.types import UNKNOWN, Type
from bot.source.php_syntax import short

# Where the view's name stands. Its data follows.
_INCLUDES = {"@include": 0, "@includeIf": 0, "@extends": 0, "@includeWhen": 1, "@includeUnless": 1}


def given_by(analysis: Analysis, call: Node, variables: dict[str, Type]) -> list[Given]:
    """What this call gives. A `->with()` adds to what the call before it gave, so it yields nothing itself."""
    if call.kind == "method" and call.name.startswith("with"):
        _add_to_earlier(analysis, call, variables)
        return []
    at = _INCLUDES.get(call.name, 0)
    if not (call.name in _INCLUDES or _shows_a_view(call)) or not call.argument(at).text:
        return []
    given = Given(call.argument(at).text, dict(variables) if call.name in _INCLUDES else {}, {}, call)
    is_whole = all(_add(analysis, given, data, variables) for data in call.arguments[at + 1 :])
    return [given._replace(is_whole=is_whole)]


def _shows_a_view(call: Node) -> bool:
    if call.kind == "call":
        return call.name == "view"
    return call.name in ("view", "markdown") or (call.name == "make" and short(call.receiver.name).lower() == "view")


def _add_to_earlier(analysis: Analysis, call: Node, variables: dict[str, Type]) -> None:
    shown = next((link for link in call.chain() if link.parts and _shows_a_view(link)), NOTHING)
    at = next((at for at, given in enumerate(analysis.views) if given.call is shown), None)
    if at is None:
        return
    given, first = analysis.views[at], call.argument(0)
    if call.name != "with":
        name = inflection.camelize(call.name[4:], uppercase_first_letter=False)
        given.types[name] = analysis.type_of(first)
    elif first.text:
        given.types[first.text], given.values[first.text] = analysis.type_of(call.argument(1)), call.argument(1)
    elif not _add(analysis, given, first, variables):
        analysis.views[at] = given._replace(is_whole=False)


def _add(analysis: Analysis, given: Given, data: Node, variables: dict[str, Type]) -> bool:
    """Add an array or a `compact()`. False if the data may hold more."""
    if data.kind == "call" and data.name == "compact":
        for name in (value for argument in data.arguments for value in argument.values):
            given.types[name.text] = variables.get(name.text, UNKNOWN)
            given.values[name.text] = Node("variable", name.text, [], name.start, name.end, name.line)
        return "" not in given.types
    for key, value in data.entries:
        given.types[key.text], given.values[key.text] = analysis.type_of(value), value
    return data.kind == "array" and len(data.entries) == len(data.parts) and "" not in given.types
