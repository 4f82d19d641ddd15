"""The classes, members, tables and columns that a request names."""

import re
from typing import TYPE_CHECKING, NamedTuple

from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH
from bot.intent.words import Token, has
from bot.source.selection import is_test

if TYPE_CHECKING:
    from bot.code.classes import Found, Known, MemberKind

_MEMBER = re.compile(r"\\?(?:([A-Za-z_][\w\\]*)(?:::|@|->|\.))?\$?([A-Za-z_]\w*)")


class NamedMember(NamedTuple):
    token: Token
    kind: MemberKind
    found: Found


class NamedColumn(NamedTuple):
    token: Token
    table: str
    name: str


def looks_like_code(request: Request, token: Token) -> bool:
    is_called = request.text.startswith("(", token.end) and token.kind != "quote"
    return token.is_namelike and (
        token.is_code or is_called or bool(re.search(r"[a-z][A-Z]|\w_\w|::|->|@\w", token.text))
    )


def classes_named(request: Request) -> list[tuple[Token, Known]]:
    defined, found = request.graph.symbols.names("defines"), []
    for token in request.tokens:
        if token.is_namelike and token.text[0] != token.text[0].lower() and token.text.lstrip("\\") in defined:
            named = request.codebase.code_for().classes.named(token.text)
            found += [(token, known) for known in sorted(named, key=lambda known: is_test(known.path))]
    return found


def members_named(request: Request, *tokens: Token) -> list[NamedMember]:
    """Those that these tokens name, or else any token.

    A bare name stands for each member that has it, unless the request also names a class that has one.
    """
    found: list[NamedMember] = []
    for token in tokens or request.tokens:
        written = _MEMBER.fullmatch(token.text.removesuffix("()"))
        is_announced = token.is_content and has(request.around(token, 1), "member")
        if (
            written
            and (looks_like_code(request, token) or is_announced or token.text.startswith("$"))
            and token.text not in request.graph.symbols.names("defines")
        ):
            found += _members(request, token, written[1], written[2])
    return found


def _members(request: Request, token: Token, owner: str | None, name: str) -> list[NamedMember]:
    classes = request.codebase.code_for().classes
    owners = classes.named(owner) if owner else [known for _, known in classes_named(request)]
    kinds: tuple[MemberKind, ...] = ("methods", "constants", "properties")
    for kind in kinds:
        found = [one for known in owners if (one := classes.member(known.name, kind, name)) and one.owner.path]
        if not (found or owner):
            found = classes.declaring(kind, name) or (
                classes.declaring(kind, f"scope{name}") if kind == "methods" else []
            )
        if found := [one for one in found if not one.member.is_documented_only]:
            return [NamedMember(token, kind, one) for one in found]
    return []


def columns_named(request: Request) -> list[NamedColumn]:
    found = []
    for token in request.tokens:
        table, _, name = token.text.rpartition(".")
        if name.isidentifier() and (
            looks_like_code(request, token) or table or has(request.around(token, 1), "column", "field")
        ):
            tables = request.codebase.code_for().schema.tables_with(name)
            meant = (
                [one for one in tables if one == table]
                if table
                else [one for one in tables_named(request) if one in tables] or tables
            )
            found += [NamedColumn(token, one, name) for one in meant]
    return found


def tables_named(request: Request) -> list[str]:
    from bot.code.eloquent import table_of

    model = request.codebase.code_for()
    named = [token.text for token in request.tokens if token.text in model.schema.tables and not token.is_filler]
    named += [table_of(model.classes, known.name) for known in models_named(request)]
    return list(dict.fromkeys(name for name in named if name in model.schema.tables))


def models_named(request: Request) -> list[Known]:
    """The models that the request names: as a class or, failing that, in its own words. The best fit comes first."""
    models = request.codebase.code_for().models
    if named := [known for _, known in classes_named(request) if any(one.name == known.name for one in models)]:
        return named
    said: dict[str, float] = {}
    for token in (token for token in request.tokens if request.describes(token)):
        for term, confidence in (pair for sense in request.senses(token) for pair in sense.items()):
            said[term] = max(said.get(term, 0), confidence)
    scored = []
    for known in models:
        terms = {term for word in re.findall(r"[A-Z][a-z0-9]+|[A-Z]+(?![a-z])", known.label) for term in terms_in(word)}
        if terms and all(said.get(term, 0) >= MATCH for term in terms) and not is_test(known.path):
            scored.append((sum(said[term] for term in terms), known))
    return [known for _, known in sorted(scored, key=lambda pair: -pair[0])]
