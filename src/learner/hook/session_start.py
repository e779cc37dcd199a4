"""SessionStart: a session begins, resumes, or goes on after a compaction."""

from learner.hook.subscriptions import subscribe
from learner.hosts.claude import client
from learner.session import state
from learner.session.events import Event
from learner.session.reply import Reply


def begin(event: Event, reply: Reply) -> None:
    if event.config.disabled:
        return
    event.session.begin(client.pid())
    client.name_session_to_bash(event.session)
    state.prune()


def report_config(event: Event, reply: Reply) -> None:
    config = event.config
    if config.disabled or event.text("source") == "compact":
        return
    for problem in config.problems[:5]:
        reply.notify(f"🎓 Learner: {problem}")
    if config.unreadable:
        reply.notify("Automatic questions are off until that is fixed.")
    elif config.level is None and config.enabled and event.repository:
        reply.notify(
            "🎓 Learner has no level yet, so it asks nothing. Type /learner to choose one."
        )
    if config.retired:
        from learner.config import retired

        if names := retired.not_yet_reported(config.retired):
            reply.notify(f"🎓 Learner no longer uses these settings: {', '.join(names)}.")


def start_coach(event: Event, reply: Reply) -> None:
    if event.repository and event.config.coach and event.config.active:
        from learner.coach import triggers

        triggers.at_session_start(event, reply, event.repository)


def offer_pilot(event: Event, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_start(event, reply)


def refresh_install(event: Event, reply: Reply) -> None:
    from learner.install import refresh

    refresh.at_session_start(event, reply)


def announce_exercises(event: Event, reply: Reply) -> None:
    from learner.fill import lifecycle

    lifecycle.at_session_start(event, reply)


STEPS = (
    begin,
    subscribe,
    report_config,
    announce_exercises,
    refresh_install,
    start_coach,
    offer_pilot,
)
