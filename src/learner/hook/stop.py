"""Stop: the guardrail first, and then at most one question."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def guard(event: Event, reply: Reply) -> None:
    if event.repository and not event.config.disabled:
        from learner.exercise import guardrail

        guardrail.at_stop(event, reply, event.repository)


def notice_moving_on(event: Event, reply: Reply) -> None:
    if event.repository and not event.config.disabled:
        from learner.quiz import trigger

        trigger.notice_moving_on(event, reply)


def ask(event: Event, reply: Reply) -> None:
    if event.repository is None or reply.blocks or not event.config.active:
        return
    from learner.quiz import trigger

    if trigger.may_speak(event):
        trigger.at_stop(event, reply, event.repository)


STEPS = (guard, notice_moving_on, ask)
