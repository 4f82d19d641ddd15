"""A prose answer whose every citation is checked, and a model's findings in a review."""

import re

import msgspec
from msgspec.structs import replace

from bot.agent.prompting import prompt
from bot.agent.structured import ask_for
from bot.code.members import Standing
from bot.core.changes import FileChange
from bot.core.language import Language
from bot.core.notes import Place, note
from bot.core.outcomes import Answer, Source
from bot.core.tokens import count_tokens, shorten
from bot.edits.guards import hunks_of
from bot.llm.model import Model, ModelError, PromptTooLongError
from bot.retrieval.passages import pack_context
from bot.reviews.comparison import Comparison
from bot.reviews.remarks import Remark, Severity
from bot.source.php_syntax import short
from bot.source.selection import locale_of
from bot.source.snapshot import Snapshot

_SAID_TO_BE_MISSING = re.compile(
    r"(?i)not (exist|defined|imported)|undefined|bestaat niet|niet ge(definieerd|ïmporteerd)|existiert nicht"
    r"|nicht (definiert|importiert)"
)
MOST_REVIEW_CALLS = 4
_CITATION = re.compile(
    r"(?<![\w/.@-])([\w@.-]+(?:/[\w@.\[\]-]+)*\.(?:php|[jt]sx?|vue|s?css|json|ya?ml|md|html|go|py|toml|xml))\b(?:(?::|#)L?(\d{1,7})(?:\s?[-–]\s?L?(\d{1,7}))?)?"
)


def _cited(text: str, shown: list[Place], context: str) -> tuple[list[Place], list[str]]:
    """The citations that hold, and those that do not."""
    good, bad = [], []
    for found in _CITATION.finditer(text):
        places = [place for place in shown if f"/{place.path}".endswith(f"/{found[1]}")]
        first, last = int(found[2] or 0), int(found[3] or found[2] or 0)
        if not found[2]:
            bad += [found[0]] if "/" in found[1] and found[1] not in context else []
            continue
        lines = {(place.path, line) for place in places for line in range(place.start, place.end + 1)}
        paths = [
            place.path
            for place in places
            if 0 <= last - first < 1000 and all((place.path, line) in lines for line in range(first, last + 1))
        ]
        good += [Place(paths[0], first, last)] if paths else []
        bad += [] if paths else [found[0]]
    return list(dict.fromkeys(good)), bad


def explain(
    model: Model,
    question: str,
    language: Language,
    found: Answer,
    reading: list[Place],
    snapshot: Snapshot,
    budget: int,
    preferences: list[str],
) -> Answer:
    """The answer without a model stands whenever the model's cannot be trusted."""
    repair: list[dict[str, str]] = []
    for _ in range(2) if reading else ():
        context = pack_context(reading, snapshot, min(budget, model.prompt_tokens * 2 // 3))
        asked = prompt(
            "answer",
            language,
            question=shorten(question, model.prompt_tokens // 6),
            context=context.text,
            preferences="\n".join(preferences),
        )
        try:
            reply = model.complete([{"role": "user", "content": asked}, *repair])
        except PromptTooLongError:
            continue
        except ModelError as error:
            return replace(found, remarks=[note("model_down_answer", cause=str(error))])
        if "NOT FOUND" in reply.text[:40]:
            return (
                found
                if found.facts
                else Answer(remarks=[note("likely_files", places=[source.place for source in found.sources[:3]])])
            )
        good, bad = _cited(reply.text, context.places, context.text)
        if good and not bad and not reply.is_cut_off:
            return Answer(
                sources=[Source(place, note("is_cited")) for place in good[:6]], diagram=found.diagram, prose=reply.text
            )
        fault = f"These were not shown to you: {', '.join(bad[:5])}." if bad else "It cites no lines, or is too long."
        repair = [
            {"role": "assistant", "content": reply.text[:600] or "…"},
            {"role": "user", "content": f"{fault} Answer again, citing only `path:first-last` from the passages."},
        ]
    return replace(found, remarks=[note("model_answer_dropped")] if reading else [])


class _Finding(msgspec.Struct):
    path: str
    line: int
    comment: str


class Findings(msgspec.Struct):
    findings: list[_Finding]


def _numbered_diff(change: FileChange) -> str:
    lines = (
        f"{line.target_line_no or ''} {line.line_type}{line.value.rstrip()[:200]}"
        for hunk in hunks_of(change)
        for line in hunk
    )
    return "\n".join([f"File {change.path}", *lines])


def reasoned_remarks(
    model: Model, language: Language, comparison: Comparison, instructions: list[tuple[str, str]]
) -> list[Remark]:
    """Only those that point at a line which the change adds."""
    room, batches = model.prompt_tokens * 2 // 3, [""]
    for diff in (
        shorten(_numbered_diff(change), room)
        for change in comparison.changes
        if comparison.added[change.path] and not locale_of(change.path)
    ):
        batches += [""] * (count_tokens(batches[-1] + diff) > room)
        batches[-1] += diff + "\n\n"
    fitted = [(name, shorten(text, room // 4 // len(instructions))) for name, text in instructions]
    replies = (
        ask_for(model, Findings, prompt("review", language, diff=batch, instructions=fitted))
        for batch in batches[:MOST_REVIEW_CALLS]
        if batch
    )
    remarks = (
        Remark(
            Place(one.path, one.line, one.line),
            note("finding_reasoned", said=one.comment[:600]),
            severity=Severity.MINOR,
        )
        for reply in replies
        if reply
        for one in reply.findings[:5]
        if one.comment.strip()
    )
    return [remark for remark in remarks if comparison.is_in_diff(remark) and not _is_refuted(comparison, remark)]


def _is_refuted(comparison: Comparison, remark: Remark) -> bool:
    """Whether the model calls something missing that the code model finds on that very line."""
    said, place = str(remark.what.values["said"]), remark.place
    if not (place.path.endswith(".php") and _SAID_TO_BE_MISSING.search(said)):
        return False
    analysis = comparison.head.codebase.code_for(place.path).analysis_at(place.path, place.start)
    words = set(re.findall(r"\w+", said))
    named = [one for one in analysis.references if one.node.line == place.start and short(one.name) in words]
    return bool(named) and all(one.standing is Standing.FOUND for one in named)
