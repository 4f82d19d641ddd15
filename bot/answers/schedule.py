"""What runs on a schedule."""

from bot.answers.sources import sources
from bot.code.registrations import Registered
from bot.core.notes import note
from bot.core.outcomes import Answer
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import fit, read_scope
from bot.source.php_syntax import short


def answer(request: Request) -> Answer | None:
    if not request.wants("scheduling"):
        return None
    model = request.codebase.code_for()
    tasks, words = (
        model.registrations.schedule,
        [word for word in read_scope(request, None).words if word.token.is_content],
    )
    if words:  # the question is about one task, or about something else that is scheduled
        tasks = [task for task in tasks if fit(words, terms_in(name_of(task)))]
    if not tasks:
        return None if words else Answer([note("fact_nothing_scheduled")])
    facts = []
    for task in tasks:
        when = "->".join(model.source_of(task.path, call, from_name=True) for call in task.chain[1:])
        facts.append(
            note("fact_scheduled", link=(name_of(task), task.place), when=when or model.source_of(task.path, task.call))
        )
    return Answer(facts, sources(([task.place for task in tasks], note("why_declares", name="schedule"))))


def name_of(task: Registered) -> str:
    subject = task.call.argument(0)
    named = (short(node.class_name or (node.name if node.kind == "class" else "")) for node in subject.walk())
    return subject.text or next(filter(None, named), task.call.name)
