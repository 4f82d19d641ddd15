"""The classes and functions of PHP, Laravel, Livewire and Filament, in the versions that an application uses."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

import msgspec

from bot.php.declarations import ClassInfo, Member

TABLES = Path(__file__).with_name("tables")  # written by benchmarks/framework_tables.py
_PACKAGES = {"laravel": "laravel/framework", "livewire": "livewire/livewire", "filament": "filament/filament"}
USUAL_LARAVEL = 12


class Table(msgspec.Struct, array_like=True):
    classes: dict[str, msgspec.Raw]  # by their names in lower case
    functions: dict[str, Member]
    method_names: str  # all of them, in lower case, between spaces


@cache
def _table(name: str) -> Table:
    return msgspec.msgpack.decode(gzip.decompress((TABLES / f"{name}.msgpack.gz").read_bytes()), type=Table)


@cache
def _class_in(table: str, name: str) -> ClassInfo | None:
    packed = _table(table).classes.get(name)
    return msgspec.msgpack.decode(packed, type=ClassInfo) if packed else None


class Framework:
    def __init__(self, manifest: bytes, lock: bytes) -> None:
        """`manifest` is composer.json, which counts where there is no composer.lock."""
        self._names = ["php"]
        self.is_exact = False  # whether there is a table for the application's own version of Laravel
        for family, package in _PACKAGES.items():
            version = _major_version(package, manifest, lock)
            if (TABLES / f"{family}-{version}.msgpack.gz").exists():
                self._names.append(f"{family}-{version}")
                self.is_exact |= family == "laravel"
            elif family == "laravel":
                known = sorted(int(re.sub(r"\D", "", file.name)) for file in TABLES.glob("laravel-*"))
                self._names.append(f"laravel-{min(max(version or USUAL_LARAVEL, known[0]), known[-1])}")
        listed = re.findall(rb'"aliases":\s*\{([^{}]*)\}', lock + manifest)
        self.package_aliases = {name.decode().lower() for one in listed for name in re.findall(rb'"(\w+)":', one)}
        self.has_lock = bool(lock)

    def find_class(self, name: str) -> ClassInfo | None:
        lower = name.lower()
        return next((found for table in self._names if (found := _class_in(table, lower))), None)

    def find_function(self, name: str) -> Member | None:
        return next((found for table in self._names if (found := _table(table).functions.get(name.lower()))), None)

    def has_method_named(self, name: str) -> bool:
        return any(f" {name.lower()} " in _table(table).method_names for table in self._names)

    def classes_named(self, short_name: str) -> list[str]:
        ending = "\\" + short_name.lower()
        found = (
            self.find_class(name) for table in self._names for name in _table(table).classes if name.endswith(ending)
        )
        return [info.name for info in found if info]


def _major_version(package: str, manifest: bytes, lock: bytes) -> int:
    name = re.escape(json.dumps(package).encode())
    locked = re.search(rb'"name":\s*%s,\s*"version":\s*"v?(\d{1,3})' % name, lock)
    found = locked or re.search(rb'%s:\s*"[^\d"]*(\d{1,3})' % name, manifest)
    return int(found[1]) if found else 0
