"""`learner export`."""

from __future__ import annotations

import codecs
import os

import click

from learner.cli import output
from learner.git import repository as repositories
from learner.report import contents, destination, formats, notion

_TEXT_FORMATS = {
    "md": formats.as_markdown,
    "csv": formats.as_csv,
    "json": formats.as_json,
    "notion": notion.as_plan,
}
_BY_ENDING = {
    **dict.fromkeys(("", ".md", ".markdown", ".txt"), "md"),
    ".csv": "csv",
    ".json": "json",
    ".apkg": "anki",
}


@click.command("export")
@click.option(
    "--format",
    "name",
    type=click.Choice(["md", "csv", "json", "anki", "notion"], case_sensitive=False),
    help="By default what FILE's ending says, else md.",
)
@click.option(
    "--output", "-o", "file", metavar="FILE", help="By default stdout; for anki, learner.apkg."
)
@click.option("--here", is_flag=True, help="Only this repository's part of the record.")
@click.option("--remember", metavar="ID", help="Note the Notion database that now has the rows.")
@click.option("--parent", metavar="URL", help="With --remember: the page that holds it.")
@output.json_option
def command(
    name: str | None,
    file: str | None,
    here: bool,
    remember: str | None,
    parent: str | None,
    as_json: bool,
) -> None:
    """Write the record as Markdown, CSV, JSON, an Anki deck or rows for Notion.

    Nothing is sent anywhere. Repositories under disabledPaths are left out.
    """
    if remember is not None or parent is not None:
        if name != "notion" or remember is None or file:
            raise click.UsageError("Write it as: --format notion --remember ID [--parent URL]")
        _remember(remember, parent, as_json)
        return
    file = None if file == "-" else file
    name = name or (_format_of(file) if file else "json" if as_json else "md")
    repository = repositories.require() if here else repositories.find(".")
    record = contents.read(repository, only_here=here)
    if name == "anki":
        from learner.report import anki

        data, count, noun = anki.as_package(record), len(anki.reviewable(record)), "card"
        file = file or "learner.apkg"
    else:
        data = _TEXT_FORMATS[name](record)
        count, noun = len(record.questions), "question"
    if name == "notion":
        count, noun = len(record.subjects), "theme"
    if file:
        # Excel takes a file with no BOM for the local code page.
        data = codecs.BOM_UTF8 + data if name == "csv" else data
        path = destination.write(file, data, output.warn)
        if as_json:
            output.print_json({"ok": True, "format": name, "file": path, "count": count})
        else:
            output.prose(f"Wrote {output.counted(count, noun)} to {path}")
        if name == "anki":
            output.warn("The cards hold the code that they ask about. Share the deck with care.")
    elif as_json and name in ("md", "csv"):
        output.print_json({"ok": True, "format": name, "text": data.decode(), "count": count})
    elif output.has_terminal():
        show = output.prose if name == "md" else output.say
        show(data.decode().removesuffix("\n").removesuffix("\r"))
    else:
        click.echo(data, nl=False)


def _format_of(file: str) -> str:
    ending = os.path.splitext(file)[1].lower()
    if ending not in _BY_ENDING:
        raise click.UsageError(
            f"Learner writes no {ending} files.\n"
            "End it in .md, .csv (for spreadsheets), .json or .apkg, or add --format."
        )
    return _BY_ENDING[ending]


def _remember(database_id: str, parent: str | None, as_json: bool) -> None:
    target = notion.remember(database_id, parent)
    if as_json:
        output.print_json({"ok": True, "target": target})
    else:
        output.say("The next export to Notion will update that database.")
