"""A drill from start to each of its endings, through the executable."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from learner.drill import wording
from tests.exercise.drill.projects import (
    CART,
    CART_TESTS,
    SHOP,
    UNITTEST,
    differing,
    drill_folders,
    fix,
    start,
    traces,
)
from tests.support import FIXTURES
from tests.support.sandbox import Repo


@pytest.fixture
def shop(sandbox):
    return sandbox.repo(SHOP)


def entries(sandbox, name):
    return [json.loads(line) for line in (sandbox.data / name).read_text().splitlines()]


def test_a_drill_runs_from_start_to_a_pass_and_never_touches_the_project(sandbox, shop):
    shop.write("shop/notes.txt", "untracked")
    shop.write("shop/cart.py", CART + "# uncommitted\n")
    before = traces(shop)
    drill, folder = start(sandbox, shop)
    assert "FAILED" in drill["output"]
    assert (folder / "shop/notes.txt").read_text() == "untracked"
    assert (folder / "shop/cart.py").read_text().endswith("# uncommitted\n")
    assert sandbox.run("drill", "check", "--json", cwd=shop, expect=1).json["tests"] == "failed"

    (folder / "shop/cart.py").write_text(
        "def shipping(t, f):\n    return 5 * (t < f)\ndef change(a, b):\n    return -b + a\n"
    )
    checked = sandbox.run("drill", "check", "--json", cwd=folder / "shop").json
    assert (checked["ok"], checked["verdict"], checked["id"]) == (True, "ok", drill["id"])
    assert traces(shop) == before
    assert "has ended" in sandbox.run("drill", "check", cwd=shop, expect=1).err

    bug = sandbox.run("drill", "reveal", "--json", cwd=shop).json
    assert bug["state"] == "passed"
    asked, answered = entries(sandbox, "events.jsonl")
    assert (asked["files"], answered["verdict"]) == (["shop/cart.py"], "ok")
    assert bug["original"].strip().split("\n")[0] not in asked["prompt"]
    assert entries(sandbox, "cards.jsonl")[0]["kind"] == "drill"
    later = {"LEARNER_NOW": "2099-01-01T00:00:00Z"}
    assert sandbox.run("status", "--json", cwd=shop, env=later).json["due"] == 1


def test_nothing_gives_the_place_away(sandbox, shop):
    shop.commit({"shop/a.py": "", "shop/z.py": ""})
    shop.write("shop/cart.py.orig", CART)
    shop.write(".git/info/exclude", "*.orig\n")
    subprocess.run(["python3", "-m", "compileall", "-q", "."], cwd=shop, check=True)
    started = sandbox.run("drill", "start", cwd=shop)
    listed = sandbox.run("drill", "list", "--json").json["drills"]
    copy = Repo(drill_folders(sandbox)[0] / "app", sandbox.env)
    assert [drill["folder"] for drill in listed] == [str(copy.root)]
    for said in (started, sandbox.run("drill", "check", cwd=shop, expect=1)):
        assert "shop/cart.py" not in said.out + said.err
    assert not (sandbox.data / "events.jsonl").exists()

    assert copy.git("status", "--porcelain", "--ignored") == ""
    assert len(copy.git("log", "--all", "--reflog", "--oneline").splitlines()) == 1
    assert copy.git("fsck", "--unreachable") == ""
    files = [copy / name for name in copy.git("ls-files").split()]
    assert len({file.stat().st_mtime_ns for file in files}) == 1
    changed = [(copy / f"shop/{name}.py").stat().st_ctime_ns for name in ("a", "cart", "z")]
    assert changed == sorted(changed)
    beside = [path for path in copy.root.parent.rglob("*") if path.is_file()]
    assert not [path for path in beside if CART.encode() in path.read_bytes()]


def test_the_failure_is_shown_however_many_lines_follow_it(sandbox, shop):
    drill, _ = start(sandbox, shop, "--test", f"{UNITTEST} || {{ seq 1000; false; }}")
    assert drill["output"].startswith("FAIL: test_") and drill["output"].endswith("\n1000")


def test_hints_narrow_down_and_taking_them_all_means_revisit(sandbox, shop):
    _, folder = start(sandbox, shop)
    hints = [sandbox.run("drill", "hint", "--json", cwd=shop).json for _ in range(4)]
    assert [hint["stage"] for hint in hints] == [1, 2, 3, 3]
    fix(shop, folder)
    assert sandbox.run("drill", "check", "--json", cwd=shop).json["verdict"] == "revisit"
    bug = sandbox.run("drill", "reveal", "--json", cwd=shop).json
    assert bug["file"] in hints[0]["hint"]
    assert bug["function"] in hints[0]["hint"] + hints[1]["hint"]
    first, last = (int(w.strip(",")) for w in hints[2]["hint"].split() if w[0].isdecimal())
    assert first <= bug["line"] <= last < first + 6


@pytest.mark.parametrize(("output", "stage"), [("FAIL: test_total", 0), ("FAIL: subtotals", 1)])
def test_the_first_hint_goes_beyond_the_failing_output(output, stage):
    secret = SimpleNamespace(file="cart.py", function="Cart.total", kind="guard", near=(3, 8))
    hints = wording.hints(secret, output)
    assert ["Cart.total" in hint for hint in hints].index(True) == stage


def test_a_start_names_the_folder_before_the_failing_output(sandbox, shop):
    lines = sandbox.run("drill", "start", cwd=shop).out.splitlines()
    assert lines[1].strip() == sandbox.run("drill", "list", "--json").json["drills"][0]["folder"]


def test_reveal_ends_the_drill_and_schedules_it(sandbox, shop):
    _, folder = start(sandbox, shop)
    bug = sandbox.run("drill", "reveal", "--json", cwd=shop).json
    assert CART.split("\n")[bug["line"] - 1] == bug["original"].split("\n")[0]
    assert bug["planted"] in (folder / bug["file"]).read_text()
    assert f"shop/cart.py:{bug['line']}" in sandbox.run("drill", "reveal", cwd=shop).out
    assert [event.get("verdict") for event in entries(sandbox, "events.jsonl")] == [None, "revisit"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tests/test_cart.py", CART_TESTS.replace("self.assertEqual", "print")),
        ("tests/test_cart.py", None),
        ("conftest.py", "collect_ignore_glob = ['*']\n"),
    ],
)
def test_changed_tests_do_not_pass(sandbox, shop, name, content):
    _, folder = start(sandbox, shop)
    (folder / name).write_text(content) if content else (folder / name).unlink()
    checked = sandbox.run("drill", "check", "--json", cwd=shop, expect=1).json
    assert (checked["tests"], checked["changed_tests"]) == ("changed", [name])


def test_a_new_test_and_other_line_ends_are_no_change_to_the_tests(sandbox, shop):
    _, folder = start(sandbox, shop)
    fix(shop, folder)
    (folder / "tests/test_mine.py").write_text("import shop\n")
    (folder / "tests/test_cart.py").write_bytes(CART_TESTS.replace("\n", "\r\n").encode())
    assert "you fixed it" in sandbox.run("drill", "check", cwd=shop).out


def test_a_seed_repeats_the_bug_and_an_untouched_folder_goes_with_abandon(sandbox, shop):
    # A seed chooses only among bugs that are about as likely, so the shop needs a second.
    shop.write("shop/cart.py", CART + "\n\ndef owes(paid, price):\n    return paid < price\n")
    owes = "\n    def test_owes(self):\n        self.assertFalse(cart.owes(3, 3))\n"
    shop.write("tests/test_cart.py", CART_TESTS + owes)
    planted = []
    for seed in (1, 1, 4, 5, 6):
        _, folder = start(sandbox, shop, "--seed", seed)
        planted.append((folder / "shop/cart.py").read_text())
        assert "cart" not in sandbox.run("drill", "abandon", cwd=shop).out
        assert not folder.parent.exists()
    assert planted[0] == planted[1] and len(set(planted)) > 1
    assert "cart" not in (sandbox.data / "events.jsonl").read_text()


def test_work_in_the_folder_is_deleted_only_with_a_yes(sandbox, shop):
    drill, folder = start(sandbox, shop)
    assert drill["id"] in sandbox.run("drill", "start", cwd=shop, expect=1).err
    assert "a drill's copy" in sandbox.run("drill", "start", cwd=folder, expect=1).err
    assert "is open" in sandbox.run("drill", "clean", drill["id"], "--yes", expect=1).err
    (folder / "idea.txt").write_text("mine")
    assert sandbox.run("drill", "abandon", "--json", cwd=shop).json["kept"]
    assert "--yes" in sandbox.run("drill", "clean", expect=1).err
    assert (folder / "idea.txt").exists()
    assert sandbox.run("drill", "clean", "--yes", "--json").json == {"deleted": [drill["id"]]}
    assert drill_folders(sandbox) == []


def test_only_purge_removes_a_drill_on_uninstall(sandbox, shop):
    _, folder = start(sandbox, shop)
    sandbox.run("uninstall", "--yes")
    assert (folder / "shop/cart.py").exists()
    sandbox.run("uninstall", "--purge", "--yes")
    assert not folder.exists()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_bug_goes_into_what_claude_wrote(sandbox, seed):
    sandbox.configure(level="C")
    repo = sandbox.repo(SHOP | {"shop/cart.py": CART.partition("def change")[0]})
    sandbox.claude_writes(repo, "shop/cart.py", CART)
    start(sandbox, repo, "--seed", seed)
    assert sandbox.run("drill", "reveal", "--json", cwd=repo).json["function"] == "change"


@pytest.mark.parametrize("form", [b"\xef\xbb\xbf%s", b"# coding: latin-1\r\n# caf\xe9\r\n%s"])
def test_the_file_keeps_its_encoding_line_ends_and_mode(sandbox, shop, form):
    shop.write("shop/cart.py", form % CART.replace("\n", "\r\n").encode()).chmod(0o755)
    _, folder = start(sandbox, shop, "shop/cart.py")
    planted = (folder / "shop/cart.py").read_bytes()
    assert differing(shop, folder) == ["shop/cart.py"]
    assert planted.startswith(form[:-2]) and planted.count(b"\n") == planted.count(b"\r\n")
    assert (folder / "shop/cart.py").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"shop/cart.py": CART.replace("5", "6")}, [], "fail in the copy before any bug"),
        ({"tests/test_cart.py": ""}, ["--test", UNITTEST], "No tests ran"),
        ({}, ["--test", "no-such-runner"], "could not be started"),
        ({}, ["--test", "true"], "went unnoticed"),
        ({}, ["--test", f"mkdir ../once && {UNITTEST}"], "passed once, then failed"),
        ({}, ["shop/__init__.py"], "no condition, calculation or guard"),
        ({}, ["tests/test_cart.py"], "part of the tests"),
        ({}, ["shop/missing.py"], "not a file in"),
        ({}, [".gitignore"], "not in a language"),
        ({"vendor/lib.py": CART}, ["vendor/lib.py"], "always excluded"),
    ],
)
def test_a_start_that_cannot_succeed_says_why_and_leaves_nothing(
    sandbox, files, arguments, message
):
    refusal, _ = start(sandbox, sandbox.repo(SHOP | files), *arguments, expect=1)
    assert message in refusal["error"]
    assert drill_folders(sandbox) == []


def test_no_tests_no_repository_and_a_disabled_one_are_refused(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    assert "No tests were found" in start(sandbox, repo, expect=1)[0]["error"]
    assert "not inside a git" in start(sandbox, sandbox.home, expect=1)[0]["error"]
    sandbox.configure(disabledPaths=[str(repo.root)])
    assert "disabledPaths" in start(sandbox, repo, expect=1)[0]["error"]
    assert "No drill is open" in sandbox.run("drill", "hint", cwd=repo, expect=1).err
    assert "no drill ../x" in sandbox.run("drill", "abandon", "../x", expect=1).err


def test_a_drill_outlives_its_project(sandbox, shop):
    _, folder = start(sandbox, shop)
    fix(shop, folder)
    shutil.rmtree(shop)
    assert sandbox.run("drill", "check", "--json", cwd=folder).json["verdict"] == "ok"


def test_format_1_opens_and_a_newer_one_is_left_untouched(sandbox):
    shutil.copytree(FIXTURES / "formats/drill-v1", sandbox.data / "drills")
    assert "shop/cart.py" in sandbox.run("drill", "hint").out
    bug = sandbox.run("drill", "reveal", "--json").json
    assert (bug["id"], bug["line"], bug["kind"]) == ("0a1b2c3d", 5, "boundary")

    stored = sandbox.data / "drills/0a1b2c3d.json"
    stored.write_text(newer := json.dumps(json.loads(stored.read_text()) | {"v": 3}))
    assert "format 3" in sandbox.run("drill", "abandon", expect=1).err
    sandbox.run("drill", "clean", "--yes")
    assert stored.read_text() == newer


def test_a_start_fits_a_screen_and_status_names_the_open_drill(sandbox, shop):
    noisy = f"seq 100; {UNITTEST}"
    said = sandbox.run("drill", "start", "--test", noisy, "--seed", 1, cwd=shop).out
    assert "FAILED" in said and len(said.splitlines()) <= 30
    assert "learner drill check" in sandbox.run("status", cwd=shop).out
    assert "Drill" not in sandbox.run("status", cwd=sandbox.repo(name="other")).out
    sandbox.run("drill", "reveal", cwd=shop)
    assert "Drill" not in sandbox.run("status", cwd=shop).out


def test_a_glimpse_keeps_the_first_failure_and_the_summary():
    lines = wording.glimpse("ok\n" * 5 + "not ok 6\n" + "ok\n" * 60 + "# fail 1").split("\n")
    assert (lines[0], lines[-1], len(lines)) == ("not ok 6", "# fail 1", 21)


def test_help_cuts_no_description_short(sandbox):
    assert "..." not in sandbox.run("drill", "--help").out.partition("Commands:")[2]
