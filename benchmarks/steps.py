"""Smid's own time for each step of the model's loop, with a scripted model that answers at once.

python -m benchmarks.steps CLONE
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise

from benchmarks.measuring import opened
from bot.core.comments import Command
from bot.core.outcomes import Draft
from bot.dialogue.workshop import Workshop, helper_of, new_assistant
from bot.retrieval.words import plain_words
from config.settings import Settings
from tests.support.model import ScriptedModel, call, calls, finish, routes

TASKS = 20


def task_for(route, codebase):
    """A request about the route's controller, and the model's reply for each step."""
    handler, words = codebase.graph.handler(route), " ".join(plain_words(route.action.rpartition("\\")[2]))
    line = next(text for text in codebase.snapshot.lines(handler.path) if text.startswith("namespace ")).strip()
    tools = {
        "search": {"query": words},
        "read": {"path": handler.path},
        "grep": {"text": route.action.partition("@")[2]},
        "graph": {"name": "/" + route.uri},
        "edit": {"path": handler.path, "old": line, "new": f"{line} // Logged."},
    }
    steps = {name: calls(call(name, **arguments)) for name, arguments in tools.items()}
    return f"Add logging to {words}", {"discover": routes(), **steps, "finish": calls(finish())}


def main(clone):
    model, taken = ScriptedModel(), defaultdict(list)
    with tempfile.TemporaryDirectory() as data:
        library, codebase = opened(clone, data)
        library.complete(codebase, lambda done, total: None)
        settings = Settings(llm_base_url=model.url, smid_data_dir=data)
        own = [one for one in codebase.graph.routes if "@" in one.action and codebase.graph.handler(one)]
        for number, route in enumerate(random.Random(1).sample(own, TASKS + 1)):
            (request, steps), moments = task_for(route, codebase), []
            model.will(*(lambda _, r=reply, m=moments: m.append(time.perf_counter()) or r for reply in steps.values()))
            assistant = new_assistant(settings, codebase, "en", codebase.snapshot)
            helper = helper_of(lambda work, assistant=assistant: work(assistant))
            outcome = Workshop(codebase, "en", settings, helper).respond(request, Command.FIX)
            assert isinstance(outcome, Draft), outcome
            for name, (start, end) in zip(steps, pairwise([*moments, time.perf_counter()]), strict=True):
                taken[name] += [end - start] * (number > 0)  # the first task warms up
    model.close()
    for name, times in taken.items():
        print(f"{name}: median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
