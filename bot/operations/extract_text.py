"""Moving hard-coded text to a translation key."""

from collections import Counter
from collections.abc import Hashable
from typing import Literal

from bot.core.notes import CannotError, note
from bot.edits.texts import picked_matches
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import quoted, rewrite
from bot.operations.base import Operation
from bot.retrieval.codebase import Codebase
from bot.source.blade_syntax import is_verbatim
from bot.source.reading import format_of

Helper = Literal["", "__", "trans", "@lang"]


class ExtractText(Operation, frozen=True):
    """Make a hard-coded text use a key."""

    text: str
    path: str
    key: str
    picks: tuple[int, ...] = ()
    helper: Helper = ""  # by default, the one that the file uses most

    @property
    def subject(self) -> Hashable:
        return "extract", self.text, self.path, self.picks

    def apply(self, workspace: Workspace) -> None:
        path, codebase = self.path, workspace.codebase
        content, facts = workspace.read(path), codebase.snapshot.facts(path)
        helper = self.helper if path.endswith(".php") and self.helper else _helper(codebase, path)
        call = helper.encode() + b"(" + quoted(self.key) + b")"
        echo = call if helper == "@lang" else b"{" + call + b"}" if path.endswith("sx") else b"{{ " + call + b" }}"
        call = call.replace(b"@lang", b"__", 1)
        echo = b"<?= e(" + call + b") ?>" if path.endswith(".php") and not path.endswith(".blade.php") else echo
        splices = []
        for match in picked_matches(workspace, path, self.text, set(self.picks)):
            text = match.found.text
            is_entire = match.spans == [(0, len(text.value))] and content[text.start - 1] == content[text.end] != ord(
                " "
            )
            chunk = facts.chunk_at(text.line)
            if format_of(path) == "blade" and (text.syntax.startswith("js") or is_verbatim(content, text.start)):
                raise CannotError(note("text_not_extractable", text=self.text, place=match.found.place))
            if text.syntax == "html" or (text.syntax.startswith("html") and format_of(path) == "blade"):
                splices += [
                    Splice(start, end, echo) for start, end, _ in rewrite(content, text, match.spans, lambda _: "")
                ]
            elif is_entire and text.role.startswith("=") and not path.endswith("sx"):
                splices.append(
                    Splice(
                        text.start - len(text.role) - 1,
                        text.end + 1,
                        b":" + text.role[1:].encode() + b'="' + call + b'"',
                    )
                )
            elif is_entire and text.syntax[-1] in "'\"" and not (facts.entries or (chunk and chunk.kind == "class")):
                splices.append(
                    Splice(text.start - 1, text.end + 1, echo if text.role and text.syntax.startswith("html") else call)
                )
            else:
                raise CannotError(note("text_not_extractable", text=self.text, place=match.found.place))
        workspace.splice(path, splices, note("reason_text"))
        workspace.tell(workspace.understood, note("understood_extract", text=self.text, key=self.key))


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
