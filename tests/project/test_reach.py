"""Finding the tests that reach a function, running those alone, and reading their results."""

import os
import shutil

import pytest

from learner.git import commits, repository
from learner.project import copies, past_fixes, testrun
from learner.project.copy_contents import Inventory
from learner.project.reach import Suite
from tests.exercise.drill.projects import CART, CART_TESTS, SHOP
from tests.project.shops import SHOPS, SLOW, opened
from tests.support import FIXTURES

RUNNERS = [pytest.param(name, marks=[pytest.mark.full] * (name in SLOW)) for name in SHOPS]


def inventory(repo):
    return Inventory(repository.require(os.fspath(repo)))


@pytest.fixture
def data(sandbox, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(sandbox.claude_dir))
    return sandbox.data


@pytest.mark.parametrize("name", RUNNERS)
def test_only_they_run_and_a_failure_is_told_from_a_broken_build(sandbox, monkeypatch, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    source = shop.files[shop.source]
    with copies.scratch(inventory(repo)) as copy:
        near = next(Suite(copy.inventory, copy.folder).selections(shop.source, "rest"))
        assert (near.scope, near.tests) == ("near", (shop.test,))
        run = copy.run(near.command, 900)
        assert run.passed and [case.outcome for case in run.cases] == ["passed"], run.output

        copy.write(shop.source, source.replace("paid - price", "paid + price").encode())
        run = copy.run(near.command, 900)
        [failure] = run.failures
        assert run.failed_a_test and "given" in failure.name.lower()
        assert "13" in failure.message and "7" in failure.message and "13" in run.output
        assert "dump files" not in run.output and "surefire-reports" not in run.output

        copy.write(shop.source, source.replace("paid - price", "paid - - )").encode())
        run = copy.run(near.command, 900)
        assert run.status == "failed" and not run.built and not run.failed_a_test, run.output


def test_a_function_is_reached_through_its_callers(sandbox):
    files = {
        "shop/__init__.py": "",
        "shop/tax.py": "def rate(): return 2\ndef other(): return 1\n",
        "shop/till.py": "from shop import tax\ndef gross(a): return a * tax.rate()\n",
        "tests/test_a.py": "from shop.till import gross\ndef test(): gross(1)\n",
        "tests/test_b.py": "from shop.tax import other\ndef test(): other()\n",
        "tests/test_c.py": "def test(): pass\n",
        "tests/helpers.py": "from shop.tax import rate\ndef test_data(): rate()\n",
    }
    suite = Suite(inventory(sandbox.repo(files)))
    assert suite.users("shop/tax.py", "rate") == [("shop/till.py", "gross")]
    assert [(each.scope, each.tests) for each in suite.selections("shop/tax.py", "rate")] == [
        ("near", ("tests/test_a.py",)),
        ("wide", ("tests/test_a.py", "tests/test_b.py")),
        ("whole", ()),
    ]


def test_a_test_file_that_is_named_after_the_function_is_the_nearest(sandbox):
    test = "import reply\ndef test(): reply.get()\n"
    names = ("reply/test_get", "request/test_get", "reply/test_send", "app/test_reply_to")
    files = {"reply.py": "def get(): return 2\n"} | {f"tests/{name}.py": test for name in names}
    near = next(Suite(inventory(sandbox.repo(files))).selections("reply.py", "get"))
    assert "tests/reply/test_get.py" in near.tests and all("get" in each for each in near.tests)


def test_a_check_widens_to_no_test_that_sleeps_or_is_far_off(sandbox):
    files = {
        "tax.py": "def rate(): return 2\n",
        "till.py": "import tax\ndef gross(a): return a * tax.rate()\n",
        "tests/test_tax.py": "import tax\ndef test(): sleep(tax.rate())\n",
        "tests/test_beside.py": "import till\ndef test(): pass\n",
        "tests/test_slow.py": "import till\ndef test(): sleep(till.gross(1))\n",
        "more/test_caller.py": "import till\ndef test(): till.gross(1)\n",
        "more/test_far.py": "import till\ndef test(): pass\n",
    }
    _, wide, _ = Suite(inventory(sandbox.repo(files))).selections("tax.py", "rate", quick=True)
    assert wide.tests == ("more/test_caller.py", "tests/test_beside.py", "tests/test_tax.py")


@pytest.mark.parametrize("name", [each for each in RUNNERS if each.values[0] == "go"])
def test_a_go_test_that_hangs_is_stopped_and_has_failed(sandbox, monkeypatch, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    near = next(Suite(inventory(repo)).selections(shop.source, "rest"))
    passing = testrun.run(near.command + " -count=1", os.fspath(repo))
    repo.write(shop.source, shop.files[shop.source].replace("return paid - price", "for {}"))
    run = testrun.run(testrun.until_a_failure(near.command, passing), os.fspath(repo), timeout=120)
    [failure] = run.failures
    assert run.failed_a_test and "timed out" in failure.message


def test_a_function_inside_another_is_reached_through_that_one(sandbox):
    files = {
        "tax.py": "def rate(n):\n    def check(a): return a > n\n    return check\n",
        "test_a.py": "from tax import rate\ndef test(): rate(1)(2)\n",
        "test_b.py": "import tax\ndef test(): check = 1\n",
    }
    near = next(Suite(inventory(sandbox.repo(files))).selections("tax.py", "rate.check"))
    assert near.tests == ("test_a.py",)


@pytest.mark.parametrize(
    "setting", ["norecursedirs = .git typed", "addopts = --ignore=tests/typed"]
)
def test_a_file_that_pytest_is_told_to_pass_over_is_not_named(sandbox, setting):
    test = "from tax import rate\ndef test(): rate()\n"
    files = {"tax.py": "def rate(): return 2\n", "pytest.ini": f"[pytest]\n{setting}\n"}
    repo = sandbox.repo(files | {"tests/typed/test_tax.py": test, "tests/test_a.py": test})
    found = Suite(inventory(repo)).selections("tax.py", "rate")
    assert [each.tests for each in found] == [("tests/test_a.py",), ()]


def test_what_worked_is_remembered_in_format_1_until_it_is_forgotten(sandbox, data):
    other = "import unittest\nfrom shop import cart\ndef test(): pass\n"
    project = inventory(sandbox.repo(SHOP | {"tests/test_other.py": other}))
    given = Suite(project, given="make prove")
    given.remember("shop/cart.py", "change", *given.selections("shop/cart.py"))
    assert next(Suite(project).selections("shop/cart.py"))[:2] == ("make prove", "remembered")

    [stored] = (data / "tests").iterdir()
    shutil.copy(FIXTURES / "formats/tests-v1/remembered.json", stored)
    first, second, *_ = Suite(project).selections("shop/cart.py", "change")
    assert first.command == "python3 -m unittest -v" and "tests/test_other.py" in second.tests
    Suite(project, given="auto")
    assert next(Suite(project).selections("shop/cart.py")).scope == "near"
    stored.write_text("{")
    assert next(Suite(project).selections("shop/cart.py")).scope == "near"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_is_undone_beside_later_changes_but_not_under_them(sandbox, newline):
    repo = sandbox.repo(SHOP | {"shop/cart.py": CART.replace(">=", ">")})
    repo.commit({"shop/cart.py": CART, "tests/test_cart.py": CART_TESTS + "# limit\n"})
    today = CART.replace("return 0", "return int()").replace("\n", newline)
    repo.write("shop/cart.py", today.encode())
    here = repository.require(os.fspath(repo))
    commit = past_fixes.candidates(here)[0]
    assert [commit] == commits.recent(here, 1, commit.id[:8])
    fix = past_fixes.undo(here, commit)
    assert fix.undone == {"shop/cart.py": today.replace(">=", ">").encode()}
    assert fix.tests == ["tests/test_cart.py"]
    repo.write("shop/cart.py", CART.replace("total >= free_from", "free_from <= total"))
    assert past_fixes.undo(here, commit) is None


def test_a_guard_that_a_fix_added_goes_even_if_it_was_reworded_since(sandbox):
    old = "def share(total, n):\n    n = int(n)\n    return total / n\n"
    new = old.replace("    return", "    if n == 0:\n        return 0\n    return")
    repo = sandbox.repo({"a.py": old})
    repo.commit({"a.py": new, "test_a.py": "def test(): pass\n"})
    repo.write("a.py", new.replace("n == 0", "not n"))
    here = repository.require(os.fspath(repo))
    assert past_fixes.undo(here, past_fixes.candidates(here)[0]).undone == {"a.py": old.encode()}


_MANY = {
    "pytest": "def test_filler_{0}():\n    assert False\n",
    "unittest": "class Filler{0}(unittest.TestCase):\n    def test_it(self): self.fail()\n",
    "go": "func TestFiller{0}(t *testing.T) {{ t.Fail() }}\n",
}


@pytest.mark.parametrize("name", [each for each in RUNNERS if each.values[0] in _MANY])
def test_of_a_long_file_only_the_tests_that_name_the_function_run(sandbox, monkeypatch, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    repo.write(shop.test, "\n".join([shop.files[shop.test], *map(_MANY[name].format, range(40))]))
    near, wide, *_ = Suite(inventory(repo)).selections(shop.source, "rest")
    run = testrun.run(near.command, os.fspath(repo))
    assert run.passed and len(run.cases) == 1, run.output
    assert len(testrun.run(wide.command, os.fspath(repo)).failures) >= 40
