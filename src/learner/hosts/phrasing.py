"""Learner's texts are written for Claude Code. These make them true of another agent."""

import re

from learner.hosts.wiring import trust

_SKILL = re.compile(r"(?<![\w./}~-])/(learner|learn)(?![\w/-]|\.\w)")
_FOLLOWS = "The request is whatever follows this skill's name in their message."
_REQUEST = re.compile(r"The request: \$ARGUMENTS(\n\nIf the line above ends in a bare .*)?")
_CLAUDES_FIELD = re.compile(r"^allowed-tools: .*CLAUDE_.*\n", re.MULTILINE)
_WATCHER = re.compile(r"^## The watcher\n.*", re.MULTILINE | re.DOTALL)
_NO_WATCHER = """\
## The watcher

This agent has none: start nothing, whatever a row above says. Tell them to ask for a review when \
they pause.
"""
_HEREDOC = re.compile(r" --stdin <<'EOF'\n((?:[a-z-]+: .*\n)+)EOF$", re.MULTILINE)
_HEREDOC_ADVICE = re.compile(r"In a heredoc .*")
_QUOTING_ADVICE = (
    "Give each text as an option in single quotes, with ’ for an apostrophe. A heredoc or a pipe "
    "would keep the command in the sandbox, where it cannot write the record."
)
_ESCALATION = (
    "The sandbox keeps a command from writing Learner's record. Rules let these `learner` "
    "commands out of it: {}. For any other, request escalated permissions the first time."
)


def respelt(text: str, prefix: str) -> str:
    """`prefix` is what stands before a skill's name when the person calls it."""
    text = _SKILL.sub(lambda skill: prefix + skill[1], text)
    text = _REQUEST.sub(_FOLLOWS, text)
    return _WATCHER.sub(_NO_WATCHER, _CLAUDES_FIELD.sub("", text))


def for_sandbox(text: str) -> str:
    """For an agent in which only a plain command under an allow rule can write the record."""
    allowed = ", ".join(f"{name} {'|'.join(subs)}".strip() for name, subs in trust.ALLOWED.items())
    text = text.replace(_FOLLOWS, f"{_FOLLOWS}\n\n{_ESCALATION.format(allowed)}")
    text = text.replace(", which they must approve", " with escalated permissions")

    def as_options(example: re.Match[str]) -> str:
        fields = (row.replace("'", "’").partition(": ") for row in example[1].splitlines())
        return "".join(f" --{name} '{value}'" for name, _, value in fields)

    text = _HEREDOC_ADVICE.sub(_QUOTING_ADVICE, _HEREDOC.sub(as_options, text))
    text = re.sub(r" --stdin` with the same lines", "` with the same options", text)
    text = re.sub(r"the lines `(\w+): (.*?)` and `(\w+): (.*?)`", r"`--\1 '\2' --\3 '\4'`", text)
    return re.sub(r"an? `([a-z-]+):` line|`([a-z-]+):` lines", r"`--\1\2`", text)
