"""The SessionStart step after an upgrade, and beside a second install."""

import hashlib
import json
import subprocess
import sys

import pytest

from learner import __version__
from tests.install.homes import read_settings, settings_file, tree, write_files, write_settings


def notice(sandbox, env=None):
    return sandbox.hook("SessionStart", sandbox.home, env=env).get("systemMessage", "")


def age(sandbox, skill):
    """Make a skill's folder, and the receipt, look as an earlier version left them."""
    old = {"SKILL.md": "Old.", "references/dropped.md": "Dropped."}
    write_files(skill, old)
    listing = json.loads((skill / ".learner-files.json").read_text())
    listing["files"] |= {k: [hashlib.sha256(v.encode()).hexdigest()] for k, v in old.items()}
    (skill / ".learner-files.json").write_text(json.dumps(listing))
    receipt = sandbox.data / "install.json"
    receipt.write_text(receipt.read_text().replace(f'"{__version__}"', '"0.9.0"'))


@pytest.mark.parametrize(("flags", "folder"), [([], ".claude"), (["--pi"], ".pi/agent")])
def test_skills_are_refreshed_quietly_when_the_version_changes(sandbox, flags, folder):
    sandbox.run("install", "--yes", *flags)
    skills = sandbox.home / folder / "skills"
    current = tree(skills)
    age(sandbox, skills / "exercise")
    assert notice(sandbox) == ""
    assert tree(skills) == current
    assert json.loads((sandbox.data / "install.json").read_text())["version"] == __version__


def test_new_wiring_is_announced_once_and_never_written_by_the_hook(sandbox):
    sandbox.run("install", "--yes")
    values = read_settings(sandbox)
    del values["hooks"]["SessionEnd"]
    write_settings(sandbox, values)
    age(sandbox, sandbox.claude_dir / "skills/exercise")
    assert "run `learner install`" in notice(sandbox)
    assert notice(sandbox) == ""
    assert read_settings(sandbox) == values


def test_a_double_install_is_reported_by_one_of_the_two(sandbox):
    as_plugin = {"CLAUDE_PLUGIN_ROOT": "/plugin"}
    assert notice(sandbox, as_plugin) == ""
    sandbox.run("install", "--yes")
    assert "installed twice" in notice(sandbox, as_plugin)
    write_settings(sandbox, read_settings(sandbox) | {"enabledPlugins": {"learner@learner": True}})
    assert "installed twice" in notice(sandbox)
    assert notice(sandbox, as_plugin) == ""


def test_with_no_upgrade_the_step_imports_nothing_heavy(sandbox):
    sandbox.run("install", "--yes")
    assert settings_file(sandbox).exists()
    probe = (
        "import sys\n"
        "import learner.hosts, learner.session.events, learner.versioned\n"
        "from learner.session.reply import Reply\n"
        "before = set(sys.modules)\n"
        "from learner.install import refresh\n"
        "refresh.at_session_start(Reply())\n"
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True, timeout=60)
    assert loaded.split() == [
        *("learner.hosts.wiring", "learner.hosts.wiring.receipt"),
        *("learner.install", "learner.install.refresh"),
    ]
