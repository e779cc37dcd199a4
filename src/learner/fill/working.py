"""What a person does with an open exercise: take a hint, check it, keep it, call it done."""

from __future__ import annotations

from typing import NamedTuple

from learner import clock, files, textfile
from learner.cuts import in_git, renamed_files, store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise, lines_of
from learner.errors import LearnerError
from learner.fill import hints, recording
from learner.fill.recording import Grade


class OpenHole(NamedTuple):
    number: int
    line: int
    text: str


def open_holes(exercise: Exercise, data: bytes) -> list[OpenHole]:
    """The holes that still have a marker or a placeholder, numbered from 1."""
    lines = lines_of(textfile.decode(data))
    found = [
        OpenHole(number, line, lines[line - 1].strip())
        for number, hole in enumerate(exercise.holes, 1)
        if (line := hole.line_in(lines))
    ]
    if found or not exercise.has_hole_in(data):
        return found
    # A marker whose words were changed no longer says which hole it was.
    before = set(lines_of(textfile.decode(exercise.original)))
    marked = [(n, text) for n, text in enumerate(lines, 1) if MARKER in text]
    line, text = next((pair for pair in marked if pair[1] not in before), marked[-1])
    return [OpenHole(1, line, text.strip())]


def marker_lines(exercise: Exercise, data: bytes) -> list[int]:
    """The lines of the markers, when they are all that is left of the holes; else none."""
    lines = lines_of(textfile.decode(data))
    before = set(lines_of(textfile.decode(exercise.original)))
    marked = [n for n, text in enumerate(lines, 1) if MARKER in text and text not in before]
    rest = [text for text in lines if MARKER not in text]
    # With no placeholder to go by, a hole may be as empty as it was cut.
    unfilled = any(not hole.placeholder or hole.line_in(rest) for hole in exercise.holes)
    return [] if unfilled else marked


def attempt_of(exercise: Exercise) -> bytes:
    """The exercise's file as it is now, under whatever name."""
    data = exercise.current() if renamed_files.follow(exercise) else None
    if data is None:
        raise LearnerError(
            f"{exercise.path} is gone.\n"
            f"To bring it back, run `{exercise.restore_command} --recreate`."
        )
    return data


def keep(exercise: Exercise) -> None:
    """Note activity. An exercise whose owner is gone passes to whoever is working on it."""
    if store.is_finished(exercise):
        raise LearnerError(
            f"Exercise {exercise.id} has ended.\nCut another with `learner fill cut FILE`."
        )
    if exercise.owner_is_gone():
        exercise.take_over()
    exercise.active_at = clock.now()
    exercise.save()


def hint(exercise: Exercise, number: int | None) -> tuple[int, list[str]]:
    """A hole's number and its hints so far, one more than last time. The first open by default."""
    if number is None:
        still_open = open_holes(exercise, attempt_of(exercise))
        numbers = [hole.number for hole in still_open] or range(1, len(exercise.holes) + 1)
        with_more = (n for n in numbers if exercise.holes[n - 1].hints_given < hints.STAGES)
        number = next(with_more, numbers[0])
    if number > len(exercise.holes):
        raise LearnerError(
            f"Exercise {exercise.id} has no hole {number}.\n"
            f"Give a number from 1 to {len(exercise.holes)}."
        )
    hole = exercise.holes[number - 1]
    hole.hints_given = min(hole.hints_given + 1, hints.STAGES)
    keep(exercise)
    return number, hints.hints_for(hole, exercise.original)[: hole.hints_given]


def is_same(one: bytes | None, other: bytes) -> bool:
    """Whether two versions of a file differ in blanks at most, as after a formatter."""
    return one is not None and "".join(textfile.decode(one).split()) == "".join(
        textfile.decode(other).split()
    )


def accept(exercise: Exercise, outcome: str, grade: Grade) -> str | None:
    """End an exercise with the person's own code in place. Returns the verdict, if recorded."""
    keep(exercise)
    data = exercise.current() if renamed_files.follow(exercise) else None
    if data is not None and not exercise.copy and (left := open_holes(exercise, data)):
        raise LearnerError(
            f"{exercise.file} still has a hole at line {left[0].line}.\n"
            f"Fill it and remove its marker, or run `{exercise.restore_command}`."
        )
    if data is not None:
        exercise.save_attempt(data)
    right = outcome == "passed" or (
        data is not None and is_same(files.read(f"{exercise.folder}/original"), data)
    )
    right = right and not in_git.put_it_back(exercise)
    store.finish(exercise, outcome, clock.now())
    return recording.answer(exercise, grade, "ok" if right else "skip", kept=data)
