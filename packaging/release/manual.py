"""Man pages and completions, from the command line itself: `python -m release.manual FOLDER DATE`.

It runs apart from the other steps, because it alone needs Learner and its libraries.
"""

import contextlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from learner import __version__
from learner.cli import root

_COMPLETIONS = {"bash": "learner.bash", "zsh": "_learner", "fish": "learner.fish"}
_OWN_NAMES = ("install", "uninstall")
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", '"': r"\(dq"})


def write(folder: Path, date: str) -> None:
    top = click.Context(root.learner, info_name="learner", **root.learner.context_settings)
    pages = {"learner": _front_page(top)}
    for context in _subcommands(top):
        pages[f"learner-{context.info_name}"] = _command_page(context)
    (folder / "man").mkdir()
    for name, lines in pages.items():
        title = f'.TH {_escape(name.upper())} 1 {date} "Learner {__version__}" "Learner Manual"'
        (folder / "man" / f"{name}.1").write_text("\n".join([title, ".ad l", ".nh", *lines, ""]))
    (folder / "completions").mkdir()
    for shell, name in _COMPLETIONS.items():
        with (folder / "completions" / name).open("w") as file, contextlib.redirect_stdout(file):
            if root.run(["completion", shell]):
                sys.exit(f"`learner completion {shell}` failed.")


def _front_page(context: click.Context) -> Iterator[str]:
    yield from _opening("learner", context.command.help or "", context)
    yield from (".SH OPTIONS", *_options(context), ".SH COMMANDS")
    for title, section in root.SECTIONS.items():
        yield f".SS {_escape(title)}"
        for name, summary in section.items():
            yield from (".TP", f".BR learner\\-{name} (1)", _escape(summary))
    yield ".SH EXIT STATUS"
    yield "0 for success, 1 for a failed check or a refusal, 2 for wrong usage."


def _command_page(context: click.Context) -> Iterator[str]:
    name = f"learner-{context.info_name}"
    yield from _opening(name, root.COMMANDS[str(context.info_name)], context)
    if context.info_name in _OWN_NAMES:
        yield from (".br", _usage(context, name))
    yield from (".SH DESCRIPTION", *_description(context))
    if options := list(_options(context)):
        yield from (".SH OPTIONS", *options)
    if commands := list(_subcommand_sections(context)):
        yield from (".SH COMMANDS", *commands)
    yield from (".SH SEE ALSO", ".BR learner (1)")


def _subcommand_sections(parent: click.Context) -> Iterator[str]:
    for context in _subcommands(parent):
        yield from (f".SS {_escape(context.command_path)}", _usage(context, context.command_path))
        yield from _description(context)
        yield from _options(context)
        yield from _subcommand_sections(context)


def _subcommands(parent: click.Context) -> Iterator[click.Context]:
    group = parent.command
    if isinstance(group, click.Group):
        for name in group.list_commands(parent):
            if (command := group.get_command(parent, name)) and not command.hidden:
                yield click.Context(command, parent, info_name=name)


def _opening(name: str, summary: str, context: click.Context) -> Iterator[str]:
    yield from (".SH NAME", _escape(f"{name} - {summary[0].lower()}{summary[1:].rstrip('.')}"))
    yield from (".SH SYNOPSIS", _usage(context, context.command_path))


def _usage(context: click.Context, name: str) -> str:
    arguments = " ".join(context.command.collect_usage_pieces(context))
    return f"\\fB{_escape(name)}\\fR {_escape(arguments)}"


def _description(context: click.Context) -> Iterator[str]:
    for paragraph in inspect.cleandoc(context.command.help or "").partition("\f")[0].split("\n\n"):
        # click marks a paragraph whose lines must stay as they are with a backspace.
        lines = [_escape(line) for line in paragraph.splitlines() if line.strip() != "\b"]
        yield from (".PP", ".nf", *lines, ".fi") if "\b" in paragraph else (".PP", *lines)


def _options(context: click.Context) -> Iterator[str]:
    for parameter in context.command.params:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            flags, meaning = record
            yield from (".TP", f"\\fB{_escape(flags)}\\fR", _escape(" ".join(meaning.split())))


def _escape(text: str) -> str:
    plain = "".join(c if c.isascii() else f"\\[u{ord(c):04X}]" for c in text.translate(_ESCAPES))
    # A line that starts with a full stop would be read as a request.
    return f"\\&{plain}" if plain.startswith(".") else plain


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
