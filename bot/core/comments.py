"""What a comment asks of the bot. Comments are Markdown: quotes and code hold no commands."""

import re
from enum import StrEnum
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from bot.core.language import COMMON_WORDS, tidy
from bot.core.mail import without_mail_trimmings


class Command(StrEnum):
    AUTO = "auto"
    ASK = "ask"
    FIX = "fix"
    PLAN = "plan"
    REVIEW = "review"
    REMEMBER = "remember"
    CANCEL = "cancel"
    HELP = "help"
    DIFF = "diff"


_COMMAND_WORDS = {
    Command.ASK: ("vraag", "ask", "frage"),
    Command.FIX: ("wijzig", "fix", "ändere"),
    Command.PLAN: ("plan", "plane"),
    Command.REVIEW: ("review",),
    Command.REMEMBER: ("onthoud", "remember", "merke"),
    Command.CANCEL: ("annuleer", "annuleren", "cancel", "abbrechen", "stop"),
    Command.HELP: ("help", "hulp", "hilfe"),
}
_COMMANDS = {word: command for command, words in _COMMAND_WORDS.items() for word in words}


class Comment(Struct, frozen=True):
    text: str  # the writer's own words: no quoted replies, hidden comments or mention
    mentions_bot: bool
    command: Command
    approves: bool = False
    nearly_approves: bool = False  # the phrase with a question, condition or quote marks: worth a hint, never a push
    number: int | None = None  # the proposal that it names


_SET_APART = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for code, a picture or struck text in a line of prose
_PHRASE = re.compile(r"akkoord\s+apply(?:\s+#?(\d{1,6}))?[\s.!👍✅🙏🎉🚀]*", re.IGNORECASE)
_OPENS_WITH_PHRASE = re.compile(r"^[^\w\n]*+akkoord,?\s+apply\b", re.IGNORECASE | re.MULTILINE)
_UNQUOTED_PHRASE = re.compile(r"(?<![\"“„'‘«])(?<!niet )(?<!geen )\bakkoord,?\s+apply\b", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"\w*dank\w*|thank\w*|thx|merci|cheers|groet\w*|gru(ß|ss)|grü(ß|ss)e|regards|mvg|gr", re.IGNORECASE
)
_GREETING = re.compile(r"hoi|hi|hey|hallo|hello", re.IGNORECASE)
_PLEASANTRIES = frozenset(
    """top mooi prima super netjes perfect perfekt goed good gut great nice fijn lgtm ja yes ok oké klopt
    ziet er uit zo het dit dat is je u wel alvast heel erg hartelijk hartelijke met vriendelijke voor de moeite hulp
    werk gedaan en looks that this to me you a lot very much many best kind for the help work job and sieht aus das
    ist so sehr viele vielen schön dir mit freundlichen beste liebe und""".split()
)
_OBJECTION_TEXT = """stop wacht nooit eerst behalve mits tenzij zodra nadat morgen straks later wait hold never first
    except unless once tomorrow don warte halt erst außer falls später"""
_OBJECTIONS = frozenset(_OBJECTION_TEXT.split()).union(*COMMON_WORDS.values())
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_OR_QUOTE = r"""(?<!`)(`{1,3}+)(?!`).*?\2|(?<!\w)(?:"[^"\n]*+"|'[^'\n]*+')(?!\w)|[“„«‘][^\n“”„«»‘’]*+[”“»’]"""
_STRUCK = r"(?<!~)~~(?![\s~])[^\n~]++(?<=\S)~~"
_UNMEANT = re.compile(f"(?P<kept>{_CODE_OR_QUOTE})|{_HIDDEN.pattern}|{_STRUCK}", re.DOTALL)
_ATTACHED = re.compile(
    r"!?\[[^\]\n]{0,200}\]\([^)\s]{0,200}attachments/[\w-]+\)|<(?:img|video)\b[^<>]*attachments/[^<>]*>(?:</video>)?"
)
_QUOTING_TAG = re.compile(r"<(/?)(?:blockquote|pre|code|q|s|del|strike|kbd|samp|tt)\b", re.IGNORECASE)
_SHOW_DIFF = re.compile(
    r"(?:(?:toon|laat|show|zeige?|me|mir|de|the|den|please|bitte) ){0,4}diff(?: zien)?(?: #?(\d{1,6}))?[ .!]{0,3}", re.I
)
_CANCELLATION = re.compile(
    r"(?:\s+(?:voorstel|proposal|vorschlag|maar|dit|het|this|it|bitte|please))*\s*#?(\d{1,6})?\W*"
)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")


def own_words(text: str) -> str:
    """The text without what its writer quotes from others, hides or strikes out."""
    quoted = _prose(_markdown().parse(text))[1] if ">" in text else ()
    own = "\n".join(line for number, line in enumerate(text.split("\n")) if number not in quoted)
    return _UNMEANT.sub(lambda found: found["kept"] or "", own)


def read_comment(body: str, bot_name: str, with_commands: bool = True) -> Comment:
    body = without_mail_trimmings(tidy(body))
    prose, _ = _prose(_markdown().parse(body))
    mention = re.compile(rf"(?<![\w@./-])@{re.escape(bot_name)}(?![\w/-]|\.\w)[,:]?[ \t]*", re.IGNORECASE)
    text = _ATTACHED.sub("", mention.sub("", own_words(body), count=1)).strip()
    command, number, text = _command(text) if with_commands else (Command.AUTO, None, text)

    lines = [stripped for line in prose if (stripped := mention.sub("", line).strip())]
    phrases = [found for line in lines if (found := _PHRASE.fullmatch(line))]
    others = [line for line in lines if not _PHRASE.fullmatch(line)]
    approves = len(phrases) == 1 and _is_courtesy(others)
    if approves and phrases[0][1]:
        number = int(phrases[0][1])
    is_said = any(_UNQUOTED_PHRASE.search(line) or _is_misspelt_phrase(line) for line in lines)
    return Comment(
        text=text,
        mentions_bot=any(mention.search(line) for line in prose),
        command=command,
        approves=approves,
        nearly_approves=not approves and bool(is_said or ("```" not in text and _OPENS_WITH_PHRASE.search(text))),
        number=number,
    )


def _is_misspelt_phrase(line: str) -> bool:
    """`Akoord apply`, or one of the two words alone."""
    words = " ".join(re.findall(r"[^\W\d]+", line[:100].lower()))
    slips = {"akkoord apply": 3, "apply akkoord": 2, "akkoord": 1, "apply": 0}
    return "?" not in line and any(Levenshtein.distance(words, phrase) <= most for phrase, most in slips.items())


def _command(text: str) -> tuple[Command, int | None, str]:
    if shown := _SHOW_DIFF.fullmatch(text):
        return Command.DIFF, int(shown[1]) if shown[1] else None, text
    opening = re.match(r"[^\w\"“”„'‘`«»]*(\w+)\b(?![./-]\w)", text)
    if opening is None:
        return (Command.AUTO if text.strip("?!. ") else Command.HELP), None, text
    command, rest = _COMMANDS.get(opening[1].lower(), Command.AUTO), text[opening.end() :]
    # "help me find the login" and "cancel button is grey" are requests that happen to open with a command's name.
    if command is Command.HELP and re.search(r"\w", rest):
        command = Command.AUTO
    # So is 'Onthoud mij moet "Blijf ingelogd" worden'.
    if command is Command.REMEMBER and re.match(r"\s+(mij|me|mich)\b", rest, re.IGNORECASE):
        command = Command.AUTO
    if command is Command.CANCEL:
        found = _CANCELLATION.fullmatch(rest.lower())
        return (command, int(found[1]) if found[1] else None, text) if found else (Command.AUTO, None, text)
    return command, None, rest.lstrip(":, \n") if command in (Command.ASK, Command.PLAN, Command.REMEMBER) else text


def _is_courtesy(lines: list[str]) -> bool:
    """Whether the lines around an approval only greet, thank or sign. Any other word may be a condition."""
    may_be_names = 0
    for line in lines:
        if re.search(rf"[?:\"“„{_SET_APART}❌👎]", re.sub(r":-?[)D]|:\+1:", "", line)):
            return False
        for word in re.findall(r"\w+", re.sub(r":D|:\+1:", "", line)):
            if _SIGN_OFF.fullmatch(word) or _GREETING.fullmatch(word):
                may_be_names = 2
            elif word.lower() in _PLEASANTRIES or (may_be_names == 1 and word in ("van", "der", "den", "von")):
                continue
            elif may_be_names and word.istitle() and word.lower() not in _OBJECTIONS:
                may_be_names -= 1
            else:
                return False
    return True


def _prose(tokens: list[Token]) -> tuple[list[str], set[int]]:
    """The lines that read as the writer's own prose, and the numbers of the source lines that are quoted."""
    lines: list[str] = []
    quoted: set[int] = set()
    quote_depth = set_apart = 0
    for token in tokens:
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
            quoted.update(range(*token.map) if token.map else ())
        elif quote_depth:
            continue
        elif token.type in ("fence", "code_block"):
            lines.append(_SET_APART)
        elif token.type == "html_block":
            set_apart = _after_tags(set_apart, token.content)
            if _HIDDEN.sub("", token.content).strip():
                lines.append(_SET_APART)
        elif token.type == "inline":
            text = ""
            for child in token.children or ():
                if child.type == "html_inline":
                    set_apart = _after_tags(set_apart, child.content)
                elif child.type in ("s_open", "s_close"):
                    set_apart += child.nesting
                elif child.type in ("softbreak", "hardbreak"):
                    text += "\n"
                elif child.content:
                    text += child.content if child.type == "text" and set_apart <= 0 else _SET_APART
            lines += text.split("\n")
    return lines, quoted


def _after_tags(depth: int, html: str) -> int:
    for closing in _QUOTING_TAG.findall(html):
        depth = max(0, depth - 1) if closing else depth + 1
    return depth
