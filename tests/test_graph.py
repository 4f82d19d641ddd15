import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.notes import Place
from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from bot.laravel.graph import CHECKED_KINDS, Standing
from bot.laravel.pages import routes_reaching, story_of
from bot.laravel.pages import tests_covering as covering
from bot.retrieval.passages import folder_summary
from bot.source import snapshot as snapshots
from bot.source.deriving import FEWEST_SHARED
from bot.source.reading import read_facts
from config.settings import Settings
from tests.support.forge import MELDINGEN, commit_files, git, new_clone

V = "resources/views/"


def edges(codebase, path):
    return {(edge.kind, edge.target.path) for edge in codebase.graph.edges_from(Place(path))}


def test_a_route_leads_to_its_request_policy_model_and_middleware(app):
    story = story_of(app.graph, app.graph.named_routes["meldingen.update"])
    assert {(edge.kind, edge.target.path) for edge in story.edges} == {
        ("request", "app/Http/Requests/MeldingRequest.php"),
        ("model", "app/Models/Melding.php"),
        ("gate", "app/Policies/MeldingPolicy.php"),
    }
    middleware = dict(story_of(app.graph, app.graph.named_routes["meldingen.sluiten"]).middleware)
    assert middleware["behandelaar"].path == "app/Http/Middleware/AlleenBehandelaars.php"


def test_models_events_and_config(app):
    assert ("table", "database/migrations/2026_01_05_090000_create_meldingen_table.php") in edges(
        app, "app/Models/Melding.php"
    )
    assert ("listener", "app/Listeners/InformeerMelder.php") in edges(app, "app/Events/MeldingGesloten.php")
    (env,) = app.subjects.meanings("MELDINGEN_PER_PAGINA")
    assert [use.path for use in app.subjects.users(env)] == ["app/Http/Controllers/MeldingController.php"]


def test_edges_also_run_backwards(app):
    assert {route.name for route in routes_reaching(app.graph, [Place(V + "meldingen/velden.blade.php")])} == {
        "meldingen.create",
        "meldingen.edit",
    }
    assert covering(app.graph, [Place("lang/nl/auth.php", 7, 7)]) == ["tests/Feature/MeldingTest.php"]


def test_every_way_to_name_a_view_or_key(open_app):
    page = """@extends('a')@includeWhen($x, 'b/c') @each('d', $all, 'one')
        {{-- @include('nee') --}} @@include('nee') mail@include.example
        <x-forms.input :label="__('sub/map.x.y')" /> <x-alert /> <livewire:teller />
        @lang('Een zin.') @include('pakket::e')
        @php echo trans_choice('plat.a.b', 2); @endphp @include('delen.' . $naam)
        @verbatim @include('nee') @endverbatim"""
    views = ("a", "b/c", "d", "components/forms/input", "livewire/teller", "vendor/pakket/e", "mails/f")
    codebase = open_app(
        {
            V + "pagina.blade.php": page,
            **{f"{V}{name}.blade.php": "x" for name in views},
            "app/View/Components/Alert.php": "<?php namespace App\\View\\Components; class Alert {}",
            "app/Livewire/Teller.php": "<?php namespace App\\Livewire; class Teller {}",
            "app/Code.php": (
                "<?php Inertia::render('Users/Index'); new Content(markdown: 'mails.f'); view()->make('a'); "
                "app()->make('d'); $table->render('pakket::e');"
            ),
            "resources/js/Pages/Users/Index.vue": "<template>x</template>",
            "lang/nl/sub/map.php": "<?php return ['x' => ['y' => 'Z']];",
            "lang/nl/plat.php": "<?php return ['a.b' => 'C'];",
            "lang/nl.json": '{"Een zin.": "Een zin!"}',
        }
    )
    wanted = {*(f"{V}{name}.blade.php" for name in ("a", "b/c", "d", "components/forms/input", "vendor/pakket/e"))}
    wanted |= {
        "app/View/Components/Alert.php",
        "app/Livewire/Teller.php",
        "lang/nl/sub/map.php",
        "lang/nl/plat.php",
        "lang/nl.json",
    }
    assert {path for _, path in edges(codebase, V + "pagina.blade.php")} == wanted
    assert {path for _, path in edges(codebase, "app/Code.php")} == {
        "resources/js/Pages/Users/Index.vue",
        V + "mails/f.blade.php",
        V + "vendor/pakket/e.blade.php",
        V + "a.blade.php",
    }
    assert edges(codebase, "app/Livewire/Teller.php") == {("view", V + "livewire/teller.blade.php")}
    refs = [ref for ref in codebase.snapshot.facts(V + "pagina.blade.php").refs if ref.kind in CHECKED_KINDS]
    assert [ref.name for ref in refs if codebase.graph.standing(V + "pagina.blade.php", ref) is not Standing.FOUND] == [
        "delen."
    ]


@pytest.mark.parametrize(
    ("path", "source", "symbols"),
    [
        ("a.php", "<?php\nclass A {\n/** Doet b. */\nfunction b() {\n}\n}", ["A", "b"]),
        ("a.blade.php", "@section('kop')\nx\n@endsection\n@push('js')\ny\n@endpush", ["kop", "js"]),
        ("a.ts", "export const a = (x: number) => {\n}\nfunction b() {\n}", ["a", "b"]),
        ("a.vue", "<template>\n<p/></template>\n<script setup>\nfunction c() {\n}\n</script>", ["c"]),
        ("a.py", "def a():\n    pass\nclass B:\n    x = 1", ["a", "B"]),
        ("a.go", "package x\n\nfunc (s S) A() {\n}", ["A"]),
        ("a.md", "# Een\ntekst\n```\n# nee\n```\n## Twee\n", ["Een", "Twee"]),
    ],
)
def test_chunks(path, source, symbols):
    assert [chunk.symbol for chunk in read_facts(path, source.encode()).chunks if chunk.symbol] == symbols


def test_summaries(app):
    assert folder_summary("", app.snapshot).startswith("Inwoners melden hier")
    assert app.snapshot.facts("app/Policies/MeldingPolicy.php").summary == "MeldingPolicy, update"


SAMPLES = sorted(MELDINGEN.rglob("*.php"))


@given(
    st.sampled_from(SAMPLES),
    st.sampled_from(["a.php", "a.blade.php", "a.vue", "a.tsx", "lang/nl/a.php", "lang/nl.json"]),
    st.integers(0, 900),
    st.integers(0, 40),
    st.binary(max_size=6),
)
def test_a_damaged_file_still_gives_true_positions(sample, path, at, length, noise):
    content = sample.read_bytes()
    content = content[:at] + noise.replace(b"\0", b"") + content[at + length :]
    facts = read_facts(path, content)
    assert facts.chunks
    for found in [*facts.refs, *facts.texts]:
        assert 0 <= found.start <= found.end <= len(content) + 1
        assert found.line == content.removesuffix(b"\n").count(b"\n", 0, found.start) + 1


def test_odd_files_never_stop_an_index_and_nothing_outside_is_read(tmp_path):
    (tmp_path / "buiten.php").write_text("<?php class Buiten {}")
    folder = new_clone(tmp_path / "app")
    (folder / "app/Link.php").symlink_to(tmp_path / "buiten.php")
    (folder / os.fsdecode(b"app/caf\xe9 \n.php")).write_text("<?php class Raar {}")
    files = {
        "app/Kapot.php": "<?php class Kapot { function ( { view('welkom');",
        "app/Latin.php": b"\xef\xbb\xbf<?php\r\n// caf\xe9\r\nclass Latin {}\r\n",
        "app/Diep.php": "<?php return " + "[" * 5000 + "]" * 5000 + ";",
        "groot.txt": "woord\n" * 900_000,
        V + "kring.blade.php": "@include('kring')" + "{{ @if( <a " * 20_000 + "\n" * 2000,
        ".env": "APP_KEY=geheim",
        "storage/oauth.key": "geheim",
        "vendor/x/A.php": "<?php class Pakket {}",
        "public/js/app.js": "var a=1;" * 5000,
    }
    commit_files(folder, files)
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    git(folder, "commit", "-qm", "Module")
    repository = Repository.containing(folder)
    codebase = Libraries(Settings()).of_clone(repository).at(repository.resolve("HEAD"))
    assert [name for name in ("Latin", "Raar", "Buiten", "Pakket") if codebase.graph.symbols.classes(name)] == [
        "Latin",
        "Raar",
    ]
    assert not {".env", "storage/oauth.key", "groot.txt", "public/js/app.js", "module"} & set(codebase.lexical.paths)
    assert codebase.snapshot.read(".env") is None
    assert routes_reaching(codebase.graph, [Place(V + "kring.blade.php")]) == []


def test_a_commit_parses_only_what_changed_and_equals_a_fresh_index(tmp_path, monkeypatch):
    folder = new_clone(tmp_path / "app")
    repository = Repository.containing(folder)
    library = Libraries(Settings()).of_clone(repository)
    first = library.at(repository.resolve("HEAD"))
    routes = (folder / "routes/web.php").read_text().replace("'home'", "'start'")
    commit = commit_files(
        folder, {"routes/web.php": routes, V + "welkom.blade.php": None, V + "extra.blade.php": "@lang('auth.title')"}
    )
    parsed = []
    monkeypatch.setattr(snapshots.FACTS, "compute", lambda *given: parsed.append(given[0]) or read_facts(*given))
    updated, fresh = library.at(commit), Libraries(Settings()).of_clone(repository).at(commit)
    assert sorted(parsed) == [V + "extra.blade.php", "routes/web.php"]
    assert list(updated.graph.named_routes) == list(fresh.graph.named_routes) != list(first.graph.named_routes)
    for kind in ("key", "view", "route", "defines"):
        assert {name: sorted(paths) for name, paths in updated.graph.symbols.names(kind).items()} == {
            name: sorted(paths) for name, paths in fresh.graph.symbols.names(kind).items()
        }
    assert V + "welkom.blade.php" in first.graph.symbols.names("key")["meldingen.nieuw"]


def test_a_misspelt_component_is_not_taken_for_a_packages(open_app):
    files = {
        "composer.json": '{"require": {"laravel/framework": "^11", "blade-ui-kit/blade-icons": "^1"}}',
        "resources/views/components/forms/input.blade.php": "<input>",
        "resources/views/a.blade.php": "<x-forms.inpt /> <x-heroicon-o-bell />",
    }
    graph, path = open_app(files).graph, "resources/views/a.blade.php"
    assert [graph.standing(path, ref).value for ref in graph.snapshot.files[path].refs] == ["missing", "external"]


def test_many_files_are_read_on_all_cores_with_the_same_result(open_app):
    files = {f"app/K{n}.php": f"<?php class K{n} {{ function a() {{ view('v{n}'); }} }}" for n in range(FEWEST_SHARED)}
    codebase = open_app(files)
    assert all(codebase.snapshot.files[path] == read_facts(path, text.encode()) for path, text in files.items())
    assert codebase.lexical.frequency("599") == 1


def test_a_component_that_is_named_after_a_package_is_left_to_it(open_app):
    composer = '{"require": {"laravel/framework": "^12", "hotwired/turbo-laravel": "^1"}}'
    graph = open_app({"composer.json": composer, V + "a.blade.php": "<x-turbo-frame /> <x-other-frame />"}).graph
    standings = [graph.standing(V + "a.blade.php", ref) for ref in graph.snapshot.facts(V + "a.blade.php").refs]
    assert standings == [Standing.EXTERNAL, Standing.MISSING]
