"""The flows on a local clone, with no Gitea."""

import gc
import json
import sys
from pathlib import Path
from typing import Any

from bot.core.comments import Command
from bot.core.errors import SmidError
from bot.core.language import detect_language
from bot.core.notes import RefusedError
from bot.core.outcomes import Refusal
from bot.dialogue.workshop import Workshop, checked_text, helper_of, new_assistant
from bot.flows.libraries import Libraries, options_at
from bot.flows.results import answer_json, dryrun_json, files_json, route_json
from bot.git.repository import Repository
from bot.messages.voice import Voice
from config.settings import Settings


class Clone:
    def __init__(self, settings: Settings, folder: Path) -> None:
        repository = Repository.containing(folder)
        commit = repository.resolve("HEAD")
        if commit is None:
            raise SmidError(f"{folder} has no commits yet.")
        self.exit_status = 0
        self._settings, self._library = settings, Libraries(settings).of_clone(repository)
        try:
            self._codebase = self._library.at(commit, options_at(repository, commit).ignore)
        except RefusedError as refusal:
            raise SmidError(Voice("en").say(refusal.reasons[0])) from None

    def close(self) -> None:
        self._library.close()

    def index(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Embedding", total=None)
            self._library.complete(self._codebase, lambda done, total: bar.update(task, completed=done, total=total))
        snapshot = self._codebase.snapshot
        print(
            f"Indexed {len(snapshot.files)} files and {len(self._codebase.graph.routes)} routes at "
            f"{snapshot.commit[:10]}.",
            file=sys.stderr,
        )

    def routes(self, as_json: bool) -> None:
        graph = self._codebase.graph
        known = [route for route in graph.routes if route.is_resolved]
        if as_json:
            print(json.dumps([route_json(route, self._codebase) for route in known], ensure_ascii=False))
        else:
            rows = [
                ("|".join(route.methods), "/" + route.uri.lstrip("/"), route.name or "", route.action)
                for route in known
            ]
            widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
            print(
                "\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows)
                or "No Laravel routes were found."
            )
        unresolved = [f"{route.path}:{route.place.start}" for route in graph.routes if not route.is_resolved]
        for place in [*dict.fromkeys(unresolved), *graph.application.unread_route_files]:
            print(f"Unresolved, as it depends on a running application: {place}", file=sys.stderr)

    def review(self, base: str, as_json: bool) -> None:
        """Print the findings on HEAD since its merge base with `base`."""
        from bot.reviews.comparison import Comparison
        from bot.reviews.remarks import Severity
        from bot.reviews.review import remarks_on

        snapshot, voice = self._codebase.snapshot, Voice("en")
        repository, tip = snapshot.repository, snapshot.repository.resolve(base)
        if tip is None:
            raise SmidError(f"{base} is no branch or commit of this repository.")
        fork = repository.merge_base(tip, snapshot.commit)
        if not fork:
            raise SmidError(voice("review_unrelated"))
        options = options_at(repository, tip)  # the change under review does not set its own rules
        before, after = (self._library.at(commit, options.ignore) for commit in (fork, snapshot.commit))
        comparison = Comparison(before, after, repository.renames(fork, snapshot.commit))
        findings = [
            {
                "path": comparison.place_of(remark).path,
                "line": comparison.place_of(remark).start,
                "kind": remark.kind,
                "severity": remark.severity.name.lower(),
                "message": voice.say(remark.what),
            }
            for remark in remarks_on(comparison, options.review_off)
        ]
        if as_json:
            print(json.dumps({"findings": findings, "skipped": comparison.skipped}, ensure_ascii=False))
        else:
            for finding in findings:
                print("{path}:{line}: {severity}: {message} [{kind}]".format_map(finding).replace("\x1b", "␛"))
            print(f"Findings: {len(findings)}, in {len(comparison.changes)} changed files. {voice('review_limits')}")
        self.exit_status = int(any(finding["severity"] == Severity.SERIOUS.name.lower() for finding in findings))

    def serve(self, verb: str, text: str, as_json: bool, as_lines: bool) -> None:
        if as_lines:
            self._serve_lines(verb)
            return
        text = text or ("" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read().decode(errors="replace"))
        if not text.strip():
            raise SmidError(f'Give the request, as in: smid {verb} "waar staat het wachtwoordbeleid?"')
        result = self._result(verb, text)
        if as_json:
            print(json.dumps(result, ensure_ascii=False))
        elif verb == "retrieve":
            print(
                "\n".join(f"{file['path']}\n    {file['why']}" for file in result["files"])
                or result.get("error", "Nothing fits.")
            )
        else:
            _show(result.get("answer") or result.get("message") or result["error"])
        if verb != "dryrun" and self._codebase.semantic and not self._codebase.semantic.is_ready:
            print("This search did without embeddings; `smid index` adds them.", file=sys.stderr)

    def _serve_lines(self, verb: str) -> None:
        for line in filter(bytes.strip, sys.stdin.buffer):
            try:
                text = json.loads(line)["text"]
            except ValueError, KeyError, TypeError:
                text = None
            print(
                json.dumps(
                    self._result(verb, text)
                    if isinstance(text, str)
                    else {"error": 'Each line must be {"text": "..."}.'}
                ),
                flush=True,
            )
            if not gc.isenabled():
                gc.freeze()
                gc.enable()

    def _result(self, verb: str, text: str) -> dict[str, Any]:
        settings, codebase, voice = self._settings, self._codebase, Voice(detect_language(text[:5000], "en"))
        helper = helper_of(lambda work: work(new_assistant(settings, codebase, voice.language, codebase.snapshot)))
        workshop = Workshop(codebase, voice.language, settings, helper if settings.llm_base_url else None)
        try:
            if verb == "retrieve":
                return {"files": files_json(voice, workshop.retrieve(checked_text(text)))}
            if verb == "ask":
                return answer_json(voice, workshop.answer(checked_text(text)))
            return dryrun_json(voice, workshop.respond(checked_text(text), Command.FIX))
        except RefusedError as refusal:
            empty: dict[str, Any] = (
                dryrun_json(voice, Refusal(refusal.reasons))
                if verb == "dryrun"
                else {"files": []}
                if verb == "retrieve"
                else {"answer": "", "sources": []}
            )
            return empty | {"error": voice.say(refusal.reasons[0])}


def _show(markdown: str) -> None:
    if not sys.stdout.isatty():
        print(markdown)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    # A repository's text could hold escape sequences for the terminal.
    Console().print(Markdown(markdown.replace("\x1b", "␛")))
