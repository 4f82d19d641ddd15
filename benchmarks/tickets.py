"""File tickets as issues on a real Gitea, approve each diff, and judge the pull request that it opens.

python -m benchmarks.tickets --clones DIR CASES...
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.cases import clone_of
from benchmarks.judging import fault_of
from bot.core.changes import FileChange
from tests.support.forge import Forge, git, new_clone
from tests.support.servers import GiteaServer, Smid


def clone_at(clones, name, commit, folder):
    """That commit's files, as a repository with one commit."""
    archive = clone_of(clones, name).run("archive", "--worktree-attributes", commit)
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return new_clone(folder, like=None)


def changed_lines(diff):
    return sorted(line.rstrip("\r") for line in diff.split("\n") if re.match(r"[+-](?!\+\+ |-- )", line))


def changes_in(project, clone, branch):
    project.forge.admin.git(clone, "fetch", "-q", f"{project.forge.url}/{project.name}.git", branch)

    def content(commit, path):
        shown = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True)
        return None if shown.returncode else shown.stdout

    paths = git(clone, "diff", "--name-only", "--no-renames", "HEAD", "FETCH_HEAD").split("\n")
    return [FileChange(path, content("HEAD", path), content("FETCH_HEAD", path)) for path in paths]


def verdict_on(case, project, clone):
    title, _, body = case["text"].partition("\n\n")
    if not body:
        title, body = "Ticket", title
    issue = project.issue(title, f"{body}\n\n@smid")
    reply = issue.next_reply(300)
    shown = "\n".join(found[1] for found in re.findall(r"(?ms)^(`{3,})diff\n(.*?)^\1$", reply))
    if not shown or "Akkoord apply" not in reply:
        return "no diff"
    issue.say("Akkoord apply")
    changes = changes_in(project, clone, project.pulls[-1]["head"]["ref"])
    if changed_lines(git(clone, "diff", "-M", "HEAD", "FETCH_HEAD")) != changed_lines(shown):
        return "pull request differs from the diff"
    return "wrong diff" if fault_of(case, changes) else "right diff"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    arguments = parser.parse_args()
    grouped, tally = defaultdict(list), Counter()
    for line in (line for file in arguments.cases for line in file.read_text().splitlines()):
        case = json.loads(line)
        grouped[case["repo"], case["commit"]].append(case)
    with tempfile.TemporaryDirectory() as scratch, GiteaServer(Path(scratch, "gitea")) as gitea:
        team = Forge(gitea).team()
        with Smid(Path(scratch, "smid"), team.settings | {"RAG_EMB_WEIGHT": "0"}) as smid:
            smid.connect(team.name, team.forge.admin)
            for (name, commit), cases in grouped.items():
                clone = clone_at(arguments.clones, name, commit, Path(scratch, commit))
                project = team.project(clone=clone)
                for case in cases:
                    verdict = verdict_on(case, project, clone)
                    tally["trap" if case.get("kind") == "trap" else "ticket", verdict] += 1
                    print(case["id"], verdict, flush=True)
    for (kind, verdict), count in sorted(tally.items()):
        print(f"{kind}s: {count} {verdict}")


if __name__ == "__main__":
    main()
