"""Give this method, property, constant, variable, class, key or column that name."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, note
from bot.edits.migrating import today
from bot.intent.aiming import Aim, Target, own_terms
from bot.intent.candidates import Candidate, Features
from bot.intent.code_names import classes_named, columns_named, looks_like_code, members_named
from bot.intent.request import Request
from bot.intent.spotting import wish_of
from bot.intent.words import Token, has
from bot.operations import Operation, RenameClass, RenameColumn, RenameKey, RenameMember, RenameVariable
from bot.source.selection import is_test

MOST_NAMES = 10
MOST_FILES = 60
_NAMING = ("rename", "name", "arrow", "becomes", "prefer", "saying", "instead", "change", "wish", "therefore")


def candidates(request: Request) -> Iterator[Candidate]:
    names = [token for token in request.tokens if _is_a_name(request, token) and token not in request.spared]
    is_worded = request.wants("rename", "name")
    if not names or not request.wants(*_NAMING) or not (is_worded or len(names) > 1):
        return
    names = names[:MOST_NAMES]
    words = [token for token in request.tokens if is_worded and _is_a_plain_new_name(request, token)]
    for old in names:
        for new in (token for token in (*names, *words) if token.at > old.at and _bare(token) != _bare(old)):
            rows = [(one, target, 1.0) for one, target in _renamings(request, old, new, _bare(new))]
            for hit in Aim(request, {new}).best(rows, most=4):
                repeats = [token for token in request.tokens if _bare(token) in (_bare(old), _bare(new))]
                wish = wish_of(request, "code rename", [new])
                features = {name: hit.features[name] for name in ("aim: behind the best", "aim: spared words")}
                yield Candidate(
                    kind=wish.kind,
                    operations=[hit.item],
                    value=wish.value,
                    slots=frozenset((old, new, wish.value)),
                    features={**features, **_features(request, old, new, names)},
                    label=note("option_member", name=hit.target.label, place=Place(*hit.target[:2], hit.target.line)),
                    question=note("name_ambiguous", name=old.text),
                    names=[hit.target.path],
                    used=frozenset((*repeats, *names, *(token for token in request.tokens if token.has("only")))),
                    cues=("add", "remove", "programming"),
                    terms=hit.terms,
                    is_described=True,
                )


def _bare(token: Token) -> str:
    """The last name in `User::isDemo()`, `$user->isDemo` or `$since`. A dotted key stays whole."""
    return re.split(r"::|->|@", token.text.removesuffix("()"))[-1].lstrip("$")


def _is_a_name(request: Request, token: Token) -> bool:
    is_key = token.kind != "word" and "." in token.text and bool(request.subjects(token, "key", "config"))
    is_dotted = "." in token.text and token.is_namelike and request.wants("key")
    is_code = looks_like_code(request, token) or token.text.startswith("$") or is_key or is_dotted
    return is_code and bool(re.fullmatch(r"[A-Za-z_][\w.-]*", _bare(token)))


def _is_a_plain_new_name(request: Request, token: Token) -> bool:
    is_last = not any(word.is_content for word in request.after(token, 2))
    return token.is_content and token.kind == "word" and is_last and has(request.before(token, 2), "to", "rename")


def _renamings(request: Request, token: Token, new_token: Token, new: str) -> Iterator[tuple[Operation, Target]]:
    old = _bare(token)
    for subject in request.subjects(token, "key", "config")[:1] if "." in old else ():
        whole = new if "." in new else f"{subject.name.rpartition('.')[0]}.{new}"
        place = subject.places[0] if subject.places else Place("")
        yield (
            RenameKey("key" if subject.kind == "key" else "config", subject.name, whole),
            Target(place.path, place.start, old),
        )
    if not new.isidentifier():
        return
    for column in (one for one in columns_named(request) if one.token is token and request.wants("column")):
        yield RenameColumn(column.table, column.name, new, today()), Target(f"/{column.table}", 0, old)
    for _, known in (pair for pair in classes_named(request) if pair[0] is token and new[0].isupper()):
        yield RenameClass(known.path, known.label, new), Target(known.path, known.info.line, old)
    if new[0].isupper() != old[0].isupper() and old.lower() != new.lower():
        return
    is_variable = token.text.startswith("$") and "->" not in token.text
    for _, kind, found in (one for one in members_named(request, token) if one.kind == "properties" or not is_variable):
        if found.member.name.lower() == old.lower() or kind != "methods":
            yield (
                RenameMember(found.owner.path, kind, found.member.name, new),
                Target(found.owner.path, found.member.line, old),
            )
    if is_variable or request.wants("variable"):
        yield from _variables(request, old, new)


def _variables(request: Request, old: str, new: str) -> Iterator[tuple[Operation, Target]]:
    classes = request.codebase.code_for().classes
    aim = Aim(request)
    paths = [path for path in request.codebase.snapshot.files_holding(f"${old}") if path.endswith(".php")]
    paths.sort(key=lambda path: (is_test(path), -aim.share_of(own_terms(path.rpartition("/")[2]))))
    for path in paths[:MOST_FILES]:
        for known in classes.declared_in(path):
            for method in known.info.methods.values():
                if any(node.kind == "variable" and node.name == old for node in classes.code_of(method).walk()):
                    yield RenameVariable(path, method.name, old, new), Target(path, method.line, "", method.name)


def _features(request: Request, old: Token, new: Token, names: list[Token]) -> Features:
    defined = request.graph.symbols.names("defines")
    clause = request.clause_of(new)
    return {
        "code rename: verb": request.wants("rename"),
        "code rename: a name is spoken of": request.wants("name", "member", "variable", "key"),
        "code rename: names share a part": bool(own_terms(_bare(old)) & own_terms(_bare(new))),
        "code rename: written alike": old.text.startswith("$") == new.text.startswith("$")
        and _bare(old).isupper() == _bare(new).isupper(),
        "code rename: new is introduced": has(request.before(new, 3), "to", "rename", "becomes", "name")
        or has(request.after(new, 4), "rename", "prefer", "wish", "saying"),
        "code rename: new exists": bool(members_named(request, new)) or _bare(new) in defined,
        "code rename: new is a place": has(request.before(new, 2), "at", "like") and not has(clause, "rename"),
        "code rename: old is a place": has(request.before(old, 2), "at") and not has(request.before(old, 4), "name"),
        "code rename: a class, beside other names": _bare(old) in defined and len({_bare(one) for one in names}) > 2,
        "code rename: arrow": has(request.between(old, new), "arrow"),
        "code rename: other names between": any(old.at < one.at < new.at and _bare(one) != _bare(old) for one in names),
        "code rename: two variables": old.text.startswith("$") and new.text.startswith("$"),
        "code rename: new is a plain word": new not in names,
        "code rename: one thing takes the place of another": request.wants("instead", "existing")
        and not request.wants("rename", "name"),
    }
