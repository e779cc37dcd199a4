"""`learner events import`."""

from __future__ import annotations

import click

from learner.cli import output
from learner.config import layers
from learner.git import repository as repositories
from learner.record import importing


@click.group("events")
def command() -> None:
    """Import older history into the event log."""


@command.command("import")
@output.dry_run_option
@output.json_option
def import_(dry_run: bool, as_json: bool) -> None:
    """Turn the history rows from before the first event into events.

    Inside a project of the per-project beta, its own history is imported too.
    """
    repository = repositories.find(".")
    if layers.load(repository).disabled:
        repository = None
    counts = importing.import_history(repository, dry_run=dry_run)
    if as_json:
        output.print_json(counts._asdict())
        return
    verb = "Would import" if dry_run else "Imported"
    output.say(f"{verb} {output.counted(counts.imported, 'row')}.")
    for number, reason in (
        (counts.already, "imported already"),
        (counts.live, "from days that the log covers"),
        (counts.invalid, "without a readable date, domain or verdict"),
    ):
        if number:
            output.say(f"Left out {output.counted(number, 'row')} {reason}.")
