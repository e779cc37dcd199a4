"""The option that every `learner course` command takes."""

import click

learn_dir_option = click.option(
    "--learn-dir",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="The course folder, inside the repository.  [default: learn]",
)
