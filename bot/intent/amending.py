"""Working a follow-up into a proposal: another value, more of it, less of it, or the same somewhere else."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from rapidfuzz import fuzz

from bot import operations as ops
from bot.core.notes import note
from bot.core.outcomes import Option, Question
from bot.edits.texts import matches_in
from bot.intent.companions import with_companions
from bot.intent.correcting import Correction, corrections
from bot.intent.keys import named_locales, with_locales
from bot.intent.parts import named_parts
from bot.intent.phrases import quoted_texts
from bot.intent.reading import Reading, read_request
from bot.intent.relocating import elsewhere
from bot.intent.request import Request
from bot.intent.words import has, words_of
from bot.operations import Operation, merged, stored
from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, language_of

LONGEST_FRAGMENT = 8  # in words; a longer comment says "also" if it is about the proposal
REWORDING = 70  # out of 100: a new text that is this much like one in the proposal corrects that one
Step = Callable[[Request, list[Operation]], list[Operation] | Question | None]


def amend(request: Request, before: list[Operation], keys: list[str], is_asked_for: bool = False) -> Reading | None:
    """The proposal's operations with the follow-up worked in. None if that is a request of its own, or no request.

    `keys` are the translation keys that the proposal sets. `is_asked_for` says that Smid asked for their text.
    """
    own = read_request(request)
    is_addition = _adds(request) or request.line is not None
    subjects = {operation.subject for operation in before}
    is_corrected = any(operation.subject in subjects for operation in own.operations) or request.wants("rather")
    has_one_text = len(quoted_texts(request)) == 1 and not _adds(request)
    is_pointing_at_a_part = has_one_text and _corrected(request, before) not in (None, before)
    if own.operations and not is_pointing_at_a_part:
        return Reading(merged(before, own.operations), [], None) if is_addition or is_corrected else None
    steps: list[Step] = [_corrected, _with_fewer_parts, partial(_translated, keys=keys, is_asked_for=is_asked_for)]
    steps += [_with_companions, _elsewhere]
    if any(isinstance(operation, ops.EditFile | ops.WriteFile | ops.RemoveFile) for operation in before):
        steps = []  # what a model wrote hangs together in ways that only a model can see
    question = own.question if _adds(request) or (is_addition and own.question and own.question.options) else None
    for step in steps:
        after = step(request, before)
        if isinstance(after, Question):
            question = after
            break
        kept = [operation for operation in after or () if operation in before or not _changes_nothing(operation)]
        if kept and kept != before:
            return Reading(kept, [note("remark_part_left_out")] if len(kept) < len(before) else [], None)
    return Reading([], [], replace(question, settled=stored(before) + question.settled)) if question else None


def _changes_nothing(operation: Operation) -> bool:
    return isinstance(operation, ops.ReplaceText) and operation.old == operation.new


def _is_short(request: Request) -> bool:
    return len(words_of(request.tokens)) <= LONGEST_FRAGMENT


def is_follow_up(request: Request) -> bool:
    """Whether the text leans on what went before, so that searching the code for it makes no sense."""
    leaning = ("rather", "not", "no", "only", "good", "change", "remove", "other", "prefer", "everywhere")
    return _is_short(request) and (_adds(request) or has(request.tokens, *leaning))


def _adds(request: Request) -> bool:
    words = words_of(request.tokens)
    return has(words[:4] + words[-2:], "also") or has(words[:1], "and")


def as_applied(operations: list[Operation], codebase: Codebase) -> list[Operation]:
    """Operations that change nothing on a branch that has these already, and that a follow-up can correct."""
    found: list[Operation] = []
    for operation in operations:
        if isinstance(operation, ops.ReplaceText):
            matches = matches_in(codebase, operation.path, operation.new)
            has_key = any(match.found.key == operation.key for match in matches)
            if has_key if operation.key else len(matches) == len(operation.picks):
                found.append(replace(operation, old=operation.new, picks=()))
        elif isinstance(operation, ops.RenameRoute | ops.RenameView) or (
            isinstance(operation, ops.Rewrite) and operation.unit
        ):
            found.append(replace(operation, old=operation.new))
        elif isinstance(operation, ops.SetTranslation | ops.SetRule | ops.SetConfig):
            found.append(operation)
    return merged([], found)


def _corrected(request: Request, before: list[Operation]) -> list[Operation] | Question | None:
    """`toch maar 100`, `sorry, "X" is better`, `op de bewerkpagina liever "X"`."""
    if _adds(request) and not request.wants("rather"):
        return None
    found: dict[Operation, Correction] = {}
    for operation in before:
        listed = [one for one in corrections(request, operation) if _is_about(request, one, operation, before)]
        if len(listed) == 1:
            found[operation] = listed[0]
    # The tests that follow a text have its value, and so are corrected with it.
    groups: dict[object, list[Operation]] = {}
    for operation in found:
        groups.setdefault(_value_of(operation), []).append(operation)
    values = {correction.value for correction in found.values()}
    if len(groups) > 1 and len(values) == 1:
        text = next(iter(values)).text
        alike = [value for value in groups if fuzz.ratio(str(value), text) >= REWORDING]
        if len(alike) == 1 and isinstance(alike[0], str) and not text.isdecimal():
            found = {operation: found[operation] for operation in groups[alike[0]]}
            groups = {}
    if len(groups) > 1 and len(values) == 1:
        options = [
            Option(
                note("option_value", text=str(value)),
                [str(value)],
                stored([one for part in group for one in found[part].operations]),
            )
            for value, group in groups.items()
        ]
        return Question([note("correction_ambiguous", text=next(iter(found.values())).value.text)], options)
    return [one for operation in before for one in (found[operation].operations if operation in found else [operation])]


def _value_of(operation: Operation) -> object:
    slots = ("new", "text", "rule", "value", "middleware", "field")
    return next(getattr(operation, slot) for slot in slots if hasattr(operation, slot))


def _is_about(request: Request, correction: Correction, operation: Operation, before: list[Operation]) -> bool:
    """Whether all that the correction's sentence names, in words or by its present value, is this operation."""
    value = correction.value
    present = {
        str(_value_of(one)).rpartition(":")[2]
        for one in before
        if hasattr(one, "subject") and not isinstance(one, ops.ExtractText)
    }
    reach = request.sentence_of(value) if len(request.sentences) == 1 else request.clause_of(value)
    naming = [
        token
        for token in reach
        if token not in correction.tokens
        and (token.clause == value.clause or token.text in present or request.locales(token))
        and not request.clause_of(token)[0].has("reason")
    ]
    if value.text in present and any(token.kind == "quote" for token in request.tokens[value.at + 1 :]):
        return False  # in `replace "proposed" with "better"`, the first only says which part
    parts = named_parts(request, naming, before)
    return (
        parts is None
        or operation in parts
        or (is_test(getattr(operation, "path", "")) and any(_value_of(one) == _value_of(operation) for one in parts))
    )


def _with_fewer_parts(request: Request, before: list[Operation]) -> list[Operation]:
    """`laat het Engels maar zitten`, `not the "Next" one`, `alleen op de aanmaakpagina`."""
    after, proposed = before, {_value_of(operation) for operation in before}
    for clause in request.clauses:
        named = named_parts(request, clause, before)
        is_praise = has(clause, "good") or (has(clause, "keep") and any(token.text in proposed for token in clause))
        if not named or is_praise or len(words_of(clause)) > LONGEST_FRAGMENT:
            continue
        if has(clause, "only") and not has(clause, "not"):
            after = [operation for operation in after if operation in named]
        elif has(clause, "not", "keep", "remove", "without", "withdraw", "except"):
            after = [operation for operation in after if operation not in named]
    return after


def _translated(
    request: Request, before: list[Operation], keys: list[str], is_asked_for: bool
) -> list[Operation] | Question | None:
    """`ook in het Duits: "…"`. Beside a hard-coded text, the quote is the key's only if Smid asked for it."""
    named, quotes = named_locales(request, []), quoted_texts(request)
    is_declining = has(request.tokens, "not", "keep", "remove", "good", "only", "withdraw")
    if not (named and keys and (_adds(request) or _is_short(request))) or is_declining:
        return None
    given = with_locales(request, quotes, named) if quotes else []
    replaced = {operation.old for operation in before if isinstance(operation, ops.ReplaceText)}
    is_one_text = len(keys) == 1 and (is_asked_for or not quotes or len(replaced) <= 1)
    languages = {language_of(locale) for _, locale in named}
    if not (is_one_text and len(quotes) == len(languages) == len({quote for quote, _ in given})):
        wording = "translation_needed" if is_one_text else "translations_needed"
        return Question([note(wording, keys=keys, locale=list(dict.fromkeys(locale for _, locale in named)))])
    return merged(before, [ops.SetTranslation(keys[0], locale, quote.text) for quote, locale in given])


def _with_companions(request: Request, before: list[Operation]) -> list[Operation]:
    """`ook de tests`, `ook de maxlength`, `laat het formulier zoals het is`."""
    after = with_companions(request, before, [])
    is_form_spared = has(list(request.spared), "form") or (request.wants("server") and request.wants("only"))
    if not (request.wants("form") or is_form_spared):
        return after
    return [
        replace(one, with_form=not is_form_spared, keeps_form=is_form_spared) if isinstance(one, ops.SetRule) else one
        for one in after
    ]


def _elsewhere(request: Request, before: list[Operation]) -> list[Operation] | Question | None:
    """`ook op de aanmaakpagina`, `nee, overal`, `the other one`: the last operation gets another target."""
    last = next((one for one in reversed(before) if not is_test(getattr(one, "path", ""))), None)
    is_declining = has(request.tokens, "keep", "good") or any(
        token.has("not") and not token.has("no") for token in request.tokens
    )
    if last is None or not is_follow_up(request) or is_declining or quoted_texts(request):
        return None
    found = elsewhere(request, last, before)
    if isinstance(found, Question) or not found:
        return found or None
    if _adds(request):
        return merged(before, found)
    return [one for one in before if (type(one), _value_of(one)) != (type(last), _value_of(last))] + found
