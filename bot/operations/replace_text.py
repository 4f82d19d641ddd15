"""Replacing screen text where it is written."""

import re
from collections.abc import Hashable
from functools import partial

from bot.core.notes import note
from bot.edits.texts import picked_matches
from bot.edits.workspace import Workspace
from bot.edits.writing import rewrite
from bot.operations.base import Operation
from bot.operations.set_translation import mention_users
from bot.retrieval.screen_text import SENTENCE_KEY
from bot.source.facts import Text
from bot.source.reading import format_of
from bot.source.selection import is_test, locale_of

MOST_KEYS_EXPLAINED = 10  # for each file


class ReplaceText(Operation, frozen=True):
    """Replace a text that people see, in one file."""

    old: str
    new: str
    path: str
    key: str = ""  # in a lang file, the one entry
    picks: tuple[int, ...] = ()  # which of the file's matches, counted from 0; none means all

    @property
    def subject(self) -> Hashable:
        return self.old, self.path, self.key, self.picks

    def apply(self, workspace: Workspace, *alike: ReplaceText) -> None:
        """`alike` differ from the operation only in their key. Done together, they have the file parsed once."""
        path, locale = self.path, locale_of(self.path)
        keys = {one.key for one in (self, *alike) if one.key}
        matches = picked_matches(workspace, path, self.old, set(self.picks), keys)
        content, splices = workspace.read(path), []
        for match in matches:
            text, new = _writable(match.found.text, content, path), self.new
            # "Name" typed for the label "Name:" keeps the colon, unless the new text brings its own.
            tail = text.value[match.spans[0][1] :].partition("|")[0].strip()
            new = new.removesuffix(tail) if match.is_whole and tail else new
            splices += rewrite(content, text, match.spans, partial(_in_case_of, self.old, new))
        why = note("reason_test" if is_test(path) else "reason_text")
        workspace.splice(path, splices, note("reason_key", key=matches[0].found.key, locale=locale) if locale else why)
        workspace.tell(workspace.understood, note("understood_replace", old=self.old, new=self.new))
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
