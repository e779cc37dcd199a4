"""Every hole in a repository: the markers that git shows, and those that snapshots know of."""

from __future__ import annotations

import os

from learner import clock, paths
from learner.cuts import marker, store
from learner.errors import LearnerError
from learner.git import repository as repositories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learner.cuts.snapshot import Exercise
    from learner.git.backend import Backend
    from learner.git.repository import Repository

    # Repo-relative paths, each with its exercise if Learner cut it.
    OpenHoles = dict[str, Exercise | None]


class Hole:
    """An absolute path with the holes of an exercise, or with markers that are proven nobody's."""

    __slots__ = ("exercise", "is_live", "owners", "path")

    def __init__(
        self, path: str, exercise: Exercise | None, owners: list[Exercise], *, is_live: bool = False
    ) -> None:
        self.path = path
        self.exercise = exercise
        # All the exercises that have holes in this file.
        self.owners = owners
        self.is_live = is_live


def attributed(
    root: str, exercises: list[Exercise], marked: list[str], also: Iterable[str] = ()
) -> list[Hole]:
    """The holes below `root`, given the absolute paths in which git shows a new marker.

    An exercise's holes count whatever git thinks of their file, and it accounts for no others.
    """
    if not exercises:
        return [Hole(path, None, []) for path in marked]
    from learner.cuts import identity

    holders, now = identity.holders(root, exercises, [*marked, *also]), clock.now()
    holes = [Hole(path, None, []) for path in marked if path not in holders]
    for path, owners in holders.items():
        for exercise in owners:
            places = [exercise.path, *(p for p, others in holders.items() if exercise in others)]
            holes.append(Hole(path, exercise, owners, is_live=exercise.is_live(now, places)))
        if _has_other_marker(path, owners, exercises, is_new=path in marked):
            holes.append(Hole(path, None, owners))
    return sorted(holes, key=lambda hole: hole.path)


def out_of_sight(
    repository: Repository, holes: list[Hole], exercises: list[Exercise]
) -> list[Exercise]:
    """The open exercises that may be this repository's, with no hole under their file's name."""

    def may_be_ours(exercise: Exercise) -> bool:
        if paths.is_within(exercise.root, repository.root) or not os.path.isdir(exercise.root):
            return True
        checkout = repositories.find(exercise.root)
        return checkout is not None and checkout.common_dir == repository.common_dir

    seen = [h.exercise for h in holes if h.exercise and h.path.endswith(f"/{h.exercise.file}")]
    return [e for e in exercises if e.is_open and e not in seen and may_be_ours(e)]


def look_for(lost: list[Exercise], root: str) -> list[str]:
    """Search the tree for these exercises' holes, and note in each snapshot where they are."""
    from learner.cuts import identity

    found = []
    for exercise in lost:
        is_below = paths.is_within(exercise.root, root) and os.path.isdir(exercise.root)
        within = exercise.root if is_below else root
        if here := identity.search(exercise, within):
            found += here
            try:
                with store.lock(wait=1):
                    identity.follow(store.find(exercise.id) or exercise, within, here)
            except LearnerError:
                # They are reported all the same.
                continue
    return found


def everywhere_in(repository: Repository) -> list[Hole]:
    from learner.guardrail import leftovers

    marked = list(map(repository.absolute, leftovers.in_worktree(repository)))
    exercises = store.in_real_files()
    holes = attributed(repository.root, exercises, marked)
    found = look_for(out_of_sight(repository, holes, exercises), repository.root)
    return attributed(repository.root, exercises, marked, found) if found else holes


def in_worktree(repository: Repository) -> OpenHoles:
    """The holes that are not committed, and those in the files that snapshots name."""
    from learner.guardrail import leftovers

    marked = list(map(repository.absolute, leftovers.in_worktree(repository)))
    return by_file(repository, attributed(repository.root, store.in_real_files(), marked))


def by_file(repository: Repository, holes: list[Hole]) -> OpenHoles:
    return {_relative(repository, hole.path): hole.exercise for hole in reversed(holes)}


def in_index(repository: Repository) -> OpenHoles:
    """The holes that the next commit would add."""
    from learner.git.backend import consult
    from learner.guardrail import leftovers

    exercises = store.in_real_files()
    cut = {_relative(repository, e.path) for e in store.open_in(repository.root)}

    def staged_holes(backend: Backend) -> OpenHoles:
        changes = backend.staged_changes()
        found: OpenHoles = dict.fromkeys(leftovers.among_staged(repository, backend, changes))
        for path in {*found, *cut} & changes.keys() if exercises else ():
            from learner.cuts import identity

            data = b"".join(backend.chunks(changes[path]))
            if owners := identity.owners(repository.absolute(path), data, exercises):
                found[path] = owners[-1]
        return found

    return consult(repository, staged_holes)


def _has_other_marker(
    path: str, owners: list[Exercise], exercises: list[Exercise], *, is_new: bool
) -> bool:
    """Unless git says that the file's markers are new, those from before the cut are content."""
    from learner import files, textfile
    from learner.cuts.snapshot import content_of, lines_of, marks_in

    data = content_of(path) or b""
    marks = marks_in(data)
    # Placeholders are alike in every exercise, so the words of a marker with no id weigh more.
    others = {hole.marker for exercise in exercises for hole in exercise.holes}
    others -= {hole.marker for exercise in owners for hole in exercise.holes}
    excused = {
        mark.line
        for exercise in owners
        for mark in exercise.own(marks)
        if mark.tag or not mark.text.rstrip().endswith(tuple(others))
    }
    for exercise in () if is_new else owners:
        before = marks_in(files.read(f"{exercise.folder}/original") or b"")
        texts = {mark.text.strip() for mark in before}
        excused |= {mark.line for mark in marks if mark.text.strip() in texts}
    lines = enumerate(lines_of(textfile.decode(data)), 1)
    return marker.in_bytes(textfile.encode("".join(x for n, x in lines if n not in excused)), path)


def _relative(repository: Repository, path: str) -> str:
    return path[len(repository.root) :].lstrip("/")
