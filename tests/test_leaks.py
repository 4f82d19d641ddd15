"""Code and secrets reach only those who may have them."""

import base64
import random
import subprocess
import time

import pytest
import requests

from bot.core.changes import FileChange, patch
from bot.core.secrets import MASK, masked
from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from config.settings import Settings
from tests.support.forge import Project, new_clone
from tests.support.model import call, calls, finish, routes
from tests.support.servers import Smid

BUTTON = '@smid Vervang "Afhandelen" door "Klaar"'
# Put together here, so that no scanner takes this file for a leak.
STRIPE = "sk_" + "live_" + "a1B2c3D4" * 3
KEY_BODY = base64.b64encode(random.Random(1).randbytes(96)).decode()
PRIVATE_KEY = f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{KEY_BODY[:64]}\n{KEY_BODY[64:]}\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        (f"$client = new Stripe('{STRIPE}');", STRIPE),
        ("'api_key' => 'k8Hn2mQ9xLp4',", "k8Hn2mQ9xLp4"),
        ("      MYSQL_ROOT_PASSWORD: geheimpje", "geheimpje"),
        ("+      - DB_PASSWORD=zomer2026", "zomer2026"),
        ("DB_PASSWORD: ${DB_PASSWORD:-zomer2026}", "zomer2026"),
        ("mysql://root:zomer2026@db/app", "zomer2026"),
        ("$id = 'AKIA" + "ABCDEFGHIJKLMNOP';", "ABCDEFGHIJKLMNOP"),
        (PRIVATE_KEY, KEY_BODY[64:]),
        (f"deploy:2: {KEY_BODY[:64]}", KEY_BODY[:64]),
    ],
)
def test_a_secret_is_masked_and_its_lines_stay(line, secret):
    hidden = masked(line)
    assert secret not in hidden and MASK in hidden
    assert hidden.count("\n") == line.count("\n") and masked(hidden) == hidden


@pytest.mark.parametrize(
    "line",
    [
        "'password' => 'required|min:8',",
        "'password' => 'Wachtwoord',",
        "DB_PASSWORD: ${DB_PASSWORD}",
        "MAIL_PASSWORD=null",
        "'key' => env('APP_KEY'),",
        "    password: string",
        "http://git.example.invalid/a/b/src/commit/0123456789abcdef0123456789abcdef01234567/app/A.php#L1",
    ],
)
def test_ordinary_code_is_not_masked(line):
    assert masked(line) == line


def test_a_patch_beside_a_secret_applies_without_holding_it(tmp_path):
    before = f"<?php\n$key = '{STRIPE}';\n$label = 'Oud';\n".encode()
    after = before.replace(b"Oud", b"Nieuw")
    text = patch([FileChange("a.php", before, after)])
    clone = new_clone(tmp_path, {"a.php": before}, like=None)
    subprocess.run(["git", "apply"], cwd=clone, input=text.encode(), check=True)
    assert (clone / "a.php").read_bytes() == after and STRIPE not in text


def test_the_sample_of_the_environment_is_readable_and_its_copies_are_not(open_app):
    files = {".env.example": "APP_NAME=Meldpunt\n", ".env_backup": "APP_NAME=Meldpunt\n", "deploy": PRIVATE_KEY}
    assert files.keys() & open_app(files).snapshot.files.keys() == {".env.example"}


def test_no_reply_shows_a_secret(project, issue):
    config = f"<?php\nreturn [\n'key' => '{STRIPE}',\n'label' => 'Betaal nu',\n'secret' => 'k8Hn2mQ9xLp4',\n];\n"
    project.push({"config/betalen.php": config})
    replies = [issue.say(f"@smid {text}") for text in ("wat is betalen.secret?", 'Zet betalen.label op "Reken af"')]
    assert all(MASK in reply and STRIPE not in reply and "k8Hn2mQ9xLp4" not in reply for reply in replies)
    issue.say("Akkoord apply")
    assert STRIPE in project.read("config/betalen.php", project.pulls[0]["head"]["ref"])


def test_no_secret_reaches_the_model(lab, model):
    project = lab.project()
    files = {"deploy": PRIVATE_KEY, ".env_backup": "A=winter2026\n", "compose.yml": "db:\n  DB_PASSWORD: zomer2026\n"}
    project.push(files)
    reading = [call("read", path=path) for path in files] + [call("grep", text=KEY_BODY[:8])]
    model.will(routes(), calls(*reading), calls(call("write", path="a.txt", content="x"), finish()))
    project.issue().say("@smid bouw een export naar Excel")
    assert "compose.yml, lines 1-2" in model.everything_sent
    assert not any(secret in model.everything_sent for secret in (KEY_BODY[:64], "winter2026", "zomer2026"))


def test_where_a_support_desk_reads_along_no_code_is_quoted(forge, project, issue):
    project.let_support_in()
    described = issue.say(BUTTON, by=forge.ivo)
    assert "`Afhandelen` → `Klaar`" in described and "index.blade.php" in described and "x-knop" not in described
    assert "nog niet getoond" in issue.say("Akkoord apply")
    assert "Alleen wie mag pushen" in issue.say("@smid diff", by=forge.ivo)
    assert "<x-knop>Klaar" in issue.say("@smid diff")
    assert "/pulls/" in issue.say("Akkoord apply")

    other = project.issue()
    for text in ("@smid waar staat het wachtwoordbeleid?", "@smid Zet meldingen.per_pagina op 50"):
        assert "niet lezen" in other.say(text, by=forge.ivo)
    answer = other.say("@smid wat is meldingen.bewaartermijn?")
    assert "`365`" not in answer and "config/meldingen.php" in answer
    project.push({".smid.toml": "quote_code = true\n"})
    assert "<x-knop>Klaar" in other.say(BUTTON)


def test_a_strangers_public_repository_is_not_served(forge, tmp_path):
    team = forge.team()
    stranger, own = forge.person(f"vreemd{team.name}"), team.project()
    forge.admin("POST", "/repos/beheer/sjabloon/generate", owner=stranger.login, name="open", git_content=True)
    public = Project(team, f"{stranger.login}/open")
    with Smid(tmp_path, team.settings) as smid:
        smid.stop()
        time.sleep(1.1)  # Gitea's clock counts in seconds
        ignored, answered = public.issue("Vraag", "@smid help", by=stranger), own.issue("Vraag", "@smid help")
        smid.start()
        answered.next_reply()
        headers = {"Authorization": f"Bearer {stranger.token}"}
        asked = requests.post(f"{smid.url}/qa/ask", json={"repo": public.name, "question": "waar?"}, headers=headers)
        assert asked.status_code == 404
        assert requests.get(f"{smid.url}/v1/models", headers=headers).json()["data"] == []
        assert ignored.replies == [] and not smid.sql(
            "SELECT 1 FROM jobs WHERE kind != 'call' AND repo_id = ?", public.api("GET")["id"]
        )
    forge.admin("DELETE", f"/repos/{public.name}")


def test_an_ignore_pattern_with_many_stars_ends(tmp_path):
    clone = new_clone(tmp_path, {"a" * 60 + ".php": "<?php"})
    repository = Repository.containing(clone)
    library = Libraries(Settings()).of_clone(repository)
    codebase = library.at(repository.resolve("HEAD"), ignore=("*a" * 25 + "*b", "lang/"))
    assert "a" * 60 + ".php" in codebase.snapshot.files and "lang/nl/auth.php" not in codebase.snapshot.files
