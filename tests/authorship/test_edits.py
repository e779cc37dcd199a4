"""Whose lines are whose, as the ledger has it after real edits."""

import json
import subprocess

import pytest

from learner.authorship import lines, share
from learner.config import layers
from learner.git.repository import require
from tests.support import FIXTURES

APP = "def fetchAll(limit):\n    check(limit)\n    return rows[:limit]\n"


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C")
    return sandbox.repo({"app.py": APP, "src/other.py": "fetchAll(1)\n"})


def claudes(repo):
    """The lines of each file that the ledger gives to Claude."""
    home, found = require(str(repo.root)), {}
    for name, numbers in share.agents_lines(home, layers.load(home)).items():
        rows = lines.read_source(str(repo / name)).split("\n")
        found[name] = [rows[number - 1].strip() for number in sorted(numbers)]
    return found


def claude_runs(sandbox, repo, command, meanwhile=lambda: None):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"}
    sandbox.hook("PreToolUse", repo, **call)
    code = subprocess.run(["bash", "-c", command], cwd=repo, env=sandbox.env).returncode
    meanwhile()
    event = "PostToolUseFailure" if code else "PostToolUse"
    sandbox.hook(event, repo, **call)


def test_an_edit_by_a_subagent_is_claudes_and_is_kept_as_fingerprints(sandbox, repo):
    repo.write("app.py", APP.replace("rows[", "secret_rows["))
    sandbox.hook(
        "PostToolUse",
        repo,
        agent_id="a1",
        tool_name="Edit",
        tool_input={
            "file_path": str(repo / "app.py"),
            "old_string": "rows[",
            "new_string": "secret_rows[",
        },
        tool_response={"originalFile": APP},
    )
    assert claudes(repo) == {"app.py": ["return secret_rows[:limit]"]}
    assert not any(b"secret" in p.read_bytes() for p in sandbox.data.rglob("*") if p.is_file())
    assert "app.py" in sandbox.hook("Stop", repo)["reason"]


def test_a_notebook_edit_is_asked_about(sandbox, repo):
    repo.write("n.ipynb", json.dumps({"cells": [{"source": ["a = 2\n", "b = 1"]}]}))
    sandbox.hook(
        "PostToolUse",
        repo,
        tool_name="NotebookEdit",
        tool_input={"notebook_path": str(repo / "n.ipynb"), "new_source": "a = 2\nb = 1"},
        tool_response={"old_source": "a = 1\nb = 1"},
    )
    assert claudes(repo) == {"n.ipynb": ["a = 2"]}
    assert "n.ipynb" in sandbox.hook("Stop", repo)["reason"]


def test_a_formatter_takes_nothing_away_and_a_rewrite_does(sandbox, repo):
    sandbox.claude_writes(repo, "a.js", "f('a')\nif (x) {\ng()\n}\nif (y) {\n}\n")
    repo.write("a.js", 'if (mine) {\n}\nf("a");\nif (x) {\n  h();\n}\nif (y) {\n}\n')
    assert claudes(repo) == {"a.js": ['f("a");', "if (x) {", "}", "if (y) {", "}"]}


def test_nothing_outside_the_project_is_recorded(sandbox, repo):
    other = sandbox.repo({"a.py": ""}, name="other")
    (repo / "link.py").symlink_to(other / "a.py")
    for name in ("../other/b.py", "../.bashrc", "link.py"):
        sandbox.claude_writes(repo, name, "x = 1\n")
    assert not (sandbox.data / "ledger").exists()


def test_a_disabled_repository_inside_the_project_is_left_alone(sandbox, repo):
    sandbox.repo({"a.py": ""}, name="app/private")
    sandbox.configure(disabledPaths=["~/app/private"])
    sandbox.claude_writes(repo, "private/a.py", "x = 1\n")
    claude_runs(sandbox, repo, "echo y = 2 >> private/a.py")
    assert not (sandbox.data / "ledger").exists()
    assert sandbox.hook("Stop", repo) == {}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i s/check/verify/ app.py", {"app.py": ["verify(limit)"]}),
        ("sed -i /check/d app.py", {"app.py": []}),
        ("cd src && perl -pi -e 's/1/2/' *.py", {"src/other.py": ["fetchAll(2)"]}),
        ("echo 'x = 1' >> app.py; exit 3", {"app.py": ["x = 1"]}),
        ("printf 'a = 1\\nb = 2\\n' | tee 'my file.py'", {"my file.py": ["a = 1", "b = 2"]}),
        (
            "mkdir new && cat > new/a.js <<'EOF'\nif (it) {\n}\nEOF",
            {"new/a.js": ["if (it) {", "}"]},
        ),
        (
            "perl - <<'EOF'\nopen(F, '>>', 'app.py'); print F \"done = True\\n\";\nEOF",
            {"app.py": ["done = True"]},
        ),
        (
            "git grep -l fetch | xargs sed -i s/fetch/load/",
            {"app.py": ["def loadAll(limit):"], "src/other.py": ["loadAll(1)"]},
        ),
    ],
)
def test_edits_through_bash_are_claudes(sandbox, repo, command, expected):
    claude_runs(sandbox, repo, command)
    assert claudes(repo) == {name: rows for name, rows in expected.items() if rows}
    assert next(iter(expected)) in sandbox.hook("Stop", repo)["reason"]


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q theirs > log.txt",
        "git merge -q theirs && cat app.py > /dev/null",
        "git show theirs:app.py > app.py",
        "git checkout -q theirs -- app.py; git stash -q; git stash pop -q | tee -a app.py",
        "expand -t 2 app.py > tidy && mv tidy app.py",
        "sed -i 's/    /\\t/' app.py",
    ],
)
def test_what_git_or_a_formatter_brought_is_not(sandbox, repo, command):
    repo.git("checkout", "-qb", "theirs")
    repo.commit({"app.py": APP + "written_by_a_colleague()\n"})
    repo.git("checkout", "-q", "main")
    claude_runs(sandbox, repo, command)
    assert claudes(repo) == {}
    assert sandbox.hook("Stop", repo) == {}


def test_a_save_by_the_developer_during_a_slow_command_stays_theirs(sandbox, repo):
    def save():
        repo.write("app.py", (repo / "app.py").read_text() + "mine = limit\n")
        repo.write("src/other.py", "also_mine = 1\n")

    command = "sed -i s/check/verify/ app.py; cat src/other.py > /dev/stderr; sleep 0.1"
    claude_runs(sandbox, repo, command, save)
    assert claudes(repo) == {"app.py": ["verify(limit)"]}


def test_a_save_while_the_permission_prompt_is_open_stays_theirs(sandbox, repo):
    def save():
        repo.write("app.py", (repo / "app.py").read_text() + "mine = limit\n")

    claude_runs(sandbox, repo, "sed -i s/check/verify/ app.py", save)
    assert claudes(repo) == {"app.py": ["verify(limit)"]}


def test_the_first_ledger_format_still_opens(sandbox, repo):
    path = sandbox.data / f"ledger/{lines.fingerprint(bytes(repo.root))}.jsonl"
    (sandbox.data / "ledger").mkdir(parents=True)
    with open(path, "wb") as file:
        file.write((FIXTURES / "formats/ledger-v1/ledger.jsonl").read_bytes())
    assert claudes(repo) == {"app.py": ["check(limit)"]}


@pytest.mark.parametrize("command", ["coach review", "report --json"])
def test_a_ledger_of_a_newer_format_is_refused(sandbox, command):
    repo = sandbox.repo({"a.py": "x = 1\n"})
    sandbox.claude_writes(repo, "a.py", "x = 2\n")
    (path,) = (sandbox.data / "ledger").glob("*.jsonl")
    path.write_text(path.read_text() + '{"v": 99, "file": "a.py", "added": {"a": [1]}}\n')
    repo.write("b.py", "y = 1\n")
    assert "newer" in sandbox.run(*command.split(), cwd=repo, expect=1).err


@pytest.mark.parametrize("fixture", ["ledger-v2", "ledger-v2-outlines"])
def test_the_second_ledger_format_and_the_list_of_projects_open(sandbox, repo, fixture):
    listed = json.loads((FIXTURES / "formats/projects-v1/projects.json").read_text())
    (project,) = listed["projects"]
    # The fixture's folder is gone, so a repository with its first commit is that project.
    project["first"] = repo.git("rev-parse", "HEAD")[:16]
    (sandbox.data / "ledger").mkdir(parents=True)
    (sandbox.data / "projects.json").write_text(json.dumps(listed))
    stored = (FIXTURES / f"formats/{fixture}/ledger.jsonl").read_bytes()
    (sandbox.data / f"ledger/{project['id']}.jsonl").write_bytes(stored)
    assert claudes(repo) == {"app.py": ["check(limit)"]}
