"""A host is one folder and one line of the registry."""

import json
import shutil
import subprocess
import sys

from tests.support import FIXTURES, ROOT


def test_a_toy_host_gets_questions_and_the_guardrail(sandbox):
    package = sandbox.base / "src/learner"
    shutil.copytree(ROOT / "src/learner", package)
    for name in ("skills", "hooks", "extensions"):
        (sandbox.base / name).symlink_to(ROOT / name)
    shutil.copytree(FIXTURES / "toy_host", package / "hosts/toy")
    registry = package / "hosts/__init__.py"
    registry.write_text(registry.read_text().replace("REGISTRY = {", 'REGISTRY = {"toy": "Toy",'))
    repo = sandbox.repo({"README.md": "An app.\n"})

    def run(*arguments, **fields):
        return subprocess.run(
            [sys.executable, "-m", "learner", *arguments],
            cwd=repo,
            env=sandbox.env | {"PYTHONPATH": str(package.parent), "TOY_SESSION": "t1"},
            input=json.dumps({"chat": "t1", "folder": str(repo.root), **fields}),
            capture_output=True,
            text=True,
        ).stdout

    assert "Start Toy." in run("install", "--agent", "toy", "--yes")
    assert "Toy has its hook." in run("doctor")
    code = "def f(x):\n    if x < 0:\n        raise ValueError(x)\n    return x * 2\n"
    written = {str(repo.write(name, code)): code for name in ("a.py", "b.py")}
    run("hook", "PostToolUse", "--host", "toy", written=written)
    assert "a question on" in json.loads(run("hook", "Stop", "--host", "toy"))["go_on"]
    brief = run("quiz", "brief")
    assert "a.py" in brief and "b.py" in brief
    repo.write("c.py", "# LEARNER-TODO\n")
    assert "c.py" in json.loads(run("hook", "Stop", "--host", "toy"))["go_on"]
    run("uninstall")
    assert not (sandbox.home / ".toy").exists()
