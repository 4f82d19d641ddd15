"""The first reply to an issue."""

from bot.core.comments import Command
from bot.core.outcomes import Answer
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.retrieval.reports import read_report
from tests.conftest import respond

FORM = {".gitea/ISSUE_TEMPLATE/bug.md": "Please tell us what went wrong with your login\n"}
ISSUE = """Bug: melder krijgt geen mail na sluiten

### Checklist

- [x] Ik heb de [documentatie](https://docs.example.org/login) gelezen

### Omschrijving

Please tell us what went wrong with your login
Als een melding gesloten is hoort de melder daarover te worden geïnformeerd, maar de mail komt nooit aan.

```
#0 /var/www/vendor/laravel/framework/src/Login.php(12)
#1 /var/www/app/Listeners/InformeerMelder.php(14)
```

### Browser

Firefox op de loginserver
"""


def test_the_form_is_taken_out_of_an_issue(open_app):
    report = read_report(ISSUE, open_app(FORM))
    assert report.title == "melder krijgt geen mail na sluiten" and report.prose.startswith("Als een melding")
    assert "login" not in repr(report).lower() and "InformeerMelder" in report.logs


def test_an_issue_gets_three_places_and_a_next_step(open_app):
    answer = respond(open_app(FORM), ISSUE, Command.AUTO)
    assert isinstance(answer, Answer) and answer.is_confident
    assert (answer.sources[0].place.path, answer.sources[0].place.start) == ("app/Listeners/InformeerMelder.php", 14)
    text = outcome_text(Voice("nl"), answer)
    assert text.startswith("Ik lees dit als een melding van een fout") and "Volgende stap" in text
    assert "\n3. " in text and "\n4. " not in text


def test_a_new_issue_is_triaged_only_where_that_is_switched_on(project):
    title, _, body = ISSUE.partition("\n\n")
    earlier = project.issue("Melder krijgt geen mail na het sluiten", body)
    earlier.assert_ignored("Iemand?")
    project.push({".smid.toml": "auto_triage = true"})
    reply = project.issue(title, body).next_reply()
    assert "InformeerMelder.php" in reply and f"#{earlier.number} " in reply
