import pytest

from bot.core.comments import Command
from bot.core.notes import Place
from bot.core.tokens import count_tokens
from bot.dialogue.workshop import Workshop
from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from bot.messages.replies import answer_text
from bot.messages.voice import Voice
from bot.retrieval import library as libraries
from bot.retrieval.passages import pack_context
from config.settings import Settings
from tests.conftest import respond
from tests.support.forge import commit_files, new_clone

CONTROLLER = "app/Http/Controllers/MeldingController.php"


def sources(codebase, question):
    return [source.place.path for source in respond(codebase, question, Command.ASK).sources]


def opened(folder, **options):
    repository = Repository.containing(folder)
    library = Libraries(Settings(**options)).of_clone(repository)
    return library, library.at(repository.resolve("HEAD"))


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("waar staat het wachtwoordbeleid?", "app/Providers/AppServiceProvider.php"),
        ("Wo steht die Passwortrichtlinie?", "app/Providers/AppServiceProvider.php"),
        ("what happens at https://x.example/meldingen/12/edit?", CONTROLLER),
        ('Waar komt "Bedankt! Je melding heeft nummer 41." vandaan?', CONTROLLER),
        ("Wie gebruikt de view mail.gesloten?", "app/Listeners/InformeerMelder.php"),
        ("Welke classes nemen mail.gesloten op?", "app/Listeners/InformeerMelder.php"),
        (
            "TypeError in /var/www/releases/7/app/Policies/MeldingPolicy.php:15\n"
            "#0 /var/www/vendor/a/Controller.php(54)",
            "app/Policies/MeldingPolicy.php",
        ),
    ],
)
def test_the_first_source(app, question, path):
    assert sources(app, question)[0] == path


def test_a_route_is_told_with_links_and_a_diagram(app):
    text = answer_text(Voice("en", "http://g/c"), respond(app, "what happens at /meldingen/12/edit?", Command.ASK))
    for expected in (
        "`meldingen.edit`",
        f"http://g/c/{CONTROLLER}#L28-L33",
        "Authorisation: [`update`]",
        "```mermaid",
        "Sources:",
    ):
        assert expected in text


def test_nothing_fits(app):
    answer = respond(app, "Waar worden de facturen via iDEAL geïncasseerd?", Command.ASK)
    assert answer.sources == []
    assert "Kun je een URL" in answer_text(Voice("nl"), answer)


def test_a_glossary_is_learned_from_the_lang_files(open_app):
    code = "<?php class {0}Service {{ function run{0}() {{}} }}"
    files = {f"app/{name}Service.php": code.format(name) for name in ("Shelf", "Drawer")}
    files |= {
        "lang/en/x.php": "<?php return ['a' => 'Shelf', 'b' => 'Drawer'];",
        "lang/nl/x.php": "<?php return ['a' => 'Plank', 'b' => 'Lade'];",
    }
    assert sources(open_app(files), "waar wordt de plank geregeld?")[0] == "app/ShelfService.php"


def test_history_counts_only_up_to_the_indexed_commit(tmp_path):
    folder = new_clone(tmp_path)
    before = commit_files(folder, {"app/A.php": "<?php 1;", "app/B.php": "<?php 2;"})
    commit_files(folder, {"app/B.php": "<?php 3;"}, "Stop the flicker")
    library, now = opened(folder)
    (found,) = Workshop(now, "en", Settings()).retrieve("flicker")
    assert (found.path, found.why[0].key) == ("app/B.php", "why_past_messages")
    assert Workshop(library.at(before), "en", Settings()).retrieve("flicker") == []


def test_a_follow_up_uses_the_thread(app):
    answer = Workshop(app, "nl", Settings()).answer("en wie gebruikt die?", earlier="wat is de view meldingen.velden?")
    assert answer.sources[0].place.path == "resources/views/meldingen/create.blade.php"


def test_the_settings_are_honoured(open_app):
    assert len(Workshop(open_app(), "nl", Settings(rag_n_results=2)).retrieve("melding")) == 2
    for uses_graph in (True, False):
        found = Workshop(open_app(rag_graph_enable=uses_graph), "nl", Settings()).retrieve(
            "Wie gebruikt mail.gesloten?"
        )
        assert any(why.key == "why_uses" for file in found for why in file.why) is uses_graph


def test_context_keeps_to_its_budget_with_no_line_twice(app):
    places = [
        Place(CONTROLLER, 11, 26),
        Place(CONTROLLER, 20, 40),
        Place(CONTROLLER, 12, 13),
        Place("config/app.php", 4, 4),
        Place("routes/web.php"),
    ]
    for budget in (200, 900):
        context = pack_context(places, app.snapshot, budget)
        lines = [(place.path, line) for place in context.places for line in range(place.start, place.end + 1)]
        assert (
            0
            < len(lines)
            == len(set(lines))
            == sum("| " in row and row[0].isdigit() for row in context.text.split("\n"))
        )
        assert count_tokens(context.text) <= budget
    assert "Folder config/: app, meldingen" in context.text


def test_a_damaged_index_is_rebuilt_and_old_commits_are_cleared(tmp_path, monkeypatch):
    folder = new_clone(tmp_path / "app", {"app/Oud.php": "<?php class Oud {}"})
    library, old = opened(folder)
    library.close()
    library.cache.file.write_bytes(b"rubbish" * 1000)
    library, old = opened(folder)
    assert sources(old, "waar staat het wachtwoordbeleid?")
    key = next(
        key
        for (key,) in library.cache._connect().execute("SELECT key FROM derived")
        if key.endswith(old.snapshot.sources["app/Oud.php"])
    )
    monkeypatch.setattr(libraries, "KEEP_UNUSED_SECONDS", -1)
    library.complete(library.at(commit_files(folder, {"app/Oud.php": None})), print)
    assert library.cache.get([key]) == {}


def test_embeddings_find_what_words_cannot_and_are_not_waited_for(tmp_path):
    code = "<?php class {0} {{\n/** {1} */\nfunction handle() {{\n$a = 1;\nreturn $a;\n}} }}"
    folder = new_clone(
        tmp_path,
        {
            "app/A.php": code.format("A", "Forecast rain and snow for tomorrow."),
            "app/B.php": code.format("B", "Bake bread in the oven."),
        },
    )
    library, codebase = opened(folder, rag_emb_weight=1)
    workshop, steps = Workshop(codebase, "nl", Settings()), []
    assert "app/A.php" not in [found.path for found in workshop.retrieve("waar voorspellen we regen of sneeuw?")]
    assert library.complete(codebase, lambda done, total: steps.append(done / total)) == []
    assert (steps[0], steps[-1]) == (0, 1)
    assert workshop.retrieve("waar voorspellen we regen of sneeuw?")[0].path == "app/A.php"

    # The small tokenizer is only a faster way to the same tokens.
    embedder = codebase.engines.embedder()
    for text in ("Geëxporteerde “prijs” → € 5½ …", "Größe ändern", "где дождь?", "明日の天気"):
        assert embedder._tokens(text) == embedder._load("tokenizer.json").encode(text).ids


def test_without_its_embedding_model_it_still_answers(tmp_path):
    library, codebase = opened(
        new_clone(tmp_path / "app"), rag_emb_weight=1, rag_emb_model=str(tmp_path / "no/such/model")
    )
    (fault,) = library.complete(codebase, print)
    assert "cannot be loaded" in fault
    assert sources(codebase, "waar staat het wachtwoordbeleid?")


def test_meilisearch_mends_typos_keeps_repositories_apart_and_may_be_down(tmp_path, meilisearch):
    options, question = (
        {"meili_url": meilisearch.url, "meili_master_key": meilisearch.key},
        'Waar komt "Aleen behandelars mogen dit" vandaan?',
    )
    library, codebase = opened(new_clone(tmp_path / "one"), **options)
    other_library, other = opened(new_clone(tmp_path / "other", {"a.md": "# Niets"}, like=None), **options)
    assert library.complete(codebase, print) == other_library.complete(other, print) == []
    assert respond(codebase, question, Command.ASK).facts[0].values["text"] == "Alleen behandelaars mogen dit."
    assert sources(codebase, "Wat doet InformeerMeldr?")[0] == "app/Listeners/InformeerMelder.php"
    assert other.engines.typos.phrases("Aleen behandelars mogen dit") == []
    meilisearch.stop()
    assert sources(codebase, 'waar staat het "wachtwoord beleid"?')
    assert "Meilisearch" in library.complete(codebase, print)[0]


def test_a_slightly_misspelt_text_is_found_without_meilisearch(app):
    answer = respond(app, 'Waar komt "Aleen behandelars mogen dit" vandaan?', Command.ASK)
    assert answer.facts[0].values["text"] == "Alleen behandelaars mogen dit."


def test_code_is_found_by_what_its_laravel_calls_are_for(open_app):
    codebase = open_app({"app/Models/Meting.php": "<?php class Meting { use MassPrunable; }"})
    (first, *_) = Workshop(codebase, "en", Settings()).retrieve("where is the retention of old records?")
    assert first.path == "app/Models/Meting.php"


def test_a_key_that_only_a_plain_string_names_is_still_used(open_app):
    files = {
        "locales/nl.json": '{"menu.flush": "Geschiedenis wissen"}',
        "menu.html": '<p>\n<a>{{ t "menu.flush" }}</a>',
    }
    workshop = Workshop(open_app(files, like=None), "nl", Settings())
    for question in ("wie gebruikt menu.flush?", 'waar komt "Geschiedenis wissen" vandaan?'):
        assert workshop.answer(question).sources[0].place == Place("menu.html", 2, 2)
