import pytest

from bot.core.changes import shown_diff
from bot.core.comments import Command
from bot.core.outcomes import Draft, Question, Refusal
from bot.flows.workshop import checked_text
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from tests.conftest import respond

V = "resources/views/"
REQUEST = "app/Http/Requests/MeldingRequest.php"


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
    "text",
    [
        'Vervang "Onthoud Mij" → "Blijf" op de inlogpagina',
        "Hoi! Op https://x.example/login moet ‘Onthoud mij’ ‘Blijf’ worden. Dank je!",
        "Kun je “Blijf” tonen in plaats van “Onthoud Mij”?",
        "Ersetze „Onthoud Mij“ durch „Blijf“",
        "The `Onthoud Mij` box should say `Blijf`.",
        "vervang Onthoud Mij door Blijf op de inlogpagina",
        "Oud: Onthoud Mij\r\nNieuw: Blijf",
        "Zet auth.remember in het Nederlands op «Blijf»",
        'Vertaal "Remember me" naar het Nederlands als "Blijf"'.replace("Remember me", "Onthoud Mij"),
    ],
)
def test_one_change_however_it_is_put(app, text):
    assert added(respond(app, text)) == {"lang/nl/auth.php": ["'remember' => 'Blijf',"]}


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
            {REQUEST: ["'titel' => ['required', 'string', 'max:120'],"]},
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
    assert "velden.blade.php:3" in outcome_text(Voice("nl"), respond(app, limit))
    form = added(respond(app, limit + ", ook de maxlength en de hint"))[V + "meldingen/velden.blade.php"]
    assert 'maxlength="60"' in form[0]
    assert form[1] == "<small>Hoogstens 60 tekens.</small>"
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


@pytest.mark.parametrize(
    ("text", "key", "options"),
    [
        ('Vervang "Versturen" door "Ga"', "text_ambiguous", 2),
        ('Vervang "Onthou Mij" door "Blijf"', "text_not_found", 1),
        ('Vervang "Bestaat echt nergens" door "Blijf"', "text_not_found", 0),
        ('Vervang "Afhandelen" door "Klaar" op /login', "text_not_in_scope", 1),
        ('Vervang "Afhandelen" door "Klaar" in facturen/lijst.blade.php', "name_not_found", 1),
        ('Vervang "Afhandelen" door "Klaar" en maak de knop groen en rond', "part_not_understood", 1),
        ("Hernoem meldingen.index naar meldingen.lijst", "name_ambiguous", 2),
        ("Hernoem de route home naar login", "name_taken", 0),
        ('Vervang "Onthoud Mij" door "Onthoud Mij"', "already_so", 0),
        (
            "meldingen.edit is raar naast meldingen.store. Hernoem die eerste route naar meldingen.x",
            "name_ambiguous",
            2,
        ),
        ("De titel mag wel wat langer", "limit_needed", 0),
        ("Zet throttle:3,1 op de route meldingen.store", "route_is_resource", 0),
        ("Voeg een veld prioriteit toe aan meldingen", "no_operation", 0),
    ],
)
def test_questions(app, text, key, options):
    outcome = respond(app, text)
    assert isinstance(outcome, Question), outcome
    assert (outcome.notes[0].key, len(outcome.options)) == (key, options)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Zet DB_PASSWORD=hunter22 in .env", "path_secret"),
        ('Replace "a" with "b" in ../other/file.php', "path_outside"),
        ('Vervang "php" door "sh" in .gitea/workflows/ci.yml', "path_automation"),
        ("Gooi alles in routes/web.php weg", "wipe_refused"),
        ('Vervang "Afhandelen" door "caf\ufffd"', "adds_undecoded"),
        pytest.param("".join(f'"a{n}" → "b{n}"\n' for n in range(101)), "too_many_replacements", id="many"),
        ("Commit APP_KEY=base64:YWJj maar gewoon in .env", "path_secret"),
        ("Gooi de hele map routes maar leeg", "wipe_refused"),
        ("Verwijder app/Models/Melding.php", "too_destructive"),
        ('Vervang "Afhandelen" door "Kla\u202ear"', "adds_invisible"),
        ('Zet meldingen.ontvangen in het Nederlands op "Bedankt!"', "check_failed"),
    ],
)
def test_refusals(app, text, key):
    outcome = respond(app, text)
    assert isinstance(outcome, Refusal), outcome
    assert outcome.reasons[0].key == key


def test_the_keys_that_a_locale_lacks(open_app):
    codebase = open_app(
        {"lang/de/auth.php": "<?php return ['title' => 'A', 'email' => 'B', 'password' => 'C', 'failed' => 'D'];"}
    )
    text = outcome_text(Voice("nl"), respond(codebase, "Welke sleutels ontbreken in het Duits?", Command.AUTO))
    assert "ontbreken 1 van" in text
    assert "auth.remember" in text


@pytest.mark.parametrize(
    "text",
    [
        'Zet "Afhandelen" naast "Onthoud Mij"',
        'Add a "Closed" column after "Afhandelen"',
        'Kan er onder "Onthoud Mij" een vinkje "Nieuwsbrief" bij?',
        "Meldingen moeten een optioneel veld toelichting bij de titel krijgen",
        "De titel van een melding moet verplicht zijn zodra er een foto bij zit",
        'Vervang "Afhandelen" door "Heropenen" wanneer de melding gesloten is',
        "Bitte Skonto ergänzen: Standard 2 % bei Zahlung innerhalb von 10 Tagen, gültig für Stammkunden im Inland",
        'Ik klik op "Afhandelen" en daarna sta ik weer op "Onthoud Mij"',
        "Toon maximaal 5 meldingen met hun titel",
        "De lijst laadt soms niet. MELDINGEN_PER_PAGINA op 10 is al geprobeerd, geen verschil, het is de query.",
        "meldingen.bewaartermijn staat op 30 en toch zie ik meldingen van 200 dagen oud. Draait dat eigenlijk wel?",
        "Zet meldingen.per_pagina op 50 voor wifi, 10 voor mobiel",
        "Waarschuw bij 80% van meldingen.bewaartermijn graag",
        "De titel moet maximaal 90 dagen bewaard worden",
        "Een omschrijving moet een bijlage kunnen krijgen. Niet verplicht.",
        "De titel mag maximaal 80 tekens zijn, maar dat zie je pas na het opslaan. Graag een teller eronder.",
        "De tijdzone moet per gebruiker instelbaar zijn, standaard UTC",
    ],
)
def test_a_feature_request_is_not_read_as_an_exact_change(app, text):
    outcome = respond(app, text)
    assert isinstance(outcome, Question) and outcome.notes[0].key == "no_operation"


def test_a_typo_is_mended_within_the_quoted_text(app):
    outcome = respond(app, 'typo: Onthoud moet Onthou zijn (in "Onthoud Mij")')
    assert added(outcome) == {"lang/nl/auth.php": ["'remember' => 'Onthou Mij',"]}


def test_both_is_never_one_place(open_app):
    codebase = open_app({V + "factuur.blade.php": "<b>Printen</b>", V + "bon.blade.php": "<b>Printen</b>"})
    assert isinstance(respond(codebase, 'Vervang "Printen" door "Afdrukken" op beide factuur schermen'), Question)


def test_the_rule_after_rather_than_is_the_old_one(app):
    (lines,) = added(respond(app, "The titel of a melding should be optional rather than required")).values()
    assert "nullable" in lines[0] and "required" not in lines[0]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("„Klik op „OK“ hier“", "Klik op „OK“ hier"),
        ('“Wil je "dit" onthouden?”', 'Wil je "dit" onthouden?'),
        ('"Klik op “OK” hier"', "Klik op “OK” hier"),
        ("“Klik op “OK””", "Klik op “OK”"),
        ('"Klik op \\"OK\\""', 'Klik op "OK"'),
        ('"Blijf\r\ningelogd"', "Blijf ingelogd"),
        ('"<!-- a --> ~~b~~"', "<!-- a --> ~~b~~"),
        ("“Was ~~10~~ nu <!-- 8”", "Was ~~10~~ nu <!-- 8"),
        ('~~"A"~~ "B"', "B"),
        ('"A"\n\n> Vervang "Wachtwoord" door "B"\n\n<!-- Vervang "Titel" door "C" -->', "A"),
        ('**"Blijf"**', "Blijf"),
        ('_"Blijf"_', "Blijf"),
        ("_Blijf ingelogd_", "Blijf ingelogd"),
        ("*Blijf ingelogd*", "Blijf ingelogd"),
        ("Blijf ingelogd aub", "Blijf ingelogd"),
        ("Blijf ingelogd a.u.b.", "Blijf ingelogd"),
    ],
)
def test_the_new_text_is_read_whole_and_alone(app, written, meant):
    outcome = respond(app, checked_text(f'Vervang "Onthoud Mij" door {written}'))
    assert added(outcome) == {"lang/nl/auth.php": [f"'remember' => '{meant}',"]}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("De titel van een melding mag maximaal **120** tekens zijn", "'max:120'"),
        ('Foutje: "Ga verder" i.p.v. "Ga verdre". Fix jij het?', ">Ga verdre<"),
        ("Take throttle:5,1 off POST /login", "'store']);"),
        ("Kan er throttle:4,10 op meldingen.sluiten?", "'throttle:4,10'"),
        ("Zet meldingen.per\\_pagina op −5", ", -5)"),
        ("ZET MELDINGEN.PER_PAGINA OP 50", ", 50)"),
        ("Vertaling voor auth.remember (nl): Blijf je hier?", "'Blijf je hier?'"),
        ('De melding is nu "De melding is gesloten." en de klant wil graag "Klaar."', "'Klaar.'"),
        ('Vervang "Versturen" door "Ga" op /meldingen/create. Bij het bewerken niet.', ">Ga<"),
    ],
)
def test_other_ways_to_write_a_request(app, text, line):
    ((written,),) = added(respond(app, text)).values()
    assert line in written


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


def test_a_described_typo_is_the_rarer_spelling(open_app):
    codebase = open_app({V + "x.blade.php": "<p>Dat kan neit</p><p>Ook niet</p><p>Nog niet</p>"})
    assert "Dat kan niet" in added(respond(codebase, 'Foutje: "neit" in plaats van "niet".'))[V + "x.blade.php"][0]


def test_a_view_keeps_the_namespace_that_it_is_used_with(open_app):
    provider = """<?php namespace App\\Providers;
    class AppServiceProvider extends \\Illuminate\\Support\\ServiceProvider {
        function boot() { $this->loadViewsFrom(__DIR__.'/../../resources/views', 'buurt'); } }"""
    files = {"app/Providers/AppServiceProvider.php": provider, V + "x.blade.php": "@include('buurt::mail.gesloten')"}
    outcome = respond(open_app(files), "Hernoem de view mail.gesloten naar mail.klaar")
    assert added(outcome)[V + "x.blade.php"] == ["@include('buurt::mail.klaar')"]
