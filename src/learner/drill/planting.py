"""Trying bugs against the tests, Claude's code first, until one makes a fair drill."""

from __future__ import annotations

import itertools
import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from learner import files, textfile
from learner.authorship import ledger, lines, material
from learner.config.layers import Config
from learner.drill import wording
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.project import testfiles
from learner.project.bugs import Bug, Source
from learner.project.copies import Copy
from learner.project.testrun import TestRun
from learner.syntax import parsing
from learner.syntax.languages import language_of

MOST_TRIES = 40
SEARCH_SECONDS = 480
# A run is taken to hang at this many times the first run's length, plus the grace.
_SLOWDOWN = 4
_GRACE_SECONDS = 5
Candidate = tuple[Source, Bug]

_MOST_FILES = 300


class Planter:
    def __init__(self, copy: Copy, command: str, tell: Callable[[str], None]) -> None:
        self._copy = copy
        self._command = command
        self._tell = tell
        self.patience = 0.0

    def confirm_passing(self, timeout: float) -> None:
        self._tell(f"Running {self._command}")
        started = time.monotonic()
        run = self._copy.run(self._command, timeout)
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
        return self._copy.run(self._command, self.patience)

    def _write(self, folder: str, source: Source, data: bytes) -> None:
        files.write(f"{folder}/{source.file}", data, durable=False)


def _fault(run: TestRun, source: Source, bug: Bug) -> str | None:
    """Why a bug makes no drill, as a key of `wording.FAULTS`."""
    if run.status == "timed_out":
        return "hung"
    if run.passed:
        return "unnoticed"
    if not run.failed_a_test:
        return "broke"
    name = re.escape(os.path.basename(source.file))
    planted = source.lines_around(bug)[1].strip()
    names_line = re.search(rf'(?<![\w.-]){name}(?::|", line |\(|:line ){bug.line}\b', run.output)
    return "obvious" if names_line or (planted and planted in run.output) else None


def objection(repository: Repository, file: str, config: Config, command: str) -> str | None:
    """Why no bug may go into a file, to follow "it is"."""
    if language_of(file) is None or not file.isprintable():
        return "not in a language that Learner parses"
    if testfiles.is_harness(file, command):
        return "part of the tests"
    if material.is_course_file(repository, file):
        return "part of a course"
    return material.exclusion(repository, file, config)


class Candidates:
    """The bugs that could go into `names`, which are read from the folder `master`."""

    def __init__(
        self, repository: Repository, master: str, names: list[str], chance: random.Random
    ) -> None:
        self._master = master
        self._chance = chance
        self._written = ledger.read(repository)
        shuffled = chance.sample(sorted(names), len(names))
        self.names = sorted(
            shuffled, key=lambda name: (testfiles.is_aside(name), not self._marks(name))
        )

    def in_order(self, names: Iterable[str], *, most_by_claude: int) -> Iterator[Candidate]:
        """After `most_by_claude`, other code gets its turn, since Claude's may have no tests."""
        names = list(itertools.islice(names, _MOST_FILES))
        claudes = _in_turn(self._of(name, by_claude=True) for name in names if self._marks(name))
        yield from itertools.islice(claudes, most_by_claude)
        for seldom in (False, True):
            group = (name for name in names if testfiles.is_aside(name) == seldom)
            yield from _in_turn(self._of(name, by_claude=False) for name in group)
        yield from claudes

    def _marks(self, name: str) -> dict[str, int]:
        return {mark: count for mark, count in self._written.get(name, {}).items() if count > 0}

    def _of(self, name: str, *, by_claude: bool) -> Iterator[Candidate]:
        language = language_of(name)
        assert language is not None
        try:
            data = files.read(os.path.join(self._master, name), limit=parsing.SIZE_LIMIT) or b""
            source = Source(name, language, data)
        except LearnerError:
            # One file past the parser's limits leaves plenty of others.
            return
        claudes = set(lines.numbers_of(self._marks(name), textfile.decode(data)))
        bugs = [bug for bug in source.bugs() if (bug.line in claudes) == by_claude]
        self._chance.shuffle(bugs)
        kinds = sorted({bug.kind for bug in bugs})
        self._chance.shuffle(kinds)
        # Code outside functions mostly runs on import, where a bug stops every test at once.
        bugs.sort(key=lambda bug: not bug.function)
        by_kind = (iter([(source, bug) for bug in bugs if bug.kind == kind]) for kind in kinds)
        yield from (pair for pair in _in_turn(by_kind) if source.parses_with(pair[1]))


def _in_turn(queues: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    """One from each queue, round after round. A queue is not started before its turn."""
    while True:
        left = []
        for queue in queues:
            if candidate := next(queue, None):
                left.append(queue)
                yield candidate
        if not left:
            return
        queues = left
