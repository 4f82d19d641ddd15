"""The model's tools. They see one commit of one repository, and their edits go to an overlay in memory."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast, get_args

from rapidfuzz import process

from bot import operations as ops
from bot.agent.sandbox import Sandbox
from bot.agent.teaching import Teaching
from bot.code.classes import MemberKind
from bot.code.uses import uses_of_member
from bot.core import limits
from bot.core.changes import shown_diff
from bot.core.language import Language
from bot.core.notes import CannotError, Note, Place, note
from bot.core.outcomes import Question
from bot.edits.checks import syntax_findings
from bot.edits.guards import guard
from bot.edits.migrating import today
from bot.edits.workspace import Workspace
from bot.intent.code_names import members_named
from bot.intent.relocating import text_operations
from bot.intent.request import Request
from bot.laravel.pages import shown_by
from bot.operations.add_field import FieldType
from bot.operations.drafting import perform
from bot.retrieval.answers import find_answer
from bot.retrieval.codebase import Codebase
from bot.retrieval.passages import folder_summary, numbered, pack_context
from bot.source.selection import locale_of

READ_LINES = 150
MOST_ROWS = 30
SEARCH_TOKENS = 900
_LINE_NUMBER = re.compile(r"^ *\d+\| ?", re.MULTILINE)
_MEMBER_KINDS: dict[str, MemberKind] = {"method": "methods", "property": "properties", "constant": "constants"}


@dataclass
class Bench:
    """What a tool works on."""

    base: Codebase
    language: Language
    say: Callable[[Note], str]  # a note in English
    teaching: Teaching
    destructive_ratio: float
    sandbox: Sandbox | None = None
    research: Callable[[str], str] | None = None
    operations: list[ops.Operation] = field(default_factory=list)
    read_lines: int = READ_LINES

    def __post_init__(self) -> None:
        self.workspace: Workspace = perform(self.base, self.operations)

    @property
    def codebase(self) -> Codebase:
        return self.workspace.codebase

    def apply(self, *operations: ops.Operation) -> str:
        """All of them or none. Raises CannotError or RefusedError."""
        workspace = perform(self.base, list(operations), onto=self.workspace)
        changed = [change for change in workspace.changes if change not in self.workspace.changes]
        guard(
            changed,
            self.base.snapshot,
            self.destructive_ratio,
            {one.path for one in operations if isinstance(one, ops.ReplaceText | ops.RemoveFile)},
        )
        self.workspace, self.operations = workspace, [*self.operations, *operations]
        # The model knows what it wrote itself, but not what an exact operation did.
        is_freehand = all(isinstance(one, ops.EditFile | ops.WriteFile | ops.RemoveFile) for one in operations)
        lines = (
            []
            if is_freehand
            else [
                line for change in changed for line in shown_diff(change).split("\n") if re.match(r"\+(?!\+\+ )", line)
            ]
        )
        faults = [
            f"But {found.place.path}:{found.place.start}: {self.say(found.what)}"
            for change in changed
            for found in syntax_findings(change, self.base.graph, with_lint=False)
        ]
        done = ", ".join(change.path for change in changed) or "nothing changed"
        return "\n".join([f"Done: {done}.", *lines[:8], *faults])

    def existing(self, path: str) -> str:
        files = self.codebase.snapshot.sources
        found = [path] if path in files else self.codebase.subjects.files(path)
        if len(found) != 1:
            near = found or [name for name, _, _ in process.extract(path, list(self.codebase.snapshot.files), limit=3)]
            raise CannotError(note("file_missing_near", path=path, paths=near[:5]))
        return found[0]


def _rows(rows: list[str]) -> str:
    return (
        "\n".join([*rows[:MOST_ROWS], *([f"… and {len(rows) - MOST_ROWS} more"] if len(rows) > MOST_ROWS else [])])
        or "Nothing found."
    )


def search(bench: Bench, query: str) -> str:
    """Find code by what it does."""
    return (
        pack_context(
            find_answer(query, "en", bench.base, is_forced=True).reading[:5], bench.codebase.snapshot, SEARCH_TOKENS
        ).text
        or "Nothing found."
    )


def read(bench: Bench, path: str, start: int = 1, end: int = 0) -> str:
    """Show lines of a file."""
    path = bench.existing(path)
    lines, start = bench.codebase.snapshot.lines(path), max(start, 1)
    end = min(end or len(lines), start + bench.read_lines - 1, len(lines))
    return f"{path}, lines {start}-{end} of {len(lines)}\n{numbered(lines[start - 1 : end], start)}"


def grep(bench: Bench, text: str, folder: str = "", skip: int = 0) -> str:
    """Find a text, in any letter case. * stands for anything, and | separates alternatives."""
    snapshot, choices = bench.codebase.snapshot, [choice.lower().split("*") for choice in text.split("|")[:8]]
    matching = {path for pieces in choices for path in snapshot.files_holding(max(pieces, key=len))}
    prefix = posixpath.normpath("/" + folder).strip("/")
    paths = sorted(
        (path for path in matching if path.startswith(prefix)), key=lambda path: (bool(locale_of(path)), path)
    )
    rows = [
        f"{path}:{number}: {line.strip()[:160]}"
        for path in paths[:300]
        for number, line in enumerate(snapshot.lines(path), 1)
        if any(_holds_in_order(line.lower(), pieces) for pieces in choices if any(pieces))
    ]
    return _rows(rows[max(skip, 0) :])


def _holds_in_order(line: str, pieces: list[str]) -> bool:
    for piece in pieces:
        if piece not in line:
            return False
        line = line[line.index(piece) + len(piece) :]
    return True


def list_(bench: Bench, folder: str = "") -> str:
    """List a folder."""
    snapshot, prefix = bench.codebase.snapshot, posixpath.normpath("/" + folder).strip("/")
    inside = [
        path.removeprefix(prefix).lstrip("/") for path in snapshot.files if not prefix or path.startswith(prefix + "/")
    ]
    names = sorted({name.partition("/")[0] + "/" * ("/" in name) for name in inside}, reverse="migrations" in prefix)
    return _rows(
        [
            f"{name}  {folder_summary(posixpath.join(prefix, name[:-1]), snapshot)[:60]}"
            if name.endswith("/")
            else name
            for name in names[:100]
        ]
    )


def graph(bench: Bench, name: str) -> str:
    """Where a URL, route, view, key, config value, class or Class::method is defined and used; what a table holds."""
    if exact := _from_the_code_model(bench, name):
        return exact
    subjects, rows = list(bench.codebase.subjects.meanings(name)), []
    for subject in subjects[:3]:
        handler = subject.route and bench.codebase.graph.handler(subject.route)
        rows += [f"{subject.kind} {subject.name}: {place.path}:{place.start}" for place in subject.places[:3]]
        rows += [f"  handled by {handler.path}:{handler.start}-{handler.end}"] if handler else []
        starts = [handler] if handler else [Place(place.path) for place in subject.places[:1] if subject.kind == "view"]
        rows += [
            f"  shows {place.path}"
            for place, distance in shown_by(bench.codebase.graph, starts).items()
            if 0 < distance < 3
        ][:10]
        rows += [f"  used in {use.path}:{use.ref.line}" for use in bench.codebase.subjects.users(subject)]
    return _rows(rows)


def _from_the_code_model(bench: Bench, name: str) -> str:
    model, request = bench.codebase.code_for(), Request(f"`{name}`", "en", bench.codebase)
    rows = []
    for _, kind, member in members_named(request)[:2] if "::" in name else ():
        rows.append(f"{member.label}: {member.place.path}:{member.place.start}-{member.place.end}")
        rows += [f"  used in {use.path}:{use.node.line}" for use in uses_of_member(model, member, kind).sure]
    for table in [model.schema.tables[name]] if name in model.schema.tables else ():
        columns = (f"{one.name} {one.type}{'?' * one.is_nullable}" for one in table.columns.values())
        rows.append(f"table {name} ({table.place.path}): {', '.join(columns)}")
    return _rows(rows) if rows else ""


def remove(bench: Bench, path: str, move_to: str = "") -> str:
    """Delete or move a file. Nothing may refer to its old name when you finish."""
    return bench.apply(ops.RemoveFile(bench.existing(path), move_to.removeprefix("./")))


def edit(bench: Bench, path: str, old: str, new: str, everywhere: bool = False) -> str:
    """Replace `old` with `new`. It must stand in the file exactly once, unless `everywhere`."""
    if _LINE_NUMBER.match(old):
        old, new = _LINE_NUMBER.sub("", old), _LINE_NUMBER.sub("", new)
    return bench.apply(ops.EditFile(bench.existing(path), old, new, everywhere))


def write(bench: Bench, path: str, content: str) -> str:
    """Create a file, or rewrite a small one."""
    return bench.apply(ops.WriteFile(path.removeprefix("./"), content[: limits.FILE_BYTES + 1]))


def replace_text(bench: Bench, old: str, new: str, where: str = "") -> str:
    """Change a text that users see, wherever it is written. `where`: a URL, view, file, locale or "everywhere"."""
    found = text_operations(Request(where, bench.language, bench.codebase), old, new)
    if isinstance(found, Question):
        return "\n".join([*map(bench.say, found.notes), *(bench.say(option.label) for option in found.options[:8])])
    return bench.apply(*found)


def set_translation(bench: Bench, key: str, locale: str, text: str) -> str:
    """Set or add a translation."""
    return bench.apply(
        ops.SetTranslation(key, next(iter(bench.codebase.graph.translations.locales_of(locale)), locale), text)
    )


def extract_text(bench: Bench, path: str, text: str, key: str) -> str:
    """Make hard-coded text use a translation key."""
    return bench.apply(ops.ExtractText(text, bench.existing(path), key))


def rename(bench: Bench, kind: str, old: str, new: str, path: str = "") -> str:
    """Rename, with every use: a route, view, key, config or column (table.name); or the class, method, property or
    constant in `path`."""
    table, _, column = old.rpartition(".")
    match kind:
        case "route":
            return bench.apply(ops.RenameRoute(old, new))
        case "key" | "config":
            return bench.apply(ops.RenameKey("key" if kind == "key" else "config", old, new))
        case "column":
            return bench.apply(ops.RenameColumn(table, column, new.rpartition(".")[2], today()))
        case "class":
            return bench.apply(ops.RenameClass(bench.existing(path), old, new))
        case "method" | "property" | "constant":
            return bench.apply(ops.RenameMember(bench.existing(path), _MEMBER_KINDS[kind], old, new))
    return bench.apply(ops.RenameView(old, new))


def add_field(bench: Bench, path: str, field: str, type: str = "string") -> str:
    """Give the model in `path` an optional string, text, integer, boolean or date: migration, rules and form."""
    if type not in get_args(FieldType):
        return f"The type must be one of {', '.join(get_args(FieldType))}."
    return bench.apply(ops.AddField(bench.existing(path), field, cast(FieldType, type), today()))


def set_rule(bench: Bench, path: str, field: str, rule: str, remove: bool = False) -> str:
    """Set one validation rule, such as max:100, on a field that already has rules. For a new field, use edit."""
    return bench.apply(ops.SetRule(field, rule, bench.existing(path), remove=remove))


def set_middleware(bench: Bench, route: str, middleware: str, remove: bool = False) -> str:
    """Add or remove middleware on a route, given as "GET /path" or by name."""
    method, _, address = route.rpartition(" ")
    found = [
        subject.route.label
        for subject in bench.codebase.subjects.meanings(address, method.partition("|")[0])
        if subject.route
    ]
    return bench.apply(ops.SetMiddleware(found[0] if len(found) == 1 else route, middleware, remove))


def set_config(bench: Bench, key: str, value: str | int | bool) -> str:
    """Change the default of an existing config value."""
    return bench.apply(ops.SetConfig(key, value))


def remember(bench: Bench, rule: str, skill: str = "") -> str:
    """Suggest a lasting rule for AGENTS.md, or with `skill` a new skill of that name."""
    return bench.apply(bench.teaching.lesson(rule, skill, bench.codebase.snapshot))


def todo(bench: Bench, items: list[str]) -> str:
    """Keep your to-do list."""
    return "To do:\n" + "\n".join(f"- {item}" for item in items[:20])


def skill(bench: Bench, name: str) -> str:
    """Load a skill."""
    found = bench.teaching.skills().get(name.lower())
    return bench.teaching.load(found) if found else f"There is no skill {name}."


def research(bench: Bench, question: str) -> str:
    """Have a helper look something up, and get only its answer."""
    return bench.research(question) if bench.research else "No helper is available."


def run(bench: Bench, command: str) -> str:
    """Run a shell command on a copy of the code, with no network. What it writes is thrown away."""
    if bench.sandbox is None:
        return "Commands cannot be run here."
    ran = bench.sandbox.run(command, bench.workspace.changes)
    return f"Exit status {ran.status}\n{ran.output}"


def hand_off(bench: Bench, agent: str) -> str:
    """Let another named agent continue."""
    return f"The agent {agent} continues."


def ask(bench: Bench, question: str) -> str:
    """Stop and ask the requester, if the request cannot be understood."""
    return question


def finish(bench: Bench, summary: str, title: str = "") -> str:
    """End the task. `title` is one line, as for a commit."""
    return summary


READING: tuple[Callable[..., str], ...] = (search, read, grep, list_, graph)
EDITING: tuple[Callable[..., str], ...] = (
    edit,
    write,
    replace_text,
    set_translation,
    extract_text,
    rename,
    set_rule,
    set_middleware,
    set_config,
    add_field,
    remember,
)
