"""A cut file is renamed, another takes its name, and the person commits the holes by hand."""

import pytest

from tests.exercise.samples import CART, CART_TEST, RIGHT, answered
from tests.exercise.test_lifecycle import later

NEWCOMERS = {
    "a stranger": "from basket import total\n",
    "the original": CART,
    "an older version": CART.replace("round(result, 2)", "result"),
}


@pytest.fixture
def repo(sandbox):
    repo = sandbox.repo({"cart.py": CART, "test_cart.py": CART_TEST})
    sandbox.run("fill", "cut", "cart.py", "--function", "total", cwd=repo)
    (repo / "cart.py").rename(repo / "basket.py")
    return repo


@pytest.mark.parametrize("newcomer", ["a stranger", "the original"])
def test_a_restore_finds_the_holes_and_leaves_the_newcomer_alone(sandbox, repo, newcomer):
    repo.commit({"cart.py": NEWCOMERS[newcomer]})
    assert "Restored basket.py" in sandbox.run("fill", "restore", cwd=repo).out
    assert (repo / "basket.py").read_text() == CART
    assert (repo / "cart.py").read_text() == NEWCOMERS[newcomer]


def test_a_file_that_only_looks_filled_is_left_alone_until_it_is_named(sandbox, repo):
    filled = answered((repo / "basket.py").read_text(), "True", "0")
    repo.commit({"cart.py": filled})
    (restored,) = sandbox.run("fill", "restore", "--json", cwd=repo).json["restored"]
    assert ((repo / "cart.py").read_text(), (repo / "basket.py").read_text()) == (filled, CART)
    sandbox.run("fill", "restore", restored["id"], "--file", "cart.py", cwd=repo)
    assert (repo / "cart.py").read_text() == CART


def test_a_copy_of_the_holes_is_named_and_restored_next(sandbox, repo):
    cut = (repo / "basket.py").read_text()
    repo.commit({"cart.py": cut})
    said = sandbox.run("fill", "restore", cwd=repo).out
    assert ((repo / "cart.py").read_text(), (repo / "basket.py").read_text()) == (CART, cut)
    assert "open in basket.py." in sandbox.hook("Stop", repo)["reason"]
    advice = said.partition("still in basket.py")[2].split("`")[1].split()
    sandbox.run(*advice[1:], cwd=repo)
    assert (repo / "basket.py").read_text() == CART


@pytest.mark.parametrize("newcomer", [CART, CART + "LIMIT = 1\n"])
def test_a_purge_spares_the_attempt_that_it_replaces(sandbox, repo, newcomer):
    cut = (repo / "basket.py").read_text()
    attempt = cut.replace("LEARNER_HOLE_1", "my_guess")
    repo.commit({"cart.py": newcomer, "basket.py": attempt})
    sandbox.run("uninstall", "--purge", "--yes", cwd=repo)
    assert ((repo / "cart.py").read_text(), (repo / "basket.py").read_text()) == (newcomer, CART)
    saved = {p.name: p.read_text() for p in sandbox.claude_dir.glob("learner-saved/*/*")}
    # The last commit still has the holes, so the original is spared too.
    assert saved == {"attempt-1.py": attempt, "basket.py": CART}


def test_a_right_answer_passes_beside_a_copy_of_the_holes(sandbox, repo):
    repo.write("cart.py", answered((repo / "basket.py").read_text(), *RIGHT))
    said = sandbox.run("fill", "check", cwd=repo).out
    assert "The tests pass" in said and "still in basket.py" in said


def test_an_editors_ignored_history_is_left_alone(sandbox, repo):
    cut = (repo / "basket.py").read_text()
    repo.commit({".gitignore": "history/\n", "history/cart.py": cut, "cart.py": CART})
    repo.git("rm", "basket.py")
    assert "Restored cart.py" in sandbox.run("fill", "restore", cwd=repo).out
    assert (repo / "history/cart.py").read_text() == cut


def test_a_new_cut_under_the_old_name_does_not_end_the_exercise(sandbox, repo):
    repo.commit({"cart.py": CART})
    assert "already cut" in sandbox.run("fill", "cut", "basket.py", cwd=repo, expect=1).err
    sandbox.run("fill", "cut", "cart.py", cwd=repo)
    listed = sandbox.run("fill", "list", "--json", cwd=repo).json["exercises"]
    assert [exercise["file"] for exercise in listed] == ["basket.py", "cart.py"]


def test_a_day_later_it_is_not_taken_for_filled(sandbox, repo):
    repo.commit({"cart.py": CART})
    reply = sandbox.hook("SessionStart", repo, env=later(days=2), source="startup")
    assert "basket.py was left with a hole" in reply["systemMessage"]


@pytest.mark.parametrize("newcomer", NEWCOMERS)
def test_a_stop_is_blocked_once_the_exercise_is_abandoned(sandbox, repo, newcomer):
    repo.commit({"cart.py": NEWCOMERS[newcomer]})
    assert sandbox.hook("Stop", repo) == {}
    reason = sandbox.hook("Stop", repo, env=later(minutes=31))["reason"]
    assert "open in basket.py." in reason and "learner fill restore" in reason


def test_learner_check_agrees(sandbox, repo):
    repo.commit({"cart.py": CART})
    found = sandbox.run("check", "--json", cwd=repo, env=later(minutes=31), expect=1).json
    assert found["leftovers"] == ["basket.py"]
