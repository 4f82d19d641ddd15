"""Give this Filament column or field that option, or take it away."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate
from bot.intent.request import Request
from bot.intent.spotting import candidate_for, content_of, is_owner_of_the_object, wish_of
from bot.intent.words import Token, has
from bot.spots.chains import Edit, instead_of, with_call, without, without_lines
from bot.spots.index import all_chains
from bot.spots.shapes import Chain

_HIDDEN = "toggleable(isToggledHiddenByDefault: true)"
_BY_THE_USER = ("sortable", "clicking", "may", "asking", "column")
_ONE_WAY = ("newest", "oldest", "alphabetical", "ascending", "descending", "reversed")


class Option(NamedTuple):
    name: str
    component: str  # a pattern for the classes that take it
    cues: tuple[str, ...]  # one of these asks for it
    edit: Callable[[bytes, Chain], Edit | None]  # None where the component has it already
    needs: tuple[str, ...] = ()  # one of these must be said too
    never_with: tuple[str, ...] = ()


def _adding(call: str, *alike: str) -> Callable[[bytes, Chain], Edit | None]:
    def edit(content: bytes, chain: Chain) -> Edit | None:
        present = chain.link(call.partition("(")[0], *alike)
        if present is None:
            return with_call(content, chain, call)
        return instead_of(present, call) if present.arguments == ["false"] else None

    return edit


def _dropping(name: str) -> Callable[[bytes, Chain], Edit | None]:
    return lambda _, chain: without(link) if (link := chain.link(name)) else None


def _shown(_: bytes, chain: Chain) -> Edit | None:
    if hiding := chain.link("toggledHiddenByDefault"):
        return without(hiding)
    toggle = chain.link("toggleable")
    return instead_of(toggle, "toggleable()") if toggle and re.search("Default: true", str(toggle.arguments)) else None


def _hidden(content: bytes, chain: Chain) -> Edit | None:
    toggle = chain.link("toggleable")
    if _shown(content, chain):
        return None
    return instead_of(toggle, _HIDDEN) if toggle else with_call(content, chain, _HIDDEN)


def _ticked(content: bytes, chain: Chain) -> Edit | None:
    return None if chain.link("default") else with_call(content, chain, "default(true)")


def _in_euros(content: bytes, chain: Chain) -> Edit | None:
    present = chain.link("money", "numeric")
    return instead_of(present, "money('EUR')") if present else with_call(content, chain, "money('EUR')")


def _removed(content: bytes, chain: Chain) -> Edit | None:
    return without_lines(content, chain.start, chain.end) if chain.is_listed else None


OPTIONS = (
    Option(
        "searchable", "Column$|^Select$", ("searching",), _adding("searchable()"), never_with=("anymore", *_ONE_WAY)
    ),
    Option("not searchable", "Column$", ("searching",), _dropping("searchable"), needs=("anymore",)),
    Option("sortable", "Column$", ("sorting", "sortable"), _adding("sortable()"), _BY_THE_USER, _ONE_WAY),
    Option("copyable", "^Text(Column|Entry)$", ("copying",), _adding("copyable()")),
    Option("wrapped", "^TextColumn$", ("wrapping",), _adding("wrap()"), needs=("column", "list")),
    Option("shown", "Column$", ("visible", "ticking"), _shown),
    Option("hidden", "Column$", ("hiding",), _hidden, needs=("config", "ticking", "menu")),
    Option("in euros", "^Text(Column|Entry)$", ("euro",), _in_euros, needs=("visible", "column", "list")),
    Option("ticked", "^(Checkbox|Toggle)$", ("true", "ticking"), _ticked, needs=("config", "beforehand")),
    Option("read-only", "Input$|^Textarea$", ("read_only",), _adding("readOnly()", "disabled")),
    Option("focused", "Input$|^Textarea$", ("focus",), _adding("autofocus()")),
    Option("column removed", "Column$", ("remove",), _removed, needs=("column", "list"), never_with=("hiding",)),
    Option(
        "removed", "(Filter|Action|Entry)$", ("remove",), _removed, needs=("button", "filtering"), never_with=("also",)
    ),
)


def candidates(request: Request) -> Iterator[Candidate]:
    components = [] if not _asked(request) else all_chains(request.codebase, "component")
    for option, cues in _asked(request) if components else ():
        things = (token for token in request.tokens if token.has("column", "button", "filtering"))
        if option.edit is _removed and any(is_owner_of_the_object(request, token) for token in things):
            continue
        about_defaults = {token for token in request.tokens if token.has("config") and len(request.senses(token)) == 1}
        wish, aim = (
            wish_of(request, "component", cues),
            Aim(request, {*cues, *about_defaults, *_of_other_options(request, cues)}),
        )
        rows = [
            (chain, Target(path, chain.line, _names_of(chain), "", chain.head), 0.0)
            for path, chain in components
            if re.search(option.component, chain.head)
        ]
        for hit in aim.best(rows):
            own, edit = hit.item, option.edit(content_of(request, hit.target.path), hit.item)
            naming = [token for token in request.tokens if Aim.names(request, token, hit.target.name)]
            features = {
                f"component: {option.name}": True,
                "component: its name is not said": hit.features["aim: name"] < 0.3,
                "component: named in the sentence": any(token.sentence == wish.value.sentence for token in naming),
                "component: named beside its kind": any(
                    has([token, *request.around(token, 2)], "column", "field", "checkbox", "button") for token in naming
                ),
                "component: of a relation": "." in own.name,
            }
            if edit:
                yield candidate_for(request, wish, hit, [edit], features)


def _of_other_options(request: Request, cues: list[Token]) -> list[Token]:
    """In `make A searchable and B copyable`, the words on the other side of the "and"."""
    own = cues[-1]
    for other in (tokens[-1] for _, tokens in _asked(request) if tokens[-1].sentence == own.sentence):
        between = request.between(own, other)
        joins = [token for token in between if token.has("and")]
        if joins and any(token.is_content for token in between):
            return [token for token in request.sentence_of(own) if (token.at > joins[0].at) == (other.at > joins[0].at)]
    return []


def _asked(request: Request) -> list[tuple[Option, list[Token]]]:
    heights = [amount for amount in request.amounts if has(request.after(amount.token, 1), "lines")]
    return [
        (Option("rows", "^Textarea$", (), _adding(f"rows({amount.value:.0f})")), [amount.token])
        for amount in heights[-1:]
        if request.wants("tall")
    ] + [
        (option, [token for token in request.tokens if token.has(*option.cues) and token not in request.spared])
        for option in OPTIONS
        if request.wants(*option.cues)
        and (not option.needs or request.wants(*option.needs))
        and not request.wants(*option.never_with)
    ]


def _names_of(chain: Chain) -> str:
    """Its label where that is written out, since people see that; else its name."""
    label = chain.link("label")
    written = (
        re.fullmatch(r"""(?:__\()?['"]([^.]*)['"]\)?""", label.arguments[0]) if label and label.arguments else None
    )
    name = chain.name or chain.head.removesuffix("Action")
    return f"{name} {written[1]}" if written and written[1].lower() != name else name
