"""Writes docs/reference.md from the command line and the settings' keys."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path

import click

from learner.cli.root import learner
from learner.config.keys import KEYS

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"
OPENING = """\
# Reference

Written by `.venv/bin/python scripts/reference.py`; do not edit it by hand.

Exit 0 is success, 1 a failed check or a refusal, and 2 wrong usage. With `--json` a command prints
one object, which is `{"ok": false, "error": "…"}` for a refusal. Without a terminal nothing
prompts: a missing consent is exit 1, and the message names the flag.

## Environment

| Variable | Meaning |
|---|---|
| `CLAUDE_CONFIG_DIR` | Claude Code's folder, `$CFG` in this manual. The default is `~/.claude`. |
| `XDG_CACHE_HOME` | Native libraries unpack into `learner/` there. The default is `~/.cache`. |
| `NO_COLOR` | Print no colour. |
| `LEARNER_NOW` | An ISO time that replaces the clock, to preview a schedule. |
| `LEARNER_GIT_BACKEND` | `libgit2` or `cli`, to choose who reads the repository. |
| `LEARNER_STOP_SECONDS` | How long a Stop may search, if not 24. The client gives up at 30. |
| `LEARNER_GITHUB_TOKEN`, `LEARNER_GITHUB_API_URL`, `LEARNER_MACHINE_NAME` | For [sync](sync.md). |
| `LEARNER_VERSION_URL` | Where `learner update` may look for the newest version. |

## Settings

| Key | Default | Meaning |
|---|---|---|
"""


def page() -> str:
    keys = (f"| `{k.name}` | `{json.dumps(k.default)}` | {k.meaning} |\n" for k in KEYS.values())
    root = click.Context(learner, info_name="learner")
    return "".join([OPENING, *keys, "\n## Commands\n", *_sections(root)])


def _sections(parent: click.Context) -> Iterator[str]:
    group = parent.command
    if not isinstance(group, click.Group):
        return
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        if command and not command.hidden:
            context = click.Context(command, parent, info_name=name)
            yield _section(context)
            yield from _sections(context)


def _section(context: click.Context) -> str:
    command = context.command
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    depth = "#" * (2 + context.command_path.count(" "))
    help_text = inspect.cleandoc(command.help or "").replace("\b\n", "")
    text = f"\n{depth} `{' '.join([context.command_path, *arguments])}`\n\n{help_text}\n"
    options = (p.get_help_record(context) for p in command.params if isinstance(p, click.Option))
    rows = [
        f"| `{_cell(flags)}` | {_cell(meaning)} |\n" for flags, meaning in filter(None, options)
    ]
    return text + ("".join(["\n| Option | Meaning |\n|---|---|\n", *rows]) if rows else "")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(page())
