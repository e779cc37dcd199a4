"""PreToolUse: Claude is about to edit a file or run a command."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def gate_commit(event: Event, reply: Reply) -> None:
    if "commit" in event.command and "git" in event.command:
        from learner.exercise import commit_gate

        commit_gate.before_bash(event, reply)


def read_originals(event: Event, reply: Reply) -> None:
    if event.command and not reply.denials:
        from learner.claude import command_line

        if command_line.may_write(event.command):
            from learner.authorship import shell

            shell.before(event)


STEPS = (gate_commit, read_originals)
