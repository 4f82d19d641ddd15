"""Which files are the project's own source, judged by path."""

import re
from functools import lru_cache

_DEPENDENCY = re.compile(r"(^|/)(node_modules|bower_components|\.git|\.yarn|\.venv|venv|__pycache__|third_party|Pods)/")
_VENDOR = re.compile(r"(^|/)vendor/")
# Below these folders `vendor`, `dist` and `coverage` are words of the application's own, or hold published copies.
_OWN_FOLDER = re.compile(r"(^|/)(views|lang|resources/js/[Pp]ages)/")
_GENERATED = re.compile(
    r"(^|/)(dist|\.next|coverage|bootstrap/cache|storage/(framework|logs|debugbar)|public/(.+/)?(build|libs?|hot))/|^build/"
    r"|[.-]min\.\w+$|\.(map|lock|sum|snap|pb\.go)$|[.-]lock\.(json|ya?ml)$|(^|/)(_ide_helper\w*\.php|\.phpstorm\.meta\.php"
    r"|mix-manifest\.json|phpstan-baseline\.neon)$"
)
_NOT_TEXT = re.compile(
    r"\.(png|jpe?g|gif|svg|ico|webp|avif|bmp|psd|ai|pdf|zip|gz|tar|7z|phar|woff2?|ttf|otf|eot|mp[34]|ogg|wav|flac|webm|mov"
    r"|sqlite|db|mo|xlsx?|docx?|exe|dll|so|bin|wasm|csv|tsv|log)$",
    re.IGNORECASE,
)
_SECRET = re.compile(
    r"(^|/)(\.env[\w.~-]*|[\w.-]+\.env|id_(rsa|dsa|ecdsa|ed25519)|auth\.json|\.npmrc|\.netrc|\.htpasswd"
    r"|\.git-credentials|(credentials|secrets?|service-account[\w-]*)\.(json|ya?ml))$|\.(pem|key|p12|pfx|jks|keystore|ppk|p8)$",
    re.IGNORECASE,
)
_SAMPLE = re.compile(r"[._-](example|sample|dist|template)$", re.IGNORECASE)
_TEST = re.compile(
    r"(^|/)([Tt]ests?|__tests__|specs?|cypress|e2e|testdata)/|(Test\.php|_test\.go|\.(test|spec)\.\w+)$|(^|/)test_"
)
_LOCALE = re.compile(
    r"(?:^|/)(?:[Ll]ang|langs|languages|locales?|translations?|i18n)/(?:vendor/[^/]+/)?"
    r"([a-z]{2,3}(?:[_-][A-Za-z0-9]{2,12}){0,2})(?:/.+\.(?:php|json)|\.json)$"
)
_GENERATED_NOTICE = re.compile(rb"@generated|Code generated .{0,80}DO NOT EDIT|webpackBootstrap|webpackChunk|^/\*! ")
_PRIVATE_KEY = re.compile(rb"\s*(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|PuTTY-User-Key-File)")
# The languages that people write to Smid in. Other locales are read only when a request needs them.
EVERYDAY_LANGUAGES = ("en", "nl", "de")


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path)) and not locale_of(path) and not _SAMPLE.search(path)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_generated(path: str) -> bool:
    if own := _OWN_FOLDER.search(path):
        path = path[: own.end()] + path.rpartition("/")[2]
    return bool(_DEPENDENCY.search(path) or _VENDOR.search(path) or _GENERATED.search(path))


def is_ziggy_list(path: str) -> bool:
    """Whether this is Ziggy's generated list of routes, which a rename edits and a search leaves out."""
    return f"/{path}".endswith(("/ziggy.js", "/ziggy.ts"))


def is_source(path: str) -> bool:
    return not (_NOT_TEXT.search(path) or is_generated(path) or is_secret(path))


@lru_cache(maxsize=1 << 17)
def locale_of(path: str) -> str:
    """The locale of a lang file; empty for any other file."""
    found = _LOCALE.search(path)
    return found[1] if found and not path.endswith(".blade.php") and "resources/views/" not in path else ""


def language_of(locale: str) -> str:
    return re.split(r"[_-]", locale)[0].lower()


def looks_handwritten(content: bytes, is_template: bool) -> bool:
    """False for keys and for binary, generated and minified files.

    A template's long line is a drawing, not minified code."""
    if b"\0" in content[:8000] or _PRIVATE_KEY.match(content) or _GENERATED_NOTICE.search(content[:600]):
        return False
    return is_template or len(content) < 20_000 or len(content) / (content.count(b"\n") + 1) < 500
