"""Requests in which a word, a number or a name stands close to the order and is no part of it."""

import pytest

from bot.core.comments import Command
from bot.core.outcomes import Question
from tests.conftest import respond, respond_or_confirm
from tests.test_edits import FIELDS, REQUEST, V, added

INDEX, CREATE, EDIT = (f"{V}meldingen/{name}.blade.php" for name in ("index", "create", "edit"))
ROUTES, CONFIG = "routes/web.php", "config/meldingen.php"
RULES = "<?php class {} {{ function rules() {{ return [\n{},\n]; }} }}"


def with_rules(open_app, **classes):
    return open_app({f"app/{name}.php": RULES.format(name, ",\n".join(rules)) for name, rules in classes.items()})


@pytest.mark.parametrize(
    "text",
    [
        "The list prints `Afhandelen`. Could we go with `Ga verder` instead?",
        'The list says "Afhandelen", which is cold. How about "Ga verder nu"?',
        'Liever "Ga verder" dan "Afhandelen"',
        'Use "Ga verder nu" for the button that currently says "Afhandelen"',
        '"Afhandelen" is me te ambtelijk. Gewoon "Ga verder" graag.',
        'Boven de kolom "Afhandelen" struikelt iedereen, "Ga verder nu" is beter.',
        "Die Buchhaltung stolpert über „Afhandelen“, gemeint ist „Ga verder nu“. Bitte anpassen!",
        'The button says "Afhandelen", which sounds harsh. Let\'s go with "Ga verder nu".',
        'wie een melding opent ziet "Afhandelen", maak daar "Ga verder nu" van',
        'The option Afhandelen should be called "Ga verder nu"',
    ],
)
def test_which_text_is_the_new_one(app, text):
    ((path, (line,)),) = added(respond(app, text, Command.AUTO)).items()
    assert path == INDEX and "Ga verder" in line


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ('"Versturen" -> "Ga" in meldingen/edit. meldingen/create has it too, don\'t touch that one.', [EDIT]),
        ('Vervang "Versturen" door "Ga", zowel in het aanmaak- als in het bewerkscherm', [CREATE, EDIT]),
        ('Vervang "Versturen" overal door "Ga", ook op de bewerkpagina', [CREATE, EDIT]),
        ("Statt „Afhandelen“ muss es „Klaar“ heißen und statt „Onthoud“ „Bewaar“", ["lang/nl/auth.php", INDEX]),
        ('Alleen in lang/nl/meldingen.php: "Nieuwe melding" wordt "Meld iets"', ["lang/nl/meldingen.php"]),
        ("Melders moeten hun zaak ook kunnen sluiten. Haal de middleware behandelaar van meldingen.sluiten.", [ROUTES]),
        ("Looks like home sits outside the group by accident. Protect the route home with auth.", [ROUTES]),
        ("Besloten in het overleg van 12 maart, met zijn allen: meldingen.per_pagina gaat naar 5.", [CONFIG]),
        ("De lijst is veel te lang voor de meeste schermen hier. Kan meldingen.per_pagina op 5?", [CONFIG]),
        ("The route meldingen.sluiten shouldn't have the behandelaar middleware any more.", [ROUTES]),
        ("De schijf loopt vol. Standaard nog maar 5 dagen i.p.v. 365 (meldingen.bewaartermijn).", [CONFIG]),
        ('auth.remember ontbreekt in het Duits, ze zien Engels. De vertaling is "Angemeldet"', ["lang/de/auth.php"]),
        ("Bitte in der ganzen App »Versturen« gegen »Ga« austauschen.", [CREATE, EDIT]),
        ("Geef de route home de naam home-preview. De vue-router blijft.", [V + "layouts/app.blade.php", ROUTES]),
        ('Short ones like "a b" are fine. Lower the max length of titel from 80 to 50.', [REQUEST, FIELDS]),
    ],
)
def test_the_story_changes_nothing_of_its_own(app, text, paths):
    assert sorted(added(respond(app, text))) == paths


@pytest.mark.parametrize(
    "text",
    [
        'Maak van "Afhandelen" "Klaar" en zorg dat de melder daarna een sms ontvangt',
        'Op één van de aanmaakschermen klopt "Versturen" niet, dat moet "Ga" zijn',
        'Ergens staat een knop "Versturen" die "Ga" moet zijn. Alleen die ene.',
        "De titel van een melding mag voortaan langer zijn dan 60 tekens",
        '"Bestaat niet" staat nog hard in de layout. Maak er de sleutel meldingen.weg van.',
        "De view welkom moet een duidelijkere naam krijgen.",
        "Looks like meldingen.sluiten is open by accident. Look at that route.",
    ],
)
def test_what_is_left_open_is_asked(app, text):
    assert isinstance(respond(app, text), Question)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Raise the max on logs.*.log in LogRequest to 40", "'logs.*.log' => 'max:40',"),
        ("In LogRequest mag limit nu tot 9. Maak daar 40 van.", "'limit' => 'integer|max:40',"),
        ("Lower the minimum length of q to 2", "'q' => 'min:2',"),
        ("Een log zonder level mag niet meer, dat veld wordt verplicht", "'level' => 'required|string',"),
        ("Buitenlandse postcodes passen niet. Zet zip van een log op maximaal 40 tekens", "'zip' => 'max:40',"),
    ],
)
def test_the_field_is_the_one_that_is_spelt_out(open_app, text, line):
    rules = "logs=array logs.*.log=max:9 limit=integer|max:9 q=min:3 level=string zip=max:9 postcode=max:9"
    listed = ["'{}' => '{}'".format(*rule.split("=")) for rule in rules.split()]
    assert added(respond_or_confirm(with_rules(open_app, LogRequest=listed), text)) == {"app/LogRequest.php": [line]}


def test_a_limit_that_stays_is_not_the_new_one(open_app):
    codebase = with_rules(
        open_app,
        TeacherStoreRequest=["'password' => 'min:8'"],
        StudentStoreRequest=["'password' => 'min:8'"],
        PasswordRequest=["'new_password' => 'min:12'"],
    )
    text = "Bij het aanmaken van een docent willen we een wachtwoord van minstens 12 tekens. Voor leerlingen blijft 8."
    assert added(respond(codebase, text)) == {"app/TeacherStoreRequest.php": ["'password' => 'min:12',"]}


def test_a_name_that_comes_up_twice_is_renamed_as_the_order_has_it(app):
    text = "meldingen.velden and meldingen.index are easy to mix up. Rename the view meldingen.velden to forms.velden."
    assert V + "forms/velden.blade.php" in added(respond(app, text))


def test_renaming_a_view_leaves_the_route_of_that_name(open_app):
    code = "<?php\n" + "".join(f"link_to('meldingen.{name}');\n" for name in ("index", "create", "edit"))
    assert "app/a.php" not in added(respond(open_app({"app/a.php": code}), "Rename the view meldingen.index to lijst"))


def test_plain_words_do_not_teach_that_a_function_takes_a_route(open_app):
    routes = "<?php\n" + "".join(f"Route::get('pdf/{n}', 'A@{n}')->name('{n}');\n" for n in ("invoice", "quote"))
    codebase = open_app({ROUTES: routes, "app/a.php": "<?php\npaper('invoice');\npaper('quote');"})
    assert list(added(respond(codebase, "Rename the route quote to quote.pdf"))) == [ROUTES]


def test_a_packages_middleware_goes_by_its_class(open_app):
    routes = "<?php use Honey\\StopSpam;\nRoute::post('a', 'A@b')->middleware(StopSpam::class);"
    outcome = respond(open_app({ROUTES: routes}), "Remove the middleware StopSpam from POST /a")
    assert added(outcome) == {ROUTES: ["Route::post('a', 'A@b');"]}


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('Verplaats "Afhandelen" naar de sleutel meldingen.af in lang/nl.json', "lang/nl.json"),
        ('Verplaats "Afhandelen" naar de sleutel knop_af', "lang/nl.json"),
        ('Verplaats "Afhandelen" naar de sleutel meldingen.af in lang/en', "lang/en/meldingen.php"),
        ('Zet beheer/knoppen.af in het Nederlands op "Klaar"', "lang/nl/beheer/knoppen.php"),
    ],
)
def test_a_key_goes_where_the_request_says(open_app, text, path):
    files = {
        "lang/nl.json": '{"a": "b"}',
        "lang/en.json": "{}",
        "lang/nl/beheer/knoppen.php": "<?php return ['af' => 'Af'];",
        ROUTES: "<?php Route::get('beheer/{page}', 'A@b');",
    }
    assert [one for one in added(respond(open_app(files), text)) if one.startswith("lang/")] == [path]


def test_a_locale_code_that_is_also_a_word(app):
    assert "'en'" in added(respond(app, "Verander de default van app.locale in en."))["config/app.php"][0]


@pytest.mark.parametrize(
    ("text", "locales"),
    [
        ('Please add it: "Yes" in English, "Ja" in Dutch. The translation key is auth.yes.', ["en", "nl"]),
        ('auth.remember heeft in het Indonesisch een tikfout. De juiste tekst is "Ingat"', ["id"]),
        ('Norwegian users still get English for auth.remember. The translation is "Husk meg".', ["nb_NO"]),
        ('"Lama" moet "Baru" worden op /login, in alle talen', ["id", "is", "it", "nb_NO"]),
        ('Set auth.remember in Brazilian Portuguese and in Mexican Spanish to "Novo"', ["es_MX", "pt_BR"]),
    ],
)
def test_the_locale_is_the_one_that_is_meant(open_app, text, locales):
    files = {f"lang/{one}/auth.php": "<?php return ['remember' => 'Lama'];" for one in ("id", "is", "it", "nb_NO")}
    files |= {f"lang/{one}/auth.php": "<?php return ['remember' => 'x'];" for one in ("es", "es_MX", "pt", "pt_BR")}
    files["stubs/plugin/lang/en/auth.php"] = "<?php return [];"
    assert list(added(respond(open_app(files), text))) == [f"lang/{locale}/auth.php" for locale in locales]


def test_a_text_in_a_mail_is_not_the_one_on_its_page(open_app):
    files = {V + "passwords/email.blade.php": "<button>Herstel</button>", V + "mail/reset.blade.php": "<a>Herstel</a>"}
    text = 'The button in the password reset email says "Herstel". Make that "Kies"'
    assert list(added(respond(open_app(files), text))) == [V + "mail/reset.blade.php"]


def test_part_of_a_paragraph_moves_to_a_key_that_nothing_has(open_app):
    codebase = open_app({V + "mail/a.blade.php": "Dag.\n\nDe rekening volgt nog.\n"})
    assert V + "mail/a.blade.php" in added(
        respond_or_confirm(codebase, 'Pull "De rekening volgt nog." into meldingen.volgt')
    )


def test_a_method_that_returns_one_fields_rules(open_app):
    code = "<?php trait Profile {{ function nicknameRules() {{ return ['string', 'max:{}']; }} }}"
    outcome = respond(open_app({"app/Profile.php": code.format(255)}), "Cap the nickname at 80 characters")
    assert outcome.changes[0].after.decode() == code.format(80)


def test_a_flux_components_name_is_on_screen(open_app):
    codebase = open_app({V + "a.blade.php": '<flux:brand name="Onze zaak" />'})
    assert added(respond(codebase, '"Onze zaak" -> "Portaal"')) == {
        V + "a.blade.php": ['<flux:brand name="Portaal" />']
    }


def test_a_word_of_the_story_is_not_the_new_name(open_app):
    codebase = open_app({ROUTES: "<?php\nRoute::get('a', 'A@b')->name('a_b');"})
    text = "a_b is named with an underscore while the other routes use dots. Could you call that route a.b instead?"
    assert added(respond(codebase, text)) == {ROUTES: ["Route::get('a', 'A@b')->name('a.b');"]}


@pytest.mark.parametrize(
    ("order", "code", "follows"),
    [
        ("route meldingen.sluiten", "session()->put('meldingen.sluiten', 1);", False),
        ("route meldingen.sluiten", "hook('meldingen.sluiten'); hook('a.b'); hook('c.d');", False),
        ("route meldingen.sluiten", "Route::name('api.')->get('x', 'A@b')->name('meldingen.sluiten');", False),
        ("route meldingen.index", "in_array(Route::currentRouteName(), ['home', 'meldingen.index']);", True),
        ("route meldingen.index", "Breadcrumbs::for('meldingen.index');", True),
        ("view meldingen.index", "Breadcrumbs::for('meldingen.index');", False),
        ("view meldingen.velden", "own_route('meldingen.velden');", False),
        ("view meldingen.index", "new Result(view: 'meldingen.index');", True),
    ],
)
def test_a_rename_follows_a_loose_string_only_where_it_means_the_same(open_app, order, code, follows):
    outcome = respond(open_app({"app/a.php": f"<?php {code}"}), f"Rename the {order} to meldingen.anders")
    assert ("app/a.php" in added(outcome)) == follows


def test_each_class_that_is_named_gets_the_rule(open_app):
    codebase = with_rules(open_app, CreateTeam=["'name' => 'max:9'"], UpdateTeamName=["'name' => 'max:9'"])
    assert len(added(respond(codebase, "Limit the team name to 60 characters in CreateTeam and UpdateTeamName"))) == 2


def test_a_field_with_that_limit_goes_before_a_setting_that_sounds_like_it(open_app):
    files = {"app/Monitor.php": RULES.format("Monitor", "'retries' => 'integer|max:3'")}
    codebase = open_app(files | {"config/dns.php": "<?php return ['max_attempts' => 3];"})
    text = "Flaky hosts need more attempts: raise the maximum for retries on a monitor from 3 to 5."
    assert list(added(respond(codebase, text))) == ["app/Monitor.php"]


def test_a_size_is_never_the_limit_of_an_id(open_app):
    codebase = with_rules(open_app, PostRequest=["'thumbnail_id' => 'nullable|exists:media,id'"])
    assert isinstance(respond(codebase, "De thumbnail mag maximaal 2 MB zijn"), Question)


def test_filaments_limits(open_app):
    code = "<?php class SprintResource {{ function form() {{ TextInput::make('slug')->required()->maxLength({}); }} }}"
    codebase = open_app({"app/SprintResource.php": code.format(255)})
    outcome = respond(codebase, "The slug of a sprint may be at most 60 characters")
    assert outcome.changes[0].after.decode() == code.format(60)
    outcome = respond(codebase, "The slug of a sprint must be at least 3 characters")
    assert b"->maxLength(255)->minLength(3);" in outcome.changes[0].after
    outcome = respond(codebase, "The slug of a sprint is no longer required")
    assert outcome.changes[0].after.decode() == code.format(255).replace("->required()", "")


def test_several_unquoted_pairs_on_one_line(app):
    outcome = respond(app, "Nog wat gevonden: Afhandelen → Klaar, Ga verder → Door")
    assert sorted(line for lines in added(outcome).values() for line in lines) == [
        "<x-knop>Door</x-knop>",
        "<x-knop>Klaar</x-knop>",
    ]


def test_an_applications_own_translation_helper_takes_a_key(open_app):
    files = {
        "app/helpers.php": "<?php function lang($text) { return trans('blog.' . $text); }",
        "lang/nl/blog.php": "<?php return ['Meld het' => 'Meld het'];",
        V + "welkom.blade.php": "<a>{{ lang('Meld het') }}</a>",
    }
    outcome = respond(open_app(files), '"Meld het" -> "Begin" in welkom.blade.php')
    assert added(outcome) == {"lang/nl/blog.php": ["<?php return ['Meld het' => 'Begin'];"]}


def test_a_sentence_that_is_its_own_key_has_the_placeholders(open_app):
    codebase = open_app({"lang/de.json": '{"door :name": "namentlich"}', V + "a.blade.php": "{{ __('door :name') }}"})
    outcome = respond(codebase, 'De Duitse vertaling van "door :name" klopt niet, die hoort "von :name" te zijn.')
    assert added(outcome) == {"lang/de.json": ['{"door :name": "von :name"}']}


def test_the_limit_in_the_order_goes_before_those_in_the_story(open_app):
    codebase = with_rules(open_app, RegisterRequest=["'email' => 'max:255'"], ProfileRequest=["'email' => 'max:190'"])
    text = "Sign-up takes 255 characters but the profile stops at 190. Cap email at 190 in RegisterRequest as well."
    assert added(respond(codebase, text)) == {"app/RegisterRequest.php": ["'email' => 'max:190',"]}


def test_a_field_in_a_named_class_is_no_setting(open_app):
    files = {"app/ProfileRules.php": RULES.format("ProfileRules", "'email' => 'max:255'")}
    codebase = open_app(files | {"config/fortify.php": "<?php return ['email' => 'email'];"})
    assert list(added(respond(codebase, "In ProfileRules lower the max length of email to 191"))) == list(files)


def test_creating_and_updating_are_two_places(open_app):
    codebase = with_rules(open_app, UpdateTopicRequest=["'name' => 'max:9'"], CheckNewTopic=["'name' => 'max:9'"])
    assert len(added(respond(codebase, "Cap the name at 20 characters, for both creating and updating a topic"))) == 2


def test_the_explanation_follows_when_it_is_named(open_app):
    codebase = open_app({V + "a.blade.php": "<button>Stuur mail</button>\n<p>Klik op Stuur mail hierboven</p>"})
    outcome = respond(codebase, "De knop “Stuur mail” heet voortaan “Verzend”, ook in de uitleg eronder.")
    assert b"Stuur" not in outcome.changes[0].after


@pytest.mark.parametrize(
    "text",
    [
        'Rename "Afhandelen" to "Klaar", but only once support has signed off on it',
        'Vervang "Afhandelen" door "Klaar", maar dat schuiven we door tot maart.',
        'On the "Afhandelen" page the Yes button should read "Klaar"',
    ],
)
def test_a_text_that_must_wait_or_only_names_a_page_is_left(app, text):
    assert isinstance(respond(app, text), Question)


def test_a_closing_verb_before_the_old_text_is_no_part_of_the_new_one(app):
    outcome = respond_or_confirm(app, "Der Knopf soll Jetzt erledigen heißen statt Afhandelen.")
    assert ">Jetzt erledigen<" in added(outcome)[INDEX][0]
