"""People, repositories and threads on a real Gitea."""

import base64
import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import requests

from tests.support.servers import wait_for

MELDINGEN = Path(__file__).parents[1] / "meldingen"
BOT_SCOPES = ["write:repository", "write:issue", "read:user"]
_numbers = itertools.count(1)


def git(folder, *arguments, **options):
    identity = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "core.autocrlf=false",
        "-c",
        "commit.gpgsign=false",
    ]
    return (
        subprocess.run(
            ["git", "-C", str(folder), *identity, *map(str, arguments)], check=True, capture_output=True, **options
        )
        .stdout.decode(errors="replace")
        .strip()
    )


def commit_files(folder, files, message="Change"):
    """Write text or bytes, delete for None, and commit."""
    for path, content in files.items():
        file = Path(folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    git(folder, "add", "-A", "-f")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def new_clone(folder, files=None, like=MELDINGEN):
    if like:
        shutil.copytree(like, folder, dirs_exist_ok=True)
    Path(folder).mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    commit_files(folder, files or {}, "Begin")
    return Path(folder)


class Person:
    def __init__(self, server, login, scopes=("all",)):
        self.server, self.login, self._session = server, login, requests.Session()
        self.token = self.new_token(scopes)

    def new_token(self, scopes):
        made = requests.post(
            f"{self.server.url}/api/v1/users/{self.login}/tokens",
            auth=(self.login, self.server.password),
            json={"name": secrets.token_hex(4), "scopes": list(scopes)},
        )
        return made.json()["sha1"]

    def request(self, method, path, **options):
        return self._session.request(
            method,
            f"{self.server.url}/api/v1{path}",
            headers={"Authorization": f"token {self.token}"},
            timeout=60,
            **options,
        )

    def __call__(self, method, path, /, **body):
        response = self.request(method, path, **{"params" if method == "GET" else "json": body})
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:300]}"
        return response.json() if response.content and "json" in response.headers["Content-Type"] else response.text

    def git(self, folder, *arguments):
        header = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "http.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: token {self.token}",
        }
        return git(folder, *arguments, env=os.environ | header)


class Forge:
    """anna and bram may push, rita may read, and ivo gets access to issues alone from `let_support_in`."""

    def __init__(self, server):
        self.server, self.url, self.admin = server, server.url, Person(server, "beheer")
        self.anna, self.bram, self.rita, self.ivo = map(self.person, ("anna", "bram", "rita", "ivo"))
        self.admin("POST", "/user/repos", name="sjabloon", private=True, template=True, default_branch="main")
        with tempfile.TemporaryDirectory() as folder:
            self.admin.git(new_clone(folder), "push", f"{self.url}/beheer/sjabloon.git", "main")
        self.wait_for_push("beheer/sjabloon")

    def wait_for_push(self, name):
        """Gitea takes a first push in through a queue, and until then treats the repository as empty."""
        wait_for(lambda: not self.admin("GET", f"/repos/{name}")["empty"], f"the first push to {name}")

    def person(self, login, scopes=("all",)):
        self.admin(
            "POST",
            "/admin/users",
            username=login,
            email=f"{login}@example.invalid",
            password=self.server.password,
            must_change_password=False,
        )
        return Person(self.server, login, scopes)

    def team(self, bot_name=None, name=None):
        return Team(self, name or f"team{next(_numbers)}", self.person(bot_name or f"smid{next(_numbers)}", BOT_SCOPES))


class Team:
    """An organisation whose bot has only write access."""

    def __init__(self, forge, name, bot):
        self.forge, self.name, self.bot, self.groups = forge, name, bot, {}
        forge.admin("POST", "/orgs", username=name)
        units = ("repo.code", "repo.issues", "repo.pulls")
        groups = {
            "schrijvers": (dict.fromkeys(units, "write"), [forge.anna, forge.bram, bot]),
            "lezers": (dict.fromkeys(units, "read"), [forge.rita]),
            "support": ({"repo.issues": "write"}, [forge.ivo]),
        }
        for group, (rights, members) in groups.items():
            made = forge.admin(
                "POST",
                f"/orgs/{name}/teams",
                name=group,
                permission="read",
                units_map=rights,
                includes_all_repositories=group != "support",
            )
            self.groups[group] = made["id"]
            for member in members:
                forge.admin("PUT", f"/teams/{made['id']}/members/{member.login}")
        self.settings = {"GITEA_URL": forge.url, "GITEA_TOKEN": bot.token}

    def project(self, name=None, clone=None, is_empty=False, branch="main"):
        name, admin = name or f"app{next(_numbers)}", self.forge.admin
        if clone or is_empty:
            admin("POST", f"/orgs/{self.name}/repos", name=name, private=True, default_branch=branch)
        else:
            admin("POST", "/repos/beheer/sjabloon/generate", owner=self.name, name=name, private=True, git_content=True)
            admin("GET", f"/repos/{self.name}/{name}/branches")  # only this makes Gitea record a generated branch
        if clone:
            admin.git(clone, "push", f"{self.forge.url}/{self.name}/{name}.git", f"HEAD:refs/heads/{branch}")
            self.forge.wait_for_push(f"{self.name}/{name}")
        return Project(self, f"{self.name}/{name}")


class Project:
    def __init__(self, team, name):
        self.team, self.forge, self.name = team, team.forge, name

    def api(self, method, path="", by=None, **body):
        return (by or self.forge.admin)(method, f"/repos/{self.name}{path}", **body)

    def let_support_in(self):
        self.forge.admin("PUT", f"/teams/{self.team.groups['support']}/repos/{self.name}")

    def issue(self, title="Een vraag", body="", by=None, **fields):
        body = body.replace("@smid", f"@{self.team.bot.login}")
        return Thread(
            self, self.api("POST", "/issues", by or self.forge.anna, title=title, body=body, **fields)["number"]
        )

    def read(self, path, ref="main"):
        return self.forge.admin.request("GET", f"/repos/{self.name}/raw/{path}", params={"ref": ref}).text

    def push(self, files, branch="main", new_branch="", by=None):
        """Each file gets a text, None to delete it, or an (old, new) pair."""
        changes = []
        for path, content in files.items():
            found = self.forge.admin.request("GET", f"/repos/{self.name}/contents/{path}", params={"ref": branch})
            content = self.read(path, branch).replace(*content) if isinstance(content, tuple) else content
            encoded = base64.b64encode(content.encode() if isinstance(content, str) else content or b"").decode()
            operation = "delete" if content is None else "update" if found.ok else "create"
            changes.append(
                {"operation": operation, "path": path, "content": encoded, "sha": found.json().get("sha", "")}
            )
        return self.api(
            "POST", "/contents", by or self.forge.bram, files=changes, branch=branch, new_branch=new_branch
        )["commit"]["sha"]

    def pull_request(self, files, by=None, body=""):
        branch = f"werk{next(_numbers)}"
        self.push(files, new_branch=branch, by=by)
        made = self.api(
            "POST", "/pulls", by or self.forge.bram, head=branch, base="main", title="Een wijziging", body=body
        )
        return Thread(self, made["number"], branch)

    @property
    def branches(self):
        return sorted(branch["name"] for branch in self.api("GET", "/branches", limit=50) or [])

    @property
    def pulls(self):
        return sorted(self.api("GET", "/pulls", state="all", limit=50), key=lambda pull: pull["number"])

    def thread_of(self, pull):
        return Thread(self, pull["number"], pull["head"]["ref"])


class Thread:
    def __init__(self, project, number, branch=""):
        self.project, self.number, self.branch, self._read = project, number, branch, 0
        self.url, self._bot = f"{project.forge.url}/{project.name}/issues/{number}", project.team.bot.login

    def comment(self, text, by=None):
        return self.project.api(
            "POST",
            f"/issues/{self.number}/comments",
            by or self.project.forge.anna,
            body=text.replace("@smid", f"@{self._bot}"),
        )

    def edit(self, comment, text, by=None):
        """Edit a comment or, with None, the issue's own text."""
        path = f"/issues/comments/{comment['id']}" if comment else f"/issues/{self.number}"
        self.project.api("PATCH", path, by or self.project.forge.anna, body=text.replace("@smid", f"@{self._bot}"))

    def attach(self, name, content, by=None):
        made = (by or self.project.forge.anna).request(
            "POST", f"/repos/{self.project.name}/issues/{self.number}/assets", files={"attachment": (name, content)}
        )
        assert made.ok, made.text

    @property
    def bot_comments(self):
        return [
            found
            for found in self.project.api("GET", f"/issues/{self.number}/comments")
            if found["user"]["login"] == self._bot
        ]

    @property
    def replies(self):
        return [found for found in self.bot_comments if "<!-- smid progress" not in found["body"]]

    def next_reply(self, seconds=40):
        self.last = wait_for(lambda: self.replies[self._read :], f"a reply in {self.url}", seconds)[0]
        self._read += 1
        return self.last["body"]

    def say(self, text, by=None):
        self.comment(text, by)
        return self.next_reply()

    def assert_ignored(self, text, by=None):
        """A thread's requests are answered in order, so any reply to `text` would come before the help."""
        self.comment(text, by)
        reply = self.say("@smid help")
        assert "|---|---|" in reply, f"{text!r} got the reply {reply!r}"

    def review(self, verdict="COMMENT", body="", comments=(), by=None):
        inline = [
            {"path": path, "new_position": line, "body": text.replace("@smid", f"@{self._bot}")}
            for path, line, text in comments
        ]
        return self.project.api(
            "POST",
            f"/pulls/{self.number}/reviews",
            by or self.project.forge.anna,
            event=verdict,
            body=body.replace("@smid", f"@{self._bot}"),
            comments=inline,
        )

    @property
    def bot_reviews(self):
        found = [
            one
            for one in self.project.api("GET", f"/pulls/{self.number}/reviews")
            if one["user"]["login"] == self._bot and one["state"] not in ("REQUEST_REVIEW", "PENDING")
        ]
        return [
            one | {"inline": self.project.api("GET", f"/pulls/{self.number}/reviews/{one['id']}/comments")}
            for one in found
        ]

    def wait_for_review(self, count=1):
        return wait_for(lambda: self.bot_reviews[count - 1 :], f"review {count} in {self.url}")[0]

    def merge(self):
        path = f"/repos/{self.project.name}/pulls/{self.number}/merge"
        wait_for(lambda: self.project.forge.anna.request("POST", path, json={"Do": "merge"}).ok, "the merge")
