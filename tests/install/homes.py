"""Homes to install into, and ways to look at them afterwards."""

import json
import os
import shutil
import subprocess

from tests.support import ROOT
from tests.support.sandbox import Sandbox, snapshot

SKILLS = sorted(path.parent.name for path in ROOT.glob("skills/*/SKILL.md"))
EVENTS = sorted(json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"])
HOLE = "def f():\n    # LEARNER" + "-TODO: finish\n"


def hook(command):
    return {"type": "command", "command": command}


def shell_hook(script):
    return hook(f'sh "${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/hooks/{script}.sh"') | {"timeout": 10}


def settings_file(sandbox):
    return sandbox.claude_dir / "settings.json"


def read_settings(sandbox):
    return json.loads(settings_file(sandbox).read_bytes())


def write_settings(sandbox, values):
    settings_file(sandbox).write_text(json.dumps(values, indent=2) + "\n")


def commands(sandbox, event=None):
    return [
        entry["command"]
        for name, groups in read_settings(sandbox).get("hooks", {}).items()
        for group in groups
        for entry in group["hooks"]
        if event in (None, name)
    ]


def write_files(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def tree(folder):
    """Like `snapshot`, with the folders too."""
    return snapshot(folder) | {
        f"{path.relative_to(folder)}/": None for path in folder.rglob("*") if path.is_dir()
    }


def stop_reply(sandbox, repo):
    """What the installed Stop command prints, run as Claude Code runs it."""
    (command,) = commands(sandbox, "Stop")
    done = subprocess.run(
        ["/bin/sh", "-c", command],
        input=json.dumps({"session_id": os.urandom(4).hex(), "cwd": os.fspath(repo)}),
        env=sandbox.env,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def with_copy_at(sandbox, folder, home="other"):
    """Another sandbox, whose executable is a copy in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy2(sandbox.executable, folder / "learner")
    return Sandbox(sandbox.base, folder / "learner", sandbox.env["XDG_CACHE_HOME"], home)


def give_shell_edition(sandbox):
    """The shell edition's files and wiring, among the user's own of like names."""
    write_files(
        sandbox.claude_dir,
        {
            "hooks/learner-quiz.sh": "exit 0\n",
            "hooks/learner-config.sh": "exit 0\n",
            "hooks/pilot-record.sh": "exit 0\n",
            "hooks/learner-agent-track.sh": "exit 0\n",
            "hooks/learner-notes.sh": "echo mine\n",
            "skills/learner/SKILL.md": "---\ndescription: Quiz the developer.\n---\n",
            "skills/learner/VERSION": "0.4.0\n",
            "skills/learner/INSTALL_ORIGIN": "apt\n",
            "skills/quiz/SKILL.md": '---\ndescription: Use for "learner quiz".\n---\n',
            "skills/status/SKILL.md": "---\ndescription: The status of my deployments.\n---\n",
            "learner.json": '{"level": "senior", "coachCadence": 3}',
            "learner/memory.md": "- [Code][shop] rounding — seen: 2026-03-01\n",
            "learner/.last-update-check": "1772442000\n",
        },
    )
    tracker = shell_hook("learner-agent-track")
    tracker["command"] += " --start"
    events = {
        "Stop": [{"hooks": [shell_hook("learner-quiz"), shell_hook("learner-notes")]}],
        "PreToolUse": [{"matcher": "Task", "hooks": [tracker]}],
        "SessionEnd": [{"hooks": [shell_hook("pilot-record")]}],
    }
    write_settings(sandbox, {"model": "opus", "hooks": events})
