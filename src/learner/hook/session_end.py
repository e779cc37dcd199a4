"""SessionEnd."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def queue_for_pilot(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_end(event, reply)


STEPS = (queue_for_pilot,)
