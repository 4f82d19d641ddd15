import base64
import io
import wave

import openai
import pytest
import requests

from bot.core.errors import SmidError
from bot.media.speech import spoken
from tests.support.browser import find
from tests.support.voice import VOICE

PAGE = """<!doctype html><meta charset="utf-8"><body style="font: 16px sans-serif; margin: 40px">
<nav style="word-spacing: 0"><a>Start</a> &emsp;&emsp; <a>Alle meldingen</a></nav><h1>Melding bewerken</h1>
<p>Titel<br><input></p><p>Omschrijving<br><textarea></textarea></p>
<button style="font: inherit; color: white; background: #2563eb; border: 0; padding: 10px 18px">Versturen</button>"""
TABLE = """<!doctype html><p>Vervang "Afhandelen" door "Klaar".</p>
<table border="1" style="border-collapse: collapse"><tr><td>Veld<td>Lengte<tr><td>titel<td>80</table>"""


def shown(browser, html):
    browser.get("data:text/html;base64," + base64.b64encode(html.encode()).decode())
    return find(browser, "body")[0]


@pytest.fixture
def upload(forge, project, smid):
    def uploaded(path, content):
        return requests.post(
            smid.url + path, files={"file": content}, headers={"Authorization": f"Bearer {forge.rita.token}"}
        )

    return uploaded


def test_a_screenshot_leads_to_the_button(issue, browser, upload):
    picture = shown(browser, PAGE).screenshot_as_png
    assert "Melding bewerken" in upload("/tools/ocr", picture).json()["text"]
    issue.attach("scherm.png", picture)
    reply = issue.say("@smid deze knop moet Opslaan heten")
    assert "In `scherm.png` lees ik" in reply
    assert (
        "+        <x-knop>Opslaan</x-knop>" in reply and "edit.blade.php" in reply and "create.blade.php" not in reply
    )


def test_a_pdf_joins_the_request(issue, browser, upload):
    shown(browser, TABLE)
    document = base64.b64decode(browser.print_page())
    assert "titel | 80" in upload("/tools/pdf", document).json()["text"]
    issue.attach("wens.pdf", document)
    issue.attach("kapot.png", b"\x89PNG\r\n\x1a\nniets")
    reply = issue.say("@smid zie de bijlage")
    assert "`kapot.png` heb ik niet gelezen" in reply and "titel | 80" in reply
    assert "<x-knop>Klaar" in reply


def test_a_speech_round_trip(forge, project, smid):
    client = openai.OpenAI(base_url=f"{smid.url}/v1", api_key=forge.rita.token)
    question = "Which file has the rules for a new password?"
    sound = client.audio.speech.create(model="x", voice="x", input=question).content
    assert "password" in client.audio.transcriptions.create(model="x", file=("a.wav", sound)).text.lower()
    issue = project.issue()
    issue.attach("vraag.mp4", sound)
    assert "AppServiceProvider" in issue.say("@smid zie de bijlage")


def test_a_voice_is_fetched_by_its_name():
    with wave.open(io.BytesIO(spoken("Good morning.", VOICE))) as sound:
        assert sound.getnframes() > sound.getframerate() / 4
    with pytest.raises(SmidError, match="TTS_VOICE"):
        spoken("Good morning.", "no such voice")


@pytest.mark.parametrize("path", ["/tools/ocr", "/tools/pdf", "/tools/stt"])
def test_an_unreadable_file_is_named_as_such(upload, path):
    response = upload(path, b"#EXTM3U\nniets")
    assert (response.status_code, response.json()["error"]["field"]) == (422, "file")


def test_an_attachment_past_the_limit_is_named(issue):
    for name in "abcd":
        issue.attach(f"{name}.png", b"\x89PNG\r\n\x1a\nniets")
    assert "hoogstens 3 bijlagen, dus niet `d.png`" in issue.say("@smid zie de bijlage")
