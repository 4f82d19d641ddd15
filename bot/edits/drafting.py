"""From operations to a draft that has passed the guards and checks."""

from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from bot.core.changes import FileChange
from bot.core.notes import Note, Place, RefusedError, note
from bot.core.outcomes import ChangeOutcome, Draft, Question, Refusal
from bot.edits import operations as ops
from bot.edits.checks import Finding, all_findings
from bot.edits.files import edit_file, set_config, write_file
from bot.edits.guards import guard, hunks_of
from bot.edits.middleware import set_middleware
from bot.edits.renames import rename_route, rename_view
from bot.edits.rules import set_rule
from bot.edits.syntax import php_program, syntax_name
from bot.edits.texts import extract_text, replace_text
from bot.edits.translations import set_translation
from bot.edits.workspace import Workspace
from bot.laravel.pages import tests_covering
from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, locale_of

_PERFORMERS: dict[type, Callable[..., None]] = {
    ops.ReplaceText: replace_text,
    ops.SetTranslation: set_translation,
    ops.ExtractText: extract_text,
    ops.RenameRoute: rename_route,
    ops.RenameView: rename_view,
    ops.SetRule: set_rule,
    ops.SetMiddleware: set_middleware,
    ops.SetConfig: set_config,
    ops.EditFile: edit_file,
    ops.WriteFile: write_file,
}


def perform(base: Codebase, operations: list[ops.Operation], onto: Workspace | None = None) -> Workspace:
    """Raises CannotError or RefusedError, and leaves `onto` as it was."""
    workspace = onto.copy() if onto else Workspace(base)
    for _, (operation, *alike) in groupby(operations, _batch):
        _PERFORMERS[type(operation)](workspace, operation, *alike)
    return workspace


def _batch(operation: ops.Operation) -> object:
    """Equal only for replacements of one text under several keys of one lang file."""
    is_by_key = isinstance(operation, ops.ReplaceText) and operation.key
    return replace(operation, key="") if is_by_key else object()


def verify(workspace: Workspace, operations: list[ops.Operation], destructive_ratio: float) -> list[Finding]:
    """The faults that could be mended. Raises RefusedError for what is forbidden."""
    freehand = {operation.path for operation in operations if isinstance(operation, ops.EditFile | ops.WriteFile)}
    retexted = {
        operation.path
        for operation in operations
        if isinstance(operation, ops.ReplaceText | ops.ExtractText) and getattr(operation, "new", "key").strip()
    }
    guard(workspace.changes, workspace.base.snapshot, destructive_ratio, retexted - freehand)
    return all_findings(workspace.changes, workspace.base.graph, workspace.codebase.graph)


def draft(
    base: Codebase, operations: list[ops.Operation], destructive_ratio: float, remarks: list[Note] | None = None
) -> ChangeOutcome:
    try:
        workspace = perform(base, operations)
        if not workspace.changes:
            return Question([note("already_so")])
        if findings := verify(workspace, operations, destructive_ratio):
            return Refusal([note("check_failed", place=finding.place, what=finding.what) for finding in findings[:5]])
    except ops.CannotError as error:
        return Question([error.why])
    except RefusedError as error:
        return Refusal(error.reasons)
    return finished(workspace, operations, remarks or [])


def finished(workspace: Workspace, operations: list[ops.Operation], remarks: list[Note]) -> Draft:
    changes = workspace.changes
    asserting = _tests_with_old_text(workspace, operations)
    remarks = [
        *remarks,
        *workspace.remarks,
        *([note("remark_tests_assert", places=asserting[:4])] if asserting else []),
    ]
    tests = [place.path for place in asserting] + tests_covering(
        workspace.base.graph, [place for change in changes for place in touched_lines(change)]
    )
    return Draft(
        operations=ops.stored(operations),
        changes=changes,
        understood=workspace.understood,
        reasons={change.path: workspace.reasons[change.path] for change in changes},
        remarks=remarks,
        checks=_checks_run(changes),
        tests=list(dict.fromkeys(tests))[:5],
        keys=workspace.keys,
    )


def touched_lines(change: FileChange) -> list[Place]:
    """Where the change is, in the file as it was."""
    numbers = [
        line.source_line_no for hunk in hunks_of(change) for line in hunk if line.is_removed and line.source_line_no
    ]
    if change.before is None or (not numbers and locale_of(change.path)):
        return []
    return [Place(change.old_path, number, number) for number in numbers[:20]] or [Place(change.old_path)]


def _tests_with_old_text(workspace: Workspace, operations: list[ops.Operation]) -> list[Place]:
    changed = {change.path for change in workspace.changes}
    texts = dict.fromkeys(operation.old for operation in operations if isinstance(operation, ops.ReplaceText))
    found = (
        one for text in texts for one in workspace.base.texts.containing(text, only=is_test) if text in one.text.value
    )
    return [
        one.place
        for one in found
        if one.path not in changed and (one.text.value in texts or "ssert" in one.text.role or "ee" in one.text.role)
    ]


def _checks_run(changes: list[FileChange]) -> list[Note]:
    syntaxes = list(
        dict.fromkeys(filter(None, (syntax_name(change.path) for change in changes if change.after is not None)))
    )
    syntaxes += ["php -l"] if "PHP" in syntaxes and php_program() else []
    checks = [note("checked_syntax", syntaxes=syntaxes)] if syntaxes else []
    checks += [note("checked_placeholders")] if any(locale_of(change.path) for change in changes) else []
    return [*checks, note("checked_references"), note("checked_guards")]
