"""`learner course validate`, `student` and `check`."""

from __future__ import annotations

import re
import sys

import click

from learner import files, textfile
from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import folder
from learner.course.manifest import HIGHEST_NUMBER
from learner.course.proof import student as students
from learner.course.proof import validate as validation
from learner.course.proof.validate import CELL_SECONDS, Options, Validated
from learner.errors import LearnerError

_INDENT = " " * 10
_NAMED = re.compile(r"(?:.*\bexercise-)?([0-9]{1,9})(?:(?:-[^/]*)?\.ipynb)?")


def _number(given: str) -> int:
    """An exercise's number, which people also give as its step or its notebook."""
    named = _NAMED.fullmatch(given)
    if not named or not 1 <= int(named[1]) <= HIGHEST_NUMBER:
        raise click.BadParameter(f"{given!r} names no exercise. Give its number, such as 1.")
    return int(named[1])


python_option = click.option(
    "--python", metavar="PATH", help="Use this Python, with ipykernel, not the course's own."
)
timeout_option = click.option(
    "--timeout",
    "seconds",
    metavar="SECONDS",
    type=click.FloatRange(0.1, 86400),
    default=CELL_SECONDS,
    show_default=True,
    help="How long one cell may run.",
)


@click.command()
@click.argument("numbers", metavar="[N]...", nargs=-1, type=_number)
@python_option
@timeout_option
@click.option("--force", is_flag=True, help="Run the unchanged notebooks too.")
@learn_dir_option
@output.json_option
def validate(
    numbers: tuple[int, ...],
    python: str | None,
    seconds: float,
    force: bool,
    learn_dir: str | None,
    as_json: bool,
) -> int:
    """Prove every exercise, or those numbered N, by running it.

    Setup and guided cells must run. The checks must fail on the untouched scaffold, pass on the
    solution, refuse a stub, and catch some of the small breaks made in the solution.
    """
    results = validation.validate(
        folder.locate(learn_dir),
        numbers,
        Options(python, seconds),
        force=force,
        progress=output.progress,
    )
    failed = sum(bool(result.failures) for result in results)
    if as_json:
        output.print_json({"ok": not failed, "notebooks": [_as_json(each) for each in results]})
    else:
        if any(result.breaks["caught"] or result.breaks["missed"] for result in results):
            output.say("A break is a small fault put into the solution on purpose.", colour="dim")
        for result in results:
            _show(result)
        total = output.counted(len(results), "notebook")
        output.say(
            f"{len(results) - failed} of {total} proven.", colour="red" if failed else "green"
        )
    return 1 if failed else 0


@click.command()
@click.argument("number", metavar="N", type=_number)
@click.argument("verdict_file", metavar="[VERDICT.json]", default="-")
@click.option("--brief", is_flag=True, help="Print the notebook without its solution instead.")
@learn_dir_option
@output.json_option
def student(
    number: int, verdict_file: str, brief: bool, learn_dir: str | None, as_json: bool
) -> None:
    """Record the mock student's verdict on exercise N, from a file or stdin.

    It is a JSON object. setup_runs, guided_cells_run, could_complete_without_solution,
    validation_passed and solution_matches are true or false; stuck_points, ambiguities and
    missing_info are lists. No verdict overrides a failed proof.
    """
    course = folder.locate(learn_dir)
    if brief:
        text = students.brief(course, number)
    elif objection := students.record(course, number, students.parse(_read(verdict_file))):
        raise LearnerError(f"The verdict is recorded. {objection[0]}\n{objection[1]}")
    else:
        text = f"Exercise {number} is validated."
    if as_json:
        output.print_json({"ok": True, "brief" if brief else "message": text})
    else:
        output.say(text)


@click.command()
@click.argument("number", metavar="N", type=_number)
@click.option("--answer", metavar="FILE", help="Try this code instead, and tick nothing.")
@python_option
@timeout_option
@learn_dir_option
@output.json_option
def check(
    number: int,
    answer: str | None,
    python: str | None,
    seconds: float,
    learn_dir: str | None,
    as_json: bool,
) -> int:
    """Run the checks of exercise N on your saved answer, and tick its step if they pass."""
    # It brings the notebook stack, which the other two commands can often do without.
    from learner.course.proof import grading

    code = None if answer is None else _read(answer)
    course = folder.locate(learn_dir)
    grade = grading.grade(course, number, Options(python, seconds), code)
    if as_json:
        output.print_json({"ok": grade.passed, "message": grade.seen, "ticked": grade.step})
    elif grade.passed:
        if grade.seen:
            output.say(grade.seen)
        ticked = f" Ticked {grade.step}." if grade.step else ""
        output.say(f"Exercise {number} passes.{ticked}", colour="green")
    else:
        output.prose(grade.seen, lead="Not yet: ", colour="red")
        where = course.shown(grade.notebook.name)
        if answer is None and grade.notebook.is_unanswered:
            output.prose(f"There is no answer in {where} yet. Write yours there, and save it.")
        elif answer is None:
            output.prose(f"That is {where}, as it was last saved.", colour="dim")
    return 0 if grade.passed else 1


def _read(path: str) -> str:
    if path != "-":
        data = files.read(path, limit=files.MEGABYTE)
    elif sys.stdin.isatty():
        raise LearnerError("There is nothing on stdin.\nName a file, or pipe its text in.")
    else:
        data = sys.stdin.buffer.read(files.MEGABYTE + 1)
    if data is None or len(data) > files.MEGABYTE:
        raise LearnerError(f"{path} is missing, or is over 1 MB.\nName another file.")
    return textfile.storable(textfile.with_plain_newlines(textfile.decode(data)))


def _as_json(result: Validated) -> dict[str, object]:
    return {
        "exercise": result.number,
        "notebook": result.notebook,
        "ok": not result.failures,
        "skipped": result.skipped,
        "failures": result.failures,
        "breaks": result.breaks,
        "needs_student": result.needs_student,
    }


def _show(result: Validated) -> None:
    state = "failed" if result.failures else "unchanged" if result.skipped else "proven"
    caught, missed = result.breaks["caught"], result.breaks["missed"]
    output.say(
        f"{state:<{len(_INDENT)}}{result.notebook}", colour="red" if result.failures else None
    )
    for failure in result.failures:
        output.prose(failure, lead=_INDENT)
    if caught or missed:
        tried = output.counted(caught + len(missed), "break")
        output.say(f"{_INDENT}The checks catch {caught} of {tried}.")
    for each in () if result.skipped else missed:
        where = f"missed, on line {each['line']} of the solution"
        output.prose(f"{where}: {each['change']}", lead=_INDENT, colour="dim")
    if result.needs_student:
        waiting = f"It waits for `learner course student {result.number}`."
        output.say(_INDENT + waiting, colour="yellow")
