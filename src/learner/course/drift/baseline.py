"""The code as it was when cited: from a stored fingerprint, else from the history."""

from __future__ import annotations

from learner.course import curriculum as curricula
from learner.course.drift import fingerprint, store
from learner.course.drift.citations import (
    Citation,
    Key,
    bases,
    citations_in,
    documents,
    file_from,
    lines_of,
)
from learner.course.drift.fingerprint import Fingerprint, Source
from learner.course.drift.history import History
from learner.course.folder import Course, read_source


class Code:
    """The repository's files, today and at earlier commits, each read once."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.history = History(course)
        self._sources: dict[tuple[str, str], Source | None] = {}
        self._versions: dict[frozenset[str], list[Source]] = {}
        self._hashes: dict[str, frozenset[int]] = {}

    def source(self, file: str, commit: str = "") -> Source | None:
        if (file, commit) not in self._sources:
            data = self.history.read(commit, file) if commit else read_source(self.course, file)
            self._sources[file, commit] = None if data is None else Source(lines_of(data))
        return self._sources[file, commit]

    def hashes(self, file: str) -> frozenset[int]:
        """Which lines a file has today: all that is kept of it while searching everywhere."""
        if file not in self._hashes:
            lines = lines_of(read_source(self.course, file) or b"")
            self._hashes[file] = frozenset(Source(lines).hashes)
        return self._hashes[file]

    def today(self, file: str | None, lines: tuple[int, int] | None) -> Fingerprint | None:
        source = self.source(file) if file else None
        return fingerprint.take(source, lines, file, self.history.head) if file and source else None

    def as_cited(self, mark: Fingerprint, lines: tuple[int, int], now: str) -> Source | None:
        """The file in which a fingerprint was taken, if git has it.

        Code that was not committed at the time has often been committed since, perhaps only under
        the name that its file has `now`.
        """

        def fits(source: Source | None) -> bool:
            length = lines[1] - lines[0] + 1
            return source is not None and source.digest(lines[0] - 1, length) == mark.digest

        if mark.commit and fits(source := self.source(mark.file, mark.commit)):
            return source
        names = frozenset([mark.file, now])
        if names not in self._versions:
            versions = (data for name in sorted(names) for data in self.history.versions(name))
            self._versions = {names: [Source(lines_of(data)) for data in versions]}
        return next(filter(fits, self._versions[names]), None)

    def when_cited(self, citations: list[Citation]) -> dict[Key, Fingerprint]:
        """The fingerprints of those citations that a commit added, taken at that commit."""
        found = {}
        for document in {citation.key.document for citation in citations}:
            keys = {citation.key for citation in citations if citation.key.document == document}
            for key, commit in self.history.commits_adding(document, keys).items():
                names = (file_from(self.course, base, key.path) for base in bases(self.course, key))
                file = next((name for name in names if self.source(name, commit)), "")
                source = self.source(file, commit)
                if source and (mark := fingerprint.take(source, key.lines, file, commit)):
                    found[key] = mark
        return found


def record(course: Course) -> int:
    """Fingerprint the citations that have none, and return how many. Takes the course's lock.

    One that is already committed is taken from its commit, so that no drift is forgiven.
    """
    curricula.load(course)
    with course.locked():
        citations = citations_in(course, documents(course))
        stored = store.load(course)
        code = Code(course)
        known = stored | code.when_cited([c for c in citations if c.key not in stored])
        marks = {}
        for citation in citations:
            key = citation.key
            if mark := known.get(key) or code.today(citation.file, key.lines):
                marks[key] = mark
        if marks != stored:
            store.save(course, marks)
    return sum(mark != stored.get(key) for key, mark in marks.items())
