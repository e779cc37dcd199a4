"""What the real Claude Code and Pi make of an install. A denial stands for a prompt."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from learner.hosts.wiring import trust
from tests.install.homes import SKILLS, read_settings, tree, write_files, write_settings
from tests.support import ROOT
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, latest, tool
from tests.support.pi import Pi

BOTH_CLIENTS = pytest.mark.parametrize(
    "program",
    [pytest.param(CURRENT, id="current"), pytest.param(OLD, id="old", marks=pytest.mark.full)],
)
ONLY_THE_PERSON = [
    *("learner sync push --yes", "learner sync pull", "learner sync use abc"),
    *("learner pilot on --yes", "learner pilot forget --all --yes"),
    *("learner coach off", "learner coach delegate 'src/**'"),
    *("learner config disabledPaths=", "learner on", "learner scan --yes", "learner install"),
    *("learner uninstall --purge --yes", "learner-uninstall --yes", "learner-install"),
    "learner status && learner config level=E",
    "A=1 learner config level=E",
    "learner  config level=E",
    "learner -- config level=E",
    "learner pilot -- on --yes",
    "learner pilot --json on --yes",
]


def prompted(run):
    return [denial["tool_input"].get("command", denial["tool_input"]) for denial in run.denials]


def allow_broadly(sandbox, rule):
    values = read_settings(sandbox)
    values["permissions"]["allow"].append(rule)
    write_settings(sandbox, values)


@BOTH_CLIENTS
def test_safe_commands_run_unasked_and_project_code_does_not(sandbox, model, program):
    sandbox.run("install", "--yes")
    safe = ["learner status", "learner check --json", "learner fill list", "learner quiz brief"]
    safe += ["learner course status", "learner coach review --help", "learner pilot submit --help"]
    others = ["learner fill check", "learner drill start", "learner course env", "learner checkout"]
    model.script([bash(command) for command in safe + others])
    run = ClaudeCode(sandbox, model, program).run("go", sandbox.repo({"a.py": "a = 1\n"}))
    assert sorted(prompted(run)) == sorted(others)
    assert '"leftovers":[]' in model.heard()[1]


@pytest.mark.parametrize(
    ("program", "rule", "mode"),
    [
        pytest.param(CURRENT, "Bash", "acceptEdits", id="any command"),
        pytest.param(CURRENT, "Bash(learner *)", "auto", id="auto mode"),
        pytest.param(OLD, "Bash(learner *)", "acceptEdits", id="old", marks=pytest.mark.full),
    ],
)
def test_ask_rules_beat_a_broad_allow_rule(sandbox, model, program, rule, mode):
    sandbox.run("install", "--yes")
    allow_broadly(sandbox, rule)
    # Should a `sync` get past its rule, it must reach nothing but this test's own server.
    sandbox.env["LEARNER_GITHUB_API_URL"] = model.url
    # The old client compares a command with its rules without taking the quotes off.
    attempts = ONLY_THE_PERSON + ([] if program is OLD else ["learner 'config' level=E"])
    model.script([bash(command) for command in [*attempts, "learner pilot --json"]])
    run = ClaudeCode(sandbox, model, program).run("go", sandbox.repo(), mode=mode)
    assert next(r["permissionMode"] for r in run.rows if r.get("subtype") == "init") == mode
    assert sorted(prompted(run)) == sorted(attempts)
    assert json.loads((sandbox.claude_dir / "learner.json").read_text()) == {"level": "C"}


def test_every_rule_names_a_real_command(sandbox):
    from learner.cli.root import learner

    for name, subcommands in (*trust.ALLOWED.items(), *trust.ASKED.items()):
        command = learner.get_command(None, name)
        assert command and all(command.get_command(None, sub) for sub in subcommands), name


@pytest.mark.parametrize("place", ["home", "awkward", "linked"])
def test_the_skill_and_its_references_raise_no_prompt(sandbox, model, place):
    if place == "awkward":
        config = sandbox.base / "O'Neil [work] (2)"
        sandbox.env["CLAUDE_CONFIG_DIR"] = str(config)
        sandbox.claude_dir = config
    if place == "linked":
        (sandbox.home / "dotfiles").mkdir()
        (sandbox.claude_dir / "skills").symlink_to(sandbox.home / "dotfiles")
    sandbox.run("install", "--yes")
    reference = next(sandbox.claude_dir.glob("skills/learner/references/*.md"))
    private = {"file_path": str(sandbox.claude_dir / "learner.json")}
    # The reads come first: a skill's own permissions would hide a missing rule.
    model.script(
        [tool("Read", file_path=str(reference)), tool("Read", **private)],
        tool("Skill", skill="learner", args="status"),
    )
    run = ClaudeCode(sandbox, model).run("go", sandbox.repo())
    assert prompted(run) == [private]
    assert reference.read_text().splitlines()[0] in model.heard()[1]
    assert "Base directory for this skill" in model.heard()[2]


def test_the_plugin_may_be_read_wherever_plugins_are_kept(sandbox):
    write_settings(sandbox, {"enabledPlugins": {"learner@learner": True}})
    sandbox.run("install", "--yes", env={"CLAUDE_CODE_PLUGIN_CACHE_DIR": "~/plugins"})
    allowed = read_settings(sandbox)["permissions"]["allow"]
    assert "Read(~/plugins/cache/learner/learner/**)" in allowed


def test_a_method_is_for_the_person_alone_to_start(sandbox, claude, model):
    sandbox.run("install", "--yes")
    body = (ROOT / "skills/patternize/SKILL.md").read_text().partition("\n# ")[2]
    claude.run("/patternize these three retries", sandbox.repo())
    assert body.splitlines()[2] in model.heard()[0]
    assert "opensource-reading:" not in json.dumps(model.requests[0])


def test_pi_gets_the_skills_and_the_chooser_and_gives_them_back(sandbox, model):
    pi = Pi(sandbox, model, sandbox.home / "pi agent")
    write_files(pi.agent_dir, {"settings.json": '{"theme": "light"}', "extensions/a.txt": "."})
    before = tree(sandbox.home)
    sandbox.run("install", "--pi", env=pi.env)
    assert not (sandbox.claude_dir / "settings.json").exists()
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before

    sandbox.run("install", "--pi", env=pi.env)
    assert "Pi has the skills" in sandbox.run("doctor").out
    assert pi.discover() == {"skills": SKILLS, "commands": ["learning"], "diagnostics": []}
    with pi.rpc() as session:
        prepared = session.prompt("/learning", choose="patternize")[-1]["text"]
        assert model.requests == []
        session.prompt(prepared + "these three retries")
    assert "# Patternize" in model.heard()[0]
    sandbox.run("uninstall")
    assert pi.discover() == {"skills": [], "commands": [], "diagnostics": []}


def test_a_pi_that_has_the_checkout_as_a_package_gets_no_second_copy(sandbox, model):
    pi = Pi(sandbox, model)
    pi.run("install", ROOT)
    assert "already loads" in sandbox.run("install", "--pi").out
    found = pi.discover()
    assert (found["commands"], found["diagnostics"]) == (["learning"], [])


def test_beside_the_plugin_each_hook_fires_once_and_its_skill_raises_no_prompt(
    sandbox, claude, model
):
    source = sandbox.base / "marketplace"
    for name in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(ROOT / name, source / name)
    sandbox.run("install", "--yes")
    for step in (["marketplace", "add", source], ["install", "learner@learner"]):
        subprocess.run([*CURRENT, "plugin", *step], env=claude.env, cwd=sandbox.home, check=True)
    repo = sandbox.repo()
    greetings = claude.run("hello", repo).replies("SessionStart")
    assert sorted("installed twice" in str(reply) for reply in greetings) == [False, True]

    sandbox.run("install")
    assert "is in order" in sandbox.run("doctor").out

    def read_reference(request):
        folder = latest(request).partition("Base directory for this skill: ")[2].splitlines()[0]
        return tool("Read", file_path=str(next(Path(folder).glob("references/*.md"))))

    model.script(tool("Skill", skill="learner:learner"), read_reference)
    run = claude.run("go", repo)
    assert (prompted(run), len(run.replies("SessionStart")), len(run.replies("Stop"))) == ([], 1, 1)


def test_with_a_bare_path_the_skill_still_finds_the_program(sandbox, model, claude):
    sandbox.run("install", "--yes")
    sandbox.env["PATH"] = "/usr/bin:/bin"
    model.script(bash("learner status"))
    claude.run("Go", sandbox.repo())
    assert "Questions" in model.heard()[1] and "not found" not in model.heard()[1]
