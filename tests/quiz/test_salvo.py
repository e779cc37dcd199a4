"""Questions while a subagent works."""

import json
import subprocess
import threading

import pytest

from learner.config import layers
from learner.quiz import salvo
from tests.support import ROOT
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, latest, text_of, tool

CART = "def total(prices):\n    net = sum(p * 2 for p in prices)\n    return round(net * 1.2)\n"


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="J", questionGapMinutes=0)
    return sandbox.repo({"cart.py": CART})


def agent(name="a1", **facts):
    return {"id": name, "type": "subagent", "status": "running", "description": "Add tax"} | facts


def stop(sandbox, repo, *tasks, **fields):
    return sandbox.hook("Stop", repo, background_tasks=list(tasks), **fields).get("reason", "")


def test_each_agent_gets_one_salvo_in_one_short_line(sandbox, repo):
    both = agent(), agent("a2", description="Two\nlines \x1b[2J" + "x" * 500)
    assert stop(sandbox, repo, *both) == (
        "🤖 Learner salvo: 2 questions and an exercise while “Add tax” runs. "
        "Load the `learner` skill and follow references/salvo.md."
    )
    second = stop(sandbox, repo, *both)
    assert "Two lines" in second and second.isprintable() and len(second) < 170
    assert stop(sandbox, repo, *both) == ""


def test_only_the_persons_running_subagents_count(sandbox, repo):
    others = (
        agent(description="learner-prep: score"),
        agent(type="shell"),
        agent(status="completed"),
    )
    assert stop(sandbox, repo, *others, "junk", agent(id=None)) == ""


@pytest.mark.parametrize(
    ("settings", "contents"),
    [
        ({"coach": True}, "2 questions"),
        ({"questionStyles": ["code"], "agentSalvoQuestions": 1}, "1 question"),
        ({"agentSalvoFill": False}, "2 questions"),
        ({"agentSalvoQuestions": 0}, "an exercise"),
        ({"agentSalvoQuestions": 0, "coach": True}, None),
        ({"agentSalvo": False}, None),
        ({"enabled": False}, None),
    ],
)
def test_the_settings_shape_the_salvo_and_its_status(sandbox, repo, settings, contents):
    sandbox.configure(**settings)
    said = stop(sandbox, repo, agent())
    assert f"salvo: {contents} while" in said if contents else said == ""
    line = salvo.status_part(layers.load(None))[0]["Salvo"]
    assert line == (f"{contents} while a subagent works" if contents else "off")


def test_a_salvo_keeps_to_the_pacing_and_comes_once_it_may(sandbox, repo):
    assert stop(sandbox, repo, agent(), stop_hook_active=True) == ""
    assert stop(sandbox, repo, agent(), last_assistant_message="Which rate?") == ""
    assert stop(sandbox, repo, agent(), env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == ""
    assert "salvo" in stop(sandbox, repo, agent())
    sandbox.configure(questionGapMinutes=15)
    assert stop(sandbox, repo, agent("a2")) == ""
    sandbox.configure(questionGapMinutes=0, dailyQuestions=1)
    assert stop(sandbox, repo, agent("a2")) == ""
    sandbox.configure(dailyQuestions=2)
    assert "salvo" in stop(sandbox, repo, agent("a2"))


def test_the_guardrail_and_an_open_exercise_come_first(sandbox, repo):
    repo.write("hole.py", "# LEARNER" + "-TODO: x\n")
    assert "salvo" not in stop(sandbox, repo, agent())
    (repo / "hole.py").unlink()
    sandbox.run("fill", "cut", "cart.py", "--copy", cwd=repo, env={"CLAUDE_CODE_SESSION_ID": "s1"})
    assert "salvo" not in stop(sandbox, repo, agent())
    assert (repo / "cart.py").read_text() == CART


def test_a_salvo_takes_over_the_pending_edits(sandbox, repo):
    sandbox.claude_writes(repo, "tax.py", CART.replace("total", "tax"))
    repo.commit()
    assert "salvo" in stop(sandbox, repo, agent())
    brief = sandbox.run("quiz", "brief", "--json", cwd=repo, env={"CLAUDE_CODE_SESSION_ID": "s1"})
    assert brief.json["files"] == ["tax.py"]
    assert stop(sandbox, repo) == ""


def test_an_old_clients_agents_are_counted(sandbox, repo):
    def launch(name, status="async_launched"):
        response = {"status": status, "agentId": name}
        call = {
            "tool_name": "Agent",
            "tool_input": {"description": name},
            "tool_response": response,
        }
        assert sandbox.hook("PostToolUse", repo, **call) == {}

    launch("foreground", "completed")
    launch("ended")
    for name in ("ended", "quick"):
        assert sandbox.hook("SubagentStop", repo, agent_id=name) == {}
    launch("quick")
    launch("working")
    assert sandbox.hook("Stop", repo, env={"LEARNER_NOW": "2099-01-01"}) == {}
    assert "“working”" in sandbox.hook("Stop", repo)["reason"]
    assert sandbox.hook("Stop", repo) == {}


def test_a_current_client_starts_no_process_for_the_counting(sandbox):
    (sandbox.home / "hooks").mkdir()
    (sandbox.home / "hooks/learner").symlink_to("/bin/echo")
    wiring = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
    groups = [
        *wiring["SubagentStop"],
        *(g for g in wiring["PostToolUse"] if "Agent" in g["matcher"]),
    ]
    script = "; ".join(f"({group['hooks'][0]['command']})" for group in groups)

    def started(**env):
        env["CLAUDE_PLUGIN_ROOT"] = str(sandbox.home)
        return subprocess.check_output(script, shell=True, env=env, text=True)

    assert started() == "hook SubagentStop\nhook PostToolUse\n"
    assert started(CLAUDE_CODE_SESSION_ATTENDED="1") == ""


@pytest.mark.parametrize("program", [CURRENT, OLD], ids=["current", "old"])
def test_a_salvo_fires_during_a_real_background_subagent(sandbox, repo, model, program):
    sandbox.run("install", "--yes")
    sandbox.configure(unattended=True)
    salvo_over = threading.Event()
    seen_by_subagent = []

    def subagent(request):
        if "SUBTASK" not in text_of(request["messages"][0]):
            return None
        if len(request["messages"]) < 3:
            assert salvo_over.wait(120)
            return tool("Read", file_path=str(repo / "cart.py"))
        seen_by_subagent.append(latest(request))
        return "Tax is added."

    def finish(request):
        salvo_over.set()
        return "Fill in the copy."

    model.route = subagent
    model.script(
        tool("Agent", description="Add tax", prompt="SUBTASK", run_in_background=True),
        "It is under way.",
        tool("Skill", skill="learner"),
        tool("Read", file_path=str(sandbox.claude_dir / "skills/learner/references/salvo.md")),
        bash("learner quiz brief --at cart.py"),
        bash("learner quiz ask --kind salvo --style code --domain Code --prompt 'Why round?'"),
        bash("learner fill cut cart.py --function total --copy"),
        finish,
    )
    run = ClaudeCode(sandbox, model, program).run("Delegate the tax", repo)
    salvos = [reply for reply in run.replies("Stop") if "Learner salvo" in json.dumps(reply)]
    assert (len(salvos), run.denials) == (1, [])
    heard = "\n".join(model.heard())
    assert "while “Add tax” runs" in heard and "Never leave out `--copy`" in heard
    assert "Cut 1 hole in total" in heard
    [read] = seen_by_subagent
    assert "round(net * 1.2)" in read and "LEARNER" not in read
    assert not any(run.replies("SubagentStop"))
    assert sandbox.failures() == ""
