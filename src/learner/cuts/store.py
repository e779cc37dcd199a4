"""Where snapshots are kept. Hooks import this, and pay one listdir when none is open.

`open/ID/` holds an exercise until it ends, and `finished/SECONDS-ID/` for at least 30 days
more. A snapshot enters and leaves `open/` by one rename, so a kill never leaves half of one there.
"""

from __future__ import annotations

import os

from learner import files, paths
from learner.errors import LearnerError, explain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.cuts.snapshot import Exercise

KEEP_DAYS = 30


def open_in(root: str) -> list[Exercise]:
    """The open exercises cut into files at any depth below a folder, oldest first."""
    return [e for e in open_exercises() if not e.copy and paths.is_within(e.path, root)]


def is_open(path: str) -> bool:
    """Whether an absolute path is the file of an open exercise whose holes are not long gone."""
    own = (exercise for exercise in open_exercises() if exercise.path == os.path.realpath(path))
    return any(not exercise.announced or exercise.has_hole() for exercise in own)


def in_real_files() -> list[Exercise]:
    """All but scratch copies, the finished first. Their holes can come back, as from a stash."""
    return [e for e in (*finished_exercises(), *open_exercises()) if not e.copy]


def open_exercises() -> list[Exercise]:
    """All of them, scratch copies too, oldest first. `unreadable` has those passed over."""
    return _readable(_folders("open"))


def finished_exercises() -> list[Exercise]:
    return _readable(_folders("finished"))


def unreadable() -> dict[str, str]:
    """Each open snapshot that is damaged or in a newer format, with the message that says so."""
    from learner.cuts.snapshot import load

    problems = {}
    for folder in _folders("open"):
        try:
            load(folder)
        except LearnerError as error:
            problems[folder] = str(error)
    return problems


def find(exercise_id: str) -> Exercise | None:
    """An exercise by its id, open or finished."""
    from learner.cuts.snapshot import load

    for folder in (*_folders("open"), *_folders("finished")):
        if os.path.basename(folder).rpartition("-")[2] == exercise_id:
            return load(folder)
    return None


def state_of(exercise: Exercise, now: float) -> str:
    if not exercise.is_open:
        return exercise.outcome or "finished"
    return "live" if exercise.is_live(now) else "abandoned"


def lock(*, wait: float = files.LOCK_WAIT_SECONDS) -> files.Lock:
    """Hold this from reading an exercise until it is written."""
    return files.Lock(_place("lock"), wait=wait)


def add(exercise: Exercise, original: bytes, cut: bytes) -> None:
    """Open an exercise. When this returns, the way back would survive a power cut."""
    exercise.folder = _place("draft")
    files.remove(exercise.folder)
    files.write(f"{exercise.folder}/original", original, private=True)
    files.write(f"{exercise.folder}/cut", cut, private=True)
    if exercise.copy:
        files.write(exercise.path, cut, private=True)
    exercise.save()
    _move(exercise, f"{_place('open')}/{exercise.id}")


def finish(exercise: Exercise, outcome: str, now: float) -> None:
    exercise.outcome = outcome
    exercise.put_back = exercise.is_whole_in(exercise.current() or b"")
    exercise.save()
    keep_from(exercise, now)


def keep_from(exercise: Exercise, now: float) -> None:
    """Start the 30 days for which an ended exercise is kept."""
    _move(exercise, f"{_place('finished')}/{int(now)}-{exercise.id}")


def discard(exercise: Exercise) -> None:
    """Forget an exercise whose file was never changed."""
    _move(exercise, _place("draft"))
    files.remove(exercise.folder)


def overdue(now: float) -> list[Exercise]:
    """The ended exercises whose 30 days are over. Open ones never are."""
    since = {folder: os.path.basename(folder).partition("-")[0] for folder in _folders("finished")}
    limit = now - KEEP_DAYS * 86400
    return _readable(
        [f for f, seconds in since.items() if seconds.isdecimal() and int(seconds) < limit]
    )


def _place(name: str) -> str:
    return paths.data_file(f"exercises/{name}")


def _folders(state: str) -> list[str]:
    place = _place(state)
    return [f"{place}/{name}" for name in files.names_in(place)]


def _readable(folders: list[str]) -> list[Exercise]:
    if not folders:
        return []
    from learner.cuts.snapshot import load

    found = []
    for folder in folders:
        try:
            exercise = load(folder)
        except LearnerError:
            # One bad snapshot must not hide the others from the guardrail.
            continue
        if exercise:
            found.append(exercise)
    return sorted(found, key=lambda exercise: exercise.cut_at)


def _move(exercise: Exercise, folder: str) -> None:
    parent = os.path.dirname(folder)
    try:
        files.make_dirs(parent, private=True)
        if folder != exercise.folder:
            os.rename(exercise.folder, folder)
    except OSError as error:
        raise explain(error, "write", folder) from error
    files.sync_folder(parent)
    exercise.folder = folder
