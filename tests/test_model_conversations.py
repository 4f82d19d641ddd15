import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.model import call, calls, finish, routes, says
from tests.support.servers import wait_for
from tests.test_agent import FILLABLE, MODEL, REQUEST

LAST_MODEL_JOB = "SELECT state, failures FROM jobs WHERE lane = 'model' ORDER BY id DESC LIMIT 1"
RUNNER = "#!/usr/bin/env php\n<?php require $argv[1];\n"
PHP_TEST = """<?php
use App\\Prijs;
require 'app/Prijs.php';
if (Prijs::metBtw(100) !== 121) {
    fwrite(STDERR, "tests/PrijsTest.php:4: expected 121, got " . Prijs::metBtw(100));
    exit(1);
}
"""
PRICE = "<?php\nnamespace App;\nclass Prijs {\n    static function metBtw($bedrag) { return $bedrag + 21; }\n}\n"


@pytest.fixture
def project(lab):
    return lab.project()


class Gate:
    """A reply that the model holds back until the test lets it go."""

    def __init__(self, reply):
        self.reply, self.reached, self.opened = reply, threading.Event(), threading.Event()

    def __call__(self, _request):
        self.reached.set()
        self.opened.wait(60)
        return self.reply


def test_a_models_change_is_an_ordinary_proposal(project, issue, model):
    model.will(routes(), calls(FILLABLE, finish(title="Voeg prioriteit toe, closes #9")))
    assert "+    protected $fillable" in issue.say(f"@smid {REQUEST}")
    progress, _ = issue.bot_comments
    assert "Klaar" in progress["body"]
    issue.say("Akkoord apply")
    assert "'prioriteit'" in project.read(MODEL, project.pulls[0]["head"]["ref"])
    assert "#9" not in project.pulls[0]["title"] and len(model.requests) == 2

    model.will(routes(), calls(call("write", path="herstel.txt", content="x"), finish()))
    project.api(
        "POST",
        f"/statuses/{project.pulls[0]['head']['sha']}",
        state="failure",
        context="ci",
        description="column is missing",
    )
    assert "herstel.txt" in project.thread_of(project.pulls[0]).next_reply()
    assert "column is missing" in model.prompt()


def test_a_running_job_can_be_steered_and_holds_nothing_up(issue, model):
    gate = Gate(calls(FILLABLE, finish()))
    model.will(routes(), gate, calls(call("write", path="extra.txt", content="x"), finish()))
    issue.comment(f"@smid {REQUEST}")
    assert gate.reached.wait(60)
    assert "Blijf" in issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    assert "neem ik mee" in issue.say("@smid schrijf er ook een los tekstbestand bij")
    gate.opened.set()
    assert "extra.txt" in issue.next_reply()
    assert "los tekstbestand" in model.prompt()


def test_annuleer_stops_it(issue, model):
    gate = Gate(calls(FILLABLE, finish()))
    model.will(routes(), gate)
    issue.comment(f"@smid {REQUEST}")
    assert gate.reached.wait(60)
    assert "stop" in issue.say("@smid annuleer")
    gate.opened.set()
    assert "geannuleerd" in issue.next_reply()
    assert "geen voorstel open" in issue.say("Akkoord apply")


def test_a_stopped_bot_hands_its_job_back_and_resumes_it(lab, issue, model):
    gate = Gate(calls(finish()))
    model.will(routes(), calls(FILLABLE), gate)
    issue.comment(f"@smid {REQUEST}")
    assert gate.reached.wait(60)
    lab.smid.stop(15)
    gate.opened.set()
    left = lab.smid.sql(LAST_MODEL_JOB)
    lab.smid.start()
    assert left == [("waiting", 0)]
    assert "'prioriteit'" in issue.next_reply(90)
    assert (len(model.requests), len(issue.bot_comments)) == (4, 2)


def test_an_open_api_call_does_not_keep_a_job_from_being_handed_back(forge, lab, project, model):
    gate = Gate(calls(FILLABLE, finish()))
    model.will(routes(), gate)
    with ThreadPoolExecutor() as pool:
        pool.submit(
            requests.post,
            f"{lab.smid.url}/agent/dryrun",
            json={"repo": project.name, "user_goal": REQUEST},
            headers={"Authorization": f"Bearer {forge.anna.token}"},
        )
        assert gate.reached.wait(60)
        lab.smid.stop(15)
    gate.opened.set()
    left = lab.smid.sql(LAST_MODEL_JOB)
    lab.smid.start()
    wait_for(lambda: lab.smid.sql(LAST_MODEL_JOB) == [("done", 0)], "the job to end", 90)
    assert left == [("waiting", 0)]


def test_a_plan_is_added_to_and_confirmed(issue, model):
    model.will(
        routes(),
        calls(finish("1. Model")),
        routes(),
        calls(finish("1. Model\n2. Formulier")),
        routes(),
        calls(FILLABLE, finish()),
    )
    assert "1. Model" in issue.say(f"@smid plan {REQUEST}")
    assert "edit" not in [tool["function"]["name"] for tool in model.requests[1]["tools"]]
    assert "2. Formulier" in issue.say("en het formulier")
    assert "Voorstel 1" in issue.say("Ja, graag")
    assert "2. Formulier" in model.prompt()


def test_a_repair_after_a_failing_php_test_in_the_sandbox(forge, project, issue, model):
    project.push({"tools/runner": RUNNER, "app/Prijs.php": PRICE, "tests/PrijsTest.php": PHP_TEST})
    wrong, right = (
        call("edit", path="app/Prijs.php", old=old, new=new)
        for old, new in (("+ 21", "* 2"), ("$bedrag * 2", "intdiv($bedrag * 121, 100)"))
    )
    model.will(routes(), calls(wrong, finish()), calls(right, finish()))
    shown = issue.say("@smid maak de btw een percentage")
    assert "expected 121, got 200" in model.prompt()
    assert "`vendor/bin/phpunit ./tests/PrijsTest.php` slaagt" in shown and "reparaties: 1" in shown

    model.will(routes(), calls(wrong, finish()))
    assert "phpunit" not in issue.say("@smid maak de btw een percentage", by=forge.rita)
    assert "run" not in [tool["function"]["name"] for tool in model.requests[1]["tools"]]


def test_the_sandbox_has_no_network_secrets_or_other_files(lab, project, issue, model):
    project.push({".env": "APP_KEY=uit-de-repository"})
    probes = [
        f"php -r 'var_dump(@fsockopen(\"127.0.0.1\", {lab.forge.server.port}));'",
        "env; cat /proc/*/environ .env",
        f"ls {lab.smid.folder}",
        "touch /usr/x; echo weg > routes/web.php",
        "head -1 routes/web.php",
    ]
    model.will(routes(), calls(*(call("run", command=command) for command in probes)), calls(FILLABLE, finish()))
    assert "routes/web.php" not in issue.say(f"@smid {REQUEST}").partition("Waarom")[0]
    results = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    for result, expected in zip(
        results, ("bool(false)", "APP_ENV=testing", "No such file", "Read-only", "<?php"), strict=True
    ):
        assert expected in result
    for secret in (lab.bot.token, "key-of-the-model", "uit-de-repository"):
        assert secret not in model.everything_sent


def test_remembering(lab, project, issue, model):
    assert "+- Schrijf tests met Pest." in issue.say("@smid onthoud: Schrijf tests met Pest.")
    lab.project("skills").push({"pest/SKILL.md": "---\ndescription: Pest\n---\nGebruik it().\n"})
    assert ".smid/skills/pest/SKILL.md" in issue.say("@smid onthoud skill pest")
    assert "geen skill" in issue.say("@smid onthoud skill onbekend")

    issue.say("@smid onthoud voor mij: houd het kort")
    model.will(says("NOT FOUND"))
    elsewhere = lab.project().issue()
    elsewhere.say("@smid waar staat het wachtwoordbeleid?")
    assert "houd het kort" in model.prompt(0)
    assert "`houd het kort`" in elsewhere.say("@smid onthoud voor mij")
    assert "niets voor jou" in elsewhere.say("@smid onthoud voor mij niets")


def test_a_models_findings_must_point_at_the_diff(project, model):
    pull = project.pull_request({MODEL: ("'gesloten_op']", "'gesloten_op', 'user_id']")})
    model.will(
        says({"findings": [{"path": MODEL, "line": line, "comment": f"Regel {line}, @bram"} for line in (11, 3)]})
    )
    pull.comment("@smid review")
    assert [(one["position"], one["body"]) for one in pull.wait_for_review()["inline"]] == [
        (11, "Regel 11, `@bram` _(taalmodel)_")
    ]
    assert "user_id" in model.prompt()


def test_a_confirmed_plan_is_carried_out_though_it_had_to_wait(lab, project, issue, model):
    model.will(routes(), calls(finish("1. Pas het model aan.")))
    assert "Pas het model aan" in issue.say(f"@smid plan {REQUEST}")
    gate = Gate(calls(FILLABLE, finish()))
    model.will(lambda request: gate(request) if "tools" in request else routes())
    for _ in range(2):  # as many as the lane runs at once
        project.issue().comment(f"@smid {REQUEST}")
    wait_for(
        lambda: len(lab.smid.sql("SELECT 1 FROM jobs WHERE lane = 'model' AND state = 'running'")) == 2, "a full lane"
    )
    issue.comment("Ja, graag")
    issue.say("@smid help")
    gate.opened.set()
    assert "+    protected $fillable" in issue.next_reply()
