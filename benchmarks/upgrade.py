"""A data folder that an earlier commit wrote, with an open proposal and a waiting question, must go on working.

python -m benchmarks.upgrade COMMIT
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.forge import Forge
from tests.support.servers import GiteaServer, Smid
from workers.catching_up import GRACE_SECONDS

with tempfile.TemporaryDirectory() as scratch, GiteaServer(Path(scratch, "gitea")) as gitea:
    source = subprocess.run(["git", "archive", sys.argv[1]], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", scratch], input=source, check=True)
    # Newer GitPython refuses options that earlier commits pass, so they get the one that they pinned.
    pinned = ["--constraint", f"{scratch}/requirements.txt", "gitpython"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-qqq", "--target", scratch, *pinned], check=True)
    team = Forge(gitea).team()
    project = team.project()
    with Smid(Path(scratch, "smid"), team.settings | {"RAG_EMB_WEIGHT": "0", "PYTHONPATH": scratch}) as smid:
        smid.connect(team.name, team.forge.admin)
        proposed, asked = project.issue(), project.issue()
        assert "Akkoord apply" in proposed.say('@smid Vervang "Afhandelen" door "Klaar"')
        assert "2. " in asked.say('@smid Vervang "Versturen" door "Indienen"')
        print("Written in format", smid.sql("SELECT version_num FROM alembic_version")[0][0])
        smid.stop(signal.SIGTERM)
        del smid.env["PYTHONPATH"]
        smid.start()
        time.sleep(GRACE_SECONDS + 3)  # catching up must know the old comments again
        assert len(proposed.replies) == len(asked.replies) == 1
        assert "/pulls/" in proposed.say("Akkoord apply")
        assert "+        <x-knop>Indienen" in asked.say("2")
        print("It goes on in format", smid.sql("SELECT version_num FROM alembic_version")[0][0])
