"""UserPromptSubmit: the person has sent a message."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def subscribe(event: Event, reply: Reply) -> None:
    """A step of other events. hooks.json starts no process for a prompt until it has run."""
    wanted = (event.config.pilotEnabled or event.config.coach) and not event.config.disabled
    if wanted and not event.session.read("prompts"):
        event.session.write("prompts", {"wanted": True})


def nudge(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_prompt(event, reply)


def check_watcher(event: Event, reply: Reply) -> None:
    if event.repository and event.config.coach and event.config.active:
        from learner.coach import triggers

        triggers.at_prompt(event, reply, event.repository)


STEPS = (nudge, check_watcher)
