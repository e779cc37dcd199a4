"""What git holds of an exercise's file. This only reads, and knows nothing without git."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from typing import TYPE_CHECKING

from learner.cuts import marker
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git import versions
from learner.git.backend import consult
from learner.git.worktree import Worktree

if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.git.backend import Answer, Backend
    from learner.git.command import Git

_HISTORY_SECONDS = 2.0


def add_command(path: str) -> str:
    relative = os.path.relpath(path)
    return f"git add {'-- ' if relative.startswith('-') else ''}{shlex.quote(relative)}"


class Past:
    """Before a cut: whatever git can later hand back from here is no answer of the person's.

    Git works while the holes are chosen. A cut needs none: the commits' dates will then do.
    """

    def __init__(self, root: str, file: str) -> None:
        self._asked: list[Git] = []
        with suppress(LearnerError):
            self._asked.append(versions.ask_staged_id(root, file))
            self._asked.append(versions.ask_refs(root))

    def note_in(self, exercise: Exercise) -> None:
        with suppress(LearnerError):
            if len(self._asked) == 2:
                exercise.tips = versions.tips(exercise.root, self._asked.pop())
                exercise.staged = self._asked.pop().line()

    def close(self) -> None:
        while self._asked:
            self._asked.pop().abandon()


def committable(root: str) -> set[str]:
    """The files of a repository that are tracked, or new and not ignored."""
    return _ask(root, lambda backend: {*backend.staged_files(), *backend.suspects()}) or set()


def marked_since_cut(exercise: Exercise, root: str) -> list[str]:
    """The committable files with a marker, but for those that are as they were before the cut."""

    def changed(backend: Backend) -> set[str]:
        commit = backend.resolve(exercise.tips[0]) if exercise.tips else None
        before = backend.files(commit) if commit else {}
        staged = {name for name, blob in backend.staged_files().items() if before.get(name) != blob}
        return {*staged, *backend.suspects()}

    return _with_marker(root, _ask(root, changed))


def uncommitted_with_marker(root: str) -> list[str]:
    return _with_marker(root, _ask(root, lambda backend: set(backend.suspects())))


def _with_marker(root: str, names: set[str] | None) -> list[str]:
    repository = repositories.find(root)
    if not names or repository is None:
        return []
    tree = Worktree(repository)
    return [name for name in names if marker.in_file(tree, name)]


def earlier_versions(exercise: Exercise) -> list[bytes] | None:
    """The file as git held it before the cut, on any branch. None if git cannot say."""

    def read(backend: Backend) -> list[bytes]:
        tips = exercise.tips
        if tips is None:
            tips = versions.tips_before(exercise.root, os.stat(f"{exercise.folder}/cut").st_mtime)
        bases = versions.bases_of_head(exercise.root, tips) if tips else []
        commits = filter(None, map(backend.resolve, [*tips, *bases]))
        blobs = {exercise.staged, *(backend.blob_id(commit, exercise.file) for commit in commits)}
        return [b"".join(backend.chunks(blob)) for blob in blobs if blob]

    return _ask(exercise.root, read)


def holes_set_aside(exercise: Exercise) -> list[str] | None:
    """The other branches and the stashes that hold its holes. None if git cannot say."""

    def look(backend: Backend) -> list[str]:
        head, found = backend.resolve("HEAD"), []
        for commit, name in versions.set_aside(exercise.root) if head else ():
            if name in found or commit in (exercise.tips or ()):
                continue
            tagged = versions.files_differing_in(exercise.root, commit, exercise.tag)
            for file in {exercise.file, *exercise.strays, *tagged}:
                blob = backend.blob_id(commit, file)
                inherited = head and blob == backend.blob_id(head, file)
                if blob and not inherited and exercise.has_hole_in(b"".join(backend.chunks(blob))):
                    found.append(name)
                    break
        return found

    return _ask(exercise.root, look)


def committed(exercise: Exercise) -> bytes | None:
    """The file as HEAD has it."""

    def read(backend: Backend) -> bytes | None:
        head = backend.resolve("HEAD")
        blob = head and backend.blob_id(head, exercise.file)
        return b"".join(backend.chunks(blob)) if blob else None

    return _ask(exercise.root, read)


def staged(exercise: Exercise) -> bytes | None:
    def read(backend: Backend) -> bytes | None:
        blob = backend.staged_files().get(exercise.file)
        return b"".join(backend.chunks(blob)) if blob else None

    return _ask(exercise.root, read)


def holds_original(exercise: Exercise) -> bool:
    """Whether the history of a branch or a tag has it. False when in doubt."""

    def look(_: Backend) -> bool:
        root, file = exercise.root, exercise.file
        return versions.is_committed(root, file, exercise.original, timeout=_HISTORY_SECONDS)

    return bool(_ask(exercise.root, look))


def staged_warning(exercise: Exercise) -> str:
    """What to tell someone whose index kept the holes that their file has lost; else nothing."""
    if exercise.copy or not exercise.has_hole_in(staged(exercise) or b""):
        return ""
    return f"The staged copy still has holes: run `{add_command(exercise.path)}`."


def _ask(root: str, question: Callable[[Backend], Answer]) -> Answer | None:
    try:
        repository = repositories.find(root)
        return consult(repository, question) if repository and repository.root == root else None
    except (LearnerError, OSError):
        return None
