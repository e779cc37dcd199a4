"""What a person does with an open exercise: take a hint, check it, keep it, call it done."""

from __future__ import annotations

from typing import NamedTuple

from learner import clock
from learner.cuts import store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise, marks_in
from learner.errors import LearnerError
from learner.fill import hints, recording, whereabouts
from learner.fill.evidence import Evidence
from learner.fill.recording import Grade


class OpenHole(NamedTuple):
    number: int
    line: int
    text: str


def open_holes(exercise: Exercise, data: bytes) -> list[OpenHole]:
    """The holes that still have a marker or a placeholder, numbered from 1."""
    marks = exercise.own(marks_in(data))
    found = [
        OpenHole(number, mark.line, mark.text.strip())
        for number, hole in enumerate(exercise.holes, 1)
        if (mark := next((mark for mark in marks if hole.is_on(mark.text)), None))
    ]
    # A marker whose words were changed no longer says which hole it was.
    return found or [OpenHole(1, mark.line, mark.text.strip()) for mark in marks[:1]]


def marker_lines(exercise: Exercise, data: bytes) -> list[int]:
    """The lines of the markers, when they are all that is left of the holes; else none."""
    marks = exercise.own(marks_in(data))
    # With no placeholder to go by, a hole may be as empty as it was cut.
    may_be_empty = any(not hole.placeholder for hole in exercise.holes)
    unfilled = may_be_empty or any(MARKER not in mark.text for mark in marks)
    return [] if unfilled else [mark.line for mark in marks]


def attempt_to_check(exercise: Exercise) -> bytes:
    """Its file, unless that is provably not the one in which the holes were worked on."""
    data = whereabouts.attempt_of(exercise)
    if exercise.copy or exercise.has_hole_in(data):
        return data
    whereabouts.refuse_if_anothers(exercise, exercise.path, data)
    evidence = Evidence(exercise, data)
    if evidence.set_aside and evidence.has_earlier_answers:
        raise LearnerError(
            f"{exercise.file} has the code from before the cut, and the holes are in "
            f"{evidence.set_aside}.\nBring them back and fill them, or end the exercise with "
            f"`learner fill done {exercise.id}`."
        )
    return data


def keep(exercise: Exercise, file: str | None = None) -> None:
    """Note activity. An exercise whose owner is gone passes to whoever is working on it."""
    if not exercise.is_open:
        raise LearnerError(
            f"Exercise {exercise.id} has ended.\nCut another with `learner fill cut FILE`."
        )
    if file:
        whereabouts.point_at(exercise, file)
    if exercise.owner_is_gone():
        exercise.take_over()
    exercise.active_at, exercise.announced = clock.now(), ""
    exercise.save()


def hint(exercise: Exercise, number: int | None) -> tuple[int, list[str]]:
    """A hole's number and its hints so far, one more than last time. The first open by default."""
    if number is None:
        still_open = open_holes(exercise, whereabouts.attempt_of(exercise))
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
    given = hints.hints_for(hole, exercise.original, hints.purpose_of(exercise, hole))
    return number, given[: hole.hints_given]


def accept(exercise: Exercise, outcome: str, grade: Grade) -> str | None:
    """End an exercise with the person's own code in place. Returns the verdict, if recorded."""
    keep(exercise)
    whereabouts.follow(exercise)
    data = exercise.current()
    if data is not None and not exercise.copy and (left := open_holes(exercise, data)):
        raise LearnerError(
            f"{exercise.file} still has a hole at line {left[0].line}.\n"
            f"Fill it and remove its marker, or run `{exercise.restore_command}`."
        )
    if data is not None:
        exercise.save_attempt(data)
    right = outcome == "passed" or (data is not None and _is_typed_back(exercise, data))
    store.finish(exercise, outcome, clock.now())
    return recording.answer(exercise, grade, "ok" if right else "skip", kept=data)


def _is_typed_back(exercise: Exercise, data: bytes) -> bool:
    try:
        return Evidence(exercise, data).grade() == "ok"
    except LearnerError:
        # This is also the way to end an exercise whose snapshot is damaged.
        return False
