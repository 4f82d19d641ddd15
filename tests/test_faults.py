import time

import pytest

from bot.core import limits
from tests.support import faults
from tests.support.servers import Smid, wait_for

REMEMBER = '@smid Vervang "Onthoud Mij" door "Blijf"'


@pytest.mark.parametrize("is_distributed", [False, True], ids=["embedded", "distributed"])
def test_nothing_is_lost_or_done_twice(tmp_path, is_distributed):
    wrong, sprung = faults.run(
        tmp_path,
        is_distributed,
        1,
        3,
        8,
        seed=is_distributed + 1,
        delivery_faults=["delivery doubled", "delivery late"],
    )
    assert wrong == []
    assert sum(sprung.values()) >= 6


def test_catching_up(forge, tmp_path):
    team = forge.team()
    project = team.project()
    old = project.issue("Van vroeger", "@smid help")
    time.sleep(1.1)  # Gitea's clock counts in seconds
    with Smid(tmp_path, team.settings) as smid:
        smid.connect(team.name, forge.admin)
        issue = project.issue()
        issue.say(REMEMBER)
        desk = team.project()
        desk.api("PUT", "/collaborators/ivo", permission="read")
        desk.let_support_in()
        desk.issue("Met rechten", "@smid help", by=forge.ivo).next_reply()
        desk.api("DELETE", "/collaborators/ivo")  # from here on he may not read the code
        pull = project.pull_request({"app/A.php": "<?php\n$a = 'Oude tekst';\n"})
        smid.stop()
        issue.comment("Akkoord apply")
        missed, unknown = project.issue("Gemist", REMEMBER), desk.issue("Onbekend", REMEMBER, by=forge.ivo)
        pull.review(comments=[("app/A.php", 2, '@smid maak hier "Nieuw" van')])
        forge.server.wait_for_deliveries()
        smid.start()
        assert "nog een keer" in issue.next_reply()
        assert "Blijf" in missed.next_reply()
        assert "nog eens" in unknown.next_reply()
        assert "'Nieuw'" in pull.next_reply()
        assert len(project.pulls) == 1
        assert "/pulls/" in issue.say("Akkoord apply")
        assert old.replies == []


def test_a_job_that_keeps_failing_ends_with_a_reply_and_can_be_retried(forge, project, issue, smid):
    # A file where the mirror belongs is a fault that no retry mends.
    obstacle = smid.folder / f"data/mirrors/{project.api('GET')['id']}.git"
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.touch()
    issue.comment(REMEMBER)
    job = wait_for(
        lambda: [line for line in smid.run("jobs").stdout.split("\n") if "File exists" in line], "the first failure"
    )[0].split()[0]
    last_try = "UPDATE jobs SET failures = 8, not_before = 0 WHERE id = ? AND state = 'waiting' RETURNING id"
    wait_for(lambda: smid.sql(last_try, job), "the job to wait")
    assert f"taaknummer {job}" in issue.next_reply()
    assert "failed" in smid.run("jobs").stdout
    obstacle.unlink()
    assert smid.run("jobs", "--retry", job).returncode == 0
    assert "Blijf" in issue.next_reply()


def test_a_thread_past_its_limit_gets_one_reply(project, issue, smid):
    issue.say(REMEMBER)
    most = limits.PER_THREAD[0][0]
    for _ in range(most - 1):
        smid.sql(
            "INSERT INTO log (repo_id, thread, job_id, actor_id, kind, data, created_at) SELECT repo_id, "
            "thread, 0, 0, kind, data, created_at FROM log WHERE repo_id = ? AND kind = 'request' LIMIT 1",
            project.api("GET")["id"],
        )
    assert "Ik zwijg" in issue.say("@smid help")
    silenced = issue.comment("@smid help")
    wait_for(lambda: smid.sql("SELECT 1 FROM jobs WHERE comment_id = ? AND state = 'done'", silenced["id"]), "the job")
    assert len(issue.replies) == 2
    assert "geannuleerd" in issue.say("@smid annuleer")
