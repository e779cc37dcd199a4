"""Telling hooks.json which events need Learner. Until then the shell alone answers them."""

from learner.session import state
from learner.session.events import Event
from learner.session.reply import Reply


def subscribe(event: Event, reply: Reply) -> None:
    config = event.config
    if config.disabled:
        return
    if config.coach:
        state.note_coach_in_use()
    if (config.pilotEnabled or config.coach) and not event.session.read("prompts"):
        event.session.write("prompts", {"wanted": True})
