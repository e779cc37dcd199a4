"""The main job, end to end: the real Claude Code, the built executable, a scripted model."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, latest, text_of, tool
from tests.support.sandbox import snapshot
from tests.support.terminal import Terminal

CART = "def total(prices):\n    return sum(round(price) for price in prices)\n"
QUESTION = "What does `total([0.4, 0.4])` return? It's in cart.py."
ANSWER = "Zero: each price is rounded before the sum."
ASK = (
    "learner quiz ask --style code --domain Code --mode granular --file cart.py --line 2 "
    f"--stdin <<'EOF'\nprompt: {QUESTION}\nEOF"
)


@pytest.fixture
def repo(sandbox):
    sandbox.run("install", "--level", "J", "--yes")
    return sandbox.repo({"README": "A shop\n"})


@pytest.fixture(params=[CURRENT, OLD], ids=["current", "old"])
def any_claude(request, sandbox, model):
    return ClaudeCode(sandbox, model, request.param)


def write(repo, content):
    return tool("Write", file_path=str(repo / "cart.py"), content=content)


def grade(request):
    question = re.findall(r"q_\d\w+", text_of(request))[-1]
    return bash(
        f"learner quiz answer {question} --verdict revisit --stdin <<'EOF'\n"
        f"concept: when `round` is applied\nexpected: {ANSWER}\n# It's not 1\n"
        "theme: Numeric precision\nEOF"
    )


def test_claude_writes_a_file_and_the_question_reaches_the_model(sandbox, repo, any_claude, model):
    sandbox.configure(unattended=True)
    model.script(write(repo, CART), "Written.", bash("learner quiz brief"), bash(ASK), QUESTION)
    run = any_claude.run("Add a total", repo)
    heard = model.heard()
    assert "a question on cart.py (level J, granular)" in heard[2]
    assert "cart.py: total 1-2" in heard[3]
    assert (len(heard), run.denials) == (5, [])
    events = map(json.loads, (sandbox.data / "events.jsonl").read_text().splitlines())
    assert [(e["type"], e["session"]) for e in events] == [
        ("question.asked", run.session),
        ("question.abandoned", run.session),
    ]
    assert sandbox.failures() == ""


def test_an_unattended_run_keeps_its_own_result(repo, any_claude, model):
    model.script(write(repo, CART), "Written.")
    assert any_claude.run("Add a total", repo).result["result"] == "Written."


def test_a_marker_is_blocked_twice_and_then_released(repo, any_claude, model):
    model.script(write(repo, "# LEARNER-TODO: total\n"), "Done.", "Still done.", "Really.")
    run = any_claude.run("Add a total", repo)
    assert [reply.get("decision") for reply in run.replies("Stop")] == ["block", "block", None]
    assert "holes are still open in cart.py" in model.heard()[2]
    assert run.result["result"] == "Really."


def test_a_commit_with_a_hole_is_denied(repo, any_claude, model):
    model.script(write(repo, "# LEARNER-TODO: total\n"), bash("git add -A && git commit -m wip"))
    any_claude.run("Commit it", repo, "--allowedTools", "Bash")
    assert "would include an exercise hole in cart.py" in model.heard()[2]
    assert "wip" not in repo.git("log")


def test_an_edit_through_bash_is_asked_about(sandbox, repo, any_claude, model):
    sandbox.configure(unattended=True)
    model.script(bash(f"cat > cart.py <<'EOF'\n{CART}EOF"), "Written.")
    any_claude.run("Add a total", repo, "--allowedTools", "Bash")
    assert "a question on cart.py" in model.heard()[2]


def test_a_subagents_edit_is_asked_about(sandbox, repo, claude, model):
    sandbox.configure(unattended=True, agentSalvo=False)
    steps = [write(repo, CART), "The subagent is done."]
    is_subagent = lambda request: "SUBTASK" in text_of(request["messages"][0])  # noqa: E731
    model.route = lambda request: steps.pop(0) if is_subagent(request) and steps else None
    model.script(tool("Agent", description="Write it", prompt="SUBTASK", run_in_background=False))
    claude.run("Delegate a total", repo)
    assert any("a question on cart.py" in text for text in model.heard())


def test_uninstall_leaves_only_the_users_data(sandbox, claude, model):
    sandbox.env["XDG_CACHE_HOME"] = str(sandbox.home / ".cache")
    settings = sandbox.claude_dir / "settings.json"
    settings.write_text('{ "theme":"dark" }')
    repo = sandbox.repo({"README": "A shop\n"})
    sandbox.run("install", "--level", "J", "--yes")
    sandbox.configure(unattended=True)
    model.script(write(repo, CART), "Written.", bash(ASK), grade)
    claude.run("Add a total", repo)
    sandbox.run("uninstall", "--yes")
    assert settings.read_text() == '{ "theme":"dark" }'
    ours = {re.sub(r"\w+\.jsonl$", "*", n) if "ledger" in n else n for n in snapshot(sandbox.home)}
    assert {name for name in ours if "learner" in name or "skills" in name or ".bak" in name} == {
        ".claude/learner.json",
        *(f".claude/learner/{name}" for name in ("events.jsonl", "cards.jsonl", "ledger/*")),
        *(f".claude/learner/{name}" for name in ("memory.md", "recap.md", "projects.json")),
    }


def test_a_wrong_answer_becomes_a_weak_spot_and_comes_back(sandbox, repo, claude, model):
    model.script(write(repo, CART), "Written.", bash("learner quiz brief"), bash(ASK), QUESTION)
    claude.skip_onboarding(repo)
    command = [*claude.program, "--permission-mode", "acceptEdits"]
    with Terminal(command, repo, claude.env) as terminal:
        terminal.wait_for("accept edits")
        terminal.enter("Add a total")
        screen = terminal.wait_for("What does total([0.4, 0.4]) return?")
        assert "a question on cart.py" in screen
        assert "problem" not in screen
        assert "rounded" not in screen
        model.script(grade, lambda request: f"Not quite. {latest(request)}")
        terminal.enter("It returns 1")
        terminal.wait_for("Not quite.")
    assert "when `round` is applied" in (sandbox.data / "memory.md").read_text()
    assert sandbox.run("status", "--json", cwd=repo).json["due"] == 0

    def review(days_on):
        moment = datetime.now(UTC) + timedelta(days=days_on)
        env = sandbox.env | {"LEARNER_NOW": moment.isoformat()}
        with Terminal([sandbox.executable, "review"], repo, env) as terminal:
            asking = terminal.wait_for("Enter to reveal")
            assert QUESTION in asking
            assert ANSWER not in asking
            terminal.press("Enter")
            assert ANSWER in terminal.wait_for("Did you have it?")
            terminal.enter("y")
            return int(re.search(r"Next in (\d+) day", terminal.wait_for("[exit 0]"))[1])

    first = review(2)
    assert review(2 + first + 1) > first
