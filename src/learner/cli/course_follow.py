"""`learner course status`, `next` and `tick`: the checkboxes, read and changed."""

from __future__ import annotations

import re
from dataclasses import asdict

import click

from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import curriculum as curricula
from learner.course import folder, markdown, progress
from learner.course.curriculum import Curriculum, Step
from learner.course.folder import CURRICULUM, Course
from learner.course.web import ticks

_BAR_WIDTH = 20


@click.command()
@click.option("--steps", "with_steps", is_flag=True, help="List each step by its name.")
@learn_dir_option
@output.json_option
def status(with_steps: bool, learn_dir: str | None, as_json: bool) -> None:
    """Show your progress, section by section."""
    course = folder.locate(learn_dir)
    curriculum = curricula.load(course)
    sections = progress.by_section(curriculum)
    if as_json:
        steps = [
            {"id": step.id, "done": step.done, "line": step.line, "text": step.text}
            for step in curriculum.tasks
        ]
        asked = [{"id": step.id, "line": step.line} for step in curriculum.checkpoints]
        listed = {"sections": [asdict(section) for section in sections]}
        output.print_json(
            progress.counts(curriculum)
            | listed
            | ({"steps": steps, "checkpoints": asked} if with_steps else {})
        )
        return
    output.say(curriculum.title or "Your course", bold=True)
    for section in sections:
        finished = section.done == section.total
        tally = f"{section.done}/{section.total}"
        lead = f"  {section.id:<6}{tally:>5}  "
        output.prose(section.title, lead=lead, colour="green" if finished else None)
        for step in curriculum.steps if with_steps else ():
            box = " ? " if step.box is None else "[x]" if step.done else "[ ]"
            if step.section == section.id:
                output.say(f"{'':15}{box} {step.id}")
    summarise(course, curriculum)


@click.command("next")
@learn_dir_option
@output.json_option
def next_step(learn_dir: str | None, as_json: bool) -> None:
    """Say the one thing to do next."""
    course = folder.locate(learn_dir)
    curriculum, advice = progress.advise(course)
    if as_json:
        output.print_json(progress.counts(curriculum) | asdict(advice))
    else:
        output.prose(_plain(advice.message))
        if advice.action == "continue" and (step := progress.next_task(curriculum)):
            _show_the_way(course, curriculum, step, lead="")


@click.command()
@click.argument("step")
@click.option("--undo", is_flag=True, help="Untick it.")
@learn_dir_option
@output.json_option
def tick(step: str, undo: bool, learn_dir: str | None, as_json: bool) -> None:
    """Tick STEP, which is named SECTION:slug. In a shared course, ticks are kept outside git."""
    course = folder.locate(learn_dir)
    curriculum = ticks.tick(course, step, done=not undo)
    if as_json:
        output.print_json(progress.counts(curriculum))
    else:
        output.say(f"{'Unticked' if undo else 'Ticked'} {step}.")
        summarise(course, curriculum)


def summarise(course: Course, curriculum: Curriculum) -> None:
    done, total = sum(step.done for step in curriculum.tasks), len(curriculum.tasks)
    bar = ("█" * (_BAR_WIDTH * done // max(total, 1))).ljust(_BAR_WIDTH, "░")
    output.say(f"{bar} {done} of {output.counted(total, 'step')} done")
    if step := progress.next_task(curriculum):
        output.say(f"Next: {step.id}")
        output.prose(_plain(step.text), lead="      ")
        _show_the_way(course, curriculum, step, lead="      ")


def _show_the_way(course: Course, curriculum: Curriculum, step: Step, *, lead: str) -> None:
    lines = [f"It is at {course.shown(CURRICULUM)}:{step.line + 1}."]
    lines += [
        f"A checkpoint comes first: `learner course checkpoint {each.id}{course.option}`"
        for each in progress.checkpoints_before(curriculum, step)
    ]
    for line in lines:
        output.prose(line, lead=lead, colour="dim")


def _plain(text: str) -> str:
    return re.sub(r"(?<!\S)\*\*(\w[^*]*)\*\*", r"\1", markdown.plain(text))
