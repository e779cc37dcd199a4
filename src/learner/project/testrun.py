"""Finding and running a project's own tests, in any folder."""

from __future__ import annotations

import glob
import os
import re
import shlex
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from learner import paths, process, textfile
from learner.errors import LearnerError
from learner.syntax.languages import language_of

TIME_LIMIT_SECONDS = 300

Status = Literal["passed", "failed", "timed_out", "no_tests", "cannot_run"]

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Most runners exit 0 when they find nothing to run, which must not read as a pass.
_RAN_NONE = re.compile(
    r"^(?:Ran 0 tests|running 0 tests|[#ℹ] tests 0$|0 examples,|0 runs,)|no tests ran"
    r"|\[no test files\]|\[no tests to run\]|No tests? (?:were |files )?(?:found|to run)"
    r"|No test is available|Error: no test specified|^  0 passing",
    re.MULTILINE,
)
_RAN_SOME = re.compile(
    r"^(?:Ran [1-9]|running [1-9]|[#ℹ] tests [1-9]|ok .*(?:s|\(cached\))$|FAIL|--- FAIL)"
    r"|\b[1-9]\d{0,9} (?:passed|passing|failed|failing|errors?)\b|Tests run: [1-9]",
    re.MULTILINE,
)
_SHELL_CANNOT_RUN = (126, 127)


@dataclass(frozen=True)
class TestRun:
    __test__ = False

    command: str
    status: Status
    output: str

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def tail(self, lines: int = 40) -> str:
        return "\n".join(line[:400] for line in self.output.strip("\n").split("\n")[-lines:])


def run(
    command: str,
    folder: str,
    *,
    timeout: float = TIME_LIMIT_SECONDS,
    env: Mapping[str, str] | None = None,
) -> TestRun:
    """Run a shell command in a folder. `env` adds to the environment. No process outlives it."""
    # Python trusts a .pyc whose source has the same size and second, as after a quick fix.
    usual = {"PYTHONDONTWRITEBYTECODE": "1", "CI": "1", "NO_COLOR": "1"}
    if sources := python_sources(folder):
        usual["PYTHONPATH"] = ":".join(filter(None, [sources, os.environ.get("PYTHONPATH")]))
    with _dying_tidily():
        done = process.run(
            ["/bin/sh", "-c", command],
            timeout=timeout,
            cwd=folder,
            env={**os.environ, **usual, **(env or {})},
        )
    output = _COLOURS.sub("", done.output)
    return TestRun(command, _status(done, output), output)


def detect(folder: str, file: str = "") -> str | None:
    """The command that runs the tests from `folder`, or None if none shows.

    `file`, relative to the folder, picks the nearest project in a monorepo, and the runner for
    its own language where there are several.
    """
    language = language_of(file)
    wanted = language.name if language else ""
    places = [os.path.dirname(file)]
    while places[-1]:
        places.append(os.path.dirname(places[-1]))
    own = [runner for runner, languages in _RUNNERS.items() if wanted in languages.split()]
    for runners in (own, [_make] if own else list(_RUNNERS)):
        for place in places:
            for runner in runners:
                if command := runner(os.path.join(folder, place).rstrip("/"), folder):
                    return f"cd {shlex.quote('./' + place)} && {command}" if place else command
    return None


def python_for(place: str, top: str) -> str:
    """The interpreter of the nearest virtual environment up to `top`, else the one in use."""
    while paths.is_within(place, top):
        for name in (".venv", "venv", "env"):
            if os.path.exists(f"{place}/{name}/bin/python"):
                return f"{place}/{name}/bin/python"
        if place == top:
            break
        place = os.path.dirname(place)
    beside_pytest = os.path.dirname(os.path.realpath(shutil.which("pytest") or "/"))
    return shutil.which("python3", path=beside_pytest) or "python3"


def python_sources(folder: str) -> str:
    """Its `src`, if Python packages lie there: tests would import an installed copy, or none."""
    has_packages = _matches(folder, "src/*/__init__.py") and not _matches(folder, "src/__init__.py")
    return f"{folder}/src" if has_packages else ""


def _status(done: process.Finished, output: str) -> Status:
    if done.timed_out:
        return "timed_out"
    if done.code in _SHELL_CANNOT_RUN or (done.code and "No module named pytest" in output):
        return "cannot_run"
    if _RAN_NONE.search(output) and not _RAN_SOME.search(output):
        return "no_tests"
    return "passed" if done.ok else "failed"


@contextmanager
def _dying_tidily() -> Iterator[None]:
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


def _matches(place: str, *patterns: str) -> list[str]:
    return [name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=place))]


def _text(path: str) -> str:
    try:
        return textfile.read_text(path) or ""
    except LearnerError:
        return ""


def _python(place: str, top: str) -> str | None:
    projects = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
    if place != top and not _matches(place, *projects):
        return None
    folders = ("tests/", "test/", "", "tests/*/", "test/*/", "*/", "*/tests/", "src/*/tests/")
    tests = _matches(place, *(f + name for f in folders for name in ("test*.py", "*_test.py")))
    if not tests:
        return None
    python = python_for(place, top)
    has_pytest = shutil.which("pytest", path=os.path.dirname(python) or None)
    if has_pytest or "unittest" not in _text(f"{place}/{tests[-1]}"):
        return f"{shlex.quote(python)} -m pytest -q -p no:cacheprovider"
    start = os.path.dirname(tests[0])
    in_package = not start or os.path.exists(f"{place}/{start}/__init__.py")
    where = "" if in_package else f" -s {shlex.quote(start)}"
    return f"{shlex.quote(python)} -m unittest discover{where}"


def _node(place: str, top: str) -> str | None:
    try:
        scripts = (textfile.read_object(f"{place}/package.json") or {}).get("scripts")
    except LearnerError:
        return None
    script = scripts.get("test") if isinstance(scripts, dict) else None
    if not isinstance(script, str) or "no test specified" in script:
        return None
    for lock_file, manager in (("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")):
        if (_matches(place, lock_file) or _matches(top, lock_file)) and shutil.which(manager):
            return f"{manager} test"
    return "npm test"


def _gradle(place: str, top: str) -> str | None:
    if _matches(place, "gradlew"):
        return "./gradlew test"
    return "gradle test" if _matches(place, "settings.gradle", "settings.gradle.kts") else None


def _maven(place: str, top: str) -> str | None:
    if not _matches(place, "pom.xml"):
        return None
    return "./mvnw -B test" if _matches(place, "mvnw") else "mvn -B test"


def _ruby(place: str, top: str) -> str | None:
    bundle = "bundle exec " if _matches(place, "Gemfile") else ""
    if _matches(place, ".rspec", "spec/*_spec.rb", "spec/*/*_spec.rb"):
        return f"{bundle}rspec"
    return f"{bundle}rake test" if _matches(place, "Rakefile") and _matches(place, "test") else None


def _cmake(place: str, top: str) -> str | None:
    if not _matches(place, "build/CTestTestfile.cmake"):
        return None
    return "cmake --build build && ctest --test-dir build --output-on-failure"


def _make(place: str, top: str) -> str | None:
    for name in _matches(place, "GNUmakefile", "makefile", "Makefile"):
        if target := re.search(r"^(test|check) *:(?!=)", _text(f"{place}/{name}"), re.MULTILINE):
            return f"make {target[1]}"
    return None


def _when(command: str, *patterns: str) -> Callable[[str, str], str | None]:
    return lambda place, top: command if _matches(place, *patterns) else None


# Each runner, with the languages whose code it tests.
_RUNNERS: dict[Callable[[str, str], str | None], str] = {
    _python: "python",
    _node: "javascript typescript tsx",
    _when("go test ./...", "go.mod"): "go",
    _when("cargo test", "Cargo.toml"): "rust",
    _maven: "java kotlin",
    _gradle: "java kotlin",
    _when("dotnet test", "*.sln", "*.slnx", "*Test*.csproj"): "csharp",
    _ruby: "ruby",
    _cmake: "c cpp",
    _make: "c cpp",
}
