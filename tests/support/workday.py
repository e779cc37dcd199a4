"""A home with Learner installed, a repository, and stand-ins for Claude Code's processes."""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime

from tests.support.sandbox import Repo, Result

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
        # These would each start another process, or wait for the disk, at every commit.
        for setting in ("gc.auto 0", "maintenance.auto false", "core.fsync none"):
            self.repo.git("config", *setting.split())
        shutil.rmtree(self.repo / ".git/hooks")
        self._first = self.repo
        # The checkouts by label: `main`, and perhaps a linked `second`. `repo` is the one in use.
        self.trees = {"main": self.repo}
        self.clients = {}
        self.now = MORNING
        assert self.run("install", "--level", "J").code == 0
        shutil.copytree(sandbox.home, sandbox.base / "morning", symlinks=True)

    def begin_again(self):
        for session in list(self.clients):
            self.kill(session)
        shutil.rmtree(self.sandbox.home)
        shutil.copytree(self.sandbox.base / "morning", self.sandbox.home, symlinks=True)
        self.now, self.repo, self.trees = MORNING, self._first, {"main": self._first}

    def move(self, name):
        """Rename the repository's folder."""
        self.repo = Repo(self.trees["main"].root.rename(self.sandbox.home / name), self.repo.env)
        self.trees["main"] = self.repo
        if "second" in self.trees:
            self.repo.git("worktree", "repair", self.trees["second"])

    def enter_worktree(self):
        if "second" not in self.trees:
            self.trees["second"] = Repo(self.sandbox.home / "second", self.repo.env)
            self.repo.git("worktree", "add", "-B", "third", self.trees["second"], check=False)
            if not self.trees["second"].root.exists():
                self.repo.git("worktree", "add", "--detach", self.trees["second"])
        self.repo = self.trees["second"]

    def leave_worktree(self, remove):
        self.repo = self.trees["main"]
        if remove:
            self.repo.git("worktree", "remove", "--force", self.trees.pop("second"))

    def start(self, session):
        self.clients[session] = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        return self.hook("SessionStart", session, source="resume")

    def kill(self, session):
        with self.clients.pop(session) as client:
            client.kill()

    def run(self, *arguments, session=None, killed_at=None, program=None):
        """Run a command in a session or a terminal. `killed_at` counts the files put in place."""
        line = [program or self.program, *arguments]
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
        """The text of each file in each checkout, by the checkout's label and the file's name."""
        return {
            (label, path.name): path.read_text()
            for label, tree in self.trees.items()
            for path in sorted(tree.root.glob("*.py"))
        }

    @property
    def label(self):
        return "main" if self.repo is self.trees["main"] else "second"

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
