"""The commit that added a citation, and the files as that commit had them."""

from __future__ import annotations

import functools
import re

from learner import textfile
from learner.course import curriculum as curricula
from learner.course.drift.citations import SOURCE_LIMIT, Key, key_of
from learner.course.folder import TEXT_LIMIT, Course
from learner.git.command import Git, GitError

MOST_COMMITS = 1000
_CHANGE = re.compile(rb"\x01(\w+)\0\n:\d+ \d+ (\w+) (\w+) ")


class History:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._root = course.repository.root
        self._listings: dict[str, dict[str, tuple[str, int]]] = {}

    @functools.cached_property
    def head(self) -> str:
        return Git(self._root, "rev-parse", "-q", "--verify", "HEAD").line()

    @functools.cached_property
    def _cut_off(self) -> set[str]:
        """The commits at which a shallow clone ends. Each seems to add every file."""
        path = f"{self._course.repository.common_dir}/shallow"
        return set((textfile.read_text(path) or "").split())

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
        for commit, before, after in self._changes(name) if waiting else ():
            for key, then in list(waiting.items()):
                if then not in version(after).keys:
                    continue
                if earlier := version(after).earlier_name(then, version(before)):
                    waiting[key] = earlier
                    continue
                del waiting[key]
                if commit not in self._cut_off:
                    added[key] = commit
            if not waiting:
                break
        return added

    def files_at(self, commit: str) -> dict[str, tuple[str, int]]:
        """Each file's blob and size; none if this clone does not have the commit."""
        if commit not in self._listings:
            try:
                entries = Git(self._root, "ls-tree", "-r", "-l", "-z", commit).names()
            except GitError:
                entries = []
            parts = (entry.split("\t", 1) for entry in entries)
            self._listings[commit] = {
                name: (fields[2], int(fields[3]))
                for facts, name in parts
                if (fields := facts.split())[0].startswith("100") and fields[3].isdigit()
            }
        return self._listings[commit]

    def read(self, commit: str, file: str) -> bytes | None:
        blob, size = self.files_at(commit).get(file, ("", 0))
        return self._blob(blob, SOURCE_LIMIT) if blob and size <= SOURCE_LIMIT else None

    def _changes(self, name: str) -> list[tuple[str, str, str]]:
        """Newest first, each commit that changed a file, with its blob before and after."""
        options = ["--follow", "--raw", "--root", "--no-abbrev", "--no-show-signature", "-z"]
        log = Git(self._root, "log", *options, f"-{MOST_COMMITS}", "--format=%x01%H", "--", name)
        return [(c.decode(), b.decode(), a.decode()) for c, b, a in _CHANGE.findall(log.output())]

    def _version(self, document: str, blob: str) -> _Version:
        data = self._blob(blob, TEXT_LIMIT) if blob.strip("0") else None
        return _Version(document, curricula.parse(data or b""))

    def _blob(self, blob: str, limit: int) -> bytes | None:
        data = bytearray()
        try:
            for chunk in Git(self._root, "cat-file", "blob", blob).chunks():
                data += chunk
                if len(data) > limit:
                    return None
        except GitError:
            # A partial clone lacks old blobs, and drift never fetches.
            return None
        return bytes(data)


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
