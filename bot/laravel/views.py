"""From the name of a view, component, Livewire component or Inertia page to its file, and back."""

import posixpath
import re
from collections import Counter
from functools import cached_property

import inflection

from bot.laravel.application import Application
from bot.laravel.packages import AUTH_FORMS
from bot.laravel.symbols import Symbols, canonical

_VIEW_FILE = re.compile(r"(\.blade)?\.php$|\.twig$")
_SCRIPT_FILE = re.compile(r"(/index)?\.(vue|[jt]sx?|svelte|mjs)$")
_PAGE = re.compile(r"(?:^|/)[Pp]ages/(.+)\.(?:vue|[jt]sx?|svelte)$")
_LEAST_EVIDENCE = 8  # in views


def _studly(name: str) -> str:
    return "\\".join(inflection.camelize(part.replace("-", "_")) for part in name.split(".") if part)


class Views:
    def __init__(self, symbols: Symbols, application: Application) -> None:
        self._symbols, self._application, self._files = symbols, application, symbols.snapshot.files

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each view's file, by name."""
        found: dict[str, str] = {}
        for namespace, folders in self._application.view_folders.items():
            for folder in folders:
                for name, path in self._below(folder).items():
                    published = re.fullmatch(r"vendor\.([^.]+)\.(.+)", name) if not namespace else None
                    found.setdefault(f"{namespace}::{name}" if namespace else name, path)
                    if published:
                        found[f"{published[1]}::{published[2]}"] = path
        return self._in_undeclared_folder(found) | found

    def _in_undeclared_folder(self, known: dict[str, str]) -> dict[str, str]:
        """A theme, or a `resources` folder that was moved, holds most of the views that are found nowhere else."""
        lacking = {name for name in self._symbols.names("view") if name not in known and "::" not in name}
        least = _LEAST_EVIDENCE if known else 1
        if len(lacking) < least:
            return {}
        votes: Counter[str] = Counter()
        for path in (path for path in self._files if path.endswith(".blade.php")):
            steps = path.removesuffix(".blade.php").split("/")
            votes.update("/".join(steps[:at]) for at in range(1, len(steps)) if ".".join(steps[at:]) in lacking)
        (folder, best), (_, second), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
        return self._below(folder) if best >= max(least, len(lacking) / 2, 2 * second) else {}

    def _below(self, folder: str) -> dict[str, str]:
        inside = [path for path in self._files if path.startswith(folder + "/") and path.endswith((".php", ".twig"))]
        inside.sort(key=lambda path: path.endswith(".blade.php"))  # `a.blade.php` goes before `a.php`
        return {canonical("view", _VIEW_FILE.sub("", path[len(folder) + 1 :])): path for path in inside}

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """Each view file's names, by path."""
        found: dict[str, list[str]] = {}
        for name, path in self.paths.items():
            found.setdefault(path, []).append(name)
        return found

    @cached_property
    def pages(self) -> dict[str, str]:
        return {found[1]: path for path in self._files if "ages/" in path and (found := _PAGE.search(path))}

    @cached_property
    def _scripts(self) -> dict[str, list[tuple[str, str]]]:
        """By name, each script's path as an import writes it, and in full."""
        found: dict[str, list[tuple[str, str]]] = {}
        for path in filter(_SCRIPT_FILE.search, self._files):
            bare = _SCRIPT_FILE.sub("", path)
            found.setdefault(canonical("import", bare), []).append((bare, path))
        return found

    @cached_property
    def _component_files(self) -> dict[str, str]:
        folders = (
            (prefix, folder) for prefix, listed in self._application.component_folders.items() for folder in listed
        )
        return {
            f"{prefix}::{name}".removeprefix("::"): path
            for prefix, folder in folders
            for name, path in self._below(folder).items()
        }

    def resolve(self, kind: str, name: str) -> str | None:
        if kind == "view":
            return self.paths.get(canonical(kind, name))
        if kind == "inertia":
            return self.pages.get(name) or self.pages.get(name.replace(".", "/"))
        prefix, separator, bare = name.rpartition("::")
        own, last = self._application.namespace, bare.rpartition(".")[2]
        if kind == "component":
            namespaces = [
                self._application.component_namespaces.get(prefix, "" if prefix else own + "View\\Components")
            ]
            folder = "components."
        else:
            configured = self._application.config("livewire.class_namespace")
            namespaces = [configured if isinstance(configured, str) else "", own + "Livewire", own + "Http\\Livewire"]
            folder = "livewire."
        alias = self._application.aliases.get((kind, name), name)
        spellings = (bare, f"{bare}.index", f"{bare}.{last}")
        for class_name in (
            alias,
            *(f"{namespace}\\{_studly(spelling)}" for namespace in namespaces for spelling in spellings),
        ):
            if found := self._symbols.find_class(class_name):
                return found[0]
        files = (
            self.paths.get(f"{prefix}{separator}{folder}{spelling}")
            or self._component_files.get(f"{prefix}{separator}{spelling}")
            or (self.paths.get(f"components.{spelling}") if not prefix else None)
            for spelling in spellings
        )
        return next(filter(None, files), self.paths.get(alias) if alias != name else None)

    def imported(self, importer: str, specifier: str) -> str | None:
        wanted = _SCRIPT_FILE.sub("", specifier)
        candidates = self._scripts.get(canonical("import", wanted), [])
        if wanted.startswith("."):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), wanted))
            return next((path for bare, path in candidates if bare == target), None)
        # An alias such as `@/`: the bundler's settings are code, so it counts when exactly one file ends that way.
        tail = re.sub(r"^[@~#]\w*/", "/", wanted)
        matching = [path for bare, path in candidates if tail != wanted and bare.endswith(tail)]
        shortest = [path for path in matching if path.count("/") == min(other.count("/") for other in matching)]
        return shortest[0] if len(shortest) == 1 else None

    def implicit_view(self, path: str) -> str | None:
        """The view that a Livewire class or a sign-in controller shows when it names none."""
        for defined in self._symbols.snapshot.facts(path).classes:
            for method, view in (AUTH_FORMS[base] for base in defined.bases if base in AUTH_FORMS):
                return None if self._symbols.method(defined.name, method) else self.paths.get(view)
        found = re.search(r"/Livewire/(.+)\.php$", path)
        return (
            self.paths.get("livewire." + inflection.dasherize(inflection.underscore(found[1])).replace("/", "."))
            if found
            else None
        )
