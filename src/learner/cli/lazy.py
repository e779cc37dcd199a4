"""A group that imports a subcommand only when it is asked for, and suggests one for a typo."""

from __future__ import annotations

import importlib
import os
import shlex
from typing import Any

import click

# The command that starts a group's work on a file, and the one that says how things stand.
_TAKES_A_FILE = {"fill": "cut", "drill": "start"}
_SHOWS_THE_STATE = {"fill": "list", "drill": "list"}


class LazyGroup(click.Group):
    """`lazy` maps a name to its module in this package and the command in that module.

    `sections` maps a heading to names and summaries, so that `--help` imports none of them.
    """

    def __init__(
        self,
        *arguments: Any,
        lazy: dict[str, tuple[str, str]],
        sections: dict[str, dict[str, str]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self._lazy = lazy
        self._sections = sections

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self._lazy, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._lazy:
            return super().get_command(ctx, cmd_name)
        module, name = self._lazy[cmd_name]
        found: click.Command = getattr(importlib.import_module(f"learner.cli.{module}"), name)
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        _require_known(self, ctx, args)
        name, found, rest = super().resolve_command(ctx, args)
        # Checking a plain group's command from here lets every group suggest in one way.
        if isinstance(found, click.Group) and rest:
            _require_known(found, click.Context(found, ctx, name), rest)
        return name, found, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self._sections is None:
            super().format_commands(ctx, formatter)
            return
        width = max(map(len, self._lazy))
        for title, section in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in section.items()])


def _require_known(group: click.Group, ctx: click.Context, words: list[str]) -> None:
    if words[0] not in group.list_commands(ctx) and not words[0].startswith("-"):
        ctx.fail(f"No such command {words[0]!r}.{_advice(group, ctx, words)}")


def _advice(group: click.Group, ctx: click.Context, words: list[str]) -> str:
    """What follows "No such command". `words` are all that was typed after the group's name."""
    import difflib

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
