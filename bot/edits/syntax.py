"""Whether a file parses."""

import json
import re
import shutil
import subprocess
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from bot.edits.blade_check import skeleton
from bot.source.facts import Lines
from bot.source.grammars import first_fault, parse
from bot.source.reading import format_of

_NAMES = {
    "blade": "Blade",
    "php": "PHP",
    "js": "JavaScript",
    "ts": "TypeScript",
    "tsx": "TypeScript",
    "py": "Python",
    "go": "Go",
    "vue": "Vue",
}
_BY_EXTENSION = {"json": "JSON", "yml": "YAML", "yaml": "YAML", "php": "PHP"}
_JSON_WITH_COMMENTS = re.compile(r"(^|/)([jt]sconfig[\w.-]*|\.?eslintrc|\.?devcontainer|deno|\.vscode/[\w-]+)\.json$")
LINT_SECONDS = 10


class Fault(NamedTuple):
    line: int
    said: str


def syntax_name(path: str) -> str | None:
    if _JSON_WITH_COMMENTS.search(path):
        return None
    return _NAMES.get(format_of(path)) or _BY_EXTENSION.get(path.rpartition(".")[2].lower())


@cache
def php_program() -> str | None:
    return shutil.which("php")


def syntax_fault(path: str, content: bytes, conditions: Set[str] = frozenset()) -> Fault | None:
    name = syntax_name(path)
    if name in ("JSON", "YAML"):
        return _data_fault(name, content)
    if name == "Blade":
        php, unclosed = skeleton(content, conditions)
        if unclosed is not None:
            return Fault(
                Lines(content).at(unclosed),
                content[unclosed : unclosed + 60].decode(errors="replace").partition("\n")[0],
            )
        return _tree_fault("php", php, content)
    if name == "Vue":
        script = re.search(rb"<script[^>]*>(.*?)</script>", content, re.DOTALL)
        return (
            _tree_fault("ts", b"\n" * content.count(b"\n", 0, script.start(1)) + script[1], content) if script else None
        )
    return _tree_fault("php" if name == "PHP" else format_of(path), content, content) if name else None


def _tree_fault(grammar: str, code: bytes, original: bytes) -> Fault | None:
    node = first_fault(parse(grammar, code))
    if node is None:
        return None
    lines = original.split(b"\n")
    line = min(Lines(code).at(node.start_byte), len(lines))
    return Fault(line, lines[line - 1].decode(errors="replace").strip()[:120])


def _data_fault(name: str, content: bytes) -> Fault | None:
    if name == "JSON":
        try:
            json.loads(content)
        except (ValueError, RecursionError) as error:
            return Fault(getattr(error, "lineno", 1), getattr(error, "msg", str(error)))
        return None
    import yaml

    try:
        # Kamal and its like fill in `<% %>` before they read the file.
        for _ in yaml.parse(
            re.sub(rb"<%[^\n%]*%>", b"", content)
        ):  # events only: nothing is built, so anchors cannot multiply
            pass
    except yaml.YAMLError as error:
        return Fault(
            getattr(getattr(error, "problem_mark", None), "line", 0) + 1, getattr(error, "problem", None) or str(error)
        )
    return None


def lint_fault(content: bytes) -> Fault | None:
    """`php -l`, which compiles the file and runs none of it. None also where PHP is not installed."""
    program = php_program()
    if program is None:
        return None
    done = subprocess.run([program, "-n", "-l"], input=content, capture_output=True, timeout=LINT_SECONDS, check=False)
    said = re.search(r"error: +(.*) in Standard input code on line (\d+)", done.stdout.decode(errors="replace"))
    return Fault(int(said[2]), said[1][:160]) if done.returncode and said else None
