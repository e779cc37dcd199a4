"""`learner hook`, for its help page. `__main__` serves real events without loading click."""

import click

from learner.hook.dispatch import EVENTS, serve


@click.command("hook", epilog=f"EVENT is one of {', '.join(EVENTS)}.")
@click.argument("event")
def command(event: str) -> None:
    """Answer a Claude Code event: its payload on stdin, the reply on stdout. Always exits 0."""
    serve(event)
