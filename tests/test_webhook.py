import hashlib
import hmac
import json
from pathlib import Path

import pytest
import requests

from tests.conftest import SECRET
from tests.support.servers import wait_for


def deliver(smid, body, secret=SECRET, event="issue_comment"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {
        "X-Gitea-Event-Type": event,
        "X-Gitea-Signature": hmac.new(secret.encode(), body, hashlib.sha256).hexdigest() if secret else "",
    }
    return requests.post(f"{smid.url}/webhook", data=body, headers=headers)


def payload_of(thread, comment, by):
    project = thread.project
    return {
        "action": "created",
        "repository": project.api("GET", by=by),
        "issue": project.api("GET", f"/issues/{thread.number}"),
        "comment": comment,
        "sender": comment["user"],
    }


@pytest.mark.parametrize(
    ("body", "secret", "status"),
    [
        (b"{}", "wrong", 401),
        (b"{}", "", 401),
        (b"{", SECRET, 400),
        (b"[]", SECRET, 400),
        (b"{}", SECRET, 400),
        (b"[" * 100_000, SECRET, 400),
        (b" " * 6_000_000, SECRET, 413),
    ],
    ids=["wrong", "unsigned", "not JSON", "a list", "empty", "nested", "oversized"],
)
def test_bad_deliveries(smid, body, secret, status):
    response = deliver(smid, body, secret)
    assert (response.status_code, bool(response.json()["error"]["message"])) == (status, True)


def test_a_replay_does_nothing(forge, project, issue, smid):
    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    approval = issue.comment("Akkoord apply")
    issue.next_reply()
    assert deliver(smid, payload_of(issue, approval, forge.anna)).json() == {"job": None}
    issue.assert_ignored("Dank")
    assert len(project.pulls) == 1


def test_an_approval_whose_event_does_not_tell_the_rights_is_refused(forge, project, issue, smid):
    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    payload = payload_of(issue, issue.comment("Even kijken") | {"id": 10**9, "body": "Akkoord apply"}, forge.anna)
    del payload["repository"]["permissions"]
    deliver(smid, payload)
    assert "vertelde mij niet" in issue.next_reply()


def test_one_owners_secret_cannot_forge_anothers_events(forge, project, issue, smid):
    other = forge.admin("POST", "/orgs", username=f"ander{project.api('GET')['id']}")
    smid.connect(other["username"], forge.admin)
    ((secret,),) = smid.sql("SELECT secret FROM hooks WHERE owner_id = ?", other["id"])
    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    payload = payload_of(issue, issue.comment("Even kijken") | {"id": 10**9, "body": "Akkoord apply"}, forge.anna)
    assert deliver(smid, payload, secret).status_code == 401
    payload["repository"]["owner"]["id"] = other["id"]
    assert deliver(smid, payload, secret).status_code == 202
    issue.assert_ignored("Dank")
    assert project.branches == ["main"]


def test_an_archived_repository_gets_a_log_line(forge, project, issue, smid):
    payload = payload_of(
        issue, issue.comment("Even kijken") | {"id": 10**9, "body": f"@{project.team.bot.login} help"}, forge.anna
    )
    project.api("PATCH", archived=True)
    deliver(smid, payload)
    line = wait_for(
        lambda: [line for line in smid.log.split("\n") if f"{project.name}: it is archived" in line], "the log line"
    )[0]
    assert json.loads(line)["job"]


def test_health_metrics_and_no_torch(smid, issue):
    issue.say("@smid waar staat het wachtwoordbeleid?")
    assert requests.get(f"{smid.url}/healthz").json()["worker"] in ("idle", "busy")
    assert "smid_workers 1.0" in requests.get(f"{smid.url}/metrics").text
    (child,) = Path(f"/proc/{smid.process.pid}/task/{smid.process.pid}/children").read_text().split()
    assert "libtorch" not in Path(f"/proc/{child}/maps").read_text()
