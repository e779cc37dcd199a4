"""Telling hooks.json which events need Learner. Until then the shell alone answers them."""

from learner.claude import session
from learner.claude.event import Event
from learner.claude.reply import Reply


def subscribe(event: Event, reply: Reply) -> None:
    config = event.config
    if config.disabled:
        return
    if config.coach:
        session.note_coach_in_use()
    if (config.pilotEnabled or config.coach) and not event.session.read("prompts"):
        event.session.write("prompts", {"wanted": True})
