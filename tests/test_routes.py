import pytest

from bot.laravel.routes import match_url
from tests.conftest import respond

HEAD = "<?php\nuse Illuminate\\Support\\Facades\\Route;\nuse App\\Http\\Controllers\\{Photo as P, Admin};\n"
C = "App\\Http\\Controllers\\"


def table(codebase):
    return [
        f"{'|'.join(route.methods)} {route.uri} {route.name} {route.action.removeprefix(C)}"
        for route in codebase.graph.routes
        if route.is_resolved
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Route::prefix('a')->name('a.')->group(function () { Route::group(['prefix' => '/b/', "
            "'as' => 'b.'], fn () => Route::get('{c:slug}', [P::class, 'show'])->name('c')); });",
            ["GET a/b/{c} a.b.c Photo@show"],
        ),
        (
            "Route::controller(P::class)->group(function () { Route::post('x', 'store'); });",
            ["POST x None Photo@store"],
        ),
        (
            "Route::namespace('App\\Http\\Controllers')->group(function ($router) { $router->get('x', "
            "['uses' => 'Old@go', 'as' => 'x']); });",
            ["GET x x Old@go"],
        ),
        ("Route::match(['get', 'post'], '/', Admin\\Home::class);", ["GET|POST / None Admin\\Home"]),
        ("Route::any('x', fn () => 1);", ["GET|POST|PUT|PATCH|DELETE|OPTIONS x None Closure"]),
        ("Route::view('x', 'welkom');", ["GET x None Illuminate\\Routing\\ViewController"]),
        (
            "Route::apiResource('photo-albums.categories', P::class)->except('index', "
            "'update')->shallow()->names(['show' => 'toon']);",
            [
                "POST photo-albums/{photo_album}/categories photo-albums.categories.store Photo@store",
                "GET categories/{category} toon Photo@show",
                "DELETE categories/{category} categories.destroy Photo@destroy",
            ],
        ),
        (
            "Route::resourceVerbs(['edit' => 'bewerken']); Route::resource('beheer/fotos', P::class, "
            "['only' => ['edit'], 'parameters' => ['fotos' => 'foto']]);",
            ["GET beheer/fotos/{foto}/bewerken fotos.edit Photo@edit"],
        ),
        ("Route::singleton('profiel', P::class)->only('show');", ["GET profiel profiel.show Photo@show"]),
        (
            "foreach (['a', 'b'] as $n) { Route::get(\"p/$n\", P::class)->name('p.' . $n); }",
            ["GET p/a p.a Photo", "GET p/b p.b Photo"],
        ),
        ("Route::get('x', P::class); Route::get('x', fn () => 1);", ["GET x None Closure"]),
        (
            "Route::prefix(config('app.locale'))->group(function () { require __DIR__.'/meer.php'; });",
            ["GET nl/meer None Closure"],
        ),
        (
            "if (config('app.debug')) { Route::get('debug', P::class); } if (false) { Route::get('nooit', P::class); }",
            ["GET debug None Photo"],
        ),
        ("Route::get(slug_from_database(), P::class); require __FILE__;", []),
        (
            "Auth::routes(['register' => false, 'reset' => false]);",
            [
                "GET login login Auth\\LoginController@showLoginForm",
                "POST login None Auth\\LoginController@login",
                "POST logout logout Auth\\LoginController@logout",
            ],
        ),
    ],
)
def test_route_table(open_app, source, expected):
    assert (
        table(open_app({"routes/web.php": HEAD + source, "routes/meer.php": "<?php Route::get('meer', fn () => 1);"}))
        == expected
    )


def test_an_old_application_in_a_subfolder_with_a_package(open_app):
    provider = "<?php namespace {0}; class {1} extends \\Illuminate\\Support\\ServiceProvider {{ {2} }}"
    old = (
        "protected $namespace = 'Shop\\Web'; function map() { "
        "\\Route::prefix('api')->namespace($this->namespace)->group(base_path('routes/api.php')); }"
    )
    package = (
        "function boot() { $this->loadRoutesFrom(__DIR__.'/routes.php'); "
        "$this->loadViewsFrom(__DIR__.'/views', 'kassa'); }"
    )
    files = {
        "site/composer.json": (
            '{"require": {"laravel/framework": "5.5.*"}, "autoload": {"psr-4": {"Shop\\\\": "app/"}}}'
        ),
        "site/config/app.php": (
            "<?php return ['providers' => [Shop\\RouteServiceProvider::class, Kassa\\KassaServiceProvider::class]];"
        ),
        "site/app/RouteServiceProvider.php": provider.format("Shop", "RouteServiceProvider", old),
        "site/routes/api.php": "<?php Route::get('status', 'Status@show');",
        "site/packages/kassa/KassaServiceProvider.php": provider.format("Kassa", "KassaServiceProvider", package),
        "site/packages/kassa/routes.php": "<?php Route::view('kassa', 'kassa::bon');",
        "site/packages/kassa/views/bon.blade.php": "Bon",
        "site/packages/los/LosServiceProvider.php": provider.format(
            "Los", "LosServiceProvider", "function boot() { \\Route::get('los', 'X@y'); }"
        ),
    }
    codebase = open_app(files, like=None)
    assert table(codebase) == [
        "GET api/status None Shop\\Web\\Status@show",
        "GET kassa None Illuminate\\Routing\\ViewController",
    ]
    assert codebase.graph.handler(codebase.graph.routes[1]).path == "site/packages/kassa/views/bon.blade.php"


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("https://x.example/meldingen/12/edit?a=b#c", "GET /meldingen/{melding}/edit"),
        ("/meldingen/create/", "GET /meldingen/create"),
        ("/meldingen/{id}/sluiten", "POST /meldingen/{melding}/sluiten"),
        ("https://x.example/submap/login", "GET /login"),
        ("https://x.example", "GET /"),
    ],
)
def test_a_pasted_url_finds_its_route(app, url, label):
    assert match_url(app.graph.routes, url)[0].label == label


def test_an_unknown_url_finds_none(app):
    assert match_url(app.graph.routes, "/facturen/12") == []


def test_set_up_code_that_never_ends_is_cut_short(open_app):
    loops = "$a = [1,2,3,4,5,6,7,8,9,10]; " + "foreach ($a as $b) " * 12 + "{ $s = $s . $s; }"
    assert table(open_app({"routes/web.php": f"{HEAD} Route::get('x', P::class); {loops}"})) == ["GET x None Photo"]


@pytest.mark.parametrize(
    "body",
    [
        "function boot() { $this->routes(function () { Route::namespace($this->namespace)->group(WEB); }); }",
        """function map() {
            if (folder()) { $route = Route::prefix(folder()); } else { $route = Route::middleware('web'); }
            $route->namespace($this->namespace)->group(WEB); }""",
    ],
)
def test_a_providers_namespace_counts_once(open_app, body):
    provider = f"""<?php namespace App\\Providers; use Illuminate\\Support\\Facades\\Route;
    class AppServiceProvider extends \\Illuminate\\Foundation\\Support\\Providers\\RouteServiceProvider {{
        protected $namespace = 'App\\Http\\Controllers'; {body.replace("WEB", "base_path('routes/old.php')")} }}"""
    files = {
        "app/Providers/AppServiceProvider.php": provider,
        "routes/old.php": HEAD + "Route::get('x', 'Photo@show');",
    }
    assert "GET x None Photo@show" in table(open_app(files))


ATTRIBUTES = {
    "composer.json": '{"require": {"laravel/framework": "^12", "spatie/laravel-route-attributes": "^1"}}',
    "app/Http/Controllers/Book.php": """<?php namespace App\\Http\\Controllers;
use Spatie\\RouteAttributes\\Attributes\\{Get, Middleware, Post, Prefix, Route};
#[Prefix('books'), Middleware('auth')]
class Book {
    #[Get('{book}', name: 'books.show', middleware: 'signed')]
    function show() {}
    #[Post('/', 'books.store')]
    #[Route(['put', 'patch'], 'all')]
    function store() { return route('books.show'); }
}""",
    "app/Http/Controllers/Shelf.php": """<?php namespace App\\Http\\Controllers;
use Spatie\\RouteAttributes\\Attributes\\Resource;
#[Resource('shelves', only: ['index'])] class Shelf {}""",
}


def test_routes_in_attributes(open_app):
    codebase = open_app(ATTRIBUTES, like=None)
    assert table(codebase) == [
        "GET books/{book} books.show Book@show",
        "POST books books.store Book@store",
        "PUT|PATCH books/all None Book@store",
        "GET shelves shelves.index Shelf@index",
    ]
    assert codebase.graph.routes[0].middleware == ["auth", "signed"]
    switched_off = {
        "config/app.php": "<?php return [];",
        "config/route-attributes.php": "<?php return ['enabled' => false];",
    }
    assert table(open_app(ATTRIBUTES | switched_off, like=None)) == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Rename the route books.show to books.read", "books.show", "books.read"),
        ("Add the verified middleware to books.show", "'signed'", "['signed', 'verified']"),
        ("Add the verified middleware to books.store", "'books.store'", "'books.store', middleware: 'verified'"),
        ("Remove the signed middleware from books.show", ", middleware: 'signed'", ""),
    ],
)
def test_a_route_in_an_attribute_can_be_changed(open_app, text, old, new):
    (change,) = respond(open_app(ATTRIBUTES, like=None), text).changes
    assert change.after.decode() == ATTRIBUTES[change.path].replace(old, new)


def test_an_address_that_is_known_only_at_run_time_is_not_every_address(open_app):
    source = "Route::get(setting('a'), P::class)->name('register'); Route::get(setting('b'), P::class)->name('login');"
    routes = open_app({"routes/web.php": HEAD + source}).graph.routes
    assert [route.name for route in match_url(routes, "/login")] == ["login"]
    assert match_url(routes, "/facturen") == []


SHARED = (
    HEAD
    + """Route::resource('fotos', P::class)->middleware('auth');
Auth::routes();
foreach (['a', 'b'] as $n) { Route::get($n, P::class)->name("p.$n"); }"""
)


def changed_in_shared(open_app, version, text):
    composer = f'{{"require": {{"laravel/framework": "^{version}.0"}}}}'
    return respond(open_app({"routes/web.php": SHARED, "composer.json": composer}), text)


@pytest.mark.parametrize(
    ("version", "text", "calls"),
    [
        (12, "Add verified to fotos.store", "->middleware('auth')->middlewareFor('store', 'verified')"),
        (12, "Remove auth from fotos.show", "->middleware('auth')->withoutMiddlewareFor('show', 'auth')"),
        (8, "Add verified to the fotos resource", "->middleware(['auth', 'verified'])"),
        (8, "Haal auth van alle fotos-routes af", ""),
    ],
)
def test_middleware_on_a_resource(open_app, version, text, calls):
    (change,) = changed_in_shared(open_app, version, text).changes
    assert change.after.decode() == SHARED.replace("->middleware('auth')", calls)


@pytest.mark.parametrize(("version", "route"), [(10, "fotos.store"), (12, "password.email"), (12, "p.a")])
def test_middleware_never_reaches_the_routes_that_are_declared_along_with_it(open_app, version, route):
    assert changed_in_shared(open_app, version, f"Add verified to {route}").notes[0].key == "route_is_shared"


@pytest.mark.parametrize(
    "source",
    [
        "includeRouteFiles(__DIR__.'/parts/');",
        "foreach (File::allFiles(__DIR__.'/parts') as $file) { require $file->getPathname(); }",
    ],
)
def test_route_files_that_are_found_by_walking_a_folder(open_app, source):
    files = {
        "routes/web.php": f"<?php Route::prefix('p')->group(function () {{ {source} loadSomething(__DIR__); }});",
        "routes/parts/a.php": "<?php Route::get('a', 'A@b');",
        "routes/parts/more/b.php": "<?php Route::get('b', 'A@b');",
        "routes/unused.php": "<?php Route::get('c', 'A@b');",
        "app/helpers.php": """<?php function includeRouteFiles($folder) {
            foreach (new RecursiveDirectoryIterator($folder) as $file) { require $file; } }""",
    }
    assert table(open_app(files)) == ["GET p/a None A@b", "GET p/b None A@b"]
