"""`learner update`."""

import os

import click

from learner import __version__
from learner.cli import output
from learner.hosts.wiring import executable
from learner.install import origin


@click.command("update")
@output.json_option
def command(as_json: bool) -> None:
    """Say how this copy was installed, and print the command that upgrades it.

    It changes nothing. It looks for a newer version only if LEARNER_VERSION_URL is set.
    """
    source = origin.detect(executable.invoked_path())
    url = os.environ.get("LEARNER_VERSION_URL")
    if not as_json:
        output.prose(f"Learner {__version__} was installed {source.description}. To upgrade it:")
        output.say(f"  {source.upgrade}", bold=True)
    latest = origin.version_at(url) if url else None
    newer = origin.is_newer(latest, __version__) if latest else None
    if as_json:
        how = {"version": __version__, "origin": source.name, "command": source.upgrade}
        output.print_json({**how, "latest": latest, "newer": newer})
    elif latest:
        output.prose(f"Version {latest} is out." if newer else "This copy is up to date.")
