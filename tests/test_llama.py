"""The protocol on a real llama.cpp. Its model writes nonsense, which must end in a clear reply and no diff."""

import pytest

from bot.core.comments import Command
from bot.core.outcomes import Answer, Draft
from bot.dialogue.workshop import Workshop, helper_of, model_of, new_assistant
from bot.llm.model import Model, PromptTooLongError
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from config.settings import Settings
from tests.support.llama import WINDOW, Llama


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    with Llama(tmp_path_factory.mktemp("llama")) as server:
        yield Settings(llm_base_url=server.url, llm_context_tokens=WINDOW)


@pytest.fixture(autouse=True)
def short_replies(monkeypatch):
    """The model repeats itself up to the limit, which on one core takes minutes."""
    monkeypatch.setattr(Model, "reply_tokens", 60)


def respond(app, settings, text, command):
    assistant = new_assistant(settings, app, "nl", app.snapshot)
    outcome = Workshop(app, "nl", settings, helper_of(lambda work: work(assistant))).respond(text, command)
    return outcome, outcome_text(Voice("nl"), outcome), assistant.model


def test_a_reply_and_its_usage_are_read(settings):
    model = model_of(settings)
    assert "Paris" in model.complete([{"role": "user", "content": "What is the capital of France?"}]).text
    assert 20 < model.tokens < 200


def test_a_prompt_past_the_window_is_noticed(settings):
    model = model_of(settings)
    with pytest.raises(PromptTooLongError):
        model.complete([{"role": "user", "content": "een twee drie " * WINDOW}])
    assert model.window < WINDOW


def test_nonsense_gives_no_diff(app, settings):
    outcome, text, model = respond(app, settings, "bouw een prioriteit voor meldingen", Command.FIX)
    assert not isinstance(outcome, Draft)
    assert "model" in text
    assert 1 < model.calls < 10


def test_nonsense_leaves_an_answer_its_sources(app, settings):
    outcome, _text, model = respond(app, settings, "waar staat het wachtwoordbeleid?", Command.ASK)
    assert isinstance(outcome, Answer) and model.calls
    assert outcome.sources and all(source.place.path in app.snapshot.files for source in outcome.sources)
