"""`@smid onthoud`: a rule or skill becomes a proposal like any other; a person's own preference is stored."""

import re

from bot.agent.teaching import SKILLS_FOLDER, Teaching
from bot.core.notes import RefusedError, note
from bot.flows.checkout import Checkout
from bot.flows.helping import workshop_of
from bot.flows.proposing import show
from bot.flows.turn import Turn
from bot.gitea.remote import Remote
from bot.operations import Operation, WriteFile
from config.settings import listed

MOST_PREFERENCES = 20
LONGEST_PREFERENCE = 300
_FOR_ME = re.compile(r"(?:dir\s+)?(?:voor mij|for me|für mich)\b[:,]?\s*(.*)", re.IGNORECASE | re.DOTALL)
_NOTHING = re.compile(r"(?:niets|niks|nothing|nichts)(?: meer| mehr)?\W*", re.IGNORECASE)
_SKILL = re.compile(r"(?:de |the |den )?skill:?\s+`?([\w-]+)`?\W*", re.IGNORECASE)


def remember(turn: Turn) -> None:
    if personal := _FOR_ME.fullmatch(turn.text):
        _remember_for_asker(turn, personal[1].strip())
        return
    if not turn.text:
        raise RefusedError(note("remember_what"))
    workshop, skill = workshop_of(turn), _SKILL.fullmatch(turn.text)
    snapshot = workshop.codebase.snapshot
    operation = _installation(turn, skill[1].lower()) if skill else Teaching(snapshot).lesson(turn.text, "", snapshot)
    show(turn, workshop.draft([operation]), turn.text, turn.target)


def _installation(turn: Turn, name: str) -> Operation:
    services = turn.services
    for source in listed(services.settings.agent_skill_repositories):
        checkout = Checkout(services, Remote.by_name(services.gitea, source))
        snapshot = checkout.codebase(checkout.head(checkout.repo.default_branch)).snapshot
        if skill := Teaching(snapshot).skills().get(name):
            return WriteFile(f"{SKILLS_FOLDER}/{name}/SKILL.md", "\n".join(snapshot.lines(skill.path)))
    raise RefusedError(note("skill_unknown", name=name))


def _remember_for_asker(turn: Turn, text: str) -> None:
    database, name, voice = turn.services.database, f"preferences:{turn.event.actor.id}", turn.voice()
    items = (
        []
        if _NOTHING.fullmatch(text)
        else list(dict.fromkeys([*database.value(name).get("items", []), *filter(None, [text])]))
    )
    if len(items) > MOST_PREFERENCES or len(text) > LONGEST_PREFERENCE:
        raise RefusedError(note("preferences_full", count=MOST_PREFERENCES, length=LONGEST_PREFERENCE))
    database.set_value(name, {"items": items})
    # They may have been given in a private repository, so they are listed only when asked for.
    turn.say(
        voice("no_preferences")
        if not items
        else voice("preference_added")
        if text
        else voice("preferences", items=items)
    )
