import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests
import yaml

from bot.source.deriving import FEWEST_SHARED
from tests.support.forge import Forge, commit_files, git, new_clone
from tests.support.servers import SMID, GiteaServer, Process, Smid, free_port, wait_for

ROOT = Path(__file__).parents[1]
REMEMBER = 'Vervang "Onthoud Mij" door "Blijf"'


def smid_command(*arguments, stdin="", cwd=None, **settings):
    return subprocess.run(
        [SMID, *map(str, arguments)], input=stdin, cwd=cwd, env=os.environ | settings, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return new_clone(tmp_path_factory.mktemp("clone"))


def test_the_local_commands(clone):
    assert smid_command("index", "--repo", clone).returncode == 0
    routes = json.loads(smid_command("routes", "--repo", clone, "--json").stdout)
    assert {
        "methods": ["GET"],
        "uri": "login",
        "name": "login",
        "action": "App\\Http\\Controllers\\LoginController@create",
    }.items() <= routes[1].items()
    assert "Bronnen:" in smid_command("ask", "waar", "staat", "het", "wachtwoordbeleid?", cwd=clone / "app").stdout
    lines = smid_command(
        "retrieve", "--repo", clone, "--jsonl", stdin='{"text": "password policy"}\nrubbish\n\n{"text": "sluiten"}\n'
    ).stdout
    first, fault, last = map(json.loads, lines.splitlines())
    assert first["files"][0]["path"] == "app/Providers/AppServiceProvider.php" and first["files"][0]["why"]
    assert "error" in fault and last["files"]
    git(
        clone,
        "apply",
        "--check",
        input=json.loads(smid_command("dryrun", "--repo", clone, "--json", REMEMBER).stdout)["diff"].encode(),
    )
    assert git(clone, "status", "--porcelain") == ""


@pytest.mark.parametrize("arguments", [["--help"], ["routes"], ["dryrun", REMEMBER]])
def test_a_command_imports_only_what_it_uses(clone, arguments):
    imported = subprocess.run(
        [sys.executable, "-X", "importtime", SMID, *arguments], cwd=clone, capture_output=True, text=True, check=True
    ).stderr
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "typer" in names
    assert not names & {"numpy", "scipy", "torch", "onnxruntime", "sqlalchemy", "flask", "celery", "openai", "requests"}


@pytest.mark.parametrize(
    ("arguments", "settings", "said"),
    [
        (["serve"], {}, "Set GITEA_URL and GITEA_TOKEN"),
        (["serve"], {"GITEA_URL": "gitea.example", "GITEA_TOKEN": "x"}, "GITEA_URL: must be an address"),
        (
            ["serve"],
            {"GITEA_URL": "http://127.0.0.1:1", "GITEA_TOKEN": "x", "DATABASE_URL": "mysql://x"},
            "DATABASE_URL",
        ),
        (["routes"], {"AGENT_ACCESS_MODE": "yolo"}, "AGENT_ACCESS_MODE"),
        (["routes"], {}, "git repository"),
        (["--env-file", "weg.env", "routes"], {}, "does not exist"),
    ],
)
def test_a_mistake_stops_it_with_one_line(tmp_path, arguments, settings, said):
    (tmp_path / ".env").write_text("GITEA_URL=http://127.0.0.1:1\nGITEA_TOKEN=of-an-application\n")
    done = smid_command(*arguments, cwd=tmp_path, **settings)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert said in done.stderr


def test_a_settings_file_as_people_save_it(clone, tmp_path):
    (tmp_path / "smid.env").write_bytes(
        b"\xef\xbb\xbfexport rag_n_results = \" 2 \"  \r\nAGENT_ACCESS_MODE='Safe' # nooit pushen\r\nMEILI_URL=\r\n"
    )
    assert (
        len(
            json.loads(
                smid_command("retrieve", "--repo", clone, "--json", "melding", SMID_DATA_DIR=str(tmp_path)).stdout
            )["files"]
        )
        == 2
    )


def test_adopting_it_under_a_sub_path_with_a_develop_branch(tmp_path):
    with GiteaServer(tmp_path / "gitea", "/git", allowed_hosts="external") as gitea:
        forge = Forge(gitea)
        team = forge.team()
        project = team.project(clone=new_clone(tmp_path / "app"), branch="develop")
        smid = Smid(tmp_path / "smid", team.settings)

        def doctor(**settings):
            done = smid.run("doctor", GITEA_ADMIN_TOKEN=forge.admin.token, **settings)
            assert done.returncode == ("FAIL" in done.stdout) and "Traceback" not in done.stderr
            return done.stdout

        assert "sub-path" in doctor(GITEA_URL=forge.url + "/fout")
        assert "does not accept GITEA_TOKEN" in doctor(GITEA_TOKEN="fout")
        report = doctor(
            GITEA_TOKEN=team.bot.new_token(["read:user", "read:issue", "write:repository"]), AGENT_DEFAULT_BRANCH="main"
        )
        assert all(
            said in report
            for said in (
                "lacks the scope write:issue",
                "`main` does not exist",
                "has no webhook",
                "No worker is running",
            )
        )
        assert "GITEA_ADMIN_TOKEN" in smid.run("connect", project.name, "--url", smid.url).stderr
        for _ in range(2):
            smid.connect(project.name, forge.admin)
        assert len(project.api("GET", "/hooks")) == 1
        with smid:
            assert "ALLOWED_HOST_LIST = loopback" in doctor()
            gitea.stop()
            settings = gitea.folder / "app.ini"
            settings.write_text(settings.read_text().replace("= external", "= loopback"))
            gitea.start()
            assert "FAIL" not in doctor()
            issue = project.issue()
            issue.say(f"@smid {REMEMBER}")
            assert "/git/" in issue.say("Akkoord apply")
            assert project.pulls[0]["base"]["ref"] == "develop"


def test_the_procfile_runs_the_main_job_and_health_knows_a_dead_worker(forge, redis, postgres, tmp_path):
    team, port = forge.team(), free_port()
    settings = team.settings | {
        "REDIS_URL": redis.url,
        "DATABASE_URL": postgres.new_database(),
        "PATH": f"{SMID.parent}:{os.environ['PATH']}",
    }
    honcho = Process(
        tmp_path,
        "honcho",
        [SMID.with_name("honcho"), "start", "-f", ROOT / "Procfile", "-d", tmp_path, "-p", port],
        settings,
        port,
    )
    other = Smid(tmp_path / "other", settings)
    honcho.start()
    try:
        assert (
            other.run(
                "connect", team.name, "--url", f"http://127.0.0.1:{port}", GITEA_ADMIN_TOKEN=forge.admin.token
            ).returncode
            == 0
        )
        issue = team.project().issue()
        issue.say(f"@smid {REMEMBER}")
        assert "/pulls/" in issue.say("Akkoord apply")
    finally:
        honcho.stop(15)
    with other:
        health = wait_for(
            lambda: (found := requests.get(f"{other.url}/healthz")).status_code == 503 and [found],
            "the worker to be missed",
        )[0]
        assert health.json()["worker"] == "dead"


def test_the_compose_file_has_no_default_secrets_and_checks_health():
    text = (ROOT / "docker-compose.yml").read_text()
    services = yaml.safe_load(text)["services"]
    assert {"web", "worker", "redis", "postgres", "meilisearch"} == services.keys()
    assert all("healthcheck" in service for service in services.values())
    for secret in ("GITEA_TOKEN", "POSTGRES_PASSWORD", "MEILI_MASTER_KEY"):
        assert f"${{{secret}:?" in text and f"${{{secret}:-" not in text


def test_a_sha256_repository_is_read(tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256")
    commit_files(tmp_path, {"a.blade.php": "<b>Onthoud Mij</b>\n"})
    assert "+<b>Blijf" in smid_command("dryrun", "--repo", tmp_path, REMEMBER).stdout


@pytest.mark.parametrize("pattern", ["lang\\nl\\", "!"])
def test_a_broken_ignore_pattern_is_named(tmp_path, pattern):
    done = smid_command("routes", "--repo", new_clone(tmp_path, {".smid.toml": f"ignore = ['{pattern}']"}))
    assert done.returncode == 1 and done.stderr.startswith("smid: ") and "ignore" in done.stderr


def test_an_odd_environment_gives_no_traceback(clone, tmp_path):
    (file := tmp_path / "file").touch()
    assert smid_command("routes", "--repo", clone, SMID_DATA_DIR=str(file)).stderr.startswith("smid: ")
    assert (
        "café"
        in smid_command("dryrun", "--repo", clone, 'Vervang "Onthoud Mij" door "café"', PYTHONIOENCODING="ascii").stdout
    )


def test_indexing_runs_nothing_from_the_current_folder(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {f"a/{number}.txt": str(number) for number in range(FEWEST_SHARED)} | {"loky.py": trap, "select.py": trap}
    assert smid_command("routes", cwd=new_clone(tmp_path / "app", files)).returncode == 0
    assert not (tmp_path / "ran").exists()


def test_a_damaged_object_is_not_read_as_an_empty_file(tmp_path):
    clone = new_clone(tmp_path, {"a.txt": "\n".join(map(str, range(9000)))}, like=None)
    blob = git(clone, "rev-parse", "HEAD:a.txt")
    file = clone / ".git/objects" / blob[:2] / blob[2:]
    file.chmod(0o644)
    file.write_bytes(file.read_bytes()[:3000])
    done = smid_command("routes", "--repo", clone)
    assert done.returncode == 1 and "git fsck" in done.stderr
