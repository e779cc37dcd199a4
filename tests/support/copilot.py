"""The project's own copy of Copilot CLI, offline and pointed at the scripted model."""

import subprocess

from tests.support import CLIENTS
from tests.support.model import tool
from tests.support.terminal import Terminal

PROGRAM = [CLIENTS / "node/bin/node", CLIENTS / "@github/copilot/npm-loader.js", "--no-auto-update"]


class Copilot:
    """With a GPT model it edits by patches, and with any other by `create` and `edit`."""

    name = "copilot"

    def __init__(self, sandbox, model, *, gpt=False):
        self.sandbox = sandbox
        self.folder = sandbox.home / "copilot home"
        self.folder.mkdir()
        self.allowed = ["write"]
        sandbox.env |= {
            "COPILOT_HOME": str(self.folder),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_API_KEY": "invented-for-the-tests",
            "COPILOT_PROVIDER_BASE_URL": model.url + "/v1" * gpt,
            "COPILOT_PROVIDER_TYPE": "openai" if gpt else "anthropic",
            "COPILOT_MODEL": "gpt-5.5" if gpt else "claude-sonnet-4.5",
            **({"COPILOT_PROVIDER_WIRE_API": "responses"} if gpt else {}),
        }

    @staticmethod
    def write(path, content):
        return tool("create", path=str(path), file_text=content)

    @staticmethod
    def shell(command):
        return tool("bash", command=command, description="Run it")

    def run(self, prompt, cwd):
        done = subprocess.run(
            [*self._command(), "-p", prompt],
            cwd=cwd,
            env=self.sandbox.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout + done.stderr

    def terminal(self, cwd):
        return Terminal(self._command(), cwd, self.sandbox.env)

    def approve(self):
        """Allow `learner`, as the person does once in each folder."""
        self.allowed.append("shell(learner:*)")

    def _command(self):
        return [*PROGRAM, *(f"--allow-tool={name}" for name in self.allowed)]
