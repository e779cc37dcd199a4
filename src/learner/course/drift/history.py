"""The commit that added a citation, and the files as that commit had them."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from learner.course import curriculum as curricula
from learner.course.drift.citations import Key, key_of
from learner.course.folder import SOURCE_LIMIT, TEXT_LIMIT, Course
from learner.git import history

MOST_VERSIONS = 30


class History:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._repository = course.repository
        self.files_at = functools.cache(functools.partial(history.files_at, self._repository))

    @functools.cached_property
    def head(self) -> str:
        return history.head(self._repository)

    def commits_adding(self, document: str, keys: set[Key]) -> dict[Key, str]:
        """For each citation whose arrival is in the history, the commit that brought it.

        Blame would not do: it names the last commit that ticked the citation's line.
        """
        name = self._course.shown(document)
        if not self.head or name not in self.files_at(self.head):
            return {}
        version = functools.lru_cache(maxsize=4)(functools.partial(self._version, document))
        today = _Version(document, curricula.parse(self._course.read(document) or b""))
        committed = version(self.files_at(self.head)[name][0])
        # Each citation, with the name that it had at the commit being looked at.
        waiting = {key: then for key in keys if (then := today.earlier_name(key, committed))}
        added: dict[Key, str] = {}
        for commit, before, after in history.versions_of(self._repository, name) if waiting else ():
            for key, then in list(waiting.items()):
                if then not in version(after).keys:
                    continue
                if earlier := version(after).earlier_name(then, version(before)):
                    waiting[key] = earlier
                    continue
                del waiting[key]
                if commit not in history.cut_off(self._repository):
                    added[key] = commit
            if not waiting:
                break
        return added

    def versions(self, file: str) -> Iterator[bytes]:
        """A file as its most recent commits left it."""
        versions = history.versions_of(self._repository, file) if self.head else []
        for _, _, blob in versions[:MOST_VERSIONS]:
            if blob.strip("0"):
                yield history.blob(self._repository, blob, SOURCE_LIMIT) or b""

    def read(self, commit: str, file: str) -> bytes | None:
        blob, size = self.files_at(commit).get(file, ("", SOURCE_LIMIT + 1))
        return history.blob(self._repository, blob, size) if size <= SOURCE_LIMIT else None

    def _version(self, document: str, blob: str) -> _Version:
        data = history.blob(self._repository, blob, TEXT_LIMIT) if blob.strip("0") else None
        return _Version(document, curricula.parse(data or b""))


class _Version:
    """The citations of a document at one commit."""

    def __init__(self, name: str, document: curricula.Curriculum) -> None:
        self.keys = {key_of(name, document, link) for link in document.links}
        self._steps = {step.id for step in document.steps}

    def earlier_name(self, key: Key, earlier: _Version) -> Key | None:
        """The same citation in an earlier version. Renaming a step does not cite afresh."""
        if key in earlier.keys:
            return key
        dropped = sorted(earlier._steps - self._steps) if key.step not in earlier._steps else []
        renamed = (key._replace(step=step) for step in [*dropped, ""])
        return next((old for old in renamed if old in earlier.keys and old not in self.keys), None)
