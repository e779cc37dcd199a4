"""Vitest, Jest and Node's own runner, called as the package's test script calls them."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson

from learner import files
from learner.syntax.facts import text_in, upwards
from learner.syntax.runners import Case, Framework, Ran, junit, matches, within, without_stack

_FILES = (
    r"(?:[._-](?:test|spec)|(?:^|/)(?:__tests__|tests?)/.*|(?:^|/)test(?:-[^/]*)?)\.[cm]?[jt]sx?$"
)
_CALLS_SCRIPT = r"(?:npm|pnpm|yarn|bun) (?:run )?([\w:.-]+)"
_WRAPPERS = ("npx", "cross-env", "c8", "nyc", "env", "run")
_TAKE_A_VALUE = (
    *("-c", "--config", "--project", "--root", "--dir", "--env", "--environment", "--mode"),
    *("--import", "--require", "-r", "--loader", "--conditions", "--rootDir", "--env-file"),
)
# Node puts a failure inside an error of its own, which then says it all again.
_WRAPPING = r"(?s)^\[?Error \[ERR_TEST_FAILURE\]: |\s*\] \{\s+code: 'ERR_TEST_FAILURE'.*"
_UNWANTED = r"--(?:.*(?:[cC]overage|watch|reporter)|typecheck|ui$|run$|outputFile)"


def _steps(folder: str, script: str = "test", depth: int = 3) -> Iterator[list[str]]:
    """The words of each command that a script of package.json runs."""
    try:
        text = orjson.loads(text_in(f"{folder}/package.json"))["scripts"][script]
        steps = [shlex.split(step) for step in re.split("&&|;", text)]
    except (ValueError, KeyError, TypeError):
        return
    for words in steps:
        if depth and (other := re.fullmatch(_CALLS_SCRIPT, " ".join(words))):
            yield from _steps(folder, other[1], depth - 1)
        else:
            yield [word for word in words if word not in _WRAPPERS]


def _options(words: list[str]) -> list[str]:
    """Those that decide how tests are loaded, without those that name, watch or measure them."""
    pairs = zip(["", *words], words, strict=False)
    kept = (w for before, w in pairs if w[:1] == "-" or before in _TAKE_A_VALUE)
    return [shlex.quote(word) for word in kept if not re.match(_UNWANTED, word)]


def _variables(words: list[str]) -> list[str]:
    settings = (word.partition("=") for word in words if re.match(r"[A-Z_]\w*=", word))
    return [f"{name}={shlex.quote(value)}" for name, _, value in settings]


def _installed(tool: str, flags: str, top: str, place: str, tests: list[str]) -> str | None:
    folder = f"{top}/{place}".rstrip("/")
    called = (
        (words[:at], word, words[at + 1 :])
        for words in _steps(folder)
        for at, word in enumerate(words)
        if os.path.basename(word) in (tool, f"{tool}.js")
    )
    programs = (f"{above}/node_modules/.bin/{tool}" for above in upwards(folder[1:]))
    program = next((f"/{p}" for p in programs if os.path.exists(f"/{p}")), None)
    call = next(called, None)
    if not program or not (call or matches(folder, f"{tool}.config.*")):
        return None
    before, word, after = call or ([], tool, [])
    start = [shlex.quote(os.path.relpath(program, folder))]
    if "node" in before:
        start = ["node", *_options(before), shlex.quote(word)]
    command = " ".join([*_variables(before), *start, flags, *_options(after)])
    return within(place, command + " --runTestsByPath" * (tool == "jest" and bool(tests)), tests)


def _node(top: str, place: str, tests: list[str]) -> str | None:
    for words in _steps(f"{top}/{place}"):
        if "node" in words and "--test" in words and tests:
            options = [option for option in _options(words) if option != "--test"]
            return within(place, " ".join([*_variables(words), "node", *options, "--test"]), tests)
    return None


def _read_junit(ran: Ran) -> tuple[list[Case], str]:
    return junit(
        ran.report, lambda name, said: bool(re.search(r"\.[cm]?[jt]sx?$", name))
    ), ran.output


def _read_node(ran: Ran) -> tuple[list[Case], str]:
    cases, output = _read_junit(ran)
    return [case._replace(message=re.sub(_WRAPPING, "", case.message)) for case in cases], output


def _read_jest(ran: Ran) -> tuple[list[Case], str]:
    try:
        results: list[dict[str, Any]] = orjson.loads(files.read(ran.report) or b"")["testResults"]
    except (ValueError, KeyError):
        return [], ran.output
    cases = []
    for file in results:
        tests = [t for t in file["assertionResults"] if t["status"] in ("passed", "failed")]
        cases += [
            Case(t["fullName"], t["status"], without_stack("\n".join(t["failureMessages"])))
            for t in tests
        ]
        if file["status"] == "failed" and not tests:
            cases.append(Case(file["name"], "broken", without_stack(file["message"])))
    return cases, ran.output


VITEST = Framework(
    partial(_installed, "vitest", "run --coverage.enabled=false"),
    _FILES,
    r"(?<![\w-])vitest'?(?: run)?(?= |$)",
    _read_junit,
    " --reporter=dot --reporter=junit --outputFile.junit={report}",
    stop=" --bail=1",
)
JEST = Framework(
    partial(_installed, "jest", "--coverage=false"),
    _FILES,
    r"(?<![\w-])jest(?:\.js)?'?(?= |$)",
    _read_jest,
    " --json --outputFile={report}",
)
NODE = Framework(
    _node,
    _FILES,
    r"\bnode(?!.*--test-reporter)(?: [^&;|]*)? --test(?= |$)",
    _read_node,
    " --test-reporter=spec --test-reporter-destination=stdout"
    " --test-reporter=junit --test-reporter-destination={report}",
)
