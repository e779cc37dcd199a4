import pytest

from tests.exercise.samples import CART, answer, cut_cart
from tests.support.faults import each_fault
from tests.support.sandbox import snapshot


@pytest.mark.parametrize("every", [17, pytest.param(1, marks=pytest.mark.full)])
def test_a_fault_at_any_step_of_a_purge_spares_the_original_and_the_attempt(sandbox, every):
    repo, _ = cut_cart(sandbox)
    answer(repo / "cart.py", "mine")
    attempt = (repo / "cart.py").read_bytes()
    purge = ("uninstall", "--purge", "--yes")
    for run in each_fault(sandbox, *purge, every=every):
        sandbox.run(*purge)
        saved = snapshot(sandbox.claude_dir / "learner-saved").values()
        assert CART.encode() in [(repo / "cart.py").read_bytes(), *saved], run
        assert attempt in saved, run


def test_a_dry_run_lists_the_exercises_that_it_would_restore(sandbox):
    repo, name = cut_cart(sandbox)
    before = snapshot(repo), snapshot(sandbox.claude_dir)
    said = sandbox.run("uninstall", "--dry-run").out
    assert f"Restore {repo / 'cart.py'} (exercise {name})" in said
    assert (snapshot(repo), snapshot(sandbox.claude_dir)) == before
