"""Checking an attempt: which holes remain, and what the project's own tests say."""

from __future__ import annotations

import hashlib
import os
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from learner.config import layers
from learner.cuts import store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import selection, working
from learner.fill.control import Control, Verdict
from learner.fill.evidence import Evidence, is_same
from learner.fill.recording import Grade
from learner.fill.working import OpenHole
from learner.git import repository
from learner.project import copies, testfiles, testrun
from learner.project.copies import Copy
from learner.project.copy_contents import Inventory
from learner.project.reach import Selection, Suite
from learner.project.testrun import TestRun

_DOUBT = (
    "\nThey could not be run in a copy with a wrong answer, so it is not known whether they "
    "reach your code."
)
_MOST_FAILURES = 3
_MOST_LINES = 14
_WATCH_SECONDS = 0.2
# Wider tests get this many times as long as the nearest took, plus the grace, to catch a mistake.
_WIDENING, _GRACE_SECONDS = 4, 10


@dataclass
class Check:
    """`run` is None when no tests were given or found, and there are `controls` if they passed."""

    exercise: Exercise
    holes: list[OpenHole]
    run: TestRun | None
    timeout: float
    is_original: bool
    marker_lines: list[int]
    controls: dict[int, Verdict] = field(default_factory=dict)
    verdict: str | None = None

    @property
    def passed(self) -> bool:
        return not self.holes and self.tests == "passed"

    @property
    def control(self) -> Verdict | None:
        """The worst that became of a hole."""
        order: tuple[Verdict, ...] = ("unnoticed", "unknown", "noticed")
        return next((each for each in order if each in self.controls.values()), None)

    @property
    def unproven(self) -> list[int]:
        return [number for number, verdict in self.controls.items() if verdict == "unnoticed"]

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
            "unproven_holes": self.unproven,
            "failures": [
                {"test": case.name, "message": _clipped(case.message)}
                for case in (self.run.failures[:_MOST_FAILURES] if self.run else ())
            ],
            "command": self.run.command if self.run else None,
            "output": self.run.tail() if self.run else "",
            "same_as_original": self.is_original,
            "verdict": self.verdict,
            "message": self.summary(),
        }

    def shown(self) -> str:
        """The first tests that fail, with what each expected and got; else the output's end."""
        if self.run is None or self.run.passed:
            return ""
        failures = [case for case in self.run.failures if case.message]
        if not failures:
            return self.run.tail()
        first = [
            f"{case.name} fails:\n{textwrap.indent(_clipped(case.message), '  ')}"
            for case in failures[:_MOST_FAILURES]
        ]
        return "\n".join([*first, f"{len(self.run.failures)} of {len(self.run.cases)} failed."])

    def summary(self) -> str:
        name = self.exercise.id
        if self.passed:
            compare = f"`learner fill diff {name}` shows it beside the original"
            doubt = _DOUBT if self.control == "unknown" else ""
            if self.exercise.copy:
                return f"The tests pass with your code. {compare}.{doubt}"
            if doubt and not self.is_original:
                return (
                    f"The tests pass, and your code stays.{doubt} It is therefore not recorded as "
                    f"right.\n{compare}, and `{self.exercise.restore_command}` brings that back."
                )
            back = f"`{self.exercise.restore_command}` brings that back"
            proof = "" if doubt else " They failed on each wrong answer."
            return f"The tests pass, and your code stays.{proof}\n{compare}, and {back}.{doubt}"
        if self.marker_lines and self.tests == "passed":
            plural = "s" if len(self.marker_lines) > 1 else ""
            return (
                f"The tests pass. Delete the {MARKER} comment{plural} at line{plural} "
                f"{', '.join(map(str, self.marker_lines))}, then check again."
            )
        said = {
            "passed": "The tests do not notice the open holes.",
            "unproven": f"The tests pass, but they would miss a mistake in {self._places()}, so "
            "they prove nothing about your code there, which is still in the file. Write a test "
            "for it, or name others with --test.",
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
        if self.is_original and self.tests == "unproven":
            return (
                f"What you wrote is the same as the original. The tests that ran do not prove it, "
                f"since they would miss a mistake in {self._places()}.\n"
                f"To record it as right, run `learner fill done {name} --verdict ok`."
            )
        same = "What you wrote is the same as the original. " if self.is_original else ""
        return (
            f"No hole is left. {same}{said}\nOr compare with `learner fill diff {name}`, then end "
            f"with `learner fill done {name}` or `{self.exercise.restore_command}`."
        )

    def _places(self) -> str:
        holes = ((number, self.exercise.holes[number - 1]) for number in self.unproven)
        return " and ".join(f"hole {n} (near line {hole.original[0] + 1})" for n, hole in holes)


def check(
    name: str | None,
    command: str | None,
    timeout: float,
    grade: Grade,
    *,
    on_start: Callable[[str], None],
    unasked: bool = False,
) -> Check:
    """A pass ends the exercise. The store is not locked meanwhile, so a restore never waits."""
    with store.lock():
        exercise = selection.one(name)
        working.keep(exercise)
        attempt = working.attempt_to_check(exercise)
    if home := repository.find(exercise.root):
        layers.load_enabled(home)
    holes = working.open_holes(exercise, attempt)
    # A checkout or a stash takes the holes away too, and that is nobody's answer.
    if unasked and not holes and not exercise.copy and Evidence(exercise, attempt).doubt:
        raise LearnerError(
            f"The holes are gone from {exercise.file}, but git may have done that.\n"
            "If this is your answer, run `learner fill check`."
        )
    is_original = is_same(exercise.stored("original"), attempt)
    markers = working.marker_lines(exercise, attempt)
    result = Check(exercise, holes, None, timeout, is_original, markers)
    with ExitStack() as cleanup:
        _Trial(result, attempt, (command or "").strip(), on_start, cleanup).run()
    if result.passed:
        with store.lock():
            exercise = selection.one(exercise.id)
            if not exercise.is_open or not is_same(exercise.current(), attempt):
                raise LearnerError(f"{exercise.file} changed while the tests ran.\nCheck again.")
            outcome = "passed" if result.control == "noticed" else "kept"
            result.verdict = working.accept(exercise, outcome, grade)
    return result


def saves(name: str | None) -> Iterator[str]:
    """The exercise's id now, and again each time that its file has been saved with a change."""
    with store.lock():
        exercise = selection.one(name)
    checked = None
    while (current := store.find(exercise.id)) and current.is_open:
        data = current.current()
        time.sleep(_WATCH_SECONDS)
        # An editor may empty or remove the file for a moment as it saves.
        if data and data != checked and data == current.current():
            checked = data
            yield exercise.id


class _Trial:
    """The runs of one check. They widen only while some hole goes unnoticed."""

    def __init__(
        self,
        result: Check,
        attempt: bytes,
        given: str,
        tell: Callable[[str], None],
        cleanup: ExitStack,
    ) -> None:
        self._result, self._exercise, self._attempt = result, result.exercise, attempt
        self._tell, self._cleanup = tell, cleanup
        self._project = Inventory(repository.require(self._exercise.root))
        self._suite = Suite(self._project, given=given)
        self._wrong = Control(self._exercise, attempt, result.timeout, tell)

    def run(self) -> None:
        result, file, function = self._result, self._exercise.file, self._exercise.function or ""
        for each in self._suite.selections(file, function, quick=True):
            if result.controls and each.scope == "whole" and self._suite.can_narrow(file):
                return
            left = result.unproven or list(range(1, len(self._exercise.holes) + 1))
            if result.controls and self._missed_before(each, left) == left:
                continue
            last_time = " (as you gave it before)" if each.scope == "remembered" else ""
            self._tell(f"Running {testrun.shortened(each.command)}{last_time}")
            run = self._widened(each, left) if result.controls else self._on_the_attempt(each)
            if run is None or run.status in ("no_tests", "cannot_run"):
                result.run = result.run or run
                continue
            result.run = run
            if not run.passed or result.holes:
                result.controls = {}
                return
            if each.tests and run.again:
                self._wrong.reuse(run)
            result.controls |= self._control(each, left)
            if result.control == "noticed":
                self._suite.remember(file, function, each)
            if not result.unproven:
                return

    @cached_property
    def _copy(self) -> Copy:
        return self._cleanup.enter_context(copies.scratch(self._project, tell=self._tell))

    def _on_the_attempt(self, tests: Selection) -> TestRun:
        project, timeout = self._project, self._result.timeout
        # An attempt may be broken, and must not write through a link that leaves the project.
        if self._exercise.copy or project.followed or (project.too_large and self._result.holes):
            return self._wrong.on_the_attempt(self._copy, tests)
        return testrun.run(tests.command, project.root, timeout=timeout)

    def _widened(self, tests: Selection, holes: list[int]) -> TestRun | None:
        """The attempt's run, or None if these tests would prove no more than the last did."""
        timeout, last = self._result.timeout, self._result.run
        seconds = _GRACE_SECONDS + _WIDENING * last.seconds if last and tests.tests else timeout
        try:
            if not self._wrong.may_catch(self._copy, tests, holes, min(timeout, seconds)):
                self._note_missed(tests, holes)
                return None
            run = self._wrong.on_the_attempt(self._copy, tests)
            if run.passed:
                return run
            # If the original fails them too, the attempt is not to blame.
            self._copy.write(self._exercise.file, self._exercise.original)
            return run if self._copy.run(tests.command, timeout).passed else None
        except (LearnerError, OSError):
            return None

    def _control(self, tests: Selection, holes: list[int]) -> dict[int, Verdict]:
        if known := self._missed_before(tests, holes):
            return {n: "unnoticed" if n in known else "noticed" for n in holes}
        try:
            found = self._wrong.run(self._copy, tests, holes)
        except (LearnerError, OSError):
            return dict.fromkeys(holes, "unknown")
        if set(found.values()) - {"noticed"} == {"unnoticed"}:
            self._note_missed(tests, [n for n in found if found[n] == "unnoticed"])
        return found

    def _missed_before(self, tests: Selection, holes: list[int]) -> list[int]:
        mark = self._fingerprint(tests.command)
        return [n for n in holes if f"{mark}:{n}" in self._exercise.unnoticed_by]

    def _note_missed(self, tests: Selection, holes: list[int]) -> None:
        mark = self._fingerprint(tests.command)
        with store.lock():
            exercise = selection.one(self._exercise.id)
            exercise.unnoticed_by += [f"{mark}:{n}" for n in holes]
            exercise.save()

    def _fingerprint(self, command: str) -> str:
        """Of the command and the tests, so that a newly written test gets its chance."""
        file, root = self._exercise.file, self._project.root
        inline = self._attempt[testfiles.start_of_inline_tests(file, self._attempt) :]
        digest = hashlib.sha256(os.fsencode(command) + inline)
        for name in self._project.sources:
            is_test = testfiles.inline_tests(name) or testfiles.is_harness(name, command)
            if name != file and is_test:
                status = os.stat(f"{root}/{name}")
                digest.update(os.fsencode(f"\0{name}\0{status.st_size}\0{status.st_mtime_ns}"))
        return digest.hexdigest()[:16]


def _clipped(message: str) -> str:
    return "\n".join(line[:400] for line in message.split("\n")[:_MOST_LINES])
