"""What happens after an event."""

from bot.answers.sources import sources
from bot.code.classes import Found, Known
from bot.code.model import CodeModel
from bot.code.uses import uses_of_class
from bot.core.notes import Note, Place, note
from bot.core.outcomes import Answer
from bot.intent.code_names import classes_named
from bot.intent.request import Request

_SENT = ("\\Jobs\\", "\\Mail\\", "\\Notifications\\", "\\Events\\")


def answer(request: Request) -> Answer | None:
    event = next((known for _, known in classes_named(request) if "Event" in known.name), None)
    if event is None or not request.wants("event"):
        return None
    model = request.codebase.code_for(event.path)
    listeners = listeners_of(model, event)
    if not listeners and "\\Events\\" not in event.name:
        return None
    facts = [fact for listener in listeners for fact in _facts(model, event, listener)]
    places = [listener.place for listener in listeners] + [event.place]
    return Answer(
        facts or [note("fact_no_listener", name=event.label)], sources((places, note("why_uses", name=event.label)))
    )


def listeners_of(model: CodeModel, event: Known) -> list[Found]:
    """The methods that take the event: those of registered listeners, and any in a listener that declare its type."""
    found: list[Found] = []
    for name in model.graph.handlers_of(event.name):
        found += filter(
            None, [model.classes.member(name, "methods", "handle") or model.classes.member(name, "methods", "__invoke")]
        )
    for use in uses_of_class(model, event.name):
        analysis = model.analysis_at(use.path, use.node.line)
        parameters = (part for part in analysis.code.parts if part.kind == "parameter")
        is_listener = any(word in use.path for word in ("Listener", "Subscriber", "Handler"))
        if is_listener and analysis.owner and analysis.member and any(use.node in one.parts for one in parameters):
            found.append(Found(analysis.owner, analysis.member))
    return list({one.member: one for one in found if one.owner.path}.values())


def _facts(model: CodeModel, event: Known, listener: Found) -> list[Note]:
    is_queued = model.classes.is_a(listener.owner.name, "Illuminate\\Contracts\\Queue\\ShouldQueue")
    facts = [
        note(
            "fact_queued_listener" if is_queued else "fact_listener",
            name=event.label,
            link=(listener.label, listener.place),
        )
    ]
    sent: dict[str, Place] = {}
    for reference in model.analysis_of(listener).references:
        known = model.classes.find(reference.name) if reference.kind == "class" else None
        if known and known.path and known.name != event.name and any(folder in known.name for folder in _SENT):
            sent[known.label] = known.place
    return facts + ([note("fact_sets_off", name=listener.label, links=list(sent.items()))] if sent else [])
