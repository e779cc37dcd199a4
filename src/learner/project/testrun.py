"""Finding and running a project's own tests, in any folder."""

from __future__ import annotations

import os
import re
import shlex
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal

from learner import process
from learner.project import TIME_LIMIT_SECONDS
from learner.syntax import languages
from learner.syntax.languages.c import make
from learner.syntax.runners import Case, Framework, Ran, Versions, matches, within

Status = Literal["passed", "failed", "timed_out", "no_tests", "cannot_run"]

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Most runners exit 0 when they find nothing to run, which must not read as a pass.
_RAN_NONE = re.compile(
    r"^(?:Ran 0 tests|running 0 tests|[#ℹ] tests 0$|0 examples,|0 runs,)|no tests ran"
    r"|\[no test files\]|\[no tests to run\]|No tests? (?:were |files )?(?:found|to run)"
    r"|\d deselected\b|No test is available|Error: no test specified|^  0 passing",
    re.MULTILINE,
)
_RAN_SOME = re.compile(
    r"^(?:Ran [1-9]|running [1-9]|[#ℹ] tests [1-9]|ok .*(?:s|\(cached\))$|FAIL|--- FAIL)"
    r"|\b[1-9]\d{0,9} (?:passed|passing|failed|failing|errors?)\b|Tests run: [1-9]",
    re.MULTILINE,
)
_DID_NOT_BUILD = re.compile(
    r"^error(?:\[E\d+\]|: could not compile)|\[(?:build|setup) failed\]|COMPILATION ERROR"
    r"|\berror (?:TS|CS)\d+|:\d+: (?:fatal )?error:|^e: |errors? during collection"
    r"|unittest\.loader\._FailedTest|Test suite failed to run|^✖ \d+ problems? \([1-9]",
    re.MULTILINE,
)
_LONGEST_COMMAND = 160
_SHELL_CANNOT_RUN = (126, 127)


@dataclass(frozen=True)
class TestRun:
    """`cases` is empty if the runner is not one whose results Learner reads."""

    __test__ = False

    command: str
    status: Status
    output: str
    cases: tuple[Case, ...] = ()
    seconds: float = 0.0
    again: Callable[[Versions], str | None] | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.outcome == "failed"]

    @property
    def built(self) -> bool:
        """Whether the code compiled and loaded."""
        if self.cases:
            return not any(case.outcome == "broken" for case in self.cases)
        return not _DID_NOT_BUILD.search(self.output)

    @property
    def failed_a_test(self) -> bool:
        """Whether a test failed, and not just the build, a linter or a coverage gate."""
        return self.status == "failed" and self.built and bool(self.failures or not self.cases)

    def tail(self, lines: int = 40) -> str:
        return "\n".join(line[:400] for line in self.output.strip("\n").split("\n")[-lines:])


def run(
    command: str,
    folder: str,
    *,
    timeout: float = TIME_LIMIT_SECONDS,
    env: Mapping[str, str] | None = None,
    wrap: Callable[[str], str] = str,
) -> TestRun:
    """Run a shell command in a folder. `env` adds to the environment. No process outlives it."""
    # Python trusts a .pyc whose source has the same size and second, as after a quick fix.
    usual = {"PYTHONDONTWRITEBYTECODE": "1", "CI": "1"}
    if sources := python_sources(folder):
        usual["PYTHONPATH"] = ":".join(filter(None, [sources, os.environ.get("PYTHONPATH")]))
    env = {**os.environ, **usual, **(env or {})}
    framework = _framework_in(command)
    with dying_tidily(), tempfile.TemporaryDirectory(prefix="learner-results-") as results:
        report, reporting = f"{results}/report", command
        flags = framework.flags.format(report=shlex.quote(report)) if framework else ""
        if framework and framework.variable:
            env[framework.variable] = env.get(framework.variable, "") + flags
        elif framework:
            reporting = re.sub(framework.command, lambda call: call[0] + flags, command)
        since, started = os.stat(results).st_mtime, time.monotonic()
        done = process.run(["/bin/sh", "-c", wrap(reporting)], timeout=timeout, cwd=folder, env=env)
        seconds = time.monotonic() - started
        lines = _COLOURS.sub("", done.output).splitlines(keepends=True)
        ran = Ran("".join(line for line in lines if report not in line), report, folder, since)
        cases, output = framework.read(ran) if framework else ([], ran.output)
    # Colours are removed afterwards, since NO_COLOR would fail tests of coloured output.
    cases = [case._replace(message=_COLOURS.sub("", case.message)) for case in cases]
    again = partial(framework.again, ran) if framework and framework.again else None
    return TestRun(command, _status(done, output, cases), output, tuple(cases), seconds, again)


def until_a_failure(command: str, passing: TestRun | None = None) -> str:
    """A command of a framework's `select`, for a run that need only show whether a test fails.

    Given a `passing` run of it, the runner may also stop tests that take much longer.
    """
    if (framework := _framework_in(command)) is None:
        return command
    return command + framework.stop + (framework.limit(passing.output) if passing else "")


def shortened(command: str) -> str:
    return command if len(command) <= _LONGEST_COMMAND else f"{command[:_LONGEST_COMMAND]}…"


def _framework_in(command: str) -> Framework | None:
    """The one framework that a command calls. Of two, neither tells the whole result."""
    known = {each for language in languages.every() for each in language.frameworks}
    found = [each for each in known if re.search(each.command, command)]
    return found[0] if len(found) == 1 else None


def detect(folder: str, file: str = "") -> str | None:
    """The command that runs the tests from `folder`, or None if none shows.

    `file`, relative to the folder, picks the nearest project in a monorepo, and the runner for
    its own language where there are several.
    """
    language = languages.language_of(file)
    places = [os.path.dirname(file)]
    while places[-1]:
        places.append(os.path.dirname(places[-1]))
    own = language.runners if language else ()
    others = dict.fromkeys(runner for each in languages.every() for runner in each.runners)
    for runners in (own, [make] if own else others):
        for place in places:
            for runner in runners:
                if command := runner(os.path.join(folder, place).rstrip("/"), folder):
                    return within(place, command)
    return None


def python_sources(folder: str) -> str:
    """Its `src`, if Python packages lie there: tests would import an installed copy, or none."""
    has_packages = matches(folder, "src/*/__init__.py") and not matches(folder, "src/__init__.py")
    return f"{folder}/src" if has_packages else ""


def _status(done: process.Finished, output: str, cases: list[Case]) -> Status:
    if done.timed_out:
        return "timed_out"
    if done.code in _SHELL_CANNOT_RUN or (done.code and "No module named pytest" in output):
        return "cannot_run"
    if not cases and _RAN_NONE.search(output) and not _RAN_SOME.search(output):
        return "no_tests"
    return "passed" if done.ok else "failed"


@contextmanager
def dying_tidily() -> Iterator[None]:
    """The tests have a process group of their own, which a plain death would leave running."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    before = {number: signal.signal(number, leave) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
