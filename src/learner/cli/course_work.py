"""`learner course start`, `check` and `watch`: doing an exercise."""

from __future__ import annotations

import os
import shlex
import textwrap

import click

from learner.cli import output
from learner.cli.course import exercise_number, learn_dir_option
from learner.cli.course_follow import summarise
from learner.cli.course_prove import python_option, read_input, timeout_option
from learner.course import attempts, folder
from learner.course import curriculum as curricula
from learner.course.attempts import Started
from learner.course.folder import NOTEBOOKS, Course
from learner.course.grading import Grade
from learner.course.proof.validate import Options
from learner.course.python.environment import OPEN_COMMAND
from learner.errors import LearnerError
from learner.project.isolation import activation_script

_MOST_SHOWN, _MOST_LINES = 3, 12


@click.command()
@click.argument("number", metavar="N", type=exercise_number)
@learn_dir_option
@output.json_option
def start(number: int, learn_dir: str | None, as_json: bool) -> None:
    """Make your own copy for exercise N, and say what to do there. Runs no project code."""
    course = folder.locate_enabled(learn_dir)
    _show_start(course, attempts.start(course, number, output.warn), as_json)
    if not as_json:
        again = f"{number}{course.option}"
        output.prose(f"\nThen, from here: `learner course check {again}`")
        output.prose(f"To have each save checked: `learner course watch {again}`", colour="dim")


@click.command()
@click.argument("number", metavar="N", type=exercise_number)
@click.option("--answer", metavar="FILE", help="Try this code in a notebook, and tick nothing.")
@python_option
@timeout_option
@learn_dir_option
@output.json_option
def check(
    number: int,
    answer: str | None,
    python: str | None,
    seconds: float | None,
    learn_dir: str | None,
    as_json: bool,
) -> int:
    """Run the checks of exercise N on your saved answer, and tick its step if they pass."""
    code = None if answer is None else read_input(answer)
    course = folder.locate(learn_dir)
    grade = attempts.check(course, number, Options(python, seconds), output.progress, code)
    _show_grade(number, grade, as_json, is_saved=answer is None)
    if grade.step and not as_json:
        summarise(course, curricula.load(course))
    return 0 if grade.passed else 1


@click.command()
@click.argument("number", metavar="[N]", type=exercise_number, required=False)
@python_option
@timeout_option
@learn_dir_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line, as it goes.")
def watch(
    number: int | None,
    python: str | None,
    seconds: float | None,
    learn_dir: str | None,
    as_json: bool,
) -> None:
    """Check exercise N, or the next one, at each save. After a pass, go on to the one after."""
    course = folder.locate_enabled(learn_dir)
    for event in attempts.watch(course, number, Options(python, seconds), output.progress):
        if isinstance(event, Started):
            _show_start(course, event, as_json)
        elif isinstance(event[1], LearnerError) and as_json:
            output.print_json({"ok": False, "exercise": event[0], "error": str(event[1])})
        elif isinstance(event[1], LearnerError):
            output.warn(str(event[1]), label="error")
        else:
            _show_grade(event[0], event[1], as_json)
        if not as_json:
            is_waiting = isinstance(event, tuple) and not getattr(event[1], "passed", False)
            output.say("Waiting for your next save. Ctrl-C stops.\n" * is_waiting, colour="dim")
    if not as_json:
        output.say("Every exercise is done.", colour="green")


def _show_start(course: Course, started: Started, as_json: bool) -> None:
    task = started.task
    if as_json:
        facts = {"files": list(started.files), "tests": started.tests, "command": started.command}
        output.print_json(
            {"ok": True, "exercise": started.number, "folder": started.folder, **facts}
        )
    elif task is None:
        where = os.path.relpath(f"{started.folder}/{next(iter(started.files))}")
        notebooks = shlex.quote(os.path.relpath(course.path(NOTEBOOKS)))
        output.say(f"Exercise {started.number} is the notebook {where}", bold=True)
        output.say(f"First install its environment, once:\n  learner course env{course.option}")
        output.say("Open it in your editor, or in JupyterLab:")
        output.say(f"  (cd {notebooks} && {OPEN_COMMAND})")
    else:
        output.prose(f"Exercise {started.number}: {task.title}", bold=True)
        output.prose(f"\n{task.description}\n")
        output.say(f"Your copy  {started.folder}")
        places = (name + f":{line}" * bool(line) for name, line in started.files.items())
        output.prose(", ".join(places), lead="Change     ")
        output.prose(", ".join(started.tests) or task.test or started.command, lead="Tests      ")
        output.say(f"A shell    . {shlex.quote(activation_script(started.folder))}", colour="dim")


def _show_grade(number: int, grade: Grade, as_json: bool, *, is_saved: bool = True) -> None:
    if as_json:
        marks = {"exercise": number, "checks": grade.checks, "output": grade.printed}
        output.print_json(
            {"ok": grade.passed, "message": grade.seen, "ticked": grade.step, **marks}
        )
        return
    if grade.passed:
        if grade.seen:
            output.say(grade.seen)
        ticked = f" Ticked {grade.step}." if grade.step else ""
        output.say(f"Exercise {number} passes.{ticked}", colour="green")
        return
    output.prose(grade.seen, lead="Not yet: ", colour="red")
    if grade.is_unanswered:
        output.prose(f"There is no answer in {grade.where} yet. Write yours there, and save it.")
    elif is_saved:
        output.prose(f"Graded as last saved: {grade.where}", colour="dim")
    failed = [each for each in grade.checks if not each["ok"]]
    if len(grade.checks) > 1:
        output.say(f"{len(grade.checks) - len(failed)} of {len(grade.checks)} checks pass.")
    for each in failed[:_MOST_SHOWN]:
        output.prose(each["check"], lead="  ")
        if each["expected"] is None:
            output.say(textwrap.indent("\n".join(each["got"].split("\n")[:_MOST_LINES]), "    "))
        else:
            output.prose(each["expected"], lead="    expected: ")
            output.prose(each["got"], lead="    got:      ")
    if len(failed) > _MOST_SHOWN:
        output.say(f"  … and {len(failed) - _MOST_SHOWN} more.", colour="dim")
    if grade.printed:
        output.say("It printed:", colour="dim")
        output.say(textwrap.indent(grade.printed, "  "))
