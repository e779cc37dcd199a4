"""Each language gets every kind of bug, and nothing but logic is touched."""

import pytest

from learner.project import testfiles
from learner.project.bugs import Source
from learner.syntax.languages import language_of
from tests.syntax.test_conformance import sample


def planted(name, text):
    source = Source(name, language_of(name), text.encode())
    return source, {source.planted(bug).decode(): bug for bug in source.bugs()}


def test_a_wrong_variable_is_one_used_in_the_same_way():
    text = "def f(log, a, b):\n    save(log)\n    x = size(a)\n    return size(b)\n"
    assert list(planted("a.py", text)[1]) == [text.replace("size(b)", "size(a)")]


def test_a_guard_goes_without_leaving_a_gap_or_an_orphaned_comment():
    guard = "    if not a:\n        return\n\n"
    text = f"def f(a):\n    go()\n\n{guard}    run()\n"
    assert list(planted("a.py", text)[1]) == [text.replace(guard, "")]
    assert planted("a.py", text.replace(guard, "    # Nothing to do.\n" + guard))[1] == {}


@pytest.mark.parametrize(
    "name",
    [
        "tests/a.py",
        "a/test_a.py",
        "a_test.go",
        "a.test.ts",
        "a.spec.js",
        "test.js",
        "src/test/java/A.java",
        "ATest.kt",
        "App.Tests/A.cs",
        "spec/a_spec.rb",
        "__tests__/a.js",
        "conftest.py",
        "package.json",
        "jest.config.js",
    ],
)
def test_what_is_part_of_the_tests(name):
    assert testfiles.is_harness(name)


@pytest.mark.parametrize("name", ["latest.py", "contest/a.py", "Testament.java", "src/inspect.rs"])
def test_what_is_not(name):
    assert not testfiles.is_harness(name)


def test_rusts_inline_tests_must_stay_and_the_code_above_may_change(tmp_path):
    file = tmp_path / "a.rs"
    file.write_text(sample("rust"))
    before = testfiles.fingerprints(str(tmp_path), ["a.rs"], "cargo test")
    file.write_text(sample("rust").replace("paid", "given"))
    assert testfiles.changed(str(tmp_path), before, "cargo test") == []
    file.write_text(sample("rust").replace("a > b", "true"))
    assert testfiles.changed(str(tmp_path), before, "cargo test") == ["a.rs"]
