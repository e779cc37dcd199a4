"""`learner fill`: exercises cut into the person's own code."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from learner import clock
from learner.cli import output
from learner.cuts import store
from learner.errors import LearnerError
from learner.fill import selection
from learner.fill.recording import Grade
from learner.project import TIME_LIMIT_SECONDS

if TYPE_CHECKING:
    from learner.cuts.snapshot import Exercise
    from learner.fill.checking import Check

_id_argument = click.argument("name", metavar="[ID]", required=False)
_file_option = click.option(
    "--file", metavar="FILE", type=click.Path(), help="Say which file is the exercise's now."
)
_verdict_option = click.option(
    "--verdict", type=click.Choice(["ok", "revisit"]), help="How the attempt goes in the record."
)
_test_option = click.option(
    "--test", metavar="CMD", help="The command that runs the tests; else detected."
)
_timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 86400),
    default=TIME_LIMIT_SECONDS,
    show_default=True,
    help="Stop the tests after this long.",
)


def _record_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for flag, text in (
        ("--note", "A remark for the record."),
        ("--theme", "The broad theme that it belongs to."),
        ("--concept", "What the exercise tested; by default, writing its function."),
    ):
        function = click.option(flag, default="", help=text)(function)
    return function


def _line_range(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:,]\s*(\d{1,9})\s*)?", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise click.BadParameter("give the first line and the last, counted from 1, like 12-18.")
    return int(found[1]), int(found[2] or found[1])


@click.group("fill")
def command() -> None:
    """Cut holes in your own code, fill them in, and get the original back at any time.

    ID is an exercise's id or its file. Leave it out when only one is open here.
    """


@command.command()
@click.argument("file", type=click.Path(), required=False)
@click.option("--function", metavar="NAME", help="Cut in this function, or Class.method.")
@click.option("--lines", metavar="A-B", callback=_line_range, help="Cut on these lines.")
@click.option("--hint", "hints", multiple=True, help="The words of a marker; one for each hole.")
@click.option("--blanks", type=click.IntRange(1), help="How many holes; else blanksPerExercise.")
@click.option("--copy", is_flag=True, help="Cut a scratch copy, and leave the file alone.")
@output.json_option
def cut(file: str | None, as_json: bool, **choices: Any) -> None:
    """Save FILE, then cut holes in it. Learner picks whatever you leave out."""
    if choices["function"] is not None and choices["lines"]:
        raise click.UsageError("Give --function or --lines, not both.")
    if file is None and (choices["function"] is not None or choices["lines"]):
        raise click.UsageError("--function and --lines need a FILE.")
    from learner.fill import cutting
    from learner.fill.wording import HINT_LIMIT

    if any(len(hint) > HINT_LIMIT for hint in choices["hints"]):
        raise click.UsageError(f"A --hint can have {HINT_LIMIT} characters at most.")
    exercise = cutting.cut(file, **choices)
    facts = _facts(exercise)
    if as_json:
        return output.print_json(facts)
    inside = f"{exercise.function} in " if exercise.function else ""
    holes = output.counted(len(exercise.holes), "hole")
    output.prose(f"Cut {holes} in {inside}{_shown(exercise)} (exercise {exercise.id}).", bold=True)
    for hole in facts["holes"]:
        output.prose(f"  line {hole['line']}: {hole['hint']}")
    output.prose("Write the missing code and remove each marker, then run `learner fill check`.")
    output.prose(
        f"Stuck? `learner fill hint`. Had enough? `{exercise.restore_command}`.", colour="dim"
    )
    return None


@command.command("list")
@click.option("--all", "everywhere", is_flag=True, help="Every repository's, and finished ones.")
@output.json_option
def list_(everywhere: bool, as_json: bool) -> None:
    """Show the open exercises of this repository."""
    found = selection.everywhere() if everywhere else selection.here()
    for problem in store.unreadable().values():
        output.warn(problem)
    if as_json:
        return output.print_json({"exercises": [_facts(exercise) for exercise in found]})
    for exercise in found:
        inside = f" ({exercise.function})" if exercise.function else ""
        state = store.state_of(exercise, clock.now())
        output.say(f"{exercise.id}  {state:<9}  {_shown(exercise)}{inside}")
    if not found:
        output.prose("No exercise is open here. Cut one with `learner fill cut FILE`.")
    return None


@command.command()
@_id_argument
@click.option("--hole", type=click.IntRange(1), help="Which hole; else the first still open.")
@output.json_option
def hint(name: str | None, hole: int | None, as_json: bool) -> None:
    """Get the next of three hints for a hole. None of them is the answer."""
    from learner.fill import hints, working

    with selection.held(name) as exercise:
        number, given = working.hint(exercise, hole)
    if as_json:
        stages = {"stage": len(given), "stages": hints.STAGES}
        return output.print_json({"id": exercise.id, "hole": number, "hint": given[-1], **stages})
    output.prose(f"Hole {number}: {exercise.holes[number - 1].hint}", bold=True)
    for stage, text in enumerate(given, 1):
        output.prose(text, lead=f"Hint {stage} of {hints.STAGES}: ")
    if hole is None and len(exercise.holes) > 1:
        output.prose("For another hole, add --hole N.", colour="dim")
    return None


@command.command()
@_id_argument
@_file_option
@output.json_option
def keep(name: str | None, file: str | None, as_json: bool) -> None:
    """Say that you are still at it. The guardrail waits another 30 minutes."""
    from learner.fill import working

    with selection.held(name) as exercise:
        working.keep(exercise, file)
    if as_json:
        return output.print_json(_facts(exercise))
    return output.prose(
        f"Exercise {exercise.id} in {_shown(exercise)} is live for 30 more minutes."
    )


@command.command()
@_id_argument
@_test_option
@_timeout_option
@_record_options
@output.json_option
def check(name: str | None, test: str | None, timeout: int, as_json: bool, **said: str) -> int:
    """List the holes left and run the tests. A pass ends the exercise, with your code kept."""
    from learner.fill import checking

    result = checking.check(name, test, timeout, Grade(**said), on_start=output.progress)
    return _tell(result, as_json)


@command.command()
@_id_argument
@_test_option
@_timeout_option
@output.json_option
def watch(name: str | None, test: str | None, timeout: int, as_json: bool) -> int:
    """Check again each time that you save the file, until the tests pass."""
    from learner.fill import checking

    for exercise_id in checking.saves(name):
        if not as_json:
            click.clear()
        try:
            result = checking.check(
                exercise_id, test, timeout, Grade(), on_start=output.progress, unasked=True
            )
            if _tell(result, as_json) == 0:
                return 0
        except LearnerError as error:
            output.warn(str(error))
        output.progress("Waiting for you to save the file. Ctrl-C stops watching.")
    output.progress("The exercise has ended.")
    return 0


def _tell(result: Check, as_json: bool) -> int:
    if as_json:
        output.print_json(result.as_object())
    else:
        if shown := result.shown():
            output.say(shown)
        output.prose(result.summary(), colour="green" if result.passed else "yellow")
        for hole in result.holes:
            output.say(f"Hole {hole.number} is open at line {hole.line}: {hole.text}")
    if result.passed:
        _warn_of_holes_left(result.exercise, as_json)
    return 0 if result.passed else 1


@command.command()
@_id_argument
@click.option("--reveal", is_flag=True, help="In an agent, show the original of open holes too.")
@output.json_option
def diff(name: str | None, reveal: bool, as_json: bool) -> None:
    """Show your attempt beside the original."""
    import shutil

    from learner.fill import comparison

    with selection.held(name, or_finished=True) as exercise:
        found = comparison.compare(exercise, reveal=reveal)
    if as_json:
        holes = [pair._asdict() for pair in found.pairs]
        return output.print_json({**_facts(exercise), "holes": holes, "diff": found.whole_file})
    for pair in found.pairs:
        same = ", the same as the original" if pair.attempt == pair.original else ""
        output.say(f"{_shown(exercise)}:{pair.line}{same}", bold=True)
        output.say("\n".join(comparison.side_by_side(pair, shutil.get_terminal_size().columns)))
    if found.whole_file:
        output.say(found.whole_file)
    if exercise.revealed and exercise.is_open:
        output.prose("You have seen an answer, so this will come back for review.", colour="dim")
    return None


@command.command()
@_id_argument
@click.option("--all", "everything", is_flag=True, help="Every open exercise of this repository.")
@click.option("--force", is_flag=True, help="Take the whole original, dropping your other edits.")
@click.option("--recreate", is_flag=True, help="Bring the file back if it was deleted.")
@_file_option
@_verdict_option
@_record_options
@output.json_option
def restore(
    name: str | None,
    everything: bool,
    file: str | None,
    force: bool,
    recreate: bool,
    as_json: bool,
    **said: str,
) -> int:
    """Put the original code back. Your attempt is saved, and your other edits are kept."""
    if everything and (name or file):
        raise click.UsageError(f"Give {'an ID' if name else '--file'} or --all, not both.")
    from learner.fill import restoring

    done, failures = restoring.restore_asked(
        name, Grade(**said), everything=everything, file=file, force=force, recreate=recreate
    )
    for restored in done:
        if not as_json:
            output.prose(restored.summary(_shown(restored.exercise, restored.path)))
        for warning in restored.warnings():
            (output.warn if as_json else output.prose)(warning)
    if as_json:
        error_field = {"error": "\n".join(failures)} if failures else {}
        listed = [restored.as_object() for restored in done]
        output.print_json({"ok": not failures, "restored": listed, **error_field})
    elif not done and not failures:
        output.prose("There is nothing to restore here.")
    for failure in failures:
        output.warn(failure, label="error")
    return 1 if failures else 0


@command.command()
@_id_argument
@_verdict_option
@_record_options
@output.json_option
def done(name: str | None, as_json: bool, **said: str) -> None:
    """End an exercise without the tests, and keep your own code."""
    from learner.fill import working

    with selection.held(name) as exercise:
        verdict = working.accept(exercise, "kept", Grade(**said))
    _warn_of_holes_left(exercise, as_json)
    if as_json:
        return output.print_json({**_facts(exercise), "verdict": verdict})
    output.prose(f"Exercise {exercise.id} has ended, and {exercise.file} stays as it is.")
    if not exercise.copy:
        output.prose(f"`{exercise.restore_command}` still brings the original back.")
    return None


def _warn_of_holes_left(exercise: Exercise, as_json: bool) -> None:
    from learner.fill import restoring

    for warning in restoring.holes_left(exercise):
        (output.warn if as_json else output.prose)(warning)


def _facts(exercise: Exercise) -> dict[str, Any]:
    return {
        "id": exercise.id,
        "file": exercise.path if exercise.copy else exercise.file,
        "path": exercise.path,
        "function": exercise.function,
        "copy": exercise.copy,
        "owner": exercise.owner,
        "state": store.state_of(exercise, clock.now()),
        "holes": [
            {"line": hole.cut[0] + 1, "kind": hole.kind, "hint": hole.hint}
            for hole in exercise.holes
        ],
    }


def _shown(exercise: Exercise, path: str | None = None) -> str:
    """The file as the person would type it from here."""
    if exercise.copy and not exercise.is_open:
        path = os.path.join(exercise.root, exercise.file)
    path = path or exercise.path
    relative = os.path.relpath(path)
    return path if relative.startswith("..") else relative
