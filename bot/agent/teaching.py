"""What the operator and the team have taught Smid: instructions, skills and named agents."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import yaml

from bot.agent.hostile import cleaned
from bot.core.notes import Note, RefusedError, note
from bot.operations import WriteFile
from bot.source.snapshot import Snapshot
from config.settings import listed

INSTRUCTIONS_FILE = "AGENTS.md"
SKILLS_FOLDER = ".smid/skills"
_AGENT_FILE = re.compile(r"\.smid/agents/([\w-]+)\.md", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*\n?", re.DOTALL)


@dataclass(frozen=True)
class Document:
    path: str
    name: str
    settings: dict[str, Any]
    text: str

    def names(self, setting: str) -> list[str]:
        value = self.settings.get(setting) or ""
        return listed(" ".join(map(str, value)) if isinstance(value, list) else str(value))


def read_document(path: str, name: str, lines: list[str]) -> Document:
    text = "\n".join(lines) + "\n"
    front = _FRONT_MATTER.match(text)
    try:
        # The base loader builds only strings, lists and mappings.
        settings = yaml.load(front[1][:4000], yaml.BaseLoader) if front else {}
    except yaml.YAMLError as error:
        raise RefusedError(note("options_broken", path=path, cause=" ".join(str(error).split())[:200])) from None
    settings = (
        {str(key).lower().replace("-", "_"): value for key, value in settings.items()}
        if isinstance(settings, dict)
        else {}
    )
    return Document(
        path,
        str(settings.get("name") or name).strip().lower(),
        settings,
        cleaned(text[front.end() if front else 0 :]).strip(),
    )


@dataclass
class Teaching:
    """Read from the default branch, which a pull request cannot change."""

    snapshot: Snapshot
    operator: str = ""
    preferences: list[str] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)  # for the report
    broken: dict[str, Note] = field(default_factory=dict)  # why a skill was passed over, by its path

    def _note(self, name: str) -> None:
        self.loaded += [name] * (name not in self.loaded)

    def instructions(self, paths: Iterable[str]) -> list[tuple[str, str]]:
        """The operator's, the repository's, and those of the folders that hold these files."""
        folders = {"/".join(path.split("/")[:depth]) for path in paths for depth in range(path.count("/") + 1)} | {""}
        files = sorted((path for path in self.snapshot.files if path.lower().endswith("agents.md")), key=len)
        own = [
            path
            for path in files
            if posixpath.basename(path).lower() == "agents.md" and posixpath.dirname(path) in folders
        ]
        found = [
            (f"{INSTRUCTIONS_FILE} (operator)", self.operator),
            *((path, "\n".join(self.snapshot.lines(path))) for path in own),
        ]
        found = [(name, cleaned(text).strip()) for name, text in found if text.strip()]
        for name, _ in found:
            self._note(name)
        return found + (
            [("the asker", cleaned("\n".join(self.preferences), is_comment=True))] if self.preferences else []
        )

    def skills(self) -> dict[str, Document]:
        paths = (path for path in sorted(self.snapshot.files) if path.lower().endswith("/skill.md"))
        skills = []
        for path in paths:
            try:
                skills.append(read_document(path, path.split("/")[-2], self.snapshot.lines(path)))
            except RefusedError as error:  # one broken skill must not stop every change
                self.broken[path] = error.reasons[0]
        return {skill.name: skill for skill in skills}

    def agents(self) -> dict[str, Document]:
        named = (
            found for path in self.snapshot.files if path.startswith(".") and (found := _AGENT_FILE.fullmatch(path))
        )
        return {
            agent.name: agent
            for found in named
            if (agent := read_document(found[0], found[1], self.snapshot.lines(found[0])))
        }

    def load(self, document: Document) -> str:
        self._note(document.path)
        return document.text

    def instructions_file(self) -> str:
        return next(
            (path for path in self.snapshot.files if path.lower() == INSTRUCTIONS_FILE.lower()), INSTRUCTIONS_FILE
        )

    def lesson(self, text: str, skill: str, snapshot: Snapshot) -> WriteFile:
        """The edit that adds a rule to the repository's instructions, or makes a skill of it."""
        if name := "-".join(re.findall(r"[a-z0-9]+", skill.lower())):
            front = yaml.safe_dump(
                {"name": name, "description": text.strip().partition("\n")[0][:150]},
                allow_unicode=True,
                width=200,
                sort_keys=False,
            )
            return WriteFile(f"{SKILLS_FOLDER}/{name}/SKILL.md", f"---\n{front}---\n\n{text.strip()}")
        path = self.instructions_file()
        lines = snapshot.lines(path)
        gap = [""] if lines and lines[-1].strip() and not lines[-1].lstrip().startswith(("-", "*")) else []
        return WriteFile(path, "\n".join([*gap, "- " + " ".join(text.split())]), appends=True)
