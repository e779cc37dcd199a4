"""Exercises whose file was staged, stashed or checked out along the way."""

import pytest

from tests.exercise.samples import CART, CART_TEST, RIGHT, answer
from tests.exercise.test_working import fill, outcomes

STAGED = "staged copy still has holes"


@pytest.fixture
def repo(sandbox):
    repo = sandbox.repo({"cart.py": CART, "test_cart.py": CART_TEST})
    fill(sandbox, repo, "cut", "cart.py", "--function", "total")
    return repo


@pytest.mark.parametrize("no_git", [{}, {"PATH": "/nowhere"}])
def test_a_restore_says_that_the_holes_are_still_staged(sandbox, repo, no_git):
    repo.git("add", "-u")
    assert "fill restore" in sandbox.run("check", "--staged", cwd=repo, expect=1).out
    index = (repo / ".git/index").read_bytes()
    assert f"{STAGED}: run `git add cart.py`" in fill(sandbox, repo, "restore", env=no_git).out
    assert (repo / ".git/index").read_bytes() == index
    assert "run `git add cart.py`" in sandbox.run("check", "--staged", cwd=repo, expect=1).out


@pytest.mark.parametrize("ending", ["check", "done"])
def test_so_does_an_answer_that_stays(sandbox, repo, ending):
    repo.git("add", "-u")
    answer(repo / "cart.py", *RIGHT)
    assert STAGED in fill(sandbox, repo, ending).out


def test_a_broken_index_does_not_stop_a_restore(sandbox, repo):
    repo.write(".git/index", "broken")
    assert STAGED not in fill(sandbox, repo, "restore").out
    assert (repo / "cart.py").read_text() == CART


@pytest.mark.parametrize("ending", ["restore", "done"])
@pytest.mark.parametrize("commands", [["stash", "status"], ["checkout cart.py", "status"]])
def test_giving_up_through_git_is_not_a_right_answer(sandbox, repo, commands, ending):
    for command in commands:
        repo.git(*command.split())
    fill(sandbox, repo, ending)
    assert outcomes(sandbox) == ["question.skipped"]


@pytest.mark.parametrize("ending", ["restore", "done"])
def test_unless_the_person_says_that_it_is(sandbox, repo, ending):
    answer(repo / "cart.py", *RIGHT)
    fill(sandbox, repo, ending, "--verdict", "ok")
    assert outcomes(sandbox) == ["ok"]


def test_a_check_passes_nothing_while_the_holes_are_in_a_stash(sandbox, repo):
    repo.git("stash")
    assert "stash@{0}" in fill(sandbox, repo, "check", expect=1).err
    assert outcomes(sandbox) == []
    repo.git("stash", "apply")
    answer(repo / "cart.py", "limit < price", "result")
    fill(sandbox, repo, "check")
    assert outcomes(sandbox) == ["ok"]


@pytest.mark.parametrize("then", ["version", "status", "add -u", "stash"])
def test_typing_the_original_back_is_right_whatever_git_then_notes(sandbox, repo, then):
    answer(repo / "cart.py", *RIGHT)
    assert (repo / "cart.py").read_text() == CART
    repo.git(*then.split())
    assert STAGED not in fill(sandbox, repo, "check").out
    assert outcomes(sandbox) == ["ok"]
