"""`internals/validation/exercise-NN.validation.json`: what was seen of one exercise.

Besides the earlier tools' fields it has `proof`, bound to the notebook by its fingerprint, and
`seal`, a digest of all the rest. The seal shows up a report that was typed or edited. It is no
signature: a clone must be able to check it, so it uses no secret.
"""

from __future__ import annotations

import hashlib
import os
from dataclasses import asdict, dataclass, field
from typing import Any

from learner import files, textfile, versioned
from learner.course import manifest as manifests
from learner.course.folder import TEXT_LIMIT, Course
from learner.course.notebook import Cell, Notebook, digest
from learner.course.python.managers import ENVIRONMENT

VERSION = 1
Report = dict[str, Any]

_MUST_RUN = ("setup", "guided-code", "solution", "validation")
_PROOF_TYPES = {
    "fingerprint": str,
    "passed": bool,
    "failures": list,
    "breaks": dict,
    "sources": dict,
}


@dataclass(frozen=True)
class Break:
    """A small change to the solution, on a line of its cell."""

    line: int
    change: str


@dataclass
class Evidence:
    """A proof that was never reached is None. `errors` has each cell that ran, by its index."""

    setup_runs: bool = False
    setup_error: str = ""
    solution_passes: bool | None = None
    scaffold_fails: bool | None = None
    stub_fails: bool | None = None
    caught: int = 0
    missed: list[Break] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    errors: dict[int, tuple[str, str] | None] = field(default_factory=dict)
    imported: list[str] = field(default_factory=list)

    def judge(self, stub: str, breaks: list[tuple[Break, str]]) -> None:
        """Weigh how the checks ended: `passed`, `failed`, or `crashed` in a senseless change."""
        self.stub_fails = stub != "passed"
        self.caught = sum(verdict == "failed" for _, verdict in breaks)
        self.missed = [each for each, verdict in breaks if verdict == "passed"]
        if not self.stub_fails:
            self.failures.append(
                "The checks accept a stub that returns None. Compare the results with exact values."
            )
        if self.missed and not self.caught:
            self.failures.append(
                "The checks catch no break of the solution. Compare the results with exact values."
            )


def name_for(number: int) -> str:
    return f"internals/validation/exercise-{number:02d}.validation.json"


def load(course: Course, number: int) -> Report:
    """Whatever the file holds; nothing if it is missing or torn, since a run can remake it."""
    path = course.path(name_for(number))
    return versioned.read(path, VERSION, key="version", limit=TEXT_LIMIT, disposable=True) or {}


def proof_in(report: Report) -> dict[str, Any] | None:
    """The proof, if Learner wrote this report and nobody has changed it since."""
    proof = report.get("proof")
    if not isinstance(proof, dict) or not is_sealed(report):
        return None
    return proof if all(isinstance(proof.get(k), t) for k, t in _PROOF_TYPES.items()) else None


def current_proof(report: Report, fingerprint: str) -> dict[str, Any] | None:
    proof = proof_in(report)
    return proof if proof and proof["fingerprint"] == fingerprint else None


def objection(
    course: Course, report: Report, fingerprint: str, number: int
) -> tuple[str, str] | None:
    """Why this report does not show that the exercise is ready, and the remedy."""
    again = f"Run `learner course validate {number}`."
    proof = proof_in(report)
    if proof is None:
        cause = "its report was not written by a run" if report else "it has no report"
        return f"The proof of exercise {number} is missing: {cause}.", again
    if proof["fingerprint"] != fingerprint:
        return f"The proof of exercise {number} is stale: the exercise has changed since.", again
    if changed := changed_source(course, proof):
        what = "changed" if os.path.exists(course.repository.absolute(changed)) else "moved or gone"
        return f"The proof of exercise {number} is stale: {changed} has {what} since.", again
    if not proof["passed"]:
        causes = " ".join(map(str, proof["failures"]))
        return f"The proof of exercise {number} failed. {causes}", f"Repair it. {again}"
    if report.get("validator_passed") is not True:
        verdict = "failed" if report.get("validator_report") else "has not tried"
        remedy = f"Record a passing verdict with `learner course student {number}`."
        return f"The mock student {verdict} exercise {number}.", remedy
    return None


def lapsed(course: Course) -> dict[int, str]:
    """Each exercise in the real code whose proof rests on a changed file, with that file."""
    return {
        number: changed
        for number, entry in manifests.read(course).entries.items()
        if entry.emission == "project" and (proof := proof_in(load(course, number)))
        if (changed := changed_source(course, proof))
    }


def changed_source(course: Course, proof: dict[str, Any]) -> str | None:
    """One of the project's files that the proof rests on, and that is no longer as it was."""
    sources = proof["sources"].items()
    return next((name for name, old in sources if source_digest(course, name) != old), None)


def proof_of(course: Course, fingerprint: str, evidence: Evidence) -> dict[str, Any]:
    imported = (course.repository.relative(path) for path in evidence.imported)
    sources = sorted(name for name in imported if name and f"/{ENVIRONMENT}/" not in f"/{name}")
    return {
        "fingerprint": fingerprint,
        "passed": not evidence.failures,
        "setup_runs": evidence.setup_runs,
        "scaffold_fails": evidence.scaffold_fails,
        "solution_passes": evidence.solution_passes,
        "stub_fails": evidence.stub_fails,
        "breaks": {"caught": evidence.caught, "missed": [asdict(b) for b in evidence.missed]},
        "failures": list(map(textfile.storable, evidence.failures)),
        "sources": {textfile.storable(name): source_digest(course, name) for name in sources},
    }


def from_evidence(
    course: Course, notebook: Notebook, evidence: Evidence, scaffold: str | None, previous: Report
) -> Report:
    proof = proof_of(course, notebook.fingerprint, evidence)
    proof["checks"] = digest(notebook.checks_source)
    if notebook.untouched_scaffold is None and evidence.scaffold_fails:
        # Such a notebook keeps no copy of its scaffold, and an answer will overwrite the cell.
        proof["scaffold"] = scaffold
    log = {
        "notebook": notebook.name,
        "env_healthy": evidence.setup_runs,
        "cells": [_logged(cell, evidence) for cell in notebook.cells if cell.is_code],
    }
    report = {"nbconvert_passed": not evidence.failures, "nbconvert_log": log, "proof": proof}
    return report | _student_fields(notebook, previous)


def save(course: Course, number: int, report: Report) -> Report:
    """Settle `validator_passed`, seal the report and write it, unless nothing has changed."""
    report = {key: value for key, value in report.items() if key != "validator_skipped_reason"}
    verdict = report.get("student_passed")
    is_test = course.setting("tuning", "mode").lower() == "test"
    if verdict is None and (is_test or course.setting("tuning", "depth").lower() == "light"):
        verdict = True
        report["validator_skipped_reason"] = "light mode"
    if report.get("emission") == "project":
        verdict = True
        report["validator_skipped_reason"] = "the project's own tests state the task"
    report["validator_passed"] = verdict if report["proof"]["passed"] else False
    report |= {"version": VERSION, "exercise": f"{number:02d}"}
    report["seal"] = seal(report)
    if report != load(course, number):
        course.write_json(name_for(number), dict(sorted(report.items())))
    return report


def _student_fields(notebook: Notebook, previous: Report) -> Report:
    """The student's verdict lasts while the exercise is unchanged, whichever tool recorded it."""
    verdict = previous.get("validator_report")
    if current_proof(previous, notebook.fingerprint):
        return {"validator_report": verdict, "student_passed": previous.get("student_passed")}
    from_earlier_tools = notebook.untouched_scaffold is None and "proof" not in previous
    if from_earlier_tools and isinstance(previous.get("validator_passed"), bool):
        return {"validator_report": verdict, "student_passed": previous["validator_passed"]}
    return {"validator_report": None, "student_passed": None}


def _logged(cell: Cell, evidence: Evidence) -> dict[str, object]:
    error = evidence.errors.get(cell.index)
    status = "NOT_CHECKED" if cell.role else "IGNORED"
    if cell.role in _MUST_RUN and cell.index in evidence.errors:
        status = "UNEXPECTED_FAILURE" if error and not cell.may_raise else "OK"
    logged = {
        "cell": cell.index,
        "role": cell.role or None,
        "errored": bool(error),
        "status": status,
    }
    return logged | ({"error": {"ename": error[0], "evalue": error[1]}} if error else {})


def is_sealed(report: Report) -> bool:
    return report.get("seal") == seal(report)


def seal(report: Report) -> str:
    try:
        return digest({key: value for key, value in report.items() if key != "seal"})
    except TypeError:
        return "nested too deeply to be ours"


def source_digest(course: Course, name: str) -> str:
    path = course.resolve(course.repository.absolute(name))
    data = files.read(path) if path and os.path.isfile(path) else None
    return "" if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
