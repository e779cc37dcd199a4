"""Test frameworks that can run some tests alone, and say how each of them went."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from typing import Literal, NamedTuple

from learner import files

# Every parse loads these modules, so their patterns are compiled only when used.
_STACK = r"(?m)^\s*(?:at |❯ |\.\.\. \d+ more).*\n?"


class Case(NamedTuple):
    """One test. `broken` stands for a file or a package that could not be built or loaded."""

    name: str
    outcome: Literal["passed", "failed", "broken"]
    message: str = ""


class Ran(NamedTuple):
    """What a run left: its output, the file named as `{report}`, its folder, and when it began."""

    output: str
    report: str
    folder: str
    since: float


class Versions(NamedTuple):
    """Versions of one `file`, to be put to `tests`. Both are named from the project's `top`.

    Version 3 is the file of the same name in `folder`/3. Of each group, the first that compiles is
    run, for at most `seconds`. The output has a line for each that was tried, such as
    `version 3 passed 12 250`: 12 tests passed, in 250 ms. The other outcomes are `failed`, `broken`
    and `timed_out`.
    """

    top: str
    file: str
    tests: tuple[str, ...]
    folder: str
    groups: list[list[int]]
    seconds: float


class Framework(NamedTuple):
    # Given the project's top, a folder in it and test files from the top, the command that runs
    # them and nothing else, not even a linter. With no files, all of that folder's tests.
    select: Callable[[str, str, list[str]], str | None]
    holds_tests: str  # a pattern for the path of a test file that can be run, unlike a helper
    command: str  # a pattern for where a command calls it
    read: Callable[[Ran], tuple[list[Case], str]]  # the tests, and the output as people read it
    flags: str = ""  # added there, for results that a program can read
    variable: str = ""  # takes the flags instead
    # Given a command of `select`, the one that runs only these top-level tests or classes of them.
    narrow: Callable[[str, list[str]], str] | None = None
    stop: str = ""  # ends a command of `select` at its first failure
    # Given the output of a pass, what ends such a command if its tests hang. Unlike a limit on
    # the whole run, this need not allow for the build.
    limit: Callable[[str], str] = lambda output: ""
    # Given a pass, a command that reuses its build for these versions, and skips the build tool.
    again: Callable[[Ran, Versions], str | None] | None = None


def matches(place: str, *patterns: str) -> list[str]:
    import glob

    return [name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=place))]


def within(place: str, command: str, tests: list[str] | None = None) -> str:
    """A command that runs in a folder below the top, on these files from the top."""
    named = [test.removeprefix(f"{place}/") if place else test for test in tests or ()]
    command = " ".join([command, *map(shlex.quote, named)])
    return f"cd {shlex.quote('./' + place)} && {command}" if place else command


def junit(path: str, is_file: Callable[[str, str], bool] = lambda *_: False) -> list[Case]:
    """`is_file` tells, from its name and its failure, an entry that stands for a whole file."""
    from xml.etree import ElementTree

    try:
        # Runners copy a test's control characters into the report, where XML forbids them.
        root = ElementTree.fromstring(re.sub(rb"[\0-\x08\x0b-\x1f]", b"", files.read(path) or b""))
    except ElementTree.ParseError:
        return []
    cases = []
    for test in root.iter("testcase"):
        name = test.get("name", "")
        fault = next((child for child in test if child.tag in ("failure", "error")), None)
        if fault is not None:
            said, text = fault.get("message", ""), without_stack(fault.text or "")
            message = text if "Expected" in text or not said else said
            cases.append(Case(name, "broken" if is_file(name, said) else "failed", message))
        elif test.find("skipped") is None:
            cases.append(Case(name, "passed"))
    return cases


def without_stack(text: str) -> str:
    return re.sub(_STACK, "", text).strip()
