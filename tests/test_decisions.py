"""What a comment means, decided from facts alone."""

import msgspec
import pytest

from bot.core.comments import Command, read_comment
from bot.dialogue.awaited import AwaitedChoice, AwaitedConfirmation, Point
from bot.dialogue.decision import (
    Approve,
    Cancel,
    CarryOutPlan,
    Decision,
    Facts,
    Ignore,
    Plan,
    PointTo,
    Respond,
    Say,
    ShowDiff,
    decide,
)
from bot.proposals.states import State, Step

PLAN = AwaitedConfirmation("Add a field", "1. A migration")
CHOICE = AwaitedChoice("Change it", [Point("Which?", [])], [])
OWN = {"proposal": 1, "is_own_proposal": True}
SIGNATURE = "\n\nMet vriendelijke groet,\nAnna de Vries\nTeamleider | Gemeente BV\nanna@example.invalid"
HISTORY = "\n\nVan: smid\nVerzonden: maandag 10:00\nAan: Anna\nOnderwerp: Re: [team/app] Knop (#1)\n\n"


@pytest.mark.parametrize(
    ("text", "facts", "decision"),
    [
        ("Mooi weer", OWN, Ignore()),
        ("Akkoord apply 2", OWN, Approve(2)),
        ("Akkoord apply", {"proposal_thread": 5}, PointTo(5)),
        ("Akkoord", OWN, Say("approval_inexact")),
        ("Akkoord", {}, Ignore()),
        ("@smid toon de diff", OWN, ShowDiff(None)),
        ("laat maar", OWN | {"is_correction": True}, Cancel(1)),
        ("@smid cancel", {"awaited": CHOICE}, Say("dropped")),
        ("Ja, graag", {"awaited": PLAN}, CarryOutPlan(PLAN)),
        ("ok wait", {"awaited": PLAN}, Plan("Add a field\nok wait")),
        ("Ja" + SIGNATURE, {"awaited": PLAN}, CarryOutPlan(PLAN)),
        ("2", {"awaited": CHOICE}, Respond(Command.AUTO, is_addressed=False, awaited=CHOICE)),
        ("@smid waar staat dat?", {"awaited": CHOICE, "running_job": 7}, Respond(Command.AUTO, is_question=True)),
        ("@smid ook een test", {"running_job": 7}, Respond(Command.AUTO, steers=7)),
        ("Akkoord apply" + SIGNATURE, OWN, Approve(None)),
        ("Akkoord apply" + SIGNATURE + "\n\nPS: pas na de release", OWN, Say("approval_inexact")),
        ("Akkoord apply" + HISTORY + "Voorstel 1: wacht even", OWN, Approve(None)),
        ("Ik kijk morgen" + HISTORY + "@smid annuleer\n\nAkkoord apply", OWN, Ignore()),
        ("Ik kijk morgen\n\nOp 4 jan 2027 om 10:00 schreef Bram:\n@smid annuleer", OWN, Ignore()),
    ],
)
def test_a_comment_has_one_meaning_that_can_be_stored(text, facts, decision):
    assert decide(Facts(comment=read_comment(text, "smid"), **facts)) == decision
    assert msgspec.json.decode(msgspec.json.encode(decision), type=Decision) == decision


def test_only_a_proposal_that_was_shown_can_come_to_be_applied():
    reached = {State.UNSHOWN}
    for _ in State:
        reached |= {step.target for step in Step if step is not Step.SHOW and reached.intersection(step.sources)}
    assert reached == {State.UNSHOWN, State.WITHHELD, State.REPLACED, State.CANCELLED, State.LAPSED}
    assert not {State.REPLACED, State.CANCELLED, State.LAPSED} & {state for step in Step for state in step.sources}
