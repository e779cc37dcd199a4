"""`learner course`: its table of subcommands, each loaded when it is asked for."""

from __future__ import annotations

import importlib

import click

# Each entry is the module of this package, the command in it, and its summary.
SECTIONS = {
    "Follow a course": {
        "status": ("course_follow", "status", "Show your progress, section by section."),
        "next": ("course_follow", "next_step", "Say the one thing to do next."),
        "tick": ("course_follow", "tick", "Tick a step, or untick it."),
        "check": ("course_prove", "check", "Grade your answer to an exercise."),
        "serve": ("course_serve", "command", "Read the course in a browser, saving your ticks."),
    },
    "Build one": {
        "init": ("course_init", "command", "Detect the project and record your choices."),
        "map": ("course_map", "command", "Map the repository and propose a reading order."),
        "scaffold": ("course_build", "scaffold", "Write the notebooks and environment files."),
        "env": ("course_build", "env", "Install the environment that the notebooks run in."),
        "validate": ("course_prove", "validate", "Prove each exercise by running it."),
        "student": ("course_prove", "student", "Record the mock student's verdict."),
        "insert": ("course_build", "insert", "Link the proven exercises into the curriculum."),
        "html": ("course_html", "command", "Write the course as one offline page."),
        "reconcile": ("course_build", "reconcile", "Check that the course is whole and proven."),
    },
    "Keep it true": {
        "drift": ("course_drift", "command", "Find citations that the code has moved away from."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class CourseGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name, _ = COMMANDS[cmd_name]
        found: click.Command = getattr(importlib.import_module(f"learner.cli.{module}"), name)
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), e[2]) for name, e in section.items()])


@click.group("course", cls=CourseGroup)
def command() -> None:
    """Build, prove and follow a course on this repository."""
