"""`course check`: run the checks on a learner's answer, and tick its step if they pass."""

from __future__ import annotations

from dataclasses import dataclass

from learner.course import curriculum as curricula
from learner.course import exercises
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import CURRICULUM, Course
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.proof import running
from learner.course.proof.validate import Options
from learner.course.web import ticks
from learner.errors import LearnerError


@dataclass(frozen=True)
class Grade:
    """`seen` is what the checks printed, or the cell that failed. `step` is the one ticked."""

    passed: bool
    seen: str
    step: str | None
    notebook: Notebook


def grade(course: Course, number: int, options: Options, answer: str | None = None) -> Grade:
    """An `answer` is tried in place of the notebook's own, and ticks nothing."""
    manifest = manifests.load(course)
    notebook = notebooks.load(course, exercises.notebook_of(course, manifest, number))
    proof = reports.proof_in(reports.load(course, number))
    checks = notebook.source("validation")
    if not checks or (proof and proof.get("checks") != notebooks.digest(checks)):
        raise LearnerError(
            f"The checks in {course.shown(notebook.name)} are not the ones that were proven.\n"
            f"Undo the change to that cell, or run `learner course validate {number}`."
        )
    path = course.path(notebook.name)
    [(passed, seen)] = running.run_all(
        *options.kernel_for(course),
        [lambda nursery: running.Runs(nursery, notebook, path, options.seconds).grade(answer)],
    )
    entry = manifest.entries.get(number)
    tasks = curricula.parse(course.read(CURRICULUM) or b"").tasks
    if passed and answer is None and entry and any(task.id == entry.step for task in tasks):
        ticks.tick(course, entry.step)
        return Grade(passed, seen, entry.step, notebook)
    return Grade(passed, seen, None, notebook)
