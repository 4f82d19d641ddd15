"""An answer with no model: what the graph knows for certain, and the few passages that fit best."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from bot.code.access import middleware_of
from bot.core.language import Language
from bot.core.notes import Note, Place, note, start_of
from bot.core.outcomes import Answer, Source
from bot.core.secrets import masked_value
from bot.laravel.graph import SHOWN_KINDS, Graph
from bot.laravel.pages import routes_reaching, story_of
from bot.laravel.routes import Route
from bot.laravel.symbols import Use
from bot.retrieval.clues import Evidence
from bot.retrieval.codebase import Codebase
from bot.retrieval.passages import Passage, passages_of, preview_place
from bot.retrieval.ranking import nothing_fits, search
from bot.retrieval.subjects import Subject
from bot.source.php_syntax import short
from bot.source.selection import is_test, locale_of

MOST_SOURCES = 5
MOST_LISTED = 12
CLOSE = 4.0  # in the ranking's score, which is a logarithm: about a fiftieth as likely
SURE = 0.55  # a clue this strong is a source whatever the ranking says
_PRESCRIBED = frozenset(
    """__construct __invoke authorize boot build casts content down envelope handle register render rules schedule
    toArray toMail up via""".split()
)
_REFERS_BACK = re.compile(
    r"^\W*(en|and|und|maar|but|aber)\b|\b(daar\w*|die|dat|deze|dit|hij|hem|ervan|it|that|this|those|there|them|dort|dies\w*|davon|dazu)\b",
    re.IGNORECASE,
)


class Findings(NamedTuple):
    answer: Answer
    reading: list[Place]  # what a model should read, best first


def with_thread(question: str, earlier: str) -> str:
    """A short question that points back at the thread is searched together with what came before."""
    is_follow_up = (
        earlier and len(question.split()) <= 12 and (_REFERS_BACK.search(question) or len(question.split()) <= 3)
    )
    return f"{question.rstrip('?')}?\n{earlier.replace('?', '.')}" if is_follow_up else question


def find_answer(
    question: str, language: Language, codebase: Codebase, files: int = MOST_SOURCES, is_forced: bool = False
) -> Findings:
    """With `is_forced`, the best that there is, however poorly it fits."""
    result = search(question, language, codebase, files, as_question=True)
    if result is None or (not is_forced and nothing_fits(result, codebase)):
        return Findings(Answer(), [])
    snapshot, evidence = codebase.snapshot, result.signals.evidence
    facts = list(_facts(evidence, codebase))
    sources: dict[str, Source] = {}
    is_exact = any(clue.strength >= SURE for clue in evidence.clues)
    for clue in evidence.clues if is_exact else ():
        sources.setdefault(clue.place.path, Source(_with_lines(clue.place, codebase), clue.why))
    # A route or a usage is answered in full by the graph. Otherwise only what comes close to the best file is worth a
    # line.
    is_complete = is_exact and (evidence.asks_usage or any(subject.route for subject in evidence.subjects))
    close = (
        []
        if is_complete
        else [file for file in result.files[:MOST_SOURCES] if file.score >= result.files[0].score - CLOSE]
    )
    clues = {clue.place.path: clue for clue in reversed(evidence.clues)}
    passages = passages_of(result, codebase)
    terms = [term for concept in result.signals.concepts for term in concept.terms]
    for file in close:
        if clue_here := clues.get(file.path):
            sources.setdefault(file.path, Source(_with_lines(clue_here.place, codebase), clue_here.why))
        else:
            best = passages[file.path][0]
            sources[file.path] = Source(preview_place(best, terms, snapshot), what_it_is(best, codebase.graph))
    routes = [subject.route for subject in evidence.subjects if subject.route and not evidence.asks_usage]
    answer = Answer(
        facts, list(sources.values())[:MOST_SOURCES], route_diagram(routes[0], codebase.graph) if routes else []
    )
    whole = [_around(clue.place, codebase) for clue in evidence.clues[:MOST_SOURCES]]
    return Findings(
        answer,
        whole
        + [
            listed[depth].place
            for depth in range(3)
            for listed in passages.values()
            if depth < len(listed) and (listed[depth].score or not depth)
        ],
    )


def _around(place: Place, codebase: Codebase) -> Place:
    chunk = codebase.snapshot.facts(place.path).chunk_at(place.start)
    return (
        Place(place.path, chunk.first_line, max(chunk.last_line, place.end))
        if chunk and chunk.kind == "function"
        else place
    )


def _with_lines(place: Place, codebase: Codebase) -> Place:
    chunks = codebase.snapshot.facts(place.path).chunks
    return place if place.start else Place(place.path, 1, chunks[-1].last_line if chunks else 1)


def what_it_is(passage: Passage, graph: Graph) -> Note:
    chunk, facts = passage.chunk, graph.snapshot.files[passage.path]
    owner = short(facts.classes[0].name) if facts.classes else ""
    symbol = f"{owner}::{chunk.symbol}" if owner and chunk.kind == "function" else chunk.symbol or owner
    # The comment on a method that the framework prescribes is nearly always the one that `artisan make` wrote.
    said = (
        ""
        if chunk.symbol in _PRESCRIBED
        else textwrap.shorten(re.split(r"(?<=\.) ", chunk.doc)[0], 160, placeholder="…")
    )
    routes = [
        route for route, handler in graph.routes_by_file.get(passage.path, ()) if handler.start == chunk.first_line
    ]
    if routes:
        return note("is_handler", symbol=symbol, route=routes[0].label)
    if passage.path in graph.views.names:
        return note("is_view", name=graph.views.names[passage.path][0])
    if locale_of(passage.path):
        return note("is_lang_file", locale=locale_of(passage.path))
    if symbol and said:
        return note("is_documented", symbol=symbol, said=said)
    kind = "test" if is_test(passage.path) else chunk.kind if chunk.kind != "text" else "class"
    return note(f"is_{kind}", symbol=symbol) if symbol else note("is_passage")


def _facts(evidence: Evidence, codebase: Codebase) -> Iterator[Note]:
    graph = codebase.graph
    for clue in evidence.clues[:1]:
        chunk = graph.snapshot.facts(clue.place.path).chunk_at(clue.place.start)
        if clue.kind == "trace":
            code = "".join(graph.snapshot.lines(clue.place.path)[clue.place.start - 1 : clue.place.start]).strip()
            yield note(
                "fact_trace",
                place=clue.place,
                symbol=chunk.symbol if chunk and chunk.symbol else clue.place.path,
                code=code[:200] or "…",
            )
    subjects = (
        evidence.subjects
        if evidence.asks_usage
        else [subject for subject in evidence.subjects if not subject.route][:2]
    )
    for route in [subject.route for subject in evidence.subjects if subject.route and not evidence.asks_usage][:2]:
        yield from route_facts(route, codebase)
    for subject in subjects[:3]:
        yield from _subject_facts(subject, evidence.asks_usage, codebase)
    for found in list({(one.key or one.path): one for one in reversed(evidence.quoted)}.values())[::-1][:3]:
        text = found.text.value[:120]
        if locale_of(found.path):
            yield note("fact_text_is_key", text=text, key=found.key, place=found.place)
            yield _used(found.key, codebase.subjects.key_uses(found.key))
        else:
            yield note("fact_text_is_written", text=text, place=found.place)


def _used(name: str, uses: list[Use]) -> Note:
    places = list(dict.fromkeys(use.place for use in sorted(uses, key=lambda use: is_test(use.path))))
    return note(
        "fact_used" if places else "fact_unused",
        name=name,
        count=len(places),
        **start_of(MOST_LISTED, places=places),
    )


def _subject_facts(subject: Subject, asks_usage: bool, codebase: Codebase) -> Iterator[Note]:
    graph = codebase.graph
    if subject.kind == "key":
        for translation in graph.translations.find_anywhere(subject.name)[:4]:
            yield note(
                "fact_translation",
                key=subject.name,
                locale=translation.locale,
                text=(translation.entry.text or "[…]")[:120],
                place=translation.place,
            )
    elif subject.kind == "config":
        for path, entry in graph.config_entries(subject.name)[:1]:
            value = (graph.snapshot.read(path) or b"")[entry.start : entry.end].decode(errors="replace")
            shown = "[…]" if entry.is_array else masked_value(entry.env or subject.name, value)[:80] or "null"
            yield note(
                "fact_config_env" if entry.env else "fact_config",
                key=subject.name,
                value=shown,
                env=entry.env,
                place=subject.places[0],
            )
    elif subject.kind != "env" or not asks_usage:
        yield note("fact_defined", name=subject.name, places=subject.places[:4])
    if asks_usage or subject.kind in ("key", "view"):
        yield _used(
            subject.name,
            (graph.symbols.uses("env", subject.name) if subject.kind == "env" else [])
            + codebase.subjects.users(subject),
        )
    if subject.kind in ("view", "key") and (routes := routes_reaching(graph, subject.places[:1])):
        yield note("fact_pages", **start_of(5, routes=[route.label for route in routes]))


def route_facts(route: Route, codebase: Codebase) -> Iterator[Note]:
    story = story_of(codebase.graph, route)
    yield note(
        "fact_named_route" if route.name else "fact_route", route=route.label, name=route.name, place=route.place
    )
    yield note(
        "fact_handler" if story.handler else "fact_foreign_handler", action=short(route.action), place=story.handler
    )
    if middleware := middleware_of(codebase.code_for(route.path), route):
        yield note("fact_middleware", names=[short(guard.name) for guard in middleware])
    for key, kinds in (
        ("fact_request", ("request",)),
        ("fact_gate", ("gate",)),
        ("fact_models", ("model",)),
        ("fact_shows", SHOWN_KINDS),
    ):
        if edges := [edge for edge in story.edges if edge.kind in kinds]:
            yield note(key, links=[(short(edge.name), edge.target) for edge in edges[:5]])
    if story.rules and story.handler:
        yield note(
            "fact_rules",
            links=[(rule.field, Place(story.handler.path, rule.line, rule.line)) for rule in story.rules[:8]],
        )


def route_diagram(route: Route, graph: Graph) -> list[tuple[str, str]]:
    """Route, handler, view and what the view is made of. Left out when it would be a straight line."""
    story, action = story_of(graph, route), short(route.action)
    arrows = [(route.label, action)]
    for edge in (edge for edge in story.edges if edge.kind in ("request", *SHOWN_KINDS)):
        arrows.append((action, short(edge.name)))
        inner = (inner.name for inner in graph.edges_from(edge.target) if inner.kind in SHOWN_KINDS)
        arrows += [(edge.name, name) for name in list(dict.fromkeys(inner))[:4]]
    return arrows[:10] if len(arrows) > 2 else []
