"""What a clause does: whether it gives an order, spares something, or only asks or tells."""

from bot.core.language import Language, detect_language
from bot.intent.words import VERBS, Token, Words, has, words_of
from bot.retrieval.mentions import stack_frames

_OPENERS = ("please", "asking", "also", "and", "but", "therefore", "aside", "wish", "only", "courtesy", "yes")


def opening_word(clause: list[Token]) -> Token | None:
    """The first word that is no courtesy, list mark or part of "can you", or the first after a heading's colon."""
    for token in clause:
        is_skipped = token.kind in ("mark", "number") or token.has(*_OPENERS) or token.is_filler
        if token.has(*VERBS, "not", "keep") or not is_skipped:
            return token
    return None


def is_imperative(clause: list[Token], language: Language) -> bool:
    """Whether the clause opens with a verb of change or, as Dutch and German orders may, ends in one."""
    words = [token for token in words_of(clause) if not token.has("courtesy", "please")]
    colons = [at for at, token in enumerate(clause) if token.text == ":" and token.kind == "mark"]
    if has(clause[:1], "at"):  # `In a.php swap…`
        colons += [at for at, token in enumerate(clause[:6]) if token.kind in ("name", "url") or token.has("place")]
    for part in (clause, *(clause[at + 1 :] for at in colons[:4])):
        first = opening_word(part)
        if first and first.has(*VERBS):
            leading = [token for token in part if token.at < first.at]
            is_told = has(leading, "pronoun") and not has(leading, "asking", "wish", "please")
            if not is_told:
                return True
    ends_in_verb = language != "en" and bool(words) and words[-1].has(*VERBS) and words[-1].text.lower().endswith("n")
    return ends_in_verb and not has(words, "perfect", "when", "reason") and not has(words[-3:], "at", "the")


def is_request(words: Words, clause: list[Token]) -> bool:
    """`can you…`, `kan dat…?`: the clause asks for something in the form of a question."""
    sentence = words.sentence_of(clause[0])
    opening = [token for token in words_of(clause) if not token.has("and", "therefore", "please", "but")][:2]
    is_addressed = len(opening) == 2 and opening[1].has("pronoun")
    return has(opening[:1], "asking", "suggesting") and (is_addressed or sentence[-1].text == "?")


def is_order(words: Words, clause: list[Token]) -> bool:
    return is_imperative(clause, words.language) or has(clause, "wish", "please", "arrow") or is_request(words, clause)


def is_inquiry(words: Words, token: Token) -> bool:
    """Whether the token's sentence asks for knowledge or an opinion, and not for a change."""
    sentence = words.sentence_of(token)
    if sentence[-1].text != "?" or has(sentence, "suggesting"):
        return False
    clause = words.clause_of(token)
    if is_request(words, clause) or (has(clause, "please") and clause[0] is not sentence[0]):
        return False
    openings = [words_of(sentence)[:1], words_of(clause)[:1]]
    return any(has(opening, "wh", "inquiring") and not has(opening, "asking") for opening in openings)


def asks_a_question(text: str) -> bool:
    """Who, what, where, or a pasted error, with no order beside it."""
    language = detect_language(text)
    words = Words(text, language)
    orders = [
        clause
        for clause in words.clauses
        if (has(clause[:3], *VERBS) and is_imperative(clause, language))
        or any(token.has("arrow") and token.text not in "=>" for token in clause if not token.is_code)
        or (has(clause, "wish") and any(token.kind == "quote" for token in clause) and not has(clause, "wh"))
    ]
    if any(not is_inquiry(words, clause[0]) and not has(clause[:1], "wh") for clause in orders):
        return False
    return any(_opens_with_wh(words, clause) for clause in words.clauses) or bool(next(stack_frames(text), None))


def _opens_with_wh(words: Words, clause: list[Token]) -> bool:
    opening = [token for token in words_of(clause) if not token.has("and", "at")][:1]
    colon = next((token for token in clause if token.text == ":"), None)
    candidates = [*opening, *(words.after(colon, 1) if colon else ())]
    sentence = words.sentence_of(clause[0])
    is_open = sentence[-1].text == "?" or (sentence is words.sentences[-1] and sentence[-1].kind != "mark")
    is_condition = has(opening, "when") and sentence[-1].text != "?"
    return is_open and not is_condition and has(candidates, "wh") and not has(clause, "suggesting")


def spared_tokens(words: Words) -> set[Token]:
    """The tokens that are named only to say that they must be left alone."""
    spared: set[Token] = set()
    for at, clause in enumerate(words.clauses):
        if _spares(words, clause):
            spared.update(clause)
            if at and _points_back(words, clause) and not is_order(words, words.clauses[at - 1]):
                spared.update(words.clauses[at - 1])
        for token in clause:
            is_contrast = all(word.has("but", "and") or word.kind == "mark" for word in words.before(token, 1))
            if token.has("not") and is_contrast and has(words.after(token, 1), "at", "for"):  # "not in the API"
                spared.update(words.after(token, 6))
    return spared


def _spares(words: Words, clause: list[Token]) -> bool:
    said = words_of(clause)
    if has(said[:1], "except"):  # in a story, the exception is what must change
        sentence = words.sentence_of(clause[0])
        return clause[0] is sentence[0] or has(sentence, "wish", "please", "arrow", "to", "becomes", "instead")
    is_denied = has(said, "not")
    keeps = [token for token in said if token.has("keep") and not _lets_or_retains(words, token)]
    if keeps and is_imperative(clause, words.language) and not has(keeps, *VERBS) and not is_denied:
        return False  # the word is part of a text that has no quotes
    if keeps:  # "klopt niet" keeps nothing, and neither does `"A" should stay "A", but…` in another clause
        return not is_denied or has(keeps, "hold") or has(said, "touch", *VERBS)
    has_value = any(token.kind == "number" or token.has("required", "optional", "anymore") for token in said)
    is_prohibition = is_denied and has(said, "touch", "change", "rename") and not has_value
    is_elliptic = has(said[-1:], "not") and (has(said[:1], "at", "for") or len(said) <= 3) and not has(said, "hold")
    is_contrast = has([token for token in said if not token.has("but", "and")][:1], "not") and len(said) <= 5
    return is_prohibition or is_elliptic or (is_contrast and clause[0] is not words.sentence_of(clause[0])[0])


def _lets_or_retains(words: Words, keep: Token) -> bool:
    """`laat X zien`, `lasst 5 MB zu` and `keep logs for 30 days` leave nothing as it is."""
    if keep.text.lower() not in ("laat", "laten", "lass", "lasse", "lassen", "lasst", "keep", "houden", "behalten"):
        return False
    clause = words.clause_of(keep)
    if has(clause, "old", "other", "like") and not has(clause, "instead"):
        return False
    if has(clause, "each", "minutely", "hourly", "daily", "weekly") and has(clause, "running"):
        return True
    gives_a_text = any(token.kind == "quote" for token in clause) and has(clause, "rename")
    gives_an_amount = any(token.kind == "number" for token in clause) and (has(clause, "for") or not has(clause, "to"))
    return gives_a_text or gives_an_amount or words_of(clause)[-1].text.lower() in ("zien", "toe", "zu", "anzeigen")


def _points_back(words: Words, clause: list[Token]) -> bool:
    """`…, don't touch that one.`: a clause with no object of its own, in the middle of a sentence."""
    has_object = any(token.is_content or token.has("other", "place", "tests", "text", "at", "form") for token in clause)
    is_inside = clause[0] is not words.sentence_of(clause[0])[0]
    return is_inside and not has_object and has(clause, "the", "one", "pronoun") and not has(clause, "hold")


def wants_something(words: Words) -> bool:
    """Whether anything in the text orders, wishes or prefers. One that only tells how things are does not."""
    is_wished = has(words.tokens, "prefer", "config", "becomes", "therefore", "allow", "raise", "lower", "change")
    return is_wished or any(is_order(words, clause) for clause in words.clauses)
