import time
from datetime import datetime

import pytest
import requests

from bot.gitea.client import Gitea
from bot.gitea.payloads import User
from bot.gitea.remote import Remote
from tests.support.servers import wait_for
from workers.catching_up import activity_in

INDEX = "resources/views/meldingen/index.blade.php"
CONTROLLER = "app/Http/Controllers/MeldingController.php"


@pytest.fixture
def own(project, issue):
    """The bot's own pull request."""
    issue.say('@smid Vervang "Afhandelen" door "Klaar"')
    issue.say("Akkoord apply")
    return project.thread_of(project.pulls[0])


def findings(review):
    return {(one["path"], one["position"] or -one["original_position"]): one["body"] for one in review["inline"]}


def test_a_review_gives_one_proposal_and_approval_adds_a_commit(forge, project, own):
    theirs = project.push({"README.md": "# Van Bram\n"}, own.branch)
    own.review(
        "REQUEST_CHANGES",
        "Bijna.",
        comments=[
            (INDEX, 10, 'maak hier "Opslaan" van'),
            (INDEX, 4, 'maak hier "De lijst" van'),
            (INDEX, 7, "Dit formulier hoort eigenlijk in een component"),
        ],
    )
    shown = own.next_reply()
    assert (shown.count("Verwerkt:"), shown.count("Niet verwerkt:")) == (2, 1)
    own.review("APPROVED", "Akkoord apply")
    assert "tel ik niet" in own.next_reply()
    assert project.pulls[0]["head"]["sha"] == theirs

    assert "als commit" in own.say("Akkoord apply")
    assert "<x-knop>Opslaan" in project.read(INDEX, own.branch)
    assert "De lijst" in project.read("lang/nl/meldingen.php", own.branch)
    assert project.read("README.md", own.branch) == "# Van Bram\n"
    assert len(project.pulls) == 1


def test_a_further_change_in_the_issue_goes_to_its_pull_request(project, issue, own):
    assert f"pull request !{own.number}" in issue.say('@smid Vervang "Klaar" door "Gereed"')
    issue.say("Akkoord apply")
    assert "Gereed" in project.read(INDEX, own.branch)


def test_after_a_merge_proposals_lapse_and_the_branch_goes(project, own):
    own.say('@smid Vervang "Klaar" door "Gereed"')
    own.merge()
    wait_for(lambda: project.branches == ["main"], "the branch to be deleted")
    assert "vervallen" in own.say("Akkoord apply")
    assert "gesloten" in own.say('@smid Vervang "Klaar" door "Gereed"')


def test_a_failed_status_is_explained_once(project, own):
    commit = project.pulls[0]["head"]["sha"]
    for context in ("ci/test", "ci/lint"):
        project.api(
            "POST",
            f"/statuses/{commit}",
            state="failure",
            context=context,
            description="@bram 2 failed",
            target_url="http://ci.example/1",
        )
    assert "`ci/test`: `@bram 2 failed`" in own.next_reply()
    own.assert_ignored("Dank")


def test_a_conflict_is_redone_on_a_new_branch(project, own):
    head = project.pulls[0]["head"]["sha"]
    project.push({INDEX: ("<x-knop>", '<x-knop type="submit">')})
    assert '+            <x-knop type="submit">Klaar' in own.next_reply()
    own.say("Akkoord apply")
    old, new = project.pulls
    assert old["head"]["sha"] == head
    assert f"!{own.number}" in new["body"] and "Closes #1" in new["body"]


def test_a_review_of_someone_elses_change(forge, project):
    pull = project.pull_request(
        {
            CONTROLLER: project.read(CONTROLLER)
            .replace("        event(new", "        dd($melding);\n        event(new")
            .replace("'meldingen.create'", "'meldingen.creat'")
            .replace("function store", "function bewaar"),
            "routes/web.php": ("'home'", "'start'"),
            "app/Nieuw.php": "<?php\n$url = env('API_URL');\n$api_key = 'f3a9c1d27b8e4f60';\n",
            "app/Kapot.php": b"<?php\n// caf\xe9\nfunction a( {\n",
            "lang/nl/auth.php": ("    'title'", "    'nieuw' => 'Nieuw',\n    'title'"),
            "lang/de/meldingen.php": (":nummer", ":zahl"),
            "logo.png": b"\x89PNG\0",
        }
    )
    pull.comment("@smid review")
    review = pull.wait_for_review()
    found = findings(review)
    expected = {
        (CONTROLLER, 18): "`meldingen.creat` bestaat niet",
        (CONTROLLER, 49): "`dd()`",
        (CONTROLLER, -21): "MeldingController@store",
        ("routes/web.php", -7): "`home` verdwijnt",
        ("app/Nieuw.php", 2): "`env()`",
        ("app/Nieuw.php", 3): "geheim",
        ("app/Kapot.php", 3): "geen geldige PHP",
        ("lang/nl/auth.php", 4): "`auth.nieuw` ontbreekt in `de`, `en`",
        ("lang/de/meldingen.php", 9): "`:nummer`",
    }
    assert found.keys() == expected.keys()
    assert not [place for place in expected if expected[place] not in found[place]]
    assert review["state"] == "COMMENT"
    assert "GET /meldingen/create" in review["body"] and "`logo.png`" in review["body"]

    offer = pull.next_reply()
    assert "route('start')" in offer and "-        dd($melding);" in offer and "view('meldingen.create'" in offer
    before = project.api("GET", f"/branches/{pull.branch}")["commit"]["id"]
    pull.say("Akkoord apply", by=forge.bram)
    assert project.pulls[1]["base"]["ref"] == pull.branch
    assert project.api("GET", f"/branches/{pull.branch}")["commit"]["id"] == before


def test_reviews_on_opening_and_on_request_repeat_no_finding(project):
    project.push({".smid.toml": "auto_review = true"})
    pull = project.pull_request({"app/A.php": "<?php\ndd(1);\n", ".smid.toml": "auto_review = false"})
    assert list(findings(pull.wait_for_review())) == [("app/A.php", 2)]
    project.push({"app/A.php": "<?php\n\ndd(1);\nview('weg');\n"}, pull.branch)
    assert list(findings(pull.wait_for_review(2))) == [("app/A.php", 4)]
    project.api(
        "POST", f"/pulls/{pull.number}/requested_reviewers", project.forge.bram, reviewers=[project.team.bot.login]
    )
    assert "staan er nog 2" in pull.wait_for_review(3)["body"]


def test_a_question_is_about_the_head(project):
    pull = project.pull_request(
        {
            "routes/web.php": (
                "'/login', [LoginController::class, 'create']",
                "'/aanmelden', [LoginController::class, 'create']",
            )
        }
    )
    assert "LoginController@create" in pull.say("@smid wat gebeurt er op /aanmelden?")


def test_a_fork_gets_only_the_patch(forge, project):
    fork = type(project)(project.team, project.api("POST", "/forks", forge.rita)["full_name"])
    fork.push({"app/A.php": "<?php\ndd(1);\n"}, new_branch="task/x", by=forge.rita)
    pull = project.thread_of(
        project.api("POST", "/pulls", forge.rita, head="rita:task/x", base="main", title="Uit een fork")
    )
    pull.comment("@smid review")
    assert list(findings(pull.wait_for_review())) == [("app/A.php", 2)]
    assert "fork" in pull.next_reply()
    assert "geen voorstel" in pull.say("Akkoord apply")
    assert project.branches == ["main"]


def test_an_inline_comment_follows_its_line_through_a_push(forge, project, own):
    reviewed = project.pulls[0]["head"]["sha"]
    project.push({INDEX: "\n\n\n" + project.read(INDEX, own.branch)}, own.branch)
    inline = [{"path": INDEX, "new_position": 10, "body": 'maak hier "Opslaan" van'}]
    project.api(
        "POST",
        f"/pulls/{own.number}/reviews",
        forge.anna,
        event="REQUEST_CHANGES",
        body="Bijna.",
        commit_id=reviewed,
        comments=inline,
    )
    assert "<x-knop>Opslaan" in own.next_reply()


def test_a_review_is_as_old_as_its_submission(forge, project, own):
    pending = own.review("PENDING", "Bijna.", comments=[(INDEX, 10, 'maak hier "Opslaan" van')])
    time.sleep(2.1)
    project.api("POST", f"/pulls/{own.number}/reviews/{pending['id']}", forge.anna, event="REQUEST_CHANGES", body="Zo.")
    assert "<x-knop>Opslaan" in own.next_reply()
    remote = Remote.by_name(Gitea(forge.url, project.team.bot.token), project.name)
    (event,) = [
        one for one in activity_in(remote, User(0, ""), remote.issue(own.number), 0, False) if one.kind == "review"
    ]
    assert event.written_at >= datetime.fromisoformat(pending["submitted_at"]).timestamp() + 2


def test_a_reopened_pull_request_gets_the_issues_further_changes(smid, project, issue, own):
    closed = f"SELECT is_closed FROM proposals WHERE repo_id = {project.api('GET')['id']}"
    for state in ("closed", "open"):
        project.api("PATCH", f"/pulls/{own.number}", state=state)
        wait_for(lambda state=state: smid.sql(closed) == [(state == "closed",)], state)
    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    assert "als commit" in issue.say("Akkoord apply")


def test_a_key_that_only_other_locales_still_have_is_missed(project):
    pull = project.pull_request({"lang/nl/auth.php": ("'remember'", "'onthoud'"), "tsconfig.json": "{ // ok\n}"})
    pull.comment("@smid review")
    found = findings(pull.wait_for_review())
    assert any("`auth.remember` verdwijnt" in body for body in found.values())
    assert all(path != "tsconfig.json" for path, _ in found)


def reply_under(forge, project, pull, review, path, line, text):
    """Only the web form can reply to an inline comment."""
    web = requests.Session()
    web.post(f"{forge.url}/user/login", {"user_name": "anna", "password": forge.server.password})
    form = {"origin": "timeline", "side": "proposed", "path": path, "line": line, "single_review": "true"}
    form |= {"_csrf": web.cookies["_csrf"], "reply": review["id"], "content": f"@{project.team.bot.login} {text}"}
    web.post(f"{forge.url}/{project.name}/pulls/{pull.number}/files/reviews/comments", form).raise_for_status()


def test_a_reply_under_an_inline_comment_brings_its_line(forge, project, own):
    review = own.review(comments=[(INDEX, 10, "Is dit duidelijk?")], by=forge.bram)
    reply_under(forge, project, own, review, INDEX, 10, 'maak hier "Opslaan" van')
    assert "<x-knop>Opslaan" in own.next_reply()


def test_many_findings_hide_no_serious_one(project):
    settings = "".join(f"$a{number} = env('A{number}');\n" for number in range(45))
    pull = project.pull_request({"app/A.php": f"<?php\n{settings}$api_key = 'f3a9c1d27b8e4f60';\n"})
    pull.comment("@smid review")
    review = pull.wait_for_review()
    assert "geheim" in findings(review)["app/A.php", 47] and "Nog 6 minder ernstige" in review["body"]


def test_a_finding_is_waved_away_by_a_reply(forge, project):
    pull = project.pull_request({"app/A.php": "<?php\nenv('A');\nenv('B');\n"})
    pull.comment("@smid review")
    reply_under(forge, project, pull, pull.wait_for_review(), "app/A.php", 2, "negeer")
    assert "noem ik niet meer" in pull.next_reply()
    pull.comment("@smid review")
    assert "staan er nog 1" in pull.wait_for_review(2)["body"]
