"""`course check` for a notebook: run its checks on the learner's answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from learner import caller
from learner.course import exercises, markdown, mistakes, sharing
from learner.course import notebook as notebooks
from learner.course.folder import Course
from learner.course.manifest import Entry, Manifest
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.proof.validate import Options
from learner.errors import LearnerError

_MOST_PRINTED = 2000


@dataclass(frozen=True)
class Grade:
    """`seen` is what the checks printed, or what failed. `where` holds the answer.

    Each of `checks` has `ok`, and if that is false also `check`, `expected` and `got`.
    `step` is the one that was ticked.
    """

    passed: bool
    seen: str
    where: str
    is_unanswered: bool = False
    printed: str = ""
    checks: list[dict[str, Any]] = field(default_factory=list)
    step: str | None = None


def grade(
    course: Course, manifest: Manifest, number: int, options: Options, answer: str | None = None
) -> Grade:
    """An `answer` is tried in place of the notebook's own, and does not go on record."""
    # It brings the notebook stack, which an exercise in the real code does without.
    from learner.course.proof import running

    name = exercises.notebook_of(course, manifest, number)
    model = notebooks.load(course, name)
    notebook = sharing.own_notebook(course, name) if answer is None else model
    if notebook.is_unanswered and model.stamp and not model.is_unanswered:
        raise LearnerError(
            f"Your answer is in {course.shown(name)}, which is everybody's.\n"
            f"`learner course share` moves it to your own copy, {course.shown(notebook.name)}."
        )
    proof = reports.proof_in(reports.load(course, number))
    checks = notebook.checks_source
    if not checks or (proof and proof.get("checks") != notebooks.digest(checks)):
        raise LearnerError(
            f"The checks in {course.shown(notebook.name)} are not the ones that were proven.\n"
            f"Undo the change to that cell, or run `learner course validate {number}`."
        )

    def marked(code: str | None) -> running.Marks:
        path, seconds = course.path(notebook.name), options.cell_seconds
        return running.run_all(
            *options.kernel_for(course),
            [lambda nursery: running.Runs(nursery, notebook, path, seconds).grade(code)],
        )[0]

    marks = marked(answer)
    changed = proof and marks.failure and reports.changed_source(course, proof)
    if changed and (failure := marked(model.source("solution")).failure):
        raise LearnerError(
            f"The course is at fault, not your answer: {changed} has changed since exercise "
            f"{number} was proven, and its own solution now fails ({failure}).\n"
            f"Run {caller.phrase('/learn')} to bring the course up to date."
        )
    entry = manifest.entries.get(number)
    if entry and answer is None and not notebook.is_unanswered:
        mistakes.note_attempt(course, _question(entry, model), passed=not marks.failure)
    return Grade(
        not marks.failure,
        marks.failure or marks.praise[-1000:],
        course.shown(notebook.name),
        notebook.is_unanswered and answer is None,
        marks.printed.strip()[-_MOST_PRINTED:],
        marks.checks,
    )


def _question(entry: Entry, notebook: Notebook) -> mistakes.Question:
    texts = {cell.role: cell.source for cell in notebook.cells}
    task = texts.get("your-turn", "").removeprefix("## Your turn").partition("<details>")[0]
    scaffold = notebook.untouched_scaffold
    parts = [notebook.title, task.strip(), scaffold and markdown.fenced(scaffold, "python")]
    answer = [notebook.source("solution"), texts.get("solution-explanation")]
    prompt, expected = ("\n\n".join(filter(None, each)) for each in (parts, answer))
    return mistakes.Question(
        mistakes.concept_of(entry), entry.section, prompt or entry.step, expected
    )
