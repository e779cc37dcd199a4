"""SessionEnd: each feature closes what it has open, and then the session's state goes."""

from learner.session.events import Event
from learner.session.reply import Reply
from learner.session.state import EDITS_FILE


def restore_exercises(event: Event, reply: Reply) -> None:
    from learner.fill import lifecycle

    lifecycle.at_session_end(event, reply)


def close_questions(event: Event, reply: Reply) -> None:
    from learner.record import open_questions

    open_questions.abandon(event.session)


def hold_back_edits(event: Event, reply: Reply) -> None:
    if event.repository and event.session.has(EDITS_FILE):
        from learner.quiz import trigger

        trigger.hold_back(event.session, event.repository)


def queue_for_pilot(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_end(event, reply)


def end(event: Event, reply: Reply) -> None:
    event.session.end()


STEPS = (restore_exercises, close_questions, hold_back_edits, queue_for_pilot, end)
