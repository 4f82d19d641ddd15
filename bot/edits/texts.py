"""Replacing screen text where it is written, and moving it to a translation key."""

import re
from collections import Counter
from collections.abc import Set
from functools import partial
from typing import NamedTuple

from bot.core.notes import note
from bot.edits.operations import CannotError, ExtractText, ReplaceText
from bot.edits.translations import mention_users
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import quoted, rewrite
from bot.retrieval.codebase import Codebase
from bot.retrieval.screen_text import SENTENCE_KEY, Occurrence
from bot.source.blade_syntax import is_verbatim
from bot.source.facts import Lines, Text
from bot.source.literals import phrase_pattern
from bot.source.php import COMPARED_ROLE
from bot.source.reading import format_of
from bot.source.selection import is_test, locale_of

MOST_KEYS_EXPLAINED = 10  # for each file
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


def _picked(workspace: Workspace, path: str, phrase: str, picks: Set[int], keys: Set[str] = frozenset()) -> list[Match]:
    workspace.read(path)
    matches = matches_in(workspace.codebase, path, phrase)
    chosen = [match for match in matches if (match.found.key in keys if keys else not picks or match.number in picks)]
    if not chosen or len(chosen) < len(picks) or keys - {match.found.key for match in chosen}:
        raise CannotError(note("text_not_in_file", text=phrase, path=path))
    return chosen


def replace_text(workspace: Workspace, operation: ReplaceText, *alike: ReplaceText) -> None:
    """`alike` differ from the operation only in their key. Done together, they have the file parsed once."""
    path, locale = operation.path, locale_of(operation.path)
    keys = {one.key for one in (operation, *alike) if one.key}
    matches = _picked(workspace, path, operation.old, set(operation.picks), keys)
    content, splices = workspace.read(path), []
    for match in matches:
        text, new = _writable(match.found.text, content, path), operation.new
        if "\ufffd" in text.value and not new.isascii():
            raise CannotError(note("file_not_utf8", place=match.found.place))
        # "Name" typed for the label "Name:" keeps the colon, unless the new text brings its own.
        tail = text.value[match.spans[0][1] :].partition("|")[0].strip()
        new = new.removesuffix(tail) if match.is_whole and tail else new
        splices += rewrite(content, text, match.spans, partial(_in_case_of, operation.old, new))
    why = note("reason_test" if is_test(path) else "reason_text")
    workspace.splice(path, splices, note("reason_key", key=matches[0].found.key, locale=locale) if locale else why)
    workspace.tell(workspace.understood, note("understood_replace", old=operation.old, new=operation.new))
    if locale:
        workspace.keys = list(dict.fromkeys([*workspace.keys, *(match.found.key for match in matches)]))
        for match in matches[:MOST_KEYS_EXPLAINED]:
            workspace.tell(workspace.reasons[path], note("reason_key", key=match.found.key, locale=locale))
            mention_users(workspace, match.found.key, path)


def _in_case_of(old: str, new: str, found: str) -> str:
    """A word that is typed in lower case keeps the capital that it has at the start of a text."""
    return new[:1].upper() + new[1:] if old.islower() and new[:1].islower() and found[:1].isupper() else new


def _writable(text: Text, content: bytes, path: str) -> Text:
    """A sentence that is its own key is recorded as a name; to be written it needs its syntax."""
    if text.role != SENTENCE_KEY:
        return text
    language = "php" if path.endswith(".php") else "js"
    in_attribute = re.search(rb'[:@][\w.-]+="[^"]*$', content[max(text.start - 300, 0) : text.start])
    host = "" if format_of(path) not in ("blade", "vue") else '"' if in_attribute else "template"
    return Text(text.value, text.start, text.end, text.line, language + chr(content[text.start - 1]), text.role, host)


def extract_text(workspace: Workspace, operation: ExtractText) -> None:
    path, codebase = operation.path, workspace.codebase
    content, facts = workspace.read(path), codebase.snapshot.facts(path)
    helper = operation.helper if path.endswith(".php") and operation.helper else _helper(codebase, path)
    call = helper.encode() + b"(" + quoted(operation.key) + b")"
    echo = call if helper == "@lang" else b"{" + call + b"}" if path.endswith("sx") else b"{{ " + call + b" }}"
    call = call.replace(b"@lang", b"__", 1)
    echo = b"<?= e(" + call + b") ?>" if path.endswith(".php") and not path.endswith(".blade.php") else echo
    splices = []
    for match in _picked(workspace, path, operation.text, set(operation.picks)):
        text = match.found.text
        is_entire = match.spans == [(0, len(text.value))] and content[text.start - 1] == content[text.end] != ord(" ")
        chunk = facts.chunk_at(text.line)
        if format_of(path) == "blade" and (text.syntax.startswith("js") or is_verbatim(content, text.start)):
            raise CannotError(note("text_not_extractable", text=operation.text, place=match.found.place))
        if text.syntax == "html" or (text.syntax.startswith("html") and format_of(path) == "blade"):
            splices += [Splice(start, end, echo) for start, end, _ in rewrite(content, text, match.spans, lambda _: "")]
        elif is_entire and text.role.startswith("=") and not path.endswith("sx"):
            splices.append(
                Splice(
                    text.start - len(text.role) - 1, text.end + 1, b":" + text.role[1:].encode() + b'="' + call + b'"'
                )
            )
        elif is_entire and text.syntax[-1] in "'\"" and not (facts.entries or (chunk and chunk.kind == "class")):
            splices.append(
                Splice(text.start - 1, text.end + 1, echo if text.role and text.syntax.startswith("html") else call)
            )
        else:
            raise CannotError(note("text_not_extractable", text=operation.text, place=match.found.place))
    workspace.splice(path, splices, note("reason_text"))
    workspace.tell(workspace.understood, note("understood_extract", text=operation.text, key=operation.key))


def _helper(codebase: Codebase, path: str) -> str:
    """The translation function that this file, or else its kind of file, uses most."""
    files = codebase.snapshot.files
    alike = (other for other in files if format_of(other) == format_of(path))
    for paths in ([path], alike):
        vias = (ref.via.removesuffix("()") for other in paths for ref in files[other].refs if ref.kind == "key")
        if used := Counter(via for via in vias if via in ("__", "trans", "@lang", "$t", "t")):
            return used.most_common(1)[0][0]
    if not path.endswith(".php"):
        raise CannotError(note("no_translation_helper", path=path))
    return "__"
