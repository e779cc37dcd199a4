"""The ways in that need a Python: the wheel, a git URL, and pre-commit."""

import pytest

from learner.cuts.marker import MARKER
from tests.packaging import downloading, run, smoke
from tests.support import ROOT

UV = ROOT / ".tools/bin/uv"
PYTHON = ROOT / ".tools/bin/python"
PRE_COMMIT = [UV, "tool", "run", "--quiet", "--python", PYTHON, "pre-commit==4.7.0"]

pytestmark = pytest.mark.full


def test_the_wheel_works_outside_the_checkout(sandbox, release):
    venv = sandbox.base / "venv"
    run(PYTHON, "-m", "venv", "--without-pip", venv)
    run(UV, "pip", "install", "--python", venv, *release.glob("*.whl"), env=downloading(sandbox))
    smoke(venv / "bin", sandbox)


def test_an_install_from_a_git_url_works_once_the_source_is_gone(sandbox, clone):
    url = f"git+{clone.root.as_uri()}"
    run(UV, "tool", "install", "--python", PYTHON, url, env=downloading(sandbox))
    clone.root.rename(sandbox.home / "gone")
    smoke(sandbox.home / ".local/bin", sandbox)
    assert f"--reinstall {url}" in run(sandbox.home / ".local/bin/learner", "update")


@pytest.mark.parametrize("hook", ["learner-check", "learner-check-system"])
def test_pre_commit_refuses_a_staged_hole(sandbox, clone, hook):
    revision = clone.git("rev-parse", "HEAD").strip()
    config = f"repos:\n- repo: {clone.root}\n  rev: {revision}\n  hooks:\n  - id: {hook}\n"
    repo = sandbox.repo({".pre-commit-config.yaml": config})
    env = downloading(sandbox) | {"XDG_CACHE_HOME": str(sandbox.home / ".cache")}
    if hook == "learner-check":
        env["PATH"] = "/usr/bin:/bin"

    repo.write("left.py", f"# {MARKER}: write this\n")
    assert "Passed" in run(*PRE_COMMIT, "run", cwd=repo, env=env)
    repo.git("add", "left.py")
    assert "left.py" in run(*PRE_COMMIT, "run", cwd=repo, env=env, expect=1)
