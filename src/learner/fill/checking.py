"""Checking an attempt: which holes remain, and what the project's own tests say."""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from learner.config import layers
from learner.cuts import store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import selection, working
from learner.fill.evidence import is_same
from learner.fill.recording import Grade
from learner.fill.working import OpenHole
from learner.git import repository
from learner.project import copies, testfiles, testrun
from learner.project.copies import Copy
from learner.project.copy_contents import Inventory
from learner.project.testrun import TestRun

_DOUBT = (
    "\nThey could not be run in a copy with the holes open, so it is not known whether they "
    "reach your code."
)
Control = Literal["noticed", "unnoticed", "unknown"]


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
        attempt = working.attempt_to_check(exercise)
    if home := repository.find(exercise.root):
        layers.load_enabled(home)
    holes, run = working.open_holes(exercise, attempt), None
    if command := (command or "").strip() or testrun.detect(exercise.root, exercise.file):
        on_start(f"Running {command}")
        project = Inventory(repository.require(exercise.root))
        # An attempt may be broken, and must not write through a link that leaves the project.
        if exercise.copy or project.followed or (project.too_large and holes):
            with copies.scratch(project, tell=on_start) as copy:
                run = _run(copy, exercise, attempt, command, timeout)
        else:
            run = testrun.run(command, exercise.root, timeout=timeout)
    is_original = is_same(exercise.stored("original"), attempt)
    markers = working.marker_lines(exercise, attempt)
    result = Check(exercise, holes, run, timeout, is_original, markers)
    if result.passed and command:
        result.control = _with_holes_open(exercise, attempt, command, timeout, on_start)
    if result.passed:
        with store.lock():
            exercise = selection.one(exercise.id)
            if not exercise.is_open or not is_same(exercise.current(), attempt):
                raise LearnerError(f"{exercise.file} changed while the tests ran.\nCheck again.")
            result.verdict = working.accept(exercise, "passed", grade)
    return result


def _with_holes_open(
    exercise: Exercise,
    attempt: bytes,
    command: str,
    timeout: float,
    on_start: Callable[[str], None],
) -> Control:
    """The control: whether tests that pass on `attempt` notice the holes, run in a copy."""
    try:
        project = Inventory(repository.require(exercise.root))
        tests = _fingerprint(exercise, project, command)
        if tests in exercise.unnoticed_by:
            return "unnoticed"
        on_start("Running them in a copy with the holes open, where they should fail")
        with copies.scratch(project, tell=on_start) as copy:
            run = functools.partial(_run, copy, exercise, command=command, timeout=timeout)
            holed = run(exercise.stored("cut"))
            if holed.status == "failed":
                named = any(h.placeholder and h.placeholder in holed.output for h in exercise.holes)
                # A failure that names no hole may come from the copy itself.
                return "noticed" if named or exercise.copy or run(attempt).passed else "unknown"
    except (LearnerError, OSError):
        return "unknown"
    if not holed.passed:
        return "unknown"
    with store.lock():
        exercise = selection.one(exercise.id)
        exercise.unnoticed_by.append(tests)
        exercise.save()
    return "unnoticed"


def _fingerprint(exercise: Exercise, project: Inventory, command: str) -> str:
    """Of the command and the test files, so that a newly written test gets its chance."""
    digest = hashlib.sha256(os.fsencode(command))
    for name in project.sources:
        if name != exercise.file and testfiles.is_harness(name, command):
            status = os.stat(f"{project.root}/{name}")
            digest.update(os.fsencode(f"\0{name}\0{status.st_size}\0{status.st_mtime_ns}"))
    return digest.hexdigest()[:16]


def _run(copy: Copy, exercise: Exercise, version: bytes, command: str, timeout: float) -> TestRun:
    copy.write(exercise.file, version)
    return copy.run(command, timeout)
