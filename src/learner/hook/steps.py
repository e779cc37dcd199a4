"""What each event sets off, in order. A step imports its feature only once it has work for it."""

from __future__ import annotations

import os

from learner import caller, clock, files, hosts, paths
from learner.config import layers
from learner.git import repository
from learner.session import events, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learner.session.reply import Reply


def begin(event: events.Started, reply: Reply) -> None:
    if not event.config.disabled:
        # Where the agent does not say, the hook's command ends in `exec`, so it is our parent.
        event.session.begin(caller.pid or os.getppid())
        state.prune()


def subscribe(event: events.Event, reply: Reply) -> None:
    """Tell hooks.json which events need Learner. Until then the shell alone answers them."""
    config = event.config
    if config.disabled:
        return
    if config.coach:
        layers.note_coach_in_use()
    wants_prompts = config.pilotEnabled or config.coach or config.thinkFirst
    if wants_prompts and not event.session.read("prompts"):
        event.session.write("prompts", {"wanted": True})


def report_config(event: events.Started, reply: Reply) -> None:
    config = event.config
    if config.disabled or event.source == "compact":
        return
    for problem in layers.all_problems(config)[:5]:
        reply.notify(f"🎓 Learner: {problem}")
    if config.unreadable:
        reply.notify("Automatic questions are off until that is fixed.")
    elif config.level is None and config.enabled and event.repository:
        reply.notify(
            "🎓 Learner has no level yet, so it asks nothing. Type /learner to choose one."
        )
    if config.retired and (names := layers.not_yet_reported(config.retired)):
        reply.notify(f"🎓 Learner no longer uses these settings: {', '.join(names)}.")


def announce_exercises(event: events.Started, reply: Reply) -> None:
    from learner.fill import lifecycle

    lifecycle.at_session_start(event, reply)


def refresh_install(event: events.Started, reply: Reply) -> None:
    if not event.config.disabled:
        from learner.install import refresh

        refresh.at_session_start(reply)


def start_coach(event: events.Started, reply: Reply) -> None:
    if event.repository and event.config.coach and event.config.active:
        from learner.coach import triggers

        triggers.at_session_start(event, reply, event.repository)


def offer_pilot(event: events.Started, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_start(event, reply)


def nudge(event: events.Prompted, reply: Reply) -> None:
    if event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_prompt(event, reply)


def check_watcher(event: events.Prompted, reply: Reply) -> None:
    if event.repository and event.config.coach and event.config.active:
        from learner.coach import triggers

        triggers.at_prompt(event, reply, event.repository)


def think_first(event: events.Prompted, reply: Reply) -> None:
    if event.config.thinkFirst and event.repository and event.config.active:
        from learner.quiz import think

        think.at_prompt(event, reply)


def gate_edit(event: events.WillEdit, reply: Reply) -> None:
    for path in event.paths:
        if found := _coached(event, *event.home_of(path)):
            from learner.coach import gate

            gate.before_edit(event.session, reply, *found, path)


def note_edits(event: events.Edited, reply: Reply) -> None:
    from learner.authorship import edits
    from learner.cuts import store

    for edit in event.edits:
        file = edits.file_at(event, edit.path)
        if file and not store.is_open(file.path):
            edits.note_edit(event, file, edit)


def notice_coach(event: events.Edited, reply: Reply) -> None:
    """For a coach that was switched on by hand, in another repository than the session's."""
    if event.config.coach and not event.config.disabled:
        layers.note_coach_in_use()


def gate_coach_switches(event: events.WillRun, reply: Reply) -> None:
    if "learner" in event.command and _coached(event, event.repository, event.config):
        from learner.coach import decisions

        if decisions.is_loosening(event.command):
            reply.ask_person(decisions.QUESTION)


def bury_sessions(event: events.WillRun, reply: Reply) -> None:
    """The command may run in a sandbox, from which it cannot see whose client has died."""
    if "learner" in event.command and not event.config.disabled:
        state.prune()


def gate_commit(event: events.WillRun, reply: Reply) -> None:
    if ("commit" in event.command and "git" in event.command) or "jj " in event.command:
        from learner.guardrail import commit_gate

        commit_gate.before_bash(event, reply)


def mention_unexplained(event: events.WillRun, reply: Reply) -> None:
    from learner.session import command_line

    if event.repository and command_line.publishes(event.command) and event.config.active:
        from learner.quiz import ready

        ready.mention_once(event.repository, event.config, reply)


def read_originals(event: events.WillRun, reply: Reply) -> None:
    from learner.session import command_line

    if not reply.denials and command_line.may_write(event.command):
        from learner.authorship import shell

        shell.before(event)


def look_at_tree(event: events.Prompted, reply: Reply) -> None:
    from learner.authorship import generated

    generated.look(event)


def watch_tree(event: events.WillRun, reply: Reply) -> None:
    from learner.session import effects

    if not reply.denials and (not event.command or effects.may_generate(event.command)):
        from learner.authorship import generated

        generated.before(event)


def note_shell_edits(event: events.Ran, reply: Reply) -> None:
    from learner.authorship import generated, shell

    slipped = []
    known = {each[0].path: each for each in shell.after(event)}
    likely = {each[0].path: each for each in generated.after(event)}
    for path in {**known, **likely}:
        from learner.authorship import edits
        from learner.cuts import store

        file = (known.get(path) or likely[path])[0]
        if store.is_open(path) or not edits.note_call(event, known.get(path), likely.get(path)):
            continue
        if found := _coached(event, file.repository, file.config):
            from learner.coach import gate

            if relative := gate.reserved(event.session, *found, file.path):
                slipped.append(relative)
    if slipped:
        gate.report(reply, slipped)


def forget_look(event: events.TurnEnded, reply: Reply) -> None:
    """The person may edit anything before the next turn."""
    if event.session.has(state.LOOK_FILE):
        files.remove(event.session.path(state.LOOK_FILE))


def guard(event: events.TurnEnded, reply: Reply) -> None:
    if event.repository and not event.config.disabled:
        from learner.guardrail import stop_check

        stop_check.at_stop(event, reply, event.repository)


def notice_moving_on(event: events.TurnEnded, reply: Reply) -> None:
    if event.repository and not event.config.disabled and event.session.has(state.QUESTIONS_FILE):
        from learner.quiz import trigger

        trigger.notice_moving_on(event, reply)


def ask(event: events.TurnEnded, reply: Reply) -> None:
    """A salvo, or at most one question."""
    if event.repository is None or reply.blocks or not event.config.active:
        return
    if not (event.session.has(state.EDITS_FILE) or event.subagents):
        return
    from learner.quiz import trigger

    if not trigger.may_speak(event) or _is_exercising(event):
        return
    if event.subagents:
        from learner.quiz import salvo

        if salvo.at_stop(event, reply):
            return
    trigger.at_stop(event, reply, event.repository)


def prepare_question(event: events.Event) -> None:
    """For a hook in the background, once it has noted its edits."""
    has_edited = isinstance(event, events.Edited | events.Ran)
    if has_edited and event.repository and event.config.active:
        from learner.quiz import trigger

        trigger.prepare(event.session, event.repository, event.config)


def notice_agents_question(event: events.TurnEnded, reply: Reply) -> None:
    if event.config.thinkFirst and event.config.active:
        from learner.quiz import think

        think.at_stop(event)


def restore_exercises(event: events.Ended, reply: Reply) -> None:
    from learner.fill import lifecycle

    lifecycle.at_session_end(event, reply)


def close_questions(event: events.Ended, reply: Reply) -> None:
    from learner.record import open_questions

    open_questions.abandon(event.session)


def hold_back_edits(event: events.Ended, reply: Reply) -> None:
    if event.repository and event.session.has(state.EDITS_FILE):
        from learner.quiz import trigger

        trigger.hold_back(event.session, event.repository)


def queue_for_pilot(event: events.Ended, reply: Reply) -> None:
    if event.transcript and event.config.pilotEnabled and not event.config.disabled:
        from learner.pilot import triggers

        triggers.at_session_end(event, lambda: hosts.transcripts(caller.host))


def end(event: events.Ended, reply: Reply) -> None:
    event.session.end()


STEPS: dict[type[events.Event], tuple[Callable[[Any, Reply], None], ...]] = {
    events.Started: (
        *(begin, subscribe, report_config, announce_exercises),
        *(refresh_install, start_coach, offer_pilot),
    ),
    events.Prompted: (nudge, check_watcher, think_first),
    events.WillEdit: (gate_edit,),
    events.Edited: (note_edits, notice_coach),
    events.WillRun: (
        *(gate_coach_switches, bury_sessions, gate_commit),
        *(mention_unexplained, read_originals, watch_tree),
    ),
    events.Ran: (note_shell_edits,),
    events.TurnEnded: (
        guard,
        notice_moving_on,
        ask,
        notice_agents_question,
        subscribe,
        forget_look,
    ),
    events.Ended: (restore_exercises, close_questions, hold_back_edits, queue_for_pilot, end),
}
# What these events set off when the agent does not wait, so that nobody would see a reply.
LATE_STEPS: dict[type[events.Event], tuple[Callable[[Any, Reply], None], ...]] = {
    events.Prompted: (look_at_tree,),
    events.WillRun: (watch_tree,),
}


def _coached(
    event: events.Event, home: repository.Repository | None, config: layers.Config
) -> tuple[repository.Repository, layers.Config] | None:
    """`home` if its coach is on, else the session's project, as `home` may be its submodule."""
    if home and config.disabled:
        return None
    if home and config.coach and config.active:
        return home, config
    for folder in (event.cwd, caller.started_in):
        if not folder or (home and paths.is_within(folder, home.root)):
            continue
        project = repository.find(folder)
        if project and (theirs := layers.load(project)).coach and theirs.active:
            return project, theirs
    return None


def _is_exercising(event: events.Event) -> bool:
    from learner.cuts import store

    own = (exercise for exercise in store.open_exercises() if exercise.owner == event.session.id)
    return any(exercise.is_live(clock.now()) for exercise in own)
