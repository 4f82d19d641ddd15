"""An issue, taken apart: what its writer says, without the form around it."""

import re
from typing import NamedTuple

from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words

FEWEST_WORDS = 10  # of a story
LONGEST_PROSE = 2500  # characters
MOST_LOG_LINES = 40
_FORM = re.compile(r"(?i)^\.(github|gitea|forgejo)/.*issue[_-]template")
_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{3,80})\*\*:?")
_ABOUT_THE_SETUP = re.compile(
    r"(?i)versi[eo]|environment|omgeving|umgebung|operating|besturing|betriebs|browser|setup|install|hosting|container"
    r"|debug info|guidelines|checked that|checklist|searched|how long|configuration\b"
)
_A_VERSION = re.compile(r"(?i)^\W*[\w .()/-]{0,50}(versi[eo]n?|os|browser|hosting|database)\b[^:\n]{0,40}:")
_TICK_BOX = re.compile(r"[-*] \[[ xX]\]")
_PICTURE = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|<img [^>]{0,800}>|<!--.{0,1000}?-->|_No response_", re.DOTALL
)
_LINK_ELSEWHERE = re.compile(
    r"https?://(?:[\w.-]{0,60}(?:github|docs|wiki|stackoverflow|youtu)[^\s)]*|[^\s)]*/docs/[^\s)]*)"
)
_ASKS_FOR_SOMETHING = re.compile(
    r"(?i)feature|\b(add|allow|support|option|would be|ability|graag|mogelijk\w*|toevoegen|wens|wunsch|möglich\w*)\b"
)
_GOES_WRONG = re.compile(r"(?i)bug|error|fout|fehler|exception|crash|fail|broken|\b(not|niet|nicht|geen|kein\w*)\b|n't")


class Report(NamedTuple):
    title: str
    prose: str  # the symptom, the steps and what was expected
    logs: str

    @property
    def is_a_wish(self) -> bool:
        return bool(_ASKS_FOR_SOMETHING.search(self.title)) and not _GOES_WRONG.search(self.title)


def is_a_report(text: str) -> bool:
    """Whether the text has the form of an issue: a title, a blank line and a story."""
    title, _, body = text.strip().partition("\n\n")
    is_a_title = len(title.split()) > 1 and "\n" not in title and not title.endswith((",", "!", ":"))
    return is_a_title and len(body.split()) >= FEWEST_WORDS


def read_report(text: str, codebase: Codebase) -> Report:
    title, _, body = _LINK_ELSEWHERE.sub(" ", _PICTURE.sub(" ", text)).strip().partition("\n")
    form = codebase.part("issue forms", lambda _: _form_lines(codebase))
    prose: list[str] = []
    logs: list[str] = []
    is_code = is_about_the_setup = False
    for line in map(str.strip, body.split("\n")):
        if line.startswith("```"):
            is_code = not is_code
        elif is_code:
            logs += [line[:400]] if "/vendor/" not in line and not is_about_the_setup else []
        elif heading := _HEADING.fullmatch(line[:200]):
            is_about_the_setup = bool(_ABOUT_THE_SETUP.search(heading[1] or heading[2] or ""))
        elif not (is_about_the_setup or _TICK_BOX.match(line) or _A_VERSION.match(line[:120]) or _folded(line) in form):
            prose.append(line)
    title = re.sub(r"(?i)^\W*(bug|feature)( report| request)?\W+", "", title) or title
    return Report(title[:300], "\n".join(filter(None, prose))[:LONGEST_PROSE], "\n".join(logs[:MOST_LOG_LINES]))


def _folded(line: str) -> str:
    return " ".join(plain_words(line[:400]))


def _form_lines(codebase: Codebase) -> set[str]:
    """The lines of the repository's own issue forms, which people leave standing."""
    snapshot = codebase.snapshot
    lines = (line for path in snapshot.sources if _FORM.match(path) for line in snapshot.lines(path))
    return {_folded(re.sub(r"^[\s-]*(label|description|placeholder|value):", "", line)) for line in lines}
