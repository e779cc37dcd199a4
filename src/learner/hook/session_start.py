"""SessionStart."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def offer_pilot(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_start(event, reply)


STEPS = (offer_pilot,)
