"""How far the learner is, from the checkboxes alone, and the one thing to do next."""

from __future__ import annotations

from dataclasses import dataclass

from learner import caller
from learner.course import curriculum as curricula
from learner.course import manifest as manifests
from learner.course import mistakes, tasks
from learner.course.curriculum import Curriculum, Step
from learner.course.drift import compare
from learner.course.folder import CURRICULUM, Course
from learner.course.manifest import Manifest
from learner.course.mistakes import Mistake
from learner.course.proof import report as reports
from learner.errors import LearnerError


@dataclass(frozen=True)
class SectionProgress:
    id: str
    title: str
    done: int
    total: int


@dataclass(frozen=True)
class Advice:
    """`action` is analyze, exercises, drift, revisit, start, continue or quiz."""

    action: str
    message: str


def next_task(curriculum: Curriculum) -> Step | None:
    return next((step for step in curriculum.tasks if not step.done), None)


def checkpoints_before(curriculum: Curriculum, step: Step) -> list[Step]:
    """Those since the task before it. With no box to tick, they are easily passed over."""
    since = max((task.line for task in curriculum.tasks if task.line < step.line), default=0)
    return [each for each in curriculum.checkpoints if since < each.line < step.line]


def counts(curriculum: Curriculum) -> dict[str, object]:
    step, steps = next_task(curriculum), curriculum.tasks
    return {"done": sum(s.done for s in steps), "total": len(steps), "next": step and step.id}


def by_section(curriculum: Curriculum) -> list[SectionProgress]:
    titles = {section.id: section.title for section in curriculum.sections}
    ticks: dict[str, list[bool]] = {}
    for step in curriculum.tasks:
        ticks.setdefault(step.section, []).append(step.done)
    return [SectionProgress(s, titles.get(s, ""), sum(t), len(t)) for s, t in ticks.items()]


def advise(course: Course) -> tuple[Curriculum, Advice]:
    curriculum = curricula.load_if_any(course)
    return curriculum, _advice(course, curriculum)


def _advice(course: Course, curriculum: Curriculum) -> Advice:
    if not curriculum.tasks:
        return Advice(
            "analyze", caller.phrase("There is no course yet. /learn analyze builds one.")
        )
    manifest = manifests.read(course)
    entries = manifest.entries.values()
    if unfinished := [str(entry.number) for entry in entries if entry.status != "inserted"]:
        waiting = ", ".join(unfinished)
        return Advice(
            "exercises",
            caller.phrase(f"Exercises still to build: {waiting}. /learn exercises does it."),
        )
    if _has_drifted(course):
        return Advice(
            "drift", "Code that the course cites has changed. `learner course drift` shows where."
        )
    step = next_task(curriculum)
    if missed := mistakes.open_ones(course, curriculum, manifest):
        # An exercise that was left failing is work in hand, so it comes before a missed question.
        first = min(missed, key=lambda each: not (each.step and each.step.box is not None))
        then = f" After that: {step.text}" if step and step != first.step else ""
        return Advice("revisit", _revisiting(first, manifest) + then)
    if step is None:
        return Advice(
            "quiz",
            caller.phrase(
                "Every step is done. In your agent, /learn quiz --full shows what has stuck."
            ),
        )
    if not any(task.done for task in curriculum.tasks):
        where = f"{course.shown(CURRICULUM)} or in a browser with `learner course serve --open`"
        return Advice("start", f"Your course is ready. Start with the overview, in {where}.")
    return Advice("continue", f"You are in Section {step.section}. Next: {step.text}")


def _revisiting(mistake: Mistake, manifest: Manifest) -> str:
    step, again = mistake.step, caller.phrase(f"`/learn quiz {mistake.section}`")
    if step and step.box is None:
        again = f"`learner course checkpoint {step.id}`"
    for entry in manifest.entries.values():
        if step and entry.step == step.id:
            return (
                f"Exercise {entry.number} does not pass yet. Reread Section {mistake.section} and "
                f"the hints, then try `learner course check {entry.number}`. "
                f"`learner course start {entry.number}` shows where your answer is."
            )
    return (
        f"You missed this: “{mistake.concept}” Reread Section {mistake.section}, then try {again}."
    )


def _has_drifted(course: Course) -> bool:
    try:
        findings = compare.compare_all(course)
    except LearnerError:
        # Advice is still worth giving; `course drift` says what is wrong.
        return False
    # An exercise whose proof has merely lapsed can still be done.
    is_lost = any(tasks.is_gone(course, number) for number in reports.lapsed(course))
    return is_lost or any(finding.status != "unchanged" for finding in findings)
