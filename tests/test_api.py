import os
import subprocess

import openai
import pytest
import requests

from tests.support.model import call, calls, says
from tests.support.servers import SMID

REMEMBER = 'Vervang "Onthoud Mij" door "Blijf"'
QUESTION = "waar staat het wachtwoordbeleid?"
MESSAGES = [{"role": "user", "content": QUESTION}]


@pytest.fixture
def post(smid, forge):
    def posted(path, token=forge.anna.token, **body):
        return requests.post(smid.url + path, json=body, headers={"Authorization": f"Bearer {token}"} if token else {})

    return posted


def test_dry_run_and_apply(forge, project, post, smid):
    assert post("/agent/apply", repo=project.name, confirm="Akkoord apply").status_code == 409
    shown = post("/agent/dryrun", repo=project.name, user_goal=REMEMBER).json()
    assert shown["status"] == "diff" and "+    'remember' => 'Blijf'," in shown["diff"]
    confirmed = {"repo": project.name, "confirm": "Akkoord apply"}
    assert post("/agent/apply", repo=project.name, confirm="ja").json()["error"]["field"] == "confirm"
    assert post("/agent/apply", forge.rita.token, **confirmed).status_code == 403
    assert post("/agent/apply", forge.bram.token, **confirmed, proposal_id=shown["proposal_id"]).status_code == 404
    assert post("/agent/apply", forge.anna.new_token(["read:user", "read:repository"]), **confirmed).status_code == 403
    assert project.branches == ["main"]

    applied = post("/agent/apply", **confirmed).json()
    (pull,) = project.pulls
    assert (applied["url"], pull["user"]["login"]) == (pull["html_url"], "anna")
    assert post("/agent/apply", **confirmed).status_code == 409
    assert not smid.files_holding(forge.anna.token)


def test_a_stale_dry_run_is_not_applied(project, post):
    post("/agent/dryrun", repo=project.name, user_goal=REMEMBER)
    project.push({"lang/nl/auth.php": ("Inloggen", "Log in")})
    assert (
        "lang/nl/auth.php changed"
        in post("/agent/apply", repo=project.name, confirm="Akkoord apply").json()["error"]["message"]
    )


def test_errors_name_the_field(project, post):
    assert [post("/qa/ask", token, repo=project.name, question="x").status_code for token in ("", "fout")] == [401, 401]
    assert post("/qa/ask", repo=project.name).json()["error"]["field"] == "question"
    assert post("/tools/retrieve", query="x", k=0).json()["error"]["field"] == "k"


def test_another_persons_repository_stays_invisible(forge, project, post, smid):
    outsider = forge.person(f"buiten{project.api('GET')['id']}")
    bodies = {
        "/agent/dryrun": {"user_goal": REMEMBER},
        "/agent/apply": {"confirm": "Akkoord apply"},
        "/qa/ask": {"question": QUESTION},
        "/tools/retrieve": {"query": QUESTION},
        "/chat": {"messages": MESSAGES},
        "/v1/chat/completions": {"messages": MESSAGES},
    }
    project.let_support_in()
    for person in (outsider, forge.ivo):
        for path, body in bodies.items():
            hidden, absent = (
                post(path, person.token, repo=name, model=name, **body) for name in (project.name, "bestaat/niet")
            )
            assert (hidden.status_code, hidden.json()) == (404, absent.json()), path
        assert post("/tools/retrieve", person.token, query=QUESTION).json() == {"files": []}
        assert (
            requests.get(f"{smid.url}/v1/models", headers={"Authorization": f"Bearer {person.token}"}).json()["data"]
            == []
        )
        for path in (
            "/chat",
            "/tools/tts",
            "/tools/stt",
            "/tools/ocr",
            "/tools/pdf",
            "/v1/audio/speech",
            "/v1/audio/transcriptions",
        ):
            assert post(path, person.token, messages=MESSAGES, text="x", input="x").status_code == 403, path


def test_retrieval_across_repositories(forge, team, post):
    person, projects = forge.person(f"lezer-{team.name}"), [team.project(), team.project()]
    for project in projects:
        project.api("PUT", f"/collaborators/{person.login}", permission="read")
    files = post("/tools/retrieve", person.token, query="password policy", k=2).json()["files"]
    assert {(file["repo"], file["path"]) for file in files} == {
        (project.name, "app/Providers/AppServiceProvider.php") for project in projects
    }
    assert "Bronnen" in post("/chat", person.token, messages=MESSAGES).json()["answer"]


def test_the_openai_client_with_no_model(forge, project, smid):
    client = openai.OpenAI(base_url=f"{smid.url}/v1", api_key=forge.rita.token)
    assert project.name in [one.id for one in client.models.list()]
    whole = client.chat.completions.create(model=project.name, messages=MESSAGES).choices[0].message.content
    streamed = client.chat.completions.create(model=project.name, messages=MESSAGES, stream=True)
    assert "AppServiceProvider" in whole == "".join(chunk.choices[0].delta.content or "" for chunk in streamed)


def test_the_openai_client_with_a_model(forge, lab, model):
    name, client = lab.project().name, openai.OpenAI(base_url=f"{lab.smid.url}/v1", api_key=forge.rita.token)
    model.will(says("Twaalf tekens."))
    streamed = client.chat.completions.create(model=name, messages=MESSAGES, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in streamed) == "Twaalf tekens."
    assert "Password::min(12)" in model.prompt()
    model.will(calls(call("weer", stad="Delft")))
    tools = [{"type": "function", "function": {"name": "weer"}}]
    assert (
        client.chat.completions.create(model=name, messages=MESSAGES, tools=tools)
        .choices[0]
        .message.tool_calls[0]
        .function.name
        == "weer"
    )
    assert (model.requests[0]["tools"], model.requests[0]["model"]) == (tools, "small")


def test_the_document_offers_no_way_to_apply_and_holds_under_schemathesis(forge, team, smid, tmp_path):
    document = requests.get(f"{smid.url}/openapi.json")
    assert "apply" not in document.text
    assert {
        one["post"]["operationId"] for one in document.json()["paths"].values() if "operationId" in one.get("post", {})
    } == {"dry_run", "ask", "retrieve"}
    person = forge.person(f"fuzz-{team.name}")
    team.project().api("PUT", f"/collaborators/{person.login}", permission="read")
    checks = (
        "response_schema_conformance,status_code_conformance,content_type_conformance,ignored_auth,not_a_server_error"
    )
    options = [
        "-H",
        f"Authorization: Bearer {person.token}",
        "-c",
        checks,
        "-n",
        "12",
        "--seed",
        "1",
        "--phases",
        "fuzzing",
        "--exclude-path-regex",
        "tts|speech",
    ]
    done = subprocess.run(
        [SMID.with_name("schemathesis"), "run", f"{smid.url}/openapi.json", *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"NO_COLOR": "1"},
    )
    assert done.returncode == 0, done.stdout[-4000:]
