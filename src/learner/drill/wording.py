"""What a drill says: its hints, its question for the record, and why it could not start."""

from __future__ import annotations

import re
from collections.abc import Mapping

from learner.drill.store import Secret
from learner.project.testrun import TestRun

STAGES = 3
KINDS = {
    "boundary": "a boundary is off by one",
    "swap": "two operands or arguments have changed places",
    "guard": "a check is missing",
    "variable": "the wrong variable is used",
    "operator": "an operator is wrong",
    "await": "something is not waited for",
    "swallowed": "an error is swallowed",
    "default": "a default value is shared between calls",
    "copy": "something is shared that should have been copied",
    "falsy": "an empty or zero value is taken for a missing one",
    "step": "a step is left out",
    "argument": "an option is not passed on",
    "call": "a function is mistaken for a similar one",
    "history": "a bug that was once fixed is back",
}
FAULTS = {
    "unnoticed": "went unnoticed by the tests",
    "hung": "made the tests hang, and had to be stopped",
    "broke": "broke the build",
    "obvious": "had the test output point at the very line",
    "gate": "failed the run, as a linter or a coverage gate does, without failing a test",
    "failing": "had tests that fail even without the bug",
    "untested": "had no tests",
}
FLAKY = (
    "The tests passed once, then failed on the same code, so they cannot judge a fix.\n"
    "Give --test a command whose tests pass every time."
)

_FAILURE = re.compile(
    r"\s*(?:not ok |--- FAIL|FAIL\b|ERROR: |[✖●] |1\) )|=+ FAILURES |---- .* stdout"
    r"|\[ERROR\] (?:Failures|Errors):|Failed tests:|Tests in error:"
)
_FIRST_LINES = 40
_LAST_LINES = 30
_GLIMPSE_LINES = 10


def excerpt(run: TestRun) -> str:
    """The first failure and the summary. Some runners print a thousand passes between them."""
    lines = run.output.strip("\n").split("\n")
    first = _first_failure(lines)
    skipped = len(lines) - first - _FIRST_LINES - _LAST_LINES
    if skipped <= 0:
        return run.tail(_FIRST_LINES + _LAST_LINES)
    failure = [line[:400] for line in lines[first : first + _FIRST_LINES]]
    return "\n".join([*failure, f"[{skipped} more lines]", run.tail(_LAST_LINES)])


def glimpse(output: str) -> str:
    """As much of an excerpt as leaves room on one screen for what to do next."""
    lines = output.split("\n")
    first = _first_failure(lines)
    if len(lines) - first <= 2 * _GLIMPSE_LINES:
        return "\n".join(lines[-2 * _GLIMPSE_LINES :])
    gap = "[Some lines are left out here. Run the tests to see them all.]"
    return "\n".join([*lines[first : first + _GLIMPSE_LINES], gap, *lines[-_GLIMPSE_LINES:]])


def _first_failure(lines: list[str]) -> int:
    return next((n for n, line in enumerate(lines) if _FAILURE.match(line[:400])), len(lines))


def hints(secret: Secret, output: str) -> list[str]:
    """`output` is what the failing tests showed, which a hint must go beyond."""
    first, last = secret.near
    near = f"between lines {first} and {last}, as the file was at the start"
    inside = f"in the function {secret.function}" if secret.function else "in no named function"
    name = (secret.function or "").rpartition(".")[2]
    if name and re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", output):
        return [
            f"The bug is in {secret.file}, {inside} itself.",
            f"In that function, {_nature(secret)}.",
            f"Look {near}.",
        ]
    return [
        f"The bug is in {secret.file}.",
        f"It is {inside}.",
        f"Look {near}: {_nature(secret)}.",
    ]


def _nature(secret: Secret) -> str:
    if secret.kind != "history":
        return KINDS[secret.kind]
    if secret.original and secret.planted:
        count = sum(bool(line.strip()) for line in secret.planted.splitlines())
        return "one line is wrong" if count < 2 else f"the mistake spans {count} lines"
    return "some code is missing" if secret.original else "some code should not be there"


def subject(secret: Secret) -> str:
    return f"{secret.function or 'the code'} in {secret.file}"


def question(secret: Secret) -> str:
    return (
        f"The tests of {subject(secret)} fail, and {_nature(secret)}. "
        "Where would you look, and what must the code be?"
    )


def not_passing_at_start(run: TestRun, timeout: float) -> str:
    cause, remedy = {
        "failed": (
            "The tests fail in the copy before any bug is planted",
            "Fix them, or give --test a command for the ones that pass.",
        ),
        "timed_out": (
            f"The tests did not end within {timeout:g} s, and were stopped",
            "Give --test a quicker command, or allow longer with --timeout.",
        ),
        "no_tests": ("No tests ran", "Give --test a command that runs some."),
        "cannot_run": ("The tests could not be started", "Give their command with --test."),
    }[run.status]
    return "\n".join(filter(None, [f"{cause}, so there is no drill.", excerpt(run), remedy]))


def no_bug_found(faults: Mapping[str, int], origin: str | None) -> str:
    if set(faults) == {"untested"}:
        return (
            "No tests were found, and a drill needs them to prove the bug and the fix.\n"
            "Give their command with --test."
        )
    if not faults and origin == "history":
        return (
            "None of the last 300 commits is a small fix with a test, that can still be undone "
            "and that no drill has used.\n"
            "Plant a bug instead: `learner drill start --from planted`."
        )
    if not faults:
        return (
            "There is no condition, calculation or guard here to plant a bug in.\n"
            "Name a file with more logic in it: `learner drill start FILE`."
        )
    counts = "".join(f"  {count} {FAULTS[fault]}\n" for fault, count in faults.items())
    return (
        f"No bug that was tried makes a drill:\n{counts}"
        "Name a file that the tests cover, or try another --seed. If the tests run built code, "
        "give --test a command that builds first."
    )
