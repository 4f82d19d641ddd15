"""Who may use a route: its middleware, also that of its controller, and the checks in the code that answers it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import inflection

from bot.code import eloquent
from bot.code.analysis import Analysis
from bot.code.classes import Found
from bot.code.model import CodeModel
from bot.core.notes import Place
from bot.laravel.routes import Route
from bot.php.nodes import NOTHING, Node
from bot.source.php_syntax import short

_ABILITIES = {"index": "viewAny", "show": "view", "create": "create", "store": "create", "edit": "update"}
_ABILITIES |= {"update": "update", "destroy": "delete"}
_CHECK = re.compile(
    r"(?i)authori[sz]|permission|^(user)?can(not|t|any)?$|^(allows|denies)$|has(any|all)?roles?$|^is_?admin"
)
_REFUSES = ("401", "403")


class Guard(NamedTuple):
    name: str
    place: Place


class Check(NamedTuple):
    call: Node
    path: str
    rule: Found | None = None  # the policy method, or the method of the application's own, that decides

    @property
    def place(self) -> Place:
        return Place(self.path, self.call.line, self.call.line)


def action_of(model: CodeModel, route: Route) -> Found | None:
    controller, _, method = route.action.partition("@")
    found = model.classes.member(controller, "methods", method or "__invoke")
    return found if found and found.owner.path else None


def middleware_of(model: CodeModel, route: Route) -> list[Guard]:
    """The route's own middleware, then what its controller adds."""
    controller, _, method = route.action.partition("@")
    guards = [Guard(name, route.place) for name in route.active_middleware]
    guards += (
        one for one in controller_middleware(model, controller, method or "__invoke") if one.name not in route.excluded
    )
    return list({guard.name: guard for guard in guards}.values())


def controller_middleware(model: CodeModel, controller: str, method: str) -> Iterator[Guard]:
    classes = model.classes
    action = classes.member(controller, "methods", method)
    marked = [(known.path, known.info.attributes) for known in classes.lineage(controller).known]
    marked += [(action.owner.path, action.member.attributes)] if action else []
    for path, attributes in marked:
        for attribute in attributes:
            if short(attribute.class_name) in ("Middleware", "Authorize"):
                yield from _guards(model, path, [attribute], method)
    for found in _constructors(model, controller):
        for chain in classes.code_of(found.member).chains():
            if len(chain) > 1 and chain[0].is_this and chain[1].name in ("middleware", "authorizeResource"):
                yield from _guards(model, found.owner.path, chain[1:], method)
    listing = classes.member(controller, "methods", "middleware")
    if listing and listing.owner.path and listing.member.is_static:
        returned = (
            node.parts[0] for node in classes.code_of(listing.member).walk() if node.kind == "return" and node.parts
        )
        for value in next(returned, NOTHING).values:
            yield from _guards(model, listing.owner.path, value.chain(), method)


def _constructors(model: CodeModel, controller: str) -> Iterator[Found]:
    """The constructor that runs, and those of the parents that it calls."""
    for known in model.classes.lineage(controller).known:
        if known.path and (constructor := known.info.methods.get("__construct")):
            yield Found(known, constructor)
            if not any(
                node.kind == "static" and node.receiver.name == "parent"
                for node in model.classes.code_of(constructor).walk()
            ):
                return


def _guards(model: CodeModel, path: str, chain: list[Node], method: str) -> Iterator[Guard]:
    call, place = chain[0], Place(path, chain[0].line, chain[0].line)
    is_call = call.kind in ("new", "method")
    limits = {link.name: [text for one in link.arguments for text in one.texts] for link in chain[1:]}
    if is_call:
        limits |= {
            key.text: value.texts for key, value in call.argument(1 + (call.name == "authorizeResource")).entries
        }
        limits |= {one.name: one.parts[0].texts for one in call.arguments if one.kind == "named"}
        if call.kind == "new" and short(call.class_name) == "Middleware" and call.argument(1).texts:
            limits["only"] = call.argument(1).texts
    if method not in limits.get("only", [method]) or method in limits.get("except", []):
        return
    first = call.argument(0) if is_call else call
    if call.name == "authorizeResource":
        if method in _ABILITIES:
            yield Guard(f"can:{_ABILITIES[method]},{short(first.class_name)}", place)
    elif short(call.class_name) == "Authorize":
        subject = call.argument(1)
        yield Guard(f"can:{first.text},{subject.text or short(subject.class_name)}".rstrip(","), place)
    else:
        for value in first.values:
            written = "closure" if value.kind == "function" else model.source_of(path, value)[:80]
            yield Guard(value.text or value.class_name or written, place)


def checks_in(model: CodeModel, analysis: Analysis) -> list[Check]:
    """The calls in a function that ask whether someone may do something, and the `authorize` of its form request."""
    checks = []
    for node in analysis.code.walk():
        if node.kind == "parameter" and node.type and node.type.is_class:
            own = model.classes.member(node.type.name, "methods", "authorize")
            if own and own.owner.path and condition_of(model, own) != "true":
                checks.append(Check(node, analysis.path, own))
        elif node.kind in ("call", "method", "static") and _is_a_check(model, analysis, node):
            checks.append(Check(node, analysis.path, _deciding(model, analysis, node)))
    return checks


def _is_a_check(model: CodeModel, analysis: Analysis, call: Node) -> bool:
    if call.name.startswith("abort"):
        return any(
            word in model.source_of(analysis.path, one) for one in call.arguments for word in (*_REFUSES, "FORBIDDEN")
        )
    if short(call.receiver.name if call.kind == "static" else "") == "Gate":
        return True
    is_asked_of_someone = (
        call.kind != "method"
        or call.receiver.is_this
        or "user" in model.source_of(analysis.path, call.receiver).lower()
    )
    return is_asked_of_someone and bool(_CHECK.search(call.name)) and not call.name.startswith(("get", "sync", "set"))


def _deciding(model: CodeModel, analysis: Analysis, call: Node) -> Found | None:
    subject = next(iter(call.argument(1).values), NOTHING)
    model_name = subject.class_name or model.members.model_behind(analysis.type_of(subject))
    resolution = analysis.resolutions.get(call)
    own = resolution.found if resolution and resolution.found and resolution.found.owner.path else None
    return policy_method(model, model_name, call.argument(0).text) or own


def policy_method(model: CodeModel, model_name: str, ability: str) -> Found | None:
    if not (ability and model_name):
        return None
    name = inflection.camelize(ability.replace("-", "_"), uppercase_first_letter=False)
    policies = (policy for policy in model.graph.handlers_of(model_name) if "Policy" in policy)
    return next(filter(None, (model.classes.member(policy, "methods", name) for policy in policies)), None)


def policy_of_middleware(model: CodeModel, route: Route, name: str) -> Found | None:
    """The policy method behind `can:update,post`."""
    ability, _, subject = name.removeprefix("can:").partition(",")
    action = action_of(model, route)
    parameters = model.classes.code_of(action.member).parts if action else []
    named = [one.type.name for one in parameters if one.name == subject and one.type]
    named += [known.name for known in model.classes.named(subject) if eloquent.is_model(model.classes, known.name)]
    return policy_method(model, named[0], ability) if named and name.startswith("can:") else None


def condition_of(model: CodeModel, rule: Found) -> str:
    """What a policy method says: the expression that it returns, or else its whole body."""
    body = model.classes.code_of(rule.member).parts[-1:]
    statements = [node for block in body for node in block.parts if node.name != "comment"]
    if len(statements) == 1 and statements[0].kind == "return" and statements[0].parts:
        return model.source_of(rule.owner.path, statements[0].parts[0])
    return " ".join(model.source_of(rule.owner.path, node) for node in statements)
