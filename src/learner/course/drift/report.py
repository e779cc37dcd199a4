"""What drift means for the course: which citations, steps and exercises need attention."""

from __future__ import annotations

from typing import Any

from learner import textfile
from learner.course import manifest, notebook
from learner.course.drift.compare import STATUSES, Finding
from learner.course.folder import CURRICULUM, Course


def report(course: Course, findings: list[Finding], *, fixed: bool) -> dict[str, Any]:
    """Plain data. With `fixed`, the moved citations have been repaired and are no drift."""
    counts = {status: sum(f.status == status for f in findings) for status in STATUSES}
    stale = [finding for finding in findings if finding.status in ("changed", "gone")]
    return {
        "ok": not stale and (fixed or not counts["moved"]),
        "counts": counts,
        "fixed": counts["moved"] if fixed else 0,
        "unverified": sum(f.baseline == "none" and bool(f.lines) for f in findings),
        "citations": [_described(course, finding) for finding in findings],
        "steps": list(dict.fromkeys(f.citation.key.step for f in stale if f.citation.key.step)),
        "exercises": _exercises(course, stale) if stale else [],
    }


def _described(course: Course, finding: Finding) -> dict[str, Any]:
    citation = finding.citation
    return {
        "status": finding.status,
        "document": course.shown(citation.key.document),
        "line": citation.link.line,
        "section": citation.section or None,
        "step": citation.key.step or None,
        "file": finding.was,
        "lines": citation.key.lines,
        "now": {"file": finding.file, "lines": finding.lines} if finding.file else None,
        "baseline": finding.baseline,
    }


def _exercises(course: Course, stale: list[Finding]) -> list[dict[str, Any]]:
    """Those in a section with stale citations, and those whose notebook names a stale file."""
    sections = {f.citation.section for f in stale if f.citation.key.document == CURRICULUM}
    cited = {finding.was for finding in stale}
    affected = []
    for entry in manifest.read(course).entries.values():
        path = course.resolve(entry.notebook_path) if entry.notebook_path else None
        is_notebook = path is not None and path.endswith(".ipynb")
        text = textfile.read_text(path, limit=notebook.SIZE_LIMIT) if path and is_notebook else ""
        if entry.section in sections or any(file in (text or "") for file in cited):
            affected.append(
                {
                    "exercise": entry.number,
                    "title": entry.title,
                    "step": entry.step,
                    "notebook": entry.notebook_path or None,
                }
            )
    return affected
