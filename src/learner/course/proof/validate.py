"""`course validate`: prove the exercises that have no current proof, and write their reports."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from learner import paths
from learner.course import curriculum as curricula
from learner.course import exercises, tasks
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import MANIFEST, Course
from learner.course.manifest import Entry
from learner.course.notebook import Notebook
from learner.course.proof import real_code, transcripts
from learner.course.proof import report as reports
from learner.course.proof.real_code import Prover, Trial
from learner.course.proof.report import Evidence, Report
from learner.course.proof.transcripts import Transcript
from learner.course.python import environment, project
from learner.course.tasks import Task
from learner.errors import LearnerError

if TYPE_CHECKING:
    from learner.course.proof.kernels import Nursery

CELL_SECONDS = 30
_NOT_OF_SETTINGS = ("ModuleNotFoundError", "ImportError", "NameError", "SyntaxError")


@dataclass(frozen=True)
class Options:
    """`python` replaces the course's own environment. `seconds` limits a cell or a test run."""

    python: str | None = None
    seconds: float | None = None
    breaks: int = 1

    @property
    def cell_seconds(self) -> float:
        return self.seconds or CELL_SECONDS

    @property
    def test_seconds(self) -> float:
        return self.seconds or real_code.SECONDS

    def kernel_for(self, course: Course) -> tuple[str, list[str]]:
        """The interpreter, and what to put on its path: another may not have the project."""
        roots = project.import_roots(course.root) if self.python else []
        return environment.interpreter(course, self.python), roots


@dataclass(frozen=True)
class Validated:
    """`notebook` names the exercise's file. `report` is empty if that could not be read."""

    number: int
    notebook: str
    failures: list[str]
    report: Report
    skipped: bool = False

    @property
    def breaks(self) -> dict[str, Any]:
        return {"caught": 0, "missed": [], **self.report.get("proof", {}).get("breaks", {})}

    @property
    def warnings(self) -> list[str]:
        if self.failures or self.report["proof"]["sources"]:
            return []
        return ["It never imports the project, so it teaches nothing about this code."]

    @property
    def needs_student(self) -> bool:
        return not self.failures and not self.report["validator_passed"]


def validate(
    course: Course,
    numbers: Sequence[int],
    options: Options,
    *,
    force: bool,
    progress: Callable[[str], None],
) -> tuple[list[Validated], list[Transcript]]:
    """With no `numbers`, every exercise, and the blocks that state an output too."""
    course.require_config()
    manifest = manifests.load(course)
    real = [n for n, entry in manifest.entries.items() if entry.emission == "project"]
    chosen = {n: exercises.notebook_of(course, manifest, n) for n in numbers if n not in real}
    chosen = chosen if numbers else exercises.notebooks(course, manifest)
    chosen |= {n: tasks.name_for(n) for n in real if n in numbers or not numbers}
    if not chosen and not any(entry.inline for entry in manifest.entries.values()):
        raise LearnerError(
            f"{course.shown()} has no exercises to prove.\n"
            f"List them in {course.shown(MANIFEST)}, and write them with "
            "`learner course scaffold`."
        )
    results, waiting, unproven = [], [], {}
    for number, name in chosen.items():
        try:
            exercise = (
                tasks.load(course, number) if number in real else notebooks.load(course, name)
            )
            previous = reports.load(course, number)
            if not force and _still_holds(course, previous, exercise.fingerprint):
                report = reports.save(course, number, previous)
                results.append(Validated(number, name, [], report, skipped=True))
            elif isinstance(exercise, Task):
                unproven[number] = exercise
            else:
                notebooks.check_format(course, exercise)
                waiting.append(
                    _Job(course, number, exercise, manifest.entries.get(number), previous)
                )
        except LearnerError as error:
            results.append(Validated(number, name, [str(error).replace("\n", " ")], {}))
    if waiting:
        results += _prove(course, waiting, options, progress)
    shown = [] if numbers else transcripts.read(course)
    are_due = bool(shown) and (force or any(each.failure != "" for each in shown))
    if unproven or are_due:
        with real_code.prover(course, options.test_seconds, progress) as prover:
            results += _prove_in_real_code(course, prover, unproven, options.breaks, progress)
            # Last, since their commands may change the copy.
            if are_due:
                python = _python_for_blocks(course, options)
                shown = transcripts.run(course, prover.copy, python, options.test_seconds, progress)
    with course.locked():
        ready = [each.number for each in results if each.report.get("validator_passed")]
        manifests.advance(course, dict.fromkeys(ready, "validated"))
    return sorted(results, key=lambda each: each.number), shown


def _still_holds(course: Course, report: Report, fingerprint: str) -> bool:
    proof = reports.current_proof(report, fingerprint)
    return bool(proof and proof["passed"] and not reports.changed_source(course, proof))


def _python_for_blocks(course: Course, options: Options) -> str:
    try:
        return environment.interpreter(course, options.python)
    except LearnerError:
        # In the copy, the project's own environment comes first on the path.
        return "python3"


def _prove_in_real_code(
    course: Course,
    prover: Prover,
    unproven: dict[int, Task],
    breaks: int,
    progress: Callable[[str], None],
) -> Iterator[Validated]:
    for count, (number, task) in enumerate(unproven.items(), 1):
        try:
            trial = prover.prove(task, breaks=breaks)
        except LearnerError as error:
            trial = Trial(Evidence(failures=[str(error).replace("\n", " ")]))
        evidence = trial.evidence
        proof = reports.proof_of(course, task.fingerprint, evidence)
        tests = map(course.repository.absolute, trial.selection.tests)
        proof["tests"] = [os.path.relpath(path, course.root) for path in tests]
        proof["scope"] = trial.selection.scope
        report: Report = {"emission": "project", "title": task.title, "proof": proof}
        report = reports.save(course, number, report)
        verdict = "failed" if evidence.failures else "proven"
        progress(f"[{count}/{len(unproven)}] exercise {number}: {verdict}")
        yield Validated(number, tasks.name_for(number), evidence.failures, report)


@dataclass(frozen=True)
class _Job:
    course: Course
    number: int
    notebook: Notebook
    entry: Entry | None
    previous: Report

    def scaffold(self) -> str | None:
        """The scaffold as its author left it; None if an answer has replaced the only copy."""
        if self.notebook.untouched_scaffold is not None:
            return self.notebook.untouched_scaffold
        proof = reports.proof_in(self.previous) or {}
        if isinstance(proof.get("scaffold"), str):
            return str(proof["scaffold"])
        steps = curricula.load_if_any(self.course).steps
        ticked = any(step.done and self.entry and step.id == self.entry.step for step in steps)
        answered = ticked or any(cell.has_run for cell in self.notebook.code("scaffold"))
        return None if answered else self.notebook.source("scaffold")

    def missing_cells(self) -> list[str]:
        return [
            f"The notebook has no code in a cell tagged role:{role}."
            for role in ("validation", "solution")
            if not self.notebook.code(role)
        ]

    def record(self, evidence: Evidence, scaffold: str | None) -> Validated:
        report = reports.from_evidence(
            self.course, self.notebook, evidence, scaffold, self.previous
        )
        report["title"] = self.notebook.title
        report["curriculum_section"] = self.entry.section if self.entry else ""
        report = reports.save(self.course, self.number, report)
        return Validated(self.number, self.notebook.name, evidence.failures, report)


def _prove(
    course: Course, jobs: list[_Job], options: Options, progress: Callable[[str], None]
) -> list[Validated]:
    # The notebook stack takes longer to import than an unchanged course takes to revalidate.
    from learner.course.proof import running

    python, roots = options.kernel_for(course)
    finished: list[Validated] = []

    async def prove(job: _Job, nursery: Nursery) -> None:
        runs = running.Runs(
            nursery, job.notebook, course.path(job.notebook.name), options.cell_seconds
        )
        scaffold, missing = job.scaffold(), job.missing_cells()
        evidence = Evidence(failures=missing) if missing else await runs.prove(scaffold)
        if evidence.setup_error:
            evidence.failures[-1] += _remedy(course, job.notebook, evidence.setup_error)
        finished.append(job.record(evidence, scaffold))
        verdict = "failed" if evidence.failures else "proven"
        progress(f"[{len(finished)}/{len(jobs)}] exercise {job.number}: {verdict}")

    progress(f"Proving {len(jobs)} notebook{'s' if len(jobs) > 1 else ''}")
    running.run_all(python, roots, [partial(prove, job) for job in jobs])
    return finished


def _remedy(course: Course, notebook: Notebook, error: str) -> str:
    """For the errors of a project that expects to be started in its own way."""
    if error in ("ImproperlyConfigured", "AppRegistryNotReady"):
        return (
            ". Django must be set up before a model is imported: set DJANGO_SETTINGS_MODULE in "
            "`os.environ`, then call `django.setup()`."
        )
    places = (course.root, os.path.dirname(course.root), course.repository.root)
    inside = (place for place in places if paths.is_within(place, course.repository.root))
    if error in _NOT_OF_SETTINGS or not any(os.path.isfile(f"{place}/.env") for place in inside):
        return ""
    way = os.path.relpath(course.root, os.path.dirname(course.path(notebook.name)))
    return (
        ". Cells run in the notebook's folder, where the project does not find its .env. If that "
        f"is the cause, import its settings between `here = os.getcwd(); os.chdir({way!r})` and "
        "`os.chdir(here)`."
    )
