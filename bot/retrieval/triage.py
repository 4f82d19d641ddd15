"""The first reply to an issue: what it is, where its cause may lie, and what happened there before."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bot.core.language import Language
from bot.core.notes import Note, Place, note
from bot.core.outcomes import Answer, Source
from bot.laravel.pages import tests_covering
from bot.retrieval.answers import what_it_is
from bot.retrieval.codebase import Codebase
from bot.retrieval.passages import passages_of, preview_place
from bot.retrieval.ranking import reasons
from bot.retrieval.reports import Report, read_report
from bot.retrieval.suspects import Suspects, suspects_of
from bot.retrieval.words import FILLER, plain_words, stem

MOST_SHOWN, MOST_RANKED = 3, 5
CONFIDENT = 0.7  # the chance, by the ranking, that the cause is in a place that is shown
ALIKE = 0.5  # the share of words that two titles of the same fault have in common


class Earlier(NamedTuple):
    """Another issue of the same repository."""

    number: int
    title: str


def triage(text: str, language: Language, codebase: Codebase, tracker: Iterable[Earlier] = ()) -> Answer:
    report = read_report(text, codebase)
    if not codebase.snapshot.files:
        return Answer()
    alike = _alike(report.title, tracker)
    suspects = suspects_of(report, language, codebase, MOST_RANKED, _mended_for(alike, codebase))
    if not (suspects.clues or any(concept.terms for concept in suspects.search.signals.concepts)):
        return Answer()
    sources = _sources(suspects, codebase)
    is_confident = sum(suspects.chances[:MOST_SHOWN]) >= CONFIDENT
    opening = note("triage_wish" if report.is_a_wish else "triage_fault", title=report.title)
    closing = [*_before(sources, alike, codebase), _next_step(report, suspects, is_confident)]
    return Answer(
        facts=[note("triage_likely" if is_confident else "triage_unsure", opening=opening)],
        sources=sources,
        closing=closing,
        most_shown=MOST_SHOWN,
        is_confident=is_confident,
    )


def _sources(suspects: Suspects, codebase: Codebase) -> list[Source]:
    search, sources = suspects.search, []
    passages, clues = passages_of(search, codebase), {clue.place.path: clue for clue in reversed(suspects.clues)}
    terms = [term for concept in search.signals.concepts for term in concept.terms]
    for file in search.files:
        clue, best = clues.get(file.path), passages[file.path][0]
        if clue and clue.place.start:
            sources.append(Source(clue.place, clue.why))
        else:
            why = clue.why if clue else reasons(file, search.signals)[0]
            told = note("triage_why", what=what_it_is(best, codebase.graph), why=why)
            sources.append(Source(preview_place(best, terms, codebase.snapshot), told))
    return sources


def _terms(title: str) -> set[str]:
    return {stem(word) for word in plain_words(title) if word not in FILLER and len(word) > 3}


def _alike(title: str, tracker: Iterable[Earlier]) -> list[Earlier]:
    own = _terms(title)
    shares = [
        (len(own & terms) / len(own | terms), one) for one in tracker if len(own & (terms := _terms(one.title))) > 1
    ]
    return [one for share, one in sorted(shares, reverse=True) if share >= ALIKE][:MOST_SHOWN]


def _mended_for(issues: list[Earlier], codebase: Codebase) -> set[str]:
    """The files of the commits that name one of these issues."""
    numbers = {str(issue.number) for issue in issues}
    commits = (past for past in codebase.history.log if numbers and numbers & set(re.findall(r"#(\d+)", past.message)))
    return {path for past in commits for path in past.paths}


def _before(sources: list[Source], alike: list[Earlier], codebase: Codebase) -> list[Note]:
    """The last commits in these places, the issues that look like this one, and the tests that cover it."""
    places, notes = [source.place for source in sources[:MOST_SHOWN]], []
    paths = {place.path for place in places}
    commits = [past for past in codebase.history.log if not paths.isdisjoint(past.paths)][:2]
    if commits:
        told = [note("triage_commit", commit=past.id, subject=past.message.partition("\n")[0]) for past in commits]
        notes.append(note("triage_commits", commits=told))
    if alike:
        notes.append(note("triage_alike", issues=[note("triage_issue", **issue._asdict()) for issue in alike]))
    if tests := tests_covering(codebase.graph, places, most=3):
        notes.append(note("triage_tests", places=list(map(Place, tests))))
    return notes


def _next_step(report: Report, suspects: Suspects, is_confident: bool) -> Note:
    if is_confident:
        return note("triage_next_wish" if report.is_a_wish else "triage_next_fault")
    has_an_address = any(clue.kind == "linked" for clue in suspects.clues)
    return note("triage_needs_trace" if has_an_address and not report.is_a_wish else "triage_needs_address")
