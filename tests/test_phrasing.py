"""How a request is put: the wordings that give one change, a question or a refusal."""

import pytest

from bot.core.outcomes import Question, Refusal
from bot.dialogue.workshop import checked_text
from tests.conftest import respond
from tests.test_edits import V, added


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
            3,
        ),
        ("De titel van een melding mag wel wat langer", "limit_needed", 0),
        ("Bouw een export van meldingen naar Excel", "no_operation", 0),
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
        ("De omschrijving van een melding mag maximaal **120** tekens zijn", "max:120"),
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


def test_a_described_typo_is_the_rarer_spelling(open_app):
    codebase = open_app({V + "x.blade.php": "<p>Dat kan neit</p><p>Ook niet</p><p>Nog niet</p>"})
    assert "Dat kan niet" in added(respond(codebase, 'Foutje: "neit" in plaats van "niet".'))[V + "x.blade.php"][0]
