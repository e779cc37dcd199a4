"""What git has done with an exercise's file. This only reads, and knows nothing without git."""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

from learner import process
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.backend import consult
from learner.git.repository import Repository
from learner.git.worktree import Worktree

if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.git.backend import Answer, Backend

_SECOND = 10**9


def add_command(path: str) -> str:
    relative = os.path.relpath(path)
    return f"git add {'-- ' if relative.startswith('-') else ''}{shlex.quote(relative)}"


def committable(exercise: Exercise) -> set[str]:
    """The files of its repository that are tracked, or new and not ignored."""
    asked = _ask(exercise, lambda backend: {*backend.staged_files(), *backend.suspects()})
    return asked[1] if asked else set()


def staged_warning(exercise: Exercise) -> str:
    """What to tell someone whose index kept the holes that their file has lost; else nothing."""
    staged = _staged(exercise)
    if staged is None or not exercise.has_hole_in(staged[2]):
        return ""
    return f"The staged copy still has holes: run `{add_command(exercise.path)}`."


def put_it_back(exercise: Exercise) -> bool:
    """Whether git, and not the person, wrote the file as it now stands. False when in doubt.

    An index entry that matches the file is no evidence: `git add`, and the `git status` of a
    prompt or an editor, make it match an answer that was typed.
    """
    staged = _staged(exercise)
    if staged is None:
        return False
    repository, blob_id, _ = staged
    if blob_id not in Worktree(repository).blob_ids(exercise.file, like=blob_id):
        return False
    # After a commit, what git hands back may be the person's own answer.
    if _written(f"{repository.git_dir}/COMMIT_EDITMSG") > _written(f"{exercise.folder}/cut"):
        return False
    written = _written(exercise.path)
    if 0 <= written - _written(f"{repository.common_dir}/logs/refs/stash") < _SECOND:
        return True
    # The index is born as git's lock and written last, so its times span the command that made it.
    index = f"{repository.git_dir}/index"
    return written <= _written(index) and 0 < _born(index) <= written


def _staged(exercise: Exercise) -> tuple[Repository, str, bytes] | None:
    """The file's repository, and the id and content of its staged copy."""

    def read(backend: Backend) -> tuple[str, bytes] | None:
        blob_id = backend.staged_files().get(exercise.file)
        return (blob_id, b"".join(backend.chunks(blob_id))) if blob_id else None

    repository, found = _ask(exercise, read) or (None, None)
    return (repository, *found) if repository and found else None


def _ask(
    exercise: Exercise, question: Callable[[Backend], Answer]
) -> tuple[Repository, Answer] | None:
    try:
        repository = None if exercise.copy else repositories.find(exercise.root)
        if repository is None or repository.root != exercise.root:
            return None
        return repository, consult(repository, question)
    except (LearnerError, OSError):
        return None


def _written(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _born(path: str) -> int:
    """When a file was created, in nanoseconds; 0 where the system does not say."""
    try:
        if seconds := getattr(os.stat(path), "st_birthtime", 0):
            return int(seconds * _SECOND)
        # Python has no call for it on Linux.
        printed = process.run(["stat", "-L", "-c", "%.9W", path], timeout=5).output
        return int(printed.replace(".", "").replace(",", ""))
    except (LearnerError, OSError, ValueError):
        return 0
