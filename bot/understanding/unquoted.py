"""A replacement whose texts stand in the sentence without quote marks."""

from bot.understanding.bare_texts import is_label, is_screen_text
from bot.understanding.pairs import POSSIBLE, Pair, pair_up
from bot.understanding.request import Request
from bot.understanding.scope import ELEMENTS
from bot.understanding.tokens import VERBS, Token, has

_LONGEST_UNQUOTED = 8


def unquoted_pairs(request: Request, quotes: list[Token]) -> list[Pair]:
    """Without quote marks, the old text is the longest run of words that is a whole label in the application."""
    runs = _runs(request)
    old = next((run for run in runs if is_label(request.codebase, request.source_of(run))), None)
    if quotes and old is None and not quotes[0].is_code and is_label(request.codebase, quotes[0].text):
        old = quotes
    if old is None:
        return []
    first = old[0] if old is quotes else _joined(request, old)
    if quotes and old is not quotes:
        return (
            pair_up(request, sorted([first, quotes[0]], key=lambda token: token.at), lambda token: token is first)
            if not is_screen_text(request, quotes[0])
            else []
        )
    rest = [token for token in request.sentence_of(first) if token.at > old[-1].at]
    start = next(
        (at for at, token in enumerate(rest) if at and has([rest[at - 1]], "to") and "to" not in token.cues), None
    )
    if start is None or start > 3 or any(token.is_used for token in rest[: start + 1]):
        return []
    if not (rest[start].text[0].isupper() or has(rest[:start], "arrow")):
        return []
    if (
        request.subjects(rest[start])
        or request.locales(rest[start])
        or (has(rest[:start], "at") and not has(request.near(first, 3, 0), "change"))
    ):
        return []
    new: list[Token] = []
    for token in rest[start:]:
        following = request.after(token, 4)
        names_a_place = "at" in token.cues and (
            has(following, "place") or any(request.subjects(other) for other in following)
        )
        if (
            token.kind in ("mark", "quote")
            or names_a_place
            or ("courtesy" in token.cues and not token.text.istitle())
            or token.text.lower() in ("worden", "heten", "zijn", "heißen", "werden", "lauten", "instead")
        ):
            break
        new.append(token)
    request.use(*old, *new)
    return [Pair(first, _joined(request, new), POSSIBLE)] if 0 < len(new) <= _LONGEST_UNQUOTED else []


def _runs(request: Request) -> list[list[Token]]:
    starts = (
        token
        for token in request.unused("word", "name")
        if (token.text[0].isupper() and token is not request.sentence_of(token)[0])
        or has(request.after(token, 4), "arrow")
    )
    runs = ([token, *request.after(token, size)] for token in list(starts)[:30] for size in range(_LONGEST_UNQUOTED))
    is_introduced = (
        run
        for run in runs
        if has(request.before(run[0], 1), *VERBS, *ELEMENTS, "widget", "field")
        or has(request.after(run[-1], 1), "arrow", *ELEMENTS)
    )
    return sorted(
        (run for run in is_introduced if all(token.kind in ("word", "name", "number") for token in run)),
        key=len,
        reverse=True,
    )


def _joined(request: Request, run: list[Token]) -> Token:
    first = run[0]
    return Token(
        "quote",
        request.source_of(run),
        first.start,
        run[-1].end,
        False,
        first.at,
        sentence=first.sentence,
        clause=first.clause,
    )
