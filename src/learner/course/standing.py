"""What of a course has been proven by running it, and what has only been read."""

from __future__ import annotations

from learner.course import claims, exercises, tasks
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.drift.citations import citations_in, documents
from learner.course.folder import Course
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.proof import transcripts
from learner.course.tasks import Task
from learner.errors import LearnerError


def summary(course: Course) -> tuple[list[str], list[str]]:
    """A line for each thing that is proven, and for each that is not."""
    proven: list[str] = []
    unproven: list[str] = []
    try:
        manifest, parsed, shown = (
            manifests.read(course),
            documents(course),
            transcripts.read(course),
        )
    except LearnerError:
        return proven, unproven
    known = exercises.notebooks(course, manifest)
    for number, entry in manifest.entries.items():
        try:
            exercise: Task | Notebook = (
                notebooks.load(course, known[number])
                if number in known
                else tasks.load(course, number)
            )
            fingerprint = exercise.fingerprint
            holds = not reports.objection(course, reports.load(course, number), fingerprint, number)
        except LearnerError:
            holds = False
        named = f"Exercise {number}, {entry.title or entry.step}"
        (proven if holds else unproven).append(named + " (inline)" * entry.inline)
    for each in shown:
        named = f"The commands at {course.shown(each.document)}:{each.line}"
        if each.failure == "":
            proven.append(named)
        elif each.failure is None:
            unproven.append(f"{named}, until `learner course validate` runs them on today's code")
    run = {each.step for each in shown}
    counts = {
        "Checkpoints whose answers were not run": sum(
            step.id not in run for document in parsed.values() for step in document.checkpoints
        ),
        "Blocks of code that parse, but were not run": sum(
            bool(claims.language_of(fence)) for d in parsed.values() for fence in d.document.fences
        ),
        "Citations whose lines exist, whatever is said of them": len(citations_in(course, parsed)),
    }
    return proven, unproven + [f"{what}: {count}" for what, count in counts.items() if count]
