"""The mock student: the notebook as it may see it, and its verdict."""

from __future__ import annotations

from typing import Any

import orjson

from learner.course import exercises, markdown
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import Course
from learner.course.notebook import Notebook
from learner.course.proof import report as reports
from learner.course.python import profile
from learner.errors import LearnerError

FINDINGS = (
    *("setup_runs", "guided_cells_run", "could_complete_without_solution"),
    *("validation_passed", "solution_matches"),
)
REMARKS = ("stuck_points", "ambiguities", "missing_info")


def brief(course: Course, number: int) -> str:
    """The notebook as Markdown, without its solution or anybody's answer."""
    notebook = _notebook(course, number)
    parts = []
    for cell in notebook.cells:
        if cell.role and cell.role != "stretch" and not cell.role.startswith("solution"):
            untouched = notebook.untouched_scaffold if cell.role == "scaffold" else None
            source = cell.source if untouched is None else untouched
            parts.append(markdown.fenced(source, profile.LANGUAGE) if cell.is_code else source)
    return "\n\n".join(parts)


def parse(text: str) -> dict[str, Any]:
    """The fields of a verdict, from its JSON."""
    try:
        verdict = orjson.loads(text)
    except orjson.JSONDecodeError:
        verdict = None
    if not isinstance(verdict, dict):
        raise LearnerError("The verdict is not a JSON object.\n`--help` lists its fields.")
    findings = {key: verdict.get(key) for key in FINDINGS}
    remarks = {key: verdict.get(key) or [] for key in REMARKS}
    problems = [f"`{k}` must be true or false." for k, v in findings.items() if type(v) is not bool]
    problems += [
        f"`{key}` must be a list of sentences."
        for key, value in remarks.items()
        if not (isinstance(value, list) and all(isinstance(item, str) for item in value))
    ]
    if problems:
        raise LearnerError("\n".join([*problems, "Correct the verdict, then record it again."]))
    return findings | remarks


def record(course: Course, number: int, verdict: dict[str, Any]) -> tuple[str, str] | None:
    """Keep the verdict. Returns why the exercise is still not ready, and the remedy, if so."""
    notebook = _notebook(course, number)
    with course.locked():
        report = reports.load(course, number)
        if not reports.current_proof(report, notebook.fingerprint):
            problem = reports.objection(course, report, notebook.fingerprint, number) or ()
            raise LearnerError("\n".join([*problem, "The verdict was not recorded."]))
        report["validator_report"] = {"exercise": notebook.title, **verdict}
        report["student_passed"] = all(verdict[key] for key in FINDINGS)
        report = reports.save(course, number, report)
        if report["validator_passed"]:
            manifests.advance(course, {number: "validated"})
    return reports.objection(course, report, notebook.fingerprint, number)


def _notebook(course: Course, number: int) -> Notebook:
    return notebooks.load(course, exercises.notebook_of(course, manifests.load(course), number))
