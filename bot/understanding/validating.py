"""Reading "this field may be at most so long" and other changes to validation."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.edits.operations import Operation, SetRule
from bot.source.php_rules import RULE_NAME
from bot.understanding.bounds import Wanted, wanted_rules
from bot.understanding.fields import RULE_CUES, meant_fields
from bot.understanding.numbers import counts_things, new_numbers, unit_of
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.sites import Group, Site, all_sites
from bot.understanding.tokens import ORDERS, Token, has

_ANCHORS = (*RULE_CUES, "characters")


def read_rules(request: Request) -> Iterator[list[Operation]]:
    written = [token for token in request.unused("name", "quote", "word") if _is_written_rule(request, token)]
    cues = [token for token in request.unused("word", "name") if has([token], *_ANCHORS)]
    is_asked = has(request.tokens, *ORDERS, "max", "min", "bounding") or (
        has(cues, "characters") and request.unused("number")
    )
    if not ((written or cues) and is_asked):
        return
    taken = {token.clause for token in request.tokens if token.is_used}  # by changes of another kind
    parts = [[token for token in part if token.clause not in taken] for part in _parts(request, written + cues)]
    for tokens in parts:
        elsewhere = {token for other in parts if other is not tokens for token in other}
        context = [token for token in request.tokens if token not in elsewhere]
        with request.one_part():
            yield from _read_one(request, tokens, context, [token for token in written if token in tokens])


def _is_written_rule(request: Request, token: Token) -> bool:
    if not RULE_NAME.match(token.text) or " " in token.text or "|" in token.text:
        return False
    if ":" in token.text or "_" in token.text:
        return True
    is_marked = token.kind == "quote" or has(request.near(token, 1, 1), "rule")
    is_ordered = has(request.near(token, 2, 1), "validation") and has(request.clause_of(token), "add", "remove")
    return is_marked and is_ordered and not request.is_filler(token)


def _parts(request: Request, anchors: list[Token]) -> list[list[Token]]:
    """The lines of a list that each ask for a rule; else the whole request."""
    text = request.text
    listed = (token for token in anchors if re.match(r"\s*[-*•]\s", text[text.rfind("\n", 0, token.start) + 1 :]))
    lines = list({token.sentence: request.sentence_of(token) for token in listed}.values())
    return lines if len(lines) > 1 else [request.tokens]


def _candidates(request: Request, tokens: list[Token]) -> list[Site]:
    """The rules that the request's numbers could be limits of."""
    sites, numbers = all_sites(request), new_numbers(request, tokens, set())
    if numbers and all(unit_of(request, number, "time") for number in numbers):
        return []  # no rule limits a duration
    if numbers and all(unit_of(request, number, "size") for number in numbers):
        return [site for site in sites if site.is_file]
    if has(tokens, "characters"):
        return [site for site in sites if not site.rule.field.endswith("_id") or site.limits]
    if not numbers or not all(counts_things(request, number) for number in numbers):
        return sites
    is_about_a_page = has(request.sentence_of(numbers[0]), "showing")
    return [site for site in sites if site.is_counted and not site.rule.field.endswith("_id") and not is_about_a_page]


def _read_one(
    request: Request, tokens: list[Token], context: list[Token], written: list[Token]
) -> Iterator[list[Operation]]:
    sentences = {token.sentence: request.sentence_of(token) for token in tokens}
    asking = {number for number, words in sentences.items() if has(words, *ORDERS) and has(words, *_ANCHORS)}
    asking |= {token.sentence for token in written}
    order = [token for token in tokens if token not in written and (token.sentence in asking or not asking)]
    sites = all_sites(request) if written else _candidates(request, tokens)
    # The rest of the request helps only where this part names no field: "…and make that field required".
    taken = {token.clause for token in context if token.is_used}
    own = [token for token in context if token.clause not in taken and token not in written]
    fields = meant_fields(request, sites, order, own) or (meant_fields(request, sites, order, context) if taken else [])
    if not fields and (written or has(tokens, "characters", "required", "optional")):
        raise UnclearError(note("field_needed"))
    if not fields:
        return
    present = {limit for groups in fields for group in groups for site in group for limit in site.limits}
    wanted = wanted_rules(request, tokens, written, fields[0][0], present)
    if not wanted and has(tokens, "longer", "shorter", "characters"):
        raise UnclearError(note("limit_needed", field=fields[0][0][0].rule.field))
    if not wanted:
        return
    request.use(*written, *(token for token in tokens if token.kind == "number" or has([token], *RULE_CUES)))
    forms = (token for token in context if token.text.lower().startswith("form"))
    with_form = request.wants("form") or any(has(request.clause_of(token), "also", "follows") for token in forms)
    is_attribute_only = has(context, "attribute") and all(
        "attribute" in token.cues and not has(request.near(token, 0, 1), "and")
        for token in context
        if "form" in token.cues
    )
    for groups in fields:
        choices = [_choice(group, sites, wanted, with_form, not is_attribute_only) for group in groups]
        if len(choices) > 1 and not has(context, "anywhere"):
            raise UnclearError(note("field_ambiguous"), choices=choices)
        yield [operation for choice in choices for operation in choice.operations]


def _choice(group: Group, sites: list[Site], wanted: list[Wanted], with_form: bool, with_hint: bool) -> Choice:
    field, operations = group[0].rule.field, list[Operation]()
    for site in group:
        is_whole_file = all(other in group for other in sites if (other.path, other.rule.field) == (site.path, field))
        function = "" if is_whole_file else site.function
        operations += [
            SetRule(field, rule, site.path, function, remove, with_form, with_hint) for rule, remove in wanted
        ]
    places = [Place(site.path, site.rule.line, site.rule.line) for site in group]
    label = note("option_field", field=field, places=places[:3])
    return Choice(label, [site.path for site in group], list(dict.fromkeys(operations)))
