"""`learner on`."""

import click

from learner.cli import output
from learner.config import edit, layers
from learner.git.repository import require
from learner.quiz import pacing


@click.command("on")
@output.json_option
def command(as_json: bool) -> None:
    """Turn automatic questions on in this repository, and end any pause."""
    repository = require()
    layers.load_enabled(repository)
    edit.set_project(repository, {"enabled": True})
    pacing.pause(0)
    level = layers.load(repository).level
    if as_json:
        output.print_json({"enabled": True, "level": level})
        return
    output.prose(f"Automatic questions are on in {repository.name}.")
    output.prose(edit.SAVED_FOR_PROJECT, colour="dim")
    if level is None:
        output.warn("They need a level too: run `learner config level=C`, or D, J, S or E.")
