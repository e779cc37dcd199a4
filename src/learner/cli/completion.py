"""`learner completion`."""

import click
from click.shell_completion import get_completion_class

SHELLS = ("bash", "zsh", "fish")


@click.command("completion")
@click.argument("shell", type=click.Choice(SHELLS, case_sensitive=False))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell. Load it from the shell's start-up file:

    \b
      bash  eval "$(learner completion bash)"
      zsh   eval "$(learner completion zsh)"
      fish  learner completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "learner", "_LEARNER_COMPLETE").source())
