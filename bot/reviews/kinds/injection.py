"""A user's text that reaches SQL, HTML, a shell, a path or a redirect: `whereRaw("name = '$request->name'")`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.code.analysis import Analysis
from bot.code.model import CodeModel
from bot.code.taint import Tracer
from bot.core.notes import note
from bot.php.nodes import CALLS, Node
from bot.retrieval.codebase import Codebase
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, Severity, line_at
from bot.source.php_syntax import short
from bot.source.selection import is_test

MOST_FOLLOWED = 200  # functions that the changed ones call or show
_SQL = ("raw", "select", "selectOne", "statement", "unprepared", "insert", "update", "delete")
_SHELL = ("exec", "shell_exec", "system", "passthru", "popen", "proc_open", "eval", "unserialize")
_PATH = ("file_get_contents", "file_put_contents", "unlink", "readfile", "fopen")
_UNESCAPED = re.compile(rb"\{!!((?:(?!!!\}).){1,500}+)!!\}", re.DOTALL)
_SESSION_PRINTED_RAW = re.compile(
    rb"""(?i)\{!!\s*session(?:::get|\(\)->get)?\(['"](\w+)|session(?:\.get)?\(['"](\w+)['"]\)\s*\|\s*raw"""
)
_RAW_IN_A_SCRIPT = re.compile(r"""(?:v-html=["']|__html:\s*)((?:\w+\??\.)+\w+)\s*["'}]""")
_WRITTEN_BY_PEOPLE = re.compile(r"\.(name|title|body|comment|description|message|bio|notes?|subject|text)$")
_ESCAPED = re.compile(r"\b(?:e|htmlspecialchars|htmlentities|escapeshellarg)\((\$[\w>\-\[\]'$]+)\)")


class Sink(NamedTuple):
    kind: str  # sql, html, shell, path or redirect
    value: Node


def remarks(comparison: Comparison) -> Iterator[Remark]:
    found = list(comparison.brought(_reached))
    yield from found
    told = {remark.place for remark in found}
    yield from (remark for remark in _no_longer_escaped(comparison) if remark.place not in told)
    yield from comparison.brought(_raw_in_scripts)


def _reached(side: Side) -> Iterator[Remark]:
    for model, analysis in _with_what_they_use(side):
        for sink in _sinks(side.codebase, model, analysis):
            taint = Tracer(model, follows_stored=sink.kind == "html").taint(analysis, sink.value)
            own = [place for place in (taint.way if taint else ()) if side.has(place)]
            if taint and own:
                source = model.source_of(analysis.path, sink.value)[:120]
                yield Remark(own[-1], note(f"finding_{sink.kind}", code=source, way=list(taint.way)))


def _with_what_they_use(side: Side) -> list[tuple[CodeModel, Analysis]]:
    """The changed functions, those that they call, and the views that they show."""
    found = {analysis: model for model, analysis in side.functions}
    for model, analysis in side.functions:
        calls = (
            resolution.found
            for node, resolution in analysis.resolutions.items()
            if node.kind in CALLS and node.arguments and side.has(line_at(analysis.path, node.line))
        )
        views = filter(None, (model.graph.views.resolve("view", given.view) for given in analysis.views))
        if len(found) < MOST_FOLLOWED:
            found |= {model.analysis_of(one): model for one in calls if one and one.owner.path and one.member.code}
            found |= {model.rest_of(view): model for view in views if view.endswith(".php")}
    return [(model, analysis) for analysis, model in found.items()]


def _sinks(codebase: Codebase, model: CodeModel, analysis: Analysis) -> Iterator[Sink]:
    for node in analysis.code.walk():
        if node.kind in CALLS and (kind := _kind_of(node)):
            yield Sink(kind, node.argument(0))
        is_flashed = node.kind in CALLS and node.name in ("flash", "with") and len(node.arguments) == 2
        if is_flashed and node.argument(0).text in _printed_raw(codebase):
            yield Sink("html", node.argument(1))
    if analysis.path.endswith(".blade.php"):
        for found in _UNESCAPED.finditer(model.content_of(analysis.path)):
            inside = (node for node in analysis.code.walk() if found.start(1) <= node.start < node.end <= found.end(1))
            if value := next(inside, None):
                yield Sink("html", value)


def _kind_of(call: Node) -> str:
    name, owner = call.name, "" if call.kind == "call" else short(call.receiver.name)
    if call.kind == "call":
        return "shell" if name in _SHELL else "path" if name in _PATH else "redirect" if name == "redirect" else ""
    if (name.endswith("Raw") and not name.startswith(("get", "set", "to"))) or (owner == "DB" and name in _SQL):
        return "sql"
    if owner == "HtmlString" and call.kind == "new":
        return "html"
    if owner == "Process" and name in ("run", "start", "fromShellCommandline") and call.argument(0).kind != "array":
        return "shell"
    is_a_file = owner in ("Storage", "File") and name in ("get", "download", "delete", "response")
    if is_a_file or (owner == "response" and name in ("download", "file")):
        return "path"
    return "redirect" if owner.lower() == "redirect" and name in ("to", "away") else ""


def _printed_raw(codebase: Codebase) -> set[str]:
    """The keys of the session that some template prints without escaping."""

    def build(_: object) -> set[str]:
        snapshot = codebase.snapshot
        templates = (path for path in snapshot.files_holding("session") if path.endswith((".blade.php", ".twig")))
        found = (keys for path in templates for keys in _SESSION_PRINTED_RAW.findall(snapshot.read(path) or b""))
        return {b"".join(keys).decode() for keys in found}

    return codebase.part("printed raw", build)


def _no_longer_escaped(comparison: Comparison) -> Iterator[Remark]:
    """A line that is the same as before, but for the escaping of a value."""
    for change in (change for change in comparison.changes if not is_test(change.path)):
        added = {"".join(line.split()): number for number, line in comparison.added[change.path].items()}
        for line in comparison.removed[change.old_path].values():
            values = _ESCAPED.findall(line[:1000])
            if values and (number := added.get("".join(_ESCAPED.sub(r"\1", line).split()))):
                what = note("finding_unescaped", code=values[0])
                yield Remark(line_at(change.path, number), what, severity=Severity.WARNING)


def _raw_in_scripts(side: Side) -> Iterator[Remark]:
    for path, lines in side.lines.items():
        for number, line in lines.items() if path.endswith((".vue", ".jsx", ".tsx")) else ():
            for value in filter(_WRITTEN_BY_PEOPLE.search, _RAW_IN_A_SCRIPT.findall(line[:1000])):
                yield Remark(line_at(path, number), note("finding_raw_html", code=value), severity=Severity.WARNING)
