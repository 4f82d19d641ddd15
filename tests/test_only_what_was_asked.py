"""Texts that look like an order and are none, and orders that must be done whole."""

import cProfile
import pstats
import tomllib
from pathlib import Path

import pytest

import bot.intent.lexicon
from bot.core.comments import Command
from bot.core.notes import Place
from bot.core.outcomes import Draft
from bot.dialogue.workshop import Workshop
from config.settings import Settings
from tests.conftest import respond
from tests.test_edits import REQUEST, V, added

LOGIN, CONFIG = V + "auth/login.blade.php", "config/meldingen.php"
MESSAGES = {
    "lang/en/lists.php": "<?php return ['deleted' => 'List deleted successfully.', "
    "'failed' => 'List could not be deleted.', 'count' => 'One list|:count lists'];",
    "config/app.php": "<?php return ['locale' => env('APP_LOCALE', 'en')];",
}


def rules(**fields):
    lines = "".join(f"'{name}' => {written},\n" for name, written in fields.items())
    return {"app/PersonRequest.php": f"<?php class PersonRequest {{ function rules() {{ return [\n{lines}]; }} }}"}


def remarks(outcome):
    return [remark.key for remark in outcome.remarks]


def checks(outcome):
    return [check.key for check in outcome.checks]


@pytest.mark.parametrize(
    "text",
    [
        'I get "List could not be deleted." instead of "List deleted successfully."',
        'Deleting a list\n\nExpected: "List deleted successfully."\nActual: "List could not be deleted."',
        'Ik zie "List could not be deleted." in plaats van "List deleted successfully." als ik een lijst wis.',
        "Dates are wrong\n\nWe run with APP_LOCALE=nl and the dates still show in English.",
        "Don't remove the behandelaar middleware from meldingen.sluiten",
        'Ersetze "Ga verder" bitte nicht durch "Weiter"',
        'Vervang "Ga verder" niet door "Doorgaan"',
        "Make omschrijving required for urgent reports",
        "Maak omschrijving verplicht als de melding al gesloten is",
        'Vervang "Ga verder" door "Doorgaan". Of nee, laat ook maar.',
        'Last week we changed "Ga verder" to "Doorgaan".',
        "Remove the unused import from app/Models/Melding.php",
    ],
)
@pytest.mark.parametrize("command", [Command.AUTO, Command.FIX])
def test_a_report_prohibition_or_condition_gets_no_diff(open_app, text, command):
    assert not isinstance(respond(open_app(MESSAGES), text, command), Draft)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Zet meldingen.per_pagina 10 hoger", 35),
        ("Lower meldingen.per_pagina by 5", 20),
        ("Double meldingen.per_pagina", 50),
        ("Verdoppele meldingen.per_pagina", 50),
    ],
)
def test_an_amount_may_be_relative(app, text, value):
    assert added(respond(app, text)) == {CONFIG: [f"'per_pagina' => env('MELDINGEN_PER_PAGINA', {value}),"]}


@pytest.mark.parametrize(
    "text",
    [
        "Verander Ga verder in Nu inloggen want dat snappen mensen beter",
        'de knop op het inlogscherm moet "Nu inloggen" heten',
        'Knoptekst "Ga verder"\n\nDit moet "Nu inloggen" worden.',
    ],
)
def test_a_text_needs_no_quotes_and_no_single_sentence(app, text):
    assert added(respond(app, text)) == {LOGIN: ["<x-knop>Nu inloggen</x-knop>"]}


def test_a_suggestion_block_replaces_its_line(app):
    workshop, line = Workshop(app, "en", Settings()), Place(LOGIN, 10, 10)
    text = '```suggestion\n        <x-knop class="groot">Ga verder</x-knop>\n```'
    assert added(workshop.respond(text, Command.FIX, scope=line)) == {
        LOGIN: ['<x-knop class="groot">Ga verder</x-knop>']
    }


def test_a_comparison_on_a_line_is_no_new_text(app):
    outcome = Workshop(app, "nl", Settings()).respond('Dit lijkt te veel op "Versturen"', scope=Place(LOGIN, 10, 10))
    assert not isinstance(outcome, Draft)


@pytest.mark.parametrize(
    ("written", "text", "result"),
    [
        ("'integer'", "The pin may have at most 5 digits", "'integer|max_digits:5'"),
        ("'sometimes|string'", "Make pin required", "'required|string'"),
        (
            "['required', File::types(['pdf'])->max(1024)]",
            "The pin may be up to 5 MB",
            "['required', File::types(['pdf'])->max(5120)]",
        ),
    ],
)
def test_a_rule_does_what_was_asked(open_app, written, text, result):
    assert list(added(respond(open_app(rules(pin=written)), text)).values()) == [[f"'pin' => {result},"]]


def test_an_age_is_no_length(open_app):
    text = "The age must be at least 18"
    assert not isinstance(respond(open_app(rules(age="'required|string'")), text), Draft)
    assert list(added(respond(open_app(rules(age="'integer'")), text)).values()) == [["'age' => 'integer|min:18',"]]


def test_a_password_length_goes_to_the_policy(open_app):
    codebase = open_app(rules(password="['required', Password::defaults()]"))
    outcome = respond(codebase, "Passwords must be at least 14 characters")
    policy = "Password::defaults(fn () => Password::min(14)->numbers());"
    assert added(outcome) == {"app/Providers/AppServiceProvider.php": [policy]}


def test_a_limit_moves_in_the_script_too(open_app):
    page = "<template><input name='titel' maxlength=\"80\"></template>\n"
    page += "<script setup>form.post(route('meldingen.store'))</script>\n"
    codebase = open_app({"resources/js/Pages/Meldingen/Create.vue": page})
    outcome = respond(codebase, "De titel van een melding mag maximaal 120 tekens zijn")
    assert {REQUEST, V + "meldingen/velden.blade.php", "resources/js/Pages/Meldingen/Create.vue"} == set(added(outcome))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (V + "vendor/list.blade.php", "{{ route('meldingen.sluiten') }}"),
        (V + "coverage/list.blade.php", "{{ route('meldingen.sluiten') }}"),
        (V + "logo.blade.php", '<svg d="' + "M1 2 " * 6000 + "\"/>{{ route('meldingen.sluiten') }}"),
        ("resources/js/ziggy.js", 'const Ziggy = {"routes":{"meldingen.sluiten":{"uri":"x"}}};'),
        ("resources/js/pages/a.tsx", "import { sluiten } from '@/routes/meldingen';\nsluiten(1);\n"),
    ],
    ids=["vendor", "coverage", "svg", "ziggy", "wayfinder"],
)
def test_a_rename_reaches_every_use(open_app, path, content):
    packages = '{"require": {"laravel/framework": "^12.0", "laravel/wayfinder": "^0.1"}}'
    outcome = respond(
        open_app({path: content, "composer.json": packages}), "Rename the route meldingen.sluiten to meldingen.afronden"
    )
    assert "afronden" in " ".join(added(outcome)[path])


def test_a_rename_that_leaves_a_use_names_it_and_claims_no_check(open_app):
    codebase = open_app({"public/build/app.js": "route('meldingen.sluiten')"})
    outcome = respond(codebase, "Rename the route meldingen.sluiten to meldingen.afronden")
    assert "public/build/app.js" in str(outcome.remarks)
    assert "checked_references" not in checks(outcome)


def test_the_application_that_is_named_is_not_confused_with_the_other(open_app):
    second = {"portaal/artisan": "", "portaal/composer.json": '{"require": {"laravel/framework": "^12"}}'}
    second["portaal/routes/web.php"] = "<?php Route::get('/login', fn () => 1)->name('login');"
    outcome = respond(open_app(second), "In portaal, rename the route login to inloggen")
    assert outcome.notes[0].key == "other_application"


def test_no_utf8_goes_into_a_file_in_another_encoding(open_app):
    codebase = open_app({V + "oud.blade.php": "<p>Caf\xe9</p><a>Oude tekst</a>".encode("cp1252")})
    assert not isinstance(respond(codebase, 'Vervang "Oude tekst" door "Eén tekst"'), Draft)
    assert isinstance(respond(codebase, 'Vervang "Oude tekst" door "Nieuwe tekst"'), Draft)


def test_a_translation_keeps_its_plural_forms(open_app):
    assert not isinstance(respond(open_app(MESSAGES), 'Set lists.count in English to ":count items"'), Draft)


def test_a_test_of_another_use_of_the_word_is_not_named(open_app):
    test = "<?php class ATest { function test() { $this->get('/x')->assertSee('Versturen per post'); } }"
    codebase = open_app({V + "x.blade.php": "<p>Versturen per post</p>", "tests/Feature/ATest.php": test})
    outcome = respond(codebase, 'Vervang "Versturen" door "Indienen" in meldingen/create.blade.php')
    assert "remark_tests_assert" not in remarks(outcome)


def test_every_language_has_the_same_cues():
    files = sorted(Path(bot.intent.lexicon.__file__).parent.glob("*.toml"))
    cues = [set(tomllib.loads(file.read_text())["cues"]) for file in files]
    assert len(cues) == 3
    assert cues[0] == cues[1] == cues[2]


@pytest.mark.parametrize("piece", [" ", "\n", '"', "(", "en ", '"Afhandelen" ', "max 5 ", "niet, ", "a.b "])
def test_the_work_of_reading_grows_with_the_text(app, piece):
    def calls(length):
        profile = cProfile.Profile()
        profile.runcall(respond, app, "Vervang " + piece * (length // len(piece)) + ' door "B"')
        return pstats.Stats(profile).total_calls

    calls(300)
    assert calls(4000) < 8 * calls(1000)
