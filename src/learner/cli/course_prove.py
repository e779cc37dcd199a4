"""`learner course suggest`, `validate` and `student`."""

from __future__ import annotations

import sys

import click

from learner import files, textfile
from learner.cli import output
from learner.cli.course import exercise_number, learn_dir_option
from learner.course import folder
from learner.course import suggest as suggesting
from learner.course.proof import student as students
from learner.course.proof import validate as validation
from learner.course.proof.validate import Options, Validated
from learner.errors import LearnerError

_INDENT = " " * 10

python_option = click.option(
    "--python", metavar="PATH", help="Use this Python, with ipykernel, not the course's own."
)
timeout_option = click.option(
    "--timeout",
    "seconds",
    metavar="SECONDS",
    type=click.FloatRange(0.1, 86400),
    help="How long one cell, or one run of tests, may take.  [default: 30, and 600]",
)


@click.command()
@click.argument("numbers", metavar="[N]...", nargs=-1, type=exercise_number)
@python_option
@timeout_option
@click.option("--force", is_flag=True, help="Run what is unchanged too.")
@click.option(
    "--breaks",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Try N breaks in each exercise in the real code, not just a sample. Implies --force.",
)
@learn_dir_option
@output.json_option
def validate(
    numbers: tuple[int, ...],
    python: str | None,
    seconds: float | None,
    force: bool,
    breaks: int | None,
    learn_dir: str | None,
    as_json: bool,
) -> int:
    """Prove every exercise, or those numbered N, by running it.

    Setup and guided cells must run. The checks must fail on the untouched scaffold, pass on the
    solution, refuse a stub, and catch some of the small breaks made in the solution. In the real
    code, the project's own tests are the checks. Blocks that state an output are run too.
    """
    results, shown = validation.validate(
        folder.locate(learn_dir),
        numbers,
        Options(python, seconds, breaks or 1),
        force=force or bool(breaks),
        progress=output.progress,
    )
    failed = sum(bool(result.failures) for result in results)
    false = [each for each in shown if each.failure]
    if as_json:
        blocks = [
            {
                "file": each.document,
                "line": each.line,
                "ok": not each.failure,
                "failure": each.failure,
            }
            for each in shown
        ]
        listed = [_as_json(each) for each in results]
        output.print_json({"ok": not failed and not false, "notebooks": listed, "outputs": blocks})
    else:
        if any(result.breaks["caught"] or result.breaks["missed"] for result in results):
            output.say("A break is a small fault put into the solution on purpose.", colour="dim")
        for result in results:
            _show(result)
        for each in shown:
            state = "failed" if each.failure else "proven"
            place = f"{state:<{len(_INDENT)}}{each.document}:{each.line}"
            output.say(place, colour="red" if each.failure else None)
            if each.failure:
                output.prose(each.failure, lead=_INDENT)
        only_notebooks = all(result.notebook.endswith(".ipynb") for result in results)
        if not (only_notebooks or breaks):
            more = "In the real code, breaks are only sampled. --breaks 10 shows what tests miss."
            output.say(more, colour="dim")
        total = output.counted(len(results), "notebook" if only_notebooks else "exercise")
        output.say(
            f"{len(results) - failed} of {total} proven.", colour="red" if failed else "green"
        )
    return 1 if failed or false else 0


@click.command()
@click.argument("number", metavar="N", type=exercise_number)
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
    elif objection := students.record(course, number, students.parse(read_input(verdict_file))):
        raise LearnerError(f"The verdict is recorded. {objection[0]}\n{objection[1]}")
    else:
        text = f"Exercise {number} is validated."
    if as_json:
        output.print_json({"ok": True, "brief" if brief else "message": text})
    else:
        output.say(text)


@click.command()
@click.option(
    "--count",
    type=click.IntRange(1, 50),
    default=suggesting.COUNT,
    show_default=True,
    metavar="N",
    help="How many to find.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(1),
    default=suggesting.SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Try no more of them after this long.",
)
@click.option("--test", metavar="COMMAND", default="", help="What runs the project's tests.")
@learn_dir_option
@output.json_option
def suggest(count: int, seconds: float, test: str, learn_dir: str | None, as_json: bool) -> None:
    """Find functions to rebuild and commits to replay, and try each in a scratch copy."""
    course = folder.locate_enabled(learn_dir)
    found = suggesting.suggest(course, count, seconds, test, output.progress)
    if len(found) < count:
        output.warn(f"Only {len(found)} of {count} were found. More --seconds may find more.")
    if as_json:
        listed = [
            each.task.target
            | ({"test": test} if test else {})
            | {"why": each.why, "files": each.files, "lines": each.lines}
            | {"tests": each.trial.selection.tests}
            for each in found
        ]
        output.print_json({"ok": True, "exercises": listed})
        return
    for number, each in enumerate(found, 1):
        task, size = each.task, output.counted(each.lines, "line")
        what = f"replay  {task.commit[:10]}" if task.commit else f"rebuild {task.function}"
        output.prose(f"{what}, {size} in {', '.join(each.files)}", lead=f"{number:>2}. ")
        output.prose(each.why, lead="    ", colour="dim")


def read_input(path: str) -> str:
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
        "warnings": result.warnings,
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
    for warning in result.warnings:
        output.prose(warning, lead=_INDENT, colour="yellow")
    if caught or missed:
        tried = output.counted(caught + len(missed), "break")
        output.say(f"{_INDENT}The checks catch {caught} of {tried}.")
    for each in () if result.skipped else missed:
        where = f"missed, on line {each['line']} of the solution"
        output.prose(f"{where}: {each['change']}", lead=_INDENT, colour="dim")
    if result.needs_student:
        waiting = f"It waits for `learner course student {result.number}`."
        output.say(_INDENT + waiting, colour="yellow")
