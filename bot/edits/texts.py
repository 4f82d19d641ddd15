"""Finding a phrase among the texts of a file that reach the screen."""

import re
from collections.abc import Set
from typing import NamedTuple

from bot.core.notes import CannotError, note
from bot.edits.workspace import Workspace
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import Occurrence
from bot.source.facts import Lines, Text
from bot.source.literals import phrase_pattern
from bot.source.php import COMPARED_ROLE

_SHOWN_ATTRIBUTE = re.compile(
    r"=.*(title|placeholder|alt|label|tooltip|text|message|confirm|description|heading|header|content|caption|hint|help|button|value)",
    re.IGNORECASE,
)
_CODE_ROLE = re.compile(
    r"^=?(id|name|for|type|class\w*|key|icon|href|src|route|component|event|method|action|model|field|column|as|to|ref|slot|code)$"
    r"|^=(wire|x-|v-|aria-(labelledby|describedby)|data-(?!.*(title|text|confirm|tip|content|label|placeholder|message)))"
    r"|^\$?(\w*namespaces?|path|roles?|guard)$"
    r"|(^|::)(header|where\w*|orderBy|select|querySelector\w*|getElementBy\w+|addEventListener|\$?emit|\$?on|dispatch|[gs]etItem|has|input|query|in_array|includes)\(\)$"
    r"|(^|::)(\w+_path|\w*roles?|\w*permission\w*|\w*RequestHeader|format|component|str_?i?(pos|contains|replace)|contains|(str_)?(starts|ends)_?with)\(\)$",
    re.IGNORECASE,
)
_ALSO_TAKES_SENTENCES = ("name", "header()", "dispatch()", "emit()")
_TRIMMINGS = " \t\r\n.:!?*…"


class Match(NamedTuple):
    found: Occurrence
    spans: list[tuple[int, int]]  # in the text's value
    number: int  # its place among the file's matches
    is_whole: bool
    is_same_case: bool


def is_on_screen(found: Occurrence) -> bool:
    """False for a string that the code compares, looks up or uses as a name."""
    text = found.text
    if found.key or text.syntax == "html":
        return True
    has_space = " " in text.value.strip()
    if text.role.startswith(COMPARED_ROLE) or (
        _CODE_ROLE.search(text.role) and not (has_space and text.role.lstrip("=$") in _ALSO_TAKES_SENTENCES)
    ):
        return False
    if text.role.startswith("=") and text.syntax != "prop":
        return bool(_SHOWN_ATTRIBUTE.match(text.role)) and (text.role != "=value" or not text.value.islower())
    return (
        has_space or is_in_shown_role(found) or not re.search(r"^[^A-ZÀ-Þ]|\w[_./\\]\w|[a-z][A-Z]", text.value.strip())
    )


def is_in_shown_role(found: Occurrence) -> bool:
    """`->label('x')` or `title: 'x'`, but not `TextColumn::make('x')`."""
    return bool(found.key or _SHOWN_ATTRIBUTE.match("=" + found.text.role.rpartition("::")[2]))


def matches_in(codebase: Codebase, path: str, phrase: str) -> list[Match]:
    loose, strict = phrase_pattern(phrase, any_case=True), phrase_pattern(phrase, any_case=False)
    found = list(codebase.texts.occurrences(path, loose)) or _plain_lines(codebase, path, loose)
    matches: list[Match] = []
    for occurrence in filter(is_on_screen, found):
        value = occurrence.text.value
        same_case = [hit.span() for hit in strict.finditer(value)]
        spans = (same_case if not phrase.islower() else []) or [hit.span() for hit in loose.finditer(value)]
        before, after = value[: spans[0][0]], value[spans[0][1] :]
        if occurrence.key:  # each form of a plural is a whole text
            before, after = re.sub(r"^(.*\|)?\s*([{[][\d,* ]+[]}])?", "", before), after.partition("|")[0]
        is_whole = not (before + after).strip(_TRIMMINGS)
        matches.append(Match(occurrence, spans, len(matches), is_whole, bool(same_case)))
    return matches


def _plain_lines(codebase: Codebase, path: str, pattern: re.Pattern[str]) -> list[Occurrence]:
    """In prose, every line is text."""
    content = codebase.snapshot.read(path) if path.lower().endswith((".md", ".txt", ".rst", ".markdown")) else None
    lines = Lines(content or b"")
    texts = (
        Text(line[0].decode(errors="replace"), *line.span(), lines.at(line.start()), "nowdoc", "text")
        for line in re.finditer(rb"[^\r\n]+", content or b"")
    )
    return [Occurrence(path, text) for text in texts if pattern.search(text.value)]


def picked_matches(
    workspace: Workspace, path: str, phrase: str, picks: Set[int], keys: Set[str] = frozenset()
) -> list[Match]:
    workspace.read(path)
    matches = matches_in(workspace.codebase, path, phrase)
    chosen = [match for match in matches if (match.found.key in keys if keys else not picks or match.number in picks)]
    if not chosen or len(chosen) < len(picks) or keys - {match.found.key for match in chosen}:
        raise CannotError(note("text_not_in_file", text=phrase, path=path))
    return chosen
