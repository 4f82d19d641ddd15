"""Give this route or view that name."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.intent.candidates import Candidate, Features
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.words import Token, has
from bot.operations import Operation, RenameRoute, RenameView

MOST_NAMES = 24
_NAME = re.compile(r"[\w/-]+(?:(?:\.|::)[\w/-]+)*")
_EXTENSION = re.compile(r"(\.blade)?\.php$|\.blade$|\.twig$")
_KINDS = ("route", "view")


def candidates(request: Request) -> Iterator[Candidate]:
    if not (request.wants("rename", "move", "name", "arrow", *_KINDS) or has(request.tokens, "becomes", "saying")):
        return
    names = [token for token in request.tokens if _may_be_a_name(request, token)][:MOST_NAMES]
    for old in names:
        meanings = _meanings(request, old)
        for new in names:
            if new.text == old.text or (new.at < old.at and not has(request.before(old, 3), "instead")):
                continue
            if new.sentence != old.sentence and _is_renamed_itself(request, new):
                continue
            for kind, name in meanings or _unknown(request, old):
                yield _candidate(request, kind, name, old, new, len(meanings))


def _is_renamed_itself(request: Request, name: Token) -> bool:
    following = request.after(name, 2)
    return len(following) == 2 and following[0].has("to") and following[1].kind == "name"


def _may_be_a_name(request: Request, token: Token) -> bool:
    if not (token.is_namelike and _NAME.fullmatch(token.text.lstrip("/"))) or token in request.spared:
        return False
    if token.kind != "word":
        return not token.cues or bool(request.subjects(token)) or has(request.before(token, 1), "to", "name")
    is_introduced = has(request.before(token, 1), "to", "name", "and", "wish") or has(request.after(token, 1), "saying")
    is_plain = token.is_filler or token.has("route", "view", "name", "please", "rename", "becomes", "saying")
    return bool(request.subjects(token)) or (is_introduced and not is_plain)


def _meanings(request: Request, token: Token) -> list[tuple[str, str]]:
    """The named routes and the views that the token stands for."""
    graph, found = request.graph, []
    for subject in request.subjects(token, "route", "view", "file"):
        if subject.route and subject.route.name:
            found.append(("route", subject.route.name))
        elif subject.kind == "view" and graph.views.resolve("view", subject.name):
            found.append(("view", subject.name.replace("/", ".").removesuffix(".blade.php")))
        elif len(subject.places) == 1:
            found += [("view", name) for name in graph.views.names.get(subject.places[0].path, [])[:1]]
    return list(dict.fromkeys(found))


def _unknown(request: Request, token: Token) -> list[tuple[str, str]]:
    """A name that the request calls a route or view, and that the application does not have."""
    kinds = [kind for kind in _KINDS if has(request.before(token, 2), kind)]
    is_renamed = has(request.sentence_of(token), "rename") and not request.subjects(token)
    return [(kinds[0], token.text)] if kinds and is_renamed else []


def _candidate(request: Request, kind: str, name: str, old: Token, new: Token, meanings: int) -> Candidate:
    operation: Operation
    if kind == "route":
        operation = RenameRoute(name, new.text)
    else:
        operation = RenameView(name, view_name(name, old.text, new.text))
    features = _features(request, kind, old, new)
    repeats = [token for token in request.tokens if token.text in (old.text, new.text)]
    return Candidate(
        kind="rename",
        operations=[operation],
        value=new,
        slots=frozenset((old, new)),
        features={**features, "rename: one meaning": meanings == 1},
        label=note(f"option_{kind}", name=name),
        question=note("name_ambiguous", name=old.text),
        names=[kind, name],
        used=frozenset(repeats),
        terms=terms_in(name, new.text),
    )


def view_name(old_name: str, old_text: str, written: str) -> str:
    """The new name of a view, which may be written as a path, as a file name or as a component's tag."""
    name = _EXTENSION.sub("", written).rpartition("views/")[2].replace("/", ".")
    old_written = _EXTENSION.sub("", old_text).rpartition("views/")[2].replace("/", ".")
    if old_text.startswith("x-") or name.startswith("x-"):
        return "components." + name.removeprefix("x-")
    is_file_name = "." not in name and bool(_EXTENSION.search(written))
    if is_file_name:
        return f"{old_name.rpartition('.')[0]}.{name}".lstrip(".")
    return old_name.removesuffix(old_written) + name if old_name.endswith("." + old_written) else name


def _features(request: Request, kind: str, old: Token, new: Token) -> Features:
    other_kind = "view" if kind == "route" else "route"
    gap, clause = request.between(old, new), request.clause_of(new)
    around_old = request.before(old, 4) + request.after(old, 1) + [old]
    leading = [token for token in request.before(new, 3) if not token.has("the", kind)]
    is_listed = _is_the_partner_in_a_list(request, old, new)
    names_between = [
        token for token in gap if token.kind != "word" and _may_be_a_name(request, token) and token.text != old.text
    ]
    return {
        "rename: verb": has(request.sentence_of(new), "rename", "name") or has(request.sentence_of(old), "rename"),
        "rename: no word for it": not has(
            request.tokens, "rename", "name", "move", "arrow", "becomes", "change", "saying"
        ),
        "rename: moved view": kind == "view" and has(clause, "move"),
        "rename: about translating": has(clause, "key", "translation", "hardcoded"),
        "rename: kind is said": has(around_old, kind) or has(clause, kind),
        "rename: other kind is said": has(around_old, other_kind) and not has(around_old, kind),
        "rename: said to be something else": has(request.before(old, 3), "key", "config", "middleware", "field"),
        "rename: new is introduced": has(leading[-2:], "to", "name", "becomes", "saying", "rename", "new")
        or has(request.after(new, 2), "saying", "rename", "instead")
        or is_listed,
        "rename: new is in no order": not has(
            clause, "rename", "change", "move", "wish", "please", "arrow", "becomes", "fresh", "prefer"
        ),
        "rename: same clause": old.clause == new.clause,
        "rename: another name between": bool(names_between)
        and not is_listed
        and not has(clause, "first", "second", "last"),
        "rename: not its partner in the list": not is_listed
        and (has(request.after(old, 1), "and") or has(request.before(old, 1), "and"))
        and has(request.after(new, 1) + request.before(new, 1), "and"),
        "rename: new is a word": new.kind == "word" and not re.search("[a-z][A-Z]", new.text),
        "rename: new is a word, old is dotted": new.kind == "word" and "." in old.text,
        "rename: new is a quoted label": new.kind == "quote" and new.text.istitle() and "." not in new.text,
        "rename: new is something else": bool(request.subjects(new, "file", "class", "config", "env"))
        or new.text.startswith("/"),
        "rename: new exists": bool(request.subjects(new, kind)),
        "rename: old is a place": has(request.before(old, 2), "at")
        and not has(request.before(old, 4), "name", "rename", "old"),
        "rename: old is an address": old.text.startswith("/"),
        "rename: names share a part": bool(terms_in(old.text) & terms_in(new.text)),
    }


def _is_the_partner_in_a_list(request: Request, old: Token, new: Token) -> bool:
    """In `rename a and b to c and d`, a goes with c and b with d."""
    tokens = request.tokens
    if old.clause != new.clause or new.at - old.at != 4:
        return False
    gap = request.between(old, new)
    is_first = gap[0].has("and") and gap[2].has("to") and has(tokens[new.at + 1 : new.at + 2], "and")
    is_second = gap[0].has("to") and gap[2].has("and") and has(request.before(old, 1), "and")
    return is_first or is_second
