"""From operations to a draft that has passed the guards and checks."""

import re
from itertools import groupby

from msgspec.structs import replace

from bot import operations as ops
from bot.core.changes import FileChange
from bot.core.notes import CannotError, Note, Place, RefusedError, note
from bot.core.outcomes import ChangeOutcome, Draft, Question, Refusal
from bot.edits.checks import Finding, all_findings, code_findings
from bot.edits.guards import guard, hunks_of
from bot.edits.syntax import php_program, syntax_name
from bot.edits.workspace import Workspace
from bot.laravel.pages import tests_covering
from bot.retrieval.codebase import Codebase
from bot.source.selection import is_test, locale_of

_ASSERTION = re.compile(r"assert|see|contain", re.IGNORECASE)


def perform(base: Codebase, operations: list[ops.Operation], onto: Workspace | None = None) -> Workspace:
    """Raises CannotError or RefusedError, and leaves `onto` as it was."""
    workspace = onto.copy() if onto else Workspace(base)
    for _, (operation, *alike) in groupby(operations, _batch):
        if isinstance(operation, ops.ReplaceText):
            operation.apply(workspace, *(other for other in alike if isinstance(other, ops.ReplaceText)))
        else:
            operation.apply(workspace)
    return workspace


def _batch(operation: ops.Operation) -> object:
    """Equal only for replacements of one text under several keys of one lang file."""
    if isinstance(operation, ops.ReplaceText) and operation.key:
        return replace(operation, key="")
    return object()


def verify(workspace: Workspace, operations: list[ops.Operation], destructive_ratio: float) -> list[Finding]:
    """The faults that could be mended. Raises RefusedError for what is forbidden."""
    freehand = {operation.path for operation in operations if isinstance(operation, ops.EditFile | ops.WriteFile)}
    retexted = {
        operation.path
        for operation in operations
        if isinstance(operation, ops.ReplaceText | ops.ExtractText) and getattr(operation, "new", "key").strip()
    }
    removed = {operation.path for operation in operations if isinstance(operation, ops.RemoveFile)}
    guard(workspace.changes, workspace.base.snapshot, destructive_ratio, (retexted - freehand) | removed)
    findings = all_findings(workspace.changes, workspace.base.graph, workspace.codebase.graph)
    if _touches_code(workspace, operations) and not findings:
        return code_findings(workspace.changes, workspace.base, workspace.codebase)
    return findings


def _touches_code(workspace: Workspace, operations: list[ops.Operation]) -> bool:
    is_wording = all(isinstance(one, ops.ReplaceText | ops.SetTranslation | ops.ExtractText) for one in operations)
    return not is_wording and any(change.path.endswith(".php") for change in workspace.changes)


def draft(
    base: Codebase, operations: list[ops.Operation], destructive_ratio: float, remarks: list[Note] | None = None
) -> ChangeOutcome:
    try:
        workspace = perform(base, operations)
        if not workspace.changes:
            return Question([note("already_so")])
        if findings := verify(workspace, operations, destructive_ratio):
            return Refusal([note("check_failed", place=finding.place, what=finding.what) for finding in findings[:5]])
    except CannotError as error:
        return Question([error.why])
    except RefusedError as error:
        return Refusal(error.reasons)
    return finished(workspace, operations, remarks or [])


def finished(workspace: Workspace, operations: list[ops.Operation], remarks: list[Note]) -> Draft:
    changes = workspace.changes
    covering = tests_covering(workspace.base.graph, [place for change in changes for place in touched_lines(change)])
    asserting = _tests_with_old_text(workspace, operations, covering)
    remarks = [
        *remarks,
        *workspace.remarks,
        *([note("remark_tests_assert", places=asserting[:4])] if asserting else []),
    ]
    tests = [place.path for place in asserting] + covering
    return Draft(
        operations=ops.stored(operations),
        changes=changes,
        understood=workspace.understood,
        reasons={change.path: workspace.reasons[change.path] for change in changes},
        remarks=remarks,
        checks=_checks_run(workspace, operations),
        tests=list(dict.fromkeys(tests))[:5],
        keys=workspace.keys,
    )


def touched_lines(change: FileChange, most: int | None = 20) -> list[Place]:
    """Where the change is, in the file as it was."""
    numbers = [
        line.source_line_no for hunk in hunks_of(change) for line in hunk if line.is_removed and line.source_line_no
    ]
    if change.before is None or (not numbers and locale_of(change.path)):
        return []
    return [Place(change.old_path, number, number) for number in numbers[:most]] or [Place(change.old_path)]


def _tests_with_old_text(workspace: Workspace, operations: list[ops.Operation], covering: list[str]) -> list[Place]:
    """Where a test asserts a text that is replaced. If the text also stays somewhere, the test may mean that one."""
    changed = {change.path for change in workspace.changes}
    places = []
    for old in dict.fromkeys(operation.old for operation in operations if isinstance(operation, ops.ReplaceText)):
        found = [one for one in workspace.codebase.texts.containing(old) if old in one.text.value]
        staying = [one for one in found if not is_test(one.path)]
        for one in found:
            is_asserted = one.text.value == old or _ASSERTION.search(one.text.role)
            is_still_shown = any(one.text.value in other.text.value for other in staying)
            is_about_the_change = not is_still_shown or (one.path in covering and one.text.value == old)
            if is_test(one.path) and one.path not in changed and is_asserted and is_about_the_change:
                places.append(one.place)
    return places


def _checks_run(workspace: Workspace, operations: list[ops.Operation]) -> list[Note]:
    paths = [change.path for change in workspace.changes if change.after is not None]
    syntaxes = list(dict.fromkeys(filter(None, map(syntax_name, paths))))
    if "PHP" in syntaxes and php_program():
        syntaxes.append("php -l")
    checks = []
    if syntaxes:
        checks.append(note("checked_syntax", syntaxes=syntaxes))
    if any(map(locale_of, paths)):
        checks.append(note("checked_placeholders"))
    if workspace.are_references_known:
        checks.append(note("checked_references"))
    if _touches_code(workspace, operations):
        checks.append(note("checked_code"))
    return [*checks, note("checked_guards")]
