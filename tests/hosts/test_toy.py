"""A host is one folder and one line of the registry: the example in CONTRIBUTING.md."""

import json
import re
import shutil
import subprocess
import sys
import textwrap

from tests.support import ROOT

MODULE = re.compile(r"^ *# src/learner/(hosts/toy/\w+\.py)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def test_a_toy_host_gets_questions_and_the_guardrail(sandbox):
    package = sandbox.base / "src/learner"
    shutil.copytree(ROOT / "src/learner", package)
    for name in ("skills", "hooks", "extensions"):
        (sandbox.base / name).symlink_to(ROOT / name)
    (package / "hosts/toy").mkdir()
    modules = MODULE.findall((ROOT / "CONTRIBUTING.md").read_text())
    for name, code in [("hosts/toy/__init__.py", ""), *modules]:
        (package / name).write_text(textwrap.dedent(code))
    registry = package / "hosts/__init__.py"
    registry.write_text(registry.read_text().replace("REGISTRY = {", 'REGISTRY = {"toy": "Toy",'))
    repo = sandbox.repo({"README.md": "An app.\n"})

    def run(*arguments, **fields):
        return subprocess.run(
            [sys.executable, "-m", "learner", *arguments],
            cwd=repo,
            env=sandbox.env | {"PYTHONPATH": str(package.parent), "TOY_SESSION": "t1"},
            input=json.dumps({"session": "t1", **fields}),
            capture_output=True,
            text=True,
        ).stdout

    assert "Start Toy" in run("install", "--agent", "toy", "--yes")
    assert "`!learner quiz`" in (sandbox.home / ".toy/skills/learner/SKILL.md").read_text()
    doctor = run("doctor")
    assert "Toy has Learner's hooks." in doctor and "✗ Learner is not wired" not in doctor
    run("hook", "SessionStart", "--host", "toy")
    repo.write("cart.py", "total = 1 + 2\n")
    run("hook", "PostToolUse", "--host", "toy", file="cart.py", new="total = 1 + 2")
    assert "a question on cart.py" in json.loads(run("hook", "Stop", "--host", "toy"))["model"]
    assert "cart.py" in run("quiz", "brief")
    assert json.loads(run("scan", "--yes", "--json"))["lines"] == 1
    repo.write("c.py", "# LEARNER-TODO\n")
    assert "c.py" in json.loads(run("hook", "Stop", "--host", "toy"))["model"]
    run("uninstall")
    assert not (sandbox.home / ".toy").exists()
    assert sandbox.failures() == ""
