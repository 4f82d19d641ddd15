"""Reading "rename this route" and "rename this view"."""

import re
from collections.abc import Iterator

from rapidfuzz import process

from bot.core.notes import note
from bot.edits.operations import Operation, RenameRoute, RenameView
from bot.understanding.pairs import LIKELY, pair_up
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.tokens import Token, has

_NAME = re.compile(r"<?[\w:./-]+/?>?")


def read_renames(request: Request) -> Iterator[list[Operation]]:
    if has(request.tokens, "middleware") and not has(request.tokens, "rename", "naming"):
        return
    names = [token for token in request.unused("name", "quote", "word") if _may_be_a_name(request, token)]
    # A plain word is the new name only where the request gives no better one.
    if sum(token.kind != "word" and bool(re.search("[._]", token.text)) for token in names) > 1:
        names = [token for token in names if token.kind != "word" or _meanings(request, token)]
    pairs = pair_up(request, names, lambda token: bool(_meanings(request, token)))
    texts = sum(" " in token.text or token.text.istitle() for token in request.unused("quote"))
    has_text, has_texts = texts > 0, texts > 1
    for old, new, strength in pairs:
        meanings = _meanings(request, old)
        sentences = request.sentence_of(old) + request.sentence_of(new)
        if has(request.near(new, 2, 0), "fresh") and old.sentence != new.sentence:  # "old: …", "new: …" below a heading
            sentences = request.tokens[: new.at]
        is_announced = (
            has(request.tokens, "route", "view")
            and has(sentences, "change", "should", "instead")
            and not has(sentences, "add")
        )
        is_kind_said = has(request.near(old, 2, 1), "route", "view")
        is_renaming = has(sentences, "rename") or (
            not has_texts and (is_announced or has(sentences, "naming", "arrow"))
        )
        if (
            not is_renaming
            or (request.subjects(new, "key", "config") and not has(sentences, "rename") and not is_kind_said)
            or (strength < LIKELY and not meanings)
        ):
            continue
        if not meanings and not (has(sentences, "route", "view") and (is_kind_said or not has_text)):
            continue
        is_plain = new.kind != "quote" and not re.search(r"\.|[a-z][A-Z]", new.text)
        is_said = has(request.before(new, 1), "name") or has(request.clause_of(new), "rename")
        is_ordered = has(request.sentence_of(old), "change", "rename", "naming", "arrow") or is_kind_said
        is_vague = not is_said and (strength < LIKELY or old.sentence != new.sentence or not is_ordered)
        if (is_plain and is_vague) or (has_text and has(request.tokens, "key", "translation")):
            continue
        request.use(*(token for token in names if token.text in (old.text, new.text)))
        # "A is singular and B is plural. Make that first one C" does not say it of the nearest name.
        rivals = [token for token in names if token.sentence == old.sentence != new.sentence and not token.is_used]
        rivals = [token for token in rivals if not request.is_excluded(token)]
        with request.one_part():
            yield _rename(request, old, new, [one for rival in rivals for one in _meanings(request, rival)] + meanings)


def _rename(request: Request, old: Token, new: Token, meanings: list[tuple[str, str]]) -> list[Operation]:
    if not meanings:
        raise UnclearError(
            note("name_not_found", name=old.text),
            choices=[_choice(request, kind, name, old, new) for kind, name in _near(request, old, new)],
        )
    said = _kind_said(request, old, new)
    if old.kind == "word" and has(request.tokens, "one", "one_of"):
        meanings = [
            ("view", name) for name in request.graph.views.paths if name.rpartition(".")[2] == old.text
        ] or meanings
    choices = [
        _choice(request, kind, name, old, new) for kind, name in [one for one in meanings if one[0] == said] or meanings
    ]
    if len(choices) > 1 or (said and said != meanings[0][0] and len(meanings) == 1):
        raise UnclearError(note("name_ambiguous", name=old.text), choices=choices)
    return choices[0].operations


def _may_be_a_name(request: Request, token: Token) -> bool:
    if not _NAME.fullmatch(token.text) or token.text.startswith("/") or request.is_filler(token):
        return False
    if token.kind == "quote":
        return not token.text.istitle() or bool(_meanings(request, token))
    is_no_phrase = not token.cues or has(request.before(token, 1), "name", "to")
    if token.kind == "name" and (re.search(r"\w[./_]\w", token.text) or (token.text.islower() and is_no_phrase)):
        is_where_it_is_used = request.subjects(token, "file", "class") and not _meanings(request, token)
        return not is_where_it_is_used
    if re.fullmatch(r"[a-z]+[A-Z]\w+", token.text):
        return bool(_meanings(request, token)) or not request.subjects(token)
    is_new = (
        has(request.before(token, 1), "to", "should", "name")
        and token.text[0].islower()
        and all(other.kind == "mark" or other.cues or request.is_filler(other) for other in request.after(token, 1))
        and not has(request.near(token, 2, 0)[:1], "one", "one_of")
        and not (has(request.before(token, 1), "name") and has(request.near(token, 4, 0), "a"))  # "a better name"
    )
    return bool(_meanings(request, token)) or (
        is_new and not token.cues & {"route", "view", "name", "tests", "follows", "rename", "change"}
    )


def _meanings(request: Request, token: Token) -> list[tuple[str, str]]:
    views, found = request.graph.views, []
    for subject in request.subjects(token, "route", "view", "file"):
        if subject.route and subject.name == token.text:
            found.append(("route", subject.name))
        for place in subject.places if not subject.route else ():
            found += [
                ("view", token.text if token.text in names else names[0])
                for names in [views.names.get(place.path)]
                if names
            ]
    exact = [one for one in found if one[1] == token.text]
    return list(dict.fromkeys(exact or found))


def _kind_said(request: Request, token: Token, new: Token) -> str | None:
    for tokens in (
        request.clause_of(new),
        request.near(token, 3, 1),
        request.clause_of(token),
        request.sentence_of(token),
        [t for t in request.tokens if not request.is_excluded(t)],
    ):
        said = [kind for kind in ("route", "view") if has(tokens, kind)]
        if len(said) == 1:
            return said[0]
    return None


def _near(request: Request, token: Token, new: Token) -> list[tuple[str, str]]:
    kinds = [kind for kind in ("route", "view") if _kind_said(request, token, new) in (None, kind)]
    return [
        (kind, name)
        for kind in kinds
        for name, _, _ in process.extract(token.text, request.graph.names_of(kind), score_cutoff=75, limit=3)
    ]


def _choice(request: Request, kind: str, old: str, written: Token, new: Token) -> Choice:
    if kind == "route":
        return Choice(note("option_route", name=old), [old, "route"], [RenameRoute(old, new.text)])
    name = re.sub(r"^.*\bviews/|(\.blade)?\.php$|^<|/?>$", "", new.text).replace("/", ".")
    if name.startswith("x-") and "components." in old:
        name = old.partition("components.")[0] + "components." + name.removeprefix("x-")
    # A shorter name keeps the folders that the request also left out of the old one.
    left_out = old.removesuffix(re.sub(r"^.*\bviews/|(\.blade)?\.php$", "", written.text).replace("/", "."))
    folder, _, last = old.rpartition(".")
    if left_out != old and left_out and not name.startswith(left_out):
        name = left_out + name
    elif "." not in name and folder and name != last:
        name = f"{folder}.{name}"
    return Choice(note("option_view", name=old), [old, "view", request.graph.views.paths[old]], [RenameView(old, name)])
