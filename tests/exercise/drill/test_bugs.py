"""Each language gets every kind of bug, and nothing but logic is touched."""

import pytest

from learner.drill import wording
from learner.project import harness
from learner.project.bugs import Source
from learner.syntax.languages import LANGUAGES, language_of

BODY = """\
    if (paid < price) {
        return 0;
    }
    LOG("%d", paid > price);
    return paid - price + tip; // tip > 1
"""
SCRIPT = BODY.replace("LOG", "console.log")
BARE = BODY.replace("(paid < price)", "paid < price")
SOURCES = {
    "a.py": "def rest(paid, price, tip):\n    if paid < price:\n        return 0\n"
    "    print(paid > price)\n    return paid - price + tip  # tip > 1\n",
    "a.js": f"function rest(paid, price, tip) {{\n{SCRIPT}}}\n",
    "a.ts": f"function rest(paid: number, price: number, tip: number) {{\n{SCRIPT}}}\n",
    "a.tsx": f"const rest = (paid: number, price: number, tip: number) => {{\n{SCRIPT}}};\n",
    "a.go": "package a\nfunc rest(paid, price, tip int) int {\n"
    f"{BARE.replace('LOG', 'log.Printf').replace(';', '')}}}\n",
    "a.rs": "fn rest(paid: i32, price: i32, tip: i32) -> i32 {\n"
    f"{BARE.replace('LOG', 'info!')}}}\n"
    "#[cfg(test)]\nmod tests {\n    fn helper(a: i32, b: i32) -> bool { a > b }\n}\n",
    "a.java": f"class A {{ int rest(int paid, int price, int tip) {{\n{BODY}}} }}\n",
    "a.c": f"int rest(int paid, int price, int tip) {{\n{BODY}}}\n",
    "a.cpp": f"int rest(int paid, int price, int tip) {{\n{BODY}}}\n",
    "a.cs": f"class A {{ int rest(int paid, int price, int tip) {{\n{BODY}}} }}\n",
    "a.rb": "def rest(paid, price, tip)\n  return 0 if paid < price\n"
    "  puts(paid > price)\n  paid - price + tip # tip > 1\nend\n",
    "a.kt": f"fun rest(paid: Int, price: Int, tip: Int): Int {{\n{BODY.replace(';', '')}}}\n",
}


def planted(name, text):
    source = Source(name, language_of(name), text.encode())
    return source, {source.planted(bug).decode(): bug for bug in source.bugs()}


def test_every_language_has_a_sample():
    assert {language_of(name) for name in SOURCES} == set(LANGUAGES)


@pytest.mark.parametrize("name", SOURCES)
def test_every_kind_of_bug_is_found_and_parses(name):
    text = SOURCES[name]
    source, bugs = planted(name, text)
    assert bugs[text.replace("paid < price", "paid <= price")].kind == "boundary"
    assert bugs[text.replace("paid - price", "price - paid")].kind == "swap"
    assert bugs[text.replace("price + tip", "price - tip")].kind == "operator"
    assert bugs[text.replace("price + tip", "price + paid")].kind == "variable"
    assert [bug.kind for changed, bug in bugs.items() if "return 0" not in changed] == ["guard"]
    assert {bug.kind for bug in bugs.values()} == set(wording.KINDS)
    for changed, bug in bugs.items():
        assert source.parses_with(bug) and bug.function.endswith("rest")
        assert "paid > price" in changed
        assert changed.partition("tip > 1")[1:] == text.partition("tip > 1")[1:]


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
    assert harness.is_harness(name)


@pytest.mark.parametrize("name", ["latest.py", "contest/a.py", "Testament.java", "src/inspect.rs"])
def test_what_is_not(name):
    assert not harness.is_harness(name)


def test_rusts_inline_tests_must_stay_and_the_code_above_may_change(tmp_path):
    file = tmp_path / "a.rs"
    file.write_text(SOURCES["a.rs"])
    before = harness.fingerprints(str(tmp_path), ["a.rs"], "cargo test")
    file.write_text(SOURCES["a.rs"].replace("paid", "given"))
    assert harness.changed(str(tmp_path), before, "cargo test") == []
    file.write_text(SOURCES["a.rs"].replace("a > b", "true"))
    assert harness.changed(str(tmp_path), before, "cargo test") == ["a.rs"]
