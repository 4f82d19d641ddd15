"""Questions and changes on one commit. Comments, the command line and the API all come here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from bot.core import limits
from bot.core.comments import Command, own_words
from bot.core.language import Language, tidy
from bot.core.notes import Note, Place, RefusedError, note
from bot.core.outcomes import Answer, ChangeOutcome, Question, Refusal, Source
from bot.intent.mood import asks_a_question
from bot.intent.reading import Reading, asks_for_change, read_request
from bot.intent.request import Request
from bot.intent.words import has
from bot.messages.voice import Voice
from bot.operations import AddField, Operation, restored
from bot.operations.drafting import draft
from bot.retrieval.codebase import Codebase
from bot.retrieval.pictures import recognise
from bot.retrieval.reports import is_a_report
from bot.source.snapshot import Snapshot
from config.settings import Settings, listed

if TYPE_CHECKING:
    from bot.agent.assistant import Assistant
    from bot.llm.model import Model

MOST_MISSING_KEYS = 40
LONGEST_SINGLE_ORDER = 12  # in words


class Found(NamedTuple):
    path: str
    score: float
    why: list[Note]


class Helper(NamedTuple):
    """What a language model adds. Either may raise LaterError, to go on where a slow job may run."""

    explain: Callable[[str, Answer, list[Place]], Answer]
    attempt: Callable[[str, bool], Answer | ChangeOutcome]  # the request, and whether it is known to be a change


@cache
def _client(url: str, key: str) -> Any:
    from bot.llm.model import Model

    return Model.client_for(url, key)


def model_of(settings: Settings) -> Model:
    from bot.llm.model import Model

    client = _client(settings.llm_base_url, settings.llm_api_key.get_secret_value())
    return Model(client, next(iter(listed(settings.llm_model)), "default"), settings.llm_context_tokens)


def new_assistant(settings: Settings, codebase: Codebase, language: Language, trusted: Snapshot) -> Assistant:
    """`trusted` is the default branch."""
    from bot.agent.assistant import Assistant
    from bot.agent.teaching import INSTRUCTIONS_FILE, Teaching

    own = settings.smid_data_dir / INSTRUCTIONS_FILE
    teaching = Teaching(trusted, own.read_text("utf-8-sig", errors="replace") if own.is_file() else "")
    return Assistant(model_of(settings), codebase, language, settings, teaching, Voice("en").say)


def helper_of(run: Callable[[Callable[[Assistant], Any]], Any]) -> Helper:
    return Helper(
        lambda *given: run(lambda assistant: assistant.explain(*given)),
        lambda *given: run(lambda assistant: assistant.attempt(*given)),
    )


def checked_text(text: str) -> str:
    if len(text) > limits.REQUEST_CHARACTERS:
        raise RefusedError(note("request_too_long", limit=limits.REQUEST_CHARACTERS))
    return own_words(tidy(text)).strip()


@dataclass(frozen=True)
class Workshop:
    codebase: Codebase
    language: Language
    settings: Settings
    helper: Helper | None = None
    seen: Sequence[str] = ()  # the lines of text in the request's screenshots
    tracker: Callable[[], list[tuple[int, str]]] = list  # the numbers and titles of the repository's other issues

    def retrieve(self, text: str, most: int | None = None) -> list[Found]:
        # Searching needs numpy and scipy, which an exact edit should not wait for.
        from bot.retrieval.ranking import reasons, search

        result = search(text, self.language, self.codebase, most or self.settings.rag_n_results)
        return [Found(file.path, file.score, reasons(file, result.signals)) for file in result.files] if result else []

    def answer(self, question: str, earlier: str = "") -> Answer:
        """`earlier` is what the thread was about, for a follow-up."""
        from bot.answers import exact_answer
        from bot.retrieval.answers import find_answer, with_thread

        is_an_issue = is_a_report(question) and not asks_a_question(question.partition("\n")[0])
        if is_an_issue and not self.seen and (report := self.triage(question)).sources:
            places = [source.place for source in report.sources]
            return self.helper.explain(question, report, places) if self.helper else report
        if exact := self._missing_keys(question) or exact_answer(self.request(question)):
            return exact
        picture = recognise(self.seen, self.codebase)
        searched = "\n".join([with_thread(question, earlier), *([picture.view] if picture else self.seen[:30])])
        found = find_answer(
            searched, self.language, self.codebase, max(self.settings.rag_n_results, 5) if self.helper else 5
        )
        return self.helper.explain(searched, found.answer, found.reading) if self.helper else found.answer

    def triage(self, text: str) -> Answer:
        from bot.retrieval.triage import Earlier, triage

        return triage(text, self.language, self.codebase, [Earlier(*issue) for issue in self.tracker()])

    def respond(
        self, text: str, command: Command = Command.AUTO, earlier: str = "", scope: Place | None = None
    ) -> Answer | ChangeOutcome:
        if command is Command.ASK or (command is Command.AUTO and asks_a_question(text)):
            return self.answer(text, earlier)
        reading = self.read(text, scope)
        if isinstance(reading, Refusal):
            return reading
        outcome = self.carry_out(reading)
        if _only_describes(text, outcome):
            reading, outcome = Reading([], [], None), None
        is_understood = reading.operations or (reading.question and reading.question.options)
        if not is_understood and (listing := self._missing_keys(text)):
            return listing
        is_change = bool(is_understood) or command is Command.FIX or self.is_an_order(text)
        is_change = is_change or bool(reading.question and not text.endswith("?"))
        if self.helper and (reading.is_partial or not (reading.operations or _is_a_fair_question(reading, text))):
            return self.helper.attempt(text, is_change)
        if not is_change:
            return self.answer(text, earlier)
        return outcome or self._beyond(text)

    def request(self, text: str, scope: Place | None = None) -> Request:
        return Request(text, self.language, self.codebase, scope, self.seen)

    def read(self, text: str, scope: Place | None = None) -> Reading | Refusal:
        try:
            return read_request(self.request(text, scope))
        except RefusedError as error:
            return Refusal(error.reasons)

    def is_exact(self, text: str) -> bool:
        """Whether the text by itself comes to exact operations."""
        reading = self.read(text)
        return isinstance(reading, Reading) and bool(reading.operations)

    def is_an_order(self, text: str) -> bool:
        return asks_for_change(self.request(text))

    def carry_out(self, reading: Reading) -> ChangeOutcome | None:
        return reading.question or (self.draft(reading.operations, reading.remarks) if reading.operations else None)

    def draft(self, operations: list[Operation], remarks: list[Note] | None = None) -> ChangeOutcome:
        return draft(self.codebase, operations, self.settings.agent_destructive_ratio, remarks)

    def without_model(self) -> Workshop:
        return Workshop(self.codebase, self.language, self.settings, seen=self.seen, tracker=self.tracker)

    def _beyond(self, text: str) -> Question:
        """What no operation can do still gets its places, and what happened there before."""
        found = self.triage(text)
        places = [note("triage_place", place=one.place, why=one.why) for one in found.sources[: found.most_shown]]
        told = [note("triage_places", places=places), *found.closing] if places else []
        return Question([note("no_operation"), *told], is_beyond=True)

    def _missing_keys(self, text: str) -> Answer | None:
        if len(text) > 300 or not any(hint in text.lower() for hint in ("ontbre", "mis", "lack", "fehl", "untransl")):
            return None
        request, translations = self.request(text), self.codebase.graph.translations
        named = [
            found[0]
            for token in request.tokens
            if (found := request.locales(token)) and found[0] != translations.source_locale
        ]
        if not (
            named and has(request.tokens, "missing") and has(request.tokens, "key", "translation")
        ) or request.of_kind("quote"):
            return None
        answer = Answer()
        for locale in dict.fromkeys(named):
            missing = translations.missing_from(locale)
            links = [(one.key, one.place) for one in missing[:MOST_MISSING_KEYS]]
            fact = note(
                "fact_missing_keys" if missing else "fact_no_missing_keys",
                locale=locale,
                source=translations.source_locale,
                count=len(missing),
                links=links,
            )
            sources = [
                Source(one.place, note("why_defines_key", name=one.key))
                for one in {one.path: one for one in missing[::-1]}.values()
            ]
            answer = replace(answer, facts=[*answer.facts, fact], sources=(answer.sources + sources)[:3])
        return answer


def _only_describes(text: str, outcome: ChangeOutcome | None) -> bool:
    """ "It is at most 160 now, but show a counter": what was read is so already, and the request goes on."""
    is_so = isinstance(outcome, Question) and outcome.notes[0].key == "already_so"
    return is_so and len(text.split()) > LONGEST_SINGLE_ORDER


def _is_a_fair_question(reading: Reading, text: str) -> bool:
    """A doubt that a model could only guess at. "No rule for that field" is not one: it may be a field to add."""
    if reading.question is None:
        return False
    key, is_short = reading.question.notes[0].key, len(text.split()) <= LONGEST_SINGLE_ORDER
    if any(isinstance(one, AddField) for option in reading.question.options for one in restored(option.operations)):
        return False  # a model can also do what the request says of the field besides
    return (
        bool(reading.question.options)
        or key == "text_not_found"
        or (is_short and key in ("limit_needed", "value_needed"))
    )
