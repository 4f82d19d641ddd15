"""Working a follow-up into a proposal: more of it, less of it, or the same somewhere else."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from bot.core.notes import note
from bot.edits import operations as ops
from bot.edits.operations import Operation, restored, stored
from bot.edits.texts import matches_in
from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, language_of
from bot.understanding.companions import in_docs, in_tests
from bot.understanding.correcting import corrected
from bot.understanding.locales import with_locales
from bot.understanding.parts import merged, named_parts, subject_of
from bot.understanding.reading import Reading, question_of, read_request
from bot.understanding.replies import chosen_options
from bot.understanding.request import Request, UnclearError
from bot.understanding.tokens import has

_LONGEST_FRAGMENT = 8  # in words; a longer comment says "also" if it is about the proposal
Step = Callable[[Request, list[Operation]], list[Operation] | None]


def amend(request: Request, before: list[Operation], keys: list[str], is_asked_for: bool = False) -> Reading | None:
    """The proposal's operations with the follow-up worked in. None if that is a request of its own, or no request."""
    own = read_request(request.text, request.language, request.codebase, request.scope)
    adds = _adds(request) or request.scope is not None
    if own.operations:
        overlaps = not set(map(subject_of, before)).isdisjoint(map(subject_of, own.operations))
        is_related = adds or overlaps or has(request.tokens, "rather")
        return Reading(merged(before, own.operations), [], None) if is_related else None
    steps: list[Step] = [corrected, _with_fewer_parts, partial(_translated, keys=keys, is_asked_for=is_asked_for)]
    steps += [] if own.question and own.question.options else [_with_companions, _elsewhere]
    if any(isinstance(one, ops.EditFile | ops.WriteFile) for one in before):
        steps = []  # what a model wrote hangs together in ways that only a model can see
    question = own.question if _adds(request) or (adds and own.question and own.question.options) else None
    try:
        for step in steps:
            after = [one for one in step(request, before) or () if one in before or not _changes_nothing(one)]
            if after and after != before:
                return Reading(after, [note("remark_part_left_out")] * (len(after) < len(before)), None)
    except UnclearError as doubt:
        question = question_of(doubt)
    return Reading([], [], replace(question, settled=stored(before) + question.settled)) if question else None


def _changes_nothing(operation: Operation) -> bool:
    return isinstance(operation, ops.ReplaceText) and operation.old == operation.new


def is_follow_up(request: Request) -> bool:
    """Whether the text leans on what went before, so that searching the code for it makes no sense."""
    is_short = len(request.text.split()) <= _LONGEST_FRAGMENT
    return is_short and (
        _adds(request) or has(request.tokens, "rather", "not", "that", "no", "only", "good", "change", "remove")
    )


def as_applied(operations: list[Operation], codebase: Codebase) -> list[Operation]:
    """Operations that change nothing on a branch that has these already, and that a follow-up can correct."""
    found: list[Operation] = []
    for one in operations:
        if isinstance(one, ops.ReplaceText):
            matches = matches_in(codebase, one.path, one.new)
            is_certain = (
                any(match.found.key == one.key for match in matches) if one.key else len(matches) == len(one.picks)
            )
            found += [replace(one, old=one.new, picks=())] if is_certain else []
        elif isinstance(one, ops.RenameRoute | ops.RenameView):
            found.append(replace(one, old=one.new))
        elif isinstance(one, ops.SetTranslation | ops.SetRule | ops.SetConfig):
            found.append(one)
    return merged([], found)


def _adds(request: Request) -> bool:
    words = [token for token in request.tokens if token.kind != "mark"]
    return has(words[:4] + words[-2:], "also") or has(words[:1], "and")


def _with_fewer_parts(request: Request, before: list[Operation]) -> list[Operation] | None:
    """`laat het Engels maar zitten`, `not the "Next" one`, `alleen op de aanmaakpagina`."""
    after, chosen = (
        before,
        {getattr(one, "new", None) for one in before} | {getattr(one, "text", None) for one in before},
    )
    for clause in request.clauses:
        named = named_parts(request, clause, before)
        is_praise = has(clause, "good") or (has(clause, "keep") and any(token.text in chosen for token in clause))
        if named and not is_praise and len(clause) <= _LONGEST_FRAGMENT:
            is_dropped, is_sole = has(clause, "not", "keep", "remove"), has(clause, "only")
            after = [one for one in after if is_dropped == is_sole or (one in named) == is_sole]
    return after


def _translated(
    request: Request, before: list[Operation], keys: list[str], is_asked_for: bool
) -> list[Operation] | None:
    """`ook in het Duits: "…"`. Beside a hard-coded text, the quote is the key's only if Smid asked for it."""
    named = [found[0] for token in request.tokens if (found := request.locales(token))]
    is_short = len(request.text.split()) <= _LONGEST_FRAGMENT
    if not (named and keys and (_adds(request) or is_short)) or has(
        request.tokens, "not", "keep", "remove", "good", "only"
    ):
        return None
    quotes = request.unused("quote")
    given = [(quote, locale) for quote, locale in with_locales(request, quotes) if locale]
    is_one_text = len(keys) == 1 and (is_asked_for or not quotes or len({old for old, _ in _replacements(before)}) <= 1)
    if not (is_one_text and len(quotes) == len(set(map(language_of, named))) == len({quote for quote, _ in given})):
        wording = "translation_needed" if is_one_text else "translations_needed"
        raise UnclearError(note(wording, keys=keys, locale=list(dict.fromkeys(named))))
    return merged(before, [ops.SetTranslation(keys[0], locale, quote.text) for quote, locale in given])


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
    order = _as_order(last, request) if (is_placed or _adds(request)) and not request.unused("quote") else None
    if not (order and is_follow_up(request)) or has(request.tokens, "not", "keep", "good"):
        return None
    words = " ".join(token.text for token in request.tokens if not token.cues & {"no", "also", "rather", "ordinal"})
    again = read_request(f"{order} {words.removeprefix(',')}", request.language, request.codebase)
    options = again.question.options if again.question and again.question.notes[0].key == "text_ambiguous" else []
    picks = chosen_options(request.text, [option.paths for option in options]) if options else []
    found = again.operations or restored([operation for pick in picks for operation in options[pick].operations])
    if not found or _adds(request):
        return merged(before, found)
    return [one for one in before if _as_order(one, request) != order] + found


def _as_order(operation: Operation | None, request: Request) -> str | None:
    """The operation in words, without the place that it is for."""
    match operation:
        case ops.ReplaceText(old=old, new=new):
            return f"replace “{old}” → “{new}”"
        case ops.SetMiddleware(middleware=middleware, remove=remove):
            return f"{'remove' if remove else 'add'} the middleware {middleware}"
        case ops.SetRule(path=path, rule=rule) if _adds(request):
            return f"in {path} make" + f" {rule.partition(':')[0]} characters" * bool(request.unused("number"))
        case ops.SetConfig(key=key):
            return f"set the {key.partition('.')[0]} setting"
    return None
