"""Every hole in a repository: the markers that git shows, and those that snapshots know of."""

from __future__ import annotations

from learner.cuts import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.cuts.snapshot import Exercise
    from learner.git.backend import Backend
    from learner.git.repository import Repository

    # Repo-relative paths, each with its exercise if Learner cut it.
    OpenHoles = dict[str, Exercise | None]


def of_exercises(repository: Repository) -> OpenHoles:
    """The open exercises with a hole still in their file, whatever git thinks of that file."""
    return {
        _relative(repository, path): exercise
        for exercise in store.open_in(repository.root)
        for path in exercise.files_with_holes()
    }


def follow_renames(repository: Repository) -> None:
    """Point each exercise whose file is gone at that file's new name, if it has one."""
    from learner.cuts import renamed_files

    with store.lock(wait=1):
        renamed_files.follow_all(repository.root)


def in_worktree(repository: Repository) -> OpenHoles:
    from learner.guardrail import leftovers

    if any(exercise.may_have_moved() for exercise in store.open_in(repository.root)):
        follow_renames(repository)
    return dict.fromkeys(leftovers.in_worktree(repository)) | of_exercises(repository)


def in_index(repository: Repository) -> OpenHoles:
    """The holes that the next commit would add."""
    from learner.git.backend import consult
    from learner.guardrail import leftovers

    exercises = {_relative(repository, e.path): e for e in store.open_in(repository.root)}

    def staged_holes(backend: Backend) -> OpenHoles:
        changes = backend.staged_changes()
        found: OpenHoles = dict.fromkeys(leftovers.among_staged(repository, backend, changes))
        return found | {
            path: exercise
            for path, exercise in exercises.items()
            if path in changes and exercise.has_hole_in(b"".join(backend.chunks(changes[path])))
        }

    return consult(repository, staged_holes)


def _relative(repository: Repository, path: str) -> str:
    return path[len(repository.root) :].lstrip("/")
