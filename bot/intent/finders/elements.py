"""Take away the link, button or line that has this text, or show it only to those who pass a gate."""

import re
from collections.abc import Iterator

from bot.edits.markup import Element, elements_around, is_only_child
from bot.edits.writing import indentation_at
from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate
from bot.intent.descriptions import is_template
from bot.intent.phrases import quoted_texts
from bot.intent.request import Request
from bot.intent.spotting import Wish, candidate_for, content_of, is_owner_of_the_object, wish_of
from bot.intent.words import Token
from bot.spots.chains import Edit, line_span, without_lines

LONGEST_ELEMENT = 14  # lines
_STANDS_ALONE = re.compile(r"^(a|p|li|h\d|small|option)$|link|button|item", re.IGNORECASE)


def candidates(request: Request) -> Iterator[Candidate]:
    texts = quoted_texts(request)
    gate = _gate_named(request) if texts and request.wants("only") else None
    cues = [
        token for token in request.tokens if token.has("only" if gate else "remove") and token not in request.spared
    ]
    if not cues or not (gate or len(texts) == 1) or request.wants("column", "field"):
        return
    text = texts[0]
    if is_owner_of_the_object(request, text.first):
        return
    wish = wish_of(request, "element", cues, {"element: its kind is said": request.wants("button", "link", "menu")})
    wish = Wish(wish.kind, wish.value, wish.tokens.union(text.tokens, [gate] if gate else []), wish.features)
    rows = []
    for path, offset, line in _shown_at(request, text.text):
        content = content_of(request, path)
        element = _whole(content, offset)
        if element and (not gate or path.endswith(".blade.php")):
            edit = _guarded(content, element, gate.text) if gate else without_lines(content, element.start, element.end)
            rows += [(edit, Target(path, line, text.text), 1.0)] if edit else []
    for hit in Aim(request, wish.tokens).best(rows):
        kept = ("aim: behind the best", "aim: in a named place", "aim: another place is named")
        yield candidate_for(
            request, wish, hit._replace(features={name: hit.features[name] for name in kept}), [hit.item]
        )


def _gate_named(request: Request) -> Token | None:
    gates = request.graph.symbols.names("gate")
    return next((token for token in request.tokens if token.text in gates and token.kind != "word"), None)


def _shown_at(request: Request, text: str) -> Iterator[tuple[str, int, int]]:
    """The templates that show just this text, each with an offset and a line."""
    for found in request.codebase.texts.containing(text)[:30]:
        if found.text.value.strip().lower() != text.lower():
            continue
        if is_template(found.path):
            yield found.path, found.text.start, found.text.line
        for use in request.graph.symbols.uses("key", found.key) if found.key else ():
            if is_template(use.path):
                yield use.path, use.ref.start, use.ref.line


def _whole(content: bytes, offset: int) -> Element | None:
    """The link, button or line around an offset, with the wrappers that hold nothing else."""
    around = elements_around(content, offset)
    at = next((at for at, element in enumerate(around[:3]) if _STANDS_ALONE.search(element.name)), None)
    if at is None:
        return None
    element = around[at]
    for parent in around[at + 1 :]:
        if not is_only_child(content, element, parent) or parent.name not in ("li", "p", "div", "form"):
            break
        element = parent
    return element if content.count(b"\n", element.start, element.end) < LONGEST_ELEMENT else None


def _guarded(content: bytes, element: Element, gate: str) -> Edit | None:
    span = line_span(content, element.start, element.end)
    if span is None:
        return None
    indentation = indentation_at(content, element.start).decode()
    lines = "".join(f"    {line}\n" for line in content[slice(*span)].decode(errors="replace").splitlines())
    return Edit(*span, f"{indentation}@can('{gate}')\n{lines}{indentation}@endcan\n")
