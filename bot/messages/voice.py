"""Notes as sentences, in one language and with links into one commit."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple
from urllib.parse import quote

from bot.core.language import LANGUAGES, Language
from bot.core.notes import Note, Place
from bot.messages.markdown import code, fence, inert
from bot.messages.prose import sanitised


@cache
def sentences() -> dict[str, list[str]]:
    """Each sentence in Dutch, English and German."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {key: texts for file in files for key, texts in tomllib.loads(file.read_text(encoding="utf-8")).items()}


class Voice(NamedTuple):
    language: Language
    commit_url: str = ""  # with none, as on the command line, a place is written as path:line
    bot: str = "smid"
    quotes_code: bool = True  # False where some readers may not see the code

    def __call__(self, key: str, /, **values: Any) -> str:
        """A value is shown as code. `{value:plain}` is for Smid's own Markdown, and for names that Gitea has vetted."""
        return self._fill(key, values, as_title=False)

    def say(self, note: Note) -> str:
        return self(note.key, **note.values)

    def title(self, note: Note) -> str:
        return inert(self._fill(note.key, note.values, as_title=True)).removesuffix(".")

    def bullets(self, notes: Iterable[Note]) -> str:
        return "\n".join("- " + self.say(note).replace("\n", "\n  ") for note in notes)

    def _fill(self, key: str, values: dict[str, Any], as_title: bool) -> str:
        text = ""
        for literal, name, style, _ in Formatter().parse(sentences()[key][LANGUAGES.index(self.language)]):
            value = self.bot if name == "bot" else values[name] if name else None
            text += literal + (
                ""
                if not name
                else (value if style else f'"{value}"')
                if as_title and isinstance(value, str)
                else self._show(name, value, style or "")
            )
        return text

    def _show(self, name: str, value: Any, style: str) -> str:
        if name == "more":
            return self("and_more", count=value) if value else ""
        if isinstance(value, Note):
            return self.say(value)
        if isinstance(value, Place):
            return self.link(value)
        if isinstance(value, tuple):
            return self.link(value[1], value[0])
        if isinstance(value, list):
            shown = [self._show("", item, "plain" if style == "plain" else "") for item in value]
            return "".join(f"\n- {item}" for item in shown) if style == "list" else ", ".join(shown)
        if style == "commit":
            address = self.commit_url.rpartition("/src/commit/")[0]
            return f"[{code(value[:10])}]({address}/commit/{value})" if address else code(value[:10])
        if style == "prose":
            return sanitised(value, self.quotes_code)
        if style in ("block", "source") and not self.quotes_code:
            return " […] " if style == "block" else "[…]"
        if style == "block":
            return f"\n\n{fence(value)}\n\n"
        return (
            code(value[:300] + "…" * (len(value) > 300))
            if isinstance(value, str) and style != "plain" and name != "bot"
            else str(value)
        )

    def url(self, place: Place) -> str:
        lines = f"#L{place.start}" + f"-L{place.end}" * (place.end > place.start) if place.start else ""
        is_rendered = place.start and place.path.lower().endswith(".md")
        return f"{self.commit_url}/{quote(place.path)}{'?display=source' if is_rendered else ''}{lines}"

    def link(self, place: Place, label: str = "") -> str:
        written = place.path + (f":{place.start}" + f"-{place.end}" * (place.end > place.start) if place.start else "")
        if not self.commit_url:
            return f"{code(label)} ({code(written)})" if label else code(written)
        return f"[{code(label or written)}]({self.url(place)})"
