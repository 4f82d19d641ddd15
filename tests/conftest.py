import os
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from bot.core.comments import Command
from bot.core.language import detect_language
from bot.core.outcomes import Question
from bot.dialogue.workshop import Workshop
from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from bot.operations import restored
from config.settings import Settings
from tests.support.browser import open_browser
from tests.support.forge import MELDINGEN, Forge, new_clone
from tests.support.model import ScriptedModel
from tests.support.programs import installed
from tests.support.servers import GiteaServer, Meilisearch, Postgres, Redis, Smid
from tests.support.voice import steady_voice

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SECRET = "the-secret-of-hooks-made-by-hand"


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """None of the developer's own settings, and PHP, bubblewrap and Tesseract on the path."""
    for name in Settings.model_fields:
        os.environ.pop(name.upper(), None)
    os.environ["SMID_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    os.environ["RAG_EMB_WEIGHT"] = "0"
    os.environ["PATH"] = f"{installed('tools')}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="session")
def open_app(tmp_path_factory):
    """The codebase of the demo application, with these files added or changed."""
    numbers = count()

    def opened(files=None, like=MELDINGEN, **options):
        folder = new_clone(tmp_path_factory.mktemp(f"clone{next(numbers)}"), files, like)
        repository = Repository.containing(folder)
        return Libraries(Settings(**options)).of_clone(repository).at(repository.resolve("HEAD"))

    return opened


@pytest.fixture(scope="session")
def app(open_app):
    return open_app()


def respond(codebase, text, command=Command.FIX, **options):
    return Workshop(codebase, detect_language(text), Settings(), **options).respond(text, command)


@pytest.fixture(scope="session")
def forge(tmp_path_factory):
    with GiteaServer(tmp_path_factory.mktemp("gitea")) as server:
        yield Forge(server)


@pytest.fixture(scope="session")
def team(forge):
    return forge.team()


@pytest.fixture(scope="session")
def smid(team, tmp_path_factory):
    """The bot with no model, running its own worker."""
    voices = {"STT_MODEL": "openai/whisper-tiny", "TTS_VOICE": steady_voice(tmp_path_factory.mktemp("voice"))}
    with Smid(tmp_path_factory.mktemp("smid"), team.settings | voices | {"GITEA_WEBHOOK_SECRET": SECRET}) as server:
        server.connect(team.name, team.forge.admin, "--dashboard")
        yield server
    assert "Traceback" not in server.log, server.log
    assert team.bot.token not in server.log


@pytest.fixture
def project(team, smid):
    return team.project()


@pytest.fixture
def issue(project):
    return project.issue()


@pytest.fixture(scope="session")
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture(scope="session")
def lab(forge, model, tmp_path_factory):
    """A team whose bot has the scripted model and may run code."""
    team, setup = (
        forge.team(),
        "mkdir -p vendor/bin && cp tools/runner vendor/bin/phpunit && chmod +x vendor/bin/phpunit || true",
    )
    options = {
        "LLM_BASE_URL": model.url,
        "LLM_MODEL": "small,large",
        "LLM_API_KEY": "key-of-the-model",
        "AGENT_ACCESS_MODE": "full",
    }
    options |= {"AGENT_SETUP_COMMAND": setup, "AGENT_SKILL_REPOSITORIES": f"{team.name}/skills"}
    with Smid(tmp_path_factory.mktemp("lab"), team.settings | options) as team.smid:
        team.smid.connect(team.name, forge.admin, "--dashboard")
        yield team
    assert "Traceback" not in team.smid.log, team.smid.log


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def meilisearch(tmp_path):
    with Meilisearch(tmp_path / "meilisearch") as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    driver = open_browser()
    yield driver
    driver.quit()


def respond_or_confirm(codebase, text):
    """The outcome; for a request near the threshold, that of Smid's first option."""
    outcome = respond(codebase, text)
    if isinstance(outcome, Question) and outcome.options:
        return Workshop(codebase, "en", Settings()).draft(restored(outcome.options[0].operations))
    return outcome
