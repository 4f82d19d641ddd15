"""Finding a repository's own checks, and running those that fit a change."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from bot.agent.sandbox import Ran, Sandbox
from bot.core.notes import Note, note
from bot.edits.workspace import Workspace
from bot.laravel.pages import tests_covering
from bot.operations.drafting import touched_lines
from bot.source.selection import is_test


class Checked(NamedTuple):
    notes: list[Note]
    diagnosis: str  # empty if nothing fails that passed before

    @property
    def has_run_tests(self) -> bool:
        commands = " ".join(str(one.values.get("command", "")) for one in self.notes) + self.diagnosis[:200]
        return "pest" in commands or "phpunit" in commands


def _commands(workspace: Workspace, sandbox: Sandbox) -> Iterator[tuple[str, str, list[str]]]:
    """Each check's name, its command, and the files to give it."""
    graph, changes = workspace.base.graph, workspace.changes
    root, tree = graph.application.root, graph.snapshot.tree
    paths = [change.path for change in changes if change.after is not None and change.path.startswith(root)]
    php = [path for path in paths if path.endswith(".php") and not path.endswith(".blade.php")]
    if php and sandbox.has("vendor/bin/pint"):
        yield "pint", "vendor/bin/pint --test -v", php
    code = [path for path in php if not is_test(path)]
    if (
        code
        and sandbox.has("vendor/bin/phpstan")
        and any(root + name in tree for name in ("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"))
    ):
        yield "phpstan", "vendor/bin/phpstan analyse --no-progress --error-format=raw", code
    tests = [path for path in php if is_test(path)] + tests_covering(
        graph, [place for change in changes for place in touched_lines(change)], 3
    )
    runner = next((name for name in ("pest", "phpunit") if sandbox.has(f"vendor/bin/{name}")), None)
    for test in dict.fromkeys(path for path in tests if path.endswith("Test.php")) if runner else ():
        yield runner or "", f"vendor/bin/{runner}", [test]  # one at a time: before version 10, PHPUnit takes one path
    manifest = (graph.snapshot.read(root + "package.json") or b"").decode(errors="replace")
    if any(re.search(r"\.([jt]sx?|vue)$", path) for path in paths) and sandbox.has("node_modules"):
        yield from (
            ("npm", f"npm run --silent {script}", [])
            for script in ("lint", "typecheck", "test")
            if f'"{script}":' in manifest
        )


def run_checks(workspace: Workspace, sandbox: Sandbox, allowed: tuple[str, ...] | None) -> Checked:
    if isinstance(setup := sandbox.dependencies(), Ran):
        return Checked([note("setup_failed", output=setup.output[-200:])], "")
    notes, root = list[Note](), workspace.base.graph.application.root

    def spelt(command: str, paths: list[str]) -> str:
        return " ".join([command, *(shlex.quote("./" + path.removeprefix(root)) for path in paths)])

    for name, command, paths in _commands(workspace, sandbox):
        if allowed is not None and name not in allowed:
            continue
        ran = sandbox.run(spelt(command, paths), workspace.changes)
        existing = [path for path in paths if path in workspace.base.snapshot.tree]
        failed_before = ran.status and (existing or not paths) and sandbox.run(spelt(command, existing), []).status
        if ran.status and not failed_before:
            return Checked(notes, f"`{spelt(command, paths)}` fails:\n{ran.output[-2000:]}")
        notes.append(note("command_failed_before" if ran.status else "command_passed", command=spelt(command, paths)))
    return Checked(notes or [note("no_commands")], "")
