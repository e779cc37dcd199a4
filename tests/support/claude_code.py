"""The project's own copy of Claude Code, pointed at the scripted model with an invented key."""

import json
import os
import subprocess
from dataclasses import dataclass

from tests.support import CLIENTS

KEY = "sk-ant-invented-for-the-tests-0000000000"
CURRENT = [CLIENTS / "@anthropic-ai/claude-code/bin/claude.exe"]
OLD = [CLIENTS / "node/bin/node", CLIENTS / "claude-code-old/cli.js"]


@dataclass
class Run:
    rows: list

    @property
    def result(self):
        return [row for row in self.rows if row["type"] == "result"][-1]

    @property
    def session(self):
        return self.result["session_id"]

    @property
    def denials(self):
        """The tool calls that were refused, which includes all that would have prompted."""
        return self.result["permission_denials"]

    def replies(self, event):
        """What the hooks of one event printed, parsed, in order."""
        return [
            json.loads(row["stdout"]) if row.get("stdout", "").strip() else {}
            for row in self.rows
            if row.get("subtype") == "hook_response" and row["hook_event"] == event
        ]


class ClaudeCode:
    def __init__(self, sandbox, model, program=CURRENT):
        self.sandbox = sandbox
        self.model = model
        self.program = program

    @property
    def env(self):
        return self.sandbox.env | {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "SHELL": "/bin/bash",
        }

    def start(self, prompt, cwd, *arguments, mode="acceptEdits"):
        """Start a headless run. Whatever would prompt a person is denied."""
        options = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        return subprocess.Popen(
            [*self.program, "-p", prompt, *options, "--permission-mode", mode, *arguments],
            cwd=cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, prompt, cwd, *arguments, mode="acceptEdits", timeout=180):
        with self.start(prompt, cwd, *arguments, mode=mode) as client:
            try:
                out, err = client.communicate(timeout=timeout)
            finally:
                client.kill()
        assert client.returncode == 0, err + out[-3000:]
        return Run([json.loads(line) for line in out.splitlines()])

    def skip_onboarding(self, cwd):
        """Answer the dialogs of a first interactive start."""
        answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {os.fspath(cwd): {"hasTrustDialogAccepted": True}},
        }
        (self.sandbox.claude_dir / ".claude.json").write_text(json.dumps(answers))
