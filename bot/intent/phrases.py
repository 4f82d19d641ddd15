"""The stretches of a request that may be screen text: what is quoted, and bare text that its setting marks off."""

import re
from dataclasses import dataclass

from bot.intent.lexicon import language_in
from bot.intent.request import Request
from bot.intent.words import ELEMENTS, VERBS, Token, has, words_of
from bot.retrieval.codebase import Codebase
from bot.source.literals import fold, phrase_pattern

LONGEST_BARE = 14  # in tokens
LONGEST_FRAGMENT = 4
MOST_BARE = 12
MOST_FILES_TRIED = 300
_THINGS = (*ELEMENTS, "field", "place")
_TRIMMINGS = " .:!?*"
_INTRODUCING = ("to", "saying", "becomes", "wish", "new", "please", "prefer", "rename")
_ENDING = ("reason", "courtesy", "please", "instead", "everywhere", "arrow")


@dataclass(frozen=True)
class Phrase:
    text: str
    tokens: tuple[Token, ...]

    @property
    def first(self) -> Token:
        return self.tokens[0]

    @property
    def last(self) -> Token:
        return self.tokens[-1]

    @property
    def is_quoted(self) -> bool:
        return self.first.kind == "quote"

    def overlaps(self, other: Phrase) -> bool:
        return self.first.at <= other.last.at and other.first.at <= self.last.at


def is_label(codebase: Codebase, text: str) -> bool:
    """Whether this is a whole text of the application."""
    labels = codebase.part("labels", lambda _: {one.strip(_TRIMMINGS) for one in codebase.texts.distinct} - {""})
    return fold(text).strip(_TRIMMINGS) in labels


def is_in_a_text(codebase: Codebase, phrase: str, in_any_locale: bool = True) -> bool:
    """Whether a text of the application holds the phrase as whole words."""
    texts, pattern = codebase.texts, phrase_pattern(phrase, any_case=True)
    for other_locales in (False, True) if in_any_locale else (False,):
        paths = texts.files_with(phrase, other_locales)
        if any(next(texts.occurrences(path, pattern), None) for path in paths[:MOST_FILES_TRIED]):
            return True
    return False


def is_a_new_element(request: Request, phrase: Phrase) -> bool:
    """Whether the text is for something that is not there yet: `a "Copy" button`, `a second link, "Help"`."""
    sentence = [token for token in request.sentence_of(phrase.first) if token not in phrase.tokens]
    for article in (token for token in sentence if token.has("a") and -2 <= phrase.first.at - token.at <= 8):
        if has(request.before(article, 1), "wh", "relative"):  # "whoever opens a message sees…"
            continue
        named = request.after(article, 3)
        thing = next((token for token in named if token.has(*_THINGS) and token not in phrase.tokens), None)
        # In "the button needs a new label" it is only the text that is new.
        if thing and not (
            thing.has("label", "heading", "subject", "placeholder") and has(named, "fresh", "other", "prefer")
        ):
            return True
    return False


def quoted_texts(request: Request) -> list[Phrase]:
    """The quotes, without those that are the name of a file, route, key or locale, or a block of code."""
    found = []
    for token in request.of_kind("quote"):
        is_technical = " " not in token.text and bool(re.search(r"\w[./_]\w|^/", token.text))
        is_name = (is_technical and request.subjects(token)) or (token.is_code and request.locales(token))
        if not is_name and not request.text.startswith("```", token.start):
            found.append(Phrase(token.text, (token,)))
    return found


def bare_old_texts(request: Request) -> list[Phrase]:
    """Text without quotes that the repository has: a whole label, or the words that an order names to be replaced."""
    found: list[Phrase] = []
    for token in request.of_kind("word", "name", "number"):
        is_inside = bool(found) and token.at <= found[-1].last.at
        if not is_inside and (phrase := _label_from(request, token) or _fragment_from(request, token)):
            found.append(phrase)
    return sorted(found, key=lambda phrase: -len(phrase.tokens))[:MOST_BARE]


def _phrase(request: Request, tokens: list[Token]) -> Phrase:
    return Phrase(request.text[tokens[0].start : tokens[-1].end], tuple(tokens))


def _run_from(request: Request, first: Token) -> list[Token]:
    """The tokens from here to the end of the line, a quote or an arrow."""
    run = []
    for token in request.tokens[first.at : first.at + LONGEST_BARE]:
        if token.kind == "quote" or token.text == "\n" or token.has("arrow"):
            break
        run.append(token)
    return run


def _label_from(request: Request, first: Token) -> Phrase | None:
    if not first.text[0].isupper():
        return None
    run = _run_from(request, first)
    for length in range(len(run), 0, -1):
        tokens = run[:length]
        if tokens[-1].kind == "mark" and tokens[-1].text != ")":
            continue
        opens_a_sentence = first is words_of(request.sentence_of(first))[0]
        is_a_plain_word = length == 1 and (
            first.is_filler or bool(language_in(first.cues)) or (opens_a_sentence and first.has(*VERBS, "please"))
        )
        phrase = _phrase(request, tokens)
        if not is_a_plain_word and is_label(request.codebase, phrase.text):
            return phrase
    return None


def _fragment_from(request: Request, first: Token) -> Phrase | None:
    """The `klant` of `vervang overal klant door cliënt`, and the `neit` of `typo: neit → niet`."""
    leading = [token for token in request.before(first, 3) if not token.has("everywhere", "text", "the")][-1:]
    is_announced = has(leading, "change", "typo") or all(token.text in (":", "-", "*") for token in leading)
    is_plain = first.is_filler and not (first.text.istitle() and leading)
    if not is_announced or is_plain or first.has(*VERBS, "everywhere", "text"):
        return None
    run = request.tokens[first.at : first.at + LONGEST_FRAGMENT + 1]
    links = ("to",) if has(leading, "change") else ("arrow", "wish")
    length = next((at for at, token in enumerate(run) if token.has(*links)), 0)
    if not length or any(token.kind in ("mark", "quote") for token in run[:length]):
        return None
    phrase = _phrase(request, run[:length])
    is_word = all(token.kind == "word" for token in phrase.tokens)
    return phrase if is_word and is_in_a_text(request.codebase, phrase.text, len(phrase.tokens) > 1) else None


def bare_new_texts(request: Request) -> list[Phrase]:
    """Text without quotes that stands where an order has its new text."""
    found: list[Phrase] = []
    for token in request.of_kind("word", "name"):
        if len(found) < MOST_BARE and _may_open_a_text(request, token) and (tokens := _text_from(request, token)):
            found.append(_phrase(request, tokens))
    return found


def _may_open_a_text(request: Request, token: Token) -> bool:
    previous = request.tokens[token.at - 1] if token.at else None
    if token.kind == "name" and (request.subjects(token) or re.search(r"\w[./_]\w|^[/-]", token.text)):
        return False
    if previous and (previous.has("arrow") or previous.text == ":"):
        is_set_off = previous.end < token.start or previous.has("arrow")
        return is_set_off and token.text[0].isalpha() and (token.text[0].isupper() or not token.is_filler)
    if not token.text[0].isupper():
        is_replacement = has(request.before(token, 8), "change") or has(request.after(token, 2), "saying")
        is_mended = has(request.sentence_of(token), "typo")
        is_introduced = has(request.before(token, 1), "to", "wish") or (
            is_mended and has(request.before(token, 2), "wish")
        )
        return is_introduced and (is_replacement or is_mended) and token.is_content
    if previous and previous.clause == token.clause and previous.has(*_INTRODUCING, "change", "pronoun"):
        return True
    is_after_a_word = previous is None or not previous.text[:1].isupper()
    is_judged = has(request.after(token, 5), "prefer", "instead", "rename", "saying")
    return is_after_a_word and is_judged and not token.is_filler and not has(request.before(token, 1), "the", "at")


def _text_from(request: Request, first: Token) -> list[Token]:
    """The tokens of a bare text: to the end of its clause, less what follows it as part of the order."""
    clause = [token for token in request.clause_of(first) if token.at >= first.at]
    tokens: list[Token] = []
    # After a colon or an arrow, no verb of the order is still to come.
    previous = request.tokens[first.at - 1]
    is_labelled = first.at > 0 and (previous.text == ":" or previous.has("arrow"))
    for at, token in enumerate(clause):
        is_stop = token.kind == "quote" or (token.kind == "mark" and not _is_bracket_of_text(clause, at))
        if is_labelled and token.text in ("?", "!") and previous.text == ":" and not has(tokens, "asking"):
            return [*tokens, token]
        is_rest = _is_a_place(request, clause[at:]) or (not is_labelled and _is_rest_of_the_order(request, clause[at:]))
        if at and (is_stop or token.has(*_ENDING) or is_rest):
            break
        tokens.append(token)
    return tokens if len(tokens) <= LONGEST_BARE else []


def _is_bracket_of_text(clause: list[Token], at: int) -> bool:
    """`Name (optional)`, but not `Name (it is shorter)` or `Name (login.blade.php)`."""
    opening = at if clause[at].text == "(" else at - 2
    inside = clause[max(opening, 0) : opening + 3]
    return [token.text for token in inside[::2]] == ["(", ")"] and inside[1].is_content and inside[1].kind == "word"


def _is_a_place(request: Request, rest: list[Token]) -> bool:
    """Whether the last tokens of a clause say where: `on the login page`, `in het Duits`."""
    words = [word for word in words_of(rest) if not word.is_aside]
    if len(words) < 2 or not words[0].has("at", "for"):
        return False
    is_named = any(request.subjects(word) or language_in(word.cues) for word in words[1:4])
    return is_named or (words[1].has("the", "every") and has(words[2:6], "place", "mail", *ELEMENTS))


def _is_rest_of_the_order(request: Request, rest: list[Token]) -> bool:
    """Whether the last tokens of a clause close the order: `… komen te staan`, `… umbenennen`, `… is better`."""
    words = [word for word in words_of(rest) if not word.is_aside]
    endings = (at for at in range(1, len(words)) if words[at].has("instead") or _is_a_place(request, words[at:]))
    place = next(endings, len(words))

    def closes(word: Token) -> bool:
        is_verb = request.language != "en" and word.has(*VERBS, "saying") and word.text.islower()
        return is_verb or word.has("closer", "prefer", "please", "courtesy", "everywhere")

    is_judged = bool(words) and words[0].is_filler and has(words[1:3], "prefer")
    if not words or is_judged:
        return True
    return closes(words[0]) and all(
        closes(word) or (word.is_filler and not word.has("the", "a")) for word in words[:place]
    )
