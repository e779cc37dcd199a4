"""Putting an exercise's original code back. The store is locked meanwhile."""

from __future__ import annotations

import os
import stat

from learner import clock, files
from learner.cuts import store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError, explain
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.fill.recording import Grade

_MOST_NAMED = 5


class Restored:
    """`attempt` is where the file was saved as it stood; None if it was gone."""

    def __init__(self, exercise: Exercise, attempt: str | None, *, exact: bool, grade: str) -> None:
        self.exercise = exercise
        self.attempt = attempt
        # No edit from outside the holes had to be kept.
        self.exact = exact
        # `skip` if nothing was tried, `ok` if the answers were the original, else `revisit`.
        self.grade = grade
        self.verdict: str | None = None

    def as_object(self) -> dict[str, object]:
        facts = {"attempt": self.attempt, "exact": self.exact, "verdict": self.verdict}
        return {"id": self.exercise.id, "file": self.exercise.file, **facts}

    def summary(self, file: str) -> str:
        if self.exercise.copy:
            text = f"Closed the scratch copy. {file} was never changed."
        elif self.exact:
            text = f"Restored {file}, exactly as it was."
        else:
            text = f"Restored the holes in {file}, and kept your edits outside them."
        if self.attempt is None or (self.exact and self.grade == "skip"):
            return text
        return f"{text}\nYour version is saved as {self.attempt}"


def holes_left(exercise: Exercise) -> list[str]:
    """What to tell someone whose exercise has ended with holes still in the index or a stray."""
    from learner.cuts import in_git

    warnings = [in_git.staged_warning(exercise)]
    if exercise.strays:
        names = listed(exercise.strays, _MOST_NAMED)
        warnings.append(f"The same holes are still in {names}: run `{exercise.restore_command}`.")
    return list(filter(None, warnings))


def restore_asked(
    name: str | None, grade: Grade, *, everything: bool, force: bool, recreate: bool
) -> tuple[list[Restored], list[str]]:
    """Restore one exercise or all here, with the failures. One failure does not stop the rest."""
    from learner.fill import selection

    done, failures = [], []
    with store.lock():
        for exercise in selection.all_here() if everything else [selection.one(name)]:
            try:
                done.append(_restore_and_record(exercise, grade, force=force, recreate=recreate))
            except LearnerError as error:
                failures.append(str(error))
    return done, failures + list(store.unreadable().values() if everything else ())


def _restore_and_record(
    exercise: Exercise, grade: Grade, *, force: bool, recreate: bool
) -> Restored:
    from learner.cuts import in_git
    from learner.fill import recording

    # An exercise that has ended has its verdict, and that stands.
    recorded = store.is_finished(exercise)
    gave_up = not recorded and _follow(exercise) and in_git.put_it_back(exercise)
    restored = restore(exercise, force=force, recreate=recreate)
    if not recorded:
        restored.verdict = recording.answer(exercise, grade, "skip" if gave_up else restored.grade)
    return restored


def restore(exercise: Exercise, *, force: bool = False, recreate: bool = False) -> Restored:
    """Each step can be run again, so a restore that was killed is finished by the next."""
    choose_file(exercise, recreate=recreate)
    return restore_chosen(exercise, force=force)


def choose_file(exercise: Exercise, *, recreate: bool = False) -> None:
    """Point the exercise at the file that a restore replaces, which may be one of its strays."""
    if not _follow(exercise) and not (recreate or exercise.copy):
        raise LearnerError(
            f"{exercise.path} is gone, and no file looks like it under another name.\n"
            f"To bring it back, run `{exercise.restore_command} --recreate`.\n"
            f"To leave it deleted, run `learner fill done {exercise.id}`."
        )
    if exercise.strays:
        from learner.fill.merge import Merge

        # Its own file comes first only if it has answers that a restore would replace.
        current = exercise.current() or b""
        if Merge.of(exercise, current).restored() in (None, current):
            exercise.move_to(exercise.root, exercise.strays[0])


def restore_chosen(exercise: Exercise, *, force: bool = False) -> Restored:
    original, cut = exercise.original, exercise.cut
    _refuse_if_cut_again(exercise)
    current = exercise.current()
    attempt = None if current is None else exercise.save_attempt(current)
    data, grade = original, "skip"
    if current is not None and current != cut:
        data, grade = _merged(exercise, current, force=force or exercise.copy)
    if not exercise.copy:
        _put_back(exercise, data, current)
        _sweep(exercise, (cut, data))
    store.finish(exercise, "restored", clock.now())
    saved = attempt and f"{exercise.folder}/{attempt}"
    return Restored(exercise, saved, exact=data == original, grade=grade)


def _follow(exercise: Exercise) -> bool:
    # A session's end restores untouched files, and should not load the search for moved ones.
    in_place = os.path.realpath(exercise.path) == exercise.path and not exercise.may_have_moved()
    if in_place and not exercise.strays:
        return True
    from learner.cuts import renamed_files

    return renamed_files.follow(exercise)


def _refuse_if_cut_again(exercise: Exercise) -> None:
    for other in store.open_exercises():
        if other.path == exercise.path and other.cut_at > exercise.cut_at:
            raise LearnerError(
                f"{exercise.file} was cut again since, as exercise {other.id}.\n"
                f"Run `{other.restore_command}` first."
            )


def _merged(exercise: Exercise, current: bytes, *, force: bool) -> tuple[bytes, str]:
    from learner.fill.merge import Merge

    original, merge = exercise.original, Merge.of(exercise, current)
    grade = merge.grade()
    if force:
        return original, grade
    data = merge.restored()
    if data is None:
        lines = ", ".join(str(zone.cut.start + 1) for zone in merge.unclear())
        problem = f"they run into the hole that was cut at line {lines}"
    elif data == original:
        return data, grade
    elif exercise.has_hole_in(data):
        problem = "a marker or a placeholder now stands outside the holes too"
    elif _breaks_syntax(exercise.file, data, original, current):
        problem = "the original code does not parse among them"
    else:
        return data, grade
    raise LearnerError(
        f"{exercise.file} has edits besides the answers, and {problem}. Nothing was changed.\n"
        f"To take the whole original, run `{exercise.restore_command} --force`; "
        "your version is saved first.\n"
        f"To keep yours, fill its holes and run `learner fill done {exercise.id}`.\n"
        f"To compare them, run `learner fill diff {exercise.id}`."
    )


def _breaks_syntax(file: str, merged: bytes, *sides: bytes) -> bool:
    from learner.syntax import languages, parsing

    language = languages.language_of(file, merged)
    if language is None:
        return False
    try:
        errors = [
            parsing.error_count(parsing.parse(language, parsing.as_utf8(data)))
            for data in (merged, *sides)
        ]
    except parsing.UnparsableError:
        return False
    return errors[0] > max(errors[1:])


def _put_back(exercise: Exercise, data: bytes, current: bytes | None) -> None:
    if exercise.current() != current:
        raise LearnerError(f"{exercise.file} changed while it was being restored.\nTry again.")
    if data != current:
        files.write(exercise.path, data)
    try:
        if stat.S_IMODE(os.stat(exercise.path).st_mode) != exercise.mode:
            os.chmod(exercise.path, exercise.mode)
    except OSError as error:
        raise explain(error, "set the mode of", exercise.path) from error


def _sweep(exercise: Exercise, versions: tuple[bytes, ...]) -> None:
    """Remove what a killed cut or restore was writing beside the file."""
    folder = os.path.dirname(exercise.path)
    for name in files.names_in(folder):
        if name.startswith(".learner-") and name.endswith(".tmp"):
            written = files.read(f"{folder}/{name}") or b""
            if any(version.startswith(written) for version in versions):
                files.remove(f"{folder}/{name}")
