"""The one gate that every candidate passes: nothing in the request forbids it, and its order is read whole."""

from collections.abc import Set
from enum import Enum

from bot.intent.candidates import Candidate
from bot.intent.mood import is_imperative, is_inquiry, is_order, is_request, wants_something
from bot.intent.request import Request
from bot.intent.scope import MATCH
from bot.intent.words import ELEMENTS, VERBS, Token, has, words_of

MOST_LOOSE_WORDS = 3
LONGEST_PHRASE = 6  # tokens after a preposition
_OTHER_WORK = ("add", "remove", "programming")  # cues of an order that is about more than the candidate does


class Veto(Enum):
    NEGATION = "negation"
    CONDITION = "condition"
    REPORT = "report"
    PAST = "past"
    INQUIRY = "inquiry"
    POSTPONED = "postponed"
    RETRACTED = "retracted"
    OTHER_WORK = "other work"
    UNREAD = "unread"


def veto(request: Request, candidate: Candidate) -> Veto | None:
    """Why the candidate must not be offered, however well it scores."""
    clause = [token for token in request.clause_of(candidate.value) if token not in candidate.tokens]
    rest = [token for token in request.tokens if token not in candidate.tokens]
    if _is_negated(request, candidate, _from_the_arrow(clause, candidate)):
        return Veto.NEGATION
    if _has_condition(request, candidate) or _is_restricted(request, candidate):
        return Veto.CONDITION
    if has(clause, "expected") and not has(clause, "wish", "please", *VERBS):
        return Veto.REPORT
    is_unasked = candidate.is_described and not wants_something(request)
    if is_unasked and request.wants("malfunction", "past", "done", "instead", "but"):
        return Veto.REPORT
    if _is_done_already(request, candidate, clause):
        return Veto.PAST
    if is_inquiry(request, candidate.value):
        return Veto.INQUIRY
    if _is_postponed(request, candidate, rest):
        return Veto.POSTPONED
    if any(token.has("retract") and token.at > candidate.value.at for token in rest):
        return Veto.RETRACTED
    if any(_asks_for_other_work(request, candidate, token) for token in clause):
        return Veto.OTHER_WORK
    if len(loose_words(request, candidate)) > MOST_LOOSE_WORDS * (2 if candidate.is_described else 1):
        return Veto.UNREAD
    return None


def _from_the_arrow(clause: list[Token], candidate: Candidate) -> list[Token]:
    """In `a() does not fit → b()`, what stands before the arrow is the reason."""
    arrows = [token.at for token in clause if token.has("arrow") and token.at < candidate.value.at]
    return [token for token in clause if token.at > arrows[-1]] if arrows and candidate.is_described else clause


def describes_target(request: Request, candidate: Candidate, token: Token) -> bool:
    senses = request.senses(token)
    return any(value >= MATCH and term in candidate.terms for sense in senses for term, value in sense.items())


def loose_words(request: Request, candidate: Candidate) -> list[Token]:
    """The content words of the order that fill no slot, do not describe the target, and name no place."""
    return [
        token
        for token in request.clause_of(candidate.value)
        if token.is_content
        and token.kind != "quote"
        and token not in candidate.tokens
        and not token.is_aside
        and not _is_in_a_place_phrase(request, token)
        and not describes_target(request, candidate, token)
    ]


def _is_in_a_place_phrase(request: Request, token: Token) -> bool:
    """`on the page for new members`, `the green save button`, or a heading before a colon."""
    leading, following = request.before(token, LONGEST_PHRASE), request.after(token, 3)
    is_heading = any(other.text == ":" for other in request.after(token, LONGEST_PHRASE))
    return has(leading, "at", "for", "beside") or has(following, "place", "mail", "field", *ELEMENTS) or is_heading


def _is_negated(request: Request, candidate: Candidate, clause: list[Token]) -> bool:
    if all(slot in request.spared for slot in candidate.slots) and not has(list(candidate.used), "not", "keep"):
        return True
    for token in clause:
        if token.has("not") and not token.is_aside:
            earlier = [other for other in clause if other.at < token.at]
            later = [other for other in clause if token.at < other.at < candidate.value.at]
            is_before_a_colon = any(other.text == ":" for other in later) and not has(earlier + later, *VERBS)
            # In "the page for people who are not verified should say…" it only describes.
            if not is_before_a_colon and not (has(earlier, "relative") and has(later, "wish")):
                return True
    return False


def _has_condition(request: Request, candidate: Candidate) -> bool:
    """Whether the order holds only if or when something is so, which no exact operation can express."""
    order = candidate.value.clause
    numbers = sorted({token.clause for token in request.sentence_of(candidate.value)})
    for number in numbers:
        clause = [token for token in request.clauses[number] if token not in candidate.tokens]
        if number > order and has(clause[:1], "reason", "therefore"):
            break
        if not has(clause[:3], "if", "when") or clause[0] in request.spared:
            continue
        if has(clause[:3], "if"):
            return True
        if candidate.is_described and has(clause[:3], "pronoun"):  # "when I open the list…" tells where it is
            continue
        if _governs_the_order(request, candidate, number) and not _is_about_the_target(request, candidate, clause):
            return True
    # `Change it. But only if legal agrees.`
    afterwards = request.sentences[candidate.value.sentence + 1 : candidate.value.sentence + 2]
    return any(has(words_of(sentence)[:3], "if") and has(sentence[:3], "only", "but") for sentence in afterwards)


def _governs_the_order(request: Request, candidate: Candidate, number: int) -> bool:
    """False for a "when" that only tells where a text shows: `the error when saving fails says "A"; make it "B"`."""
    order, condition = candidate.value.clause, request.clauses[number]
    if number > order:
        return number == order + 1 and not _states_something(request, number + 1, candidate)
    previous = (
        request.clauses[number - 1] if number and condition[0] is not request.sentence_of(condition[0])[0] else []
    )
    if has(previous, "text", "field", "mail", *ELEMENTS):
        return False
    told_before = any(slot.clause < order for slot in candidate.slots) and candidate.kind != "setting"
    return number == order or (number == order - 1 and not told_before and not has(condition, "seeing"))


def _states_something(request: Request, number: int, candidate: Candidate) -> bool:
    """Whether a clause after a condition is that condition's own: `…, if it is long, it wraps`."""
    if number >= len(request.clauses) or request.clauses[number][0].sentence != candidate.value.sentence:
        return False
    return not has(request.clauses[number], "courtesy", "please", "keep", "reason")


def _is_about_the_target(request: Request, candidate: Candidate, clause: list[Token]) -> bool:
    """`when creating a user`: every word of the condition describes what is changed."""
    telling = [token for token in clause if request.describes(token) or token.has("creating", "updating", "done")]
    known = [
        token for token in telling if token.has("creating", "updating") or describes_target(request, candidate, token)
    ]
    return bool(known) and len(known) >= len(telling) - (1 if candidate.kind == "pointing" else 0)


def _is_restricted(request: Request, candidate: Candidate) -> bool:
    """`required for urgent reports`: a word narrows the order to some cases, and the target is not that narrow."""
    sentence = request.sentence_of(candidate.value)
    for opener in sentence:
        is_in_order = opener.clause == candidate.value.clause
        is_only = has(set(request.before(opener, 1)) - candidate.tokens, "only") and opener.has("for", "at", "to")
        if (
            opener in request.spared
            or opener in candidate.tokens
            or not ((is_in_order and opener.has("for")) or is_only)
        ):
            continue
        phrase = _noun_phrase(request, opener, candidate.tokens)
        unknown = [token for token in phrase if token.is_content and not describes_target(request, candidate, token)]
        is_a_place = has(phrase, "place", "mail", "field", "text", "creating", "updating", *ELEMENTS)
        narrows_a_known_noun = bool(unknown) and describes_target(request, candidate, phrase[-1])
        follows_the_value = opener.at > candidate.value.at and not has(phrase, "the")
        is_an_audience = candidate.is_described and opener is sentence[0] and not has(phrase, "the", "a")
        is_condition_prone = candidate.kind == "rule" and candidate.value.kind != "number"
        if (
            unknown
            and not is_a_place
            and (is_only or follows_the_value or is_an_audience or (narrows_a_known_noun and is_condition_prone))
        ):
            return True
    return _spares_part_of_the_target(request, candidate)


def _noun_phrase(request: Request, preposition: Token, taken: Set[Token]) -> list[Token]:
    phrase: list[Token] = []
    for token in request.after(preposition, LONGEST_PHRASE):
        if token in taken or token.kind == "mark" or token.has("at", "to", "wish", "please", "and", "becomes", *VERBS):
            break
        if phrase and token.has("keep", "pronoun"):
            break
        if not (token.is_filler and phrase):
            phrase.append(token)
    return phrase


def _spares_part_of_the_target(request: Request, candidate: Candidate) -> bool:
    """`On an archived contact it should say "A". For normal contacts it stays`: one text cannot do both."""
    ordered = {
        term for token in request.sentence_of(candidate.value) if token.is_content for term in _own(request, token)
    }
    for token in request.spared:
        if token.has("for", "at") and token.sentence != candidate.value.sentence:
            phrase = _noun_phrase(request, token, candidate.tokens)
            is_same_noun = len(phrase) > 1 and phrase[-1].is_content and _own(request, phrase[-1]) & ordered
            is_narrowed = len(phrase) > 1 and not phrase[-2].has("the")
            is_contrast = any(token.has("a", "for") for token in request.sentence_of(candidate.value))
            if is_same_noun and is_narrowed and is_contrast and describes_target(request, candidate, phrase[-1]):
                return True
    return False


def _own(request: Request, token: Token) -> set[str]:
    return {term for sense in request.senses(token) for term, value in sense.items() if value == 1}


def _is_done_already(request: Request, candidate: Candidate, clause: list[Token]) -> bool:
    if has(clause, "wish", "please", "prefer") or is_request(request, request.clause_of(candidate.value)):
        return False
    if any(token.text == ":" for token in clause):
        clause = [token for token in clause if token.at > max(one.at for one in clause if one.text == ":")]
    opens_with_order = has(words_of(clause)[:1], *VERBS) and not has(words_of(clause)[:1], "done")
    is_perfect = has(words_of(clause)[1:], "perfect") and (has(clause, *VERBS) or has(clause, "past"))
    is_told = has(clause, "done") or (has(clause, "past") and has(clause, "pronoun") and has(clause, *VERBS))
    return not opens_with_order and (is_perfect or is_told)


def _is_postponed(request: Request, candidate: Candidate, rest: list[Token]) -> bool:
    """Whether the writer says, anywhere, that nothing must be done, or not yet."""
    for token in rest:
        clause = [other for other in request.clause_of(token) if other not in candidate.tokens]
        is_about_something_else = has(clause, "other") or has(clause[:1], "reason")
        if token.has("hold") and not is_about_something_else and token.clause != candidate.value.clause:
            is_about_a_part = token in request.spared and any(one.is_content for one in clause)
            if not is_about_a_part:
                return True
        elif token.has("hold") and not is_about_something_else:
            return True
        has_no_object = not any(request.describes(one) or one.kind == "quote" or one.has("tests") for one in clause)
        is_denial = (
            token.has("not")
            and has(clause, "do", *VERBS)
            and not has(clause, "pronoun" if not has(clause, "do") else "")
        )
        is_after_order = token.clause > candidate.value.clause and token.sentence > candidate.value.sentence
        if is_denial and has_no_object and not is_about_something_else and (is_after_order or has(clause, "do", "old")):
            return True
    return False


def _asks_for_other_work(request: Request, candidate: Candidate, token: Token) -> bool:
    if not token.has(*_OTHER_WORK) or token.has("change", *candidate.cues) or token.is_aside:
        return False
    return not (_is_in_a_place_phrase(request, token) or describes_target(request, candidate, token))


def unread_parts(request: Request, chosen: list[Candidate]) -> list[list[Token]]:
    """The parts of the request that ask for something which none of the chosen candidates does."""
    if any(candidate.is_whole for candidate in chosen):
        return []
    taken = {token for candidate in chosen for token in candidate.tokens}
    orders = {candidate.value.clause for candidate in chosen}
    said = {token.text.lower() for token in taken}
    parts = []
    for number, clause in enumerate(request.clauses):
        free = [token for token in clause if token not in taken and token.text.lower() not in said]
        unknown = [token for token in free if not any(describes_target(request, one, token) for one in chosen)]
        if number in orders and all(candidate.is_described for candidate in chosen):
            is_unread = _has_another_value(request, clause, [one for one in unknown if one.kind == "number"], taken)
            is_unread = is_unread or _joins_another_target(request, clause, unknown, chosen)
        elif number in orders:
            is_unread = _has_another_value(request, clause, unknown, taken)
        else:
            is_unread = not taken.intersection(clause) and _is_another_order(request, clause, unknown, chosen)
        if is_unread:
            parts.append(clause)
    return parts


def _has_another_value(request: Request, clause: list[Token], unknown: list[Token], taken: Set[Token]) -> bool:
    """`the city of farms and barns`, `50 for wifi, 10 for mobile`: the order holds more than its slots took."""
    for token in unknown:
        if token.is_aside or token in request.spared:
            continue
        leading = [one for one in request.before(token, 2) if not one.has("the", "a")]
        is_joined = has(leading[-1:], "and") and token.is_content and not has(request.after(token, 2), "place")
        is_joined = is_joined and token.at > min(one.at for one in taken) and not has(request.after(token, 3), "wish")
        amount = next((amount for amount in request.amounts if amount.token is token and token.kind == "number"), None)
        is_value = amount is not None and (amount.unit is not None or not _is_in_a_place_phrase(request, token))
        if is_joined or (is_value and not has(leading, "old", "instead")):
            return True
    return False


def _joins_another_target(request: Request, clause: list[Token], unknown: list[Token], chosen: list[Candidate]) -> bool:
    """`the city and the postcode`: an "and" stands between a word of the target and a word that is none."""
    for join in (token for token in clause if token.has("and")):
        sides = [
            [one for one in side if not one.has("the", "a", "at")][:1]
            for side in (request.before(join, 3)[::-1], request.after(join, 3))
        ]
        words = [word for side in sides for word in side]
        is_known = [any(describes_target(request, candidate, word) for candidate in chosen) for word in words]
        if any(is_known) and any(word.is_content and word in unknown and word not in request.spared for word in words):
            return True
    return False


def _is_another_order(request: Request, clause: list[Token], unknown: list[Token], chosen: list[Candidate]) -> bool:
    first = min(chosen, key=lambda candidate: candidate.value.at).value
    words = words_of(clause)
    if not words or words[-1] in request.spared or words[0].is_aside or has(words, "retract", "not"):
        return False
    if words[0].has("reason", "when", "if"):  # "Also when…" widens the order
        previous = words_of(request.clauses[words[0].clause - 1])
        is_widening = len(previous) == 1 and previous[0].has("also") and words[0].at > first.at
        return is_widening and any(token.is_content for token in unknown)
    if any(token.has("retract") for token in request.tokens[clause[0].at : first.at]):
        return False
    if has(words, "same"):
        return True
    is_later = clause[0].at > first.at
    is_added = has(words, "also", "aside") or has(words[:1], "and") or words[0].text in "-*"
    objects = [token for token in unknown if token.is_content or token.has("programming", "message")]
    values = [token for token in objects if token.kind in ("quote", "number")]
    is_about_uses = has(words, "follows", "tests", "docs", "form") and not values and not has(words, "programming")
    if not objects or is_about_uses:
        return False
    follows_directly = (
        any(clause[0].clause == one.value.clause + 1 for one in chosen) and clause[0].sentence == first.sentence
    )
    if values and is_later and (is_added or (follows_directly and has(words, "for"))) and not words[0].is_aside:
        return True
    if is_imperative(clause, request.language) or (is_request(request, clause) and has(words, *VERBS)):
        is_title = clause[0].line == 0 and first.line > 0
        return is_later or (
            not is_title and clause[0].sentence == first.sentence and has(request.clause_of(first)[:1], "and")
        )
    is_wish_before = (
        has(words, "wish") and clause[0].clause + 1 == first.clause and clause[0].sentence == first.sentence
    )
    if (
        is_wish_before
        and not is_order(request, request.clause_of(first))
        and len(objects) + has(unknown, "form", "field") > 1
    ):
        return True  # the value is only a detail of that wish
    return is_later and is_order(request, clause) and (is_added or (has(words, "please") and has(words, "a")))
