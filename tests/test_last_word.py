"""Nothing is pushed against the asker's last word."""

import shutil

import pytest

from tests.support.servers import wait_for

BUTTON = '@smid Vervang "Afhandelen" door "Klaar"'
INDEX = "resources/views/meldingen/index.blade.php"


def pushed(project):
    (pull,) = project.pulls
    return project.read(INDEX, pull["head"]["ref"])


def mirror_of(smid, project):
    return smid.folder / f"data/mirrors/{project.api('GET')['id']}.git"


@pytest.mark.parametrize("text", ['Actually, make it "Gereed"', 'Sorry, "Gereed" is beter'])
def test_a_correction_needs_no_mention(project, issue, text):
    issue.say(BUTTON)
    assert "Gereed" in issue.say(text)
    issue.say("Akkoord apply")
    assert "Gereed" in pushed(project)


def test_talk_among_colleagues_is_left_alone(forge, project, issue):
    issue.say(BUTTON)
    issue.assert_ignored('Eigenlijk vind ik "Gereed" beter', by=forge.bram)
    issue.assert_ignored("@bram wil jij dit goedkeuren?")
    issue.assert_ignored("Ik ben morgen niet op kantoor")
    issue.say("Akkoord apply")
    assert "Klaar" in pushed(project)


@pytest.mark.parametrize("is_the_issue", [False, True])
def test_an_edited_request_replaces_its_proposal(project, is_the_issue):
    issue = project.issue("Knop", BUTTON + " in het overzicht" if is_the_issue else "")
    request = None if is_the_issue else issue.comment(BUTTON)
    issue.next_reply()
    issue.edit(request, BUTTON.replace("Klaar", "Gereed") + " in het overzicht")
    assert "Gereed" in issue.next_reply()
    issue.say("Akkoord apply")
    assert "Gereed" in pushed(project)
    issue.edit(request, BUTTON.replace("Klaar", "Te laat"))
    issue.assert_ignored("Dank")


def test_a_request_that_someone_else_edits_is_doubted_once(forge, project, issue):
    request = issue.comment(BUTTON)
    issue.next_reply()
    issue.edit(request, BUTTON.replace("Klaar", "Gereed"), by=forge.bram)
    assert "bewerkt" in issue.say("Akkoord apply")
    assert project.branches == ["main"]
    issue.say("Akkoord apply 1")
    assert "Klaar" in pushed(project)


def test_an_edit_can_add_the_mention_but_not_an_approval(project, issue):
    request = issue.comment(BUTTON.removeprefix("@smid "))
    issue.edit(request, BUTTON)
    assert "Klaar" in issue.next_reply()
    issue.edit(issue.comment("Even kijken"), "@smid Akkoord apply")
    assert "tel ik niet" in issue.next_reply()
    assert project.branches == ["main"]


def test_a_correction_that_waits_for_an_answer_holds_the_approval_up(project, issue):
    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    assert "```diff" not in issue.say("@smid ook in het Duits")
    assert "niets geschreven" in issue.say("Akkoord apply")
    assert project.branches == ["main"]


def test_correct_cancel_and_approve_in_quick_succession(project, issue):
    issue.say(BUTTON)
    for text in ('@smid toch liever "Gereed"', "@smid annuleer", "Akkoord apply"):
        issue.comment(text)
    assert "geannuleerd" in [issue.next_reply() for _ in range(3)][1]
    assert project.branches == ["main"]


def test_a_correction_just_before_the_approval_is_not_overtaken(project, issue):
    issue.say(BUTTON)
    issue.comment('toch liever "Gereed"')
    issue.comment("Akkoord apply")
    issue.next_reply(), issue.next_reply()
    assert project.pulls == [] or "Gereed" in pushed(project)


def test_two_versions_of_a_proposal_give_one_pull_request(forge, project, issue):
    issue.say(BUTTON)
    issue.say('@smid toch liever "Gereed"', by=forge.bram)
    issue.say("Akkoord apply 2")
    assert "vervangen" in issue.say("Akkoord apply 1")
    assert "Gereed" in pushed(project)


def test_a_follow_up_is_never_answered_with_the_same_diff(issue):
    assert "maxlength" in issue.say("@smid De titel van een melding mag maximaal 120 tekens zijn")
    assert "zit er al in" in issue.say("@smid ook de maxlength")


def test_on_its_own_pull_request_an_inline_comment_counts_and_the_description_follows(project, issue):
    issue.say(BUTTON)
    issue.say("Akkoord apply")
    own = project.thread_of(project.pulls[0])
    line = pushed(project).partition("Klaar")[0].count("\n") + 1
    own.review(comments=[(INDEX, line, "Mooi zo")])
    own.review(comments=[(INDEX, line, 'Maak hier "Gereed" van')])
    assert "Gereed" in own.next_reply()
    assert f"#{own.number}" in issue.say("Akkoord apply")
    own.say("Akkoord apply")
    (pull,) = project.pulls
    assert "Gereed" in pull["title"] and "Gereed" in pull["body"] and pull["body"].count("Closes #") == 1

    issue.say('@smid Vervang "Onthoud Mij" door "Blijf"')
    assert f"#{issue.number}" in own.say("Akkoord apply")


@pytest.mark.parametrize("text", ["Akkoord", "Akoord apply", "akkoord aply!"])
def test_a_slip_earns_a_hint_only_with_a_proposal_open(project, issue, text):
    issue.assert_ignored(text)
    issue.say(BUTTON)
    assert "tel ik niet" in issue.say(text)
    assert project.branches == ["main"]


def test_the_checks_run_again_on_a_moved_base(project, issue):
    issue.say("@smid Hernoem de route meldingen.sluiten naar meldingen.afronden")
    project.push({"resources/views/nieuw.blade.php": "{{ route('meldingen.sluiten', 1) }}\n"})
    assert "+{{ route('meldingen.afronden', 1) }}" in issue.say("Akkoord apply")
    project.push({".smid.toml": 'ignore = ["routes/"]\n'})
    assert ".smid.toml" in issue.say("Akkoord apply")
    assert project.branches == ["main"]


def test_a_damaged_options_file_is_not_an_absent_one(smid, project, issue):
    project.push({".smid.toml": 'access_mode = "safe"\n'})
    assert "safe" in issue.say(BUTTON)
    blob = project.api("GET", "/contents/.smid.toml")["sha"]
    wait_for(lambda: not smid.sql("SELECT 1 FROM jobs WHERE state = 'running'"), "the index")
    damaged = mirror_of(smid, project) / "objects" / blob[:2] / blob[2:]
    assert damaged.exists()
    damaged.unlink()
    damaged.write_bytes(b"damaged")
    assert "safe" in issue.say(BUTTON)


def test_a_mirror_that_is_deleted_is_fetched_again(smid, project, issue):
    issue.say(BUTTON)
    shutil.rmtree(mirror_of(smid, project), ignore_errors=True)
    project.push({"resources/views/nieuw.blade.php": "<p>Splinternieuw</p>\n"})
    assert "+<p>Oud</p>" in issue.say('@smid Vervang "Splinternieuw" door "Oud"')


def test_a_reply_by_mail_approves(project, issue):
    issue.say(BUTTON)
    issue.say("Akkoord apply\n\nMet vriendelijke groet,\nAnna de Vries\nTeamleider | Gemeente BV\nT: 06-12345678")
    assert "Klaar" in pushed(project)
