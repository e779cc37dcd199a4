"""UserPromptSubmit: the person has sent a message."""

from learner.session.events import Event
from learner.session.reply import Reply


def nudge(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_prompt(event, reply)


def check_watcher(event: Event, reply: Reply) -> None:
    if event.repository and event.config.coach and event.config.active:
        from learner.coach import triggers

        triggers.at_prompt(event, reply, event.repository)


STEPS = (nudge, check_watcher)
