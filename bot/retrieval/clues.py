"""Exact evidence: the places that follow for certain from what a request names, quotes or pastes."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bot.core.language import Language
from bot.core.notes import Note, Place, note
from bot.laravel.graph import SHOWN_KINDS
from bot.laravel.pages import story_of
from bot.retrieval.codebase import Codebase
from bot.retrieval.mentions import Mention, mentions_in, stack_frames
from bot.retrieval.screen_text import Occurrence
from bot.retrieval.subjects import Subject
from bot.source.literals import fold
from bot.source.selection import is_test, language_of, locale_of

MOST_NAMES = 12
_USAGE = re.compile(
    r"\b(gebruik(t|en)|ingeladen|ingevoegd|aangeroepen|roep(t|en)|verwij(st|zen)|verwezen|gelinkt|link(t|en)|leest|(uit)?gelezen|rendert|gerenderd"
    r"|use[sd]?|using|usages?|includes?|included|extends?|references?|referenced|renders?|rendered|links? (to"
    r"|or)|calls?|called|reads?|depends?"
    r"|toegepast|verstuurd|applied|throws?|thrown|catch(es)?|dispatche[sd]|sent from|angewendet|von wo"
    r"|verwendet|verwenden|benutzt|genutzt|nutzt|nutzen|eingebunden|bindet|binden|verlinkt|verweist|aufgerufen"
    # Whatever the verb, "which views" asks for places that hold the thing named.
    r"|(welke|which|welche\w?) (\w+ )?(views|templates|pagina's|pages|seiten|schermen|screens|formulieren|forms"
    r"|formulare|controllers|actions|classes|klassen|bestanden|files|dateien|plekken|places|stellen))\b",
    re.IGNORECASE,
)


class Clue(NamedTuple):
    kind: str  # trace, named, linked or quoted
    place: Place
    strength: float  # at most 1
    why: Note


class Evidence(NamedTuple):
    clues: list[Clue]
    subjects: list[Subject]
    quoted: list[Occurrence]
    asks_usage: bool


def gather(text: str, language: Language, codebase: Codebase, may_ask_usage: bool = True) -> Evidence:
    clues = list(_trace(text, codebase))
    subjects: list[Subject] = []
    quoted: list[Occurrence] = []
    asks_usage = may_ask_usage and bool(_USAGE.search(text))
    for mention in [] if clues else _worth_looking_up(mentions_in(text)):
        found = codebase.subjects.named(mention, text)
        subjects += [subject for subject in found if subject not in subjects]
        if not found and mention.kind == "quote":
            quoted += (occurrences := _quoted(mention.text, language, codebase))
            clues += text_clues(mention.text, occurrences, codebase)
        elif not found and codebase.engines.typos and mention.kind != "url":
            subjects += [
                subject
                for name in codebase.engines.typos.names(mention.text)
                for subject in codebase.subjects.meanings(name)
            ]
    subjects = _of_the_kind_asked(subjects, text)
    for subject in subjects:
        clues += _subject_clues(subject, asks_usage, codebase)
    return Evidence(sorted(clues, key=lambda clue: -clue.strength), subjects, quoted, asks_usage)


def _worth_looking_up(mentions: list[Mention]) -> list[Mention]:
    named = (
        m
        for m in mentions
        if m.kind in ("url", "name", "quote") or (m.kind == "word" and re.search(r"[a-z][A-Z]", m.text))
    )
    return list({mention.text: mention for mention in named}.values())[:MOST_NAMES]


KIND_WORDS = {
    "route": re.compile(r"route|\burl\b|endpoint", re.IGNORECASE),
    "view": re.compile(r"\bviews?\b|partial|template|sjabloon|blade|[ck]omponent|layout", re.IGNORECASE),
    "key": re.compile(r"sleutel|\bkey\b|schlüssel|vertal|translat|übersetz", re.IGNORECASE),
    "config": re.compile(r"[ck]onfig|instelling|setting|einstellung", re.IGNORECASE),
}


def _of_the_kind_asked(subjects: list[Subject], text: str) -> list[Subject]:
    """`users.index` may be a route and a view at once; the word before it says which is meant."""
    kept = []
    for subject in subjects:
        kinds = {other.kind for other in subjects if other.name == subject.name}
        before = text[: text.find(subject.name)]
        last = {
            kind: found[-1].end()
            for kind in kinds & KIND_WORDS.keys()
            if (found := list(KIND_WORDS[kind].finditer(before)))
        }
        if not last or subject.kind == max(last, key=last.__getitem__):
            kept.append(subject)
    return kept


def _trace(text: str, codebase: Codebase) -> Iterator[Clue]:
    frames = (
        (paths[0], line) for written, line in stack_frames(text) if len(paths := codebase.subjects.files(written)) == 1
    )
    for depth, (path, line) in enumerate(list(dict.fromkeys(frames))[:5]):
        yield Clue(
            "trace",
            Place(path, line, line),
            1 / (1 + depth),
            note("why_trace" if depth else "why_trace_top", line=line),
        )


def _subject_clues(subject: Subject, asks_usage: bool, codebase: Codebase) -> Iterator[Clue]:
    is_route = subject.route is not None
    for place in subject.places[:5]:
        strength = (0.4 if is_route or asks_usage else 1.0) / len(subject.places) ** 0.5
        yield Clue("named", place, strength, note(f"why_defines_{subject.kind}", name=subject.name))
    if not codebase.engines.uses_graph:
        return
    users = codebase.subjects.users(subject)
    for use in users[:30]:
        strength = 1.0 if asks_usage else 0.4 / len(users) ** 0.5
        yield Clue(
            "linked", use.place, strength * (0.3 if is_test(use.path) else 1), note("why_uses", name=subject.name)
        )
    if subject.route and (story := story_of(codebase.graph, subject.route)).handler:
        certainty = (0.5 if asks_usage and users else 1.0) * (1.0 if "GET" in subject.route.methods else 0.9)
        yield Clue("linked", story.handler, certainty, note("why_handles", route=subject.route.label))
        for edge in story.edges:
            if edge.kind in (*SHOWN_KINDS, "request"):
                yield Clue("linked", edge.target, 0.6 * certainty, note("why_part_of_route", route=subject.route.label))


def _quoted(phrase: str, language: Language, codebase: Codebase) -> list[Occurrence]:
    texts, needle = codebase.texts, fold(phrase).strip(" .!:")
    if len(needle) < 3 or len(needle) > 400:
        return []
    found = _own(texts.containing(needle)) if len(texts.files_with(needle)) <= 40 or " " in needle else []
    found = [one for one in found if fold(one.text.value).strip(" .!:") == needle] or (found if " " in needle else [])
    if not found and " " in needle:
        found = _own(texts.filled_in(needle))
        found = found or (_own(texts.similar(needle, most=1, cutoff=90)) if len(needle) > 12 else [])
        typos = codebase.engines.typos
        found = found or _own(
            [one for meant in (typos.phrases(phrase) if typos else ()) for one in texts.containing(meant)]
        )
    in_language = [one for one in found if language_of(locale_of(one.path)) in ("", language)]
    return in_language or found


def _own(found: list[Occurrence]) -> list[Occurrence]:
    return [one for one in found if not is_test(one.path)]


def text_clues(phrase: str, found: list[Occurrence], codebase: Codebase) -> Iterator[Clue]:
    keyed = [one for one in found if locale_of(one.path)] if codebase.engines.uses_graph else []
    # Looking further than the graph takes a search of the repository for each key.
    look_up = (
        codebase.subjects.key_uses
        if len({one.key for one in keyed}) <= 3
        else partial(codebase.graph.symbols.uses, "key")
    )
    users = [(one, use) for one in keyed for use in look_up(one.key) if not is_test(use.path)]
    spread = len({one.path for one in found if not locale_of(one.path)} | {use.path for _, use in users}) or 1
    strength = (1.0 if " " in phrase.strip() else 0.6) / spread**0.25
    for one, use in users[:30]:
        yield Clue("quoted", use.place, strength, note("why_shows_text", text=one.text.value[:80], key=one.key))
    for one in found[:30]:
        yield Clue(
            "quoted",
            one.place,
            strength * (0.7 if users and locale_of(one.path) else 1),
            note("why_holds_text", text=one.text.value[:80]),
        )
