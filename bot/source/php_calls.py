"""Which of Laravel's functions, methods and Blade directives take the name of what."""

import re
from typing import NamedTuple


class Takes(NamedTuple):
    kind: str
    position: int = 0
    optional: bool = False
    receiver: re.Pattern[str] | None = None  # what the method must be called on


def _all(names: str, *takes: Takes) -> dict[str, tuple[Takes, ...]]:
    return dict.fromkeys(names.split(), takes)


_VIEW, _KEY, _ROUTE, _GATE = Takes("view"), Takes("key"), Takes("route"), Takes("gate", optional=True)
_MAYBE_VIEW, _MAYBE_KEY = Takes("view", optional=True), Takes("key", optional=True)
_CONFIG, _URL = Takes("config", optional=True), Takes("url", optional=True)
_VIEW_FACTORY = re.compile(r"view\w*(\(\))?$|factory$|['\"]view['\"][\])]$", re.IGNORECASE)
_REDIRECTOR = re.compile(r"(redirect\w*|url\w*)(\(\))?$", re.IGNORECASE)

FUNCTIONS = {
    **_all("view", _VIEW),
    **_all("__ trans trans_choice", _KEY),
    **_all("route to_route", _ROUTE),
    **_all("config", _CONFIG),
    **_all("env", Takes("env", optional=True)),
    **_all("inertia", Takes("inertia")),
    **_all("url redirect get post put patch delete getJson postJson", _URL),
}

DIRECTIVES = {
    **_all("extends include component", _VIEW),
    **_all("includeIf includeFirst extendsFirst componentFirst", _MAYBE_VIEW),
    **_all("includeWhen includeUnless", Takes("view", 1)),
    **_all("each", _VIEW, Takes("view", 3, optional=True)),
    **_all("lang choice", _KEY),
    **_all("livewire", Takes("livewire")),
    **_all("can cannot canany elsecan", _GATE),
}

STATIC_METHODS = {
    **_all("View::make Response::view Mail::send Mail::queue", _VIEW),
    **_all("View::exists View::first View::composer View::creator PDF::loadView Pdf::loadView Pdf::view", _MAYBE_VIEW),
    **_all("Route::view", Takes("view", 1)),
    **_all("Route::inertia", Takes("inertia", 1)),
    **_all("Inertia::render", Takes("inertia")),
    **_all("Livewire::test Volt::test", Takes("livewire", optional=True)),
    **_all("Volt::route Route::livewire", Takes("livewire", 1)),
    **_all("Blade::component Blade::include Blade::aliasComponent Blade::aliasInclude", _MAYBE_VIEW),
    **_all("Paginator::defaultView Paginator::defaultSimpleView", _MAYBE_VIEW),
    **_all("Lang::get Lang::choice", _KEY),
    **_all("Lang::has", _MAYBE_KEY),
    **_all("URL::route URL::signedRoute URL::temporarySignedRoute Redirect::route Redirect::signedRoute", _ROUTE),
    **_all("Route::is Route::has Route::currentRouteNamed Request::routeIs", Takes("route", -1, optional=True)),
    **_all("Config::get Config::set Config::has Config::string Config::integer Config::boolean Config::array", _CONFIG),
    **_all("Gate::allows Gate::denies Gate::authorize Gate::check Gate::any Gate::inspect", _GATE),
    **_all("Gate::define", Takes("gate_definition", optional=True)),
    **_all("Schema::create Schema::table Schema::drop Schema::dropIfExists DB::table", Takes("table", optional=True)),
}

METHODS = {
    **_all("view assertViewIs", _VIEW),
    **_all("markdown text layout extends links loadView render", _MAYBE_VIEW),
    **_all("make", Takes("view", receiver=_VIEW_FACTORY)),
    **_all("exists first composer creator", Takes("view", optional=True, receiver=_VIEW_FACTORY)),
    **_all("route signedRoute temporarySignedRoute", Takes("route", receiver=_REDIRECTOR)),
    **_all("redirectToRoute redirectRoute assertRedirectToRoute assertRedirectToSignedRoute fromRoute", _ROUTE),
    **_all("assertRouteIs visitRoute", _ROUTE),
    **_all("routeIs named", Takes("route", -1, optional=True)),
    **_all("component", Takes("inertia", optional=True)),
    **_all("authorize can cannot cant", _GATE),
    **_all("middleware", Takes("middleware", -1, optional=True)),
    **_all("trans choice", _MAYBE_KEY),
    **_all("get post put patch delete getJson postJson putJson patchJson deleteJson visit", _URL),
}

# `new Content(view: ...)` in a mailable, and Livewire's `#[Layout(...)]`.
CONSTRUCTORS = {"Content": ("view", "markdown", "html", "text"), "Layout": ("name",)}
VIEW_PROPERTIES = ("$view", "$rootView", "$markdown", "$layout", "$viewName", "$template")
DEBUG_CALLS = ("dd", "dump", "var_dump", "ray", "ddd")
