"""A text as tokens with their cues, in clauses and sentences. Nothing here knows the repository."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.core import limits
from bot.core.language import COMMON_WORDS, LANGUAGES, Language
from bot.intent.lexicon import TOPIC, cues_of, lexicon
from bot.retrieval.mentions import mentions_in

ARROWS = ("->", "-->", "=>", "==>", "→", "⇒", "➔", "➜", "⟶", "➡", ">", "=")
VERBS = (
    *("change", "add", "remove", "rename", "raise", "lower", "move", "translate", "protect", "limit", "allow"),
    *("demand", "double", "triple", "half"),
)
ELEMENTS = (
    "button",
    "heading",
    "placeholder",
    "label",
    "checkbox",
    "tooltip",
    "column",
    "link",
    "menu",
    "subject",
    "message",
)
LONGEST_PHRASE = 4
LOOK_AHEAD = 10  # tokens
_ABBREVIATION = re.compile(r"\b(i\.p\.v|e\.g|z\.B|bijv|max|min|inkl|incl|bzw|ca|etc|enz|usw|a\.u\.b|s\.v\.p)\.$", re.I)
_WORDLIKE = re.compile(r"(?:[^\W_]|[-'])+|\w(?:\.\w){1,2}|&")
_HTTP_METHODS = ("PUT", "DELETE", "GET", "POST", "PATCH")
_PAUSE = re.compile("[–—…\u2600-\u2793\U0001f300-\U0001faff]")  # a dash or an emoji


@dataclass(eq=False)
class Token:
    kind: str  # quote, url, name, number, word or mark
    text: str
    start: int
    end: int
    is_code: bool
    at: int
    cues: set[str] = field(default_factory=set)
    is_filler: bool = False
    sentence: int = 0
    clause: int = 0
    line: int = 0
    is_aside: bool = False  # in brackets
    topics: set[str] = field(default_factory=set)

    def has(self, *cues: str) -> bool:
        return not (self.cues.isdisjoint(cues) and self.topics.isdisjoint(cues))

    @property
    def is_content(self) -> bool:
        """Whether the token says something that the lexicon does not know."""
        return self.kind != "mark" and not self.is_filler and not self.cues

    @property
    def is_namelike(self) -> bool:
        return self.kind in ("name", "word", "url") or (self.kind == "quote" and " " not in self.text.strip())


class Stretch(list[Token]):
    """A clause, sentence or text whose cues are final, so that asking for one costs nothing however long it is."""

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(tokens)
        self.cues = {cue for token in tokens for cue in token.cues | token.topics}


def has(tokens: Iterable[Token], *cues: str) -> bool:
    if isinstance(tokens, Stretch):
        return not tokens.cues.isdisjoint(cues)
    return any(token.has(*cues) for token in tokens)


def words_of(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.kind != "mark"]


class Words:
    """The tokens of one text, and ways to look around one of them."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        self.tokens = _tokens_of(text)
        self.is_too_long = len(self.tokens) > limits.EXACT_REQUEST_WORDS
        del self.tokens[limits.EXACT_REQUEST_WORDS :]
        self._mixed_with = _other_languages(self.tokens, language)
        for token in self.tokens:
            self._add_cues(token)
        for token in self.tokens:
            token.topics = {cue.removeprefix(TOPIC) for cue in token.cues if cue.startswith(TOPIC)}
            token.cues = {cue for cue in token.cues if not cue.startswith(TOPIC)}
        for token in self.tokens:
            self._drop_misleading_cues(token)
        self.clauses: list[list[Token]] = []
        self.sentences: list[list[Token]] = []
        self._divide()
        self.tokens = Stretch(self.tokens)
        self.clauses = [Stretch(clause) for clause in self.clauses]
        self.sentences = [Stretch(sentence) for sentence in self.sentences]

    def before(self, token: Token, count: int) -> list[Token]:
        """The tokens just before this one, within its clause."""
        return [other for other in self.tokens[max(token.at - count, 0) : token.at] if other.clause == token.clause]

    def after(self, token: Token, count: int) -> list[Token]:
        return [other for other in self.tokens[token.at + 1 : token.at + 1 + count] if other.clause == token.clause]

    def around(self, token: Token, count: int) -> list[Token]:
        return self.before(token, count) + self.after(token, count)

    def between(self, one: Token, other: Token) -> list[Token]:
        return self.tokens[min(one.at, other.at) + 1 : max(one.at, other.at)]

    def clause_of(self, token: Token) -> list[Token]:
        return self.clauses[token.clause]

    def sentence_of(self, token: Token) -> list[Token]:
        return self.sentences[token.sentence]

    def of_kind(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds]

    def source_of(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end].strip(" ,;\n")

    def _add_cues(self, token: Token) -> None:
        """Give the token its own cues, and each phrase that starts with it the phrase's."""
        if token.kind == "mark" and token.text in ARROWS:
            token.cues.update(("arrow", "to"))
        if token.text in ("__", "trans", "@lang"):
            token.cues.update(("translation", "hardcoded"))
        token.is_filler = token.kind != "quote" and (
            token.text.lower() in lexicon(self.language).filler or not any(map(str.isalnum, token.text))
        )
        if token.text in _HTTP_METHODS and not self.text.isupper():
            token.is_filler = False
            return
        run: list[Token] = []
        for word in self.tokens[token.at : token.at + LONGEST_PHRASE]:
            if word.kind not in ("word", "name") or not _WORDLIKE.fullmatch(word.text):
                break
            run.append(word)
            cues = cues_of("_".join(part.text.lower() for part in run), self.language, self._mixed_with)
            for part in run:
                part.cues.update(cues)
        if run and "-" in token.text.strip("-") and not token.text.islower():  # "Login-Seite", "Braziliaans-Portugese"
            first, _, last = token.text.lower().rpartition("-")
            token.cues.update(cues_of(last, self.language).difference(VERBS))
            token.cues.update(cue for cue in cues_of(first, self.language) if cue.startswith("region:"))

    def _drop_misleading_cues(self, token: Token) -> None:
        """A word in a fixed phrase, or in another role, does not mean what it means alone."""
        previous = self.tokens[max(token.at - 1, 0) : token.at]
        following = self.tokens[token.at + 1 : token.at + 2]
        if token.text.istitle() and previous and previous[0].kind == "word":  # it opens a text that has no quotes
            token.cues -= {"not", "keep", "if", "when", "reason", "but", "except"}
        if token.has("keep") and any(_is_a_gerund(word) for word in following):  # "keeps asking"
            token.cues.discard("keep")
        if token.has("text") and previous and any(cue.startswith("number:") for cue in previous[0].cues):
            token.cues.discard("change")  # "één regel" is a line, where "regel dat" is an order
        if token.has("becomes") and token.has("seeing") and token.text.endswith("en"):  # "moet … krijgen"
            token.cues.discard("seeing")
        if token.has("excess") and has(following, "saying", "closer", *VERBS):  # "te zijn"
            token.cues.discard("excess")
        if has(following, "speaker"):  # "daarna sta ik…" tells, and orders nothing
            token.cues.difference_update(VERBS)
        if token.has("instead"):
            token.cues -= {"at", "to", "old", "add", "place", "new", "than"}
        if token.has("courtesy", "suggesting", "aside"):
            token.cues -= {"if", "when", "not", "wh", "perfect", "seeing", "wish"}
        if token.has("hold", "retract"):
            token.cues -= {"prefer", *VERBS}
        if token.has("wish") or (token.has("change", "optional") and token.has("keep")):
            token.cues -= {"keep", "perfect", "like", "reason", "therefore", "old"}
        if token.has("courtesy"):
            token.cues.difference_update(VERBS)
        if token.has(*VERBS) and has(previous, "the", "a") and not has(previous, "relative", "pronoun"):
            token.cues.difference_update(set(VERBS) - {"double", "triple", "half"})
            token.cues.add("noun")
        if token.has("when") and self.language == "nl":  # "als" is also "as"
            is_comparison = has(previous, "like", "both") or has(self.tokens[max(token.at - 8, 0) : token.at], "both")
            opens_a_sentence = token.text.istitle() and not has(following, "text", "fresh", "name", "key", *ELEMENTS)
            if is_comparison or not (opens_a_sentence or has(following, "pronoun", "the", "a")):
                token.cues.discard("when")

    def _divide(self) -> None:
        sentence: list[Token] = []
        clause: list[Token] = []
        depth = line = 0
        for token in self.tokens:
            if clause and (self._closes_clause(clause[-1], token) or self._opens_clause(token, clause)):
                self.clauses.append(clause)
                clause = []
            if sentence and self._closes_sentence(sentence[-1], token):
                self.sentences.append(sentence)
                sentence, depth = [], 0
            if token.text == "(" and token.kind == "mark":
                depth += 1
            token.sentence, token.clause = len(self.sentences), len(self.clauses)
            token.line, token.is_aside = line, depth > 0
            if token.kind == "mark" and token.text == ")":
                depth = max(depth - 1, 0)
            if token.kind == "mark" and token.text == "\n":
                line += 1
            sentence.append(token)
            clause.append(token)
        if clause:
            self.clauses.append(clause)
            self.sentences.append(sentence)

    def _closes_sentence(self, last: Token, following: Token) -> bool:
        if last.kind == "quote":  # in `…says "Saved." The others may stay`, one full stop serves for both
            return last.text.endswith((".", "!", "?")) and following.kind == "word" and following.text.istitle()
        if last.kind != "mark":
            return False
        if last.text == "\n":  # a label's value may stand on the next line
            return not self._is_value_of_label(last, following)
        if following.has("to") and following.text.islower() and last.text != ";":  # `change Saved. to Done.`
            return False
        return last.text in "!?;" or (last.text == "." and not self.text[last.end : last.end + 1].strip())

    def _is_value_of_label(self, line_end: Token, following: Token) -> bool:
        earlier = [token for token in self.tokens[max(line_end.at - 3, 0) : line_end.at] if token.text != "\n"]
        return bool(earlier) and earlier[-1].text == ":" and (following.kind == "quote" or following.text == "\n")

    def _closes_clause(self, last: Token, following: Token) -> bool:
        if self._closes_sentence(last, following):
            return True
        if last.kind == "mark" and last.text == ",":
            return not (self.language == "de" and following.has("relative"))
        if last.kind == "mark" and last.text == ":":  # a story, and then its order
            earlier, later = (
                self.tokens[max(last.at - 5, 0) : last.at],
                self.tokens[following.at : following.at + LOOK_AHEAD],
            )
            is_story = len(words_of(earlier)) == 5 and not has(earlier, *VERBS, "wish", "fresh", "please")
            return is_story and following.kind != "quote" and has(later, *VERBS, "wish", "please")
        if last.kind == "mark" and last.text == ")":
            opening = next(
                (one for one in reversed(self.tokens[max(last.at - 4, 0) : last.at]) if one.text == "("), None
            )
            return opening is None
        is_hyphen = following.text == "-" and following.kind == "name" and last.line == following.line
        return is_hyphen or bool(_PAUSE.search(self.text, last.end, following.start))

    def _opens_clause(self, token: Token, clause: list[Token]) -> bool:
        later = self.tokens[token.at + 1 : token.at + LOOK_AHEAD]
        if token.kind == "mark":  # a short aside is part of its clause: `the button (/login) should say…`
            return token.text == "(" and not any(one.text == ")" for one in later[:4])
        if token.has("reason", "except", "if", "when") and not token.cues & clause[-1].cues:
            return True
        if token.has("therefore"):
            return token.text.lower() in ("so", "dus") and not has(later[:1], "more", "less") and len(clause) > 2
        if token.has("but"):  # in `noem het maar "Opslaan"`, "maar" only softens the order
            is_softening = self.language == "nl" and not has(clause, "not")
            return not is_softening or has(later[:1], "not", "pronoun", "only")
        return token.has("and") and self._joins_clauses(clause, later)

    def _joins_clauses(self, earlier: list[Token], later: list[Token]) -> bool:
        """Whether "and" starts a statement of its own, and does not only add an item to a list."""
        end = next((at for at, token in enumerate(later) if token.text in (",", ".", "\n", ";")), len(later))
        later = later[:end]
        opening = [token for token in later if not token.has("also", "please", "aside")][:1]
        if has(opening, *VERBS, "keep", "not", "instead") and not has(opening, "creating", "updating"):
            return True
        if has(opening, *VERBS) and len(later) > 2 and not has(later[1:2], "place", "a"):
            return True
        values = ("quote", "number")
        has_value = any(token.kind in values or token.has("required", "optional") for token in earlier[-30:])
        is_complete = has_value and has(earlier[-30:], *VERBS, "wish", "becomes", "to", "please", "instead")
        links_again = has(later[1:], "to", "instead") and any(token.kind in values for token in later[1:])
        is_second_of_a_list = earlier[-1].kind == "quote" and not has(earlier[-4:], "to", "wish", "becomes", "instead")
        return is_complete and not is_second_of_a_list and (has(later[1:], "wish", "becomes") or links_again)


def _is_a_gerund(token: Token) -> bool:
    return token.text.endswith("ing") and (token.is_content or token.has("seeing"))


def _other_languages(tokens: list[Token], language: Language) -> tuple[Language, ...]:
    """The languages of which the text has at least two words that its own language lacks."""
    foreign = {token.text.lower() for token in tokens if token.kind == "word"} - lexicon(language).filler
    return tuple(other for other in LANGUAGES if len(foreign & COMMON_WORDS[other]) > 1)


def _tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    for mention in mentions_in(text):
        is_dot_of_abbreviation = mention.text == "." and _ABBREVIATION.search(
            text, max(mention.start - 6, 0), mention.end
        )
        is_third_line_end = mention.text == "\n" and len(tokens) > 1 and tokens[-1].text == tokens[-2].text == "\n"
        if not (is_dot_of_abbreviation or is_third_line_end):
            tokens.append(Token(*mention, at=len(tokens)))
    return tokens
