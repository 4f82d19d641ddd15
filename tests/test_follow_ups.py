"""Short replies to a question, and follow-ups to a proposal."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.notes import Place
from bot.core.outcomes import Question
from bot.dialogue.workshop import Workshop
from bot.intent.amending import amend
from bot.intent.replies import chosen_options, is_no
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.operations import restored
from config.settings import Settings
from tests.conftest import respond
from tests.test_edits import V, added

REMEMBER = 'Vervang "Onthoud Mij" door "Ingelogd blijven"'
TITLE = "De titel van een melding mag maximaal 120 tekens zijn"
SEND = 'Vervang "Versturen" door "Opslaan" in meldingen/edit'
BOTH = 'Vervang "Versturen" overal door "Opslaan"'
NEXT = 'en vervang ook "Ga verder" door "In"'
ENGLISH = 'en in het Engels "Stay signed in"'
FORMS = [[V + "meldingen/create.blade.php"], [V + "meldingen/edit.blade.php"], [V + "meldingen/index.blade.php"]]


def form(limit):
    return [f'maxlength="{limit}"', f"Hoogstens {limit}"]


def after(app, first, *follow_ups):
    outcome, workshop = respond(app, first), Workshop(app, "nl", Settings())
    for text in follow_ups:
        reading = amend(workshop.request(text), restored(outcome.operations), outcome.keys)
        outcome = reading and workshop.carry_out(reading)
    return outcome


@pytest.mark.parametrize(
    ("comments", "parts"),
    [
        (["Zet meldingen.bewaartermijn op 180", "toch maar 2 jaar"], ["730"]),
        ([TITLE, "120 is te veel, maak er 100 van"], ["max:100", *form(100)]),
        ([TITLE, "minimaal 5"], ["'max:120', 'min:5'", *form(120)]),
        ([TITLE, "doe toch maar 100", "laat de maxlength maar staan"], ["max:100"]),
        ([REMEMBER, 'sorry, "Blijf"'], ["'Blijf',"]),
        ([REMEMBER, 'oops, I meant "Blijf"'], ["'Blijf',"]),
        ([REMEMBER, '"Blijf" is better'], ["'Blijf',"]),
        ([REMEMBER, 'what about "Blijf"?'], ["'Blijf',"]),
        ([REMEMBER, 'Actually, make it "Blijf"'], ["'Blijf',"]),
        (['"Er is nog niets gemeld." -> "Niets"', 'toch "Leeg"', "ook de tests"], ["<p>Leeg", "('Leeg')"]),
        ([REMEMBER, 'Vervang "Ingelogd blijven" door "Blijf"'], ["'Blijf',"]),
        ([REMEMBER, NEXT, 'Vervang "Ga verder" door "Door"'], ["Ingelogd", "Door"]),
        ([REMEMBER, ENGLISH, 'nee, "Stay signed on"'], ["Stay signed on", "Ingelogd"]),
        ([REMEMBER, ENGLISH, "laat het Engels toch maar zitten"], ["Ingelogd"]),
        ([REMEMBER, ENGLISH, "Engels niet"], ["Ingelogd"]),
        ([REMEMBER, NEXT, 'zonder "Ga verder"'], ["Ingelogd"]),
        ([SEND, 'toch liever "Bewaren"', "ook op de aanmaakpagina"], ["Bewaren", "Bewaren"]),
        ([BOTH, 'op de bewerkpagina "Bijwerken"'], ["Opslaan", "Bijwerken"]),
        ([BOTH, 'nee, in edit moet het "Bijwerken" zijn'], ["Opslaan", "Bijwerken"]),
        ([BOTH, 'op de aanmaakpagina toch "Versturen"'], ["Opslaan"]),
        ([BOTH, "alleen op de aanmaakpagina"], ["Opslaan"]),
        ([REMEMBER, 'ook in het Engels en Duits: "Stay" en "Bleib"'], ["Bleib", "Stay", "Ingelogd"]),
        ([REMEMBER, 'ook in het Engels en Duits: "Stay" en "Bleib"', "geen Duits, wel Engels"], ["Stay", "Ingelogd"]),
        ([REMEMBER, ENGLISH, "alleen Nederlands"], ["Ingelogd"]),
        ([REMEMBER, ENGLISH, 'in het Engels niet "Stay signed in" maar "Keep"'], ["Keep", "Ingelogd"]),
        ([REMEMBER, NEXT, 'alleen "Onthoud Mij"'], ["Ingelogd"]),
        ([REMEMBER, NEXT, 'laat "Ga verder" maar staan, de rest is goed'], ["Ingelogd"]),
        ([TITLE, "en de omschrijving 500"], ["max:120", "max:500", *form(120)]),
        ([TITLE, "en de omschrijving is verplicht"], ["max:120", "required", *form(120)]),
        (["Zet meldingen.per_pagina op 50 en meldingen.bewaartermijn op 90", "bewaartermijn toch 60"], ["50", "60"]),
        ([SEND, "nee, overal"], ["Opslaan", "Opslaan"]),
        ([SEND, "toch allebei"], ["Opslaan", "Opslaan"]),
        (["Zet meldingen.per_pagina op 50", "en de bewaartermijn op 2 jaar"], ["50", "730"]),
        (["Zet de middleware signed op de route home", "en ook op meldingen.sluiten"], ["'signed'", "'signed'"]),
        (["Zet de middleware auth op de route home", "nee, verified in plaats van auth"], ["'verified'"]),
        (["Hernoem de view meldingen.velden naar meldingen.a", "noem hem toch maar meldingen.b"], ["n.b", "n.b"]),
    ],
)
def test_a_follow_up_changes_its_own_part_and_keeps_the_rest(app, comments, parts):
    lines = [line for changed in added(after(app, *comments)).values() for line in changed]
    assert len(lines) == len(parts) and all(part in line for part, line in zip(parts, lines, strict=True)), lines


def test_another_place_takes_the_place_of_the_first(app):
    assert list(added(after(app, SEND, "nee, ik bedoelde de eerste"))) == FORMS[0]
    assert list(added(after(app, SEND, "no, the other one"))) == FORMS[0]


@pytest.mark.parametrize(
    "comments",
    [
        [TITLE, "zie ticket 4521"],
        [TITLE, '"Klaar"'],
        *([TITLE, text] for text in ("+1", "1", "voorstel 1", "#12", "-1", "dat is dan voor 2027", "toch 100%")),
        [REMEMBER, NEXT, '"Ingelogd blijven" is goed, niet meer aanpassen'],
        [REMEMBER, NEXT, 'keep "Ingelogd blijven"'],
        [REMEMBER, ENGLISH, "Engels is goed zo, niets meer aan doen"],
        [SEND, "niet overal hoor"],
        ["Hernoem de route home naar start", "see web.php"],
        ["Hernoem de view meldingen.velden naar meldingen.a", "nee, in create.blade.php"],
        [REMEMBER, 'verwijder "Ga verder"'],
        [REMEMBER, 'niet "Blijf ingelogd"'],
        [REMEMBER, 'net als "Ga verder"'],
        [REMEMBER, "12"],
    ],
)
def test_a_remark_in_passing_changes_nothing(app, comments):
    assert after(app, *comments) is None


def test_of_two_texts_it_asks_which_to_correct(app):
    outcome = after(app, REMEMBER, ENGLISH, 'toch liever "OK"')
    assert isinstance(outcome, Question) and len(outcome.options) == 2


@pytest.mark.parametrize(
    "comments",
    [
        [REMEMBER, 'ook in het Engels en Duits: "Stay"'],
        [REMEMBER, NEXT, 'ook in het Engels "Continue"'],
        [REMEMBER, "en zet ook meldingen.per_pagina hoger"],
    ],
)
def test_a_follow_up_that_leaves_something_open_keeps_the_proposal(app, comments):
    outcome = after(app, *comments)
    assert isinstance(outcome, Question) and outcome.settled[0]["new"] == "Ingelogd blijven"


@pytest.mark.parametrize(
    "text",
    [
        'dit moet ik nog met "Piet" overleggen',
        "Dit moet nog langs Communicatie, vraag het in Teams",
        'dit moet niet "Klaar" zijn',
    ],
)
def test_an_inline_remark_is_no_label(app, text):
    assert not Workshop(app, "nl", Settings()).read(text, Place(FORMS[1][0], 8, 8)).operations


@pytest.mark.parametrize(
    ("text", "picks"),
    [
        ("nee de tweede", [1]),
        ("1 t/m 2", [0, 1]),
        ("1 en 3, graag", [0, 2]),
        ("beide graag", [0, 1, 2]),
        ("alleen create", [0]),
        ("alleen bewerken", [1]),
        ("in meldingen/index.blade.php", [2]),
        ("de laatste", [2]),
        ("niet de eerste", [1, 2]),
        ("allemaal behalve 2", [0, 2]),
        ("allebei niet", []),
        ("4", []),
        ("meldingen", []),
        ("1, maar niet te groot", []),
        ("geen idee, welke is wat?", []),
    ],
)
def test_choosing(text, picks):
    assert chosen_options(text, FORMS) == picks


@pytest.mark.parametrize(
    ("text", "is_refusal"),
    [
        ("nee, laat maar zitten", True),
        ("allebei niet", True),
        ("geen van beide", True),
        ("No thanks!", True),
        ("nee de tweede", False),
        ("geen idee", False),
        ("allebei", False),
    ],
)
def test_saying_no(text, is_refusal):
    assert is_no(text) == is_refusal


def test_small_talk_cancels_or_points_at_the_approval(project, issue):
    issue.say(f"@smid {REMEMBER}")
    for text in ("@smid ja doe maar", "@smid bedankt!", "@smid nee, die niet", "@smid nee, groener graag"):
        assert "**Akkoord apply 1**" in issue.say(text)
    assert "geannuleerd" in issue.say("@smid laat maar")
    assert "geannuleerd" in issue.say("Akkoord apply")
    assert project.branches == ["main"]


def test_cancelling_while_a_question_is_open_withdraws_the_proposal(issue):
    issue.say(f"@smid {REMEMBER}")
    assert "2." in issue.say('@smid en vervang "Versturen" door "Opslaan"')
    assert "Voorstel 1 is geannuleerd" in issue.say("@smid annuleer")


def test_an_addition_that_needed_a_question_keeps_the_rest(issue):
    issue.say(f"@smid {REMEMBER}")
    issue.say("@smid en zet ook meldingen.per_pagina hoger")
    shown = issue.say("50")
    assert "Ingelogd blijven" in shown and "config/meldingen.php" in shown
    issue.say('@smid en vervang ook "Ga verder" door "In"')
    assert "Welke moet `Door` worden" in issue.say('@smid toch "Door"')
    shown = issue.say("allemaal")
    assert "'Door'," in shown and "<x-knop>Door" in shown and "config/meldingen.php" in shown


def test_a_numbered_question_outlasts_a_word_in_between(forge, project, issue):
    issue.say('@smid Vervang "Versturen" door "Opslaan"')
    assert "Met `groen` weet ik het nog niet" in issue.say("groen")
    issue.say("@smid wat is het verschil?")
    assert "geen voorstel" in issue.say("Akkoord apply 2")
    shown = issue.say('2, maar maak er "Bewaren" van')
    assert "<x-knop>Bewaren" in shown and "create.blade.php" not in shown
    other = project.issue()
    other.say('@smid Vervang "Versturen" door "Opslaan"')
    assert "create.blade.php" in other.say("@smid 1", by=forge.bram)


def test_a_follow_up_after_the_pull_request_is_open(project, issue):
    issue.say(f"@smid {REMEMBER}")
    issue.say("Akkoord apply")
    shown = issue.say('@smid maak er toch "Blijf" van')
    assert "-    'remember' => 'Ingelogd blijven'" in shown and "+    'remember' => 'Blijf'" in shown
    issue.say("Akkoord apply")
    assert "Wat moet `auth.remember` worden" in issue.say("@smid ook in het Engels")
    assert "+    'remember' => 'Stay'" in issue.say('"Stay"')


def test_inline_comments_are_read_for_what_they_say(project, issue):
    issue.say(f"@smid {TITLE}")
    issue.say("Akkoord apply")
    own, request = project.thread_of(project.pulls[0]), "app/Http/Requests/MeldingRequest.php"

    def reply_to(path, line, text):
        own.review(comments=[(path, line, f"@smid {text}")])
        return own.next_reply()

    assert "```diff" not in reply_to(FORMS[1][0], 8, 'Graag dezelfde stijl als de knop "Afhandelen"')
    assert "login.blade.php" in reply_to("lang/nl/auth.php", 7, "waar wordt dit gebruikt?")
    assert "max:100" in reply_to(request, 12, "120 is te veel, maak er 100 van")
    shown = reply_to("lang/nl/auth.php", 7, 'In het Duits moet dit "Angemeldet" zijn')
    assert "+++ b/lang/de/auth.php" in shown and "+++ b/lang/nl" not in shown and "max:100" in shown


def test_a_review_asked_in_everyday_words(project):
    renamed = project.read("lang/nl/meldingen.php").replace(":nummer", ":nr")
    pull = project.pull_request({"lang/nl/meldingen.php": renamed})
    pull.comment("@smid kun je hier even naar kijken?")
    assert ":nummer" in pull.wait_for_review()["inline"][0]["body"]


WORDS = """ook en nee toch niet alleen overal liever maak er van in op de het laat staan Engels Duits tests hint
minimaal 5 100 MB jaar eerste create bewerkpagina auth meldingen.per_pagina home a.b , "Blijf" "Versturen" "" ?"""


@settings(max_examples=300)
@given(
    st.sampled_from([REMEMBER, TITLE, BOTH, "Zet meldingen.per_pagina op 50", "Zet auth op de route home"]),
    st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join),
)
def test_any_follow_up_gives_an_outcome_that_can_be_said(app, first, text):
    outcome = after(app, first, text)
    assert outcome is None or outcome_text(Voice("nl"), outcome).strip()
