"""A whole request: the operations in it, or why it needs a question."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bot.core import limits
from bot.core.language import Language
from bot.core.notes import Note, Place, RefusedError, note
from bot.core.outcomes import MOST_OPTIONS, Option, Question
from bot.edits.operations import Operation, WriteFile, stored
from bot.edits.paths import forbidden
from bot.edits.secrets import SECRET_NAME, holds_secret
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import mentions_in, stack_frames
from bot.understanding.bare_texts import with_quotes
from bot.understanding.configuring import read_config
from bot.understanding.overreach import asks_for_more
from bot.understanding.pointing import read_pointing
from bot.understanding.renaming import read_renames
from bot.understanding.replacing import is_screen_text, read_replacements, texts_in
from bot.understanding.request import ARROWS, VERBS, Request, Token, UnclearError, cues_of, has
from bot.understanding.routing import read_middleware
from bot.understanding.translating import read_translations
from bot.understanding.validating import read_rules

_WH_QUESTION = re.compile(
    r"(?:^|[.!?:,\n] *|\b(?:op|in|van|uit|met|on|from|auf|en|and|und) )(waar(?:om|door|vandaan)?|wat|wie"
    r"|hoe\w*|welke?|wanneer|wh(?:at|ere|o|y|ich)|how|wo(?:her|durch)?|welche\w*|wer|warum|wann)\b[^.!?\n]*(?:\?|$)",
    re.IGNORECASE,
)
# The readers that need the least doubt go first, and each leaves the next what it has not used.
_READERS: tuple[Callable[[Request], Iterator[list[Operation]]], ...] = (
    read_middleware,
    read_config,
    read_renames,
    read_translations,
    read_replacements,
    read_pointing,
    read_rules,
)


class Reading(NamedTuple):
    operations: list[Operation]
    remarks: list[Note]
    question: Question | None
    is_partial: bool = False  # some of it is beyond the exact operations


def asks_a_question(text: str) -> bool:
    """Who, what, where, or a pasted error: never a change, whatever else it holds."""
    own_words = "".join(
        m.text if m.kind == "mark" else " " + (m.text if m.kind == "word" else "x") for m in mentions_in(text)
    ).strip()
    opening = re.match(r"\W*(?:(?:hoi|hi|hey|hallo|hello)\W+)?(\w+)", own_words.lower())
    is_an_order = (opening and cues_of(opening[1]) & set(VERBS)) or any(f" {arrow} " in text for arrow in ARROWS[:-1])
    return bool(
        (_WH_QUESTION.search(own_words) and not is_an_order) or (next(stack_frames(text), None) and not is_an_order)
    )


def asks_for_change(text: str, language: Language, codebase: Codebase) -> bool:
    """For a request in which no exact operation was found."""
    request = Request(text[:4000], language, codebase)
    return any(request.orders()) or (
        has(request.tokens, "should", "instead", "rename", "arrow") and not text.rstrip().endswith("?")
    )


def read_request(
    text: str, language: Language, codebase: Codebase, scope: Place | None = None, seen: Sequence[str] = ()
) -> Reading:
    """Raises RefusedError for a request that no answer could make acceptable."""
    request = Request(with_quotes(text, codebase), language, codebase, scope, seen)
    if len(request.tokens) > limits.EXACT_REQUEST_WORDS:
        _refuse_secrets(request)
        return Reading([], [], None)
    _refuse_forbidden_paths(request)
    _refuse_secrets(request)
    operations: list[Operation] = []
    for reader in _READERS:
        if reader is read_rules and (operations or request.doubts) and not _unread_orders(request):
            break
        with request.one_part():
            for found in reader(request):
                operations += found
    operations = list(dict.fromkeys(operations or ([] if request.doubts else _deletions(request))))
    if asks_for_more(request, operations):
        return Reading([], [], None)
    is_begun = operations or any(doubt.choices for doubt in request.doubts)
    unread = (
        _unread_orders(request) + _unread_texts(request) + _unread_arrows(request) + _unread_items(request)
        if is_begun
        else []
    )
    points = [_point(doubt) for doubt in request.doubts]
    if unread:
        parts = list(dict.fromkeys(request.source_of(tokens)[:200] for tokens in unread))[:3]
        points.append(Question([note("part_not_understood", parts=parts)], [Option(note("option_without"), [], [])]))
    if not points:
        return Reading(operations, request.remarks, None)
    return Reading([], [], Question(points[0].notes, points[0].options, stored(operations), points[1:]), bool(unread))


def _point(doubt: UnclearError) -> Question:
    options = [
        Option(choice.label, list(filter(None, choice.paths)), stored(choice.operations)) for choice in doubt.choices
    ]
    more = [note("more_options", count=len(options), shown=MOST_OPTIONS)] if len(options) > MOST_OPTIONS else []
    return Question(doubt.notes + more, options)


def _refuse_forbidden_paths(request: Request) -> None:
    for token in request.tokens:
        path = (
            re.sub(r"(?<=\.env)-\w+$", "", token.text)
            if token.kind == "name" or (token.kind == "quote" and token.is_namelike)
            else ""
        )
        is_address = path.startswith("/") and not re.match(r"/(etc|var|usr|home|root|opt|srv|tmp)/", path)
        is_class = "\\" in path and not re.match(r"[A-Za-z]:\\|\.\.\\", path)
        is_path = (
            path.startswith(".")
            or "/" in path
            or path.endswith((".pem", ".p12", "Jenkinsfile"))
            or (path.endswith(".key") and not request.subjects(token))
        )
        reason = forbidden(path) if is_path and not is_address and not is_class else None
        if reason is None:
            continue
        clause = request.clause_of(token)
        is_where_to_write = (
            has(request.sentence_of(token), *VERBS, "should", "arrow", "committing")
            and not has(clause, "not")
            and not request.is_excluded(token)
        )
        is_story = (
            path.startswith(".env")
            and not has(clause, *VERBS, "should", "arrow", "committing")
            and any(request.subjects(other, "config") or "config" in other.cues for other in request.tokens)
        )
        if is_where_to_write and not is_story and not request.subjects(token, "route"):
            raise RefusedError(reason)


def _refuse_secrets(request: Request) -> None:
    assignments = (token.text.partition("=") for token in request.tokens)
    is_assigned = any(
        SECRET_NAME.search(name) and not re.fullmatch(r"(?i)null|true|false|\d*", value)
        for name, _, value in assignments
    )
    if has(request.tokens, *VERBS, "should", "committing") and (
        is_assigned or any(holds_secret(line, is_fixture=False) for line in request.text.split("\n"))
    ):
        raise RefusedError(note("secret_in_request"))


def _deletions(request: Request) -> list[Operation]:
    """Emptying or deleting a file. The guards then say whether that is allowed."""
    for token in request.unused("name", "quote", "word"):
        paths = [place.path for subject in request.subjects(token, "file", "view", "class") for place in subject.places]
        folder = (
            [path for path in request.codebase.snapshot.files if path.startswith(token.text.strip("/*") + "/")]
            if token.kind != "word"
            else []
        )
        verbs = [
            other for other in request.tokens if other.cues & {"remove", "wipe"} and not request.is_excluded(other)
        ]
        is_all = has(request.tokens, "wipe", "everything", "everywhere")
        is_the_object = any(
            verb.clause == token.clause and not any("at" in word.cues for word in request.between(verb, token))
            for verb in verbs
        )
        if (
            verbs
            and (is_all or is_the_object)
            and not texts_in(request)
            and (targets := paths[:1] if len(paths) == 1 else folder)
        ):
            if is_all or len(targets) > 1:
                raise RefusedError(note("wipe_refused", path=token.text))
            request.use(token)
            return [WriteFile(targets[0], None)]
    return []


def _unread_orders(request: Request) -> list[list[Token]]:
    """Clauses that ask for something more than was read. "Update the tests too" belongs to what was."""
    unread = []
    for clause in request.orders():
        if (
            any(token.is_used for token in clause)
            or has(clause, "tests", "follows", "form", "keep", "not", "only")
            or clause[0].is_aside
        ):
            continue
        content = [
            token
            for token in clause
            if not request.is_filler(token)
            and not token.cues
            & {*VERBS, "should", "asking", "also", "translation", "key", "hardcoded", "everywhere", "config", "name"}
        ]
        is_about_what_was_read = all(
            request.subjects(token) or request.locales(token) or token.cues & {"route", "view", "middleware"}
            for token in content
        )
        is_first = not any(token.is_used for token in request.tokens[: clause[0].at])
        introduces = is_first and (
            has(clause[:5], "change", "rename")
            or request.text[clause[-1].start - 1 : clause[-1].end].strip().endswith(":")
        )
        if len(content) > (0 if has(clause, "add", "remove") else 1) and not is_about_what_was_read and not introduces:
            unread.append(clause)
    return unread


def _unread_texts(request: Request) -> list[list[Token]]:
    """A quoted text that the application lacks, in a clause that asks for something, is a new text left over."""
    left = (
        token
        for token in texts_in(request)
        if has(request.clause_of(token), *VERBS, "should", "arrow") and not request.is_excluded(token)
    )
    return [
        request.clause_of(token)
        for token in left
        if not token.is_code
        and not is_screen_text(request, token)
        and not has(request.near(token, 2, 1), "place", "at")
    ]


def _unread_arrows(request: Request) -> list[list[Token]]:
    """An arrow in a sentence that was not used; "Instellingen → Profiel" is the way to a page, though."""
    sentences = (request.sentence_of(token) for token in request.tokens if "arrow" in token.cues and token.text != ">")
    return [
        tokens for tokens in sentences if not any(token.is_used for token in tokens) and not has(tokens, "at", "place")
    ]


def _unread_items(request: Request) -> list[list[Token]]:
    """In `A and B`, a name that the application knows is as much part of the order as the one that was read."""
    sides = ((request.before(token, 1), request.after(token, 1)) for token in request.tokens if "and" in token.cues)
    pairs = (first + second for first, second in sides if first and second and first[0].clause == second[0].clause)
    return [
        [left]
        for pair in pairs
        for read, left in (pair, pair[::-1])
        if read.is_used and not left.is_used and not request.is_excluded(left)
        if {one.kind for one in request.subjects(read)} & {one.kind for one in request.subjects(left)}
    ]
