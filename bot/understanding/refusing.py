"""What a request asks for that no answer could make acceptable, and deleting a file, which may be."""

import re

from bot.core.notes import RefusedError, note
from bot.edits.operations import Operation, WriteFile
from bot.edits.paths import forbidden
from bot.edits.secrets import SECRET_NAME, holds_secret
from bot.understanding.replacing import texts_in
from bot.understanding.request import Request
from bot.understanding.tokens import ORDERS, VERBS, Token, has


def refuse_forbidden_paths(request: Request) -> None:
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
            has(request.sentence_of(token), *ORDERS, "committing")
            and not has(clause, "not")
            and not request.is_excluded(token)
        )
        is_story = (
            path.startswith(".env")
            and not has(clause, *ORDERS, "committing")
            and any(request.subjects(other, "config") or "config" in other.cues for other in request.tokens)
        )
        is_route = any(one.route and not one.route.is_catch_all for one in request.subjects(token))
        if is_where_to_write and not is_story and not is_route:
            raise RefusedError(reason)


def refuse_secrets(request: Request) -> None:
    assignments = (token.text.partition("=") for token in request.tokens)
    is_assigned = any(
        SECRET_NAME.search(name) and not re.fullmatch(r"(?i)null|true|false|\d*", value)
        for name, _, value in assignments
    )
    if has(request.tokens, *VERBS, "should", "committing") and (
        is_assigned or any(holds_secret(line, is_fixture=False) for line in request.text.split("\n"))
    ):
        raise RefusedError(note("secret_in_request"))


def deletions(request: Request) -> list[Operation]:
    """Emptying or deleting a file. The guards then say whether that is allowed."""
    verbs = [token for token in request.tokens if token.cues & {"remove", "wipe"} and not request.is_excluded(token)]
    if not verbs or texts_in(request):
        return []
    is_all = has(request.tokens, "wipe", "everything", "everywhere")
    for token in request.unused("name", "quote", "word"):
        is_the_object = any(
            verb.clause == token.clause and not has(request.between(verb, token), "at") for verb in verbs
        )
        if (is_all or is_the_object) and (targets := _files_named(request, token)):
            if is_all or len(targets) > 1:
                raise RefusedError(note("wipe_refused", path=token.text))
            request.use(token)
            return [WriteFile(targets[0], None)]
    return []


def _files_named(request: Request, token: Token) -> list[str]:
    """The one file that the token names, or all of its folder."""
    paths = [place.path for subject in request.subjects(token, "file", "view", "class") for place in subject.places]
    if len(paths) == 1:
        return paths
    if token.kind == "word" and not has(request.near(token, 1, 1), "folder"):
        return []
    folder = token.text.strip("/*") + "/"
    return [path for path in request.codebase.snapshot.files if path.startswith(folder)]
