"""Each citation against the code of today: unchanged, moved, changed or gone."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from learner import paths
from learner.course.drift import changes, fingerprint, store
from learner.course.drift.baseline import Code
from learner.course.drift.changes import Change
from learner.course.drift.citations import Citation, citations_in, documents
from learner.course.drift.fingerprint import Fingerprint, Lines
from learner.course.folder import Course
from learner.course.map import codebase
from learner.git import renames
from learner.git.cli import files_in

Status = Literal["unchanged", "moved", "changed", "gone"]
STATUSES: tuple[Status, ...] = ("unchanged", "moved", "changed", "gone")

# Shorter code is too likely to stand in another file by chance.
FEWEST_ANCHORS_TO_FOLLOW = 2
# How much of the cited lines another file must hold to be taken for their new place.
TAKEN_SHARE = 2 / 3


@dataclass(frozen=True)
class Finding:
    """The code stands in `file` at `lines`: exactly, unless its `change` says otherwise.

    `was` is the file that was cited. `baseline` is what it was compared with: `fingerprint`,
    `commit`, or `none` when there is neither.
    """

    citation: Citation
    was: str
    baseline: str
    status: Status
    file: str | None
    lines: Lines | None
    change: Change | None = None

    @property
    def is_cosmetic(self) -> bool:
        return self.change is not None and self.change.kind in ("comments", "formatting")

    @property
    def is_same_code(self) -> bool:
        """Whether the citation has drifted, but is true of its code all the same."""
        return self.status == "moved" or self.is_cosmetic


def compare_all(course: Course) -> list[Finding]:
    return compare(course, citations_in(course, documents(course)))


def compare(course: Course, citations: list[Citation]) -> list[Finding]:
    code = Code(course)
    stored = store.load(course)
    dated = code.when_cited([citation for citation in citations if citation.key not in stored])
    tracker = _Tracker(code)
    findings = []
    for citation in citations:
        key = citation.key
        if mark := stored.get(key) or dated.get(key):
            baseline = "fingerprint" if key in stored else "commit"
            # A project may have moved as a whole, with its course, since the fingerprint.
            was = citation.file or mark.file
            status, file, lines = tracker.follow(citation, mark)
            change = None
            if status == "changed" and file and lines and key.lines:
                change = _change(code, mark, key.lines, file, lines)
                lines = change.lines
            findings.append(Finding(citation, was, baseline, status, file, lines, change))
        else:
            findings.append(_without_baseline(code, citation))
    return findings


def _change(code: Code, mark: Fingerprint, cited: Lines, file: str, about: Lines) -> Change:
    new = code.source(file)
    assert new
    if old := code.as_cited(mark, cited, file):
        return changes.between(file, old, cited, new, about)
    return changes.from_fingerprint(mark, cited, new, about)


def _without_baseline(code: Code, citation: Citation) -> Finding:
    file, lines = citation.file, citation.key.lines
    source = code.source(file) if file and lines else None
    if file is None or (source and lines and not 1 <= lines[0] <= lines[1] <= len(source.lines)):
        return Finding(citation, file or citation.key.path, "none", "gone", None, None)
    return Finding(citation, file, "none", "unchanged", file, lines)


class _Tracker:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._successors: dict[tuple[str, str], str | None] = {}

    def follow(
        self, citation: Citation, mark: Fingerprint
    ) -> tuple[Status, str | None, Lines | None]:
        cited = citation.key.lines
        file = citation.file or self._successor(mark)
        source = self._code.source(file) if file else None
        if cited is None:
            return ("unchanged" if citation.file else "moved" if file else "gone"), file, None
        if source and (lines := fingerprint.intact(source, mark, cited)):
            return ("unchanged" if citation.file and lines == cited else "moved"), file, lines
        if source and (lines := fingerprint.edited(source, mark, cited)):
            return "changed", file, lines
        if elsewhere := self._elsewhere(mark, cited):
            return elsewhere
        if source and (lines := fingerprint.rewritten(source, mark, cited)):
            return "changed", file, lines
        return "gone", None, None

    def _successor(self, mark: Fingerprint) -> str | None:
        """The file that a missing one was renamed to: new since then, and most like it."""
        if (mark.file, mark.commit) not in self._successors:
            older = self._code.history.files_at(mark.commit) if mark.commit else {}
            new = ((f, self._code.hashes(f)) for f in self._kin(mark.file) if f not in older)
            found = renames.follow({mark.file: mark.sketch}, new)
            self._successors[mark.file, mark.commit] = found.get(mark.file)
        return self._successors[mark.file, mark.commit]

    def _elsewhere(self, mark: Fingerprint, cited: Lines) -> tuple[Status, str, Lines] | None:
        """The one other file that the lines were taken to, intact or nearly so."""
        if len(mark.anchors) < FEWEST_ANCHORS_TO_FOLLOW:
            return None
        values = [value for _, value in mark.anchors]
        found: list[tuple[Status, str, Lines]] = []
        for file in self._kin(mark.file):
            if _share(values, self._code.hashes(file)) < TAKEN_SHARE:
                continue
            source = self._code.source(file)
            before = self._code.source(file, mark.commit) if mark.commit else None
            # A twin that was there all along is not where the lines went.
            if not source or (before and _share(values, before.positions) >= TAKEN_SHARE):
                continue
            if lines := fingerprint.intact(source, mark, cited):
                found.append(("moved", file, lines))
            elif lines := fingerprint.edited(source, mark, cited):
                found.append(("changed", file, lines))
        best = [place for place in found if place[0] == "moved"] or found
        return best[0] if len(best) == 1 else None

    def _kin(self, cited: str) -> list[str]:
        """The other files that share the cited one's ending, or the rest of its name."""
        stem, ending = _halves(cited)
        return [
            file
            for file, halves in self._work_tree.items()
            if file != cited and (halves[0] == stem or halves[1] == ending)
        ]

    @cached_property
    def _work_tree(self) -> dict[str, tuple[str, str]]:
        course = self._code.course
        own = course.shown()
        return {
            file: _halves(file)
            for file in files_in(course.repository.root)
            if not codebase.reason_in_name(file) and not paths.is_within(file, own)
        }


def _share(values: Sequence[int], among: Container[int]) -> float:
    return sum(value in among for value in values) / max(len(values), 1)


def _halves(file: str) -> tuple[str, str]:
    return os.path.splitext(os.path.basename(file))
