import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.comments import Command, read_comment
from bot.core.language import detect_language


@pytest.mark.parametrize(
    "body",
    [
        "Akkoord apply",
        "AKKOORD APPLY!",
        "akkoord apply.\r\n",
        "**Akkoord apply**",
        "@smid Akkoord apply",
        "Akkoord apply @Smid",
        "\ufeffAkkoord\u00a0apply ",
        "Akkoord apply\r\n\r\nDank je wel!",
        "Ziet er goed uit, bedankt.\nAkkoord apply",
        "Akkoord apply\n\nGroeten,\nAnna",
        "Hoi Smid,\n\nAkkoord apply\n\nMet vriendelijke groet,\nAnna van der Berg",
        "Akkoord apply\nThanks a lot :)",
        "> ### Voorstel 1\n> Antwoord **Akkoord apply**\n\nAkkoord apply",
    ],
)
def test_approves(body):
    assert read_comment(body, "smid").approves


@pytest.mark.parametrize(
    "body",
    [
        "> Akkoord apply",
        "> Iemand zei:\nAkkoord apply",
        "```\nAkkoord apply\n```",
        "    Akkoord apply",
        "`Akkoord apply`",
        '"Akkoord apply"',
        "~~Akkoord apply~~",
        "<!-- Akkoord apply -->",
        "<blockquote>\n\nAkkoord apply\n\n</blockquote>",
        "Niet akkoord apply",
        "Niet\nAkkoord apply",
        "Akkoord apply?",
        "Akkoord apply, maar met een hoofdletter",
        "Akkoord apply\nmaar wacht tot morgen, dank je",
        "Akkoord apply\nVerander ook de titel",
        "Typ straks dit:\nAkkoord apply",
        "Akkoord apply 1\nAkkoord apply 2",
        "Hoi Jan, typ dit om goed te keuren:\n\nAkkoord apply",
        "Looks good, please use ‘Save’ instead\nAkkoord apply",
        "Akkoord apply\nTop, en maak de knop ook rood",
        "Akkoord apply\nHoi\nHold on",
        "Akkoord apply\nDank je\nNiet",
    ],
)
def test_approves_nothing(body):
    assert not read_comment(body, "smid").approves


def test_an_approval_can_name_its_proposal():
    assert read_comment("Akkoord apply 2.", "smid").number == 2


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("@smid hoi", True),
        ("Hoi (@SMID), kijk even", True),
        ("- punt\n- @smid kijk", True),
        ("> @smid hoi", False),
        ("`@smid` is de bot", False),
        ("```\n@smid\n```", False),
        ("<!-- @smid -->", False),
        ("mail@smid.example", False),
        ("@smid-oud en @smidje", False),
    ],
)
def test_mentions(body, expected):
    assert read_comment(body, "smid").mentions_bot is expected


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("@smid", Command.HELP),
        ("@smid Help!", Command.HELP),
        ("@smid help me de login vinden", Command.AUTO),
        ("@smid annuleer 2", Command.CANCEL),
        ("@smid cancel button is grey", Command.AUTO),
        ("@smid vraag: waar?", Command.ASK),
        ("@smid onthoud dat we tabs gebruiken", Command.REMEMBER),
        ('@smid Onthoud mij moet "Blijf" worden', Command.AUTO),
    ],
)
def test_commands(body, command):
    assert read_comment(body, "smid").command is command


def test_the_request_leaves_out_quotes_and_hidden_text():
    assert read_comment("> oud\n\n@smid doe dit<!-- en dat -->\r\nnu", "smid").text == "doe dit\nnu"


@given(st.text())
def test_a_quoted_comment_holds_no_command(text):
    quoted = "\n".join(f"> {line}" for line in f"{text}\n\n@smid\n\nAkkoord apply".splitlines())
    comment = read_comment(quoted, "smid")
    assert not (comment.approves or comment.mentions_bot)


@pytest.mark.parametrize(
    ("text", "language"),
    [('Vervang "Save the file" door "Keep it"', "nl"), ("where is the login?", "en"), ("Wo wird das geprüft?", "de")],
)
def test_language(text, language):
    assert detect_language(text, "en" if language != "en" else "nl") == language


@pytest.mark.parametrize("body", ["Ziet er goed uit. Akkoord apply", "@smid LGTM, akkoord apply"])
def test_the_phrase_inside_a_sentence_earns_a_hint(body):
    assert read_comment(body, "smid").nearly_approves


@pytest.mark.parametrize("label", ['"Remember password"', "„Plan“", "`Vraag een offerte aan`", '"Review"'])
def test_a_quoted_label_is_no_command(label):
    comment = read_comment(f'@smid {label} moet "Anders" worden', "smid")
    assert comment.command is Command.AUTO and comment.text.startswith(label)
