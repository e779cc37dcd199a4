"""Checking an attempt: which holes remain, and what the project's own tests say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from learner.config import layers
from learner.cuts import store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import control, selection, working
from learner.fill.control import Control
from learner.fill.recording import Grade
from learner.fill.working import OpenHole
from learner.git import repository
from learner.project import testrun
from learner.project.testrun import TestRun

_DOUBT = (
    "\nThey could not be run in a copy with the holes open, so it is not known whether they "
    "reach your code."
)


@dataclass
class Check:
    """`run` is None when no tests were given or found, and `control` unless they passed."""

    exercise: Exercise
    holes: list[OpenHole]
    run: TestRun | None
    timeout: float
    is_original: bool
    marker_lines: list[int]
    control: Control | None = None
    verdict: str | None = None

    @property
    def passed(self) -> bool:
        return not self.holes and self.tests == "passed"

    @property
    def tests(self) -> str:
        if self.control == "unnoticed":
            return "unproven"
        return self.run.status if self.run else "no_tests"

    def as_object(self) -> dict[str, object]:
        return {
            "ok": self.passed,
            "id": self.exercise.id,
            "holes": [{"hole": hole.number, "line": hole.line} for hole in self.holes],
            "tests": self.tests,
            "control": self.control,
            "command": self.run.command if self.run else None,
            "output": self.run.tail() if self.run else "",
            "same_as_original": self.is_original,
            "verdict": self.verdict,
            "message": self.summary(),
        }

    def summary(self) -> str:
        name = self.exercise.id
        if self.passed:
            compare = f"`learner fill diff {name}` shows it beside the original"
            doubt = _DOUBT if self.control == "unknown" else ""
            if self.exercise.copy:
                return f"The tests pass with your code. {compare}.{doubt}"
            if self.verdict == "skip":
                return (
                    "The tests pass, but git put this file back, so the exercise counts as "
                    f"skipped.\n`{self.exercise.restore_command}` brings back the original."
                )
            back = f"`{self.exercise.restore_command}` brings that back"
            return f"The tests pass, and your code stays.\n{compare}, and {back}.{doubt}"
        if self.marker_lines and self.tests == "passed":
            plural = "s" if len(self.marker_lines) > 1 else ""
            return (
                f"The tests pass. Delete the {MARKER} comment{plural} at line{plural} "
                f"{', '.join(map(str, self.marker_lines))}, then check again."
            )
        said = {
            "passed": "The tests do not notice the open holes.",
            "unproven": "The tests succeed even with the holes open, so they prove nothing about "
            "your code. Write one that runs it, or name others with --test.",
            "failed": "The tests fail.",
            "timed_out": f"The tests were stopped after {self.timeout:g} s. Look for a loop that "
            "never ends, or allow longer with --timeout.",
            "cannot_run": "The tests could not be started. Give their command with --test.",
            "no_tests": "No tests were found, so nothing is proven. Name some with --test.",
        }[self.tests]
        if self.holes:
            return f"{said} A hole is open until its marker and its placeholder are both gone."
        if self.tests in ("failed", "timed_out"):
            return said
        same = "What you wrote is the same as the original. " if self.is_original else ""
        return (
            f"No hole is left. {same}{said}\nOr compare with `learner fill diff {name}`, then end "
            f"with `learner fill done {name}` or `{self.exercise.restore_command}`."
        )


def check(
    name: str | None,
    command: str | None,
    timeout: float,
    grade: Grade,
    *,
    on_start: Callable[[str], None],
) -> Check:
    """A pass ends the exercise. The store is not locked meanwhile, so a restore never waits."""
    with store.lock():
        exercise = selection.one(name)
        working.keep(exercise)
        attempt = working.attempt_of(exercise)
    if home := repository.find(exercise.root):
        layers.load_enabled(home)
    run = None
    if command := (command or "").strip() or testrun.detect(exercise.root, exercise.file):
        on_start(f"Running {command}")
        if exercise.copy:
            run = control.run_in_a_copy(exercise, attempt, command, timeout)
        else:
            run = testrun.run(command, exercise.root, timeout=timeout)
    holes = working.open_holes(exercise, attempt)
    is_original = working.is_same(exercise.stored("original"), attempt)
    markers = working.marker_lines(exercise, attempt)
    result = Check(exercise, holes, run, timeout, is_original, markers)
    if result.passed and command:
        result.control = control.with_holes_open(exercise, attempt, command, timeout, on_start)
    if result.passed:
        with store.lock():
            exercise = selection.one(exercise.id)
            if store.is_finished(exercise) or not working.is_same(exercise.current(), attempt):
                raise LearnerError(f"{exercise.file} changed while the tests ran.\nCheck again.")
            result.verdict = working.accept(exercise, "passed", grade)
    return result
