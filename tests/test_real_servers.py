"""Servers as people really run them, and the replies that the test's own Gitea will not give."""

import datetime
import ipaddress
import sqlite3
import subprocess
from contextlib import closing

import pytest
import redis
import responses
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from kombu.exceptions import OperationalError

from bot.core.errors import UnavailableError
from bot.git.mirror import Mirror
from bot.gitea.client import Gitea, GiteaError
from bot.gitea.payloads import Asset, Repo, User
from bot.gitea.remote import Remote, whoami
from bot.wiring import build_services
from config.settings import Settings
from tests.support.forge import Forge
from tests.support.model import call, calls, finish, routes
from tests.support.programs import installed
from tests.support.servers import SMID, GiteaServer, Postgres, Process, Redis, Smid, free_port, wait_for
from workers.broker import Broker
from workers.catching_up import catch_up

BUTTON = '@smid Vervang "Afhandelen" door "Klaar"'
URL = "http://gitea.invalid"


@pytest.fixture
def remote():
    return Remote(Gitea(URL, "token"), Repo(1, User(1, "team"), "team/app"))


@pytest.fixture
def certificate(tmp_path):
    """The files of a self-signed certificate for loopback, and of its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + datetime.timedelta(days=1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = builder.add_extension(address, False).add_extension(x509.BasicConstraints(True, None), True)
    pem, files = serialization.Encoding.PEM, (tmp_path / "ca.pem", tmp_path / "key.pem")
    files[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    files[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    return files


@responses.activate
def test_an_attachment_in_object_storage_is_fetched_without_the_token(remote):
    responses.get(f"{URL}/attachments/abc", status=307, headers={"Location": "http://storage.invalid/abc?signed"})
    stored = responses.get("http://storage.invalid/abc?signed", body=b"picture")
    assert remote.download(Asset("a.png", "abc", 7), 100) == b"picture"
    assert "Authorization" not in stored.calls[0].request.headers


@responses.activate
@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ({"status": 502, "body": "Bad gateway"}, UnavailableError),
        ({"status": 429}, UnavailableError),
        ({"body": "<html>Sign in to the proxy</html>"}, UnavailableError),
        ({"json": [{"id": "not a number"}]}, GiteaError),
    ],
)
def test_an_odd_reply_is_tried_again_or_named(remote, reply, error):
    responses.get(f"{URL}/api/v1/repos/team/app/issues/1/comments", **reply)
    with pytest.raises(error):
        remote.comments(1)


@responses.activate
def test_a_comment_of_a_deleted_account_and_a_list_that_is_null(remote):
    moment = "2026-01-05T09:00:00+01:00"
    comment = {"id": 1, "body": "x", "user": None, "assets": None, "created_at": moment, "updated_at": moment}
    responses.get(f"{URL}/api/v1/repos/team/app/issues/1/comments", json=[comment])
    responses.get(f"{URL}/api/v1/repos/team/app/issues/1/timeline", body="null")
    assert (remote.comments(1)[0].author.login, remote.timeline(1)) == ("ghost", [])


def test_a_gitea_with_a_private_ca(tmp_path, certificate, monkeypatch):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"):
        monkeypatch.delenv(name, raising=False)
    with GiteaServer(tmp_path / "gitea") as server:
        forge = Forge(server)
    ini = server.folder / "app.ini"
    tls = f"[server]\nPROTOCOL = https\nCERT_FILE = {certificate[0]}\nKEY_FILE = {certificate[1]}"
    ini.write_text(ini.read_text().replace("[server]", tls).replace("http://", "https://"))
    url, token = server.url.replace("http:", "https:"), forge.admin.token
    with Process(server.folder, "tls", server.command, server.env, server.port):
        with pytest.raises(UnavailableError, match="not trusted"):
            whoami(Gitea(url, token))
        assert Mirror(tmp_path / "m.git", url, ca_file=certificate[0]).fetch(
            "beheer/sjabloon", "refs/heads/main", token
        )
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))  # where OpenSSL takes the system's store to be
        assert whoami(Gitea(url, token)).login == "beheer"


def test_the_certificate_of_redis_is_checked(tmp_path, certificate):
    port = free_port()
    command = [installed("servers") / "redis-server", "--bind", "127.0.0.1", "--port", 0, "--tls-port", port]
    command += ["--tls-cert-file", certificate[0], "--tls-key-file", certificate[1], "--tls-auth-clients", "no"]

    def connect(**settings):
        with Broker(Settings(redis_url=f"rediss://127.0.0.1:{port}", **settings)).app.connection_for_write() as made:
            return made.ensure_connection(max_retries=0).connected

    with Process(tmp_path, "redis", command, port=port):
        assert connect(ssl_cert_file=certificate[0])
        with pytest.raises(OperationalError, match="certificate"):
            connect()


def test_a_repository_that_requires_signed_commits(forge, tmp_path):
    team, key = forge.team(), tmp_path / "signing"
    project = team.project()
    project.api("POST", "/branch_protections", rule_name="task/*", enable_push=True, require_signed_commits=True)
    private = ed25519.Ed25519PrivateKey.generate()
    key.touch(0o600)
    key.write_bytes(
        private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
    )
    public = private.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    forge.admin("POST", f"/admin/users/{team.bot.login}/keys", title="signing", key=public.decode())
    with closing(sqlite3.connect(forge.server.folder / "data/gitea.db", timeout=30, isolation_level=None)) as database:
        database.execute("UPDATE public_key SET verified = 1")  # people do this in a form of Gitea's
    with Smid(tmp_path / "smid", team.settings) as smid:
        smid.connect(team.name, forge.admin)
        assert "requires signed commits" in smid.run("doctor", GITEA_ADMIN_TOKEN=forge.admin.token).stdout
        issue = project.issue()
        issue.say(BUTTON)
        assert "GIT_SIGNING_KEY" in issue.say("Akkoord apply")
        smid.stop()
        smid.env["GIT_SIGNING_KEY"] = str(key)
        smid.start()
        assert "/pulls/" in issue.say("Akkoord apply")
        head = project.pulls[0]["head"]["sha"]
        assert project.api("GET", f"/git/commits/{head}")["commit"]["verification"]["verified"]


def test_a_failed_check_is_found_where_the_server_sends_no_status_event(forge, tmp_path):
    team = forge.team()
    project = team.project()
    with Smid(tmp_path, team.settings) as smid:
        smid.connect(project.name, forge.admin)
        project.api("PATCH", f"/hooks/{project.api('GET', '/hooks')[0]['id']}", events=["issues", "pull_request"])
        issue = project.issue()
        issue.say(BUTTON)
        issue.say("Akkoord apply")
        (pull,) = project.pulls
        project.api("POST", f"/statuses/{pull['head']['sha']}", state="failure", context="phpunit")
        catch_up(
            build_services(Settings(gitea_url=forge.url, gitea_token=team.bot.token, smid_data_dir=tmp_path / "data"))
        )
        assert "phpunit" in project.thread_of(pull).next_reply()


def test_each_lane_can_have_its_own_worker_and_celery_shows_the_tasks(forge, model, tmp_path):
    team = forge.team()
    with Redis(tmp_path / "redis") as broker, Postgres(tmp_path / "postgres") as postgres:
        settings = team.settings | {"REDIS_URL": broker.url, "DATABASE_URL": postgres.new_database()}
        settings |= {"LLM_BASE_URL": model.url}
        with Smid(tmp_path / "web", settings) as web, Smid(tmp_path / "quick", settings, lanes="quick,index"):
            web.connect(team.name, forge.admin)
            model.will(routes(), calls(call("write", path="a.txt", content="x"), finish()))
            issue = team.project().issue()
            issue.comment("@smid bouw een export naar Excel")
            wait_for(lambda: redis.Redis.from_url(broker.url).llen("smid.model"), "a task on the model's queue")
            assert "No worker serves checks, media, model" in web.run("doctor", LLM_BASE_URL="").stdout
            with Smid(tmp_path / "model", settings, lanes="model"):
                assert "a.txt" in issue.next_reply()
                inspection = [SMID.with_name("celery"), "--broker", broker.url, "inspect", "stats", "--timeout", "5"]
                assert subprocess.run(inspection, capture_output=True, text=True).stdout.count('"run_job"') == 2
