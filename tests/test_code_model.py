"""What the code model finds wrong with a change, and what it leaves alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.code.members import Standing
from bot.core.changes import FileChange
from bot.core.comments import Command
from bot.core.outcomes import Refusal
from bot.edits.checks import code_faults
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.operations import EditFile
from bot.operations.drafting import draft
from tests.conftest import respond

MODEL, CONTROLLER = "app/Models/Melding.php", "app/Http/Controllers/MeldingController.php"
MIGRATION = """<?php
use Illuminate\\Support\\Facades\\Schema;
return new class extends Migration {{ function up() {{ {} }} }};
"""
SHOP = {
    "app/Models/Order.php": """<?php namespace App\\Models;
        class Order extends \\Illuminate\\Database\\Eloquent\\Model {
            const OPEN = 'open';
            function lines() { return $this->hasMany(Line::class); }
            function scopePaid($query) { return $query->whereNotNull('paid_at'); }
            function getShortNameAttribute() { return 'x'; }
            function grandTotal(int $vat) { return 1; }
        }""",
    "app/Models/Line.php": """<?php namespace App\\Models;
        class Line extends \\Illuminate\\Database\\Eloquent\\Model { function unitPrice() {} }""",
    "app/Models/Tagged.php": "<?php namespace App\\Models; class Tagged extends Order { use \\Spatie\\Tags\\HasTags; }",
    "app/Cart.php": "<?php namespace App; class Cart { function __construct(public Models\\Line $line) {} }",
    "database/migrations/2026_02_01_000000_orders.php": MIGRATION.format(
        """Schema::create('orders', function ($t) { $t->id(); $t->timestamp('paid_at'); $t->string('old'); });
        foreach (['lines', 'taggeds'] as $name) { Schema::create($name, fn ($t) => $t->integer('amount')); }
        Schema::table('orders', function ($t) { $t->renameColumn('old', 'note'); $t->morphs('buyer'); });"""
    ),
}


@pytest.fixture(scope="module")
def shop(open_app):
    return open_app(SHOP)


def faults(codebase, files):
    read = codebase.snapshot.read
    changes = [
        FileChange(
            path, read(path), read(path).replace(*map(str.encode, new)) if isinstance(new, tuple) else new.encode()
        )
        for path, new in files.items()
    ]
    found = code_faults(changes, codebase, codebase.with_changes(changes))
    return [(fault.reference.kind, fault.reference.name, fault.reference.path) for fault in found]


def in_a_method(codebase, code):
    source = "<?php namespace App; use App\\Models\\Line; "
    source += f"class A {{ function f(Cart $cart, Models\\Order $order) {{ {code} }} }}"
    return [fault[:2] for fault in faults(codebase, {"app/A.php": source})]


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("Log::info('x');", ("class", "App\\Log")),
        ("$this->g();", ("method", "g")),
        ("$cart->line->unitPrize();", ("method", "unitPrize")),
        ("foreach ($order->lines as $line) { $line->amout; }", ("column", "amout")),
        ("$order->lines->each(fn ($line) => $line->amout);", ("column", "amout")),
        ("Line::query()->latest()->where('amout', 1)->get();", ("column", "amout")),
        ("app(Cart::class)->lines;", ("property", "lines")),
        ("Line::with('order')->get();", ("relation", "order")),
        ("$cart::OPEN;", ("constant", "OPEN")),
        ("$order->grandTotal();", ("arguments", "grandTotal")),
        ("return function () { return $cart; };", ("variable", "cart")),
        ("return view('mail.gesloten', compact('melding'));", ("variable", "melding")),
    ],
)
def test_a_name_without_a_meaning_is_found(shop, code, fault):
    assert in_a_method(shop, code) == [fault]


@pytest.mark.parametrize(
    "code",
    [
        "Models\\Order::paid()->whereNote('x')->with('lines')->first()->short_name;",
        "$order->note . $order->buyer_type . $order->lines_count . $order::OPEN;",
        "(new Models\\Tagged)->attachTags([]); \\Spatie\\Tags\\Tag::anything();",
        "preg_match('/a/', 'a', $found); return $found;",
        "foreach ([1] as $n) { if ($n) { echo $later; } $later = 1; }",
        "Line::join('orders', 'a', 'b')->where('paid_at', 1); Line::selectRaw('1 as one')->orderBy('one');",
        "\\Log::info('x'); try { } catch (\\Exception $e) { $e->getMessage(); }",
        "extract([]); return $anything;",
        "[$a, [$b]] = f(); static $c; return fn () => $a + $b + $c;",
    ],
)
def test_magic_and_packages_are_no_fault(shop, code):
    assert in_a_method(shop, code) == []


def test_a_removal_is_noticed_where_it_was_used(open_app):
    codebase = open_app(SHOP | {"resources/views/a.blade.php": "{{ $untyped->grandTotal(21) }}"})
    assert faults(codebase, {"app/Models/Order.php": ("grandTotal", "total")}) == [
        ("method", "grandTotal", "resources/views/a.blade.php")
    ]
    dropping = MIGRATION.format("Schema::table('meldingen', fn ($t) => $t->dropColumn('gesloten_op'));")
    paths = {path for _, _, path in faults(codebase, {"database/migrations/2026_03_01_000000_a.php": dropping})}
    assert paths >= {MODEL, CONTROLLER, "app/Policies/MeldingPolicy.php"}


def test_a_view_has_the_variables_that_it_is_given(app):
    view = "resources/views/meldingen/index.blade.php"
    assert faults(app, {CONTROLLER: ("['meldingen' =>", "['lijst' =>")})[0] == ("view_variable", "meldingen", view)
    assert faults(app, {view: ("->titel", "->title")}) == [("column", "title", view)]


def test_every_proposal_is_checked_and_only_its_own_faults_count(open_app):
    codebase = open_app({"app/A.php": "<?php namespace App; class A { function f() { $this->old(); return 1; } }"})
    assert isinstance(draft(codebase, [EditFile("app/A.php", "return 1", "return $this->new()")], 0.25), Refusal)
    shown = outcome_text(Voice("en"), draft(codebase, [EditFile("app/A.php", "return 1", "return 2")], 0.25))
    assert "missing class, method" in shown and "No test was run" in shown


def test_a_schema_dump_and_the_migrations_after_it(open_app):
    dump = "CREATE TABLE `people` (\n  `id` bigint NOT NULL,\n  `name` varchar(40) DEFAULT NULL,\n"
    dump += "  PRIMARY KEY (`id`)\n);\n"
    dump += "INSERT INTO `migrations` VALUES (1,'2026_01_05_090000_create_meldingen_table',1);"
    later = MIGRATION.format("Schema::table('people', fn ($t) => $t->softDeletes());")
    files = {"database/schema/mysql-schema.sql": dump, "database/migrations/2026_03_01_000000_a.php": later}
    schema = open_app(files).code_for().schema
    assert {name: list(table.columns) for name, table in schema.tables.items()} == {
        "people": ["id", "name", "deleted_at"]
    }
    assert schema.column("people", "name").length == 40


def test_each_application_has_its_own_classes(open_app):
    files = {
        "portaal/artisan": "",
        "artisan": "",
        "portaal/app/Models/Melding.php": "<?php namespace App\\Models; class Melding {}",
    }
    code = "<?php namespace App; class A { function f(Models\\Melding $m) { $m->melder(); } }"
    assert faults(open_app(files), {"app/A.php": code, "portaal/app/A.php": code}) == [
        ("method", "melder", "portaal/app/A.php")
    ]


def test_cycles_huge_chains_and_broken_files_stop_nothing(open_app):
    files = {
        "app/A.php": "<?php namespace App; class A extends B { function f() { return $this->g()->f(); } }",
        "app/B.php": "<?php namespace App; class B extends A { function g() { return $this->f()->g(); } }",
        "app/C.php": "<?php namespace App; class C { function f() { return $this" + "\n->f()" * 5000 + "; } }",
        "app/D.php": "<?php namespace App; class D { function f( { $x->",
        "resources/views/a.blade.php": "@include('a') {{ $x }}",
    }
    model = open_app(files).code_for()
    references = [reference for path in files for reference in model.references_in(path)]
    assert references and all(one.standing is not Standing.MISSING for one in references)


PIECES = (
    "$a $this -> :: ( ) [ ] { } ; , = => fn function class A new foreach as use 'x' \" ... & ? : static view compact"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=25))
def test_any_jumble_of_code_is_read(app, pieces):
    code = " ".join(pieces)
    found = faults(
        app,
        {
            "app/A.php": f"<?php class A {{ function f() {{ {code} }} }}",
            "resources/views/a.blade.php": f"{{{{ {code} }}}}",
        },
    )
    assert all(path in ("app/A.php", "resources/views/a.blade.php") for _, _, path in found)


def said(codebase, question):
    return outcome_text(Voice("en"), respond(codebase, question, Command.AUTO))


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Who calls Melding::melder?", ["MeldingPolicy::update", "InformeerMelder"]),
        ("Waar wordt de kolom gesloten_op gebruikt?", ["MeldingController::sluiten", "MeldingPolicy::update"]),
        ("What breaks if gesloten_op goes?", ["places break", "MeldingController::sluiten"]),
        ("Wer löst MeldingGesloten aus?", ["MeldingController::sluiten"]),
        ("Who may use /meldingen/3/edit?", ["`auth`", "MeldingPolicy::update", "is_behandelaar"]),
        ("Wie mag een melding sluiten?", ["`behandelaar`", "AlleenBehandelaars::handle"]),
        ("Welke kolommen heeft de tabel meldingen?", ["string(255)", "text, nullable", "`melder`"]),
        ("What happens after MeldingGesloten?", ["InformeerMelder::handle"]),
        ("Was wurde zuletzt in MeldingController geändert?", ["`Test`: `Begin`"]),
    ],
)
def test_exact_answers(app, question, parts):
    answer = said(app, question)
    assert all(part in answer for part in parts), answer


def test_the_schedule(open_app):
    console = "<?php\nSchedule::command('backup:run')->dailyAt('02:00');\nSchedule::job(new App\\Opruimen)->weekly();"
    answer = said(open_app({"routes/console.php": console}), "Wat draait er periodiek?")
    assert "dailyAt('02:00')" in answer and "Opruimen" in answer


def test_a_routes_uses_are_those_that_a_rename_changes(open_app):
    menu = "<script setup>const items = [{ route: 'meldingen.index' }]</script>"
    assert "Menu.vue" in said(open_app({"resources/js/Menu.vue": menu}), "Who uses the route meldingen.index?")


@pytest.mark.parametrize(
    ("member", "guard"),
    [
        (
            "function __construct() { $this->middleware('admin')->only('edit'); "
            "$this->middleware('no')->except('edit'); }",
            "admin",
        ),
        ("function __construct() { $this->authorizeResource(Melding::class); }", "can:update,Melding"),
        ("static function middleware() { return ['admin', new Middleware('no', only: ['show'])]; }", "admin"),
        ("#[Middleware('admin')]", "admin"),
    ],
)
def test_a_controllers_own_middleware(open_app, member, guard):
    controller = f"<?php namespace App\\Http\\Controllers; class MeldingController {{ {member} function edit() {{}} }}"
    answer = said(open_app({CONTROLLER: controller}), "what happens at /meldingen/3/edit?")
    assert f"`auth`, `{guard}`." in answer


def test_the_pages_of_filament_folio_and_fortify(open_app):
    names = ("laravel/framework", "filament/filament", "laravel/folio", "laravel/fortify")
    packages = json.dumps({"require": dict.fromkeys(names, "^3")})
    files = {
        "composer.json": packages,
        "app/Providers/PanelProvider.php": """<?php class PanelProvider { function panel($panel) {
            Fortify::registerView(fn () => view('welkom')); return $panel->id('a')->path('beheer'); } }""",
        "app/Filament/Resources/PostalCodeResource.php": """<?php namespace App\\Filament\\Resources;
            class PostalCodeResource { static $model = Code::class;
            static function getPages() { return ['edit' => Edit::route('/{record}/edit')]; } }""",
        "resources/views/pages/wijken/[Wijk].blade.php": "<h1>Wijk</h1>",
    }
    codebase = open_app(files)
    for url, path in (
        ("/beheer/postal-codes/3/edit", "PostalCodeResource"),
        ("/wijken/noord", "[Wijk]"),
        ("/register", "welkom"),
    ):
        assert path in said(codebase, f"what happens at {url}?")
