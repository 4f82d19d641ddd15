"""Work that the API and the dashboard ask for. A worker does it and leaves the result with the job."""

import base64
from typing import Any

import msgspec
from sqlalchemy import select

from bot.core.comments import Command, Comment, read_comment
from bot.core.errors import SmidError, UnavailableError
from bot.core.language import detect_language
from bot.core.notes import RefusedError
from bot.core.outcomes import Answer, Draft
from bot.core.secrets import masked
from bot.dialogue.awaited import awaited_after, restored_awaited
from bot.dialogue.decision import Cancel, Decision, Facts, Respond, Say, decide
from bot.dialogue.responding import Asked, AskedAgain, Declined, Shown, basis_of_proposal, respond
from bot.dialogue.workshop import Workshop, checked_text, helper_of
from bot.flows.checkout import Checkout
from bot.flows.connections import connected
from bot.flows.helping import with_assistant
from bot.flows.proposing import new_proposal
from bot.flows.results import answer_json, dryrun_json, files_json, route_json
from bot.flows.services import Services
from bot.flows.turn import Target
from bot.gitea.client import GiteaError, Json
from bot.gitea.payloads import User
from bot.gitea.remote import Remote
from bot.media.documents import pdf_text, picture_lines
from bot.media.models import MediaError, MissingExtraError
from bot.media.speech import spoken, transcript
from bot.messages.replies import paragraphs, summary_text
from bot.messages.voice import Voice
from bot.proposals import records
from bot.proposals.records import Details, details_of
from bot.proposals.states import STANDING, Step, take_step
from bot.store.tables import Job, Proposal

MEDIA_VERBS = ("ocr", "pdf", "stt", "tts")


class Call(msgspec.Struct, frozen=True):
    """Stored with its job: a field may be added with a default, but not renamed or removed."""

    verb: str  # retrieve, ask, dryrun, context, routes, or one of MEDIA_VERBS
    caller: User
    text: str = ""
    repo_ids: list[int] = []  # the caller may read each
    can_push: bool = False
    most: int | None = None
    content: bytes = b""
    continues: int = 0  # the job of the call that this one answers or amends


def thread_of(caller: User) -> int:
    return -caller.id


def run_call(services: Services, job: Job) -> None:
    call = msgspec.convert(job.payload, Call)
    try:
        result = _media(services, call) if call.verb in MEDIA_VERBS else _across(services, job, call)
    except RefusedError as refusal:
        result = _fault(422, " ".join(map(Voice(detect_language(call.text, "en")).say, refusal.reasons)))
    except GiteaError as error:
        if error.status not in (403, 404):
            raise
        result = _fault(404, "There is no such repository.")
    services.queue.change(job, state="done", saved={"result": result}, payload=job.payload | {"content": ""})


def _fault(status: int, message: str, field: str = "repo") -> Json:
    return {"fault": {"status": status, "message": message, "field": field}}


def _media(services: Services, call: Call) -> Json:
    settings = services.settings
    try:
        if call.verb == "tts":
            return {"audio": base64.b64encode(spoken(call.text, settings.tts_voice)).decode()}
        if call.verb == "stt":
            return {"text": transcript(call.content, settings.stt_model)}
        return {"text": "\n".join(picture_lines(call.content)) if call.verb == "ocr" else pdf_text(call.content)}
    except UnavailableError:
        raise
    except SmidError as error:
        return _fault(
            422 if isinstance(error, MediaError) and not isinstance(error, MissingExtraError) else 501,
            str(error),
            "file",
        )


def _across(services: Services, job: Job, call: Call) -> Json:
    if call.verb == "apply":
        return _fault(503, "The process that was applying this stopped. Apply it again.")
    if len(call.repo_ids) == 1:
        return _Desk(services, job, call, call.repo_ids[0]).serve()
    ranked: list[tuple[Json, _Desk]] = []
    for repo_id in call.repo_ids:
        try:
            desk = _Desk(services, job, call, repo_id)
        except RefusedError:
            continue  # an empty or broken repository must not spoil the search of the others
        ranked += [(file, desk) for file in desk.retrieve()["files"]]
    ranked.sort(key=lambda pair: -pair[0]["score"])
    if call.verb == "retrieve":
        return {"files": [file for file, _ in ranked[: call.most or services.settings.rag_n_results]]}
    return (
        ranked[0][1].serve()
        if ranked
        else answer_json(Voice(detect_language(call.text, "en")), Answer()) | {"repo": "", "context": ""}
    )


class _Desk:
    def __init__(self, services: Services, job: Job, call: Call, repo_id: int) -> None:
        self._services, self._job, self._call = services, job, call
        remote = Remote.by_id(services.gitea, repo_id)
        if not connected(services, [remote.repo]):
            raise GiteaError(404, "It is not connected.")
        self._checkout = checkout = Checkout(services, remote)
        self._target = Target(checkout.base_branch, checkout.head(checkout.base_branch))
        self._text, codebase = checked_text(call.text), checkout.codebase(self._target.commit)
        earlier = services.queue.get(call.continues) if call.continues else None
        self._earlier: Json = earlier.payload | earlier.saved.get("result", {}) if earlier else {}
        language = detect_language(self._text, detect_language(self._earlier.get("text", ""), "en"))

        def run(work: Any) -> Any:
            return with_assistant(
                services, job, thread_of(call.caller), checkout, codebase, language, call.can_push, work
            )

        self._workshop = Workshop(
            codebase, language, services.settings, helper_of(run) if services.settings.llm_base_url else None
        )
        self._voice = Voice(language, checkout.commit_url(self._target.commit), services.bot.login)

    def serve(self) -> Json:
        result: Json = getattr(self, self._call.verb)()
        self._checkout.complete_later()
        return result | {"repo": self._checkout.repo.full_name, "commit": self._target.commit}

    def retrieve(self) -> Json:
        files = files_json(self._voice, self._workshop.retrieve(self._text, self._call.most))
        return {"files": [file | {"repo": self._checkout.repo.full_name} for file in files]}

    def ask(self) -> Json:
        return answer_json(self._voice, self._workshop.answer(self._text, self._earlier.get("text", "")))

    def context(self) -> Json:
        """For a chat: the passages to give the model, and the answer to give if there is none."""
        from bot.retrieval.answers import find_answer
        from bot.retrieval.passages import pack_context

        workshop, settings = self._workshop, self._services.settings
        answer, reading = find_answer(self._text, workshop.language, workshop.codebase, settings.rag_n_results)
        budget = min(settings.agent_qa_ctx_budget_tokens, settings.llm_context_tokens // 2)
        return answer_json(self._voice, answer) | {
            "context": masked(pack_context(reading, workshop.codebase.snapshot, budget).text)
        }

    def routes(self) -> Json:
        from bot.retrieval.answers import route_diagram, route_facts

        graph = self._workshop.codebase.graph
        chosen = next((route for route in graph.routes if route.label == self._text), None)
        story = (
            {
                "story": self._voice._replace(language="en").bullets(route_facts(chosen, self._workshop.codebase)),
                "arrows": route_diagram(chosen, graph),
            }
            if chosen
            else {}
        )
        return {
            "routes": [
                route_json(route, self._workshop.codebase) | {"label": route.label}
                for route in graph.routes
                if route.is_resolved
            ]
        } | story

    def dryrun(self) -> Json:
        proposal, voice = self._standing_proposal(), self._voice
        decision = self._decision(proposal)
        if isinstance(decision, Cancel) and proposal:
            with self._services.database.transaction() as session:
                take_step(session, Step.CANCEL, Proposal.id == proposal.id)
            return _said(voice("cancelled", numbers=[proposal.id]))
        reminder = voice("proposal_by_api", id=proposal.id) if proposal else ""
        if not isinstance(decision, Respond):
            key = decision.key if isinstance(decision, Say) else "dropped"
            return _said(paragraphs(voice(key) if key else "", reminder), proposal)
        basis = basis_of_proposal(details_of(proposal), proposal.number) if proposal else None
        response = respond(self._workshop, decision, Asked(self._text, basis))
        match response:
            case Declined(why):
                return _said(paragraphs(voice.say(why), reminder), proposal)
            case AskedAgain(awaited, remark):
                text = paragraphs(awaited.points[0].text, voice.say(remark) if remark else "")
                return _said(text, proposal) | {"awaits": msgspec.to_builtins(awaited)}
            case Shown():
                return self._shown(response, proposal)

    def _decision(self, proposal: Proposal | None) -> Decision:
        """Decide as in a thread, where a call that continues another is a reply with no mention."""
        if "decision" not in self._job.saved:
            command = Command.AUTO if self._earlier else Command.FIX
            if self._earlier and read_comment(self._text, self._voice.bot).command is Command.CANCEL:
                command = Command.CANCEL
            comment = Comment(self._text, mentions_bot=not self._earlier, command=command)
            facts = Facts(
                comment=comment,
                awaited=restored_awaited(self._earlier.get("awaits")),
                proposal=proposal.number if proposal else None,
                is_own_proposal=proposal is not None,
                is_correction=True,
            )
            self._services.queue.change(self._job, saved={"decision": msgspec.to_builtins(decide(facts))})
        stored: Decision = msgspec.convert(self._job.saved["decision"], Decision)
        return stored

    def _standing_proposal(self) -> Proposal | None:
        proposal_id = self._earlier.get("proposal_id") or self._earlier.get("standing")
        if not proposal_id:
            return None
        with self._services.database.transaction() as session:
            return session.scalar(select(Proposal).where(Proposal.id == proposal_id, Proposal.state.in_(STANDING)))

    def _shown(self, shown: Shown, earlier: Proposal | None) -> Json:
        outcome = shown.outcome
        result: Json = dryrun_json(self._voice, outcome) | {"proposal_id": None}
        if not isinstance(outcome, Draft):
            awaited = awaited_after(self._voice, outcome, shown.request, shown.amends, {})
            return result | {"awaits": msgspec.to_builtins(awaited), "standing": earlier and earlier.id}
        obstacle = self._checkout.push_obstacle(by_bot=False)
        proposal_id = None if obstacle else self._store(outcome, shown.request, earlier)
        ending = self._voice.say(obstacle) if obstacle else self._voice("proposal_by_api", id=proposal_id)
        return result | {"proposal_id": proposal_id, "message": paragraphs(result["message"], ending)}

    def _store(self, draft: Draft, request: str, earlier: Proposal | None) -> int:
        job, caller = self._job, self._call.caller
        own = (Proposal.repo_id == job.repo_id, Proposal.thread == thread_of(caller), Proposal.job_id == job.id)
        with self._services.database.transaction() as session:
            self._services.queue.change(job, session)
            proposal = session.scalar(select(Proposal).where(*own))
            if proposal is None:
                summary, replaces = summary_text(self._voice, draft), earlier.id if earlier else 0
                details = Details(request, draft.operations, summary, draft.keys, replaces=replaces)
                proposal = new_proposal(
                    session, job, thread_of(caller), caller, self._voice, draft, self._target, details
                )
            records.mark_posted(session, proposal.id, Step.SHOW, job.id)
            return proposal.id


def _said(message: str, standing: Proposal | None = None) -> Json:
    return {
        "status": "question",
        "diff": "",
        "message": message,
        "proposal_id": None,
        "standing": standing and standing.id,
    }
