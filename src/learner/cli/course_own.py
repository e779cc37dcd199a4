"""`learner course share`, `reset` and `checkpoint`: what is one person's in a course."""

from __future__ import annotations

import os

import click

from learner.cli import output
from learner.cli.course import exercise_number, learn_dir_option
from learner.course import attempts, folder, mistakes, sharing
from learner.course.folder import OWN, Course
from learner.course.sharing import Moved
from learner.record.vocabulary import MODEL, PERSON, VERDICTS


@click.command()
@learn_dir_option
@output.yes_option
@output.json_option
def share(learn_dir: str | None, yes: bool, as_json: bool) -> None:
    """Make the course fit to commit. Your ticks, answers and notes stay yours, outside git."""
    course = folder.locate_enabled(learn_dir)
    course.require_config()
    own = course.shown(f"{OWN}*")
    output.require_consent(f"Move your ticks, answers and notes to {own}?", given=yes)
    moved = sharing.share(course)
    course = folder.locate_enabled(learn_dir)
    sharing.own_notebooks(course)
    if os.path.exists(course.path(folder.PAGE)):
        # Its directions change too. The page's libraries are slow to load.
        from learner.course.web import page

        page.write(course)
    if _report(course, moved, as_json):
        output.prose(
            f"{course.shown()} is fit to commit. Everyone who clones it starts at zero. Your "
            f"{_counted(moved)} are in {own}, which git ignores."
        )


@click.command()
@click.argument("number", metavar="[N]", type=exercise_number, required=False)
@learn_dir_option
@output.yes_option
@output.json_option
def reset(number: int | None, learn_dir: str | None, yes: bool, as_json: bool) -> None:
    """Start the course again, or only exercise N. What it replaces is saved."""
    course = folder.locate_enabled(learn_dir)
    what = f"exercise {number}" if number else "the whole course"
    output.require_consent(f"Start {what} again?", given=yes)
    moved = attempts.reset(course, number)
    if _report(course, moved, as_json):
        output.prose(
            f"Took back {_counted(moved)}."
            if moved.saved or moved.notes
            else "Nothing was done yet."
        )


@click.command()
@click.argument("step")
@click.option(
    "--verdict",
    type=click.Choice(VERDICTS),
    help="Record whether you had it (ok) or not, and show the answer.",
)
@learn_dir_option
@output.json_option
def checkpoint(step: str, verdict: str | None, learn_dir: str | None, as_json: bool) -> None:
    """Ask the checkpoint STEP. One that you miss comes back in `learner review`."""
    course = folder.locate_enabled(learn_dir)
    question = mistakes.checkpoint(course, step)
    judge = MODEL if verdict else PERSON
    if not (verdict or as_json):
        output.prose(question.prompt, bold=True)
    answer = question.expected or "The course gives no answer. Check against the code."
    if verdict and not as_json:
        output.prose(answer, lead="The answer: ")
    elif not (as_json or output.has_terminal()):
        output.warn(
            "With no terminal, nothing is asked. Compare your answer with the curriculum's, then "
            "run this again with `--verdict ok` or `--verdict revisit`."
        )
    elif not as_json:
        click.prompt("Your answer", default="", show_default=False)
        output.prose(answer)
        verdict = "ok" if output.confirm("Did you have it?") else "revisit"
    if verdict:
        mistakes.record(course, question, verdict, judge)
    if as_json:
        output.print_json({"ok": True, "question": question.prompt, "verdict": verdict})
    elif verdict:
        output.say(
            "Recorded."
            if verdict == "ok"
            else "It will come back in `learner review`, from tomorrow."
        )


def _counted(moved: Moved) -> str:
    steps, answers = len(moved.ticks), len(moved.answers)
    return f"{output.counted(steps, 'tick')} and {output.counted(answers, 'answer')}"


def _report(course: Course, moved: Moved, as_json: bool) -> bool:
    """Returns whether a person is reading."""
    saved = moved.saved and course.shown(moved.saved)
    if as_json:
        output.print_json({"ok": True, **vars(moved), "saved": saved})
        return False
    for note in moved.notes:
        output.warn(note)
    if saved:
        output.prose(f"What was replaced is in {saved}", colour="dim")
    return True
