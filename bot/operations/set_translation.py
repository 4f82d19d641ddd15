"""Setting or adding a translation."""

import re
from collections.abc import Hashable

from bot.core.notes import CannotError, Place, note, start_of
from bot.edits.workspace import Splice, Workspace
from bot.edits.writing import append_item, indentation_at, item_spans, newline_of, quoted
from bot.laravel.graph import Graph
from bot.laravel.translations import split_key
from bot.operations.base import Operation
from bot.source.facts import Entry
from bot.source.literals import encode
from bot.source.selection import is_test


class SetTranslation(Operation, frozen=True):
    """Give a key its text in one locale. The key and the file are added if they are new."""

    key: str
    locale: str
    text: str
    in_json: bool = False  # a new key goes into the locale's JSON file, whatever it looks like

    @property
    def subject(self) -> Hashable:
        return self.key, self.locale

    def apply(self, workspace: Workspace) -> None:
        graph, key, locale = workspace.codebase.graph, self.key, self.locale
        why = note("reason_key", key=key, locale=locale)
        if existing := graph.translations.find(key, locale):
            if existing.entry.is_array:
                raise CannotError(note("key_is_group", key=key))
            path, content = existing.path, workspace.read(existing.path)
            literal = _literal(self.text, existing.path, content, content[existing.entry.start :])
            workspace.splice(existing.path, [Splice(existing.entry.start, existing.entry.end, literal)], why)
        else:
            path, inner = _home(graph, key, locale, self.in_json)
            # `json_encode` writes an empty set of translations as a list.
            if not workspace.exists(path) or workspace.read(path).strip() in (b"", b"[]"):
                workspace.write(path, b"{\n}\n" if path.endswith(".json") else b"<?php\n\nreturn [\n];\n", why)
            entries = workspace.codebase.graph.translations.entries(path)
            workspace.splice(path, _added(workspace.read(path), path, entries, inner, self.text), why)
        mention_users(workspace, key, path)
        workspace.tell(workspace.keys, key)
        workspace.tell(workspace.understood, note("understood_translation", key=key, locale=locale, text=self.text))


def mention_users(workspace: Workspace, key: str, path: str) -> None:
    """Say where the key's text in the lang file at `path` shows."""
    uses = workspace.base.graph.symbols.uses("key", key)
    users = list(dict.fromkeys(Place(use.path) for use in uses if not is_test(use.path)))
    if len(users) > 1:
        workspace.tell(workspace.remarks, note("remark_shared_key", key=key, **start_of(6, places=users)))
    elif users:
        workspace.tell(workspace.reasons[path], note("reason_used_in", place=users[0]))


def _home(graph: Graph, key: str, locale: str, in_json: bool) -> tuple[str, str]:
    """The file that a new key belongs in, which may not exist yet, and the key within that file."""
    translations = graph.translations
    if not re.fullmatch(r"[a-z]{2,3}([_-]\w+)*", locale):
        raise CannotError(note("locale_unknown", locale=locale, locales=list(translations.locales)))
    group, inner = split_key(key)
    source = translations.source_locale
    elsewhere = next(iter(translations.find_anywhere(key)), None)
    if in_json:
        elsewhere, group, inner = None, "", key
    elif elsewhere:
        source, group, inner = elsewhere.locale, translations.group_of[elsewhere.path], elsewhere.entry.key
    elif not inner or " " in key or (not translations.files(source, group) and _prefers_json(graph, source, group)):
        group, inner = "", key
    models = [elsewhere.path] if elsewhere else translations.files(source, group)
    if (models and "/vendor/" not in models[0]) or elsewhere:
        return re.sub(
            rf"(?<=/){re.escape(source)}(?=/|\.json$)(?!.*/{re.escape(source)}[/.])", locale, models[0]
        ), inner
    if "::" in group:
        raise CannotError(note("key_unknown", key=key))
    own = [
        path
        for paths in translations.locales.values()
        for path in paths
        if "::" not in translations.group_of[path] and "/vendor/" not in path
    ]
    folder = re.match(r"(.*?\blang)/", min(own, key=len)) if own else None
    base = folder[1] if folder else graph.application.root + "lang"
    return (f"{base}/{locale}/{group}.php" if group else f"{base}/{locale}.json"), inner


def _prefers_json(graph: Graph, locale: str, group: str) -> bool:
    """The locale has nothing but JSON files, or keeps keys of this group in one."""
    translations, paths = graph.translations, graph.translations.files(locale, "")
    has_only_json = bool(paths) and len(paths) == len(translations.locales[locale])
    return has_only_json or any(key.startswith(group + ".") for path in paths for key in translations.entries(path))


def _literal(text: str, path: str, content: bytes, like: bytes) -> bytes:
    if not path.endswith(".json"):
        return quoted(text, like)
    written = encode(text, "json").decode()
    if content.isascii() and b"\\u" in content:  # the file was written by json_encode, and stays that way
        written = re.sub(
            r"[^\x00-\x7f]",
            lambda found: "".join(f"\\u{unit}" for unit in re.findall("....", found[0].encode("utf-16-be").hex())),
            written,
        )
    return f'"{written}"'.encode()


def _added(content: bytes, path: str, entries: dict[str, Entry], key: str, text: str) -> list[Splice]:
    if "" not in entries:
        raise CannotError(note("file_unreadable", path=path))
    is_json = path.endswith(".json")
    steps = [key] if " " in key else key.split(".")
    depth = max(at for at in range(len(steps)) if (entry := entries.get(".".join(steps[:at]))) and entry.is_array)
    parent, steps = entries[".".join(steps[:depth])], steps[depth:]
    # Laravel reads a key with dots in it only at the top of a file.
    has_flat_keys = is_json and not any(entry.is_array and entry.key for entry in entries.values())
    is_taken = any(
        name == steps[0] or (name.startswith(steps[0] + ".") and steps[0] not in entries) for name in entries
    )
    if depth == 0 and (has_flat_keys or is_taken):
        steps = [key]
    elif len(steps) > 1 and f"{parent.key}.{steps[0]}" in entries:
        raise CannotError(note("key_is_text", key=f"{parent.key}.{steps[0]}"))

    siblings = item_spans(content, parent.start, parent.end, is_json)
    last = content[slice(*siblings[-1])] if siblings else b"'"
    indentation = (
        indentation_at(content, siblings[-1][0]) if siblings else indentation_at(content, parent.start) + b"    "
    )
    step, newline = indentation[len(indentation_at(content, parent.start)) :] or b"    ", newline_of(content)
    item = _literal(text, path, content, last)
    for level, name in reversed(list(enumerate(steps))):
        label = _literal(name, path, content, last)
        # Keep the arrows in one column where the file does.
        column = last.find(b"=>") if b"  =>" in content[parent.start : parent.end] and not level else 0
        item = label + b": " + item if is_json else label.ljust(column - 1) + b" => " + item
        if level:
            opening, closing = (b"{", b"}") if is_json else (b"[", b"]")
            outer = newline + indentation + step * (level - 1)
            item = opening + outer + step + item + (b"" if is_json else b",") + outer + closing
    return append_item(content, parent.start, parent.end, item, is_json)
