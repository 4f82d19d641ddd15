"""Conversations under random faults. Each must end with one reply a comment, and one pull request if approved."""

import hashlib
import random
import re
import resource
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import redis
import requests

from tests.support.forge import Forge
from tests.support.servers import GiteaServer, Meilisearch, Postgres, Redis, Smid, wait_for

PATIENCE_SECONDS = 400
EFFECTS = {
    "comment": r"/issues/\d+/comments$",
    "push": r"/git-receive-pack$",
    "pull request": r"/pulls$",
    "review": r"/reviews$",
}
AT_EFFECTS = [f"{what} {effect}" for effect in EFFECTS for what in ("kill before", "kill after", "reply lost after")]
AT_DELIVERIES = ["delivery lost", "delivery doubled", "delivery late", "receiver killed"]
SECOND_THOUGHTS = ("corrected", "cancelled", "edited")
KINDS = ("plain", "review", "two approvals", "unapproved", "racing push", *SECOND_THOUGHTS)
_HOP_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "content-encoding", "accept-encoding")


class Saboteur:
    """Stands between Smid and Gitea, in both directions, and springs each planned fault once."""

    def __init__(self, folder, is_distributed, stack):
        self.folder, self.is_distributed, self.sprung = Path(folder), is_distributed, Counter()
        self.planned, self.is_gitea_down, self._lock, self._restarting = [], False, threading.Lock(), threading.Lock()
        saboteur = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                headers = {
                    name: value
                    for name, value in self.headers.items()
                    if name.lower() not in _HOP_HEADERS or name.lower() == "content-encoding"
                }
                response = (
                    saboteur._deliver(body, headers)
                    if self.path == "/webhook"
                    else saboteur._call(self.command, self.path, body, headers)
                )
                if response is not None:
                    self.send_response(response.status_code)
                    self.send_header("Content-Type", response.headers.get("Content-Type", "text/plain"))
                    self.end_headers()
                    self.wfile.write(response.content)

            do_GET = do_POST = do_PATCH = do_DELETE = relay

            def log_message(self, *_):
                pass

        ThreadingHTTPServer.request_queue_size = 128
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *_: None  # the other side is often killed
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        self._start(stack)

    def _start(self, stack):
        self.forge = Forge(stack.enter_context(GiteaServer(self.folder / "gitea")))
        self.team = self.forge.team()
        settings = self.team.settings | {"GITEA_URL": self.url, "RAG_EMB_WEIGHT": "0"}
        if self.is_distributed:
            self.redis, self.postgres, self.meilisearch = (
                stack.enter_context(kind(self.folder / kind.__name__)) for kind in (Redis, Postgres, Meilisearch)
            )
            settings |= {
                "REDIS_URL": self.redis.url,
                "DATABASE_URL": self.postgres.new_database(),
                "MEILI_URL": self.meilisearch.url,
                "MEILI_MASTER_KEY": self.meilisearch.key,
            }
        self.web = stack.enter_context(Smid(self.folder / "web", settings))
        self.workers = [
            stack.enter_context(Smid(self.folder / f"worker{n}", settings, is_worker=True))
            for n in range(2 * self.is_distributed)
        ] or [self.web]
        assert (
            self.web.run(
                "connect", self.team.name, "--url", self.url, GITEA_ADMIN_TOKEN=self.forge.admin.token
            ).returncode
            == 0
        )

    def _springs(self, *faults):
        with self._lock:
            fault = next((fault for fault in self.planned if fault in faults), None)
            if fault:
                self.planned.remove(fault)
                self.sprung[fault] += 1
            return fault or ""

    def _kill(self, processes):
        with self._restarting:
            for process in processes:
                process.stop()
            for process in processes:
                process.start()

    def _call(self, method, path, body, headers):
        effect = next(
            (name for name, pattern in EFFECTS.items() if method == "POST" and re.search(pattern, path)), None
        )
        fault = self._springs(*(f"{what} {effect}" for what in ("kill before", "kill after", "reply lost after")))
        response = None
        if not self.is_gitea_down and not fault.startswith("kill before"):
            response = requests.request(
                method, self.forge.url + path, data=body, headers=headers, allow_redirects=False
            )
        if fault.startswith("kill"):
            self._kill(self.workers)
        return None if fault else response

    def _deliver(self, body, headers):
        def send(delay=0):
            time.sleep(delay)
            with suppress(requests.RequestException):
                return requests.post(f"{self.web.url}/webhook", data=body, headers=headers, timeout=5)

        is_persons_comment = "comment" in headers["X-Gitea-Event-Type"] and b"<!-- smid" not in body
        fault = self._springs(*AT_DELIVERIES) if is_persons_comment else ""
        if fault in ("delivery doubled", "delivery late"):
            threading.Thread(target=send, args=[2]).start()
        response = None if fault in ("delivery lost", "delivery late") else send()
        if fault == "receiver killed":
            self._kill([self.web])
        return response

    def outages(self):
        own = {"Redis flushed": lambda: redis.Redis.from_url(self.redis.url).flushall()} if self.is_distributed else {}
        for name in ("redis", "postgres", "meilisearch") if self.is_distributed else ():
            own[f"{name} down"] = partial(self._down, getattr(self, name))
        return own | {"Gitea down": self._gitea_down, "disk full": self._disk_full}

    def _down(self, server):
        server.stop()
        time.sleep(2)
        server.start()

    def _gitea_down(self):
        self.is_gitea_down = True
        time.sleep(3)
        self.is_gitea_down = False

    def _disk_full(self):
        """No file may grow, which fails each write as a full disk does."""
        pids = [process.process.pid for process in self.workers]
        pids += [
            int(child)
            for child in Path(f"/proc/{pids[0]}/task/{pids[0]}/children").read_text().split()
            if not self.is_distributed
        ]
        for size in (0, resource.RLIM_INFINITY):
            for pid in pids:
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
            time.sleep(2 if size == 0 else 0)

    def cause(self, name):
        with self._restarting:
            self.outages()[name]()
        self.sprung[name] += 1


def _ask(thread, text, by):
    """Say it again for as long as the bot, having missed the webhook, asks for that."""
    while True:
        thread.comment(text, by)
        reply = thread.next_reply(PATIENCE_SECONDS)
        if "nog een keer" not in reply and "nog eens" not in reply:
            return reply


def _converse(project, number, kind):
    forge = project.forge
    if kind == "review":
        pull = project.pull_request({f"app/A{number}.php": "<?php\nview('bestaat.echt.niet');\n"})
        pull.comment("@smid review")
        wait_for(lambda: pull.bot_reviews or pull.replies, f"the review in {pull.url}", PATIENCE_SECONDS)
        return pull
    issue = project.issue(f"Gesprek {number}")
    text = f'@smid vervang "Afhandelen" door "Tekst {number}"'
    assert f"Tekst {number}" in _ask(issue, text, forge.anna), issue.url
    if kind in SECOND_THOUGHTS:
        return _think_again(issue, text, kind)
    if kind == "unapproved":
        assert "mag pushen" in _ask(issue, "Akkoord apply", forge.rita)
        return issue
    with ThreadPoolExecutor() as beside:
        rival = beside.submit(issue.comment, "Akkoord apply", forge.bram) if kind == "two approvals" else None
        racing = beside.submit(project.push, {f"los{number}.txt": "x"}) if kind == "racing push" else None
        _ask(issue, "Akkoord apply", forge.anna)
    if rival:
        issue.next_reply(PATIENCE_SECONDS)
        if all("nog een keer" in reply["body"] for reply in issue.replies[-2:]):
            _ask(issue, "Akkoord apply", forge.anna)
    if racing:
        racing.exception()  # Gitea may refuse one of two pushes that race each other
    return issue


def _think_again(issue, text, kind):
    """Take the request back or change it, and approve at once, without waiting for a reply."""
    if kind == "edited":
        comments = issue.project.api("GET", f"/issues/{issue.number}/comments")
        request = [one for one in comments if one["user"]["login"] == "anna"][-1]
        issue.edit(request, text.replace("Tekst", "Anders"))
    else:
        issue.comment('toch liever "Anders"' if kind == "corrected" else "@smid annuleer")
    issue.comment("Akkoord apply")
    for _ in range(1 if kind == "edited" else 2):  # an edit whose webhook is lost gets no reply of its own
        issue.next_reply(PATIENCE_SECONDS)
    return issue


def _overtaken(project, thread, comments):
    """Approvals that catching up found and asked for again, and whose signed webhook then came after all."""
    repo, said = project.api("GET"), " ".join(reply["body"] for reply in thread.replies)
    moments = {one["id"]: int(datetime.fromisoformat(one["created_at"]).timestamp()) for one in comments}
    keys = (f"{repo['id']}#{thread.number}:comment:{number}@{moment}" for number, moment in moments.items())
    return sum(
        all(hashlib.sha1(job.encode()).hexdigest()[:16] in said for job in (key, key + ":found")) for key in keys
    )


def _faults_in(project, thread, kind):
    comments = project.api("GET", f"/issues/{thread.number}/comments")
    asked, answered = (
        len(comments) - len(thread.replies),
        len(thread.replies) + (len(thread.bot_reviews) if kind == "review" else 0),
    )
    pulls = [pull for pull in project.pulls if f"Closes #{thread.number}" in pull["body"].split("\n")]
    if overtaken := _overtaken(project, thread, comments):
        print(f"{thread.url}: an approval was asked for again, and then its webhook came")
    if answered - overtaken - asked not in ((0, 1) if kind == "edited" else (0,)):
        yield f"{thread.url}: {asked} comments got {answered} replies: {[one['body'][:50] for one in comments]}"
    if kind in SECOND_THOUGHTS:
        is_last_word = kind != "cancelled" and all("Anders" in pull["title"] for pull in pulls)
        if len(pulls) > is_last_word:
            yield f"{thread.url} ({kind}): pushed against the last word"
    elif len(pulls) != (kind not in ("unapproved", "review")):
        yield f"{thread.url} ({kind}): {len(pulls)} pull requests"
    for pull in pulls:
        if len(project.api("GET", f"/pulls/{pull['number']}/commits")) != 1:
            yield f"{pull['html_url']}: not one commit"


def run(folder, is_distributed, rounds, faults_per_round, conversations_per_round, seed, delivery_faults=AT_DELIVERIES):
    """Returns what went wrong, and how often each fault was sprung."""
    chance, wrong, held = random.Random(seed), [], []
    with ExitStack() as stack:
        saboteur = Saboteur(folder, is_distributed, stack)
        at_effects = []
        for _ in range(rounds):
            at_effects += chance.sample(AT_EFFECTS, len(AT_EFFECTS)) if len(at_effects) < faults_per_round else []
            saboteur.planned += [at_effects.pop(0) for _ in range(faults_per_round)] + chance.sample(delivery_faults, 2)
            projects = [saboteur.team.project() for _ in range(conversations_per_round // len(KINDS))]
            plan = [
                (projects[at // len(KINDS)], len(held) + at, KINDS[at % len(KINDS)])
                for at in range(conversations_per_round)
            ]
            with ThreadPoolExecutor(len(plan)) as pool:
                running = [pool.submit(_converse, *one) for one in plan]
                for outage in chance.sample(sorted(saboteur.outages()), 2):
                    time.sleep(chance.uniform(0.5, 2))
                    saboteur.cause(outage)
                held += [(project, done.result(), kind) for (project, _, kind), done in zip(plan, running, strict=True)]
        wait_for(
            lambda: (
                re.search(r'state="(waiting|running)"} [1-9]', requests.get(f"{saboteur.web.url}/metrics").text) is None
            ),
            "an empty queue",
            PATIENCE_SECONDS,
        )
        for project, thread, kind in held:
            wrong += _faults_in(project, thread, kind)
        for project in {project for project, _, _ in held}:
            heads = {pull["head"]["ref"] for pull in project.pulls}
            wrong += [
                f"{project.name}: the branch {name} has no pull request"
                for name in project.branches
                if name not in {"main", *heads}
            ]
        return wrong, saboteur.sprung
