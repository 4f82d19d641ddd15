"""Requests whose words are easily read as another change than the one that is meant."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.outcomes import Question
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from tests.conftest import respond, respond_or_confirm
from tests.test_edits import FIELDS, REQUEST, V, added

RULES = """<?php class {0}Controller {{
    function store() {{ request()->validate(['phone' => 'string', 'city' => 'max:40']); }}
    function update() {{ request()->validate(['phone' => 'string', 'city' => 'max:40']); }}
}}"""
SETTINGS = """<?php return [
    'timeout' => 30,
    'size' => 1024 * 1024,
    // The largest upload, in megabytes.
    'upload' => 50,
    'driver' => env('DRIVER', 'local') ?: 'local',
    'rate' => env('OLD_RATE') ?? env('RATE', 128),
    'secure' => env('SECURE') ?? str_starts_with(env('URL'), 'https'),
    'timezone' => 'UTC',
    'page' => max(10, (int) env('PAGE', 20)),
];"""
WEB, API = "app/Http/Controllers/ShopController.php", "app/Api/ShopController.php"


@pytest.fixture(scope="module")
def shop(open_app):
    return open_app(
        {
            WEB: RULES.format("Shop"),
            API: RULES.format("Shop"),
            "app/Http/Controllers/FarmController.php": RULES.format("Farm"),
            "config/shop.php": SETTINGS,
            **{
                f"lang/{locale}/auth.php": "<?php return ['remember' => 'Oud'];"
                for locale in ("pt", "pt_BR", "de_informal")
            },
        }
    )


@pytest.mark.parametrize(
    ("bound", "rules"),
    [
        ("mag niet korter zijn dan 12 tekens", "'max:80', 'min:12'"),
        ("mag niet meer dan 12 tekens zijn", "'max:12'"),
        ("moet langer dan 11 tekens zijn", "'max:80', 'min:12'"),
        ("moet korter dan 50 tekens zijn", "'max:49'"),
        ("moet precies 10 tekens zijn", "'max:80', 'size:10'"),
        ("moet tussen 5 en 50 tekens zijn", "'max:50', 'min:5'"),
    ],
)
def test_a_comparison_gives_its_own_bound(app, bound, rules):
    assert added(respond(app, f"De titel van een melding {bound}"))[REQUEST] == [
        f"'titel' => ['required', 'string', {rules}],"
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("The city of a shop may be at most 9 characters, but not in the API", {WEB: 2}),
        ("The city of a shop may be at most 9 characters, in the API too", {WEB: 2, API: 2}),
        ("De city mag overal maximaal 9 tekens zijn, behalve bij farms", {WEB: 2, API: 2}),
        ("In the API the city of a shop may be at most 9 characters", {API: 2}),
        ("The city of a shop may be at most 9 characters, except when updating", {WEB: 1, API: 1}),
        ("Limit the city of a shop to 9 characters, for new shops and for edits", {WEB: 2, API: 2}),
        ("Limit the city of shops and farms to 9 characters", {WEB: 2, API: 2, WEB.replace("Shop", "Farm"): 2}),
    ],
)
def test_a_rule_changes_in_the_places_that_are_meant(shop, text, lines):
    assert {path: len(changed) for path, changed in added(respond(shop, text)).items()} == lines


@pytest.mark.parametrize(("field", "part"), [("username", "name"), ("filename", "file"), ("pagetitle", "title")])
def test_a_compound_field_is_not_confused_with_its_part(open_app, field, part):
    code = f"""<?php class FarmRequest {{ function rules() {{ return [
        '{part}' => 'max:40',
        '{field}' => 'max:40',
    ]; }} }}"""
    outcome = respond(open_app({"app/FarmRequest.php": code}), f"Zet {field} van een farm op maximaal 9 tekens")
    assert added(outcome) == {"app/FarmRequest.php": [f"'{field}' => 'max:9',"]}


def test_two_fields_get_the_same_rule(shop):
    (lines,) = added(respond(shop, "Make the phone and city of a farm required")).values()
    assert [line.count("required") for line in lines] == [2, 2]


def test_rules_in_a_variable_or_a_format(open_app):
    code = """<?php class FarmRequest { function rules() {
        $cityRule = 'required|max:40';
        if ($id) { $cityRule = sprintf('max:40|unique:farms,%d', $id); }
        return ['city' => $cityRule]; } }"""
    outcome = respond(open_app({"app/FarmRequest.php": code}), "The city of a farm may be at most 9 characters")
    assert outcome.changes[0].after.decode() == code.replace("max:40", "max:9")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Set shop.timeout to 2 minutes", "'timeout' => 120,"),
        ("Set shop.upload to 1 GB", "'upload' => 1024,"),
        ("Set shop.page to 1.000", "'page' => max(10, (int) env('PAGE', 1000)),"),
        ("Set shop.driver to s3", "'driver' => env('DRIVER', 's3') ?: 'local',"),
        ("Set shop.rate to 192", "'rate' => env('OLD_RATE') ?? env('RATE', 192),"),
        ("Set shop.timezone to Amsterdam", "'timezone' => 'Europe/Amsterdam',"),
        ("Set the shop timeout to 45", "'timeout' => 45,"),
        ("Increase shop.timeout by 20", "'timeout' => 50,"),
    ],
)
def test_a_setting_gets_its_own_unit_and_keeps_its_env(shop, text, line):
    assert added(respond(shop, text)) == {"config/shop.php": [line]}


@pytest.mark.parametrize(
    "text",
    [
        "Set shop.size to 8 MB",
        "Set shop.rate to 10 per second",
        "Set shop.rate to 1234,5678",
        "Set shop.secure to true",
        "Set shop.page to 5",
        "The city of a farm may be at most 1.2.3 characters",
        "Add throttle to the route home, 10 per 30 seconds",
        "Set shop.timezone to Nowhere",
        "Limit the city of farms and barns to 9 characters",
        "Remove auth from the group that contains meldingen.sluiten",
        'Vervang "Afhandelen" door "Klaar", en "Ga verder" ook',
        'Vervang "Afhandelen" door "Klaar". Hetzelfde voor de inlogpagina.',
        'Vervang "Afhandelen" door "Klaar" en pas ook de bevestigingsvraag aan',
        'Vervang "Versturen" overal door "Ga", behalve in de zijbalk',
        'Op een van de pagina\'s moet "Versturen" "Ga" worden',
        "Turn off registration by default and lower shop.timeout to 5",
        "Rename the route home to start and add auth to it",
        'Vervang "Nieuwe melding" door "Meld iets" op /meldingen/create alleen',
    ],
)
def test_what_cannot_be_done_whole_is_asked(shop, text):
    assert isinstance(respond(shop, text), Question)


@pytest.mark.parametrize(
    ("text", "endings"),
    [
        (
            "Add throttle:7,1 to the route home and throttle:9,1 to meldingen.sluiten",
            ["'throttle:7,1');", "'throttle:9,1'])"],
        ),
        ("Add auth and verified to the route home", ["['auth', 'verified']);"]),
        ("Verlaag de throttle op POST /login naar 3 per minuut", ["'throttle:3,1');"]),
        ("Zet een throttle van 100 per 5 minuten op de route home", ["'throttle:100,5');"]),
        ("Add verified to GET and POST /login", ["->middleware('verified');", "'verified']);"]),
        ("Add verified to all /login routes except the route login", ["'verified']);"]),
    ],
)
def test_each_route_gets_its_own_middleware(app, text, endings):
    lines = added(respond(app, text))["routes/web.php"]
    assert [line[-len(ending) :] for line, ending in zip(lines, endings, strict=True)] == endings


@pytest.mark.parametrize(
    ("language", "locales"),
    [
        ("Brazilian Portuguese", ["pt_BR"]),
        ("Portuguese", ["pt"]),
        ("informal German", ["de_informal"]),
        ("de and de_informal", ["de", "de_informal"]),
    ],
)
def test_a_regional_locale(shop, language, locales):
    changed = added(respond(shop, f'Set auth.remember in {language} to "Novo"'))
    assert [path.split("/")[1] for path in changed] == locales


def test_two_renames_and_two_keys_in_one_breath(app):
    routes = added(respond(app, "Rename the routes home and login to site.home and site.login"))["routes/web.php"]
    assert ["site.home" in routes[0], "site.login" in routes[1]] == [True, True]
    text = 'Verplaats "Afhandelen" en "Ga verder" naar de sleutels meldingen.af en meldingen.door'
    assert added(respond(app, text))["lang/nl/meldingen.php"] == ["'af' => 'Afhandelen',", "'door' => 'Ga verder',"]


def test_a_rename_follows_the_name_wherever_the_code_shows_what_it_is(open_app):
    files = {
        V + "a.twig": "<a href=\"{{ route('meldingen.sluiten', [1]) }}\">{# route('meldingen.sluiten') #}</a>",
        V + "b.blade.php": "@if (Route::currentRouteName() == 'meldingen.sluiten') x @endif",
        "resources/js/menu.js": "route('home')\nconst items = [{ to: 'meldingen.sluiten' }]",
        "public/js/routes.js": "const all = [{ name: 'meldingen.sluiten' }]",
    }
    changed = added(respond(open_app(files), "Hernoem de route meldingen.sluiten naar meldingen.dicht"))
    assert changed[V + "a.twig"] == [files[V + "a.twig"].replace("sluiten", "dicht", 1)]
    assert {V + "b.blade.php", "resources/js/menu.js"} < changed.keys() and "public/js/routes.js" not in changed


def test_a_rename_learns_which_functions_take_a_route(open_app):
    code = "<?php\ncanonical('home');\ncanonical('meldingen.index');\ncanonical('meldingen.create');\nsay('home');"
    assert added(respond(open_app({"app/a.php": code}), "Hernoem de route home naar start"))["app/a.php"] == [
        "canonical('start');"
    ]


def test_a_name_that_is_also_a_permission_is_only_pointed_out(open_app):
    code = "<?php\n$user->hasPermission('meldingen.sluiten');\n$all = ['meldingen.sluiten'];"
    outcome = respond(open_app({"app/a.php": code}), "Hernoem de route meldingen.sluiten naar meldingen.dicht")
    assert "app/a.php" not in added(outcome) and "app/a.php:3" in outcome_text(Voice("nl"), outcome)


def test_a_route_that_laravel_itself_names_gets_a_remark(app):
    assert "verwijst zelf" in outcome_text(Voice("nl"), respond(app, "Hernoem de route login naar aanmelden"))


def test_two_places_in_words_are_both_changed(open_app):
    files = {V + "account/kop.blade.php": "<h2>Geblokkeerd</h2>", V + "account/menu.blade.php": "<a>Geblokkeerd</a>"}
    outcome = respond_or_confirm(
        open_app(files), 'Replace "Geblokkeerd" with "Stil" in the sidebar as well as the heading'
    )
    assert added(outcome).keys() == files.keys()


def test_the_helper_that_is_asked_for_is_used(app):
    outcome = respond(app, 'Verplaats "Afhandelen" naar de sleutel meldingen.af, met trans()')
    assert "{{ trans('meldingen.af') }}" in added(outcome)[V + "meldingen/index.blade.php"][0]


@pytest.mark.parametrize(
    "text",
    [
        'Verplaats "Afhandelen" naar de sleutel meldingen.af. Duits is "Erledigen", Nederlands zoals het is.',
        'Verplaats "Afhandelen" naar de sleutel meldingen.af, met als Duitse tekst "Erledigen" en deze als Nederlands.',
        'De sleutel meldingen.af bestaat nog niet in het Duits, zet er "Erledigen" voor neer.',
    ],
)
def test_a_text_takes_the_language_that_is_named_for_it(app, text):
    assert added(respond(app, text))["lang/de/meldingen.php"] == ["'af' => 'Erledigen',"]


@pytest.mark.parametrize("pattern", ["{0} en {1}", "{1} en {0}", "{0}. {1}"])
def test_a_rule_beside_a_replacement(app, pattern):
    text = pattern.format("de titel van een melding mag maximaal 60 tekens zijn", 'vervang "Afhandelen" door "Klaar"')
    assert added(respond(app, text)).keys() == {REQUEST, FIELDS, V + "meldingen/index.blade.php"}


def test_translating_never_overwrites_the_original(open_app):
    files = {
        "config/app.php": "<?php return ['locale' => 'en'];",
        V + "a.blade.php": "{{ __('Save it') }} {{ __('Go back') }}",
    }
    codebase = open_app(files, like=None)
    for text in (
        'Vertaal "Save it" als "Sla op" en "Go back" als "Ga terug"',
        'Add Dutch translations: "Save it" → "Sla op", "Go back" → "Ga terug"',
    ):
        assert added(respond(codebase, text)) == {
            "lang/nl.json": ["{", '"Save it": "Sla op",', '"Go back": "Ga terug"', "}"]
        }


def test_elements_and_ordinals_choose_within_a_file(open_app):
    codebase = open_app({V + "a.blade.php": "<table><th>Stad</th></table>\n<label>Stad</label>\n"})
    outcome = respond(codebase, 'Vervang "Stad" overal door "Plaats", behalve in de tabelkoppen')
    assert added(outcome) == {V + "a.blade.php": ["<label>Plaats</label>"]}
    assert len(respond(codebase, 'Vervang de tweede "Stad" door "Plaats"').options) == 2


def test_each_list_is_about_its_own_heading(app):
    outcome = respond(
        app, 'Op /meldingen/create:\n- "Versturen" → "Meld"\n\nOp /meldingen/7/edit:\n- "Versturen" → "Bewaar"'
    )
    assert list(added(outcome).values()) == [["<x-knop>Meld</x-knop>"], ["<x-knop>Bewaar</x-knop>"]]


def test_a_string_that_the_code_uses_as_a_name_is_no_label(open_app):
    files = {
        "resources/js/a.js": "if (screen === 'Favoriet') open('Favoriet')\nconst item = { label: 'Favoriet' }",
        "app/Tabel.php": "<?php TextColumn::make('favoriet');",
        "app/Recht.php": "<?php $user->hasRole('Favoriet'); app_path('Favoriet'); str_contains($a, 'Favoriet');",
    }
    outcome = respond(open_app(files), 'Vervang overal "Favoriet" door "leuk"')
    assert added(outcome) == {"resources/js/a.js": ["const item = { label: 'leuk' }"]}


def test_a_family_of_routes_without_its_exception(open_app):
    routes = "<?php\n" + "".join(
        f"Route::get('u/{n}', 'U@{n}')->name('users.{n}');\n" for n in ("index", "edit", "show")
    )
    outcome = respond(
        open_app({"routes/web.php": routes}), "Zet de middleware auth op alle users-routes behalve users.edit"
    )
    assert ["index" in line or "show" in line for line in added(outcome)["routes/web.php"]] == [True, True]


def test_only_the_changed_files_own_test_follows(open_app):
    files = {f"js/{name}.vue": "<template><a>Speel alles</a></template>" for name in ("Album", "Artist")}
    files |= {f"js/{name}.spec.ts": "click('Speel alles')" for name in ("Album", "Artist")}
    outcome = respond(open_app(files), 'Replace "Speel alles" with "Speel" in js/Artist.vue, and update the test')
    assert list(added(outcome)) == ["js/Artist.spec.ts", "js/Artist.vue"]


def test_a_twig_view_is_renamed_with_its_includes(open_app):
    codebase = open_app({V + "a.twig": "{% include 'delen.oud' with {x: 1} %}", V + "delen/oud.twig": "x"})
    changed = added(respond(codebase, "Hernoem de view delen.oud naar delen.nieuw"))
    assert changed == {V + "a.twig": ["{% include 'delen.nieuw' with {x: 1} %}"], V + "delen/nieuw.twig": []}


def test_laravels_own_locale_goes_before_a_scripts(open_app):
    files = {"lang/fr_FR/auth.php": "<?php return ['remember' => 'Vieux'];", "resources/js/locales/fr.json": "{}"}
    assert list(added(respond(open_app(files), 'Set auth.remember in French to "Neuf"'))) == ["lang/fr_FR/auth.php"]


def test_a_setting_is_told_from_its_namesakes_by_its_group(open_app):
    settings = "<?php return [\n'redis' => ['retry_after' => 90],\n'sqs' => ['retry_after' => 90]];"
    outcome = respond(open_app({"config/queue.php": settings}), "Set retry_after for redis to 300, leave sqs alone")
    assert added(outcome) == {"config/queue.php": ["'redis' => ['retry_after' => 300],"]}


def test_including_takes_the_texts_that_quote_it(open_app):
    codebase = open_app({V + "a.blade.php": "<b>Stuur mail</b>\n<p>Klik op Stuur mail hierboven</p>"})
    outcome = respond(codebase, 'Replace "Stuur mail" with "Verzend", including where the help quotes it')
    assert b"Stuur" not in outcome.changes[0].after


def test_companions_follow_only_as_far_as_asked(open_app):
    codebase = open_app({"docs/gebruik.md": "Klik op Afhandelen.\n", "CHANGELOG.md": "Nieuw: Afhandelen\n"})
    assert "docs/gebruik.md" not in added(respond(codebase, 'Vervang "Afhandelen" door "Klaar"'))
    changed = added(respond(codebase, 'Vervang "Afhandelen" door "Klaar", ook in de documentatie'))
    assert list(changed) == ["docs/gebruik.md", V + "meldingen/index.blade.php"]


def test_a_route_is_renamed_whatever_else_the_request_mentions(app):
    text = "Wil je route meldingen.sluiten omzetten naar meldingen.close? Dat is de naam die wij standaard gebruiken."
    assert "config/app.php" not in added(respond(app, text))


def test_two_named_places_are_never_one_rule(open_app):
    code = "<?php class {}Controller {{ function store() {{ request()->validate(['job' => 'max:99']); }} }}"
    files = {f"app/{name}Controller.php": code.format(name) for name in ("Profile", "Open")}
    outcome = respond(open_app(files), "Limit job to 60 characters, for the profile and for an invitation")
    assert added(outcome).keys() == files.keys()


def test_a_view_in_plain_php(open_app):
    outcome = respond(
        open_app({V + "oud.php": "<?php echo $a ?><b>Taal toevogen</b>"}), 'Vervang "toevogen" door "toevoegen"'
    )
    assert b"<b>Taal toevoegen</b>" in outcome.changes[0].after
    outcome = respond(
        open_app({V + "oud.php": "<b>Welkom hier</b>"}), 'Verplaats "Welkom hier" naar de sleutel auth.hallo'
    )
    assert added(outcome)[V + "oud.php"] == ["<b><?= e(__('auth.hallo')) ?></b>"]


def test_a_view_in_a_locales_folder_is_a_view(open_app):
    path = V + "lang/nl/regels.blade.php"
    assert added(respond(open_app({path: "<b>Huisregels</b>"}), 'Vervang "Huisregels" door "Regels"')) == {
        path: ["<b>Regels</b>"]
    }


def test_a_rename_leaves_an_address_or_id_that_is_spelt_the_same(open_app):
    files = {
        "routes/web.php": "<?php\nRoute::get('over-ons', 'A@b')->name('over-ons');",
        V + "a.blade.php": '<a id="over-ons">',
    }
    outcome = respond(open_app(files), "Hernoem de route over-ons naar site.over")
    assert added(outcome) == {"routes/web.php": ["Route::get('over-ons', 'A@b')->name('site.over');"]}


def test_rules_that_two_fields_share_are_not_changed_for_one(open_app):
    code = """<?php class FarmRequest { function rules() {
        $rules = 'max:40';
        return ['city' => $rules, 'road' => $rules]; } }"""
    outcome = respond(open_app({"app/FarmRequest.php": code}), "The city of a farm may be at most 9 characters")
    assert outcome.notes[0].key == "rule_built"


PIECES = """vervang zet hernoem verplaats haal en niet behalve overal ook door naar op van in plaats_van maximaal
korter_dan
tussen tekens minuten per MB verplicht route view sleutel middleware throttle throttle:3,1 auth Duits alle-routes titel
melding standaard 0 8 1.000 2,5 % → : , . ( ) "Onthoud_Mij" "Versturen" "Nieuw" "" auth.remember meldingen.index home
meldingen.per_pagina /login /meldingen/* DELETE lang/nl/auth.php nieuw.naam __() test knop pagina's"""


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n"]), min_size=1, max_size=14))
def test_any_jumble_of_words_gets_a_reply_and_a_diff_applies(app, words):
    outcome = respond(app, " ".join(word if "." in word else word.replace("_", " ") for word in words))
    assert outcome_text(Voice("nl"), outcome).strip()
    for change in getattr(outcome, "changes", ()):
        assert change.before == app.snapshot.read(change.old_path)
