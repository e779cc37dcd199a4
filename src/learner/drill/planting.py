"""Trying bugs against the tests until one makes a fair drill."""

from __future__ import annotations

import itertools
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable

from learner import files
from learner.drill import wording
from learner.drill.candidates import Candidate
from learner.errors import LearnerError
from learner.project import isolation
from learner.project.bugs import Bug, Source
from learner.project.copying import Copy
from learner.project.testrun import TestRun

MOST_TRIES = 40
SEARCH_SECONDS = 480
# A run is taken to hang at this many times the first run's length, plus the grace.
_SLOWDOWN = 4
_GRACE_SECONDS = 5
_DID_NOT_BUILD = re.compile(
    r"^error(?:\[E\d+\]|: could not compile)|\[(?:build|setup) failed\]|COMPILATION ERROR"
    r"|\berror (?:TS|CS)\d+|:\d+: (?:fatal )?error:|^e: |errors? during collection"
    r"|unittest\.loader\._FailedTest|Test suite failed to run|^✖ \d+ problems? \([1-9]",
    re.MULTILINE,
)


class Planter:
    def __init__(self, copy: Copy, command: str, tell: Callable[[str], None]) -> None:
        self._copy = copy
        self._command = command
        self._tell = tell
        self.patience = 0.0

    def confirm_passing(self, timeout: float) -> None:
        self._tell(f"Running {self._command}")
        started = time.monotonic()
        run = isolation.run(self._command, self._copy.folder, self._copy.moves, timeout)
        if not run.passed:
            raise LearnerError(wording.not_passing_at_start(run, timeout))
        self.patience = min(timeout, _GRACE_SECONDS + _SLOWDOWN * (time.monotonic() - started))

    def plant(self, candidates: Iterable[Candidate]) -> tuple[Source, Bug, TestRun]:
        """Leave the copy with one bug in it, and return the run that fails because of it."""
        faults: Counter[str] = Counter()
        deadline = time.monotonic() + max(SEARCH_SECONDS, self.patience)
        for number, (source, bug) in enumerate(itertools.islice(candidates, MOST_TRIES), 1):
            self._tell(f"Trying bug {number}")
            self._write(self._copy.folder, source, source.planted(bug))
            fault = _fault(self._run(), source, bug)
            self._write(self._copy.folder, source, source.data)
            if fault is None:
                self._tell("Confirming that the bug is what fails the tests")
                self._confirm_still_passing()
                run = self._run_afresh(source, source.planted(bug))
                fault = _fault(run, source, bug)
                if fault is None:
                    return source, bug, run
                self._write(self._copy.master, source, source.data)
                self._copy.renew()
            elif fault == "hung":
                # A run that was cut short may have left files that would fail the next.
                self._copy.renew()
            faults[fault] += 1
            if time.monotonic() > deadline:
                break
        raise LearnerError(wording.no_bug_found(faults))

    def _confirm_still_passing(self) -> None:
        if self._run().passed:
            return
        raise LearnerError(
            "The tests passed once, then failed on the same code, so they cannot judge a fix.\n"
            "Give --test a command whose tests pass every time."
        )

    def _run_afresh(self, source: Source, data: bytes) -> TestRun:
        self._write(self._copy.master, source, data)
        self._copy.renew()
        return self._run()

    def _run(self) -> TestRun:
        return isolation.run(self._command, self._copy.folder, self._copy.moves, self.patience)

    def _write(self, folder: str, source: Source, data: bytes) -> None:
        files.write(f"{folder}/{source.file}", data, durable=False)


def _fault(run: TestRun, source: Source, bug: Bug) -> str | None:
    """Why a bug makes no drill, as a key of `wording.FAULTS`."""
    if run.status == "timed_out":
        return "hung"
    if run.passed:
        return "unnoticed"
    if run.status != "failed" or _DID_NOT_BUILD.search(run.output):
        return "broke"
    name = re.escape(os.path.basename(source.file))
    planted = source.lines_around(bug)[1].strip()
    names_line = re.search(rf'(?<![\w.-]){name}(?::|", line |\(|:line ){bug.line}\b', run.output)
    return "obvious" if names_line or (planted and planted in run.output) else None
