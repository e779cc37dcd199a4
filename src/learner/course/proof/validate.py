"""`course validate`: prove the notebooks that have no current proof, and write their reports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from learner.course import curriculum as curricula
from learner.course import exercises
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import CURRICULUM, Course
from learner.course.manifest import Entry
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.proof.report import Evidence, Report
from learner.course.python import environment, project
from learner.errors import LearnerError

if TYPE_CHECKING:
    from learner.course.proof.kernels import Nursery

CELL_SECONDS = 30


@dataclass(frozen=True)
class Options:
    """`python` replaces the course's own environment; `seconds` is the limit for each cell."""

    python: str | None = None
    seconds: float = CELL_SECONDS

    def kernel_for(self, course: Course) -> tuple[str, list[str]]:
        """The interpreter, and what to put on its path: another may not have the project."""
        roots = project.import_roots(course.root) if self.python else []
        return environment.interpreter(course, self.python), roots


@dataclass(frozen=True)
class Validated:
    """`report` is empty for a notebook that could not be read."""

    number: int
    notebook: str
    failures: list[str]
    report: Report
    skipped: bool = False

    @property
    def breaks(self) -> dict[str, Any]:
        return {"caught": 0, "missed": [], **self.report.get("proof", {}).get("breaks", {})}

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
) -> list[Validated]:
    course.require_config()
    manifest = manifests.load(course)
    chosen = {number: exercises.notebook_of(course, manifest, number) for number in numbers}
    chosen = chosen or exercises.notebooks(course, manifest)
    if not chosen and not any(entry.inline for entry in manifest.entries.values()):
        raise LearnerError(
            f"{course.shown()} has no notebooks to prove.\n"
            "Write them with `learner course scaffold`."
        )
    results, waiting = [], []
    for number, name in chosen.items():
        try:
            notebook = notebooks.load(course, name)
            previous = reports.load(course, number)
            proof = None if force else reports.current_proof(previous, notebook)
            if proof and proof["passed"] and reports.sources_unchanged(course, proof):
                report = reports.save(course, number, previous)
                results.append(Validated(number, name, [], report, skipped=True))
            else:
                notebooks.check_format(course, notebook)
                waiting.append(
                    _Job(course, number, notebook, manifest.entries.get(number), previous)
                )
        except LearnerError as error:
            results.append(Validated(number, name, [str(error).replace("\n", " ")], {}))
    if waiting:
        results += _prove(course, waiting, options, progress)
    with course.locked():
        ready = [each.number for each in results if each.report.get("validator_passed")]
        manifests.advance(course, dict.fromkeys(ready, "validated"))
    return sorted(results, key=lambda each: each.number)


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
        steps = curricula.parse(self.course.read(CURRICULUM) or b"").steps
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
        runs = running.Runs(nursery, job.notebook, course.path(job.notebook.name), options.seconds)
        scaffold, missing = job.scaffold(), job.missing_cells()
        evidence = Evidence(failures=missing) if missing else await runs.prove(scaffold)
        finished.append(job.record(evidence, scaffold))
        verdict = "failed" if evidence.failures else "proven"
        progress(f"[{len(finished)}/{len(jobs)}] exercise {job.number}: {verdict}")

    progress(f"Proving {len(jobs)} notebook{'s' if len(jobs) > 1 else ''}")
    running.run_all(python, roots, [partial(prove, job) for job in jobs])
    return finished
