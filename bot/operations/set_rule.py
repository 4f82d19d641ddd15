"""Changing a field's validation rule."""

import re
from collections.abc import Hashable

from bot.core.notes import CannotError, Place, note
from bot.edits.forms import follow_limit, follow_presence, follow_type
from bot.edits.migrating import widen_column
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import indentation_at, insert_after, newline_of, quoted, remove_item
from bot.laravel.rules import limit_of, nature_of
from bot.operations.base import Operation
from bot.source.facts import Rule, RuleItem
from bot.source.literals import encode
from bot.source.php_rules import FILAMENT_CALLS

# The rules that would undo or repeat a new one, and so make way for it.
_MAKES_WAY_FOR = {
    "required": ("nullable", "sometimes"),
    "nullable": ("required", "present", "filled"),
    "digits": ("digits_between", "max_digits", "min_digits"),
}
_RANGES = {"max": "between", "min": "between", "max_digits": "digits_between", "min_digits": "digits_between"}
_RULE = re.compile(r"[a-z_]+(:.+)?")


class SetRule(Operation, frozen=True):
    """Set or remove one validation rule of a field."""

    field: str
    rule: str  # "max:100", "required"
    path: str
    function: str = ""  # only the rules in this method
    remove: bool = False
    with_form: bool = False  # also an attribute of the form that has another limit than the server had
    keeps_form: bool = False  # the asker wants the front end left alone
    present: int | None = None  # only the rules that have this limit now

    @property
    def name(self) -> str:
        return self.rule.partition(":")[0]

    @property
    def argument(self) -> str:
        return self.rule.partition(":")[2]

    @property
    def subject(self) -> Hashable:
        return self.field, self.name.replace("nullable", "required"), self.path, self.function

    def apply(self, workspace: Workspace) -> None:
        rules = self._rules(workspace)
        content = workspace.read(self.path)
        splices = [splice for rule in rules for splice in _edit(content, rule, self)]
        workspace.splice(self.path, splices, note("reason_rule", field=self.field))
        wording = "understood_rule_off" if self.remove else "understood_rule"
        workspace.tell(workspace.understood, note(wording, field=self.field, rule=self.rule))
        if (
            self.name == "max"
            and self.argument.isdecimal()
            and nature_of(rules[0]) in ("string", "")
            and not self.remove
        ):
            widen_column(workspace, self.path, self.field, int(self.argument))
        if self.keeps_form or self.remove or workspace.read(self.path) == content:
            return
        places = [Place(self.path, rule.line, rule.line) for rule in rules if not rule.chain_end]
        if self.name in ("max", "min") and self.argument.isdecimal():
            earlier = {limit for rule in rules if (limit := limit_of(rule, self.name)) is not None}
            follow_limit(workspace, places, self.field, self.name, earlier, int(self.argument), self.with_form)
        elif self.name == "mimes":
            follow_type(workspace, places, self.field, self.argument.rpartition(",")[2])
        elif self.name == "nullable" or (self.name == "required" and self.with_form):
            follow_presence(workspace, places, self.field, is_required=self.name == "required")

    def _rules(self, workspace: Workspace) -> list[Rule]:
        facts = workspace.codebase.snapshot.facts(self.path)
        rules = [
            rule
            for rule in facts.rules
            if rule.field == self.field and self.function in ("", getattr(facts.chunk_at(rule.line), "symbol", ""))
        ]
        if self.present is not None:
            rules = [rule for rule in rules if limit_of(rule, self.name) == self.present]
        if not rules:
            raise CannotError(note("field_unknown", field=self.field))
        if not _RULE.fullmatch(self.rule):
            raise CannotError(note("rule_invalid", rule=self.rule))
        for rule in rules:
            if any(other.field != rule.field and other.items == rule.items for other in facts.rules):
                raise _built(rule, self.path)
        return rules


def _built(rule: Rule, path: str) -> CannotError:
    return CannotError(note("rule_built", field=rule.field, place=Place(path, rule.line, rule.line)))


def _edit(content: bytes, rule: Rule, operation: SetRule) -> list[Splice]:
    same, text = _with_its_range(rule, operation)
    if same and same.dynamic:
        raise _built(rule, operation.path)
    if operation.remove:
        return _removed(content, rule, [same] if same else [])
    _check_against_others(rule, operation)
    if same and same.is_call and operation.argument:
        opening = content.index(b"(", same.start)
        return [Splice(opening + 1, same.end - 1, operation.argument.encode())]
    if not rule.items:
        raise _built(rule, operation.path)
    in_the_way = [item for name in _MAKES_WAY_FOR.get(operation.name, ()) if (item := rule.item(name))]
    if any(item.dynamic for item in in_the_way):
        raise _built(rule, operation.path)
    if rule.chain_end:
        is_implied = same or operation.name == "nullable"
        return _removed(content, rule, in_the_way) + ([] if is_implied else [_chained(content, rule, operation)])
    if same:
        return [_written(content, rule, same, text), *_removed(content, rule, in_the_way)]
    if in_the_way:
        return [_written(content, rule, in_the_way[0], text), *_removed(content, rule, in_the_way[1:])]
    return _added(content, rule, text)


def _with_its_range(rule: Rule, operation: SetRule) -> tuple[RuleItem | None, str]:
    """The item that holds the rule now, and its new text. A maximum may be the upper end of a `between`."""
    same = rule.item(operation.name)
    in_range = rule.item(_RANGES.get(operation.name, "?"))
    if same or not in_range:
        return same, operation.rule
    name, _, ends = in_range.text.partition(":")
    low, _, high = ends.partition(",")
    if operation.name.startswith("max"):
        return in_range, f"{name}:{low},{operation.argument}"
    return in_range, f"{name}:{operation.argument},{high}"


def _check_against_others(rule: Rule, operation: SetRule) -> None:
    """Raise if another rule of the field would leave the new one without effect, or no value valid."""
    other = None
    if operation.name == "nullable":
        other = next((item for item in rule.items if item.text.startswith(("accepted", "required_"))), None)
    elif operation.name in ("max", "min") and operation.argument.isdecimal():
        opposite = "min" if operation.name == "max" else "max"
        bound, limit = limit_of(rule, opposite), int(operation.argument)
        if bound is not None and (limit < bound if operation.name == "max" else limit > bound):
            other = rule.item(opposite) or rule.item("between")
        other = other or rule.item("size")
    if other:
        place = Place(operation.path, rule.line, rule.line)
        raise CannotError(note("rule_contradicts", rule=operation.rule, other=other.text, place=place))


def _removed(content: bytes, rule: Rule, unwanted: list[RuleItem]) -> list[Splice]:
    if any(item.is_call for item in unwanted):
        return [Splice(item.start, item.end, b"") for item in unwanted]
    if unwanted and len(rule.items) == 1:
        return [_written(content, rule, unwanted[0], "nullable")]
    spans = [(item.start, item.end) for item in rule.items]
    return [remove_item(content, spans, rule.items.index(item)) for item in unwanted]


def _chained(content: bytes, rule: Rule, operation: SetRule) -> Splice:
    """One more call at the end of a Filament field, on a line of its own if the last one has one."""
    method = FILAMENT_CALLS[nature_of(rule)].get(operation.name)
    if method is None or not re.fullmatch(r"[\d.]*", operation.argument):
        raise CannotError(note("rule_invalid", rule=operation.rule))
    end, call = rule.chain_end, f"->{method}({operation.argument})".encode()
    if own_line := re.search(rb"\n([ \t]*)->", content[rule.items[0].end : end]):
        call = newline_of(content) + own_line[1] + call
    elif end == rule.items[0].end and content.startswith(b",\n", end):
        call = newline_of(content) + indentation_at(content, end) + b"    " + call
    return Splice(end, end, call)


def _added(content: bytes, rule: Rule, text: str) -> list[Splice]:
    """Whether a field is needed goes first; anything else goes after the last plain rule."""
    plain = [item for item in rule.items if item.text and not item.dynamic]
    if plain and text not in ("required", "nullable"):
        last = plain[-1]
        if rule.is_list:
            return insert_after(content, (last.start, last.end), quoted(text, content[last.start :]))
        return [Splice(last.end, last.end, b"|" + _bare(text))]
    first = rule.items[0]
    if not rule.is_list:
        return [Splice(first.start, first.start, _bare(text) + b"|")]
    separator = content[first.end : rule.items[1].start] if len(rule.items) > 1 else b""
    if separator.strip() != b",":
        separator = b", "
    return [Splice(first.start, first.start, quoted(text, content[first.start :]) + separator)]


def _bare(text: str) -> bytes:
    """A rule for a string with pipes, which has no way to hold a pipe or, being either kind of string, a quote."""
    if re.search(r"[|'\"$\\]", text):
        raise CannotError(note("rule_invalid", rule=text))
    return encode(text, "php'")


def _written(content: bytes, rule: Rule, item: RuleItem, text: str) -> Splice:
    return Splice(item.start, item.end, quoted(text, content[item.start :]) if rule.is_list else _bare(text))
