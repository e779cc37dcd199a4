"""All of a control's wrong answers in one process, for a runner that is slow to start."""

from __future__ import annotations

import os
import re
import tempfile

from learner import files
from learner.project import isolation
from learner.project.copies import Copy
from learner.project.reach import Selection
from learner.project.testrun import Status, TestRun
from learner.syntax.runners import Case, Versions

_RESULT = re.compile(r"^version (\d+) (passed|failed|broken|timed_out) (\d+) (\d+)$", re.MULTILINE)
_OUTCOMES: dict[str, tuple[Status, tuple[Case, ...]]] = {
    "passed": ("passed", ()),
    "failed": ("failed", (Case("", "failed"),)),
    "broken": ("failed", (Case("", "broken"),)),
    "timed_out": ("timed_out", ()),
}
_START_SECONDS = 30


def run(
    passing: TestRun,
    copy: Copy,
    file: str,
    tests: Selection,
    groups: list[list[bytes]],
    seconds: float,
) -> dict[bytes, TestRun]:
    """The runs of each group's versions, up to the first that compiles. One that hangs is the last.

    `passing` is a run whose build they use, and `seconds` is the time that each may take.
    """
    if passing.again is None:
        return {}
    versions = list(dict.fromkeys(version for group in groups for version in group))
    build = isolation.build_folder(copy.folder)
    files.make_dirs(build)
    folder = tempfile.mkdtemp(dir=build)
    for number, version in enumerate(versions):
        files.write(f"{folder}/{number}/{os.path.basename(file)}", version, durable=False)
    numbered = [[versions.index(version) for version in group] for group in groups]
    command = passing.again(Versions(copy.folder, file, tests.tests, folder, numbered, seconds))
    output = copy.run(command, _START_SECONDS + seconds * len(groups)).output if command else ""
    return {
        versions[int(number)]: _as_run(tests.command, outcome, int(count), int(milliseconds) / 1000)
        for number, outcome, count, milliseconds in _RESULT.findall(output)
    }


def _as_run(command: str, outcome: str, passed: int, seconds: float) -> TestRun:
    status, cases = _OUTCOMES[outcome]
    if status == "passed" and not passed:
        status = "no_tests"
    return TestRun(command, status, "", cases + (Case("", "passed"),) * passed, seconds)
