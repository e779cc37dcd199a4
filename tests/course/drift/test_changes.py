"""Cited code that changed: its diff, its kind of change, and where accepting points the link."""

import shutil

import pytest

from learner.course.drift import changes
from learner.course.drift.fingerprint import Source
from tests.course.drift.conftest import CURRICULUM, FILES, HEAD, LEND, LOANS, TAIL, drift, first
from tests.support import ROOT
from tests.support.sandbox import snapshot

EDITED_AND_MOVED = "import os\n" * 20 + LOANS.replace("    shelf[title] -= 1", "    a()\n    b()")


def test_accepting_after_a_fix_writes_the_new_numbers(sandbox, repo):
    sandbox.run("course", "html", cwd=repo)
    repo.write("shelf/loans.py", EDITED_AND_MOVED)
    before = (repo / "learn/curriculum.html").read_text()
    assert drift(sandbox, repo, "--fix")["fixed"] == 0
    assert (repo / "learn/curriculum.html").read_text() != before
    said = sandbox.run("course", "drift", "--accept", "1.2:read-loans", cwd=repo).out
    assert "accepted shelf/loans.py:5-9 → 25-30" in said
    assert (repo / "learn/curriculum.md").read_text() == CURRICULUM.replace("5-9", "25-30")
    assert "loans.py:25-30" in (repo / "learn/curriculum.html").read_text()
    assert first(drift(sandbox, repo)) == ("unchanged", "shelf/loans.py", [25, 30])


@pytest.mark.parametrize(
    ("now", "why"),
    [
        (HEAD + TAIL.lstrip(), "was not found"),
        (
            "#\n" * 9 + LOANS.replace("import datetime\n\n\ndef lend(shelf, title)", "if ready"),
            "is only known to be at about",
        ),
    ],
    ids=["gone", "its beginning lost"],
)
def test_accepting_refuses_when_the_place_is_not_known(sandbox, repo, now, why):
    repo.write("shelf/loans.py", now)
    before = snapshot(repo / "learn")
    said = sandbox.run("course", "drift", "--accept", "1.2", cwd=repo, expect=1).err
    assert f"learn/curriculum.md:6: the code that was at shelf/loans.py:5-9 {why}" in said
    assert {k: v for k, v in snapshot(repo / "learn").items() if "lock" not in k} == before
    found = drift(sandbox, repo, "--accept", "1.2", "--keep-lines")
    assert first(found) == ("unchanged", "shelf/loans.py", [5, 9])


def test_a_function_is_followed_past_a_helper_that_took_its_lines(sandbox, committed):
    helper = LEND.replace("def lend", "def take") + "\n" * 20
    committed.write("shelf/loans.py", f"{HEAD}{helper}def lend(*what):\n    take(*what)\n{TAIL}")
    assert first(drift(sandbox, committed)) == ("changed", "shelf/loans.py", [30, 31])


def test_a_change_of_code_comes_with_its_diff(sandbox, committed):
    committed.write("shelf/loans.py", "\n" + LOANS.replace("== 0", "<= 0"))
    citation = drift(sandbox, committed)["citations"][0]
    assert (citation["change"], citation["exact"]) == ("code", True)
    rows = ["-    if shelf[title] == 0:", "+    if shelf[title] <= 0:"]
    assert citation["diff"].split("\n")[:4] == [
        "@@ -5,4 +6,4 @@",
        " def lend(shelf, title):",
        *rows,
    ]
    said = sandbox.run("course", "drift", cwd=committed, expect=1).out
    assert all(row in said for row in rows)


def test_a_mended_comment_is_told_apart_and_fixed(sandbox):
    typo = LOANS.replace("-= 1", "-= 1  # one fewr")
    repo = sandbox.repo(FILES | {"shelf/loans.py": typo})
    repo.write("shelf/loans.py", "\n" + typo.replace("fewr", "fewer"))
    said = sandbox.run("course", "drift", cwd=repo, expect=1).out
    assert "(comments only)" in said and "+    shelf[title] -= 1  # one fewer" in said
    assert "Steps to revise" not in said
    assert drift(sandbox, repo, "--fix")["ok"]
    assert first(drift(sandbox, repo)) == ("unchanged", "shelf/loans.py", [6, 10])


def test_code_that_was_cited_before_its_commit_gets_its_diff_too(sandbox):
    repo = sandbox.repo({"README.md": ""})
    for name, content in FILES.items():
        repo.write(name, content)
    sandbox.run("course", "html", cwd=repo)
    repo.write("shelf/loans.py", LOANS.replace("== 0", "<= 0"))
    assert "no diff" in sandbox.run("course", "drift", cwd=repo, expect=1).out
    repo.commit({"shelf/loans.py": LOANS})
    repo.commit({"shelf/loans.py": LOANS.replace("== 0", "<= 0")})
    assert "-    if shelf[title] == 0:" in drift(sandbox, repo)["citations"][0]["diff"]


def test_a_project_that_was_copied_out_of_another_gets_its_diff_too(sandbox):
    repo = sandbox.repo()
    shutil.copytree(ROOT / "examples/tally", repo, dirs_exist_ok=True)
    repo.commit()
    repo.write("split.js", (repo / "split.js").read_text().replace("RangeError", "Error"))
    changed = [c for c in drift(sandbox, repo)["citations"] if c["status"] == "changed"]
    assert changed and all("RangeError" in citation["diff"] for citation in changed)


@pytest.mark.parametrize(
    ("file", "old", "new", "kind"),
    [
        ("a.py", "f(a, 'b')", 'f(\n    a,\n    "b",\n)', "formatting"),
        ("a.py", "x = a + b", "x = (\n    a\n    + b\n)", "formatting"),
        (
            "a.py",
            'def f():\n    """Lnd."""\n    g()',
            'def f():\n    """Lend."""\n    g()',
            "comments",
        ),
        ("a.py", "if a:\n    f()\ng()", "if a:\n    f()\n    g()", "code"),
        ("a.py", "x = (a + b) * c", "x = a + b * c", "code"),
        ("a.py", "x = (a,)", "x = (a)", "code"),
        ("a.py", "x = a[1,]", "x = a[1]", "code"),
        ("a.py", "x = 'a # b'", "x = 'a # c'", "code"),
        ("a.py", "x = 'a b'", "x = 'a  b'", "code"),
        ("a.py", "# Lends", "# Never lends", "code"),
        ("a.ts", "const a = f('b');", 'const a = f("b")', "formatting"),
        ("a.ts", "f(1) /* one */", "// Once.\nf(1)", "comments"),
        ("a.js", "function f() { return 1 }", "function f() { return\n1 }", "code"),
        ("a.js", "x = [a,,]", "x = [a,]", "code"),
        ("a.go", "func f() { g(1,2) }", "func f() {\n\tg(1, 2)\n}", "formatting"),
        ("a.rs", "fn f() -> u8 { g() }", "fn f() -> u8 { g(); }", "code"),
        ("a.rb", "x = 'a#{b}'", 'x = "a#{b}"', "code"),
        ("a.php", "<?php $x = 'a$b';", '<?php $x = "a$b";', "code"),
        ("a.yaml", "a:\n  b: 1", "a:\nb: 1", "code"),
    ],
)
def test_only_what_cannot_change_behaviour_is_called_cosmetic(file, old, new, kind):
    was, now = (Source(text.split("\n")) for text in (old, new))
    assert changes.between(file, was, (1, len(was.lines)), now, (1, len(now.lines))).kind == kind
