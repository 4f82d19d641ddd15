"""A whole request: the operations in it, or why it needs a question."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.core.language import Language
from bot.core.notes import Note, Place, RefusedError, note
from bot.core.outcomes import Option, Question
from bot.edits.operations import Operation, WriteFile, stored
from bot.edits.paths import forbidden
from bot.edits.secrets import SECRET_NAME, holds_secret
from bot.retrieval.codebase import Codebase
from bot.understanding.configuring import read_config
from bot.understanding.renaming import read_renames
from bot.understanding.replacing import is_screen_text, read_replacements, texts_in
from bot.understanding.request import VERBS, Request, Token, UnclearError, has
from bot.understanding.routing import read_middleware
from bot.understanding.translating import read_translations
from bot.understanding.validating import read_rules

MOST_OPTIONS = 12
MOST_TOKENS = 1500  # a longer text is a specification or a log, not an exact edit
_WH_QUESTION = re.compile(
    r"(?:^|[.!?:,\n] *|\b(?:op|in|van|uit|met|on|from|auf|en|and|und) )(waar(?:om|door|vandaan)?|wat|wie|hoe\w*|welke?|wanneer|wh(?:at|ere|o|y|ich)|how|wo(?:her|durch)?|welche\w*|wer|warum|wann)\b[^.!?\n]*(?:\?|$)",
    re.IGNORECASE,
)
# The readers that need the least doubt go first, and each leaves the next what it has not used.
_READERS: tuple[Callable[[Request], Iterator[list[Operation]]], ...] = (
    read_middleware,
    read_config,
    read_renames,
    read_translations,
    read_replacements,
    read_rules,
)


class Reading(NamedTuple):
    operations: list[Operation]
    remarks: list[Note]
    question: Question | None
    is_partial: bool = False  # some of it is beyond the exact operations


def asks_for_change(text: str, language: Language, codebase: Codebase) -> bool:
    request = Request(text[:4000], language, codebase)
    if has(request.tokens, "arrow") and len(request.unused("quote")) > 1:
        return True
    if any(has(clause[:5], *VERBS) or clause[-1].text == "?" for clause in request.orders()) and not _WH_QUESTION.match(text):
        return True
    if _WH_QUESTION.search(text) or re.search(r"^#\d+ |Exception|Error:", text, re.MULTILINE):
        return False
    is_yes_or_no = text.rstrip().endswith("?") and not request.unused("quote", "number")
    return has(request.tokens, "should", "instead", "rename", "arrow", "change") and not is_yes_or_no


def read_request(text: str, language: Language, codebase: Codebase, scope: Place | None = None) -> Reading:
    """Raises RefusedError for a request that no answer could make acceptable."""
    request = Request(text, language, codebase, scope)
    _refuse_forbidden_paths(request)
    operations: list[Operation] = []
    doubts: list[UnclearError] = []
    for reader in _READERS if len(request.tokens) <= MOST_TOKENS else ():
        if reader is read_rules and (operations or doubts) and not _unread_orders(request):
            break
        try:
            for found in reader(request):
                operations += found
        except UnclearError as doubt:
            doubts.append(doubt)
    operations = list(dict.fromkeys(operations or ([] if doubts else _deletions(request))))
    unread = _unread_orders(request) + _unread_texts(request) if operations or doubts else []
    partly = [note("part_not_understood", text=request.source_of(tokens)[:200]) for tokens in unread[:3]]
    if not doubts and not partly:
        return Reading(operations, request.remarks, None)
    # Options can stand for the whole request only if they are its one open point.
    choices = doubts[0].choices if doubts else []
    options = [Option(choice.label, list(filter(None, choice.paths)), stored(choice.operations)) for choice in choices[:MOST_OPTIONS]]
    notes = [*(doubts[0].notes if doubts else partly), *([note("more_options", count=len(choices) - MOST_OPTIONS)] if len(choices) > MOST_OPTIONS else [])]
    return Reading([], [], Question(notes, options, stored(operations)), is_partial=not doubts)


def _refuse_forbidden_paths(request: Request) -> None:
    for token in request.tokens:
        path = re.sub(r"(?<=\.env)-\w+$", "", token.text) if token.kind == "name" or (token.kind == "quote" and token.is_namelike) else ""
        is_address = path.startswith("/") and not re.match(r"/(etc|var|usr|home|root|opt|srv|tmp)/", path)
        is_class = "\\" in path and not re.match(r"[A-Za-z]:\\|\.\.\\", path)
        is_path = path.startswith(".") or "/" in path or path.endswith((".pem", ".p12", "Jenkinsfile")) or (path.endswith(".key") and not request.subjects(token))
        reason = forbidden(path) if is_path and not is_address and not is_class else None
        clause = request.clause_of(token)
        is_where_to_write = has(request.sentence_of(token), *VERBS, "should", "arrow") and not has(clause, "not") and not request.is_excluded(token)
        is_story = path.startswith(".env") and not has(clause, *VERBS, "should", "arrow") and any(request.subjects(other, "config") or "config" in other.cues for other in request.tokens)
        if reason and is_where_to_write and not is_story and not request.subjects(token, "route"):
            raise RefusedError(reason)
        name, _, value = token.text.partition("=")
        if holds_secret(token.text, is_fixture=True) or (value and SECRET_NAME.search(name) and _literal_secret(value)):
            raise RefusedError(note("secret_in_request"))


def _literal_secret(value: str) -> bool:
    return value.lower() not in ("null", "true", "false") and not value.isdecimal()


def _deletions(request: Request) -> list[Operation]:
    """Emptying or deleting a file. The guards then say whether that is allowed."""
    for token in request.unused("name", "quote"):
        paths = [place.path for subject in request.subjects(token, "file", "view") for place in subject.places]
        folder = [path for path in request.codebase.snapshot.files if path.startswith(token.text.strip("/*") + "/")]
        verbs = [other for other in request.tokens if other.cues & {"remove", "wipe"} and not request.is_excluded(other)]
        is_all = has(request.tokens, "wipe", "everything", "everywhere")
        is_the_object = any(verb.clause == token.clause and not any("at" in word.cues for word in request.between(verb, token)) for verb in verbs)
        if verbs and (is_all or is_the_object) and not texts_in(request) and (targets := paths[:1] if len(paths) == 1 else folder):
            if is_all or len(targets) > 1:
                raise RefusedError(note("wipe_refused", path=token.text))
            request.use(token)
            return [WriteFile(targets[0], None)]
    return []


def _unread_orders(request: Request) -> list[list[Token]]:
    """Clauses that ask for something more than was read. "Update the tests too" belongs to what was."""
    unread = []
    for clause in request.orders():
        if any(token.is_used for token in clause) or has(clause, "tests", "follows", "form", "keep", "not", "only") or clause[0].is_aside:
            continue
        content = [token for token in clause if not request.is_filler(token) and not token.cues & {*VERBS, "should", "asking", "also", "translation", "key", "hardcoded", "everywhere", "config", "name"}]
        is_about_what_was_read = all(request.subjects(token) or request.locales(token) or token.cues & {"route", "view", "middleware"} for token in content)
        is_first = not any(token.is_used for token in request.tokens[: clause[0].at])
        introduces = is_first and (has(clause[:5], "change", "rename") or request.text[clause[-1].start - 1 : clause[-1].end].strip().endswith(":"))
        if len(content) > (0 if has(clause, "add", "remove") else 1) and not is_about_what_was_read and not introduces:
            unread.append(clause)
    return unread


def _unread_texts(request: Request) -> list[list[Token]]:
    """A quoted text that is nowhere in the application, in a clause that asks for something, is a new text left over."""
    left = (token for token in texts_in(request) if has(request.clause_of(token), *VERBS, "should", "arrow") and not request.is_excluded(token))
    return [request.clause_of(token) for token in left if not token.is_code and not is_screen_text(request, token) and not has(request.near(token, 2, 1), "place", "at")]
