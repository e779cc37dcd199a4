"""Trying bugs against the tests that reach them, until one makes a fair drill."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from learner import files
from learner.drill import wording
from learner.drill.candidates import Candidate
from learner.errors import LearnerError
from learner.project.copies import Copy
from learner.project.reach import Selection, Suite
from learner.project.testrun import TestRun, shortened

MOST_TRIES = 40
SEARCH_SECONDS = 480
_WIDER_TRIES = 6
_MOST_FAILING_SELECTIONS = 3
# A run is taken to hang at this many times the length of a passing one, plus the grace.
_SLOWDOWN = 4
_GRACE_SECONDS = 5
# Tests that are quicker than this are run twice more, to catch those that fail by chance.
QUICK_SECONDS = 3
# A bug that fails most tests would never have been committed, so a few more are tried.
_LOUD_SHARE, _LOUD_COUNT, _TRIES_FOR_A_QUIET_ONE = 0.4, 4, 2
# A fix's test may call something that the fix added, which is no bug to find.
_MISSING = re.compile(
    r"has no attribute|is not a function|unexpected keyword|cannot import name"
    r"|UnboundLocalError|positional arguments? but"
)
# Old code may use a name that has since gone. A compiler would have refused it.
_UNDEFINED = re.compile(r"\w'? is not defined")


class Planted(NamedTuple):
    candidate: Candidate
    selection: Selection
    run: TestRun
    patience: float


class Planter:
    def __init__(
        self, copy: Copy, suite: Suite, timeout: float, tell: Callable[[str], None]
    ) -> None:
        self._copy, self._suite, self._timeout, self._tell = copy, suite, timeout, tell
        # How each command went with no bug planted.
        self._baselines: dict[str, TestRun] = {}
        self._faults: Counter[str] = Counter()
        self._tries = 0
        self._deadline = time.monotonic() + max(SEARCH_SECONDS, timeout)

    def find(
        self, candidates: Iterable[Candidate], repeats: list[Candidate], origin: str | None
    ) -> Planted:
        """Every bug gets its narrowest tests, before any gets wider ones or comes a second time."""
        unnoticed: list[Candidate] = []
        if planted := self._first(candidates, 0, MOST_TRIES - _WIDER_TRIES, unnoticed):
            return planted
        if planted := self._first(unnoticed, 1, MOST_TRIES, []):
            return planted
        if planted := self._first(repeats, 0, self._tries + _WIDER_TRIES, []):
            return planted
        if self._baselines and not any(run.passed for run in self._baselines.values()):
            first = next(iter(self._baselines.values()))
            raise LearnerError(wording.not_passing_at_start(first, self._timeout))
        raise LearnerError(wording.no_bug_found(self._faults, origin))

    def _first(
        self, candidates: Iterable[Candidate], width: int, most: int, unnoticed: list[Candidate]
    ) -> Planted | None:
        loud: Planted | None = None
        for candidate in candidates:
            selection = self._selection(candidate, width)
            result = self._try(candidate, selection) if selection else ""
            if isinstance(result, Planted):
                if not _is_loud(result) or result.run.seconds > QUICK_SECONDS:
                    return result
                loud, most = loud or result, min(most, self._tries + _TRIES_FOR_A_QUIET_ONE)
            elif result:
                self._faults[result] += 1
                unnoticed += [candidate] if result == "unnoticed" else []
            failing = sum(not run.passed for run in self._baselines.values())
            is_hopeless = failing == len(self._baselines) >= _MOST_FAILING_SELECTIONS
            if self._tries >= most or is_hopeless or time.monotonic() > self._deadline:
                break
        return loud

    def _selection(self, candidate: Candidate, width: int) -> Selection | None:
        found = list(self._suite.selections(candidate.file, candidate.function))
        if not found:
            self._faults["untested"] += 1
        elif candidate.fix and found[0].scope != "given":
            own = self._suite.select(candidate.file, candidate.fix.tests, candidate.function)
            found.insert(found[0].scope == "remembered", own or found[0])
        # The whole suite is only for a project whose tests cannot be told apart.
        if self._suite.can_narrow(candidate.file):
            found = [each for each in found if each.scope != "whole"]
        usable = (each for each in dict.fromkeys(found) if not self._fails_anyway(each))
        return next(itertools.islice(usable, width, None), None)

    def _fails_anyway(self, selection: Selection) -> bool:
        baseline = self._baselines.get(selection.command)
        return baseline is not None and not baseline.passed

    def _try(self, candidate: Candidate, selection: Selection) -> Planted | str:
        """The drill, or why there is none, as a key of `wording.FAULTS`."""
        command = selection.command
        # One passing run tells how long to wait. After it, a bug that goes unnoticed needs none.
        is_first = not any(run.passed for run in self._baselines.values())
        if is_first and not self._baseline(command).passed:
            return "failing"
        self._tries += 1
        self._tell(f"Looking for a bug that the tests catch (try {self._tries})")
        run = self._run_with(candidate, command)
        if fault := _fault(run, candidate):
            return fault
        is_confirmed = command not in self._baselines
        if not self._baseline(command).passed:
            return "failing"
        is_in_doubt = run.seconds < QUICK_SECONDS and not is_confirmed
        if is_in_doubt and not self._copy.run(command, self._patience(command)).passed:
            raise LearnerError(wording.FLAKY)
        return Planted(candidate, selection, run, self._patience(command))

    def _baseline(self, command: str) -> TestRun:
        if command not in self._baselines:
            self._copy.warn_of(command)
            self._tell(f"Running {shortened(command)}")
            run = self._baselines[command] = self._copy.run(command, self._timeout)
            if run.status == "timed_out":
                raise LearnerError(wording.not_passing_at_start(run, self._timeout))
        return self._baselines[command]

    def _patience(self, command: str) -> float:
        known = [self._baselines[command]] if command in self._baselines else []
        seconds = max(run.seconds for run in known or self._baselines.values())
        return min(self._timeout, _GRACE_SECONDS * (1 if known else 4) + _SLOWDOWN * seconds)

    def _run_with(self, candidate: Candidate, command: str) -> TestRun:
        for name, data in candidate.changes.items():
            self._copy.write(name, data)
        run = self._copy.run(command, self._patience(command))
        for name in candidate.changes:
            self._copy.write(name, files.read(f"{self._copy.master}/{name}") or b"")
        if run.status == "timed_out":
            # A run that was cut short may have left files that would fail the next.
            self._copy.renew()
        return run


def _is_loud(planted: Planted) -> bool:
    most = max(_LOUD_COUNT, _LOUD_SHARE * len(planted.run.cases))
    return not planted.candidate.fix and len(planted.run.failures) > most


def _fault(run: TestRun, candidate: Candidate) -> str | None:
    if run.status == "timed_out":
        return "hung"
    if run.passed:
        return "unnoticed"
    if not run.failed_a_test:
        return "gate" if run.built else "broke"
    said = [case.message for case in run.failures]
    if any(map(_UNDEFINED.search, said)) or (said and all(map(_MISSING.search, said))):
        return "broke"
    name, line = re.escape(os.path.basename(candidate.file)), candidate.line
    names_line = re.search(rf'(?<![\w.-]){name}(?::|", line |\(|:line ){line}\b', run.output)
    planted = candidate.planted.strip()
    is_quoted = len(planted) > 8 and planted in run.output
    return "obvious" if (names_line or is_quoted) and not candidate.fix else None
