"""What drift means for the course, and the two ways to end it: repoint a citation, or accept."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from learner import textfile
from learner.course import curriculum as curricula
from learner.course import manifest, notebook
from learner.course.drift import store
from learner.course.drift.baseline import Code, record
from learner.course.drift.citations import bases, citations_in, documents, file_from
from learner.course.drift.compare import STATUSES, Finding, compare
from learner.course.folder import CURRICULUM, Course
from learner.course.markdown import LineRange
from learner.errors import LearnerError

Edit = tuple[int, int, str]


def repair(course: Course) -> list[Finding]:
    """Repair every moved citation, and return all that was found before the repairs."""
    curricula.load(course)
    with course.locked():
        parsed = documents(course)
        findings = compare(course, citations_in(course, parsed))
        moved = [finding for finding in findings if finding.status == "moved"]
        if not moved:
            return findings
        for name, document in parsed.items():
            own = (finding for finding in moved if finding.citation.key.document == name)
            if edits := [edit for f in own for edit in _edits(course, document.text, f)]:
                course.write(name, document.edited(edits))
        _refresh_fingerprints(course, findings)
    return findings


def accept(course: Course, names: Collection[str]) -> None:
    """Declare that these steps, sections or files describe the code as it is today."""
    named = [c for c in citations_in(course, documents(course)) if not c.names.isdisjoint(names)]
    if unknown := set(names).difference(*(citation.names for citation in named)):
        raise LearnerError(
            f"Nothing called {min(unknown)} cites any code, so nothing was accepted.\n"
            "Name a step (1.2:read-loans), a section (1.2) or a file (cheatsheet.md)."
        )
    # Accepting a moved citation would bind it to whatever has slid into its old lines.
    record(course, accepted={f.citation.key for f in compare(course, named) if f.status != "moved"})


def _refresh_fingerprints(course: Course, findings: list[Finding]) -> None:
    code, stored = Code(course), store.load(course)
    untouched = [f.citation for f in findings if f.status != "moved"]
    known = stored | code.when_cited([c for c in untouched if c.key not in stored])
    kept = {citation.key: known[citation.key] for citation in untouched if citation.key in known}
    marks = {
        citation.key: mark
        for citation in citations_in(course, documents(course))
        if (mark := kept.get(citation.key) or code.today(citation.file, citation.key.lines))
    }
    store.save(course, marks)


def _edits(course: Course, text: str, finding: Finding) -> list[Edit]:
    link = finding.citation.link
    edits = []
    if finding.lines:
        edits += [_renumbered(text, written, *finding.lines) for written in link.ranges]
    if finding.file and finding.file != finding.citation.file:
        start = link.target_span[0]
        edits.append((start, start + len(link.path), _new_path(course, finding, finding.file)))
        edits += _relabelled(link.text, link.text_span[0], finding.was, finding.file)
    return edits


def _renumbered(text: str, written: LineRange, first: int, last: int) -> Edit:
    dash = text[written.start : written.end].strip("0123456789")
    return written.start, written.end, f"{first}{dash}{last}" if dash else str(first)


def _new_path(course: Course, finding: Finding, file: str) -> str:
    """The new target, starting from the same folder as the old one did."""
    key = finding.citation.key
    tried = bases(course, key)
    base = next((b for b in tried if file_from(course, b, key.path) == finding.was), tried[0])
    path = quote(os.fsencode(os.path.relpath(course.repository.absolute(file), base)))
    return f"/{path}" if key.path.startswith("/") else path


def _relabelled(label: str, offset: int, was: str, now: str) -> list[Edit]:
    """Where the link's text names the old file, as many parts of the new path instead."""
    old, new = was.split("/"), now.split("/")
    for count in range(len(old), 0, -1):
        name = re.escape("/".join(old[-count:]))
        if found := re.search(rf"(?<![\w.-]){name}(?![\w-])", label):
            shown = "/".join(new if 1 < count == len(old) else new[-count:])
            # A file's name must not end the link, or start a tag or a line, around it.
            safe = re.sub(r"[\[\]`<>\\\r\n]", lambda letter: quote(letter[0]), shown)
            return [(offset + found.start(), offset + found.end(), safe)]
    return []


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
