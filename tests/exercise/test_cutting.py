"""`learner fill cut`."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.exercise.samples import CART, PROGRAMS, RIGHT, answer, cut_cart
from tests.support.sandbox import snapshot


def test_a_cut_reports_its_holes_and_not_their_code(sandbox):
    repo = sandbox.repo({"src/cart.py": CART})
    result = sandbox.run("fill", "cut", "cart.py", "--hint", "compare", "--json", cwd=repo / "src")
    lines = (repo / "src/cart.py").read_text().splitlines()
    assert (result.json["file"], result.json["function"]) == ("src/cart.py", "total")
    assert [lines[hole["line"] - 1].strip() for hole in result.json["holes"]] == [
        f"# LEARNER-TODO: compare [{result.json['id']}]",
        f"# LEARNER-TODO: write the value to return [{result.json['id']}]",
    ]
    (listed,) = sandbox.run("fill", "list", "--json", cwd=repo).json["exercises"]
    assert listed == result.json
    assert not any(
        code in result.out + (sandbox.data / "events.jsonl").read_text() for code in RIGHT
    )
    stored = [path for path in (sandbox.data / "exercises").rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored} == {0o600}


def test_every_language_cuts_and_restores(sandbox):
    repo = sandbox.repo(PROGRAMS)
    for file in PROGRAMS:
        sandbox.run("fill", "cut", file, "--function", "total", cwd=repo)
        assert "LEARNER_HOLE_2" in (repo / file).read_text()
    sandbox.run("fill", "restore", "--all", cwd=repo)
    assert repo.git("status", "--porcelain") == ""


def test_blanks_per_exercise_sets_the_number_of_holes(sandbox):
    sandbox.configure(blanksPerExercise=3)
    repo, _ = cut_cart(sandbox)
    assert (repo / "cart.py").read_text().count("LEARNER-TODO") == 3


def test_a_copy_leaves_the_tree_alone(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    before = snapshot(repo)
    made = sandbox.run("fill", "cut", "cart.py", "--copy", "--json", cwd=repo).json
    assert "LEARNER-TODO" in Path(made["file"]).read_text()
    sandbox.run("check", cwd=repo)
    answer(Path(made["file"]), "mine")
    (closed,) = sandbox.run("fill", "restore", "--json", cwd=repo).json["restored"]
    assert "if mine:" in Path(closed["attempt"]).read_text()
    assert snapshot(repo) == before


REFUSALS = {
    "../outside.py": "not a file in the repository",
    "../other/cart.py": "not a file in the repository",
    "link.py": "leads to",
    "linked/outside.py": "leads to",
    "blob.py": "binary",
    "node_modules/a.py": "always excluded",
    ".env": "secrets",
    "docs/a.py": "untrackGlobs",
    "missing.py": "does not exist",
    "docs": "is a folder",
    "pipe.py": "not an ordinary file",
    "huge.py": "over 4 MB",
    "notes.txt --lines 1-1": "how to write a comment",
    "a.sql": "--lines A-B",
    "a.sql --lines 2-9": "from 1 to 1",
    "cart.py --function nothing": "total  (lines 6-14)\n  count  (lines 17-18)",
    "twins.py --function m": "ambiguous in twins.py. It could be:\n  A.m  (lines 2-2)\n  B.m",
}


def test_a_refusal_changes_nothing(sandbox):
    sandbox.configure(untrackGlobs=["docs/*"])
    sandbox.repo({"cart.py": CART}, name="other")
    code = dict.fromkeys(["cart.py", "node_modules/a.py", "docs/a.py", ".env", "notes.txt"], CART)
    twins = "class A:\n  def m(s): return s + 1\nclass B:\n  def m(s): return s + 2\n"
    repo = sandbox.repo(code | {"blob.py": CART + "\0", "twins.py": twins, "a.sql": "select 1;\n"})
    repo.write("huge.py", CART + " " * 5_000_000)
    (sandbox.home / "outside.py").write_text(CART)
    (repo / "link.py").symlink_to("../outside.py")
    (repo / "linked").symlink_to(sandbox.home)
    os.mkfifo(repo / "pipe.py")
    before = snapshot(sandbox.home)
    for arguments, reason in REFUSALS.items():
        assert reason in sandbox.run("fill", "cut", *arguments.split(), cwd=repo, expect=1).err
    assert snapshot(sandbox.home) == before | {".claude/learner/exercises/lock": b""}


def test_a_disabled_repository_is_refused(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    sandbox.configure(disabledPaths=[str(repo.root)])
    assert "disabledPaths" in sandbox.run("fill", "cut", "cart.py", cwd=repo, expect=1).err
    assert (repo / "cart.py").read_text() == CART


@pytest.mark.parametrize("options", ["--lines 5-2", "--lines x", "--lines 1-2 --function f"])
def test_wrong_usage_exits_2(sandbox, options):
    sandbox.run("fill", "cut", "cart.py", *options.split(), expect=2)


def test_a_file_is_not_cut_twice_under_any_name(sandbox):
    repo, name = cut_cart(sandbox)
    cut = (repo / "cart.py").read_bytes()
    for options in ([], ["--copy"]):
        assert name in sandbox.run("fill", "cut", "cart.py", *options, cwd=repo, expect=1).err
    (repo / "cart.py").rename(repo / "basket.py")
    assert name in sandbox.run("fill", "cut", "basket.py", cwd=repo, expect=1).err
    assert (repo / "basket.py").read_bytes() == cut


def test_a_filled_exercise_makes_way_for_the_next(sandbox):
    repo, first = cut_cart(sandbox)
    answer(repo / "cart.py", "price >= limit", "result")
    second = sandbox.run("fill", "cut", "cart.py", "--function", "count", "--json", cwd=repo).json
    assert second["id"] in sandbox.run("fill", "restore", first, cwd=repo, expect=1).err
    sandbox.run("fill", "restore", cwd=repo)
    sandbox.run("fill", "restore", first, cwd=repo)
    assert (repo / "cart.py").read_text() == CART


def test_a_link_inside_the_repository_stays_a_link(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    (repo / "link.py").symlink_to("cart.py")
    assert sandbox.run("fill", "cut", "link.py", "--json", cwd=repo).json["file"] == "cart.py"
    sandbox.run("fill", "restore", "link.py", cwd=repo)
    assert (repo / "link.py").is_symlink() and (repo / "cart.py").read_text() == CART


def test_a_cut_is_a_fill_question_on_record(sandbox):
    cut_cart(sandbox)
    asked = json.loads((sandbox.data / "events.jsonl").read_text())
    assert (asked["style"], asked["anchor"]) == ("fill", {"file": "cart.py", "line": 11})


def test_a_hole_in_a_yield_does_not_ask_for_a_return(sandbox):
    source = "def halves(prices):\n    for price in prices:\n        yield price // 2 + price % 2\n"
    repo = sandbox.repo({"cart.py": source})
    sandbox.run("fill", "cut", "cart.py", cwd=repo)
    assert "write the value to yield" in (repo / "cart.py").read_text()
