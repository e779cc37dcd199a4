"""Explaining a branch before it ships, and thinking before the agent writes."""

import subprocess

import pytest
from markdown_it import MarkdownIt

from tests.support.model import bash, text_of, tool
from tests.support.sandbox import Repo, snapshot

CART = "def total(prices):\n    return sum(prices)\n"
CAPPED = "def total(prices):\n    return min(sum(prices), cap())\n"
CAP = "LIMIT = 500\n\n\ndef cap():\n    return LIMIT\n"
ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
REQUEST = "Add a cache in front of the price lookup, since it is slow"


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C")
    repo = sandbox.repo({"cart.py": CART})
    repo.git("checkout", "-qb", "cap")
    sandbox.claude_writes(repo, "cart.py", CAPPED, session="earlier")
    repo.commit({"test_cart.py": "assert total([1]) == 1\n", "README.md": "Caps.\n"})
    repo.write("cap.py", CAP)
    return repo


def ready(sandbox, repo, *flags):
    result = sandbox.run("ready", "--json", *flags, cwd=repo, expect=None)
    assert result.code == (0 if result.json["ok"] else 1)
    return result.json


def states(sandbox, repo):
    return {p["function"]: p["state"] for p in ready(sandbox, repo)["places"]}


def explain(sandbox, repo, *places, verdict="ok", **texts):
    flags = [f"--at={place}" for place in places] + [f"--{k}={v}" for k, v in texts.items()]
    return sandbox.run("quiz", "explained", "--verdict", verdict, *flags, "--json", cwd=repo).json


def explain_all(sandbox, repo):
    return explain(sandbox, repo, *(p["at"] for p in ready(sandbox, repo)["places"]), theme="Caps")


def test_it_lists_the_changed_logic_whoever_wrote_it_and_writes_nothing(sandbox, repo):
    before = snapshot(repo)
    facts = ready(sandbox, repo)
    assert facts["base"] == "main"
    assert [(p["at"], p["by_agent"], p["part"]) for p in facts["places"]] == [
        ("cart.py:2", True, 1),
        ("cap.py:4", False, 1),
        ("cap.py:1-1", False, 1),
    ]
    assert "0 of 3 places changed since main" in sandbox.run("ready", cwd=repo, expect=1).out
    assert snapshot(repo) == before


def test_code_that_is_only_likely_an_agents_is_not_called_so_to_a_reviewer(sandbox, repo):
    sandbox.run("scan", "--since", "main", "--yes", cwd=repo)
    assert [place["by_agent"] for place in ready(sandbox, repo)["places"]] == [True, False, False]


def test_the_remotes_default_branch_goes_by_its_name(sandbox, repo):
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    assert ready(sandbox, repo)["base"] == "origin/main"


def test_an_explanation_holds_through_a_rebase_and_lapses_with_the_logic(sandbox, repo):
    assert explain_all(sandbox, repo)["mastered"] is None
    assert ready(sandbox, repo)["ok"]
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.commit({"cart.py": "import os\n\n\ndef other():\n    return 1\n\n\n" + CART})
    repo.git("rebase", "-q", "main", "cap")
    repo.write("cap.py", "# Limits.\n" + CAP.replace("    ", "\t"))
    sandbox.env["LEARNER_NOW"] = "2040-01-01T09:00:00Z"
    assert ready(sandbox, repo)["ok"]
    repo.write("cap.py", CAP.replace("return LIMIT", "return LIMIT - 1").replace("500", "5"))
    now = states(sandbox, repo)
    assert (now["total"], now["cap"]) == ("explained", "lapsed") and now[""] != "explained"


def test_any_judged_answer_counts_and_the_latest_decides(sandbox, repo):
    def quiz(verdict):
        ask = ["--style=code", "--domain=Code", "--file=cart.py", "--line=1", "--prompt=Why?"]
        question = sandbox.run("quiz", "ask", *ask, "--json", cwd=repo).json["id"]
        sandbox.run("quiz", "answer", question, "--verdict", verdict, cwd=repo)
        return states(sandbox, repo)["total"]

    assert [quiz("ok"), quiz("revisit"), quiz("ok")] == ["explained", "missed", "explained"]


def test_a_place_that_does_not_exist_records_nothing(sandbox, repo):
    repo.write(".env", "KEY=1\n")
    for place in ("cart.py:99", "cart.py", "../x.py:1", ".env:1"):
        flags = ["--verdict=ok", "--at=cart.py:2", f"--at={place}"]
        assert "is no place" in sandbox.run("quiz", "explained", *flags, cwd=repo, expect=1).err
    assert set(states(sandbox, repo).values()) == {"unexplained"}


def test_the_section_for_a_pull_request_is_text_and_holds_no_miss(sandbox, repo):
    name = "`@all` <img> [a](b) *c*.py"
    repo.write(name, "def odd():\n    return 1\n")
    explain(sandbox, repo, "cart.py:2")
    explain(sandbox, repo, "cap.py:4", verdict="revisit", note="SECRET", expected="SECRET")
    text = sandbox.run("ready", "--markdown", cwd=repo, expect=1).out
    assert "- `cart.py`, `total` (judged by the model; written by an AI)\n" in text
    assert "Self-reported" in text and "1 of the 4" in text
    assert not any(word in text for word in ("SECRET", "miss", str(sandbox.home)))
    page = MarkdownIt().render(text)
    assert "<code>`@all` &lt;img&gt; [a](b) *c*.py</code>" in page


def test_the_base_is_the_nearest_and_what_cannot_be_known_has_a_remedy(sandbox, repo):
    repo.commit()
    repo.git("branch", "develop")
    repo.git("checkout", "-qb", "next")
    assert ready(sandbox, repo) | {"start": ""} == {
        "ok": True,
        "base": "develop",
        "start": "",
        "places": [],
    }
    repo.git("branch", "-D", "develop")
    shallow = sandbox.home / "shallow"
    repo.git("checkout", "-q", "main")
    cut_short = ["--depth=1", "--no-single-branch", "--branch=next"]
    repo.git("clone", "-q", *cut_short, f"file://{repo.root}", shallow)
    assert "git fetch --unshallow" in sandbox.run("ready", cwd=shallow, expect=1).err
    repo.git("checkout", "-q", "--detach", "next")
    assert "detached" in sandbox.run("ready", cwd=repo, expect=1).err
    assert len(ready(sandbox, repo, "--base", "main")["places"]) == 3
    repo.git("checkout", "-q", "--orphan", "alone")
    repo.commit()
    assert "--base REF" in sandbox.run("ready", cwd=repo, expect=1).err
    assert "did not check" in sandbox.run("ready", "--warn", cwd=repo).err


def test_on_main_what_is_not_pushed_is_the_work(sandbox, repo):
    repo.git("clone", "-qb", "main", repo, sandbox.home / "clone")
    clone = Repo(sandbox.home / "clone", sandbox.env)
    assert ready(sandbox, clone)["ok"]
    clone.commit({"cart.py": CAPPED})
    assert states(sandbox, clone) == {"total": "unexplained"}


@pytest.mark.parametrize(("flag", "passes"), [("--warn", True), ("", False)])
def test_a_pre_push_hook_warns_or_refuses(sandbox, repo, flag, passes):
    repo.git("init", "-q", "--bare", sandbox.home / "remote")
    repo.write(".git/hooks/pre-push", f"#!/bin/sh\nexec learner ready {flag}\n").chmod(0o755)
    push = ["git", "push", sandbox.home / "remote", "cap"]
    done = subprocess.run(push, cwd=repo, env=sandbox.env, capture_output=True, text=True)
    assert (done.returncode == 0) is passes and "3 places" in done.stdout + done.stderr


def test_the_agents_push_is_remarked_on_once_for_each_branch(sandbox, repo):
    def before(command):
        return sandbox.hook("PreToolUse", repo, tool_name="Bash", tool_input={"command": command})

    assert before("git stash push") == before("echo git push") == {}
    reply = before("git add -A && git -C . push -u origin cap")
    assert list(reply) == ["systemMessage"] and "3 places" in reply["systemMessage"]
    assert before("gh pr create --fill") == {}
    repo.git("checkout", "-qb", "other")
    assert "3 places" in before("gh pr create --fill")["systemMessage"]
    repo.git("checkout", "-qb", "done")
    explain_all(sandbox, repo)
    assert before("git push") == {}


def test_claude_code_takes_a_branch_to_ready_with_no_prompt(sandbox, repo, claude, model):
    sandbox.run("install", "--level", "C", "--yes")
    guide = sandbox.claude_dir / "skills/learner/references/explain.md"
    places = "--at 'cart.py:2' --at 'cap.py:4' --at 'cap.py:1-1'"
    record = f"learner quiz explained --verdict ok {places} --stdin <<'EOF'\nconcept: caps\nEOF"
    model.script(tool("Read", file_path=str(guide)), bash("learner ready"), "What does it do?")
    first = claude.run("/learner explain", repo, mode="manual")
    assert "unexplained cart.py:2  total" in model.heard()[2]
    model.script(bash(record), bash("learner ready"), "Ready.")
    second = claude.run("It caps a total.", repo, "--resume", first.session, mode="manual")
    assert "explained 3 of 3 places" in text_of(model.requests[-1])
    assert first.denials == second.denials == [] and ready(sandbox, repo)["ok"]


def prompt(sandbox, repo, text=REQUEST, **env):
    return str(sandbox.hook("UserPromptSubmit", repo, env=ATTENDED | env, prompt=text))


def test_think_first_is_off_until_asked_for_and_shares_the_pacing(sandbox, repo):
    assert prompt(sandbox, repo) == "{}"
    sandbox.configure(thinkFirst=True)
    assert "learner quiz think" in prompt(sandbox, repo)
    assert "--kind think" in sandbox.run("quiz", "think", cwd=repo).out
    assert "No question is due" in sandbox.run("quiz", "think", cwd=repo).out
    assert prompt(sandbox, repo) == "{}"
    sandbox.claude_writes(repo, "cart.py", CART)
    assert sandbox.hook("Stop", repo, env=ATTENDED) == {}


def test_think_first_leaves_all_but_a_persons_own_request_alone(sandbox, repo):
    sandbox.configure(thinkFirst=True)
    for text in ("fix the typo", f"/learn {REQUEST}", f"<task-notification>{REQUEST}"):
        assert prompt(sandbox, repo, text) == "{}"
    assert prompt(sandbox, repo, CLAUDE_CODE_SESSION_ATTENDED="0") == "{}"
    sandbox.hook("Stop", repo, env=ATTENDED, last_assistant_message="Which one shall I build?")
    assert prompt(sandbox, repo) == "{}"
    sandbox.hook("Stop", repo, env=ATTENDED, last_assistant_message="Built.")
    assert "think" in prompt(sandbox, repo)
    ask = ["--kind=think", "--style=architecture", "--domain=Architecture", "--prompt=How?"]
    question = sandbox.run("quiz", "ask", *ask, "--json", cwd=repo, env=ATTENDED).json["id"]
    assert prompt(sandbox, repo) == "{}"
    sandbox.run("quiz", "answer", question, "--verdict=revisit", "--concept=expiry", cwd=repo)
    assert "expiry" in sandbox.run("status", cwd=repo).out
