"""The parts of a request that ask for something and that no reader has used. None may be dropped in silence."""

from itertools import dropwhile

from bot.understanding.bare_texts import is_screen_text
from bot.understanding.replacing import texts_in
from bot.understanding.request import Request
from bot.understanding.tokens import ORDERS, VERBS, Token, has

Part = list[Token]
_RULES = ("max", "min", "required", "optional")
_BELONGS = ("tests", "docs", "follows", "form", "keep", "not", "only")  # to the change that was read
_ONLY_WORDING = {*VERBS, "should", "asking", "also", "translation", "key", "hardcoded", "everywhere", "config", "name"}


def unread_parts(request: Request) -> list[Part]:
    finders = (unread_orders, _texts, _arrows, _items, _likewise, _tails)
    return [part for find in finders for part in find(request)]


def _is_read(tokens: Part) -> bool:
    return any(token.is_used for token in tokens)


def unread_orders(request: Request) -> list[Part]:
    """Clauses that ask for something more than was read. "Update the tests too" belongs to what was."""
    rules = (clause for clause in request.clauses if has(clause, "should") and has(clause, *_RULES))
    return [
        clause
        for clause in {clause[0].clause: clause for clause in (*request.orders(), *rules)}.values()
        if not (_is_read(clause) or clause[0].is_aside or has(clause, *_BELONGS))
        and _has_own_subject(request, clause)
        and not _introduces(request, clause)
        and not _is_the_reason(request, clause)
    ]


def _has_own_subject(request: Request, clause: Part) -> bool:
    content = [token for token in clause if not request.is_filler(token) and not token.cues & _ONLY_WORDING]
    is_about_what_was_read = all(
        request.subjects(token) or request.locales(token) or token.cues & {"route", "view", "middleware"}
        for token in content
    )
    return len(content) > (0 if has(clause, "add", "remove", "also") else 1) and not is_about_what_was_read


def _introduces(request: Request, clause: Part) -> bool:
    """`Change the label of the button:` leads up to the order; `…and lower the limit` makes it one of its own."""
    if _is_read(request.tokens[: clause[0].at]) or has(request.after(clause[-1], 1), "and"):
        return False
    return clause[-1].text == ":" or (has(clause[:5], "change", "rename") and not has(clause, *_RULES))


def _is_the_reason(request: Request, clause: Part) -> bool:
    """`Guests should be able to see it too. Take auth off the route.`"""
    is_first = not _is_read(request.tokens[: clause[0].at]) and not has(request.after(clause[-1], 1), "and", "also")
    return is_first and has(clause, "should") and has(clause[1:], "able") and not has(clause[:1], "asking")


def _texts(request: Request) -> list[Part]:
    """A new text with no old one, or an old one that is to change "too"."""

    def is_left(token: Token) -> bool:
        clause = request.clause_of(token)
        is_an_example = has(request.near(token, 1, 0), "like") and not has(request.near(token, 3, 0), "asking")
        if token.is_code or is_an_example or request.is_excluded(token) or has(request.near(token, 2, 1), "place"):
            return False
        if is_screen_text(request, token):
            is_too = has(request.near(token, 3, 1), "also") and not has(request.near(token, 2, 0), "at")
            return is_too and any(other.is_used and other.kind == "quote" for other in request.tokens)
        return has(clause, *ORDERS) or (has(request.near(token, 4, 0), "and") and _is_read(request.sentence_of(token)))

    def is_a_place(token: Token) -> bool:
        return has(request.near(token, 2, 1), "at") and not has(request.near(token, 1, 0), "to")

    return [
        request.clause_of(token)
        for token in texts_in(request)
        if is_left(token) and (is_screen_text(request, token) or not is_a_place(token))
    ]


def _arrows(request: Request) -> list[Part]:
    """An arrow that was not used; "Instellingen → Profiel" is the way to a page, though."""
    arrows = (token for token in request.tokens if "arrow" in token.cues and token.text != ">")
    parts = (
        request.clause_of(arrow) if _is_read(request.tokens[: arrow.at]) else request.sentence_of(arrow)
        for arrow in arrows
        if not arrow.is_aside
    )
    return [tokens for tokens in parts if not _is_read(tokens) and not has(tokens, "at", "place")]


def _items(request: Request) -> list[Part]:
    """In `A and B`, a name that the application knows is as much part of the order as the one that was read."""
    sides = ((request.before(token, 1), request.after(token, 1)) for token in request.tokens if "and" in token.cues)
    pairs = (first + second for first, second in sides if first and second and first[0].clause == second[0].clause)
    return [
        [left]
        for pair in pairs
        for read, left in (pair, pair[::-1])
        if read.is_used and not left.is_used and not request.is_excluded(left)
        if not _is_read_again(request, read)
        if {one.kind for one in request.subjects(read)} & {one.kind for one in request.subjects(left)}
    ]


def _is_read_again(request: Request, name: Token) -> bool:
    """`A and B look alike. Rename A to C`: the order itself comes later, and is about one of them."""
    later = request.tokens[request.sentence_of(name)[-1].at + 1 :]
    return not has(request.sentence_of(name), *ORDERS) and any(one.is_used and one.text == name.text for one in later)


def _likewise(request: Request) -> list[Part]:
    """`Same for the users` asks for a change that is like the one read, and is not it."""
    parts = (list(dropwhile(lambda token: "same" not in token.cues, clause)) for clause in request.clauses)
    return [part for part in parts if part and not (_is_read(part) or has(part, "tests", "keep"))]


def _tails(request: Request) -> list[Part]:
    """`…and let the rate follow demand`: whatever its verb, what an "and" adds to an order is an order or a place."""
    last = max((token for token in request.tokens if token.is_used), key=lambda token: token.at, default=None)
    rest = [token for token in request.clause_of(last) if token.at > last.at] if last else []
    following = request.after(rest[-1], 30) if rest else []
    rest += [token for token in following if token.clause == following[0].clause and has(following[:1], "and")]
    tail = list(dropwhile(lambda token: "and" not in token.cues, rest))[1:]
    unknown = [
        token
        for token in tail
        if token.kind == "word" and not (token.cues or request.is_filler(token) or request.locales(token))
    ]
    is_harmless = has(tail[:1], "at", "the") or has(tail[:3], "place") or has(tail, *_BELONGS)
    return [tail] if len(unknown) > 1 and len(tail) > 3 and not is_harmless else []
