"""Drills on third-party packages, and with real compilers."""

import subprocess
import sys

import pytest

from tests.exercise.drill.projects import fix, start, traces
from tests.support import OUTER_ENV

pytestmark = pytest.mark.full

COMPILED = {
    "go": {
        "go.mod": "module shop\n\ngo 1.19\n",
        "cart.go": "package shop\n\nfunc Rest(paid, price int) int {\n\treturn paid - price\n}\n",
        "cart_test.go": 'package shop\n\nimport "testing"\n\n'
        "func TestRest(t *testing.T) {\n\tif Rest(10, 3) != 7 {\n\t\tt.Fail()\n\t}\n}\n",
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn rest(paid: i32, price: i32) -> i32 {\n    paid - price\n}\n"
        "#[test]\nfn it_works() {\n    assert_eq!(rest(10, 3), 7);\n}\n",
    },
    "c": {
        "Makefile": "test: prove\n\t./prove\nprove: cart.o test_cart.o\n\tcc -o $@ $^\n",
        "cart.c": "int rest(int paid, int price) {\n    return paid - price;\n}\n",
        "test_cart.c": "int rest(int, int);\nint main(void) { return rest(10, 3) != 7; }\n",
    },
}


def outside(folder, *command):
    done = subprocess.run(command, cwd=folder, env=OUTER_ENV, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr


def unpacked(sandbox, *download):
    repo, downloads = sandbox.repo(), sandbox.base / "downloads"
    downloads.mkdir()
    outside(downloads, *download)
    (archive,) = downloads.glob("*gz")
    outside(repo, "tar", "-xzf", archive, "--strip-components=1", "--no-same-owner")
    repo.write(".git/info/exclude", ".venv\nnode_modules\n")
    repo.commit()
    return repo


def drill_to_a_pass(sandbox, repo, *arguments, env=None):
    before = traces(repo)
    drill, folder = start(sandbox, repo, "--seed", 1, *arguments, env=env, timeout=900)
    failing = sandbox.run("drill", "check", "--json", cwd=repo, env=env, expect=1).json
    assert failing["tests"] == "failed"
    hint = sandbox.run("drill", "hint", cwd=repo).out
    name = fix(repo, folder)
    assert name in hint
    assert sandbox.run("drill", "check", "--json", cwd=folder, env=env).json["verdict"] == "ok"
    assert traces(repo) == before
    return drill, name


@pytest.mark.parametrize(
    ("package", "inside", "source"),
    [("cachetools==5.3.3", True, "src/cachetools/"), ("semver==2.13.0", False, "semver.py")],
)
def test_a_python_package_with_an_editable_install(sandbox, package, inside, source):
    venv = sandbox.home / ("app/.venv" if inside else "venv")
    pip = ["python3", "-m", "pip", "--disable-pip-version-check"]
    name = package.partition("=")[0]
    repo = unpacked(sandbox, *pip, "download", "--no-deps", f"--no-binary={name}", package)
    outside(repo, sys.executable, "-m", "venv", venv)
    outside(repo, venv / "bin/pip", "install", "pytest==8.3.3", "-e", ".")
    test = [] if inside else ["--test", f"{venv}/bin/pytest -q -o addopts= test_semver.py"]
    drill, file = drill_to_a_pass(sandbox, repo, *test)
    assert file.startswith(source) and " failed" in drill["output"]


def test_a_javascript_package(sandbox):
    repo = unpacked(sandbox, "npm", "pack", "--silent", "minimist@1.2.8")
    tools = sandbox.base / "tools"
    tools.mkdir()
    outside(tools, "npm", "install", "--prefix", ".", "--ignore-scripts", "tape@5.6.3")
    (tools / "node_modules").rename(repo / "node_modules")
    # Its `npm test` also audits over the network.
    drill, file = drill_to_a_pass(sandbox, repo, "--test", "node_modules/.bin/tape 'test/*.js'")
    assert file == "index.js" and "not ok" in drill["output"]


@pytest.mark.parametrize("language", COMPILED)
def test_a_compiled_project(sandbox, language):
    rustup = OUTER_ENV.get("RUSTUP_HOME", f"{OUTER_ENV['HOME']}/.rustup")
    env = {"PATH": OUTER_ENV["PATH"], "RUSTUP_HOME": rustup}
    _, file = drill_to_a_pass(sandbox, sandbox.repo(COMPILED[language]), env=env)
    assert file in ("cart.go", "src/lib.rs", "cart.c")
