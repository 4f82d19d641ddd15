"""The types that Laravel's helpers give, where that depends on their arguments."""

from bot.code import eloquent
from bot.code.following import Following
from bot.code.members import Standing
from bot.php.nodes import Node
from bot.php.types import UNKNOWN, Type, union
from bot.source.php_syntax import short

REQUEST = "Illuminate\\Http\\Request"
_WITHOUT_ARGUMENTS = {"request": Type(REQUEST), "response": Type("Illuminate\\Routing\\ResponseFactory")}
_GIVES_ITS_ARGUMENT = (
    "tap",
    "optional",
    "array_filter",
    "array_values",
    "array_reverse",
    "array_slice",
    "array_unique",
)


def type_of_function(follower: Following, call: Node, given: list[Type]) -> Type:
    name, first = call.name, call.argument(0)
    if name in ("app", "resolve"):
        return _made(follower, first)
    if name == "collect":
        return Type(eloquent.LIST, (given[0].item,) if given else ())
    if name in _GIVES_ITS_ARGUMENT and given:
        return given[0]
    if name == "@inject":
        follower.variables[first.text] = Type(call.argument(1).class_name or call.argument(1).text.lstrip("\\") or "?")
    if name in ("@props", "@aware"):
        names = [key.text for key, _ in first.entries] + [item.parts[0].text for item in first.parts if item.parts]
        follower.variables |= {name: follower.variables.get(name, UNKNOWN) for name in names}
    if not given and name in _WITHOUT_ARGUMENTS:
        return _WITHOUT_ARGUMENTS[name]
    return follower.members.function(name)


def type_of_method(follower: Following, call: Node, receiver: Type, given: list[Type]) -> Type | None:
    """The call's type, if its signature does not tell it."""
    name, first = call.name, call.argument(0)
    if name in ("make", "makeWith") and short(call.receiver.name).lower() == "app":
        return _made(follower, first)
    if name == "user" and (short(call.receiver.name).lower() in ("auth", "guard") or _is_request(follower, receiver)):
        return follower.members.signed_in_user()
    if (name in eloquent.TO_ONE or name in eloquent.TO_MANY) and call.receiver.is_this:
        related = first.class_name or first.text.lstrip("\\")
        related = "static" if related in ("self", "static") else related
        return eloquent.relation_type(name, Type(related) if related and name != "morphTo" else UNKNOWN)
    if name in ("find", "findOrFail") and given and (given[0].name == "array" or given[0].name.endswith("Collection")):
        return UNKNOWN
    if name == "table" and short(call.receiver.name) == "DB" and first.text.isidentifier():
        return Type(eloquent.QUERY, (Type("table " + first.text), UNKNOWN))
    if name == "map" and receiver.name.endswith("Collection"):
        return Type(eloquent.LIST, (follower.analysis.type_of(first),))
    return None


def _is_request(follower: Following, receiver: Type) -> bool:
    return receiver.is_class and follower.classes.is_a(receiver.name, REQUEST)


def _made(follower: Following, name: Node) -> Type:
    """What the container makes for a class or for a name that is bound."""
    if name.class_name and name.class_name not in ("self", "static"):
        return Type(name.class_name)
    bound = follower.members.binding(name.text) if name.text else ""
    return union((Type(bound), UNKNOWN)) if bound else UNKNOWN


def refer_to_callable(follower: Following, array: Node) -> None:
    """Note the method that `[Controller::class, 'index']` or `[$this, 'index']` names."""
    if len(array.parts) != 2 or any(len(item.parts) != 1 for item in array.parts):
        return
    subject, method = array.values
    owner = Type(subject.class_name) if subject.class_name else follower.analysis.type_of(subject)
    if method.text.isidentifier() and (subject.class_name or subject.is_this):
        resolution = follower.members.method(owner, method.text)
        standing = Standing.FOUND if resolution.standing is Standing.FOUND else Standing.UNKNOWN  # or it is just a pair
        follower.refer("method", method.text, method, resolution._replace(standing=standing))
