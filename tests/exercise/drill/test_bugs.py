"""Each language gets every kind of bug, and nothing but logic is touched."""

import pytest

from learner.project import testfiles
from learner.project.bugs import Source
from learner.project.mistakes import PLAUSIBLE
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


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "kind"),
    [
        ("a.py", "async def f(a):\n    await a.save()\n", "await ", "", "await"),
        ("a.ts", "async function f(a) {\n  await a.save()\n}", "await ", "", "await"),
        ("a.py", "def f(a):\n  try: a()\n  except E:\n    raise\n", "raise", "pass", "swallowed"),
        (
            "a.go",
            "package a\nfunc f() (int, error) {\n if err != nil {\n  return 0, err\n }\n}\n",
            "0, err",
            "0, nil",
            "swallowed",
        ),
        ("a.rs", "fn f() {\n    save()?;\n}", "save()?", "let _ = save()", "swallowed"),
        (
            "a.py",
            "def f(a, seen=None):\n    if seen is None:\n        seen = []\n    return seen\n",
            "None):\n    if seen is None:\n        seen = []",
            "[]):",
            "default",
        ),
        ("a.py", "def f(a):\n    return list(a.rows)\n", "list(a.rows)", "a.rows", "copy"),
        ("a.js", "function f(a) { return [...a].sort() }", "[...a]", "a", "copy"),
        (
            "A.java",
            "class A { L f() { return new ArrayList<>(a); } }",
            "new ArrayList<>(a)",
            "a",
            "copy",
        ),
        ("a.py", "def f(a):\n    return a is None\n", "a is None", "not a", "falsy"),
        ("a.ts", "function f(a) { return a.size ?? 10 }", "??", "||", "falsy"),
        (
            "a.py",
            "def f(s):\n    s.go()\n    s.cache.clear()\n",
            "    s.cache.clear()\n",
            "",
            "step",
        ),
        ("a.py", "def f(a, key):\n    return g(a, key=key)\n", ", key=key", "", "argument"),
        ("a.py", "def f(a):\n    return a.rsplit('.')\n", "rsplit", "split", "call"),
    ],
)
def test_the_mistakes_that_agents_make_are_likely_ones(name, text, old, new, kind):
    source, bugs = planted(name, text)
    bug = bugs[text.replace(old, new)]
    assert bug.kind == kind and bug.odds >= PLAUSIBLE and source.parses_with(bug)


def test_a_forgotten_guard_is_likely_only_for_an_edge_case():
    edge, main = "    if not age:\n        return\n", "    if age > most:\n        raise Old\n"
    text = f"def f(age, most):\n{edge}{main}    go(age, most)\n"
    bugs = planted("a.py", text)[1]
    assert bugs[text.replace(main, "")].odds < PLAUSIBLE <= bugs[text.replace(edge, "")].odds


def test_bugs_that_nobody_would_write_come_last():
    text = (
        "def f(i, items, kind):\n    if isinstance(items, kind):\n        return i == len(items)\n"
    )
    bugs = planted("a.py", text)[1]
    assert len(bugs) == 2 and all(bug.odds < PLAUSIBLE for bug in bugs.values())


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        # A name is left unused.
        ("a.js", "function f(on) {\n  this.on = !!on;\n  go();\n}", "  this.on = !!on;\n", ""),
        (
            "a.py",
            "def f(a):\n    big = a.size > 9\n    go()\n    return a.old or big\n",
            " or big",
            "",
        ),
        # The function loses its point.
        ("a.py", "def f(s):\n    return s.left.ok() or s.right.ok() and go\n", " and go", ""),
        ("a.py", "def f(key):\n    return g(1, key=key)\n", ", key=key", ""),
        (
            "a.py",
            "def old_or_large(s):\n    go()\n    return s.old or s.large\n",
            " or s.large",
            "",
        ),
        # The code beside it shows the slip.
        ("a.py", "def f(a):\n    go()\n    return a.strip()  # Strip it.\n", ".strip()", ""),
        ("a.py", "def f(a):\n    return a[len(a) - 1]\n", " - 1", ""),
        ("a.py", "def f(a, b):\n    return a > b if a.open else a >= b\n", "a > b", "a >= b"),
        ("a.py", "def f(y):\n    return (y - 1) * 4 - (y - 1) * 9\n", "(y - 1) * 9", "y * 9"),
    ],
)
def test_a_bug_that_its_author_could_not_have_missed_is_unlikely(name, text, old, new):
    assert planted(name, text)[1][text.replace(old, new)].odds < 0.3
