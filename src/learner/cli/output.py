"""How every command prints and asks."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
import orjson

from learner.errors import LearnerError
from learner.textfile import storable

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Escape sequences and direction overrides in a file name or a note must not act on the terminal.
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: "\ufffd" for code in _CONTROLS if chr(code) not in "\n\t"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree without being asked.")
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show what would happen, and change nothing."
)


class _Pipe(io.FileIO):
    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data)
        except (BrokenPipeError, ConnectionResetError):
            return memoryview(data).nbytes


def outlive_readers() -> None:
    """From now on, what is printed after its reader has gone is dropped, and the work goes on."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) and not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            setattr(
                sys,
                name,
                io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True),
            )


def plain(text: str) -> str:
    """Text that a terminal can only display."""
    return storable(text).replace("\r\n", "\n").translate(_VISIBLE)


def say(text: str = "", *, colour: str | None = None, bold: bool = False, end: str = "\n") -> None:
    """Print a line. `colour` is one of click's names, or `dim`."""
    click.echo(_styled(plain(text), colour, bold=bold) + end, nl=False)


def prose(text: str, *, lead: str = "", colour: str | None = None, bold: bool = False) -> None:
    """Print text that a terminal may break between words. It all stands to the right of `lead`."""
    hanging = "\n" + " " * len(lead)
    say(lead + hanging.join(rows_of(text, margin=len(lead))), colour=colour, bold=bold)


def marked(mark: str, colour: str, text: str) -> None:
    """Print a coloured mark, with all of the text to its right."""
    margin = len(mark) + 1
    say(mark, colour=colour, end=" ")
    say(("\n" + " " * margin).join(rows_of(text, margin=margin)))


def rows_of(text: str, *, margin: int = 0, err: bool = False) -> list[str]:
    """The lines of a text, broken to fit beside a margin if they are going to a terminal."""
    lines = plain(text).split("\n")
    width = _columns(err=err) - margin
    if width <= 0 or all(len(line) <= width and line.isascii() for line in lines):
        return lines
    from learner.cli.wrapping import wrap

    return [row for line in lines for row in wrap(line, width)]


def warn(text: str, *, label: str = "note") -> None:
    colour = "red" if label == "error" else "yellow"
    rest = "\n".join(rows_of(f"{label}: {text}", err=True)).removeprefix(f"{label}:")
    click.echo(_styled(f"{label}:", colour, bold=True) + rest, err=True)


def progress(text: str) -> None:
    """Tell how long work is going, on stderr so that `--json` stays one object."""
    click.echo(_styled(plain(text), "dim", bold=False), err=True)


@contextmanager
def meter(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `tell(done, total)`, which redraws one line on a terminal and is silent elsewhere."""

    def draw(text: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{text[: (_columns(err=True) or 80) - 1]}", err=True, nl=False)

    try:
        yield lambda done, total: draw(f"{plain(label)}: {done:,} of {total:,}")
    finally:
        draw("")


def print_json(value: Mapping[str, object]) -> None:
    """Print plain data as one object."""
    try:
        data = orjson.dumps(value)
    except TypeError:
        data = orjson.dumps(_storable_tree(value))
    click.echo(data)


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_consent(question: str, *, given: bool, flag: str = "--yes") -> None:
    """Go on only after a yes: from `flag`, or from the person at the terminal."""
    if given:
        return
    if not has_terminal():
        raise LearnerError(
            f"{question}\n"
            f"That needs a yes, and there is no terminal to ask in. Nothing was changed. "
            f"To agree, add {flag}."
        )
    if not confirm(question):
        raise LearnerError("Nothing was changed.")


def confirm(question: str) -> bool:
    return click.confirm("\n".join(rows_of(question, margin=len(" [y/N]: y"))))


def _columns(*, err: bool) -> int:
    """0 for a pipe or a file, whose reader wants whole lines."""
    try:
        return os.get_terminal_size(2 if err else 1).columns
    except OSError:
        return 0


def _styled(text: str, colour: str | None, *, bold: bool) -> str:
    if os.environ.get("NO_COLOR") or not (colour or bold):
        return text
    if colour == "dim":
        return click.style(text, dim=True)
    return click.style(text, fg=colour, bold=bold or None)


def _storable_tree(value: object) -> object:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Mapping):
        return {storable(key): _storable_tree(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable_tree(item) for item in value]
    return value
