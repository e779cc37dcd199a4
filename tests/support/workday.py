"""A home with Learner installed, one repository, and stand-ins for Claude Code's processes."""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime

from tests.support.sandbox import Result, snapshot

# Far from the real clock, so that only a deliberate edit counts as activity.
MORNING = datetime(2040, 3, 5, 9, tzinfo=UTC).timestamp()


class Workday:
    """Hooks run as settings.json wires them, so an uninstall or an upgrade really acts on them."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.program = sandbox.base / "bin/learner"
        self.program.parent.mkdir()
        os.link(sandbox.executable, self.program)
        self.repo = sandbox.repo()
        self.clients = {}
        self.now = MORNING
        assert self.run("install", "--level", "J").code == 0
        shutil.copytree(sandbox.home, sandbox.base / "morning", symlinks=True)

    def begin_again(self):
        for session in list(self.clients):
            self.kill(session)
        shutil.rmtree(self.sandbox.home)
        shutil.copytree(self.sandbox.base / "morning", self.sandbox.home, symlinks=True)
        self.now = MORNING

    def start(self, session):
        self.clients[session] = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        return self.hook("SessionStart", session, source="resume")

    def kill(self, session):
        with self.clients.pop(session) as client:
            client.kill()

    def run(self, *arguments, session=None, killed_at=None):
        """Run a command in a session or a terminal. `killed_at` counts the files put in place."""
        line = [self.program, *arguments]
        if killed_at:
            calls = "?rename,?renameat,?renameat2"
            injection = f"inject={calls}:signal=KILL:when={killed_at}"
            line = ["strace", "-o", os.devnull, "-e", f"trace={calls}", "-e", injection, *line]
        return self._process(line, session)

    def hook(self, event, session, **fields):
        """The reply of the event's wired command; empty if there is none."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.repo.root)}
        commands = self.wired(event)
        if not commands:
            return {}
        result = self._process(["sh", "-c", commands[0]], session, json.dumps(payload | fields))
        assert (result.code, result.err) == (0, ""), result
        return result.json if result.out else {}

    def wired(self, event):
        settings = self.sandbox.claude_dir / "settings.json"
        hooks = json.loads(settings.read_text()).get("hooks", {}) if settings.exists() else {}
        return [hook["command"] for group in hooks.get(event, []) for hook in group["hooks"]]

    def replace_program(self):
        """What a package manager does: a new file, and a receipt that is now an older one's."""
        self.program.unlink()
        os.link(self.sandbox.executable, self.program)
        receipt = self.sandbox.data / "install.json"
        if receipt.exists():
            receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"version": "0.0.1"}))

    def sources(self):
        return {path.name: path.read_text() for path in sorted(self.repo.root.glob("*.py"))}

    def saved(self, *places):
        """The originals and attempts that Learner holds in these folders of Claude Code's."""
        found = (snapshot(self.sandbox.claude_dir / place).items() for place in places)
        return [data.decode() for files in found for name, data in files if ".json" not in name]

    def _process(self, line, session, stdin=""):
        env = self.sandbox.env | {"LEARNER_NOW": datetime.fromtimestamp(self.now, UTC).isoformat()}
        if session:
            env |= {"CLAUDE_CODE_SESSION_ID": session, "CLAUDE_PID": str(self.clients[session].pid)}
        done = subprocess.run(
            line, cwd=self.repo, env=env, input=stdin, capture_output=True, text=True, timeout=120
        )
        assert "hit a bug" not in done.stderr and not self.sandbox.failures(), (
            self.sandbox.failures()
        )
        return Result(done.returncode, done.stdout, done.stderr)
