"""Free text on stdin, where backticks and `#` lines raise no permission prompt."""

from __future__ import annotations

import sys
from collections.abc import Mapping

import click

from learner import textfile
from learner.errors import LearnerError

STDIN_LIMIT = 128 * 1024

stdin_option = click.option(
    "--stdin",
    "from_stdin",
    is_flag=True,
    help="Read the text options from stdin, each starting a line as `name: text`.",
)


def gather(given: Mapping[str, str | tuple[str, ...] | None], *, from_stdin: bool) -> Fields:
    """Text options by name, joined by those on stdin. A value of `-` is the whole of stdin."""
    fields = Fields()
    for name, value in given.items():
        fields[name] = [value] if isinstance(value, str) else list(value or ())
    dashed = [name for name, values in fields.items() if values == ["-"]]
    if len(dashed) + from_stdin > 1:
        raise click.UsageError("Only one option can read stdin. For several, use --stdin alone.")
    if dashed:
        fields[dashed[0]] = [_read_stdin()]
    if from_stdin:
        repeatable = {name for name, value in given.items() if isinstance(value, tuple)}
        _parse(_read_stdin(), fields, repeatable)
    return fields


class Fields(dict[str, list[str]]):
    def text(self, name: str) -> str:
        return "".join(self[name][-1:])


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(STDIN_LIMIT + 1) if sys.stdin else b""
    if len(data) > STDIN_LIMIT:
        raise LearnerError(f"Stdin holds over {STDIN_LIMIT // 1024} KB.\nSend less text.")
    return textfile.with_plain_newlines(textfile.decode(data))


def _parse(text: str, fields: Fields, repeatable: set[str]) -> None:
    current: list[str] | None = None
    for line in text.split("\n"):
        label, colon, rest = line.partition(":")
        name = label.lower().replace("_", "-").replace(" ", "-")
        # A name that has been used is ordinary text the second time.
        if colon and name in fields and (name in repeatable or not fields[name]):
            current = fields[name]
            current.append(rest.lstrip())
        elif current is not None:
            current[-1] += f"\n{line}"
        elif line.strip():
            names = ", ".join(f"`{name}:`" for name in fields if not fields[name])
            raise click.UsageError(f"With --stdin, the first line must start with one of {names}.")
