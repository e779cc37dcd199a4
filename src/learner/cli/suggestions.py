"""What someone who typed a command that does not exist may have meant."""

from __future__ import annotations

import difflib
import os
import shlex

import click

# The command that starts a group's work on a file, and the one that says how things stand.
_TAKES_A_FILE = {"fill": "cut", "drill": "start"}
_SHOWS_THE_STATE = {"fill": "list", "drill": "list"}


def advice(group: click.Group, ctx: click.Context, words: list[str]) -> str:
    """What follows "No such command". `words` are all that was typed after the group's name."""
    known = group.list_commands(ctx)
    if line := _whole_line(group, words):
        return f" Did you mean `{' '.join([ctx.command_path, *line]).rstrip()}`?"
    near = ["--help"] if words[0] == "help" else difflib.get_close_matches(words[0], known, n=1)
    return f" Did you mean {near[0]!r}?" if near else f"\nUse one of: {', '.join(known)}."


def _whole_line(group: click.Group, words: list[str]) -> list[str]:
    name, first = group.name or "", words[0]
    rest = shlex.join(words[1:])
    if first == "status" and group.invoke_without_command:
        return [rest]
    if first == "status" and name in _SHOWS_THE_STATE:
        return [_SHOWS_THE_STATE[name], rest]
    if name in _TAKES_A_FILE and (os.path.isfile(first) or "." in first or "/" in first):
        return [_TAKES_A_FILE[name], shlex.join(words)]
    return []
