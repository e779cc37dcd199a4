"""Learner's texts are written for Claude Code. These make them true of another agent."""

import re

_SKILL = re.compile(r"(?<![\w./}~-])/(learner|learn)(?![\w/-]|\.\w)")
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


def respelt(text: str, prefix: str) -> str:
    """`prefix` is what stands before a skill's name when the person calls it."""
    text = _SKILL.sub(lambda skill: prefix + skill[1], text)
    text = _REQUEST.sub("The request is whatever follows this skill's name in their message.", text)
    return _WATCHER.sub(_NO_WATCHER, _CLAUDES_FIELD.sub("", text))


def with_quoted_options(text: str) -> str:
    """Each example that passes text on stdin, with options in its place."""

    def as_options(example: re.Match[str]) -> str:
        fields = (row.replace("'", "’").partition(": ") for row in example[1].splitlines())
        return "".join(f" --{name} '{value}'" for name, _, value in fields)

    text = _HEREDOC_ADVICE.sub(_QUOTING_ADVICE, _HEREDOC.sub(as_options, text))
    text = re.sub(r" --stdin` with the same lines", "` with the same options", text)
    return re.sub(r"an? `([a-z-]+):` line|`([a-z-]+):` lines", r"`--\1\2`", text)
