"""Where a drill's bug comes from, which tests prove it, and what becomes of old drills."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from learner.project import past_fixes
from tests.exercise.drill.projects import CART, CART_TESTS, SHOP, UNITTEST, fix, start
from tests.project.shops import SHOPS, SLOW, opened
from tests.support import FIXTURES
from tests.support.sandbox import Repo

MESSAGE = "Fix shipping at the very limit"


@pytest.fixture
def mended(sandbox):
    """A shop whose history has one fix, and after it a feature."""
    repo = sandbox.repo(SHOP | {"shop/cart.py": CART.replace(">=", ">"), "tests/test_cart.py": ""})
    repo.write("shop/cart.py", CART)
    repo.write("tests/test_cart.py", CART_TESTS)
    repo.write("CHANGELOG.md", f"- {MESSAGE}\n")
    repo.git("add", ".")
    repo.git("commit", "-qm", MESSAGE)
    repo.write("shop/cart.py", CART + "\n\ndef tip(total):\n    return total // 10\n")
    repo.write(
        "tests/test_cart.py", CART_TESTS + "\n    def test_tip(self):\n        cart.tip(1)\n"
    )
    repo.git("commit", "-qam", "Add tips")
    return repo


@pytest.mark.parametrize("flags", [(), ("--from", "history")])
def test_a_past_bug_comes_back_without_a_trace_of_its_fix(sandbox, mended, flags):
    commit = mended.git("rev-parse", "HEAD~").strip()
    drill, folder = start(sandbox, mended, *flags)
    assert drill["from"] == "history" and "test_limit" in drill["output"]
    assert "total > free_from" in (folder / "shop/cart.py").read_text()
    hints = [sandbox.run("drill", "hint", cwd=mended).out for _ in range(3)]
    beside = [path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()]
    seen = str([drill, hints, beside, Repo(folder, sandbox.env).git("log", "-p", "--all")])
    assert MESSAGE not in seen and commit[:7] not in seen and "total >= free_from" not in seen

    shown = sandbox.run("drill", "reveal", cwd=mended).out
    assert MESSAGE in shown and commit[:10] in shown and "+    if total >= free_from:" in shown
    assert start(sandbox, mended)[0]["from"] == "planted"


def test_old_code_that_uses_a_name_which_has_gone_is_no_drill(sandbox):
    old = CART.replace("total >= free_from", "total > 50 and gt(total, free_from)")
    repo = sandbox.repo(SHOP | {"shop/cart.py": old, "tests/test_cart.py": ""})
    repo.write("shop/cart.py", CART)
    at_it = "\n    def test_at_it(self):\n        self.assertEqual(cart.shipping(50, 50), 0)\n"
    repo.write("tests/test_cart.py", CART_TESTS + at_it)
    repo.git("commit", "-qam", MESSAGE)
    refusal, _ = start(sandbox, repo, "--from", "history", expect=1)
    assert "1 broke the build" in refusal["error"]


@pytest.mark.parametrize("also", [("paid - price", "-price + paid"), ("Prices.", "Old prices.")])
def test_a_fix_of_more_than_one_functions_code_comes_back_only_when_asked_for(sandbox, also):
    old = CART.replace(">=", ">").replace(*also)
    repo = sandbox.repo(SHOP | {"shop/cart.py": old, "tests/test_cart.py": ""})
    repo.write("shop/cart.py", CART)
    repo.write("tests/test_cart.py", CART_TESTS)
    repo.git("commit", "-qam", MESSAGE)
    assert start(sandbox, repo)[0]["from"] == "planted"
    sandbox.run("drill", "abandon", cwd=repo)
    assert start(sandbox, repo, "--from", "history")[0]["from"] == "history"


def test_an_old_fix_is_found_after_its_file_was_moved_and_formatted(sandbox, mended):
    (mended / "store").mkdir()
    mended.git("mv", "shop", "store/shop")
    mended.write("store/__init__.py", "")
    mended.write("store/shop/cart.py", CART.replace("    ", "\t").replace(" >= ", ">="))
    mended.commit({"tests/test_cart.py": CART_TESTS.replace("from shop", "from store.shop")})
    later = "commit refs/heads/main\ncommitter A <a@example.invalid> 2000000000 +0000\ndata 0\n"
    stream = later + "from refs/heads/main^0\n" + later * past_fixes.RECENT_COMMITS
    subprocess.run(["git", "fast-import", "--quiet"], cwd=mended, input=stream.encode(), check=True)
    drill, folder = start(sandbox, mended)
    assert drill["from"] == "history"
    assert "\n\tif total > free_from:\n" in (folder / "store/shop/cart.py").read_text()


def test_a_planted_bug_comes_again_only_when_no_other_is_left(sandbox):
    code = "def low(a, b):\n    return a < b\n\n\ndef high(a, b):\n    return a > b\n"
    tests = "import unittest, m\nclass T(unittest.TestCase):\n"
    tests += "    def test_it(self): self.assertFalse(m.low(1, 1) or m.high(1, 1))\n"
    repo, seen = sandbox.repo({"m.py": code, "test_m.py": tests}), []
    for _ in range(3):
        start(sandbox, repo)
        seen.append(sandbox.run("drill", "reveal", "--json", cwd=repo).json["function"])
    assert set(seen[:2]) == {"low", "high"}


def test_either_source_can_be_asked_for(sandbox, mended):
    assert start(sandbox, mended, "--from", "planted")[0]["from"] == "planted"
    refusal, _ = start(sandbox, sandbox.repo(SHOP, name="new"), "--from", "history", expect=1)
    assert "--from planted" in refusal["error"]


def test_code_that_was_not_shown_comes_before_the_history_of_other_code(sandbox, mended):
    sandbox.configure(level="C")
    mine = (mended / "shop/cart.py").read_text()
    sandbox.claude_writes(
        mended, "shop/cart.py", mine.replace("paid - price", "max(paid - price, 0)")
    )
    start(sandbox, mended)
    assert sandbox.run("drill", "reveal", "--json", cwd=mended).json["function"] == "change"


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.full] * (n in SLOW)) for n in SHOPS]
)
def test_a_drill_runs_only_the_tests_that_reach_its_bug(sandbox, name):
    repo, env = opened(sandbox, name)
    drill, folder = start(sandbox, repo, env=env, timeout=900)
    assert "given" in drill["output"].lower() and "unrelated" not in drill["output"].lower()
    assert "at org.junit." not in drill["output"]
    assert fix(repo, folder) == SHOPS[name].source
    sandbox.run("drill", "check", cwd=repo, env=env, timeout=900)


def test_a_coverage_gate_proves_no_bug(sandbox):
    gate = (
        "def pytest_sessionfinish(session):\n"
        "    if 'total >= free_from' not in open('shop/cart.py').read():\n"
        "        session.exitstatus = 1\n"
    )
    tests = "from shop import cart\ndef test_it():\n    cart.shipping(1, 2)\n"
    repo = sandbox.repo(SHOP | {"conftest.py": gate, "tests/test_cart.py": tests})
    refusal, _ = start(
        sandbox, repo, "--test", f"{shlex.quote(sys.executable)} -m pytest", expect=1
    )
    assert "without failing a test" in refusal["error"]


def test_a_command_that_worked_is_used_again_until_it_is_forgotten(sandbox):
    repo, commands = sandbox.repo(SHOP), []
    for flags in (("--test", f"{UNITTEST} -v"), (), ("--test", "auto"), ()):
        commands.append(start(sandbox, repo, *flags)[0]["command"])
        sandbox.run("drill", "abandon", cwd=repo)
    assert commands[:2] == [f"{UNITTEST} -v"] * 2
    assert all(command.endswith("tests/test_cart.py") for command in commands[2:])
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_two_repositories_start_their_drills_at_once(sandbox):
    def starting(mine, other):
        meet = (
            f"touch {sandbox.base}/{mine}; until test -e {sandbox.base}/{other}; do sleep .1; done"
        )
        command = ["drill", "start", "--timeout", "60", "--test", f"{meet}; {UNITTEST}"]
        repo = sandbox.repo(SHOP, name=mine)
        return subprocess.Popen([sandbox.executable, *command], cwd=repo, env=sandbox.env)

    assert [each.wait(200) for each in (starting("a", "b"), starting("b", "a"))] == [0, 0]


def test_an_untouched_copy_expires_and_doctor_gives_the_size_of_the_rest(sandbox):
    repo, folders = sandbox.repo(SHOP), []
    for _ in range(2):
        folders.append(start(sandbox, repo)[1])
        sandbox.run("drill", "reveal", cwd=repo)
    (folders[1] / "idea.txt").write_text("mine")
    folders.append(start(sandbox, repo)[1])
    assert len(sandbox.run("drill", "list", "--json").json["drills"]) == 3
    sandbox.run("drill", "list", env={"LEARNER_NOW": "2099-01-01T00:00:00Z"})
    assert [folder.exists() for folder in folders] == [False, True, True]
    said = json.dumps(sandbox.run("doctor", "--json", expect=None).json)
    assert "The copies of 2 drills take 0." in said


def test_format_2_opens(sandbox):
    shutil.copytree(FIXTURES / "formats/drill-v2", sandbox.data / "drills")
    bug = sandbox.run("drill", "reveal", "--json").json
    assert (bug["from"], bug["message"], bug["line"]) == ("history", "Fix shipping at the limit", 5)


def test_a_drills_card_shows_the_broken_code_and_the_failing_test(sandbox, mended):
    start(sandbox, mended)
    sandbox.run("drill", "reveal", cwd=mended)
    later = {"LEARNER_NOW": "2099-01-01T00:00:00Z"}
    card = json.dumps(sandbox.run("review", "--json", cwd=mended, env=later).json)
    assert re.search(r'"exercise": "def shipping[^"]*total > free_from', card)
    assert '"failure": "test_limit: AssertionError' in card
