"""PreToolUse: Claude is about to edit a file or run a command."""

from learner.session.events import Event
from learner.session.reply import Reply


def gate_edit(event: Event, reply: Reply) -> None:
    if not (path := event.edited_path):
        return
    from learner.hook import coached

    if found := coached.of(event, event.repository, event.config):
        from learner.coach import gate

        if gate.is_settings_file(path):
            from learner.coach import decisions

            reply.ask_person(decisions.QUESTION)
        elif relative := gate.reserved(event.session, *found, path):
            gate.deny(reply, relative)


def gate_coach_switches(event: Event, reply: Reply) -> None:
    if "learner" not in event.command:
        return
    from learner.hook import coached

    if coached.of(event, event.repository, event.config):
        from learner.coach import decisions

        if decisions.is_loosening(event.command):
            reply.ask_person(decisions.QUESTION)


def gate_commit(event: Event, reply: Reply) -> None:
    if "commit" in event.command and "git" in event.command:
        from learner.guardrail import commit_gate

        commit_gate.before_bash(event, reply)


def read_originals(event: Event, reply: Reply) -> None:
    if event.command and not reply.denials:
        from learner.session import command_line

        if command_line.may_write(event.command):
            from learner.authorship import shell

            shell.before(event)


STEPS = (gate_edit, gate_coach_switches, gate_commit, read_originals)
