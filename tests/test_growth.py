"""The work on people's text grows in proportion to it. Only ratios are compared, never speeds."""

import time

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from bot.core.comments import read_comment
from bot.core.language import detect_language
from bot.core.secrets import masked
from bot.dialogue.decision import Facts, decide
from bot.dialogue.workshop import checked_text
from bot.messages.prose import sanitised
from tests.conftest import respond

PIECES = [*" \n\t\"'`“„*_~<>[]()#@!?.,:/\\-=&$|{a1Aé", "<!--", "akkoord ", "zie ", "http://", "> ", "- ", "a.", "\n\n"]
SMALL, LARGE = 6_000, 48_000


def read_and_decide(_app, text):
    detect_language(text)
    decide(Facts(comment=read_comment(text, "smid"), is_pull=True, is_correction=True))


def answer_or_change(app, text):
    respond(app, checked_text(text))


def show(_app, text):
    sanitised(masked(text))


def work(action, app, text):
    started = time.thread_time()
    action(app, text)
    return time.thread_time() - started


@pytest.mark.parametrize("action", [read_and_decide, answer_or_change, show])
@settings(max_examples=12, phases=[Phase.explicit, Phase.generate])
@given(pieces=st.lists(st.sampled_from(PIECES), min_size=1, max_size=3))
@example(pieces=["\n"])
@example(pieces=[" "])
@example(pieces=["„"])
def test_eight_times_the_text_is_not_sixty_four_times_the_work(app, action, pieces):
    small, large = ("x " + ("".join(pieces) * size)[:size] + " y" for size in (SMALL, LARGE))
    action(app, small)
    assert work(action, app, large) < 24 * max(work(action, app, small), 0.02)
