"""The habits of real model servers, and the work that the loop keeps."""

import pytest

from bot.core.outcomes import Answer, Draft
from bot.dialogue.workshop import Workshop, helper_of, model_of, new_assistant
from bot.llm.model import ModelError, PromptTooLongError
from bot.llm.trial import try_out
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from config.settings import Settings
from tests.support.model import call, calls, fails, finish, routes, says

MODEL = "app/Models/Melding.php"
EDIT = call("edit", path=MODEL, old="'gesloten_op']", new="'gesloten_op', 'prioriteit']")
READ = call("read", path=MODEL)
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def client(model):
    return model_of(Settings(llm_base_url=model.url))


@pytest.fixture
def run(app, model):
    def responded(text="bouw een prioriteit voor meldingen", codebase=app, **options):
        settings = Settings(llm_base_url=model.url, **options)
        assistant = new_assistant(settings, codebase, "nl", codebase.snapshot)
        outcome = Workshop(codebase, "nl", settings, helper_of(lambda work: work(assistant))).respond(text)
        return outcome, outcome_text(Voice("nl"), outcome)

    return responded


def test_no_temperature_is_sent_and_a_refused_option_is_remembered(model, client):
    model.will(fails(400, "Use max_completion_tokens"), says("Hi"))
    assert client.complete(HELLO).text == "Hi"
    model_of(Settings(llm_base_url=model.url)).complete(HELLO)
    assert ["max_tokens" in request for request in model.requests] == [True, False, False]
    assert "temperature" not in model.everything_sent


def test_reasoning_goes_back_as_it_came(run, model):
    first = calls(READ | {"extra_content": {"google": {"thought_signature": "abc"}}})
    first["message"]["reasoning_content"] = "Let me look."
    model.will(routes(), first, calls(EDIT, finish()))
    run()
    returned = model.requests[-1]["messages"][2]
    assert returned["reasoning_content"] == "Let me look."
    assert returned["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "abc"}}


def test_content_in_parts_and_sloppy_arguments_are_read(model, client):
    reply = calls({"id": "1", "function": {"name": "read", "arguments": "{'path': 'a.php',}"}})
    reply["message"]["content"] = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi"}]
    model.will(reply)
    completion = client.complete(HELLO)
    assert completion.text == "Hi" and completion.calls[0].arguments == {"path": "a.php"}


def test_a_model_that_reasons_gets_room_for_it(model, client):
    model.will(says("", finish_reason="length"), says("Hi"))
    assert client.complete(HELLO).text == "Hi"
    assert model.requests[1]["max_tokens"] > 4 * model.requests[0]["max_tokens"]


def test_the_servers_own_words_are_kept(model, client):
    model.will(fails(404, "model 'lama' not found"))
    with pytest.raises(ModelError, match="lama"):
        client.complete(HELLO)


def test_a_prompt_that_stops_growing_is_noticed(model, client):
    model.will(says("a", usage={"prompt_tokens": 3000}), says("b", usage={"prompt_tokens": 3050}))
    tools = [{"type": "function", "function": {"name": "read"}}]
    client.complete([{"role": "user", "content": "word " * 2900}], tools)
    with pytest.raises(PromptTooLongError):
        client.complete([{"role": "user", "content": "word " * 4500}], tools)


def test_a_trial_finds_the_real_window(model, client):
    model.will(calls(READ), says("Done"), says("OK", usage={"prompt_tokens": 2048}))
    assert try_out(client).calls_tools and client.window == 2048


@pytest.mark.parametrize("then", [fails(401, "key expired"), calls(READ)], ids=["server", "steps"])
def test_work_that_passes_the_checks_is_offered_as_unfinished(run, model, then):
    model.will(routes(), calls(EDIT, call("todo", items=["de migratie"])), then)
    outcome, text = run(agent_steps=3)
    assert isinstance(outcome, Draft) and "niet af" in text and "de migratie" in text


def test_prose_ends_the_work_and_is_marked_as_the_models(run, model):
    model.will(routes(), calls(EDIT), says("All tests pass."))
    outcome, text = run()
    assert isinstance(outcome, Draft) and "(niet door mij nagegaan):_ All tests pass" in text


def test_a_file_is_removed_only_on_request_and_when_nothing_uses_it(open_app, run, model):
    codebase = open_app({"app/Oud.php": "<?php\n" + "// een regel\n" * 20})
    model.will(routes(), calls(call("remove", path="app/Oud.php"), finish()))
    assert isinstance(run(codebase=codebase)[0], Answer)
    model.will(routes(), calls(call("remove", path="app/Oud.php"), finish()))
    outcome, _ = run("verwijder de oude export helemaal", codebase)
    assert [(change.path, change.after) for change in outcome.changes] == [("app/Oud.php", None)]
    model.will(routes(), calls(call("remove", path="app/Events/MeldingGesloten.php"), finish()))
    assert isinstance(run("verwijder de oude export helemaal", codebase)[0], Answer)


def test_the_tools_know_the_code(open_app, run, model):
    codebase = open_app(
        {".hulp/a.txt": "<!-- open\nnaald in hooiberg\n", ".smid/skills/a/SKILL.md": "---\na: [\n---\n"}
    )
    asked = call("graph", name="meldingen"), call("grep", text="naald*berg", folder=".hulp")
    broken = call("edit", path=MODEL, old="'gesloten_op']", new="'gesloten_op'")
    model.will(routes(), calls(*asked, call("read", path=".hulp/a.txt"), broken), says(""))
    run(codebase=codebase)
    prompt = model.prompt(2)
    assert "gesloten_op timestamp?" in prompt and ".hulp/a.txt:2" in prompt and "2| naald" in prompt
    assert f"But {MODEL}:" in prompt
