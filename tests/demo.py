"""`make demo`: the main job on a throwaway Gitea."""

import signal
import sys
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path

from tests.support.forge import Forge
from tests.support.servers import GiteaServer, Smid

CONVERSATION = (
    '@smid Vervang "Onthoud Mij" → "Ingelogd blijven" op de inlogpagina',
    "Akkoord apply",
    "@smid waar staat het wachtwoordbeleid?",
)


def play(forge, team):
    project = team.project("meldingen")
    issue = project.issue("Label op de inlogpagina")
    for text in CONVERSATION:
        print(f"\nanna:\n    {text}", flush=True)
        print("smid:\n" + textwrap.indent(issue.say(text).partition("<!--")[0].strip(), "    "))
    (pull,) = project.pulls
    print(f"\nThe issue:         {issue.url}\nThe pull request:  {pull['html_url']}")
    print(f"Sign in as:        anna, with the password {forge.server.password}")


def main():
    with tempfile.TemporaryDirectory(prefix="smid-demo-") as folder, GiteaServer(Path(folder, "gitea")) as gitea:
        forge = Forge(gitea)
        team = forge.team("smid", "gemeente")
        with Smid(Path(folder, "smid"), team.settings) as smid:
            smid.connect(team.name, forge.admin, "--dashboard")
            play(forge, team)
            print(f"The dashboard:     {smid.url}/")
            if sys.stdin.isatty() and sys.stdout.isatty():
                print("\nTry it yourself. Ctrl-C stops it and throws everything away.")
                with suppress(KeyboardInterrupt):
                    signal.pause()


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    main()
