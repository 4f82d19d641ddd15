"""Applications that keep their views somewhere else, or leave them to a package to find."""

import pytest

from bot.core.outcomes import Question
from bot.laravel.graph import Standing
from tests.conftest import respond
from tests.test_edits import V, added

NAMES = [f"pages.p{number}" for number in range(8)]
SHOWS_THEM = {"app/Pages.php": "<?php " + " ".join(f"view('{name}');" for name in NAMES)}


def views_in(folder):
    return {f"{folder}/{name.replace('.', '/')}.blade.php": "x" for name in NAMES}


def standings(codebase, path):
    return {codebase.graph.standing(path, ref) for ref in codebase.snapshot.facts(path).refs if ref.kind != "class"}


@pytest.mark.parametrize("folder", ["app/resources/views", V + "themes/default"])
def test_the_folder_that_holds_the_views_is_found(open_app, folder):
    assert open_app(SHOWS_THEM | views_in(folder)).graph.views.resolve("view", "pages.p3").startswith(folder)


def test_of_two_themes_neither_is_guessed(open_app):
    codebase = open_app(SHOWS_THEM | views_in("themes/light") | views_in("themes/dark"))
    assert codebase.graph.views.resolve("view", "pages.p3") is None


def test_names_are_as_lenient_as_laravel_and_php(open_app):
    routes = "<?php Route::get('x', 'App\\Shop@showall');"
    shop = "<?php namespace App; class Shop { function showAll() { return view('/meldingen/index'); } }"
    codebase = open_app({"routes/web.php": routes, "app/Shop.php": shop})
    assert codebase.graph.handler(codebase.graph.routes[0]).path == "app/Shop.php"
    assert standings(codebase, "app/Shop.php") == {Standing.FOUND}


def test_a_sign_in_form_that_the_framework_shows(open_app):
    controller = """<?php namespace App\\Http\\Controllers\\Auth;
    class LoginController { use \\Illuminate\\Foundation\\Auth\\AuthenticatesUsers; }"""
    codebase = open_app(
        {
            "routes/web.php": "<?php Auth::routes();",
            "app/Http/Controllers/LoginController.php": None,
            "app/Http/Controllers/Auth/LoginController.php": controller,
            V + "auth/login.blade.php": "<b>Versturen</b>",
        }
    )
    assert added(respond(codebase, '"Versturen" -> "Ga" op /login')) == {V + "auth/login.blade.php": ["<b>Ga</b>"]}
    assert isinstance(respond(codebase, "Hernoem de view auth.login naar auth.inloggen"), Question)


def test_livewires_namespaces_and_single_file_components(open_app):
    page = "<x-layouts::app><livewire:counter /> <livewire:pages::post /> @include('pages::home')</x-layouts::app>"
    codebase = open_app(
        {
            "composer.json": '{"require": {"laravel/framework": "^12", "livewire/livewire": "^4.1"}}',
            V + "page.blade.php": page,
            V + "components/⚡counter.blade.php": "x",
            V + "pages/⚡post/post.php": "<?php",
            V + "pages/⚡post/post.blade.php": "x",
            V + "pages/home.blade.php": "x",
        }
    )
    assert standings(codebase, V + "page.blade.php") == {Standing.FOUND}
    assert codebase.graph.views.resolve("livewire", "pages::post").endswith(".blade.php")
    renamed = added(respond(codebase, "Rename the view layouts.app to layouts.main"))
    assert renamed[V + "page.blade.php"] == [page.replace("layouts::app", "layouts::main")]
    renamed = added(respond(codebase, "Rename the view pages.home to pages.start"))
    assert renamed[V + "page.blade.php"] == [page.replace("pages::home", "pages::start")]
