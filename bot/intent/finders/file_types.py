"""Let this upload also take that type of file."""

import mimetypes
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate
from bot.intent.request import Request
from bot.intent.sites import Field, all_fields
from bot.intent.spotting import Wish, candidate_for, wish_of
from bot.intent.words import Token, has
from bot.operations import Operation, SetRule
from bot.spots.chains import Edit
from bot.spots.index import all_chains

_PASSES_AS_AN_IMAGE = ("jpg", "jpeg", "png", "gif", "webp")  # by the rule `image`
_EXTENSIONS = "jpg jpeg png gif webp avif svg heic pdf csv txt docx xlsx odt zip mp3 mp4 mov webm".split()


def candidates(request: Request) -> Iterator[Candidate]:
    named = {token: name for token in request.tokens if (name := token.text.lower().strip(".'s")) in _EXTENSIONS}
    if not named or not request.wants("allow", "also", "add", "both") or request.wants("remove", "anymore", "instead"):
        return
    wish, aim = wish_of(request, "file type", named), Aim(request, set(named))
    yield from _in_rules(request, wish, aim, named)
    yield from _in_panels(request, wish, aim, named)


def _lacking(named: dict[Token, str], present: str) -> list[str]:
    return [name for name in dict.fromkeys(named.values()) if name.replace("jpg", "jp") not in present.lower()]


def _in_rules(request: Request, wish: Wish, aim: Aim, named: dict[Token, str]) -> Iterator[Candidate]:
    rows = [
        (field, Target(site.path, site.rule.line, field.name, site.function), 0.0)
        for field in all_fields(request.codebase)
        for site in field.sites[:1]
        if site.rule.has("mimes")
    ]
    for hit in aim.best(rows):
        operations = _operations(hit.item, named)
        places = [Place(site.path, site.rule.line, site.rule.line) for site in hit.item.sites]
        if operations:
            yield Candidate(
                kind=wish.kind,
                operations=operations,
                value=wish.value,
                slots=wish.tokens,
                features={**hit.features, "file type: one that is there is said": _is_stated(request, named)},
                label=note("option_field", field=hit.item.name, places=places[:4]),
                question=note("field_ambiguous"),
                names=[hit.item.name, hit.target.path],
                cues=("add",),
                terms=hit.terms,
                is_described=True,
            )


def _is_stated(request: Request, named: dict[Token, str]) -> bool:
    return len(set(named.values())) > 1 or has(request.tokens, "reject")


def _operations(field: Field, named: dict[Token, str]) -> list[Operation]:
    return [
        SetRule(field.name, ",".join([item.text, *new]), site.path, site.function)
        for site in field.sites
        if (item := site.rule.item("mimes")) and len(new := _lacking(named, item.text)) == 1
        if not site.rule.has("image") or new[0] in _PASSES_AS_AN_IMAGE
    ]


def _in_panels(request: Request, wish: Wish, aim: Aim, named: dict[Token, str]) -> Iterator[Candidate]:
    rows = [
        (link, Target(path, chain.line, chain.name), 0.0)
        for path, chain in all_chains(request.codebase, "component")
        if (link := chain.link("acceptedFileTypes")) and "".join(link.arguments).endswith("']")
    ]
    for hit in aim.best(rows):
        new = _lacking(named, hit.item.arguments[0])
        if len(new) == 1 and (media_type := mimetypes.guess_file_type(f"a.{new[0]}")[0]):
            end = hit.item.end - len("])")
            features = {"file type: one that is there is said": _is_stated(request, named)}
            yield candidate_for(request, wish, hit, [Edit(end, end, f", '{media_type}'")], features)
