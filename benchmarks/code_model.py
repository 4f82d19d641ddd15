"""The code model on real applications.

python -m benchmarks.code_model missing|calls|removals CLONE...
python -m benchmarks.code_model schema CLONE...    beside Debian's Laravel (php-laravel-framework, php-sqlite3,
    php-doctrine-dbal)
python -m benchmarks.code_model speed CLONE [COMMAND...]    COMMAND builds a peer's map of the current folder
"""

import gc
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import compare, copy_of, enlarged, opened, seconds
from bot.code.members import Standing
from bot.code.uses import is_untyped
from bot.core.changes import FileChange
from bot.edits.checks import code_faults
from bot.source.php_syntax import short
from config.settings import load_settings

SAMPLE = 10  # of each kind, in each application
MIGRATOR = """
require 'Illuminate/autoload.php';
require 'Doctrine/DBAL/autoload.php';
$app = new Illuminate\\Foundation\\Application(getcwd());
$app->instance('config', new Illuminate\\Config\\Repository(['database' => ['default' => 'sqlite',
    'migrations' => 'migrations', 'connections' => ['sqlite' => ['driver' => 'sqlite', 'database' => ':memory:']]]]));
Illuminate\\Support\\Facades\\Facade::setFacadeApplication($app);
foreach (['Schema', 'DB'] as $name) class_alias("Illuminate\\\\Support\\\\Facades\\\\$name", $name);
$app->register(Illuminate\\Database\\DatabaseServiceProvider::class);
$app->boot();
$repository = new Illuminate\\Database\\Migrations\\DatabaseMigrationRepository($app['db'], 'migrations');
$repository->createRepository();
$migrator = new Illuminate\\Database\\Migrations\\Migrator(
    $repository, $app['db'], new Illuminate\\Filesystem\\Filesystem);
$migrator->run(['.']);
if (getenv('AND_BACK')) $migrator->rollback(['.'], ['step' => 1]);
$tables = DB::select("SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT IN ('migrations', 'sqlite_sequence')");
echo json_encode(array_map(fn ($table) => [$table->name, Schema::getColumnListing($table->name)], $tables));
"""


def codebase_of(clone, data=None):
    return opened(clone, data or load_settings().smid_data_dir, rag_emb_weight=0)[1]


def all_references(codebase):
    model = codebase.code_for()
    model.classes.load(model.classes.paths)
    return [reference for path in model.classes.paths for reference in model.references_in(path)]


def show(codebase, reference, *more):
    line = codebase.snapshot.lines(reference.path)[reference.node.line - 1].strip()
    print(f"  {reference.path[-50:]}:{reference.node.line} {reference.kind} {reference.name}", *more, f"| {line[:90]}")


def missing(clones):
    """List each reference that counts as missing, for someone to read."""
    for clone in clones:
        codebase = codebase_of(clone)
        references = all_references(codebase)
        found = [reference for reference in references if reference.standing is Standing.MISSING]
        print(f"{clone}: {len(found)} missing of {len(references)}")
        for reference in found:
            show(codebase, reference)


def calls(clones):
    """A call counts as on an own class if it resolves to one, or is unresolved and has a name that only those have."""
    tally, resolved = Counter(), []
    for clone in clones:
        codebase, own = codebase_of(clone), Counter()
        classes, references = codebase.code_for().classes, all_references(codebase)
        names = {name for path in classes.paths for known in classes.declared_in(path) for name in known.info.methods}
        for reference in (one for one in references if one.kind == "method" and one.name != "__construct"):
            if reference.found and reference.found.owner.path:
                own["resolved"] += 1
                resolved.append((codebase, reference))
            elif is_untyped(reference) and reference.name.lower() in names:
                own["unresolved"] += not classes.framework.has_method_named(reference.name)
        print(f"{clone}: {own['resolved'] / own.total():.1%} of {own.total()}")
        tally += own
    print(f"All: {tally['resolved'] / tally.total():.1%} of {tally.total()}. A hundred to audit:")
    for codebase, reference in random.Random(1).sample(resolved, 100):
        show(codebase, reference, "->", reference.found.label)


def removals(clones):
    """Take away something with a name that nothing else has. Its uses are then the lines that a text search finds."""
    noticed, uses = Counter(), Counter()
    for clone in clones:
        codebase, chance = codebase_of(clone), random.Random(2)
        model = codebase.code_for()
        model.classes.load(model.classes.paths)
        for kind, breakages in (
            ("method", _renamed_methods),
            ("column", _dropped_columns),
            ("import", _dropped_imports),
        ):
            listed = list(breakages(model))
            for change, pattern, paths in chance.sample(listed, min(SAMPLE, len(listed))):
                after = codebase.with_changes([change()])
                wanted = {
                    (path, number)
                    for path in paths()
                    for number, line in enumerate(after.snapshot.lines(path), 1)
                    if re.search(pattern, line) and not line.lstrip().startswith(("*", "//", "/*", "#", "{{--"))
                }
                found = {
                    (fault.reference.path, fault.reference.node.line)
                    for fault in code_faults([change()], codebase, after)
                }
                uses[kind] += len(wanted)
                noticed[kind] += len(wanted & found)
                if wanted - found:
                    print(f"  {pattern[-60:]}: {len(wanted - found)} of {len(wanted)} missed, as {min(wanted - found)}")
    for kind, count in uses.items():
        print(f"{kind}: {noticed[kind]} of {count} uses noticed ({noticed[kind] / count:.1%})")


def _spliced(model, path, start, end, new):
    content = model.content_of(path)
    return FileChange(path, content, content[:start] + new + content[end:])


def _renamed_methods(model):
    classes = model.classes
    methods = [
        (path, one)
        for path in classes.paths
        for known in classes.declared_in(path)
        for one in known.info.methods.values()
    ]
    counts = Counter(method.name.lower() for _, method in methods)
    for path, method in methods:
        is_own_name = counts[method.name.lower()] == 1 and not classes.framework.has_method_named(method.name)
        if is_own_name and method.code and not method.name.startswith(("test", "scope")) and "tests/" not in path:
            yield (
                lambda path=path, at=method.name_start: _spliced(model, path, at, at, b"renamed"),
                rf"(->|::){method.name}\(",
                lambda name=method.name: classes.holding(name),
            )


def _dropped_columns(model):
    for table in model.schema.tables.values():
        for column in table.columns if table.is_certain else ():
            if len(model.schema.tables_with(column)) == 1 and "_" in column:
                code = f"Schema::table('{table.name}', fn ($t) => $t->dropColumn('{column}'));"
                source = f"<?php return new class {{ function up() {{ {code} }} }};".encode()
                path = f"{model.classes.root}database/migrations/2099_01_01_000000_drop.php"
                yield (
                    lambda path=path, source=source: FileChange(path, None, source),
                    rf"(?<!request)->{column}\b(?!\()|(?i:where|orderBy|pluck)\w*\('{column}'",
                    lambda column=column: [path for path in model.classes.holding(column) if "migrations/" not in path],
                )


def _dropped_imports(model):
    for path in model.classes.paths:
        content = model.content_of(path) if not path.endswith(".blade.php") else b""
        for line in re.finditer(rb"(?m)^use (\w+\\[\w\\]+);", content):
            name, span = short(line[1].decode()), line.span()
            yield (
                lambda path=path, span=span: _spliced(model, path, *span, b""),
                rf"(?<![\w\\$>'\"]){name}(::| \$)|(new|extends|instanceof|\):) \??{name}\b(?!\\)",
                lambda path=path: [path],
            )


def migrated(codebase, **environment):
    """The tables that Laravel's own migrator makes in SQLite, or why it cannot."""
    with tempfile.TemporaryDirectory() as folder:
        for path in codebase.code_for().schema.migrations:
            Path(folder, Path(path).name).write_bytes(codebase.snapshot.read(path))
        done = subprocess.run(
            ["/usr/bin/php", "-r", MIGRATOR], cwd=folder, env=environment, capture_output=True, text=True
        )
    if done.returncode:
        return (done.stdout + done.stderr).strip().split("\n")[0][:150]
    return {name: set(columns) for name, columns in json.loads(done.stdout)}


def schema(clones):
    for clone in clones:
        codebase = codebase_of(clone)
        real = migrated(codebase)
        if isinstance(real, str):
            print(f"{clone}: does not run here: {real}")
            continue
        ours = {name: set(table.columns) for name, table in codebase.code_for().schema.tables.items()}
        differing = {name: ours.get(name, set()) ^ real.get(name, set()) for name in ours.keys() | real.keys()}
        differing = {name: columns for name, columns in differing.items() if columns}
        print(f"{clone}: {len(real)} tables, {sum(map(len, real.values()))} columns; differing: {differing or 'none'}")


def speed(arguments):
    clone, *peer = arguments
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_of(clone, Path(scratch, "one"))
        codebase = codebase_of(folder, Path(scratch, "data"))
        whole = seconds(lambda: all_references(codebase))
        print(f"The whole model: {whole:.2f} s")
        if peer:
            theirs = seconds(lambda: subprocess.run(peer, cwd=folder, capture_output=True, check=True))
            compare("The whole model", whole, theirs, "the peer's map")
        path = max(
            (path for path in codebase.code_for().classes.paths if path.endswith("Controller.php")),
            key=lambda path: len(codebase.snapshot.read(path)),
        )
        change = _spliced(codebase.code_for(), path, 5, 5, b"\n")
        compare(
            "Checking a one-file commit",
            seconds(lambda: code_faults([change], codebase, codebase.with_changes([change]))),
            whole,
            "the whole",
        )
        large = codebase_of(enlarged(folder, Path(scratch, "ten"), 10), Path(scratch, "data"))
        compare("Ten times the files", seconds(lambda: all_references(large)), whole, "one")


if __name__ == "__main__":
    {"missing": missing, "calls": calls, "removals": removals, "schema": schema, "speed": speed}[sys.argv[1]](
        sys.argv[2:]
    )
