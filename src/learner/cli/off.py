"""`learner off`."""

import click

from learner.cli import output
from learner.config import edit
from learner.git.repository import require


@click.command("off")
@output.json_option
def command(as_json: bool) -> None:
    """Turn automatic questions off in this repository. The guardrail stays on."""
    repository = require()
    edit.set_project(repository, {"enabled": False})
    if as_json:
        output.print_json({"enabled": False})
    else:
        output.prose(f"Automatic questions are off in {repository.name}. `learner on` undoes this.")
        output.prose(edit.SAVED_FOR_PROJECT, colour="dim")
