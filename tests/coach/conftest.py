import json

import pytest


def code(count, name="v"):
    return "".join(f"{name}{n} = {n}\n" for n in range(count))


@pytest.fixture
def repo(sandbox):
    """A repository with the coach on, and nothing to review."""
    sandbox.configure(level="J")
    repo = sandbox.repo({"src/app.py": code(500)})
    sandbox.run("coach", "on", cwd=repo)
    return repo


@pytest.fixture
def review(sandbox, repo):
    def run(*options, env=None):
        return sandbox.run("coach", "review", "--json", *options, cwd=repo, env=env).json

    return run


def in_session(name):
    return {"CLAUDE_CODE_SESSION_ID": name}


def settings_of(repo):
    return json.loads((repo / ".claude/learner.local.json").read_text())
