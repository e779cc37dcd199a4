"""A group that imports a subcommand only when it is asked for."""

from __future__ import annotations

import importlib
from typing import Any

import click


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
        from learner.cli import suggestions

        ctx.fail(f"No such command {words[0]!r}.{suggestions.advice(group, ctx, words)}")
