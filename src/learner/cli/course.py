"""`learner course`: its subcommands, each loaded when asked for, and the option that all take."""

from __future__ import annotations

import re

import click

from learner.cli.lazy import LazyGroup

learn_dir_option = click.option(
    "--learn-dir",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="The course folder, inside the repository.  [default: learn]",
)
# Each entry is the module of this package, the command in it, and its summary.
SECTIONS = {
    "Follow a course": {
        "status": ("course_follow", "status", "Show your progress, section by section."),
        "next": ("course_follow", "next_step", "Say the one thing to do next."),
        "tick": ("course_follow", "tick", "Tick a step, or untick it."),
        "start": ("course_work", "start", "Make your own copy for an exercise."),
        "check": ("course_work", "check", "Grade your answer to an exercise."),
        "watch": ("course_work", "watch", "Grade it at each save, and go on to the next."),
        "checkpoint": ("course_own", "checkpoint", "Answer a checkpoint, and record how it went."),
        "reset": ("course_own", "reset", "Start again, saving what that replaces."),
        "serve": ("course_page", "serve", "Read the course in a browser, saving your ticks."),
    },
    "Build one": {
        "init": ("course_init", "command", "Detect the project and record your choices."),
        "map": ("course_map", "command", "Map the repository and propose a reading order."),
        "suggest": ("course_prove", "suggest", "Find and try exercises in the real code."),
        "scaffold": ("course_build", "scaffold", "Write the exercises from their specs."),
        "env": ("course_build", "env", "Install the environment that the notebooks run in."),
        "validate": ("course_prove", "validate", "Prove each exercise by running it."),
        "student": ("course_prove", "student", "Record the mock student's verdict."),
        "insert": ("course_build", "insert", "Link the proven exercises into the curriculum."),
        "html": ("course_page", "html", "Write the course as one offline page."),
        "reconcile": ("course_build", "reconcile", "Check that the course is whole and proven."),
        "share": ("course_own", "share", "Make the course fit to commit, for a whole team."),
    },
    "Keep it true": {
        "drift": ("course_drift", "command", "Find citations that the code has moved away from."),
    },
}


def exercise_number(given: str) -> int:
    """People also give it as its step or its notebook."""
    named = re.fullmatch(r"(?:.*\bexercise-)?0*([1-9][0-9]{0,3})(?:(?:-[^/]*)?\.ipynb)?", given)
    if not named:
        raise click.BadParameter(f"{given!r} names no exercise. Give its number, such as 1.")
    return int(named[1])


@click.group(
    "course",
    cls=LazyGroup,
    lazy={name: entry[:2] for section in SECTIONS.values() for name, entry in section.items()},
    sections={
        title: {name: entry[2] for name, entry in section.items()}
        for title, section in SECTIONS.items()
    },
)
def command() -> None:
    """Build, prove and follow a course on this repository."""
