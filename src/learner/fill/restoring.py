"""Putting an exercise's original code back. The store is locked meanwhile.

This is the only code that writes to a person's file after the cut. Each step can be run again, so
a restore that was killed is finished by the next.
"""

from __future__ import annotations

import os
import stat

from learner import clock, files, textfile
from learner.cuts import identity, store
from learner.cuts.snapshot import Exercise, content_of
from learner.errors import LearnerError, explain
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.fill.recording import Grade

_MOST_NAMED = 5


class Restored:
    """`attempt` is where the file was saved as it stood; None if it was gone."""

    def __init__(self, exercise: Exercise, path: str, attempt: str | None) -> None:
        self.exercise = exercise
        self.path = path
        self.attempt = attempt
        # No edit from outside the holes had to be kept.
        self.exact = True
        # `skip` if nothing was tried, `ok` if the answers were the original, else `revisit`.
        self.grade = "skip"
        self.verdict: str | None = None
        # Lines that the original code may need, and that were removed while it was out.
        self.missing: list[str] = []

    def as_object(self) -> dict[str, object]:
        own = self.path == self.exercise.path
        return {
            "id": self.exercise.id,
            "file": self.exercise.file if own else os.path.relpath(self.path, self.exercise.root),
            "attempt": self.attempt,
            "exact": self.exact,
            "verdict": self.verdict,
            "missing": self.missing,
        }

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

    def warnings(self) -> list[str]:
        if not self.missing:
            return holes_left(self.exercise)
        lines = "".join(f"\n    {line}" for line in self.missing)
        removed = (
            f"The original code may need these lines, which were removed since the cut:{lines}"
        )
        return [removed, *holes_left(self.exercise)]


def holes_left(exercise: Exercise) -> list[str]:
    """What to tell someone who is done with a file, while the index or another file has holes."""
    from learner.cuts import in_git

    if exercise.copy:
        return []
    places = (f"{exercise.root}/{name}" for name in (exercise.file, *exercise.strays))
    left = [path for path in places if identity.holds(path, exercise)]
    warnings = [] if exercise.path in left else [in_git.staged_warning(exercise)]
    if left:
        names = listed([os.path.relpath(path, exercise.root) for path in left], _MOST_NAMED)
        warnings.append(f"The same holes are still in {names}: run `{exercise.restore_command}`.")
    return list(filter(None, warnings))


def restore_asked(
    name: str | None, grade: Grade, *, everything: bool, file: str | None, **how: bool
) -> tuple[list[Restored], list[str]]:
    """Restore one exercise or all here, with the failures. One failure does not stop the rest."""
    from learner.fill import ending, recording, selection

    done, failures = [], []
    with store.lock():
        for exercise in selection.all_here() if everything else [selection.one(name)]:
            # An exercise that has ended has its verdict, and that stands.
            was_open = exercise.is_open
            try:
                if everything and was_open and ending.close_if_filled(exercise, if_committed=True):
                    continue
                by_file = name and name.strip().lower() != exercise.id and not exercise.copy
                restored = restore(exercise, file=file or (name if by_file else None), **how)
            except LearnerError as error:
                failures.append(str(error))
                continue
            if was_open and not exercise.is_open:
                restored.verdict = recording.answer(exercise, grade, restored.grade)
            done.append(restored)
    return done, failures + list(store.unreadable().values() if everything else ())


def restore_if_untouched(exercise: Exercise) -> bool:
    """The one restore that nobody asks for: its file is byte for byte what was cut."""
    is_linked = not exercise.copy and os.path.realpath(exercise.path) != exercise.path
    if is_linked or not exercise.is_untouched():
        return False
    _replace(exercise, exercise.path, exercise.cut, exercise.original)
    store.finish(exercise, "restored", clock.now())
    return True


def restore(
    exercise: Exercise, *, file: str | None = None, force: bool = False, recreate: bool = False
) -> Restored:
    """Restore the `file` that is named, else one with the holes, else its own if it was filled."""
    from learner.fill import whereabouts

    holders = whereabouts.follow(exercise)
    path = whereabouts.named_by_person(exercise, file)[1] if file else [*holders, exercise.path][0]
    current = content_of(path)
    if current is None and not (recreate or exercise.copy):
        raise whereabouts.gone(exercise)
    if path not in holders and not exercise.copy:
        whereabouts.refuse_if_anothers(exercise, path, current or b"")
    if force and not file and path != exercise.path and not exercise.resembles(current):
        raise LearnerError(
            f"{path} has a marker of exercise {exercise.id}, but is nothing like {exercise.file}.\n"
            f"To replace all of it, run `{whereabouts.command_for(exercise, path)} --force`."
        )
    restored = Restored(exercise, path, None)
    data = exercise.original
    if current is not None and current != exercise.cut:
        is_proven = path in holders
        data = _merged(restored, current, is_proven=is_proven, is_named=bool(file), force=force)
    if path != exercise.path and _is_its_file_now(exercise, path, holders, is_named=bool(file)):
        whereabouts.point_at(exercise, path)
    attempt = _replace(exercise, path, current, data)
    if path == exercise.path:
        store.finish(exercise, "restored", clock.now())
    restored.attempt = attempt and f"{exercise.folder}/{attempt}"
    restored.exact = data == exercise.original
    return restored


def _is_its_file_now(exercise: Exercise, path: str, holders: list[str], *, is_named: bool) -> bool:
    """Otherwise it is a copy of the holes, and restoring it leaves the exercise as it is."""
    in_another_checkout = os.path.isdir(exercise.root) and not path.startswith(f"{exercise.root}/")
    if exercise.path in holders or in_another_checkout:
        return False
    return is_named or exercise.resembles(content_of(path))


def _merged(
    restored: Restored, current: bytes, *, is_proven: bool, is_named: bool, force: bool
) -> bytes:
    from learner.fill import whereabouts
    from learner.fill.evidence import Evidence
    from learner.fill.merge import Merge

    exercise, name = restored.exercise, os.path.relpath(restored.path)
    evidence = None if is_proven else Evidence(exercise, current)
    merge = evidence.merge if evidence else Merge.of(exercise, current)
    restored.grade = (evidence or merge).grade()
    if force or exercise.copy:
        return exercise.original
    data = merge.restored()
    command = whereabouts.command_for(exercise, restored.path)
    if evidence and not is_named and evidence.doubt and not evidence.has_the_original():
        refusal = (
            f"{name} has none of this exercise's holes, and {evidence.doubt}. Nothing was changed.",
            *whereabouts.suggestions(exercise),
            f"To put the code that was cut into this version, run `{command}`.",
            f"To take the whole original, run `{command} --force`; this one is saved first.",
            f"To leave it as it is, run `learner fill done {exercise.id}`.",
        )
        raise LearnerError("\n".join(refusal))
    if data is not None and not (problem := _problem_with(exercise, data, current)):
        restored.missing = merge.lines_now_missing()
        return data
    if data is None:
        lines = ", ".join(str(zone.cut.start + 1) for zone in merge.unclear())
        problem = f"they run into the hole that was cut at line {lines}"
    raise LearnerError(
        f"{name} has edits besides the answers, and {problem}. Nothing was changed.\n"
        f"To take the whole original, run `{command if is_named else exercise.restore_command} "
        "--force`; your version is saved first.\n"
        f"To keep yours, fill its holes and run `learner fill done {exercise.id}`.\n"
        f"To compare them, run `learner fill diff {exercise.id}`."
    )


def _problem_with(exercise: Exercise, merged: bytes, current: bytes) -> str:
    from learner import textfile

    if merged == exercise.original:
        return ""
    texts = [textfile.decode(data) for data in (exercise.original, current)]
    # Bytes that are not UTF-8 are carried through as they are, so they must not meet any that are.
    if len({textfile.storable(text) == text for text in texts if not text.isascii()}) > 1:
        return "it was saved in another encoding"
    if exercise.has_hole_in(merged):
        return "a marker or a placeholder now stands outside the holes too"
    if _breaks_syntax(exercise.file, merged, exercise.original, current):
        return "the original code does not parse among them"
    return ""


def _breaks_syntax(file: str, merged: bytes, *sides: bytes) -> bool:
    from learner.syntax import languages, parsing

    language = languages.language_of(file, merged)
    if language is None:
        return False
    try:
        errors = [
            parsing.error_count(parsing.parse(language, textfile.as_utf8(data)))
            for data in (merged, *sides)
        ]
    except parsing.UnparsableError:
        return False
    return errors[0] > max(errors[1:])


def _replace(exercise: Exercise, path: str, current: bytes | None, data: bytes) -> str | None:
    """Save `current`, write `data` over it, and return the saved version's name."""
    attempt = None if current is None else exercise.save_attempt(current)
    if exercise.copy:
        return attempt
    if content_of(path) != current:
        raise LearnerError(f"{path} changed while it was being restored.\nTry again.")
    try:
        if data != current and current is not None and os.stat(path).st_nlink > 1:
            # A new file would leave the holes under the other names.
            with open(path, "wb") as linked:
                linked.write(data)
        elif data != current:
            files.write(path, data)
        if path == exercise.path and stat.S_IMODE(os.stat(path).st_mode) != exercise.mode:
            os.chmod(path, exercise.mode)
    except OSError as error:
        raise explain(error, "write", path) from error
    _sweep(os.path.dirname(path), (exercise.cut, data))
    return attempt


def _sweep(folder: str, versions: tuple[bytes, ...]) -> None:
    """Remove what a killed cut or restore was writing beside the file."""
    for name in files.names_in(folder):
        if name.startswith(".learner-") and name.endswith(".tmp"):
            written = files.read(f"{folder}/{name}") or b""
            if any(version.startswith(written) for version in versions):
                files.remove(f"{folder}/{name}")
