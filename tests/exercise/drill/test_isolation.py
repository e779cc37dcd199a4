"""The tests run the copy, write nothing into the project, and leave no process behind."""

import os
import signal
import subprocess
import time

import pytest

from learner import process
from tests.exercise.drill.projects import (
    CART,
    SHOP,
    UNITTEST,
    drill_folders,
    fix,
    start,
    traces,
)
from tests.support.sandbox import Sandbox

APART = {"lib/shop/__init__.py": "", "lib/shop/cart.py": CART} | {
    name: text for name, text in SHOP.items() if not name.startswith("shop")
}
# The two ways in which installers make a project editable.
FINDER = """\
import sys
from importlib.util import spec_from_file_location
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return spec_from_file_location(name, "%s/shop/__init__.py")
sys.meta_path.append(Finder)
"""
LOOP = {
    "spin.py": "def steps(n):\n    while n:\n        n -= 1\n    return n\n",
    "check.py": """\
import os, subprocess, spin
stray = subprocess.Popen(["sleep", "120"], start_new_session=bool(os.environ["DETACH"]))
with open(os.environ["PIDS"], "a") as pids:
    print(os.getpid(), stray.pid, file=pids)
assert spin.steps(3) == 0
""",
}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running(pids):
    return [pid for pid in map(int, pids.read_text().split()) if process.birthmark(pid) is not None]


@pytest.mark.parametrize("style", ["path", "finder"])
@pytest.mark.parametrize("where", ["inside", "linked", "outside"])
def test_an_editable_install_runs_the_copy(sandbox, style, where):
    box = Sandbox(sandbox.base, sandbox.executable, sandbox.env["XDG_CACHE_HOME"], "my home")
    repo = box.repo(APART)
    venv = repo / ".venv" if where == "inside" else box.home / "venv"
    subprocess.run(["python3", "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "__editable___shop_finder.py").write_text(FINDER % (repo / "lib"))
    line = str(repo / "lib") if style == "path" else "import __editable___shop_finder"
    (site / "shop.pth").write_text(f"{line}\n")
    runner = venv / "bin/runner"
    runner.write_text(f"#!{venv}/bin/python\nimport unittest\nunittest.main(None)\n")
    runner.chmod(0o755)
    if where == "linked":
        (repo / ".venv").symlink_to(venv)
    command = f"'{venv}/bin/python' -m unittest" if where == "outside" else "runner discover"
    before = traces(repo), traces(venv)

    drill, folder = start(box, repo, "--test", command)

    def by_hand():
        script = f". '{drill['activate']}' && {drill['command']}"
        return subprocess.run(["sh", "-c", script], env=box.env, capture_output=True).returncode

    assert by_hand() == 1
    assert fix(repo, folder) == "lib/shop/cart.py"
    assert by_hand() == 0
    box.run("drill", "check", cwd=repo)
    assert (traces(repo), traces(venv)) == before


@pytest.mark.parametrize("linked", [False, True])
def test_a_workspace_in_node_modules_runs_the_copy(sandbox, linked):
    repo = sandbox.repo(
        {
            ".gitignore": "node_modules\n",
            "package.json": '{"scripts": {"test": "node test.js"}}',
            "packages/sums/index.js": "exports.rest = (paid, price) => paid - price;\n",
            "test.js": """\
require("fs").writeFileSync("node_modules/tool/cache", "written");
require("assert").equal(require("sums").rest(10, 3), 7);
""",
        }
    )
    modules = sandbox.home / "modules" if linked else repo / "node_modules"
    (modules / "tool").mkdir(parents=True)
    (modules / "sums").symlink_to(repo / "packages/sums")
    if linked:
        (repo / "node_modules").symlink_to(modules)
    before = traces(repo), traces(modules)
    drill, folder = start(sandbox, repo, env={"npm_config_update_notifier": "false"})
    assert drill["command"] == "npm test"
    assert fix(repo, folder) == "packages/sums/index.js"
    sandbox.run("drill", "check", cwd=repo, env={"npm_config_update_notifier": "false"})
    assert (traces(repo), traces(modules)) == before


def test_links_variables_and_the_command_lead_into_the_copy(sandbox):
    repo = sandbox.repo(SHOP | {"data/kept": ""})
    (repo / "absolute").symlink_to(repo / "data")
    (repo / "around").symlink_to("../app/data")
    (repo / "above").symlink_to("..")
    repo.write(".env", f"FROM_FILE={repo.root}/data\n")
    os.mkfifo(repo / "pipe")
    before = traces(repo)
    writes = f"absolute/a around/b $OUT/c $FROM_FILE/d {repo.root}/data/e"
    command = f". ./.env; touch {writes}; {UNITTEST}"
    _, folder = start(sandbox, repo, "--test", command, env={"OUT": f"{repo.root}/data"})
    assert sorted(os.listdir(folder / "data")) == [*"abcde", "kept"]
    assert not os.path.lexists(folder / "above")
    assert traces(repo) == before


def test_the_projects_git_is_not_reached_from_a_git_hook(sandbox):
    repo = sandbox.repo(SHOP)
    before = traces(repo)
    hook = {"GIT_DIR": str(repo / ".git"), "GIT_INDEX_FILE": str(repo / ".git/index")}
    start(sandbox, repo, "--test", f"git tag -f made; {UNITTEST}", env=hook)
    assert traces(repo) == before


def test_a_bug_that_hangs_is_stopped_with_all_that_it_started(sandbox):
    repo, pids = sandbox.repo(LOOP), sandbox.base / "pids"
    options = {"env": {"PIDS": str(pids), "DETACH": "1"}, "expect": 1}
    refusal, _ = start(sandbox, repo, "--test", "python3 check.py", "--timeout", 3, **options)
    assert "1 made the tests hang" in refusal["error"]
    assert len(pids.read_text().split()) == 4
    assert running(pids) == drill_folders(sandbox) == []


def test_tests_that_hang_at_the_start_or_on_a_fix_are_stopped(sandbox):
    repo = sandbox.repo(SHOP)
    refusal, _ = start(sandbox, repo, "--test", "sleep 120", "--timeout", 1, expect=1)
    assert "did not end within 1 s" in refusal["error"]
    _, folder = start(sandbox, repo)
    (folder / "shop/cart.py").write_text("import time\ntime.sleep(120)\n")
    checked = sandbox.run("drill", "check", "--timeout", 1, "--json", cwd=repo, expect=1).json
    assert (checked["tests"], checked["state"]) == ("timed_out", "open")


@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_start_that_is_killed_leaves_no_process_and_no_folder_for_long(sandbox, death):
    repo, pids = sandbox.repo(LOOP), sandbox.base / "pids"
    pids.touch()
    learner = subprocess.Popen(
        [sandbox.executable, "drill", "start", "--test", "python3 check.py"],
        cwd=repo,
        env=sandbox.env | {"PIDS": str(pids), "DETACH": ""},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(pids.read_text().split()) == 4)
    learner.send_signal(death)
    assert learner.wait(60) != 0
    wait_until(lambda: not running(pids))
    assert len(drill_folders(sandbox)) == (death == signal.SIGKILL)
    _, folder = start(sandbox, sandbox.repo(SHOP, name="other"))
    assert drill_folders(sandbox) == [folder.parent]


def test_a_bug_whose_line_is_in_the_traceback_is_not_kept(sandbox):
    source = "def last(items):\n    return items[len(items) - 1]\n"
    repo = sandbox.repo(
        {"ends.py": source, "check.py": "import ends\nassert ends.last([7]) == 7\n"}
    )
    refusal, _ = start(sandbox, repo, "--test", "python3 check.py", expect=1)
    assert "2 had the test output point at the very line" in refusal["error"]
