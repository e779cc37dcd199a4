"""What drift means for the course, and the two ways to end it: repoint a citation, or accept."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from learner import textfile
from learner.course import curriculum as curricula
from learner.course import manifest, notebook, tasks
from learner.course.curriculum import Curriculum
from learner.course.drift import store
from learner.course.drift.baseline import Code
from learner.course.drift.citations import bases, citations_in, documents, file_from
from learner.course.drift.compare import STATUSES, Finding, compare
from learner.course.folder import CURRICULUM, Course
from learner.course.markdown import LineRange
from learner.course.proof import report as reports
from learner.errors import LearnerError

Edit = tuple[int, int, str]


def repair(course: Course) -> list[Finding]:
    """Repoint each citation whose code is the same, and return all that was found before that."""
    curricula.load(course)
    with course.locked():
        parsed = documents(course)
        findings = compare(course, citations_in(course, parsed))
        if same := [finding for finding in findings if finding.is_same_code]:
            _repoint(course, parsed, findings, same)
    return findings


def accept(course: Course, names: Collection[str], *, keep_lines: bool = False) -> list[Finding]:
    """Declare that these steps, sections or files are true of their code, where it now is.

    With `keep_lines`, code whose place is not known is taken to be at the lines as written.
    Returns the citations that had drifted.
    """
    curricula.load(course)
    with course.locked():
        parsed = documents(course)
        findings = compare(course, citations_in(course, parsed))
        named = [f for f in findings if not f.citation.names.isdisjoint(names)]
        if unknown := set(names).difference(*(finding.citation.names for finding in named)):
            raise LearnerError(
                f"Nothing called {min(unknown)} cites any code, so nothing was accepted.\n"
                "Name a step (1.2:read-loans), a section (1.2) or a file (cheatsheet.md)."
            )
        named = [_as_written(course, f) if keep_lines and _is_lost(f) else f for f in named]
        if lost := list(filter(_is_lost, named)):
            raise LearnerError(
                "".join(f"{_why_lost(course, finding)}\n" for finding in lost)
                + "Nothing was accepted. Write the right path and lines into each of those links, "
                "or add --keep-lines if they are right as they stand."
            )
        _repoint(course, parsed, findings, named)
    return [finding for finding in named if finding.status != "unchanged"]


def place(file: str, lines: Collection[int] | None) -> str:
    numbers = "-".join(map(str, dict.fromkeys(lines or ())))
    return f"{file}:{numbers}" if numbers else file


def _is_lost(finding: Finding) -> bool:
    return finding.status == "gone" or bool(finding.change and not finding.change.is_exact)


def _as_written(course: Course, finding: Finding) -> Finding:
    file, lines = finding.citation.file, finding.citation.key.lines
    if not Code(course).today(file, lines):
        return finding
    return replace(finding, status="changed", file=file, lines=lines, change=None)


def _why_lost(course: Course, finding: Finding) -> str:
    citation = finding.citation
    about = finding.file and f"is only known to be at about {place(finding.file, finding.lines)}"
    return (
        f"{course.shown(citation.key.document)}:{citation.link.line}: the code that was at "
        f"{place(finding.was, citation.key.lines)} {about or 'was not found'}."
    )


def _repoint(
    course: Course, parsed: dict[str, Curriculum], findings: list[Finding], chosen: list[Finding]
) -> None:
    """Rewrite the chosen links, and fingerprint them afresh. The others keep their baseline."""
    code, stored = Code(course), store.load(course)
    keys = {finding.citation.key for finding in chosen}
    others = [finding.citation for finding in findings if finding.citation.key not in keys]
    known = stored | code.when_cited([c for c in others if c.key not in stored])
    kept = {citation.key: known[citation.key] for citation in others if citation.key in known}
    for name, document in parsed.items():
        own = (f for f in chosen if f.citation.key.document == name and f.status != "unchanged")
        if edits := [edit for f in own for edit in _edits(course, document.text, f)]:
            curricula.write(course, name, document.edited(edits))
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
    if not dash and first != last:
        # One line has become several.
        dash = "-L" if text[written.start - 1] == "L" else "-"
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
    """Plain data. With `fixed`, those whose code is the same have been repaired."""
    counts = {status: sum(f.status == status for f in findings) for status in STATUSES}
    stale = [finding for finding in findings if finding.status != "unchanged"]
    same = sum(finding.is_same_code for finding in stale)
    stale = [finding for finding in stale if not finding.is_same_code]
    lapsed = reports.lapsed(course)
    return {
        "ok": not stale and not lapsed and (fixed or not same),
        "counts": counts,
        "cosmetic": sum(finding.is_cosmetic for finding in findings),
        "fixed": same if fixed else 0,
        "unverified": sum(f.baseline == "none" and bool(f.lines) for f in findings),
        "citations": [described(course, finding) for finding in findings],
        "steps": list(dict.fromkeys(f.citation.key.step for f in stale if f.citation.key.step)),
        "exercises": _exercises(course, stale, lapsed) if stale or lapsed else [],
    }


def described(course: Course, finding: Finding) -> dict[str, Any]:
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
        "exact": not _is_lost(finding),
        "change": finding.change and finding.change.kind,
        "diff": finding.change and finding.change.diff,
    }


def _exercises(
    course: Course, stale: list[Finding], lapsed: dict[int, str]
) -> list[dict[str, Any]]:
    """Those in a section with stale citations, that name a stale file, or whose proof lapsed."""
    sections = {f.citation.section for f in stale if f.citation.key.document == CURRICULUM}
    cited = {finding.was for finding in stale}
    affected = []
    for entry in manifest.read(course).entries.values():
        path = course.resolve(entry.notebook_path) if entry.notebook_path else None
        is_notebook = path is not None and path.endswith(".ipynb")
        text = textfile.read_text(path, limit=notebook.SIZE_LIMIT) if path and is_notebook else ""
        is_near = entry.section in sections or any(file in (text or "") for file in cited)
        if is_near or entry.number in lapsed:
            affected.append(
                {
                    "exercise": entry.number,
                    "title": entry.title,
                    "step": entry.step,
                    "notebook": entry.notebook_path or None,
                    "changed": lapsed.get(entry.number),
                    "gone": entry.number in lapsed and tasks.is_gone(course, entry.number),
                }
            )
    return affected
