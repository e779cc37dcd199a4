"""`learner fill hint`, `check`, `diff` and `done`, and what they put on record."""

import json
import re
from pathlib import Path

import pytest

from tests.exercise.samples import CART, CART_TEST, RIGHT, answer, cut_cart
from tests.support.sandbox import snapshot

IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


def fill(sandbox, repo, *arguments, **how):
    return sandbox.run("fill", *arguments, cwd=repo, **how)


def outcomes(sandbox):
    events = map(json.loads, (sandbox.data / "events.jsonl").read_text().splitlines())
    return [event.get("verdict", event["type"]) for event in events][1:]


def test_hints_come_in_stages_hole_by_hole(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    given = [fill(sandbox, repo, "hint", "--json").json for _ in range(4)]
    assert [(hint["hole"], hint["stage"]) for hint in given] == [(1, 1), (1, 2), (1, 3), (2, 1)]
    assert given[0]["hint"].startswith(
        'Its description says: "The sum of the prices over the limit."'
    )
    assert '"test_adds_the_prices_over_the_limit", in test_cart.py' in given[0]["hint"]
    assert given[1]["hint"] == "The original compares values. It uses limit and price."
    assert given[2]["hint"] == "Fill in the blanks: price __ limit"
    assert "no hole 3" in fill(sandbox, repo, "hint", "--hole", 3, expect=1).err


def test_any_solution_that_passes_counts_and_stays(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    answer(repo / "cart.py", "price < limit", "result")
    failed = fill(sandbox, repo, "check", expect=1).out
    assert "0 != 5" in failed and "The tests fail." in failed
    mine = (repo / "cart.py").read_text().replace("price < limit", "limit < price")
    repo.write("cart.py", mine)
    assert fill(sandbox, repo, "check", "--json").json["tests"] == "passed"
    assert (repo / "cart.py").read_text() == mine
    assert fill(sandbox, repo, "list", "--json").json["exercises"] == []
    assert outcomes(sandbox) == ["ok"]
    assert "if limit < price: │ if price > limit:" in fill(sandbox, repo, "diff").out
    due = sandbox.run("status", "--json", cwd=repo, env={"LEARNER_NOW": "2099-01-01T00:00:00Z"})
    assert due.json["due"] == 1


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (lambda text: text.replace("LEARNER_HOLE_1", RIGHT[0]), 11),
        (lambda text: re.sub(".*write the condition.*\n", "", text), 11),
        (lambda text: text.replace("LEARNER_HOLE_1", RIGHT[0]).replace("the condition", "it"), 11),
    ],
)
def test_a_hole_is_open_until_marker_and_placeholder_are_both_gone(sandbox, edit, line):
    repo, _ = cut_cart(sandbox)
    text = (repo / "cart.py").read_text().replace("LEARNER_HOLE_2", RIGHT[1])
    repo.write("cart.py", edit(re.sub(".*write the value to return.*\n", "", text)))
    result = fill(sandbox, repo, "check", "--test", "true", "--json", expect=1).json
    assert (result["ok"], result["holes"]) == (False, [{"hole": 1, "line": line}])
    assert "still has a hole" in fill(sandbox, repo, "done", expect=1).err


def test_with_no_tests_no_pass_is_claimed(sandbox):
    repo, _ = cut_cart(sandbox)
    answer(repo / "cart.py", "limit < price", "result")
    result = fill(sandbox, repo, "check", expect=1).out
    assert "No tests were found" in result and "pass" not in result
    assert outcomes(sandbox) == []
    fill(sandbox, repo, "restore", "--verdict", "ok", "--theme", "Loops")
    assert outcomes(sandbox) == ["ok"] and "Loops" in (sandbox.data / "recap.md").read_text()


def test_a_package_below_src_is_tested_without_being_installed(sandbox):
    repo = sandbox.repo({"src/cart/__init__.py": CART, "test_cart.py": CART_TEST})
    fill(sandbox, repo, "cut", "src/cart/__init__.py", "--function", "total")
    answer(repo / "src/cart/__init__.py", *RIGHT)
    assert fill(sandbox, repo, "check", "--json").json["control"] == "noticed"


def test_tests_that_hang_are_stopped(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    answer(repo / "cart.py", "any(iter(int, 1))", "result")
    result = fill(sandbox, repo, "check", "--timeout", 1, "--json", expect=1).json
    assert result["tests"] == "timed_out"


def test_a_copy_is_tested_without_touching_the_tree(sandbox):
    repo, _ = cut_cart(sandbox, "--copy", tests=True)
    before = snapshot(repo)
    copy = Path(fill(sandbox, repo, "list", "--json").json["exercises"][0]["file"])
    assert "LEARNER_HOLE_1" in fill(sandbox, repo, "check", "--json", expect=1).json["output"]
    answer(copy, "limit < price", "result")
    fill(sandbox, repo, "check")
    assert snapshot(repo) == before and not any((sandbox.base / "tmp").iterdir())
    assert outcomes(sandbox) == ["ok"]


@pytest.mark.parametrize(
    ("answers", "outcome"), [(None, "question.skipped"), (("a", "b"), "revisit"), (RIGHT, "ok")]
)
def test_a_restore_records_what_became_of_the_attempt(sandbox, answers, outcome):
    repo, _ = cut_cart(sandbox)
    if answers:
        answer(repo / "cart.py", *answers)
    fill(sandbox, repo, "restore")
    assert outcomes(sandbox) == [outcome]
    spots = sandbox.run("status", "--json", cwd=repo).json["weak_spots"]
    assert ("Writing total in cart.py" in str(spots)) == (outcome == "revisit")


def test_the_conversation_never_gets_the_original_of_an_open_hole(sandbox):
    repo, _ = cut_cart(sandbox, tests=True, env=IN_SESSION)
    for command in ("list", "hint", "hint", "hint", "keep", "check", "diff", "diff --json"):
        result = fill(sandbox, repo, *command.split(), env=IN_SESSION, expect=None)
        assert not any(code in result.out + result.err for code in RIGHT), command
    fill(sandbox, repo, "restore", env=IN_SESSION)
    assert RIGHT[0] in fill(sandbox, repo, "diff", env=IN_SESSION).out


def test_copying_a_revealed_answer_is_not_ok(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    assert RIGHT[0] in fill(sandbox, repo, "diff").out
    repo.write("cart.py", CART)
    fill(sandbox, repo, "check")
    assert outcomes(sandbox) == ["revisit"]


def test_tests_that_never_reach_the_holes_prove_nothing_until_one_does(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    repo.write("test_cart.py", CART_TEST.replace("total([1, 2, 3], 1)", "5"))
    answer(repo / "cart.py", "limit < price", "result")
    runs = sandbox.base / "runs"
    check = ("check", "--test", f"echo >>{runs}; python3 -m unittest")
    before = snapshot(repo)
    result = fill(sandbox, repo, *check, "--json", expect=1).json
    assert (result["ok"], result["tests"], result["verdict"]) == (False, "unproven", None)
    assert "prove nothing" in fill(sandbox, repo, *check, expect=1).out
    # Twice on the attempt; and only once in the copy, as it is and for each hole.
    assert runs.read_text().count("\n") == 5
    assert outcomes(sandbox) == [] and snapshot(repo) == before
    assert not any((sandbox.base / "tmp").iterdir())

    repo.write("test_cart.py", CART_TEST)
    assert fill(sandbox, repo, *check, "--json").json["control"] == "noticed"
    assert outcomes(sandbox) == ["ok"]


@pytest.mark.parametrize("otherwise", ["exit 1", "exit 127"])
def test_a_copy_that_cannot_run_only_qualifies_a_pass(sandbox, otherwise):
    repo, _ = cut_cart(sandbox, tests=True)
    answer(repo / "cart.py", *RIGHT)
    repo.write(".git/only-here", "")
    said = fill(sandbox, repo, "check", "--test", f"test -e .git/only-here || {otherwise}").out
    assert "The tests pass" in said and "not known whether they reach your code" in said
    assert outcomes(sandbox) == ["ok"]


def test_a_right_answer_with_its_markers_left_in_is_told_to_delete_them(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    text = (repo / "cart.py").read_text()
    repo.write("cart.py", text.replace("LEARNER_HOLE_1", RIGHT[0]))
    assert "do not notice" in fill(sandbox, repo, "check", "--test", "true", expect=1).out
    text = (repo / "cart.py").read_text()
    repo.write("cart.py", text.replace("LEARNER_HOLE_2", RIGHT[1]))
    said = fill(sandbox, repo, "check", expect=1).out
    assert "Delete the LEARNER-TODO comments at lines 11, 15, then check again." in said


def test_the_open_holes_are_listed_below_the_output_of_the_tests(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    *above, first, second = fill(sandbox, repo, "check", expect=1).out.splitlines()
    assert "NameError" in str(above)
    assert first.startswith("Hole 1 is open") and second.startswith("Hole 2 is open")


def test_a_number_for_an_id_and_a_folder_for_a_file_are_explained(sandbox):
    repo, _ = cut_cart(sandbox)
    assert "--hole 2" in fill(sandbox, repo, "hint", 2, expect=1).err
    repo.write("shop/a.py", CART)
    for folder in ("shop", "."):
        said = fill(sandbox, repo, "cut", folder, expect=1).err
        assert f"{folder} is a folder" in said and "Name a file in it" in said


def test_status_names_an_exercise_while_it_is_open_here(sandbox):
    repo, _ = cut_cart(sandbox)
    assert "open in cart.py" in sandbox.run("status", cwd=repo).out
    assert "Exercise" not in sandbox.run("status", cwd=sandbox.repo(name="other")).out
    fill(sandbox, repo, "restore")
    assert "Exercise" not in sandbox.run("status", cwd=repo).out
