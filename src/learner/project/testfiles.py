"""What counts as the tests: no bug goes there, and a fix must leave it alone."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable

from learner import files
from learner.syntax import languages

# A cut needs only the last of these patterns, so the others are compiled when they are used.
_TEST_FOLDER = (
    r"^testing/|(?:^|/)(?:(?i:tests?|specs?|testdata|e2e|cypress)|__(?:tests|mocks|snapshots)__"
    r"|[^/]*[.a-z]Tests?)/"
)
# Maven and Gradle build all of this into the product, a `TypeSpec` or a package `test` too.
_PRODUCT_FOLDER = r"(?:^|/)src/main/(?:java|kotlin|scala|groovy)/"
_TEST_FILE = r"(?i:^tests?[._-]|[._-](?:tests?|spec|unittest)\.)|\wTests?\."
_ASIDE = (
    r"(?:^|/)(?:examples?|samples?|demos?|docs?|scripts|bench(?:es|marks?)?|migrations|\.\w+)/"
    r"|(?:^|/)(?:setup\.py|noxfile\.py|build\.rs|[^/]*\.config\.\w+)$"
)
_SCRIPT = r"(?:\b(?:python[\d.]*|node|ruby|sh|bash) +|(?:^|[;&|]) *(?=\./))([\w./-]+)"
_TEST_FUNCTION = re.compile(r"(?:^|\.)[Tt]est(?:_|[A-Z])")


def is_test(file: str) -> bool:
    """Whether a file is a test, or a helper or data of the tests."""
    if product := re.search(_PRODUCT_FOLDER, file):
        return bool(re.search(_TEST_FOLDER, file[: product.start() + 1]))
    name = os.path.basename(file)
    if re.search(_TEST_FOLDER, file) or re.search(_TEST_FILE, name):
        return True
    language = re.search("(?i:test|spec)|IT", name) and languages.language_of(name)
    return bool(language and re.search(language.test_files, name))


def is_aside(path: str) -> bool:
    """Whether a file is an example, a script or the like, and not the product itself."""
    # Java's folders are package names, and `com/example/` is the commonest of them.
    return bool(re.search(_ASIDE, path.partition("src/main/")[0]))


def is_harness(file: str, command: str = "") -> bool:
    """Whether a file is a test, a runner's settings, or the script that is run."""
    scripts = map(os.path.normpath, re.findall(_SCRIPT, command))
    return is_test(file) or bool(settings_among([file])) or file in scripts


def is_test_function(name: str) -> bool:
    return bool(_TEST_FUNCTION.search(name))


def start_of_inline_tests(file: str, source: bytes) -> int:
    """Where the tests begin in a source file; its end, if it has none."""
    found = re.search(pattern, source) if (pattern := inline_tests(file)) else None
    return found.start() if found else len(source)


def fingerprints(folder: str, names: Iterable[str], command: str) -> dict[str, str]:
    found = {name: _fingerprint(folder, name, command) for name in names}
    # JSON cannot hold a name that is not text.
    return {name: mark for name, mark in found.items() if mark and name.isprintable()}


def settings_among(names: Iterable[str]) -> list[str]:
    """These decide which tests run, so a new one changes the tests too."""
    settings = _settings()
    return [n for n in names if n.isprintable() and settings.fullmatch(os.path.basename(n))]


@functools.cache
def _settings() -> re.Pattern[str]:
    return re.compile("|".join(language.test_settings for language in languages.every()))


def changed(folder: str, before: dict[str, str], command: str) -> list[str]:
    return [name for name, mark in before.items() if _fingerprint(folder, name, command) != mark]


def inline_tests(file: str) -> bytes:
    language = languages.language_of(file)
    return language.inline_tests if language else b""


def _fingerprint(folder: str, name: str, command: str) -> str:
    import hashlib  # Hooks ask what is a test, and need no digest.

    whole = is_harness(name, command)
    if not (whole or inline_tests(name)) or not os.path.isfile(f"{folder}/{name}"):
        return ""
    data = files.read(f"{folder}/{name}") or b""
    tests = data if whole else data[start_of_inline_tests(name, data) :]
    if not (whole or tests):
        return ""
    # An editor may change the line ends of a file that was only opened and saved.
    return hashlib.sha256(tests.replace(b"\r\n", b"\n").rstrip()).hexdigest()[:24]
