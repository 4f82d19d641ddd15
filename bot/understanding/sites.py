"""The places that have validation rules, and what each one validates."""

from typing import NamedTuple

from bot.retrieval.words import count_terms, plain_words, stem
from bot.source.facts import Rule
from bot.source.selection import is_test
from bot.understanding.request import Request

MOMENTS = {
    "creating": frozenset(map(stem, ["store", "create", "creation", "new", "add"])),
    "updating": frozenset(map(stem, ["update", "edit"])),
}
PLUMBING = frozenset(
    map(
        stem,
        "request controller api form base rules validate validation action service http app php information".split(),
    )
).union(*MOMENTS.values())


class Site(NamedTuple):
    path: str
    function: str
    rule: Rule

    @property
    def subject(self) -> frozenset[str]:
        """What is validated: the same for StoreBookRequest, UpdateBookRequest and BookApiController."""
        *_, folder, name = f"/{self.path}".split("/")
        return frozenset(set(map(stem, plain_words(name))) - PLUMBING or map(stem, plain_words(folder or name)))

    @property
    def is_counted(self) -> bool:
        """Whether `max` limits its number or its items, and not its length."""
        return any(item.text in ("array", "integer", "int", "numeric") for item in self.rule.items)

    @property
    def is_file(self) -> bool:
        """Whether `max` may limit its size in kilobytes."""
        is_other = any(item.text.startswith(("exists", "string")) for item in self.rule.items)
        return not (is_other or self.is_counted or self.rule.field.endswith("_id"))

    @property
    def is_api(self) -> bool:
        return "api" in plain_words(self.path)

    @property
    def limits(self) -> set[str]:
        return {item.text[4:] for item in self.rule.items if item.text.startswith(("max:", "min:"))}

    def is_for(self, moment: str) -> bool:
        return not MOMENTS[moment].isdisjoint(count_terms(f"{self.path.rpartition('/')[2]} {self.function}"))


Group = list[Site]  # one field of one subject


def all_sites(request: Request) -> list[Site]:
    def build(_: object) -> list[Site]:
        return [
            Site(path, getattr(facts.chunk_at(rule.line), "symbol", ""), rule)
            for path, facts in request.codebase.snapshot.files.items()
            if facts.rules and not is_test(path)
            for rule in facts.rules
        ]

    return request.codebase.part("rule sites", build)
