import pytest

from bot.core.outcomes import Draft, Refusal
from bot.edits.syntax import syntax_fault
from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.operations import EditFile, WriteFile
from bot.operations.drafting import draft
from config.settings import Settings
from tests.support.forge import commit_files, new_clone

CONTROLLER = "app/Http/Controllers/MeldingController.php"
TWELVE = "".join(
    f"regel {word}\n"
    for word in ["een", "twee", "drie", "vier", "vijf", "zes", "zeven", "acht", "negen", "tien", "elf", "twaalf"]
)


def refused(codebase, *operations):
    outcome = draft(codebase, list(operations), 0.25)
    assert isinstance(outcome, Refusal), outcome
    return outcome_text(Voice("en"), outcome)


@pytest.mark.parametrize(
    "path",
    [
        "../x",
        "/etc/passwd",
        "a/../../x",
        ".git/config",
        "a/.GIT/hooks/x",
        ".env",
        "app/.env.production",
        "id_rsa",
        "cert.pem",
        ".gitea/workflows/ci.yml",
        ".github/workflows/a.yml",
        ".smid.toml",
        "vendor/a.php",
        "a\nb",
        "app",
        "routes/web.php/x",
        "a//b",
    ],
)
def test_forbidden_paths(app, path):
    assert "I will not do that" in refused(app, WriteFile(path, "x"))


def test_symlinks_and_ignored_paths(tmp_path):
    folder = new_clone(tmp_path)
    (folder / "link").symlink_to("app")
    repository = Repository.containing(folder)
    codebase = Libraries(Settings()).of_clone(repository).at(commit_files(folder, {}), ignore=("config/",))
    assert "symlink" in refused(codebase, WriteFile("link", "x"))
    assert "symlink" in refused(codebase, WriteFile("link/x.txt", "x"))
    assert "`ignore`" in refused(codebase, WriteFile("config/app.php", "x"))


@pytest.mark.parametrize(
    ("content", "is_allowed"),
    [
        (TWELVE.split("\n", 3)[3], True),
        (TWELVE.split("\n", 4)[4], False),
        (TWELVE.replace("regel", "Regel:"), True),
        ("".join(f"{number} + {number * 7919}\n" for number in range(12)), False),
        ("regel een\n", False),
    ],
)
def test_how_much_may_be_deleted(open_app, content, is_allowed):
    assert isinstance(draft(open_app({"a.txt": TWELVE}), [WriteFile("a.txt", content)], 0.25), Draft) is is_allowed


def test_a_small_file_may_be_rewritten(open_app):
    assert isinstance(draft(open_app({"a.txt": "a\nb\n"}), [WriteFile("a.txt", "iets anders\n")], 0.25), Draft)


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        (WriteFile("app/A.php", "<?php $api_key = 'f3a9c1d27b8e4f60';"), "would hold a secret"),
        (WriteFile("a.txt", "-----BEGIN RSA " + "PRIVATE KEY-----"), "would hold a secret"),
        (WriteFile("a.txt", "x\n" * 600_000), "larger than"),
        (EditFile(CONTROLLER, "new Melding()]);", "new Melding());"), "valid PHP"),
        (WriteFile("app/A.php", "<?php class A { function a() {} function a() {} }"), "Cannot redeclare"),
        (WriteFile("a.json", '{"a": 1,}'), "valid JSON"),
        (WriteFile("a.yml", "a: [1"), "valid YAML"),
        (WriteFile("a.js", "function ( {"), "valid JavaScript"),
        (EditFile("resources/views/layouts/app.blade.php", "@endif", ""), "valid Blade"),
        (EditFile(CONTROLLER, "'meldingen.create'", "'meldingen.weg'"), "The view `meldingen.weg` does not exist"),
        (EditFile(CONTROLLER, "meldingen.ontvangen", "meldingen.weg"), "key `meldingen.weg` does not exist"),
        (EditFile("routes/web.php", "'home'", "'start'"), "`home` goes away"),
        (EditFile(CONTROLLER, "function sluiten", "function dicht"), "MeldingController@sluiten"),
    ],
)
def test_checks(app, operation, said):
    assert said in refused(app, operation)


def test_only_faults_that_the_change_brings_count(open_app):
    codebase = open_app({"resources/views/a.blade.php": "@if ($a) @include('weg') Oud"})
    assert isinstance(draft(codebase, [EditFile("resources/views/a.blade.php", "Oud", "Nieuw")], 0.25), Draft)


@pytest.mark.parametrize(
    ("template", "is_valid"),
    [
        ("@if ($a) x @elseif ($b) y @else z @endif", True),
        ("@forelse ($a as $b) @continue @empty niets @endforelse @empty($a) x @endempty", True),
        ("@switch($a) @case(1) x @break @default y @endswitch", True),
        ("@section('a', 'b') @section('c') x @stop @push('d') @endpush", True),
        ('<a @click="x">a@if.example @@if @{{ a }}</a> {{-- @if --}} <style>@media (x) {}</style>', True),
        ("@php if ($a): @endphp x <?php endif ?> <x-a><x-slot:b>c</x-slot></x-a> <x-d />", True),
        ("@if ($a) @foreach ($b as $c) @endif @endforeach", False),
        ("@else", False),
        ("{{ $a", False),
        ("{{ $a-> }}", False),
        ("@if ($a x @endif", False),
        ("@section('a') x", False),
        ("<x-a> x", False),
    ],
)
def test_blade(template, is_valid):
    assert (syntax_fault("a.blade.php", template.encode()) is None) is is_valid


@pytest.mark.parametrize(
    "template", ["<?= '<?xml version=\"1.0\"?>' . PHP_EOL ?>", "{{{ $a }}}", "<?php // it's ?> 'a'"]
)
def test_blade_that_only_looks_broken(template):
    assert syntax_fault("a.blade.php", template.encode()) is None


def test_yaml_that_is_also_a_template():
    assert syntax_fault("deploy.yml", b'<% require "dotenv" %>\nservice: blog\n') is None
    assert syntax_fault("deploy.yml", b'<% require "dotenv" %>\nservice: [blog\n') is not None
