"""Running all the checks, so that one pass reports every failure."""

from __future__ import annotations

from collections.abc import Iterator

from learner.course import curriculum as curricula
from learner.course import exercises
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.drift import baseline
from learner.course.drift.store import CITATIONS
from learner.course.failure import Failure
from learner.course.folder import CONFIG, CURRICULUM, MANIFEST, Course
from learner.course.manifest import Manifest
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.reconcile import markers, texts
from learner.errors import LearnerError


def reconcile(course: Course) -> list[Failure]:
    """Every failure. If there is none, the citations are fingerprinted for `course drift`."""
    failures = []
    if not course.config:
        remedy = "Run `learner course init`."
        failures.append(Failure("config", course.shown(CONFIG), 1, "It is missing.", remedy))
    curriculum, manifest = curricula.parse(b""), Manifest(b"")
    try:
        curriculum = curricula.load(course)
        failures += markers.empty(course, curriculum)
    except LearnerError as error:
        failures.append(Failure.of("empty", course.shown(CURRICULUM), error))
    try:
        manifest = manifests.read(course)
        failures += _entries(course, manifest)
    except LearnerError as error:
        failures.append(Failure.of("manifest", course.shown(MANIFEST), error))
    failures += markers.check(course, curriculum, manifest)
    loaded: list[Notebook] = []
    for number, name in exercises.notebooks(course, manifest).items():
        try:
            loaded.append(notebooks.load(course, name))
            notebooks.check_format(course, loaded[-1])
            failures += _proof(course, manifest, number, loaded[-1])
        except LearnerError as error:
            failures.append(Failure.of("notebook", course.shown(name), error))
    failures += texts.check(course, curriculum, loaded)
    try:
        if not failures:
            baseline.record(course)
    except LearnerError as error:
        failures.append(Failure.of("file", course.shown(CITATIONS), error))
    return sorted(dict.fromkeys(failures), key=lambda failure: (failure.file, failure.line))


def _entries(course: Course, manifest: Manifest) -> Iterator[Failure]:
    file = course.shown(MANIFEST)
    yield from manifest.failures
    if not manifest.entries and not manifest.failures:
        remedy = "Plan at least one, each under a heading with a yaml block."
        yield Failure("empty", file, 1, "The course has no exercises.", remedy)
    for number, entry in manifest.entries.items():
        if entry.status != "inserted":
            message = f"Exercise {number} is {entry.status}, not inserted."
            remedy = "Scaffold and validate it, then run `learner course insert`."
            yield Failure("status", file, entry.line_of("status"), message, remedy)
        if not (entry.inline or entry.notebook_path):
            message = f"Exercise {number} has no `notebook_path`."
            remedy = "Run `learner course scaffold` for it, or give it `emission: inline`."
            yield Failure("notebook", file, entry.line_of("exercise"), message, remedy)


def _proof(
    course: Course, manifest: Manifest, number: int, notebook: Notebook
) -> Iterator[Failure]:
    if number not in manifest.entries and not manifest.failures:
        message = f"The manifest has no exercise {number}."
        remedy = "Add its entry and its marker, or move the notebook away."
        yield Failure("manifest", course.shown(notebook.name), 1, message, remedy)
    if objection := reports.objection(reports.load(course, number), notebook, number):
        yield Failure("proof", course.shown(reports.name_for(number)), 1, *objection)
