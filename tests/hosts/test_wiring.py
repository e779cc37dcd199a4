"""Installing into Codex, Copilot CLI and Pi, and what Learner then calls things."""

import json
import re
import shutil

import pytest

from learner import hosts
from learner.hosts.wiring import agent
from tests.exercise.samples import CART
from tests.install.homes import tree, write_files
from tests.support import FIXTURES
from tests.support.faults import FAULTS, each_fault
from tests.support.terminal import Terminal

FOLDERS = {"codex": ".codex", "copilot": ".copilot", "pi": ".pi/agent"}
VARIABLES = {"codex": "CODEX_HOME", "copilot": "COPILOT_HOME", "pi": "PI_CODING_AGENT_DIR"}
EACH = pytest.mark.parametrize("name", FOLDERS)
OF_PROJECT = ".github/copilot/settings.json"
THEIR_HOOK = '{"hooks": [{"type": "command", "command": "say é", "timeout": 1.50}]}'
THEIRS = {
    "hooks.json": '{\r\n\t"hooks": {"Stop": [' + THEIR_HOOK + "]}\r\n}",
    "hooks/mine.json": "{}",
    "rules/default.rules": "# Mine.\n",
    "config.toml": 'model = "m" # Mine.\n',
    "settings.json": '{"theme": "light"}',
    "skills/exercise/SKILL.md": "Mine.",
}


@EACH
def test_uninstall_is_the_exact_reverse(sandbox, name):
    sandbox.configure(level="C")
    folder = sandbox.home / "O'Neil's agent"
    write_files(folder, THEIRS)
    before, env = tree(sandbox.home), {VARIABLES[name]: str(folder)}
    sandbox.run("install", "--agent", name, "--dry-run", env=env)
    assert tree(sandbox.home) == before

    sandbox.run("install", "--agent", name, env=env)
    installed = tree(sandbox.home)
    changed = [path for path in before if installed[path] != before[path]]
    assert changed == ["O'Neil's agent/hooks.json"] * (name == "codex")
    assert THEIR_HOOK in (folder / "hooks.json").read_text()
    assert not (sandbox.home / FOLDERS[name]).exists()
    assert "Nothing was changed" in sandbox.run("install", "--agent", name, env=env).out
    assert tree(sandbox.home) == installed
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before


@EACH
def test_uninstall_leaves_an_agent_that_another_install_wired(sandbox, name):
    folder, other = sandbox.home / FOLDERS[name], {"CLAUDE_CONFIG_DIR": str(sandbox.home / "work")}
    write_files(folder, THEIRS)
    before = tree(folder)
    sandbox.run("install", "--agent", name)
    wired = tree(folder)
    sandbox.run("install", env=other)

    said = sandbox.run("uninstall", env=other)

    assert tree(folder) == wired
    assert f"Another install wired {hosts.REGISTRY[name]}" in said.out + said.err
    sandbox.run("uninstall", env=other)
    assert not [path for path in tree(folder).keys() - before.keys() if (folder / path).is_file()]


def test_folders_that_an_install_made_go_with_it(sandbox):
    sandbox.configure(level="C")
    before = tree(sandbox.home)
    sandbox.run("install", *(f"--agent={name}" for name in hosts.REGISTRY))
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before


@pytest.mark.parametrize(
    ("name", "file"),
    [("codex", "hooks.json"), ("codex", "rules/learner.rules"), ("copilot", "hooks/learner.json")],
)
def test_a_file_that_cannot_be_used_stops_the_whole_install(sandbox, name, file):
    write_files(sandbox.home / FOLDERS[name], {file: '{"hooks": ['})
    before = tree(sandbox.home)
    refusal = sandbox.run("install", "--agent", "claude", "--agent", name, "--yes", expect=1).err
    assert file in refusal and tree(sandbox.home) == before


@pytest.mark.full
@EACH
def test_an_install_that_is_cut_short_can_be_undone(sandbox, name):
    sandbox.configure(level="C")
    write_files(sandbox.home / FOLDERS[name], THEIRS)
    before = tree(sandbox.home)
    for run in each_fault(sandbox, "install", "--agent", name, faults=FAULTS, every=29):
        sandbox.run("uninstall")
        assert tree(sandbox.home) == before, run


def test_a_plain_install_names_the_other_agents_and_in_a_terminal_offers_them(sandbox):
    for name in ("codex", "pi"):
        (sandbox.home / FOLDERS[name]).mkdir(parents=True)
    said = sandbox.run("install", "--yes").out
    assert re.findall(r"--agent (\w+)", said) == ["codex", "pi"]
    assert list((sandbox.home / ".codex").iterdir()) == []
    with Terminal([sandbox.executable, "install"], sandbox.home, sandbox.env) as terminal:
        for title, reply in (("Codex", "y"), ("Pi", "n")):
            terminal.wait_for(f"into {title} too?")
            terminal.enter(reply)
        terminal.wait_for("[exit 0]")
    assert (sandbox.home / ".codex/hooks.json").exists()
    assert list((sandbox.home / ".pi/agent").iterdir()) == []


def test_trust_is_left_to_the_person_and_doctor_sees_it_missing(sandbox):
    assert "trust Learner's hooks" in sandbox.run("install", "--agent", "codex", "--yes").out
    assert not (sandbox.home / ".codex/config.toml").exists()
    assert "Codex does not trust" in sandbox.run("doctor", expect=1).out


@pytest.mark.parametrize(
    ("agent", "file", "text", "status"),
    [
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n", "problem"),
        ("codex", "~/.codex/config.toml", "[features]\ncodex_hooks = false\n", "problem"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = true\ncodex_hooks = false\n", None),
        ("copilot", "~/.copilot/settings.json", '{"disableAllHooks": true}', "note"),
        ("copilot", OF_PROJECT, '// Mine\r\n{"disableAllHooks": true}', "problem"),
        ("copilot", OF_PROJECT, '{\n  // "disableAllHooks": true\n}', None),
    ],
)
def test_doctor_sees_hooks_that_are_turned_off(sandbox, agent, file, text, status):
    repo = sandbox.repo()
    sandbox.run("install", "--agent", agent, "--yes")
    write_files(sandbox.home if file[0] == "~" else repo / ".", {file.removeprefix("~/"): text})
    code = int(status == "problem" or agent == "codex")
    checks = sandbox.run("doctor", "--json", cwd=repo, expect=code).json["checks"]
    about_it = (c for c in checks if file in c["message"].partition("\n")[0])
    assert [check["status"] for check in about_it] == [status] * bool(status)


def test_doctor_does_not_say_that_questions_are_on_after_an_uninstall(sandbox):
    sandbox.run("install", "--yes")
    sandbox.run("uninstall")
    assert "Questions are on" not in sandbox.run("doctor", expect=1).out


def test_doctor_goes_on_past_an_agent_with_broken_settings(sandbox):
    sandbox.run("install", "--agent", "codex", "--agent", "copilot", "--agent", "pi", "--yes")
    write_files(
        sandbox.home, {".codex/config.toml": "[", ".pi/agent/extensions/learner/index.ts": ""}
    )
    said = sandbox.run("doctor", expect=1).out
    assert "config.toml is not valid TOML" in said and "Copilot CLI has the skills" in said
    assert "Run `learner install --agent pi`" in said


def test_a_receipt_with_other_agents_opens(sandbox):
    stored = (FIXTURES / "formats/install-agents-v1/install.json").read_text()
    hook = {"command": "[ -x /bin/learner ] || exit 0; /bin/learner hook Stop --host codex"}
    folder = sandbox.home / "elsewhere"
    write_files(folder, {"hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    write_files(sandbox.data, {"install.json": stored.replace("/home/dev/.codex", str(folder))})
    sandbox.run("uninstall")
    assert not folder.exists()


def test_a_pi_that_has_only_the_skills_of_release_1_0_is_noticed_and_cleared(sandbox):
    sandbox.run("install", "--pi", "--yes")
    folder = sandbox.home / ".pi/agent"
    for added in ("extensions/learner", "skills/learner"):
        shutil.rmtree(folder / added)
    receipt = json.loads((sandbox.data / "install.json").read_text())
    receipt["pi_dirs"] = list(receipt.pop("agents"))
    write_files(sandbox.data, {"install.json": json.dumps(receipt)})
    assert "but no hooks" in sandbox.run("doctor").out
    sandbox.run("uninstall")
    assert not folder.exists()


@pytest.mark.parametrize(
    ("name", "start"),
    [("codex", "codex '$"), ("copilot", "copilot -i '/"), ("pi", "pi '/skill:")],
)
def test_the_report_starts_the_agent_that_the_person_has(sandbox, name, start):
    sandbox.run("install", "--agent", name, "--yes")
    repo = sandbox.repo({"cart.py": CART})
    assert f"{start}learner quiz cart.py:total'" in sandbox.run("scan", "--all", "-y", cwd=repo).out


@EACH
def test_no_skill_keeps_what_is_true_only_of_claude_code(name):
    for skill, contents in agent.phrased_skills(name).items():
        for file, content in contents.items():
            unwanted = r"\$ARGUMENTS|CLAUDE_|Monitor tool"
            unwanted += r"|[` ]/learn(er)?\b(?![/.]\w)" * (name != "copilot")
            # Pilot's scores have no other way in, and Pilot is Claude Code's.
            unwanted += "|--stdin|<<'EOF'|`\\w+:[^`]*` lines?|the lines `" * (
                name == "codex" and "pilot" not in file
            )
            assert not re.search(unwanted, content.decode()), (skill, file)
