"""Where an application keeps things, learned from composer.json and from what its providers register."""

import json
import posixpath
import re
from collections.abc import Callable
from typing import Any

from bot.laravel.values import GAP, Call, listed, text
from bot.source.snapshot import Snapshot

MANIFESTS = ("composer.json", "module.json")


def normalised(path: Any) -> str:
    return posixpath.normpath("/" + text(path)).lstrip("/")


def _major_version(composer: dict[str, Any], package: str) -> int:
    found = re.search(rf"'{package}': '[^\d']*(\d{{1,3}})", str(composer.get("require")))
    return int(found[1]) if found else 0


class Layout:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.root, self.namespace, self.packages = "", "App\\", set[str]()
        self.other_roots: list[str] = []  # the folders of further applications in the repository
        self.version = 0  # Laravel's, if composer.json tells
        self.view_folders: dict[str, list[str]] = {}  # by namespace; the application's own are under ""
        self.lang_folders: dict[str, str] = {}  # folder to namespace
        self.component_folders: dict[str, list[str]] = {}
        self.component_namespaces: dict[str, str] = {}
        # From a kind (component, livewire or middleware) and a name, to a class or view.
        self.aliases: dict[tuple[str, str], str] = {}
        self.config_files: dict[str, list[str]] = {}
        self.conditions: set[str] = set()  # the application's own `Blade::if` directives
        self._read_manifests()

    def owns(self, path: str) -> bool:
        """False for a file of another application in the same repository."""
        return not any(path.startswith(root) and not self._is_deeper(path, root) for root in self.other_roots)

    def _is_deeper(self, path: str, other_root: str) -> bool:
        return path.startswith(self.root) and len(self.root) > len(other_root)

    def _manifest(self, path: str) -> dict[str, Any]:
        try:
            manifest = json.loads(self._snapshot.read(path) or b"{}")
        except ValueError, RecursionError:
            return {}
        return manifest if isinstance(manifest, dict) else {}

    def _read_manifests(self) -> None:
        paths = sorted(self._snapshot.sources, key=lambda path: (path.count("/"), path))
        self._manifests = {path: self._manifest(path) for path in paths if posixpath.basename(path) in MANIFESTS}
        markers = [path for path in paths if path.endswith(("artisan", "bootstrap/app.php", "routes/web.php"))]
        markers = [
            path for path, manifest in self._manifests.items() if "laravel/framework" in str(manifest.get("require"))
        ] + markers
        if "'providers':" in str(self._manifests.get("composer.json", {}).get("extra")):  # a package
            markers.insert(0, "composer.json")
        self.root = (
            re.sub(r"(composer\.json|artisan|bootstrap/app\.php|routes/web\.php)$", "", markers[0]) if markers else ""
        )
        roots = (path.removesuffix("artisan") for path in paths if posixpath.basename(path) == "artisan")
        self.other_roots = [root for root in roots if root != self.root]
        composer = self._composer = self._manifests.get(self.root + "composer.json", {})
        self.version = _major_version(composer, "laravel/framework")
        self.packages = set(
            re.findall(r"(?<![\w.-])[\w.-]++/[\w.-]+", f"{composer.get('require')} {composer.get('require-dev')}")
        )
        if own := re.search(r"'([\w\\]+)': 'app/?'", str(composer.get("autoload"))):
            self.namespace = own[1].replace("\\\\", "\\")

        own_paths = [path for path in paths if path.startswith(self.root) and path.endswith(".php")]
        folders = (posixpath.dirname(path) for path in own_paths if path.endswith(("/app.php", "/database.php")))
        configs = (folder for folder in folders if folder.lower().endswith("config") and "workbench/" not in folder)
        config = next(configs, self.root + "config")
        for path in own_paths:
            if path.startswith(config + "/"):
                self.config_files[path[len(config) + 1 : -4].replace("/", ".")] = [path]

    def _find_views(self, config: Callable[[str], Any]) -> None:
        configured = [normalised(folder) for folder in listed(config("view.paths")) if GAP not in text(folder)]
        self.view_folders[""] = list(dict.fromkeys([*configured, self.root + "resources/views"]))
        if _major_version(self._composer, "livewire/livewire") >= 4:
            self._add_livewire_namespaces(config("livewire.component_namespaces"))

    def _add_livewire_namespaces(self, namespaces: Any) -> None:
        if not isinstance(namespaces, dict):
            namespaces = {name: f"{self.root}resources/views/{name}" for name in ("layouts", "pages")}
        for name, folder in namespaces.items():
            for folders in (self.view_folders, self.component_folders):
                folders.setdefault(text(name), []).append(normalised(folder))

    def _register(self, facade: str, call: Call) -> None:
        """Note a folder or alias that a provider hands to the framework."""
        first, second = call.argument(0), call.argument(1)
        name = text(second)
        if call.name == "addNamespace":
            first, name = second, text(first)
        folders = [normalised(folder) for folder in listed(first) if GAP not in text(folder)]
        if call.name == "loadTranslationsFrom" or (facade, call.name) == ("Lang", "addNamespace"):
            self.lang_folders |= dict.fromkeys(folders, name)
        elif call.name in ("loadViewsFrom", "addNamespace", "addLocation"):
            self.view_folders.setdefault(name, []).extend(folders)
        elif call.name == "anonymousComponentPath":
            self.component_folders.setdefault(name, []).extend(folders)
        elif call.name == "componentNamespace":
            self.component_namespaces[name] = text(first)
        elif call.name == "mergeConfigFrom":
            self.config_files.setdefault(name, []).extend(folders)
        elif call.name == "aliasMiddleware":
            self.aliases["middleware", text(first)] = name
        elif (facade, call.name) == ("Blade", "if"):
            self.conditions.add(text(first))
        elif call.name == "component" and facade in ("Blade", "Livewire"):
            is_reversed = facade == "Blade" and "\\" not in name
            self.aliases["component" if facade == "Blade" else "livewire", name if is_reversed else text(first)] = (
                text(first) if is_reversed else name
            )
