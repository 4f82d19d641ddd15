"""Requests that hold the words of an exact operation but ask for more: a new field, a button beside another."""

from itertools import takewhile

from bot.edits.operations import Operation, ReplaceText, SetConfig, SetRule
from bot.understanding.request import Request
from bot.understanding.tokens import VERBS, Token, has

_THINGS = ("field", "button", "column", "label", "widget")
_ASKS = (
    *VERBS,
    "should",
    "arrow",
    "asking",
    "instead",
    "rather",
    "max",
    "min",
    "required",
    "optional",
    "bounding",
    "config",
    "characters",
    "courtesy",
)
_TO = ("naar", "to", "auf", "=", ":")
_COMPARES = ("present", "instead", "not", "keep")
_LONGEST_BARE_ORDER = 12  # in tokens: `session.lifetime 480` needs no verb
_LOOSE_DOUBTS = ("field_ambiguous", "field_needed", "limit_needed", "config_ambiguous", "value_needed")


def asks_for_more(request: Request, operations: list[Operation]) -> bool:
    offered = [one for doubt in request.doubts for choice in doubt.choices for one in choice.operations]
    replacements = [one for one in operations + offered if isinstance(one, ReplaceText)]
    quotes = [token for token in request.tokens if token.kind == "quote"]
    for text, is_new in {pair for one in replacements for pair in ((one.old, False), (one.new, True))}:
        own = [token for token in quotes if token.text.strip() == text.strip()]
        if own and all(_is_landmark(request, token) or _is_to_be_made(request, token, is_new) for token in own):
            return True
        if is_new and any(has(request.near(token, 0, 1), "if", "when") for token in own):
            return True
    # These two are read from loose words, which a feature request has as well.
    is_loose = any(isinstance(one, SetRule | SetConfig) for one in operations) or (
        not operations and any(doubt.notes[0].key in _LOOSE_DOUBTS for doubt in request.doubts)
    )
    return is_loose and (
        any(_needs_code(request, token) for token in request.unused("word", "name")) or not _is_bound(request)
    )


def _is_bound(request: Request) -> bool:
    """Whether what was read is asked for, as one plain value, and not merely mentioned."""
    used = [token for token in request.tokens if token.is_used]
    values = [token for token in used if token.kind == "number"]
    sentences = {token.sentence: request.sentence_of(token) for token in values or used}.values()
    is_story = len(request.tokens) > _LONGEST_BARE_ORDER
    is_named = any(request.subjects(token, "config", "env") for token in used)
    if used and is_story and not is_named and not any(has(tokens, *_ASKS) for tokens in sentences):
        return False
    if values and is_story and not any(_is_ordered(request, value) for value in values):
        return False
    for value in values:
        if request.text[value.end : value.end + 2].lstrip().startswith("%"):
            return False
        later = (token for token in request.sentence_of(value) if token.kind == "number" and token.at > value.at)
        rivals = (token for token in later if token.text not in request.present)
        if any(not (one.is_used or one.is_aside or has(request.near(one, 3, 0), *_COMPARES)) for one in rivals):
            return False
    return True


def _is_ordered(request: Request, value: Token) -> bool:
    """`naar 200` or `moet 200 zijn`, but not `ik zie regels van 200 dagen oud`."""
    cues = ("change", "add", "should", "arrow", "instead", "max", "min", "bounding", "config", "characters")
    leads_to_it = any(token.text.lower() in _TO for token in request.before(value, 1))
    is_asked = has(request.sentence_of(value)[:1], "asking") and has(request.before(value, 1), "to")
    return (
        leads_to_it
        or is_asked
        or has(request.clause_of(value), *cues)
        or has(request.sentence_of(value), "change", "should")
    )


def _lead_in(request: Request, token: Token, count: int) -> list[Token]:
    """The words just before the token, the nearest first, as far back as another quote."""
    earlier = request.near(token, count, 0)[::-1]
    return list(takewhile(lambda other: other.kind not in ("quote", "mark"), earlier))


def _is_landmark(request: Request, quote: Token) -> bool:
    """`naast "Opslaan"`, `below the button "Save"`."""
    for word in _lead_in(request, quote, 4):
        if "beside" in word.cues:
            return not _has_a_successor(request, quote)
        if not word.cues & {"the", *_THINGS}:
            break
    return False


def _has_a_successor(request: Request, quote: Token) -> bool:
    """`Above the table it says "Due"; "Due on" is better`: nothing is added or moved."""
    is_placing = has(request.tokens, "add", "gaining", "moving", "showing", "a") or has(
        request.clause_of(quote), *_ASKS
    )
    return not is_placing and has(request.tokens, "rather", "change", "instead")


def _is_to_be_made(request: Request, quote: Token, is_new: bool) -> bool:
    """`een veld "Kleur" erbij`, `add a "Draft" badge`. In `er staat een knop "Opslaan"` it is there already."""
    before = _lead_in(request, quote, 4)
    is_a_thing = has(before, "a") and has([*before, *request.near(quote, 0, 1)], *_THINGS)
    return is_a_thing and (is_new or has(request.clause_of(quote), "add", "gaining"))


def _needs_code(request: Request, token: Token) -> bool:
    sentence = request.sentence_of(token)
    is_ordered = (
        any(other.is_used for other in sentence)
        or has(sentence, *VERBS, "should", "required", "optional", "max")
        or has(sentence[:1], "asking")
    )
    if not is_ordered or request.is_excluded(token):
        return False
    is_a_new_field = (
        "a" in token.cues
        and has(request.near(token, 1, 3), "field", "optional")
        and (has(sentence, "add", "gaining", "beside") or has(request.near(token, 1, 0), "optional"))
    )
    is_a_new_thing = "a" in token.cues and _is_wished_for(request, token)
    is_conditional = "if" in token.cues and has(sentence, "required", "optional")
    return "programming" in token.cues or is_a_new_field or is_a_new_thing or is_conditional


def _is_wished_for(request: Request, article: Token) -> bool:
    """`need a dashboard`, `moet een einddatum krijgen`, in a clause that holds nothing of what was read."""
    clause = request.clause_of(article)
    return (
        has(request.near(article, 2, 0), "should", "add")
        and not has(request.near(article, 1, 0), "at")
        and has(clause, "gaining", "add")
        and not any(token.is_used or token.cues & {"max", "min", "validation", "config"} for token in clause)
    )
