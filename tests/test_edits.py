"""What each exact operation writes."""

import pytest

from bot.core.changes import shown_diff
from bot.core.comments import Command
from bot.core.outcomes import Draft
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from tests.conftest import respond

V = "resources/views/"
REQUEST = "app/Http/Requests/MeldingRequest.php"
FIELDS = V + "meldingen/velden.blade.php"
EXTRACT = 'Verplaats "Echt wissen?" naar de sleutel meldingen.wissen'


def added(outcome):
    assert isinstance(outcome, Draft), outcome
    return {
        change.path: [
            line[1:].strip()
            for line in shown_diff(change).split("\n")
            if line.startswith("+") and not line.startswith("+++")
        ]
        for change in outcome.changes
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '"Versturen" -> "Opslaan" op /meldingen/7/edit',
            {V + "meldingen/edit.blade.php": ["<x-knop>Opslaan</x-knop>"]},
        ),
        (
            'Vervang "Versturen" → "Verzenden" in meldingen-create',
            {V + "meldingen/create.blade.php": ["<x-knop>Verzenden</x-knop>"]},
        ),
        (
            'Vervang overal "Versturen" door "Ga"',
            {V + f"meldingen/{name}.blade.php": ["<x-knop>Ga</x-knop>"] for name in ("create", "edit")},
        ),
        (
            'Vervang "Afhandelen" door "<b> {{ $x }} @if"',
            {V + "meldingen/index.blade.php": ["<x-knop>&lt;b&gt; &#123;&#123; $x &#125;&#125; &#64;if</x-knop>"]},
        ),
        (
            'Maak van "De melding is gesloten." "\'t Is klaar."',
            {"app/Http/Controllers/MeldingController.php": ["return back()->with('status', '\\'t Is klaar.');"]},
        ),
        (
            'Ersetze "Titel" durch "Betreff der Meldung"',
            {"lang/de/meldingen.php": ["'titel' => 'Betreff der Meldung',"]},
        ),
        (
            "- Ga verder -> Door\n- Afhandelen -> Klaar",
            {
                V + "auth/login.blade.php": ["<x-knop>Door</x-knop>"],
                V + "meldingen/index.blade.php": ["<x-knop>Klaar</x-knop>"],
            },
        ),
        (
            'Voeg de sleutel meldingen.status.open toe, Nederlands "Open" en Duits "Offen"',
            {
                f"lang/{locale}/meldingen.php": ["'status' => [", f"'open' => '{word}',", "],"]
                for locale, word in (("nl", "Open"), ("de", "Offen"))
            },
        ),
        (
            'Verplaats "Afhandelen" naar de sleutel meldingen.afhandelen',
            {
                V + "meldingen/index.blade.php": ["<x-knop>{{ __('meldingen.afhandelen') }}</x-knop>"],
                "lang/nl/meldingen.php": ["'afhandelen' => 'Afhandelen',"],
            },
        ),
        (
            "Hernoem de route home naar start",
            {
                "routes/web.php": ["Route::view('/', 'welkom')->name('start');"],
                V + "layouts/app.blade.php": ["<a href=\"{{ route('start') }}\">Start</a>"],
            },
        ),
        (
            "Rename the route meldingen.edit to meldingen.wijzig",
            {
                "routes/web.php": ["->parameters(['meldingen' => 'melding'])->name('edit', 'meldingen.wijzig');"],
                V + "meldingen/index.blade.php": [
                    "<a href=\"{{ route('meldingen.wijzig', $melding) }}\">{{ $melding->titel }}</a>"
                ],
            },
        ),
        (
            "Hernoem de view mail.gesloten naar mail.klaar",
            {
                V + "mail/klaar.blade.php": [],
                "app/Listeners/InformeerMelder.php": [
                    "Mail::send('mail.klaar', ['melding' => $melding], "
                    "fn ($mail) => $mail->to($melding->melder->email));"
                ],
            },
        ),
        (
            "De titel van een melding mag maximaal 120 tekens zijn",
            {
                REQUEST: ["'titel' => ['required', 'string', 'max:120'],"],
                FIELDS: [
                    """<input id="titel" name="titel" maxlength="120" value="{{ old('titel', $melding->titel) }}">""",
                    "<small>Hoogstens 120 tekens.</small>",
                ],
            },
        ),
        ("Maak de omschrijving verplicht", {REQUEST: ["'omschrijving' => 'required|string',"]}),
        ("De omschrijving moet minstens 10 tekens zijn", {REQUEST: ["'omschrijving' => 'nullable|string|min:10',"]}),
        (
            "Zet throttle:3,1 op de route meldingen.sluiten",
            {"routes/web.php": ["->middleware(['behandelaar', 'throttle:3,1'])"]},
        ),
        (
            "Haal throttle van POST /login af",
            {"routes/web.php": ["Route::post('/login', [LoginController::class, 'store']);"]},
        ),
        (
            "Zet MELDINGEN_PER_PAGINA standaard van 25 op 50",
            {"config/meldingen.php": ["'per_pagina' => env('MELDINGEN_PER_PAGINA', 50),"]},
        ),
        ("Zet meldingen.bewaartermijn op 2 weken", {"config/meldingen.php": ["'bewaartermijn' => 14,"]}),
    ],
)
def test_operations(app, text, expected):
    assert added(respond(app, text)) == expected


def test_companions_are_mentioned_or_changed_on_request(app):
    label, limit = 'Vervang "Er is nog niets gemeld." door "Niets."', "De titel mag maximaal 60 tekens zijn"
    assert "Een test verwacht nog de oude tekst" in outcome_text(Voice("nl"), respond(app, label))
    assert "tests/Feature/MeldingTest.php" in added(respond(app, label + " Pas de test ook aan."))
    assert list(added(respond(app, limit + ". Laat de maxlength zoals hij is."))) == [REQUEST]
    assert "op meer plekken gebruikt" in outcome_text(
        Voice("nl"), respond(app, 'Vervang "Nieuwe melding" door "Meld iets"')
    )


def test_only_screen_text_changes(open_app):
    script = (
        "const Bewaar = 1\nif (mode === 'Bewaar') save({ Bewaar: 'Bewaar', id: 'Bewaar' })\n"
        'export default () => <b className="Bewaar">Bewaar</b>\n'
    )
    files = {
        "resources/js/a.tsx": script,
        "resources/js/B.vue": (
            '<template><p class="Bewaar" :title="ok ? \'Bewaar\' : x">{{ a }} Bewaar</p></template>\n'
        ),
        "public/build/app.js": "alert('Bewaar')",
    }
    assert added(respond(open_app(files), 'Vervang overal "Bewaar" door "Zo\'n {x}"')) == {
        "resources/js/a.tsx": [
            "if (mode === 'Bewaar') save({ Bewaar: 'Zo\\'n {x}', id: 'Bewaar' })",
            'export default () => <b className="Bewaar">Zo\'n &#123;x&#125;</b>',
        ],
        "resources/js/B.vue": [
            "<template><p class=\"Bewaar\" :title=\"ok ? 'Zo\\'n \\x7bx\\x7d' : "
            "x\">{{ a }} Zo'n &#123;x&#125;</p></template>"
        ],
    }


def test_a_sentence_that_other_locales_translate_stays_their_key(open_app):
    codebase = open_app(
        {
            V + "a.blade.php": "{{ __('Sla op') }} {{ __('Ga terug') }}",
            "lang/de.json": '{\n    "Sla op": "Speichern"\n}\n',
        }
    )
    assert added(respond(codebase, 'Vervang "Sla op" door "Bewaar"')) == {
        "lang/nl.json": ["{", '"Sla op": "Bewaar"', "}"]
    }
    assert added(respond(codebase, 'Vervang "Ga terug" door "Terug"')) == {
        V + "a.blade.php": ["{{ __('Sla op') }} {{ __('Terug') }}"]
    }


def test_every_other_byte_stays(open_app):
    before = b'\xef\xbb\xbf<?php\r\n// caf\xe9\r\nreturn [\r\n\t"a"   => "Oud woord" // einde\r\n];'
    codebase = open_app({"lang/nl/x.php": before})
    assert respond(codebase, 'Vervang "Oud woord" door "Kost $5"').changes[0].after == before.replace(
        b"Oud woord", b"Kost \\$5"
    )
    assert respond(codebase, 'Voeg de sleutel x.b toe, Nederlands "B"').changes[0].after == before.replace(
        b" // einde", b', // einde\r\n\t"b"   => "B"'
    )


def test_the_keys_that_a_locale_lacks(open_app):
    codebase = open_app(
        {"lang/de/auth.php": "<?php return ['title' => 'A', 'email' => 'B', 'password' => 'C', 'failed' => 'D'];"}
    )
    text = outcome_text(Voice("nl"), respond(codebase, "Welke sleutels ontbreken in het Duits?", Command.AUTO))
    assert "ontbreken 1 van" in text
    assert "auth.remember" in text


@pytest.mark.parametrize(
    ("before", "old", "after"),
    [
        ("'Prive\u0301 houden'", "Privé houden", "'Nieuw'"),
        ('"Priv\\xc3\\xa9 houden"', "Privé", '"Nieuw houden"'),
        ("'Welkom in ' . 'onze buurt'", "onze buurt", "'Welkom in ' . 'Nieuw'"),
        ("<<<TEKST\n    In onze buurt\n    TEKST", "onze buurt", "<<<TEKST\n    In Nieuw\n    TEKST"),
    ],
)
def test_a_lang_value_however_it_is_written(open_app, before, old, after):
    codebase = open_app({"lang/nl/x.php": f"<?php return ['a' => {before}];"})
    outcome = respond(codebase, f'Vervang "{old}" door "Nieuw"')
    assert outcome.changes[0].after.decode() == f"<?php return ['a' => {after}];"


@pytest.mark.parametrize(
    ("path", "content", "text", "key"),
    [
        ("lang/nl/x.php", "<?php return ['a' => 'Prive\u0301'];", 'Vervang "Prive" door "X"', "text_not_found"),
        ("lang/nl/x.php", "<?php return ['a' => 'Dood', 'a' => 'Z'];", 'Vervang "Dood" door "X"', "text_not_found"),
        ("lang/nl/x.php", b"<?php return ['a' => 'Priv\xe9 zone'];", 'Vervang "zone" door "café"', "file_not_utf8"),
        (V + "x.blade.php", "<a onclick=\"confirm('Echt wissen?')\">", EXTRACT, "text_not_extractable"),
        (V + "x.blade.php", "<script>alert('Echt wissen?')</script>", EXTRACT, "text_not_extractable"),
        (V + "x.blade.php", "@verbatim <b>Echt wissen?</b> @endverbatim", EXTRACT, "text_not_extractable"),
    ],
)
def test_a_change_that_would_not_work_is_a_question(open_app, path, content, text, key):
    assert respond(open_app({path: content}), text).notes[0].key == key


def test_an_empty_json_list_takes_a_translation(open_app):
    outcome = respond(open_app({"lang/de.json": "[]"}), 'Voeg de vertaling "Sla op" toe, Duits "Speichern"')
    assert outcome.changes[0].after == b'{\n    "Sla op": "Speichern"\n}\n'


def test_everywhere_takes_a_word_in_any_case_and_a_label_alone(open_app):
    texts = "<?php return [\n'a' => 'Een appel',\n'b' => 'Appel eten',\n'c' => 'Appel|Appels'];"
    codebase = open_app({"lang/nl/x.php": texts})
    outcome = respond(codebase, 'Vervang overal "appel" door "peer"')
    assert outcome.changes[0].after.decode() == texts.replace("appel", "peer").replace("Appel ", "Peer ").replace(
        "Appel|", "Peer|"
    )
    assert outcome.keys == ["x.a", "x.b", "x.c"]
    outcome = respond(codebase, 'Vervang overal "Appel" door "Peer"')
    assert outcome.keys == ["x.c"] and "x.php:3" in outcome_text(Voice("nl"), outcome)


def test_a_view_keeps_the_namespace_that_it_is_used_with(open_app):
    provider = """<?php namespace App\\Providers;
    class AppServiceProvider extends \\Illuminate\\Support\\ServiceProvider {
        function boot() { $this->loadViewsFrom(__DIR__.'/../../resources/views', 'buurt'); } }"""
    files = {"app/Providers/AppServiceProvider.php": provider, V + "x.blade.php": "@include('buurt::mail.gesloten')"}
    outcome = respond(open_app(files), "Hernoem de view mail.gesloten naar mail.klaar")
    assert added(outcome)[V + "x.blade.php"] == ["@include('buurt::mail.klaar')"]
