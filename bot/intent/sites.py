"""The places that have validation rules, and what each one validates."""

import re
from typing import NamedTuple

from bot.intent.descriptions import route_terms, terms_in
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words, stem
from bot.source.facts import Rule
from bot.source.selection import is_test

MOMENTS = {
    "creating": frozenset(map(stem, ["store", "create", "creation", "new", "add"])),
    "updating": frozenset(map(stem, ["update", "edit"])),
}
_PLUMBING = frozenset(
    map(
        stem,
        """request controller api form base rules validate validation action service http app php information get set
        resource repository schema configure invoke handle save execute component livewire model filament manager
        relation data blade default boot""".split(),
    )
).union(*MOMENTS.values())
# Fortify calls these classes for what people know as registering and as their profile.
_FORTIFY_ACTIONS = {"CreateNewUser.php": "Register", "UpdateUserProfileInformation.php": "Profile"}
_SIGNING_IN = re.compile(r"login|signin|authenticat|session|confirm\w*password", re.IGNORECASE)


class Site(NamedTuple):
    """One field's rules in one method."""

    path: str
    function: str
    rule: Rule

    @property
    def subject(self) -> frozenset[str]:
        """What is validated: the same for StoreBookRequest, UpdateBookRequest and BookApiController."""
        *_, outer, folder, name = f"//{self.path}".split("/")
        name = _FORTIFY_ACTIONS.get(name, name)
        for part in (name, folder, outer):
            if terms := set(map(stem, plain_words(part))) - _PLUMBING - terms_in(self.rule.field):
                return frozenset(terms)
        return frozenset()

    @property
    def purpose(self) -> frozenset[str]:
        """What the method is for, beyond creating and updating."""
        words = plain_words(re.sub(r"^post(?=[A-Z])", "", self.function))
        return frozenset(map(stem, words)) - _PLUMBING - self.subject - terms_in(self.rule.field)

    @property
    def is_api(self) -> bool:
        return "api" in plain_words(self.path)

    @property
    def is_for_signing_in(self) -> bool:
        """There a password is compared, not chosen."""
        name = self.path.rpartition("/")[2] + self.function
        return bool(_SIGNING_IN.search(name)) and "regist" not in name.lower()

    @property
    def is_password_policy(self) -> bool:
        return not self.rule.items

    @property
    def is_in_a_panel(self) -> bool:
        return bool(self.rule.chain_end)

    def is_for(self, moment: str) -> bool:
        return not MOMENTS[moment].isdisjoint(terms_in(self.path.rpartition("/")[2], self.function))


class Field(NamedTuple):
    """One field of one subject, in all the places that validate it."""

    name: str
    sites: list[Site]

    @property
    def own_terms(self) -> list[str]:
        last = self.name.rstrip(".*").rpartition(".")[2]
        return [stem(word) for word in plain_words(last) if word not in ("id", "ids")] or [last.lower()]

    @property
    def subject(self) -> frozenset[str]:
        return self.sites[0].subject | self.sites[0].purpose

    def surroundings(self, codebase: Codebase) -> frozenset[str]:
        """The words of its folders and of the routes that it guards."""
        terms = set(terms_in(self.name, *(f"{site.path} {site.function}" for site in self.sites)))
        for site in self.sites:
            terms |= route_terms(codebase, site.path, is_direct=True)
        return frozenset(terms - _PLUMBING)


def all_fields(codebase: Codebase) -> list[Field]:
    def build(_: object) -> list[Field]:
        grouped: dict[tuple[str, frozenset[str], frozenset[str]], list[Site]] = {}
        for path, facts in codebase.snapshot.files.items():
            for rule in facts.rules if not is_test(path) else ():
                chunk = facts.chunk_at(rule.line)
                site = Site(path, chunk.symbol if chunk else "", rule)
                grouped.setdefault((rule.field, site.subject, site.purpose), []).append(site)
        return [Field(name, sites) for (name, _, _), sites in grouped.items()]

    return codebase.part("fields", build)
