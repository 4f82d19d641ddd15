"""Names that the framework and well-known packages define. Their code is not in the repository."""

import re
from collections.abc import Set

_AUTH_ROUTES = r"login.*|logout|register.*|password\..*|verification\..*|two-factor\..*|passkey\..*|user-[\w-]+\.update"
_ROUTES = {
    "laravel/fortify": _AUTH_ROUTES,
    "laravel/jetstream": _AUTH_ROUTES
    + r"|(profile|teams|terms|policy|api-tokens|team-[\w-]+|current-[\w-]+|other-browser-sessions)\..*",
    "filament/filament": r"filament\..*",
    "livewire/livewire": r"livewire\..*",
    "laravel/folio": r".*",
    "spatie/laravel-feed": r"feeds\..*",
    "lab404/laravel-impersonate": r"impersonate.*",
}
# laravel/ui's traits, each with its method that shows a form, and that form's view.
AUTH_FORMS = {
    f"Illuminate\\Foundation\\Auth\\{trait}": (method, f"auth.{view}")
    for trait, method, view in (
        ("AuthenticatesUsers", "showLoginForm", "login"),
        ("RegistersUsers", "showRegistrationForm", "register"),
        ("SendsPasswordResetEmails", "showLinkRequestForm", "passwords.email"),
        ("ResetsPasswords", "showResetForm", "passwords.reset"),
        ("ConfirmsPasswords", "showConfirmForm", "passwords.confirm"),
        ("VerifiesEmails", "show", "verify"),
    )
}
_FRAMEWORK_KEY = re.compile(
    r"validation\..*|auth\.(failed|password|throttle)|pagination\.(previous|next)|passwords\.\w+"
)
_BRINGS_COMPONENTS = re.compile(
    r"blade|icon|jetstream|flux|filament|wireui|mary|tallstack|turnstile|honeypot|livewire-"
)


def may_provide(packages: Set[str], kind: str, name: str) -> bool:
    if kind == "key":
        return bool(_FRAMEWORK_KEY.fullmatch(name))
    if kind == "route":
        # Most packages name their routes after themselves.
        stem = re.split(r"[.:]", name)[0].lower()
        is_named_after = any(package.partition("/")[2].removeprefix("laravel-") == stem for package in packages)
        return (
            is_named_after
            or name == "storage.local"
            or any(re.fullmatch(_ROUTES.get(package, ""), name) for package in packages)
        )
    maker = re.split(r"[-.]", name)[0]
    is_named_after = maker != name and any(maker in package.partition("/")[2].split("-") for package in packages)
    return kind in ("component", "livewire") and (is_named_after or any(map(_BRINGS_COMPONENTS.search, packages)))
