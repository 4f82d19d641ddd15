"""Write the tables of the framework's classes and members, from its source: names and signatures only.

python -m benchmarks.framework_tables --clones DIR

The clones are those that SOURCES names. PHP's own classes and functions come from the `php` on the path.
"""

import argparse
import gzip
import json
import subprocess
from pathlib import Path

import msgspec

from benchmarks.cases import clone_of
from bot.code.framework import TABLES, Table
from bot.php.declarations import ANY_NUMBER, ClassInfo, Member
from bot.php.reading import read_unit
from bot.php.types import read_type

SOURCES = {
    **{f"laravel-{major}": [("laravel/framework", f"{major}.x", "src/")] for major in range(8, 14)},
    **{f"livewire-{major}": [("livewire/livewire", f"{major}.x", "src/")] for major in range(2, 5)},
    **{f"filament-{major}": [("filamentphp/filament", f"{major}.x", "packages/")] for major in (2, 3)},
    # What Laravel's own Command and Request extend.
    "php": [("symfony/console", "HEAD", "Command/Command.php"), ("symfony/http-foundation", "HEAD", "Request.php")],
}
REFLECTION = """
$describe = fn ($f) => [$f->name, (string) ($f->getReturnType() ?? $f->getTentativeReturnType()), array_keys(
    array_filter($f->getParameters(), fn ($p) => $p->isPassedByReference())), $f->isVariadic()];
$classes = [];
foreach ([...get_declared_classes(), ...get_declared_interfaces()] as $name) {
    $c = new ReflectionClass($name);
    $classes[] = [$name, array_map($describe, $c->getMethods()), array_column($c->getProperties(), 'name'),
        array_keys($c->getConstants())];
}
$functions = array_map(fn ($name) => $describe(new ReflectionFunction($name)), get_defined_functions()['internal']);
echo json_encode([$classes, $functions]);
"""


def signature(member):
    return Member(member.name, member.type, member.fewest, member.most, member.by_reference)


def outline(info):
    members = (info.methods, info.properties, info.constants)
    signatures = [{name: signature(member) for name, member in listed.items()} for listed in members]
    return ClassInfo(info.name, info.kind, info.parents, info.mixins, *signatures)


def declared_in(clones, name, ref, folder):
    repository = clone_of(clones, name)
    for path, entry in repository.tree(ref).items():
        is_source = path.endswith(".php") and not path.endswith((".blade.php", "Test.php"))
        if path.startswith(folder) and is_source and not any(part in path for part in ("/resources/", "/stubs/")):
            yield read_unit(path, repository.read(entry.blob, 10**7))


def built_in():
    def member(name, returns, by_reference, is_variadic):
        if is_variadic and by_reference:
            by_reference = list(range(by_reference[0], 12))
        return Member(name, read_type(returns, str), 0, ANY_NUMBER, by_reference)

    classes, functions = json.loads(subprocess.run(["php", "-r", REFLECTION], capture_output=True, check=True).stdout)
    infos = [
        ClassInfo(
            name,
            methods={method[0].lower(): member(*method) for method in methods},
            properties={one: Member(one) for one in [*properties, *(["name", "value"] if "Enum" in name else [])]},
            constants={one: Member(one) for one in constants},
        )
        for name, methods, properties, constants in classes
    ]
    return infos, [member(*function) for function in functions]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    clones = parser.parse_args().clones
    for name, sources in SOURCES.items():
        classes, functions = built_in() if name == "php" else ([], [])
        for unit in (unit for source in sources for unit in declared_in(clones, *source)):
            classes += [outline(info) for info in unit.classes if not info.name.startswith("@")]
            functions += map(signature, unit.functions)
        packed = {info.name.lower(): msgspec.Raw(msgspec.msgpack.encode(info)) for info in classes}
        names = " ".join(sorted({method for info in classes for method in info.methods}))
        table = Table(packed, {function.name.lower(): function for function in functions}, f" {names} ")
        (TABLES / f"{name}.msgpack.gz").write_bytes(gzip.compress(msgspec.msgpack.encode(table), mtime=0))
        print(f"{name}: {len(classes)} classes, {len(functions)} functions")


if __name__ == "__main__":
    main()
