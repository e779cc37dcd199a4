"""Tests in a throwaway copy of the project, and the control: do they fail with the holes open?"""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from learner import files, paths
from learner.cuts import store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import selection
from learner.git import repository
from learner.project import copying, isolation
from learner.project.inventory import Inventory
from learner.project.testrun import TestRun

Control = Literal["noticed", "unnoticed", "unknown"]

_ABOUT_TESTS = re.compile("test|spec", re.IGNORECASE)


def run_in_a_copy(exercise: Exercise, version: bytes, command: str, timeout: float) -> TestRun:
    """Test a version of the exercise's file, while the tree stays as it is."""
    with _copy(exercise, Inventory(repository.require(exercise.root)), command, timeout) as run:
        return run(version)


def with_holes_open(
    exercise: Exercise,
    attempt: bytes,
    command: str,
    timeout: float,
    on_start: Callable[[str], None],
) -> Control:
    """Whether tests that pass on `attempt` notice the holes. Trouble with the copy is `unknown`."""
    try:
        project = Inventory(repository.require(exercise.root))
        tests = _fingerprint(exercise, project, command)
        if tests in exercise.unnoticed_by:
            return "unnoticed"
        on_start("Running them in a copy with the holes open, where they should fail")
        with _copy(exercise, project, command, timeout) as run:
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
        if name != exercise.file and _ABOUT_TESTS.search(name):
            status = os.stat(f"{project.root}/{name}")
            digest.update(os.fsencode(f"\0{name}\0{status.st_size}\0{status.st_mtime_ns}"))
    return digest.hexdigest()[:16]


@contextmanager
def _copy(
    exercise: Exercise, project: Inventory, command: str, timeout: float
) -> Iterator[Callable[[bytes], TestRun]]:
    home = os.path.realpath(tempfile.mkdtemp(prefix="learner-check-"))
    copy = copying.Copy(project, f"{home}/copy/{os.path.basename(project.root)}", f"{home}/master")

    def run(version: bytes) -> TestRun:
        target = f"{copy.folder}/{exercise.file}"
        if not paths.is_within(os.path.realpath(target), copy.folder):
            raise LearnerError(f"{exercise.file} now leads out of {project.root}.\nCut it again.")
        files.write(target, version, durable=False)
        return isolation.run(copy.moves.command(command), copy.folder, copy.moves, timeout)

    try:
        copy.make()
        isolation.prepare(project.root, copy.folder, copy.moves)
        yield run
    finally:
        copying.remove(home)
