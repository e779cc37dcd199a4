"""Broken code in a copy reaches the real project through no link, build folder or package."""

import os
import subprocess

import pytest

from learner.project import fence
from tests.exercise.drill.projects import CART, CART_TESTS, SHOP, UNITTEST, fix, start, traces
from tests.exercise.drill.test_real_projects import COMPILED
from tests.exercise.samples import answer
from tests.support import OUTER_ENV

NO_FENCE = {"LEARNER_NO_FENCE": "1"}
RUSTUP = OUTER_ENV.get("RUSTUP_HOME", f"{OUTER_ENV['HOME']}/.rustup")
TOOLS = {"PATH": OUTER_ENV["PATH"], "RUSTUP_HOME": RUSTUP}
# It empties the file, and then fails if `change` is broken.
WRITES = CART_TESTS + (
    "\n    def test_report(self):\n"
    "        with open('data/report', 'w') as report:\n"
    "            report.write(str(cart.change(10, 3)))\n"
)


@pytest.fixture
def outside(sandbox):
    folder = sandbox.home / "outside"
    folder.mkdir()
    (folder / "report").write_text("precious")
    return folder


@pytest.fixture
def fenced(sandbox):
    if not fence.holds((str(sandbox.home),)):
        pytest.skip("this system cannot make a folder read-only for one command")


@pytest.mark.parametrize("link", ["data", "data/report"])
def test_a_drill_writes_nothing_through_a_link_out_of_the_project(sandbox, outside, link):
    repo = sandbox.repo(SHOP | {"tests/test_cart.py": WRITES})
    (repo / link).parent.mkdir(exist_ok=True)
    (repo / link).symlink_to(outside if link == "data" else outside / "report")
    (repo / "missing").symlink_to(outside / "missing")
    before = traces(outside)
    _, folder = start(sandbox, repo, "--test", f"touch missing; {UNITTEST}", env=NO_FENCE)
    fix(repo, folder) if link == "data" else (folder / "shop/cart.py").write_text(CART)
    sandbox.run("drill", "check", cwd=repo, env=NO_FENCE)
    assert (folder / "data/report").read_text() == "7"
    assert traces(outside) == before


def test_nor_does_a_check_with_open_holes_or_its_control(sandbox, outside):
    repo = sandbox.repo(SHOP | {"tests/test_cart.py": WRITES})
    (repo / "data").symlink_to(outside)
    sandbox.run("fill", "cut", "shop/cart.py", "--function", "change", cwd=repo)
    assert "NameError" in sandbox.run("fill", "check", cwd=repo, env=NO_FENCE, expect=1).out
    answer(repo / "shop/cart.py", "-price + paid")
    checked = sandbox.run("fill", "check", "--json", cwd=repo, env=NO_FENCE).json
    assert checked["control"] == "noticed"
    assert (outside / "report").read_text() == "precious"


def large(outside):
    with open(outside / "large", "wb") as file:
        file.truncate(200 * 1024 * 1024)


def test_a_link_to_too_much_is_left_out_and_named_before_any_run(sandbox, outside):
    large(outside)
    repo = sandbox.repo(SHOP)
    (repo / "data").symlink_to(outside)
    command = f"echo >data/report; {UNITTEST}"
    said = sandbox.run("drill", "start", "--test", command, cwd=repo, env=NO_FENCE).err
    assert said.index("data is left out") < said.index("Running ")
    assert (outside / "report").read_text() == "precious"


def test_behind_the_fence_it_can_be_read_and_no_path_can_be_written(sandbox, outside, fenced):
    large(outside)
    repo = sandbox.repo(SHOP)
    (repo / "data").symlink_to(outside)
    repo.write("spoil.sh", f"echo >data/report; echo >'{repo.root}/shop/cart.py'\n")
    before = traces(repo), traces(outside)
    command = f"sh spoil.sh; grep precious data/report && {UNITTEST}"
    said = sandbox.run("drill", "start", "--test", command, cwd=repo).err
    assert "the copy's data: it leads to your real files" in said
    sandbox.run("drill", "check", cwd=repo, expect=1)
    assert (traces(repo), traces(outside)) == before


def test_ways_out_that_cannot_be_closed_are_named_before_any_run(sandbox):
    repo = sandbox.repo(SHOP)
    repo.write("shop/places.py", f"OUT = '{repo.root}/out'\n")
    script = sandbox.home / ".gradle/init.gradle"
    script.parent.mkdir()
    script.write_text('allprojects { buildDir = "/tmp/builds" }\n')
    command = f"true install && {UNITTEST}"
    said = sandbox.run("drill", "start", "--test", command, cwd=repo, env=NO_FENCE).err
    before = " ".join(said[: said.index("Running ")].split())
    assert "`install` in the test command" in before and "init.gradle names a build" in before
    assert "whose path is in shop/places.py" in before


@pytest.mark.parametrize("how", ["config", "variable"])
def test_a_crate_in_a_subfolder_has_a_build_folder_of_its_own(sandbox, how):
    repo = sandbox.repo({f"crate/{name}": text for name, text in COMPILED["rust"].items()})
    shared, env = sandbox.home / "shared", TOOLS | NO_FENCE
    if how == "config":
        (sandbox.home / ".cargo").mkdir()
        (sandbox.home / ".cargo/config.toml").write_text(f'[build]\ntarget-dir = "{shared}"\n')
    else:
        env |= {"CARGO_TARGET_DIR": str(shared)}

    def cargo_test():
        return subprocess.run(["cargo", "test", "-q"], cwd=repo / "crate", env=sandbox.env | env)

    assert cargo_test().returncode == 0
    before = traces(shared)
    start(sandbox, repo, env=env)
    sandbox.run("drill", "abandon", cwd=repo, env=env)
    assert traces(shared) == before
    assert cargo_test().returncode == 0


def test_make_builds_beside_the_copy_and_not_in_its_fixed_folder(sandbox, outside):
    makefile = (
        f"BUILD_DIR = {outside}\ntest:\n\tmkdir -p $(BUILD_DIR)\n"
        "\tcc -o $(BUILD_DIR)/prove cart.c test_cart.c\n\t$(BUILD_DIR)/prove\n"
    )
    repo = sandbox.repo(COMPILED["c"] | {"Makefile": makefile})
    start(sandbox, repo, env=NO_FENCE)
    assert os.listdir(outside) == ["report"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("pom.xml", "<build>\n<finalName>a</finalName><directory>", "${user.home}/b</directory>"),
        ("build.gradle.kts", 'layout.buildDirectory.set(file("', '/b"))'),
        ("Directory.Build.props", "<BaseOutputPath>", "$(HOME)/b</BaseOutputPath>"),
        ("tsconfig.json", '{"compilerOptions": {"outDir": "', '/b"}}'),
        ("CMakeLists.txt", "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ", "/b)"),
    ],
)
def test_other_fixed_build_folders_move_beside_the_copy(sandbox, name, before, after):
    _, folder = start(sandbox, sandbox.repo(SHOP | {name: before + after}), "--test", UNITTEST)
    assert (folder / name).read_text() == f"{before}{folder.parent}/.build/{after}"


WORKSPACE = {
    ".gitignore": "node_modules\n.claude\n",
    "package.json": '{"scripts": {"test": "node test.js"}}',
    "packages/sums/index.js": "exports.rest = (paid, price) => paid - price;\n",
    "test.js": 'require("big");\nrequire("assert").equal(require("plugin").rest(10, 3), 7);\n',
}
QUIET = {"npm_config_update_notifier": "false"}


def with_packages(sandbox):
    repo = sandbox.repo(WORKSPACE)
    repo.write("node_modules/big/index.js", "//" + "x" * 9 * 1024 * 1024)
    repo.write("node_modules/plugin/index.js", 'module.exports = require("sums");')
    repo.write("node_modules/plugin/package.json", '{"peerDependencies": {"sums": "*"}}')
    (repo / "node_modules/sums").symlink_to("../packages/sums")
    return repo


def test_large_packages_are_shared_while_the_projects_own_lead_to_the_copy(sandbox):
    repo = with_packages(sandbox)
    before = traces(repo)
    said = sandbox.run("drill", "start", cwd=repo, env=QUIET | NO_FENCE).err
    assert said.index("shares the packages in node_modules") < said.index("Running ")
    [folder] = (sandbox.data / "drills").glob("*/app")
    assert (folder / "node_modules/big").is_symlink()
    assert fix(repo, folder) == "packages/sums/index.js"
    sandbox.run("drill", "check", cwd=repo, env=QUIET)
    assert traces(repo) == before


def test_shared_packages_cannot_be_written_behind_the_fence(sandbox, fenced):
    repo = with_packages(sandbox)
    before = traces(repo)
    start(sandbox, repo, "--test", "touch node_modules/big/new; node test.js")
    assert traces(repo) == before


def test_a_worktree_inside_its_checkout_uses_that_checkouts_packages(sandbox):
    repo = with_packages(sandbox)
    repo.git("worktree", "add", "-q", ".claude/worktrees/x")
    drill, folder = start(sandbox, repo / ".claude/worktrees/x", env=QUIET)
    assert drill["root"].endswith("/x") and fix(repo, folder) == "packages/sums/index.js"
    sandbox.run("drill", "check", cwd=folder, env=QUIET)
