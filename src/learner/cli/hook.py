"""`learner hook`, for its help page. `__main__` serves real events without loading click."""

import click

from learner import hosts
from learner.hook.dispatch import EVENTS, serve


@click.command("hook", epilog=f"EVENT is one of {', '.join(EVENTS)}.")
@click.argument("event")
@click.option("--host", default=hosts.DEFAULT, metavar="NAME", help="The agent that sends it.")
def command(event: str, host: str) -> None:
    """Answer an agent's event: its payload on stdin, the reply on stdout. Always exits 0."""
    serve([event, "--host", host])
