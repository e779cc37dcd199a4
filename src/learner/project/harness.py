"""What counts as the tests: no bug goes there, and a fix must leave it alone."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable

from learner import files

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:(?i:tests?|specs?|testing|testdata|e2e|cypress)|__(?:tests|mocks|snapshots)__"
    r"|[^/]*[.a-z]Tests?)/"
)
_TEST_FILE = re.compile(
    r"(?i:^(?:tests?|spec)[._-]|[._-](?:tests?|spec|unittest)\.)|\w(?:Tests?|Spec)\.|^Test[A-Z]"
)
# These decide which tests run, so a new one changes the tests too.
_SETTINGS = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|package\.json"
    r"|(?:jest|vitest|vite|ava|karma|playwright)\.(?:config|conf|setup|workspace)\..*|\.mocharc.*"
    r"|(?:GNUm|[Mm])akefile|CMakeLists\.txt|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?"
    r"|Rakefile|\.rspec"
)
_SCRIPT = re.compile(r"(?:\b(?:python[\d.]*|node|ruby|sh|bash) +|(?:^|[;&|]) *(?=\./))([\w./-]+)")
_TEST_FUNCTION = re.compile(r"(?:^|\.)[Tt]est(?:_|[A-Z])")
_RUST_TESTS = re.compile(rb"#\[(?:cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{|test\])")


def is_harness(file: str, command: str = "") -> bool:
    """Whether a file is a test, a test's data, a runner's settings, or the script that is run."""
    name = os.path.basename(file)
    return bool(
        _TEST_FOLDER.search(file)
        or _TEST_FILE.search(name)
        or _SETTINGS.fullmatch(name)
        or file in map(os.path.normpath, _SCRIPT.findall(command))
    )


def is_test_function(name: str) -> bool:
    return bool(_TEST_FUNCTION.search(name))


def start_of_inline_tests(file: str, source: bytes) -> int:
    """Where Rust's tests begin in a source file; its end, if it has none."""
    found = _RUST_TESTS.search(source) if file.endswith(".rs") else None
    return found.start() if found else len(source)


def fingerprints(folder: str, names: Iterable[str], command: str) -> dict[str, str]:
    found = {name: _fingerprint(folder, name, command) for name in names}
    # JSON cannot hold a name that is not text.
    return {name: mark for name, mark in found.items() if mark and name.isprintable()}


def settings_among(names: Iterable[str]) -> list[str]:
    return [n for n in names if n.isprintable() and _SETTINGS.fullmatch(os.path.basename(n))]


def changed(folder: str, before: dict[str, str], command: str) -> list[str]:
    return [name for name, mark in before.items() if _fingerprint(folder, name, command) != mark]


def _fingerprint(folder: str, name: str, command: str) -> str:
    whole = is_harness(name, command)
    if not (whole or name.endswith(".rs")) or not os.path.isfile(f"{folder}/{name}"):
        return ""
    data = files.read(f"{folder}/{name}") or b""
    tests = data if whole else data[start_of_inline_tests(name, data) :]
    if not (whole or tests):
        return ""
    # An editor may change the line ends of a file that was only opened and saved.
    return hashlib.sha256(tests.replace(b"\r\n", b"\n").rstrip()).hexdigest()[:24]
