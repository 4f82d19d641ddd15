"""Reading "this field may be at most so long" and other changes to validation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.notes import Place, note
from bot.edits.operations import Operation, SetRule
from bot.edits.rules import item_named
from bot.laravel.pages import shown_by
from bot.retrieval.words import count_terms, plain_words, stem
from bot.source.facts import Rule
from bot.source.php_rules import RULE_NAME
from bot.source.selection import is_test
from bot.understanding.numbers import counts_things, new_numbers, unit_of, value_of
from bot.understanding.request import VERBS, Choice, Request, Token, UnclearError, has
from bot.understanding.scope import distance_in, fits

_CREATING = frozenset(map(stem, ["store", "create", "new", "add"]))
_UPDATING = frozenset(map(stem, ["update", "edit"]))
_PLUMBING = frozenset(
    map(
        stem,
        """request controller api form base rules validate validation action service http app php
        information""".split(),
    )
)
_CUES = ("max", "min", "required", "optional")
_SAME_THING = {"titl": "name", "name": "titl", "subject": "titl"}


class Site(NamedTuple):
    path: str
    function: str
    rule: Rule

    @property
    def name_terms(self) -> set[str]:
        return {stem(word) for word in plain_words(self.path.rpartition("/")[2])}

    @property
    def subject(self) -> frozenset[str]:
        """What is validated: the same for StoreBookRequest, UpdateBookRequest and BookApiController."""
        own = self.name_terms - _CREATING - _UPDATING - _PLUMBING
        return frozenset(own or map(stem, plain_words(self.path.split("/")[-2:][0])))

    @property
    def is_counted(self) -> bool:
        """Whether `max` limits its number or its items, and not its length."""
        return any(item.text in ("array", "integer", "int", "numeric") for item in self.rule.items)

    def is_for(self, actions: frozenset[str]) -> bool:
        return bool(actions & (self.name_terms | set(count_terms(self.function))))


def read_rules(request: Request) -> Iterator[list[Operation]]:
    written = [token for token in request.unused("name", "quote", "word") if _is_written_rule(request, token)]
    cues = [token for token in request.unused("word", "name") if token.cues & {*_CUES, "characters", "vague_size"}]
    if not (written or cues) or not (
        has(request.tokens, *VERBS, "should", "arrow", "max", "min")
        or (has(cues, "characters") and request.unused("number"))
    ):
        return
    sites = request.codebase.part("rule sites", lambda _: _sites(request))
    items = _list_items(request, written + cues)
    for tokens in items:
        context = [
            token for token in request.tokens if not any(token in other for other in items if other is not tokens)
        ]
        with request.one_part():
            yield _read_one(request, sites, tokens, context, [token for token in written if token in tokens])


def _is_written_rule(request: Request, token: Token) -> bool:
    if not RULE_NAME.match(token.text) or " " in token.text or "|" in token.text:
        return False
    return (
        ":" in token.text
        or "_" in token.text
        or (
            has(request.near(token, 2, 1), "validation")
            and has(request.clause_of(token), "add", "remove")
            and not request.is_filler(token)
            and (
                token.kind == "quote"
                or any(other.text.lower().startswith(("rule", "regel")) for other in request.near(token, 1, 1))
            )
        )
    )


def _list_items(request: Request, anchors: list[Token]) -> list[list[Token]]:
    """The lines of a list that each ask for a rule; else the whole request."""
    lines = [
        request.sentence_of(token)
        for token in anchors
        if re.match(r"\s*[-*•]\s", request.text[request.text.rfind("\n", 0, token.start) + 1 :])
    ]
    distinct = list({id(line): line for line in lines}.values())
    return distinct if len(distinct) > 1 else [request.tokens]


def _sites(request: Request) -> list[Site]:
    files = request.codebase.snapshot.files
    return [
        Site(path, getattr(facts.chunk_at(rule.line), "symbol", ""), rule)
        for path, facts in files.items()
        if facts.rules and not is_test(path)
        for rule in facts.rules
    ]


def _read_one(
    request: Request, sites: list[Site], tokens: list[Token], context: list[Token], written: list[Token]
) -> list[Operation]:
    ordered = [
        token
        for token in tokens
        if (
            has(request.sentence_of(token), *VERBS, "should", "arrow")
            and has(request.sentence_of(token), *_CUES, "characters", "vague_size")
        )
        or token in written
        or any(other in written for other in request.sentence_of(token))
    ]
    numbers = new_numbers(request, tokens, set())
    if not written and numbers and all(unit_of(request, number, "time") for number in numbers):
        return []  # no rule limits a duration
    if (
        not written
        and numbers
        and not has(tokens, "characters")
        and all(counts_things(request, one) or _is_too_few(request, one) for one in numbers)
    ):
        sites = [site for site in sites if site.is_counted and not site.rule.field.endswith("_id")]
        if has(request.sentence_of(numbers[0]), "showing"):
            return []
    groups = _groups(
        request,
        sites,
        [token for token in ordered or tokens if token not in written],
        [token for token in context if token not in written],
    )
    if not groups:
        if has(tokens, "characters", "required", "optional") or written:
            raise UnclearError(note("field_needed"))
        return []
    present = {
        item.text.partition(":")[2]
        for group in groups
        for site in group
        for item in site.rule.items
        if item.text.startswith(("max:", "min:"))
    }
    wanted = _wanted_rules(request, tokens, written, present, groups[0])
    if not wanted:
        if has(tokens, "vague_size", "characters"):
            raise UnclearError(note("limit_needed", field=groups[0][0].rule.field))
        return []
    request.use(*(token for token in tokens if token.kind == "number" or token in written or token.cues & set(_CUES)))
    with_form = request.wants("form") or any(
        token.text.lower().startswith("form") and has(request.clause_of(token), "also", "follows") for token in context
    )
    choices = [_choice(group, sites, wanted, with_form) for group in groups]
    if len(choices) > 1 and not any(token.text.lower() in ("overal", "everywhere", "überall") for token in context):
        raise UnclearError(note("field_ambiguous"), choices=choices)
    return [operation for choice in choices for operation in choice.operations]


def _is_too_few(request: Request, number: Token) -> bool:
    """A bare "at most 5" is how many there may be; nobody limits a text to that without saying "characters"."""
    return value_of(number) < 10 and has(request.near(number, 2, 0), "max") and not unit_of(request, number, "size")


def _choice(group: list[Site], sites: list[Site], wanted: list[tuple[str, bool]], with_form: bool) -> Choice:
    operations: list[Operation] = []
    for site in group:
        is_whole_file = all(
            other in group for other in sites if (other.path, other.rule.field) == (site.path, site.rule.field)
        )
        operations += [
            SetRule(site.rule.field, rule, site.path, "" if is_whole_file else site.function, remove, with_form)
            for rule, remove in wanted
        ]
    places = [Place(site.path, site.rule.line, site.rule.line) for site in group]
    return Choice(
        note("option_field", field=group[0].rule.field, places=places[:3]),
        [site.path for site in group],
        list(dict.fromkeys(operations)),
    )


def _wanted_rules(
    request: Request, tokens: list[Token], written: list[Token], present: set[str], group: list[Site]
) -> list[tuple[str, bool]]:
    """Each rule, and whether it is to be removed."""
    held = {item.text for site in group for item in site.rule.items}
    fresh = [token for token in written if token.text not in held]
    wanted = [
        (token.text, has(request.clause_of(token), "remove") and not fresh)
        for token in fresh or written
        if not request.is_excluded(token)
    ]
    numbers = new_numbers(request, tokens, present) if not wanted else []
    named = [_limit_named(request, number, tokens, group, present) for number in numbers]
    if len(numbers) == 2 and any(
        token.text.lower() in ("tussen", "between", "zwischen") for token in request.before(numbers[0], 1)
    ):
        named = ["min", "max"]
    if len(set(named)) < len(named):
        raise UnclearError(note("limit_needed", field=group[0].rule.field))
    for number, name in zip(numbers, named, strict=True):
        size = unit_of(request, number, "size")
        limit = round(value_of(number) * size / 1024) if size else value_of(number)  # Laravel counts in kilobytes
        wanted += [(f"{name}:{limit}", False)] if name else []
    marks = [token for token in tokens if token.cues & {"required", "optional"} and token not in written]
    marks = [token for token in marks if not has(request.near(token, 1, 0), "instead")]
    asked = [
        token
        for token in marks
        if (has(request.clause_of(token), *VERBS, "should") and not has(request.near(token, 2, 1), "keep"))
        or "keep" in token.cues
    ]
    asked = [token for token in asked if not has(request.clause_of(token), "present")] or asked
    for token in (asked or ([] if wanted else marks))[-1:]:
        is_denied = has(request.near(token, 4, 0), "not") or (
            has(request.clause_of(token), "remove") and "required" in token.cues
        )
        wanted.append(("required" if ("required" in token.cues) != is_denied else "nullable", False))
    return wanted


def _limit_named(
    request: Request, number: Token, tokens: list[Token], group: list[Site], present: set[str]
) -> str | None:
    for around in (
        request.near(number, 3, 0),
        request.near(number, 0, 2),
        request.clause_of(number),
        request.sentence_of(number),
    ):
        if has(around, "min") or has(around, "max"):
            nearest = min(
                (token for token in around if token.cues & {"min", "max"}), key=lambda token: abs(token.at - number.at)
            )
            return "min" if "min" in nearest.cues else "max"
    # "From 50 to 80 characters": the rule that says 50 now.
    said = {token.text for token in tokens if token.kind == "number"} & present
    names = {
        name
        for site in group
        for name in ("max", "min")
        if (item := item_named(site.rule, name)) and item.text[4:] in said
    }
    if len(names) == 1:
        return names.pop()
    if has(tokens, "min") != has(tokens, "max"):
        return "min" if has(tokens, "min") else "max"
    return "max" if has(tokens, "characters") else None


def _groups(request: Request, sites: list[Site], order: list[Token], context: list[Token]) -> list[list[Site]]:
    """The rules that fit the request best, grouped by what they validate."""
    named = [
        Place(place.path) if not subject.route else handler
        for token in context
        for subject in request.subjects(token, "file", "class", "route")
        if not request.is_excluded(token)
        for place in subject.places
        if (handler := request.graph.handler(subject.route) if subject.route else place)
    ]
    if named := named or ([Place(request.scope.path)] if request.scope else []):
        requests = [
            Place(edge.target.path)
            for place in named
            if place.start
            for edge in request.graph.edges_from(place)
            if edge.kind == "request"
        ]
        inside = shown_by(request.graph, named + requests)
        sites = [site for site in sites if distance_in(inside, Place(site.path, site.rule.line)) is not None] or sites

    def senses(tokens: list[Token]) -> list[tuple[Token, dict[str, float]]]:
        useful = (
            t
            for t in tokens
            if t.kind in ("word", "name", "quote")
            and not t.cues & {*_CUES, "characters", "should", "form"}
            and not (t.cues & set(VERBS) and not t.cues & {"creating", "updating"})
            and not request.is_excluded(t)
            and not request.subjects(t, "file", "class")
        )
        return [(token, sense) for token in useful for sense in request.meanings(token)]

    first, rest = senses(order), senses([token for token in context if token not in order])
    words = [sense for _, sense in first] + [{term: 0.8 * value for term, value in sense.items()} for _, sense in rest]
    exact = {
        token.text for token, _ in first + rest if token.kind != "word" or has(request.near(token, 1, 1), "validation")
    }
    field_fits = {field: _field_fit(field, words, exact) for field in {site.rule.field for site in sites}}
    scored = []
    for site in sites:
        fit, spent = field_fits[site.rule.field]
        if fit:
            free = [sense for at, sense in enumerate(words) if at not in spent]
            named_terms = [max((sense.get(term, 0) for sense in free), default=0) for term in site.subject]
            in_folder = max(
                fits(
                    free,
                    " ".join(
                        word
                        for word in plain_words(site.path.rpartition("/")[0] + " " + site.function)
                        if stem(word) not in site.subject | _PLUMBING | _CREATING | _UPDATING
                    ),
                ),
                default=0,
            )
            scored.append(
                (
                    fit + sum(named_terms) + 0.3 * in_folder - (0.25 * named_terms.count(0) if any(named_terms) else 0),
                    site,
                )
            )
    if not scored:
        return []
    best, leader = max(scored, key=lambda pair: pair[0])
    chosen = [site for score, site in scored if score > best - (0.12 if site.rule.field == leader.rule.field else 0.3)]
    stated = {token.text for token in context if token.kind == "number"}
    chosen = (
        [site for site in chosen if any(item.text[4:] in stated for item in site.rule.items)]
        if len({site.subject for site in chosen}) > 1
        and len(stated) > 1
        and any(item.text[4:] in stated for site in chosen for item in site.rule.items)
        else chosen
    )
    moments = {
        cue: [token for token in context if cue in token.cues and not request.is_excluded(token)]
        for cue in ("creating", "updating")
    }
    for cue, other, actions in (("creating", "updating", _CREATING), ("updating", "creating", _UPDATING)):
        if not moments[other] and any(has(request.near(token, 3, 0), "at") for token in moments[cue]):
            chosen = [site for site in chosen if site.is_for(actions)] or chosen
    groups: dict[tuple[frozenset[str], str], list[Site]] = {}
    for site in chosen:
        groups.setdefault((site.subject, site.rule.field), []).append(site)
    return list(groups.values())


def _field_fit(field: str, words: list[dict[str, float]], exact: set[str]) -> tuple[float, set[int]]:
    """How surely the request names the field, and which of its words do so."""
    terms = [stem(word) for word in plain_words(field.rstrip(".*").rpartition(".")[2]) if word != "id"]
    total, spent = 0.0, set()
    for term in terms:
        values = [max(sense.get(term, 0), 0.5 * sense.get(_SAME_THING.get(term, ""), 0)) for sense in words]
        if max(values, default=0) < 0.35:
            return 0, set()
        total += max(values)
        spent.add(values.index(max(values)))
    return (
        (total / len(terms) + 0.6 * (len(terms) - 1) + (field in exact) - 0.3 * field.endswith(("_id", "*")), spent)
        if terms
        else (0, set())
    )
