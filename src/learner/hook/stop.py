"""Stop: the guardrail first, and then a salvo or at most one question."""

from learner import clock
from learner.hook.subscriptions import subscribe
from learner.session.events import Event
from learner.session.reply import Reply
from learner.session.state import EDITS_FILE, QUESTIONS_FILE


def guard(event: Event, reply: Reply) -> None:
    if event.repository and not event.config.disabled:
        from learner.guardrail import stop_check

        stop_check.at_stop(event, reply, event.repository)


def count_agents(event: Event, reply: Reply) -> None:
    """Give an old client's payload the list that a current one brings."""
    if "background_tasks" not in event.fields and event.repository and event.config.active:
        from learner.quiz import salvo

        event.fields["background_tasks"] = salvo.counted_tasks(event.session)


def notice_moving_on(event: Event, reply: Reply) -> None:
    if event.repository and not event.config.disabled and event.session.has(QUESTIONS_FILE):
        from learner.quiz import trigger

        trigger.notice_moving_on(event, reply)


def ask(event: Event, reply: Reply) -> None:
    if event.repository is None or reply.blocks or not event.config.active:
        return
    if not (event.session.has(EDITS_FILE) or event.fields.get("background_tasks")):
        return
    from learner.quiz import trigger

    if not trigger.may_speak(event) or _is_exercising(event):
        return
    if event.fields.get("background_tasks"):
        from learner.quiz import salvo

        if salvo.at_stop(event, reply):
            return
    trigger.at_stop(event, reply, event.repository)


def _is_exercising(event: Event) -> bool:
    from learner.cuts import store

    own = (exercise for exercise in store.open_exercises() if exercise.owner == event.session.id)
    return any(exercise.is_live(clock.now()) for exercise in own)


STEPS = (guard, count_agents, notice_moving_on, ask, subscribe)
