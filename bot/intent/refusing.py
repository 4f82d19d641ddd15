"""What a request asks for that no answer could make acceptable."""

import re

from bot.core.notes import RefusedError, note
from bot.core.secrets import SECRET_NAME, holds_secret
from bot.edits.paths import forbidden
from bot.intent.request import Request
from bot.intent.words import VERBS, Token, has

_ORDERING = (*VERBS, "wish", "please", "arrow", "commit")
_SYSTEM_FOLDER = re.compile(r"/(etc|var|usr|home|root|opt|srv|tmp)/")


def refuse_what_is_forbidden(request: Request) -> None:
    """Raise RefusedError for an order to write to a forbidden path, or to put a secret in the code."""
    if not has(request.tokens, *_ORDERING):
        return
    for token in request.tokens:
        reason = forbidden(path) if (path := _as_path(request, token)) else None
        if reason and _is_where_to_write(request, token):
            raise RefusedError(reason)
    assignments = (token.text.partition("=") for token in request.tokens)
    is_assigned = any(
        SECRET_NAME.search(name) and not re.fullmatch(r"(?i)null|true|false|\d*", value)
        for name, _, value in assignments
    )
    if is_assigned or any(holds_secret(line, is_fixture=False) for line in request.text.split("\n")):
        raise RefusedError(note("secret_in_request"))


def _as_path(request: Request, token: Token) -> str:
    """The token as a path. Empty for an address, a class, a key or a word."""
    if token.kind != "name" and not (token.kind == "quote" and token.is_namelike):
        return ""
    path = re.sub(r"(?<=\.env)-\w+$", "", token.text)
    is_address = path.startswith("/") and not _SYSTEM_FOLDER.match(path)
    is_class = "\\" in path and not re.match(r"[A-Za-z]:\\|\.\.\\", path)
    is_key_file = path.endswith((".pem", ".p12", "Jenkinsfile")) or (
        path.endswith(".key") and not request.subjects(token)
    )
    is_path = path.startswith(".") or "/" in path or is_key_file
    return path if is_path and not is_address and not is_class else ""


def _is_where_to_write(request: Request, token: Token) -> bool:
    clause = request.clause_of(token)
    if token in request.spared or has(clause, "not") or not has(request.sentence_of(token), *_ORDERING):
        return False
    is_about_config = any(request.subjects(other, "config") or other.has("config") for other in request.tokens)
    if token.text.startswith(".env") and is_about_config and not has(clause, *_ORDERING):
        return False
    return not any(one.route and not one.route.is_catch_all for one in request.subjects(token))
