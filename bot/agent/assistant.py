"""A model at work on one request: discover, plan, act, verify, repair, report."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from bot.agent import tools
from bot.agent.commands import Checked, run_checks
from bot.agent.context import Journal, MemoryJournal
from bot.agent.discovery import Discovery, Routing, route
from bot.agent.explaining import explain
from bot.agent.hostile import SET_ASIDE, cleaned
from bot.agent.loop import Budget, Ending, Loop
from bot.agent.plugins import Pipeline, installed_pipeline
from bot.agent.prompting import prompt
from bot.agent.sandbox import Sandbox
from bot.agent.teaching import Document, Teaching
from bot.agent.toolbox import Tool, tool_of
from bot.core.language import Language
from bot.core.notes import Note, Place, RefusedError, note
from bot.core.outcomes import Answer, ChangeOutcome, Question
from bot.core.tokens import shorten
from bot.intent.words import Words, has
from bot.llm.model import Json, Model, ModelError
from bot.operations import restored
from bot.operations.drafting import finished, verify
from bot.retrieval.answers import find_answer
from bot.retrieval.codebase import Codebase
from config.settings import Settings, listed

log = logging.getLogger(__name__)

UNSURE = 0.5
MOST_HAND_OFFS = 3
TOKENS_PER_READ_LINE = 80  # of the window: one read takes about a sixth of it
RESEARCH = Budget(steps=5, tokens=25_000)
_NAMED_AGENT = re.compile(r"(?:agent|als|as)\s+([\w-]+)[:,]?\s", re.IGNORECASE)


@dataclass
class Assistant:
    model: Model
    codebase: Codebase
    language: Language
    settings: Settings
    teaching: Teaching
    say: Callable[[Note], str]  # a note in English, for the model
    journal: Journal = field(default_factory=MemoryJournal)
    thread: str = ""
    sandbox: Sandbox | None = None
    allowed_checks: tuple[str, ...] | None = None
    remarks: list[Note] = field(default_factory=list)
    pipeline: Pipeline = field(default_factory=installed_pipeline)

    def explain(self, question: str, found: Answer, reading: list[Place]) -> Answer:
        def answered(found: Answer, reading: list[Place]) -> Answer:
            budget, preferences = self.settings.agent_qa_ctx_budget_tokens, self.teaching.preferences
            return explain(
                self.model, question, self.language, found, reading, self.codebase.snapshot, budget, preferences
            )

        answer = answered(found, reading)
        if answer.sources or answer.facts or not reading:
            return answer
        # The passages did not hold it, so the model says what to search for, and gets a second try.
        try:
            routing = route(self.model, question, self.language, self.codebase)
        except ModelError:
            return answer
        terms = " ".join(routing.search_terms[:10]) if routing else ""
        again = find_answer(terms, "en", self.codebase, 10, is_forced=True) if terms else None
        return answered(*again) if again and again.reading != reading else answer

    def attempt(self, request: str, is_change: bool) -> Answer | ChangeOutcome:
        try:
            routing = self._route(request)
            if not is_change and (routing is None or routing.intent == "question"):
                terms = " ".join(routing.search_terms[:10]) if routing and self.settings.llm_priors_enable else ""
                return self.explain(request, *find_answer(f"{request}\n{terms}", self.language, self.codebase, 10))
            if routing and routing.clarification.strip() and routing.confidence < UNSURE:
                return Question([note("model_asks", text=routing.clarification)])
            return self._change(request, self._discover(request, routing))
        except ModelError as error:
            return Answer([note("model_down", cause=str(error))])

    def plan(self, request: str) -> Answer:
        """`prose` holds the plan, if one was made."""
        try:
            ending = self._loop(
                "plan",
                self._discover(request, self._route(request)),
                self._bench(),
                self.journal,
                None,
                str,
                Budget(steps=10),
            ).run()
        except ModelError as error:
            return Answer([note("model_down", cause=str(error))])
        text = ending.arguments.get("summary") or ending.arguments.get("question")
        return (
            Answer(prose=text, remarks=self._report(ending))
            if text
            else Answer([note("model_no_plan")], remarks=self._report(ending))
        )

    def _route(self, request: str) -> Routing | None:
        known = [entry for entry in self.journal.entries() if entry["kind"] == "routing"]
        if known:
            return Routing(**known[0]["routing"]) if known[0]["routing"] else None
        routing = route(self.model, request, self.language, self.codebase)
        fields = routing and {name: getattr(routing, name) for name in routing.__struct_fields__}
        self.journal.add({"kind": "routing", "routing": fields, "tokens": self.model.tokens})
        return routing

    def _discover(self, request: str, routing: Routing | None) -> Discovery:
        discovery = Discovery(
            request, self.language, self.codebase, routing if self.settings.llm_priors_enable else None
        )
        if not any(entry["kind"] == "files" for entry in self.journal.entries()):
            self.journal.add(
                {
                    "kind": "files",
                    "paths": discovery.paths,
                    "reasons": [self.say(discovery.reasons[path]) for path in discovery.paths],
                }
            )
        if SET_ASIDE in cleaned(discovery.task(self.thread, self.model.prompt_tokens // 2, 1000)):
            self.remarks.append(note("set_aside"))
        return discovery

    def _bench(self) -> tools.Bench:
        done = [operation for entry in self.journal.entries() for operation in entry.get("operations", ())]
        return tools.Bench(
            self.codebase,
            self.language,
            self.say,
            self.teaching,
            self.settings.agent_destructive_ratio,
            self.sandbox,
            self._research,
            restored(done),
            max(tools.READ_LINES, self.model.prompt_tokens // TOKENS_PER_READ_LINE),
        )

    def _change(self, request: str, discovery: Discovery) -> Answer | ChangeOutcome:
        bench, checked = self._bench(), [Checked([], "")]

        def diagnose() -> str:
            if not bench.workspace.changes:
                return ""
            try:
                findings = verify(bench.workspace, bench.operations, bench.destructive_ratio)
            except RefusedError as error:
                return "\n".join(map(self.say, error.reasons))
            if self.sandbox and not findings:
                checked[0] = run_checks(bench.workspace, self.sandbox, self.allowed_checks)
                return checked[0].diagnosis
            return "\n".join(
                f"{finding.place.path}:{finding.place.start}: {self.say(finding.what)}" for finding in findings[:8]
            )

        ending, budget = Ending("handed_off"), Budget(self.settings.agent_steps, self.settings.agent_tokens)
        for _ in range(MOST_HAND_OFFS + 1):
            if ending.reason == "handed_off":
                ending = self._loop(
                    "change", discovery, bench, self.journal, self._agent(request), diagnose, budget
                ).run()
        report, summary = self._report(ending), ending.arguments.get("summary", "")
        if ending.reason == "asked":
            return Question([note("model_asks", text=ending.arguments["question"])])
        is_unfinished = (
            ending.reason not in ("finished", "cancelled") and bool(bench.workspace.changes) and not diagnose()
        )
        if not (ending.reason == "finished" or is_unfinished) or not bench.workspace.changes:
            said = [note("model_says", text=summary)] if summary.strip() else []
            likely = (
                [note("likely_files", places=list(map(Place, discovery.paths[:4])))]
                if discovery.paths and ending.reason != "cancelled"
                else []
            )
            if ending.reason == "finished" and said:
                return Answer([note("model_left_as_is")], remarks=[*said, *report])
            return Answer([note("model_no_change")], remarks=[*said, *likely, *report])
        draft = finished(bench.workspace, bench.operations, self.remarks)
        title = ending.arguments.get("title", "").strip() or request.partition("\n")[0]
        understood = [note("model_says", text=title[:200])]
        understood += [note("understood_delete", path=change.path) for change in draft.changes if change.after is None]
        if is_unfinished:
            understood.append(note("model_unfinished", why=note(f"stopped_{ending.reason}"), left=self._left_to_do()))
        if summary.strip():
            understood.append(note("model_summary", text=summary))
        return replace(
            draft,
            understood=understood,
            checks=draft.checks + checked[0].notes,
            report=report,
            tests=[] if checked[0].has_run_tests else draft.tests,
            was_tested=checked[0].has_run_tests,
        )

    def _left_to_do(self) -> list[str]:
        """The model's last to-do list."""
        lists = [entry for entry in self.journal.entries() if entry.get("tool") == "todo" and entry["is_ok"]]
        return [str(item) for entry in lists[-1:] for item in entry["call"]["arguments"]["items"][:10]]

    def _agent(self, request: str) -> Document | None:
        """The one that the request names, or the last one that was handed to by an agent that may."""
        agents, named = self.teaching.agents(), _NAMED_AGENT.match(request)
        agent = agents.get(named[1].lower()) if named else None
        for entry in self.journal.entries():
            wanted = (
                str(entry["call"]["arguments"].get("agent")).lower()
                if entry.get("tool") == "hand_off" and entry["is_ok"]
                else None
            )
            agent = agents[wanted] if agent and wanted in agent.names("hand_off") and wanted in agents else agent
        return agent

    def _tools(self, task: str, agent: Document | None, request: str) -> dict[str, Tool]:
        functions: list[Callable[..., str]] = [*tools.READING, *([tools.skill] if self.teaching.skills() else [])]
        functions += [tools.research, tools.ask] if task != "research" else []
        functions += [*tools.EDITING, tools.todo, *([tools.run] if self.sandbox else [])] if task == "change" else []
        if task == "change" and has(Words(request, self.language).tokens, "remove", "move", "rename"):
            functions.append(tools.remove)
        found: dict[str, Tool] = {}
        for function in functions + (self.pipeline.tools() if task == "change" else []):
            try:
                found.setdefault(tool_of(function).name, tool_of(function))
            except Exception:
                log.exception("A plugin's tool cannot be used")
        allowed = agent.names("tools") if agent else []
        always = [tools.finish, *([tools.hand_off] if agent and agent.names("hand_off") else [])]
        return {name: tool for name, tool in found.items() if not allowed or name in allowed} | {
            tool.name: tool for tool in map(tool_of, always)
        }

    def _loop(
        self,
        task: str,
        discovery: Discovery,
        bench: tools.Bench,
        journal: Journal,
        agent: Document | None,
        diagnose: Callable[[], str],
        budget: Budget,
    ) -> Loop:
        teaching, models = self.teaching, listed(self.settings.llm_model)
        if task == "change" and models:
            self.model.name = next(
                (name for name in (agent.names("model") if agent else ()) if name in models), models[0]
            )
        task_text = cache(discovery.task)

        def opening(signatures: list[str], code_tokens: int) -> list[Json]:
            share = self.model.prompt_tokens // 8
            instructions = teaching.instructions(
                [*discovery.paths[:7], *(change.path for change in bench.workspace.changes)]
            )
            instructions += (
                [
                    (
                        f"your role, {agent.name} (may hand off to: {', '.join(agent.names('hand_off')) or 'nobody'})",
                        teaching.load(agent),
                    )
                ]
                if agent
                else []
            )
            skills = [
                (name, str(skill.settings.get("description", ""))[:150])
                for name, skill in list(teaching.skills().items())[:20]
            ]
            fitted = [(name, shorten(text, max(share // len(instructions), 150))) for name, text in instructions]
            system = prompt(
                "system", self.language, task=task, signatures=signatures, instructions=fitted, skills=skills
            )
            return [
                {"role": "system", "content": system},
                {"role": "user", "content": task_text(self.thread, code_tokens, 2 * share)},
            ]

        self.model.is_cancelled = self.journal.is_cancelled
        offered = self._tools(task, agent, discovery.request)
        return Loop(self.model, bench, journal, offered, self.pipeline, opening, diagnose, budget)

    def _research(self, question: str) -> str:
        """A sub-agent with a context of its own, that can only read."""
        discovery = Discovery(question, "en", self.codebase, None)
        ending = self._loop("research", discovery, self._bench(), MemoryJournal(), None, str, RESEARCH).run()
        return shorten(ending.arguments.get("summary", "The helper found no answer."), 400)

    def _report(self, ending: Ending) -> list[Note]:
        entries = self.journal.entries()
        # A resumed job's model has counted only what was spent since.
        tokens = max(self.model.tokens, sum(entry.get("tokens", 0) for entry in entries))
        diagnoses = [entry["text"].partition("\n")[2] for entry in entries if entry.get("is_diagnosis")]
        steps = sum(entry["kind"] == "step" for entry in entries)
        report = [
            note(
                "model_report",
                model=self.model.name,
                steps=steps,
                repairs=len(diagnoses),
                tokens=tokens,
                why=note(f"stopped_{ending.reason}"),
            )
        ]
        report += [note("last_diagnosis", text=diagnoses[-1][-1200:])] if ending.reason == "repairs" else []
        report += (
            [note("set_aside")]
            if note("set_aside") not in self.remarks and any(SET_ASIDE in entry.get("text", "") for entry in entries)
            else []
        )
        report += [note("model_down", cause=ending.arguments["cause"])] if ending.reason == "server" else []
        report += self.teaching.broken.values()
        return report + ([note("loaded", names=self.teaching.loaded)] if self.teaching.loaded else [])
