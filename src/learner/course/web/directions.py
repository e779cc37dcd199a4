"""How to do an exercise, as commands that work from the top of a fresh clone."""

from __future__ import annotations

import os
import shlex

from learner.course.folder import DEFAULT_FOLDER, NOTEBOOKS, Course
from learner.course.python.environment import OPEN_COMMAND
from learner.textfile import storable

# Each is a sentence, and the commands that it introduces.
Directions = list[tuple[str, list[str]]]


def option(course: Course) -> str:
    """What a command needs at its end to find the course from the top of the repository."""
    folder = course.shown()
    return "" if folder == DEFAULT_FOLDER else f" --learn-dir {_quoted(folder)}"


def for_notebook(course: Course, number: int, notebook: str) -> Directions:
    notebook = course.own(notebook) if course.is_shared else os.path.basename(notebook)
    # In a subshell, so that the next command still starts at the top.
    opening = [f"(cd {_quoted(course.shown(NOTEBOOKS))} && {OPEN_COMMAND})"]
    return [
        (
            f"Open {storable(notebook)} in JupyterLab. From the top of the repository:",
            [f"learner course env{option(course)}", *opening],
        ),
        (
            "When you have saved your answer, this grades it and ticks the step:",
            [f"learner course check {number}{option(course)}"],
        ),
    ]


def _quoted(path: str) -> str:
    return shlex.quote(storable(f"./{path}" if path.startswith("-") else path))
