"""Delete this file. The guards then say whether that is allowed."""

from collections.abc import Iterator

from bot.core.notes import RefusedError, note
from bot.intent.candidates import Candidate
from bot.intent.mood import is_order
from bot.intent.request import Request
from bot.intent.words import Token, has
from bot.operations import WriteFile


def candidates(request: Request) -> Iterator[Candidate]:
    for verb in request.tokens:
        clause = request.clause_of(verb)
        if (
            not verb.has("remove", "wipe")
            or verb in request.spared
            or has(clause, "not")
            or not is_order(request, clause)
        ):
            continue
        is_everything = (
            has(clause, "everything") or (verb.has("wipe") and not verb.has("empty")) or has(clause[-2:], "wipe")
        )
        for token in request.tokens if is_everything else clause:
            paths = _files_named(request, token)
            if paths and is_everything and not any(other.kind == "quote" for other in clause):
                raise RefusedError(note("wipe_refused", path=token.text))
            # In "remove the import from a.php", the file is only where something else must go.
            others = [other for other in clause if other is not token and (other.is_content or other.has("at"))]
            if len(paths) == 1 and not others:
                yield Candidate(
                    kind="deletion",
                    operations=[WriteFile(paths[0], None)],
                    value=token,
                    slots=frozenset([token]),
                    features={},
                    label=note("understood_delete", path=paths[0]),
                    question=note("is_this_meant"),
                    cues=("remove",),
                )


def _files_named(request: Request, token: Token) -> list[str]:
    """The one file that the token names, or all of its folder."""
    paths = [place.path for subject in request.subjects(token, "file", "view", "class") for place in subject.places]
    if len(paths) == 1:
        return paths
    if not (token.kind == "name" or (token.kind == "word" and has(request.around(token, 1), "folder"))):
        return []
    folder = token.text.strip("/*") + "/"
    return [path for path in request.codebase.snapshot.files if path.startswith(folder)]
