"""pytest and unittest."""

import os
import re
import shlex
from fnmatch import fnmatch

from learner import paths
from learner.syntax.runners import Case, Framework, Ran, junit, matches, within

_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_FILES = r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$"
_LEFT_OUT = r"(?m)(?:^norecursedirs *=|--ignore(?==))(=[^\s\"']+|.*(?:\n[ \t]+.*)*)"
_FAILURE = r"(?ms)^(?:FAIL|ERROR): (\S+) \((\S+?)\).*?\n-{70}\n(.*?)(?=^={70}$|^-{70}\nRan )"


def whole_suite(place: str, top: str) -> str | None:
    import shutil

    from learner.syntax.facts import text_in

    if place != top and not matches(place, *_PROJECTS):
        return None
    folders = ("tests/", "test/", "", "tests/*/", "test/*/", "*/", "*/tests/", "src/*/tests/")
    tests = matches(place, *(f + name for f in folders for name in ("test*.py", "*_test.py")))
    if not tests:
        return None
    python = _python_for(place, top)
    has_pytest = shutil.which("pytest", path=os.path.dirname(python) or None)
    python = python.removeprefix(f"{place}/")
    if has_pytest or "unittest" not in text_in(f"{place}/{tests[-1]}"):
        return f"{shlex.quote(python)} -m pytest -q -p no:cacheprovider"
    start = os.path.dirname(tests[0])
    in_package = not start or os.path.exists(f"{place}/{start}/__init__.py")
    where = "" if in_package else f" -s {shlex.quote(start)}"
    return f"{shlex.quote(python)} -m unittest discover{where}"


def _python_for(place: str, top: str) -> str:
    """The interpreter of the nearest virtual environment up to `top`, else the one in use."""
    import shutil

    while paths.is_within(place, top):
        for name in (".venv", "venv", "env"):
            if os.path.exists(f"{place}/{name}/bin/python"):
                return f"{place}/{name}/bin/python"
        if place == top:
            break
        place = os.path.dirname(place)
    beside_pytest = os.path.dirname(os.path.realpath(shutil.which("pytest") or "/"))
    return shutil.which("python3", path=beside_pytest) or "python3"


def _pytest(top: str, place: str, tests: list[str]) -> str | None:
    from learner.syntax.facts import text_in

    folder = f"{top}/{place}".rstrip("/")
    command = whole_suite(folder, top) or ""
    if " -m pytest" not in command:
        return None
    settings = [text_in(f"{each}/{name}") for each in (folder, top) for name in _PROJECTS]
    if any(_is_left_out(test, "\n".join(settings)) for test in tests):
        return None
    # A coverage gate fails any run of a few tests. The flag exists only with the plugin.
    measures = any(re.search(r"addopts\s*=(?:(?!\n\S+ *=|\n\[)[\s\S])*--cov", t) for t in settings)
    return within(place, f"{command} --tb=short{' --no-cov' if measures else ''}", tests)


def _is_left_out(test: str, settings: str) -> bool:
    """pytest runs a file that is named, even one that its settings tell it to pass over."""
    lists = " ".join(re.findall(_LEFT_OUT, settings))
    patterns = (word.removeprefix("./").rstrip("/") for word in re.findall(r"[\w.*?/-]+", lists))
    return any(fnmatch(f"/{test}/", f"*/{each}/*") for each in patterns if each[:1] not in ".*")


def _unittest(top: str, place: str, tests: list[str]) -> str | None:
    command = whole_suite(f"{top}/{place}".rstrip("/"), top) or ""
    if " -m unittest" not in command:
        return None
    if " -s " in command or not tests:
        # Outside a package, only discovery puts the tests' own folder on the path.
        modules = (os.path.basename(test).removesuffix("py") for test in tests)
        return within(place, command + "".join(f" -k {shlex.quote(name)}" for name in modules))
    return within(place, command.removesuffix(" discover"), tests)


def _narrow_pytest(command: str, names: list[str]) -> str:
    # Unlike `FILE::NAME`, this does not fail the run over a class that pytest does not collect.
    return f"{command} -k {shlex.quote(' or '.join(names))}"


def _narrow_unittest(command: str, names: list[str]) -> str:
    return command.partition(" -k ")[0] + "".join(f" -k {shlex.quote(name)}" for name in names)


def _read_pytest(ran: Ran) -> tuple[list[Case], str]:
    return junit(ran.report, lambda name, said: said == "collection failure"), ran.output


def _read_unittest(ran: Ran) -> tuple[list[Case], str]:
    """It has no report for programs, and does not name the tests that pass."""
    cases = [
        Case(name, "broken" if "_FailedTest" in home else "failed", _raised(trace))
        for name, home, trace in re.findall(_FAILURE, ran.output)
    ]
    count = sum(map(int, re.findall(r"^Ran (\d{1,6}) tests? in", ran.output, re.M)))
    return cases + [Case("", "passed")] * (count - len(cases)), ran.output


def _raised(trace: str) -> str:
    return re.split(r'(?m)^  File ".*\n(?:    .*\n)*', trace)[-1].strip()


PYTEST = Framework(
    _pytest,
    _FILES,
    r"\bpytest\b",
    _read_pytest,
    " --junitxml={report}",
    "PYTEST_ADDOPTS",
    _narrow_pytest,
    " -x",
)
UNITTEST = Framework(
    _unittest, _FILES, r"-m unittest\b", _read_unittest, narrow=_narrow_unittest, stop=" -f"
)
