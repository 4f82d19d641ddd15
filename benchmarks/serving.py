"""The bot on a real Gitea, each figure beside the work that cannot be avoided.

python -m benchmarks.serving BOOKSTACK_CLONE [receiver] [comment] [api] [burst] [jobs]
"""

import hashlib
import hmac
import itertools
import json
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flask
import requests

from benchmarks.measuring import compare, median_seconds, megabytes, seconds
from bot.core.comments import Command
from bot.dialogue.workshop import Workshop
from bot.flows.checkout import Checkout
from bot.gitea.remote import Remote
from bot.web import overview
from bot.wiring import build_services
from config.settings import Settings
from tests.support.forge import Forge
from tests.support.servers import SMID, GiteaServer, Process, Smid, free_port, wait_for

SECRET = "benchmark-secret"
CHANGE = 'Vervang "Onthoud Mij" → "Ingelogd blijven" op de inlogpagina'
QUESTION = "Waar wordt het kopiëren van een boek afgehandeld?"
_ids = itertools.count(10**8)


def bare_app():
    app, database = flask.Flask(__name__), sqlite3.connect("bare.sqlite", check_same_thread=False)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS events (body BLOB)")

    @app.post("/webhook")
    def receive():
        with database:
            database.execute("INSERT INTO events VALUES (?)", [flask.request.get_data()])
        return {}, 202

    return app


class Bench:
    """No hook is installed: the benchmark delivers the events itself, so that Gitea's own delay is not counted."""

    def __init__(self, folder, forge, clone):
        self.folder, self.forge, self.clone, self.team = folder, forge, clone, forge.team()
        self.project = self.team.project(clone=clone)
        self.settings = self.team.settings | {"GITEA_WEBHOOK_SECRET": SECRET}
        self.smid, self.session = Smid(folder / "smid", self.settings), requests.Session()
        self.services = build_services(
            Settings(gitea_url=forge.url, gitea_token=self.team.bot.token, smid_data_dir=folder / "floor")
        )
        self.remote = Remote.by_name(self.services.gitea, self.project.name)

    def event(self, thread, text, by=None):
        by, project = by or self.forge.anna, thread.project
        comment, issue = thread.comment(text, by), project.api("GET", f"/issues/{thread.number}")
        return {
            "action": "created",
            "repository": project.api("GET", by=by),
            "issue": issue,
            "comment": comment,
            "sender": comment["user"],
        }

    def deliver(self, event, url=None, session=None):
        body = json.dumps(event).encode()
        headers = {
            "X-Gitea-Event-Type": "issue_comment",
            "X-Gitea-Signature": hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest(),
        }
        response = (session or self.session).post(f"{url or self.smid.url}/webhook", data=body, headers=headers)
        assert response.status_code == 202
        return response.json().get("job")

    def until_replied(self, text, thread=None):
        event = self.event(thread or self.project.issue(), text)
        started, job = time.time(), self.deliver(event)
        posted = "SELECT created_at FROM log WHERE job_id = ? AND kind IN ('reply', 'review')"
        return wait_for(lambda: self.smid.sql(posted, job), "a reply", 300)[0][0] - started

    def until_indexed(self):
        wait_for(lambda: self.smid.sql("SELECT 1 FROM state WHERE data LIKE '%\"percent\": 100%'"), "the index", 900)

    def fetch(self):
        checkout = Checkout(self.services, self.remote)
        return checkout, checkout.head("main")

    def warm_up(self):
        print(f"The first comment on a new repository: {self.until_replied('@smid ' + CHANGE):.1f} s")
        self.until_indexed()
        self.until_replied("@smid " + QUESTION)

    def receiver(self):
        event, port = self.event(self.project.issue(), "Gewoon een reactie"), free_port()
        command = [
            SMID.with_name("gunicorn"),
            "--threads",
            "32",
            "-b",
            f"127.0.0.1:{port}",
            "--pythonpath",
            Path.cwd(),
            "benchmarks.serving:bare_app()",
        ]
        # With REDIS_URL the web process only receives; here nothing listens there, and no worker shares the cores.
        with (
            Process(self.folder / "bare", "bare", command, port=port),
            Smid(self.folder / "web", self.settings | {"REDIS_URL": f"redis://127.0.0.1:{free_port()}"}) as web,
        ):
            ours, bare = (
                median_seconds(
                    lambda url=url: self.deliver(event | {"comment": event["comment"] | {"id": next(_ids)}}, url), 400
                )
                for url in (web.url, f"http://127.0.0.1:{port}")
            )
        compare("Accepting a webhook", ours, bare, "a bare Flask route with one commit")

    def unavoidable(self, thread, comment_id, text):
        remote = Remote.by_name(self.services.gitea, thread.project.name)
        remote.react(thread.number, comment_id)
        Checkout(self.services, remote).head("main")
        remote.has_readers_without_code(of_pulls=False)
        remote.comment(thread.number, text)

    def comment(self):
        self.fetch()
        for label, text in (("diff", CHANGE), ("answer", QUESTION)):
            ours, floor = [], []
            for _ in range(15):
                ours.append(self.until_replied("@smid " + text))
                thread = self.project.issue()
                made = thread.comment("Dank")
                floor.append(seconds(lambda thread=thread, made=made: self.unavoidable(thread, made["id"], "x " * 500)))
            compare(
                f"From webhook to posted {label}",
                statistics.median(ours),
                statistics.median(floor),
                "the Gitea calls and fetch alone",
            )

    def api(self):
        checkout, head = self.fetch()
        checkout.library.complete(checkout.codebase(head), lambda done, total: None)
        caller, headers = (
            self.services.gitea.as_user(self.forge.anna.token),
            {"Authorization": f"Bearer {self.forge.anna.token}"},
        )

        def in_process(text, command):
            Remote.by_name(caller, self.project.name)
            checkout, head = self.fetch()
            Workshop(checkout.codebase(head), "nl", self.services.settings).respond(text, command)

        for path, field, text, command in (
            ("/agent/dryrun", "user_goal", CHANGE, Command.FIX),
            ("/qa/ask", "question", QUESTION, Command.ASK),
        ):
            body = {"repo": self.project.name, field: text}
            ours = median_seconds(
                lambda path=path, body=body: self.session.post(
                    self.smid.url + path, json=body, headers=headers
                ).raise_for_status(),
                25,
            )
            compare(
                f"POST {path}",
                ours,
                median_seconds(lambda text=text, command=command: in_process(text, command), 25),
                "the flow in-process with Gitea's check",
            )

    def burst(self):
        people = [self.forge.anna, self.forge.bram, self.forge.rita, self.forge.admin]
        threads = [project.issue() for project in [self.team.project() for _ in range(20)] for _ in range(5)]
        templates = [self.event(thread, "Dank", people[at % 4]) for at, thread in enumerate(threads)]
        text = f"@{self.team.bot.login} {CHANGE}"
        events = [
            one | {"comment": one["comment"] | {"id": next(_ids), "body": text}} for _ in range(10) for one in templates
        ]
        with ThreadPoolExecutor(4) as pool:
            floor = 200 / seconds(
                lambda: list(
                    pool.map(
                        lambda at: self.unavoidable(
                            threads[at * 7 % 100], templates[at * 7 % 100]["comment"]["id"], "x " * 500
                        ),
                        range(200),
                    )
                )
            )
        (worker,) = Path(f"/proc/{self.smid.process.pid}/task/{self.smid.process.pid}/children").read_text().split()
        self.deliver(self.event(self.team.project(clone=self.clone).issue(), "@smid " + QUESTION))
        started = time.time()
        with ThreadPoolExecutor(8) as pool:
            latencies = sorted(pool.map(lambda event: seconds(lambda: self.deliver(event, session=requests)), events))
        memory = []
        while (
            self.smid.sql("SELECT 1 FROM jobs WHERE state != 'done' AND repo_id != 0 LIMIT 1")
            and time.time() < started + 900
        ):
            memory.append(megabytes(worker))
            time.sleep(1)
        print(f"1,000 events while an index is built: p99 {latencies[989] * 1000:.0f} ms")
        print(f"Drained at {1000 / (time.time() - started):.1f}/s; Gitea alone takes the same calls at {floor:.1f}/s")
        print(f"Memory in MB, at each fifth of the run: {memory[:: max(len(memory) // 5, 1)]}")

    def jobs(self):
        def list_them():
            with self.services.database.transaction() as session:
                overview.latest_jobs(session, [1, 2, 3], 1, None), overview.totals(session, [1, 2, 3])

        times, columns = (
            [],
            "key, kind, repo_id, actor_id, payload, lane, written_at, comment_id, due, state, not_before, "
            "lease, lease_until, runs, failures, saved, stage, error, tokens, is_listed, is_cancelled, created_at",
        )
        for first, last in ((0, 100), (100, 100_000)):
            with sqlite3.connect(self.folder / "floor/smid.sqlite") as database:
                database.executemany(
                    f"INSERT INTO jobs ({columns}) VALUES (?, 'comment', ?, 1, '{{}}', 'quick', 0, 0, 0, "
                    f"'done', 0, '', 0, 1, 0, '{{}}', '', '', 0, 1, 0, 0)",
                    ((str(at), at % 3 + 1) for at in range(first, last)),
                )
            times.append(median_seconds(list_them, 50))
        compare("The job list with 100,000 jobs", times[1], times[0], "with 100")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, GiteaServer(Path(scratch, "gitea")) as gitea:
        bench = Bench(Path(scratch), Forge(gitea), Path(sys.argv[1]))
        with bench.smid:
            bench.warm_up()
            for part in sys.argv[2:] or ("receiver", "comment", "api", "jobs", "burst"):
                getattr(bench, part)()
