"""`learner install` and `learner uninstall`, as a person runs them."""

import json
import os
import shutil
import stat
import subprocess

import pytest

from tests.install.homes import (
    EVENTS,
    HOLE,
    SKILLS,
    commands,
    hook,
    read_settings,
    settings_file,
    stop_reply,
    tree,
    with_copy_at,
    write_files,
    write_settings,
)
from tests.support import FIXTURES, ROOT
from tests.support.sandbox import Sandbox, snapshot
from tests.support.terminal import Terminal

AWKWARD = '{\n\t"name": "Zoë 😀 \\u00e9",\n\t"big": %s,\n\t"hooks": { },\n\t"f": 1.50\n}' % (
    "9" * 5000
)


def test_install_wires_every_event_and_copies_every_skill(sandbox):
    out = sandbox.run("install", "--level", "junior", "--synthesis", "rare", "--blanks", 3).out
    assert sorted(read_settings(sandbox)["hooks"]) == EVENTS
    assert all(str(sandbox.executable) in command for command in commands(sandbox))
    assert sorted(os.listdir(sandbox.claude_dir / "skills")) == SKILLS
    for name in SKILLS:
        installed = snapshot(sandbox.claude_dir / "skills" / name)
        del installed[".learner-files.json"]
        assert installed.keys() == snapshot(ROOT / "skills" / name).keys()
    config = json.loads((sandbox.claude_dir / "learner.json").read_text())
    assert config == {"level": "J", "synthesisFrequency": "rare", "blanksPerExercise": 3}
    assert "note:" not in out


def test_installing_twice_changes_nothing(sandbox):
    write_settings(sandbox, {"model": "opus"})
    sandbox.run("install", "--yes")

    def state():
        return tree(sandbox.home), {p: p.stat().st_mtime_ns for p in sandbox.home.rglob("*")}

    before = state()
    assert "already installed" in sandbox.run("install", "--yes").out
    assert state() == before


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b"\xef\xbb\xbf\r\n",
        b"{}",
        b"\xef\xbb\xbf" + AWKWARD.replace("\n", "\r\n").encode(),
        AWKWARD.encode("utf-16"),
        b'{"latin": "caf\xe9", "permissions": {"allow": ["Bash(learner status *)"], "ask": []}}',
    ],
    ids=["missing", "empty", "blank", "braces", "bom-crlf", "utf-16", "own-rule"],
)
def test_uninstall_leaves_the_home_as_it_was(sandbox, original):
    if original is not None:
        settings_file(sandbox).write_bytes(original)
        settings_file(sandbox).chmod(0o640)
    before = tree(sandbox.home)
    sandbox.run("install")
    assert settings_file(sandbox).read_bytes() != original
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before
    assert original is None or stat.S_IMODE(settings_file(sandbox).stat().st_mode) == 0o640


def test_a_home_with_no_claude_folder_is_left_without_one(sandbox):
    sandbox.claude_dir.rmdir()
    assert "not installed" in sandbox.run("uninstall", "--purge").out
    assert tree(sandbox.home) == {}
    sandbox.run("install", "--yes")
    sandbox.run("uninstall", "--purge", "--yes")
    assert tree(sandbox.home) == {}


def test_edits_in_between_survive_even_in_our_groups(sandbox):
    sandbox.run("install")
    values = read_settings(sandbox)
    values["hooks"]["Stop"][0]["hooks"].insert(0, hook("/opt/learner/notify.sh"))
    values["permissions"]["allow"].insert(3, "Bash(learner drill *)")
    write_settings(sandbox, values | {"model": "opus"})
    assert "already installed" in sandbox.run("install").out
    sandbox.run("uninstall")
    assert read_settings(sandbox) == {
        "hooks": {"Stop": [{"hooks": [hook("/opt/learner/notify.sh")]}]},
        "permissions": {"allow": ["Bash(learner drill *)"]},
        "model": "opus",
    }


def test_the_backup_is_made_once_and_the_users_own_is_kept(sandbox):
    backup = sandbox.claude_dir / "settings.json.bak"
    settings_file(sandbox).write_text('{"model": "opus"}')
    sandbox.run("install")
    assert backup.read_text() == '{"model": "opus"}'
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    backup.write_text("mine")
    sandbox.run("uninstall")
    sandbox.run("install")
    assert backup.read_text() == "mine"


def test_links_stay_links(sandbox):
    dotfiles = sandbox.home / "dotfiles"
    write_files(dotfiles, {"settings.json": "{}\n", "skills/mine/SKILL.md": "Mine."})
    (dotfiles / "exercise").mkdir()
    (dotfiles / "skills/exercise").symlink_to("../exercise")
    settings_file(sandbox).symlink_to(dotfiles / "settings.json")
    (sandbox.claude_dir / "skills").symlink_to(dotfiles / "skills")
    before = tree(sandbox.home)
    sandbox.run("install")
    assert "hook Stop" in (dotfiles / "settings.json").read_text()
    assert (dotfiles / "exercise/SKILL.md").is_file()
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before


def test_a_skill_of_the_users_is_skipped_and_gets_no_rule(sandbox):
    write_files(sandbox.claude_dir, {"skills/exercise/SKILL.md": "Ten push-ups."})
    before = tree(sandbox.home)
    assert "skills/exercise is not Learner's" in sandbox.run("install").out
    assert snapshot(sandbox.claude_dir / "skills/exercise") == {"SKILL.md": b"Ten push-ups."}
    assert "skills/exercise" not in settings_file(sandbox).read_text()
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before


def test_a_copy_of_our_skill_under_another_name_is_the_users(sandbox):
    sandbox.run("install")
    skills = sandbox.claude_dir / "skills"
    shutil.copytree(skills / "exercise", skills / "my-exercise")
    (skills / "alias").symlink_to("exercise")
    copied = snapshot(skills / "my-exercise")
    assert "already installed" in sandbox.run("install").out
    sandbox.run("uninstall")
    assert snapshot(skills / "my-exercise") == copied


def test_a_pi_that_shares_claudes_skills_folder_takes_nothing_from_it(sandbox):
    sandbox.run("install")
    (sandbox.home / ".pi/agent").mkdir(parents=True)
    (sandbox.home / ".pi/agent/skills").symlink_to(sandbox.claude_dir / "skills")
    sandbox.run("install", "--pi")
    assert sorted(os.listdir(sandbox.claude_dir / "skills")) == SKILLS
    sandbox.run("uninstall")
    assert snapshot(sandbox.claude_dir) == {}


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_the_users_work_inside_our_skill_is_never_lost(sandbox, command):
    sandbox.run("install")
    write_files(sandbox.claude_dir / "skills/exercise", {"SKILL.md": "Tuned.", "notes.md": "Mine."})
    assert "You edited" in sandbox.run(command).out
    assert list(snapshot(sandbox.data / "set-aside").values()) == [b"Tuned."]
    assert (sandbox.claude_dir / "skills/exercise/notes.md").read_text() == "Mine."


@pytest.mark.parametrize("command", [["install", "-y"], ["uninstall", "--purge", "-y"]])
def test_broken_settings_stop_the_command_before_any_change(sandbox, command):
    write_files(sandbox.claude_dir, {"settings.json": '{\n  "a": 1,\n}', "learner/memory.md": "-"})
    before = tree(sandbox.home)
    assert "settings.json:3 is not valid JSON" in sandbox.run(*command, expect=1).err
    assert tree(sandbox.home) == before


def test_a_section_of_the_wrong_type_is_named_with_its_line(sandbox):
    settings_file(sandbox).write_text('{\n"a": [\n1],\n"permissions": {\n"allow": "Bash"}}')
    before = tree(sandbox.home)
    assert ":5: permissions.allow must be a list" in sandbox.run("install", expect=1).err
    assert tree(sandbox.home) == before


def test_bad_flags_are_all_named_before_any_change(sandbox):
    err = sandbox.run("install", "--level", "X", "--blanks", "0", expect=1).err
    assert "level must be" in err and "blanksPerExercise must be" in err
    assert tree(sandbox.claude_dir) == {}


def test_dry_runs_change_nothing(sandbox):
    plan = sandbox.run("install", "--dry-run", "--level", "S", "--json").json
    assert tree(sandbox.claude_dir) == {}
    assert sandbox.run("install", "--level", "S", "--json").json["changes"] == plan["changes"]
    before = tree(sandbox.home)
    assert "Delete ~/.claude/learner.json" in sandbox.run("uninstall", "--purge", "--dry-run").out
    assert tree(sandbox.home) == before


def test_existing_settings_of_learner_are_not_overwritten(sandbox):
    (sandbox.claude_dir / "learner.json").write_text('{"level":"S"}')
    assert "`learner config level=J`" in sandbox.run("install", "--level", "J").out
    assert (sandbox.claude_dir / "learner.json").read_text() == '{"level":"S"}'


def test_without_a_terminal_nothing_prompts_and_the_missing_level_is_named(sandbox):
    assert "learner config level=C" in sandbox.run("install").out
    assert not (sandbox.claude_dir / "learner.json").exists()


def test_a_terminal_is_asked_for_the_level(sandbox):
    with Terminal(["learner-install"], sandbox.home, sandbox.env) as terminal:
        terminal.wait_for("Level [C]")
        terminal.enter("wizard")
        terminal.wait_for("Type one of")
        terminal.enter("senior")
        assert "Set level to Senior" in terminal.wait_for("[exit 0]")
    assert all("learner-install" not in command for command in commands(sandbox))


def test_a_home_with_spaces_and_an_apostrophe_works(sandbox):
    box = with_copy_at(sandbox, sandbox.base / "Ann O'Neil $x/bin", home="Ann O'Neil $x")
    box.run("install", "--yes")
    repo = box.repo({"a.py": "a = 1\n"})
    repo.write("a.py", HOLE)
    assert json.loads(stop_reply(box, repo))["decision"] == "block"
    box.run("uninstall")
    assert not settings_file(box).exists()


@pytest.mark.parametrize("invoked", ["bin/learner-install", "Cellar/learner/1/bin/learner-install"])
def test_hooks_outlive_a_homebrew_upgrade_and_fall_silent_on_removal(sandbox, invoked):
    brew = sandbox.base / "brew"
    box = with_copy_at(sandbox, brew / "Cellar/learner/1/bin")
    (brew / "Cellar/learner/1/bin/learner-install").symlink_to("learner")
    (brew / "bin").mkdir()
    for name in ("learner", "learner-install"):
        (brew / "bin" / name).symlink_to(f"../Cellar/learner/1/bin/{name}")
    subprocess.run([brew / invoked, "--yes"], env=box.env, check=True, capture_output=True)
    repo = box.repo({"a.py": "a = 1\n"})
    repo.write("a.py", HOLE)

    (brew / "Cellar/learner/1").rename(brew / "Cellar/learner/2")
    (brew / "bin/learner").unlink()
    (brew / "bin/learner").symlink_to("../Cellar/learner/2/bin/learner")
    assert json.loads(stop_reply(box, repo))["decision"] == "block"
    shutil.rmtree(brew / "Cellar")
    assert stop_reply(box, repo) == ""


def test_installing_from_a_new_place_replaces_the_old_hooks(sandbox):
    moved = with_copy_at(sandbox, sandbox.base / "elsewhere")
    moved.run("install", env={"CLAUDE_CONFIG_DIR": str(sandbox.claude_dir)})
    count = len(commands(sandbox))
    sandbox.run("install")
    assert len(commands(sandbox)) == count
    assert not any("elsewhere" in command for command in commands(sandbox))


def test_a_learner_that_is_not_on_the_path_is_reported_with_the_remedy(sandbox):
    out = sandbox.run("install", env={"PATH": str(sandbox.home)}).out
    assert "skills cannot work" in out and f"export PATH={sandbox.executable.parent}:" in out
    write_settings(sandbox, {"env": {"PATH": str(sandbox.home)}})
    assert "env.PATH" in sandbox.run("install").out


@pytest.mark.parametrize("plugin", ["learner@learner", "learner@learning-with-claude"])
def test_beside_a_plugin_only_the_rules_are_installed(sandbox, plugin):
    sandbox.run("install")
    write_settings(sandbox, read_settings(sandbox) | {"enabledPlugins": {plugin: True}})
    assert plugin in sandbox.run("install").out
    assert commands(sandbox) == []
    assert snapshot(sandbox.claude_dir / "skills") == {}
    assert "Bash(learner sync push *)" in read_settings(sandbox)["permissions"]["ask"]
    sandbox.run("uninstall")
    assert read_settings(sandbox) == {"enabledPlugins": {plugin: True}}


def test_a_disabled_plugin_does_not_count(sandbox):
    write_settings(sandbox, {"enabledPlugins": {"learner@learner": False}})
    sandbox.run("install")
    assert len(commands(sandbox, "Stop")) == 1


def test_uninstall_keeps_the_record_and_removes_all_scratch_state(sandbox):
    box = Sandbox(sandbox.base, sandbox.executable, sandbox.base / "cache", "other")
    box.run("install", "--yes")
    box.hook("SessionStart", box.repo({"a.py": "a = 1\n"}))
    write_files(box.data, {"memory.md": "- a\n", "failures.log": "x\n", "exercises/lock": ""})
    box.run("uninstall")
    assert sorted(tree(box.claude_dir)) == ["learner.json", "learner/", "learner/memory.md"]
    assert not (sandbox.base / "cache/learner").exists()


def test_uninstall_works_with_the_receipt_lost(sandbox):
    write_settings(sandbox, {"permissions": {"allow": ["Bash(ls *)"]}})
    sandbox.run("install")
    shutil.rmtree(sandbox.data)
    sandbox.run("uninstall")
    assert read_settings(sandbox) == {"permissions": {"allow": ["Bash(ls *)"]}}
    assert snapshot(sandbox.claude_dir / "skills") == {}


def test_purge_needs_consent_and_names_the_gist(sandbox):
    sandbox.run("install", "--yes")
    write_files(sandbox.data, {"memory.md": "-", "sync.json": '{"github": {"gistId": "abc123"}}'})
    before = tree(sandbox.home)
    assert "--yes" in sandbox.run("uninstall", "--purge", expect=1).err
    assert tree(sandbox.home) == before
    assert "https://gist.github.com/abc123" in sandbox.run("uninstall", "--purge", "--yes").out
    assert tree(sandbox.claude_dir) == {}


def test_uninstall_restores_an_open_exercise_first(sandbox):
    source = "def total(prices):\n    subtotal = sum(prices)\n    return subtotal * 2\n"
    repo = sandbox.repo({"README": "."})
    repo.write("cart.py", source)
    sandbox.run("install", "--yes")
    sandbox.run("fill", "cut", "cart.py", "--lines", "2-2", cwd=repo)
    assert "cart.py" in sandbox.run("uninstall", "--purge", "--yes").out
    assert (repo / "cart.py").read_text() == source


def test_the_first_formats_of_receipt_and_listing_are_read(sandbox):
    shutil.copytree(FIXTURES / "formats/install-v1", sandbox.data)
    shutil.copytree(FIXTURES / "formats/listing-v1", sandbox.claude_dir / "skills/retired")
    settings_file(sandbox).write_text('{"permissions": {"allow": ["Mine", "Old"], "ask": ["Q"]}}')
    sandbox.run("uninstall")
    assert tree(sandbox.claude_dir).keys() == {"settings.json", "skills/"}
    assert settings_file(sandbox).read_text() == '{"permissions": {"allow": ["Mine"], "ask": [ ]}}'


@pytest.mark.parametrize("name", ["learner/install.json", "skills/exercise/.learner-files.json"])
def test_a_newer_format_is_refused_untouched(sandbox, name):
    write_files(sandbox.claude_dir, {name: '{"v": 2}'})
    before = tree(sandbox.home)
    for command in ("install", "uninstall"):
        assert "format 2" in sandbox.run(command, expect=1).err
    assert tree(sandbox.home) == before


def test_a_listing_cannot_reach_outside_its_folder(sandbox):
    listing = json.dumps({"v": 1, "name": "x", "files": {"../../mine": [], "/mine": []}})
    write_files(sandbox.claude_dir, {"skills/x/.learner-files.json": listing, "mine": "Mine."})
    sandbox.run("uninstall")
    assert snapshot(sandbox.claude_dir) == {"mine": b"Mine."}
