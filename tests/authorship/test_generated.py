"""What codemods, generators, copies, patch files and tools write is likely the agent's."""

import itertools
import json
import subprocess
import time

import pytest

from learner.session import effects
from tests.authorship.test_edits import APP, claude_runs, claudes
from tests.hosts.conftest import CLIENTS, wire
from tests.install.homes import read_settings
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import tool

GUARD = "if limit < 0: raise ValueError(limit)"
CODEMOD = f"sed -i '1a\\    {GUARD}' app.py\n"
TEMPLATE = "def page(rows, size):\n    if size < 1:\n        return []\n    return rows[:size]\n"
PAGE = [row.strip() for row in TEMPLATE.splitlines()]
MINE = "mine = limit_of_the_person + 1\n"
# A scripted model answers at once, which no real one does.
THINK = "sleep 3"
PATCH = f"""--- a/app.py
+++ b/app.py
@@ -1,2 +1,3 @@
 def fetchAll(limit):
+    {GUARD}
     check(limit)
"""


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C")
    scripts = {
        "codemod": CODEMOD,
        "generate": "mkdir -p api; cp page.tmpl api/page.py; echo done > run.log\n",
        "tidy": "sed -i 's/    /\\t/; s/(limit)/( limit )/' app.py\n",
        "update": "git merge -q theirs\n",
        "squash": "git merge -q --squash theirs\n",
        "rearrange": "mv app.py core.py\n",
    }
    repo = sandbox.repo({"app.py": APP, "page.tmpl": TEMPLATE, "fix.diff": PATCH, **scripts})
    repo.git("checkout", "-qb", "theirs")
    repo.commit({"app.py": APP + "written_by_a_colleague()\n"})
    repo.git("checkout", "-q", "main")
    return repo


def counts(sandbox, repo):
    report = sandbox.run("report", "--json", cwd=repo).json
    return report["lines"], report["likely_lines"]


@pytest.mark.parametrize(
    ("command", "file", "rows"),
    [
        ("sh codemod", "app.py", [GUARD]),
        ("sh codemod; exit 1", "app.py", [GUARD]),
        ("git checkout -qb work; sh codemod && sh tidy && git commit -qam x", "app.py", None),
        ("git apply fix.diff", "app.py", [GUARD]),
        ("sh generate", "api/page.py", PAGE),
        ("cp -p page.tmpl page.py", "page.py", PAGE),
        ("cat page.tmpl > page.py", "page.py", PAGE),
    ],
)
def test_it_is_counted_apart_and_brings_a_question(sandbox, repo, command, file, rows):
    claude_runs(sandbox, repo, command)
    rows = rows or [GUARD.replace("(limit)", "( limit )")]
    assert claudes(repo) == {file: rows}
    assert counts(sandbox, repo) == (0, len(rows))
    assert file in sandbox.hook("Stop", repo)["reason"]


@pytest.mark.parametrize(
    "command",
    [
        *("sh tidy", "sh update", "sh squash", "sh rearrange", "sh -c :"),
        "git checkout -q theirs -- app.py && sh tidy",
    ],
)
def test_what_a_script_only_fetches_moves_or_lays_out_is_not(sandbox, repo, command):
    claude_runs(sandbox, repo, command)
    assert claudes(repo) == {}
    assert sandbox.hook("Stop", repo) == {}


def test_spelt_out_lines_stay_known_and_the_persons_uncommitted_ones_theirs(sandbox, repo):
    repo.write("app.py", APP + MINE)
    repo.write("notes.py", MINE)
    claude_runs(sandbox, repo, "sh codemod; echo 'spelt = True' >> app.py")
    assert claudes(repo) == {"app.py": [GUARD, "spelt = True"]}
    assert counts(sandbox, repo) == (1, 1)


def test_a_save_while_the_agent_waits_for_permission_is_the_persons(sandbox, repo):
    call = {"tool_name": "Bash", "tool_input": {"command": "sh codemod"}, "tool_use_id": "t1"}
    sandbox.hook("PreToolUse", repo, **call)
    repo.write("notes.py", MINE)
    time.sleep(2.1)
    subprocess.run(["sh", "codemod"], cwd=repo, check=True)
    sandbox.hook("PostToolUse", repo, **call, duration_ms=10)
    assert claudes(repo) == {"app.py": [GUARD]}


def test_what_an_mcp_tool_writes_is_not_reviewed_as_the_persons(sandbox, repo):
    sandbox.run("coach", "on", cwd=repo)
    call = {"tool_name": "mcp__fs__write_file", "tool_input": {"path": "x"}, "tool_use_id": "t1"}
    sandbox.hook("PreToolUse", repo, **call)
    repo.write("page.py", TEMPLATE)
    assert "page.py" in sandbox.hook("PostToolUse", repo, **call)["systemMessage"]
    assert counts(sandbox, repo) == (0, 4)
    repo.write("notes.py", MINE)
    review = sandbox.run("coach", "review", cwd=repo).out
    assert "notes.py" in review and "page.py" not in review


@pytest.mark.parametrize(
    "command",
    [
        *("npm test 2>&1 | tail", "uv run python -m pytest -x", "npx prettier --write ."),
        *("yarn lint:fix", "./scripts/test.sh", "cd a && cargo fmt", "git mv a b", "mv a b"),
        *("git pull && make generate", "gh pr checkout 1; ./gen", "cat a b", "timeout 9 go vet"),
    ],
)
def test_tests_formatters_and_git_are_not_watched(command):
    assert not effects.may_generate(command)


class Wired:
    """The installed hooks, with a Learner that never gets to run in the background."""

    def __init__(self, sandbox, repo):
        sandbox.run("install", "--yes")
        sandbox.hook("SessionStart", repo)
        self._sandbox, self._repo, self._calls = sandbox, repo, itertools.count()

    def fire(self, event, *, background=False, **fields):
        groups = read_settings(self._sandbox)["hooks"][event]
        (group,) = (each for each in groups if each.get("matcher", "Bash") == "Bash")
        (command,) = (h["command"] for h in group["hooks"] if h.get("async", False) == background)
        command = command if background else command.replace("LEARNER_IN_BACKGROUND=1", ":")
        common = {"hook_event_name": event, "session_id": "s1", "cwd": str(self._repo.root)}
        payload = json.dumps(common | fields)
        env = self._sandbox.env | {"CLAUDE_CODE_SESSION_ID": "s1"}
        subprocess.run(command, shell=True, input=payload.encode(), env=env, check=True)

    def run(self, command):
        call = {"tool_input": {"command": command}, "tool_use_id": f"t{next(self._calls)}"}
        time.sleep(0.02)
        self.fire("PreToolUse", tool_name="Bash", **call)
        subprocess.run(command, shell=True, cwd=self._repo, check=True)
        self.fire("PostToolUse", tool_name="Bash", **call)
        time.sleep(0.02)


def test_looks_that_come_late_still_tell_the_command_from_the_person(sandbox, repo):
    client = Wired(sandbox, repo)
    repo.write("app.py", APP + MINE)
    client.fire("UserPromptSubmit", background=True, prompt="Run the codemod")
    repo.write("before.py", MINE)
    client.run("sh codemod")
    repo.write("after.py", MINE)
    assert not (sandbox.data / "ledger").exists()
    assert "app.py" in sandbox.hook("Stop", repo)["reason"]
    assert claudes(repo) == {"app.py": [GUARD]}


def test_with_no_look_in_this_turn_a_quicker_command_takes_nothing_of_the_persons(sandbox, repo):
    client = Wired(sandbox, repo)
    client.fire("UserPromptSubmit", background=True, prompt="Hello")
    sandbox.hook("Stop", repo)
    repo.write("app.py", APP + MINE)
    client.run("sh codemod")
    assert sandbox.hook("Stop", repo) == {}
    assert claudes(repo) == {}


@pytest.mark.parametrize(
    "program",
    [pytest.param(CURRENT, id="current"), pytest.param(OLD, id="old", marks=pytest.mark.full)],
)
def test_a_codemod_in_the_real_client(sandbox, repo, model, program):
    sandbox.run("install", "--yes")
    repo.write("app.py", APP + MINE)
    model.script(tool("Bash", command=THINK), tool("Bash", command="sh codemod"))
    ClaudeCode(sandbox, model, program).run("Run the codemod", repo, "--allowedTools", "Bash")
    assert claudes(repo) == {"app.py": [GUARD]}
    assert counts(sandbox, repo) == (0, 1)
    assert sandbox.failures() == ""


@pytest.mark.full
@pytest.mark.parametrize("name", ["codex", "copilot", "pi"])
def test_a_codemod_in_the_other_clients(sandbox, repo, model, name):
    client = CLIENTS[name](sandbox, model)
    wire(sandbox, client)
    if client.name == "copilot":
        client.allowed += ["shell(sh:*)", "shell(sleep:*)"]
    repo.write("app.py", APP + MINE)
    model.script(client.shell(THINK), client.shell("sh codemod"), "Done.")
    client.run("Run the codemod", repo)
    assert claudes(repo) == {"app.py": [GUARD]}
    (own,) = sandbox.run("report", "--json", cwd=repo).json["by_agent"]
    assert (own["agent"], own["likely_lines"], sandbox.failures()) == (client.name, 1, "")
