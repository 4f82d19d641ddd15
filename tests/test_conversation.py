"""The main job, as conversations on a real Gitea."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.browser import find, page_text, sign_in_to_gitea
from tests.support.forge import Project
from tests.support.servers import wait_for

REMEMBER = '@smid Vervang "Onthoud Mij" → "Ingelogd blijven" op de inlogpagina'
BUTTON = '@smid Vervang "Afhandelen" door "Klaar"'
AUTH = "lang/nl/auth.php"


def changed_lines(text):
    return [line for line in text.split("\n") if re.match(r"[+-](?![+-]{2} | \[?`)", line)]


def test_from_comment_to_pull_request(forge, project, issue, smid):
    asked = issue.comment(REMEMBER, by=forge.rita)
    shown = issue.next_reply()
    assert changed_lines(shown) == ["-    'remember' => 'Onthoud Mij',", "+    'remember' => 'Ingelogd blijven',"]
    assert [one["content"] for one in project.api("GET", f"/issues/comments/{asked['id']}/reactions")] == ["eyes"]
    assert project.branches == ["main"]

    done = issue.say("Akkoord apply")
    (pull,) = project.pulls
    assert pull["html_url"] in done
    assert re.fullmatch(r"task/vervang-onthoud-mij[a-z-]*-\d{8}-\d{6}", pull["head"]["ref"])
    assert changed_lines(project.api("GET", f"/pulls/{pull['number']}.diff")) == changed_lines(shown)
    for expected in ("@rita", "@anna", f"Closes #{issue.number}"):
        assert expected in pull["body"]
    assert "Onthoud Mij" in project.read(AUTH)

    assert "al toegepast" in issue.say("Akkoord apply", by=forge.bram)
    answer = issue.say("@smid waar staat het wachtwoordbeleid?")
    assert re.search(r"Bronnen:.*/src/commit/\w{40}/app/Providers/AppServiceProvider.php#L\d+-L\d+", answer, re.DOTALL)
    assert pull["base"]["sha"] in answer
    assert not smid.files_holding(project.team.bot.token)


def test_a_new_issue_or_an_assignment_gets_one_reply(forge, project):
    bot = project.team.bot.login
    both = project.issue("Label", REMEMBER, assignees=[bot])
    assigned = project.issue('Vervang "Afhandelen" door "Klaar"')
    project.api("PATCH", f"/issues/{assigned.number}", forge.bram, assignees=[bot])
    pointed = project.issue("Knop", 'Graag "Afhandelen" → "Klaar".')
    assert "Ingelogd blijven" in both.next_reply()
    assert "Klaar" in assigned.next_reply()
    assert "<x-knop>Klaar" in pointed.say("@smid kun je dit oppakken?")
    project.api("PATCH", f"/issues/{assigned.number}", forge.bram, assignees=[bot, "anna"])
    both.assert_ignored("> @smid help\n\nNiet voor de bot: `@smid`")
    assigned.assert_ignored("Dank")


def test_who_may_ask_and_who_may_approve(forge, project, issue):
    issue.say(REMEMBER)
    project.let_support_in()
    for person in (forge.rita, forge.ivo):
        assert "mag pushen" in issue.say("Akkoord apply", by=person)
    assert project.branches == ["main"]
    assert "/pulls/" in issue.say("**akkoord apply**!\r\nDank je wel", by=forge.bram)


def test_near_approvals_and_edits_approve_nothing(forge, project, issue):
    issue.say(REMEMBER)
    for text in ("Akkoord apply?", "Akkoord apply, maar met een hoofdletter"):
        assert "tel ik niet" in issue.say(text)
    issue.assert_ignored("> Akkoord apply\n\nNiet akkoord apply")
    innocent = issue.comment("Ik kijk morgen")
    project.let_support_in()
    project.api("PATCH", f"/issues/comments/{innocent['id']}", forge.ivo, body="Akkoord apply")
    issue.assert_ignored("```\nAkkoord apply\n```")
    assert project.branches == ["main"]
    assert "/pulls/" in issue.say("Akkoord apply")


def test_an_edited_cancelled_or_absent_proposal_is_not_applied(forge, project, issue):
    assert "geen voorstel" in issue.say("Akkoord apply")
    shown = issue.say(REMEMBER)
    project.api(
        "PATCH",
        f"/issues/comments/{issue.last['id']}",
        forge.bram,
        body=shown.replace("Ingelogd blijven", "Onschuldig"),
    )
    assert "bewerkt" in issue.say("Akkoord apply")
    issue.say(BUTTON)
    assert "niets van jou" in issue.say("@smid annuleer", by=forge.rita)
    assert "geannuleerd" in issue.say("@smid annuleer")
    assert "geannuleerd" in issue.say("Akkoord apply")
    assert project.branches == ["main"]


def test_nobody_can_swap_a_proposal(forge, project, issue):
    issue.say(REMEMBER)
    assert "Akkoord apply 2" in issue.say(BUTTON, by=forge.rita)
    assert "Noem het nummer" in issue.say("Akkoord apply")
    assert "geen voorstel 7" in issue.say("Akkoord apply 7")
    issue.say("Akkoord apply 1")
    assert "Ingelogd blijven" in project.read(AUTH, project.pulls[0]["head"]["ref"])

    other = project.issue()
    other.say(REMEMBER, by=forge.rita)
    assert "vervangt voorstel 1" in other.say(BUTTON, by=forge.rita)
    assert "Iemand anders" in other.say("Akkoord apply")
    assert "vervangen" in other.say("Akkoord apply 1")
    assert len(project.pulls) == 1


def test_an_approval_written_before_the_proposal_does_not_count(project, issue):
    issue.comment(REMEMBER)
    approval = issue.comment("Akkoord apply")
    issue.next_reply()
    was_shown_first = issue.last["id"] < approval["id"]
    assert ("/pulls/" if was_shown_first else "voordat voorstel 1") in issue.next_reply()
    assert len(project.pulls) == was_shown_first


def test_when_the_base_moves(project, issue):
    issue.say(REMEMBER)
    project.push({AUTH: ("Inloggen", "Log in")})
    fresh = issue.say("Akkoord apply")
    assert "Voorstel 2" in fresh and "'Log in'" in fresh
    assert project.branches == ["main"]
    head = project.push({"README.md": "# Anders\n"})
    issue.say("Akkoord apply")
    (pull,) = project.pulls
    assert project.api("GET", f"/git/commits/{pull['head']['sha']}")["parents"][0]["sha"] == head


def test_two_approvals_at_once_give_one_pull_request(forge, project, issue):
    issue.say(REMEMBER)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda person: issue.comment("Akkoord apply", by=person), (forge.anna, forge.bram)))
    assert sorted("al toegepast" in issue.next_reply() for _ in range(2)) == [False, True]
    assert (len(project.pulls), len(project.branches)) == (1, 2)


def test_a_question_is_answered_by_its_asker_and_a_follow_up_amends(forge, issue):
    assert "2. `Versturen`" in issue.say('@smid vervang "Versturen" door "Ga" en "Onthoud Mij" door "Blijf"')
    issue.comment("1", by=forge.bram)
    shown = issue.say("2")
    assert "edit.blade.php" in shown and "create.blade.php" not in shown and "'Blijf'" in shown
    issue.assert_ignored("allemaal")
    assert "Wat moet `auth.remember` worden" in issue.say("@smid ook in het Duits")
    amended = issue.say('"Angemeldet bleiben"')
    assert "'Angemeldet bleiben'" in amended and "'Blijf'" in amended and "vervangt voorstel 1" in amended


def test_it_replies_in_the_askers_language(issue):
    assert "Proposal 1" in issue.say('@smid please replace "Remember me" with "Stay"')
    assert "is ready as pull request" in issue.say("Akkoord apply")
    assert "Quellen:" in issue.say("@smid Wo steht die Passwortrichtlinie?")


def test_repositories_in_odd_states(team, forge, project, issue, smid):
    assert "nog leeg" in team.project(is_empty=True).issue().say(REMEMBER)
    bare = forge.admin("POST", "/repos/beheer/sjabloon/generate", owner=team.name, name="kaal", topics=True)
    assert "nog leeg" in Project(team, bare["full_name"]).issue().say(REMEMBER)
    issue.say(REMEMBER)
    project.api("POST", "/branch_protections", rule_name="task/*")
    assert "weigert de branch" in issue.say("Akkoord apply")
    project.api("DELETE", "/branch_protections/task%2F*")
    project.name = project.api("PATCH", name=f"nieuw-{issue.last['id']}")["full_name"]
    assert f"{project.name}/pulls/" in issue.say("Akkoord apply")
    assert "langer dan" in issue.say("@smid " + "tekst " * 20_000)


def test_the_repositorys_own_options(project, issue):
    project.push({".smid.toml": "access_mode = "})
    assert "`.smid.toml`" in issue.say(REMEMBER)
    project.push({".smid.toml": '\ufeffAccess-Mode = "SAFE"\r\nignore = ["resources/views/meldingen/"]\r\n'})
    assert "nergens" in issue.say(BUTTON)
    assert "`safe`" in issue.say(REMEMBER)
    assert "`safe`" in issue.say("Akkoord apply")
    assert project.branches == ["main"]


def test_a_long_diff_folds_and_text_stays_text(forge, project, browser):
    victim = project.issue("Blijft open")
    views = {
        f"resources/views/stuk{number}.blade.php": '```\n<x-foo a="$x$ __b__" />\nOude kop\n' + "<p>1</p>\n" * 4
        for number in range(7)
    }
    project.push(views)
    issue = project.issue()
    issue.say(f'@smid vervang overal "Oude kop" door `Closes #{victim.number} @bram`')
    assert wait_for(lambda: issue.replies[0]["assets"], "the patch")[0]["name"] == "smid.patch"

    sign_in_to_gitea(browser, forge.anna)
    browser.get(issue.url)
    comment = find(browser, f"#issuecomment-{issue.last['id']}")[0]
    assert len(comment.find_elements("css selector", "details")) == 7
    assert not comment.find_elements("css selector", ".markup a.mention, .markup a.ref-issue")
    comment.find_element("css selector", "summary").click()
    assert '<x-foo a="$x$ __b__" />' in page_text(browser)

    issue.say("Akkoord apply")
    project.thread_of(project.pulls[0]).merge()
    wait_for(lambda: project.api("GET", f"/issues/{issue.number}")["state"] == "closed", "the issue to close")
    assert project.api("GET", f"/issues/{victim.number}")["state"] == "open"


def test_gitea_previews_the_sources(forge, issue, browser):
    issue.say("@smid wat gebeurt er op /meldingen/12/edit?")
    sign_in_to_gitea(browser, forge.anna)
    browser.get(issue.url)
    assert "authorize" in find(browser, ".code-preview-container")[0].text


def test_a_new_issues_title_is_the_request_when_its_text_only_points_at_it(project):
    issue = project.issue('Plan: wijzig "Afhandelen" naar "Klaar"', "@smid kun je dit even voor mij oppakken?")
    assert "<x-knop>Klaar" in issue.next_reply()


def test_a_question_lapses_once_a_colleague_has_spoken(forge, issue):
    assert "2." in issue.say('@smid Vervang "Versturen" door "Ga"')
    issue.comment("Zal ik het doen?", by=forge.bram)
    issue.assert_ignored("ok")


def test_a_rule_that_is_redone_keeps_the_rules_of_others(project, issue):
    issue.say("@smid onthoud Schrijf tests met Pest.")
    project.push({"AGENTS.md": "- Van Bram."})
    assert "Voorstel 2" in issue.say("Akkoord apply")
    issue.say("Akkoord apply")
    assert project.read("AGENTS.md", project.pulls[0]["head"]["ref"]) == "- Van Bram.\n- Schrijf tests met Pest.\n"


def test_a_mirror_gets_a_diff_and_no_push(forge, team, project):
    source = {
        "clone_addr": f"{forge.url}/{project.name}.git",
        "auth_username": "beheer",
        "auth_password": forge.server.password,
    }
    made = forge.admin(
        "POST", "/repos/migrate", repo_owner=team.name, repo_name="spiegel", mirror=True, private=True, **source
    )
    issue = Project(team, made["full_name"]).issue()
    assert "<x-knop>Klaar" in issue.say(BUTTON)
    assert "is een mirror" in issue.say("Akkoord apply")
