"""Working a follow-up into a proposal: more of it, less of it, or the same somewhere else."""

from collections.abc import Callable, Hashable
from functools import partial

from msgspec.structs import replace

from bot.core.language import Language
from bot.core.notes import note
from bot.edits import operations as ops
from bot.edits.operations import Operation, restored, stored
from bot.edits.texts import matches_in
from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, locale_of
from bot.understanding.companions import in_docs, in_tests
from bot.understanding.correcting import corrected
from bot.understanding.locales import with_locales
from bot.understanding.reading import Reading, question_of, read_request
from bot.understanding.replies import chosen_options
from bot.understanding.request import Request, UnclearError
from bot.understanding.tokens import has

_LONGEST_FRAGMENT = 8  # in words; a longer comment says "also" if it is about the proposal
Step = Callable[[Request, list[Operation]], list[Operation] | None]


def amend(
    text: str, language: Language, codebase: Codebase, before: list[Operation], keys: list[str]
) -> Reading | None:
    """The proposal's operations with the follow-up worked in. None if that is a request of its own, or no request."""
    request, own = Request(text, language, codebase), read_request(text, language, codebase)
    is_related = _adds(request) or has(request.tokens, "rather")
    if own.operations:
        is_related |= not set(map(_subject, before)).isdisjoint(map(_subject, own.operations))
        return own._replace(operations=_merged(before, own.operations)) if is_related else None
    steps: list[Step] = [corrected, _without_a_part, partial(_translated, keys=keys)]
    steps += [] if own.question and own.question.options else [_with_companions, _elsewhere]
    try:
        for step in steps:
            if (after := step(request, before)) and after != before:
                return Reading(after, [], None)
    except UnclearError as doubt:
        return Reading([], [], question_of(doubt))
    if own.question and own.question.options and _adds(request):
        return own._replace(question=replace(own.question, settled=own.question.settled + stored(before)))
    return None


def is_follow_up(text: str, language: Language, codebase: Codebase) -> bool:
    """Whether the text leans on what went before, so that searching the code for it makes no sense."""
    request = Request(text[:1000], language, codebase)
    is_short = len(text.split()) <= _LONGEST_FRAGMENT
    return is_short and (_adds(request) or has(request.tokens, "rather", "not", "that", "no", "change", "remove"))


def as_applied(operations: list[Operation], codebase: Codebase) -> list[Operation]:
    """Operations that change nothing on a branch that has these already, and that a follow-up can correct."""
    found: list[Operation] = []
    for one in operations:
        if isinstance(one, ops.ReplaceText):
            is_certain = one.key or len(matches_in(codebase, one.path, one.new)) == len(one.picks)
            found += [replace(one, old=one.new, picks=())] if is_certain else []
        elif isinstance(one, ops.RenameRoute | ops.RenameView):
            found.append(replace(one, old=one.new))
        elif isinstance(one, ops.SetTranslation | ops.SetRule | ops.SetConfig):
            found.append(one)
    return found


def _adds(request: Request) -> bool:
    words = [token for token in request.tokens if token.kind != "mark"]
    return has(words[:4] + words[-2:], "also") or has(words[:1], "and")


def _subject(operation: Operation) -> Hashable:
    """Equal for two operations of which the later one makes the earlier pointless."""
    match operation:
        case ops.ReplaceText(old=old, path=path, key=key, picks=picks):
            return old, path, key, picks
        case ops.SetTranslation(key=key, locale=locale):
            return key, locale
        case ops.SetRule(field=field, rule=rule, path=path, function=function):
            return field, rule.partition(":")[0].replace("nullable", "required"), path, function
        case ops.SetConfig(key=name) | ops.RenameRoute(old=name) | ops.RenameView(old=name):
            return type(operation), name
        case ops.SetMiddleware(route=route, middleware=middleware):
            return route, middleware.partition(":")[0]
    return operation


def _merged(before: list[Operation], added: list[Operation]) -> list[Operation]:
    return list({_subject(one): one for one in (*before, *added)}.values())


def _locale(operation: Operation) -> str:
    return getattr(operation, "locale", "") or locale_of(getattr(operation, "path", ""))


def _without_a_part(request: Request, before: list[Operation]) -> list[Operation] | None:
    """`laat het Engels maar zitten`, `not the "Next" one`."""
    if not has(request.tokens, "not", "keep", "remove") or len(request.text.split()) > _LONGEST_FRAGMENT:
        return None
    locales = {locale for token in request.tokens for locale in request.locales(token)}
    names = {token.text for token in request.tokens if token.kind in ("quote", "name") or not request.is_filler(token)}

    def is_named(one: Operation) -> bool:
        own = (getattr(one, name, None) for name in ("old", "new", "text", "field", "key"))
        return _locale(one) in locales if locales else not names.isdisjoint(own)

    return [one for one in before if not is_named(one)]


def _translated(request: Request, before: list[Operation], keys: list[str]) -> list[Operation] | None:
    """`ook in het Duits: "…"`."""
    named = [found[0] for token in request.tokens if (found := request.locales(token))]
    is_short = len(request.text.split()) <= _LONGEST_FRAGMENT
    if not (named and keys and (_adds(request) or is_short)) or has(request.tokens, "not", "keep", "remove"):
        return None
    given = [(quote, locale) for quote, locale in with_locales(request, request.unused("quote")) if locale]
    if not given or len(keys) > 1:
        wording = "translation_needed" if len(keys) == 1 else "translations_needed"
        raise UnclearError(note(wording, keys=keys, locale=named[0]))
    return _merged(before, [ops.SetTranslation(keys[0], locale, quote.text) for quote, locale in given])


def _replacements(operations: list[Operation]) -> list[tuple[str, str]]:
    return list(dict.fromkeys((one.old, one.new) for one in operations if isinstance(one, ops.ReplaceText)))


def _with_companions(request: Request, before: list[Operation]) -> list[Operation] | None:
    """`ook de tests`, `ook de maxlength`, `ook de hint`."""
    after = list(before)
    for old, new in _replacements(before):
        after += in_tests(request, old, new, before, []) if request.wants("tests") else []
        after += in_docs(request, old, new, before) if request.wants("docs") else []
    if request.wants("form") or request.wants("web"):
        with_hint = any(token.cues & {"form", "web"} and "attribute" not in token.cues for token in request.tokens)
        after = [
            replace(one, with_form=True, with_hint=with_hint or (one.with_form and one.with_hint))
            if isinstance(one, ops.SetRule)
            else one
            for one in after
        ]
    return after


def _elsewhere(request: Request, before: list[Operation]) -> list[Operation] | None:
    """`ook op de aanmaakpagina`, `nee, overal`: the proposal's last order is read again with the follow-up's words."""
    last = next((one for one in reversed(before) if not is_test(getattr(one, "path", ""))), None)
    is_placed = has(request.tokens, "at", "everywhere", "ordinal", "only") or any(map(request.subjects, request.tokens))
    order = _as_order(last) if is_placed and not request.unused("quote") else None
    if not (order and is_follow_up(request.text, request.language, request.codebase)):
        return None
    words = " ".join(token.text for token in request.tokens if not token.cues & {"no", "also", "rather", "ordinal"})
    again = read_request(f"{order} {words.removeprefix(',')}", request.language, request.codebase)
    options = again.question.options if again.question else []
    picks = chosen_options(request.text, [option.paths for option in options]) if options else []
    found = again.operations or restored([operation for pick in picks for operation in options[pick].operations])
    if not found or _adds(request):
        return _merged(before, found)
    return [one for one in before if _as_order(one) != order] + found


def _as_order(operation: Operation | None) -> str | None:
    """The operation in words, without the place that it is for."""
    match operation:
        case ops.ReplaceText(old=old, new=new):
            return f"replace “{old}” → “{new}”"
        case ops.SetMiddleware(middleware=middleware, remove=remove):
            return f"{'remove' if remove else 'add'} the middleware {middleware}"
        case ops.SetConfig(key=key):
            return f"set the {key.partition('.')[0]} setting"
    return None
