"""Exact edits beside `git grep`, how many references resolve, and the Blade check beside Laravel's compiler.

    python -m benchmarks.edits --clones DIR EDITS.jsonl

The Blade comparison needs Debian's php-laravel-framework.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.cases import cases_by_commit
from benchmarks.measuring import compare, median_seconds
from bot.core.comments import Command
from bot.core.language import detect_language
from bot.dialogue.workshop import Workshop
from bot.edits.syntax import syntax_fault
from bot.laravel.graph import CHECKED_KINDS
from config.settings import Settings

# Components become plain ones, since the application's classes are not loaded; what they compile to keeps its shape.
COMPILER = r"""
error_reporting(E_ERROR); require 'Illuminate/autoload.php';
$container = Illuminate\Container\Container::getInstance();
$container->instance(Illuminate\Contracts\View\Factory::class, new class { function exists() { return true; } });
$container->instance(Illuminate\Contracts\Foundation\Application::class,
    new class { function getNamespace() { return 'App\\'; } });
$job = json_decode(stream_get_contents(STDIN), true);
$blade = new Illuminate\View\Compilers\BladeCompiler(new Illuminate\Filesystem\Filesystem, '/tmp');
foreach ($job['conditions'] as $name) { $blade->if($name, fn () => true); }
echo json_encode(array_map(function ($template) use ($blade) {
    try { token_get_all($blade->compileString($template), TOKEN_PARSE); return true; }
    catch (Throwable) { return false; }
}, $job['templates']));
"""
DAMAGE = (
    r"@end(if|foreach|forelse|can|auth|isset|unless)\b",
    r"@(if|foreach|unless)\b",
    r"\)(?= ?\}\})",
    r"</x-(?!slot)[\w.:-]+>",
    r"(?<=@if)\s?\(",
)


def broken_copies(template, chance):
    for pattern in DAMAGE:
        if found := list(re.finditer(pattern, template)):
            cut = chance.choice(found)
            yield template[: cut.start()] + template[cut.end() :]


def blade_agreement(codebase):
    conditions, chance = codebase.graph.application.conditions, random.Random(1)
    views = [
        codebase.snapshot.read(path).decode(errors="replace")
        for path in sorted(codebase.snapshot.files)
        if path.endswith(".blade.php")
    ]
    for label, templates in (
        ("views", views),
        ("damaged copies", [copy for view in views for copy in broken_copies(view, chance)]),
    ):
        job = json.dumps({"conditions": list(conditions), "templates": templates})
        theirs = json.loads(
            subprocess.run(
                ["/usr/bin/php", "-r", COMPILER], input=job, capture_output=True, text=True, check=True
            ).stdout
        )
        ours = [syntax_fault("a.blade.php", template.encode(), conditions) is None for template in templates]
        verdicts = Counter(
            "agree" if one == other else "only Smid accepts" if one else "only Laravel accepts"
            for one, other in zip(ours, theirs, strict=True)
        )
        print(f"  Blade, {len(templates)} {label}: {dict(verdicts)}")


def references(codebase):
    refs = (
        (path, ref)
        for path, facts in codebase.snapshot.files.items()
        for ref in facts.refs
        if ref.kind in CHECKED_KINDS
    )
    print("  References:", dict(Counter(codebase.graph.standing(path, ref).value for path, ref in refs)))


def speed(codebase, cases):
    def run(text):
        Workshop(codebase, detect_language(text), Settings()).respond(text, Command.FIX)

    times = [median_seconds(lambda case=case: run(case["text"]), 5) for case in cases if case["expect"] == "diff"]
    grep = median_seconds(
        lambda: codebase.snapshot.repository.run("grep", "-c", "-F", "password", codebase.snapshot.commit, "--"), 9
    )
    compare("  The median operation", statistics.median(times), grep, "git grep")
    compare("  The slowest", max(times), grep, "git grep")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--clones", type=Path, required=True)
    arguments = parser.parse_args()
    for codebase, cases in cases_by_commit([arguments.cases], arguments.clones):
        print(cases[0]["repo"])
        speed(codebase, cases)
        references(codebase)
        blade_agreement(codebase)


if __name__ == "__main__":
    main()
